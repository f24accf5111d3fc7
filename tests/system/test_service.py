"""The service as `sweepmark serve` runs it, used by programs and in Chromium."""

import asyncio
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import aiohttp
import httpx
import jsonschema
import mcp
import pytest

from crawler.engine.settings import Limits, NetworkSettings
from orchestration.planning import SweepRequest
from orchestration.single_scans import scan_one
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import list_of_rows, single_target
from pipelines.site.targets import name_site, preview_target
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply, page, prose, redirect
from sweepmark.service.scanning import ScanLimits
from tests.support.chromium import chromium_page
from tests.support.harness import CORPUS, ROOT, needs_corpus, network_flags, program, sweep
from tests.support.package_builders import npm_tarball, server_source
from tests.support.registries import Registries
from tests.support.served import AS_BROWSER, eventually, served_by_command, served_in_thread
from tests.support.site_changes import robots
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store

MARKUP = "<img src=x onerror=alert(1)></td><h1>{{7*7}}</h1><b>"
BROKEN_SITEMAP = """<?xml version="1.0"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://broken.test/?a=1&b=2</loc></url>
</urlset>
"""
NOT_ALLOWED = "127.0.0.2"
ISSUED = ROOT / "tests" / "golden" / "issued"


class SevenHoursAgo(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(UTC) - timedelta(hours=7)


def owners_sites(web):
    clocks = web.add("clocks.test", f.readable_page, f.robots_and_sitemap)
    broken = web.add("broken.test", f.readable_page, f.robots_and_sitemap)
    broken.routes["/sitemap.xml"] = Reply(BROKEN_SITEMAP, "application/xml", headers=[("X-Made-By", MARKUP)])
    web.add("shy.test", robots("User-agent: *", "Disallow: /"))
    for name, landing in (("bare", "www.bare"), ("moving", "www.new-name")):
        web.add(f"{name}.test").routes[ANY_PATH] = redirect(web.add(f"{landing}.test", f.readable_page).origin)
        web.sites[f"{name}.test"].routes["/"] = web.sites[f"{name}.test"].routes[ANY_PATH]
    web.add("inside.test").address = NOT_ALLOWED
    names = ("broken", "shy", "bare", "moving", "inside")
    listed = [f"{clocks.origin}/about/team", f"http://clocks.test:{web.http_port}"]
    namings = list(map(name_site, [*listed, *(web.sites[f"{name}.test"].origin for name in names)]))
    staging = web.add("staging.test", f.readable_page)
    staging.routes["/docs/"] = page(f"<h1>Docs</h1><p>{prose(200)}</p>")
    namings.append(preview_target(f"{staging.origin}/docs/", "https://live.test").naming)
    return list_of_rows(None, "", [each._asdict() | {"line": n, "labels": {}} for n, each in enumerate(namings, 1)])


@pytest.fixture(scope="module")
def closed_off(module_web):
    """A server at an address that the service is not allowed to reach."""
    with socket.create_server((NOT_ALLOWED, module_web.https_port)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def served(module_web, closed_off, tmp_path_factory):
    web, folder = module_web, tmp_path_factory.mktemp("served")
    marked = web.add("marked.test", f.readable_page)
    marked.head[0] = f"<title>{MARKUP}</title>"
    old = web.add("old.test", f.readable_page)
    web.add("closed.test").routes["/"] = Reply(status=403)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crawler.site.spider.datetime", SevenHoursAgo)
        probes = current_rubric().of.probes
        patch.setitem(probes, "llms", replace(probes["llms"], read=lambda site: 1 / 0))
        rows = [f"url,ecosystem,{MARKUP}", f"{marked.origin},{MARKUP},{MARKUP}", f"{old.origin},plain,"]
        sweep(web, folder, rows, name="march")
    sweep(web, folder, [web.sites["closed.test"].origin], name="refused")
    request = SweepRequest(owners_sites(web), [current_rubric()], web.network(Limits()))
    run_sweep(Store(folder / "store"), "owners", request, publish=False)

    async def proxy(request):
        asked = {"headers": request.headers, "data": await request.read() or None}
        async with (
            aiohttp.ClientSession() as session,
            session.request(request.method, origin + request.raw_path, **asked) as answer,
        ):
            return aiohttp.web.Response(status=answer.status, headers=answer.headers, body=await answer.read())

    front = web.add("sweepmark.test")
    front.routes |= {"/": proxy, ANY_PATH: proxy}
    flags = ["--url", front.origin, "--publish", "*", "--contact", "operator@sweepmark.test", *network_flags(web)]
    with served_by_command(folder / "store", *flags) as client:
        origin = str(client.base_url).rstrip("/")
        yield SimpleNamespace(client=client, origin=origin, web=web, store=folder / "store")


@pytest.fixture(scope="module")
def browser():
    with chromium_page("127.0.0.1", "other.test", "rebound.test") as opened:
        yield opened
        assert opened.outside == []


def text_of(browser, served, path):
    browser.goto(served.origin + path)
    return browser.locator("main").text_content()


def search(browser, served, text="", **filters):
    browser.goto(f"{served.origin}/targets")
    browser.get_by_label("Name or ecosystem").fill(text)
    for label, choice in filters.items():
        browser.get_by_label(label).select_option(label=choice)
    press(browser, "Search")
    return [re.sub(r":\d+$", "", name) for name in browser.locator("tbody th").all_inner_texts()]


def press(browser, name):
    with browser.expect_navigation():
        browser.get_by_role("button", name=name, exact=True).click()


def ask_for(browser, origin, target):
    browser.goto(origin)
    browser.fill("[name=target]", target)
    press(browser, "Scan")


def with_mcp_client(served, use):
    """In another thread, since Playwright keeps an event loop running in this one."""

    async def run():
        async with mcp.Client(f"{served.origin}/mcp") as client:
            return await use(client)

    with ThreadPoolExecutor() as aside:
        return aside.submit(asyncio.run, run()).result()


def test_scan_evidence_and_rescan_in_chromium(served, browser):
    site = served.web.add("visited.test", f.readable_page, f.robots_and_sitemap)
    browser.goto(served.origin)
    browser.get_by_label("Site", exact=True).and_(browser.locator("input")).fill(f" {site.origin.upper()}/ ")
    browser.get_by_label("Profile").select_option("public")
    browser.get_by_role("button", name="Scan").click()
    browser.wait_for_url("**/targets/visited.test:*")
    assert re.match(r"Measured (just now|\d minutes? ago)", browser.inner_text(".dateline"))
    # By the rubric's table of worth, no check that this site fails carries more under this profile.
    assert re.match(r"\+9\.7\s+Publish /llms\.txt", browser.locator(".fixes li").first.inner_text())
    evidence = browser.get_by_text(f"GET {site.origin}/llms.txt -> 404").first
    assert not evidence.is_visible()
    browser.click("#llms-txt summary")
    assert evidence.is_visible()

    f.llms_txt(site)
    browser.get_by_role("button", name="Re-scan now").click()
    browser.wait_for_selector(".history tbody tr:nth-child(2)")
    assert browser.inner_text("#llms-txt summary").startswith("pass")
    later, earlier = (row.split("\t") for row in browser.locator(".history tbody tr").all_inner_texts())
    assert float(later[1]) > float(earlier[1]) + 9.6
    assert later[3] == earlier[3] == "public"
    assert (
        browser.inner_text("main h2")
        == f"Up {float(later[1]) - float(earlier[1]):.1f} points, from {earlier[1]} to {later[1]}"
    )
    assert re.match(r"llms-txt\s+got better: fail → pass", browser.inner_text(".moved li"))
    assert browser.locator(".change").bounding_box()["y"] < browser.locator(".stats").bounding_box()["y"]
    browser.click(".history tbody tr:nth-child(2) a")
    browser.get_by_role("link", name="later scan").wait_for()
    assert browser.inner_text("#llms-txt summary").startswith("fail")


def test_a_section_is_scanned_and_its_fixes_have_snippets(served, browser):
    site = served.web.add("manual.test", f.readable_page)
    site.routes["/docs/"] = page(f"<h1>Docs</h1><p>{prose(200)}</p>", "<title>The &lt;b&gt;manual</title>")
    ask_for(browser, served.origin, f"{site.origin}/docs?key=s3cret")
    browser.wait_for_url("**/targets/manual.test:*")
    assert browser.inner_text("h1") == f"{site.origin.removeprefix('https://')}/docs/"
    assert "the section /docs/" in browser.inner_text(".scope")
    assert browser.input_value("[name=target]") == f"{site.origin}/docs/"
    fix = browser.locator(".fixes li", has_text="Publish /docs/llms.txt")
    fix.get_by_text("What to add").click()
    record = served.client.get("/record", params={"target": f"{site.origin}/docs/"}).json()
    assert record["target"] == f"{site.origin}/docs"
    (llms,) = (check for check in record["checks"] if check["id"] == "llms-txt")
    assert (fix.locator("pre").inner_text(), "manual" in llms["snippet"]) == (llms["snippet"], True)
    assert served.client.get("/record", params={"target": site.origin}).status_code == 404


def test_a_section_that_has_no_scan_does_not_show_its_sites_score(served, browser):
    assert "No scan of broken.test/docs/" in text_of(browser, served, "/targets/broken.test/docs/")
    assert browser.input_value("[name=target]") == "broken.test/docs/"
    assert browser.inner_text("tbody th").startswith("broken.test")
    assert "not scanned" in served.client.get("/badge.svg?target=broken.test/docs/").text
    assert served.client.get("/record?target=broken.test/docs/").json()["section"] is None


def test_a_rescan_is_of_the_same_target_and_a_preview_has_none(served, browser):
    # The list named a page of this site, and the sweep dropped the path.
    origin = served.web.sites["clocks.test"].origin
    browser.goto(f"{served.origin}/targets/{origin}")
    assert browser.input_value("[name=target]") == f"{origin}/"
    assert len(search(browser, served, "staging")) == 1
    browser.click("tbody a")
    assert "stood in for https://live.test" in browser.inner_text(".notice.scope")
    assert browser.locator("form").count() == 0
    assert served.client.get("/record?target=live.test").status_code == 404


def test_another_sites_page_cannot_set_off_a_scan(served, browser):
    victim, scan = served.web.add("victim.test"), f"{served.origin}/scan"
    other = served.web.add("other.test", scheme="http")
    other.routes["/"] = page(
        f'<form method="post" action="{served.origin}/queue"><input name="target" value="{victim.origin}"><button>Go</button></form>'
        f'<img src="{scan}?target={victim.origin}"><img src="{served.origin}/queue?target={victim.origin}">'
        f'<iframe src="{served.origin}/targets/{victim.origin}"></iframe>'
    )
    post = """([url, target, mode]) => fetch(url, {method: "POST", mode, body: JSON.stringify({target}),
        headers: {"Content-Type": "application/json"}}).then(answer => answer.status, () => "refused")"""
    browser.goto(other.origin)
    assert browser.frames[1].locator("form").count() == 0
    assert browser.evaluate(post, [scan, victim.origin, "cors"]) == "refused"
    with browser.expect_response(scan) as unreadable:
        browser.evaluate(post, [scan, victim.origin, "no-cors"])
    with browser.expect_response(f"{served.origin}/queue") as form:
        browser.click("button")
    assert (unreadable.value.status, form.value.status) == (403, 403)

    rebound = served.origin.replace("127.0.0.1", "rebound.test")
    assert browser.goto(f"{rebound}/targets").status == 421
    as_rebound = {"Host": rebound.removeprefix("http://"), "Origin": rebound, "Sec-Fetch-Site": "same-origin"}
    assert served.client.post("/scan", json={"target": victim.origin}, headers=as_rebound).status_code == 421
    # Browsers of old name no origin.
    assert served.client.post("/queue", data={"target": victim.origin}).status_code == 403
    assert served.client.post("/scan", content=json.dumps({"target": victim.origin})).status_code == 400
    assert served.client.get("/health").json()["queuedScans"] == 0
    assert not [visit for visit in served.web.visits if visit.host == victim.host]


def test_a_site_at_a_private_address_is_scanned_each_time_and_its_record_verifies(served):
    client, site = served.client, served.web.sites["old.test"]
    stale = client.get("/record", params={"target": "OLD.test"}).json()
    first, again = (client.post("/scan", json={"target": site.origin}) for _ in range(2))
    assert [each.headers["Sweepmark-Reused"] for each in (first, again)] == ["false", "false"]
    record = again.json()
    assert record == client.get("/record", params={"target": site.origin}).json() != stale
    assert client.get("/record", params={"target": site.origin, "sweep": "march"}).json() == stale
    assert "no scan in that sweep" in client.get("/record", params={"target": site.origin, "sweep": "may"}).text
    assert set(client.get("/openapi.json").json()["components"]["schemas"]["Record"]["required"]) <= set(record)

    def verified(**changes):
        answer = client.post("/verify", json=record | changes).json()
        return answer["result"], answer["fingerprintMatches"], [each["field"] for each in answer["disagreements"]]

    assert verified() == ("intact", True, [])
    assert verified(score=99.9) == ("tampered", True, ["score"])
    assert [verified(rubric=version)[:2] for version in ("0.6", "0.01")] == [("tampered", False), ("unverified", False)]
    assert client.post("/verify", content=json.dumps(record, indent=1).encode("utf-16")).json()["result"] == "intact"


def test_a_scan_sits_behind_the_address_guard(served, closed_off):
    site = served.web.add("private.test")
    site.address = NOT_ALLOWED
    record = served.client.post("/scan", json={"target": site.origin}).json()
    assert (record["score"], record["blockedReason"], record["requestCount"]) == (None, "address_refused", 0)
    with pytest.raises(BlockingIOError):
        closed_off.accept()


def test_it_scans_itself_and_gets_an_a(served):
    # The first page of a check is slow, and on a busy machine the scan would time out on it.
    served.client.get("/checks/package/malware")
    record = served.client.post("/scan", json={"target": served.web.sites["sweepmark.test"].origin}).json()
    assert (record["grade"], record["profile"]) == ("A", "developer")
    # It has none of these things, and no date for its pages, so it must not claim them.
    untrue = {"a2a-card", "oauth-discovery", "web-bot-auth", "sandbox-environment", "dns-aid"}
    lacking = {check["id"] for check in record["checks"] if check["counted"] and check["status"] != "pass"}
    assert lacking == untrue | {"organization-schema", "sitemap-lastmod"}


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"target": "pkg:npm/left-pad"}, "only sites"),
        ({"target": "./server.tgz"}, "only sites"),
        ({"target": "http://old.test/server.mcpb"}, "only sites"),
        ({"target": "file:///notes.txt"}, "not a valid host name"),
        ({"target": "not a site"}, "not a valid host name"),
        ({"target": "\ud800.test"}, "target"),
        ({"target": "old.test", "profile": "retial"}, "did you mean retail"),
        ({"target": "old.test", "frsh": True}, "frsh"),
        ({}, "target"),
    ],
)
def test_a_wrong_request_is_told_why(served, body, named):
    answer = served.client.post("/scan", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert (answer.status_code, named in answer.json()["detail"]) == (400, True)


def test_verify_refuses_what_is_no_record(served):
    assert "no scan record" in served.client.post("/verify", json={"payloadType": "x"}).json()["detail"]
    assert served.client.post("/verify", content=b"[" * 100_000).status_code == 400
    assert served.client.post("/verify", content=b" " * (2 * 2**20 + 1)).status_code == 413


def test_health_names_the_check_that_raised(served):
    health = served.client.get("/health").json()
    assert health["status"] == "degraded"
    assert [(each["rubric"], each["check"], each["scans"]) for each in health["internalErrors"]] == [
        ("site@0.8", "llms-txt", 2)
    ]


def test_the_rubric_is_served_with_its_changes_and_a_page_for_each_check(served):
    client = served.client
    site, package = (client.get("/rubric.json", params={"kind": kind}).json() for kind in ("site", "package"))
    assert (site["version"], len(site["checks"]), site["tiers"]["essential"]) == ("0.8", 61, 80)
    assert [each["rubric"] for each in site["changes"]] == ["site@0.8", "site@0.6"]
    assert package["dimensions"]["supply-chain"] == 30
    for rubric in (site, package):
        method = client.get("/methodology", params={"kind": rubric["kind"]}).text
        for name in rubric["checks"]:
            path = f"/checks/{rubric['kind']}/{name}"
            assert f'href="{path}"' in method
            assert f"<h1>{name}</h1>" in client.get(path).text
    assert client.get("/checks/package/llms-txt").status_code == 404


def test_the_list_is_searched_as_text(served):
    def found(text, **more):
        answer = served.client.get("/targets", params={"q": text, **more})
        assert answer.status_code == 200
        return re.findall(r'href="/targets/([a-z]+)\.test', answer.text)

    assert found(" MARKED ") == found(MARKUP) == found(f"{served.web.sites['marked.test'].origin}/about") == ["marked"]
    assert found("d.test:", order="name")[:3] == ["closed", "marked", "old"]
    assert found("d.test:", order="best")[-1] == found("d.test:", order="worst")[-1] == "closed"
    assert (
        found("%") == found("' OR true --") == found("\0") == found("old", kind="package") == found("old", page=2) == []
    )


def test_markup_stays_text_and_pages_fit_a_phone(served, browser):
    browser.set_viewport_size({"width": 360, "height": 740})
    marked = ("/targets/marked.test", f"/targets/{MARKUP}", "/targets/broken.test")
    for path in (
        *marked,
        "/",
        "/verify",
        "/targets",
        "/docs",
        "/reports",
        "/methodology",
        "/checks/site/mcp-card",
        "/targets/closed.test",
    ):
        assert (MARKUP in text_of(browser, served, path)) == (path in marked), path
        browser.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert (browser.locator("img").count(), browser.locator("h1").count()) == (0, 1), path
        assert browser.evaluate("document.documentElement.scrollWidth") == 360, path
    assert "Not measured, so there is no score. The homepage answered 403" in browser.inner_text("main")
    assert "7 hours ago" in text_of(browser, served, "/targets?q=marked")
    assert MARKUP[:30] in browser.text_content("table")
    assert "no scan of this target" in text_of(browser, served, "/targets/unknown.test")
    assert browser.input_value("[name=target]") == "unknown.test"


def test_a_package_is_shown_but_never_scanned(served, browser):
    program("bwrap"), program("node")
    tool = {"name": "note", "description": MARKUP, "inputSchema": {"type": "object"}}
    with Registries() as registries:
        registries.add_npm(npm_tarball("@made-up/notes", source=server_source(tools=[tool])))
        network = NetworkSettings(nameserver=served.web.network(Limits()).nameserver, kinds=(registries.settings(),))
        request = SweepRequest(single_target("pkg:npm/@made-up/notes"), [current_rubric("package")], network)
        # Playwright keeps an event loop running in this thread.
        with ThreadPoolExecutor() as aside:
            aside.submit(run_sweep, Store(served.store), "notes", request).result()
    record = eventually(
        lambda: (answer := served.client.get("/record?target=pkg:npm/@made-up/notes")).is_success and answer
    )
    assert served.client.post("/verify", content=record.content).json()["result"] == "intact"
    for text in ("@made-up", "pkg:npm/@made-up/notes@1.0.0", "made_up"):
        assert search(browser, served, text, Kind="packages") == ["pkg:npm/@made-up/notes"]
    browser.get_by_role("link", name="pkg:npm/@made-up/notes").click()
    browser.wait_for_url("**/targets/pkg*")
    assert browser.text_content("#tools + p + div td") == MARKUP
    assert "Ceiling" in browser.inner_text(".stats")
    assert (browser.locator("form").count(), browser.locator("img").count()) == (0, 0)
    assert "scans no package" in text_of(browser, served, "/targets/pkg:npm/unknown")
    assert served.client.get("/reports/notes/profile/").status_code == 404


def test_reports_are_served_with_their_data(served, browser):
    def built(path):
        return eventually(lambda: (answer := served.client.get(path, headers=AS_BROWSER)).status_code != 202 and answer)

    assert built("/reports/march/ecosystem/").status_code == 200
    browser.goto(f"{served.origin}/reports")
    browser.get_by_role("link", name="march").click()
    browser.wait_for_selector("svg", state="attached")
    assert browser.locator("img").count() == 0
    table = served.client.get(browser.evaluate("""document.querySelector("a[href$='.csv']").href"""))
    assert (table.status_code, table.headers["Content-Type"]) == (200, "text/csv; charset=utf-8")
    assert "refused" in built("/reports/refused/ecosystem/").text
    for path in ("march/ecosystem/%2e%2e/store.json", "march/score;--/", "april/ecosystem/"):
        assert built(f"/reports/{path}").status_code == 404


def test_the_homepage_is_negotiated_and_validated(served):
    def kind(accept):
        return served.client.get("/", headers={"Accept": accept}).headers["Content-Type"].partition(";")[0]

    assert kind("text/markdown") == kind("text/html;q=0.5, Text/Markdown") == "text/markdown"
    assert kind("*/*") == kind("text/markdown;q=0") == kind("text/markdown; q=0.4, text/html") == "text/html"
    head = served.client.head("/.well-known/api-catalog")
    assert (head.status_code, head.content, head.links["api-catalog"]["url"]) == (200, b"", "/.well-known/api-catalog")
    assert (
        served.client.get("/.well-known/api-catalog", headers={"If-None-Match": head.headers["ETag"]}).status_code
        == 304
    )


def test_a_failed_check_shows_the_response_and_the_line_at_fault(served, browser):
    browser.goto(f"{served.origin}/targets/broken.test")
    browser.click("#sitemap summary")
    shown = browser.locator("#sitemap .response").first
    assert "content-type: application/xml" in shown.inner_text().lower()
    assert shown.locator(".excerpt > *").all_inner_texts() == BROKEN_SITEMAP.splitlines()
    assert shown.locator("mark").inner_text() == BROKEN_SITEMAP.splitlines()[2]
    assert "Line 3, column" in shown.inner_text()


def test_a_refusal_says_how_to_let_the_scanner_in_and_names_no_flag(served, browser):
    pages = {name: text_of(browser, served, f"/targets/{name}.test") for name in ("closed", "shy", "inside")}
    for name in ("closed", "shy"):
        assert re.search(r"User-Agent: sweepmark/\S+ \(\+operator@sweepmark.test\)", pages[name])
    assert 'http.user_agent contains "sweepmark/"' in pages["closed"]
    assert "User-agent: sweepmark\nAllow: /" in pages["shy"]
    assert "Disallow: /" in pages["shy"]
    assert "at a private address" in pages["inside"]
    assert re.findall(r"\s--[a-z]\S+", "".join(pages.values())) == []


def test_two_targets_on_one_host_show_each_other_and_one_url_is_singular(served, browser):
    secure, plain = f"clocks.test:{served.web.https_port}", f"http://clocks.test:{served.web.http_port}"
    text = text_of(browser, served, f"/targets/{secure}")
    assert browser.inner_text("#sitemap .seen").startswith("1 URL was read")
    assert re.findall(r"(?<![\d.])1 (?:URLs|items|pages|are)", text) == []
    for other in (plain, secure):
        browser.locator(".related").get_by_role("link", name=other, exact=True).click()
        browser.get_by_role("heading", name=other, exact=True).wait_for()


def test_search_finds_where_a_site_lands_and_filters(served, browser):
    assert search(browser, served, "www.bare.test") == ["bare.test"]
    assert search(browser, served, "https://www.new_name.test/") == ["moving.test"]
    unmeasured = search(browser, served, Grade="not measured")
    assert ({"closed.test", "shy.test"} <= set(unmeasured), "broken.test" in unmeasured) == (True, False)
    record = served.client.get("/record?target=broken.test").json()
    assert search(browser, served, "broken", Grade=record["grade"], Profile=record["profile"]) == ["broken.test"]
    assert search(browser, served, "broken", Grade="A") == search(browser, served, "broken", Profile="retail") == []


def test_a_mistyped_address_stays_in_the_form_and_a_final_slash_is_dropped(served, browser):
    ask_for(browser, served.origin, f"exa mple.test{MARKUP}")
    assert "is not a valid host name" in browser.get_by_role("alert").inner_text()
    assert browser.input_value("[name=target]") == f"exa mple.test{MARKUP}"
    for path, heading in {"/reports/": "Reports", "/docs/": "The API", "/targets/?q=shy": "Targets"}.items():
        assert browser.goto(served.origin + path).status == 200
        assert (browser.inner_text("h1"), browser.url) == (heading, served.origin + re.sub(r"/(?=\?|$)", "", path))


def test_the_verify_page_takes_a_record_a_verdict_or_a_fingerprint(served, browser):
    def verified(text="", **files):
        browser.goto(f"{served.origin}/verify")
        browser.fill("textarea", text)
        for name, path in files.items():
            browser.set_input_files(f"[name={name}]", path)
        press(browser, "Verify")
        return browser.inner_text("[role=status], [role=alert]")

    record = served.client.get("/record?target=broken.test").json()
    browser.goto(f"{served.origin}/targets/broken.test")
    browser.get_by_role("link", name="verify", exact=True).click()
    assert browser.inner_text("[role=status] h2") == "The record is intact"
    assert "broken.test" in verified(f" {record['fingerprint'].upper()}\n")
    assert "broken.test" in verified(f"Fingerprint `{record['fingerprint']}`.")
    assert search(browser, served, record["fingerprint"]) == ["broken.test"]
    assert "shows no scan with that" in verified("0" * 64)
    assert re.search(r"altered.*score\s+99.9", verified(json.dumps(record | {"score": 99.9})), re.DOTALL)
    assert re.search("intact, under an older.*no scan with its", verified(file=ISSUED / "site-record.json"), re.DOTALL)
    assert "64 characters" in verified(record["fingerprint"][:12])

    trust, failed = ISSUED / "trust.json", (ISSUED / "fail.json").read_text()
    assert "The signature is valid, and the verdict is fail" in verified(failed, trust=trust)
    assert "the signer's trust.json" in verified(failed)
    forged = json.loads(failed) | {"payload": json.loads((ISSUED / "pass.json").read_text())["payload"]}
    assert "The verdict is rejected" in verified(json.dumps(forged), trust=trust)


def test_the_badge_is_an_image_of_the_score(served, browser):
    record = served.client.get("/record?target=broken.test").json()
    score = f"{record['score']:.1f} {record['grade']}"
    for target, value in {"broken.test": score, "shy.test": "not measured", "<b>.test": "not scanned"}.items():
        assert browser.goto(f"{served.origin}/badge.svg?target={target}").headers["content-type"] == "image/svg+xml"
        assert browser.locator("text").all_text_contents() == ["sweepmark", value]


def test_slow_sites_hold_up_no_one_and_a_restart_loses_no_scan(served, browser, monkeypatch):
    web, store = served.web, Store(served.store)
    slow = [web.add(f"slow-{n}.test", f.readable_page, robots("User-agent: *", "Crawl-delay: 10")) for n in range(6)]
    network, before = web.network(Limits()), store.sweep_names()
    monkeypatch.setattr("orchestration.reuse.is_public", lambda _: True)
    with ThreadPoolExecutor() as aside:
        with served_in_thread(store, network, ScanLimits()) as client:
            origin = str(client.base_url).rstrip("/")
            ask_for(browser, origin, web.sites["broken.test"].origin)
            assert "was not scanned again" in browser.inner_text(".dateline")
            assert browser.locator(".dateline").get_by_role("button", name="Re-scan now").is_visible()

            for site in slow[:5]:
                ask_for(browser, origin, site.origin)
            waiting = browser.url
            assert "number 1 in the queue" in browser.inner_text("main")
            browser.goto("about:blank")
            asked = {"json": {"target": slow[5].origin}, "headers": {"X-Forwarded-For": "192.0.2.1"}}
            in_flight = aside.submit(httpx.post, f"{origin}/scan", **asked, timeout=300, trust_env=False)
            eventually(lambda: slow[5].host in {visit.host for visit in web.visits})
            # Another visitor's scan has begun, while the first visitor's four run and the fifth still waits.
            assert "number 1 in the queue" in client.get(waiting).text
            assert client.get("/health").json()["queuedScans"] == 6
        answer = in_flight.result()
    assert (answer.status_code, "interrupted" in answer.json()["detail"]) == (503, True)
    assert sum(each.scans() == 0 for each in map(store.folder, store.sweep_names())) == 0
    assert len(store.sweep_names()) <= len(before)

    with served_in_thread(store, network, ScanLimits(), port=client.base_url.port):
        browser.goto(waiting)
        assert browser.inner_text("h1") == "The scan was interrupted"
        assert browser.input_value("[name=target]") == slow[4].origin
        assert browser.get_by_role("button", name="Scan again").is_visible()
        finished = served.client.get("/record?target=visited.test").json()
        browser.goto(f"{origin}/queue/{finished['sweep']}?target={finished['target']}")
        assert browser.url.endswith(f"?sweep={finished['sweep']}")
        browser.goto("about:blank")


def test_the_mcp_tools_scan_and_read(served):
    site = served.web.sites["broken.test"]
    f.robots_and_sitemap(site)

    async def use(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        scanned = await call("scan_site", target=site.origin)
        assert (scanned["scoreChange"] > 0, scanned["moved"]["sitemap"].endswith("-> pass")) == (True, True)
        record = await call("get_record", target="broken.test")
        assert record == served.client.get("/record?target=broken.test").json()
        listed = await call("list_fixes", target="broken.test", limit=7)
        assert (len(listed["fixes"]), listed["fixes"][:5], listed["score"]) == (7, scanned["fixes"], record["score"])
        assert "private address" in (await call("list_fixes", target="inside.test"))["notMeasured"]
        assert "only sites" in await call("scan_site", target="pkg:npm/left-pad")
        assert "not a valid host name" in await call("scan_site", target="not a site")
        assert "call scan_site" in await call("get_record", target="nowhere.test")
        assert "call scan_site" in await call("list_fixes", target="broken.test/docs/")

        # Of the two sites of that sweep, neither blocks a crawler.
        (row,) = (await call("get_census_figure", figure="crawler_blocking", name="gptbot", sweep="march"))["rows"]
        assert (row["crawler"], row["sites"], row["blocked"]) == ("GPTBot", 2, 0)
        assert "no such crawler" in await call(
            "get_census_figure", figure="crawler_blocking", name="' OR true --", sweep="march"
        )
        assert "no such sweep" in await call("get_census_figure", figure="adoption", sweep=scanned["sweep"])
        assert "adoption" in await call("get_census_figure", figure="bodies")

    with_mcp_client(served, use)


def test_the_endpoint_rubric_rates_the_mcp_server_high(served, tmp_path, uncommented_warehouse):
    endpoint, rubric = f"mcp+{served.web.sites['sweepmark.test'].origin}/mcp", current_rubric("endpoint")
    request = SweepRequest(single_target(endpoint), [rubric], served.web.network(Limits()))
    # Stability takes an earlier capture, so only a second scan can reach the band.
    with ThreadPoolExecutor() as aside:
        aside.submit(run_sweep, Store.open_or_create(tmp_path), "earlier", request, publish=False).result()
        record, _ = aside.submit(scan_one, Store(tmp_path), request, fresh=False).result()
    assert (record["grade"], record["score"], len(record["tools"])) == ("high", record["ceiling"], 4)
    passed = {check["id"] for check in record["checks"] if check["status"] == "pass"}
    assert {"server-card", "origin-validation", "protocol-conformance", "surface-stability"} <= passed


@needs_corpus
def test_the_mcp_card_follows_the_schema(served):
    schema = json.loads((CORPUS / "mcp-card" / "_schema" / "schema.json").read_text())
    jsonschema.validate(served.client.get("/mcp/server-card").json(), schema | {"$ref": "#/$defs/ServerCard"})
