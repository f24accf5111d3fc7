"""What became of a sweep's targets, in counts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from warehouse.analysis.census.counting import scores_with_standings, standings_tables
from warehouse.rubric.codes import gap_code
from warehouse.rubric.formula import column
from warehouse.rubric.model import Rubric
from warehouse.sql import in_little_memory, literal, open_shared_database
from warehouse.store.store import Store
from warehouse.store.tables import REJECTED_LINES
from warehouse.store.views import connect, parquet_sql

BAND_WIDTH = 10
REJECTED_SHOWN = 10


@dataclass(frozen=True)
class Summary:
    sweep: dict[str, Any]
    rubric: str
    planned: int
    """Targets of the rubric's kind."""
    first_rejected: list[tuple[int, str, str]]
    excluded: int
    same_origin: int
    """Targets that landed on an origin for which another counts."""
    not_measured: list[tuple[str, int]]
    scored: int
    partly_read: int
    """Those with a score that is a range."""
    quantiles: list[float] | None
    """Least, lower quartile, median, upper quartile and most."""
    bands: dict[int, int]
    grades: dict[str, int]
    best_target: str | None

    @property
    def unmeasured(self) -> int:
        return sum(count for _, count in self.not_measured)

    @property
    def unmeasured_share(self) -> float:
        """Returns the share of unmeasured targets among those that were tried. Excluded targets were not tried."""
        return self.unmeasured / max(1, self.unmeasured + self.scored)

    @property
    def other_kinds(self) -> int:
        return int(self.sweep["planned"]) - self.planned

    @property
    def unscanned(self) -> int:
        return self.planned - self.excluded - self.same_origin - self.unmeasured - self.scored


def unselected(sweep: dict[str, Any]) -> int:
    """The targets that --kind, --top and --sample left out, given a row of `sweeps`."""
    return int(sweep["listed"] - sweep["rejected"] - sweep["duplicates"] - sweep["planned"])


def summarise_sweep(store: Store, sweep: str, rubric: Rubric) -> Summary:
    with _spilling(connect(store, [*standings_tables(), REJECTED_LINES], [sweep])) as views:
        _count(views, "scan_id, standing, blocked_reason, grade, score_max", rubric.id, [sweep])

        def rows(select: str, rest: str = "") -> list[Any]:
            return views.execute(f"SELECT {select} FROM counted {rest}").fetchall()

        reasons = dict(
            rows(
                "if(standing = 'not_measured', coalesce(blocked_reason, 'nothing_counted'), standing), count(*)",
                "WHERE score IS NULL GROUP BY 1 ORDER BY 2 DESC, 1",
            )
        )
        ((scored, partly_read, quantiles, best),) = rows(
            "count(score), count(*) FILTER (score_max > score), "
            "quantile_cont(score, [0, 0.25, 0.5, 0.75, 1]), arg_max(scan_id, score)"
        )
        band = f"least(floor(score / {BAND_WIDTH}) * {BAND_WIDTH}, 100 - {BAND_WIDTH})::INTEGER"
        rejected = views.execute(
            f"SELECT line, text, reason FROM rejected_lines ORDER BY line LIMIT {REJECTED_SHOWN}"
        ).fetchall()
        return Summary(
            sweep=store.sweep(sweep).description(),
            rubric=rubric.id,
            planned=store.sweep(sweep).planned(rubric.of),
            first_rejected=list(rejected),
            excluded=reasons.pop("excluded", 0),
            same_origin=reasons.pop("same_origin", 0),
            not_measured=list(reasons.items()),
            scored=scored,
            partly_read=partly_read,
            quantiles=quantiles,
            bands=dict(rows(f"{band}, count(*)", "WHERE score IS NOT NULL GROUP BY 1")),
            grades=dict(rows("grade, count(*)", "WHERE score IS NOT NULL GROUP BY 1 ORDER BY min(score) DESC")),
            best_target=views.execute("SELECT min(target) FROM scores WHERE scan_id = ?", [best]).fetchall()[0][0],
        )


def headline_figures(store: Store, rubric: str, sweeps: list[str]) -> list[tuple[str, int, int, float | None]]:
    """For each sweep: its scans, how many origins have a score, and their median."""
    with _spilling(connect(store, standings_tables())) as views:
        _count(views, "sweep", rubric, sweeps)
        query = "SELECT sweep, count(*), count(score), median(score) FROM counted GROUP BY sweep ORDER BY 2 DESC, sweep"
        return list(views.execute(query).fetchall())


def _count(views: duckdb.DuckDBPyConnection, columns: str, rubric: str, sweeps: list[str]) -> None:
    """Makes the table `counted`, with these columns and each score that counts.

    Sweeps and replays stream in little memory, so this sorts on disk where it can.
    """

    def count(limit: str) -> None:
        views.execute(limit)
        scores = scores_with_standings(views, f"sweep IN ({', '.join(map(literal, [*sweeps, None]))})")
        views.execute(f"""CREATE TABLE counted AS SELECT {columns}, if(standing = 'scored', score, NULL) AS score
            FROM {scores} WHERE rubric = {literal(rubric)}""")

    in_little_memory(48, 1, count)
    views.execute("RESET memory_limit")


@contextmanager
def _spilling(views: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    with TemporaryDirectory() as scratch, views:
        yield views.execute(f"SET temp_directory = {literal(scratch)}")


def errors_by_check(store: Store, rubric: Rubric, sweeps: list[str]) -> list[tuple[str, str, int]]:
    """Each check that a fault of the rubric's or of ours left not measured, with the gap and the number of scans."""
    places = [(check, gap) for check in rubric.checks for gap in ("rule_error", "internal_error")]
    counts = ", ".join(f"count_if({column('check', check)} = {gap_code(gap, rubric.of)})" for check, gap in places)
    folders = map(store.sweep, sweeps)
    files = [each.address(file) for each in folders if (file := each.whole_scores(rubric))]
    if not files:
        return []
    with open_shared_database() as database:
        (totals,) = database.execute(f"SELECT {counts} FROM {parquet_sql(files)}").fetchall()
    return [(check, gap, total) for (check, gap), total in zip(places, totals, strict=True) if total]
