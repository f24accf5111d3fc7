"""The files of a store at one moment, and the one way to outlast another command that replaces them."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

import duckdb

from warehouse.errors import UsageError
from warehouse.sql import first_line
from warehouse.store.store import Store
from warehouse.store.sweep_folder import DataFile, MissingFileError, SweepFolder

_PARQUET_END = b"PAR1"

T = TypeVar("T")


class Snapshot:
    def __init__(self, store: Store, sweeps: Iterable[str] = ()) -> None:
        """Of the named sweeps, or else of all."""
        self.store = store
        self._names = list(dict.fromkeys(sweeps))

    @cached_property
    def folders(self) -> list[SweepFolder]:
        return list(map(self.store.sweep, self._names)) or self.store.sweeps()

    def files(self, group: str | None = None) -> list[tuple[SweepFolder, DataFile]]:
        """Given a group, leaves out the files of the other groups."""
        return [(folder, file) for folder in self.folders for file in folder.all_files(group)]

    def check_whole(self, tables: set[str], group: str | None = None) -> None:
        """Finds a missing or cut file by its last bytes. To parse each footer would take a hundred times as long.

        In a remote store that would cost a request for each file, so there it is left to the query that reads one.
        """
        for folder, file in () if self.store.storage.is_remote else self.files(group):
            if file.table in tables and folder.storage.tail(folder.key(file), len(_PARQUET_END)) != _PARQUET_END:
                raise MissingFileError(f"{folder.place(file)} is cut short; restore it from a copy of the store.")


def read_snapshot(store: Store, read: Callable[[Snapshot], T], sweeps: Iterable[str] = ()) -> T:
    """Runs `read`, and again if a compaction or a rescoring took one of its files away.

    Readers hold no lock, so that they work on a read-only copy and never delay a sweep. A failure is final once it
    happens twice with the same files.
    """
    sweeps, failed = list(sweeps), None
    while True:
        snapshot = Snapshot(store, sweeps)
        try:
            return read(snapshot)
        except (MissingFileError, FileNotFoundError, duckdb.IOException) as error:
            if "sweeps/" not in str(error):
                raise
            files = [(folder.name, file) for folder, file in snapshot.files()]
            if files != failed:
                failed = files
            elif isinstance(error, UsageError):
                raise
            else:
                raise UsageError(f"The store cannot be read ({first_line(error)}); restore it from a copy.") from None
