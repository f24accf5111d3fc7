"""What the pages and the routes share."""

import asyncio
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from crawler.engine.settings import NetworkSettings
from orchestration.reuse import REUSE_FOR, reusable_record
from pipelines.site.targets import require_site
from sweepmark.service.evidence import ShownResponses
from sweepmark.service.figures import CensusFigures
from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import Processes
from sweepmark.service.reports import Reports
from sweepmark.service.responses import visitors_input
from sweepmark.service.scanning import ScanLimits, ScanQueue, Ticket, failure, interruption
from warehouse.kind import InvalidTargetError, Lookup, Row
from warehouse.records.comparison import RecordComparison, compare_records
from warehouse.records.lookup import latest_scan
from warehouse.records.record import load_scan, make_record
from warehouse.registry import kind_claiming, kind_named
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.sql import literal
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SINGLE_SCAN, VISITORS_SUFFIX

_RESULTS_KEPT = 256
_RESPONSES_KEPT = 32
_RECORDS_AT_ONCE = 2
_IS_SECTION = "ends_with(split_part(target_id, ' ', 1), '/')"


@dataclass(frozen=True)
class Result:
    rubric: Rubric
    record: Row


class Service:
    def __init__(
        self,
        store: Store,
        network: NetworkSettings,
        limits: ScanLimits,
        published: list[str] | None = None,
        trust: Path | None = None,
    ) -> None:
        """Given `published`, it shows only the sweeps that match those patterns, and its visitors' scans."""
        self.is_private = published is None
        suffix = "" if self.is_private else VISITORS_SUFFIX
        self.store = store if published is None else store.showing([*published, f"scan-*{suffix}"])
        self.network, self.limits, self.trust = network, limits, trust
        self.index = ScanIndex(self.store)
        self.index.refresh()
        self._processes = Processes()
        self.queue = ScanQueue(store, self.index, self._processes, network, limits, suffix)
        self.reports = Reports(self.store, self.index, self._processes)
        self.figures = CensusFigures(self.store, self.index, self._processes)
        self._making_records = threading.Semaphore(_RECORDS_AT_ONCE)
        self._result = lru_cache(_RESULTS_KEPT)(self._read_result)
        self._responses = lru_cache(_RESPONSES_KEPT)(self._read_responses)
        self._listing = lru_cache(_RESULTS_KEPT)(self._read_listing)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        follower = threading.Thread(target=self.index.follow, args=(stop,))
        follower.start()
        try:
            self.queue.clear_away()
            yield
        finally:
            stop.set()
            self.stop_jobs()
            self.queue.close()
            self.reports.close()
            follower.join()

    def stop_jobs(self) -> None:
        self.queue.stop()
        self._processes.stop()

    def history(self, typed: str, *, or_whole_site: bool = False) -> list[Row]:
        """The scans of a target, however it is spelled. A section that has none gets its site's only if asked."""
        kind = kind_claiming(typed)
        lookup = Lookup(kind.name, typed)
        # The id of a preview is no URL, so it is looked for as it stands.
        if exact := self.index.history(lookup):
            return exact
        with suppress(InvalidTargetError):
            # Resolving a visitor's path would tell them about this machine's files.
            if not kind.local_file(typed):
                lookup = kind.lookup(typed)
                if not or_whole_site and kind.name_with_path(typed) != kind.name_target(typed):
                    lookup = lookup._replace(among=f"({lookup.among}) AND {_IS_SECTION}")
        return self.index.history(lookup)

    def stored_scan(self, typed: str, sweep: str | None, *, or_whole_site: bool = False) -> Row:
        """The latest, or the one in a sweep."""
        history = self.history(typed, or_whole_site=or_whole_site)
        if scan := chosen_scan(history, sweep or None):
            return scan
        if history:
            problem = f"{history[0]['target_id']} has no scan in that sweep; leave it out for the latest."
            raise HTTPException(404, problem)
        raise HTTPException(404, "The store has no such scan; POST a site to /scan first.")

    def result(self, scan: Row) -> Result:
        return self._result(*_key(scan))

    def responses(self, scan: Row) -> ShownResponses:
        """Only of the kinds that anyone may scan. Other targets may have been asked with the operator's credentials."""
        return self._responses(*_key(scan)) if kind_named(scan["kind"]).is_open_to_visitors else ShownResponses()

    def change(self, scan: Row, history: list[Row]) -> tuple[Row, RecordComparison] | None:
        """The scan before this one, and how the two differ."""
        if (earlier := next((each for each in history if each["scanned_at"] < scan["scanned_at"]), None)) is None:
            return None
        return earlier, compare_records(self.result(earlier).record, self.result(scan).record)

    def listing(self, scan: Row, history: list[Row]) -> Row:
        """What the list said of the target. A single scan's own copy may be of a list that is not published."""
        for each in (scan, *history):
            if not kind_named(each["kind"]).takes_listed_labels or not re.match(SINGLE_SCAN, each["sweep"]):
                return self._listing(each["sweep"], Lookup(each["kind"], each["target_id"]))
        return {"rank": None, "ecosystem": None, "labels": {}}

    def scan(self, typed: str, profile: str | None, request: Request, *, fresh: bool) -> Row | Ticket:
        """A stored scan that can be reused, or else the ticket of a new one."""
        if not (kind := kind_claiming(typed)).is_open_to_visitors:
            raise HTTPException(400, f"The service scans only sites; scan {kind.plural} with sweepmark scan.")
        with visitors_input():
            # Other visitors can read the record, and a pasted address may have a secret in its query.
            site = require_site(re.split("[?#]", typed, maxsplit=1)[0], keep_path=True)
            sweep_request = self.queue.request(site, (profile or "").strip().lower() or None)
        if ForgottenHosts.of(self.store.storage).covers(site.host):
            raise HTTPException(403, "This site was removed from the service, which does not scan it again.")
        lookup = Lookup(kind.name, site.id)
        for scan in () if fresh else self.index.history(lookup):
            if scan["scanned_at"] < datetime.now(UTC) - REUSE_FOR:
                break
            has_profile = f"declared_profile IS NOT DISTINCT FROM {literal(sweep_request.profile)}"
            if alike := latest_scan(self.store, lookup, [scan["sweep"]], has_profile):
                with self._making_records:
                    if alike["scan_id"] == scan["scan_id"] and reusable_record(
                        self.store, sweep_request, scan["sweep"]
                    ):
                        return scan
                break
        return self.queue.submit(site, sweep_request, request.client.host if request.client else "")

    async def scan_and_wait(
        self, typed: str, profile: str | None, request: Request, *, fresh: bool
    ) -> tuple[Row, bool]:
        """The scan, and whether a stored one was reused."""
        scan = await run_in_threadpool(self.scan, typed, profile, request, fresh=fresh)
        if not isinstance(scan, Ticket):
            return scan, True
        # Others may be waiting for the same scan, so a request that is dropped must not cancel it.
        await asyncio.shield(asyncio.wrap_future(scan.ended))
        return await run_in_threadpool(self.scan_of, scan), False

    def scan_of(self, ticket: Ticket) -> Row:
        """The ticket's scan must have ended."""
        if (ending := ticket.ended.result()) == "interrupted":
            raise interruption()
        if ending == "stored" and (scan := chosen_scan(self.history(ticket.target_id), ticket.sweep)):
            return scan
        raise failure()

    def _read_result(self, _source: int, sweep: str, scan_id: str, part_id: str | None, kind: str) -> Result:
        with self._making_records:
            record = make_record(self.store, {"sweep": sweep, "scan_id": scan_id, "part_id": part_id, "kind": kind})
        return Result(shipped_rubric(f"{record['rubricName']}@{record['rubric']}"), record)

    def _read_responses(self, source: int, sweep: str, scan_id: str, part_id: str | None, kind: str) -> ShownResponses:
        record = self._result(source, sweep, scan_id, part_id, kind).record
        with self._making_records:
            scan = {"sweep": sweep, "scan_id": scan_id, "part_id": part_id, "kind": kind}
            return ShownResponses.of(load_scan(self.store, scan, with_bodies=True), record)

    def _read_listing(self, sweep: str, lookup: Lookup) -> Row:
        with self._making_records:
            scan = latest_scan(self.store, lookup, [sweep]) or {}
        return {"rank": scan.get("rank"), "ecosystem": scan.get("ecosystem"), "labels": dict(scan.get("labels") or ())}


def _key(scan: Row) -> tuple[int, str, str, str | None, str]:
    """What is kept of a scan goes by the number of its source too, since a rescoring may have extracted new facts."""
    return scan["source"], scan["sweep"], scan["scan_id"], scan["part_id"], scan["kind"]


def chosen_scan(history: list[Row], sweep: str | None) -> Row | None:
    return next((scan for scan in history if sweep in (None, scan["sweep"])), None)


def listed_scan(history: list[Row]) -> Row | None:
    """The scan that stands for the target in lists: the latest that is scored."""
    return next((scan for scan in history if scan["rubric"]), chosen_scan(history, None))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
