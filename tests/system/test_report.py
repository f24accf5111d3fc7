"""The report, as a reader meets it: files on disk, in a real browser."""

import csv
import io
import shutil

import pytest
import yaml
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from tests.support.chromium import chromium_page
from tests.support.harness import views_of
from tests.support.report_stores import SITES, SMALL, not_run, package, site, write_sweep
from warehouse.analysis.report import figures
from warehouse.analysis.report.wording import percent
from warehouse.analysis.report.writing import build_report, write_report
from warehouse.rubric.model import Rubric
from warehouse.store.exporting import write_csv
from warehouse.store.store import Store

MARKUP = [
    "<script>alert(1)</script>",
    '"><img src=//x.test>',
    "</text></svg><hr>",
    "=1+1",
    "{{ 7*7 }}'\x1b]",
    "__proto__",
]
LONG = "A very long name " * 500


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    root = tmp_path_factory.mktemp("reported")
    earlier = [
        site("a", "shops"),
        site("b", "shops", home_words=100),
        site("g", "tools"),
        site("left", "tools", llms_found=True),
    ]
    write_sweep(root, "earlier", [*earlier, site("h", "tools", home_state="timeout")], SMALL)
    write_sweep(root, "pilot", earlier[:1], SMALL)
    odd = [site(f"odd{n}", name, llms_found=True) for n, name in enumerate([*MARKUP, LONG])]
    manifest = {"listed": 30, "rejected": 2, "duplicates": 3, "sample": 16, "seed": 5, "list_name": MARKUP[0]}
    write_sweep(root, "later", [*SITES, *odd], SMALL, **manifest, vantage={MARKUP[1]: MARKUP[2]})
    packages = [
        package("npm", "a"),
        package("npm", "b", **not_run("server_crashed")),
        package("oci", "c", ecosystem=MARKUP[1]),
        package("pypi", "d", malware_found=[{"id": "MAL-2026-1", "package": "d", "version": "1"}]),
    ]
    write_sweep(root, "packages", packages)
    return write_sweep(root, "single-scan", SITES[:1], SMALL, list_name=None)


@pytest.fixture(scope="module")
def report(store):
    return write_report(store).parent


def rows(report, name):
    return list(csv.DictReader(io.StringIO((report / "data" / f"{name}.csv").read_text())))


def text_of(page):
    return " ".join(LexborHTMLParser(page).css_first("main").text(separator=" ").split())


def test_each_figures_sql_gives_its_csv(store, report):
    pages = [LexborHTMLParser((report / name).read_text()) for name in ("index.html", "packages.html")]
    assert all(figure.css(".sources") for page in pages for figure in page.css("figure"))
    shown = {
        each.css_first("a").attributes["href"]: each.css_first("pre").text()
        for page in pages
        for each in page.css(".sources")
    }
    assert set(shown) == {f"data/{path.name}" for path in report.glob("data/*.csv")}
    for link, sql in shown.items():
        assert (report / link).with_suffix(".sql").read_text() == sql
        with views_of(store.root) as views:
            write_csv(views.execute(sql), printed := io.StringIO())
        assert printed.getvalue() == (report / link).read_bytes().decode(), link


def test_each_chart_is_a_file_of_its_own(report):
    charts = [each for name in ("index.html", "packages.html") for each in LexborHTMLParser((report / name).read_text()).css(".chart")]  # fmt: skip
    saved = {report / chart.css_first("a.save").attributes["href"] for chart in charts}
    assert len(saved) == len(charts) and saved == set(report.glob("data/*.svg"))
    assert {etree.parse(path).getroot().tag for path in saved} == {"{http://www.w3.org/2000/svg}svg"}


def test_the_funnel(report):
    stages = {row["stage"]: int(row["targets"]) for row in rows(report, "site-funnel")}
    assert stages == {
        "listed": 30,
        "valid": 28,
        "distinct": 25,
        "planned": 16,
        "attempted": 15,
        "counted": 14,
        "scored": 12,
    }


def test_rates_have_denominators_and_intervals(report):
    assert rows(report, "site-results")[0] == {
        "result": "scored",
        "targets": "12",
        "out_of": "14",
        "rate": "0.857143",
        "low": "0.600586",
        "high": "0.959906",
    }
    assert "scored 12 (85.7%) 60.1% to 96.0%" in text_of((report / "index.html").read_text())
    assert rows(report, "package-capture")[0] == {
        "ecosystem": "npm",
        "scored": "2",
        "captured": "1",
        "capture_rate": "0.5",
        "capture_low": "0.094531",
        "capture_high": "0.905469",
    }
    assert [row["targets"] for row in rows(report, "package-grades") if row["grade"] == "high"] == ["0"]
    whole = [("so it has no sampling error" in text_of((report / name).read_text())) for name in ("index.html", "packages.html")]  # fmt: skip
    assert whole == [False, True]


def test_fixes_are_what_was_measured_and_fell_short(report):
    shops = [
        (row["check_id"], row["targets"], row["mean_gain"])
        for row in rows(report, "site-fixes-by-group")
        if row["ecosystem"] == "shops"
    ]
    assert shops == [("h1", "2", "26.67"), ("words", "3", "16.67"), ("llms", "1", "13.33")]


def test_a_fix_that_lifts_a_cap_gains_the_whole_score(report):
    fixes = [row for row in rows(report, "package-fixes-by-group") if row["ecosystem"] == "pypi"]
    assert [(row["check_id"], row["mean_gain"]) for row in fixes] == [("malware", "78.5")]


def test_figures_on_few_targets_are_marked(report):
    text = text_of((report / "index.html").read_text())
    for marked in ("of 12† +", "the 14† sites counted", "n = 12†"):
        assert marked in text


def test_the_trend_follows_targets_scored_in_every_sweep_and_leaves_out_a_pilot(report):
    trend = [(row["sweep"], row["targets"], row["best"], row["median"]) for row in rows(report, "site-trend")]
    assert trend == [("earlier", "3", "20.0", "0.0"), ("later", "3", "50.0", "40.0")]
    assert "50.0 48.0 40.0 36.67" in text_of((report / "index.html").read_text())


def test_a_pilot_is_left_out_even_as_the_only_earlier_sweep(tmp_path):
    sites = [site(f"s{number}", "shops") for number in range(11)]
    write_sweep(tmp_path, "pilot", sites[:1], SMALL)
    write_sweep(tmp_path, "whole", sites, SMALL)
    files = build_report(Store(tmp_path))
    assert "data/site-trend.csv" not in files
    assert "No earlier sweep has scores for even a tenth of these sites" in text_of(files["index.html"])


def test_a_sweep_in_which_every_target_left_the_panel(tmp_path):
    names = ("a", "b")
    write_sweep(tmp_path, "open", [site(name, "shops") for name in names], SMALL)
    write_sweep(
        tmp_path, "shut", [site(name, "shops", home_state="timeout", final_origin=None) for name in names], SMALL
    )
    for sweep, licence in (("first", "MIT"), ("second", None)):
        write_sweep(
            tmp_path, sweep, [package("npm", "a", package_license=licence, package_license_is_spdx=bool(licence))]
        )
    files = build_report(Store(tmp_path))
    assert "2 of the 2 sites that had a score in open have none now. The reason is timeout (2)." in text_of(files["index.html"])  # fmt: skip
    assert "license 1 0 1 \u2212100.0" in text_of(files["packages.html"])


def test_a_spreadsheet_runs_no_label(report):
    assert "'=1+1" in [row["ecosystem"] for row in rows(report, "site-ceilings")]


def test_in_chromium(report):
    with chromium_page() as page:
        asked, faults = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.context.set_offline(True)
        page.goto((report / "index.html").as_uri())
        first = page.locator("#ceilings ~ figure").first
        assert first.locator("tbody tr").first.inner_text().split() == [
            "shops†",
            "3",
            "of",
            "4",
            "90.0",
            "50.0",
            "48.0",
            "40.0",
        ]
        assert {f"{name}†" for name in MARKUP[:4]} <= set(first.locator("tbody th").all_inner_texts())
        assert {f"{name}†" for name in (*MARKUP[1:4], "__proto__")} <= set(
            first.locator(".wide text").all_text_contents()
        )
        for text in ("Add an <h1>heading</h1>.", "A <i>small</i> rubric.", f"{MARKUP[1]} {MARKUP[2]}", "with seed 5"):
            assert text in page.inner_text("main")
        assert not first.locator("pre").is_visible()
        first.get_by_text("SQL", exact=True).click()
        assert "FROM ceilings" in first.locator("pre").inner_text()
        for link in ("Sites", "Packages"):
            page.get_by_role("link", name=link, exact=True).click()
            assert page.locator("script, img, hr, b, i").count() == 0
            for width, drawing in ((1200, ".wide"), (360, ".narrow")):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.locator(f"{drawing} svg").first.bounding_box()["width"] > 300
                assert page.evaluate("document.documentElement.scrollWidth") == width
        page.locator(".chart a", has_text="malware").click()
        assert "Fix:" in page.locator(":target").inner_text()
        for scheme, media, paper, ink in (
            ("dark", "screen", 20, 228),
            ("dark", "print", 255, 27),
            ("light", "screen", 255, 27),
        ):
            page.emulate_media(color_scheme=scheme, media=media)
            assert page.evaluate("getComputedStyle(document.body).backgroundColor").startswith(f"rgb({paper},")
            label = page.locator("#ceilings ~ figure .wide text", has_text="npm").first
            assert label.evaluate("text => getComputedStyle(text).fill").startswith(f"rgb({ink},")
        assert "npm† 2 of 2 100.0 78.5 78.5 75.7 64.3" in " ".join(page.inner_text("main").split())
        assert (faults, page.outside) == ([], [])
        assert {url.rpartition("/")[2] for url in asked} == {"index.html", "packages.html"}


def test_another_grouping_replaces_the_earlier_report_and_nothing_else(cli, store, report, tmp_path):
    out = tmp_path / "out"
    shutil.copytree(report, out)
    (out / "data" / "site-mine.csv").write_text("mine")
    result = cli("report", "--store", store.root, "--out", out, "--by", " Country", "--sweep", "later")
    assert (result.code, result.out.split()) == (0, ["Report:", str(out / "index.html")])
    assert [(row["ecosystem"], row["scored"]) for row in rows(out, "site-ceilings")] == [("", "10"), ("de", "2")]
    sql = (out / "data" / "site-ceilings.sql").read_text()
    assert (
        cli("sql", sql, "--format", "csv", "--store", store.root).out
        == (out / "data" / "site-ceilings.csv").read_bytes().decode()
    )
    assert [path.name for path in out.rglob("package*")] == []
    assert (out / "data" / "site-mine.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "contry"], "did you mean country?"),
        (["--by", "platform", "--sweep", "packages"], "choose ecosystem, rank."),
        (["--sweep", "latr"], "did you mean later?"),
        (["--rubric", "site@0.6"], "No sweep has scores under site@0.6; run sweepmark rescore"),
        (["--out", "index.html"], "is a file"),
        (["--out", "."], "index.html is no report, and would be lost"),
        (["--by", "country"], "makes 1 groups, and a report takes 0"),
    ],
)
def test_wrong_usage(cli, store, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr(figures, "MAX_GROUPS", 0)
    (tmp_path / "index.html").write_text("My homepage")
    result = cli("report", "--store", store.root, *arguments)
    assert result.code == 2
    assert message in " ".join(result.err.split())
    assert (tmp_path / "index.html").read_text() == "My homepage"


def test_an_empty_store_and_an_unscored_sweep(tmp_path):
    store = Store.open_or_create(tmp_path)
    assert "sweepmark sweep targets.txt" in text_of(build_report(store)["index.html"])
    store.folder("running").describe({"sweep": "running", "kind": "site", "planned": 5})
    assert "Sweep running has no scores" in text_of(build_report(store)["index.html"])


def test_a_sweep_with_nothing_measured(tmp_path):
    store = write_sweep(tmp_path, "dark", [site("down", None, home_state="timeout")], SMALL)
    text = text_of(build_report(store)["index.html"])
    assert "No site of this sweep could be measured" in text
    assert (
        "no whole answer came in time. Scan it again later, or add --retry-unmeasured to the sweep. 1 (100.0%)" in text
    )


@pytest.mark.parametrize(
    ("manifest", "edit", "notices"),
    [
        ({"finished_at": None}, {}, ["is unfinished"]),
        ({"finished_at": None, "planned": 5}, {}, ["is unfinished", "lacks 4 of the 5 planned sites"]),
        ({}, {"dimensions": {"content": 1, "protocol": 9}}, ["has changed since"]),
    ],
)
def test_a_report_says_what_its_scores_lack(tmp_path, manifest, edit, notices):
    draft = SMALL.model_dump(mode="json", exclude_defaults=True) | {"version": "2-draft"}
    store = write_sweep(tmp_path, "part", [SITES[4]], Rubric.model_validate(draft), **manifest)
    (tmp_path / "draft.yaml").write_text(yaml.safe_dump(draft | edit, sort_keys=False))
    text = text_of(build_report(store, rubric=str(tmp_path / "draft.yaml"))["index.html"])
    possible = ("is unfinished", "lacks 4 of the 5 planned sites", "has changed since")
    assert [each for each in possible if each in text] == notices


def test_a_list_without_ecosystems_goes_by_profile_and_a_large_group_is_not_marked(tmp_path):
    flawless = {"home_has_h1": True, "home_words": 100, "llms_found": True, "openapi_found": True}
    sites = [site(f"s{n}", None, declared_profile="general" if n < 30 else "developer", **flawless) for n in range(59)]
    text = text_of(build_report(write_sweep(tmp_path, "plain", sites, SMALL))["index.html"])
    assert "general 30 of 30 100.0 100.0 100.0 100.0 developer† 29 of 29" in text
    assert "No scored site falls short" in text


def test_a_few_is_never_none_and_most_never_all():
    assert list(map(percent, (0, 0.0001, 0.5, 0.9999, 1))) == ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]
