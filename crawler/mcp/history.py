"""Looks up the observations that earlier scans of MCP servers stored."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.store.columns import Table
from warehouse.store.manifest import DataFile
from warehouse.store.sweep_folder import SweepFolder

_ROWS_BEFORE_THINNING = 200_000


class StoredObservations:
    """An index that leaves the contents on disk, and reads one row group to get at one."""

    def __init__(
        self,
        table: Table,
        folders: list[SweepFolder],
        wanted: pc.Expression,
        first_of: Sequence[str] = (),
    ) -> None:
        """If `first_of` names columns, the index may keep only the earliest row for each of their values, to stay
        small.
        """
        indexed = [name for name in table.schema.names if name not in ("sweep", "part_id", "content")]
        self._groups: list[tuple[SweepFolder, DataFile, int]] = []
        self._contents = lru_cache(maxsize=4)(self._read_contents)
        tables: list[pa.Table] = []
        for folder, file in ((each, file) for each in folders for file in each.files(table.name)):
            with folder.open(file) as parquet:
                for group in range(parquet.num_row_groups):
                    rows = parquet.read_row_group(group, indexed, use_threads=False)
                    rows = rows.append_column("group", pa.repeat(len(self._groups), len(rows)))
                    tables.append(rows.append_column("row", pa.array(range(len(rows)), pa.int64())).filter(wanted))
                    self._groups.append((folder, file, group))
            if first_of and sum(map(len, tables[1:])) > _ROWS_BEFORE_THINNING:
                tables = [_earliest(pa.concat_tables(tables), first_of)]
        self._index = pa.concat_tables(tables).combine_chunks() if tables else None

    def find(self, wanted: pc.Expression) -> list[dict[str, Any]]:
        return [] if self._index is None else list(self._index.filter(wanted).to_pylist())

    def earliest(self, *keys: str) -> list[dict[str, Any]]:
        return [] if self._index is None else list(_earliest(self._index, keys).to_pylist())

    def content(self, row: dict[str, Any]) -> dict[str, Any]:
        return dict(json.loads(self._contents(row["group"])[row["row"]].as_py()))

    def _read_contents(self, number: int) -> pa.ChunkedArray:
        folder, file, group = self._groups[number]
        with folder.open(file) as parquet:
            return parquet.read_row_group(group, ["content"], use_threads=False)["content"]


def _earliest(rows: pa.Table, keys: Sequence[str]) -> pa.Table:
    rows = rows.sort_by("observed_at")
    numbered = rows.select(keys).append_column("number", pa.array(range(len(rows)), pa.int64()))
    return rows.take(numbered.group_by(list(keys)).aggregate([("number", "min")])["number_min"])
