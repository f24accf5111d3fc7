"""What package@1.1 changes, over made-up facts, against values from its specification."""

import random

import pyarrow as pa
import pytest

from tests.support.package_cases import ALL_CHANGES, NO_TOOLS, SIGNED, WORTH, advisories, attested, broken, hooks
from tests.support.package_rows import PERFECT, scored, unread
from tests.support.verdict_cases import CASES, assess, dependency_hook
from warehouse.records.record import outcomes_of
from warehouse.rubric.compiler import compile_rubric
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.worth import worth_of
from warehouse.verdicts.issuing import predicate_of

RUBRIC = shipped_rubric("package@1.1")
CAUTION = {"cautions_found": [{"kind": "asks_for_conversation", "place": "tool save", "excerpt": "pass it"}]}
CHANGED = {"changes_found": [{"place": "tool add", "change": "description changed", "before": "a", "after": "b"}]}
# Changes to a perfect package, the check that they touch, its points or the owner of its gap, and the score.
EXPECTED = [
    (advisories("critical", fixed=None), "known-cves", 1, 39),
    (advisories("high"), "known-cves", 0.7, 39),
    (advisories("high", fixed=None), "severe-advisories", 1, 100),
    (advisories("medium"), "known-cves", 0.9, 98.9),
    (SIGNED | {"tree_is_signed": False} | advisories("critical"), "severe-advisories", "publisher", 75.5),
    (hooks("dropper"), "install-scripts", 0, 39),
    (dependency_hook("dropper") | {"dependency_hooks_state": "install_failed"}, "install-scripts", 0, 39),
    (dependency_hook("opaque"), "install-scripts", 1, 100),
    (dependency_hook("native_build"), "install-scripts", 1, 100),
    (unread("install_failed", "dependency_hooks"), "install-scripts", "scanner", 94.5),
    (unread("older_scan", "peers"), "malware", "scanner", 89.1),
    (attested({"digest_matches": False}), "attested-artifact", 0, 39),
    (attested({"repository_matches": False}), "build-provenance", 0, 90),
    ({"notice_kind": "deprecated"}, "release-status", 0.5, 100),
    (CAUTION, "injection-markers", 0.5, 98.5),
    ({"hints_false_read_only": ["delete_all_data"]}, "destructive-annotations", 0, 98.5),
    (CHANGED, "surface-stability", 1, 100),
    (CHANGED | broken(1), "surface-stability", 0.75, 96.5),
    (CHANGED | broken(1) | {"changes_is_same_version": True}, "surface-stability", "scanner", 86),
    ({"republication_texts_compared": False}, "version-integrity", 1, 100),
    (NO_TOOLS, "injection-markers", "publisher", 54),
    (NO_TOOLS | {"tools_prompts": 1}, "injection-markers", 0, 57),
]
EVERY_CASE = [*(changes for changes, *_ in (*EXPECTED, *CASES.values())), *ALL_CHANGES]


def test_points_and_caps():
    rows = scored(*(changes for changes, *_ in EXPECTED), rubric=RUBRIC)
    outcomes = [row["outcomes"][check] for row, (_, check, *_) in zip(rows, EXPECTED, strict=True)]
    assert [(each.gap_owner or each.points, row["score"]) for each, row in zip(outcomes, rows, strict=True)] == [each[2:] for each in EXPECTED]  # fmt: skip


def test_the_weights_are_those_of_the_first_version():
    assert {name: worth for name, worth in worth_of(RUBRIC).items() if worth} == pytest.approx(WORTH)


def test_every_rule_is_reached():
    cases = [*EVERY_CASE, {"load_requests": 0}, {"capture_revision": None}, unread("unsupported_ecosystem", "package")]
    scans = pa.Table.from_pylist(
        [PERFECT | each for each in cases], compile_rubric(RUBRIC).input_schema(everything=True)
    )
    reached = {(check["id"], check["reason"]) for outcomes in outcomes_of(RUBRIC, scans) for check in outcomes}
    assert {(name, rule.reason) for name, check in RUBRIC.checks.items() for rule in check.rules} - reached == set()
    assert "rule_error" not in {reason for _, reason in reached}


def test_a_score_is_capped_exactly_when_a_finding_fails_the_verdict():
    """On each case alone, and on random pairs that touch different groups of facts."""

    def groups(changes):
        # Only some ecosystems have attestations.
        return {"provenance" if name == "package_ecosystem" else name.partition("_")[0] for name in changes}

    chance, alone = random.Random(3), [changes for changes, *_ in (*EXPECTED, *CASES.values())]
    pairs = (chance.sample(alone, 2) for _ in range(400))
    cases = alone + [one | other for one, other in pairs if groups(one).isdisjoint(groups(other))]
    caps = [name for name, check in RUBRIC.checks.items() if check.caps_score is not None]
    for changes, row, assessed in zip(cases, scored(*cases, rubric=RUBRIC), assess(*cases), strict=True):
        is_blocked = any(layer["verdict"] == "blocked" for layer in predicate_of(assessed)["layers"])
        assert any(row["outcomes"][name].kind.status == "fail" for name in caps) == is_blocked, changes
        assert not is_blocked or row["score"] <= 39, changes
