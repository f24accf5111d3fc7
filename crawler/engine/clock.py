"""Clocks for timeouts. They count the time that a server takes, and not the delays that the crawler causes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

_TICK = 0.05
_LONGEST_STEP = 0.1


class FairClock:
    """Stops while the event loop is blocked by parsing, by writing a part, or by load on the machine.

    A response that arrives meanwhile waits unread, so the wall clock would time out a fast site.
    """

    def __init__(self) -> None:
        self._reading = 0.0
        self._last_tick = monotonic()
        self._deadlines: dict[asyncio.Timeout, float] = {}

    def now(self) -> float:
        return self._reading + min(monotonic() - self._last_tick, _LONGEST_STEP)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            self._reading, self._last_tick = self.now(), monotonic()
            for timeout in [each for each, deadline in self._deadlines.items() if deadline <= self._reading]:
                del self._deadlines[timeout]
                timeout.reschedule(0)

    @asynccontextmanager
    async def timeout(self, seconds: float) -> AsyncIterator[None]:
        async with asyncio.timeout(None) as timeout:
            self._deadlines[timeout] = self.now() + seconds
            try:
                yield
            finally:
                self._deadlines.pop(timeout, None)


class ScanClock:
    """The time that a scan would have taken if it had never had to queue for a connection."""

    def __init__(self, connections: int, seconds: float) -> None:
        self._spent = [0.0] * connections
        self._seconds = seconds

    @property
    def remaining(self) -> float:
        return self._seconds - min(self._spent)

    def charge(self, seconds: float) -> None:
        self._spent[self._spent.index(min(self._spent))] += seconds

    def end_wave(self) -> None:
        """The next requests depend on these answers, so they start when the slowest has come."""
        self._spent = [max(self._spent)] * len(self._spent)
