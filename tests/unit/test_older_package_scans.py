"""A store made by the first release, whose scans did not look at peers or at dependencies' hooks.

That release signed `pass` for two of its three packages. Never rewrite the store: it shows that old ones still open.
"""

import json
import shutil

import pytest

from tests.support.harness import ROOT, query
from tests.support.statements import KEY, predicate_of

pytestmark = pytest.mark.slow

SCORES = "SELECT sweep, target, score, fingerprint FROM scores WHERE rubric = 'package@1.0' ORDER BY ALL"


@pytest.fixture
def store(tmp_path):
    (tmp_path / "signing.key").write_bytes(KEY.private_bytes_raw())
    return shutil.copytree(ROOT / "tests/golden/package-store", tmp_path / "sweepmark-store")


def test_its_rubric_replays_as_before(cli, store):
    before = query(store, SCORES)
    assert [row[2] for row in before] == [62.5, 59.2, 65.2, 76.5, 73.2, 79.2]
    for more in ([], ["--reextract"]):
        assert cli("rescore", "--rubric", "package@1.0", *more).code == 0
        assert query(store, SCORES) == before


@pytest.mark.parametrize("is_rescored", [False, True], ids=["as stored", "rescored"])
def test_what_it_did_not_look_at_never_passes(cli, store, is_rescored):
    if is_rescored:
        assert cli("rescore", "--rubric", "package@1.1").code == 0
    signed = cli("attest", "--sweep", "second", "--key", "signing.key").out.splitlines()
    predicates = list(map(predicate_of, signed))
    assert sorted(each["verdict"] for each in predicates) == ["degraded", "degraded", "fail"]
    assert all({"install"}.isdisjoint(each["effective_coverage"]["covered_classes"]) for each in predicates)

    alone = predicate_of(cli("attest", "pkg:npm/malware-as-peer", "--key", "signing.key").out)
    unseen = {each["check_id"] for each in alone["assurance_gaps"] if each["evidence"]["gap"] == "older_scan"}
    assert unseen >= {"malware", "install-scripts", "release-status", "version-integrity"}
    (run,) = json.loads(cli("show", "pkg:npm/malware-as-peer", "--sarif").out)["runs"]
    assert {each["associatedRule"]["id"] for each in run["invocations"][0]["toolExecutionNotifications"]} >= unseen
    record = json.loads(cli("show", "pkg:npm/malware-as-peer", "--json").out)
    assert (record["verdict"], "Scan it again" in record["gateRefusal"]) == ("degraded", True)


def test_reextraction_rebuilds_the_tables_beside_the_facts(cli, store):
    tools, dependencies = "SELECT DISTINCT name, capabilities FROM tools", "SELECT name, production FROM dependencies"
    assert (query(store, tools), query(store, dependencies)) == ([("add", None)], [("leaf", None)] * 2)
    assert cli("rescore", "--rubric", "package@1.1", "--reextract").code == 0
    assert (query(store, tools), query(store, dependencies)) == ([("add", [])], [("leaf", True)] * 2)
    assert query(store, "SELECT count(*) FROM tools") == [(6,)]
