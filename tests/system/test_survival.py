"""A sweep that is killed or runs out of space loses nothing, and resumes to the result of an undisturbed one."""

import os
import random
import shlex
import signal
import subprocess
import sys
import time

import pytest

from tests.support.harness import network_flags, program, query, run_process, sweep
from tests.support.small_sweeps import SMALL_PARTS, add_sites, assert_whole, data_files, fingerprints
from warehouse.store.store import Store, storage_at

SITES = 14
# Kills the process group when a function is called for the nth time from within another.
KILL_AT = """
import inspect, os, pkgutil, signal, sys
owner, name, within, calls_left = pkgutil.resolve_name(sys.argv.pop(1)), *sys.argv[1:3], int(sys.argv[3])
del sys.argv[1:4]
real = getattr(owner, name)
def counted(*arguments, **options):
    global calls_left
    frame = inspect.currentframe()
    while frame and frame.f_code.co_qualname != within:
        frame = frame.f_back
    calls_left -= frame is not None
    if not calls_left:
        os.killpg(0, signal.SIGKILL)
    return real(*arguments, **options)
setattr(owner, name, counted)
"""
# In the order in which a sweep meets them: what is called, from within what, and the range of the call that kills.
MOMENTS = {
    "mid-crawl": ("crawler.site.fetcher:Fetcher", "fetch_wave", "scan_site", (4, 8)),
    "mid-commit, among the files": ("os", "fsync", "PartWriter.commit", (1, 15)),
    "mid-commit, before the manifest's link": ("os", "link", "PartWriter.commit", (1, 2)),
    "mid-commit, after the link": ("os", "unlink", "PartWriter.commit", (1, 1)),
    "mid-scoring": ("os", "fsync", "score_sweep", (2, 5)),
    "mid-compaction": ("os", "fsync", "compact", (1, 16)),
    "mid-clean-up": ("os", "fsync", "write_warehouse", (1, 1)),
}
BUCKET = "warehouse.store.remote.bucket:BucketStorage"
MOMENTS_IN_A_BUCKET = {
    "mid-commit, before the manifest": (BUCKET, "create", "PartWriter.commit", (2, 2)),
    "mid-commit, after the manifest": ("warehouse.store.sweep_folder:SweepFolder", "_apply", "PartWriter.commit", (1, 1)),
    "mid-scoring": ("warehouse.store.sweep_folder:SweepFolder", "commit", "score_sweep", (1, 1)),
    "mid-compaction": (BUCKET, "writing", "compact", (3, 4)),
    "mid-clean-up": (BUCKET, "delete", "_WorkItem.run", (2, 2)),
}  # fmt: skip
ANALYST = "import duckdb, sys; c = duckdb.connect('warehouse.duckdb'); print(flush=True); sys.stdin.read()"


@pytest.fixture(scope="module")
def undisturbed(module_web, tmp_path_factory):
    add_sites(module_web, SITES)
    return sweep(module_web, tmp_path_factory.mktemp("undisturbed"))


def sweep_command(undisturbed, store, *prelude):
    source, *arguments = prelude or [""]
    options = ["--name", "test", "--concurrency", "2", "--store", store, *network_flags(undisturbed.web)]
    listing = undisturbed.store.parent / "sites.txt"
    return list(map(str, [sys.executable, "-c", source + SMALL_PARTS, *arguments, "sweep", listing, *options]))


def assert_same_and_tidy(store, undisturbed):
    assert_whole(store, SITES)
    assert fingerprints(store) == fingerprints(undisturbed.store)
    assert query(store, "SELECT count(finished_at) FROM sweeps") == [(1,)]
    assert len(data_files(store)) == 9
    assert list(storage_at(store).local_folder.rglob(".writing-*")) == []


def scans_after_each_kill(undisturbed, store, moments):
    """Kills the sweep at each moment in turn, and then lets it finish."""
    chance, stored = random.Random(4), []
    for moment, (*place, calls) in moments.items():
        command = sweep_command(undisturbed, store, KILL_AT, *place, chance.randint(*calls))
        killed = subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=300)
        assert killed.returncode == -signal.SIGKILL, (moment, killed.stderr)
        stored.append(query(store, "SELECT count(*) FROM scans")[0][0])
        assert_whole(store, stored[-1])
    subprocess.run(sweep_command(undisturbed, store), check=True, capture_output=True, timeout=300)
    return stored


def test_one_sweep_killed_at_every_stage_while_an_analyst_has_it_open(undisturbed, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", ANALYST], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as analyst:
        analyst.stdout.readline()
        stored = scans_after_each_kill(undisturbed, tmp_path, MOMENTS)
    assert stored == sorted(stored)
    assert 0 < stored[3] < stored[4] == SITES
    assert_same_and_tidy(tmp_path, undisturbed)


def test_one_sweep_into_a_bucket_killed_at_every_stage(undisturbed, bucket):
    assert scans_after_each_kill(undisturbed, bucket, MOMENTS_IN_A_BUCKET) == [3, 6, SITES, SITES, SITES]
    assert_same_and_tidy(bucket, undisturbed)


def test_a_killed_import_adds_nothing_and_can_be_run_again(undisturbed, location, cli):
    arguments = ["import", str(undisturbed.store), "--store", str(location)]
    moment = ["warehouse.store.sweep_folder:SweepFolder", "commit", "import_sweep", "1"]
    killed = subprocess.run([sys.executable, "-c", KILL_AT + SMALL_PARTS, *moment, *arguments], start_new_session=True)
    assert (killed.returncode, len(data_files(location)), Store(location).sweeps()) == (-signal.SIGKILL, 9, [])
    assert cli(*arguments).code == 0
    assert_same_and_tidy(location, undisturbed)


def test_a_file_system_that_fills_again_and_again(undisturbed, tmp_path):
    own_mounts = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"], capture_output=True).returncode:
        pytest.skip("missing program: an unshare that may make user namespaces")
    (tmp_path / "small").mkdir()
    script = f"""mount -t tmpfs -o size=4k none small || exit
        for size in 60k 250k 500k 750k 20m; do
            mount -o remount,size=$size small; {shlex.join(sweep_command(undisturbed, "small/store"))} >/dev/null; echo $?
        done
        cp -r small/store store"""
    result = subprocess.run(
        [*own_mounts, "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=600
    )
    assert result.stdout.split() == ["2", "2", "2", "2", "0"], result.stderr
    assert (result.stderr.count("No space left"), "Traceback" in result.stderr) == (4, False), result.stderr
    assert_same_and_tidy(tmp_path / "store", undisturbed)


def test_a_refused_second_run_says_only_that(web, tmp_path):
    web.add("a.test")
    store = sweep(web, tmp_path).store
    with Store(store).sweep("test").running():
        second = run_process("sweep", tmp_path / "sites.txt", "--name", "test", "--store", store, *network_flags(web))
    assert second.returncode == 2
    assert second.stderr == "Error: Sweep test is in use by another command; let that finish first.\n"


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGKILL, 1), (signal.SIGINT, 1), (signal.SIGINT, 2)])
def test_the_same_command_resumes(web, tmp_path, stop, workers):
    add_sites(web, 24, delay=0.03)
    expected = fingerprints(sweep(web, tmp_path / "undisturbed").store)
    arguments = [
        "sweep",
        str(tmp_path / "undisturbed" / "sites.txt"),
        "--concurrency",
        "2",
        "--workers",
        str(workers),
        *network_flags(web),
    ]
    web.visits.clear()
    command = [sys.executable, "-c", SMALL_PARTS, *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        deadline = time.monotonic() + 120
        while len({visit.host for visit in web.visits}) < 11 and time.monotonic() < deadline:
            time.sleep(0.01)
        os.killpg(process.pid, stop)
        message = process.stderr.read()
    store = tmp_path / "sweepmark-store"
    stored = {host for (host,) in query(store, "SELECT host FROM scans")}
    assert 0 < len(stored) < 24
    assert_whole(store, len(stored))
    if stop == signal.SIGINT:
        assert (process.returncode, "--name" in message, "Traceback" in message) == (130, True, False)
    web.visits.clear()
    assert run_process(*arguments, cwd=tmp_path).returncode == 0
    assert not stored & {visit.host for visit in web.visits if visit.path == "/"}
    assert_whole(store, 24)
    assert fingerprints(store) == expected
