"""What the first release wrote still opens whole, verifies and replays. Any change in scoring shows in a table."""

import hashlib
import json
import shutil

import pytest

from tests.support.golden import GOLDEN, SCORE_TABLES, replay
from tests.support.harness import query, views_of
from tests.support.row_digests import row_digest

pytestmark = pytest.mark.slow

AS_FIRST_READ = json.loads((GOLDEN / "views.json").read_bytes())
SCORES = "SELECT rubric, host, score, fingerprint FROM scores ORDER BY ALL"
# What the first release printed when it exported each sweep.
DIGESTS = {
    ("citable", "march"): "2b488dd17981c96041399405bb8ad637c243dc974b0fdae1ea21b0e8f592718a",
    ("package-store", "second"): "a5a0105a27b838634839b6fb94ab21c9357769dd248279efc47736e7d71c13ee",
    ("store", "demo", "--no-bodies"): "4a0d03f34f892d796e8eb1823ea7b5ea4165e047131b6c32de0bfae2b69825dd",
}


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: shutil.copytree(GOLDEN / name, tmp_path / "sweepmark-store")


@pytest.mark.parametrize("store", ["store", "package-store", "scan-store", "citable"])
def test_each_view_has_the_rows_that_the_first_release_read(store):
    with views_of(GOLDEN / store) as views:
        found = {view: row_digest(views, view, first["columns"].split()) for view, first in AS_FIRST_READ.items()}
    assert found == {view: first[store] for view, first in AS_FIRST_READ.items()}


@pytest.mark.parametrize("table", SCORE_TABLES)
def test_replay_gives_the_committed_scores(tmp_path, table):
    assert replay(tmp_path, table).splitlines() == (GOLDEN / table).read_text().splitlines()


def test_the_signed_copy_verifies_until_it_is_rescored_to_the_same_fingerprints(cli, copy_of):
    copy, trust = copy_of("citable"), GOLDEN / "issued" / "citable-trust.json"
    verified = cli("verify", copy / "signature.json", "--trust", trust)
    assert (verified.code, "All 14 files are as they were signed" in verified.out) == (0, True)
    assert cli("rescore", "--rubric", "site@0.7", "--reextract").code == 0
    assert query(copy, SCORES) == query(GOLDEN / "citable", SCORES)
    assert [row[1:3] for row in query(copy, SCORES)] == [
        ("closed.test", None),
        ("plain.test", 26.1),
        ("shop.test", 100),
    ]
    assert cli("verify", copy / "signature.json", "--trust", trust).code == 1


@pytest.mark.parametrize("exported", DIGESTS, ids=lambda each: each[0])
def test_a_new_copy_of_an_old_sweep_has_the_digest_that_was_cited(cli, copy_of, tmp_path, exported):
    store, sweep, *options = exported
    copy_of(store)
    assert DIGESTS[exported] in cli("export", "--sweep", sweep, "--citable", "copy", *options).out
    checksums = (tmp_path / "copy" / "SHA256SUMS").read_bytes()
    assert hashlib.sha256(checksums).hexdigest() == DIGESTS[exported]
    for digest, name in map(str.split, checksums.decode().splitlines()):
        assert hashlib.sha256((tmp_path / "copy" / name).read_bytes()).hexdigest() == digest, name


def test_single_scans_are_found_and_replay_as_they_were(cli, copy_of):
    store = copy_of("scan-store")
    printed = [
        ("package@1.0", "pkg:npm/crashing", 8.2, "eb535f54c7f0684e359dd5512dcd21062027e87d1a2b7606baed41a4e1554c45"),
        ("site@0.7", "plain.test", 50.5, "ee630fcf4166cc238e21e186e6839ff72941c9265c691871c3cdca7445fbc9ab"),
    ]
    for rubric, target, score, fingerprint in printed:
        record = json.loads(cli("show", target, "--json").out)
        assert (record["score"], record["fingerprint"]) == (score, fingerprint)
        assert cli("rescore", "--rubric", rubric, "--reextract").code == 0
    assert query(store, SCORES) == printed
