"""Runs a diff, and sums it up."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from warehouse.columns import sql_type
from warehouse.diff.changes import CAUSES, CHANGES, step_sql
from warehouse.diff.sides import Scorings, Side, resolve_side, steps_between
from warehouse.errors import UsageError
from warehouse.exporting import column_names
from warehouse.package_changes import add_surface_changes, listed_changes
from warehouse.rubric.model import Check, Rubric
from warehouse.sql import literal, open_database
from warehouse.store import Store

_WEIGHING = ("dimension", "tier", "weight", "scope", "not_covered", "caps_score")
_SECTIONS = "tiers dimensions profiles signals detection scopes commercial values blockers grades levels".split()

_TARGETS = """
    SELECT count(*) FILTER (on_both_sides) AS "compared", count(*) FILTER (grade_after IS NULL) AS "onlyBefore",
        count(*) FILTER (grade_before IS NULL) AS "onlyAfter", count(shift) AS "scoredOnBothSides"
    FROM pairs"""
_SCORES = """
    SELECT round(avg(score_before), 2) AS "meanBefore", round(avg(score_after), 2) AS "meanAfter",
        round(avg(shift), 2) AS "meanShift", round(median(shift), 2) AS "medianShift",
        count(*) FILTER (shift > 0) AS up, count(*) FILTER (shift < 0) AS down, count(*) FILTER (shift = 0) AS unchanged
    FROM pairs WHERE shift IS NOT NULL"""
_MOVES = """
    SELECT {0}_before AS before, {0}_after AS after, count(*) AS targets
    FROM pairs WHERE on_both_sides AND {0}_before IS DISTINCT FROM {0}_after
    GROUP BY ALL ORDER BY targets DESC, 1, 2"""
_BY_CAUSE = "SELECT cause, count(DISTINCT target_id) AS targets FROM changes GROUP BY cause"
_CHECKS = """
    SELECT check_id AS id, cause, count(*) AS targets, count(*) FILTER (points_after > points_before) AS gained,
        count(*) FILTER (points_after < points_before) AS lost
    FROM changes WHERE check_id IS NOT NULL GROUP BY ALL ORDER BY targets DESC, id, cause"""
_MOVERS = """
    FROM (
        SELECT target_id AS target, top.host, top.score_before AS before, top.score_after AS after, shift,
            list_sort(list_distinct(list(cause))) AS causes, list_sort(list_distinct(list(check_id))) AS checks
        FROM (FROM pairs WHERE shift <> 0 ORDER BY abs(shift) DESC, target_id LIMIT 10) AS top
        JOIN changes USING (target_id) GROUP BY ALL
    ) ORDER BY abs(shift) DESC, target"""

Row = dict[str, Any]


class Comparison:
    """Its database has `changes`, and `pairs` with a row for each target on either side."""

    def __init__(self, database: duckdb.DuckDBPyConnection, before: Side, after: Side, scorings: Scorings) -> None:
        self.database, self._before, self._after = database, before, after
        steps = steps_between(before, after)
        sides = ", ".join(
            f"a.{name} AS {name}_before, b.{name} AS {name}_after" for name in ("score", "grade", "level")
        )
        database.execute(f"""
            CREATE TABLE pairs AS SELECT target_id, coalesce(a.host, b.host) AS host, {sides},
                round(b.score - a.score, 1) AS shift, a.scan_id IS NOT NULL AND b.scan_id IS NOT NULL AS on_both_sides
            FROM {scorings.sql(before)} AS a FULL JOIN {scorings.sql(after)} AS b USING (target_id)""")
        database.execute(f"CREATE TABLE changes ({', '.join(f'{c.name} {sql_type(c.type)}' for c in CHANGES.columns)})")
        database.execute("""INSERT INTO changes BY NAME
            SELECT target_id, host, 'list' AS cause, score_before, score_after FROM pairs WHERE NOT on_both_sides""")
        for step, one, other in steps:
            rows = step_sql(step, one, other, scorings.sql(one), scorings.sql(other))
            database.execute(f"""INSERT INTO changes BY NAME SELECT step.*, score_before, score_after
                FROM ({rows}) AS step JOIN pairs USING (target_id) WHERE on_both_sides""")
        if before.rubric.kind == "package":
            add_surface_changes(database, before, after, scorings.sql(before), scorings.sql(after))

    def summary(self) -> Row:
        by_cause = {row["cause"]: row["targets"] for row in self._rows(_BY_CAUSE)}
        return {
            "kind": self._before.rubric.kind,
            "before": self._before.name,
            "after": self._after.name,
            "targets": self._rows(_TARGETS)[0],
            "scores": self._rows(_SCORES)[0],
            "gradeMoves": self._rows(_MOVES.format("grade")),
            "levelMoves": self._rows(_MOVES.format("level")),
            "causes": {cause: by_cause[cause] for cause in CAUSES if cause in by_cause},
            "rubricChanges": describe_changes(self._before.rubric, self._after.rubric),
            "checks": self._rows(_CHECKS),
            "movers": self._rows(_MOVERS),
            "surfaceChanges": listed_changes(self.database),
        }

    def _rows(self, query: str) -> list[Row]:
        result = self.database.execute(query)
        names = column_names(result)
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


@contextmanager
def compare(store: Store, before: str, after: str) -> Iterator[Comparison]:
    """Each side is SWEEP:RUBRIC. The store is only read."""
    sides = resolve_side(store, before), resolve_side(store, after)
    if sides[0].rubric.kind != sides[1].rubric.kind:
        raise UsageError(f"Of {before} and {after}, one has sites and the other packages; name two of one kind.")
    with TemporaryDirectory() as scratch, open_database() as database:
        database.execute(f"SET temp_directory = {literal(scratch)}; SET preserve_insertion_order = false")
        yield Comparison(database, *sides, Scorings(Path(scratch)))


def describe_changes(old: Rubric, new: Rubric) -> list[str]:
    """How two rubrics differ in what they score. Their wording is left out."""
    changes = [f"{section} changed" for section in _SECTIONS if getattr(old, section) != getattr(new, section)]
    changes += [f"{name} dropped" for name in old.checks if name not in new.checks]
    for name, check in new.checks.items():
        if (was := old.checks.get(name)) is None:
            changes.append(f"{name} added")
            continue
        fields = [(field, getattr(was, field), getattr(check, field)) for field in _WEIGHING]
        changes += [f"{name}: {field} {_shown(a)} -> {_shown(b)}" for field, a, b in fields if a != b]
        changes += [f"{name}: rules changed"] if _logic(was) != _logic(check) else []
    return changes


def _logic(check: Check) -> object:
    return check.reads, [rule.model_dump(exclude={"detail"}) for rule in check.rules]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return (", ".join(value) if isinstance(value, list) else str(value)) if value else "none"
