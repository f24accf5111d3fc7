"""Replays a rubric over stored sweeps. Nothing here touches the network or reads a clock."""

from contextlib import ExitStack, suppress

from orchestration.progress import Stage, no_progress
from pipelines.reextraction import reextract
from warehouse.errors import UsageError
from warehouse.rubric.model import Rubric
from warehouse.scoring import score_sweeps
from warehouse.store import Store
from warehouse.sweep_folder import SweepInUseError
from warehouse.views import write_warehouse

# Each holds a lock while they share one query.
_SWEEPS_AT_ONCE = 100


def rescore(
    store: Store, rubric: Rubric, sweep: str | None = None, *, extract_again: bool = False, stage: Stage = no_progress
) -> tuple[list[str], list[str]]:
    """Scores one sweep, or all. Returns those scored, and those passed over since another command has them."""
    folders = [folder for folder in ([store.sweep(sweep)] if sweep else store.sweeps()) if folder.scans]
    if not (folders := [folder for folder in folders if folder.kind.name == rubric.kind]):
        place = f"Sweep {sweep}" if sweep else "The store"
        raise UsageError(f"{place} has no scan of a {rubric.kind} for {rubric.id} to score; run a sweep first.")
    store.check_rubric_name(rubric)
    total = sum(folder.scans for folder in folders)
    extracted = stage("Extracting", 0, total) if extract_again else None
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
                if extracted:
                    for folder in held:
                        reextract(folder, extracted)
                score_sweeps(store, held, rubric, scored)
                done += held
    finally:
        # The views move to the new files before the old ones go.
        write_warehouse(store)
        for folder in done:
            with suppress(SweepInUseError), folder.running():
                folder.discard_uncommitted()
    return [folder.name for folder in done], [folder.name for folder in folders if folder not in done]
