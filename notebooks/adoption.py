"""Who has adopted each standard. Run: marimo edit notebooks/adoption.py -- --store DIR"""

import marimo

app = marimo.App(width="medium")

with app.setup:
    import altair as alt
    import marimo as mo
    from picking import grouping_menus, in_groups, store_path, sweep_menu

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
    alt.Chart(adoption, title="The share that passes, of the targets for which it could be read").mark_bar().encode(
        x=alt.X("rate:Q", title=None, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
        y=alt.Y("check_id:N", title=None, sort=None),
        color="dimension:N",
        tooltip=["check_id", "passed", "partial", "measured"],
    ).properties(height=alt.Step(14))
    return (adoption,)


@app.cell
def _(adoption):
    _names = adoption["check_id"].sort().to_list()
    check = mo.ui.dropdown(_names, value="llms-txt" if "llms-txt" in _names else _names[0], label="Check")
    by, label = grouping_menus()
    mo.vstack([mo.md("## One check, by group and by reason"), mo.hstack([check, by, label], justify="start")])
    return by, check, label


@app.cell
def _(by, check, label, menu, views):
    _chosen = [*menu.value, check.value]
    by_ecosystem = in_groups(
        views,
        label.value or by.value,
        """SELECT ecosystem, measured, passed, rate, low, high, published, published_rate FROM adoption
        WHERE sweep = ? AND rubric = ? AND check_id = ? ORDER BY group_order(ecosystem)""",
        _chosen,
    )
    _reasons = views.sql(
        """SELECT observed, reason, count(*) AS targets FROM outcomes
        SEMI JOIN rated_outcomes USING (sweep, rubric, scan_id, check_id)
        WHERE sweep = ? AND rubric = ? AND check_id = ? GROUP BY ALL ORDER BY targets DESC""",
        params=_chosen,
    ).pl()
    mo.output.append(mo.vstack([by_ecosystem, _reasons]))
    return (by_ecosystem,)


if __name__ == "__main__":
    app.run()
