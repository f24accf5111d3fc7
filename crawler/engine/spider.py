"""The base of every spider. It runs one coroutine for each target, a bounded number at once."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import AbstractAsyncContextManager
from typing import Any

from scrapy import Request, Spider

from crawler.engine.backlog import RELEASE_SECONDS, Backlog
from crawler.engine.handler import TRANSFER, Transfer
from crawler.engine.pacing import AddressBusyError
from crawler.engine.settings import NetworkSettings
from crawler.engine.tasks import cancel
from crawler.engine.worker import Worker, open_worker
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
        """Each row is a row of `scan_attempts`, without the columns that the scan fills in."""
        super().__init__()
        self.network = network
        self.parts = parts
        self.failure: BaseException | None = None
        self._rows = rows
        self._workers = workers
        self._stop = stop

    @property
    def scans_at_once(self) -> int:
        return self.network.limits.sites_at_once

    def scanner(self, worker: Worker) -> AbstractAsyncContextManager[Scanner]:
        """Sets up what the scans share, and gives the function that scans one row and keeps to `scans_at_once`."""
        raise NotImplementedError

    def fail(self, error: BaseException) -> None:
        """Ends the crawl after an error such as a full disk. Scrapy would only log it and go on."""
        self.failure = self.failure or error
        self._stop.set()

    async def start(self) -> AsyncIterator[Any]:
        finished: asyncio.Queue[asyncio.Task[Any]] = asyncio.Queue()
        background = [asyncio.create_task(each) for each in (self._commit_when_due(), self._stop.wait())]
        for each in background:
            each.add_done_callback(finished.put_nowait)
        running: dict[asyncio.Task[Any], dict[str, Any]] = {}
        most_tasks = self.scans_at_once + _WAITING_SCANS
        try:
            async with open_worker(self.network, self._workers, self._download) as worker, self.scanner(worker) as scan:
                backlog = Backlog(self._rows, worker.pacing)
                try:
                    while True:
                        while len(running) < most_tasks and (row := backlog.take()):
                            running[task := asyncio.create_task(scan(row))] = row
                            task.add_done_callback(finished.put_nowait)
                        if not (running or backlog.put_off_count):
                            break
                        if backlog.put_off_count and finished.empty():
                            await asyncio.sleep(RELEASE_SECONDS)
                        elif (task := await finished.get()) not in running:
                            task.result()
                            break
                        elif isinstance(error := task.exception(), AddressBusyError):
                            backlog.put_off(running.pop(task), error.address)
                        else:
                            del running[task]
                            yield task.result()
                finally:
                    await cancel(running)
        except Exception as failure:
            self.fail(failure)
        finally:
            await cancel(background)

    def _download(self, transfer: Transfer) -> Awaitable[object]:
        """Goes straight to the handler. Pacing replaces the downloader's queues, which outlive a host's scan."""
        assert self.crawler.engine
        meta = {TRANSFER: transfer, "verbatim_url": True}
        return self.crawler.engine.downloader.handlers.download_request_async(Request(transfer.request.url, meta=meta))

    async def _commit_when_due(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.parts.commit_if_due()
