"""Warns when scores are low because of a fault in the rubric or in Sweepmark, which no figure would show."""

from sweepmark.cli.terminal import say
from warehouse.analysis.summary import errors_by_check
from warehouse.gaps import GAPS
from warehouse.rubric.model import Rubric
from warehouse.store.store import Store


def warn_of_errors(store: Store, rubric: Rubric, sweeps: list[str]) -> None:
    for check, gap, scans in errors_by_check(store, rubric, sweeps):
        say(
            f"Warning: {check} is not measured in {scans:,} scans ({gap}): {GAPS[gap].meaning}.",
            "yellow",
            to_stderr=True,
        )
