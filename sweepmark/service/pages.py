"""The pages for people."""

import re
import threading
from functools import cache
from pathlib import PurePosixPath
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from pydantic import Field
from starlette.exceptions import HTTPException

from pipelines.site.targets import stored_site
from pipelines.urls import MAX_URL_LENGTH, without_credentials
from sweepmark.service.api import Kind
from sweepmark.service.badge import badge_of
from sweepmark.service.index import NOT_MEASURED, PAGE_ROWS, Filters, Order
from sweepmark.service.responses import NAV, is_browser, page, target_path, waiting_page
from sweepmark.service.scanning import Ticket, failure
from sweepmark.service.state import Served, Service, chosen_scan, listed_scan
from sweepmark.service.visitor_words import LET_IN
from warehouse.kind import Row
from warehouse.records.record import fixes
from warehouse.registry import kind_claiming, kind_named, kinds
from warehouse.rubric.loading import shipped_ids, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.rubric.worth import WORTH_LEGEND, worth_table
from warehouse.store.sweep_folder import SweepFolder

MAX_PAGES = 200
_HISTORY_SHOWN = 100
_REPORT_TYPES = {".html": "text/html", ".csv": "text/csv", ".svg": "image/svg+xml"}
Typed = Annotated[str, Field(max_length=MAX_URL_LENGTH)]

_working_out_worth = threading.Lock()
router = APIRouter(include_in_schema=False)


def drop_final_slash(request: Request) -> Response:
    return RedirectResponse(request.url.replace(scheme="", netloc="", path=request.url.path.rstrip("/")), 308)


for _, path in NAV[1:]:
    router.add_api_route(f"{path}/", drop_final_slash)


@router.post("/queue")
def ask_for_scan(
    request: Request,
    service: Served,
    target: Annotated[str, Form()] = "",
    profile: Annotated[Typed, Form()] = "",
    fresh: Annotated[bool, Form()] = False,
) -> Response:
    # Any page can send a form, so here it is not enough that no other site is named.
    if "Origin" not in request.headers:
        raise HTTPException(403, "The form did not say which page sent it; programs can POST JSON to /scan.")
    target = target[: MAX_URL_LENGTH + 1]
    try:
        scan = service.scan(target, profile, request, fresh=fresh)
    except HTTPException as refusal:
        if not is_browser(request):
            raise
        return _form_again(request, service, "The scan did not start", refusal, target, profile, fresh=fresh)
    if not isinstance(scan, Ticket):
        return RedirectResponse(f"{target_path(scan['target_id'], scan['sweep'])}&reused=true", 303)
    # The address says what was asked for, since a restart empties the queue.
    asked = {"target": without_credentials(target.strip()), "profile": scan.request.profile or ""}
    return RedirectResponse(f"/queue/{scan.sweep}?{urlencode(asked)}", 303)


@router.get("/queue/{sweep}")
def follow_scan(sweep: str, request: Request, service: Served, target: Typed = "", profile: Typed = "") -> Response:
    ticket = service.queue.tickets.get(sweep)
    if ticket and not ticket.ended.done():
        if (position := service.queue.position(ticket)) is not None:
            state = f"The scan is number {position} in the queue"
        elif ticket.state == "idle":
            state = "The scan is running. The site is slow, or asks crawlers to pause, so it may take a few minutes"
        else:
            state = "The scan is running, and most take under a minute"
        return waiting_page(request, f"Scanning {ticket.target_id}", f"{state}. This page moves on by itself.")
    if scan := chosen_scan(service.history(ticket.target_id if ticket else target), sweep):
        return RedirectResponse(target_path(scan["target_id"], sweep), 303)
    refusal: HTTPException
    if ticket and ticket.ended.result() == "failed":
        title, refusal = "The scan failed", failure()
    elif target:
        title = "The scan was interrupted"
        refusal = HTTPException(410, "The service was restarted before the scan ended, so there is no result.")
    else:
        raise HTTPException(404, "No such scan is under way; if it has ended, it is among the targets.")
    return _form_again(request, service, title, refusal, target, profile, fresh=True)


def _form_again(
    request: Request, service: Service, title: str, refusal: HTTPException, target: str, profile: str, *, fresh: bool
) -> Response:
    asked = {"target": target, "profile": profile, "fresh": fresh, "rubric": service.index.rubrics["site"]}
    response = page("scan_again.html", request, refusal.status_code, title=title, problem=refusal.detail, **asked)
    response.headers.update(refusal.headers or {})
    return response


@router.get("/targets")
def list_targets(
    request: Request,
    service: Served,
    q: Typed = "",
    kind: Kind | Literal[""] = "",
    profile: Typed = "",
    grade: Typed = "",
    order: Order = "best",
    number: Annotated[int, Query(alias="page", ge=1, le=MAX_PAGES)] = 1,
) -> Response:
    text, filters = q.strip(), Filters(kind, profile, grade)
    if re.fullmatch("[0-9a-fA-F]{64}", text):
        return RedirectResponse(f"/verify?fingerprint={text}", 303)
    rows, total = service.index.search(text, filters, order, number)
    if text and not total and (history := service.history(text, or_whole_site=True)):
        rows, total = service.index.search(history[0]["target_id"], filters, order, number)
    asked = {"q": text, **filters._asdict(), "order": order}
    last = min(MAX_PAGES, -(-total // PAGE_ROWS))
    turns = {"Previous": number - 1, "Next": number + 1}
    rubrics = [rubric for name, rubric in service.index.rubrics.items() if kind in ("", name)]
    profiles = (name for rubric in rubrics if rubric.of.has_profiles for name in rubric.profiles)
    grades = (name for rubric in rubrics for name in rubric.grades)
    return page(
        "targets.html",
        request,
        asked=asked,
        kind_choices={"": "all"} | {name: each.plural for name, each in kinds().items()},
        profile_choices={"": "all"} | {name: name for name in (*profiles, profile) if name},
        grade_choices={"": "all"} | {name: name for name in (*grades, grade) if name} | {NOT_MEASURED: "not measured"},
        rows=rows,
        total=total,
        first=(number - 1) * PAGE_ROWS + 1,
        turns={label: f"?{urlencode(asked | {'page': n})}" for label, n in turns.items() if 1 <= n <= last},
    )


@router.get("/targets/{typed:path}")
def show_target(
    typed: str, request: Request, service: Served, sweep: str | None = None, reused: bool = False
) -> Response:
    history = service.history(typed)
    if not history:
        whole_site = service.history(typed, or_whole_site=True)[:1]
        return page(
            "unknown.html",
            request,
            404,
            target=without_credentials(typed),
            similar=whole_site or service.index.search(typed, Filters(), "name", 1)[0][:5],
            rubric=service.index.rubrics[kind_claiming(typed).name],
        )
    if (scan := chosen_scan(history, sweep or None)) is None:
        raise HTTPException(404, f"{history[0]['target_id']} has no scan in that sweep; its page lists those it has.")
    result = service.result(scan)
    return page(
        "target.html",
        request,
        scan=scan,
        history=history[:_HISTORY_SHOWN],
        scans=len(history),
        fixes=fixes(result.record),
        listing=service.listing(scan, history),
        change=service.change(scan, history),
        related=service.index.related(scan),
        responses=service.responses(scan),
        badge=Markup(badge_of(request, listed_scan(history))),
        reused=reused,
        rescan=_address_to_rescan(scan, result.record),
        is_private=service.is_private,
        user_agent=service.network.user_agent if result.record["blockedReason"] in LET_IN else None,
        **vars(result),
    )


@router.get("/reports")
def list_reports(request: Request, service: Served) -> Response:
    folders = {service.store.sweep(name): scores for name, scores in service.index.listed_sweeps.items()}
    sweeps = [(folder.description(), scores and _groupings(folder)) for folder, scores in folders.items()]
    sweeps.sort(key=lambda pair: pair[0]["started_at"], reverse=True)
    return page("reports.html", request, sweeps=sweeps)


@router.get("/reports/{sweep}")
@router.get("/reports/{sweep}/")
@router.get("/reports/{sweep}/{by}")
def open_report(sweep: str, by: str = "ecosystem") -> Response:
    return RedirectResponse(f"/reports/{quote(sweep, safe='')}/{quote(by, safe='')}/", 308)


@router.get("/reports/{sweep}/{by}/{name:path}")
def show_report(sweep: str, by: str, name: str, request: Request, service: Served) -> Response:
    if not service.index.listed_sweeps.get(sweep) or by not in _groupings(service.store.sweep(sweep)):
        raise HTTPException(404, "There is no such report; /reports lists those there are.")
    build = service.reports.build(sweep, by)
    if build is None or not build.done():
        return waiting_page(request, f"Building the report of {sweep}", "A large sweep takes a minute or so.")
    if (files := build.result()) is None:
        raise HTTPException(500, "The report could not be built; the service's log says why.")
    if (text := files.get(name := name or "index.html")) is None:
        raise HTTPException(404)
    return Response(text, media_type=_REPORT_TYPES.get(PurePosixPath(name).suffix, "text/plain"))


@router.get("/methodology")
def show_methodology(request: Request, service: Served, kind: Kind = "site") -> Response:
    rubric = service.index.rubrics[kind]
    versions = [shipped_rubric(each) for each in reversed(shipped_ids(kind))]
    return page(
        "methodology.html",
        request,
        rubric=rubric,
        versions=versions,
        worth=None if rubric.of.has_profiles else _worth(rubric),
        limits=service.network.limits,
    )


@router.get("/checks/{kind}/{name}")
def show_check(kind: str, name: str, request: Request, service: Served) -> Response:
    rubric = service.index.rubrics.get(kind)
    if rubric is None or name not in rubric.checks:
        raise HTTPException(404, "The current rubrics have no such check; /methodology lists those they have.")
    check = rubric.checks[name]
    return page(
        "check.html", request, rubric=rubric, name=name, check=check, worth=_worth(rubric)[name], legend=WORTH_LEGEND
    )


def _address_to_rescan(scan: Row, record: Row) -> str | None:
    """The listed text would not do, since it may have a path that the sweep dropped. A preview has no such address."""
    if not kind_named(scan["kind"]).is_open_to_visitors:
        return None
    site = stored_site(scan | {"target": record["target"]})
    origin = site.origins[0] if site.scheme else site.origins[0].removeprefix("https://")
    return None if site.preview_of else origin + site.section


def _groupings(folder: SweepFolder) -> list[str]:
    return list(dict.fromkeys(by for kind in folder.kinds for by in kind.groupings))


def _worth(rubric: Rubric) -> dict[str, dict[str, str]]:
    """By check, then by profile. Requests that come together wait for one of them to work it out."""
    with _working_out_worth:
        return _worth_once(rubric)


@cache
def _worth_once(rubric: Rubric) -> dict[str, dict[str, str]]:
    return {name: dict(zip(rubric.profiles, cells, strict=True)) for name, *cells in worth_table(rubric)}
