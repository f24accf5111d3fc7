"""Prints the rows of a query."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TextIO

import duckdb

from sweepmark.cli.terminal import printable, say, say_table
from warehouse.errors import UsageError
from warehouse.store.exporting import cell_text, column_names, rows
from warehouse.store.snapshot import remote_failure

_TABLE_ROWS = 1000
_CELL_CHARS = 500


def print_table(result: duckdb.DuckDBPyConnection) -> None:
    names = column_names(result)
    shown = list(islice(rows(result), _TABLE_ROWS + 1))
    numeric = {n for row in shown for n, value in enumerate(row) if type(value) in (int, float)}
    texts = (
        [text if len(text) <= _CELL_CHARS else f"{text[:_CELL_CHARS]}…" for text in map(cell_text, row)]
        for row in shown
    )
    say_table(names, islice(texts, _TABLE_ROWS), numeric)
    if len(shown) > _TABLE_ROWS:
        say(f"These are the first {_TABLE_ROWS:,} rows; --format csv or json prints all.", to_stderr=True)


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """Data goes to a pipe as it is, but to a terminal without its control codes."""
    if not sys.stdout.isatty():
        yield sys.stdout
        return
    held = io.StringIO()
    yield held
    sys.stdout.write(printable(held.getvalue(), keep_layout=True))


@contextmanager
def explaining_sql_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        message = str(error).partition("\n\nLINE ")[0].strip().rstrip(".")
        raise remote_failure(error) or UsageError(
            f'The query failed ({message}); sweepmark sql "DESCRIBE scores" shows what a view holds.'
        ) from None
