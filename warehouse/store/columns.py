"""How a column and a table are declared. Schemas, view comments and the data dictionary come from these."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

TEXT = pa.string()
INTEGER = pa.int32()
BIG_INTEGER = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
TIME = pa.timestamp("us", tz="UTC")
TEXTS = pa.list_(TEXT)
TEXT_MAP = pa.map_(TEXT, TEXT)

_SQL_TYPES = {
    TEXT: "VARCHAR",
    INTEGER: "INTEGER",
    BIG_INTEGER: "BIGINT",
    NUMBER: "DOUBLE",
    FLAG: "BOOLEAN",
    TIME: "TIMESTAMPTZ",
    pa.binary(): "BLOB",
}
PLUGIN_TYPES = {name: each for each, name in _SQL_TYPES.items()} | {"VARCHAR[]": TEXTS}
"""The types that a plugin's facts can have, by the names under which a store declares them."""


class Column(NamedTuple):
    name: str
    type: pa.DataType
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    description: str = field(compare=False)
    columns: tuple[Column, ...] = field(compare=False)

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])


class FactGroup(NamedTuple):
    """The facts about one thing that a scan reads. Columns are only ever added.

    Its `_state` column says whether the thing could be read, so the rubric engine can withhold a verdict by itself.
    """

    name: str
    subject: str
    facts: tuple[Column, ...]

    def columns(self) -> Iterator[Column]:
        yield Column(f"{self.name}_state", TEXT, f"read, or the gap that kept {self.subject} from being read.")
        yield Column(f"{self.name}_evidence", pa.list_(INTEGER), "The seq of each request behind these facts.")
        for fact in self.facts:
            yield fact._replace(name=f"{self.name}_{fact.name}")


def fact_group(name: str, subject: str, /, **facts: tuple[pa.DataType, str]) -> FactGroup:
    """Each fact is given as its type and its description."""
    return FactGroup(name, subject, tuple(Column(fact, *declared) for fact, declared in facts.items()))


def records_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(list(fields.items())))


def sql_type(arrow_type: pa.DataType) -> str:
    if pa.types.is_map(arrow_type):
        return f"MAP({sql_type(arrow_type.key_type)}, {sql_type(arrow_type.item_type)})"
    if pa.types.is_list(arrow_type):
        return f"{sql_type(arrow_type.value_type)}[]"
    if pa.types.is_struct(arrow_type):
        return f"STRUCT({', '.join(f'{field.name} {sql_type(field.type)}' for field in arrow_type)})"
    return _SQL_TYPES[arrow_type]


def conform(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """Gives a batch the schema's columns. One that was added after the file was written reads as NULL."""
    present = set(batch.schema.names)
    arrays = [batch[f.name] if f.name in present else pa.nulls(len(batch), f.type) for f in schema]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)
