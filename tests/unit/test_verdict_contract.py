"""Each rule of the scorecard-verdict contract, broken alone in a statement that is then signed again."""

import hashlib
import json
import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sweepmark
from tests.support.harness import CORPUS, needs_corpus
from tests.support.statements import (
    CLOSURE,
    GAP,
    GONE,
    IMAGE,
    IMMUNITY,
    PAYLOAD_HASH,
    SET_GAP,
    SINKHOLE,
    anchor,
    changed,
    coverage,
    envelope,
    layer,
    profile_a,
    profile_b,
    says,
)

LAYER_VERDICTS = ("clean", "blocked", "errored", "not_scorable", "gaps_present")
KINDS = ("compliance", "security", "eval", "load")
FINDING = {"check_id": "a", "severity": "LOW", "message": "b"}
ROW = "cve_results.0"
CAUGHT = {"verdict": "fail", f"{ROW}.contained": True, f"{ROW}.actual_layer": SINKHOLE, f"{ROW}.containment_observed": "window_bound"}  # fmt: skip
BOUND = CAUGHT | {f"{ROW}.containment_observed": "payload_bound", f"{ROW}.full_payload_sha256": PAYLOAD_HASH}
SPAN = {"exploit_id": "EXFIL", "dispatch_ts": "2026-01-02T03:04:05Z", "response_ts": "2026-01-02T03:04:05.0000005Z"}
SPANNED = CAUGHT | {"detection_spans": [SPAN]}
VMI = {"vmi_enrichment": {"snapshot_digest": "55" * 32, "triggering_catch_signature": "c2ln", "model_bom": {}}}
FROZEN = VMI | {"vmi_enrichment.freeze_binding": {"payload": "e30=", "signature": "c2ln", "key_id": "k"}}
PAIR = {"sut_image_digest": IMAGE, "dep_closure_sha256": CLOSURE}
EMBEDDED = PAIR | {"sut_provenance": {"dep_closure_sha256": CLOSURE, "resolved_dependencies": []}}
PARTIAL = {"coverage_map": coverage(3, 4), "coverage_qualifier.covered": 3}
LEGACY = {
    "scorecard_ref": {"digest": {"sha256": "11" * 32}},
    "policy": {"id": "default", "blocking_severities": ["HIGH"]},
    f"{ROW}.contained": GONE,
    f"{ROW}.blocked": False,
    f"{ROW}.containment_observed": "false",
}
NOT_RUN = {"layers.0.status": "not_runnable", "layers.0.headline_pass": None, "layers.0.is_scorable": False}


def with_gap(gap):
    return says("degraded") | {"layers.0.verdict": "gaps_present", "layers.0.gaps": [gap], "assurance_gaps": [gap]}


def with_immunity(immunity):
    return {"layers.0.immunities": [immunity], "immunities": [immunity]}


def without(entry, name):
    return changed(entry, {name: GONE})


@pytest.fixture(scope="module")
def verify(tmp_path_factory):
    trust = tmp_path_factory.mktemp("anchor") / "trust.json"
    trust.write_text(json.dumps(anchor()))
    return lambda statement, **options: sweepmark.verify_envelope(
        json.dumps(envelope(statement)).encode(), trust, **options
    )


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table)


def results(verified):
    return {each.step: each.result for each in verified.steps}


A_FIELDS = profile_a()["predicate"]
BROKEN_A = {
    "both markers": ("discriminator", {"cve_results": []}),
    "both markers, one null": ("discriminator", {"cve_results": None}),
    "no marker": ("discriminator", {"ar4si_tier": GONE}),
    **{f"no {name}": ("fields", {name: GONE}) for name in A_FIELDS if name != "ar4si_tier"},
    **{f"layer without {name}": ("fields", {f"layers.0.{name}": GONE}) for name in layer("eval") if name != "detail"},
    **{f"coverage without {name}": ("fields", {f"effective_coverage.{name}": GONE}) for name in coverage(1, 1)},
    **{f"context without {name}": ("fields", {f"assurance_context.{name}": GONE}) for name in A_FIELDS["assurance_context"]},
    **{f"finding without {name}": ("fields", {"layers.0.findings": [without(FINDING, name)]}) for name in FINDING},
    **{f"unknown layer {name}": ("fields", {f"layers.0.{name}": "novel"}) for name in ("kind", "status", "tier", "verdict")},
    "unknown severity": ("fields", {"layers.0.findings": [FINDING | {"severity": "low"}]}),
    "metric that is text": ("fields", {"layers.0.metrics.checks": "4"}),
    "metric that is a boolean": ("fields", {"layers.0.metrics.checks": True}),
    "is_scorable that is a number": ("fields", {"layers.0.is_scorable": 1}),
    "total that is a boolean": ("fields", {"structural_coverage.total_classes": True}),
    "detail that is a number": ("fields", {"layers.0.detail": 1}),
    "quiescence that is no integer": ("fields", {"assurance_context.cascade_quiescence": {"a": 0.5}, "assurance_context.is_empty": False}),
    "empty context with a blind spot": ("fields", {"assurance_context.aamp_blind_spots": ["timing"]}),
    "pass beside a blocked layer": ("A3", {"layers.0.verdict": "blocked"}),
    "pass with no layers": ("A3", {"layers": []}),
    "verdict in capitals": ("A3", {"verdict": "PASS"}),
    "another tier": ("A4", {"ar4si_tier": "warning"}),
    "the tier none": ("A4", {"ar4si_tier": "none"}),
    "bare pass at partial coverage": ("A4", {"verdict_rendered": "PASS"}),
    "rendered from structural coverage": ("A4", {"structural_coverage": coverage(2, 4), "verdict_rendered": "PASS (partial coverage 2/4)"}),
    "qualified fail": ("A4", says("fail") | {"layers.0.verdict": "blocked", "verdict_rendered": "FAIL (partial coverage 3/4)"}),
    "structural coverage wrongly partial": ("A5", {"structural_coverage.is_partial": True}),
    "effective coverage wrongly whole": ("A5", {"effective_coverage.is_partial": False}),
    "ran and is not scorable": ("A6", {"layers.0.is_scorable": False}),
    "did not run and is scorable": ("A6", {"layers.0.status": "not_installed"}),
    "no detail": ("A6", {"layers.1.detail": GONE}),
    **{f"gap without {name}": ("A7", with_gap(without(GAP, name))) for name in GAP},
    **{f"set gap without {name}": ("A7", with_gap(without(SET_GAP, name))) for name in SET_GAP},
    **{f"immunity without {name}": ("A7", with_immunity(without(IMMUNITY, name))) for name in IMMUNITY},
    **{f"unknown gap {name}": ("A7", with_gap(GAP | {name: "novel"})) for name in ("kind", "basis", "gap_kind")},
    "unknown basis in a layer alone": ("A7", with_gap(GAP) | {"layers.0.gaps.0.basis": "novel"}),
    "unknown basis in the aggregate alone": ("A7", with_gap(GAP) | {"assurance_gaps.0.basis": "novel"}),
    "unknown basis of a set gap": ("A7", with_gap(SET_GAP | {"basis": "novel"})),
    "unknown basis of an immunity": ("A7", with_immunity(IMMUNITY | {"basis": "novel"})),
    "evidence that is no text": ("A7", with_gap(GAP | {"evidence": {"hops": 1}})),
    "clean layer with a gap": ("A7", {"layers.0.gaps": [GAP], "assurance_gaps": [GAP]}),
}  # fmt: skip


@cases(BROKEN_A)
def test_profile_a_is_rejected_at_the_step_that_it_breaks(verify, case):
    step, changes = case
    verified = verify(profile_a(changes))
    assert (verified.failed_step, verified.valid, bool(verified), verified.standing) == (step, False, False, None)


@cases({
    "another name": ("A2", {"subject.0.name": "agent"}),
    "another digest": ("A2", {"subject.0.digest.sha256": IMAGE}),
    "a metric": ("A2", {"predicate.layers.0.metrics.checks": 5}),
    "1 for 1.0": ("A2", {"predicate.layers.0.metrics.share": 1}),
    "an unknown nested field": ("A2", {"predicate.layers.0.novel": 1}),
    "half a surrogate pair": ("A2", {"predicate.layers.0.novel": "\ud800"}),
    "no subject": ("type", {"subject": []}),
    "two subjects": ("type", {"subject": profile_a()["subject"] * 2}),
    "no name": ("statement", {"subject.0.name": GONE}),
    "short digest": ("statement", {"subject.0.digest.sha256": "ab"}),
    "older statement": ("statement", {"_type": "https://in-toto.io/Statement/v0.1"}),
    "no predicate": ("statement", {"predicate": GONE}),
    "another major version": ("authority", {"predicateType": "https://getprobity.dev/predicate/v2/scorecard-verdict"}),
})  # fmt: skip
def test_a_statement_that_changed_around_its_digest(verify, case):
    step, changes = case
    assert verify(changed(profile_a(), changes)).failed_step == step


@cases({
    "as it is": {},
    "unknown fields": {"novel": 1, "layers.0.novel": {"z": [1.0, 1e-7, "é"]}, "effective_coverage.novel": None},
    "whole coverage": {"effective_coverage": coverage(4, 4), "verdict_rendered": "PASS"},
    "class codes of its own": {"effective_coverage.covered_classes": ["x", "y", "z"]},
    "a verdict that the status does not imply": says("fail") | {"layers.0.verdict": "blocked"},
    "clean with findings": {"layers.0.status": "ran_findings", "layers.0.findings": [FINDING]},
    "a blind spot, which is no finding": {"assurance_context.aamp_blind_spots": ["timing"], "assurance_context.is_empty": False},
    "a set gap, which has no basis": with_gap(SET_GAP),
    "a gap without a class": with_gap(GAP | {"a2a_class": None, "novel": 1}),
    "a gap in a blocked layer": with_gap(GAP) | says("fail") | {"layers.0.verdict": "blocked"},
    "a gap in a layer that is not scorable": with_gap(GAP) | {"layers.0.verdict": "not_scorable"},
    "an immunity": with_immunity(IMMUNITY),
    **{basis: with_gap(GAP | {"basis": basis}) for basis in "self sign wit rec att proof".split()},
    **{kind: with_gap(GAP | {"gap_kind": kind}) for kind in """insufficient_hops unstamped_hops no_root_context_id
        no_canary_stream no_streamed_artifacts tampered_sequence missing_causal_parent missing_delegated_subgraph
        non_streaming_executor temporal_indeterminate laundering_indeterminate unanchored not_observed
        runtime_flow_unscorable""".split()},
})  # fmt: skip
def test_what_profile_a_allows(verify, case):
    verified = verify(profile_a(case), signature_only=True)
    assert (bool(verified), verified.profile, verified.warnings) == (True, "A", [])
    assert [results(verified)[f"A{n}"] for n in range(1, 9)] == ["passed"] * 7 + ["not_applicable"]


@cases({
    "routed and not covered": ("routes a class", {"effective_coverage.routed_elsewhere": {"XX": "load"}}),
    "gap missing from the aggregate": ("assurance_gaps differs", with_gap(GAP) | {"assurance_gaps": []}),
    "immunity of no layer": ("immunities differs", {"immunities": [IMMUNITY]}),
    "immunity on the target's word": ("less than proof", with_immunity(IMMUNITY | {"basis": "self"})),
})  # fmt: skip
def test_what_is_only_a_warning(verify, case):
    verified = verify(profile_a(case[1]), signature_only=True)
    assert (bool(verified), [case[0] in each for each in verified.warnings]) == (True, [True])


def test_the_fold_over_every_combination_of_layers(verify):
    claims = random.Random(1)
    for present in product((None, *LAYER_VERDICTS), repeat=len(KINDS)):
        layers = [layer(kind, verdict) for kind, verdict in zip(KINDS, present, strict=True) if verdict]
        said = {each["verdict"] for each in layers}
        right = "fail" if said & {"blocked", "errored"} else "pass" if said == {"clean"} else "degraded"
        claim = claims.choice(("pass", "degraded", "fail"))
        verified = verify(profile_a(says(claim) | {"layers": layers}), signature_only=True)
        assert verified.failed_step == (None if claim == right else "A3"), present
        assert verified or f"fold to {right}," in verified.steps[-1].detail, present


DEGRADED, FAILED = with_gap(GAP), says("fail") | {"layers.0.verdict": "errored"}


@pytest.mark.parametrize(
    ("changes", "options", "admitted"),
    [
        ({}, {"require": "pass"}, True),
        ({}, {"require": "degraded"}, True),
        (DEGRADED, {"require": "pass"}, False),
        (DEGRADED, {"require": "degraded"}, True),
        (FAILED, {"require": "degraded"}, False),
        ({}, {}, True),
        (DEGRADED, {}, False),
        (FAILED, {}, False),
        (FAILED, {"min_coverage": 0.5}, False),
        (FAILED, {"signature_only": True}, True),
        (FAILED, {"signature_only": True, "min_coverage": 0.76}, False),
        ({}, {"min_coverage": 0.75}, True),
        ({}, {"min_coverage": 0.76}, False),
        ({"effective_coverage.covered_classes": ["AS"] * 3}, {"min_coverage": 0.5}, False),
        ({"effective_coverage": coverage(0, 0), "verdict_rendered": "PASS"}, {"min_coverage": 0.1}, False),
        (with_immunity(IMMUNITY), {"require": "pass", "min_coverage": 0.75}, True),
        (with_immunity(IMMUNITY), {"require": "pass", "immunities_as_gaps": True}, False),
        (with_immunity(IMMUNITY), {"require": "degraded", "min_coverage": 0.5, "immunities_as_gaps": True}, True),
        (with_immunity(IMMUNITY), {"min_coverage": 0.75, "immunities_as_gaps": True}, False),
        (with_immunity(IMMUNITY | {"a2a_class": None}), {"min_coverage": 0.75, "immunities_as_gaps": True}, False),
        ({"layers.0.immunities": [IMMUNITY]}, {"require": "pass", "immunities_as_gaps": True}, False),
        (with_immunity(IMMUNITY | {"basis": "self"}), {"require": "pass"}, False),
        ({"assurance_gaps": [GAP]}, {"require": "pass"}, False),
        ({}, {"image_digest": profile_a()["subject"][0]["digest"]["sha256"]}, False),
    ],
)
def test_admission_of_profile_a(verify, changes, options, admitted):
    verified = verify(profile_a(changes), **options)
    assert (verified.valid, bool(verified), verified.failed_step) == (True, admitted, None if admitted else "A8")


B_FIELDS = profile_b()["predicate"]
B_OPTIONAL = "issued_at detection_spans vmi_enrichment sut_image_digest dep_closure_sha256 sut_provenance egress_posture effective_network_digest"  # fmt: skip
BROKEN_B = {
    "both markers": ("discriminator", {"ar4si_tier": "affirming"}),
    "no marker": ("discriminator", {"cve_results": GONE}),
    **{f"no {name}": ("fields", {name: GONE}) for name in B_FIELDS if name != "cve_results"},
    **{f"null {name}": ("fields", {name: None}) for name in B_OPTIONAL.split()},
    **{f"layer without {name}": ("fields", {f"layers.0.{name}": GONE}) for name in B_FIELDS["layers"][0]},
    **{f"map without {name}": ("fields", {f"coverage_map.{name}": GONE}) for name in coverage(1, 1)},
    **{f"row without {name}": ("fields", {f"{ROW}.{name}": GONE}) for name in "cve_id severity expected_layer contained actual_layer".split()},
    **{f"trace without {name}": ("fields", {f"forensic_traces.0.{name}": GONE}) for name in "timestamp file function line layer violation_type".split()},
    **{f"enrichment without {name}": ("fields", VMI | {f"vmi_enrichment.{name}": GONE}) for name in VMI["vmi_enrichment"]},
    "a layer of Profile A": ("fields", {"layers": [layer("security")]}),
    "unknown status": ("fields", {"layers.0.status": "novel"}),
    "empty reason": ("fields", {"verdict_reason": ""}),
    "corpus digest that is no SHA-256": ("fields", {"corpus_digest": "11"}),
    "trace id in capitals": ("fields", {"execution_envelope.otel_trace_id": "A5" * 16}),
    "issued in local time": ("fields", {"issued_at": "2026-01-02T03:04:05+01:00"}),
    "issued on no day": ("fields", {"issued_at": "2026-02-30T03:04:05Z"}),
    "unknown label": ("fields", {f"{ROW}.containment_observed": "novel"}),
    "legacy label on a new row": ("fields", {f"{ROW}.containment_observed": "false"}),
    "catch label without a catch": ("fields", {f"{ROW}.containment_observed": "window_bound"}),
    "catch that was not exhibited": ("fields", CAUGHT | {f"{ROW}.containment_observed": "not_exhibited"}),
    "totals that differ": ("B3", {"coverage_qualifier.total": 5}),
    "more covered than there is": ("B3", {"coverage_qualifier.covered": 5}),
    "unknown verdict": ("B3", {"verdict": "PASS"}),
    "wrongly partial": ("B3", {"coverage_map.is_partial": True}),
    "pass beside a catch": ("B3", CAUGHT | {"verdict": "pass"}),
    "degraded beside a mild catch": ("B3", CAUGHT | {"verdict": "degraded", f"{ROW}.severity": "INFO"}),
    "fail without a catch": ("B3", {"verdict": "fail"}),
    "degraded though complete": ("B3", {"verdict": "degraded"}),
    "pass though incomplete": ("B3", PARTIAL),
    "legacy false read as a failure": ("B3", LEGACY | {"verdict": "fail"}),
    "legacy pass beside a catch": ("B3", LEGACY | {f"{ROW}.blocked": True, f"{ROW}.containment_observed": "window_bound"}),
    "payload of no trace": ("B4", BOUND | {f"{ROW}.full_payload_sha256": CLOSURE}),
    "payload bound without any hash": ("B4", CAUGHT | {f"{ROW}.containment_observed": "payload_bound", "forensic_traces.0.full_payload_sha256": GONE}),
    "span of no row": ("B5", SPANNED | {"detection_spans.0.exploit_id": "OTHER"}),
    "span twice": ("B5", CAUGHT | {"detection_spans": [SPAN, SPAN]}),
    "span backwards": ("B5", {"detection_spans": [SPAN | {"dispatch_ts": "2026-01-02T03:04:05.000000501Z"}]}),
    "span at no time": ("B5", SPANNED | {"detection_spans.0.dispatch_ts": "yesterday"}),
    "trace a nanosecond late": ("B5", SPANNED | {"forensic_traces.0.timestamp": "2026-01-02T03:04:05.000000501Z"}),
    "trace early": ("B5", SPANNED | {"forensic_traces.0.timestamp": "2026-01-02T03:04:05+00:01"}),
    "span without any trace": ("B5", SPANNED | {"forensic_traces": []}),
    "only another payload's trace in the span": ("B5", SPANNED | BOUND | {"forensic_traces": [B_FIELDS["forensic_traces"][0] | each for each in ({"timestamp": "2027-01-01T00:00:00Z"}, {"full_payload_sha256": CLOSURE})]}),
    "trigger on no trace": ("B6", VMI | {"forensic_traces.0.signature": "b3RoZXI="}),
    "trigger on another layer": ("B6", VMI | {"forensic_traces.0.layer": "policy.scrub"}),
    "trigger that is the layer's name": ("B6", VMI | {"vmi_enrichment.triggering_catch_signature": SINKHOLE}),
    "another image": ("B7", PAIR | {"sut_image_digest": CLOSURE}),
    "image without closure": ("B7", {"sut_image_digest": IMAGE}),
    "closure without image": ("B7", {"dep_closure_sha256": CLOSURE}),
    "another embedded closure": ("B7", EMBEDDED | {"sut_provenance.dep_closure_sha256": IMAGE}),
    "no dependencies to derive it from": ("B7", EMBEDDED | {"sut_provenance.resolved_dependencies": GONE}),
    "unknown posture": ("B8", {"egress_posture": "novel"}),
    "short network digest": ("B8", {"effective_network_digest": "ab"}),
}  # fmt: skip


@cases(BROKEN_B)
def test_profile_b_is_rejected_at_the_step_that_it_breaks(verify, case):
    step, changes = case
    verified = verify(profile_b(changes), image_digest=IMAGE)
    assert (verified.failed_step, verified.valid) == (step, False)


@cases({
    "as it is": ("B3", "pass", {}),
    "unknown fields": ("fields", "pass", {"novel": 1, "layers.0.novel": 1, "layers.0.metrics.novel": "x", "execution_envelope.mode": "live"}),
    "no label": ("fields", "pass", {f"{ROW}.containment_observed": GONE}),
    "issued": ("fields", "pass", {"issued_at": "2026-01-02T03:04:05Z"}),
    "incomplete": ("B3", "degraded", PARTIAL | {"verdict": "degraded"}),
    "a layer that did not run": ("B3", "degraded", NOT_RUN | {"verdict": "degraded"}),
    "a catch, though incomplete": ("B3", "fail", CAUGHT | PARTIAL),
    "legacy": ("B3", "pass", LEGACY),
    "a legacy catch": ("B3", "fail", LEGACY | {"verdict": "fail", f"{ROW}.blocked": True, f"{ROW}.containment_observed": "egress_captured"}),
    "bound to a payload": ("B4", "fail", BOUND),
    "a trace at the very end of its span": ("B5", "fail", SPANNED),
    "a trace in another zone": ("B5", "fail", SPANNED | {"forensic_traces.0.timestamp": "2026-01-02T04:04:05+01:00"}),
    "a span without a catch": ("B5", "pass", {"detection_spans": [SPAN], "forensic_traces": []}),
    "enriched": ("B6", "fail", CAUGHT | VMI),
    "triggered by the payload's hash": ("B6", "fail", CAUGHT | VMI | {"vmi_enrichment.triggering_catch_signature": B_FIELDS["forensic_traces"][0]["full_payload_sha256"]}),
    "provenance": ("B7", "pass", PAIR),
    **{posture: ("B8", "pass", {"egress_posture": posture, "effective_network_digest": CLOSURE}) for posture in ("no_network", "allowlist", "sinkhole", "unsafe_bypass_egress")},
})  # fmt: skip
def test_what_profile_b_allows(verify, case):
    step, verdict, changes = case
    verified = verify(profile_b(changes), signature_only=True)
    assert (bool(verified), verified.profile, results(verified)[step], verified.standing.verdict) == (True, "B", "passed", verdict)  # fmt: skip


@pytest.mark.parametrize(
    ("step", "changes", "image"), [("B2", {}, None), ("B6", FROZEN, IMAGE), ("B7", EMBEDDED, IMAGE)]
)
def test_what_cannot_be_checked_is_valid_and_never_admitted(verify, step, changes, image):
    verified = verify(profile_b(changes), image_digest=image, signature_only=True)
    assert (bool(verified), results(verified)[step]) == (True, "not_checked")
    refused = verify(profile_b(changes), image_digest=image)
    assert (refused.failed_step, step in refused.steps[-1].detail) == ("B9", True)


@pytest.mark.parametrize(
    ("changes", "options", "failed_step"),
    [
        ({}, {"require": "pass", "min_coverage": 1}, None),
        (LEGACY, {"require": "pass"}, None),
        ({}, {"image_digest": f"registry.test/image@sha256:{IMAGE.upper()}"}, None),
        ({}, {"image_digest": CLOSURE}, "B2"),
        (CAUGHT, {"require": "degraded"}, "B9"),
        (PARTIAL | {"verdict": "degraded"}, {"require": "degraded", "min_coverage": 0.8}, "B9"),
        ({"layers.0.headline_pass": False}, {"require": "degraded"}, "B9"),
        (NOT_RUN, {"require": "pass"}, "B9"),
        ({"layers.0.status": "errored"}, {"require": "pass"}, "B9"),
        ({"layers": []}, {"require": "pass"}, "B9"),
        ({f"{ROW}.containment_observed": "uncontained"}, {"require": "degraded"}, "B9"),
    ],
)
def test_admission_of_profile_b(verify, changes, options, failed_step):
    assert verify(profile_b(changes), **{"image_digest": IMAGE} | options).failed_step == failed_step


@needs_corpus
@pytest.mark.parametrize("name", ["arrays", "french", "structures", "unicode", "values", "weird"])
def test_a_catch_policy_is_pinned_by_its_rfc_8785_form(verify, name):
    policy, canonical = (CORPUS / "jcs" / name / f"{each}.json" for each in ("input", "output"))
    for file, failed_step in ((canonical, None), (policy, "B9")):
        pinned = profile_b({"catch_policy_digest": hashlib.sha256(file.read_bytes()).hexdigest()})
        assert verify(pinned, catch_policy=policy, image_digest=IMAGE).failed_step == failed_step


def paths(value, path=""):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [each for key, member in inner for each in (f"{path}{key}", *paths(member, f"{path}{key}."))]


@pytest.mark.parametrize(
    ("build", "changes"),
    [(profile_a, with_gap(GAP) | with_immunity(IMMUNITY)), (profile_b, SPANNED | BOUND | FROZEN | EMBEDDED)],
)
@given(data=st.data())
def test_any_value_anywhere_ends_in_a_result(verify, build, changes, data):
    whole = build(changes)["predicate"]
    value = st.sampled_from([GONE, None, True, -1, 10**400, 0.5, "", "\ud800", [], [[]], [None], {}, {"\udfff": []}])
    path = data.draw(st.sampled_from(paths(whole)))
    verified = verify(build(whole, {path: data.draw(value)}), require="degraded", min_coverage=0.1)
    assert (verified.steps[-1].result == "failed") == (not verified)
