"""DuckDB connections and quoting."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

if TYPE_CHECKING:
    import pyarrow as pa

FILE_SYSTEMS: set[Any] = set()
"""The fsspec file systems through which each new database can read remote stores."""
_opening = Lock()

T = TypeVar("T")


def literal(text: str | None) -> str:
    return "NULL" if text is None else "'" + text.replace("'", "''").replace("\0", "\ufffd") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def open_database(path: str = ":memory:", *, reads_stores: bool = True) -> duckdb.DuckDBPyConnection:
    """Opens a database that keeps time in UTC and never downloads an extension by itself."""
    connection = duckdb.connect(path, config={"autoinstall_known_extensions": False})
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    for file_system in FILE_SYSTEMS if reads_stores else ():
        connection.register_filesystem(file_system)
    return connection


def open_shared_database() -> duckdb.DuckDBPyConnection:
    """Connects to a database for queries that only read files. A database takes 25 ms to open, so a process has one."""
    with _opening:
        return _shared_database(frozenset(FILE_SYSTEMS)).cursor().execute("SET enable_progress_bar = false")


@cache
def _shared_database(_file_systems: frozenset[Any]) -> duckdb.DuckDBPyConnection:
    # It would otherwise keep what it has read, for as long as a service runs.
    return open_database().execute("SET enable_external_file_cache = false")


def open_sealed_database() -> duckdb.DuckDBPyConnection:
    """Connects to the database for other people's SQL: it sees only the Arrow data that it is handed.

    A process has one such database, so make only temporary tables in it.
    """
    with _opening:
        connection = _sealed_database().cursor()
    connection.execute("SET enable_progress_bar = false; SET streaming_buffer_size = '1MiB'")
    return connection


@cache
def _sealed_database() -> duckdb.DuckDBPyConnection:
    database = open_database(reads_stores=False)
    # A rubric's query only computes columns. To optimize it takes longer than to score many thousand scans.
    unused = [name for (name,) in database.execute("FROM duckdb_optimizers()").fetchall()]
    # Rows come through one Python stream, so more threads or a longer queue would only hold more of them.
    database.execute(f"SET threads = 1; SET disabled_optimizers = {literal(','.join(unused))}")
    database.execute("SET temp_directory = ''; SET enable_external_access = false")
    database.execute(
        "SET allowed_configs = ['enable_progress_bar', 'streaming_buffer_size']; SET lock_configuration = true"
    )
    return database


def stream(connection: duckdb.DuckDBPyConnection, query: str, batch_rows: int) -> "pa.RecordBatchReader":
    """Reads a query's rows in batches. For a query that is slow to bind, as a rubric's is.

    DuckDB binds a relation when it is made and again when it is read, so this one is made from a trivial query.
    """
    connection.execute("SET VARIABLE streamed = 'SELECT 1'")
    relation = connection.sql("FROM query(getvariable('streamed'))")
    connection.execute("SET VARIABLE streamed = ?", [query])
    return relation.to_arrow_reader(batch_rows)


def in_little_memory(megabytes: int, threads: int, work: Callable[[str], T]) -> T:
    """Runs `work` with the statements that make DuckDB spill to disk beyond a limit, and its rows come in any order.

    Not every step can spill. Where the limit is too low to run at all, `work` runs again with more.
    """
    settings = f"SET threads = {threads}; SET preserve_insertion_order = false"
    for limit in (megabytes, 4 * megabytes):
        with suppress(duckdb.OutOfMemoryException):
            return work(f"{settings}; SET memory_limit = '{limit}MB'")
    return work(f"{settings}; RESET memory_limit")


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".!")
