"""Verdicts on packages, from made-up facts."""

import json
from types import SimpleNamespace

import pyarrow as pa
import pytest

import sweepmark
from tests.support.harness import ROOT
from tests.support.package_rows import PERFECT, unread
from tests.support.statements import KEY, anchor, predicate_of
from tests.support.verdict_cases import (
    CASES,
    NOT_RUN,
    SCHEMA,
    advisory,
    assess,
)
from warehouse.mcp.gate import verdict_fields
from warehouse.package.findings import ASSESSOR, package_checks
from warehouse.rubric.loading import shipped_rubric
from warehouse.verdicts.issuing import sign_verdict, verdict_rules


def severities(predicate):
    return {each["check_id"]: each["severity"] for layer in predicate["layers"] for each in layer["findings"]}


@pytest.fixture(scope="module")
def assessed():
    return dict(zip(CASES, assess(*(changes for changes, _, _ in CASES.values())), strict=True))


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    (folder / "signing.key").write_bytes(KEY.private_bytes_raw())
    (folder / "trust.json").write_text(json.dumps(anchor()))
    return SimpleNamespace(key=folder / "signing.key", trust=folder / "trust.json")


@pytest.mark.parametrize("name", CASES)
def test_what_each_layer_says(assessed, keys, name):
    envelope = sign_verdict(assessed[name], KEY).envelope
    verified, predicate = sweepmark.verify_envelope(envelope.encode(), keys.trust), predicate_of(envelope)
    assert (verified.valid, verified.warnings, predicate["immunities"]) == (True, [], [])
    assert bool(verified) == (set(CASES[name][1]) == {"clean"})
    assert (tuple(each["verdict"] for each in predicate["layers"]), severities(predicate)) == CASES[name][1:]
    assert all(each["status"] == "not_runnable" for each in predicate["layers"] if each["verdict"] == NOT_RUN)
    assert {(each["kind"], each["gap_kind"]) for each in predicate["assurance_gaps"]} <= {("per_check", "not_observed")}
    assert not any("score" in metric for each in predicate["layers"] for metric in each["metrics"])


def test_a_class_is_lost_only_with_every_one_of_its_checks(assessed):
    def lost(name):
        predicate = predicate_of(sign_verdict(assessed[name], KEY).envelope)
        return set(predicate["structural_coverage"]["covered_classes"]) - set(predicate["effective_coverage"]["covered_classes"])  # fmt: skip

    assert (lost("no judge"), lost("partial tree"), lost("first capture")) == (
        {"review"},
        set(),
        {"drift", "integrity"},
    )
    assert lost("no sandbox") == {"protocol", "injection", "usability", "review", "drift", "availability"}


def test_a_local_file_does_not_pass_for_a_release_and_an_unread_package_gets_no_verdict():
    local, gone = assess({"package_is_local": True, "artifact_sha256": "ab"}, unread("no_such_package", "package"))
    assert (local.name, gone) == ("pkg:npm/notes@2.0.0?checksum=sha256:ab", None)


def test_a_batch_whose_attempts_were_all_superseded_is_empty():
    assert assess() == []


def test_a_flood_of_findings_is_cut_after_the_worst():
    flood = advisory("low")["advisories_found"] * 500 + advisory("critical")["advisories_found"]
    security = predicate_of(sign_verdict(*assess({"advisories_found": flood}), KEY).envelope)["layers"][1]
    assert (len(security["findings"]), security["metrics"]["findings"], security["findings"][0]["severity"]) == (100, 501, "CRITICAL")  # fmt: skip


@pytest.mark.parametrize("kind", ["package", "agent"])
def test_the_rules_agree_with_the_rubric_and_the_manual(kind):
    rules, manual = verdict_rules(kind), (ROOT / "docs/verdicts.md").read_text()
    assert {check.covers for check in rules.checks.values()} == set(rules.classes)
    assert [name for name in (*rules.checks, *rules.classes, *rules.out_of_scope) if f"`{name}`" not in manual] == []
    for name in rules.checks.keys() - {"known-cves"} if kind == "package" else ():
        assert rules.checks[name].causes.keys() <= {rule.reason for rule in package_checks().checks[name].rules}


@pytest.mark.parametrize(
    ("name", "may_pass"),
    [("no judge", True), ("no list of malware covers it", True), ("no advisories", False), ("crash", False), ("our own error", False), ("marker", False)],
)  # fmt: skip
def test_a_gate_admits_a_pass_or_what_only_its_ecosystem_keeps_from_one(name, may_pass):
    scans = pa.Table.from_pylist([PERFECT | CASES[name][0]], SCHEMA)
    fields = verdict_fields(ASSESSOR, shipped_rubric("package@1.0"), SimpleNamespace(row=scans, facts=scans.to_pylist()[0]), [], is_blocked=False)  # fmt: skip
    assert (fields["gateRefusal"] is None) == may_pass
