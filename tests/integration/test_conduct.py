"""Politeness and network options, as the servers' own logs show them."""

import asyncio
import ipaddress
import socket
import time
from collections import Counter
from dataclasses import replace
from email.utils import formatdate
from itertools import pairwise

import pytest
from aiohttp import web as server

from crawler.engine.guard import AddressGuard, RefusedAddressError, is_public
from crawler.engine.retries import retry_after_seconds
from crawler.engine.settings import Limits, parse_network
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply
from tests.support.few_checks import quick_sweep
from tests.support.harness import sweep
from tests.support.site_changes import handle, header, moved, robots, serve
from warehouse.registry import kind_named


class Gauge:
    """Answers 404 after a delay, and notes the most requests that were open at once."""

    def __init__(self, delay):
        self.delay, self.open, self.most = delay, Counter(), Counter()

    async def __call__(self, request):
        for key in (request.host, "all"):
            self.open[key] += 1
            self.most[key] = max(self.most[key], self.open[key])
        await asyncio.sleep(self.delay)
        self.open.subtract((request.host, "all"))
        return server.Response(status=404)


def test_limits_per_site_and_per_address(web, tmp_path):
    gauge = Gauge(0.05)
    shared = web.add("www.shared.test", handle(ANY_PATH, gauge))
    web.add("shared.test", moved("/", shared.origin))
    for number in range(4):
        web.add(f"{number}.test", handle(ANY_PATH, gauge))
    quick_sweep(web, tmp_path, limits=Limits(requests_at_once_per_address=10))
    assert gauge.most.pop("all") == 10
    assert max(gauge.most.values()) == 4


def test_our_own_limits_never_time_a_site_out(web, tmp_path):
    for number in range(12):
        web.add(f"{number}.test", *f.COMMON[: number % 8], serve(ANY_PATH, status=404, delay=0.03), scheme="http")
    # Through two connections the sites take several times their deadline, nearly all of it waiting for their turn.
    narrow = sweep(web, tmp_path / "a", limits=Limits(1, 3, requests_at_once_per_address=2))
    alone = sweep(web, tmp_path / "b", limits=Limits(1, 3, sites_at_once=3))
    assert {score.confidence for score in narrow.scores.values()} == {1}
    for host in web.sites:
        assert narrow.scores[host].fingerprint == alone.scores[host].fingerprint
        assert [row.url for row in narrow.requests[host]] == [row.url for row in alone.requests[host]]


def test_a_slow_parse_times_no_other_site_out(web, tmp_path, monkeypatch):
    probes = kind_named("site").probes
    read = probes["ucp"].read
    slow = replace(probes["ucp"], read=lambda site: time.sleep(2 * (site.target.host == "a.test")) or read(site))
    monkeypatch.setitem(probes, "ucp", slow)
    web.add("a.test")
    web.add("b.test", serve(ANY_PATH, status=404, delay=0.2))
    assert sweep(web, tmp_path, limits=Limits(request_seconds=1)).scores["b.test"].confidence == 1


def test_robots_txt(web, tmp_path):
    web.add(
        "delay.test",
        robots("User-agent: *", "Crawl-delay: 600", "Allow: /", "User-agent: sweepmark", "Crawl-delay: 0.1"),
    )
    web.add("long-delay.test", robots("User-agent: *", "Crawl-delay: 10.5"))
    web.add(
        "partial.test", robots("User-agent: *", "Disallow: /.well-known/"), moved("/llms.txt", "/.well-known/llms.txt")
    )
    web.add("no-robots.test", serve("/robots.txt", status=403))
    elsewhere = web.add("elsewhere.test", robots("User-agent: *", "Disallow: /"))
    web.add("pointer.test", robots(f"Sitemap: {elsewhere.origin}/s.xml"))
    swept = sweep(
        web, tmp_path, [site.origin for site in web.sites.values() if site is not elsewhere], limits=Limits(1, 2)
    )
    gaps = [later.time - earlier.time for earlier, later in pairwise(swept.visits("delay.test"))]
    assert len(gaps) > 40
    assert min(gaps) >= 0.1
    assert swept.scores["delay.test"].confidence == 1
    assert (swept.scores["long-delay.test"].blocked_reason, swept.paths("long-delay.test")) == (
        "crawl_delay",
        ["/robots.txt"],
    )
    assert not [path for path in swept.paths("partial.test") if path.startswith("/.well-known/")]
    assert {(row.error, row.sent) for row in swept.requests["partial.test"] if "/.well-known/" in row.url} == {
        ("robots_disallowed", False)
    }
    assert swept.observed("no-robots.test", "reachable") == "pass"
    assert swept.paths("elsewhere.test") == ["/robots.txt"]


def test_ignore_robots(web, tmp_path):
    web.add("closed.test", f.llms_txt, robots("User-agent: *", "Disallow: /", "Crawl-delay: 60"))
    swept = quick_sweep(web, tmp_path, network=replace(web.network(Limits()), ignore_robots=True))
    assert (swept.observed("closed.test", "llms-txt"), swept.observed("closed.test", "agent-access")) == (
        "pass",
        "fail",
    )
    assert swept.rows("FROM sweeps")[0].robots_policy == "ignore"


def test_retry_after(web, tmp_path):
    def busy_once(site):
        answers = iter([Reply(status=429, headers=[("Retry-After", "1")])])
        answer = site.answer
        site.answer = lambda path, accept: (path == "/" and next(answers, None)) or answer(path, accept)

    web.add("brief.test", busy_once)
    web.add("long.test", serve(ANY_PATH, status=503, Retry_After="3600"), robots("#"))
    swept = sweep(web, tmp_path)
    _, refused, again, *_ = swept.visits("brief.test")
    assert again.path == refused.path == "/"
    assert again.time - refused.time >= 1
    assert swept.scores["brief.test"].confidence == 1
    assert len(swept.visits("long.test")) <= 2 + 5
    assert swept.outcomes["long.test", "ucp"].reason == "retry_after"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": formatdate(1090, usegmt=True), "date": formatdate(1000, usegmt=True)}, 90),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after_values(headers, seconds):
    assert retry_after_seconds(headers) == seconds


def test_exclusions_cover_names_subdomains_ranges_and_redirects(web, tmp_path):
    out = web.add("www.out.test")
    web.add("ranged.test").address = "127.0.0.9"
    web.add("redirects.test", moved("/", out.origin))
    web.add("about.test")
    guard = AddressGuard((parse_network("127.0.0.0/8"),), frozenset(["out.test"]), (parse_network("127.0.0.8/30"),))
    swept = quick_sweep(web, tmp_path, network=replace(web.network(Limits()), guard=guard))
    assert [score.host for score in swept.scores.values() if score.blocked_reason != "excluded"] == ["about.test"]
    assert swept.visits("www.out.test") == []
    assert not swept.rows("FROM dns_answers WHERE name LIKE '%.out.test'")


def test_schemes_and_certificates(web, tmp_path):
    web.add("plain.test")
    web.add("secure.test")
    web.add("wrong.test").has_valid_certificate = False
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        web.add("closed.test")
        ports = {
            "plain": web.http_port,
            "secure": web.https_port,
            "wrong": web.https_port,
            "closed": unused.getsockname()[1],
        }
        swept = quick_sweep(web, tmp_path / "a", [f"{name}.test:{port}" for name, port in ports.items()])
    assert (swept.observed("plain.test", "https"), swept.observed("secure.test", "https")) == ("fail", "pass")
    assert (swept.scores["wrong.test"].blocked_reason, swept.visits("wrong.test")) == ("invalid_certificate", [])
    assert swept.scores["closed.test"].blocked_reason == "no_response"
    targets = [f"https://plain.test:{web.http_port}", web.sites["secure.test"].origin]
    untrusting = quick_sweep(web, tmp_path / "b", targets, network=replace(web.network(Limits()), ca_bundle=None))
    assert untrusting.scores["plain.test"].blocked_reason == "no_response"
    assert untrusting.scores["secure.test"].blocked_reason == "invalid_certificate"


def test_contact_is_sent_and_secrets_are_not_stored(web, tmp_path):
    secrets = (
        header("Set-Cookie", "id=SECRET; Path=/"),
        header("X-Api-Key", "SECRET"),
        header("Vary", "a"),
        header("Vary", "b"),
    )
    site = web.add("a.test", *secrets)
    moved("/llms.txt", site.origin.replace("//", "//user:SECRET@") + "/b")(site)
    network = replace(web.network(Limits()), contact="https://example.org/about")
    swept = quick_sweep(web, tmp_path, [site.origin.replace("//", "//user:SECRET@")], network=network)
    assert {visit.headers["User-Agent"] for visit in web.visits} == {"sweepmark/0.1.0 (+https://example.org/about)"}
    assert not [visit for visit in web.visits if "Authorization" in visit.headers]
    assert [visit.headers.get("Cookie") for visit in web.visits[1:3]] == [None, "id=SECRET"]
    assert "SECRET" not in str([swept.rows(f"FROM {view}") for view in ("requests", "scans", "targets", "site_facts")])
    home = swept.requests["a.test"][1]
    kept = [(pair["name"], pair["value"]) for pair in home.response_headers if pair["name"] in ("Set-Cookie", "Vary")]
    assert (kept, home.ip) == ([("Set-Cookie", "id=[redacted]"), ("Vary", "a"), ("Vary", "b")], "127.0.0.1")


@pytest.mark.parametrize(
    ("path", "reason"), [("/dns-query", "present"), ("/missing", "dns_failure"), (None, "resolver_off")]
)
def test_doh(web, tmp_path, path, reason):
    async def doh(request):
        assert request.content_type == "application/dns-message"
        return server.Response(body=web.answer_dns(await request.read()), content_type="application/dns-message")

    site, resolver = web.add("a.test", f.agent_protocols), web.add("doh.test", handle("/dns-query", doh))
    network = replace(web.network(Limits()), doh=resolver.origin + path if path else "off")
    swept = quick_sweep(web, tmp_path, [site.origin], network=network)
    assert swept.outcomes["a.test", "dns-aid"].reason == reason
    assert swept.outcomes["a.test", "dns-aid"].counted == bool(path)
    assert set(swept.paths("doh.test")) == ({path} if path else set())


def test_a_silent_name_server(web, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        network = replace(web.network(Limits(dns_seconds=0.2)), nameserver=silent.getsockname())
        swept = quick_sweep(web, tmp_path, ["a.test"], network=network)
    assert swept.scores["a.test"].blocked_reason == "dns_failure"


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.0.0.8 192.168.0.1 198.18.0.1 203.0.113.1 224.0.0.1
    255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 2001:db8::1 2002:a00:1:: fc00::1 fe80::1 fec0::1
    ff0e::1""".split(),
)
def test_addresses_that_are_not_public(address):
    """Only the guard's verdict is asked for. No socket is made."""
    assert not is_public(ipaddress.ip_address(address))
    with pytest.raises(RefusedAddressError):
        AddressGuard().open_socket((socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, 80)))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_addresses_that_are_public(address):
    assert AddressGuard().refusal(address) is None
