"""The command that brings sweeps into a store."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sweepmark.cli.options import DEFAULT_STORE, StoreOption
from sweepmark.cli.terminal import progress, say
from warehouse.errors import UsageError, require_extra


def import_sweeps(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="A store or citable copy, or WARC files.")],
    sweep: Annotated[
        list[str] | None, Option("--sweep", metavar="SWEEP", help="Only this sweep. Can be repeated. Default: all.")
    ] = None,
    name: Annotated[str | None, Option("--as", metavar="NAME", help="Store the one sweep under this name.")] = None,
    vantage: Annotated[
        str | None,
        Option(metavar="NAME", help="Name the place that the sweeps were run from, which diff takes into account."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Check sweeps from elsewhere, and add each to the store whole. WARC files make one sweep, named by --as."""
    if not any(Path(each).is_file() or ".warc" in Path(each).suffixes for each in sources):
        _import_stores(list(dict.fromkeys(sources)), sweep or [], name, vantage, store)
        return
    for each in (each for each in sources if not Path(each).is_file()):
        raise UsageError(f"There is no file {each}; give WARC files on this machine, and import a store by itself.")
    _import_warcs(list({Path(each).resolve(): Path(each) for each in sources}.values()), sweep, name, vantage, store)


def _import_warcs(
    paths: list[Path], sweeps: list[str] | None, name: str | None, vantage: str | None, store: str
) -> None:
    require_extra("warc", "fastwarc")
    from orchestration.warc.importing import import_warcs
    from pipelines.formats.warc import require_warc
    from sweepmark.cli.sweep_report import print_record_tally, print_summary
    from warehouse.store.store import Store, check_sweep_name
    from warehouse.store.sweep_folder import SINGLE_SCAN
    from warehouse.store.views import write_warehouse

    for path in paths:
        require_warc(path)
    if name is None or sweeps:
        raise UsageError("WARC files make one new sweep; name it with --as, and leave out --sweep.")
    check_sweep_name(name)
    if re.match(SINGLE_SCAN, name):
        raise UsageError(f"Names such as {name} are kept for single scans; give --as another.")
    with progress() as stage:
        tally, rubrics = import_warcs(opened := Store.open_or_create(store), paths, name, vantage, stage)
    write_warehouse(opened)
    print_record_tally(tally)
    if tally.without_payload:
        say(f"Revisit records whose payload is in none of these files: {tally.without_payload:,}.")
        say("To read them, import the files of the earlier crawl together with these.")
        say()
    for rubric in rubrics:
        print_summary(opened, store, name, rubric)
    if opened.sweep(name).description()["robots_policy"] is None:
        say()
        say("Whatever the archive lacks is not_collected and left out, so a score does not compare with a crawl's.")
        say("The view crawler_blocking counts each site whose robots.txt is there, with or without a score.")


def _import_stores(sources: list[str], sweeps: list[str], name: str | None, vantage: str | None, store: str) -> None:
    from warehouse.store.importing import SourceStore, choose_sweeps, import_sweep, require_free, take_over_forgotten
    from warehouse.store.store import Store, check_sweep_name
    from warehouse.store.sweep_folder import SINGLE_SCAN
    from warehouse.store.views import write_warehouse

    chosen = choose_sweeps(origins := list(map(SourceStore, sources)), sweeps)
    brought = [each for _, folder in chosen for each in folder.sweep_names()]
    if name is not None:
        if len(brought) > 1 or chosen[0][1].is_pack:
            raise UsageError(f"--as names one sweep, and there are {len(brought):,} to import; choose with --sweep.")
        if re.match(SINGLE_SCAN, name) and name != chosen[0][1].stored_name:
            raise UsageError(f"Names such as {name} are kept for single scans; give --as another.")
        brought = [name]
    for each, times in Counter(brought).items():
        check_sweep_name(each)
        if times > 1:
            raise UsageError(f"{times} sources have a sweep {each}; import them one at a time, with --as.")
    for _, folder in chosen:
        if folder.is_misnamed and name is None:
            raise UsageError(
                f"The folder {folder.name!r} holds sweep {folder.stored_name!r}, and was copied or renamed by hand; "
                "import it alone, with --sweep and --as."
            )
    require_free(opened := Store.open_or_create(store), brought)
    if lacking := take_over_forgotten(opened, origins):
        say(f"Hosts that the source has forgotten and this store has not: {lacking:,}.")
        say("To keep them out of later sweeps here too, copy the files in its folder forgotten/ to this store's.")
    rows = sum(file.rows for _, folder in chosen for file in folder.all_files())
    imported = []
    try:
        with progress() as stage:
            advance = stage("Importing rows", 0, rows)
            for source, folder in chosen:
                imported.append(import_sweep(opened, source, folder, name or folder.name, vantage, advance))
    finally:
        for folder in imported:
            if not folder.exists:
                say(f"Left out {folder.name}, since the store has forgotten every host in it.")
                continue
            state = "" if folder.description()["finished_at"] else ", unfinished"
            say(f"Imported {folder.name}: {folder.scans():,} scans{state}.")
        if imported:
            write_warehouse(opened)
