"""How high each ecosystem can score. Run: marimo edit notebooks/ceilings.py -- --store DIR"""

import marimo

app = marimo.App(width="medium")

with app.setup:
    import altair as alt
    import marimo as mo
    import polars as pl
    from picking import grouping_menus, in_groups, store_path, sweep_menu

    import sweepmark


@app.cell
def _():
    views = sweepmark.connect(store_path())
    menu = sweep_menu(views)
    mo.vstack([mo.md("# Ceilings"), menu])
    return menu, views


@app.cell
def _():
    by, label = grouping_menus()
    mo.hstack([by, label], justify="start")
    return by, label


@app.cell
def _(by, label, menu, views):
    _query = "SELECT * EXCLUDE (sweep, rubric) FROM {} WHERE sweep = ? AND rubric = ? ORDER BY group_order(ecosystem)"
    ceilings, lost = (
        in_groups(views, label.value or by.value, _query.format(_view), menu.value)
        for _view in ("ceilings", "lost_points")
    )
    largest = ceilings.filter(pl.col("scored").rank("ordinal", descending=True) <= 20)
    return ceilings, largest, lost


@app.cell
def _(ceilings, largest):
    _measures = ["structural", "configured", "composite", "best", "p90", "median"]
    _scores = largest.unpivot(_measures, index=["ecosystem", "scored"], variable_name="measure", value_name="score")
    _chart = (
        alt.Chart(_scores.drop_nulls("score"), width=600)
        .mark_point(size=90)
        .encode(
            x=alt.X("score:Q", scale=alt.Scale(domain=[0, 100])),
            y=alt.Y("ecosystem:N", title=None, sort=None),
            color=alt.Color("measure:N", sort=_measures),
            shape=alt.Shape("measure:N", sort=_measures),
            tooltip=["ecosystem", "scored", "measure", "score"],
        )
    )
    mo.vstack([_chart, ceilings])


@app.cell
def _():
    split = mo.ui.radio(["dimension", "gap_owner"], value="dimension", inline=True, label="Split lost points by")
    mo.vstack([mo.md("## Where the points are lost"), split])
    return (split,)


@app.cell
def _(largest, lost, split):
    _shown = lost.join(largest, on="ecosystem", how="semi", maintain_order="left").with_columns(
        pl.col("dimension").fill_null("score cap"), pl.col("gap_owner").fill_null("shortfall")
    )
    alt.Chart(_shown, width=600).mark_bar().encode(
        x=alt.X("sum(points):Q", title="Points lost, on average"),
        y=alt.Y("ecosystem:N", title=None, sort=None),
        color=f"{split.value}:N",
    )


if __name__ == "__main__":
    app.run()
