"""The render spider: the homepage as the scan would ask for it, and then whatever the browser wants for it."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

from crawler.engine.spider import Scanner, ScanSpider
from crawler.engine.worker import Worker
from crawler.site.fetcher import Fetcher
from crawler.site.outages import SiteOutageDetector
from crawler.site.render.browser import Browser
from crawler.site.render.proxy import open_proxy
from pipelines.observations import ACCEPT_ANY, Ask, Exchange, Scan
from pipelines.site.responses import ExchangeLog, Needed
from pipelines.site.site import Site
from pipelines.site.targets import stored_site
from pipelines.urls import normal_url, origin_of
from warehouse.errors import UsageError

logger = logging.getLogger(__name__)

# Bundles of scripts are often over the scan's own cap.
RESOURCE_CAP = 8 * 2**20
MAX_URLS = 200
_MAX_REFUSED_URL_CHARS = 500
# Without these, servers do not allow a page to read from another origin.
_PASSED_HEADERS = ("origin", "referer")

T = TypeVar("T")


class RenderSpider(ScanSpider):
    name = "renders"

    @asynccontextmanager
    async def scanner(self, worker: Worker) -> AsyncIterator[Scanner]:
        idle = [Browser() for _ in range(self.scans_at_once)]
        detector = SiteOutageDetector(worker, self.parts.folder)
        try:
            async with detector.watching(partial(_render_site, idle, detector.worker), len(idle)) as render:
                yield render
        finally:
            for browser in idle:
                browser.close()


async def _render_site(idle: list[Browser], worker: Worker, scan: dict[str, Any]) -> Scan:
    """The result's row is the scan's, with the columns of `renders` added."""
    row = scan | {"rendered_at": datetime.now(UTC)}
    site = Site(stored_site(scan), ExchangeLog(live=True), [])
    fetcher, browser = Fetcher(worker, site), idle.pop()
    visit = _Visit(worker, site, fetcher)
    try:
        async with fetcher:
            row |= await visit.render(browser)
    except (OSError, UsageError):
        raise
    except Exception:
        logger.warning("Rendering %s raised an internal error", site.target.id, exc_info=True)
        row["state"] = "internal_error"
    finally:
        idle.append(browser)
        fetcher.spool.close()
    return Scan(row | visit.request_columns(), site.log.exchanges, {}, {}, lambda: None)


class _Visit:
    def __init__(self, worker: Worker, site: Site, fetcher: Fetcher) -> None:
        self._worker = worker
        self._site = site
        self._fetcher = fetcher
        self._robots_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._wanted: set[str] = set()
        self._refusals: dict[str, str] = {}

    async def render(self, browser: Browser) -> dict[str, Any]:
        site = self._site
        home = await self._fetched(lambda: site.home)
        if site.homepage is None:
            return {"state": home.gap or "not_a_page"}
        async with open_proxy(self._relay) as proxy:
            seconds = self._worker.settings.limits.scan_seconds
            shown = await browser.show(home.final.url, proxy, self._worker.user_agent, seconds)
        if shown["state"] == "read":
            given = {name for item in site.homepage.data.items for name in item.types}
            shown["words_gained"] = shown["words"] - site.homepage.text.words
            shown["schema_types_gained"] = [name for name in shown["schema_types"] if name not in given]
        return shown

    def request_columns(self) -> dict[str, Any]:
        return {
            "requests": sum(exchange.sent for exchange in self._site.log.exchanges),
            "refusals": [{"url": url, "reason": reason} for url, reason in sorted(self._refusals.items())],
        }

    async def _relay(self, method: str, address: str, headers: dict[str, str]) -> Exchange | None:
        url = normal_url(address)
        outcome = await self._outcome(method, url, headers) if url else "unusable_url"
        if isinstance(outcome, Exchange):
            return outcome
        if len(self._refusals) < MAX_URLS:
            self._refusals[(url or address)[:_MAX_REFUSED_URL_CHARS]] = outcome
        return None

    async def _outcome(self, method: str, url: str, headers: dict[str, str]) -> Exchange | str:
        """The answer, or why the browser gets none."""
        if method != "GET" or "upgrade" in headers:
            return "not_a_get"
        # The fetcher limits only the requests that it sends. This limit also covers lookups and refusals.
        if len(self._wanted) >= MAX_URLS and url not in self._wanted:
            return "request_cap"
        self._wanted.add(url)
        passed = tuple((name.title(), headers[name]) for name in _PASSED_HEADERS if name in headers)
        ask = Ask(url, "render", headers.get("accept", ACCEPT_ANY), RESOURCE_CAP, skip_stream=True, headers=passed)
        async with self._robots_locks[origin_of(url)]:
            await self._fetched(lambda: self._site.robots_at(origin_of(url)))
        if ask not in self._site.log:
            await self._fetcher.fetch_wave([ask])
        # The browser follows a redirect itself, and so comes back here with it.
        (answer,) = self._site.log.follow([ask], may_ask=False)
        exchange = answer.hops[0]
        # As in the scan, a long homepage is judged by what was read.
        is_cut = exchange.truncated and exchange is not self._site.home.final
        return exchange.error or ("truncated" if is_cut else exchange)

    async def _fetched(self, read: Callable[[], T]) -> T:
        while True:
            try:
                return read()
            except Needed as needed:
                await self._fetcher.fetch_wave(needed.asks)
