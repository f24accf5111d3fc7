"""What the pages and the routes share."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated

import duckdb
from fastapi import Depends, HTTPException, Request

from crawler.engine.settings import NetworkSettings
from orchestration.reuse import REUSE_FOR, reusable_record
from pipelines.package.targets import is_package, parse_package
from pipelines.site.targets import InvalidTargetError, parse_site, require_site
from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import Processes
from sweepmark.service.reports import Reports
from sweepmark.service.responses import visitors_input
from sweepmark.service.scanning import ScanLimits, ScanQueue, Ticket
from warehouse.errors import UsageError
from warehouse.records.record import Row, latest_scan, latest_scan_under, load_scan, record_of
from warehouse.registry import SITES
from warehouse.rubric.model import Rubric
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SINGLE_SCAN

_RESULTS_KEPT = 256
_RECORDS_AT_ONCE = 2
# Tells the scans that the public asked for from those of the store's owner.
_VISITORS_SUFFIX = "-visitor"


@dataclass(frozen=True)
class Result:
    rubric: Rubric
    record: Row


class Service:
    def __init__(
        self, store: Store, network: NetworkSettings, limits: ScanLimits, published: list[str] | None = None
    ) -> None:
        """Given `published`, it shows only the sweeps that match those patterns, and its visitors' scans."""
        self.is_private = published is None
        suffix = "" if self.is_private else _VISITORS_SUFFIX
        self.store = store if published is None else Store(store.root, [*published, f"scan-*{suffix}"])
        self.network, self.limits = network, limits
        self.index = ScanIndex(self.store)
        self.index.refresh()
        self._processes = Processes()
        self.queue = ScanQueue(store, self.index, self._processes, network, limits, suffix)
        self.reports = Reports(self.store, self.index, self._processes)
        self._making_records = threading.Semaphore(_RECORDS_AT_ONCE)
        self._result = lru_cache(_RESULTS_KEPT)(self._read_result)
        self._listing = lru_cache(_RESULTS_KEPT)(self._read_listing)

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

    def listing(self, scan: Row, history: list[Row]) -> Row:
        """What the list said of the target. A single scan's own copy may be of a list that is not published."""
        for each in (scan, *history):
            if each["kind"] != SITES.name or not re.match(SINGLE_SCAN, each["sweep"]):
                return self._listing(each["sweep"], each["target_id"])
        return {"rank": None, "ecosystem": None, "labels": {}}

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
            if alike := latest_scan_under(self.store, site.id, sweep_request.profile, scan["sweep"]):
                with self._making_records:
                    if alike["scan_id"] == scan["scan_id"] and reusable_record(
                        self.store, sweep_request, scan["sweep"]
                    ):
                        return scan
                break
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
            return Result(stored.newest_rubric, record_of(stored, stored.newest_rubric))

    def _read_listing(self, sweep: str, target_id: str) -> Row:
        with self._making_records:
            scan = latest_scan(self.store, target_id, sweep=sweep) or {}
        return {"rank": scan.get("rank"), "ecosystem": scan.get("ecosystem"), "labels": dict(scan.get("labels") or ())}


def chosen_scan(history: list[Row], sweep: str | None) -> Row | None:
    return next((scan for scan in history if sweep in (None, scan["sweep"])), None)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
