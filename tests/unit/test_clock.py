"""A time limit counts a server's delays, and not the crawler's own."""

import asyncio
import time

import pytest

from crawler.engine.clock import fair_timeout


def test_a_stall_of_the_event_loop_does_not_use_up_the_limit():
    async def answered_after_a_stall():
        async with fair_timeout(0.2):
            await asyncio.sleep(0)
            time.sleep(0.4)
            for _ in range(10):
                await asyncio.sleep(0)
            return "answered"

    assert asyncio.run(answered_after_a_stall()) == "answered"


def test_a_wait_that_never_ends_times_out():
    async def never_answered():
        async with fair_timeout(0.05):
            await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        asyncio.run(never_answered())
