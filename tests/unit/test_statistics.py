"""The views' intervals and kappa, against SciPy, scikit-learn and published examples."""

import math
import random

import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from warehouse.analysis.census.statistics import WILSON_MACROS, rate_columns, with_paired_figures
from warehouse.analysis.report.wording import interval
from warehouse.sql import open_database

CHANCE = random.Random(15)
# Sites that pass in both sweeps, in the later alone, in the earlier alone, and in neither.
TABLES = [
    *(tuple(CHANCE.randrange(size) for _ in range(4)) for size in (3, 10, 100, 3000) for _ in range(15)),
    *((5, 0, 0, 5), (0, 4, 0, 0), (0, 3, 3, 0), (9, 0, 0, 0), (0, 0, 0, 1)),
]
TABLES = [table for table in TABLES if sum(table)]
ROUNDING = 0.0000006


def paired(tables):
    rows = ", ".join(f"({n}, {sum(table)}, {table[0]}, {table[1]}, {table[2]})" for n, table in enumerate(tables))
    query = with_paired_figures(f"FROM (VALUES {rows}) AS counts(number, panel, kept, gained, lost)")
    with open_database() as database:
        return database.sql(f"FROM ({query}) ORDER BY number").to_arrow_table().to_pylist()


def wilson(hits, total):
    return tuple(stats.binomtest(hits, total).proportion_ci(method="wilson"))


def results(kept, gained, lost, neither):
    return [1] * kept + [0] * gained + [1] * lost + [0] * neither, [1] * (kept + gained) + [0] * (lost + neither)


def test_wilson_intervals_agree_with_scipy():
    counts = [(table[0], sum(table)) for table in TABLES] + [(3, 1_000_000), (999_999, 1_000_000)]
    with open_database() as database:
        for name, body in WILSON_MACROS.items():
            database.execute(f"CREATE MACRO {name} AS {body}")
        for hits, total in counts:
            (found,) = database.sql(f"SELECT wilson_low({hits}, {total}), wilson_high({hits}, {total})").fetchall()
            assert found == pytest.approx(wilson(hits, total), abs=ROUNDING)
        assert database.sql(f"SELECT {rate_columns('3', '1000000')}").fetchall() == [(0.000003, 0.000001, 0.000009)]
        # The upper end is 0.978488, which would print as 97.9% if it were first rounded to 0.9785.
        (row,) = database.sql(f"SELECT {rate_columns('69', '73')}").to_arrow_table().to_pylist()
        assert interval(row) == "86.7% to 97.8%"
        assert database.sql("SELECT wilson_low(0, 0), wilson_high(0, 0)").fetchall() == [(None, None)]


def test_kappa_agrees_with_scikit_learn():
    for table, row in zip(TABLES, paired(TABLES), strict=True):
        before, after = results(*table)
        expected = cohen_kappa_score(before, after) if len({*before, *after}) > 1 else None
        assert row["kappa"] == pytest.approx(expected, abs=ROUNDING), table


def test_paired_intervals_agree_with_newcombes_method_built_from_scipy():
    for table, row in zip(TABLES, paired(TABLES), strict=True):
        (before, after), total = results(*table), sum(table)
        phi = stats.pearsonr(before, after).statistic if len(set(before)) == len(set(after)) == 2 else 0
        if phi > 1e-12:
            # The method takes half the panel off a positive numerator.
            phi *= max(0, 1 - total / 2 / (table[0] * table[3] - table[1] * table[2]))
        (was, now), change = (sum(before) / total, sum(after) / total), (table[1] - table[2]) / total
        (was_low, was_high), (now_low, now_high) = wilson(sum(before), total), wilson(sum(after), total)
        down, up = (
            math.sqrt(one**2 - 2 * phi * one * other + other**2)
            for one, other in ((now - now_low, was_high - was), (now_high - now, was - was_low))
        )
        found = [row[name] for name in ("rate_before", "rate_after", "change", "low", "high")]
        assert found == pytest.approx([was, now, change, change - down, change + up], abs=ROUNDING), table


def test_paired_intervals_give_newcombes_examples():
    """Statistics in Medicine 17 (1998), 2635-2650, method 10."""
    found = paired([(36, 12, 2, 0), (20, 12, 2, 16)])
    assert [(round(row["low"], 4), round(row["high"], 4)) for row in found] == [(0.0569, 0.3404), (0.0562, 0.3292)]
