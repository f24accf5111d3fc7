"""A sweep from plan to scores. Every step can be run again after a crash."""

import secrets
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from orchestration.planning import MAX_ANONYMOUS_HOSTS, SweepRequest, plan_sweep
from orchestration.progress import Stage, no_progress
from orchestration.shards import scan_shards
from orchestration.workers import scan_in_processes
from warehouse.compaction import compact
from warehouse.errors import UsageError
from warehouse.records import latest_scan, make_record, reusable_scan
from warehouse.scoring import score_sweeps
from warehouse.store import Store
from warehouse.sweep_folder import SweepFolder
from warehouse.views import write_warehouse


def scan_one(store: Store, request: SweepRequest, *, fresh: bool) -> tuple[dict[str, Any], bool]:
    """The record of a request's one target, and whether a stored scan was reused. A new scan is a sweep of its own."""
    target_id = request.listing.targets["target_id"][0].as_py()
    reused = None if fresh else reusable_scan(store, target_id, request.profile)
    if (scan := reused) is None:
        name = f"scan-{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
        run_sweep(store, name, request)
        scan = latest_scan(store, target_id, sweep=name)
        assert scan
    return make_record(store, scan, request.rubrics[0]), reused is not None


def require_contact(request: SweepRequest) -> None:
    if request.lacks_contact:
        raise UsageError(
            f"A sweep of over {MAX_ANONYMOUS_HOSTS} public hosts must say who runs it; "
            "add --contact with a URL or an e-mail address."
        )


def run_sweep(store: Store, name: str, request: SweepRequest, workers: int = 1, stage: Stage = no_progress) -> None:
    require_contact(request)
    folder = store.folder(name)
    with folder.running():
        for rubric in request.rubrics:
            store.keep_rubric(rubric)
        folder.discard_uncommitted()
        plan_sweep(folder, request)
        try:
            _scan(store, folder, request, workers, stage)
            _finish(store, folder, request, stage)
        except BaseException:
            # Shows what was committed. On a full disk, the first error is the one to report.
            with suppress(Exception):
                folder.discard_uncommitted()
                write_warehouse(store)
            raise
        # The views move to the merged files before the old ones go.
        write_warehouse(store)
        folder.discard_uncommitted()


def _scanned(folder: SweepFolder) -> int:
    folder.refresh()
    return folder.scans


def _scan(store: Store, folder: SweepFolder, request: SweepRequest, workers: int, stage: Stage) -> None:
    description = folder.description()
    planned, shards = description["planned"], description["shards"]
    if _scanned(folder) == planned:
        return
    advance = stage("Scanning", _scanned(folder), planned)
    if (workers := min(workers, shards)) == 1:
        scan_shards(folder, range(shards), request.network, lambda: advance(1))
    else:
        scan_in_processes(store, folder.name, shards, request.network, lambda: advance(1), workers)
    if _scanned(folder) != planned:
        raise UsageError(f"Sweep {folder.name} ended with targets unscanned; run the command again to resume.")


def _finish(store: Store, folder: SweepFolder, request: SweepRequest, stage: Stage) -> None:
    description = folder.description()
    with folder.writing():
        compact(folder)
    for rubric in request.rubrics:
        if not folder.whole_scores(rubric.content_hash):
            score_sweeps(store, [folder], rubric, stage(f"Scoring {rubric.id}", 0, description["planned"]))
    if description["finished_at"] is None:
        with folder.writing():
            folder.describe(description | {"finished_at": datetime.now(UTC)})
