"""DuckDB connections and quoting."""

from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import pyarrow as pa

FILE_SYSTEMS: set[Any] = set()
"""The fsspec file systems through which each new database can read remote stores."""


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


def open_sealed_database() -> duckdb.DuckDBPyConnection:
    """Opens a database for other people's SQL: it sees only the Arrow data that it is handed."""
    connection = open_database(reads_stores=False)
    # Rows come through one Python stream, so more threads or a longer queue would only hold more of them.
    connection.execute("SET threads = 1; SET streaming_buffer_size = '1MiB'")
    connection.execute("SET temp_directory = ''; SET enable_external_access = false; SET lock_configuration = true")
    return connection


def stream(connection: duckdb.DuckDBPyConnection, query: str, batch_rows: int) -> "pa.RecordBatchReader":
    """Reads a query's rows in batches. For a query that is slow to bind, as a rubric's is.

    DuckDB binds a relation when it is made and again when it is read, so this one is made from a trivial query.
    """
    connection.execute("SET VARIABLE streamed = 'SELECT 1'")
    relation = connection.sql("FROM query(getvariable('streamed'))")
    connection.execute("SET VARIABLE streamed = ?", [query])
    return relation.to_arrow_reader(batch_rows)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".!")
