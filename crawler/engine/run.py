"""Runs one Scrapy crawl to its end in this process."""

import asyncio
import gc
import resource
import signal
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvloop
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.logformatter import LogFormatter

from crawler.engine.handler import TransferHandler
from crawler.engine.settings import NetworkSettings
from crawler.engine.spider import ScanSpider
from pipelines.part_writer import ItemWriter, PartPipeline
from warehouse.errors import UsageError

# A connection and a temporary file for each of a site's requests, its spool, DNS, and idle connections elsewhere.
_FILES_PER_SITE = 16


class _NoLogPerScan(LogFormatter):
    """Every scan is a row in the store, and building a log entry for it too costs time."""

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None


SCRAPY_SETTINGS = {
    # Without Twisted's reactor, which cannot restart, a process can crawl more than once.
    "TWISTED_REACTOR_ENABLED": False,
    "DOWNLOAD_HANDLERS_BASE": {},
    "DOWNLOAD_HANDLERS": {"http": TransferHandler, "https": TransferHandler},
    "ITEM_PIPELINES": {PartPipeline: 100},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "LOG_FORMATTER": _NoLogPerScan,
    "LOG_ENABLED": False,
    "LOG_INSTALL_ROOT_HANDLER": False,
    "STATS_DUMP": False,
}


def crawl(
    spider: type[ScanSpider],
    rows: Iterable[dict[str, Any]],
    network: NetworkSettings,
    parts: ItemWriter,
    workers: int = 1,
) -> None:
    """Scans each row and commits it. After SIGINT or SIGTERM it commits what is done and raises KeyboardInterrupt."""
    _allow_open_files(network.limits.sites_at_once)

    async def run() -> bool:
        stop = asyncio.Event()
        runner = AsyncCrawlerRunner(SCRAPY_SETTINGS)
        crawler = runner.create_crawler(spider)
        with _on_signals(stop.set):
            await runner.crawl(crawler, rows, network, parts, workers, stop)
            assert isinstance(crawler.spider, ScanSpider)
            if crawler.spider.failure:
                # What was scanned before the failure stands. On a full disk, the first error is the one to report.
                with suppress(Exception):
                    parts.commit()
                raise crawler.spider.failure
            parts.commit()
        return stop.is_set()

    with _rare_collections():
        if uvloop.run(run()):
            raise KeyboardInterrupt


def run_interruptibly(work: Coroutine[Any, Any, None]) -> None:
    """Runs requests outside a crawl. SIGINT or SIGTERM cancels them and raises KeyboardInterrupt."""

    async def run() -> None:
        task = asyncio.create_task(work)
        with _on_signals(task.cancel):
            await task

    try:
        uvloop.run(run())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


@contextmanager
def _on_signals(stop: Callable[[], object]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A crawl makes many short-lived objects, and with its defaults the collector takes 6% of the CPU time."""
    before = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(50_000, 5, 2)
    try:
        yield
    finally:
        gc.set_threshold(*before)
        gc.unfreeze()


def _allow_open_files(sites_at_once: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 256 + _FILES_PER_SITE * sites_at_once
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (wanted if hard == resource.RLIM_INFINITY else min(wanted, hard), hard)
            )
        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft < wanted // 2:
            raise UsageError(f"This process may open only {soft} files; raise ulimit -n, or lower --concurrency.")
