"""Single scans that share their files: nothing that a user sees changes, whatever stops the merge."""

import shutil
from itertools import count
from pathlib import Path

import pytest
from aiohttp import web as server

from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.replay import rescore
from orchestration.single_scans import single_scan_name, store_single_scan
from pipelines.lists.target_lists import single_target
from sweepmark.demo import features as f
from tests.support.cloned_scans import clone_scans, scan_name
from tests.support.few_checks import few_checks, write_few_checks
from tests.support.harness import ROOT
from tests.support.site_changes import handle
from tests.support.small_sweeps import data_files
from warehouse.errors import UsageError
from warehouse.kind import Lookup
from warehouse.records.lookup import latest_scan
from warehouse.records.record import make_record
from warehouse.store import packing
from warehouse.store.citable import write_citable_copy
from warehouse.store.dataset import Dataset
from warehouse.store.packing import pack_single_scans, remove_from_pack
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import BODIES, REQUESTS, SCAN_ATTEMPTS, SCORES, SWEEPS
from warehouse.store.views import connect

TABLES = (SWEEPS, SCAN_ATTEMPTS, REQUESTS, BODIES, SCORES, few_checks().of.facts)


@pytest.fixture(scope="module")
def originals(module_web, tmp_path_factory):
    """A plain scan, and one whose first attempt was superseded."""
    asked = count()

    async def busy_at_first(_):
        return server.Response(text="User-agent: *\nAllow: /\n", status=200 if next(asked) > 2 else 503)

    store = Store.open_or_create(tmp_path_factory.mktemp("originals"))
    for name, *changes in (("plain",), ("retried", handle("/robots.txt", busy_at_first))):
        site = module_web.add(f"{name}.test", f.readable_page, *changes)
        request = SweepRequest(single_target(site.origin), [few_checks()], module_web.network(Limits()))
        store_single_scan(store, single_scan_name(), request)
    folders = sorted(store.sweeps(), key=SweepFolder.scans)
    assert [each.scans() for each in folders] == [1, 2]
    return folders


def _make_disposable_folders(copy):
    for name in ("locks", "cache"):
        (copy.root / name).mkdir()


@pytest.fixture
def unpublished(monkeypatch):
    """Writing warehouse.duckdb would take most of the time."""
    monkeypatch.setattr(packing, "write_warehouse", lambda _: None)
    monkeypatch.setattr("orchestration.replay.write_warehouse", lambda _: None)
    monkeypatch.setattr("warehouse.store.citable.write_warehouse", _make_disposable_folders)


@pytest.fixture
def store(tmp_path, unpublished):
    store = Store.open_or_create(tmp_path / "store")
    store.keep_rubric(few_checks())
    return store


def add(store, originals, numbers, suffix=""):
    for number in numbers:
        clone_scans([originals[number % 2]], store.folder(name := scan_name(number, suffix)), [name])


def contents(store, sweeps=()):
    with connect(store, TABLES, sweeps) as views:
        return {each.name: views.sql(f"FROM {each.name} ORDER BY ALL").to_arrow_table() for each in TABLES}


def seen_of(store, name, out):
    scan = latest_scan(store, Lookup("site", f"{name.lower()}.test"))
    copy = write_citable_copy(store, [name], out, Dataset(), drafts=[few_checks().id], with_bodies=True)
    return make_record(store, scan, few_checks()), contents(store, [name]), copy.digest


def test_packing_changes_no_row_record_or_checksum(store, originals, tmp_path):
    add(store, originals, range(4))
    alone = seen_of(store, scan_name(1), tmp_path / "alone")
    pack_single_scans(store)
    add(store, originals, range(4, 9))
    before = contents(store)
    pack_single_scans(store)
    (pack,) = store.sweeps()
    assert (store.sweep_names(), pack.sweep_names()) == ([pack.name], list(map(scan_name, range(9))))
    assert len(list((store.root / "locks").iterdir())) <= 2
    assert contents(store) == before
    assert seen_of(store, scan_name(1), tmp_path / "packed") == alone
    assert pack.whole_scores(few_checks()).rows == 9

    assert rescore(store, few_checks(), scan_name(3), extract_again=True) == ([pack.name], [])
    scores = [each[SCORES.name].drop_columns("fingerprint") for each in (before, contents(store))]
    assert scores[0] == scores[1]

    remove_from_pack(store, store.holder(scan_name(1)), [scan_name(1), scan_name(2)])
    (pack,) = store.sweeps()
    kept = [scan_name(number) for number in (0, *range(3, 9))]
    assert {name for rows in contents(store).values() for name in rows["sweep"].to_pylist()} == set(kept)
    assert pack.whole_scores(few_checks()).rows == 7
    with pytest.raises(UsageError, match="has no sweep"):
        store.sweep(scan_name(1))


@pytest.mark.usefixtures("unpublished")
@pytest.mark.parametrize("step", ["commit", "delete"])
def test_a_merge_that_is_killed_loses_no_scan_and_counts_none_twice(location, originals, monkeypatch, step):
    def kill(*_):
        raise KeyboardInterrupt

    (store := Store.open_or_create(location)).keep_rubric(few_checks())
    add(store, originals, range(4))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(SweepFolder, step, kill)
        pack_single_scans(store)
    assert len(store.sweep_names()) == 5
    assert [name for each in store.sweeps() for name in each.sweep_names()] == list(map(scan_name, range(4)))
    pack_single_scans(store)
    (pack,) = store.sweeps()
    assert {key.split("/")[1] for key in data_files(location)} == {pack.name}
    assert pack.sweep_names() == list(map(scan_name, range(4)))


def test_a_reader_that_a_merge_overtakes_misses_no_scan(store, originals, monkeypatch):
    add(store, originals, range(4))
    names = store.storage.names

    def overtaken(folder):
        listed = names(folder)
        monkeypatch.setattr(store.storage, "names", names)
        pack_single_scans(store)
        return listed

    monkeypatch.setattr(store.storage, "names", overtaken)
    assert [name for each in store.sweeps() for name in each.sweep_names()] == list(map(scan_name, range(4)))


def test_visitors_scans_stay_apart_from_the_operators(store, originals):
    add(store, originals, range(4))
    add(store, originals, range(4, 8), "-visitor")
    pack_single_scans(store)
    assert [each.is_pack for each in store.sweeps()] == [True, True]
    visitors = [scan_name(number, "-visitor") for number in range(4, 8)]
    for more, also in (([], []), (["*pack*", "scan-p*"], []), ([scan_name(2)], [scan_name(2)])):
        shown = store.showing(["scan-*-visitor", *more])
        assert sorted(name for each in shown.sweeps() for name in each.sweep_names()) == also + visitors
        assert shown.sweep(visitors[0]).scans() == 1
        with pytest.raises(UsageError, match="has no sweep"):
            shown.sweep(scan_name(0))


def test_only_a_scan_that_stored_nothing_and_has_ended_is_cleared_away(store, originals):
    for number in (0, 1):
        store.folder(scan_name(number)).describe({"sweep": scan_name(number), "kind": "site"})
    add(store, originals, [2])
    manifest = store.root / "sweeps" / scan_name(2) / "manifests" / "00000000.json"
    manifest.rename(manifest.with_name("00000001.json"))
    with store.folder(scan_name(1)).running():
        pack_single_scans(store)
    assert store.sweep_names() == [scan_name(1), scan_name(2)]


def test_single_scans_of_the_first_release_are_packed_by_a_rescore(cli, unpublished):
    store = Store(shutil.copytree(ROOT / "tests" / "golden" / "scan-store", Path("sweepmark-store")))
    (old,) = (each for each in store.sweeps() if each.files("site_facts"))
    add(store, [old, old], range(3))
    pack_single_scans(store)
    assert not any(each.is_pack for each in store.sweeps())
    assert "Scored 4 scans" in cli("rescore", "--rubric", write_few_checks(Path())).out
    assert [each.is_pack for each in store.sweeps()] == [False, True]
    with connect(store, [SCORES], [old.name]) as views:
        scored = views.sql("SELECT score, fingerprint[:16] FROM scores WHERE rubric = 'site@0.7'").fetchall()
    assert scored == [(50.5, "ee630fcf4166cc23")]


def test_rescore_counts_the_packed_scans_that_it_does_not_list(store, originals, cli):
    clone_scans(originals, store.folder("scan-pack-0123456789abcdef"), list(map(scan_name, range(25))))
    printed = cli("rescore", "--store", store.root, "--rubric", write_few_checks(Path())).out
    assert ("Scored 25 scans" in printed, scan_name(0) in printed, scan_name(24) in printed) == (True, True, False)
