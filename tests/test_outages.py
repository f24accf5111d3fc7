"""Passing failures are tried again on request, and an outage of our own is never put down to the targets."""

import asyncio
import json
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import dns.message
import dns.rcode
import pytest
from aiohttp import web as server

from crawler import lookout
from crawler.guard import AddressGuard
from crawler.lookout import OutageError
from crawler.packages import client
from crawler.settings import Limits
from orchestration.retrying import next_retry
from sweepmark.demo import features as f
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH
from tests.harness import network_flags, query, sweep, write_list
from tests.registries import Registries, Reply
from tests.site_changes import everywhere, handle, robots, serve
from tests.waiting import wait_for
from warehouse.parts import read_columns
from warehouse.rubric.loading import current_rubric
from warehouse.store import Store

SITES = 45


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
            wait_for(lambda: hosts_visited(first) >= 25, 120, every=0.01)
        wait_for(lambda: "seems to be down" in caplog.text, 120, every=0.01)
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


@pytest.fixture
def packages(web, tmp_path, monkeypatch):
    """24 packages that a registry, found through the web's name server, does not have."""
    monkeypatch.setattr(client, "RETRY_WAITS", ())
    monkeypatch.setattr(lookout, "_PROBE_EVERY_SECONDS", 0.01)
    web.add("registry.test")
    with Registries() as registries:
        for number in range(24):
            registries.routes[f"/npm/p{number}"] = Reply(status=404, headers={"Connection": "close"})
        settings = registries.settings(npm_registry=f"{registries.url.replace('127.0.0.1', 'registry.test')}/npm")

        def run(count=24, others=(), outage_seconds=0):
            # As a configured server, the registry needs no --allow-net.
            network = web.network(Limits(sites_at_once=1, outage_seconds=outage_seconds))
            network = replace(network, packages=settings, guard=AddressGuard())
            targets = [*others, *(f"pkg:npm/p{number}" for number in range(count))]
            sweep(web, tmp_path, targets, network=network, rubrics=[current_rubric("package")])

        def states():
            folder = Store(tmp_path / "store").sweep("test")
            return Counter(read_columns(folder, folder.kind.facts, ["package_state"])["package_state"].to_pylist())

        yield SimpleNamespace(sweep=run, states=states, visits=registries.visits)


def test_a_package_sweep_stops_in_an_outage_and_waits_for_its_end(web, packages, monkeypatch, caplog):
    fail_lookups(web, monkeypatch, lambda: len(packages.visits) >= 3 and caplog.text.count("seems to be down") < 3)
    for _ in range(2):
        with pytest.raises(OutageError):
            packages.sweep()
        assert packages.states() == {"no_such_package": 3}
    packages.sweep(outage_seconds=120)
    assert packages.states() == {"no_such_package": 24}


def test_resumes_do_not_finish_a_package_sweep_that_never_had_a_network(web, packages, monkeypatch):
    fail_lookups(web, monkeypatch, lambda: True)
    for _ in range(2):
        with pytest.raises(OutageError):
            packages.sweep()
        assert packages.states() == {"registry_unavailable": 19}


def test_a_small_package_sweep_does_not_wait_for_a_dead_registry(web, packages, monkeypatch):
    fail_lookups(web, monkeypatch, lambda: bool(packages.visits))
    packages.sweep(19)
    assert packages.states() == {"no_such_package": 1, "registry_unavailable": 18}


def test_dead_hosts_beside_a_live_registry_are_no_outage(packages):
    dead = [f"http://gone{number}.test/server.mcpb" for number in range(22)]
    packages.sweep(0, [dead[0], "pkg:npm/p0", *dead[1:]])
    assert packages.states() == {"no_such_package": 1, "registry_unavailable": 22}


def test_a_retry_with_no_sweep_to_retry_says_so_and_begins_one(web, cli, tmp_path):
    web.add("down.test", serve("/", "Later", status=500))
    result = cli(
        "sweep", write_list(tmp_path, ["down.test"]), "--name", "new", "--retry-unmeasured", *network_flags(web)
    )
    assert (result.code, "no sweep to retry" in result.err) == (0, True)
    assert query(tmp_path / "sweepmark-store", "SELECT sweep, attempt FROM scans") == [("new", 2)]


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
    ((name, is_finished, changes),) = query(store, "SELECT sweep, finished_at IS NOT NULL, resumed_with FROM sweeps")
    assert (is_finished, json.loads(changes[-1])["limits"]["requests_at_once_per_site"]) == (True, 1)

    write_list(tmp_path, ["refreshed.test"])
    refused = cli(*command, "--retry-unmeasured", "--name", name, "--top", 2)
    assert (refused.code, "another --top" in refused.err) == (2, True)
    assert cli(*command, "--retry-unmeasured", "--name", name, "--workers", "2").code == 0
    assert dict(query(store, "SELECT host, attempt FROM scans")) == attempts | {"down.test": 3}
    before = query(store, "FROM scores ORDER BY ALL")
    assert cli("rescore", "--reextract").code == 0
    assert query(store, "FROM scores ORDER BY ALL") == before
    (folder,) = Store(store).sweeps()
    assert (next_retry(folder).attempt, next_retry(folder).lines.to_pylist()) == (4, [3])
