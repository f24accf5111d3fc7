"""The docs' queries and tutorial, on the demo's store. What they must give follows from how its sites are defined."""

import re
import shlex
import shutil

import pytest

from tests.support.doc_pages import PAGES, blocks
from tests.support.harness import ROOT, query, run_process
from tests.support.report_stores import not_run, package, write_sweep

ECOSYSTEMS = ("homepage", "shop", "market", "news", "api", "app", "restaurant", "council")
# Of the 70 sites, 1 is excluded, 2 are vacant, and 5 give no answer for robots.txt.
ROBOTS_READ = 62


def hosts(text):
    return {f"{name}.test" for name in text.split()}


def by_first(rows):
    return {first: tuple(rest) for first, *rest in rows}


def rarest(rows):
    # No site has a paid API, and only the best shop has checkout protocols.
    assert {row[0]: row[1] for row in rows[:5]} == {"mpp": 0, "x402": 0, "acp": 1, "ap2": 1, "ucp": 1}


def llms_by_rank(rows):
    # Keen and ready sites: all but markets and councils. Then tidy and basic ones, and the bare.
    assert [row[:2] for row in rows] == [("1 to 1,000", 12), ("1,001 to 10,000", 9), ("10,001 to 100,000", 3)]
    assert [row[2] for row in rows[:2]] == [16, 16]


def generators(rows):
    assert [(name.partition(":")[0], *counts) for name, *counts in sorted(rows)] == [
        ("skeleton", 5, 5), ("wix", 5, 5), ("yoast", 8, 0),
    ]  # fmt: skip


def llms_without_markdown(rows):
    restaurants = " ".join(f"{effort}-restaurant" for effort in ("bare", "basic", "tidy", "keen", "ready"))
    assert {host for (host,) in rows} == hosts(f"{restaurants} tidy-shop keen-shop ready-shop tidy-app ready-news ready-homepage")  # fmt: skip


def blocking(rows):
    # 9 managed files, 2 walled sites and 1 that shuts out everyone; then 4, 3, 2 or none of the news sites.
    found = {row[0]: (row[1], row[3]) for row in rows}
    assert [found[name] for name in ("GPTBot", "ClaudeBot", "Bytespider", "Applebot")] == [
        (ROBOTS_READ, blocked) for blocked in (16, 15, 14, 1)
    ]


def blocking_any(rows):
    assert {row[0]: row[1:3] for row in rows} == {"training": (ROBOTS_READ, 16), "search": (ROBOTS_READ, 3), "user": (ROBOTS_READ, 3)}  # fmt: skip


def blocking_by_vendor(rows):
    assert by_first(rows) == {
        "cloudflare \u00d7 cloudflare": (9, 9), "cloudflare \u00d7 (none)": (0, 6), "fastly \u00d7 (none)": (4, 5),
        "(none) \u00d7 (none)": (3, ROBOTS_READ - 20),
    }  # fmt: skip


def changed_checks(rows):
    # Of 7 newly managed files, one site had a signal already, and 2 had no robots.txt. 2 walled sites gained one too.
    assert {row[0]: row[2:4] for row in rows} == {
        "content-signals": (6, 0), "policy-consistency": (6, 0), "robots-txt": (4, 0), "ai-crawler-rules": (4, 0),
        "markdown-negotiation": (1, 0), "markdown-alternate": (1, 0), "agents-md": (1, 0), "llms-txt": (0, 1),
    }  # fmt: skip


def leavers(rows):
    assert dict(rows) == {"bot-wall.test": "challenge", "members-only.test": "refused", "lapsed.test": "no_such_host", "for-sale.test": "parked"}  # fmt: skip


def leaders(rows):
    assert rows[0] == ("api", "ready-api.test", 100, "A")
    # Restaurants and councils have nothing to add after the tidy ones.
    ties = hosts("tidy-restaurant keen-restaurant tidy-council keen-council")
    assert {row[1] for row in rows} == {f"ready-{name}.test" for name in ECOSYSTEMS} | ties
    assert len({row[2] for row in rows}) == len(ECOSYSTEMS)


def best_fixes(rows):
    # The weightiest check that no site of the ecosystem passes.
    found = {row[0]: row[1] for row in rows}
    assert (len(found), found["council"], found["market"], found["restaurant"]) == (8, "llms-txt", "llms-txt", "markdown-negotiation")  # fmt: skip


def held_below_level_4(rows):
    # Shops lack Markdown, and apps a Content-Signal.
    assert {(row[0], row[2]) for row in rows} == {("ready-shop.test", 3), ("ready-app.test", 3)}


def coverage(rows):
    found = by_first(rows)
    assert [found[name] for name in ("homepage", "news", "shop", "api")] == [
        (31, 30, 19),
        (7, 7, 2),
        (6, 6, 1),
        (5, 5, 0),
    ]


def media_types(rows):
    assert [row for row in rows if row[0] == "ucp" and row[1] != "text/html"] == [("ucp", "application/json", 1)]


def package_shares(rows):
    # An image cannot earn 10 of the 22 parts of its supply chain's 30 points.
    found = {row[1]: row[2:] for row in rows}
    assert (found["npm"], found["oci"][:3]) == ((1, 0, 21.5, 0), (1, 13.6, 50))


def uncaptured(rows):
    assert rows == [("packages", "oci", "runtime_missing", 1)]


def adoption_of_one_sweep(rows):
    assert (len(rows), by_first(rows)["content-signals"][:2]) == (61, (18, ROBOTS_READ))


def why_not_measured(rows):
    assert {(sweep, sites) for sweep, _, sites in rows} == {("demo", 1)}
    assert len(rows) == 23


def stored_bodies(rows):
    assert [text.splitlines()[0] for _, text in rows] == [f"# {url.split('/')[2].partition(':')[0]}" for url, _ in rows]
    assert len(rows) == 5


TRUTH = {
    "queries.md": [
        *(rarest, llms_by_rank, generators, llms_without_markdown, blocking, blocking_any, blocking_by_vendor),
        *(changed_checks, leavers, leaders, best_fixes, held_below_level_4, coverage, media_types),
        *(package_shares, uncaptured),
    ],
    "store.md": [adoption_of_one_sweep, why_not_measured, stored_bodies],
}
CASES = [pair for page, checks in TRUTH.items() for pair in zip(blocks(page, "sql"), checks, strict=True)]
TUTORIAL = list(map(shlex.split, blocks("replay.md", "sh")[0].splitlines()))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The tutorial's first command makes it."""
    folder = tmp_path_factory.mktemp("documented")
    assert run_process(*TUTORIAL[0][1:], cwd=folder).returncode == 0
    packages = [package("npm", "a"), package("oci", "b", **not_run("runtime_missing"))]
    return write_sweep(folder / "tutorial-store", "packages", packages).root


@pytest.mark.parametrize(("sql", "check"), CASES, ids=[check.__name__ for _, check in CASES])
def test_a_query_gives_the_truth(demo, sql, check):
    check(query(demo, sql))


def test_no_page_has_a_query_without_a_test():
    # Their queries are in test_package_sweeps.py and test_real_endpoints.py.
    elsewhere = {"packages.md", "supply-chain.md", "endpoints.md"}
    assert {page.name for page in PAGES if "```sql" in page.read_text()} == {*TRUTH, *elsewhere}


def test_the_queries_of_the_readme(demo):
    readme = (ROOT / "README.md").read_text()
    (typed,), (in_python,) = re.findall(r'sweepmark sql "(.*)"', readme), re.findall(r'\.sql\("(.*)"\)', readme)
    assert query(demo, typed.replace("'march'", "'demo'"))[0][:3] == ("GPTBot", 16, ROBOTS_READ)
    found = query(demo, f"SELECT published FROM ({in_python}) WHERE sweep = 'demo'")
    assert found == [(24,)]


def test_the_replay_tutorial(demo, cli, tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    shutil.copytree(demo, tmp_path / demo.name)
    outputs = {}
    for program, *arguments in TUTORIAL[1:]:
        if program == "cp":
            shutil.copy(*arguments)
        else:
            outputs[arguments[0]] = cli(*arguments)
    assert {name: result.code for name, result in outputs.items()} == dict.fromkeys(
        ("rubric", "rescore", "diff", "sql"), 0
    )
    assert "llms-txt: weight 3 -> 1" in outputs["diff"].out
    # No made-up site sends the header.
    assert len(re.findall(r"\.test +fail", outputs["sql"].out)) == 46
