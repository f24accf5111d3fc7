"""The routes for programs, which the OpenAPI document describes."""

from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from pipelines.urls import MAX_URL_LENGTH
from sweepmark.service.badge import badge_of
from sweepmark.service.responses import document, visitors_input
from sweepmark.service.state import Served, listed_scan
from warehouse.kind import Row
from warehouse.records.verification import Verification, verify_record
from warehouse.registry import kinds
from warehouse.rubric.loading import shipped_ids, shipped_rubric


def _known_kind(name: str) -> str:
    if name not in kinds():
        raise ValueError(f"it must be one of {', '.join(kinds())}")
    return name


Kind = Annotated[str, AfterValidator(_known_kind)]
_FAULTS_DEGRADE_FOR = timedelta(hours=24)


class ApiModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, use_attribute_docstrings=True)


class ScanRequest(ApiModel):
    model_config = ConfigDict(extra="forbid")

    target: Annotated[str, Field(max_length=MAX_URL_LENGTH)]
    """A host name or URL. A URL with a path names that section of the site."""
    profile: Annotated[str | None, Field(max_length=64)] = None
    """Score under this profile instead of detecting one."""
    fresh: bool = False
    """Scan even if there is a record under 6 hours old."""


class Record(ApiModel):
    """What `sweepmark scan --json` prints. These are only its main fields."""

    host: str
    scanned_at: datetime
    rubric: str
    score: float | None
    """0 to 100. Null if the target was not measured, and blockedNote then says why."""
    score_max: float | None = None
    """A site's score had every check that was not measured passed. Where it differs, the score is a range."""
    grade: str
    blocked_note: str | None
    fingerprint: str
    checks: list[dict[str, Any]]
    """Each with id, status, points, counted, detail, evidence and fix."""


class InternalError(ApiModel):
    rubric: str
    check: str
    scans: int
    last_seen: datetime


class Health(ApiModel):
    status: Literal["ok", "degraded"]
    """Degraded if the store cannot be read, or a check raised an internal error in the last 24 hours."""
    version: str
    store_readable: bool
    queued_scans: int
    internal_errors: list[InternalError]
    """Over all scans that are scored under a current rubric."""


class Problem(ApiModel):
    detail: str
    """One sentence, with its remedy."""


def _answers(model: type[BaseModel] | None = None, problems: dict[int, str] | None = None) -> dict[int | str, Any]:
    answers: dict[int | str, Any] = {200: {"model": model}} if model else {}
    for status, text in (problems or {}).items():
        answers[status] = {"model": Problem, "description": text}
    return answers | {"default": {"model": Problem}}


router = APIRouter(generate_unique_id_function=lambda route: to_camel(route.name))


@router.post(
    "/scan",
    summary="Scan a site",
    response_model=None,
    responses=_answers(Record, {429: "A rate limit was reached.", 503: "The queue is full, or it was interrupted."}),
)
async def scan_site(asked: ScanRequest, request: Request, response: Response, service: Served) -> Row:
    """Answers with the record once the scan has ended.

    A record under 6 hours old that declared the same profile is reused, and the header `Sweepmark-Reused` says so.
    The same request while the scan is under way joins it.
    """
    scan, reused = await service.scan_and_wait(asked.target, asked.profile, request, fresh=asked.fresh)
    response.headers["Sweepmark-Reused"] = "true" if reused else "false"
    return (await run_in_threadpool(service.result, scan)).record


@router.get(
    "/record", summary="Read a record", response_model=None, responses=_answers(Record, {404: "There is no such scan."})
)
def read_record(
    target: Annotated[str, Query(max_length=MAX_URL_LENGTH, description="A host name, URL or purl.")],
    service: Served,
    sweep: Annotated[str | None, Query(description="The scan in this sweep, instead of the latest.")] = None,
) -> Row:
    """The stored record of a site or a package, under the current rubric. Nothing is scanned."""
    return service.result(service.stored_scan(target, sweep, or_whole_site=True)).record


@router.post(
    "/verify",
    summary="Verify a record",
    responses=_answers(),
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Record"}}},
        }
    },
)
async def verify(request: Request) -> Verification:
    """Recomputes the fingerprint and each field that follows from the outcomes of the whole record in the body.

    A record under an older rubric is recomputed under that one, and is `superseded` if it holds. One under a rubric
    that is not known here is `unverified`.
    """
    with visitors_input():
        return await run_in_threadpool(verify_record, await request.body(), "The body")


@router.get(
    "/badge.svg",
    summary="Get a score badge",
    response_class=Response,
    responses=_answers() | {200: {"content": {"image/svg+xml": {}}}},
)
def read_badge(
    target: Annotated[str, Query(max_length=MAX_URL_LENGTH, description="A host name, URL or purl.")],
    request: Request,
    service: Served,
) -> Response:
    """An image of the target's latest score and grade. Nothing is scanned, and a target without a scan says so."""
    return document(request, badge_of(request, listed_scan(service.history(target))), "image/svg+xml")


@router.get("/rubric.json", summary="Read the current rubric", responses=_answers())
def read_rubric(
    service: Served, kind: Annotated[Kind, Query(description="The kind of target, such as site or package.")] = "site"
) -> dict[str, Any]:
    """Every check, weight and rule, with the rubric's `hash`. `changes` says how each earlier version differs."""
    rubric = service.index.rubrics[kind]
    changes = [{"rubric": each.id, "differences": each.changes} for each in map(shipped_rubric, shipped_ids(kind))]
    stated = [each for each in reversed(changes) if each["differences"]]
    return {"id": rubric.id, "hash": rubric.content_hash, **rubric.model_dump(mode="json"), "changes": stated}


@router.get("/health", summary="Read the service's health", responses=_answers())
def read_health(service: Served) -> Health:
    """Names each check that raised an internal error, and so left a scan partly unmeasured."""
    errors = [InternalError(**fault) for fault in service.index.faults()]
    is_recent = any(error.last_seen > datetime.now(UTC) - _FAULTS_DEGRADE_FOR for error in errors)
    return Health(
        status="ok" if service.index.is_readable and not is_recent else "degraded",
        version=version("sweepmark"),
        store_readable=service.index.is_readable,
        queued_scans=len(service.queue),
        internal_errors=errors,
    )
