"""The bounded, rate-limited queue of the scans that visitors ask for."""

import logging
import threading
from collections import Counter, OrderedDict
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from fastapi import HTTPException

from crawler.engine.settings import NetworkSettings
from orchestration.planning import SweepRequest
from orchestration.single_scans import single_scan_name, store_single_scan
from pipelines.lists.target_lists import list_of_one
from pipelines.site.targets import SiteTarget
from pipelines.urls import registrable_domain
from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import JobError, Processes
from sweepmark.service.quota import Quota, client_key
from warehouse.errors import UsageError
from warehouse.store.packing import pack_single_scans
from warehouse.store.store import Store

Ending = Literal["stored", "failed", "interrupted"]
_TICKETS_KEPT = 1000
_RETRY_SECONDS = 30
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScanLimits:
    per_client: int = 20
    per_domain: int = 6
    window_seconds: int = 600
    at_once: int = 4
    """Scans that are at work. Also the most that one client has running, at work or not."""
    with_idle: int = 16
    """The same, with the scans that mostly wait for a slow site."""
    queued: int = 32
    """Waiting and running together."""


@dataclass(eq=False)
class Ticket:
    sweep: str
    target_id: str
    client: str
    request: SweepRequest
    state: Literal["waiting", "working", "idle"] = "waiting"
    ended: Future[Ending] = field(default_factory=Future)


def in_turn(tickets: Collection[Ticket]) -> list[Ticket]:
    """Those that wait, given all in order of arrival. Clients take turns, those with fewer scans running first."""
    ahead = Counter(each.client for each in tickets if each.state != "waiting")
    turns = {}
    for ticket in (each for each in tickets if each.state == "waiting"):
        turns[ticket] = ahead[ticket.client]
        ahead[ticket.client] += 1
    return sorted(turns, key=turns.__getitem__)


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
        self._scanners = ThreadPoolExecutor(limits.with_idle)
        self._publisher = ThreadPoolExecutor(1)
        self._is_unpublished = self._is_stopped = False
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._unfinished)

    def request(self, site: SiteTarget, profile: str | None) -> SweepRequest:
        return SweepRequest(list_of_one(site.naming), [self._index.rubrics["site"]], self._network, profile)

    def submit(self, site: SiteTarget, request: SweepRequest, address: str) -> Ticket:
        """Joins the same scan if it is under way."""
        key, client, domain = (site.id, request.profile), client_key(address), registrable_domain(site.host)
        with self._lock:
            if self._is_stopped:
                raise interruption()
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
            ticket = Ticket(sweep, site.id, client, request)
            self.tickets[sweep] = self._unfinished[key] = ticket
            if len(self.tickets) > _TICKETS_KEPT:
                self.tickets.popitem(last=False)
            self._start_due()
            return ticket

    def position(self, ticket: Ticket) -> int | None:
        """1 for the scan that is next. None once it has begun."""
        with self._lock:
            waiting = in_turn(self._unfinished.values())
        return waiting.index(ticket) + 1 if ticket in waiting else None

    def clear_away(self) -> None:
        """Removes the sweeps that interrupted scans left empty."""
        if any(folder.is_single_scan and not folder.scans() for folder in self._store.sweeps()):
            self._publish_soon()

    def stop(self) -> None:
        """Answers everyone who waits for a scan."""
        with self._lock:
            self._is_stopped = True
            while self._unfinished:
                self._unfinished.popitem()[1].ended.set_result("interrupted")

    def close(self) -> None:
        self._scanners.shutdown()
        with suppress(UsageError):
            self.clear_away()
        self._publisher.shutdown()

    def _start_due(self) -> None:
        """The caller holds the lock."""
        for ticket in in_turn(self._unfinished.values()):
            running = [each for each in self._unfinished.values() if each.state != "waiting"]
            working = sum(each.state == "working" for each in running)
            its_own = sum(each.client == ticket.client for each in running)
            if max(working, its_own) < self._limits.at_once and len(running) < self._limits.with_idle:
                ticket.state = "working"
                self._scanners.submit(self._scan, ticket)

    def _give_way(self, ticket: Ticket) -> None:
        with self._lock:
            ticket.state = "idle"
            self._start_due()

    def _scan(self, ticket: Ticket) -> None:
        ending: Ending = "failed"
        try:
            job = partial(store_single_scan, self._store, ticket.sweep, ticket.request)
            self._processes.run(job, partial(self._give_way, ticket))
            self._index.refresh()
            ending = "stored"
            self._publish_soon()
        except Exception as error:
            if not self._is_stopped:
                is_bug = not isinstance(error, JobError | UsageError | OSError)
                _log.error("The scan of %s failed: %s", ticket.target_id, error, exc_info=is_bug)
        with self._lock:
            if self._unfinished.pop((ticket.target_id, ticket.request.profile), None):
                ticket.ended.set_result(ending)
            self._start_due()

    def _publish_soon(self) -> None:
        with self._lock:
            if not self._is_unpublished:
                self._is_unpublished = True
                self._publisher.submit(self._publish)

    def _publish(self) -> None:
        """Its cost grows with the store, so no visitor waits for it, and the scans that end meanwhile share one."""
        with self._lock:
            self._is_unpublished = False
        try:
            pack_single_scans(self._store)
        except (UsageError, OSError) as error:
            _log.error(error)


def failure() -> HTTPException:
    return HTTPException(500, "The scan failed on our side, which says nothing about the site; try again later.")


def interruption() -> HTTPException:
    return _try_later(503, "The scan was interrupted, since the service is stopping", _RETRY_SECONDS)


def _try_later(status: int, problem: str, seconds: int) -> HTTPException:
    return HTTPException(status, f"{problem}; try again in {seconds} seconds.", {"Retry-After": str(seconds)})
