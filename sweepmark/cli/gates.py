"""The gates of `scan`: a minimum score, and a baseline record against which no check may get worse."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from pipelines.urls import host_of, normal_url
from sweepmark.cli.check_report import Record
from sweepmark.cli.terminal import say
from warehouse.errors import UsageError
from warehouse.records.comparison import RecordComparison, compare_records
from warehouse.records.verification import first_fault
from warehouse.registry import kind_named
from warehouse.rubric.loading import shipped_ids, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.strict_json import load_strictly, read_bounded

_SAVE_ONE = "save one with sweepmark scan --json"


class _Compared(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, extra="allow", defer_build=True)


class _BaselineCheck(_Compared):
    id: str
    status: Literal["pass", "warn", "fail", "na"]
    observed: str
    points: float
    counted: bool
    na_reason: str | None


class _Baseline(_Compared):
    kind: str
    host: str
    section: str | None = None
    preview_of: str | None = None
    profile: str | None = None
    profile_basis: str | None = None
    rubric_name: str
    rubric: str
    rubric_hash: str
    score: float | None
    checks: Annotated[list[_BaselineCheck], Field(min_length=1)]


def read_baseline(path: Path, given: Rubric | None) -> tuple[Record, Rubric]:
    """Returns the baseline record and its rubric. The scan is scored under that rubric too, so that an upgrade alone
    fails no gate.
    """
    try:
        with path.open("rb") as file:
            content = read_bounded(file)
        if not content.strip():
            raise UsageError(f"{path} is empty, perhaps because this command's output goes to it; {_SAVE_ONE}.")
        baseline = _Baseline.model_validate(load_strictly(content))
    except ValidationError as error:
        raise UsageError(f"{path} is no scan record ({first_fault(error)}); {_SAVE_ONE}.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not usable JSON ({error}); {_SAVE_ONE}.") from None
    if baseline.score is None:
        raise UsageError(f"{path} has no score, so it cannot be a baseline; {_SAVE_ONE} once the target has one.")
    name = f"{baseline.rubric_name}@{baseline.rubric}"
    if given is None and name not in shipped_ids():
        raise UsageError(f"{path} was scored under {name}; give that with --rubric.")
    rubric = given or shipped_rubric(name)
    if rubric.content_hash != baseline.rubric_hash:
        other = f"another draft of {name}" if rubric.id == name else f"{name}, not {rubric.id}"
        raise UsageError(f"{path} was scored under {other}; give its own --rubric, or save a new baseline.")
    return baseline.model_dump(by_alias=True), rubric


def compare_with_baseline(baseline: Record, record: Record) -> RecordComparison:
    """Compares a record with the baseline. A preview can be compared with its production site, or with another preview
    of that site.

    Other kinds of target have no --as, so a baseline of another version or of a staging server causes only a
    warning.
    """
    if "section" not in record:
        before, now = map(kind_named(record["kind"]).subject_of, (baseline, record))
        if before != now:
            say(f"The baseline is a record of {before}, not of {now}.", "yellow", to_stderr=True)
    elif _stands_for(baseline) != _stands_for(record):
        raise UsageError(
            f"The baseline is a record of {_stands_for(baseline)}, not of {_stands_for(record)}; "
            "give this site's own, or name production with --as."
        )
    return compare_records(baseline, record)


def _stands_for(record: Record) -> str:
    host = host_of(production) if (production := normal_url(record["previewOf"] or "")) else record["host"]
    return f"{host.removeprefix('www.')}{record['section'] or ''}"


def against_baseline(comparison: RecordComparison) -> str:
    moved = {0: "No check moved", 1: "1 check moved"}.get(
        len(comparison.moved), f"{len(comparison.moved)} checks moved"
    )
    return f"{moved} since the baseline. The score went from {comparison.score_before} to {comparison.score_after}."


def gate_failures(record: Record, fail_under: float | None, comparison: RecordComparison | None) -> list[str]:
    """Returns a sentence for each reason why the target does not pass."""
    kind, failures = record["kind"], []
    if record["score"] is None:
        failures.append(f"The {kind} has no score, so it passes no gate.")
    else:
        if fail_under is not None and not record["score"] >= fail_under:
            failures.append(f"The {kind} did not reach a score of {fail_under:g}.")
        regressions = comparison.regressions if comparison else []
        failures += [f"{each.id} {each.summary}. {each.after['detail']}" for each in regressions]
    if refusal := record.get("gateRefusal"):
        failures.append(f"The {kind} passes no gate. {refusal}")
    return failures
