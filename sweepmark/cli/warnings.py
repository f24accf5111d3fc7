"""Says where scores are low through a fault of the rubric's or of ours, which no figure would show."""

from sweepmark.cli.terminal import say
from warehouse.gaps import GAPS
from warehouse.rubric.model import Rubric
from warehouse.store import Store
from warehouse.summary import errors_by_check


def warn_of_errors(store: Store, rubric: Rubric, sweeps: list[str]) -> None:
    for check, gap, scans in errors_by_check(store, rubric, sweeps):
        say(
            f"Warning: {check} is not measured in {scans:,} scans ({gap}): {GAPS[gap].meaning}.",
            "yellow",
            to_stderr=True,
        )
