"""Every check, in every status and by every rule, on really crawled sites. Expected values are the rubric's tables."""

import pytest

from crawler.engine.settings import Limits
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply, prose
from tests.support.harness import sweep
from tests.support.site_changes import (
    body,
    head,
    header,
    item,
    moved,
    record,
    remove,
    retype,
    rewrite,
    robots,
    serve,
    setting,
    together,
)
from warehouse.registry import kind_named
from warehouse.rubric.loading import current_rubric

PERFECT = together(*f.EVERY)
XML, HTML, BLOB = "application/xml", "text/html", "application/octet-stream"
URLSET = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{}</urlset>'
INDEX = '<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{}</sitemapindex>'
ONE_URL = URLSET.format("<url><loc>ORIGIN/a</loc></url>")
SECURITY = "/.well-known/security.txt"
CONTACT, EXPIRES = "Contact: mailto:s@example.com\n", "Expires: 2099-01-01T00:00:00Z\n"
CARD, SKILLS = "/.well-known/mcp/server-card.json", "/.well-known/agent-skills/index.json"
KEYS = "/.well-known/http-message-signatures-directory"
SERVER, RESOURCE = "/.well-known/oauth-authorization-server", "/.well-known/oauth-protected-resource"
CATALOG, LINKSET = "/.well-known/api-catalog", "application/linkset+json"
FEED_LINK = head('<link rel="alternate" type="application/rss+xml" href="/rss">')
OPENSEARCH = together(
    head('<link rel="search" type="application/opensearchdescription+xml" href="/os.xml">'),
    serve("/os.xml", '<OpenSearchDescription><Url template="/?q={searchTerms}"/></OpenSearchDescription>', XML),
)
X402_TERMS = {
    "x402Version": 1,
    "accepts": [{"scheme": "exact", "network": "base", "payTo": "0x1", "maxAmountRequired": "1"}],
}
NO_PAGE = serve("/", "Not found", status=404)


def negotiates(text, type="text/markdown", vary="Accept"):
    return setting(markdown=Reply(text, type, headers=[("Vary", vary)]))


def crumbs(*entries):
    listed = [{"@type": "ListItem", "position": n, "name": "x", **entry} for n, entry in enumerate(entries, 1)]
    return item("BreadcrumbList", itemListElement=listed)


def operations(*each):
    return serve(
        "/openapi.json", f.openapi_document() | {"paths": {f"/{n}": {"post": op} for n, op in enumerate(each)}}
    )


# Check, expected status (with the points of a partial that is not one half), and what is done to a bare site.
CASES = [
    ("reachable", "fail", NO_PAGE),
    ("sitemap", "pass", serve("/sitemap.xml", INDEX.format("<sitemap><loc>ORIGIN/c.xml</loc></sitemap>"), XML), serve("/c.xml", ONE_URL, XML)),
    ("sitemap", "pass", robots("Sitemap: ORIGIN/maps/all.txt"), serve("/maps/all.txt", "ORIGIN/a\nORIGIN/b\n")),
    ("sitemap", "pass", serve("/wp-sitemap.xml", ONE_URL, XML)),
    ("sitemap", "warn", serve("/sitemap.xml", "<urlset><url><loc>ORIGIN/a</loc></url></urlset>", XML)),
    ("sitemap", "warn", serve("/sitemap.xml", ONE_URL.removesuffix("</urlset>"), XML)),
    ("sitemap", "warn", serve("/sitemap.xml", ONE_URL, HTML)),
    ("sitemap", "fail", serve("/sitemap.xml", URLSET.format(""), XML)),
    ("sitemap", "fail", serve("/sitemap.xml", INDEX.format("<sitemap><loc>ORIGIN/gone.xml</loc></sitemap>"), XML)),
    ("page-metadata", "warn", head("<title>Only a title</title>")),
    ("page-metadata", "warn", head('<META NAME="Description" CONTENT="Only this">'), body("<svg><title>Icon</title></svg>")),
    ("sitemap-lastmod", "pass", serve("/sitemap.xml", URLSET.format("<url><loc>ORIGIN/a</loc><lastmod>2026-01</lastmod></url><url><loc>ORIGIN/b</loc></url>"), XML)),
    ("sitemap-lastmod", "warn", serve("/sitemap.xml", URLSET.format("<url><loc>ORIGIN/a</loc><lastmod>2026</lastmod></url>" + "<url><loc>ORIGIN/b</loc></url>" * 2), XML)),
    ("sitemap-lastmod", "fail", serve("/sitemap.xml", URLSET.format("<url><loc>ORIGIN/a</loc><lastmod>2026-13-45</lastmod></url>"), XML)),
    ("link-headers", "pass", header("Link", "</a,b.css>; rel=preload"), header("link", '</i.md>; title="a, b"; REL="x Alternate"; type="text/markdown"')),
    ("link-headers", "warn", head('<link rel="api-catalog" href="/c">')),
    ("link-headers", "fail", header("Link", '</wp-json/>; rel="https://api.w.org/", </x>; rel=preconnect; rel=sitemap')),
    ("canonical", "pass", header("Link", "<https://www.HOST/>; rel=canonical")),
    ("canonical", "warn", head('<link rel="canonical" href="/">')),
    ("canonical", "warn", head('<link rel="canonical" href="ORIGIN/a"><link rel="canonical" href="ORIGIN/b">')),
    ("canonical", "fail", head('<link rel="canonical" href="https://HOST.other.test/">')),
    ("real-404", "pass", serve(ANY_PATH, status=410)),
    ("real-404", "warn", serve(ANY_PATH, "Forbidden", status=403)),
    ("real-404", "fail", moved(ANY_PATH, "/")),
    ("organization-schema", "pass", item("Person", name="A", url="ORIGIN")),
    ("organization-schema", "pass", body('<p itemscope itemtype="http://schema.org/Dentist"><a itemprop="url" href="/"><b itemprop="name">A</b></a></p>')),
    ("organization-schema", "warn", item("Organization", name="A")),
    ("breadcrumb", "pass", crumbs({"item": {"@id": "ORIGIN/"}}, {"item": "ORIGIN/a"})),
    ("breadcrumb", "warn", crumbs({}, {"item": "ORIGIN/a"})),
    ("breadcrumb", "warn", crumbs({"item": "ORIGIN/"}, {"item": "not a URL"})),
    ("dns-aid", "pass", record("_index._agents", "SVCB", '1 agents.example.com. alpn="a2a"')),
    ("dns-aid", "pass", record("_agent", "TXT", '"v=aid1;uri=https://a.exam" "ple/mcp;proto=mcp"')),
    ("dns-aid", "pass", record("_index._agents", "TXT", '"agents=chat:mcp"'), record("_agent", "RCODE", "SERVFAIL")),
    ("dns-aid", "warn", record("_agent", "TXT", '"v=aid2;p=mcp"')),
    ("dns-aid", "na", record("_index._agents", "RCODE", "SERVFAIL"), record("_agent", "RCODE", "REFUSED")),
    ("server-rendered", "pass", setting(words=150)),
    ("server-rendered", "warn", setting(words=149)),
    ("server-rendered", "warn", setting(words=60)),
    ("server-rendered", "fail", setting(words=59), body("".join(f"<{t}>{prose(50)}</{t}>" for t in ("script", "style", "template", "noscript")))),
    ("llms-txt", "pass", serve("/llms.txt", "# A\r> B\r\r[c](https://elsewhere.test/c)\r")),
    ("llms-txt", "pass", f.llms_txt, serve("/guide.md", status=429)),
    ("llms-txt", "warn", f.llms_txt, rewrite("/llms.txt", "# HOST", "Welcome.\n\n# HOST")),
    ("llms-txt", "warn", f.llms_txt, rewrite("/llms.txt", "> ", "")),
    ("llms-txt", "warn", serve("/llms.txt", "# A\n\n> B\n")),
    ("llms-txt", "warn", f.llms_txt, remove("/guide.md")),
    ("llms-txt", "warn", f.llms_txt, retype("/llms.txt", HTML)),
    ("llms-txt", "fail", serve("/llms.txt", "## Only an H2\n\n```\n# code\n```\n")),
    ("structured-data", "warn", item("WebSite"), head('<script type="application/ld+json">{"a": </script>')),
    ("structured-data", "warn", head('<script type="application/ld+json">{"@context": "https://schema.org", "@type": "WebSite",}</script>')),
    ("structured-data", "fail", head('<script type="application/ld+json">{"@context": "https://other.test/", "@type": "Note"}</script>')),
    ("markdown-negotiation", "warn", negotiates(f"# Home\n\n{prose(20)}", vary="Accept-Encoding")),
    ("markdown-negotiation", "warn", negotiates(f"# Home\n\n{prose(20)}", "text/plain")),
    ("markdown-negotiation", "fail", negotiates("# Quite unrelated\n\nSomething about zebras.")),
    ("markdown-negotiation", "fail", negotiates(f"<!doctype html><p>{prose(20)}")),
    ("markdown-negotiation", "fail", setting(markdown=Reply(status=406))),
    ("article-schema", 0.667, item("BlogPosting", headline="A", author={"name": "B"})),
    ("markdown-alternate", "pass", head('<link rel="alternate" type="text/markdown" href="twin">'), serve("/twin", "# A", "text/markdown")),
    ("markdown-alternate", "warn", serve("/index.md", "# A", BLOB)),
    ("markdown-alternate", "fail", serve("/index.md", "<div><h1>A</h1></div>", "text/markdown")),
    ("semantic-html", "warn", body('<div role="main"></div>')),
    ("language", "warn", header("Content-Language", "de")),
    ("language", "fail", setting(lang="en_US")),
    ("accessible-controls", "pass", body(
        '<a href="/a"><img alt="A"></a><label>B <input></label><label for="c">C</label><select id="c"></select>'
        '<b id="d">D</b><button aria-labelledby="d"></button><input type="submit"><input type="hidden"><p hidden><input></p>')),
    ("accessible-controls", 0.75, body('<a href="/a">A</a><button>B</button><input aria-label="C"><button></button>')),
    ("accessible-controls", "warn", body('<a href="/a">A</a><button aria-labelledby="nothing"></button>')),
    ("accessible-controls", "fail", body('<a href="/a">A</a><a href="/b"><img alt=""></a><textarea>Text</textarea>')),
    ("accessible-controls", "fail", NO_PAGE),
    ("cache-validators", "pass", header("last-modified", "Thu, 01 Oct 2026 00:00:00 GMT")),
    ("feed", "pass", FEED_LINK, serve("/rss", {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1"}]})),
    ("feed", "warn", FEED_LINK, serve("/rss", '<rss version="2.0"><channel><title>A</title></channel></rss>', XML)),
    ("feed", "warn", f.articles, retype("/feed.atom", HTML)),
    ("feed", "fail", FEED_LINK),
    ("llms-full-txt", "warn", serve("/llms-full.txt", "# A", BLOB)),
    ("llms-full-txt", "fail", serve("/llms-full.txt", "No heading")),
    ("agents-md", "pass", serve("/AGENTS.md", "Title\n=====\n")),
    ("agents-md", "warn", serve("/agents.md", "# A", HTML)),
    ("robots-txt", "pass", robots("Sitemap: ORIGIN/s.xml")),
    ("robots-txt", "warn", robots("# Nothing but a comment")),
    ("robots-txt", "warn", serve("/robots.txt", "User-agent: *\nAllow: /\n".encode("utf-16"))),
    ("robots-txt", "warn", serve("/robots.txt", "User-agent: *\nAllow: /\n", HTML)),
    ("indexable", "pass", head('<meta name="robots" content="index, max-image-preview:none">')),
    ("indexable", "fail", header("X-Robots-Tag", "noarchive, NOINDEX")),
    ("indexable", "fail", head('<meta name="robots" content="none">')),
    ("indexable", "fail", NO_PAGE),
    ("ai-crawler-rules", "pass", robots("user-agent: claudebot/1.0", "disallow: /")),
    ("ai-crawler-rules", "warn", robots("User-agent: *", "Allow: /")),
    ("agent-access", "pass", robots("User-agent: GPTBot", "User-agent: Applebot-Extended", "Disallow: /")),
    ("agent-access", 0.857, robots("User-agent: Claude-User", "User-agent: PerplexityBot", "Disallow: /")),
    ("agent-access", "fail", robots("User-agent: *", "Disallow: /", "User-agent: sweepmark", "Allow: /")),
    ("content-signals", "pass", header("content-signal", "ai-train=yes, use=reference")),
    ("content-signals", "warn", robots("User-agent: *", "Content-Signal: train=maybe")),
    ("content-signals", "fail", robots("# Content-Signal: search=yes", "User-agent: *", "Allow: /")),
    ("policy-consistency", "pass", robots("User-agent: *", "Content-Signal: ai-train=no", "Content-Signal: /open/ ai-train=yes")),
    ("policy-consistency", "warn", robots("User-agent: *", "Content-Signal: ai-train=no"), header("Content-Signal", "ai-train=yes")),
    ("policy-consistency", "warn", header("Content-Usage", "train-ai=y"), header("TDM-Reservation", "1")),
    ("security-txt", "warn", serve("/security.txt", CONTACT + EXPIRES)),
    ("security-txt", "warn", serve(SECURITY, "-----BEGIN PGP SIGNED MESSAGE-----\n" + CONTACT + EXPIRES)),
    ("security-txt", "warn", serve(SECURITY, "Contact: s@example.com\n" + EXPIRES)),
    ("security-txt", "warn", serve(SECURITY, CONTACT + EXPIRES, BLOB)),
    ("security-txt", "fail", serve(SECURITY, EXPIRES)),
    ("security-txt", "fail", serve(SECURITY, CONTACT + EXPIRES + EXPIRES)),
    ("security-txt", "fail", serve(SECURITY, CONTACT + "Expires: next year\n")),
    ("security-txt", "fail", serve(SECURITY, CONTACT + "Expires: 2020-01-01T00:00:00Z\n"), serve("/security.txt", CONTACT + EXPIRES)),
    ("rate-limit-headers", "pass", serve(ANY_PATH, status=404, RateLimit_Policy='"a";q=10')),
    ("rate-limit-headers", "warn", header("X-RateLimit-Limit", "60")),
    ("usage-preferences", "pass", robots("User-agent: __usage_ai-training", "Disallow: /")),
    ("usage-preferences", "pass", serve("/.well-known/tdmrep.json", [{"location": "/", "tdm-reservation": 0}])),
    ("usage-preferences", "fail", header("Content-Usage", "train-ai=no, ai-train=n"), robots("User-agent: *", "Content-Usage: Train-AI=n")),
    ("rsl-license", "warn", robots("License: ORIGIN/gone.xml")),
    ("rsl-license", "warn", f.usage_policy, retype("/license.xml", "text/plain")),
    ("rsl-license", "fail", head('<link rel="license" href="/cc-by">')),
    ("web-bot-auth", "warn", f.api_operations, retype(KEYS, "application/json")),
    ("web-bot-auth", "fail", f.api_operations, rewrite(KEYS, '"crv"', '"d": "secret", "crv"')),
    ("web-bot-auth", "fail", serve(KEYS, {"keys": []})),
    ("web-bot-auth", "fail", moved(KEYS, "/k"), serve("/k", {"keys": [{"kty": "OKP", "crv": "Ed25519", "x": "A"}]})),
    ("openapi", "pass", header("Link", "</v1/spec>; rel=service-desc"), serve("/v1/spec", "swagger: 2.0\ninfo: {title: A, version: 1.0}\npaths: {/a: {put: {}}}", "application/yaml")),
    ("openapi", "warn", f.api, rewrite("/openapi.json", '"title"', '"name"')),
    ("openapi", "warn", f.api, retype("/openapi.json", HTML)),
    ("docs", "pass", header("Link", "</manual>; rel=service-doc"), serve("/manual", f"# Manual\n{prose(70)}", "text/markdown")),
    ("docs", "na", serve(CATALOG, {"linkset": [{"service-doc": [{"href": f"/{n}"} for n in range(4)]}]}, LINKSET), serve("/3", prose(70))),
    ("docs", "fail", body("".join(f'<a href="/docs/{n}">Docs</a>' for n in range(5)))),
    ("docs", "pass", serve(CATALOG, {"linkset": [{"service-doc": [{"href": "/manual"}]}]}, LINKSET), serve("/manual", prose(70))),
    ("docs", "fail", body('<a href="/docs">Docs</a>'), serve("/docs", f"<html><script>{'x();' * 2000}</script>Loading", HTML)),
    ("docs", "fail", body('<a href="/doctors">Documentation</a>'), serve("/doctors", prose(70))),
    ("docs", "na", body('<a href="/docs">Docs</a>'), serve("/docs", status=502)),
    ("mcp-card", "pass", serve("/.well-known/ard.json", {"entries": [{"identifier": "urn:air:a:b", "type": "application/mcp-server-card+json", "url": "/tools/card"}]}),
        serve("/tools/card", {"name": "a.b/c", "remotes": [{"type": "sse", "url": "https://{tenant}.elsewhere.test/sse"}]})),
    ("mcp-card", "warn", serve(CARD, {"serverInfo": {"name": "A"}})),
    ("mcp-card", "warn", f.agent_protocols, remove("/mcp")),
    ("mcp-card", "warn", f.agent_protocols, retype(CARD, "text/plain")),
    ("mcp-card", "na", f.agent_protocols, serve("/mcp", status=504)),
    ("agent-skills", "warn", serve("/.well-known/skills/index.json", {"skills": [{"name": "a", "description": "A", "files": ["SKILL.md"]}]})),
    ("agent-skills", "warn", f.agent_protocols, remove("/skills/look-up.md")),
    ("agent-skills", "warn", f.agent_protocols, rewrite(SKILLS, '"/skills/', '"ipfs://')),
    ("agent-skills", "warn", f.agent_protocols, retype(SKILLS, "text/plain")),
    ("agent-skills", "fail", f.agent_protocols, rewrite("/skills/look-up.md", "\n", "\r\n")),
    ("agent-skills", "na", f.agent_protocols, serve("/skills/look-up.md", "x" * 2_200_000)),
    ("api-catalog", "warn", serve(CATALOG, {"linkset": []}, LINKSET)),
    ("api-catalog", "warn", f.api, retype(CATALOG, "application/json")),
    ("oauth-discovery", "pass", serve(RESOURCE, {"resource": "ORIGIN", "authorization_servers": ["https://elsewhere.test"]})),
    ("oauth-discovery", "pass", serve(RESOURCE, {"resource": "ORIGIN", "authorization_servers": ["ORIGIN/auth"]}),
        serve("/auth/.well-known/openid-configuration", {"issuer": "ORIGIN/auth", "token_endpoint": "ORIGIN/t"})),
    ("oauth-discovery", "warn", serve(RESOURCE, {"resource": "ORIGIN", "authorization_servers": ["ORIGIN/auth"]})),
    ("oauth-discovery", "warn", serve("/.well-known/openid-configuration", {"issuer": "ORIGIN"})),
    ("oauth-discovery", "warn", f.api_operations, retype(SERVER, "text/plain")),
    ("openapi-quality", 0.333, operations({"operationId": "a", "description": "A"}, {"operationId": "b"}, {"summary": "C"})),
    ("openapi-quality", "fail", operations({})),
    ("status-page", "pass", f.api_operations, lambda site: site.routes.update({"/status.atom": f.atom_feed(179)})),
    ("status-page", "warn", f.api_operations, lambda site: site.routes.update({"/status.atom": f.atom_feed(181)})),
    ("status-page", "fail", f.api_operations, moved("/status", "/")),
    ("sandbox-environment", "pass", body('<a href="/developers">API</a>'), serve("/developers", "Try it in our test environment.")),
    ("sandbox-environment", "fail", serve("/openapi.json", f.openapi_document() | {"servers": [{"url": "ORIGIN/latest"}]})),
    ("search-action", "pass", OPENSEARCH),
    ("search-action", "warn", OPENSEARCH, retype("/os.xml", "text/plain")),
    ("search-action", "fail", item("WebSite", potentialAction={"@type": "SearchAction", "target": "ORIGIN/search"})),
    ("a2a-card", "warn", f.agent_protocols, rewrite("/.well-known/agent-card.json", '"tags"', '"labels"')),
    ("a2a-card", "warn", f.agent_protocols, retype("/.well-known/agent-card.json", "text/plain")),
    ("ai-catalog", "warn", serve("/.well-known/ai-catalog.json", {"specVersion": "1.0", "entries": []})),
    ("ai-catalog", "warn", f.agent_protocols, retype("/.well-known/ard.json", "text/plain")),
    ("webmcp", "warn", head("<script>document.modelContext.registerTool({name: 'a'})</script>")),
    ("webmcp", "fail", body("<form toolname='a'></form><code>document.modelContext.registerTool()</code>")),
    ("auth-md", "warn", serve("/auth.md", "# auth.md", BLOB)),
    ("product-schema", "pass", item("ProductGroup", name="A", hasVariant=[{"@type": "Product", "image": "/a.png", "offers": {"@id": "#o"}}]),
        item("Offer", **{"@id": "#o"}, priceSpecification={"price": 5, "priceCurrency": "USD"})),
    ("product-schema", 0.75, item("Product", name="A", offers={"price": 5, "priceCurrency": "USD"})),
    ("product-feed", "pass", robots("Sitemap: ORIGIN/sitemap_products_1.xml"), serve("/sitemap_products_1.xml", ONE_URL, XML)),
    ("product-feed", "pass", FEED_LINK, serve("/rss", '<rss xmlns:g="http://base.google.com/ns/1.0"><channel><item><g:id>1</g:id></item></channel></rss>', XML)),
    ("product-feed", "warn", f.products, retype("/products.json", HTML)),
    ("product-feed", "fail", serve("/products.json", {"products": []}), f.articles),
    ("booking-action", "warn", item("Restaurant", acceptsReservations=True)),
    ("booking-action", "fail", item("Restaurant", acceptsReservations=False, potentialAction={"@type": "ReserveAction"})),
    ("seller-identity", 0.667, item("OnlineStore", name="A", vatID="DE1")),
    ("return-policy", "pass", item("Organization", hasMerchantReturnPolicy={"merchantReturnLink": "ORIGIN/returns"})),
    ("return-policy", "warn", item("MerchantReturnPolicy", applicableCountry="DE", returnPolicyCategory="MerchantReturnFiniteReturnWindow")),
    ("return-policy", "warn", body('<a href="/policies/refund-policy">Terms</a>')),
    ("shipping-costs", 0.333, item("OfferShippingDetails", shippingRate={"value": 0, "currency": "EUR"})),
    ("inventory-freshness", "warn", item("Product", offers={"availability": "InStock"})),
    ("ucp", "warn", serve("/.well-known/ucp", {"ucp": {"version": "1.0"}})),
    ("ucp", "warn", f.checkout_protocols, retype("/.well-known/ucp", BLOB)),
    ("acp", "warn", serve("/.well-known/acp.json", {"protocol": {"name": "acp"}})),
    ("acp", "warn", f.checkout_protocols, retype("/.well-known/acp.json", BLOB)),
    ("ap2", "pass", f.agent_protocols, rewrite("/.well-known/agent-card.json", '"capabilities": {}', '"capabilities": {"extensions": [{"uri": "https://github.com/google-agentic-commerce/ap2/v1"}]}')),
    ("x402", "pass", f.api, serve("/api/things", X402_TERMS, status=402)),
    ("x402", "fail", f.api, serve("/api/things", "Pay up", status=402)),
    ("mpp", "pass", f.api, serve("/api/things", status=402, WWW_Authenticate='Bearer realm="a", Payment id="1", realm="a", method="card", intent="charge", request="e30"')),
    ("mpp", "fail", serve("/openapi.json", f.openapi_document(**{"x-payment-info": {"protocols": ["x402"], "price": "0.01"}}))),
]  # fmt: skip

CHECKS = list(current_rubric().checks)
A_BARE_SITE_PASSES = {"reachable", "https", "real-404", "accessible-controls", "indexable", "agent-access"}
# Judged by the homepage's answer or by DNS alone.
NEED_NO_OTHER_PATH = {
    *(
        "reachable",
        "https",
        "page-metadata",
        "link-headers",
        "canonical",
        "dns-aid",
        "server-rendered",
        "semantic-html",
    ),
    *("language", "accessible-controls", "cache-validators", "indexable", "webmcp"),
}


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    web = module_web
    for number, (_, _, *changes) in enumerate(CASES):
        web.add(f"case-{number}.test", *changes)
    web.add("perfect.test", PERFECT)
    web.add("bare.test")
    web.add("plain-http.test", PERFECT, scheme="http")
    links = together(FEED_LINK, body('<a href="/docs">Docs</a> <a href="/status">Status</a>'))
    web.add("throttled.test", links, serve(ANY_PATH, status=429))
    web.add("walled.test", PERFECT, serve("/", status=403))
    web.add("127.0.0.1")
    web.sites["throttled.test"].markdown = Reply(status=429)
    return sweep(web, tmp_path_factory.mktemp("checks"), limits=Limits(retry_after_seconds=1))


@pytest.mark.parametrize("number", range(len(CASES)), ids=[f"{case[0]}-{case[1]}-{n}" for n, case in enumerate(CASES)])
def test_case(swept, number):
    check, expected, *_ = CASES[number]
    outcome = swept.outcomes[f"case-{number}.test", check]
    assert outcome.observed == (expected if isinstance(expected, str) else "warn"), outcome
    if outcome.counted:
        assert outcome.points == {"pass": 1, "warn": 0.5, "fail": 0, "na": 0}.get(expected, expected)


@pytest.mark.parametrize("check", CHECKS)
def test_a_perfect_site_passes(swept, check):
    assert swept.observed("perfect.test", check) == "pass"


@pytest.mark.parametrize("check", CHECKS)
def test_a_bare_site_fails_what_it_does_not_publish(swept, check):
    assert swept.observed("bare.test", check) == ("pass" if check in A_BARE_SITE_PASSES else "fail")


@pytest.mark.parametrize("check", CHECKS)
def test_what_was_asked_and_not_answered_is_not_measured(swept, check):
    throttled = swept.outcomes["throttled.test", check]
    assert (throttled.reason in ("rate_limited", "retry_after")) == (check not in NEED_NO_OTHER_PATH)
    assert (throttled.observed == "na") == (check not in NEED_NO_OTHER_PATH)
    walled = swept.outcomes["walled.test", check]
    assert (walled.status, walled.na_reason, walled.points, walled.counted) == ("na", "not_measured", 0, True)


def test_only_https_judges_the_transport(swept):
    assert {check for check in CHECKS if swept.observed("plain-http.test", check) != "pass"} == {"https"}


def test_dns_aid_is_out_of_scope_for_an_address(swept):
    outcome = swept.outcomes["127.0.0.1", "dns-aid"]
    assert (outcome.na_reason, outcome.counted) == ("out_of_scope", False)


def test_documents_beside_a_refused_homepage_still_fill_observed(swept):
    observed = [swept.observed("walled.test", check) for check in ("robots-txt", "llms-txt", "page-metadata", "feed")]
    assert observed == ["pass", "pass", "na", "na"]


def test_the_cases_reach_every_rule(swept):
    reached = {(outcome.check_id, outcome.reason) for outcome in swept.outcomes.values()}
    rules = {(name, rule.reason) for name, check in current_rubric().checks.items() for rule in check.rules}
    # These need --doh off, an old sweep or a preview, and are in test_conduct.py, test_upgrade.py and test_previews.py.
    previews = {("dns-aid", "preview"), ("https", "preview")}
    assert rules - reached == {("dns-aid", "resolver_off"), ("markdown-alternate", "not_collected"), *previews}
    faults = ("internal_error", "rule_error", "not_collected", "request_cap")
    assert {outcome for outcome in reached if outcome[1] in faults} == {("docs", "request_cap")}


def test_every_declared_fact_is_filled_for_some_site(swept):
    unfilled = [
        name
        for name in kind_named("site").group_of_fact
        if all(getattr(row, name) is None for row in swept.facts.values())
    ]
    # test_census.py has sites with these.
    assert unfilled == ["home_platform", "home_generator", "home_cdn", "robots_managed_by"]


def test_details_end_with_what_was_not_scored(swept):
    record = swept.record("perfect.test")
    details = {check["id"]: check["detail"] for check in record["checks"]}
    origin = swept.web.sites["perfect.test"].origin
    assert details["openapi"].endswith(
        f"Not scored: {origin}/api/things answered 200. Not scored: {origin}/sandbox/api/things was not requested."
    )
    assert details["api-catalog"].endswith(f"Not scored: {origin}/openapi.json answered 200.")
    assert details["oauth-discovery"].endswith(f"Not scored: {origin}/oauth/token was not requested.")
    assert {visit.method for visit in swept.web.visits} == {"GET"}
    assert "/oauth/token" not in swept.paths("perfect.test")
    assert record["fingerprint"] == swept.scores["perfect.test"].fingerprint
