"""An outage of our own is never put down to the targets."""

import socket
from dataclasses import replace
from types import SimpleNamespace

import dns.message
import dns.rcode
import pytest

from crawler.engine.guard import AddressGuard
from crawler.engine.outages import OutageError
from crawler.engine.settings import Limits
from crawler.package import client
from sweepmark.demo import features as f
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH
from tests.support.cut_network import WAYS, Forwarder
from tests.support.few_checks import quick_sweep
from tests.support.harness import query, sweep
from tests.support.registries import Registries, Reply
from tests.support.site_changes import robots, serve
from warehouse.rubric.loading import current_rubric

SITES = 45
# The waits of a real sweep, shortened.
QUICK = Limits(request_seconds=2, dns_seconds=0.5, sites_at_once=6, recovery_seconds=1)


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
    return query(store, "SELECT count(*), count(*) FILTER (final_origin IS NULL) FROM scans")[0]


def test_a_resolver_that_stays_down_stops_the_sweep_and_a_resume_finishes_it(web, tmp_path, monkeypatch):
    add_quick_sites(web)
    with monkeypatch.context() as patch, pytest.raises(OutageError):
        fail_lookups(web, patch, lambda: hosts_visited(web) >= 25)
        quick_sweep(web, tmp_path, limits=replace(QUICK, sites_at_once=4, outage_seconds=2))
    stored, dead = unanswered(tmp_path / "store")
    assert (20 <= stored < SITES, dead) == (True, 0)
    assert unanswered(quick_sweep(web, tmp_path).store) == (SITES, 0)


def test_a_resolver_that_never_worked_stores_no_site(web, tmp_path, monkeypatch):
    add_quick_sites(web)
    fail_lookups(web, monkeypatch, lambda: True)
    with pytest.raises(OutageError):
        sweep(web, tmp_path, limits=replace(QUICK, outage_seconds=1))
    assert unanswered(tmp_path / "store") == (0, 0)


def add_varied_sites(web, forwarders, count=24):
    """Spread over the forwarders, each of which stands for one server."""
    for number in range(count):
        web.https_port = forwarders[number % len(forwarders)].port
        web.add(f"s{number}.test", *f.COMMON[: number % 4], serve(ANY_PATH, status=404, delay=0.01))


def results(web, folder, limits=QUICK):
    """Each target's fingerprint, and the errors among the requests of every attempt that was stored."""
    store = sweep(web, folder, limits=limits).store
    return dict(query(store, "SELECT host, fingerprint FROM scores")), query(
        store, "FROM requests WHERE error NOT NULL"
    )


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with made_up_web() as web, Forwarder(web.https_port) as forwarder:
        add_varied_sites(web, [forwarder])
        return results(web, tmp_path_factory.mktemp("undisturbed"))[0]


@pytest.mark.parametrize(
    ("moment", "way"),
    [*(("start", way) for way in WAYS), ("first scans", "dropped"), ("middle", "refused"), ("end", "hanging")],
)
def test_an_outage_changes_no_result(web, tmp_path, undisturbed, caplog, moment, way):
    """benchmarks/outages.py tries every way at the start, the middle and the end."""
    visits = {"start": 0, "first scans": 20, "middle": 500, "end": 1040}[moment]
    with Forwarder(web.https_port) as forwarder:
        add_varied_sites(web, [forwarder])
        forwarder.cut_when(lambda: len(web.visits) >= visits, way, 6 if way == "hanging" else 4)
        assert results(web, tmp_path) == (undisturbed, [])
    assert (forwarder.cuts, "seems to be down" in caplog.text) == (1, True)


def test_servers_that_come_back_one_by_one(web, tmp_path, undisturbed):
    with Forwarder(web.https_port) as one, Forwarder(web.https_port) as two, Forwarder(web.https_port) as three:
        add_varied_sites(web, [one, two, three])
        one.on_traffic = lambda: (
            not one.cuts
            and len(web.visits) >= 300
            and [each.cut("refused", s) for each, s in ((one, 3), (two, 5), (three, 7))]
        )
        assert results(web, tmp_path, replace(QUICK, recovery_seconds=5)) == (undisturbed, [])


@pytest.mark.parametrize("way", WAYS)
def test_a_list_that_really_is_dead_ends(web, tmp_path, caplog, way):
    with Forwarder(web.https_port) as forwarder:
        add_varied_sites(web, [forwarder], 12)
        forwarder.cut(way, 3600)
        swept = quick_sweep(web, tmp_path, limits=replace(QUICK, request_seconds=0.5, dead_list_seconds=3))
    assert [each.blocked_reason for each in swept.scores.values()] == [
        "timeout" if way == "hanging" else "no_response"
    ] * 12
    assert caplog.text.count("seems to be down") == 1


def test_servers_that_stay_down_stop_the_sweep_and_blame_no_site(web, tmp_path):
    with Forwarder(web.https_port) as forwarder, pytest.raises(OutageError):
        add_varied_sites(web, [forwarder])
        forwarder.cut_when(lambda: len(web.visits) >= 500, "refused", 3600)
        sweep(web, tmp_path, limits=replace(QUICK, outage_seconds=2))
    assert unanswered(tmp_path / "store")[0] > 0
    assert query(tmp_path / "store", "FROM requests WHERE error NOT NULL") == []


@pytest.mark.parametrize("alive", [0, 1])
def test_many_dead_sites_are_no_outage(web, tmp_path, alive):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        targets = [web.add("alive.test").origin] * alive
        for number in range(30):
            web.add(f"closed{number}.test")
            web.add(f"lame{number}.test").records.append((f"lame{number}.test", "RCODE", "SERVFAIL"))
            targets += [f"http://closed{number}.test:{closed.getsockname()[1]}", f"lame{number}.test"]
        store = quick_sweep(web, tmp_path, targets, limits=Limits(outage_seconds=0)).store
    assert unanswered(store) == (60 + alive, 60)


@pytest.fixture
def packages(web, tmp_path, monkeypatch):
    """24 packages that a registry, found through the web's name server, does not have."""
    monkeypatch.setattr(client, "RETRY_WAITS", ())
    web.add("registry.test")
    with Registries() as registries:
        for number in range(24):
            registries.routes[f"/npm/p{number}"] = Reply(status=404, headers={"Connection": "close"})
        settings = registries.settings(npm_registry=f"{registries.url.replace('127.0.0.1', 'registry.test')}/npm")

        def run(count=24, others=(), outage_seconds=0):
            # As a configured server, the registry needs no --allow-net.
            network = web.network(replace(QUICK, sites_at_once=1, outage_seconds=outage_seconds))
            network = replace(network, kinds=(settings,), guard=AddressGuard())
            targets = [*others, *(f"pkg:npm/p{number}" for number in range(count))]
            sweep(web, tmp_path, targets, network=network, rubrics=[current_rubric("package")])

        def states():
            counted = "SELECT package_state, count(*) FROM package_facts JOIN scans USING (scan_id) GROUP BY ALL"
            return dict(query(tmp_path / "store", counted))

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
        assert packages.states() == {}


def test_a_small_package_sweep_gives_up_on_a_dead_registry(web, packages, monkeypatch):
    fail_lookups(web, monkeypatch, lambda: bool(packages.visits))
    packages.sweep(19)
    assert packages.states() == {"no_such_package": 1, "registry_unavailable": 18}


def test_dead_hosts_beside_a_live_registry_are_no_outage(packages):
    dead = [f"http://gone{number}.test/server.mcpb" for number in range(22)]
    packages.sweep(0, [dead[0], "pkg:npm/p0", *dead[1:]])
    assert packages.states() == {"no_such_package": 1, "registry_unavailable": 22}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("visits", [0, 12, 22], ids=["start", "middle", "end"])
def test_a_registry_that_is_cut_off_changes_no_result(tmp_path, web, monkeypatch, way, visits):
    monkeypatch.setattr(client, "RETRY_WAITS", ())
    monkeypatch.setattr(client, "REQUEST_SECONDS", 1)
    with Registries() as registries, Forwarder(int(registries.url.rpartition(":")[2])) as forwarder:
        settings = registries.settings(npm_registry=f"http://127.0.0.1:{forwarder.port}/npm")
        forwarder.cut_when(lambda: len(registries.visits) >= visits, way, 5)
        network = replace(web.network(replace(QUICK, sites_at_once=2)), kinds=(settings,))
        sweep(web, tmp_path, [f"pkg:npm/p{n}" for n in range(24)], network=network, rubrics=[current_rubric("package")])
    assert forwarder.cuts == 1
    assert query(tmp_path / "store", "SELECT package_state FROM package_facts") == [("no_such_package",)] * 24
