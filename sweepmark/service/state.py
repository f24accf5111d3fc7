"""What the pages and the routes share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated

import duckdb
from fastapi import Depends, HTTPException, Request

from crawler.settings import NetworkSettings
from pipelines.packages.targets import is_package, parse_package
from pipelines.targets import InvalidTargetError, parse_site, require_site
from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import Processes
from sweepmark.service.reports import Reports
from sweepmark.service.responses import visitors_input
from sweepmark.service.scanning import ScanLimits, ScanQueue, Ticket
from warehouse.errors import UsageError
from warehouse.records import REUSE_FOR, Row, load_scan, record_of, reusable_scan
from warehouse.rubric.model import Rubric
from warehouse.store import Store

_RESULTS_KEPT = 256
_RECORDS_AT_ONCE = 2


@dataclass(frozen=True)
class Result:
    listing: Row
    """What the list said of the target."""
    rubric: Rubric
    record: Row


class Service:
    def __init__(self, store: Store, network: NetworkSettings, limits: ScanLimits) -> None:
        self.store, self.network, self.limits = store, network, limits
        self.index = ScanIndex(store)
        self.index.refresh()
        self._processes = Processes()
        self.queue = ScanQueue(store, self.index, self._processes, network, limits)
        self.reports = Reports(store, self.index, self._processes)
        self._making_records = threading.Semaphore(_RECORDS_AT_ONCE)
        self._result = lru_cache(_RESULTS_KEPT)(self._read_result)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        follower = threading.Thread(target=self.index.follow, args=(stop,))
        follower.start()
        try:
            yield
        finally:
            stop.set()
            self._processes.stop()
            self.queue.close()
            self.reports.close()
            follower.join()

    def history(self, typed: str) -> list[Row]:
        """The scans of a target, however it is spelled."""
        target_id, host = typed, None
        with suppress(InvalidTargetError):
            if typed.strip().lower().startswith("pkg:"):
                package = parse_package(typed)
                target_id, host = package.id, None if package.version else package.package
            elif not is_package(typed):
                site = parse_site(typed)
                target_id, host = site.id, site.host if site.port is None else None
        return self.index.history(target_id, host)

    def result(self, scan: Row) -> Result:
        """Kept by the number of its source too, since a rescoring may have extracted new facts."""
        key = (scan["source"], scan["sweep"], scan["scan_id"], scan["part_id"], scan["kind"])
        try:
            return self._result(*key)
        except (UsageError, OSError, duckdb.IOException):
            # The sweep may have merged its parts while we read one.
            return self._result(*key)

    def scan(self, typed: str, profile: str | None, request: Request, *, fresh: bool) -> Row | Ticket:
        """A stored scan that can be reused, or else the ticket of a new one."""
        if is_package(typed):
            raise HTTPException(400, "The service scans only sites; scan a package with sweepmark scan.")
        with visitors_input():
            site = require_site(typed)
            sweep_request = self.queue.request(site, (profile or "").strip().lower() or None)
        for scan in () if fresh else self.index.history(site.id, None):
            if scan["scanned_at"] < datetime.now(UTC) - REUSE_FOR:
                break
            reusable = reusable_scan(self.store, site.id, sweep_request.profile, scan["sweep"])
            if reusable and reusable["scan_id"] == scan["scan_id"]:
                return scan
        return self.queue.submit(site, sweep_request, request.client.host if request.client else "")

    def scan_of(self, ticket: Ticket) -> Row:
        """The ticket's scan must have ended."""
        scans = self.index.history(ticket.target_id, None) if ticket.stored.result() else []
        if scan := chosen_scan(scans, ticket.sweep):
            return scan
        raise HTTPException(500, "The scan failed on our side, which says nothing about the site; try again later.")

    def _read_result(self, _source: int, sweep: str, scan_id: str, part_id: str | None, kind: str) -> Result:
        scan = {"sweep": sweep, "scan_id": scan_id, "part_id": part_id}
        with self._making_records:
            stored = load_scan(self.store, scan, with_bodies=bool(self.index.rubrics[kind].read_paths))
            (listing,) = stored.row.select(["rank", "ecosystem", "labels"]).to_pylist(maps_as_pydicts="lossy")
            return Result(listing, stored.newest_rubric, record_of(stored, stored.newest_rubric))


def chosen_scan(history: list[Row], sweep: str | None) -> Row | None:
    return next((scan for scan in history if sweep in (None, scan["sweep"])), None)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
