"""A record's snippets, applied to a bare site, earn what the record promised."""

import hashlib
import json
import re
from dataclasses import replace

import pytest
from lxml import etree
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.formats.robots import parse_robots
from pipelines.lists.target_lists import list_of_one
from pipelines.site.targets import preview_target
from sweepmark.cli.gates import read_baseline
from sweepmark.cli.markdown_report import markdown_summary
from sweepmark.demo import features as f
from sweepmark.demo.sites import Reply, page, prose
from sweepmark.site.snippets import _templates, add_snippets
from tests.support.few_checks import few_checks
from tests.support.harness import sweep
from tests.support.nginx_site import NginxSite
from warehouse.kind import Lookup
from warehouse.records.lookup import latest_scan
from warehouse.records.record import fixes, load_scan, make_record
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store

HOSTILE = '"></title></script><img src=x> ``` [a](https://evil.test) @team \x1b[31m\nDisallow: / $origin &lt; co'
MANUAL = f"""<nav><p>Menu</p></nav><h1>Hats<a href="#hats">¶</a></h1><p>{prose(160)}</p>
<pre>hat  --size 7\n  ```</pre><ul><li>Wow!<a href="guide/"><b>The</b> guide</a><br>and more</li></ul>"""


def scan_preview(web, site, name, section="/"):
    """The record, and every failed check with its snippet, in scope or not."""
    target, store = preview_target(site.origin + section, "https://shop.test"), Store.open_or_create(site.folder / "s")
    request = SweepRequest(list_of_one(target.naming), [current_rubric()], web.network(Limits()), "general")
    with site.serving():
        run_sweep(store, name, request, publish=False)
    record = make_record(store, scan := latest_scan(store, Lookup("site", target.id), [name]))
    failed = [check | {"fix": "any"} for check in record["checks"] if check["observed"] in ("warn", "fail")]
    add_snippets(load_scan(store, scan, with_bodies=True), current_rubric(), failed)
    return record, {check["id"]: check for check in failed}


def bare_site(folder, section):
    site = NginxSite(folder)
    body = f'<h1>Hats</h1><p>{prose(160)}</p><a href="{section}guide/start.html">Getting started</a>'
    site.file(section).write_text(page(body).body)
    site.file(f"{section}guide/start.html").write_text(page(prose(80)).body)
    return site


def apply_what_is_ready(web, site, section):
    """Holds the new score to the gains that were promised, and returns the new record and what still fails."""
    before, _ = scan_preview(web, site, "before", section)
    ready = [check for check in fixes(before) if check["snippetUse"]["isReady"]]
    assert {"llms-txt", "sitemap", "robots-txt", "markdown-negotiation", "breadcrumb"} <= {each["id"] for each in ready}
    for check in ready:
        site.apply(check)
    after, failed = scan_preview(web, site, "after", section)
    assert {check["id"]: failed[check["id"]]["detail"] for check in ready if check["id"] in failed} == {}
    assert after["score"] == pytest.approx(before["score"] + sum(check["gain"] for check in ready), abs=0.11)
    assert after["score"] > before["score"] + 50 and after["level"] == 4
    link = f"- [Getting started](https://shop.test{section}guide/start.html)"
    assert link in site.file(f"{section}llms.txt").read_text()
    return after, failed


def test_a_sections_snippets_earn_the_points_that_were_promised(module_web, tmp_path):
    record, _ = apply_what_is_ready(module_web, bare_site(tmp_path, "/docs/"), "/docs/")
    (tmp_path / "baseline.json").write_text(json.dumps(record))
    assert read_baseline(tmp_path / "baseline.json", None)[1].id == current_rubric().id


def test_a_sites_do_too_and_the_others_pass_once_the_owner_has_done_their_part(module_web, tmp_path):
    _, failed = apply_what_is_ready(module_web, site := bare_site(tmp_path, "/"), "/")
    edits = {
        name: check["snippet"].strip() for name, check in failed.items() if check["snippetUse"]["action"] == "edit"
    }
    for check in (check for name, check in failed.items() if name not in edits):
        site.apply(check)
    site.replace("/", "<html>", edits.pop("language"))
    site.replace("/", "<h1>Hats</h1>", edits.pop("semantic-html"))
    site.replace("/sitemap.xml", "<url><loc>https://shop.test/</loc></url>", edits.pop("sitemap-lastmod"))
    assert edits == {}
    # What the instructions ask the owner to make.
    site.settings.append("location = /mcp { return 405; }")
    site.file("/.well-known/agent-skills/use-the-site/SKILL.md").write_bytes(skill := b"# Use the site\n")
    site.replace("/.well-known/agent-skills/index.json", "TODO", hashlib.sha256(skill).hexdigest())
    site.file("/feed.xml").write_text(f.atom_feed(1).body)
    site.media_types["/feed.xml"] = "application/atom+xml"
    for path in ("/docs/", "/status/"):
        site.file(path).write_text(page(f"<h1>{path}</h1>{prose(70)}").body)
    _, failed = scan_preview(module_web, site, "last")
    assert {name: check["detail"] for name, check in failed.items()} == {}


def test_every_check_has_a_snippet():
    assert {name.partition(".")[0] for name in _templates()} == set(current_rubric().checks)


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    hostile, text = module_web.add("hostile.test"), HOSTILE.replace("&", "&amp;").replace("<", "&lt;")
    hostile.head.append(f"<title>{text}</title>")
    hostile.body.append(f"""<p>{text}{prose(160)}</p><a href="/a(1)/b'c">{text}</a>""")
    hostile.routes["/a(1)/b'c"] = page(prose(80))
    strict = module_web.add("strict.test", f.readable_page, f.llms_txt)
    strict.robots += ["User-agent: *", "Disallow: /*", "Disallow: /admin", "Crawl-delay: 5", "User-agent: Sweepmark"]
    strict.robots += ["Allow: /", "User-agent: Claude-User", "Disallow: /", "User-agent: Other", "Crawl-delay: 9"]
    strict.routes["/llms.txt"] = replace(strict.routes["/llms.txt"], type="application/octet-stream")
    strict.routes["/.well-known/security.txt"] = Reply("Contact: mailto:a@strict.test\nExpires: 2001-01-01T00:00:00Z\n")
    strict.routes["/agents.md"] = Reply("Our advice, which has no heading.\n", "text/markdown")
    strict.routes["/.well-known/agent-card.json"] = Reply('{"name": "Ours",}', "application/json")
    for name, more in (("manual", ""), ("tabular", "<table><tr><td>1</td></tr></table>")):
        module_web.add(f"{name}.test").body.append(MANUAL + more)
    acme = module_web.add("acme-hats.test")
    acme.head.append("<title>Caps &amp; more | Acme Hats</title>")
    acme.body.append(f"<p>{'We make a hat for every head, and send it by post. ' * 20}</p>")
    acme.routes["/sitemap.xml"] = Reply(f"<urlset><url><loc>{acme.origin}/size-guide</loc></url></urlset>", "text/xml")
    acme.routes["/size-guide"] = page(prose(80))
    acme.routes["/index.html.md"] = Reply("# Caps\n\nWe make hats.\n", "text/markdown")
    more = (
        "markdown-negotiation",
        "sitemap",
        "page-metadata",
        "organization-schema",
        "breadcrumb",
        "markdown-alternate",
        "agents-md",
    )
    more += ("a2a-card", "webmcp", "security-txt", "content-signals", "usage-preferences", "ai-crawler-rules")
    return sweep(module_web, tmp_path_factory.mktemp("snippets"), rubrics=[few_checks(*more)])


def test_what_a_site_wrote_stays_text_in_each_format(swept):
    record = swept.record("hostile.test")
    checks = {check["id"]: check for check in fixes(record)}
    title = " ".join(HOSTILE.replace("\x1b", " ").split())
    for check in checks.values():
        snippet, kind = check["snippet"], check["snippetUse"]["format"]
        assert not re.search("[\x00-\x09\x0b-\x1f]|^Disallow: /", snippet, re.MULTILINE)
        tree = LexborHTMLParser(MarkdownIt().render(snippet) if kind == "markdown" else snippet)
        assert kind == "json" or not tree.css('img[src="x"], a[href*="evil"], code')
        if kind in ("json", "xml"):
            (json.loads if kind == "json" else etree.fromstring)(snippet.encode())

    def element(name, selector):
        return LexborHTMLParser(checks[name]["snippet"]).css_first(selector)

    assert json.loads(element("organization-schema", "script").text())["name"] == title
    assert element("page-metadata", "title").text() == title
    assert element("page-metadata", "meta").attrs["content"].startswith(title)
    llms = LexborHTMLParser(MarkdownIt().render(checks["llms-txt"]["snippet"]))
    assert llms.css_first("h1").text() == llms.css("a")[1].text() == title

    summary = LexborHTMLParser(MarkdownIt().render(markdown_summary(record, None, everything=True)))
    assert [node.text() for node in summary.css("pre")] == [check["snippet"] for check in checks.values()]
    summary.strip_tags(["code"])
    assert not summary.css("a, img, script") and "@team" not in summary.text()


def test_lines_for_robots_txt_change_only_what_they_promise(swept):
    store, names = Store(swept.store), ("ai-crawler-rules", "content-signals", "usage-preferences", "agent-access")
    checks = {name: {"id": name, "fix": "any", "reason": "absent"} for name in names}
    scan = latest_scan(store, Lookup("site", "", "strict.test"))
    add_snippets(load_scan(store, scan, with_bodies=True), swept.rubric, list(checks.values()))
    old = "\n".join(swept.web.sites["strict.test"].robots) + "\n"
    agents = ("GPTBot", "Claude-User", "OAI-SearchBot", "Other", "Unnamed")

    def access(text):
        robots = parse_robots(text.encode())
        return {
            each: (robots.allows(each, "/"), robots.allows(each, "/admin"), robots.crawl_delay(each)) for each in agents
        }

    for name in names[:3]:
        assert access(old + checks[name]["snippet"]) == access(old)
    assert "search=no\n" in checks["content-signals"]["snippet"]
    opened = {"Claude-User": (True, True, 0), "OAI-SearchBot": (True, False, 5)}
    assert access(old + checks["agent-access"]["snippet"]) == access(old) | opened


def test_a_file_that_the_site_has_is_not_replaced(swept):
    checks = {check["id"]: check for check in fixes(swept.record("strict.test"))}
    assert checks["llms-txt"]["snippet"] == "Content-Type: text/plain\n"
    assert checks["security-txt"]["snippetUse"]["action"] == "edit"
    assert [checks[name]["snippetUse"]["action"] for name in ("agents-md", "a2a-card")] == ["edit", "edit"]
    assert checks["markdown-alternate"]["snippetUse"]["action"] == "file"


def test_a_pages_markdown_keeps_its_links_and_code_and_is_not_ready_if_it_lacks_a_part(swept):
    whole, partial = (
        next(check for check in fixes(swept.record(host)) if check["id"] == "markdown-alternate")
        for host in ("manual.test", "tabular.test")
    )
    guide = f"{swept.web.sites['manual.test'].origin}/guide/"
    assert whole["snippet"].startswith("# Hats\n\n") and "Menu" not in whole["snippet"]
    assert f"````\nhat  --size 7\n  ```\n````\n\n- Wow\\![The guide]({guide}) and more\n" in whole["snippet"]
    assert (whole["snippetUse"]["isReady"], partial["snippetUse"]["isReady"]) == (True, False)


def test_snippets_are_made_from_the_sites_own_title_sitemap_and_files(swept):
    snippets = {check["id"]: check["snippet"] for check in fixes(swept.record("acme-hats.test"))}
    origin, summary = (
        swept.web.sites["acme-hats.test"].origin,
        " We make a hat for every head, and send it by post." * 3,
    )
    assert snippets["llms-txt"].startswith(f"# Caps & more | Acme Hats\n\n>{summary}\n")
    assert f"- [Size guide]({origin}/size-guide)\n" in snippets["llms-txt"]
    assert '"name": "Acme Hats"' in snippets["organization-schema"]
    assert '"/index.html.md" last;' in snippets["markdown-negotiation"]
