"""What every notebook starts with: the store named by --store, and menus of its sweeps and groupings."""

from collections.abc import Sequence

import duckdb
import marimo as mo
import polars as pl


def store_path() -> str:
    return str(mo.cli_args().get("store") or "sweepmark-store")


def sweep_menu(views: duckdb.DuckDBPyConnection) -> mo.ui.dropdown:
    """Its value is a sweep and a rubric. Lists come before single scans, the newest first, and drafts last."""
    scorings = views.sql("""
        SELECT sweep, rubric,
            CASE WHEN held_back THEN ' (held back)' WHEN finished_at IS NULL THEN ' (unfinished)' ELSE '' END
        FROM scores JOIN sweeps USING (sweep)
        WHERE score IS NOT NULL GROUP BY sweep, rubric, planned, started_at, finished_at, held_back
        ORDER BY planned = 1, held_back IS true, started_at DESC, rubric LIKE '%-draft', rubric DESC LIMIT 1000
    """).fetchall()
    mo.stop(not scorings, mo.md("This store has no scores yet. Run `sweepmark demo` or `sweepmark sweep` first."))
    options = {f"{sweep}{note}, under {rubric}": (sweep, rubric) for sweep, rubric, note in scorings}
    return mo.ui.dropdown(options, value=next(iter(options)), label="Sweep", allow_select_none=False)


def grouping_menus() -> tuple[mo.ui.dropdown, mo.ui.text]:
    choices = ["ecosystem", "rank", "profile", "suffix", "platform", "cdn"]
    other = mo.ui.text(label="or by a column of the list, a fact or a check")
    return mo.ui.dropdown(choices, value="ecosystem", label="Group by", allow_select_none=False), other


def in_groups(views: duckdb.DuckDBPyConnection, by: str, query: str, parameters: Sequence[str]) -> pl.DataFrame:
    """Runs a query under a grouping, or stops the cell with the reason why that gives no groups."""
    with views.cursor() as grouped:
        grouped.execute("SET VARIABLE ecosystem_by = ?", [by])
        try:
            rows = grouped.sql(query, params=parameters).pl()
        except duckdb.InvalidInputException as error:
            mo.stop(True, mo.plain_text(str(error)))
    if rows.height and rows["ecosystem"].null_count() == rows.height:
        mo.output.append(mo.plain_text(f"No target of this sweep has a value for {by}, so all are in one group."))
    return rows.with_columns(pl.col("ecosystem").fill_null("(none)"))
