"""Real documents from the public corpus, each served by a site of its own and crawled.

Expected statuses are the corpus's verdicts read through the rubric. docs/validation.md lists where the two differ.
"""

import base64
import json
import re
from datetime import UTC, datetime
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest

from crawler.engine.settings import Limits
from pipelines.formats.robots import parse_robots
from sweepmark.demo.sites import ANY_PATH
from tests.support.harness import CORPUS, needs_corpus, sweep
from tests.support.site_changes import everywhere, header, record, serve, together

pytestmark = needs_corpus

JSON, HTML = "application/json", "text/html"
SKILLS = "/.well-known/agent-skills/index.json"
# Folder: the check, where the file is served, its type, and the cases by expected status.
DOCUMENTS = {
    "robots": ("robots-txt", "/robots.txt", "text/plain", {
        "pass": """bom-lf bom-large-wikipedia cr-only latin1-nbsp relative-sitemap deny-all deny-ccbot
            star-denied-named-allowed sitemap-only over-500kib ai-deny-list rfc9309-simple""",
        "warn": "utf16le empty junk-word"}),
    "sitemap": ("sitemap", "/sitemap.xml", "application/xml", {
        "pass": """prefixed-namespace gzip-xml text text-bom gzip-text atom rss-leading-blank news-extension
            image-extension real-site""",
        "warn": "wrong-namespace", "fail": "index-without-loc"}),
    "security-txt": ("security-txt", "/.well-known/security.txt", "text/plain", {
        "pass": "signed-crlf-current expires-in-a-week signed-grapheneos utf8-comment",
        "fail": "expired signed-lf-expired draft-date-format no-expires signed-lowercase-z signed-no-expires placeholder"}),
    "llms-txt": ("llms-txt", "/llms.txt", "text/plain", {
        "pass": "spec-own japanese small multiline-blockquote many-links hash-comments",
        "warn": "no-blockquote no-blockquote-no-links bare-urls", "fail": "no-h1 symlink-text"}),
    "openapi": ("openapi", "/openapi.yaml", "application/yaml", {
        "pass": """v2-minimal v30-json v30-server-variables v30-no-servers v31-json v32 guru-xkcd guru-yelp
            guru-healthcare loopback-server""",
        "warn": "v31-webhooks-only empty-paths", "fail": "fragment-no-info"}),
    "api-catalog": ("api-catalog", "/.well-known/api-catalog", "application/linkset+json", {
        "pass": "items-and-anchor multi-anchor extra-top-level foreign-anchor with-status mixed-case-host docs-site",
        "warn": "links-array links-array-comment datasets-only"}),
    "oauth": ("oauth-discovery", None, JSON, {
        "pass": "prm-self prm-empty-servers prm-stub as-stub prm-trailing-slash",
        "warn": "as-client-credentials prm-dangling-server"}),
    "mcp-card": ("mcp-card", "/.well-known/mcp/server-card.json", JSON, {
        "pass": "current-draft legacy-serverinfo stdio-only transports-as-strings spec-valid/templated-remote.json",
        "warn": """loopback-remote fake-transport untyped-transport spec-valid/minimal.json spec-invalid/bad-name-pattern.json
            spec-invalid/date-versioned-schema.json spec-invalid/missing-schema.json spec-invalid/wrong-schema-name.json""",
        "fail": "spec-invalid/missing-name.json _schema"}),
    "a2a-card": ("a2a-card", "/.well-known/agent-card.json", JSON, {
        "pass": "spec-v1.0.1 spec-v0.3.0 v1-two-versions v03 ucp-extension hybrid-loopback",
        "warn": "no-protocol-version mcp-posing-as-a2a", "fail": "not-a-card"}),
    "agent-skills": ("agent-skills", None, JSON, {
        "pass": "valid artifact-outside-well-known", "na": "third-party-artifacts",
        "warn": "sha256-key no-url-no-digest", "fail": "stale-digest crlf-digest empty"}),
    "ucp": ("ucp", "/.well-known/ucp", JSON, {
        "pass": "current-shape jan11-a2a jan11-minimal jan11-sample",
        "warn": "unfilled-template platform-profile non-compliant real-site-bad-names"}),
    "json-ld": ("structured-data", "/about/page", HTML, {
        "pass": "null-blocks real-event microdata-only graph",
        "warn": "js-comment-inside leading-line-comment leading-html-comment", "fail": "raw-newlines"}),
    "pages": ("server-rendered", "/", HTML, {"pass": "tumblr gitlab-blog v8-blog daringfireball-1 mozilla-2 gmw"}),
    "link-headers": ("link-headers", None, None, {"pass": "nepdate cabuya synthpanel deepworkplan", "fail": "llm-cli-gateway"}),
}  # fmt: skip
CASES = [
    (folder, case, status)
    for folder, (_, _, _, by_status) in DOCUMENTS.items()
    for status, cases in by_status.items()
    for case in cases.split()
]
AS_HOMEPAGE = {
    "spa-shell": "javascript_only",
    "spa-shell-noscript": "javascript_only",
    "soft-404": "no_homepage",
    "country-chooser": "gate",
    "waiting-room": "challenge",
    "waf-request-rejected": "challenge",
    "waf-incapsula-script": "challenge",
    "waf-incapsula-iframe": "challenge",
    "soft-404-small": "no_homepage",
    "login-page-latin1": "login",
}
DOCUMENT_CHECKS = "robots-txt sitemap llms-txt security-txt openapi api-catalog mcp-card agents-md a2a-card ucp".split()


def host(folder, case):
    return f"{re.sub('[^a-z0-9]+', '-', case).strip('-')}.{folder}.test"


def file_of(folder, case):
    path = CORPUS / folder / case
    return path if path.is_file() else next(each for each in path.iterdir() if not each.name.startswith("expected"))


def as_own(path):
    """The file with its publisher's origin swapped for the test site's."""
    text = path.read_text()
    own = re.search(r'"(?:resource|issuer|endpoint|url)":\s*"(https://(?!github|isitagentready|\{)[^/"]+)', text)
    return text.replace(own[1], "ORIGIN") if own else text


def homepage_links(path):
    applies = False
    for line in path.read_text().splitlines():
        applies = line.strip() in ("/", "/*") if line.startswith("/") else applies
        if applies and line.strip().startswith("Link:"):
            yield header("Link", line.strip().removeprefix("Link:").strip())


def publish(folder, case):
    _, path, media_type, _ = DOCUMENTS[folder]
    if folder == "agent-skills":
        root = CORPUS / folder / case
        artifacts = [serve(f"/{each.relative_to(root)}", each.read_bytes()) for each in root.rglob("*.md")]
        return together(serve(SKILLS, as_own(root / SKILLS[1:]), JSON), *artifacts)
    file = file_of(folder, case)
    if folder == "link-headers":
        return together(*homepage_links(file))
    if folder == "oauth":
        partner = {"prm-self": ["as-client-credentials"], "prm-stub": ["as-stub"]}.get(case, [])
        files = [file, *(file_of(folder, each) for each in partner)]
        return together(*(serve(f"/.well-known/{each.name}", as_own(each), JSON) for each in files))
    if folder == "mcp-card":
        return together(serve(path, as_own(file), JSON), serve("/mcp", status=405))
    document = serve(path, file.read_bytes(), "text/plain" if file.suffix == ".txt" else media_type)
    if folder == "json-ld":
        return together(document, lambda site: site.body.append(f'<a href="{path}">A page</a>'))
    return document


class CorpusDate(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime(2026, 12, 25, tzinfo=UTC)


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    for folder, case, _ in CASES:
        module_web.add(host(folder, case), publish(folder, case))
    for case in AS_HOMEPAGE:
        page = (CORPUS / "not-the-document" / case / "body.html").read_bytes()
        module_web.add(host("home", case), everywhere(page, HTML))
        # The control is a true 404 here, so that each parser has to refuse the page by itself.
        site = module_web.add(host("document", case))
        paths = ("/robots.txt", "/sitemap.xml", "/llms.txt", "/security.txt", "/openapi.json", "/agents.md")
        well_known = ("api-catalog", "mcp.json", "agent-card.json", "ucp")
        together(*(serve(path, page) for path in (*paths, *(f"/.well-known/{each}" for each in well_known))))(site)
        assert ANY_PATH not in site.routes
    line = (CORPUS / "dns-aid" / "readme-examples" / "records.txt").read_text().splitlines()[0]
    module_web.add("dns-aid.test", record("_index._agents", *line.split(maxsplit=2)[1:]))
    with patch("crawler.site.spider.datetime", CorpusDate):
        # One file asks for a Crawl-delay that would take minutes to honour. Its robots.txt is judged all the same.
        return sweep(module_web, tmp_path_factory.mktemp("corpus"), limits=Limits(crawl_delay_seconds=0.1))


@pytest.mark.parametrize(("folder", "case", "status"), CASES)
def test_document(swept, folder, case, status):
    outcome = swept.outcomes[host(folder, case), DOCUMENTS[folder][0]]
    assert outcome.observed == status, outcome


@pytest.mark.parametrize("folder", DOCUMENTS)
def test_no_document_is_left_out(folder):
    assert {each.name for each in (CORPUS / folder).iterdir()} == {c.split("/")[0] for f, c, _ in CASES if f == folder}


@pytest.mark.parametrize("case", AS_HOMEPAGE)
def test_what_is_not_the_document(swept, case):
    assert swept.scores[host("home", case)].blocked_reason == AS_HOMEPAGE[case]
    for site in (host("home", case), host("document", case)):
        assert {swept.observed(site, check) for check in DOCUMENT_CHECKS} <= {"fail", "na"}


@pytest.mark.parametrize(
    ("folder", "case", "fact", "value"),
    [
        *(
            ("sitemap", case, "sitemap_urls", 2)
            for case in ("prefixed-namespace", "wrong-namespace", "text", "text-bom")
        ),
        ("sitemap", "gzip-xml", "sitemap_urls", 5),
        ("sitemap", "atom", "sitemap_urls", 1),
        ("sitemap", "news-extension", "sitemap_has_news", True),
        *(("robots", case, "robots_sitemaps", 1) for case in ("cr-only", "utf16le", "latin1-nbsp", "sitemap-only")),
        ("llms-txt", "spec-own", "llms_links", 3),
        ("llms-txt", "japanese", "llms_links", 6),
        ("llms-txt", "small", "llms_links", 5),
        ("llms-txt", "multiline-blockquote", "llms_links", 40),
        ("llms-txt", "many-links", "llms_links", 54),
        ("llms-txt", "hash-comments", "llms_links", 27),
        ("security-txt", "signed-lowercase-z", "security_expires_fields", 1),
        ("security-txt", "signed-crlf-current", "security_armour", "whole"),
        ("security-txt", "signed-lf-expired", "security_armour", "loose"),
        ("agent-skills", "valid", "skills_matched", 2),
        ("agent-skills", "stale-digest", "skills_matched", 2),
        ("agent-skills", "sha256-key", "skills_matched", 3),
        ("agent-skills", "third-party-artifacts", "skills_matched", 0),
        ("mcp-card", "loopback-remote", "mcp_remotes", []),
        ("pages", "daringfireball-1", "schema_types", []),
    ],
)
def test_counts(swept, folder, case, fact, value):
    assert getattr(swept.facts[host(folder, case)], fact) == value


@pytest.mark.parametrize(
    ("folder", "case", "types"),
    [
        ("json-ld", "null-blocks", {"LocalBusiness", "Review"}),
        ("json-ld", "js-comment-inside", {"NewsArticle"}),
        ("json-ld", "leading-line-comment", {"AllocateAction"}),
        ("json-ld", "leading-html-comment", {"JoinAction"}),
        ("json-ld", "real-event", {"MusicEvent"}),
        ("json-ld", "microdata-only", {"Product"}),
        ("json-ld", "graph", {"SoftwareApplication", "WebSite", "BreadcrumbList"}),
        ("pages", "tumblr", {"SocialMediaPosting"}),
        ("pages", "gitlab-blog", {"BlogPosting"}),
    ],
)
def test_types(swept, folder, case, types):
    assert set(swept.facts[host(folder, case)].schema_types) >= types


@pytest.mark.parametrize(
    ("case", "words"),
    [("tumblr", 555), ("gitlab-blog", 1080), ("v8-blog", 2680), ("daringfireball-1", 250), ("mozilla-2", 400)],
)
def test_word_counts_are_near_the_rough_ones(swept, case, words):
    assert swept.facts[host("pages", case)].home_words == pytest.approx(words, rel=0.15)


def test_dns_aid_example(swept):
    assert swept.observed("dns-aid.test", "dns-aid") == "pass"


@pytest.mark.parametrize(
    ("case", "agent", "allowed", "denied"),
    [
        ("bom-lf", "any", "/", "/sitecore"),
        ("bom-large-wikipedia", "any", "/", ""),
        ("cr-only", "any", "/", "/a.json /css/x"),
        ("utf16le", "any", "", "/login"),
        ("latin1-nbsp", "any", "/", ""),
        ("relative-sitemap", "any", "", "/search/"),
        ("deny-all", "GPTBot", "", "/ /a"),
        ("deny-ccbot", "CCBot", "", "/"),
        ("deny-ccbot", "GPTBot", "/", ""),
        ("star-denied-named-allowed", "any", "/humans.txt", "/"),
        ("empty", "any", "/", ""),
        ("junk-word", "any", "/", ""),
        ("over-500kib", "any", "/", "/cds/x"),
        ("ai-deny-list", "ClaudeBot", "", "/"),
        ("ai-deny-list", "any", "/", ""),
        ("rfc9309-simple", "foobot", "/example/page.html /example/allowed.gif", "/ /example/other"),
        ("rfc9309-simple", "quxbot", "/ /example/a.gif", ""),
    ],
)
def test_robots_rules(case, agent, allowed, denied):
    robots = parse_robots(file_of("robots", case).read_bytes())
    assert [path for path in f"{allowed} {denied}".split() if robots.allows(agent, path)] == allowed.split()


def test_no_listed_crawler_captures_another():
    names = json.loads((CORPUS / "crawler-list" / "ai-robots-txt" / "robots.json").read_text())
    tokens = {name.lower() for name in names if re.fullmatch(r"[\w-]+", name)}
    for token in tokens:
        robots = parse_robots(f"User-agent: {token.upper()}\nDisallow: /".encode())
        assert {other for other in tokens if not robots.allows(other, "/")} == {token}


def test_googles_robots_suite():
    cases = json.loads((CORPUS / "robots-conformance" / "google" / "cases.json").read_text())
    disagreements = []
    for case in cases:
        url = urlsplit(case["url"])
        path = (url.path or "/") + (f"?{url.query}" if url.query else "")
        allowed = parse_robots(base64.b64decode(case["robots_b64"])).allows(case["useragent"], path)
        if allowed != (case["expected"] == "ALLOWED"):
            disagreements.append((case["file"].removesuffix(".textproto"), path, case["useragent"]))
    assert len(cases) == 146
    assert disagreements == [
        ("index-page", "/allowed-slash/", "foobot"),
        ("non-ascii-paths", "/foo/bar/ツ", "FooBot"),
        ("non-ascii-paths", "/foo/bar/ツ", "FooBot"),
        ("non-ascii-paths", "/foo/bar/baz", "FooBot"),
    ]
