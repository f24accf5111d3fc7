"""The commands that judge stored observations again."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sweepmark.cli.exporting import export_format
from sweepmark.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from sweepmark.cli.terminal import command_line, progress, say, say_command, say_table

if TYPE_CHECKING:
    from warehouse.rubric.model import Rubric
    from warehouse.store.store import Store

_SWEEPS_SHOWN = 20
_SIDE_HELP = "SWEEP:RUBRIC. The rubric is a name or a file, and the current one if left out."


def rescore(
    rubric: Annotated[
        str | None, Option(metavar="R", help="A rubric's name or file. Default: each kind's current one.")
    ] = None,
    sweep: Annotated[str | None, Option("--sweep", metavar="SWEEP", help="Only this sweep. Default: all.")] = None,
    reextract: Annotated[bool, Option("--reextract", help="First rebuild the facts from the stored bodies.")] = False,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="Processes to rebuild facts with. Default: one a core.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Replay a rubric over stored sweeps, without the network."""
    from pipelines.process_pool import usable_cores
    from warehouse.registry import kinds
    from warehouse.rubric.loading import current_rubric
    from warehouse.store.packing import pack_single_scans
    from warehouse.store.store import Store, find_rubric

    opened = Store(store)
    scanned = {kind for each in ([opened.sweep(sweep)] if sweep else opened.sweeps()) for kind in each.scanned_kinds}
    current = [current_rubric(name) for name, kind in kinds().items() if kind in scanned] or [current_rubric()]
    rubrics = [find_rubric(rubric, opened)] if rubric else current
    for each in rubrics:
        _rescore(opened, store, each, sweep, workers or usable_cores(), reextract=reextract)
    if not sweep:
        pack_single_scans(opened, is_published=True)


def _rescore(
    opened: "Store", store: str, loaded: "Rubric", sweep: str | None, workers: int, *, reextract: bool
) -> None:
    from orchestration import replay
    from sweepmark.cli.warnings import warn_of_errors
    from warehouse.analysis.report.wording import score
    from warehouse.analysis.summary import headline_figures
    from warehouse.rubric.loading import current_id

    with progress() as stage:
        done, busy = replay.rescore(opened, loaded, sweep, extract_again=reextract, workers=workers, stage=stage)
    for name in busy:
        say(f"Sweep {name} is in use by another command, and was not scored.", to_stderr=True)
    for name in (name for name in done if opened.folder(name).is_held_back):
        say(
            f"Sweep {name} is held back, since too few of its targets have a scan, so latest_scores leaves it out; "
            "run it again to resume it.",
            to_stderr=True,
        )
    warn_of_errors(opened, loaded, done)
    # Each sweep in a pack is one scan, so only those that the table has room for need figures.
    folders = list(map(opened.folder, done))
    packed = sorted(name for each in folders if each.is_pack for name in each.sweep_names())
    shown = [each.name for each in folders if not each.is_pack] + packed[:_SWEEPS_SHOWN]
    figures = headline_figures(opened, loaded.id, shown)
    total = sum(scans for _, scans, _, _ in figures) + len(packed[_SWEEPS_SHOWN:])
    say(f"Scored {total:,} scans under {loaded.id}.", "bold")
    rows = (
        (name, f"{scans:,}", f"{scored:,}", score(median)) for name, scans, scored, median in figures[:_SWEEPS_SHOWN]
    )
    say_table(("sweep", "scans", "with a score", "median"), rows, numeric=(1, 2, 3))
    if figures and loaded.id != (current := current_id(loaded.kind)):
        say()
        say("Try next:")
        say_command(command_line(store, "diff", f"{figures[0][0]}:{current}", f"{figures[0][0]}:{loaded.id}"), indent=2)


def diff(
    before: Annotated[str, Argument(metavar="A", help=_SIDE_HELP)],
    after: Annotated[str, Argument(metavar="B", help="Likewise.")],
    as_json: JsonOption = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each change to a .csv, .jsonl or .parquet.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="GROUPING", help="Also give the panel's figures by group, as in report --by.")
    ] = None,
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="In sweeps with several kinds of target, the one to compare.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Show what moved between two scorings, and why."""
    from sweepmark.cli.diff_report import print_diff
    from warehouse.analysis.diff.comparison import Comparison, compare
    from warehouse.store.exporting import write_file
    from warehouse.store.snapshot import read_snapshot
    from warehouse.store.store import Store

    file_format = export_format(out, None)
    opened = Store(store)

    def read(comparison: Comparison) -> dict[str, Any]:
        if out:
            write_file(
                comparison.database, "FROM changes ORDER BY target_id, check_id, cause, change", out, file_format
            )
        return comparison.summary()

    summary = read_snapshot(opened, lambda _: compare(opened, before, after, by, kind and kind.lower(), read))
    if out:
        say(f"Wrote the changes to {out}.", to_stderr=True)
    if not kind and ":" not in before + after and len(opened.sweep(before).scanned_kinds) > 1:
        say(f"This compares the {summary['kind']}s; --kind chooses another kind of target.", to_stderr=True)
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        print_diff(summary)
