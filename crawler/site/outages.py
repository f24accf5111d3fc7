"""Outage detection for sites, which are many and of which any may be dead."""

import secrets
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from itertools import islice
from time import monotonic
from typing import Any

from crawler.engine.outages import ENOUGH_TARGETS, NO_ANSWER, ORIGINS_KEPT, OutageDetector
from crawler.engine.resolver import ANSWERED
from crawler.engine.worker import Worker
from crawler.site.fetcher import Fetcher
from pipelines.observations import ROBOTS_PROBE, Ask, Scan
from pipelines.site.responses import ExchangeLog
from pipelines.site.site import Site
from pipelines.site.targets import parse_site
from pipelines.urls import host_of, origin_of, public_suffix
from warehouse.registry import kind_named
from warehouse.store.parts import select
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS


class SiteOutageDetector(OutageDetector):
    """Open connections keep working when the name server fails, so after a failed lookup the name server is
    probed too.
    """

    suspects = "The network or the name server"

    def __init__(self, worker: Worker, folder: SweepFolder) -> None:
        super().__init__(worker, folder, islice(_stored_origins(folder), ORIGINS_KEPT))
        self._lookup_failed_at = self._resolved_from = 0.0

    def _had_unanswered_request(self, scan: Scan) -> bool:
        unresolved = [origin_of(each.url) for each in scan.exchanges if each.error == "dns_failure"]
        if scan.facts.get("dns_state") == "dns_failure":
            unresolved.append(scan.row["final_origin"])
        if unresolved:
            self._lookup_failed_at = monotonic()
            self._suspect(unresolved[0])
        return bool(unresolved) or any(each.error in NO_ANSWER for each in scan.exchanges)

    def _is_online(self, since: float) -> bool:
        return super()._is_online(since) and (self._resolved_from > since or not self._is_resolver_suspect)

    @property
    def _is_resolver_suspect(self) -> bool:
        return self._lookup_failed_at > self._resolved_from and bool(self._suffixes())

    def _must_be_outage(self) -> bool:
        # Failed lookups keep coming in a list of dead names, so the probe need only have answered during this check.
        is_resolver_down = self._is_resolver_suspect and self._resolved_from <= self._checked_to
        return is_resolver_down or len(self._witnesses) >= ENOUGH_TARGETS

    async def _probe(self, origin: str) -> bool:
        site = Site(parse_site(origin), ExchangeLog(live=True), [])
        async with Fetcher(self._unwatched, site) as fetcher:
            await fetcher.fetch_wave([Ask(f"{origin}/robots.txt", ROBOTS_PROBE)])
        fetcher.spool.close()
        return any(exchange.status for exchange in site.log.exchanges)

    def _further_probes(self) -> dict[str, Callable[[], Coroutine[Any, Any, None]]]:
        return {
            suffix: partial(self._resolve_under, suffix) for suffix in self._suffixes() if self._is_resolver_suspect
        }

    def _suffixes(self) -> set[str]:
        hosts = (host_of(origin) for origin in (*self._silent, *self._witnesses))
        return {suffix for host in hosts if (suffix := public_suffix(host))}

    async def _resolve_under(self, suffix: str) -> None:
        """Asks for a name that no cache holds."""
        begun_at = monotonic()
        _, answers = await self._unwatched.resolver.addresses(f"{secrets.token_hex(12)}.{suffix}")
        if not answers or answers[-1].rcode in ANSWERED:
            self._resolved_from = max(self._resolved_from, begun_at)


def _stored_origins(folder: SweepFolder) -> Iterator[str]:
    """Returns sites that answered earlier in the sweep, since all the sites of a second pass may be dead."""
    schema = select(SCAN_ATTEMPTS, ["final_origin"])
    for file in reversed(folder.scan_files(kind_named("site"))):
        for batch in folder.batches(file, schema):
            yield from batch["final_origin"].drop_null().unique().to_pylist()
