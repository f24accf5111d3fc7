"""The bounded, rate-limited queue of the scans that visitors ask for."""

import logging
import threading
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from fastapi import HTTPException

from crawler.engine.settings import NetworkSettings
from orchestration.planning import SweepRequest
from orchestration.single_scans import single_scan_name, store_single_scan
from pipelines.lists.target_lists import single_target
from pipelines.site.targets import SiteTarget
from pipelines.urls import registrable_domain
from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import JobError, Processes
from sweepmark.service.quota import Quota, client_key
from warehouse.errors import UsageError
from warehouse.store.packing import pack_single_scans
from warehouse.store.store import Store

_TICKETS_KEPT = 1000
_RETRY_SECONDS = 30
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScanLimits:
    per_client: int = 20
    per_domain: int = 6
    window_seconds: int = 600
    at_once: int = 4
    queued: int = 32
    """Waiting and running together."""


@dataclass(frozen=True)
class Ticket:
    sweep: str
    target_id: str
    stored: Future[bool]
    """False if the scan failed on our side."""


class ScanQueue:
    def __init__(
        self,
        store: Store,
        index: ScanIndex,
        processes: Processes,
        network: NetworkSettings,
        limits: ScanLimits,
        sweep_suffix: str,
    ) -> None:
        self.tickets: OrderedDict[str, Ticket] = OrderedDict()
        self._store, self._index, self._processes = store, index, processes
        self._network, self._limits, self._sweep_suffix = network, limits, sweep_suffix
        self._clients = Quota(limits.per_client, limits.window_seconds)
        self._domains = Quota(limits.per_domain, limits.window_seconds)
        self._unfinished: dict[tuple[str, str | None], Ticket] = {}
        self._scanners = ThreadPoolExecutor(limits.at_once)
        self._publisher = ThreadPoolExecutor(1)
        self._is_unpublished = False
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._unfinished)

    def request(self, site: SiteTarget, profile: str | None) -> SweepRequest:
        return SweepRequest(single_target(site.listed), [self._index.rubrics["site"]], self._network, profile)

    def submit(self, site: SiteTarget, request: SweepRequest, address: str) -> Ticket:
        """Joins the same scan if it is under way."""
        key, client, domain = (site.id, request.profile), client_key(address), registrable_domain(site.host)
        with self._lock:
            if key in self._unfinished:
                return self._unfinished[key]
            if wait := self._clients.wait(client):
                raise _try_later(429, f"You have asked for {self._limits.per_client} scans lately", wait)
            if wait := self._domains.wait(domain):
                raise _try_later(429, f"{domain} has been scanned {self._limits.per_domain} times lately", wait)
            if len(self) >= self._limits.queued:
                raise _try_later(503, "The queue of scans is full", _RETRY_SECONDS)
            self._clients.spend(client)
            self._domains.spend(domain)
            sweep = single_scan_name() + self._sweep_suffix
            ticket = Ticket(sweep, site.id, self._scanners.submit(self._scan, key, sweep, request))
            self.tickets[sweep] = self._unfinished[key] = ticket
            if len(self.tickets) > _TICKETS_KEPT:
                self.tickets.popitem(last=False)
            return ticket

    def close(self) -> None:
        self._scanners.shutdown()
        self._publisher.shutdown()

    def _scan(self, key: tuple[str, str | None], sweep: str, request: SweepRequest) -> bool:
        try:
            self._processes.run(partial(store_single_scan, self._store, sweep, request))
            self._index.refresh()
        except (JobError, UsageError, OSError) as error:
            _log.error("The scan of %s failed: %s", key[0], error)
            return False
        finally:
            with self._lock:
                del self._unfinished[key]
        with self._lock:
            if not self._is_unpublished:
                self._is_unpublished = True
                self._publisher.submit(self._publish)
        return True

    def _publish(self) -> None:
        """Its cost grows with the store, so no visitor waits for it, and the scans that end meanwhile share one."""
        with self._lock:
            self._is_unpublished = False
        try:
            pack_single_scans(self._store)
        except (UsageError, OSError) as error:
            _log.error(error)


def _try_later(status: int, problem: str, seconds: int) -> HTTPException:
    return HTTPException(status, f"{problem}; try again in {seconds} seconds.", {"Retry-After": str(seconds)})
