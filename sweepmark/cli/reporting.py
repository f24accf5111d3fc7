"""The command that writes a report."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from sweepmark.cli.options import DEFAULT_STORE, StoreOption
from sweepmark.cli.terminal import say


def report(
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. Default: report, in the store.")] = None,
    sweep: Annotated[
        str | None, Option("--sweep", metavar="SWEEP", help="Default: the newest scored sweep of each kind.")
    ] = None,
    rubric: Annotated[
        str | None, Option(metavar="R", help="A rubric that has scored the sweep. Default: the current one.")
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="GROUPING",
            help="ecosystem, rank, profile, suffix, platform, cdn, or any column of the list, fact or check. "
            "Two with a comma between are crossed.",
        ),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Write a static HTML report: adoption, crawler blocking, ceilings and what changed."""
    from warehouse.analysis.report.writing import write_report
    from warehouse.store.store import Store

    page = write_report(Store(store), out, sweep=sweep, rubric=rubric, by=by, warn=partial(say, to_stderr=True))
    say(f"Report: {page}")
