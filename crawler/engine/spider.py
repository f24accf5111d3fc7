"""What the spiders share: one coroutine for each target, a bounded number at once, over the engine's download_async."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import AbstractAsyncContextManager
from typing import Any

from scrapy import Spider

from crawler.engine.clock import FairClock
from crawler.engine.pacing import Pacing
from crawler.engine.resolver import Resolver
from crawler.engine.settings import NetworkSettings
from crawler.site.fetcher import Worker
from pipelines.part_writer import ItemWriter

Scanner = Callable[[dict[str, Any]], Coroutine[Any, Any, Any]]
# Room for finished scans that wait for an outage check.
_WAITING_SCANS = 20


class ScanSpider(Spider):
    def __init__(
        self,
        rows: Iterable[dict[str, Any]],
        network: NetworkSettings,
        parts: ItemWriter,
        workers: int,
        stop: asyncio.Event,
    ) -> None:
        """Each row is a row of `scan_attempts`, less what the scan itself finds out."""
        super().__init__()
        self.network = network
        self.parts = parts
        self.failure: BaseException | None = None
        self._rows = iter(rows)
        self._workers = workers
        self._stop = stop

    @property
    def scans_at_once(self) -> int:
        return self.network.limits.sites_at_once

    def scanner(self, worker: Worker) -> AbstractAsyncContextManager[Scanner]:
        """Sets up what the scans share, and gives the function that scans one row and keeps to `scans_at_once`."""
        raise NotImplementedError

    def fail(self, error: BaseException) -> None:
        """Scrapy logs an error and goes on. After one of ours, such as a full disk, the crawl must end."""
        self.failure = self.failure or error
        self._stop.set()

    async def start(self) -> AsyncIterator[Any]:
        assert self.crawler.engine
        network, clock, tls = self.network, FairClock(), self.network.tls_context()
        resolver = Resolver(network, clock, tls)
        pacing = Pacing(network.limits, self._workers)
        worker = Worker(network, network.user_agent, clock, pacing, resolver, tls, self.crawler.engine.download_async)
        finished: asyncio.Queue[asyncio.Task[Any]] = asyncio.Queue()
        chores = [asyncio.create_task(chore) for chore in (clock.run(), self._commit_when_due(), self._stop.wait())]
        for chore in chores:
            chore.add_done_callback(finished.put_nowait)
        running: set[asyncio.Task[Any]] = set()
        most_tasks = self.scans_at_once + _WAITING_SCANS
        try:
            async with self.scanner(worker) as scan:
                try:
                    while True:
                        while len(running) < most_tasks and (row := next(self._rows, None)):
                            running.add(task := asyncio.create_task(scan(row)))
                            task.add_done_callback(finished.put_nowait)
                        if not running:
                            break
                        task = await finished.get()
                        result = task.result()
                        if task not in running:
                            break
                        running.remove(task)
                        yield result
                finally:
                    await cancel(running)
        except Exception as error:
            self.fail(error)
        finally:
            await cancel(chores)
            await resolver.close()

    async def _commit_when_due(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.parts.commit_if_due()


async def cancel(tasks: Iterable[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
