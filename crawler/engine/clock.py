"""Clocks for timeouts. They count the time that a server takes, and not the delays that the crawler causes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, Self

_TICK = 0.05
_LONGEST_STEP = 0.1
_STEPS_OF_A_TIMEOUT = 20


class FairClock:
    """Stops while the event loop is blocked by parsing, by writing a part, or by load on the machine.

    A response that arrives meanwhile waits unread, so the wall clock would time out a fast site.
    """

    def __init__(self) -> None:
        self._reading = 0.0
        self._last_tick = monotonic()
        self.limits: set[TimeLimit] = set()

    def now(self) -> float:
        return self._reading + min(monotonic() - self._last_tick, _LONGEST_STEP)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            self._reading, self._last_tick = self.now(), monotonic()
            for limit in [each for each in self.limits if each.deadline <= self._reading]:
                limit.expire()

    def timeout(self, seconds: float) -> "TimeLimit":
        return TimeLimit(self, self.now() + seconds)


class TimeLimit:
    """Like asyncio.timeout, on a FairClock. The deadline may be moved."""

    def __init__(self, clock: FairClock, deadline: float) -> None:
        self.deadline = deadline
        self._clock = clock
        self._timeout = asyncio.timeout(None)

    async def __aenter__(self) -> Self:
        await self._timeout.__aenter__()
        self._clock.limits.add(self)
        return self

    async def __aexit__(self, *error: Any) -> None:
        self._clock.limits.discard(self)
        await self._timeout.__aexit__(*error)

    def expire(self) -> None:
        self._clock.limits.discard(self)
        self._timeout.reschedule(0)


@asynccontextmanager
async def fair_timeout(seconds: float) -> AsyncIterator[None]:
    """Like asyncio.timeout, for the steps of a scan that are not single requests.

    The time passes in twenty steps. So a stall of the event loop, such as a slow upload to a bucket, uses up only one.
    """

    async def count_down() -> None:
        for _ in range(_STEPS_OF_A_TIMEOUT):
            await asyncio.sleep(seconds / _STEPS_OF_A_TIMEOUT)
        limit.reschedule(0)

    async with asyncio.timeout(None) as limit:
        counting = asyncio.create_task(count_down())
        try:
            yield
        finally:
            counting.cancel()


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
