"""Replays a rubric over stored sweeps. Nothing here touches the network or reads a clock."""

from contextlib import ExitStack, suppress
from itertools import chain

from orchestration.progress import Stage, no_progress
from pipelines.reextraction import reextract
from warehouse.errors import UsageError
from warehouse.rubric.compiler import compile_rubric
from warehouse.rubric.loading import newest_rubric_for
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import score_sweeps
from warehouse.store.packing import without_packing
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder, SweepInUseError
from warehouse.store.tables import BODIES
from warehouse.store.views import write_warehouse

# Each sweep holds a lock while they share one query.
_SWEEPS_AT_ONCE = 100


def needs_extraction(folder: SweepFolder, rubric: Rubric) -> bool:
    """Whether the rubric reads facts that the sweep lacks, since an earlier release or plugin made it."""
    kind, version = rubric.of, folder.extractor_version(rubric.of)
    if version < rubric.extractor_version:
        if not all(folder.files(table.name) for table in kind.extractor(set()).tables):
            raise UsageError(
                f"{rubric.id} needs facts that sweep {folder.name} lacks, and this copy has no bodies to make them "
                f"from; give --rubric {newest_rubric_for(kind.name, version).id}, or use a whole copy."
            )
        return True
    if not (kind.probe_versions and folder.files(BODIES.name)):
        return False
    read = kind.plugin_groups.intersection(chain(*compile_rubric(rubric).sources.values()))
    return any(read & kind.outdated_groups(folder.facts(scans.group)) for scans in folder.scan_files(kind))


def rescore(
    store: Store,
    rubric: Rubric,
    sweep: str | None = None,
    *,
    extract_again: bool = False,
    workers: int = 1,
    stage: Stage = no_progress,
) -> tuple[list[str], list[str]]:
    """Scores one sweep, or all. Returns the folders scored, and those passed over since another command has them.

    A single scan that is in a pack is scored with the rest of that pack. `workers` processes make any new facts.
    """
    with without_packing(store):
        return _rescore(store, rubric, sweep, extract_again, workers, stage)


def _rescore(
    store: Store, rubric: Rubric, sweep: str | None, extract_again: bool, workers: int, stage: Stage
) -> tuple[list[str], list[str]]:
    kind = rubric.of
    if not (folders := [each for each in ([store.holder(sweep)] if sweep else store.sweeps()) if each.scans(kind)]):
        place = f"Sweep {sweep}" if sweep else "The store"
        raise UsageError(f"{place} has no scan of a {rubric.kind} for {rubric.id} to score; run a sweep first.")
    store.check_rubric_name(rubric)
    total = sum(folder.scans(kind) for folder in folders)
    outdated = {each for each in folders if extract_again or needs_extraction(each, rubric)}
    extracted = (stage if outdated else no_progress)("Extracting", 0, sum(folder.scans(kind) for folder in outdated))
    scored = stage(f"Scoring {rubric.id}", 0, total)
    done = []
    try:
        for start in range(0, len(folders), _SWEEPS_AT_ONCE):
            with ExitStack() as locks:
                held = []
                for folder in folders[start : start + _SWEEPS_AT_ONCE]:
                    with suppress(*(() if sweep else (SweepInUseError,))):
                        locks.enter_context(folder.running())
                        held.append(folder)
                for folder in held:
                    if folder in outdated:
                        reextract(folder, kind, extracted, everything=extract_again, workers=workers)
                score_sweeps(store, held, rubric, scored, same_facts=not extract_again)
                done += held
    finally:
        # The views move to the new files before the old ones go.
        write_warehouse(store)
        for folder in done:
            with suppress(SweepInUseError), folder.running():
                folder.discard_uncommitted()
    return [folder.name for folder in done], [folder.name for folder in folders if folder not in done]
