"""An owner's loop at the command line: scan a preview, save a baseline, and break the site."""

import json
import re
import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from pipelines.formats.robots import parse_robots
from pipelines.reextraction import reextract
from sweepmark.cli.gates import compare_with_baseline, read_baseline
from sweepmark.demo import features as f
from sweepmark.demo.sites import Reply, page, prose, redirect
from sweepmark.site.kind import SITES
from tests.support.few_checks import write_few_checks
from tests.support.harness import ROOT, query
from warehouse.store.store import Store

STORE = "sweepmark-store"


def dns(web):
    return "--nameserver", f"127.0.0.1:{web.dns_port}"


def test_a_preview_stands_in_for_production_and_a_baseline_holds_it(web, cli, tmp_path):
    production = web.add("shop.test", *f.COMMON)
    preview = web.add("localhost", scheme="http")
    address, preview.origin = preview.origin, production.origin
    for feature in (f.readable_page, f.robots_and_sitemap, f.identity, f.llms_txt):
        feature(preview)
    preview.routes["/guide.md"] = redirect(f"{address}/about/team")
    preview.body.append(f'<link rel="api-catalog" href="http://www.shop.test:{web.http_port}/catalog">')
    rubric = (
        "--rubric",
        write_few_checks(tmp_path, "sitemap", "canonical", "breadcrumb", "mcp-card", "webmcp", "agents-md"),
    )
    scan = ("scan", address, "--as", production.origin, *rubric, *dns(web))

    Path("baseline.json").write_text(saved := cli(*scan, "--json").out, encoding="utf-16")
    record = json.loads(saved)
    checks = {check["id"]: check for check in record["checks"]}
    assert {checks[name]["status"] for name in ("sitemap", "canonical", "llms-txt", "breadcrumb")} == {"pass"}
    assert {checks[name]["naReason"] for name in ("https", "dns-aid")} == {"out_of_scope"}
    assert (record["host"], record["previewOf"]) == ("localhost", production.origin)
    assert all(each["url"].startswith(address) for each in record["requests"])
    assert f"{address}/catalog" in [each["url"] for each in record["requests"]]
    assert query(STORE, "SELECT host, final_origin FROM scans") == [("localhost", address)]
    assert query(STORE, "FROM dns_answers") == []
    assert "no scan of shop.test" in cli("show", "shop.test").err
    assert cli("verify", "baseline.json", *rubric).code == 0
    Path("forged.json").write_text(json.dumps(record | {"host": "shop.test", "previewOf": None}))
    assert cli("verify", "forged.json").code == 1
    assert cli("keygen").code == 0 and "is a preview" in cli("attest", address, "--key", "signing.key").err

    facts = query(STORE, "FROM site_facts")
    reextract(Store(STORE).sweep(record["sweep"]), SITES, lambda _: None, everything=True)
    assert query(STORE, "FROM site_facts") == facts

    del preview.routes["/sitemap.xml"]
    broken = cli(*scan, "--baseline", "baseline.json")
    assert (broken.code, "sitemap got worse: pass -> fail" in broken.err) == (1, True)
    assert f"{address} stood in for {production.origin}" in broken.out
    assert broken.out.count("Fix: ") == 3 and "--all shows every fix" in broken.out
    assert cli("show", address, "--all", *rubric).out.count("Fix: ") == 5
    assert {visit.host for visit in web.visits} == {"localhost"}

    (run,) = json.loads(cli("show", address, "--sarif", *rubric).out)["runs"]
    results = {each["ruleId"]: each for each in run["results"]}
    assert [results[name]["level"] for name in ("sitemap", "mcp-card", "webmcp")] == ["error", "warning", "note"]
    assert results["sitemap"]["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "localhost"}
    assert "llms-txt" not in results and set(results) < {rule["id"] for rule in run["tool"]["driver"]["rules"]}


def test_a_development_server_that_writes_its_own_address_stands_in_too(web, cli, tmp_path):
    site = web.add("localhost", f.readable_page, scheme="http")
    address, own = site.origin, site.origin.replace("localhost", "127.0.0.1")
    site.head[:] = [line.replace(address, own) for line in site.head]
    site.routes["/sitemap.xml"] = Reply(f"<urlset><url><loc>{own}/a/guide</loc></url></urlset>", "text/xml")
    site.routes["/a/guide"] = redirect(f"{own}/a/guide/")
    site.routes["/a/guide/"] = page(prose(80))
    rubric = ("--rubric", write_few_checks(tmp_path, "canonical", "sitemap"))
    scan = ("scan", address, *rubric, *dns(web))
    assert cli(*scan).code == 0

    Path("baseline.json").write_text(saved := cli(*scan, "--as", "shop.test", "--profile", "saas", "--json").out)
    checks = {check["id"]: check for check in json.loads(saved)["checks"]}
    assert checks["canonical"]["status"] == "pass"
    assert "- [Guide](https://shop.test/a/guide)" in checks["llms-txt"]["snippet"]
    assert f"{address}/a/guide/" in [each["url"] for each in json.loads(saved)["requests"]]
    assert json.loads(cli("show", address, "--json", *rubric).out)["previewOf"] == "https://shop.test"

    site.routes |= {"/": redirect("/docs/"), "/docs/": site.homepage()}
    gated = cli(*scan, "--as", "shop.test", "--baseline", "baseline.json").out
    assert "Profile     saas (declared)" in gated and "Landed in   /docs/." in gated
    site.routes["/"] = Reply(status=404)
    assert "built for a path, such as /docs/" in cli(*scan, "--as", "shop.test").out


def test_a_typed_loopback_address_opens_its_own_port_and_no_other(web, cli, tmp_path):
    site, other = web.add("localhost", f.readable_page, scheme="http"), web.add("127.0.0.1", f.llms_txt)
    named = web.add("named.test", f.llms_txt, scheme="http")
    site.routes["/llms.txt"] = redirect(f"{other.origin}/llms.txt")
    site.routes["/agents.md"] = redirect(f"{named.origin}/llms.txt")
    options = ("--rubric", write_few_checks(tmp_path), "--ca-bundle", web.ca_bundle, *dns(web))
    Path("baseline.json").write_text(saved := cli("scan", site.origin, "--json", *options).out)
    record = json.loads(saved)
    assert (record["rubric"], record["score"] > 0) == ("0.1-few", True)
    assert {each["url"] for each in record["requests"] if each["error"] == "address_refused"} == {
        origin + path for origin in (other.origin, named.origin) for path in ("/robots.txt", "/llms.txt")
    }
    assert {visit.host for visit in web.visits} == {"localhost"}
    assert json.loads(cli("show", site.origin, "--json", *options[:2]).out) == record

    passed = cli("scan", site.origin, "--baseline", "baseline.json", "--markdown", *options)
    assert (passed.code, "No check moved" in passed.out, passed.out.startswith("## `localhost`: ")) == (0, True, True)
    assert "give that with --rubric" in cli("scan", site.origin, "--baseline", "baseline.json", *dns(web)).err
    site.routes["/docs/"] = site.homepage()
    section = cli("scan", f"{site.origin}/docs/", "--baseline", "baseline.json", *options)
    assert (section.code, "a record of localhost, not of localhost/docs/" in section.err) == (2, True)
    shown = cli("show", f"{site.origin}/docs", *options[:2]).out
    assert "Section     /docs/" in shown and "If this is a preview, add --as" in shown
    refused = cli("scan", named.origin, "--sarif", "--fail-under", 0, *options)
    (invocation,) = json.loads(refused.out)["runs"][0]["invocations"]
    assert (refused.code, invocation["executionSuccessful"], "--allow-net" in refused.out) == (1, False, True)


def test_a_preview_on_ipv6_alone_is_reached_and_a_refusal_gives_the_lines_that_let_us_in(module_web, cli, tmp_path):
    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6

    (tmp_path / "robots.txt").write_text(robots := "User-agent: *\nDisallow: /\n")
    try:
        server = Server(("::1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        scan = ("scan", f"localhost:{server.server_port}", "--as", "shop.test", *dns(module_web))
        refused = cli(*scan, "--rubric", "site@0.7")
        server.shutdown()
    assert "with 1 request, " in refused.out
    assert "Not measured (robots_disallowed)" in refused.out and "site@0.7 is older than previews" in refused.err
    lines = re.search(r"^User-agent: .*\n.*\n", refused.out, re.MULTILINE)[0]
    changed = parse_robots((robots + lines).encode())
    assert (changed.allows("sweepmark", "/"), changed.allows("other", "/")) == (True, False)


def test_a_package_may_be_compared_with_another_but_not_in_silence(capsys):
    path = ROOT / "tests/golden/issued/package-record.json"
    (baseline, _), record = read_baseline(path, None), json.loads(path.read_text())
    assert (compare_with_baseline(baseline, record).moved, capsys.readouterr().err) == ([], "")
    assert compare_with_baseline(baseline, record | {"purl": "pkg:npm/other@2"}).moved == []
    assert "a record of pkg:npm/poisoned@1.0.0, not of pkg:npm/other@2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        (("--baseline", "b.json"), "", "is empty"),
        (("--baseline", "b.json"), "Score 50", "not usable JSON"),
        (("--baseline", "b.json"), '{"score": 50}', "no scan record (kind: Field required)"),
        (("--baseline", "none.json"), "", "none.json"),
        (("--sarif", "--markdown"), "", "two formats"),
        (("--as", "https://shop.test/docs/"), "", "same path"),
        (("--as", "pkg:npm/a"), "", "not a site"),
        (("--rubric", "package@1.0"), "", "scores packages"),
    ],
)
def test_wrong_input_is_refused_before_any_request(module_web, cli, options, content, message):
    Path("b.json").write_text(content)
    result = cli("scan", module_web.add("localhost", scheme="http").origin, *options, *dns(module_web))
    assert (result.code, message in result.err, module_web.visits) == (2, True, [])
