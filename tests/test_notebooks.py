"""The notebooks and the documented queries run on the demo's store."""

import runpy
import shutil

import pytest

import sweepmark
from tests.harness import ROOT, query
from tests.report_stores import not_run, package, write_sweep
from tests.test_docs import blocks
from tests.test_golden import GOLDEN, upgraded
from warehouse.store import Store

DEMO = GOLDEN / "store"
QUERIES = blocks("queries.md", "sql")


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
        "SELECT count(*), count_if(observed = 'pass') FROM outcomes WHERE check_id = 'llms-txt' AND status <> 'na'",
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


@pytest.fixture(scope="module")
def both_kinds(tmp_path_factory):
    root = upgraded(tmp_path_factory.mktemp("queried"))
    write_sweep(root, "packages", [package("npm", "a"), package("oci", "b", **not_run("runtime_missing"))])
    with sweepmark.connect(root) as views:
        yield views


@pytest.mark.parametrize("sql", QUERIES, ids=map(str, range(1, len(QUERIES) + 1)))
def test_documented_queries_find_rows(both_kinds, sql):
    assert both_kinds.cursor().execute(sql).fetchall()
