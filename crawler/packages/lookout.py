"""Tells an outage of our own network from registries and hosts of packages that are down."""

import asyncio
from contextlib import suppress

import pyarrow.compute as pc

from crawler.fetcher import Worker
from crawler.lookout import ENOUGH_TARGETS, SILENCES, Lookout, first_silence
from crawler.packages.settings import PackageSettings
from crawler.spider import Scanner
from pipelines.observations import Scan
from pipelines.packages.observations import GapError
from pipelines.urls import host_of, normal_url, origin_of
from warehouse.parts import read_columns
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import REQUESTS

# npm and uv make their own requests, so these are all that shows of their silences.
_INSTALL_FAILURES = {"unresolved", "install_failed", "install_over_limit"}


class PackageLookout(Lookout):
    """Packages share a few registries, so the silence of all those that have answered is enough.

    A scan's first request is the one to its registry. Later ones may go to a judge on this very machine.
    """

    _suspects = "The network or the registry"

    def __init__(self, worker: Worker, folder: SweepFolder, scan: Scanner) -> None:
        super().__init__(worker, scan)
        self._is_small = folder.description()["planned"] < ENOUGH_TARGETS
        is_first = (pc.field("seq") == 0) & pc.field("scan_id").is_valid()
        stored = read_columns(folder, REQUESTS, ["scan_id", "seq", "url", "status", "error"], is_first)
        for url in stored.filter(pc.field("status").is_valid())["url"].to_pylist():
            self._note_answer(origin_of(url))
        # Or each resume in one outage would store as many again.
        self._stored_silences = len(stored.filter(pc.field("error").isin(SILENCES)))

    def _doubts(self, scan: Scan) -> bool:
        if self._is_small:
            return False
        if scan.exchanges and scan.exchanges[0].status:
            self._note_answer(origin_of(scan.exchanges[0].url))
        silence = first_silence(scan)
        states = {state for name, state in scan.facts.items() if name.endswith("_state")}
        if self._answered:
            return bool(silence or states & _INSTALL_FAILURES)
        # Local files can be swept with no network at all.
        if silence and (scan.facts["package_state"] == "registry_unavailable" or "osv_unavailable" in states):
            self._silent.append(silence)
            return True
        return False

    def _has_seen_enough(self) -> bool:
        return bool(self._answered) or self._stored_silences + len(self._silent) >= ENOUGH_TARGETS

    async def _reaches(self, origin: str) -> bool:
        network, host = self._worker.settings, host_of(f"{origin}/")
        addresses = await self._addresses(host)
        is_refused = network.guard.excludes_host(host) or any(map(network.guard.refusal, addresses))
        if is_refused and origin not in await asyncio.to_thread(_configured_origins, network.packages):
            return False
        for address in addresses:
            with suppress(OSError):
                await self._connect(address, origin)
                return True
        return False

    async def _addresses(self, host: str) -> list[str]:
        """From the resolver that the scans use."""
        if self._worker.settings.nameserver:
            return (await self._worker.resolver.addresses(host))[0]
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
        except OSError:
            return []
        return list(dict.fromkeys(str(address[0]) for *_, address in found))


def _configured_origins(settings: PackageSettings) -> set[str]:
    """The servers that are exempt from the address guard."""
    addresses = [settings.nuget_index, settings.oci_registry, settings.github_url, settings.gitlab_url]
    addresses += [settings.osv, settings.judge_url]
    with suppress(GapError):
        addresses += [*settings.npm_scopes().values(), settings.npm_address()]
    with suppress(GapError):
        addresses.append(settings.pypi_address())
    return {origin_of(url) for address in addresses if address and (url := normal_url(address))}
