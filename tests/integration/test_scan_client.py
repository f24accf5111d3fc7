"""The engine's client as a new kind of target calls it."""

import asyncio
import ipaddress

import pytest

from crawler.engine.guard import AddressGuard
from crawler.engine.scan_client import ScanClient
from crawler.engine.settings import Limits, NetworkSettings
from crawler.engine.worker import open_worker
from tests.support.registries import Registries, Reply

LOOPBACK = AddressGuard((ipaddress.ip_network("127.0.0.1/32"),))


@pytest.fixture
def server():
    with Registries() as running:
        yield running


def get(url, guard=LOOPBACK, requests=80, **options):
    async def run():
        network = NetworkSettings(guard=guard, limits=Limits(requests_per_site=requests))
        async with open_worker(network) as worker, ScanClient(worker) as client:
            return await client.get(url, "test", **options), client.exchanges

    return asyncio.run(run())


def test_each_hop_and_retry_is_a_row_and_credentials_stay_with_their_origin(server):
    replies = iter([Reply(status=429, headers={"Retry-After": 0}), Reply(b"ok")])
    with Registries() as other:
        other.routes["/b"] = lambda _: next(replies)
        server.routes["/a"] = Reply(status=307, headers={"Location": f"{other.url}/b"})
        response, rows = get(f"{server.url}/a", method="POST", body=b"{}", credentials={"X-Team": "hunter2"})
    assert (response.url, response.body) == (f"{other.url}/b", b"ok")
    assert [(each.seq, each.method, each.status) for each in rows] == [
        (0, "POST", 307),
        (1, "POST", 429),
        (2, "POST", 200),
    ]
    assert [(each.headers.get("X-Team"), each.body) for each in (server.visits[0], other.visits[0])] == [
        ("hunter2", b"{}"),
        (None, b"{}"),
    ]
    assert "hunter2" not in repr(rows)


def test_the_guard_and_the_scans_limits_apply(server):
    server.routes["/a"] = Reply(status=302, headers={"Location": "/a"})
    assert (get(f"{server.url}/a", guard=AddressGuard())[0].gap, server.visits) == ("address_refused", [])
    assert (get(f"{server.url}/a", requests=2)[0].gap, len(server.visits)) == ("request_cap", 2)
    assert get(f"{server.url}/a")[0].gap == "redirect_failed"


def test_a_stream_is_left_once_the_caller_has_enough(server):
    server.routes["/a"] = Reply(b"data: 1\n\n", 200, {"Content-Length": 10**6})
    response, _ = get(f"{server.url}/a", on_chunk=lambda _, chunk: chunk.endswith(b"\n\n"))
    assert (response.gap, response.body) == (None, b"data: 1\n\n")


def test_a_303_is_followed_with_a_get(server):
    server.routes |= {"/a": Reply(status=303, headers={"Location": "/b"}), "/b": Reply(b"ok")}
    _, rows = get(f"{server.url}/a", method="POST", body=b"{}")
    assert ([each.method for each in rows], server.visits[1].body) == (["POST", "GET"], b"")
