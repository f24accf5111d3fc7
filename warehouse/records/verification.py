"""Checks a scan record against its own contents."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import Annotated, Any, Literal

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, ValidationError, with_config
from pydantic.alias_generators import to_camel

from warehouse.errors import UsageError
from warehouse.gaps import OWNERS
from warehouse.kind import Row
from warehouse.registry import default_kind, kind_named
from warehouse.rubric.codes import OutcomeKind, encode
from warehouse.rubric.loading import current_id, shipped_ids, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import apply_formula
from warehouse.strict_json import load_strictly

_MEASURED = {"pass": OutcomeKind.PASS, "warn": OutcomeKind.WARN, "fail": OutcomeKind.FAIL}
_DERIVED = (
    *("kind", "rubricHash", "score", "scoreMax", "ceiling", "grade", "gradeLabel", "level", "levelName"),
    *("confidence", "dimensions", "dimensionWeights", "cappedBy"),
)
_BOUND_IN_A_CHECK = ("id", "status", "points", "counted", "dimension", "tier", "worth")
Result = Literal["intact", "tampered", "superseded", "unverified"]


class _Fields(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, allow_inf_nan=False, defer_build=True)


class _Outcome(_Fields):
    id: str
    status: str
    points: Annotated[float, Field(ge=-1e9, le=1e9)]
    counted: bool
    na_reason: str | None = None
    gap_owner: str | None = None

    @property
    def thousandths(self) -> int:
        return math.floor(self.points * 1000 + 0.5)

    @property
    def code(self) -> int:
        """Uses `counted`, since the fingerprint binds that and not the label of an `na`."""
        if not self.counted:
            return encode(OutcomeKind.NOT_COLLECTED if self.na_reason == "not_collected" else OutcomeKind.OUT_OF_SCOPE)
        if self.status not in _MEASURED:
            return encode(OutcomeKind.NOT_MEASURED, owner=self.gap_owner if self.gap_owner in OWNERS else None)
        return encode(_MEASURED[self.status], min(1000, max(0, self.thousandths)))


class _Record(_Fields):
    host: str
    rubric: str
    rubric_name: str = Field(default_factory=lambda: default_kind().name)
    rubric_hash: str | None = None
    fingerprint: str
    checks: list[_Outcome]
    score: float | None
    grade: str | None
    level: float | None
    profile: str | None = "general"
    commercial_signal: bool | None = False
    blocked_note: str | None = None
    kind: str = Field(default_factory=lambda: default_kind().name)


@dataclass(frozen=True)
class Disagreement:
    field: str
    stored: Any
    recomputed: Any


@with_config(ConfigDict(alias_generator=to_camel, validate_by_name=True, use_attribute_docstrings=True))
@dataclass(frozen=True)
class Verification:
    result: Result
    host: str
    rubric: str
    fingerprint_matches: bool
    disagreements: list[Disagreement]
    unbound: list[str]
    """The record's fields that can be edited without a trace."""


def verify_record(content: bytes, name: str, rubric: Rubric | None = None) -> Verification:
    """Recomputes under the shipped rubric that the record names, or under `rubric`, which must be the record's own."""
    stated, record = _parse(content, name)
    claimed = f"{record.rubric_name}@{record.rubric}"
    if rubric and rubric.id != claimed:
        raise UsageError(f"{name} was scored under {claimed}, not {rubric.id}; give that with --rubric.")
    if rubric and rubric.is_draft and record.rubric_hash not in (None, rubric.content_hash):
        raise UsageError(f"{name} was scored under another draft of {claimed}; give that one with --rubric.")
    kind = kind_named(record.kind)
    subject = kind.subject_of(stated)
    fingerprint = _fingerprint(record, {kind.subject_field: subject})
    matches = fingerprint == record.fingerprint
    found = [] if matches else [Disagreement("fingerprint", record.fingerprint, fingerprint)]
    result: Result = "unverified"
    if rubric or claimed in shipped_ids():
        is_older = rubric is None and claimed != current_id(record.kind)
        found += _disagreements(stated, record, rubric or shipped_rubric(claimed))
        result = "tampered" if found else "superseded" if is_older else "intact"
    return Verification(result, str(subject or ""), claimed, matches, found, _unbound(stated, record))


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else "it is no JSON object"


def _parse(content: bytes, name: str) -> tuple[Row, _Record]:
    remedy = "give the output of sweepmark scan --json"
    try:
        return (stated := load_strictly(content)), _Record.model_validate(stated)
    except ValidationError as error:
        raise UsageError(f"{name} is no scan record ({first_fault(error)}); {remedy}.") from None
    except ValueError as error:
        raise UsageError(f"{name} is not usable JSON ({error}); {remedy}.") from None


def _fingerprint(record: _Record, subject: Row) -> str:
    """The scoring query cannot make this one, since a record may name checks and a rubric that we do not have."""
    rows = [
        [
            each.id,
            each.status,
            each.thousandths / 1000 if each.thousandths % 1000 else each.thousandths // 1000,
            int(each.counted),
        ]
        for each in sorted(record.checks, key=lambda each: each.id)
    ]
    bound = {"v": 2, **subject, "rubric": record.rubric, "checks": rows}
    text = json.dumps(bound, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _unbound(stated: Row, record: _Record) -> list[str]:
    kind = kind_named(record.kind)
    bound = {
        *_DERIVED,
        "fingerprint",
        "rubric",
        "rubricName",
        "checks",
        kind.subject_field,
        *kind.further_subject_fields,
    }
    of_checks = dict.fromkeys(key for check in stated["checks"] for key in check if key not in _BOUND_IN_A_CHECK)
    return [*(key for key in stated if key not in bound), *(f"checks.{key}" for key in of_checks)]


def _disagreements(stated: Row, record: _Record, rubric: Rubric) -> Iterator[Disagreement]:
    """A field that the record leaves out is not checked, except the upper end of a range."""
    profile = record.profile
    if not rubric.of.has_profiles:
        (profile,) = rubric.profiles
    if rubric.of.counts_every_check:
        counted = {each.id for each in record.checks if each.counted}
        yield from (Disagreement(check, "not counted", "counted") for check in rubric.checks if check not in counted)
    if profile not in rubric.profiles:
        yield Disagreement("profile", record.profile, f"one of {', '.join(rubric.profiles)}")
        return
    scored = _recompute(record, rubric, profile)
    derived = _derived(record, rubric, scored)
    for field in _DERIVED:
        if (value := stated.get(field, None if field == "scoreMax" else derived[field])) != derived[field]:
            yield Disagreement(field, value, derived[field])
    if stated.get("blockedReason") and scored["score"] is not None:
        yield Disagreement("blockedReason", stated["blockedReason"], None)
    yield from starmap(Disagreement, rubric.of.contradictions(stated, derived["cappedBy"]))
    # An edit to one outcome changes the worth of many, and listing them all would hide the cause.
    if derived["score"] == record.score:
        yield from _check_disagreements(stated["checks"], rubric, scored)


def _derived(record: _Record, rubric: Rubric, scored: Row) -> Row:
    grade, level = rubric.grades.get(scored["grade"]), rubric.levels.get(scored["level"])
    return {to_camel(name): value for name, value in scored.items() if ":" not in name} | {
        "kind": rubric.kind,
        "rubricHash": rubric.content_hash,
        "gradeLabel": grade.label if grade else None,
        "levelName": level.name if level else None,
        "dimensions": {name: scored[f"dimension:{name}"] for name in rubric.dimensions},
        "dimensionWeights": rubric.dimensions,
        "cappedBy": rubric.capping_check({each.id for each in record.checks if each.status == "fail"}),
    }


def _check_disagreements(checks: list[Row], rubric: Rubric, scored: Row) -> Iterator[Disagreement]:
    for stated in checks:
        if (check := rubric.checks.get(name := stated["id"])) is None:
            yield Disagreement(name, "a check", f"no check of {rubric.id}")
            continue
        worth = scored[f"worth:{name}"] if scored["score"] is not None else None
        derived = {"dimension": check.dimension, "tier": check.tier, "worth": worth and round(worth, 3)}
        for field, value in derived.items():
            if stated.get(field, value) != value:
                yield Disagreement(f"{name}.{field}", stated[field], value)


def _recompute(record: _Record, rubric: Rubric, profile: str) -> dict[str, Any]:
    codes = {each.id: each.code for each in record.checks}
    is_blocked = all(each.status == "na" for each in record.checks) and (record.score is None or record.blocked_note)
    row: dict[str, Any] = {"profile": profile, "commercial": bool(record.commercial_signal)}
    row |= {"blocked_reason": "blocked" if is_blocked else None}
    row |= {f"observed:{name}": codes.get(name, encode(OutcomeKind.OUT_OF_SCOPE)) for name in rubric.checks}
    return apply_formula(rubric, pa.RecordBatch.from_pylist([row]))[0]
