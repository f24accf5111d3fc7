"""Tells an outage of our own network or resolver from targets that are dead."""

import asyncio
import logging
import secrets
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple

import pyarrow.compute as pc
from yarl import URL

from crawler.fetcher import Worker
from crawler.packages.settings import PackageSettings
from crawler.resolver import ANSWERED
from crawler.spider import Scanner
from pipelines.observations import Scan
from pipelines.packages.observations import GapError
from pipelines.urls import host_of, normal_url, origin_of, public_suffix
from warehouse.errors import UsageError
from warehouse.parts import read_columns, select
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import REQUESTS, SCAN_ATTEMPTS

logger = logging.getLogger(__name__)

# So many silent targets, be they ones that failed in a row or ones that answered before, are no coincidence.
ENOUGH_TARGETS = 20
SILENCES = ("dns_failure", "connection_refused", "connection_error", "timeout", "deadline", "cut_short")
# npm and uv make their own requests, so these are all that shows of their silences.
_INSTALL_FAILURES = {"unresolved", "install_failed", "install_over_limit"}
_PROBE_EVERY_SECONDS = 1
# Where nothing ever answered, a wrong setting is likelier than an outage, and someone is watching.
_FIRST_CONTACT_SECONDS = 20


class OutageError(UsageError):
    pass


class _Silence(NamedTuple):
    origin: str
    gap: str
    ended_at: float


class _Lookout(ABC):
    """Lets a scan that met with silence stand only once a probe, made after it, has shown us to be online."""

    _suspects: str

    def __init__(self, worker: Worker, scan: Scanner) -> None:
        self._worker = worker
        self._scan = scan
        self._begun = 0
        self._answered: deque[str] = deque(maxlen=ENOUGH_TARGETS)
        self._silent: deque[_Silence] = deque(maxlen=ENOUGH_TARGETS)
        """The last scans that met with silence since we were seen to be online."""
        self._probing = asyncio.Lock()
        self._probed_at = self._outage_until = 0.0

    @abstractmethod
    def _doubts(self, scan: Scan) -> bool:
        """Notes who answered or was silent, and tells whether the scan has to wait for a probe."""

    @abstractmethod
    def _has_seen_enough(self) -> bool:
        """Whether a probe that fails means an outage."""

    @abstractmethod
    async def _reaches(self, origin: str) -> bool:
        """Opens a connection and sends nothing."""

    async def scan(self, row: dict[str, Any]) -> Scan:
        self._begun += 1
        while True:
            begun_at = monotonic()
            scan: Scan = await self._scan(row)
            if not self._doubts(scan):
                return scan
            await self._wait_until_probed(monotonic())
            if begun_at > self._outage_until:
                return scan
            scan.release()

    def _note_answer(self, origin: str | None) -> None:
        if origin and origin not in self._answered:
            self._answered.append(origin)

    async def _wait_until_probed(self, since: float) -> None:
        """One probe serves every scan that ended before it."""
        async with self._probing:
            if self._probed_at > since:
                return
            if await self._probe() or not self._has_seen_enough():
                return
            patience = self._worker.settings.limits.outage_seconds
            patience = patience if self._answered else min(patience, _FIRST_CONTACT_SECONDS)
            logger.warning("%s seems to be down; waiting up to %.0f s for it.", self._suspects, patience)
            while not await self._probe():
                if monotonic() - since > patience:
                    raise OutageError(f"{self._suspects} is down, so the sweep stopped; run it again to resume.")
            self._outage_until = self._probed_at
            logger.warning("The network is back; scanning again the targets that failed meanwhile.")

    async def _probe(self) -> bool:
        await asyncio.sleep(self._probed_at + _PROBE_EVERY_SECONDS - monotonic())
        self._probed_at = monotonic()
        if not await self._is_online():
            return False
        while self._silent and self._silent[0].ended_at < self._probed_at:
            self._silent.popleft()
        return True

    async def _is_online(self) -> bool:
        self._answered.rotate()
        first, *others = self._answered or dict.fromkeys(each.origin for each in self._silent)
        # Mostly the first is enough, so a probe troubles one server.
        return await self._reaches(first) or any(await asyncio.gather(*map(self._reaches, others)))

    async def _connect(self, address: str, origin: str) -> None:
        async with self._worker.clock.timeout(self._worker.settings.limits.dns_seconds):
            _, writer = await asyncio.open_connection(address, URL(origin).port)
        writer.close()


class Lookout(_Lookout):
    """For sites, which are many and of which any may be dead."""

    _suspects = "The network or the name server"

    def __init__(self, worker: Worker, folder: SweepFolder, scan: Scanner) -> None:
        super().__init__(worker, scan)
        self._answered += islice(_stored_origins(folder), ENOUGH_TARGETS)

    def _doubts(self, scan: Scan) -> bool:
        if (silence := _first_silence(scan)) is None:
            self._note_answer(scan.row["final_origin"])
            return False
        if self._begun + len(self._answered) < ENOUGH_TARGETS:
            return False
        self._silent.append(silence)
        return True

    def _has_seen_enough(self) -> bool:
        return len(self._silent) + len(self._answered) >= ENOUGH_TARGETS

    async def _is_online(self) -> bool:
        doubts_resolver = any(each.gap == "dns_failure" for each in self._silent)
        origins = [*(each.origin for each in self._silent), *self._answered]
        return (not doubts_resolver or await self._resolves_under(origins)) and await super()._is_online()

    async def _resolves_under(self, origins: list[str]) -> bool:
        """Asks for a name that no cache holds, under each of their suffixes."""
        suffixes = {public_suffix(host_of(f"{origin}/")) for origin in origins} - {None}
        lookups = (self._worker.resolver.addresses(f"{secrets.token_hex(12)}.{suffix}") for suffix in suffixes)
        return any(answers[-1].rcode in ANSWERED for _, answers in await asyncio.gather(*lookups) if answers)

    async def _reaches(self, origin: str) -> bool:
        """While no site has answered, any sign of life will do."""
        guard, host = self._worker.settings.guard, host_of(f"{origin}/")
        if guard.excludes_host(host):
            return False
        addresses, _ = await self._worker.resolver.addresses(host)
        address = next((each for each in addresses if not guard.refusal(each)), None)
        if address is None:
            return not self._answered
        try:
            await self._connect(address, origin)
        except OSError as error:
            return isinstance(error, ConnectionRefusedError) and not self._answered
        return True


class PackageLookout(_Lookout):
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
        silence = _first_silence(scan)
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


def _first_silence(scan: Scan) -> _Silence | None:
    silent = next((exchange for exchange in scan.exchanges if exchange.error in SILENCES), None)
    return _Silence(origin_of(silent.url), str(silent.error), monotonic()) if silent else None


def _configured_origins(settings: PackageSettings) -> set[str]:
    """The servers that are exempt from the address guard."""
    addresses = [settings.nuget_index, settings.oci_registry, settings.github_url, settings.gitlab_url]
    addresses += [settings.osv, settings.judge_url]
    with suppress(GapError):
        addresses += [*settings.npm_scopes().values(), settings.npm_address()]
    with suppress(GapError):
        addresses.append(settings.pypi_address())
    return {origin_of(url) for address in addresses if address and (url := normal_url(address))}


def _stored_origins(folder: SweepFolder) -> Iterator[str]:
    """Sites that answered earlier in the sweep. A retry may have none but dead ones of its own."""
    schema = select(SCAN_ATTEMPTS, ["final_origin"])
    for file in reversed(folder.files(SCAN_ATTEMPTS.name)):
        for batch in folder.batches(file, schema):
            yield from batch["final_origin"].drop_null().unique().to_pylist()
