"""The notebooks run on the demo's store."""

import runpy
import shutil
from types import SimpleNamespace

import pytest

import sweepmark
from tests.support.golden import GOLDEN
from tests.support.harness import ROOT, query
from warehouse.rubric.loading import load_rubric
from warehouse.store.store import Store

DEMO = GOLDEN / "store"


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """Runs one as a script, and returns what its cells define. Keywords stand in for the cells that define them."""
    shutil.copytree(DEMO, tmp_path / "sweepmark-store")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "notebooks")
    monkeypatch.setattr("sys.argv", ["notebook"])
    return lambda name, **given: runpy.run_path(ROOT / "notebooks" / f"{name}.py")["app"].run(given)[1]


def test_adoption(notebook):
    ((measured, passed),) = query(
        DEMO,
        "SELECT count(*), count_if(observed = 'pass') FROM outcomes WHERE check_id = 'llms-txt' AND observed <> 'na'",
    )
    found = notebook("adoption")["by_ecosystem"]
    assert (len(found), found["measured"].sum(), found["passed"].sum()) == (8, measured, passed)


def test_ceilings(notebook):
    medians = dict(query(DEMO, "SELECT ecosystem, median(score) FROM scores GROUP BY 1"))
    assert dict(notebook("ceilings")["ceilings"].select("ecosystem", "median").rows()) == pytest.approx(medians)


def test_what_if_changes_nothing_until_a_slider_moves(notebook):
    assert notebook("what_if")["scores"]["change"].to_list() == [0] * 42


def test_what_if_gives_the_scores_of_the_rubric_that_it_prints(notebook, cli, tmp_path):
    found = notebook(
        "what_if", factors={"protocol": 3, "content": 0.5, "discoverability": 1, "bot-access": 0, "commerce": 1}
    )
    (tmp_path / "what-if.yaml").write_text(found["draft"])
    assert cli("rescore", "--rubric", "what-if.yaml").code == 0
    rescored = query(
        "sweepmark-store", "SELECT scan_id, score FROM scores WHERE rubric = 'site@what-if-draft' AND score IS NOT NULL"
    )
    assert dict(found["scores"].select("scan_id", "score_after").rows()) == dict(rescored)
    assert found["scores"]["change"].abs().max() > 5

    folder = Store(tmp_path / "sweepmark-store").sweep("demo")
    folder.describe(folder.description() | {"finished_at": None})
    with sweepmark.connect("sweepmark-store") as views:
        menu = runpy.run_path(ROOT / "notebooks" / "picking.py")["sweep_menu"](views)
    assert list(menu.options) == [f"demo (unfinished), under site@{each}" for each in ("0.7", "what-if-draft")]


def test_what_if_on_a_kept_draft_prints_a_rubric_that_runs(notebook, cli, tmp_path):
    factors = dict.fromkeys(("content", "discoverability", "bot-access", "commerce"), 1) | {"protocol": 2}
    for _ in range(2):
        kept = SimpleNamespace(
            value=("demo", "site@what-if-draft" if (tmp_path / "what-if.yaml").exists() else "site@0.7")
        )
        found = notebook("what_if", factors=factors, menu=kept, views=sweepmark.connect("sweepmark-store"))
        (tmp_path / "what-if.yaml").write_text(found["draft"])
        assert cli("rescore", "--rubric", "what-if.yaml").code == 0
    assert load_rubric("what-if.yaml").dimensions["protocol"] == 25 * 2 * 2


def test_the_column_ecosystem_gives_the_lists_groups(notebook):
    typed = {"by": SimpleNamespace(value="profile"), "label": SimpleNamespace(value="Ecosystem")}
    assert "council" in notebook("ceilings", **typed)["ceilings"]["ecosystem"]
