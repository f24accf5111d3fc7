"""Groupings at their edges, and what a report says when it has no groups or its sweep is held back."""

import csv
import io
import re

import duckdb
import pytest
from selectolax.lexbor import LexborHTMLParser

from pipelines.lists.target_lists import read_target_list, select_targets
from sweepmark.cli.sweep_report import print_summary
from tests.support.harness import query
from tests.support.report_stores import SMALL, site, write_sweep
from warehouse.analysis.report.wording import distinct_names
from warehouse.analysis.report.writing import build_report
from warehouse.rubric.model import Rubric
from warehouse.store.store import Store

pytestmark = pytest.mark.slow

LONG = ["Public universities and colleges of the north", "Public universities and colleges of the south"]
RANKS = (2_000_000, 5, 200_000, 20_000, 2000, 2001, 2002)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    root = tmp_path_factory.mktemp("groups")
    groups = [*LONG, "bell\x07\x1b[2J", "right\u202eleft", "ÉCOLES", "écoles ", "écoles"]
    labels = {"h1": "mine", "city, state": "Reno, NV"}
    rows = [site(f"s{n}", group, rank=rank, labels=labels) for n, (group, rank) in enumerate(zip(groups, RANKS, strict=True))]  # fmt: skip
    write_sweep(root, "unranked", [site("other", "shops", labels={"kind": "x"})], SMALL)
    write_sweep(root, "ranked", rows, SMALL, list_name="list\x1b.csv")
    write_sweep(root, "held", rows[:5], SMALL, held_back=True, finished_at=None)
    return root


def groups(store, by, sweep="ranked"):
    sql = f"SET VARIABLE ecosystem_by = '{by}'; SELECT ecosystem, count(*) FROM group_members WHERE sweep = '{sweep}' GROUP BY 1"
    return dict(query(store, sql))


def test_a_column_of_the_list_comes_before_a_check_of_its_name(store):
    assert [groups(store, by) for by in ("h1", "label:h1", "check:h1")] == [{"mine": 7}, {"mine": 7}, {"fail": 7}]
    assert groups(store, "h1", "unranked") == {"fail": 1}
    assert groups(store, "label:ecosystem")["ÉCOLES"] == 3


@pytest.mark.parametrize(("by", "message"), [("citty", "names citty, which is no"), ("h1,llms,rank", "or two")])
def test_a_query_under_a_wrong_grouping_fails(store, by, message):
    with pytest.raises(duckdb.InvalidInputException, match=message):
        groups(store, by)


def test_labels_stay_apart_and_hold_no_control_character(store):
    files = build_report(Store(store))
    assert {name for name, text in files.items() if set(text) & set("\x07\x1b\u202e")} == set()
    chart = LexborHTMLParser(files["data/site-ceilings.svg"])
    labels = {" ".join(line.text() for line in text.css("tspan")) for text in chart.css("text")}
    assert {f"{name}†" for name in LONG} <= labels
    # The sweep that is held back is newer.
    assert "Sweep <strong>ranked</strong>" in files["index.html"]


def test_names_that_would_read_alike_are_numbered():
    names = distinct_names([None, "(none)", "a" * 50 + "1" + "a" * 50, "a" * 50 + "2" + "a" * 50])
    assert len(set(names.values())) == 4 and max(map(len, names.values())) < 80


def test_rank_bands_are_in_order_also_when_crossed(store):
    files = build_report(Store(store), by="rank, city,, state")
    bands = ["1 to 1,000", "1,001 to 10,000", "10,001 to 100,000", "100,001 to 1,000,000", "1,000,001 to 10,000,000"]
    expected = [f"{band} \u00d7 Reno, NV" for band in bands]
    for name in ("ceilings", "coverage", "adoption-by-group", "lost-by-dimension", "fixes-by-group"):
        found = (row["ecosystem"] for row in csv.DictReader(io.StringIO(files[f"data/site-{name}.csv"])))
        assert list(dict.fromkeys(found)) == expected, name
    shown = LexborHTMLParser(files["index.html"]).css("#ceilings ~ figure tbody th")
    assert [each.text().removesuffix("†") for each in shown[:5]] == expected


def test_a_grouping_without_values_gets_a_message(store, cli):
    result = cli("report", "--store", store, "--sweep", "unranked", "--by", "rank", "--out", "out")
    assert (result.code, "No site of sweep unranked has a value for rank band" in result.err) == (0, True)
    assert "--reextract" not in result.err
    result = cli("report", "--store", store, "--sweep", "unranked", "--by", "cdn", "--out", "out")
    assert "rescore --reextract" in result.err


def test_a_median_between_two_scores_is_rounded_alike_by_every_command(tmp_path, cli, capsys):
    rule = {"status": "warn", "points": "home_words / 1000", "reason": "some"}
    words = SMALL.checks["h1"].model_dump(exclude_defaults=True) | {"rules": [rule]}
    rubric = Rubric.model_validate(SMALL.model_dump(exclude_defaults=True) | {"checks": {"h1": words}})
    store = write_sweep(tmp_path, "two", [site(f"s{n}", "shops", home_words=n) for n in (510, 511)], rubric)
    print_summary(store, str(tmp_path), "two", rubric)
    assert "min 51.0, lower quartile 51.0, median 51.1, upper quartile 51.1" in capsys.readouterr().out
    assert re.search(r"two +2 +2 +51\.1", cli("rescore", "--rubric", rubric.id, "--store", tmp_path).out)
    assert "The median score is 51.1 of 100" in build_report(store)["index.html"]


def test_a_sweep_that_is_held_back_is_in_no_trend_and_says_so_if_named(tmp_path, cli):
    rows = [site("a", "shops")]
    write_sweep(tmp_path, "held", rows, SMALL, held_back=True, finished_at=None)
    assert "is held back" in build_report(Store(tmp_path))["index.html"]
    assert "data/site-trend.csv" not in build_report(write_sweep(tmp_path, "whole", rows, SMALL))
    result = cli("report", "--store", tmp_path, "--sweep", "held")
    assert "Sweep held is held back" in result.err
    assert "Sweep held is held back" in (tmp_path / "report" / "index.html").read_text()


def test_a_repeat_below_the_top_adds_no_group(tmp_path):
    (tmp_path / "list.csv").write_text("rank,domain,ecosystem\n1,a.test,x\n2,a.test,y\n3,b.test,x\n4,c.test,x\n5,c.test,y\n6,a.test,z\n")  # fmt: skip
    listing = select_targets(read_target_list(str(tmp_path / "list.csv")), 2, None, None)
    assert listing.repeats.select(["target_id", "ecosystem"]).to_pylist() == [{"target_id": "a.test", "ecosystem": "y"}]
