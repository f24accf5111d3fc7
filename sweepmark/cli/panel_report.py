"""Prints what a diff of two sweeps found on their panel."""

from collections.abc import Iterator
from typing import Any

from sweepmark.cli.terminal import say, say_table
from warehouse.analysis.census.choices import spoken
from warehouse.analysis.census.grouping import NO_GROUP
from warehouse.kind import TargetKind
from warehouse.reasons import explain

_ROWS_SHOWN = 80
_COUNTS = ("panel", "gained", "lost", "change in % points", "95% interval", "kappa")


def has_moved(panel: dict[str, Any] | None) -> bool:
    return panel is not None and any(_lines(panel["checks"]))


def print_panel(panel: dict[str, Any], kind: TargetKind) -> None:
    left, joined = (sum(each["targets"] for each in panel[move]) for move in ("left", "joined"))
    say()
    say(f"Panel: {panel['stayed']:,} with a score in both sweeps; {left:,} left and {joined:,} joined.", "bold")
    for move, heading in (("left", "left the panel"), ("joined", "joined, having been")):
        rows = [(each["reason"], f"{each['targets']:,}", explain(each["reason"]).meaning) for each in panel[move]]
        _table((heading, "targets", "meaning"), rows, [1])
    _print_changes(panel)
    if steady := sum(not any(_lines([check])) for check in panel["checks"]):
        say(f"Checks with the same result in both sweeps wherever they were read: {steady:,}. --json has each.", "dim")
    if (policies := panel["policyChanges"]) is not None:
        rows = [(each["crawler"], "{before} -> {after}".format(**each), f"{each['targets']:,}") for each in policies]
        _table(("crawler", "change of policy", "sites"), rows, [2])
    elif kind.has_crawler_policy:
        say("Crawler policies were not compared, since a sweep has none.")
        say("If it stored robots.txt files under an older release, sweepmark rescore --reextract reads them.")
    if groups := panel.get("groups"):
        by = spoken(groups["by"])
        rows = [(each["group"] or NO_GROUP, f"{each['scored']:,}", f"{each['left']:,}") for each in groups["left"]]
        _table((by, "had a score", "left"), rows, [1, 2])
        _print_changes(groups, by)


def _print_changes(figures: dict[str, Any], *by: str) -> None:
    for key, heading in (("checks", "check passed"), ("crawlers", "crawler blocked")):
        header = (*by, heading, *_COUNTS)
        _table(header, list(_lines(figures[key])), list(range(len(by) + 1, len(header))))


def _lines(rows: list[dict[str, Any]]) -> Iterator[tuple[str, ...]]:
    """Returns a line for each check that changed, and a second one if counting partial passes gives other figures."""
    names = ("gained", "lost", "low", "high", "kappa")
    for row in rows:
        group = [row["group"] or NO_GROUP] if "group" in row else []
        passed = [row[name] for name in names]
        published = [row.get(f"published{name.capitalize()}", row[name]) for name in names]
        lines = {row["id"]: passed} | ({f"{row['id']}, or in part": published} if published[:2] != passed[:2] else {})
        for name, (gained, lost, low, high, kappa) in lines.items():
            if gained or lost:
                counts = (f"{count:,}" for count in (row["panel"], gained, lost))
                change, low, high = (f"{100 * each:+.1f}" for each in ((gained - lost) / row["panel"], low, high))
                yield *group, name, *counts, change, f"{low} to {high}", f"{kappa:.2f}"


def _table(header: tuple[str, ...], rows: list[Any], numeric: list[int]) -> None:
    if rows:
        say()
        say_table(header, rows[:_ROWS_SHOWN], numeric)
    if len(rows) > _ROWS_SHOWN:
        say(f"These are the first {_ROWS_SHOWN} of {len(rows):,}; --json has them all.", "dim")
