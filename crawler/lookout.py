"""Tells an outage of our own network or resolver from targets that are dead."""

import asyncio
import logging
import secrets
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple

from yarl import URL

from crawler.fetcher import Worker
from crawler.resolver import ANSWERED
from crawler.spider import Scanner
from pipelines.observations import Scan
from pipelines.urls import host_of, origin_of, public_suffix
from warehouse.errors import UsageError
from warehouse.parts import select
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import SCAN_ATTEMPTS

logger = logging.getLogger(__name__)

# So many silent targets, be they ones that failed in a row or ones that answered before, are no coincidence.
ENOUGH_TARGETS = 20
SILENCES = ("dns_failure", "connection_refused", "connection_error", "timeout", "deadline", "cut_short")
_PROBE_EVERY_SECONDS = 1
# Where nothing ever answered, a wrong setting is likelier than an outage, and someone is watching.
_FIRST_CONTACT_SECONDS = 20


class OutageError(UsageError):
    pass


class Silence(NamedTuple):
    origin: str
    gap: str
    ended_at: float


class Lookout(ABC):
    """Lets a scan that met with silence stand only once a probe, made after it, has shown us to be online."""

    _suspects: str

    def __init__(self, worker: Worker, scan: Scanner) -> None:
        self._worker = worker
        self._scan = scan
        self._begun = 0
        self._answered: deque[str] = deque(maxlen=ENOUGH_TARGETS)
        self._silent: deque[Silence] = deque(maxlen=ENOUGH_TARGETS)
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


class SiteLookout(Lookout):
    """For sites, which are many and of which any may be dead."""

    _suspects = "The network or the name server"

    def __init__(self, worker: Worker, folder: SweepFolder, scan: Scanner) -> None:
        super().__init__(worker, scan)
        self._answered += islice(_stored_origins(folder), ENOUGH_TARGETS)

    def _doubts(self, scan: Scan) -> bool:
        if (silence := first_silence(scan)) is None:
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


def first_silence(scan: Scan) -> Silence | None:
    silent = next((exchange for exchange in scan.exchanges if exchange.error in SILENCES), None)
    return Silence(origin_of(silent.url), str(silent.error), monotonic()) if silent else None


def _stored_origins(folder: SweepFolder) -> Iterator[str]:
    """Sites that answered earlier in the sweep. A retry may have none but dead ones of its own."""
    schema = select(SCAN_ATTEMPTS, ["final_origin"])
    for file in reversed(folder.files(SCAN_ATTEMPTS.name)):
        for batch in folder.batches(file, schema):
            yield from batch["final_origin"].drop_null().unique().to_pylist()
