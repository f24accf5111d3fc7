"""A study of two monthly sweeps of sites with known truth: who is counted, who blocks whom, and what changed."""

import csv
import io
import json
import re
import statistics
from collections import Counter

import pytest
from selectolax.lexbor import LexborHTMLParser

from crawler.engine.settings import Limits
from orchestration.dagster.figures import score_figures
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import read_target_list
from sweepmark.demo import features as f
from sweepmark.demo import vendors
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH, page
from tests.support.harness import query
from tests.support.site_changes import moved, serve, together
from warehouse.analysis.report.writing import build_report
from warehouse.analysis.summary import summarise_sweep
from warehouse.rubric.loading import load_rubric, shipped_rubric
from warehouse.site import crawlers
from warehouse.store import views
from warehouse.store.store import Store

RUBRIC = """name: own
version: "1"
extends: site@0.8
checks:
  blocks-gptbot:
    {dimension: bot-access, tier: emerging, weight: 1, rationale: A test., rules: [
      {when: "if('gptbot' IN robots_agents, 'gptbot', '*') IN robots_root_denied", status: pass, reason: blocks},
      {status: fail, reason: allows}]}
  walled:
    {dimension: bot-access, tier: emerging, weight: 0, rationale: A test., rules: [
      {when: "home_state = 'challenge'", status: pass, reason: walled}, {status: fail, reason: open}]}
"""


def robots(*lines):
    return lambda site: site.robots.extend(lines)


def homepage(reply):
    return lambda site: site.routes.update({"/": reply})


def lapse(site):
    site.address = None


GPTBOT = robots("User-agent: GPTBot", "Disallow: /")
SIGNAL = robots("User-agent: *", "Content-Signal: ai-train=no")
WALL = serve("/", "<title>Just a moment...</title>Checking your browser", "text/html", 403, CF_Ray="1", CF_Mitigated="challenge")  # fmt: skip
SHELL = homepage(page('<div id="app"></div>', '<script src="/app.js"></script>'))
THREE = ("User-agent: GPTBot", "User-agent: ClaudeBot", "User-agent: CCBot")
# Name: how many there are, their ecosystem, and what they are like in June.
KINDS = {
    "open": (3, "shops", [f.llms_txt]),
    "plugin": (4, "Shops", [vendors.plugin_llms_txt, vendors.built_with("WordPress 6.9.4")]),
    "named": (3, "news", [GPTBOT, vendors.built_with("Mintlify")]),
    "managed": (2, "news", [vendors.cloudflare, vendors.managed_robots]),
    "partial": (1, "news", [robots("User-agent: GPTBot", "Disallow: /archive"), vendors.built_with("GitBook (bcd1c41)")]),
    "walled": (3, "news", [WALL, GPTBOT]),
    "walled-signal": (1, "news", [WALL, SIGNAL]),
    "shell": (2, "apps", [SHELL, GPTBOT]),
    "closed": (2, "apps", [robots("User-agent: *", "Disallow: /")]),
    "front-only": (1, "apps", [robots("User-agent: *", "Allow: /$", "Disallow: /")]),
    "parked": (1, "apps", [homepage(page("<h1>This domain is for sale</h1><p>Make an offer today.</p>")), GPTBOT]),
    "placeholder": (1, "apps", [homepage(page("<h1>Welcome to nginx!</h1><p>Further configuration is required.</p>")), GPTBOT]),
    "robots-down": (1, "apps", [serve("/robots.txt", status=503)]),
    "turning": (1, "shops", [robots(*THREE, "Allow: /")]),
    "dying": (1, "shops", []),
    "renamed": (1, "shops", [f.identity]),
    "bank": (2, "banks", []),
    "insurer": (2, "insurers", []),
}  # fmt: skip
JULY = {
    "turning0": lambda site: site.robots.__setitem__(-1, "Disallow: /"),
    "dying0": lapse,
    "named0": f.llms_txt,
    "named1": f.llms_txt,
    "open0": serve("/llms.txt", status=404),
    **dict.fromkeys(("bank0", "bank1", "insurer0", "insurer1"), serve("/", "Forbidden", status=403)),
}
# June's list has 32 sites. 2 are vacant, and the robots.txt of 1 is down.
READ = 29
# No score: those 3, 4 walled, 2 shells, 2 closed, and the one that is read only in part.
SCORED = 20


def sweep_list(web, store, name, rows):
    path = store.parent / f"{name}.csv"
    path.write_text("\n".join(["url,ecosystem,category", *(",".join(row) for row in rows)]))
    rubrics = [load_rubric("site@0.8"), load_rubric(str(store.parent / "own.yaml"))]
    request = SweepRequest(read_target_list(str(path)), rubrics, web.network(Limits()))
    run_sweep(Store.open_or_create(store), name, request, publish=False)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = tmp_path_factory.mktemp("study") / "store"
    (store.parent / "own.yaml").write_text(RUBRIC)
    with made_up_web() as web:
        sites = {
            f"{kind}{n}": (web.add(f"{kind}{n}.test", f.readable_page, *features), ecosystem)
            for kind, (count, ecosystem, features) in KINDS.items()
            for n in range(count)
        }
        origin = {name: site.origin for name, (site, _) in sites.items()}
        rows = [(origin[name], group, "paid" if name.startswith("plugin") else "free") for name, (_, group) in sites.items()]  # fmt: skip
        for name, group in (("open1", "mirrors"), ("closed0", "apps")):
            alias = web.add(f"alias-of-{name}.test", moved("/", f"{origin[name]}/"))
            rows.append((alias.origin, group, "free"))
        # Its robots.txt leads to one that forbids the homepage, so the homepage's redirect is never seen.
        alias = web.add("alias-of-closed1.test", moved("/robots.txt", f"{origin['closed1']}/robots.txt"))
        rows.append((alias.origin, "apps", "free"))
        rows.append((origin["named2"], "blogs", "free"))
        sweep_list(web, store, "june", rows)
        for name, change in JULY.items():
            change(sites[name][0])
        www = web.add("www.renamed0.test", f.readable_page, f.identity)
        sweep_list(
            web, store, "july", [(www.origin if url == origin["renamed0"] else url, *rest) for url, *rest in rows]
        )
    return store


@pytest.fixture(scope="module")
def report(store):
    return build_report(Store(store))


def adoption(store, check, columns="passed, measured", by=None, rubric="own@1"):
    sql = f"SELECT ecosystem, ({columns}) FROM adoption WHERE sweep = 'june' AND rubric = '{rubric}' AND check_id = '{check}'"
    found = dict(query(store, f"SET VARIABLE ecosystem_by = '{by}'; {sql}" if by else sql))
    return found if by else found[None]


def compared(store, sql):
    return query(store, f"SET VARIABLE sweep_before = 'june'; SET VARIABLE sweep_after = 'july'; {sql}")


def test_a_check_counts_every_site_where_it_was_read_whether_or_not_it_has_a_score(store):
    # By name: 3 named, 2 managed, 3 walled and 2 shells. Through *: the 2 closed.
    assert adoption(store, "blocks-gptbot") == (12, READ)


def test_content_signals_fails_where_robots_txt_has_none(store):
    observed = "SELECT host, observed FROM outcomes WHERE sweep = 'june' AND rubric = 'site@0.8' AND check_id = 'content-signals'"
    found = dict(query(store, observed))
    assert [found[f"{name}0.test"] for name in ("walled-signal", "walled", "closed", "robots-down")] == ["pass", "fail", "fail", "na"]  # fmt: skip
    assert adoption(store, "content-signals") == (3, READ)


def test_a_check_of_a_state_counts_the_sites_in_that_state(store):
    assert adoption(store, "walled")[0] == 4


def test_crawler_blocking(store):
    found = query(store, "SELECT crawler, (sites, named, blocked, blocked_by_name, partial) FROM crawler_blocking WHERE sweep = 'june'")  # fmt: skip
    # The site that opens only its homepage blocks too.
    assert dict(found)["GPTBot"] == (READ, 12, 13, 10, 1)
    assert dict(found)["Bytespider"] == (READ, 2, 5, 2, 0)
    assert dict(found)["ChatGPT-User"] == (READ, 0, 3, 0, 0)


def test_crawler_policy(store):
    columns = "host, (operator, purpose, named, access, may_fetch_homepage)"
    found = dict(query(store, f"SELECT {columns} FROM crawler_policy WHERE sweep = 'june' AND crawler = 'GPTBot'"))
    assert len(found) == READ
    assert {name: found[f"{name}0.test"] for name in ("open", "walled", "closed", "front-only", "partial")} == {
        "open": ("OpenAI", "training", False, "allowed", True),
        "walled": ("OpenAI", "training", True, "blocked", False),
        "closed": ("OpenAI", "training", False, "blocked", False),
        "front-only": ("OpenAI", "training", False, "blocked", True),
        "partial": ("OpenAI", "training", True, "partial", True),
    }


def test_a_newer_list_of_crawlers_replays_over_stored_facts(store, monkeypatch):
    newer = crawlers.CrawlerList("next", [crawlers.Crawler("NewBot", "Nobody", "search")])
    monkeypatch.setattr("warehouse.analysis.census.blocking.crawler_list", lambda: newer)
    with views.connect(Store(store), sweeps=["june"]) as connection:
        assert connection.sql("SELECT crawler, blocked FROM crawler_blocking").fetchall() == [("NewBot", 3)]


def test_llms_txt_has_both_rates_and_its_generators(store, report):
    # Not read on the 2 closed sites, nor where only the homepage is open.
    assert adoption(store, "llms-txt", "passed, published, measured, published_rate") == (3, 7, 26, round(7 / 26, 6))
    found = adoption(store, "llms-txt", "published, passed", by="llms_generator")
    assert {name.partition(":")[0]: counts for name, counts in found.items() if name} == {"yoast": (4, 0), "skeleton": (3, 3)}  # fmt: skip
    assert "8 of the files have a generator's marker or a shared template" in text_of(report)


def test_vendors_are_facts_on_walled_sites_too(store):
    columns = "host, (home_cdn, home_platform, home_generator, robots_managed_by)"
    found = dict(
        query(store, f"SELECT {columns} FROM site_facts JOIN scans USING (sweep, scan_id) WHERE sweep = 'june'")
    )
    assert [found[f"{name}0.test"] for name in ("walled", "managed", "named", "partial", "plugin", "open")] == [
        ("cloudflare", None, None, None),
        ("cloudflare", None, None, "cloudflare"),
        (None, "mintlify", "mintlify", None),
        (None, "gitbook", "gitbook", None),
        (None, "wordpress", "wordpress", None),
        (None, None, None, None),
    ]


def test_an_origin_counts_once_in_every_command(store, cli):
    summary = summarise_sweep(Store(store), "june", shipped_rubric("site@0.8"))
    scores = sorted(score for (score,) in query(store, """SELECT score FROM scores
        WHERE sweep = 'june' AND rubric = 'site@0.8' AND score IS NOT NULL AND host NOT LIKE 'alias%'"""))  # fmt: skip
    median = statistics.median(scores)
    assert (len(scores), summary.scored, summary.same_origin, summary.unscanned) == (SCORED, SCORED, 3, 0)
    assert [score_figures(summary)[name] for name in ("scored", "median_score")] == [SCORED, pytest.approx(median)]
    assert re.search(rf"june +35 +{SCORED} +{median:.1f}", cli("rescore", "--sweep", "june", "--store", store).out)
    (row,) = rows(build_report(Store(store), sweep="june"), "summary")
    assert (int(row["scored"]), float(row["median"])) == (SCORED, pytest.approx(median))
    diff = json.loads(cli("diff", "june", "june:own@1", "--json", "--store", store).out)
    assert (diff["targets"]["compared"], diff["targets"]["scoredOnBothSides"]) == (32, SCORED)


def test_an_origin_counts_in_each_group_that_lists_it_and_case_makes_no_group(store):
    found = query(store, "SELECT ecosystem, (listed, targets, scored) FROM ceilings WHERE sweep = 'june' AND rubric = 'site@0.8'")  # fmt: skip
    assert dict(found) == {
        "shops": (10, 10, 10), "news": (10, 10, 6), "apps": (10, 8, 0), "banks": (2, 2, 2), "insurers": (2, 2, 2),
        "mirrors": (1, 1, 1), "blogs": (1, 1, 1),
    }  # fmt: skip
    assert adoption(store, "blocks-gptbot", by="ecosystem")["blogs"] == (1, 1)


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("category", {"paid": (4, 4), "free": (3, 22)}),
        ("cdn", {"cloudflare": (0, 6), None: (7, 20)}),
        ("robots_found", {"true": (0, 13), "false": (7, 13), None: (0, 0)}),
        ("blocks-gptbot", {"pass": (0, 10), "fail": (7, 16), "na": (0, 0)}),
        ("category, CDN", {"paid \u00d7 (none)": (4, 4), "free \u00d7 (none)": (3, 16), "free \u00d7 cloudflare": (0, 6)}),
    ],
)  # fmt: skip
def test_adoption_by_a_label_a_fact_a_check_or_two(store, by, expected):
    assert adoption(store, "llms-txt", "published, measured", by=by) == expected


def test_blocking_by_a_check_of_ones_own(store):
    sql = "SELECT ecosystem, (blocked, sites) FROM crawler_blocking WHERE sweep = 'june' AND crawler = 'GPTBot'"
    assert dict(query(store, f"SET VARIABLE ecosystem_by = 'blocks-gptbot'; {sql}")) == {
        "pass": (12, 12),
        "fail": (1, 17),
    }


def test_census_and_outcomes_have_the_lists_columns(store):
    for view in ("census", "outcomes"):
        sql = f"SELECT DISTINCT target_id LIKE 'plugin0.test:%', rank, labels FROM {view} WHERE host = 'plugin0.test'"
        assert query(store, sql) == [(True, None, {"category": "paid"})]


def test_the_panel_keeps_a_renamed_site_and_says_who_left(store):
    found = dict(compared(store, "SELECT host, (membership, reason) FROM panel WHERE rubric = 'site@0.8'"))
    assert len(found) == 32
    assert (found["www.renamed0.test"], found["dying0.test"]) == (("stayed", None), ("left", "no_such_host"))
    assert Counter(each for each in found.values() if each[0] != "unscored") == {
        ("stayed", None): 15, ("left", "refused"): 4, ("left", "no_such_host"): 1,
    }  # fmt: skip


def test_a_diff_gives_the_panel_and_the_changes_of_policy(store, cli, tmp_path):
    arguments = ("diff", "june", "july", "--store", store, "--by", "ecosystem")
    diff = json.loads(cli(*arguments, "--json", "--out", "rows.csv").out)
    panel = diff["panel"]
    assert diff["targets"] == {"compared": 32, "onlyBefore": 0, "onlyAfter": 0, "scoredOnBothSides": 15}
    assert "variance" not in diff["causes"]
    assert panel["left"] == [{"reason": "refused", "targets": 4}, {"reason": "no_such_host", "targets": 1}]
    assert panel["policyChanges"] == [
        {"crawler": name, "before": "allowed", "after": "blocked", "targets": 1} for name in ("CCBot", "ClaudeBot", "GPTBot")
    ]  # fmt: skip
    llms = next(each for each in panel["checks"] if each["id"] == "llms-txt")
    # The sites that began to refuse their homepage still answer for the file. The name that died does not.
    assert [llms[name] for name in ("panel", "kept", "gained", "lost", "change")] == [25, 2, 2, 1, 0.04]
    assert {each["group"]: each["gained"] for each in panel["groups"]["checks"] if each["id"] == "llms-txt" and each["gained"]} == {"news": 2}  # fmt: skip
    changes = [row for row in csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()) if row["change"]]
    assert {(row["host"], row["cause"]) for row in changes} == {("turning0.test", "site")}
    text = cli(*arguments).out
    assert re.search(r"GPTBot +allowed -> blocked +1", text) and re.search(r"no_such_host +1", text)
    assert re.search(r"llms-txt +25 +2 +1 +\+4.0 .* 0.50", text) and re.search(r"banks +2 +2", text)
    assert "name two" in cli("diff", "june", "june:own@1", "--by", "rank", "--store", store).err
    assert "did you mean category?" in cli("diff", "june", "july", "--by", "categry", "--store", store).err


def text_of(files):
    return " ".join(LexborHTMLParser(files["index.html"]).css_first("main").text(separator=" ").split())


def rows(files, name):
    return list(csv.DictReader(io.StringIO(files[f"data/site-{name}.csv"])))


def test_the_report_leads_with_those_who_left(report):
    findings = [" ".join(each.text().split()) for each in LexborHTMLParser(report["index.html"]).css(".findings li")]
    assert findings[0] == (
        "5 of the 20 sites that had a score in june have none now. The reasons are refused (4) and no_such_host (1). "
        "No site of banks and insurers kept its score. The trend of scores leaves them out."
    )
    assert findings[1].startswith("14 of 28 sites (50.0%) block GPTBot. The 95% interval is 32.6% to 67.4%. Of those sites, 11 block it by name, and 2 have")  # fmt: skip
    assert findings[2].startswith("8 of 25 sites (32.0%) publish an llms.txt.")
    assert "which has 36 lines. The sweep of 35 sites began" in text_of(report)
    assert [row["targets"] for row in rows(report, "trend")] == ["15", "15"]
    changed = {row["crawler"]: row["changed"] for row in rows(report, "blocking-change") if row["changed"] != "0"}
    assert changed == dict.fromkeys(("CCBot", "ClaudeBot", "GPTBot"), "1")


def test_the_reports_figures_of_vendors_and_change_come_from_their_sql(store, report, cli):
    for name in (
        "crawlers",
        "crawlers-by-group",
        "vendors",
        "generators",
        "blocking-change-by-group",
        "trend",
    ):
        stem = f"data/site-{name}"
        assert cli("sql", report[f"{stem}.sql"], "--format", "csv", "--store", store).out == report[f"{stem}.csv"], name
    managed = next(row for row in rows(report, "vendors") if (row["fact"], row["vendor"]) == ("robots_managed_by", "cloudflare"))  # fmt: skip
    assert [managed[name] for name in ("sites", "blocked", "signals")] == ["2", "2", "2"]


def test_every_check_leads_to_its_meaning_and_fix_and_every_reason_is_explained(report):
    tree, rubric = LexborHTMLParser(report["index.html"]), load_rubric("site@0.8")
    assert {each.attributes["href"] for each in tree.css(".chart a") if each.text() != "SVG"} == {f"#check-{name}" for name in rubric.checks}  # fmt: skip
    for name, check in rubric.checks.items():
        assert all(each in tree.css_first(f"#check-{name}").text() for each in (check.rationale, check.fix))
    ids = {each.id for each in tree.css("[id]")}
    assert {each.attributes["href"][1:] for each in tree.css('a[href^="#"]')} <= ids
    for sentence in ("refused The homepage or endpoint refuses", "javascript_only The homepage has next to no text"):
        assert sentence in text_of(report)


STAND_INS = {
    "wall": WALL,
    "refusal": serve("/", "Forbidden", status=403),
    "error": serve("/", "Oops", status=500),
    "shell": SHELL,
    "wall-everywhere": together(serve("/", "Forbidden", status=403), serve(ANY_PATH, "Forbidden", status=403)),
    "errors-for-misses": serve(ANY_PATH, "Oops", status=500),
    "front-only": lambda site: site.robots.extend(["", "User-agent: sweepmark", "Allow: /$", "Disallow: /"]),
    "cut": lambda site: site.body.append("<div>" * 30_000),
}


def test_no_site_enters_a_denominator_only_when_it_passes(web, tmp_path):
    """Behind each obstacle, a site that has everything and one that has nothing are in the same denominators."""
    (tmp_path / "own.yaml").write_text(RUBRIC)
    for name, obstacle in STAND_INS.items():
        web.add(f"full.{name}.test", *f.EVERY, obstacle)
        web.add(f"bare.{name}.test", f.readable_page, lambda site: site.body.insert(0, f.prose(200)), robots("User-agent: *", "Allow: /"), obstacle)  # fmt: skip
    sweep_list(web, tmp_path / "store", "pairs", [(site.origin, "", "") for site in web.sites.values()])
    sql = "SELECT host, list(check_id) FROM rated_outcomes WHERE rubric = 'site@0.8' GROUP BY host"
    rated = {host: set(checks) for host, checks in query(tmp_path / "store", sql)}
    assert {name: rated[f"full.{name}.test"] - rated[f"bare.{name}.test"] for name in STAND_INS} == {name: set() for name in STAND_INS}  # fmt: skip
    assert {"llms-txt", "robots-txt", "mcp-card"} <= rated["bare.wall.test"]
    sql = "SELECT one_sided FROM adoption WHERE rubric = 'site@0.8' AND check_id = 'llms-txt'"
    assert query(tmp_path / "store", sql) == [(2,)]
