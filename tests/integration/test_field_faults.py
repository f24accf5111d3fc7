"""Each kind of fault that other scanners are known to have had: false passes, false fails and bot walls."""

import gzip
import itertools
import zlib

import brotli
import pytest
from aiohttp import web as server

from crawler.engine.bodies import zstd
from pipelines.formats.robots import parse_robots
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply, json_ld, prose
from tests.support.harness import sweep
from tests.support.site_changes import (
    body,
    everywhere,
    handle,
    head,
    header,
    moved,
    record,
    rewrite,
    robots,
    serve,
    setting,
    together,
)

HTML, XML = "text/html", "application/xml"
FALLBACK = "<!doctype html><title>App</title><pre>\n# Hi\n[a](/b)\n</pre>"
SECURITY, FIELDS = "/.well-known/security.txt", "Contact: mailto:s@example.com\nExpires: 2099-06-01T00:00:00Z\n"
SIGNED = f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{FIELDS}-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n"
URLSET = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{}</loc></url></urlset>'
BOM = "\ufeff"
RULES = b"User-agent: GPTBot\nDisallow: /\n"
CODINGS = {
    "br": brotli.compress(RULES),
    "gzip": gzip.compress(RULES[:9]) + gzip.compress(RULES[9:]),
    "zstd": zstd.compress(RULES),
    "deflate": zlib.compress(RULES),
    "Deflate": zlib.compress(RULES, wbits=-15),
    "gzip, br": brotli.compress(gzip.compress(RULES)),
    "UTF-8": RULES,
}
ORGANIZATION = '{"@type": ["Organization", "Store"], "name": "A", "url": "/"}'
GRAPHS = [
    f'{{"@context": "https://schema.org", "@graph": [{ORGANIZATION}]}}',
    f'{{"@context": {{"@vocab": "http://schema.org/"}}, "@graph": {ORGANIZATION}}}',
    f'[{{"@context": "https://schema.org", {ORGANIZATION[1:]}]',
]
DOCUMENTS = """robots-txt sitemap llms-txt llms-full-txt agents-md auth-md markdown-alternate markdown-negotiation
    security-txt openapi api-catalog oauth-discovery mcp-card agent-skills a2a-card ai-catalog ucp acp x402 web-bot-auth
    usage-preferences product-feed real-404""".split()
nonces = itertools.count(1000)


async def markdown_echo(request):
    return server.Response(
        text=f"# Nothing at {request.path}\n\n> Request {next(nonces)}\n\n[Home](/)", content_type="text/markdown"
    )


def echo(template):
    async def handler(request):
        stem = request.path.rpartition("/")[2].partition(".")[0]
        return server.Response(text=template.format(path=request.path, stem=stem), content_type="text/markdown")

    return handler


async def page_echo(request):
    markup = f'<html><meta name="csrf" content="{next(nonces)}"><h1>No {request.path}</h1>{prose(90)}'
    return server.Response(text=markup, content_type=HTML)


async def markdown_for_all(request):
    if request.headers["Accept"] == "text/markdown":
        return server.Response(
            text=f"# Made-up\n\n{prose(20)}", content_type="text/markdown", headers={"Vary": "Accept"}
        )
    return server.Response(text=f"<html>{prose(20)}", content_type=HTML, status=200 if request.path == "/" else 404)


def wall_after(count, **refusal):
    def change(site):
        answer, seen = site.answer, itertools.count()
        site.answer = lambda path, accept: answer(path, accept) if next(seen) < count else Reply(**refusal)

    return change


def remote(**answer):
    return together(f.agent_protocols, serve("/mcp", **answer))


CATCH_ALLS = {
    "html": everywhere(FALLBACK, HTML),
    "html-as-text": everywhere(FALLBACK),
    "json": everywhere({"name": "shop", "version": "1.0", "ok": True}),
    "markdown": serve(ANY_PATH, "# Shop\n\n> Hats.\n\n[a](/a)\n", "text/markdown"),
    "markdown-echo": handle(ANY_PATH, markdown_echo),
    "redirect": moved(ANY_PATH, "/"),
    "valid-card": serve(ANY_PATH, {"serverInfo": {"name": "a"}, "transport": "stdio", "entries": [], "linkset": []}),
    "empty": serve(ANY_PATH),
    "names-the-path": handle(
        ANY_PATH, echo("# Not found\n\n> No page at {path}. See /llms.txt for an index.\n\n[Home](/)")
    ),
    "names-the-stem": handle(ANY_PATH, echo("# {stem}\n\n> Nothing is known of {stem}.\n\n[Home](/)")),
}
WALLS = {
    "refusal-200": ("challenge", everywhere("<html><title>Blocked</title>Request refused. Reference 123</html>", HTML)),
    "text-200": ("challenge", everywhere("Access denied")),
    "named-site": ("challenge", everywhere("<title>Access Denied - Acme</title>Your IP address has been blocked.", HTML)),
    "fastly": ("challenge", everywhere('<title>Client Challenge</title><script src="/_fs-ch-1/a.js"></script>', HTML)),
    "not-a-robot": ("challenge", everywhere("<title>Shop</title>We just need to make sure you\u2019re not a robot.", HTML)),
    "in-german": ("challenge", everywhere("<title>Nur einen Moment</title><script>window._cf_chl_opt={}</script>", HTML)),
    "json-200": ("challenge", everywhere({"error": "Access denied", "message": "Request blocked"})),
    "refusal-405": ("refused", everywhere("<title>Access Denied</title>", HTML, 405)),
    "venue": (None, setting(words=200), head("<title>The Waiting Room</title>")),
    "contact-form": (None, body("Please complete the captcha to send us a message.")),
    "vercel-429": ("challenge", everywhere(status=429, x_vercel_mitigated="challenge")),
    "cloudflare-503": ("challenge", everywhere("<title>Just a moment...</title>", HTML, 503)),
    "challenge-404": ("challenge", serve("/", "<p>Please verify you are a human.</p>", HTML, 404)),
    "empty-202": ("challenge", serve("/", status=202)),
    **{f"status-{status}": ("refused", serve("/", prose(200), HTML, status)) for status in (401, 402, 403, 406)},
    "status-429": ("rate_limited", serve("/", status=429)),
    **{f"status-{status}": ("server_error", serve("/", prose(200), HTML, status)) for status in (500, 503, 522)},
    "shell": ("javascript_only", setting(words=59), head(f"<script>{'x' * 4000}</script>")),
    "no-location": ("redirect_failed", serve("/", status=302)),
    "to-ftp": ("redirect_failed", moved("/", "ftp://HOST/")),
    "robots-500": ("robots_unreachable", serve("/robots.txt", status=500)),
    "robots-br": ("robots_disallowed", serve("/robots.txt", brotli.compress(b"User-agent: *\nDisallow: /"), Content_Encoding="br")),
    "robots-not-br": ("robots_unreachable", serve("/robots.txt", "User-agent: *\nDisallow: /", Content_Encoding="br")),
    "vendor-script": (None, setting(words=30), head('<title>Hats</title><script src="/_Incapsula_Resource?a"></script>')),
    "about-walls": (None, setting(words=300), head("<title>Blocked</title>"), body("Verify you are a human, they say.")),
    "plumber": (None, head("<title>Blocked drains in Leeds</title>")),
    "next-js": (None, setting(words=0), body(f'<div id="__next"><div>{prose(80)}</div></div><script>{"x" * 100_000}</script>')),
    "japanese": (None, setting(words=0), body(f'<div data-a="{"x" * 5000}">{"日本語の文章" * 100}</div>')),
    "shift-jis": (None, serve("/", f'<meta charset="shift_jis"><b a="{"x" * 5000}">{"日本語の文章" * 100}'.encode("shift_jis"), HTML)),
    "status-404": ("no_homepage", serve("/", status=404)),
}  # fmt: skip
# Host: check, expected observed status, changes.
SITES = {
    "always-markdown": ("markdown-negotiation", "fail", f.llms_txt),
    "markdown-home": ("markdown-negotiation", "fail", serve("/", f"# Home\n\n{prose(30)}", "text/markdown", Vary="Accept")),
    "markdown-for-all": ("markdown-negotiation", "fail", handle("/", markdown_for_all), handle(ANY_PATH, markdown_for_all)),
    "negotiates": ("markdown-negotiation", "pass", f.markdown),
    "unsigned-armour": ("security-txt", "warn", serve(SECURITY, f"-----BEGIN PGP SIGNED MESSAGE-----\n{FIELDS}")),
    "signed-bom": ("security-txt", "pass", serve(SECURITY, BOM + SIGNED)),
    "signed-blank-line": ("security-txt", "pass", serve(SECURITY, "\r\n" + SIGNED.replace("\n", "\r\n"))),
    "field-case": ("security-txt", "pass", serve(SECURITY, FIELDS.upper().replace("\n", "\r"))),
    "wildcard": ("dns-aid", "fail", *(record(label, *each) for label in ("_agent", "_index._agents")
        for each in (("CNAME", "example.com."), ("TXT", '"v=spf1 -all"')))),
    "prefix": ("llms-txt", "pass", serve("/llms.txt", "# A\n> B\n\n[own](/) [a](https://HOST.other.test/a) [b](https://HOST:8443/a) [c](http://HOST/a)")),
    "llms-bom": ("llms-txt", "pass", serve("/llms.txt", f"{BOM}# Shop\n\n> Hats.\n\n## Docs\n- [Sizes](/sizes.md)\n"), serve("/sizes.md", "S")),
    "llms-home-link": ("llms-txt", "pass", serve("/llms.txt", "# A\n> B\n\n[Home](/)")),
    "llms-soft-404": ("llms-txt", "warn", serve("/llms.txt", "# A\n> B\n\n[Gone](/gone)"), handle(ANY_PATH, page_echo)),
    "docs-soft-404": ("docs", "fail", body('<a href="/docs">Docs</a>'), handle(ANY_PATH, page_echo)),
    "long-soft-404": ("docs", "fail", body('<a href="/docs">Docs</a>'), handle(ANY_PATH, echo("# No {path}\n\n" + prose(5000)))),
    "same-words": ("article-schema", "warn", body('<a href="/news/a">A</a>'), lambda site: serve("/news/a", site.homepage().body + json_ld({"@type": "Article", "headline": "A"}), HTML)(site)),
    "beside-catch-all": ("llms-txt", "pass", f.llms_txt, serve(ANY_PATH, FALLBACK, HTML)),
    "json-bom": ("ai-catalog", "pass", serve("/.well-known/ard.json", BOM + '{"entries": [{"identifier": "a", "url": "/a"}]}', "Application/JSON; charset=utf-8")),
    "robots-bom": ("ai-crawler-rules", "pass", serve("/robots.txt", f"{BOM}User-agent: GPTBot\r\nDisallow: /\r\n")),
    "extension-lines": ("robots-txt", "pass", robots("User-agent: *", "Content-Signal: search=yes, ai-train=no", "License: https://example.com/l.xml", "Disallow: /x")),
    "blank-line": ("sitemap", "warn", serve("/sitemap.xml", '\n<?xml version="1.0"?>' + URLSET.format("ORIGIN/"), XML)),
    **{f"coding-{n}": ("ai-crawler-rules", "pass", serve("/robots.txt", wire, Content_Encoding=name)) for n, (name, wire) in enumerate(CODINGS.items())},
    "unknown-coding": ("llms-txt", "na", serve("/llms.txt", b"\x1f\x9d\x90", Content_Encoding="compress")),
    **{f"graph-{n}": ("organization-schema", "pass", head(f'<script type="application/ld+json">{each}</script>')) for n, each in enumerate(GRAPHS)},
    "mcp-405": ("mcp-card", "pass", remote(status=405)),
    "mcp-406": ("mcp-card", "pass", remote(status=406)),
    "mcp-401": ("mcp-card", "pass", remote(status=401, WWW_Authenticate='Bearer resource_metadata="ORIGIN/.well-known/r"')),
    "mcp-session": ("mcp-card", "pass", remote(body={"jsonrpc": "2.0", "error": {"code": -32600}}, status=400)),
    "mcp-bare-401": ("mcp-card", "warn", remote(status=401)),
    "mcp-static-405": ("mcp-card", "warn", remote(status=405), serve(ANY_PATH, status=405)),
    "wall-mid-scan": ("ucp", "na", *f.EVERY, wall_after(5, status=403, headers=[("cf-mitigated", "challenge")])),
    "plain-wall-mid-scan": ("ucp", "na", *f.EVERY, wall_after(5, status=403)),
    "plain-wall-after-homepage": ("ucp", "na", *f.EVERY, wall_after(2, status=403)),
    "202-mid-scan": ("ucp", "na", *f.EVERY, wall_after(5, status=202)),
    "page-wall-mid-scan": ("ucp", "na", *f.EVERY, wall_after(5, body="<title>Just a moment...</title>", type=HTML)),
    "406-after-homepage": ("llms-txt", "na", *f.EVERY, wall_after(2, status=406)),
    "406-mid-scan": ("ucp", "na", *f.EVERY, wall_after(5, status=406)),
    "400-after-homepage": ("llms-txt", "na", *f.EVERY, wall_after(2, status=400, body="Access Denied")),
    "another-403": ("ucp", "na", serve(ANY_PATH, "<Error/>", XML, 403), wall_after(5, status=403, body="No", type=HTML)),
    "wordy-404": ("llms-txt", "fail", serve(ANY_PATH, "<p>Not found. Has your request been refused? Request blocked?", HTML, 404)),
    "robots-after-a-warning": ("robots-txt", "pass", robots("<br /><b>Warning</b>: PHP", "User-agent: *", "Allow: /")),
    "robots-in-a-page": ("agent-access", "warn", serve("/robots.txt", "<html><pre>\nUser-agent: Claude-User\nDisallow: /\n</pre>", HTML)),
    "twin-of-the-same-words": ("markdown-alternate", "pass", serve("/index.md", prose(20), "text/markdown")),
    "link-to-the-landing": ("llms-txt", "pass", moved("/", "/en/"), moved("/en", "/en/"), serve("/en/", "<html>Hello", HTML), serve("/llms.txt", "# A\n> B\n\n[Home](/en)")),
    "fourth-sitemap": ("sitemap", "pass", robots(*(f"Sitemap: ORIGIN/{n}.xml" for n in range(4))), serve("/3.xml", URLSET.format("ORIGIN/a"), XML)),
    "no-product-sitemap": ("product-feed", "fail", *(together(robots(f"Sitemap: ORIGIN{path}"), serve(path, URLSET.format(f"ORIGIN{path}.html"), XML))
        for path in ("/product-updates/sitemap.xml", "/sitemap-byproducts.xml", "/product_cat-sitemap.xml"))),
    "shop-index-first": ("product-schema", "pass", f.products, robots("Sitemap: ORIGIN/product-sitemap.xml"), serve("/product-sitemap.xml", URLSET.format("ORIGIN/boutique/"), XML),
        body('<a href="/product-category/men/a/">A</a><a href="/product-category/men/b/">B</a>')),
    "archives": ("article-schema", "pass", f.articles, body("".join(f'<a href="/news/{each}/">A</a>' for each in ("category/a", "page/2", "tag/b", "2026/10")))),
    "cart-in-a-name": ("product-schema", "pass", f.products, lambda site: site.routes.update({"/products/cart-cover": site.routes.pop("/products/hat")}), body('<a href="/products/cart-cover">A</a>')),
    "surrogates-in-a-feed": ("feed", "pass", f.articles, rewrite("/feed.atom", "An entry", "Hi &#55357;&#56832;")),
    "mcp-login-page": ("mcp-card", "warn", f.agent_protocols, moved("/mcp", "/login"), serve("/login", "<html>Log in", HTML)),
    "403-for-every-miss": ("llms-txt", "fail", serve(ANY_PATH, "<Error><Code>AccessDenied</Code></Error>", XML, 403)),
    "403-for-one-path": ("llms-txt", "na", serve("/llms.txt", status=403)),
    "forbidden-by-robots": ("llms-txt", "na", f.llms_txt, robots("User-agent: Sweepmark", "Disallow: /llms")),
    "header-case": ("content-signals", "pass", header("CONTENT-SIGNAL", "Search=Yes")),
}  # fmt: skip


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    web = module_web
    for name, change in CATCH_ALLS.items():
        web.add(f"{name}.catch-all.test", change)
    for name, (_, *changes) in WALLS.items():
        web.add(f"{name}.wall.test", *changes)
    for name, (_, _, *changes) in SITES.items():
        web.add(f"{name}.test", *changes)
    apex = web.add("apex.test")
    targets = [site.origin for site in web.sites.values()]
    www = web.add("www.apex.test", serve("/sitemap.xml", URLSET.format(f"{apex.origin}/a"), XML))
    moved("/", f"{www.origin}/")(apex)
    return sweep(web, tmp_path_factory.mktemp("faults"), [*targets, "unknown.test", "bad-.example"])


@pytest.mark.parametrize("name", CATCH_ALLS)
def test_a_catch_all_earns_no_document(swept, name):
    assert {check: swept.observed(f"{name}.catch-all.test", check) for check in DOCUMENTS} == dict.fromkeys(
        DOCUMENTS, "fail"
    )


@pytest.mark.parametrize("name", WALLS)
def test_a_wall_is_not_measured_and_a_page_is(swept, name):
    score = swept.scores[f"{name}.wall.test"]
    assert score.blocked_reason == WALLS[name][0]
    if score.blocked_reason:
        assert (score.score, score.grade, score.level, score.confidence) == (None, "NA", None, 0)
        assert score.blocked_note
    else:
        assert score.score > 0


@pytest.mark.parametrize("name", SITES)
def test_site(swept, name):
    check, expected, *_ = SITES[name]
    assert swept.observed(f"{name}.test", check) == expected, swept.outcomes[f"{name}.test", check]


def test_a_wall_mid_scan_leaves_no_score_and_fails_nothing(swept):
    assert swept.scores["wall-mid-scan.test"].blocked_reason == "partly_read"
    assert not [
        check for (host, check), o in swept.outcomes.items() if host == "wall-mid-scan.test" and o.observed == "fail"
    ]


def test_robots_txt_or_a_rate_limit_ends_the_scan(swept):
    assert set(swept.paths("status-429.wall.test")) == {"/robots.txt", "/"}
    assert set(swept.paths("robots-500.wall.test")) == set(swept.paths("robots-br.wall.test")) == {"/robots.txt"}


def test_negotiation_reaches_the_server_as_a_request_of_its_own(swept):
    accepts = [visit.headers["Accept"] for visit in swept.visits("negotiates.test") if visit.path == "/"]
    assert [accept.partition(",")[0] for accept in accepts] == ["text/html", "text/markdown"]


def test_other_ports_and_longer_hosts_are_foreign(swept):
    assert swept.facts["prefix.test"].llms_links_sampled == 1


def test_documents_are_asked_where_the_homepage_lands(swept):
    assert swept.paths("apex.test") == ["/robots.txt", "/"]
    assert swept.observed("apex.test", "sitemap") == "pass"
    facts = swept.facts["apex.test"]
    assert (facts.sitemap_urls, facts.sitemap_foreign_urls) == (1, 1)
    assert swept.rows("FROM scans WHERE host = 'apex.test'")[0].final_origin == swept.web.sites["www.apex.test"].origin


def test_loose_armour_gets_a_note(swept):
    (check,) = (each for each in swept.record("signed-bom.test")["checks"] if each["id"] == "security-txt")
    assert "PGP armour" in check["detail"]


def test_ranked_domains_that_are_not_websites(swept):
    assert swept.scores["unknown.test"].blocked_reason == "no_such_host"
    assert [row.text for row in swept.rows("FROM rejected_lines")] == ["bad-.example"]


@pytest.mark.parametrize(
    ("text", "agent", "path", "allowed"),
    [
        ("User-agent: bot\nDisallow: /\n\nUser-agent: *\nAllow: /\n", "GPTBot", "/", True),
        ("User-agent: Applebot\nDisallow: /\n", "Applebot-Extended", "/", True),
        (
            "User-agent: *\nContent-Signal: search=yes\nLicense: https://example.com/l.xml\nDisallow: /x\n",
            "a",
            "/x",
            False,
        ),
        *(
            (
                "User-agent: *\nUser-agent: CCBot\nDisallow: /*.pdf$\n\nUser-agent: GPTBot\nDisallow:\n",
                agent,
                "/a.pdf",
                allowed,
            )
            for agent, allowed in (("CCBot", False), ("other", False), ("GPTBot", True))
        ),
    ],
)
def test_robots_groups(text, agent, path, allowed):
    assert parse_robots(text.encode()).allows(agent, path) == allowed
