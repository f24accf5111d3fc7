"""The queries that several views build on. A report can replace one by its stored rows, so that it runs only once."""

from dataclasses import dataclass

import duckdb

from warehouse.store.columns import Table


@dataclass(frozen=True)
class Stage:
    """A query that is kept in a macro, so that DuckDB binds it only when it is used. As text, it is the SQL for its
    rows.
    """

    name: str

    @property
    def macro(self) -> str:
        return f"_{self.name}_sql()"

    def __str__(self) -> str:
        return f"query({self.macro})"


STANDINGS = Stage("standings")
CHECK_TALLIES = Stage("check_tallies")
POLICY_TALLIES = Stage("policy_tallies")
CHECK_PAIRS = Stage("check_pairs")
POLICY_PAIRS = Stage("policy_pairs")


def keep_rows(views: duckdb.DuckDBPyConnection, source: Stage | Table, condition: str = "true") -> None:
    """Replaces a macro's query by stored rows, which no longer follow the variables. It works for the census's views
    too.
    """
    stage = Stage(source.name)
    views.execute(f"""CREATE TABLE kept_{stage.name} AS FROM {stage} WHERE {condition};
        CREATE OR REPLACE MACRO {stage.macro} AS 'FROM kept_{stage.name}'""")
