"""What other weights would do to a sweep's scores. Run: marimo edit notebooks/what_if.py -- --store DIR"""

import marimo

app = marimo.App(width="medium")

with app.setup:
    import altair as alt
    import marimo as mo
    import polars as pl
    import yaml
    from picking import store_path, sweep_menu

    import sweepmark
    from warehouse.rubric.loading import shipped_ids
    from warehouse.rubric.model import Rubric
    from warehouse.rubric.scoring import score_batches, scored_version
    from warehouse.store.store import Store


@app.cell
def _():
    views = sweepmark.connect(store_path())
    menu = sweep_menu(views)
    mo.vstack([mo.md("# What if the weights were different?"), menu])
    return menu, views


@app.cell
def _(menu, views):
    before = views.sql(
        """SELECT scan_id, host, rubric_hash, score, grade FROM scores SEMI JOIN (FROM census WHERE standing = 'scored')
        USING (scan_id, rubric) WHERE sweep = ? AND rubric = ?""",
        params=menu.value,
    ).pl()
    store = Store(store_path())
    rubric = store.rubric(before["rubric_hash"][0])
    return before, rubric, store


@app.cell
def _(rubric):
    sliders = mo.ui.dictionary(
        {
            _name: mo.ui.slider(0, 3, step=0.1, value=1, label=_name, show_value=True, debounce=True)
            for _name in rubric.dimensions
        }
    )
    mo.vstack([mo.md("Each slider multiplies a dimension's weight, in every profile."), *sliders.values()])
    return (sliders,)


@app.cell
def _(sliders):
    factors = sliders.value
    mo.stop(not any(factors.values()), mo.md("Give at least one dimension some weight."))
    return (factors,)


@app.cell
def _(before, factors, menu, rubric, store):
    def _scaled(weights):
        return {name: round(weight * factors[name], 6) for name, weight in weights.items()}

    _changes = {"name": rubric.name, "version": "what-if-draft", "dimensions": _scaled(rubric.dimensions)}
    _fields = rubric.model_dump(exclude_defaults=True) | _changes
    for _name, _profile in rubric.profiles.items():
        if _profile.dimensions:
            _fields["profiles"][_name]["dimensions"] = _scaled(_profile.dimensions)
            _changes.setdefault("profiles", {})[_name] = {"dimensions": _scaled(_profile.dimensions)}
    # Only a shipped rubric can be extended by its name, so any other is written out whole.
    draft = yaml.safe_dump(
        {"extends": rubric.id} | _changes if rubric.id in shipped_ids() else _fields, sort_keys=False
    )

    # The query that scores sweeps, over the stored facts. Nothing is written.
    _folder = store.sweep(menu.value[0])
    _batches = score_batches(Rubric.model_validate(_fields), [_folder], {_folder.name: scored_version(_folder, rubric)})
    _after = pl.concat(pl.DataFrame(batch.select(["scan_id", "score", "grade"])) for batch in _batches)
    scores = before.join(_after, on="scan_id", suffix="_after").with_columns(
        change=(pl.col("score_after") - pl.col("score")).round(1)
    )
    return draft, scores


@app.cell
def _(scores):
    _points = scores.group_by(pl.col("score").round(), pl.col("score_after").round()).len("targets")
    _scale = alt.Scale(domain=[0, 100])
    _chart = (
        alt.Chart(_points, width=360, height=360)
        .mark_circle()
        .encode(
            x=alt.X("score:Q", title="Score now", scale=_scale),
            y=alt.Y("score_after:Q", title="Score with these weights", scale=_scale),
            size=alt.Size("targets:Q", legend=alt.Legend(tickMinStep=1)),
        )
    )
    _regraded = scores.filter(pl.col("grade") != pl.col("grade_after"))
    _movers = scores.sort(pl.col("change").abs(), descending=True).drop("scan_id", "rubric_hash").head(20)
    _figures = [
        mo.stat(f"{scores['score'].median():.2f} → {scores['score_after'].median() or 0:.2f}", label="Median"),
        mo.stat(f"{len(_regraded):,} of {len(scores):,}", label="Change their grade"),
    ]
    mo.vstack([mo.hstack(_figures, justify="start"), _chart, mo.md("## What moves most"), _movers])


@app.cell
def _(draft):
    _advice = mo.md("""
        ## Keep it
        Save this as `what-if.yaml`, and run `sweepmark rescore --rubric what-if.yaml`.
    """)
    mo.vstack([_advice, mo.plain_text(draft)])


if __name__ == "__main__":
    app.run()
