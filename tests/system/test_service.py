"""The service as `sweepmark serve` runs it, used by programs and in Chromium."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import aiohttp
import pytest

from crawler.engine.settings import Limits, NetworkSettings
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import single_target
from pipelines.site import survey
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply, page
from tests.support.chromium import chromium_page
from tests.support.harness import network_flags, program, sweep
from tests.support.package_builders import npm_tarball, server_source
from tests.support.registries import Registries
from tests.support.served import AS_BROWSER, eventually, served_by_command
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store

MARKUP = "<img src=x onerror=alert(1)></td><h1>{{7*7}}</h1><b>"


class SevenHoursAgo(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(UTC) - timedelta(hours=7)


@pytest.fixture(scope="module")
def served(module_web, tmp_path_factory):
    web, folder = module_web, tmp_path_factory.mktemp("served")
    marked = web.add("marked.test", f.readable_page)
    marked.head[0] = f"<title>{MARKUP}</title>"
    old = web.add("old.test", f.readable_page)
    web.add("closed.test").routes["/"] = Reply(status=403)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crawler.site.spider.datetime", SevenHoursAgo)
        patch.setitem(survey.READERS, "llms", lambda site: 1 / 0)
        rows = [f"url,ecosystem,{MARKUP}", f"{marked.origin},{MARKUP},{MARKUP}", f"{old.origin},plain,"]
        sweep(web, folder, rows, name="march")
    sweep(web, folder, [web.sites["closed.test"].origin], name="refused")

    async def proxy(request):
        async with (
            aiohttp.ClientSession() as session,
            session.get(origin + request.raw_path, headers=request.headers) as answer,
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
    browser.click(".history tbody tr:nth-child(2) a")
    browser.get_by_role("link", name="later scan").wait_for()
    assert browser.inner_text("#llms-txt summary").startswith("fail")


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


def test_a_scan_sits_behind_the_address_guard(served):
    site = served.web.add("private.test")
    site.address = "127.0.0.2"
    record = served.client.post("/scan", json={"target": site.origin}).json()
    assert (record["score"], record["blockedReason"], record["requestCount"]) == (None, "address_refused", 0)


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
    marked = {"/targets/marked.test": 4, f"/targets/{MARKUP}": 1}
    for path in (*marked, "/", "/docs", "/reports", "/methodology", "/checks/site/mcp-card", "/targets/closed.test"):
        assert text_of(browser, served, path).count(MARKUP) == marked.get(path, 0), path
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
        request = SweepRequest(single_target("pkg:npm/@made-up/notes@1.0.0"), [current_rubric("package")], network)
        # Playwright keeps an event loop running in this thread.
        with ThreadPoolExecutor() as aside:
            aside.submit(run_sweep, Store(served.store), "notes", request).result()
    record = eventually(
        lambda: (answer := served.client.get("/record?target=pkg:npm/@made-up/notes")).is_success and answer
    )
    assert served.client.post("/verify", content=record.content).json()["result"] == "intact"
    browser.goto(f"{served.origin}/targets?q=@made-up&kind=package")
    browser.get_by_role("link", name="pkg:npm/@made-up/notes@1.0.0").click()
    browser.wait_for_url("**/targets/pkg*")
    assert browser.text_content("#tools + p + div td") == MARKUP
    assert "Ceiling" in browser.inner_text(".stats")
    assert (browser.locator("form").count(), browser.locator("img").count()) == (0, 0)
    assert "runs no package" in text_of(browser, served, "/targets/pkg:npm/unknown")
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
