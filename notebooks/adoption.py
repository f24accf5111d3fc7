"""Who has adopted each standard. Run: marimo edit notebooks/adoption.py -- --store DIR"""

import marimo

app = marimo.App(width="medium")

with app.setup:
    import altair as alt
    import marimo as mo
    import polars as pl
    from picking import store_path, sweep_menu

    import sweepmark


@app.cell
def _():
    views = sweepmark.connect(store_path())
    menu = sweep_menu(views)
    mo.vstack([mo.md("# Adoption"), menu])
    return menu, views


@app.cell
def _(menu, views):
    adoption = views.sql(
        "FROM adoption WHERE sweep = ? AND rubric = ? ORDER BY rate DESC, check_id", params=menu.value
    ).pl()
    alt.Chart(
        adoption, title="The share that passes, of the scored targets for which it could be read"
    ).mark_bar().encode(
        x=alt.X("rate:Q", title=None, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
        y=alt.Y("check_id:N", title=None, sort=None),
        color="dimension:N",
        tooltip=["check_id", "passed", "partial", "measured"],
    ).properties(height=alt.Step(14))
    return (adoption,)


@app.cell
def _(menu, views):
    counts = views.sql("FROM outcome_counts WHERE sweep = ? AND rubric = ?", params=menu.value).pl()
    return (counts,)


@app.cell
def _(adoption):
    _names = adoption["check_id"].sort().to_list()
    check = mo.ui.dropdown(_names, value="llms-txt" if "llms-txt" in _names else _names[0], label="Check")
    mo.vstack([mo.md("## One check, by ecosystem and by reason"), check])
    return (check,)


@app.cell
def _(check, counts):
    _outcomes = counts.filter(pl.col("check_id") == check.value)
    by_ecosystem = (
        _outcomes.filter(pl.col("observed") != "na")
        .group_by("ecosystem")
        .agg(measured=pl.col("targets").sum(), passed=pl.col("targets").filter(pl.col("observed") == "pass").sum())
        .with_columns(rate=pl.col("passed") / pl.col("measured"))
        .sort("measured", "ecosystem", descending=[True, False])
    )
    _reasons = _outcomes.group_by("observed", "reason").agg(pl.col("targets").sum()).sort("targets", descending=True)
    mo.vstack([by_ecosystem, _reasons])
    return (by_ecosystem,)


if __name__ == "__main__":
    app.run()
