"""Reads stored observations back one part at a time, so that memory does not grow with the sweep."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import UsageError
from warehouse.kind import TargetKind
from warehouse.store.columns import Table
from warehouse.store.sweep_folder import SweepFolder


def select(table: Table, names: Iterable[str]) -> pa.Schema:
    wanted = set(names)
    return pa.schema([field for field in table.schema if field.name in wanted])


def read_columns(
    folder: SweepFolder,
    table: Table,
    names: Iterable[str],
    where: pc.Expression | None = None,
    kind: TargetKind | None = None,
) -> pa.Table:
    """A few narrow columns of a whole sweep, or of its scans of one kind."""
    schema = select(table, names)
    files = (file for file in folder.files(table.name) if not kind or folder.files(kind.facts.name, file.group))
    batches = (batch for file in files for batch in folder.batches(file, schema, 2**14))
    return pa.Table.from_batches([batch if where is None else batch.filter(where) for batch in batches], schema)


class RowStream:
    """Hands out consecutive rows of a file, whatever its batch boundaries."""

    def __init__(self, batches: Iterator[pa.RecordBatch], schema: pa.Schema) -> None:
        self._batches = batches
        self._schema = schema
        self._rest: pa.RecordBatch | None = None

    @classmethod
    def of(cls, folder: SweepFolder, group: str | None, table: Table, schema: pa.Schema, start: int = 0) -> "RowStream":
        if not (files := folder.files(table.name, group)):
            raise UsageError(f"This copy of sweep {folder.name} was exported without {table.name}; use a whole one.")
        return cls(folder.batches(files[0], schema, start=start), schema)

    def batches(self, count: int) -> Iterator[pa.RecordBatch]:
        """The next `count` rows, or those that are left."""
        while count and (batch := self._peek()) is not None:
            taken = batch.slice(0, count)
            count -= len(taken)
            self._rest = batch.slice(len(taken))
            yield taken

    def take(self, count: int) -> pa.Table:
        return pa.Table.from_batches(self.batches(count), self._schema)

    def beside(self, rows: pa.Table) -> pa.Table:
        """Takes as many rows as `rows` has, and joins the two side by side."""
        taken = self.take(len(rows))
        return pa.Table.from_arrays([*rows.columns, *taken.columns], [*rows.column_names, *taken.column_names])

    def take_part(self, part_id: str) -> pa.Table:
        """Takes the rows of a part, which are adjacent. A part may have none in this table."""
        taken = []
        while (batch := self._peek()) is not None and batch["part_id"][0].as_py() == part_id:
            count = pc.sum(pc.equal(batch["part_id"], part_id)).as_py()
            taken.append(batch.slice(0, count))
            self._rest = batch.slice(count)
        return pa.Table.from_batches(taken, self._schema)

    def parts(self) -> Iterator[tuple[str, pa.Table]]:
        while (batch := self._peek()) is not None:
            part_id = batch["part_id"][0].as_py()
            yield part_id, self.take_part(part_id)

    def _peek(self) -> pa.RecordBatch | None:
        if self._rest is None or not len(self._rest):
            self._rest = next(filter(len, self._batches), None)
        return self._rest
