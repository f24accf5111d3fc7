"""Scans the packages and endpoints of the entries, as ordinary sweeps. It always measures anew."""

import json
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from crawler.endpoint.settings import Credentials, EndpointSettings
from crawler.engine.settings import NetworkSettings
from orchestration.planning import SweepRequest, rubrics_for
from orchestration.progress import Stage
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import list_of_rows
from pipelines.mcp.captures import Capture, read_capture
from sweepmark.mcp_kind import McpKind
from sweepmark.vet.findings import digest_of
from warehouse.errors import UsageError
from warehouse.kind import Lookup, Naming, Row
from warehouse.records.lookup import latest_scan
from warehouse.registry import kind_named
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.store import Store
from warehouse.store.views import connect, write_warehouse
from warehouse.verdicts.issuing import Assessed


@dataclass(frozen=True)
class ScanTask:
    """A target, and how to start it or log in to it. Entries with the same task share one scan."""

    naming: Naming
    labels: tuple[tuple[str, str], ...] = ()
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    url: str | None = field(default=None, repr=False)
    """The endpoint's URL, with the secrets that its name leaves out."""
    url_secrets: tuple[str, ...] = field(default=(), repr=False)


class ServerScan(NamedTuple):
    kind: McpKind
    facts: Row
    assessed: Assessed | None
    """None if nothing of it could be read."""
    capture: Capture | None
    """None unless its tools were listed."""


def kinds_of(tasks: Iterable[ScanTask]) -> list[McpKind]:
    kinds = map(kind_named, dict.fromkeys(each.naming.kind for each in tasks))
    return [kind for kind in kinds if isinstance(kind, McpKind)]


def open_store(location: str) -> Store:
    """Opens the store. A new store's folder gets a .gitignore, since vet is run inside a repository."""
    is_new = not Path(location).exists()
    store = Store.open_or_create(location)
    if is_new:
        (store.root / ".gitignore").write_text("*\n")
    return store


def scan_all(store: Store, tasks: list[ScanTask], network: NetworkSettings, stage: Stage) -> dict[ScanTask, ServerScan]:
    """Runs the scans. A sweep holds each target once, so a target that is started in two ways needs a second sweep."""
    forgotten = ForgottenHosts.of(store.storage)
    for host in (each.naming.host for each in tasks if forgotten.covers(each.naming.host)):
        raise UsageError(f"The store has forgotten {host}, and does not scan it again; give vet another --store.")
    rounds: list[dict[str, ScanTask]] = []
    for task in dict.fromkeys(tasks):
        if all(task.naming.target_id in each for each in rounds):
            rounds.append({})
        next(each for each in rounds if task.naming.target_id not in each)[task.naming.target_id] = task
    for kind in kinds_of(tasks):
        kind.expire_caches(store.root / "cache")
    scans: dict[ScanTask, ServerScan] = {}
    for each in rounds:
        scans |= _sweep(store, list(each.values()), network, stage)
    write_warehouse(store)
    return scans


def _with_credentials(network: NetworkSettings, tasks: list[ScanTask]) -> NetworkSettings:
    """Adds the entries' credentials to the settings. A header given with --header overrides the entry's."""
    given = network.of(EndpointSettings)
    credentials = dict(given.credentials)
    for task in (each for each in tasks if each.headers or each.url):
        headers = dict(task.headers) | given.of(task.naming.target_id, is_alone=False).headers
        credentials[task.naming.target_id] = Credentials(headers, task.url, task.url_secrets)
    return replace(network, kinds=(EndpointSettings(credentials), *network.kinds))


def _sweep(
    store: Store, tasks: list[ScanTask], network: NetworkSettings, stage: Stage
) -> Iterator[tuple[ScanTask, ServerScan]]:
    name = f"vet-{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
    rows = [each.naming._asdict() | {"line": n, "labels": dict(each.labels)} for n, each in enumerate(tasks, 1)]
    listing = list_of_rows(None, digest_of(rows), rows)
    request = SweepRequest(listing, rubrics_for(listing.kinds), _with_credentials(network, tasks))
    run_sweep(store, name, request, stage=stage, publish=False)
    folder = store.sweep(name)
    for kind in kinds_of(tasks):
        groups = (kind.assess_group(folder, file) for file in folder.scan_files(kind))
        attempts = {facts["scan_id"]: (facts, assessed) for group in groups for facts, assessed in group}
        with connect(store, [kind.observations], [name]) as views:
            query = f"SELECT scan_id, content FROM {kind.observations.name} WHERE name = 'capture' AND gap IS NULL"
            captures = {scan_id: read_capture(json.loads(content)) for scan_id, content in views.sql(query).fetchall()}
        for task in (each for each in tasks if each.naming.kind == kind.name):
            scan = latest_scan(store, Lookup(kind.name, task.naming.target_id), [name])
            assert scan
            yield task, ServerScan(kind, *attempts[scan["scan_id"]], captures.get(scan["scan_id"]))
