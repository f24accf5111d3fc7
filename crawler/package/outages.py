"""Outage detection for packages, which share a few registries."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from crawler.engine.handler import HttpRequest
from crawler.engine.outages import ENOUGH_TARGETS, NO_ANSWER, ORIGINS_KEPT, OutageDetector
from crawler.engine.worker import Worker
from crawler.package.client import Connections, RegistryClient, open_connections
from crawler.package.settings import PackageSettings
from pipelines.observations import Exchange, GapError, Scan
from pipelines.urls import normal_url, origin_of
from warehouse.registry import kind_named
from warehouse.store.parts import read_columns
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import REQUESTS

# npm and uv make their own requests, so an outage during an install shows only as one of these gaps.
_INSTALL_FAILURES = {"unresolved", "install_failed", "install_over_limit"}
_LARGE_SWEEP = 20


class PackageOutageDetector(OutageDetector):
    """Judges outages by registries alone. A scan's first request goes to one, while later ones may go to a
    local judge.
    """

    suspects = "The network or the registry"
    _connections: Connections

    def __init__(self, worker: Worker, folder: SweepFolder) -> None:
        answered = (pc.field("seq") == 0) & pc.field("scan_id").is_valid() & pc.field("status").is_valid()
        urls = read_columns(folder, REQUESTS, ["scan_id", "seq", "url", "status"], answered, kind_named("package"))[
            "url"
        ].to_pylist()
        super().__init__(worker, folder, list(dict.fromkeys(map(origin_of, urls)))[-ORIGINS_KEPT:])
        self._registries = set(self._witnesses)

    @asynccontextmanager
    async def connections(self, cache: Path, workers: int) -> AsyncIterator[Connections]:
        async with open_connections(self.worker, cache, workers) as self._connections:
            yield self._connections

    def _is_witness(self, exchange: Exchange) -> bool:
        if exchange.seq == 0:
            self._registries.add(origin_of(exchange.url))
        return origin_of(exchange.url) in self._registries

    def _suspect(self, origin: str | None = None) -> None:
        # Local files can be swept offline, so until a registry answers, only a failed scan starts a check.
        if self._witnesses:
            super()._suspect(origin)

    def _had_unanswered_request(self, scan: Scan) -> bool:
        states = {state for name, state in scan.facts.items() if name.endswith("_state")}
        silent = [origin_of(each.url) for each in scan.exchanges if each.error in NO_ANSWER]
        if silent and (scan.facts["package_state"] == "registry_unavailable" or "osv_unavailable" in states):
            super()._suspect(silent[0])
        if install_failed := bool(states & _INSTALL_FAILURES):
            self._suspect()
        return install_failed or bool(silent)

    def _must_be_outage(self) -> bool:
        """If many hosts are silent and none has ever answered, the list holds dead URLs and there is no outage."""
        return self._planned >= _LARGE_SWEEP and (bool(self._witnesses) or len(self._silent) < ENOUGH_TARGETS)

    async def _probe(self, origin: str) -> bool:
        configured = await asyncio.to_thread(_configured_origins, self._unwatched.settings.of(PackageSettings))
        server = f"{origin}/" if origin in configured else None
        request = HttpRequest(f"{origin}/", "outage", "HEAD", server=server, seconds=self._limits.request_seconds)
        # The probe has its own rate limits, so that it does not queue behind the requests that hang.
        client = RegistryClient(replace(self._connections, worker=self._unwatched, gates={}))
        await client.send(request, exchange := await client.prepare(request))
        return exchange.status is not None


def _configured_origins(settings: PackageSettings) -> set[str]:
    """The servers that are exempt from the address guard."""
    addresses = [settings.nuget_index, settings.oci_registry, settings.github_url, settings.gitlab_url]
    addresses += [settings.osv, settings.osv_exports, settings.judge_url]
    with suppress(GapError):
        addresses += [*settings.npm_scopes().values(), settings.npm_address()]
    with suppress(GapError):
        addresses.append(settings.pypi_address())
    return {origin_of(url) for address in addresses if address and (url := normal_url(address))}
