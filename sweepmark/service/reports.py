"""Builds the reports that visitors ask for, one at a time, and keeps the last few."""

import logging
import threading
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import JobError, Processes
from sweepmark.service.responses import NAV
from warehouse.store.manifest import DataFile
from warehouse.store.store import Store

_REPORTS_KEPT = 16
Files = dict[str, str]


class Reports:
    def __init__(self, store: Store, index: ScanIndex, processes: Processes) -> None:
        self._store, self._index, self._processes = store, index, processes
        self._builder = ThreadPoolExecutor(1)
        self._builds: OrderedDict[tuple[str, str, frozenset[DataFile]], Future[Files | None]] = OrderedDict()
        self._lock = threading.Lock()

    def build(self, sweep: str, by: str) -> Future[Files | None] | None:
        """None while another report is being built, so that requests never pile up. A failed build gives None."""
        # A report's trends read the other sweeps too.
        key = (sweep, by, self._index.reported_files)
        with self._lock:
            if key not in self._builds:
                if not all(build.done() for build in self._builds.values()):
                    return None
                self._builds[key] = self._builder.submit(self._build, sweep, by)
                if len(self._builds) > _REPORTS_KEPT:
                    self._builds.popitem(last=False)
            self._builds.move_to_end(key)
            build = self._builds[key]
            # A failure is shown once, and the next request tries again.
            return self._builds.pop(key) if build.done() and build.result() is None else build

    def close(self) -> None:
        self._builder.shutdown()

    def _build(self, sweep: str, by: str) -> Files | None:
        try:
            return self._processes.run(partial(_report_files, self._store, sweep, by))
        except (JobError, OSError) as error:
            logging.getLogger(__name__).error("The report of %s failed: %s", sweep, error)
            return None


def _report_files(store: Store, sweep: str, by: str) -> Files:
    # Imported here so that only the worker loads Altair.
    from warehouse.analysis.report.writing import build_report

    # The default is the ecosystem too, but falls back on the profile where a list names none.
    return build_report(store, sweep=sweep, by=None if by == "ecosystem" else by, nav=NAV)
