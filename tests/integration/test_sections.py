"""A section, such as /docs/, is a target of its own."""

import json

import pytest

from crawler.engine.settings import Limits
from orchestration.lookup import find_scan
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import read_target_list, single_target
from pipelines.reextraction import reextract
from pipelines.site.targets import stored_site
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply, page, prose, redirect
from sweepmark.service.visitor_words import why_unscored
from sweepmark.site.kind import SITES
from tests.support.few_checks import few_checks
from tests.support.harness import Swept, query, write_list
from warehouse.errors import UsageError
from warehouse.records.record import make_record
from warehouse.records.verification import verify_record
from warehouse.store.store import Store

CHECKS = ("sitemap", "sitemap-lastmod", "markdown-alternate", "markdown-negotiation", "robots-txt", "security-txt")
CHECKS += ("organization-schema",)
LANDING = page(f'<h1>Docs</h1><p>{prose(200)} More.</p><a href="/blog/2026/a/post">Blog</a><a href="use/it">Use</a>')


def urlset(*entries):
    return Reply(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>', "text/xml")


def request_for(swept, **options):
    listing = read_target_list(str(swept.store.parent / "sites.txt"), **options)
    return SweepRequest(listing, [few_checks(*CHECKS)], swept.web.network(Limits()))


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    def add(host, routes, *features):
        (site := module_web.add(f"{host}.test", f.readable_page, *features)).routes |= routes
        return site

    own = add("own", {"/docs/": LANDING, "/docs/use/it": page(prose(70))}, f.identity)
    own.routes["/docs/llms.txt"] = Reply("# Docs\n\n> All of them.\n\n- [Use](use/it)\n")
    own.routes["/docs/index.md"] = Reply("# Docs\n\nAll of them.\n", "text/markdown")
    own.routes["/docs/sitemap.xml"] = urlset(f"<url><loc>{own.origin}/docs/use/it</loc></url>")
    own.robots += ["User-agent: Claude-User", "Disallow: /docs/"]
    shared = add("shared", {"/docs": LANDING}, f.llms_txt, f.markdown)
    dated = (f"<url><loc>{shared.origin}/docs-{n}</loc><lastmod>2026-01-01</lastmod></url>" for n in range(2100))
    shared.routes["/sitemap.xml"] = urlset(*dated, f"<url><loc>{shared.origin}/docs/last</loc></url>")
    add("unlisted", {"/docs/": LANDING}, f.robots_and_sitemap)
    moved = {"/docs/": redirect("/en/docs/intro"), "/en/docs/intro": LANDING}
    add("moved", moved | {"/en/docs/intro.md": own.routes["/docs/index.md"]})
    add("up", {"/docs/": redirect("/")})
    everywhere = add("everywhere", {})
    everywhere.routes[ANY_PATH] = everywhere.homepage()
    add("missing", {})
    add("no-index", {"/docs/": Reply(status=403)})
    add("walled", {"/docs/": Reply(status=403), ANY_PATH: Reply(status=403)})
    folder = tmp_path_factory.mktemp("sections")
    write_list(folder, [own.origin, *(f"{site.origin}/docs" for site in module_web.sites.values())])
    result = Swept(folder / "store", module_web, few_checks(*CHECKS))
    run_sweep(Store.open_or_create(result.store), "test", request_for(result, keep_paths=True), publish=False)
    return result


def scan_of(swept, host, path):
    return find_scan(Store(swept.store), swept.web.sites[f"{host}.test"].origin + path)


def observed(swept, host, path="/docs/"):
    return dict(
        query(
            swept.store,
            "SELECT check_id, observed FROM outcomes WHERE scan_id = ?",
            scan_of(swept, host, path)["scan_id"],
        )
    )


@pytest.mark.parametrize(
    ("typed", "target_id"),
    [
        ("https://Example.com/docs", "example.com/docs/"),
        ("example.com/docs/index.html?utm=1#top", "example.com/docs/"),
        ("http://example.com:8080/a/../v1.2", "http://example.com:8080/v1.2/"),
        ("https://example.com/Handbücher as b/", "example.com/Handb%C3%BCcher%20as%20b/"),
        ("https://example.com/index.php?p=1", "example.com"),
        ("example.com?a=/b", "example.com"),
    ],
)
def test_a_section_has_one_name(typed, target_id):
    (row,) = single_target(typed, keep_path=True).targets.to_pylist()
    assert row["target_id"] == stored_site(row).id == target_id


def test_a_path_that_was_dropped_when_the_scan_was_stored_stays_dropped():
    site = stored_site({"target": "https://example.com/docs/", "target_id": "example.com"})
    assert (site.section, site.id) == ("/", "example.com")


def test_a_section_is_scored_by_its_own_files_and_the_origins_well_known_ones(swept):
    section, whole = observed(swept, "own"), observed(swept, "own", "/")
    for check in ("llms-txt", "markdown-alternate", "sitemap"):
        assert (section[check], whole[check]) == ("pass", "fail")
    assert section["security-txt"] == section["robots-txt"] == "pass"
    assert (section["agent-access"], whole["agent-access"]) == ("warn", "pass")
    assert (section["organization-schema"], whole["organization-schema"]) == ("fail", "pass")
    assert "/blog/2026/a/post" not in swept.paths("own.test")


def test_the_origins_files_stand_in_only_where_they_cover_the_section(swept):
    shared = observed(swept, "shared")
    assert (shared["llms-txt"], shared["sitemap"]) == ("pass", "pass")
    assert shared["markdown-alternate"] == shared["markdown-negotiation"] == shared["sitemap-lastmod"] == "fail"
    assert observed(swept, "unlisted")["sitemap"] == "fail"
    assert observed(swept, "moved")["markdown-alternate"] == "pass"


def test_the_homepage_is_never_scored_as_a_section(swept):
    reasons = {host: swept.scores[f"{host}.test"].blocked_reason for host in ("up", "everywhere", "missing", "moved")}
    assert reasons == {"up": "no_section", "everywhere": "no_section", "missing": "no_homepage", "moved": None}


def test_a_folder_without_a_page_is_no_refusal_and_its_record_names_the_path(swept):
    record = make_record(Store(swept.store), scan_of(swept, "no-index", "/docs/"), swept.rubric)
    assert (record["blockedReason"], swept.scores["walled.test"].blocked_reason) == ("no_homepage", "refused")
    assert why_unscored(record).startswith("The page /docs/ answered 403. A section needs a page at its own address.")
    assert verify_record(json.dumps(record).encode(), "record", swept.rubric).result == "intact"


def test_its_record_says_what_was_scanned_and_cannot_pass_for_the_origins(swept):
    record = make_record(Store(swept.store), scan_of(swept, "unlisted", "/docs/"), swept.rubric)
    assert (record["host"], record["section"]) == ("unlisted.test", "/docs/")
    (llms,) = (check for check in record["checks"] if check["id"] == "llms-txt")
    assert llms["fix"].startswith("Publish /docs/llms.txt") and llms["snippetUse"]["path"] == "/docs/llms.txt"
    assert verify_record(json.dumps(record).encode(), "record", swept.rubric).result == "intact"
    for forged in ({"section": None}, {"section": "/api/"}, {"host": "unlisted.t", "section": "est/docs/"}):
        assert not verify_record(json.dumps(record | forged).encode(), "record").fingerprint_matches


def test_a_name_never_finds_a_section_and_each_section_counts(swept):
    store = Store(swept.store)
    assert find_scan(store, "own.test")["target_id"] == scan_of(swept, "own", "/other/")["target_id"]
    assert "/" not in find_scan(store, "own.test")["target_id"]
    with pytest.raises(UsageError, match="no scan"):
        find_scan(store, "shared.test")
    assert query(swept.store, "SELECT standing FROM census WHERE host = 'own.test'") == [("scored",), ("scored",)]


def test_a_list_drops_paths_unless_told_and_a_sweep_holds_to_that(swept):
    request = request_for(swept)
    assert not any("/" in each for each in request.listing.targets["target_id"].to_pylist())
    with pytest.raises(UsageError, match="--keep-paths"):
        run_sweep(Store(swept.store), "test", request)


def test_sections_replay_from_the_store(swept):
    facts, visits = query(swept.store, "FROM site_facts ORDER BY scan_id"), len(swept.web.visits)
    reextract(Store(swept.store).sweep("test"), SITES, lambda _: None, everything=True)
    assert (query(swept.store, "FROM site_facts ORDER BY scan_id"), len(swept.web.visits)) == (facts, visits)
