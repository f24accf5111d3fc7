"""Runs a diff, and sums it up."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb

from warehouse.analysis.census.change import comparing
from warehouse.analysis.census.choices import Choices, unknown_grouping
from warehouse.analysis.census.counting import scores_with_standings
from warehouse.analysis.census.grouping import Scored
from warehouse.analysis.census.stages import STANDINGS, keep_rows
from warehouse.analysis.census.tables import PANEL
from warehouse.analysis.diff.changes import CHANGES, causes, moved_sql, step_sql
from warehouse.analysis.diff.panel import panel_summary, rows_of
from warehouse.analysis.diff.sides import Scorings, Side, resolve_sides, steps_between
from warehouse.analysis.diff.vantage import blame_vantage
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.rubric.model import Check, Rubric
from warehouse.sql import in_little_memory, literal
from warehouse.store.columns import sql_type
from warehouse.store.store import Store
from warehouse.store.views import connect

T = TypeVar("T")

_MEGABYTES = 180
_BYTES_PER_MATCHED_SCAN = 350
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
_SURFACE_CHANGES = "SELECT target_id AS target, change FROM changes WHERE change IS NOT NULL ORDER BY ALL LIMIT 1000"
_MOVERS = """
    FROM (
        SELECT target_id AS target, top.host, top.score_before AS before, top.score_after AS after, shift,
            list_sort(list_distinct(list(cause))) AS causes, list_sort(list_distinct(list(check_id))) AS checks
        FROM (FROM pairs WHERE shift <> 0 ORDER BY abs(shift) DESC, target_id LIMIT 10) AS top
        JOIN changes USING (target_id) GROUP BY ALL
    ) ORDER BY abs(shift) DESC, target"""


class Comparison:
    """A finished diff. Its database has `changes`, and `pairs` with a row for each origin or package on either side."""

    def __init__(
        self, database: duckdb.DuckDBPyConnection, before: Side, after: Side, scorings: Scorings, by: str | None
    ) -> None:
        self.database, self._before, self._after, self._by = database, before, after, by
        self._has_panel = before.folder.name != after.folder.name
        self._match()

        def scan(side: Side) -> str:
            return "scan_before" if side.folder.name == before.folder.name else "scan_after"

        def paired(side: Side) -> str:
            """Each pair that is on both sides, with its scores on this one."""
            return f"""(SELECT pairs.*, scan_id, score, grade, level, blocked_reason, profile, profile_basis,
                COLUMNS('^check:')
                FROM {scorings.sql(side)} JOIN pairs ON scan_id = {scan(side)} WHERE on_both_sides)"""

        # DuckDB can spill one large join to disk, but not several at once, so each has a statement of its own.
        for side, name, source in ((before, "before", "matches"), (after, "after", "with_before")):
            figures = ", ".join(f"{each} AS {each}_{name}" for each in ("score", "grade", "level"))
            database.execute(f"""CREATE TABLE with_{name} AS SELECT {source}.*, {figures}
                FROM {source} LEFT JOIN {scorings.sql(side)} ON scan_id = scan_{name}; DROP TABLE {source}""")
        database.execute("""CREATE VIEW pairs AS SELECT *, round(score_after - score_before, 1) AS shift,
            grade_before IS NOT NULL AND grade_after IS NOT NULL AS on_both_sides FROM with_after""")
        database.execute(f"CREATE TABLE changes ({', '.join(f'{c.name} {sql_type(c.type)}' for c in CHANGES.columns)})")
        database.execute("""INSERT INTO changes BY NAME
            SELECT target_id, host, 'list' AS cause, score_before, score_after FROM pairs WHERE NOT on_both_sides""")
        for step, one, other in steps_between(before, after):
            both = f"earlier AS a JOIN {scorings.sql(other)} AS b ON b.scan_id = a.{scan(other)}"
            database.execute(f"CREATE TABLE earlier AS FROM {paired(one)}")
            database.execute(f"CREATE TABLE moved AS {moved_sql(step, one.rubric, other.rubric, both)}")
            database.execute(f"""DROP TABLE earlier;
                INSERT INTO changes BY NAME {step_sql(step, one.rubric, other.rubric)}; DROP TABLE moved""")
        if self._has_panel:
            before.rubric.of.add_changes(database, {side: paired(side) for side in (before, after)})
            blame_vantage(database, before, after)

    def _match(self) -> None:
        if self._has_panel:
            self.database.execute(comparing(self._before.folder.name, self._after.folder.name))
            keep_rows(self.database, STANDINGS)
            keep_rows(self.database, PANEL)
            matches = "SELECT target_id, host, scan_before, scan_after FROM panel"
        else:
            matches = f"""SELECT target_id, host, scan_id AS scan_before, scan_id AS scan_after
                FROM {scores_with_standings(self.database, "true")} WHERE standing <> 'same_origin'"""
        self.database.execute(f"CREATE TABLE matches AS {matches}")

    def summary(self) -> Row:
        by_cause = {row["cause"]: row["targets"] for row in self._rows(_BY_CAUSE)}
        kind = self._before.rubric.of
        return {
            "kind": kind.name,
            "before": self._before.name,
            "after": self._after.name,
            "targets": self._rows(_TARGETS)[0],
            "scores": self._rows(_SCORES)[0],
            "gradeMoves": self._rows(_MOVES.format("grade")),
            "levelMoves": self._rows(_MOVES.format("level")),
            "causes": {cause: by_cause[cause] for cause in causes() if cause in by_cause},
            "rubricChanges": describe_changes(self._before.rubric, self._after.rubric),
            "checks": self._rows(_CHECKS),
            "movers": self._rows(_MOVERS),
            "surfaceChanges": [] if kind.has_crawler_policy else self._rows(_SURFACE_CHANGES),
            "panel": panel_summary(self.database, kind, self._by) if self._has_panel else None,
        }

    def _rows(self, query: str) -> list[Row]:
        return rows_of(self.database, query)


def compare(
    store: Store, before: str, after: str, by: str | None, kind: str | None, read: Callable[[Comparison], T]
) -> T:
    """Returns what `read` takes from the comparison. Each side is SWEEP:RUBRIC. The store is only read."""
    sides = resolve_sides(store, before, after, kind)
    # The panel uses one rubric and extractor for both sweeps, so that any change comes from the targets.
    counted = next((pair for step, *pair in steps_between(*sides) if step == "sweep"), [sides[0]])
    if by is not None and len(counted) == 1:
        raise UsageError("--by groups the panel of two sweeps; name two, or leave it out.")
    with TemporaryDirectory() as scratch:
        scorings = Scorings(Path(scratch))
        # Scoring comes first, so that its memory is free again for the joins.
        for _, *pair in steps_between(*sides):
            for side in pair:
                scorings.sql(side)
        scored = Scored(sides[0].rubric, scorings.sql(*counted))

        def run(limit: str) -> T:
            with connect(store, sweeps=[side.folder.name for side in sides], scores=scored) as database:
                database.execute(f"SET temp_directory = {literal(scratch)}; {limit}")
                choices = Choices.of(database, sides[0].folder.name, sides[0].rubric)
                if (grouping := by and choices.grouping(by)) is None and by is not None:
                    raise unknown_grouping(by, [choices])
                return read(Comparison(database, *sides, scorings, grouping or None))

        # Matching two sweeps takes joins that cannot all spill, so its memory grows with the sweeps.
        matched = sum(side.folder.scans(side.rubric.of) for side in counted) if len(counted) > 1 else 0
        return in_little_memory(max(_MEGABYTES, matched * _BYTES_PER_MATCHED_SCAN // 10**6), 2, run)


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
