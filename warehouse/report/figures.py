"""Runs the queries of a report."""

import io
from dataclasses import dataclass

import duckdb

from warehouse.errors import UsageError
from warehouse.exporting import write_csv
from warehouse.report.queries import figure_queries, grouping_statement, trend_query
from warehouse.report.subjects import Row, Subject
from warehouse.report.tables import CEILINGS, CENSUS, LOST_POINTS, OUTCOME_COUNTS
from warehouse.sql import literal
from warehouse.store import Store
from warehouse.views import connect

MAX_GROUPS = 10_000


@dataclass(frozen=True)
class Figure:
    stem: str
    """The path of its files, less .sql or .csv."""
    sql: str
    csv: str
    rows: list[Row]


def run_figures(store: Store, all_sweeps: duckdb.DuckDBPyConnection, subject: Subject) -> dict[str, Figure]:
    def run(views: duckdb.DuckDBPyConnection, name: str, query: str, before: str = "") -> Figure:
        views.execute(f"CREATE OR REPLACE TABLE figure AS {query}")
        csv = io.StringIO()
        write_csv(views.execute("FROM figure"), csv)
        names = [each[0] for each in views.execute("FROM figure").description]
        rows = [dict(zip(names, row, strict=True)) for row in views.fetchall()]
        return Figure(f"data/{subject.rubric.kind}-{name}", f"{before}{query}\n", csv.getvalue(), rows)

    grouping = grouping_statement(subject)
    with connect(store, sweep=subject.sweep) as views:
        views.execute(grouping)
        _keep(views, CENSUS.name, subject)
        ((groups,),) = views.execute("SELECT count(DISTINCT ecosystem) FROM census").fetchall()
        if groups > MAX_GROUPS:
            raise UsageError(
                f"Grouping by {subject.by} makes {groups:,} groups, and a report takes {MAX_GROUPS:,}; "
                "give --by something coarser."
            )
        for view in (CEILINGS, OUTCOME_COUNTS, LOST_POINTS):
            _keep(views, view.name, subject)
        figures = {name: run(views, name, query, grouping) for name, query in figure_queries(subject).items()}
    if len(subject.trend) > 1:
        figures["trend"] = run(all_sweeps, "trend", trend_query(subject))
    return figures


def _keep(views: duckdb.DuckDBPyConnection, view: str, subject: Subject) -> None:
    """Puts a view's rows in its place, so that the figures and the views that read it share one pass."""
    views.execute(f"""CREATE TABLE kept AS FROM {view} WHERE rubric = {literal(subject.rubric.id)};
        DROP VIEW {view}; ALTER TABLE kept RENAME TO {view}""")
