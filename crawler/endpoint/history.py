"""Looks up what earlier sweeps saw of an endpoint. As for packages, the current sweep's own scans are left out."""

from collections import defaultdict
from datetime import datetime

import pyarrow.compute as pc

from crawler.mcp.history import StoredObservations
from pipelines.formats.shapes import Json
from pipelines.mcp.stability import WINDOW
from warehouse.endpoint.tables import ENDPOINT_OBSERVATIONS
from warehouse.store.snapshot import Snapshot, read_snapshot
from warehouse.store.store import Store
from warehouse.store.sweep_folder import MissingFileError


class EndpointHistory:
    def __init__(self, store: Store, sweep: str) -> None:
        self._store, self._sweep = store, sweep
        self._index: StoredObservations | None = None
        self._earliest: dict[str, list[Json]] = defaultdict(list)

    def earlier(self, target_id: str, scanned_at: datetime, *, with_credentials: bool) -> tuple[Json | None, bool]:
        """Returns the earliest capture in the history window that was made in the same way, with or without
        credentials. Also returns whether any scan in that window was asked to log in.
        """

        def read(_: Snapshot | None = None) -> tuple[Json | None, bool]:
            index = self._index = self._index or self._load(scanned_at)
            rows = [row for row in self._earliest.get(target_id, ()) if row["observed_at"] < scanned_at]
            alike = (row for row in rows if row["name"] == "capture" and row["with_credentials"] == with_credentials)
            try:
                capture = next((index.content(row) | row for row in alike), None)
            except MissingFileError:
                # Another sweep has merged its files, so the index points at files that are gone.
                self._index = None
                raise
            return capture, any(row["name"] == "challenge" for row in rows)

        try:
            return read()
        except MissingFileError:
            return read_snapshot(self._store, read)

    def _load(self, now: datetime) -> StoredObservations:
        wanted = pc.field("name").isin(["capture", "challenge"]) & pc.field("gap").is_null()
        folders = [each for each in self._store.sweeps() if each.name != self._sweep]
        index = StoredObservations(ENDPOINT_OBSERVATIONS, folders, wanted & (pc.field("observed_at") >= now - WINDOW))
        self._earliest.clear()
        for row in index.earliest("target_id", "name", "with_credentials"):
            self._earliest[row["target_id"]].append(row)
        return index
