"""The queries that several views build on, and how a report puts rows in their place to share one pass."""

from dataclasses import dataclass

import duckdb

from warehouse.store.columns import Table


@dataclass(frozen=True)
class Stage:
    """A macro holds its query, which is so bound only when it is asked for. In SQL, it stands for its rows."""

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
    """The rows no longer follow the variables. A view of the census has a macro of this form too."""
    stage = Stage(source.name)
    views.execute(f"""CREATE TABLE kept_{stage.name} AS FROM {stage} WHERE {condition};
        CREATE OR REPLACE MACRO {stage.macro} AS 'FROM kept_{stage.name}'""")
