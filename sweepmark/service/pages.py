"""The pages for people."""

import threading
from functools import cache
from pathlib import PurePosixPath
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from pipelines.urls import MAX_URL_LENGTH, without_credentials
from sweepmark.service.api import Kind
from sweepmark.service.index import PAGE_ROWS, Order
from sweepmark.service.responses import page, target_path, waiting_page
from sweepmark.service.scanning import Ticket
from sweepmark.service.state import Served, chosen_scan
from warehouse.records.record import fixes
from warehouse.registry import kind_claiming, kinds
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


@router.post("/queue")
def ask_for_scan(
    request: Request,
    service: Served,
    target: Annotated[Typed, Form()],
    profile: Annotated[Typed, Form()] = "",
    fresh: Annotated[bool, Form()] = False,
) -> Response:
    # Any page can send a form, so here it is not enough that no other site is named.
    if "Origin" not in request.headers:
        raise HTTPException(403, "The form did not say which page sent it; programs can POST JSON to /scan.")
    scan = service.scan(target, profile, request, fresh=fresh)
    path = f"/queue/{scan.sweep}" if isinstance(scan, Ticket) else target_path(scan["target_id"], scan["sweep"])
    return RedirectResponse(path, 303)


@router.get("/queue/{sweep}")
def follow_scan(sweep: str, request: Request, service: Served) -> Response:
    if (ticket := service.queue.tickets.get(sweep)) is None:
        raise HTTPException(404, "No such scan is under way; if it has ended, it is among the targets.")
    if ticket.stored.done():
        return RedirectResponse(target_path(service.scan_of(ticket)["target_id"], sweep), 303)
    state = (
        "The scan is running, and most take under a minute" if ticket.stored.running() else "The scan is in the queue"
    )
    return waiting_page(request, f"Scanning {ticket.target_id}", f"{state}. This page moves on by itself.")


@router.get("/targets")
def list_targets(
    request: Request,
    service: Served,
    q: Typed = "",
    kind: Kind | Literal[""] = "",
    order: Order = "best",
    number: Annotated[int, Query(alias="page", ge=1, le=MAX_PAGES)] = 1,
) -> Response:
    text = q.strip()
    rows, total = service.index.search(text, kind or None, order, number)
    if text and not total and (history := service.history(text)):
        rows, total = service.index.search(history[0]["target_id"], kind or None, order, number)
    asked = {"q": text, "kind": kind, "order": order}
    last = min(MAX_PAGES, -(-total // PAGE_ROWS))
    turns = {"Previous": number - 1, "Next": number + 1}
    return page(
        "targets.html",
        request,
        asked=asked,
        kind_choices={"": "all"} | {name: each.plural for name, each in kinds().items()},
        rows=rows,
        total=total,
        first=(number - 1) * PAGE_ROWS + 1,
        turns={label: f"?{urlencode(asked | {'page': n})}" for label, n in turns.items() if 1 <= n <= last},
    )


@router.get("/targets/{typed:path}")
def show_target(typed: str, request: Request, service: Served, sweep: str | None = None) -> Response:
    history = service.history(typed)
    if not history:
        return page(
            "unknown.html",
            request,
            404,
            target=without_credentials(typed),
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
        **vars(result),
    )


@router.get("/reports")
def list_reports(request: Request, service: Served) -> Response:
    folders = {service.store.sweep(name): scores for name, scores in service.index.listed_sweeps.items()}
    sweeps = [(folder.description(), scores and _groupings(folder)) for folder, scores in folders.items()]
    sweeps.sort(key=lambda pair: pair[0]["started_at"], reverse=True)
    return page("reports.html", request, sweeps=sweeps)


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


def _groupings(folder: SweepFolder) -> list[str]:
    return list(dict.fromkeys(by for kind in folder.kinds for by in kind.groupings))


def _worth(rubric: Rubric) -> dict[str, dict[str, str]]:
    """By check, then by profile. Requests that come together wait for one of them to work it out."""
    with _working_out_worth:
        return _worth_once(rubric)


@cache
def _worth_once(rubric: Rubric) -> dict[str, dict[str, str]]:
    return {name: dict(zip(rubric.profiles, cells, strict=True)) for name, *cells in worth_table(rubric)}
