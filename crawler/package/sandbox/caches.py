"""Keeps the caches of npm and uv within a size limit. Their layout is private, so a full cache is emptied
completely.
"""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from time import time

from warehouse.files import locked

MAX_RESOLVER_CACHE_BYTES = 4 * 2**30
MEASURE_EVERY_SECONDS = 600
_POLL_SECONDS = 0.05


@asynccontextmanager
async def holding(lock: Path, *, shared: bool = False) -> AsyncIterator[None]:
    """Waits for a lock that other processes share, without blocking the event loop."""
    while True:
        with locked(lock, shared=shared, wait=False) as acquired:
            if acquired:
                yield
                return
        await asyncio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def using_cache(cache: Path) -> AsyncIterator[None]:
    """Empties the cache first if it is over its size, once no other install is using it."""
    cache.parent.mkdir(parents=True, exist_ok=True)
    in_use, measured = cache.with_suffix(".lock"), cache.with_suffix(".measured")
    async with AsyncExitStack() as stack:
        # New installs queue here, so that those under way can end.
        async with holding(cache.with_suffix(".queue")):
            if not measured.exists() or not 0 <= time() - measured.stat().st_mtime < MEASURE_EVERY_SECONDS:
                if await asyncio.to_thread(_size, cache) > MAX_RESOLVER_CACHE_BYTES:
                    async with holding(in_use):
                        await asyncio.to_thread(_empty, cache)
                measured.touch()
            await stack.enter_async_context(holding(in_use, shared=True))
        cache.mkdir(exist_ok=True)
        yield


def _empty(cache: Path) -> None:
    """Moves the cache away before deleting it, so that an interruption leaves no half-deleted package."""
    discarded = cache.with_suffix(".discarded")
    shutil.rmtree(discarded, ignore_errors=True)
    shutil.rmtree(cache.rename(discarded))


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(f"{parent}/{name}").st_size
    return total
