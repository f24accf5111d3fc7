"""What the scans of one process share."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from ssl import SSLContext

from crawler.engine.clock import FairClock
from crawler.engine.handler import Transfer, download
from crawler.engine.pacing import Pacing
from crawler.engine.resolver import Resolver
from crawler.engine.settings import NetworkSettings
from crawler.engine.tasks import cancel

Downloader = Callable[[Transfer], Awaitable[object]]


@dataclass(frozen=True)
class Worker:
    settings: NetworkSettings
    user_agent: str
    clock: FairClock
    pacing: Pacing
    resolver: Resolver
    tls: SSLContext
    download: Downloader


@asynccontextmanager
async def open_worker(network: NetworkSettings, workers: int = 1, send: Downloader = download) -> AsyncIterator[Worker]:
    """`workers` is the number of processes that share the limits. A crawl passes a `send` that goes through Scrapy."""
    clock, tls = FairClock(), network.tls_context()
    resolver, ticking = Resolver(network, clock, tls), asyncio.create_task(clock.run())
    try:
        yield Worker(network, network.user_agent, clock, Pacing(network.limits, workers), resolver, tls, send)
    finally:
        await cancel([ticking])
        await resolver.close()
