"""Limits on concurrency and request rate for each origin and address, shared by all the scans of a worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic
from weakref import WeakValueDictionary

from crawler.engine.settings import Limits


class AddressBusyError(Exception):
    """A scan has sent nothing, and is to be made later, since its address has all the requests that it may have."""

    def __init__(self, address: str) -> None:
        self.address = address


class OriginGate:
    def __init__(self, at_once: int) -> None:
        self.crawl_delay = 0.0
        self.closed = False
        """The origin asked for a longer pause than we wait."""
        self.is_slowed = False
        """The origin has asked for a pause, so it gets one request at a time."""
        self._slots = asyncio.Semaphore(at_once)
        self._one_at_a_time = asyncio.Lock()
        self._paused_until = 0.0
        self._last_end = 0.0

    def pause(self, seconds: float) -> float:
        """Returns by how much the pause grew."""
        now = monotonic()
        added = max(0.0, now + seconds - max(now, self._paused_until))
        self._paused_until = max(self._paused_until, now + seconds)
        return added

    @asynccontextmanager
    async def turn(self, address_slots: asyncio.Semaphore) -> AsyncIterator[None]:
        async with self._one_at_a_time if self.crawl_delay or self.is_slowed else self._slots:
            while True:
                # Release the address's slot while waiting, so that other sites at that address are not held up.
                async with address_slots:
                    wait = max(self._paused_until, self._last_end + self.crawl_delay) - monotonic()
                    if wait <= 0 or self.closed:
                        try:
                            yield
                        finally:
                            self._last_end = monotonic()
                        return
                await asyncio.sleep(wait)


class Pacing:
    """Holds its entries weakly, so that they go when the last scan that uses them ends."""

    def __init__(self, limits: Limits, workers: int) -> None:
        self.others_wait = False
        """Whether the list has more targets, to which a scan on a busy address should give its turn."""
        self._per_origin = limits.requests_at_once_per_site
        self._per_address = max(1, limits.requests_at_once_per_address // workers)
        self._gates: WeakValueDictionary[str, OriginGate] = WeakValueDictionary()
        self._addresses: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def gate(self, origin: str) -> OriginGate:
        return self._gates.setdefault(origin.partition("//")[2], OriginGate(self._per_origin))

    def is_busy(self, address: str) -> bool:
        slots = self._addresses.get(address)
        return slots is not None and slots.locked()

    def address_slots(self, address: str) -> asyncio.Semaphore:
        return self._addresses.setdefault(address, asyncio.Semaphore(self._per_address))
