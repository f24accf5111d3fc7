"""Profile A of the scorecard verdict: its fields, what follows from them, and steps A1 to A7."""

import hashlib
from collections.abc import Iterable
from typing import Any, Literal

from warehouse.verdicts.admission import Admission, CoverageMap, LayerFinding, LayerResult, Standing, worst
from warehouse.verdicts.checklist import (
    LEFT_OUT,
    Checklist,
    Items,
    Json,
    Rejected,
    StrictModel,
    demand,
    quoted,
    validated,
)
from warehouse.verdicts.dsse import ResourceDescriptor, sorted_json

SCORECARD_VERDICT = "https://getprobity.dev/predicate/v1/scorecard-verdict"
AR4SI_TIERS = {"pass": "affirming", "degraded": "warning", "fail": "contraindicated"}
SCORABLE = ("ran_clean", "ran_findings")
_FOLDS_TO = {
    "clean": "pass",
    "gaps_present": "degraded",
    "not_scorable": "degraded",
    "blocked": "fail",
    "errored": "fail",
}
_NOT_RENAMED = "verdict verdict_rendered structural_coverage effective_coverage assurance_gaps immunities".split()

LayerKind = Literal["compliance", "security", "eval", "load"]
Status = Literal["ran_clean", "ran_findings", "not_installed", "not_runnable", "errored"]
Tier = Literal["static", "runtime", "observed_trace"]
Severity = Literal["INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"]
_Basis = Literal["self", "sign", "wit", "rec", "att", "proof"]
_GapKind = Literal[
    "insufficient_hops",
    "unstamped_hops",
    "no_root_context_id",
    "no_canary_stream",
    "no_streamed_artifacts",
    "tampered_sequence",
    "missing_causal_parent",
    "missing_delegated_subgraph",
    "non_streaming_executor",
    "temporal_indeterminate",
    "laundering_indeterminate",
    "unanchored",
    "not_observed",
    "runtime_flow_unscorable",
]


class _GradedFinding(LayerFinding):
    severity: Severity


class _Layer(StrictModel):
    kind: LayerKind
    status: Status
    tier: Tier
    verdict: Literal["clean", "blocked", "errored", "not_scorable", "gaps_present"]
    is_scorable: bool
    metrics: dict[str, int | float]
    findings: Items[_GradedFinding]
    gaps: Items[Json]
    immunities: Items[Json]
    detail: str | None = None


class _Context(StrictModel):
    aamp_blind_spots: Items[str]
    cascade_quiescence: dict[str, int]
    is_empty: bool


class _Assessment(StrictModel):
    verdict: str
    verdict_rendered: str
    ar4si_tier: str
    layers: Items[_Layer]
    structural_coverage: CoverageMap
    effective_coverage: CoverageMap
    assurance_gaps: Items[Json]
    immunities: Items[Json]
    assurance_context: _Context


class _Immunity(StrictModel):
    check_id: str
    a2a_class: str | None
    basis: _Basis
    reason: str
    evidence: dict[str, str]


class _CheckGap(_Immunity):
    kind: Literal["per_check"]
    gap_kind: _GapKind


class _SetGap(StrictModel):
    check_set: str
    a2a_class: str | None
    n_skipped: int
    reason: str
    basis: _Basis = LEFT_OUT


def fold(layer_verdicts: Iterable[str]) -> str:
    return worst([_FOLDS_TO[each] for each in layer_verdicts] or ["degraded"])


def rendered(verdict: str, covered: int, total: int) -> str:
    return f"PASS (partial coverage {covered}/{total})" if verdict == "pass" and covered < total else verdict.upper()


def subject_digest(name: str, predicate: Json) -> str:
    record = {key: predicate[key] for key in _NOT_RENAMED}
    record |= {"target_name": name, "outcomes": predicate["layers"], "meta_assurance": predicate["assurance_context"]}
    return hashlib.sha256(sorted_json(record)).hexdigest()


def check_assessment(subject: ResourceDescriptor, raw: Json, admission: Admission, checklist: Checklist) -> Standing:
    """Runs steps A1 to A7, once the discriminator has chosen this profile."""
    checklist.passed("A1", "It has ar4si_tier and no cve_results.")
    body = validated(_Assessment, raw, "fields")
    context = body.assurance_context
    is_empty = not (context.aamp_blind_spots or context.cascade_quiescence)
    demand(context.is_empty == is_empty, "fields", "assurance_context.is_empty disagrees with its contents.")
    checklist.passed("fields", "Each required field is there, with its type.")

    try:
        digest = subject_digest(subject.name, raw)
    except UnicodeEncodeError:
        raise Rejected("A2", "The assessment holds half of a surrogate pair, which UTF-8 cannot encode.") from None
    demand(digest == subject.digest.sha256, "A2", f"The assessment's digest is {digest}, which is not the subject's.")
    checklist.passed("A2", "The subject digest follows from the assessment.")

    verdict = fold(layer.verdict for layer in body.layers)
    demand(body.verdict == verdict, "A3", f"The layers fold to {verdict}, yet the verdict is {quoted(body.verdict)}.")
    checklist.passed("A3", "The verdict follows from the layers.")

    effective = body.effective_coverage
    rendering = rendered(verdict, len(effective.covered_classes), effective.total_classes)
    for name, derived in (("ar4si_tier", AR4SI_TIERS[verdict]), ("verdict_rendered", rendering)):
        demand(raw[name] == derived, "A4", f"{name} should be {derived!r}, and is {quoted(raw[name])}.")
    checklist.passed("A4", "The AR4SI tier and the rendered verdict follow from the verdict.")

    body.structural_coverage.check("structural_coverage", "A5", checklist)
    effective.check("effective_coverage", "A5", checklist)
    checklist.passed("A5", "Both coverage maps say rightly whether they are partial.")

    for layer in body.layers:
        reason = f"The {layer.kind} layer's is_scorable disagrees with its status, {layer.status}."
        demand(layer.is_scorable == (layer.status in SCORABLE), "A6", reason)
        demand("detail" in layer.model_fields_set, "A6", f"The {layer.kind} layer has no detail, not even null.")
    checklist.passed("A6", "Each layer's is_scorable follows from its status, and each has a detail.")

    gaps, immunities = _check_manifests(body, checklist)
    return _standing(body, gaps, immunities, admission, checklist)


def _check_manifests(body: _Assessment, checklist: Checklist) -> tuple[list[_CheckGap | _SetGap], list[_Immunity]]:
    def gap(entry: Json, place: str) -> _CheckGap | _SetGap:
        if entry.get("kind") == "coverage_set":
            return validated(_SetGap, entry, "A7", place)
        return validated(_CheckGap, entry, "A7", place)

    def immunity(entry: Json, place: str) -> _Immunity:
        return validated(_Immunity, entry, "A7", place)

    def manifest(read: Any, name: str, layer_field: str) -> list[Any]:
        """The entries of the aggregate and of the layers, each once."""
        aggregate = [read(entry, f"{name}.{n}") for n, entry in enumerate(getattr(body, name))]
        of_layers = [
            read(entry, f"layers.{position}.{layer_field}.{n}")
            for position, layer in enumerate(body.layers)
            for n, entry in enumerate(getattr(layer, layer_field))
        ]
        keyed = [{repr(each): each for each in entries} for entries in (aggregate, of_layers)]
        if keyed[0].keys() != keyed[1].keys():
            checklist.warnings.append(f"{name} differs from the {layer_field} of the layers; those of both count.")
        return list((keyed[0] | keyed[1]).values())

    gaps, immunities = manifest(gap, "assurance_gaps", "gaps"), manifest(immunity, "immunities", "immunities")
    for layer in body.layers:
        demand(not layer.gaps or layer.verdict != "clean", "A7", f"The {layer.kind} layer has gaps, yet says clean.")
    checklist.passed("A7", "Each gap and immunity is of a known kind, and no layer with a gap says clean.")
    return gaps, immunities


def _standing(
    body: _Assessment,
    gaps: list[_CheckGap | _SetGap],
    immunities: list[_Immunity],
    admission: Admission,
    checklist: Checklist,
) -> Standing:
    if any(each.basis != "proof" for each in immunities):
        checklist.warnings.append("An immunity rests on less than proof, so it counts as a gap.")
    refused = [each for each in immunities if admission.immunities_as_gaps or each.basis != "proof"]
    effective = body.effective_coverage
    covered = set(effective.covered_classes) - {each.a2a_class for each in refused}
    # An immunity that names no class may stand for any one of them.
    unplaced = {each.check_id for each in refused if each.a2a_class is None}
    return Standing(
        verdict=body.verdict,
        counts_as=worst((body.verdict, "degraded" if gaps or refused else "pass")),
        covered=max(0, min(len(covered), effective.total_classes) - len(unplaced)),
        total=effective.total_classes,
        out_of_scope=effective.out_of_scope,
        layers=[
            LayerResult(each.kind, each.status, each.verdict, each.detail, [*map(str, each.findings)])
            for each in body.layers
        ],
        gaps=[f"{each.check_id if isinstance(each, _CheckGap) else each.check_set}: {each.reason}" for each in gaps],
        immunities=[f"{each.check_id}: {each.reason}" for each in immunities],
    )
