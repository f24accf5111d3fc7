"""The site spider: one coroutine for each site, over the engine's download_async."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from typing import Any

from scrapy import Spider

from crawler.bodies import BodySpool
from crawler.clock import FairClock
from crawler.fetcher import Fetcher, Worker
from crawler.pacing import Pacing
from crawler.resolver import Resolver
from crawler.settings import NetworkSettings
from pipelines.observations import Exchange, Scan
from pipelines.part_writer import PartWriter
from pipelines.site.answers import ExchangeLog
from pipelines.site.discovery import agent_questions
from pipelines.site.site import Site
from pipelines.site.survey import Survey
from pipelines.targets import parse_site
from pipelines.urls import origin_of
from warehouse.errors import UsageError

logger = logging.getLogger(__name__)


class SiteSpider(Spider):
    name = "sites"

    def __init__(
        self,
        rows: Iterable[dict[str, Any]],
        network: NetworkSettings,
        parts: PartWriter,
        workers: int,
        stop: asyncio.Event,
    ) -> None:
        """Each row is a row of `scan_attempts`, less what the scan itself finds out."""
        super().__init__()
        self.parts = parts
        self.failure: BaseException | None = None
        self._rows = iter(rows)
        self._network = network
        self._workers = workers
        self._stop = stop

    def fail(self, error: BaseException) -> None:
        """Scrapy logs an error and goes on. After one of ours, such as a full disk, the crawl must end."""
        self.failure = self.failure or error
        self._stop.set()

    async def start(self) -> AsyncIterator[Scan]:
        assert self.crawler.engine
        network, clock, tls = self._network, FairClock(), self._network.tls_context()
        resolver = Resolver(network, clock, tls)
        pacing = Pacing(network.limits, self._workers)
        worker = Worker(network, network.user_agent, clock, pacing, resolver, tls, self.crawler.engine.download_async)
        finished: asyncio.Queue[asyncio.Task[Any]] = asyncio.Queue()
        chores = [asyncio.create_task(chore) for chore in (clock.run(), self._commit_when_due(), self._stop.wait())]
        for chore in chores:
            chore.add_done_callback(finished.put_nowait)
        running: set[asyncio.Task[Scan]] = set()
        try:
            while True:
                while len(running) < network.limits.sites_at_once and (row := next(self._rows, None)):
                    running.add(task := asyncio.create_task(scan_site(worker, row)))
                    task.add_done_callback(finished.put_nowait)
                if not running:
                    break
                task = await finished.get()
                result = task.result()
                if task not in running:
                    break
                running.remove(task)
                yield result
        except Exception as error:
            self.fail(error)
        finally:
            for unfinished in (*running, *chores):
                unfinished.cancel()
            await asyncio.gather(*running, *chores, return_exceptions=True)
            await resolver.close()

    async def _commit_when_due(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.parts.commit_if_due()


async def scan_site(worker: Worker, row: dict[str, Any]) -> Scan:
    scanned_at = datetime.now(UTC)
    site = Site(parse_site(row["target"]), ExchangeLog(live=True), [])
    survey = Survey(site, row["probe_plan"])
    spool = BodySpool()
    fetcher = Fetcher(worker, site, spool)
    try:
        while asks := survey.next_asks():
            await fetcher.fetch(asks)
        questions = agent_questions(site.target.host) if site.is_open else []
        site.dns_answers += await asyncio.gather(*(worker.resolver.agent_record(*each) for each in questions))
    except (OSError, UsageError):
        raise
    except Exception as error:
        logger.warning("Scanning %s raised an internal error", site.target.id, exc_info=True)
        # As rows, so that re-extraction comes to the same end.
        for origin in site.target.origins:
            site.log.add(
                Exchange(f"{origin}/", "homepage", [], error="internal_error", error_detail=ascii(error)[:300])
            )
        survey = Survey(Site(site.target, site.log, site.dns_answers), row["probe_plan"])
    finally:
        await fetcher.close()
    facts = survey.facts()
    final_origin = origin_of(facts["home_url"]) if facts.get("home_url") else None
    scanned = row | {"scanned_at": scanned_at, "final_origin": final_origin}
    return Scan(scanned, site.log.exchanges, site.dns_answers, facts, spool.close)
