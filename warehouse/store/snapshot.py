"""The files of a store at one moment, and how a reader recovers when another command replaces them."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

import duckdb

from warehouse.errors import UsageError
from warehouse.sql import first_line
from warehouse.store.manifest import DataFile
from warehouse.store.storage import Storage
from warehouse.store.store import Store
from warehouse.store.sweep_folder import MissingFileError, SweepFolder

_PARQUET_END = b"PAR1"
_RAISED_IN_DUCKDB = re.compile(r"^(?:[\w.]+\.)?(RemoteError|MissingFileError): (.+)", re.MULTILINE)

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
        """Finds missing or truncated files by their last bytes, which is a hundred times as fast as parsing each
        footer.

        In a remote store that would cost a request for each file, so the query that reads a file finds the damage.
        """
        for folder, file in () if self.store.storage.is_remote else self.files(group):
            if file.table in tables:
                require_whole(folder.storage, folder.key(file))


def require_whole(storage: Storage, key: str) -> None:
    try:
        if storage.tail(key, len(_PARQUET_END)) != _PARQUET_END:
            raise MissingFileError(f"{storage.place(key)} is cut short; restore it from a copy of the store.")
    except FileNotFoundError:
        raise MissingFileError(f"{storage.place(key)} is missing; restore it from a copy of the store.") from None


def remote_failure(error: Exception) -> UsageError | None:
    """Recovers the error of a remote store, which DuckDB passes on only as the text of a traceback."""
    if not isinstance(error, duckdb.Error) or not (raised := _RAISED_IN_DUCKDB.search(str(error))):
        return None
    return (UsageError if raised[1] == "RemoteError" else MissingFileError)(raised[2])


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
        except (MissingFileError, FileNotFoundError, duckdb.Error) as raised:
            error = remote_failure(raised) or raised
            is_missing = isinstance(error, MissingFileError | FileNotFoundError | duckdb.IOException)
            if not is_missing or "sweeps/" not in str(error):
                raise error from None
            files = [(folder.name, file) for folder, file in snapshot.files()]
            if files != failed:
                failed = files
            elif isinstance(error, UsageError):
                raise error from None
            else:
                raise UsageError(f"The store cannot be read ({first_line(error)}); restore it from a copy.") from None
