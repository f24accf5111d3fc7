"""Tells an outage of our own network or resolver from sites that are dead."""

import asyncio
import logging
import secrets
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

# So many silent sites, be they ones that failed in a row or ones that answered before, are no coincidence.
ENOUGH_SITES = 20
_SILENCES = ("dns_failure", "connection_refused", "connection_error", "timeout", "deadline", "cut_short")
_PROBE_EVERY_SECONDS = 1
# Where nothing ever answered, a wrong setting is likelier than an outage, and someone is watching.
_FIRST_CONTACT_SECONDS = 20


class OutageError(UsageError):
    pass


class _Silence(NamedTuple):
    origin: str
    gap: str
    ended_at: float


class Lookout:
    """Lets a scan that met with silence stand only once a probe, made after it, has shown us to be online."""

    def __init__(self, worker: Worker, folder: SweepFolder, scan: Scanner) -> None:
        self._worker = worker
        self._scan = scan
        self._begun = 0
        self._answered = deque(islice(_stored_origins(folder), ENOUGH_SITES), ENOUGH_SITES)
        self._silent: deque[_Silence] = deque(maxlen=ENOUGH_SITES)
        """The last scans that met with silence since we were seen to be online."""
        self._probing = asyncio.Lock()
        self._probed_at = self._outage_until = 0.0

    async def scan(self, row: dict[str, Any]) -> Scan:
        self._begun += 1
        while True:
            begun_at = monotonic()
            scan: Scan = await self._scan(row)
            silent = next((exchange for exchange in scan.exchanges if exchange.error in _SILENCES), None)
            if silent is None:
                if (origin := scan.row["final_origin"]) and origin not in self._answered:
                    self._answered.append(origin)
                return scan
            if self._begun + len(self._answered) < ENOUGH_SITES:
                return scan
            self._silent.append(_Silence(origin_of(silent.url), str(silent.error), monotonic()))
            await self._wait_until_probed(self._silent[-1].ended_at)
            if begun_at > self._outage_until:
                return scan
            scan.release()

    async def _wait_until_probed(self, since: float) -> None:
        """One probe serves every scan that ended before it."""
        async with self._probing:
            if self._probed_at > since:
                return
            if await self._probe() or len(self._silent) + len(self._answered) < ENOUGH_SITES:
                return
            patience = self._worker.settings.limits.outage_seconds
            patience = patience if self._answered else min(patience, _FIRST_CONTACT_SECONDS)
            logger.warning("The network or the name server seems to be down; waiting up to %.0f s for it.", patience)
            while not await self._probe():
                if monotonic() - since > patience:
                    raise OutageError(
                        "The network or the name server is down, so the sweep stopped; run it again to resume."
                    )
            self._outage_until = self._probed_at
            logger.warning("The network is back; scanning again the sites that failed meanwhile.")

    async def _probe(self) -> bool:
        await asyncio.sleep(self._probed_at + _PROBE_EVERY_SECONDS - monotonic())
        self._probed_at = monotonic()
        silent = [each.origin for each in self._silent]
        doubts_resolver = any(each.gap == "dns_failure" for each in self._silent)
        if doubts_resolver and not await self._resolves_under([*silent, *self._answered]):
            return False
        self._answered.rotate()
        first, *others = self._answered or silent
        # Mostly the first is enough, so a probe troubles one site.
        if not (await self._reaches(first) or any(await asyncio.gather(*map(self._reaches, others)))):
            return False
        while self._silent and self._silent[0].ended_at < self._probed_at:
            self._silent.popleft()
        return True

    async def _resolves_under(self, origins: list[str]) -> bool:
        """Asks for a name that no cache holds, under each of their suffixes."""
        suffixes = {public_suffix(host_of(f"{origin}/")) for origin in origins} - {None}
        lookups = (self._worker.resolver.addresses(f"{secrets.token_hex(12)}.{suffix}") for suffix in suffixes)
        return any(answers[-1].rcode in ANSWERED for _, answers in await asyncio.gather(*lookups) if answers)

    async def _reaches(self, origin: str) -> bool:
        """Opens a connection and sends nothing. While no site has answered, any sign of life will do."""
        guard, host = self._worker.settings.guard, host_of(f"{origin}/")
        if guard.excludes_host(host):
            return False
        addresses, _ = await self._worker.resolver.addresses(host)
        address = next((each for each in addresses if not guard.refusal(each)), None)
        if address is None:
            return not self._answered
        try:
            async with self._worker.clock.timeout(self._worker.settings.limits.dns_seconds):
                _, writer = await asyncio.open_connection(address, URL(origin).port)
        except OSError as error:
            return isinstance(error, ConnectionRefusedError) and not self._answered
        writer.close()
        return True


def _stored_origins(folder: SweepFolder) -> Iterator[str]:
    """Sites that answered earlier in the sweep. A retry may have none but dead ones of its own."""
    schema = select(SCAN_ATTEMPTS, ["final_origin"])
    for file in reversed(folder.files(SCAN_ATTEMPTS.name)):
        for batch in folder.batches(file, schema):
            yield from batch["final_origin"].drop_null().unique().to_pylist()
