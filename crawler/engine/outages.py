"""Tells an outage of our own network from targets that are dead.

A request that gets no answer starts a check, which ends when some later request is answered. In a busy sweep that
takes milliseconds and no extra request. Otherwise the check probes the witnesses: origins that answered before. A scan
with an unanswered request is stored only after its check, and is made again if the check found an outage.
"""

import asyncio
import logging
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from crawler.engine.handler import Transfer
from crawler.engine.spider import Scanner
from crawler.engine.tasks import cancel
from crawler.engine.worker import Worker
from pipelines.observations import Exchange, Scan
from pipelines.urls import origin_of
from warehouse.errors import UsageError
from warehouse.store.sweep_folder import SweepFolder

logger = logging.getLogger(__name__)

NO_ANSWER = ("dns_failure", "connection_refused", "connection_error", "timeout", "deadline", "cut_short")
ORIGINS_KEPT = 20
# Fewer targets than this can all be down by chance.
ENOUGH_TARGETS = 5
_POLL_SECONDS = 0.05
_FIRST_PROBE_SECONDS = 0.2
_PROBE_EVERY_SECONDS = 1.0
# A target that takes a shared server down each time it is scanned must not keep the sweep from ending.
_MOST_OUTAGES_PER_TARGET = 3

T = TypeVar("T")


class OutageError(UsageError):
    pass


class OutageDetector(ABC):
    suspects: str
    """What may be down, as the subject of a sentence."""

    def __init__(self, worker: Worker, folder: SweepFolder, witnesses: Iterable[str]) -> None:
        """The scans must send their requests through `self.worker`."""
        self.worker = replace(worker, download=self._download)
        self._unwatched = worker
        self._limits = worker.settings.limits
        self._planned: int = folder.description()["planned"]
        self._witnesses = dict.fromkeys(witnesses, 1.0)
        """The seconds that each took to answer."""
        self._silent: dict[str, None] = {}
        self._waits_for_first_answer = self._planned >= ENOUGH_TARGETS
        self._check: asyncio.Task[None] | None = None
        self._is_paused = False
        # These are times. `_answered_from` is when the newest answered request began.
        self._suspected_at = self._checked_to = self._answered_from = self._recovered_at = self._recovering_to = 0.0

    @abstractmethod
    def _had_unanswered_request(self, scan: Scan) -> bool:
        """Also calls `_suspect` for a failure that was no request of ours, such as a lookup."""

    @abstractmethod
    async def _probe(self, origin: str) -> bool:
        """Whether the origin gives any HTTP answer. A frozen server still accepts connections."""

    @abstractmethod
    def _must_be_outage(self) -> bool:
        """Whether so much has gone silent that dead targets cannot explain it."""

    def _is_witness(self, exchange: Exchange) -> bool:
        return True

    def _is_online(self, since: float) -> bool:
        return self._answered_from > since

    def _further_probes(self) -> dict[str, Callable[[], Coroutine[Any, Any, None]]]:
        return {}

    @asynccontextmanager
    async def watching(self, scan: Scanner, at_once: int) -> AsyncIterator[Scanner]:
        """A scan that waits for a check gives up its turn, so that later targets can show that we are online."""
        try:
            yield partial(self._scan, scan, asyncio.Semaphore(at_once))
        finally:
            await cancel([self._check] if self._check else [])

    async def _scan(self, scan: Scanner, turns: asyncio.Semaphore, row: dict[str, Any]) -> Scan:
        # The first pass has already waited for a list that never answers.
        self._waits_for_first_answer &= row.get("attempt", 1) == 1
        outages, is_repeat = 0, False
        while True:
            async with turns:
                await self._wait_until(lambda: not self._is_paused)
                begun_at = monotonic()
                result: Scan = await scan(row)
            if not self._had_unanswered_request(result):
                if is_repeat:
                    self._recovering_to = monotonic() + self._limits.recovery_seconds
                return result
            await self._wait_until(partial(self._has_checked, self._suspected_at))
            outages += begun_at < self._recovered_at
            if begun_at >= self._recovering_to or outages > _MOST_OUTAGES_PER_TARGET:
                return result
            result.release()
            is_repeat = True
            if begun_at >= self._recovered_at:
                # Servers come back one by one, so a failure just after an outage may still be part of it.
                await asyncio.sleep(self._limits.recovery_seconds / 4)

    def _has_checked(self, time: float) -> bool:
        return self._checked_to >= time

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if self._check and self._check.done():
                self._check.result()
            await asyncio.sleep(_POLL_SECONDS)

    async def _download(self, transfer: Transfer) -> None:
        begun_at, exchange, origin = monotonic(), transfer.exchange, origin_of(transfer.request.url)
        await self._unwatched.download(transfer)
        if exchange.error in NO_ANSWER:
            self._suspect(origin)
        elif exchange.status and self._is_witness(exchange):
            self._note_answer(origin, begun_at)

    def _note_answer(self, origin: str, begun_at: float) -> None:
        self._answered_from = max(self._answered_from, begun_at)
        _keep_newest(self._witnesses, origin, monotonic() - begun_at)

    def _suspect(self, origin: str | None = None) -> None:
        if origin:
            _keep_newest(self._silent, origin, None)
        if self._planned == 1 or not (self._witnesses or self._waits_for_first_answer):
            return
        self._suspected_at = monotonic()
        if self._check is None:
            self._check = asyncio.create_task(self._check_until_clear())

    async def _check_until_clear(self) -> None:
        """After an OutageError the task stays in `_check`, so that each waiting scan gets the error."""
        while self._checked_to < self._suspected_at:
            since = self._suspected_at
            probing = asyncio.create_task(self._keep_probing())
            try:
                is_online = await self._wait_for_network(since, probing)
            finally:
                await cancel([probing])
            self._checked_to = since if is_online else self._suspected_at
        self._check = None

    async def _wait_for_network(self, since: float, probing: "asyncio.Task[None]") -> bool:
        """Returns False if nothing answers and the targets are assumed to be dead."""
        clock, limits = self._unwatched.clock, self._limits
        started, is_outage = clock.now(), False
        slowest_answer = limits.dns_seconds + 2 * min(self._witnesses.values(), default=1)
        while not self._is_online(since):
            if probing.done():
                probing.result()
            await asyncio.sleep(_POLL_SECONDS)
            waited = clock.now() - started
            is_certain = bool(self._witnesses) and self._must_be_outage()
            patience = limits.outage_seconds if is_certain else min(limits.outage_seconds, limits.dead_list_seconds)
            if waited <= slowest_answer:
                continue
            if not is_outage:
                is_outage, self._is_paused = True, bool(self._witnesses)
                logger.warning("%s seems to be down; waiting up to %.0f s for it.", self.suspects, patience)
            if waited > patience:
                self._give_up()
                return False
        if is_outage:
            self._is_paused, self._recovered_at = False, monotonic()
            self._recovering_to = self._recovered_at + limits.recovery_seconds
            logger.warning("The network is back; scanning again the targets that failed meanwhile.")
        return True

    def _give_up(self) -> None:
        if self._must_be_outage():
            raise OutageError(f"{self.suspects} is down, so the sweep stopped; run it again to resume.")
        logger.warning("Nothing has answered, so these targets are taken to be down.")
        self._witnesses.clear()
        self._is_paused = self._waits_for_first_answer = False

    async def _keep_probing(self) -> None:
        running: dict[str, asyncio.Task[None]] = {}
        await asyncio.sleep(_FIRST_PROBE_SECONDS)
        try:
            while True:
                origins = list(self._witnesses or self._silent)
                # The first origin usually answers, so a check usually troubles only one server.
                chosen = origins if running else random.sample(origins, min(1, len(origins)))
                probes = {origin: partial(self._probe_and_note, origin) for origin in chosen} | self._further_probes()
                for name, probe in probes.items():
                    if name in running and running[name].done():
                        running.pop(name).result()
                    if name not in running:
                        running[name] = asyncio.create_task(probe())
                await asyncio.sleep(_PROBE_EVERY_SECONDS)
        finally:
            await cancel(running.values())

    async def _probe_and_note(self, origin: str) -> None:
        begun_at = monotonic()
        if await self._probe(origin):
            self._note_answer(origin, begun_at)


def _keep_newest(entries: dict[str, T], origin: str, value: T) -> None:
    entries.pop(origin, None)
    entries[origin] = value
    if len(entries) > ORIGINS_KEPT:
        del entries[next(iter(entries))]
