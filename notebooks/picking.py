"""What every notebook starts with: the store named by --store, and a menu of its scored sweeps."""

from pathlib import Path

import duckdb
import marimo as mo


def store_path() -> Path:
    return Path(str(mo.cli_args().get("store") or "sweepmark-store"))


def sweep_menu(views: duckdb.DuckDBPyConnection) -> mo.ui.dropdown:
    """Its value is a sweep and a rubric. Lists come before single scans, the newest first, and drafts last."""
    scorings = views.sql("""
        SELECT sweep, rubric, if(finished_at IS NULL, ' (unfinished)', '') FROM scores JOIN sweeps USING (sweep)
        WHERE score IS NOT NULL GROUP BY sweep, rubric, planned, started_at, finished_at
        ORDER BY planned = 1, started_at DESC, rubric LIKE '%-draft', rubric DESC LIMIT 1000
    """).fetchall()
    mo.stop(not scorings, mo.md("This store has no scores yet. Run `sweepmark demo` or `sweepmark sweep` first."))
    options = {f"{sweep}{note}, under {rubric}": (sweep, rubric) for sweep, rubric, note in scorings}
    return mo.ui.dropdown(options, value=next(iter(options)), label="Sweep", allow_select_none=False)
