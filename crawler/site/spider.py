"""The site spider."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from functools import partial
from typing import Any

from crawler.engine.pacing import AddressBusyError
from crawler.engine.spider import Scanner, ScanSpider
from crawler.engine.worker import Worker
from crawler.site.fetcher import Fetcher
from crawler.site.outages import SiteOutageDetector
from pipelines.observations import Exchange, Scan
from pipelines.site.probes.dns import agent_questions
from pipelines.site.responses import ExchangeLog
from pipelines.site.site import Site
from pipelines.site.survey import Survey
from pipelines.site.targets import stored_site
from pipelines.urls import origin_of
from warehouse.errors import UsageError
from warehouse.site.tables import DNS_ANSWERS

logger = logging.getLogger(__name__)


class SiteSpider(ScanSpider):
    name = "sites"

    def scanner(self, worker: Worker) -> AbstractAsyncContextManager[Scanner]:
        detector = SiteOutageDetector(worker, self.parts.folder)
        return detector.watching(partial(scan_site, detector.worker), self.scans_at_once)


class DocumentSpider(ScanSpider):
    """Requests what a survey of its own asks for, with the conduct of a site scan."""

    name = "documents"
    survey: Callable[[dict[str, Any], ExchangeLog], Survey]

    def scanner(self, worker: Worker) -> AbstractAsyncContextManager[Scanner]:
        detector = SiteOutageDetector(worker, self.parts.folder)
        return detector.watching(partial(self._scan, detector.worker), self.scans_at_once)

    async def _scan(self, worker: Worker, row: dict[str, Any]) -> Scan:
        scanned_at, survey = datetime.now(UTC), self.survey(row, log := ExchangeLog(live=True))
        async with Fetcher(worker, survey.site) as fetcher:
            while asks := survey.next_asks():
                await fetcher.fetch_wave(asks)
        origin = next((origin_of(each.url) for each in reversed(log.exchanges) if each.status), None)
        scanned = row | {"scanned_at": scanned_at, "final_origin": origin}
        return Scan(scanned, log.exchanges, {}, survey.facts(), fetcher.spool.close)


async def scan_site(worker: Worker, row: dict[str, Any]) -> Scan:
    scanned_at = datetime.now(UTC)
    target = stored_site(row)
    site = Site(target, ExchangeLog(live=True, preview=target.preview), [], row["probe_plan"])
    survey = Survey(site)
    fetcher = Fetcher(worker, site)
    try:
        async with fetcher:
            await fetcher.make_way(site.target.host)
            while asks := survey.next_asks():
                await fetcher.fetch_wave(asks)
        questions = agent_questions(target.host) if site.is_open and not target.preview_of else []
        site.dns_answers += await asyncio.gather(*(worker.resolver.agent_record(*each) for each in questions))
    except (OSError, UsageError, AddressBusyError):
        raise
    except Exception as error:
        logger.warning("Scanning %s raised an internal error", site.target.id, exc_info=True)
        # The error is stored as rows, so that re-extraction gives the same facts.
        for origin in site.target.origins:
            site.log.add(
                Exchange(
                    origin + target.section, "homepage", [], error="internal_error", error_detail=ascii(error)[:300]
                )
            )
        survey = Survey(Site(site.target, site.log, site.dns_answers, site.probe_plan))
    facts = survey.facts()
    final_origin = origin_of(facts["home_url"]) if facts.get("home_url") else None
    scanned = row | {"scanned_at": scanned_at, "final_origin": final_origin}
    further_rows = {DNS_ANSWERS.name: [answer._asdict() for answer in site.dns_answers]}
    return Scan(scanned, site.log.as_sent(), further_rows, facts, fetcher.spool.close)
