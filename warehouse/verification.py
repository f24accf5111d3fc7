"""Checks a scan record against its own contents."""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from warehouse.errors import UsageError
from warehouse.gaps import OWNERS
from warehouse.rubric.codes import Kind, encode
from warehouse.rubric.loading import current_rubric, shipped_ids, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.scoring import apply_formula
from warehouse.strict_json import load_strictly

_MEASURED = {"pass": Kind.PASS, "warn": Kind.WARN, "fail": Kind.FAIL}


class _Fields(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, allow_inf_nan=False)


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
        """Goes by `counted`, which the fingerprint binds. It does not bind the label of an na."""
        if not self.counted:
            return encode(Kind.NOT_COLLECTED if self.na_reason == "not_collected" else Kind.OUT_OF_SCOPE)
        if self.status not in _MEASURED:
            return encode(Kind.NOT_MEASURED, owner=self.gap_owner if self.gap_owner in OWNERS else None)
        return encode(_MEASURED[self.status], min(1000, max(0, self.thousandths)))


class _Record(_Fields):
    host: str
    rubric: str
    rubric_name: str = "site"
    rubric_hash: str | None = None
    fingerprint: str
    checks: list[_Outcome]
    score: float | None
    score_max: float | None = None
    grade: str | None
    level: float | None
    profile: str | None = "general"
    commercial_signal: bool | None = False
    blocked_note: str | None = None
    kind: Literal["site", "package"] = "site"
    purl: str | None = None
    ceiling: float | None = None

    @property
    def subject(self) -> str:
        return self.purl or "" if self.kind == "package" else self.host


@dataclass(frozen=True)
class Disagreement:
    field: str
    stored: Any
    recomputed: Any


@dataclass(frozen=True)
class Verification:
    result: Literal["intact", "tampered", "superseded"]
    host: str
    rubric: str
    fingerprint_matches: bool
    disagreements: list[Disagreement]


def verify_record(content: bytes, name: str, rubric: Rubric | None = None) -> Verification:
    """Recomputes under the shipped rubric that the record names, or under `rubric`, which must be the record's own."""
    record = _parse(content, name)
    claimed = f"{record.rubric_name}@{record.rubric}"
    if rubric and rubric.id != claimed:
        raise UsageError(f"{name} was scored under {claimed}, not {rubric.id}; give that with --rubric.")
    if rubric and rubric.is_draft and record.rubric_hash not in (None, rubric.content_hash):
        raise UsageError(f"{name} was scored under another draft of {claimed}; give that one with --rubric.")
    is_superseded = rubric is None and claimed in shipped_ids(record.kind)[:-1]
    rubric = rubric or (shipped_rubric(claimed) if is_superseded else current_rubric(record.kind))
    fingerprint = _fingerprint(record)
    matches = fingerprint == record.fingerprint
    if rubric.id != claimed and record.rubric_hash != rubric.content_hash:
        raise UsageError(f"{name} was scored under {claimed}, which is not known here; give it with --rubric.")
    found = [] if matches else [Disagreement("fingerprint", record.fingerprint, fingerprint)]
    found += [Disagreement("rubric", claimed, rubric.id)] if claimed != rubric.id else []
    if record.rubric_hash not in (None, rubric.content_hash):
        found.append(Disagreement("rubricHash", record.rubric_hash, rubric.content_hash))
    profile = record.profile
    if rubric.kind == "package":
        (profile,) = rubric.profiles
        counted = {each.id for each in record.checks if each.counted}
        found += [Disagreement(check, "not counted", "counted") for check in rubric.checks if check not in counted]
    if profile in rubric.profiles:
        recomputed = _recompute(record, rubric, profile)
        stated = record.model_dump(include={"score", "score_max", "ceiling", "grade", "level"})
        found += [
            Disagreement(to_camel(field), value, recomputed[field])
            for field, value in stated.items()
            if value != recomputed[field]
        ]
    else:
        found.append(Disagreement("profile", record.profile, f"one of {', '.join(rubric.profiles)}"))
    return Verification(
        "tampered" if found else "superseded" if is_superseded else "intact", record.subject, claimed, matches, found
    )


def _parse(content: bytes, name: str) -> _Record:
    remedy = "give the output of sweepmark scan --json"
    try:
        return _Record.model_validate(load_strictly(content))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        problem = f"{place}: {fault['msg']}" if place else "it is no JSON object"
        raise UsageError(f"{name} is no scan record ({problem}); {remedy}.") from None
    except ValueError as error:
        raise UsageError(f"{name} is not usable JSON ({error}); {remedy}.") from None


def _fingerprint(record: _Record) -> str:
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
    subject = {"purl": record.purl} if record.kind == "package" else {"host": record.host.strip().lower()}
    bound = {"v": 2, **subject, "rubric": record.rubric, "checks": rows}
    text = json.dumps(bound, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _recompute(record: _Record, rubric: Rubric, profile: str) -> dict[str, Any]:
    codes = {each.id: each.code for each in record.checks}
    is_blocked = all(each.status == "na" for each in record.checks) and (record.score is None or record.blocked_note)
    row: dict[str, Any] = {"host": "", "profile": profile, "commercial": bool(record.commercial_signal)}
    row |= {"blocked_reason": "blocked" if is_blocked else None}
    row |= {f"observed:{name}": codes.get(name, encode(Kind.OUT_OF_SCOPE)) for name in rubric.checks}
    return apply_formula(rubric, pa.RecordBatch.from_pylist([row]))[0]
