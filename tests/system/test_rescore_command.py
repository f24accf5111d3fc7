"""`sweepmark rescore` as a process of its own: under another clock, and when it dies."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.harness import command, program, query
from tests.support.replayed_sweep import replayed_sweep
from warehouse.store.store import Store


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return replayed_sweep(tmp_path_factory)


@pytest.fixture
def store(original, tmp_path):
    return shutil.copytree(original.store, tmp_path / "sweepmark-store")


@pytest.mark.parametrize("options", [[], ["--reextract"]])
def test_replay_elsewhere_gives_the_same(original, store, options):
    before = {path.name for path in store.glob("sweeps/test/scores/*")}
    later = [program("faketime"), "--exclude-monotonic", "2031-07-01 12:00"]
    result = subprocess.run(
        [*later, *command("rescore", "--rubric", "site@0.8", *options, "--store", store)],
        env=os.environ | {"TZ": "Pacific/Kiritimati"},
        capture_output=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    assert Store(store).sweep("test").files("scores")[-1].scored_at.startswith("2031")
    assert before.isdisjoint(path.name for path in store.glob("sweeps/test/scores/*"))
    for view in ("scores", "outcomes", "site_facts"):
        assert query(store, f"FROM {view} ORDER BY ALL") == query(original.store, f"FROM {view} ORDER BY ALL")


@pytest.mark.parametrize("where", ["FileWriter.write", "SweepFolder.commit"])
@pytest.mark.parametrize(("end", "code"), [("os.kill(os.getpid(), 9)", -signal.SIGKILL), ("open('/')", 2)])
def test_a_rescore_that_dies_leaves_the_earlier_scores_whole(original, store, where, end, code):
    script = f"import os, warehouse.store.sweep_folder as s; s.{where} = lambda *a, **k: {end}; from sweepmark.cli import main; main()"
    assert (
        subprocess.run([sys.executable, "-c", script, "rescore", "--store", store], capture_output=True).returncode
        == code
    )
    assert query(store, "FROM outcomes ORDER BY ALL") == query(original.store, "FROM outcomes ORDER BY ALL")
