"""Runs coroutines side by side, and leaves none running after an error or a cancellation."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

T = TypeVar("T")


async def cancel(tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def together(*steps: Awaitable[object]) -> None:
    """Raises the first error itself, where a TaskGroup would wrap it in an exception group."""
    tasks = list(map(asyncio.ensure_future, steps))
    try:
        await asyncio.gather(*tasks)
    finally:
        await cancel([task for task in tasks if not task.done()])


async def for_each(items: Collection[T], action: Callable[[T], Awaitable[object]], at_once: int) -> None:
    """Starts the items in order, with at most `at_once` under way."""
    waiting = iter(items)

    async def drain() -> None:
        for item in waiting:
            await action(item)

    await together(*(drain() for _ in range(min(at_once, len(items)))))
