"""Sweeps come in from other stores checked and whole, and a folder that was copied by hand is never pooled."""

import json
import shutil

import pytest

from sweepmark.demo import features as f
from tests.support.few_checks import few_checks, quick_sweep
from tests.support.golden import GOLDEN
from tests.support.harness import query
from tests.support.site_changes import serve
from tests.support.small_sweeps import assert_whole
from warehouse.store.store import Store

STORE = "sweepmark-store"
SCORES = "SELECT target_id, rubric, score, fingerprint FROM scores WHERE sweep = ? ORDER BY ALL"


def test_an_imported_copy_exports_to_the_same_checksums(cli, tmp_path):
    assert cli("import", GOLDEN / "citable").out.startswith("Imported march: ")
    assert cli("export", "--sweep", "march", "--citable", "again").code == 0
    assert (tmp_path / "again" / "SHA256SUMS").read_text() == (GOLDEN / "citable" / "SHA256SUMS").read_text()


def test_a_taken_name_is_refused_and_another_renames_every_row(cli):
    assert cli("import", GOLDEN / "store").code == 0
    refused = cli("import", GOLDEN / "citable", GOLDEN / "store")
    assert (refused.code, "has a sweep demo already" in refused.err) == (2, True)
    assert cli("import", GOLDEN / "store", "--as", "theirs").code == 0
    assert query(STORE, "SELECT sweep FROM sweeps ORDER BY 1") == [("demo",), ("theirs",)]
    assert query(STORE, SCORES, "theirs") == query(STORE, SCORES, "demo") == query(GOLDEN / "store", SCORES, "demo")
    for view in ("scans", "requests", "site_facts", "dns_answers", "scores"):
        counts = f"SELECT count(*), count(*) FILTER (scan_id LIKE sweep || ':%') FROM {view} GROUP BY sweep"
        ((rows, _),) = query(GOLDEN / "store", counts)
        assert query(STORE, counts) == [(rows, rows)] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "There is no store at nowhere"),
        ([GOLDEN / "package-store", "--sweep", "frist"], "did you mean first?"),
        ([GOLDEN / "package-store", "--as", "one"], "there are 2 to import"),
        ([GOLDEN / "store", "--as", "../up"], "cannot name a sweep"),
    ],
)
def test_wrong_usage_makes_no_store(cli, tmp_path, arguments, message):
    result = cli("import", *arguments)
    assert (result.code, message in result.err, list(tmp_path.iterdir())) == (2, True, [])


def change(pattern, how):
    def apply(root):
        path = max(root.glob(pattern))
        path.unlink() if how is None else path.write_bytes(how(path.read_bytes()))

    return apply


@pytest.mark.parametrize(
    ("source", "damage", "message"),
    [
        ("store", change("sweeps/*/scores/*", None), "scores/"),
        ("store", change("sweeps/*/scores/*", lambda data: data[:-9]), "is damaged"),
        ("store", change("sweeps/*/bodies/*", lambda data: data[:4] + bytes(400) + data[404:]), "is damaged"),
        ("store", change("sweeps/*/manifests/*1.json", lambda data: data.replace(b'"rows": ', b'"rows": 1')), "is damaged"),
        ("store", change("sweeps/*/manifests/*1.json", lambda data: data.replace(b'"bodies/', b'"../../bodies/')), "are damaged"),
        ("store", change("rubrics/*.json", lambda data: data.replace(b'"rationale":"', b'"rationale":"x')), "has been altered"),
        ("citable", change("sweeps/*/bodies/*", lambda data: data.replace(b"parquet-cpp", b"parquet-CPP")), "does not match SHA256SUMS"),
        ("citable", change("sweeps/*/manifests/*", lambda data: data + b" "), "does not match SHA256SUMS"),
    ],
)  # fmt: skip
def test_a_damaged_source_leaves_nothing(cli, tmp_path, source, damage, message):
    damage(shutil.copytree(GOLDEN / source, tmp_path / "source"))
    result = cli("import", "source")
    assert (result.code, message in result.err) == (2, True), result.err
    assert (Store(STORE).sweeps(), list(tmp_path.glob(f"{STORE}/**/*.parquet"))) == ([], [])


def test_a_folder_copied_by_hand_is_reported_and_can_be_imported(cli, tmp_path, caplog):
    store = shutil.copytree(GOLDEN / "store", tmp_path / STORE)
    shutil.copytree(store / "sweeps" / "demo", store / "sweeps" / "demo copy")
    shutil.copytree(store / "sweeps" / "demo", store / "sweeps" / "demo2")
    ((scans,),) = query(GOLDEN / "store", "SELECT count(*) FROM scans")
    assert_whole(store, scans)
    assert "'sweeps/demo copy' holds sweep 'demo'" in caplog.text
    assert "renamed by hand" in cli("rescore", "--sweep", "demo2").err
    assert cli("import", store, "--sweep", "demo copy", "--as", "theirs").code == 0
    assert query(store, "SELECT sweep, count(*) FROM scans GROUP BY 1 ORDER BY 1") == [
        ("demo", scans),
        ("theirs", scans),
    ]


def test_a_diff_between_two_places_blames_the_vantage(cli, web, tmp_path):
    web.add("same.test")
    richer, walled = web.add("richer.test"), web.add("walled.test")
    quick_sweep(web, tmp_path / "here")
    f.llms_txt(richer)
    serve("/", status=403)(walled)
    quick_sweep(web, tmp_path / "there")
    cli("import", "here/store", "--as", "here")
    cli("import", "there/store", "--as", "later")
    cli("import", "there/store", "--as", "there", "--vantage", "lagos")

    def causes(*sweeps):
        return json.loads(cli("diff", *(f"{each}:{few_checks().id}" for each in sweeps), "--json").out)["causes"]

    assert causes("here", "later") == {"site": 1, "coverage": 1}
    assert causes("here", "there") == {"vantage": 2}
    shutil.copytree(tmp_path / STORE / "sweeps" / "here", tmp_path / STORE / "sweeps" / "copied")
    assert [each.name for each in Store(STORE).sweeps()] == ["here", "later", "there"]
