"""Passing failures are tried again on request, and an outage of our own is never put down to the sites."""

import asyncio
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import dns.message
import dns.rcode
import pytest
from aiohttp import web as server

from crawler.lookout import OutageError
from crawler.settings import Limits
from orchestration.retrying import next_retry
from sweepmark.demo import features as f
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH
from tests.harness import network_flags, query, sweep, write_list
from tests.site_changes import everywhere, handle, robots, serve
from warehouse.store import Store

SITES = 45


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def add_quick_sites(web):
    """Two requests each."""
    for number in range(SITES):
        web.add(f"s{number}.test", robots("User-agent: *", "Allow: /$", "Disallow: /"), scheme="http")


def fail_lookups(web, monkeypatch, when):
    answer = web.answer_dns

    def answer_or_fail(wire):
        response = dns.message.make_response(dns.message.from_wire(wire))
        response.set_rcode(dns.rcode.SERVFAIL)
        return response.to_wire() if when() else answer(wire)

    monkeypatch.setattr(web, "answer_dns", answer_or_fail)


def hosts_visited(web):
    return len({visit.host for visit in web.visits})


def unanswered(store):
    return query(store, "SELECT count(*), count(*) FILTER (final_origin IS NULL) FROM scan_attempts")[0]


def test_a_resolver_that_stays_down_stops_the_sweep_and_a_resume_finishes_it(web, tmp_path, monkeypatch):
    add_quick_sites(web)
    with monkeypatch.context() as patch, pytest.raises(OutageError):
        fail_lookups(web, patch, lambda: hosts_visited(web) >= 25)
        sweep(web, tmp_path, limits=Limits(sites_at_once=4, outage_seconds=2))
    stored, dead = unanswered(tmp_path / "store")
    assert (20 <= stored < SITES, dead) == (True, 0)
    assert unanswered(sweep(web, tmp_path).store) == (SITES, 0)


def test_a_resolver_that_never_worked_stores_no_site(web, tmp_path, monkeypatch):
    add_quick_sites(web)
    fail_lookups(web, monkeypatch, lambda: True)
    with pytest.raises(OutageError):
        sweep(web, tmp_path, limits=Limits(outage_seconds=1))
    assert unanswered(tmp_path / "store") == (0, 0)


def test_a_sweep_waits_for_the_network_to_come_back(web, tmp_path, caplog):
    add_quick_sites(web)
    with ThreadPoolExecutor() as pool:
        with made_up_web() as first:
            port, first.sites = first.http_port, web.sites
            targets = [f"http://{host}:{port}" for host in web.sites]
            running = pool.submit(sweep, web, tmp_path, targets, limits=Limits(sites_at_once=2, outage_seconds=120))
            wait_for(lambda: hosts_visited(first) >= 25)
        wait_for(lambda: "seems to be down" in caplog.text)
        with made_up_web(http_port=port) as second:
            second.sites = web.sites
            store = running.result().store
    assert unanswered(store) == (SITES, 0)
    assert query(store, "FROM requests WHERE error <> 'robots_disallowed'") == []


@pytest.mark.parametrize("alive", [0, 1])
def test_many_dead_sites_are_no_outage(web, tmp_path, alive):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        targets = [web.add("alive.test").origin] * alive
        for number in range(30):
            web.add(f"closed{number}.test")
            web.add(f"lame{number}.test").records.append((f"lame{number}.test", "RCODE", "SERVFAIL"))
            targets += [f"http://closed{number}.test:{closed.getsockname()[1]}", f"lame{number}.test"]
        store = sweep(web, tmp_path, targets, limits=Limits(outage_seconds=0)).store
    assert unanswered(store) == (60 + alive, 60)


def test_retry_unmeasured(web, cli, tmp_path):
    at_once = [0, 0]

    async def gauge(request):
        at_once[0] += 1
        at_once[1] = max(at_once)
        await asyncio.sleep(0.005)
        at_once[0] -= 1
        return server.Response(status=404)

    web.add("fine.test", f.readable_page)
    web.add("forbids.test", robots("User-agent: *", "Disallow: /"))
    web.add("down.test", everywhere(status=503))
    web.add("recovers.test", everywhere(status=503))
    web.add("partly.test", f.readable_page, serve("/llms.txt", status=500))
    listing = write_list(tmp_path, [site.origin for site in web.sites.values()])
    command, store = ("sweep", listing, *network_flags(web)), tmp_path / "sweepmark-store"
    assert cli(*command).code == cli("rescore", "--rubric", "site@0.6").code == 0
    web.add("recovers.test", f.readable_page, handle(ANY_PATH, gauge))
    web.add("partly.test", f.readable_page)

    assert "begun with another --top" in cli(*command, "--retry-unmeasured", "--top", "2").err
    result = cli(*command, "--retry-unmeasured")
    assert (result.code, at_once[1]) == (0, 1)
    attempts = {"fine.test": 1, "forbids.test": 1, "down.test": 2, "recovers.test": 2, "partly.test": 2}
    assert dict(query(store, "SELECT host, attempt FROM scans")) == attempts
    assert query(store, "SELECT count(*) FROM scan_attempts") == [(8,)]
    for rubric in ("site@0.6", "site@0.7"):
        scored = query(
            store, "SELECT s.host, confidence FROM scores s JOIN scans USING (scan_id) WHERE rubric = ?", rubric
        )
        assert dict(scored) == {"fine.test": 1, "forbids.test": 0, "down.test": 0, "recovers.test": 1, "partly.test": 1}
    assert query(store, "SELECT count(*) FROM scores") == [(10,)]
    ((is_finished, changes),) = query(store, "SELECT finished_at IS NOT NULL, resumed_with FROM sweeps")
    assert (is_finished, json.loads(changes[-1])["limits"]["requests_at_once_per_site"]) == (True, 1)

    assert cli(*command, "--retry-unmeasured", "--workers", "2").code == 0
    assert dict(query(store, "SELECT host, attempt FROM scans")) == attempts | {"down.test": 3}
    before = query(store, "FROM scores ORDER BY ALL")
    assert cli("rescore", "--reextract").code == 0
    assert query(store, "FROM scores ORDER BY ALL") == before
    (folder,) = Store(store).sweeps()
    assert (next_retry(folder).attempt, next_retry(folder).lines.to_pylist()) == (4, [3])
