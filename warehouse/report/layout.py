"""Arranges the rows of figures as the charts and tables of one page."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import cycle
from typing import Any

from markupsafe import Markup

from warehouse.gaps import OWNERS
from warehouse.report import charts
from warehouse.report.charts import Bar, Chart
from warehouse.report.figures import Figure
from warehouse.report.subjects import Row, Subject
from warehouse.summary import BAND_WIDTH

SMALL_GROUP = 30
GROUPS_SHOWN = 20
FIXES_SHOWN = 10
_LONGEST_LABEL = 22
_CAP = "score cap"
_SHORTFALL = "shortfall"
_OWNERS = {_SHORTFALL: charts.GREY} | dict(zip(OWNERS, ("#ddcc77", "#44aa99", "#882255", "#88ccee"), strict=True))
_OBSERVED = {"best": "best", "90th percentile": "p90", "median": "median"}


def score(value: float | None) -> str:
    """Rounds half up, as scores are. A median or percentile has two decimals at most."""
    return "-" if value is None else f"{value + 0.001:.1f}"


def percent(share: float) -> str:
    """Never rounds a few to none, or most to all."""
    text = f"{share:.1%}"
    return "<0.1%" if text == "0.0%" and share else ">99.9%" if text == "100.0%" and share < 1 else text


def mark_small(count: int) -> str:
    return "†" if count < SMALL_GROUP else ""


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def _share(label: str, hits: int, total: int, row: Mapping[str, float], prefix: str = "", partial: int = 0) -> Bar:
    if not total:
        return Bar(label, 0, "not measured")
    note = f"{percent(hits / total)} of {total:,}{mark_small(total)}"
    return Bar(label, hits / total, note, row.get(f"{prefix}low"), row.get(f"{prefix}high"), partial / total)


def _both_widths(chart: Callable[[int], Chart]) -> Markup:
    wide, narrow = (charts.draw(chart(width), width) for width in (charts.WIDE, charts.NARROW))
    return Markup('<div class="wide">{}</div><div class="narrow">{}</div>').format(wide, narrow)


def _half_width(rows: list[Bar], beside: list[Bar]) -> Markup:
    return charts.draw(charts.bars(rows, charts.HALF, shares=True, beside=beside), charts.HALF)


class Layout:
    """The template asks for each chart as it comes to it."""

    def __init__(self, subject: Subject, figures: Mapping[str, Figure]) -> None:
        self._subject, self._rubric = subject, subject.rubric
        self._rows = {name: figure.rows for name, figure in figures.items()}
        self.groups = self._rows["ceilings"][:GROUPS_SHOWN]
        if subject.by == "rank":
            self.groups.sort(key=lambda row: (row["ecosystem"] is None, len(row["ecosystem"] or "")))
        self.scored_groups = [row for row in self.groups if row["scored"]]
        self.fixes = self._rows["fixes"][:FIXES_SHOWN]

    def name(self, group: Row) -> str:
        return "(none)" if group["ecosystem"] is None else str(group["ecosystem"])

    def by_group(self, figure: str) -> list[tuple[Row, list[Row]]]:
        rows = defaultdict(list)
        for row in self._rows[figure]:
            rows[row["ecosystem"]].append(row)
        return [(group, rows[group["ecosystem"]]) for group in self.scored_groups]

    def _label(self, group: Row) -> str:
        return _shortened(self.name(group)) + mark_small(group["scored"])

    def ceilings(self) -> Markup:
        if self._rubric.kind == "site":
            measures = {"composite": "composite", "best seen": "best", "90th percentile": "p90", "median": "median"}
        else:
            measures = {"structural": "structural", "configured": "configured"} | _OBSERVED
        groups = [(self._label(row), {name: row[key] for name, key in measures.items()}) for row in self.scored_groups]
        return _both_widths(partial(charts.ceilings, groups, list(measures)[:2]))

    def lost_by_dimension(self) -> Markup:
        colours = dict(zip(self._rubric.dimensions, cycle(charts.PALETTE))) | {_CAP: charts.INK}
        return self._lost("lost-by-dimension", "dimension", _CAP, colours)

    def lost_by_owner(self) -> Markup:
        return self._lost("lost-by-owner", "gap_owner", _SHORTFALL, _OWNERS)

    def _lost(self, figure: str, split: str, unnamed: str, colours: dict[str, str]) -> Markup:
        groups = [
            (self._label(group), {row[split] or unnamed: row["points"] for row in rows})
            for group, rows in self.by_group(figure)
        ]
        used = {name: colour for name, colour in colours.items() if any(name in points for _, points in groups)}
        return _both_widths(partial(charts.stacked, groups, used))

    def capture(self) -> Markup:
        rows = [
            _share(_shortened(self.name(row)), row["captured"] or 0, row["scored"], row, "capture_")
            for _, (row,) in self.by_group("capture")
        ]
        return _both_widths(partial(charts.bars, rows, shares=True))

    def funnel(self) -> Markup:
        stages = [row for row in self._rows["funnel"] if row["targets"] is not None]
        rows = [Bar(row["stage"], row["targets"], f"{row['targets']:,}") for row in stages]
        return _both_widths(partial(charts.bars, rows))

    def scores(self) -> Markup:
        counts = {row["score_from"]: row["targets"] for row in self._rows["scores"]}
        return _both_widths(partial(charts.histogram, counts, BAND_WIDTH, f"{self._rubric.kind.capitalize()}s"))

    def grades(self) -> Markup:
        grades = sorted(self._rubric.grades.items(), key=lambda item: -item[1].score)
        return self._classes("grades", "grade", {name: f"{name}, from {grade.score:g}" for name, grade in grades})

    def levels(self) -> Markup:
        levels = sorted(self._rubric.levels.items(), reverse=True)
        return self._classes("levels", "level", {number: f"{number} {level.name}" for number, level in levels})

    def _classes(self, figure: str, column: str, labels: Mapping[Any, str]) -> Markup:
        found = {row[column]: row for row in self._rows[figure]}
        rows = [(label, found[key]) for key, label in labels.items()]
        return _half_width([_share(label, row["targets"], row["out_of"], row) for label, row in rows], [])

    def adoption(self) -> dict[str, Markup]:
        rows: dict[str, list[Bar]] = {dimension: [] for dimension in self._rubric.dimensions}
        for row in self._rows["adoption"]:
            bar = _share(row["check_id"], row["passed"], row["measured"], row, partial=row["partial"])
            rows[row["dimension"]].append(bar)
        every_bar = [bar for bars in rows.values() for bar in bars]
        return {dimension: _half_width(bars, every_bar) for dimension, bars in rows.items() if bars}

    def trend(self) -> Markup:
        sweeps = [(row["sweep"], {name: row[key] for name, key in _OBSERVED.items()}) for row in self._rows["trend"]]
        return _both_widths(partial(charts.trend, sweeps))
