"""Finds observations that earlier sweeps stored."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from crawler.mcp.history import StoredObservations
from pipelines.mcp.captures import read_capture
from pipelines.mcp.stability import WINDOW
from pipelines.mcp.surface import surface_of
from pipelines.observations import GapError
from pipelines.package.observations import Observation
from pipelines.package.republication import has_fixed_version
from warehouse.package.tables import PACKAGE_OBSERVATIONS
from warehouse.registry import kind_named
from warehouse.store.parts import read_columns
from warehouse.store.snapshot import Snapshot, read_snapshot
from warehouse.store.store import Store
from warehouse.store.sweep_folder import MissingFileError
from warehouse.store.tables import SCAN_ATTEMPTS

SOURCE_LABEL = "rematch_of"
_TICK = timedelta(microseconds=1)
_MAX_REMATCHES = 10_000
_CAPTURES_TRIED = 10


class RematchTimes:
    """Dates a rematch just after the scan that it copies and its earlier rematches, and so before any newer scan."""

    def __init__(self, store: Store) -> None:
        self._scans = read_snapshot(store, self._read)

    @staticmethod
    def _read(snapshot: Snapshot) -> pa.Table:
        columns, kind = ["target_id", "scanned_at"], kind_named("package")
        return pa.concat_tables(read_columns(each, SCAN_ATTEMPTS, columns, kind=kind) for each in snapshot.folders)

    def next_after(self, target_id: str, observed_at: datetime) -> datetime:
        is_no_newer = pc.field("scanned_at") < observed_at + _MAX_REMATCHES * _TICK
        taken = self._scans.filter((pc.field("target_id") == target_id) & is_no_newer)["scanned_at"]
        latest: datetime = max([observed_at, *taken.to_pylist()])
        return latest + _TICK


def history_key(package: str, *, is_local: bool) -> str:
    """A local build is kept apart, so that it never becomes the baseline of what is published under its name."""
    return f"local:{package}" if is_local else package


class Captures:
    """The captures of other sweeps. Using a sweep's own would make its scores depend on the order of its scans."""

    def __init__(self, store: Store, sweep: str) -> None:
        self._store = store
        self._sweep = sweep
        self._indexes: dict[str, StoredObservations] = {}

    def baseline(self, release: Observation, scanned_at: datetime) -> Observation:
        """The surface of the earliest capture in the window, of any version."""
        return self._retrying(lambda: self._baseline(release, scanned_at))

    def same_version(self, release: Observation, launch: str | None, scanned_at: datetime) -> Observation:
        """The files of the first scan of this version, and the surface of its earliest capture with the same launch."""
        return self._retrying(lambda: self._same_version(release, launch, scanned_at))

    def _retrying(self, find: Callable[[], Observation]) -> Observation:
        def read(_: Snapshot) -> Observation:
            try:
                return find()
            except MissingFileError:
                # Another sweep has merged its files, so the indexes point at files that are gone.
                self._indexes = {}
                raise

        return read_snapshot(self._store, read)

    def _earlier(self, step: str, wanted: pc.Expression, scanned_at: datetime) -> list[dict[str, Any]]:
        """Returns earlier observations, oldest first. Captures count only within the window, and releases always."""
        is_release = step == "release"
        counts = (pc.field("name") == step) & pc.field("gap").is_null()
        counts = counts if is_release else counts & (pc.field("observed_at") >= scanned_at - WINDOW)
        if step not in self._indexes:
            folders = [each for each in self._store.sweeps() if each.name != self._sweep]
            self._indexes[step] = StoredObservations(
                PACKAGE_OBSERVATIONS, folders, counts, ("package", "version") if is_release else ()
            )
        found = self._indexes[step].find(wanted & counts & (pc.field("observed_at") < scanned_at))
        return sorted(found, key=lambda row: (row["observed_at"], row["scan_id"]))

    def _baseline(self, release: Observation, scanned_at: datetime) -> Observation:
        keys = [release["package"], history_key(release["package"], is_local=release["local"])]
        if not (earlier := self._earlier("capture", pc.field("package").isin(keys), scanned_at)):
            raise GapError("no_baseline")
        first = earlier[0]
        about = {
            "scan_id": first["scan_id"],
            "version": first["version"],
            "captured_at": first["observed_at"].isoformat(),
        }
        return about | surface_of(read_capture(self._indexes["capture"].content(first)))

    def _same_version(self, release: Observation, launch: str | None, scanned_at: datetime) -> Observation:
        key = history_key(release["package"], is_local=release["local"])
        is_same = (pc.field("package") == key) & (pc.field("version") == release["version"])
        seen: Observation = {}
        captures = self._earlier("capture", is_same, scanned_at) if launch else []
        # Try the latest captures too, since the earliest may all have been launched differently.
        for row in captures[:_CAPTURES_TRIED] + captures[_CAPTURES_TRIED:][-_CAPTURES_TRIED:]:
            if (capture := self._indexes["capture"].content(row)).get("launch") == launch:
                seen = {"scanned_at": row["observed_at"].isoformat(), "capture": surface_of(read_capture(capture))}
                break
        if has_fixed_version(release) and (releases := self._earlier("release", is_same, scanned_at)):
            files = self._indexes["release"].content(releases[0])["files"]
            seen["scanned_at"] = releases[0]["observed_at"].isoformat()
            seen["files"] = [{"name": file["name"], "digests": file["digests"]} for file in files]
        if not seen:
            raise GapError("no_baseline")
        return seen
