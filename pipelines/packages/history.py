"""Finds observations that earlier sweeps stored."""

import json
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipelines.packages.captures import read_capture
from pipelines.packages.observations import GapError, Observation, Release
from pipelines.packages.stability import WINDOW
from warehouse.kinds import PACKAGES
from warehouse.package_tables import PACKAGE_OBSERVATIONS
from warehouse.parts import read_columns
from warehouse.store import Store
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import SCAN_ATTEMPTS

SOURCE_LABEL = "rematch_of"
_INDEXED = ["scan_id", "name", "package", "version", "observed_at", "gap"]
_TICK = timedelta(microseconds=1)
_MAX_REMATCHES = 10_000


class StoredObservations:
    """An index that leaves the contents on disk, and reads one row group to get at one."""

    def __init__(self, folders: list[SweepFolder], wanted: pc.Expression) -> None:
        self._groups: list[tuple[Path, int]] = []
        self._contents = lru_cache(maxsize=2)(self._read_contents)
        tables = []
        for path in (folder.path / file.path for folder in folders for file in folder.files(PACKAGE_OBSERVATIONS.name)):
            with pq.ParquetFile(path) as parquet:
                for group in range(parquet.num_row_groups):
                    rows = parquet.read_row_group(group, _INDEXED, use_threads=False)
                    rows = rows.append_column("group", pa.repeat(len(self._groups), len(rows)))
                    tables.append(rows.append_column("row", pa.array(range(len(rows)), pa.int64())).filter(wanted))
                    self._groups.append((path, group))
        self._index = pa.concat_tables(tables).combine_chunks() if tables else None

    def find(self, wanted: pc.Expression) -> list[dict[str, Any]]:
        return [] if self._index is None else list(self._index.filter(wanted).to_pylist())

    def content(self, row: dict[str, Any]) -> Observation:
        return dict(json.loads(self._contents(row["group"])[row["row"]].as_py()))

    def _read_contents(self, number: int) -> pa.ChunkedArray:
        path, group = self._groups[number]
        with pq.ParquetFile(path) as parquet:
            return parquet.read_row_group(group, ["content"], use_threads=False)["content"]


class RematchTimes:
    """Dates a rematch just after the scan that it copies and its earlier rematches, and so before any newer scan."""

    def __init__(self, store: Store) -> None:
        try:
            self._scans = self._read(store)
        except FileNotFoundError:
            # Another sweep has finished and merged its files.
            self._scans = self._read(store)

    @staticmethod
    def _read(store: Store) -> pa.Table:
        folders = (each for each in store.sweeps() if each.kind is PACKAGES)
        return pa.concat_tables(read_columns(each, SCAN_ATTEMPTS, ["target_id", "scanned_at"]) for each in folders)

    def next_after(self, target_id: str, observed_at: datetime) -> datetime:
        is_no_newer = pc.field("scanned_at") < observed_at + _MAX_REMATCHES * _TICK
        taken = self._scans.filter((pc.field("target_id") == target_id) & is_no_newer)["scanned_at"]
        latest: datetime = max([observed_at, *taken.to_pylist()])
        return latest + _TICK


def history_key(package: str, *, is_local: bool) -> str:
    """A local build is kept apart, so that it never becomes the baseline of what is published under its name."""
    return f"local:{package}" if is_local else package


class Captures:
    """Those of the other sweeps. A sweep's own are left out, or its scores would depend on the order of its scans."""

    def __init__(self, store: Store, sweep: str) -> None:
        self._store = store
        self._sweep = sweep
        self._stored: StoredObservations | None = None

    def baseline(self, release: Release, scanned_at: datetime) -> Observation:
        try:
            return self._baseline(release, scanned_at)
        except FileNotFoundError:
            # Another sweep has finished and merged its files.
            self._stored = None
            return self._baseline(release, scanned_at)

    def _baseline(self, release: Release, scanned_at: datetime) -> Observation:
        in_window = pc.field("observed_at") >= scanned_at - WINDOW
        if self._stored is None:
            folders = [each for each in self._store.sweeps() if each.name != self._sweep]
            is_whole = (pc.field("name") == "capture") & pc.field("gap").is_null()
            self._stored = StoredObservations(folders, is_whole & in_window)
        keys = [release["package"], history_key(release["package"], is_local=release["local"])]
        earlier = self._stored.find(pc.field("package").isin(keys) & in_window & (pc.field("observed_at") < scanned_at))
        if not earlier:
            raise GapError("no_baseline")
        first = min(earlier, key=lambda row: (row["observed_at"], row["scan_id"]))
        return {
            "scan_id": first["scan_id"],
            "version": first["version"],
            "captured_at": first["observed_at"].isoformat(),
            "tools": read_capture(self._stored.content(first)).tools,
        }
