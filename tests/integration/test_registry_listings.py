"""A registry's listing survives a bad minute, and resumes from the page at which it failed."""

import os

import pytest

from crawler.package import client, listing
from tests.support.harness import query
from tests.support.registries import Registries, Reply

NAMES = "abcdefg"


@pytest.fixture
def registry(monkeypatch):
    """Four pages. `registry.failures` has the replies that each cursor gets before its page."""
    monkeypatch.setattr(client, "RETRY_WAITS", (0, 0))
    monkeypatch.setattr(listing, "PAGE_WAITS", (0,) * len(listing.PAGE_WAITS))
    with Registries() as running:
        for name in NAMES:
            running.add_server(f"acme/{name}", {"registryType": "npm", "identifier": name, "version": "1.0.0"})
        page, running.failures = running.routes["/v0.1/servers"], {}
        running.routes["/v0.1/servers"] = lambda visit: (
            running.failures[visit.query.get("cursor")].pop() if running.failures.get(visit.query.get("cursor")) else page(visit)
        )  # fmt: skip
        yield running


def cursors(registry):
    return [visit.query.get("cursor") for visit in registry.asked("/servers")]


def test_it_waits_for_over_two_minutes():
    assert sum(listing.PAGE_WAITS) > 120


def test_a_spell_of_errors_is_waited_out(registry, cli):
    registry.failures = {None: [Reply(b"", 503)] * 4, "4": [Reply(b"", 503), Reply(b"", 429)] * 5}
    planned = cli("sweep", registry.url, "--dry-run")
    assert (planned.code, len(cursors(registry))) == (0, 4 + 4 + 10)


@pytest.mark.parametrize(
    ("meanwhile", "asked"),
    [("nothing", ["4", "6"]), ("a day passes", [None, "2", "4", "6"]), ("the cursor expires", ["4", None, "2", "4", "6"])],
)  # fmt: skip
def test_a_listing_that_fails_resumes_from_that_page(registry, cli, tmp_path, meanwhile, asked):
    store, registry.failures = tmp_path / "sweepmark-store", {"4": [Reply(b"", 503)] * 100}
    failed = cli("sweep", registry.url, *registry.flags())
    assert (failed.code, "resume from page 3" in failed.err) == (2, True)
    registry.visits.clear()
    registry.failures = {"4": [Reply(b"", 400)]} if meanwhile == "the cursor expires" else {}
    for page in store.glob("cache/listings/*/*") if meanwhile == "a day passes" else ():
        os.utime(page, (0, page.stat().st_mtime - 25 * 3600))
    assert (cli("sweep", registry.url, *registry.flags()).code, cursors(registry)) == (0, asked)
    assert query(store, "SELECT target FROM targets ORDER BY line") == [(f"pkg:npm/{name}@1.0.0",) for name in NAMES]
    pages = "SELECT count(*) FROM requests JOIN bodies USING (part_id, body_sha256) WHERE probe = 'listing'"
    assert (query(store, pages), list(store.glob("cache/listings/*"))) == ([(4,)], [])
