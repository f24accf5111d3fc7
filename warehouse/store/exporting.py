"""Writes query results as CSV, JSON, JSON Lines or Parquet."""

import csv
import json
import math
import re
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import duckdb
import pyarrow.parquet as pq

from warehouse.files import scratch_beside

_BATCH_ROWS = 2048
# The characters that start a formula, by OWASP's list, in their full-width forms too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def column_names(result: duckdb.DuckDBPyConnection) -> list[str]:
    """Repeated names are numbered, or JSON would lose all but one of their columns."""
    names: dict[str, None] = {}
    for name, *_ in result.description or ():
        unique, repeat = name, 0
        while unique in names:
            repeat += 1
            unique = f"{name}_{repeat}"
        names[unique] = None
    return list(names)


def rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while result.description and (batch := result.fetchmany(_BATCH_ROWS)):
        yield from batch


def rows_by_name(result: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    names = column_names(result)
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def plain(value: Any) -> Any:
    """The value in JSON's types."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def cell_text(value: Any) -> str:
    value = plain(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def write_csv(result: duckdb.DuckDBPyConnection, file: TextIO) -> None:
    def cells(row: list[str] | tuple[Any, ...]) -> Iterator[str]:
        for value in row:
            text = cell_text(value)
            yield f"'{text}" if isinstance(value, str | bytes) and _FORMULA.match(text) else text

    writer = csv.writer(file)
    writer.writerow(cells(column_names(result)))
    writer.writerows(map(cells, rows(result)))


def _objects(result: duckdb.DuckDBPyConnection) -> Iterator[str]:
    names = column_names(result)
    return (json.dumps(dict(zip(names, plain(row), strict=True))) for row in rows(result))


def write_json(result: duckdb.DuckDBPyConnection, file: TextIO) -> None:
    file.write("[")
    for position, text in enumerate(_objects(result)):
        file.write(f",\n{text}" if position else text)
    file.write("]\n")


def write_json_lines(result: duckdb.DuckDBPyConnection, file: TextIO) -> None:
    file.writelines(f"{text}\n" for text in _objects(result))


def write_parquet(relation: duckdb.DuckDBPyRelation, path: Path) -> None:
    reader = relation.to_arrow_reader(16 * _BATCH_ROWS)
    with pq.ParquetWriter(path, reader.schema, compression="zstd") as writer:
        for batch in reader:
            writer.write(batch)


def write_file(connection: duckdb.DuckDBPyConnection, query: str, path: Path, file_format: str) -> None:
    """The file appears whole or not at all. The format is csv, jsonl or parquet."""
    with scratch_beside(path) as scratch:
        if file_format == "parquet":
            write_parquet(connection.sql(query), scratch)
        else:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                (write_csv if file_format == "csv" else write_json_lines)(connection.execute(query), file)
        scratch.replace(path)
