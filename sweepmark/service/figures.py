"""The figures of published sweeps that an agent can look up. Each is a whole view, so no visitor's text is in SQL."""

import logging
import threading
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from fastapi import HTTPException

from sweepmark.service.index import ScanIndex
from sweepmark.service.processes import JobError, Processes
from warehouse.analysis.census.tables import CENSUS_VIEWS
from warehouse.errors import did_you_mean
from warehouse.kind import Row
from warehouse.rubric.loading import shipped_ids
from warehouse.store.exporting import plain, rows_by_name
from warehouse.store.manifest import DataFile
from warehouse.store.snapshot import read_snapshot
from warehouse.store.store import Store
from warehouse.store.views import connect

FigureName = Literal["adoption", "crawler_blocking", "ceilings"]
MAX_ROWS = 100
_NAMED_BY = {"adoption": "check_id", "crawler_blocking": "crawler", "ceilings": "ecosystem"}
_FIGURES_KEPT = 16


class FoundFigure(NamedTuple):
    sweep: str
    sweeps: list[str]
    columns: dict[str, str]
    rows: list[Row]


class CensusFigures:
    def __init__(self, store: Store, index: ScanIndex, processes: Processes) -> None:
        self._store, self._index, self._processes = store, index, processes
        self._rows = lru_cache(_FIGURES_KEPT)(self._count)
        self._sweeps = lru_cache(1)(self._newest_first)
        self._counting = threading.Lock()

    def look_up(self, figure: FigureName, name: str | None, sweep: str | None) -> FoundFigure:
        """Returns a figure of the sweep, or of the newest sweep if none is named. `name` picks the rows of one check,
        crawler or ecosystem.
        """
        files = self._index.reported_files
        with self._counting:
            if not (sweeps := self._sweeps(files)):
                raise HTTPException(404, "This service shows no scored sweep, so it has no figures.")
            if (sweep := sweep or sweeps[0]) not in sweeps:
                raise HTTPException(404, f"There is no such sweep; name one of {', '.join(sweeps[:MAX_ROWS])}.")
            rows = self._rows(figure, sweep, files)
        if not rows:
            problem = f"Sweep {sweep} has no scan from which to count this figure"
            raise HTTPException(404, f"{problem}; if an earlier release made it, the operator can rescore it.")
        if name:
            names = [str(row[_NAMED_BY[figure]]) for row in rows]
            rows = [row for row, each in zip(rows, names, strict=True) if each.lower() == name.strip().lower()]
            if not rows:
                problem = f"The figure has no such {_NAMED_BY[figure]}{did_you_mean(name, names)}"
                raise HTTPException(404, f"{problem}; leave the name out to get every row.")
        view = next(each for each in CENSUS_VIEWS if each.name == figure)
        return FoundFigure(sweep, sweeps, {each.name: each.description for each in view.columns}, rows)

    def _newest_first(self, _: frozenset[DataFile]) -> list[str]:
        """A sweep that is under way comes after those that are finished."""
        scored = [self._store.sweep(name).description() for name, files in self._index.listed_sweeps.items() if files]
        scored.sort(key=lambda each: (each["finished_at"] is not None, each["started_at"]), reverse=True)
        return [each["sweep"] for each in scored]

    def _count(self, figure: FigureName, sweep: str, _: frozenset[DataFile]) -> list[Row]:
        scored = {file.rubric for file in self._index.listed_sweeps[sweep]}
        newest = (
            next((name for name in shipped_ids(kind)[::-1] if name in scored), "") for kind in self._index.rubrics
        )
        try:
            return self._processes.run(partial(_read_figure, self._store, figure, sweep, list(newest)))
        except JobError as error:
            logging.getLogger(__name__).error("The figure %s of %s failed: %s", figure, sweep, error)
            raise HTTPException(500, "The figure could not be counted; the service's log says why.") from None


def _read_figure(store: Store, figure: FigureName, sweep: str, rubrics: list[str]) -> list[Row]:
    where, parameters = ("", []) if figure == "crawler_blocking" else ("WHERE rubric IN ?", [rubrics])
    query = f"FROM {figure} {where} ORDER BY {_NAMED_BY[figure]}"
    rows = read_snapshot(store, lambda _: rows_by_name(connect(store, sweeps=[sweep]).execute(query, parameters)))
    return list(map(plain, rows))
