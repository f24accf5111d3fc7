"""A scan reads what a plain agent can, credits only what it saw, and never fails what it did not read."""

import pytest
from aiohttp import web as server
from hypothesis import given
from hypothesis import strategies as st

from crawler.engine.response_head import ResponseHead
from pipelines.formats.page_shape import meta_refresh
from pipelines.formats.robots import parse_robots
from sweepmark.demo import features as f
from sweepmark.demo.landings import needs_cookie
from sweepmark.demo.sites import ANY_PATH, json_ld, prose
from tests.support.harness import sweep
from tests.support.site_changes import body, handle, head, header, moved, raw, remove, rewrite, robots, serve, together

HTML, XML, LINKSET = "text/html", "application/xml", "application/linkset+json"
CARD, CATALOG = "/.well-known/mcp/server-card.json", "/.well-known/api-catalog"
SKILLS, SERVER = "/.well-known/agent-skills/index.json", "/.well-known/oauth-authorization-server"
ORGANIZATION = json_ld({"@type": "Organization", "name": "A", "url": "/"})
PAGE = f"<!doctype html><title>A</title><p>{prose(200)}</p>"
LLMS = "# A\n\n> B\n\n"
MB = 1_000_000


def code(megabytes):
    return f"<script>{'x();' * int(megabytes * MB / 4)}</script>"


def refresh(content):
    return f'<meta http-equiv="refresh" content="{content}">'


def broken_http(*headers, content=PAGE):
    return handle(
        "/", raw(b"\r\n".join([b"HTTP/1.1 200 OK", b"Content-Type: text/html", *headers, b"", content.encode()]))
    )


def length(text):
    return b"Content-Length: %d" % len(text)


async def cookie_from_another_path(request):
    if "a" in request.cookies:
        return server.Response(text=PAGE, content_type=HTML)
    return server.Response(status=302, headers={"Location": "/set?next=%2F"})


def remote(url):
    return serve(CARD, {"name": "a.b/c", "description": "A", "remotes": [{"type": "streamable-http", "url": url}]})


def skill_at(origin):
    return together(f.agent_protocols, rewrite(SKILLS, '"/skills/', f'"{origin}/skills/'), remove("/skills/look-up.md"))


def cases(there, closed, changed):
    """Host: a check, its observed status, and the site. The arguments are the origins of three other hosts."""
    feed = '<link rel="alternate" type="application/atom+xml" href="{}/feed.atom">'
    return {
        "json-ld-at-the-end": ("structured-data", "pass", serve("/", PAGE + code(2.2) + ORGANIZATION, HTML)),
        "code-in-the-head": ("server-rendered", "pass", serve("/", code(2.2) + PAGE + code(1), HTML)),
        "large-sampled-page": ("structured-data", "pass", body('<a href="/a">A</a>'), serve("/a", PAGE + code(3) + ORGANIZATION, HTML)),
        "cookie": ("reachable", "pass", needs_cookie),
        "cookie-elsewhere": ("server-rendered", "pass", handle("/", cookie_from_another_path), serve("/set", status=302, Location="/", Set_Cookie="a=b")),
        "meta-refresh": ("server-rendered", "pass", serve("/", refresh("0; url=/de/"), HTML), serve("/de/", PAGE, HTML)),
        "noscript-refresh": ("server-rendered", "pass", serve("/", f'<noscript>{refresh("1; url=de/")}</noscript><script>window.location.replace(\n "de/" + window.location.hash)</script>', HTML), serve("/de/", PAGE, HTML)),
        "refresh-header": ("server-rendered", "pass", serve("/", "Moved", HTML, Refresh="2;url=/de/"), serve("/de/", PAGE, HTML)),
        "refresh-with-content": ("structured-data", "fail", serve("/", refresh("0; url=/de/") + PAGE, HTML), serve("/de/", ORGANIZATION + PAGE, HTML)),
        "slow-refresh": ("server-rendered", "fail", serve("/", refresh("6; url=/de/") + prose(20), HTML), serve("/de/", PAGE, HTML)),
        "curly-quotes": ("server-rendered", "pass", broken_http("“X-A”: b".encode(), length(PAGE))),
        "space-in-a-name": ("server-rendered", "pass", broken_http(b"X A : b", b": c", b"X-B: \x01", length(PAGE))),
        "two-lengths": ("server-rendered", "pass", broken_http(length(PAGE), length(PAGE))),
        "length-and-chunks": ("server-rendered", "pass", broken_http(length("a"), b"Transfer-Encoding: chunked", content=f"{len(PAGE):x}\r\n{PAGE}\r\n0\r\n\r\n")),
        "past-its-length": ("server-rendered", "pass", broken_http(length(PAGE), content=f"{PAGE}<!-- cached -->")),
        "empty-coded-404": ("llms-txt", "fail", serve("/llms.txt", bytes.fromhex("1f8b080000000000000303000000000000000000"), status=404, Content_Encoding="deflate, gzip")),
        "miscoded-404": ("llms-txt", "fail", serve("/llms.txt", "Not found", status=404, Content_Encoding="gzip")),
        "feed-elsewhere": ("feed", "pass", head(feed.format(there))),
        "feed-forbidden": ("feed", "na", head(feed.format(closed))),
        "openapi-elsewhere": ("openapi", "pass", serve(CATALOG, {"linkset": [{"service-desc": [{"href": f"{there}/openapi.json"}]}]}, LINKSET)),
        "openapi-in-llms": ("openapi", "pass", serve("/llms.txt", f"{LLMS}[API]({there}/openapi.json)")),
        "catalog-elsewhere": ("api-catalog", "pass", header("Link", f"<{there}{CATALOG}>; rel=api-catalog")),
        "twin-elsewhere": ("markdown-alternate", "pass", head(f'<link rel="alternate" type="text/markdown" href="{there}/index.md">')),
        "described-by": ("llms-txt", "pass", header("Link", '</docs/llms.txt>; rel="describedby"'), serve("/docs/llms.txt", f"{LLMS}[A](a.md)"), serve("/docs/a.md", "A")),
        "html-md": ("markdown-alternate", "pass", serve("/index.html.md", f"# A\n\n{prose(20)}", "text/markdown")),
        "base-url": ("llms-txt", "pass", serve("/llms.txt", f"{LLMS}Base URL: ORIGIN/docs\n\n[A](a.md) [B](/b.md)"), serve("/docs/a.md", "A"), serve("/docs/b.md", "B")),
        "dead-links-elsewhere": ("llms-txt", "warn", serve("/llms.txt", f"{LLMS}[A]({there}/gone)")),
        "hash-lines": ("llms-txt", "pass", serve("/llms.txt", "# A\n# Version: 1\n# Updated: today\n\n> B\n\n[Home](/)")),
        "late-heading": ("agents-md", "na", serve("/agents.md", f"{prose(9000)}\n\n# A", "text/markdown")),
        "delay-for-another": ("robots-txt", "pass", robots("User-agent: AhrefsBot", "Crawl-delay: 30", "User-agent: *", "Disallow: /admin")),
        "signals-by-agent": ("policy-consistency", "pass", robots("User-agent: GPTBot", "Content-Signal: ai-train=no", "User-agent: *", "Content-Signal: ai-train=yes", "Allow: /")),
        "use-key": ("content-signals", "pass", robots("User-agent: *", "Content-Signal: use=reference")),
        "ap2-renamed": ("ap2", "pass", f.checkout_protocols, rewrite("/.well-known/ucp", "shopping.ap2_mandate", "common.payment.ap2_mandate")),
        "plain-400": ("mcp-card", "pass", remote("ORIGIN/mcp"), serve("/mcp", "Invalid or missing session ID", status=400)),
        "400-everywhere": ("mcp-card", "warn", remote("ORIGIN/mcp"), serve(ANY_PATH, "Bad request", status=400)),
        "stdio-package": ("mcp-card", "pass", serve(CARD, {"name": "a.b/c", "packages": [{"transport": {"type": "stdio"}}]})),
        "static-remote": ("mcp-card", "warn", remote("ORIGIN/mcp.json"), serve("/mcp.json", {"tools": []})),
        "loopback-remote": ("mcp-card", "warn", remote(there.replace("there.test", "127.0.0.1") + "/mcp")),
        "remote-elsewhere": ("mcp-card", "pass", remote(f"{there}/mcp")),
        "no-remote-elsewhere": ("mcp-card", "warn", remote(f"{there}/gone")),
        "skills-elsewhere": ("agent-skills", "pass", skill_at(there)),
        "skills-changed": ("agent-skills", "fail", skill_at(changed)),
        "skills-forbidden": ("agent-skills", "na", skill_at(closed)),
        "catalog-docs": ("docs", "pass", serve(CATALOG, {"linkset": [{"service-doc": [{"href": "/a"}]}]}, LINKSET), serve("/a", PAGE, HTML)),
        "catalog-docs-gone": ("docs", "fail", serve(CATALOG, {"linkset": [{"service-doc": [{"href": "/a"}]}]}, LINKSET)),
        "docs-behind-login": ("docs", "na", body('<a href="/docs">Docs</a>'), moved("/docs", "/login?next=/docs"), serve("/login", PAGE, HTML)),
        "tenant-issuer": ("oauth-discovery", "warn", f.api_operations, rewrite(SERVER, '"issuer": "ORIGIN', '"issuer": "ORIGIN/tenant')),
        "blog-feed": ("status-page", "pass", header("Link", '</blog.atom>; rel=alternate; type="application/atom+xml"'), body('<a href="/status">Status</a>'),
            serve("/status", "Fine", HTML, Link='</blog.atom>; rel=alternate; type="application/atom+xml"'), lambda site: site.routes.update({"/blog.atom": f.atom_feed(400)})),
        "external-tools": ("webmcp", "fail", f.readable_page, head('<script src="/tools.js"></script>')),
    }  # fmt: skip


CASES = cases("", "", "")


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    web = module_web
    others = [
        web.add("there.test", *f.EVERY),
        web.add("closed.test", *f.EVERY, serve("/robots.txt", "User-agent: *\nDisallow: /")),
        web.add("changed.test", serve("/skills/look-up.md", "# Another")),
    ]
    for name, (_, _, *changes) in cases(*(each.origin for each in others)).items():
        web.add(f"{name}.test", *changes)
    web.add("past-the-cap.test", serve("/", PAGE + code(17) + f"<main><h1>A</h1></main>{ORGANIZATION}", HTML))
    web.add("only-code.test", serve("/", code(17) + PAGE, HTML))
    web.add("cookie-loop.test", serve("/", status=302, Location="/", Set_Cookie="a=b"))
    return sweep(web, tmp_path_factory.mktemp("unread"), [s.origin for s in web.sites.values() if s not in others])


@pytest.mark.parametrize("name", CASES)
def test_case(swept, name):
    check, expected, *_ = CASES[name]
    assert swept.observed(f"{name}.test", check) == expected, swept.outcomes[f"{name}.test", check]
    assert swept.scores[f"{name}.test"].blocked_reason is None


def test_what_may_lie_past_the_cap_never_fails(swept):
    checks = ("server-rendered", "structured-data", "semantic-html", "canonical", "feed", "llms-txt")
    assert [swept.observed("past-the-cap.test", check) for check in checks] == ["pass", "na", "na", "na", "na", "fail"]
    assert swept.scores["only-code.test"].blocked_reason == "partly_read"


def test_the_page_after_a_meta_refresh_is_the_homepage(swept):
    assert swept.facts["meta-refresh.test"].home_url.endswith("/de/")
    assert swept.facts["noscript-refresh.test"].home_url.endswith("/de/")


def test_a_refresh_for_visitors_without_scripts_is_no_redirect():
    assert meta_refresh(f'<noscript>{refresh("0; url=/no-js")}</noscript><script>location.replace("/app")</script>') == ""  # fmt: skip


def test_cookies_stay_with_their_scan_and_their_host(swept):
    assert {visit.host for visit in swept.web.visits if "Cookie" in visit.headers} == {
        "cookie.test",
        "cookie-elsewhere.test",
        "cookie-loop.test",
    }
    assert "seen=yes" not in str(swept.rows("FROM requests"))
    assert swept.scores["cookie-loop.test"].blocked_reason == "redirect_failed"
    assert swept.paths("cookie-loop.test").count("/") == 3


def test_other_origins_are_asked_only_under_their_robots_txt(swept):
    assert (set(swept.paths("closed.test")), swept.paths("127.0.0.1")) == ({"/robots.txt"}, [])


def test_webmcp_says_what_was_looked_at(swept):
    (check,) = (each for each in swept.record("external-tools.test")["checks"] if each["id"] == "webmcp")
    assert "External scripts were not read" in check["detail"]


def test_re_extraction_comes_to_the_same_facts(swept, cli):
    before = swept.rows("FROM site_facts ORDER BY scan_id")
    assert cli("rescore", "--reextract", "--store", swept.store).code == 0
    assert swept.rows("FROM site_facts ORDER BY scan_id") == before


@pytest.mark.parametrize(("agent", "delay"), [("a", 30), ("b", 30), ("c", 0), ("other", 2)])
def test_a_crawl_delay_binds_to_the_agents_directly_above_it(agent, delay):
    text = b"User-agent: a\nUser-agent: b\nCrawl-delay: 30\nUser-agent: *\nCrawl-delay: 2\nUser-agent: c\nDisallow: /x"
    assert parse_robots(text).crawl_delay(agent) == delay


@given(
    st.lists(st.tuples(st.text("aB-", min_size=1, max_size=4), st.text("ab :,;é", max_size=6))),
    st.sampled_from(["", "“a”: b", "junk"]),
)
def test_reading_a_head_keeps_each_good_header(headers, junk):
    lines = ["HTTP/1.1 200 OK", *(f"{name}:{value}x" for name, value in headers)]
    read = ResponseHead("\n".join([lines[0], *filter(None, [junk]), *lines[1:], "", ""]).encode())
    assert read.fields == [(name.encode(), f"{value}x".lstrip().encode()) for name, value in headers]
