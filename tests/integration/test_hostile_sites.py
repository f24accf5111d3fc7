"""Sites that trickle, flood, inflate, loop or point where they should not. Each costs little and stops nothing."""

import asyncio
import gzip
import itertools
import socket
from dataclasses import replace

import brotli
import pytest
from aiohttp import web as server

from crawler.engine.bodies import zstd
from crawler.engine.settings import Limits
from sweepmark.demo import features as f
from sweepmark.demo.landings import first_then
from sweepmark.demo.sites import ANY_PATH, Reply, prose
from tests.support.few_checks import quick_sweep
from tests.support.harness import query, sweep
from tests.support.site_changes import body, handle, head, header, moved, raw, robots, serve
from warehouse.registry import kind_named

CAP = 2 * 2**20
# Long enough for a flood to reach the cap on a busy machine.
LIMITS = Limits(request_seconds=6, scan_seconds=15)
HTML, XML = "text/html", "application/xml"
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
SPACES = b" " * 60 * 2**20
BOMBS = {"gzip": gzip.compress(SPACES), "br": brotli.compress(SPACES, quality=1), "zstd": zstd.compress(SPACES)}
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
YAML_BOMB = "openapi: 3.1.0\ninfo: {title: A, version: 1}\na0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 20)
)
numbers = itertools.count()


def stream(chunk, pause, media_type="text/plain", chunks=2000):
    async def handler(request):
        response = server.StreamResponse(headers={"Content-Type": media_type})
        await response.prepare(request)
        for _ in range(chunks):
            await response.write(chunk)
            await asyncio.sleep(pause)
        return response

    return handler


async def endless_index(request):
    children = "".join(f"<sitemap><loc>/maps/{next(numbers)}.xml</loc></sitemap>" for _ in range(10))
    return server.Response(text=f"<sitemapindex {NAMESPACE}>{children}</sitemapindex>", content_type=XML)


async def endless_redirect(request):
    return server.Response(status=302, headers={"Location": f"/hop/{next(numbers)}"})


def endless_sitemaps(site):
    answer = site.answer
    site.answer = lambda path, accept: endless_index if path.endswith(".xml") else answer(path, accept)


# Host: check, its observed status and reason, changes.
SITES = {
    "trickle": ("llms-txt", "na", "timeout", handle("/llms.txt", stream(b"#", 0.2))),
    "flood": ("openapi", "na", "truncated", handle("/openapi.json", stream(b'{"openapi": "3.1.0",' + b" " * 2**16, 0))),
    "flood-of-markdown": ("llms-full-txt", "pass", "present", handle("/llms-full.txt", stream(b"# A\n\n" + b"b " * 2**15, 0))),
    **{f"{name}-bomb": ("ucp", "na", "truncated", serve("/.well-known/ucp", wire, Content_Encoding=name)) for name, wire in BOMBS.items()},
    "sitemap-bomb": ("sitemap", "na", "truncated", serve("/sitemap.xml", BOMBS["gzip"], "application/gzip")),
    "long-sitemap": ("sitemap", "pass", "present", serve("/sitemap.xml", f"<urlset {NAMESPACE}>{'<url><loc>https://a.test/a</loc></url>' * 70_000}</urlset>", XML)),
    "long-openapi": ("openapi", "pass", "present", serve("/openapi.json", f.openapi_document(description="x" * 3 * 2**20))),
    "sitemap-is-robots": ("sitemap", "fail", "absent", robots("Sitemap: ORIGIN/robots.txt")),
    "endless-index": ("sitemap", "na", "request_cap", endless_sitemaps),
    "entities": ("sitemap", "fail", "absent", serve("/sitemap.xml", f'<!DOCTYPE u [<!ENTITY e0 "a">{LAUGHS}]><urlset {NAMESPACE}><url><loc>&e9;</loc></url></urlset>', XML)),
    "feed-entities": ("feed", "fail", "absent", head('<link rel="alternate" type="application/rss+xml" href="/f">'), serve("/f", f'<!DOCTYPE u [<!ENTITY e0 "a">{LAUGHS}]><u>&e9;</u>', XML)),
    "blank-feed": ("feed", "pass", "present", f.articles, serve("/feed.atom", "\n" * 2**20 + "<rss><channel><item/></channel></rss>", XML)),
    "aliases": ("openapi", "warn", "incomplete", serve("/openapi.yaml", YAML_BOMB, "application/yaml")),
    "deep-yaml": ("openapi", "fail", "absent", serve("/openapi.yaml", "openapi: 3.1.0\na: " + "[" * 500_000, "application/yaml")),
    "deep-json": ("a2a-card", "fail", "absent", serve("/.well-known/agent-card.json", "[" * 500_000, "application/json")),
    "deep-json-ld": ("structured-data", "fail", "absent", body(prose(80)), head(f'<script type="application/ld+json">{"[" * 500_000}</script>')),
    "deep-html": ("server-rendered", "pass", "enough_words", serve("/", prose(200) + "<div>" * 400_000, HTML)),
    "formatting": ("server-rendered", "pass", "enough_words", serve("/", prose(200) + "<p>" + "".join(f"<b a={n}>" for n in range(9000)) + "<p>x" * 200_000, HTML)),
    "attributes": ("server-rendered", "pass", "enough_words", serve("/", f"{prose(200)}<p {' '.join(f'a{n}' for n in range(200_000))}>", HTML)),
    "wildcards": ("robots-txt", "pass", "present", robots("User-agent: *", *[f"Disallow: /{'*e' * 500}z$"] * 50)),
    "surrogate": ("mcp-card", "warn", "no_transport", serve("/.well-known/mcp.json", '{"serverInfo": {"name": "\\ud800\\u0000"}}', "application/json")),
    "loop": ("llms-txt", "na", "redirect_failed", moved("/llms.txt", "/b"), moved("/b", "/llms.txt")),
    "endless-redirects": ("llms-txt", "na", "request_cap", handle(ANY_PATH, endless_redirect)),
    "cut-short": ("llms-txt", "na", "cut_short", handle("/llms.txt", raw(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n# A\n"))),
    "cut-gzip": ("llms-txt", "na", "cut_short", serve("/llms.txt", gzip.compress(prose(500).encode())[:-20], Content_Encoding="gzip")),
    "not-http": ("llms-txt", "na", "connection_error", handle("/llms.txt", raw(b"SSH-2.0-OpenSSH\r\n\r\n"))),
    "reset": ("llms-txt", "na", "connection_error", handle("/llms.txt", raw(b""))),
    "odd-headers": ("agents-md", "pass", "present", handle("/agents.md", raw(b"HTTP/1.0 200 OK\r\nContent-Type: text/markdown; charset=\xff\r\nX-A: " + b"\xe9" * 20_000 + b"\r\n\r\n# A"))),
    "odd-urls": ("sitemap", "fail", "absent", robots(*(f"Sitemap: {url}" for url in ("file:///a.xml", "http://[", "//:0", "http://a:99999/", "http://a b/")))),
    "stream": ("mcp-card", "pass", "present", f.agent_protocols, handle("/mcp", stream(b"", 0.2, "text/event-stream"))),
}  # fmt: skip
MOSTLY_UNREAD = ("deep-html", "formatting", "attributes", "endless-redirects")
BLOCKED = {
    "trickling-home": ("timeout", handle("/", stream(b"a", 0.2, HTML))),
    "eventless-home": ("timeout", handle("/", stream(b"", 0.2, "text/event-stream"))),
    "slow-everywhere": (
        "deadline",
        handle(ANY_PATH, stream(b"a", 0.2)),
        handle("/robots.txt", first_then(Reply(), Reply(status=503))),
    ),
    "endless-home": ("redirect_failed", handle("/", endless_redirect), handle(ANY_PATH, endless_redirect), robots("#")),
}


@pytest.fixture(scope="module")
def forbidden():
    """A listener outside --allow-net."""
    try:
        listener = socket.create_server(("127.0.0.2", 0))
    except OSError:
        pytest.skip("this system has no second loopback address")
    with listener:
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def swept(module_web, forbidden, tmp_path_factory):
    web, port = module_web, forbidden.getsockname()[1]
    for name, (_, _, _, *changes) in SITES.items():
        web.add(f"{name}.test", *changes)
    for name, (_, *changes) in BLOCKED.items():
        web.add(f"{name}.test", *changes)
    spellings = ("127.0.0.2", "2130706434", "0x7f.2", "[::ffff:127.0.0.2]", "inside.test", "user@127.0.0.2")
    for number, host in enumerate(spellings):
        there = f"http://{host}:{port}"
        pointers = (
            robots(f"Sitemap: {there}/s.xml", f"License: {there}/l.xml"),
            moved("/llms.txt", f"{there}/llms.txt"),
        )
        web.add(
            f"points-{number}.test", *pointers, header("Link", f"<{there}/d>; rel=service-doc, <{there}/u>; rel=status")
        )
        web.add(f"lands-{number}.test", moved("/", there))
    web.add("healthy.test", *f.COMMON)
    targets = [site.origin for site in web.sites.values()]
    web.add("inside.test").address = "127.0.0.2"
    targets += [f"http://inside.test:{port}", f"http://127.0.0.2:{port}"]
    return sweep(web, tmp_path_factory.mktemp("hostile"), targets, limits=LIMITS)


@pytest.mark.parametrize("name", SITES)
def test_only_the_check_that_needed_it_suffers(swept, name):
    check, status, reason, *_ = SITES[name]
    outcome = swept.outcomes[f"{name}.test", check]
    assert (outcome.observed, outcome.reason) == (status, reason)
    assert swept.scores[f"{name}.test"].blocked_reason == ("partly_read" if name in MOSTLY_UNREAD else None)


@pytest.mark.parametrize("name", BLOCKED)
def test_not_measured(swept, name):
    assert swept.scores[f"{name}.test"].blocked_reason == BLOCKED[name][0]


def test_costs_are_bounded(swept):
    assert swept.scores["healthy.test"].score == 100
    assert not {each.reason for each in swept.outcomes.values()} & {"internal_error", "rule_error"}
    sent = "SELECT host, count(*) FILTER (sent) AS requests FROM requests JOIN scan_attempts USING (scan_id) GROUP BY"
    assert max(row.requests for row in swept.rows(f"{sent} host, attempt")) == 80
    for row in swept.rows(f"{sent} host"):
        # The outage detector's probes ask for robots.txt, and are no rows.
        assert sum(path != "/robots.txt" for path in swept.paths(row.host)) <= row.requests
    for row in itertools.chain(*swept.requests.values()):
        assert row.body_bytes <= (8 * CAP if row.probe in ("openapi", "homepage", "page") else CAP)
    assert sum(path != "/robots.txt" for path in swept.paths("endless-redirects.test")) == 79
    assert sum(path.endswith(".xml") for path in swept.paths("endless-index.test")) <= 12
    (flood,) = (row for row in swept.requests["flood-of-markdown.test"] if row.truncated)
    assert flood.body_bytes == CAP


def test_the_forbidden_address_sees_no_connection(swept, forbidden):
    with pytest.raises(BlockingIOError):
        forbidden.accept()
    for host in ("inside.test", "127.0.0.2", *(f"lands-{number}.test" for number in range(6))):
        assert swept.scores[host].blocked_reason == "address_refused"
    for number in range(6):
        for check in ("sitemap", "llms-txt", "docs", "status-page", "rsl-license"):
            assert swept.outcomes[f"points-{number}.test", check].reason == "address_refused"
        refusals = [row for row in swept.requests[f"points-{number}.test"] if row.error == "address_refused"]
        assert {row.url.rpartition("/")[2] for row in refusals} >= {"s.xml", "l.xml", "llms.txt", "d", "u"}
        assert not any(row.sent for row in refusals)


def test_a_parser_that_raises_costs_only_its_own_checks(web, tmp_path, monkeypatch):
    probes = kind_named("site").probes
    monkeypatch.setitem(probes, "llms", replace(probes["llms"], read=lambda site: 1 / 0))
    web.add("a.test", *f.COMMON)
    unread = {check: each.reason for (_, check), each in sweep(web, tmp_path).outcomes.items() if each.observed == "na"}
    assert unread == {"llms-txt": "internal_error"}


def test_a_fault_in_the_crawler_costs_only_its_own_site(web, tmp_path, monkeypatch):
    monkeypatch.setattr("crawler.engine.retries.retry_after_seconds", lambda headers: 1 / 0)
    web.add("a.test").routes["/llms.txt"] = Reply(status=429)
    web.add("b.test")
    scores = quick_sweep(web, tmp_path).scores
    assert (scores["a.test"].blocked_reason, scores["b.test"].blocked_reason) == ("internal_error", None)


def test_a_file_with_thousands_of_agents_or_wildcards(web, tmp_path):
    crowd = "".join(f"User-agent: bot{n}\n" for n in range(3000))
    web.add("crowded.test", serve("/robots.txt", f"{crowd}User-agent: GPTBot\nDisallow: /\n"))
    wild = [f"Disallow: /*{n}*x" for n in range(2000)]
    web.add(
        "intricate.test",
        serve(
            "/robots.txt",
            "\n".join(["User-agent: bot", "Disallow:", *wild, "User-agent: *", "Disallow:", *wild, "Disallow: /y"]),
        ),
    )
    found = query(sweep(web, tmp_path).store, "SELECT host, access FROM crawler_policy WHERE crawler = 'GPTBot'")
    # What was not worked out is not counted as allowed.
    assert found == [("crowded.test", "blocked")]
