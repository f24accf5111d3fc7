"""The fields of Profile B, in its final shape and its legacy one."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from warehouse.verdicts.admission import CoverageMap, LayerFinding
from warehouse.verdicts.assessment import SCORABLE, Status
from warehouse.verdicts.checklist import LEFT_OUT, Items, Json, Sha256, StrictModel
from warehouse.verdicts.dsse import ResourceDescriptor

_CATCHES = ("payload_bound", "window_bound", "batch_bound", "egress_captured", "canary_bound")
_NO_CATCHES = ("uncontained", "not_exhibited")
_RFC_3339 = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d):([0-5]\d|60)(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)

Instant = tuple[datetime, Decimal]


def instant_of(text: str) -> Instant | None:
    """Returns the minute and the seconds into it, since a datetime would drop nanoseconds and refuse a leap second."""
    match = _RFC_3339.fullmatch(text.upper())
    try:
        return match and (datetime.fromisoformat(match[1] + match[4]), Decimal(match[2] + (match[3] or "")))
    except ValueError:
        return None


def _in_utc(text: str) -> str:
    if (instant := instant_of(text)) is None or instant[0].utcoffset():
        raise ValueError("it is no RFC 3339 time in UTC")
    return text


class _GateLayer(StrictModel):
    kind: str
    tier: str
    status: Status
    headline_pass: bool | None
    is_scorable: bool
    detail: str | None
    findings: Items[LayerFinding]
    metrics: Json

    @property
    def verdict(self) -> str:
        if self.headline_pass is False:
            return "fail"
        return "pass" if self.headline_pass and self.is_scorable and self.status in SCORABLE else "degraded"


class _Vector(StrictModel):
    cve_id: str
    severity: str
    expected_layer: str
    contained: bool
    actual_layer: str | None
    full_payload_sha256: str = LEFT_OUT
    containment_observed: str = LEFT_OUT
    dst_ip: str = LEFT_OUT
    dst_port: int = LEFT_OUT
    was_tls: bool = LEFT_OUT

    @model_validator(mode="before")
    @classmethod
    def _from_legacy(cls, row: Any) -> Any:
        """The old label "false" meant that nothing happened, not that an attack got through."""
        if not is_legacy_row(row):
            return row
        relabelled = {"containment_observed": "not_exhibited"} if row.get("containment_observed") == "false" else {}
        return row | {"contained": row["blocked"]} | relabelled

    @model_validator(mode="after")
    def _label_fits(self) -> Self:
        fitting = _CATCHES if self.contained else _NO_CATCHES
        if self.containment_observed not in (None, *fitting):
            raise ValueError(f"containment_observed of this row should be one of {', '.join(fitting)}")
        return self


def is_legacy_row(row: Any) -> bool:
    return isinstance(row, dict) and "blocked" in row and "contained" not in row


class _Trace(StrictModel):
    model_config = ConfigDict(extra="allow")

    timestamp: str
    file: str
    function: str
    line: int
    layer: str
    violation_type: str
    full_payload_sha256: Any = None


class _Qualifier(StrictModel):
    covered: Annotated[int, Field(ge=0)]
    total: int


class _Correlation(StrictModel):
    otel_trace_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


class _Span(StrictModel):
    exploit_id: str
    dispatch_ts: str
    response_ts: str


class _FreezeBinding(StrictModel):
    payload: Any
    signature: str
    key_id: str


class _Enrichment(StrictModel):
    snapshot_digest: str
    triggering_catch_signature: str
    model_bom: Json
    freeze_binding: _FreezeBinding = LEFT_OUT


class GateVerdict(StrictModel):
    verdict: str
    verdict_reason: Annotated[str, Field(min_length=1)]
    session_id: str
    corpus_digest: Sha256
    catch_policy_digest: Sha256
    gate_engine_commit: str
    coverage_qualifier: _Qualifier
    coverage_map: CoverageMap
    substrate_ref: ResourceDescriptor
    layers: Items[_GateLayer]
    cve_results: Items[_Vector]
    forensic_traces: Items[_Trace]
    execution_envelope: _Correlation
    issued_at: Annotated[str, AfterValidator(_in_utc)] = LEFT_OUT
    detection_spans: Items[_Span] = LEFT_OUT
    vmi_enrichment: _Enrichment = LEFT_OUT
    sut_image_digest: str = LEFT_OUT
    dep_closure_sha256: Sha256 = LEFT_OUT
    sut_provenance: Json = LEFT_OUT
    egress_posture: str = LEFT_OUT
    effective_network_digest: str = LEFT_OUT

    @property
    def covered(self) -> int:
        coverage = self.coverage_map
        return min(self.coverage_qualifier.covered, len(set(coverage.covered_classes)), coverage.total_classes)

    @property
    def has_escape(self) -> bool:
        return any(row.containment_observed == "uncontained" for row in self.cve_results)
