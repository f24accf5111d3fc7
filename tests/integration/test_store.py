"""The store's promises, in a folder and in a bucket: whole parts, resume, compaction, and views that any client can open."""

import errno
import json
import shutil
import subprocess
import sys

import duckdb
import polars as pl
import pytest

import sweepmark
from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest, plan_sweep
from orchestration.shards import scan_shards
from pipelines import part_writer
from pipelines.lists.target_lists import read_target_list
from pipelines.reextraction import reextract
from sweepmark.demo import features as f
from tests.support.few_checks import quick_sweep
from tests.support.harness import query, sweep, write_list
from tests.support.small_sweeps import add_sites, assert_whole, copy_store, data_files, fingerprints
from warehouse.registry import kind_named
from warehouse.rubric.loading import current_rubric
from warehouse.store.compaction import compact
from warehouse.store.snapshot import read_snapshot
from warehouse.store.store import Store, storage_at
from warehouse.store.sweep_folder import CommitConflictError, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS, SWEEPS
from warehouse.store.views import all_views, connect


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    add_sites(module_web, 10)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(part_writer, "PART_SCANS", 3)
        return sweep(module_web, tmp_path_factory.mktemp("it's [a], k=v"), name="2026-12-01", publish=True)


def test_a_finished_sweep_is_compacted_and_reads_as_it_is(swept):
    assert_whole(swept.store, 10)
    folder = swept.store / "sweeps" / "2026-12-01"
    assert [len(list(table.iterdir())) for table in folder.iterdir() if table.name != "manifests"] == [1] * 9
    (scans,) = (folder / "scan_attempts").iterdir()
    assert pl.read_parquet(scans.read_bytes())["sweep"].to_list() == ["2026-12-01"] * 10
    assert query(swept.store, "SELECT count(DISTINCT part_id) FROM scans") == [(4,)]


def test_parts_from_before_and_after_an_upgrade_are_compacted(web, tmp_path, location, monkeypatch):
    add_sites(web, 8)
    monkeypatch.setattr(part_writer, "PART_SCANS", 1)
    store, network = Store.open_or_create(location), web.network(Limits())
    listing = read_target_list(str(write_list(tmp_path, [site.origin for site in web.sites.values()])))
    plan_sweep(folder := store.folder("s"), SweepRequest(listing, [current_rubric()], network))
    shards = range(folder.description()["shards"])
    scan_shards(folder, shards[:5], network, lambda: None)
    before = folder.scans()
    monkeypatch.setattr(kind_named("site"), "extractor_version", 1000)
    reextract(folder, kind_named("site"), lambda _: None, everything=True)
    scan_shards(folder, shards, network, lambda: None)
    compact(folder)
    assert 1 < before < 7
    assert [file.rows for file in folder.files(SCAN_ATTEMPTS.name)] == [before, 8 - before]
    facts = "SELECT count(DISTINCT scan_id) FROM site_facts GROUP BY extractor_version ORDER BY extractor_version"
    assert query(location, facts) == [(before,), (8,)]


def test_views_have_their_declared_types_with_and_without_rows(swept, tmp_path):
    Store.open_or_create(tmp_path)
    with sweepmark.connect(tmp_path) as empty, sweepmark.connect(swept.store) as full:
        for view in all_views():
            without_rows, with_rows = (views.sql(f"FROM {view.name}") for views in (empty, full))
            assert bool(without_rows.fetchall()) == (view.name in ("reasons", "crawlers"))
            assert (with_rows.columns, with_rows.types) == (view.schema.names, without_rows.types)
        assert full.sql("SELECT DISTINCT sweep FROM outcomes").pl().rows() == [("2026-12-01",)]


def test_a_copy_opens_in_a_plain_client_without_the_original(swept, tmp_path, monkeypatch):
    shutil.copytree(swept.store, tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")
    with duckdb.connect("warehouse.duckdb", read_only=True) as client:
        assert client.sql("SELECT count(*) FROM outcomes").fetchall() == [(610,)]
        assert client.sql("FROM duckdb_tables()").fetchall() == []
        definitions = "SELECT sql FROM duckdb_views() UNION ALL SELECT macro_definition FROM duckdb_functions()"
        assert client.sql(f"FROM ({definitions}) WHERE contains(sql, 'k=v')").fetchall() == []
        assert client.sql("SELECT count(*) FROM site_facts").fetchall() == [(10,)]
        uncommented = (
            "SELECT count(*), count(comment) FROM duckdb_columns() WHERE database_name = 'warehouse' AND NOT internal"
        )
        assert client.sql(uncommented).fetchall() == [(total := sum(len(view.columns) for view in all_views()), total)]


def test_views_read_only_what_manifests_list(swept, location):
    (scans,) = swept.store.glob("sweeps/*/scan_attempts/*")
    with copy_store(swept.store, location).writing("sweeps/2026-12-01/scan_attempts/left-behind.parquet") as path:
        path.write_bytes(scans.read_bytes())
    assert_whole(location, 10)


@pytest.mark.parametrize("kept_bytes", [None, 0, 99], ids=["gone", "empty", "cut"])
def test_a_damaged_file_is_named(swept, cli, location, kept_bytes):
    (facts,) = swept.store.glob("sweeps/*/site_facts/*")
    (storage := copy_store(swept.store, location)).delete(key := facts.relative_to(swept.store).as_posix())
    if kept_bytes is not None:
        with storage.writing(key) as path:
            path.write_bytes(facts.read_bytes()[:kept_bytes])
    # A bucket's file is opened only by a query that needs it.
    for command in (("sql", "FROM site_facts" if storage.is_remote else "FROM scores"), ("rescore",)):
        result = cli(*command, "--store", location)
        assert (result.code, storage.place(key) in result.err, "restore it" in result.err) == (2, True, True), (
            result.err
        )


def test_connecting_while_a_file_is_replaced(swept, tmp_path, monkeypatch):
    store = Store(shutil.copytree(swept.store, tmp_path / "copy"))
    stale, folder = store.sweeps(), store.sweep("2026-12-01")
    folder.describe(folder.description() | {"top": 5})
    folder.discard_uncommitted()
    listings = iter([stale, [folder]])
    monkeypatch.setattr(Store, "sweeps", lambda _: next(listings))
    assert query(store.root, "SELECT top FROM sweeps") == [(5,)]


def test_a_query_starts_again_if_its_file_is_replaced(swept, location, monkeypatch):
    # Otherwise the small file would be read from memory.
    monkeypatch.setattr("warehouse.store.remote.reading._TAILS_KEPT", 0)
    store, connected = Store(copy_store(swept.store, location)), []

    def read(_):
        with connect(store, [SWEEPS]) as views:
            if not connected:
                connected.append(folder := Store(location).sweep("2026-12-01"))
                folder.describe(folder.description() | {"top": 5})
                folder.discard_uncommitted()
            return views.sql("SELECT top FROM sweeps").fetchall()

    assert read_snapshot(store, read) == [(5,)]


def test_a_newer_format_is_refused_by_name(location):
    storage_at(location).create("store.json", json.dumps({"format": 7}))
    with pytest.raises(sweepmark.UsageError, match="format 7"):
        sweepmark.connect(location)


def test_latest_scores_has_one_row_a_target_and_an_open_warehouse_blocks_nothing(web, tmp_path):
    site = web.add("a.test")
    store = sweep(web, tmp_path, name="z-first", publish=True).store
    f.readable_page(site)
    hold = "import duckdb, sys; c = duckdb.connect('warehouse.duckdb'); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", hold], cwd=store, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as analyst:
        analyst.stdout.readline()
        sweep(web, tmp_path, name="a-second", publish=True)
    assert query(store, "SELECT sweep FROM latest_scores") == [("a-second",)]


def test_two_runs_of_one_shard_cannot_both_commit(web, tmp_path, location):
    add_sites(web, 2)
    store, network = Store.open_or_create(location), web.network(Limits())
    listing = read_target_list(str(write_list(tmp_path, [site.origin for site in web.sites.values()])))
    plan_sweep(store.folder("s"), SweepRequest(listing, [current_rubric()], network))
    rival = store.sweep("s")

    def commit_meanwhile():
        if not rival.files(SCAN_ATTEMPTS.name):
            rival.commit([], shards=[0])

    with pytest.raises(CommitConflictError):
        scan_shards(store.sweep("s"), [0, 1], network, commit_meanwhile)
    assert query(location, "FROM scans") == []
    bystander = store.sweep("s")
    rival.commit([], shards=[0])
    bystander.commit([], shards=[1])


def test_a_second_run_of_a_sweep_is_told_so(web, tmp_path, location):
    web.add("a.test")
    with (
        Store.open_or_create(location).folder("test").running(),
        pytest.raises(sweepmark.UsageError, match="in use"),
    ):
        sweep(web, tmp_path, store=location)


@pytest.mark.usefixtures("uncommented_warehouse")
@pytest.mark.parametrize("failing_commit", [1, 3, 5, 6, 7])
def test_a_full_disk_at_any_commit_loses_nothing(web, tmp_path, location, monkeypatch, failing_commit):
    """The commits are: the plan, three parts, scores, compaction, and the finish."""
    add_sites(web, 7)
    monkeypatch.setattr(part_writer, "PART_SCANS", 3)
    commit, commits = SweepFolder.commit, []

    def commit_until_full(*arguments, **options):
        commits.append(1)
        if len(commits) == failing_commit:
            raise OSError(errno.ENOSPC, "No space left on device")
        commit(*arguments, **options)

    monkeypatch.setattr(SweepFolder, "commit", commit_until_full)
    with pytest.raises(OSError, match="No space"):
        quick_sweep(web, tmp_path, store=location)
    store = quick_sweep(web, tmp_path, store=location).store
    assert_whole(store, 7)
    assert len(fingerprints(store)) == 7
    assert len(data_files(store)) == 9
