"""Arranges the rows of figures as the charts and tables of one page."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import cycle
from typing import Any, NamedTuple

from markupsafe import Markup

from warehouse.analysis.report import charts
from warehouse.analysis.report.charts import Bar, Chart
from warehouse.analysis.report.figures import Figure, most_blocked
from warehouse.analysis.report.subjects import Subject
from warehouse.analysis.report.wording import change, distinct_names, mark_small, percent
from warehouse.analysis.summary import BAND_WIDTH
from warehouse.gaps import OWNERS
from warehouse.kind import Row

GROUPS_SHOWN = 20
FIXES_SHOWN = 10
VENDORS_SHOWN = 8
CHANGES_SHOWN = 20
_CHECKS_BY_GROUP = 6
# Other censuses of the web report these checks, so they are shown by group whenever a site passes them.
_WIDELY_REPORTED = ("llms-txt", "content-signals", "markdown-negotiation", "mcp-card")
_CAP = "score cap"
_SHORTFALL = "shortfall"
_OWNERS = {_SHORTFALL: charts.GREY} | dict(zip(OWNERS, ("#ddcc77", "#44aa99", "#882255", "#88ccee"), strict=True))
_OBSERVED = {"best": "best", "90th percentile": "p90", "median": "median"}


class Drawing(NamedTuple):
    markup: Markup
    path: str
    """Of the SVG file."""


def _share(label: str, hits: int, total: int, row: Row, prefix: str = "", partial: int = 0) -> Bar:
    if not total:
        return Bar(label, 0, "not measured")
    note = f"{hits:,}/{total:,}{mark_small(total)} · {percent(hits / total)}"
    return Bar(label, hits / total, note, row[f"{prefix}low"], row[f"{prefix}high"], partial / total)


def _adopted(label: str, row: Row) -> Bar:
    return _share(label, row["passed"], row["measured"], row, partial=row["partial"])


def _blocked(label: str, row: Row) -> Bar:
    return _share(label, row["blocked"], row["sites"], row, partial=row["partial"])


def _spread(rows: Sequence[Row]) -> float:
    """How much of the variance in passing lies between groups."""
    rate = sum(row["passed"] for row in rows) / max(1, sum(row["measured"] for row in rows))
    return float(
        sum((row["passed"] - rate * row["measured"]) ** 2 / row["measured"] for row in rows if row["measured"])
    )


class Layout:
    """The template asks for each chart as it comes to it."""

    def __init__(self, subject: Subject, figures: Mapping[str, Figure]) -> None:
        self._subject, self._rubric = subject, subject.rubric
        self._rows = {name: figure.rows for name, figure in figures.items()}
        self.groups = self.largest(self._rows["ceilings"], "targets")
        self.scored_groups = [row for row in self.groups if row["scored"]]
        self.fixes = self._rows["fixes"][:FIXES_SHOWN]
        self.earlier_groups = self.largest(self._rows.get("panel-by-group", []), "had_score")
        self._names = distinct_names(row["ecosystem"] for row in (*self.groups, *self.earlier_groups))
        self.adoption_of = {row["check_id"]: row for row in self._rows["adoption"]}
        self.svg_files: dict[str, str] = {}

    @staticmethod
    def largest(groups: list[Row], size: str) -> list[Row]:
        """Returns the largest groups, in their original order."""
        kept = sorted(range(len(groups)), key=lambda n: -groups[n][size])[:GROUPS_SHOWN]
        return [groups[n] for n in sorted(kept)]

    def name(self, group: Row) -> str:
        return self._names[group["ecosystem"]]

    def by_group(self, figure: str) -> list[tuple[Row, list[Row]]]:
        rows = defaultdict(list)
        for row in self._rows[figure]:
            rows[row["ecosystem"]].append(row)
        return [(group, rows[group["ecosystem"]]) for group in self.scored_groups]

    def _shown_groups(self, figure: str, key: str) -> dict[str, list[Row]]:
        """For each value of the key, the rows of the groups that the page shows, in their order."""
        place = {group["ecosystem"]: n for n, group in enumerate(self.groups)}
        rows = defaultdict(list)
        shown = (row for row in self._rows[figure] if row["ecosystem"] in place)
        for row in sorted(shown, key=lambda row: place[row["ecosystem"]]):
            rows[row[key]].append(row)
        return rows

    @cached_property
    def adoption_in_groups(self) -> dict[str, list[Row]]:
        return self._shown_groups("adoption-by-group", "check_id")

    @property
    def crawler(self) -> str:
        return str(most_blocked(self._rows["crawlers"])["crawler"])

    @property
    def changed_checks(self) -> list[Row]:
        counts = ("gained", "lost", "published_gained", "published_lost")
        return [row for row in self._rows["change"] if any(row[count] for count in counts)]

    @property
    def changed_crawlers(self) -> list[Row]:
        return [row for row in self._rows["blocking-change"] if row["changed"]]

    def _drawing(self, name: str, svg: Markup, markup: Markup) -> Drawing:
        path = f"data/{self._rubric.kind}-{name}.svg"
        self.svg_files[path] = str(svg)
        return Drawing(markup, path)

    def _linked(self, svg: Markup) -> Markup:
        """Makes each label that is a check's id a link to that check."""

        def link(text: re.Match[str]) -> str:
            name = re.sub("<[^>]*>", "", text[0])
            return f'<a href="#check-{name}">{text[0]}</a>' if name in self._rubric.checks else text[0]

        return Markup(re.sub("<text .*?</text>", link, str(svg)))

    def _both_widths(self, name: str, chart: Callable[[int], Chart], *, of_checks: bool = False) -> Drawing:
        svgs = [charts.draw(chart(width), width) for width in (charts.WIDE, charts.NARROW)]
        frame = Markup('<div class="wide">{}</div><div class="narrow">{}</div>')
        return self._drawing(name, svgs[0], frame.format(*(map(self._linked, svgs) if of_checks else svgs)))

    def _half_width(
        self, name: str, rows: list[Bar], beside: Sequence[Bar] = (), *, of_checks: bool = False
    ) -> Drawing:
        svg = charts.draw(charts.bars(rows, charts.HALF, shares=True, beside=beside), charts.HALF)
        return self._drawing(name, svg, self._linked(svg) if of_checks else svg)

    def _shares(self, name: str, rows: list[Bar]) -> Drawing:
        return self._both_widths(name, partial(charts.bars, rows, shares=True))

    def _panels(self, name: str, panels: Mapping[str, list[Bar]], *, of_checks: bool = False) -> dict[str, Drawing]:
        """Small charts on one scale."""
        every_bar = [bar for bars in panels.values() for bar in bars]
        return {
            key: self._half_width(f"{name}-{key}", bars, every_bar, of_checks=of_checks)
            for key, bars in panels.items()
            if bars
        }

    def adoption(self) -> dict[str, Drawing]:
        rows: dict[str, list[Bar]] = {dimension: [] for dimension in self._rubric.dimensions}
        for row in self._rows["adoption"]:
            rows[row["dimension"]].append(_adopted(row["check_id"], row))
        return self._panels("adoption", rows, of_checks=True)

    def adoption_by_group(self) -> dict[str, Drawing]:
        groups = self.adoption_in_groups
        usual = [name for name in _WIDELY_REPORTED if name in groups and self.adoption_of[name]["published"]]
        varied = sorted((name for name in groups if _spread(groups[name]) > 1e-9), key=lambda n: -_spread(groups[n]))
        chosen = list(dict.fromkeys([*usual, *varied]))[:_CHECKS_BY_GROUP]
        return self._panels(
            "groups", {name: [_adopted(self.name(row), row) for row in groups[name]] for name in chosen}
        )

    def crawlers(self) -> dict[str, Drawing]:
        rows: dict[str, list[Bar]] = {"training": [], "search": [], "user": []}
        for row in self._rows["crawlers"]:
            rows[row["purpose"]].append(_blocked(row["crawler"], row))
        return self._panels("crawlers", rows)

    def crawler_by_group(self) -> Drawing:
        rows = self._shown_groups("crawlers-by-group", "crawler")[self.crawler]
        return self._shares("crawlers-by-group", [_blocked(self.name(row), row) for row in rows])

    def vendors(self, figure: str, name: str, **equal: str) -> list[Row]:
        """Returns the largest vendors, and then the row for sites without a vendor."""
        rows = [row for row in self._rows[figure] if equal.items() <= row.items()]
        return [row for row in rows if row[name]][:VENDORS_SHOWN] + [row for row in rows if not row[name]]

    def generators(self) -> Drawing:
        rows = self.vendors("generators", "generator")
        bars = [_share(row["generator"] or "no known generator", row["published"], row["out_of"], row) for row in rows]
        return self._shares("generators", bars)

    def _label(self, group: Row) -> str:
        return self.name(group) + mark_small(group["scored"])

    def ceilings(self) -> Drawing:
        if self._rubric.of.has_profiles:
            measures = {"composite": "composite", "best seen": "best", "90th percentile": "p90", "median": "median"}
        else:
            measures = {"structural": "structural", "configured": "configured"} | _OBSERVED
        groups = [(self._label(row), {name: row[key] for name, key in measures.items()}) for row in self.scored_groups]
        return self._both_widths("ceilings", partial(charts.ceilings, groups, list(measures)[:2]))

    def lost_by_dimension(self) -> Drawing:
        colours = dict(zip(self._rubric.dimensions, cycle(charts.PALETTE))) | {_CAP: charts.INK}
        return self._lost("lost-by-dimension", "dimension", _CAP, colours)

    def lost_by_owner(self) -> Drawing:
        return self._lost("lost-by-owner", "gap_owner", _SHORTFALL, _OWNERS)

    def _lost(self, figure: str, split: str, unnamed: str, colours: dict[str, str]) -> Drawing:
        groups = [
            (self._label(group), {row[split] or unnamed: row["points"] for row in rows})
            for group, rows in self.by_group(figure)
        ]
        used = {name: colour for name, colour in colours.items() if any(name in lost for _, lost in groups)}
        return self._both_widths(figure, partial(charts.stacked, groups, used))

    def capture(self) -> Drawing:
        rows = (row for _, (row,) in self.by_group("capture"))
        bars = [_share(self.name(row), row["captured"] or 0, row["scored"], row, "capture_") for row in rows]
        return self._shares("capture", bars)

    def funnel(self) -> Drawing:
        stages = [row for row in self._rows["funnel"] if row["targets"] is not None]
        rows = [Bar(row["stage"], row["targets"], f"{row['targets']:,}") for row in stages]
        return self._both_widths("funnel", partial(charts.bars, rows))

    def scores(self) -> Drawing:
        counts = {row["score_from"]: row["targets"] for row in self._rows["scores"]}
        unit = f"{self._rubric.kind.capitalize()}s"
        return self._both_widths("scores", partial(charts.histogram, counts, BAND_WIDTH, unit))

    def grades(self) -> Drawing:
        grades = sorted(self._rubric.grades.items(), key=lambda item: -item[1].score)
        return self._classes("grades", "grade", {name: f"{name}, from {grade.score:g}" for name, grade in grades})

    def levels(self) -> Drawing:
        levels = sorted(self._rubric.levels.items(), reverse=True)
        return self._classes("levels", "level", {number: f"{number} {level.name}" for number, level in levels})

    def _classes(self, figure: str, column: str, labels: Mapping[Any, str]) -> Drawing:
        found = {row[column]: row for row in self._rows[figure]}
        rows = [(label, found[key]) for key, label in labels.items()]
        return self._half_width(figure, [_share(label, row["targets"], row["out_of"], row) for label, row in rows])

    def change(self) -> Drawing:
        largest = sorted(self.changed_checks, key=lambda row: -abs(row["change"]))[:CHANGES_SHOWN]
        rows = [row for row in self.changed_checks if row in largest]
        bars = [Bar(row["check_id"], row["change"], change(row), row["low"], row["high"]) for row in rows]
        return self._both_widths("change", partial(charts.differences, bars), of_checks=True)

    def trend(self) -> Drawing:
        sweeps = [(row["sweep"], {name: row[key] for name, key in _OBSERVED.items()}) for row in self._rows["trend"]]
        return self._both_widths("trend", partial(charts.trend, sweeps))
