"""The steps of a sweep: plan, crawl, retry, extract, score, compact. Each can be run again after a crash.

The command line and the service call `run_sweep`. Dagster's assets call the same functions in the same order.
"""

from contextlib import suppress
from datetime import UTC, datetime

from crawler.engine.settings import NetworkSettings
from orchestration.planning import MAX_ANONYMOUS_HOSTS, SweepRequest, plan_sweep, reopen_sweep
from orchestration.progress import Advance, Stage, no_progress
from orchestration.replay import needs_extraction
from orchestration.retrying import Retry, gentler, next_retry, second_pass
from orchestration.shards import scan_shards
from orchestration.site.rendering import render_sweep, require_browser, unrendered
from orchestration.workers import scan_in_processes
from pipelines.reextraction import reextract
from warehouse.errors import UsageError
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import score_sweeps
from warehouse.store.compaction import compact
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCORES
from warehouse.store.views import write_warehouse


def require_contact(request: SweepRequest) -> None:
    if request.lacks_contact:
        raise UsageError(
            f"A sweep of over {MAX_ANONYMOUS_HOSTS} public hosts must say who runs it; "
            "add --contact with a URL or an e-mail address."
        )


def run_sweep(
    store: Store,
    name: str,
    request: SweepRequest,
    workers: int = 1,
    stage: Stage = no_progress,
    *,
    retry_unmeasured: bool = False,
    render: bool = False,
    publish: bool = True,
) -> None:
    """Without `publish`, the caller rewrites warehouse.duckdb, which it can then do once for many new sweeps."""
    if render:
        require_browser(request.listing.kinds)
    folder = store.folder(name)
    with folder.running():
        begin_sweep(store, folder, request)
        try:
            if missing := unscanned(folder):
                planned = folder.description()["planned"]
                _scan(store, folder, request.network, workers, stage("Scanning", planned - missing, planned))
            if unscanned(folder):
                raise UsageError(f"Sweep {name} ended with targets unscanned; run the command again to resume.")
            if retry := plan_retry(folder, request.rubrics, stage, on_request=retry_unmeasured):
                gentle = gentler(request.network)
                if retry_unmeasured:
                    reopen_sweep(folder, gentle)
                _scan(store, folder, gentle, workers, stage("Retrying", 0, len(retry.read_before)), retry)
            if render and (due := unrendered(folder)):
                render_sweep(folder, request.network, stage("Rendering", 0, due), workers=workers)
            extract_facts(folder, request.rubrics, stage)
            score_sweep(store, folder, request.rubrics, stage)
            finish_sweep(store, folder, publish=publish)
        except BaseException:
            # Publish what was committed. On a full disk, the first error is the one to report.
            with suppress(Exception):
                folder.discard_uncommitted()
                write_warehouse(store)
            raise


def begin_sweep(store: Store, folder: SweepFolder, request: SweepRequest) -> None:
    """Plans the sweep, or checks that the request is the one that it was planned for."""
    require_contact(request)
    for rubric in request.rubrics:
        store.keep_rubric(rubric)
    for kind in request.listing.kinds:
        store.declare(kind)
    folder.discard_uncommitted()
    plan_sweep(folder, request)


def unscanned(folder: SweepFolder) -> int:
    """No target is retried before all have been tried once, so the count of attempts gives the count of targets."""
    folder.refresh()
    return max(0, int(folder.description()["planned"]) - folder.scans())


def _scan(
    store: Store,
    folder: SweepFolder,
    network: NetworkSettings,
    workers: int,
    advance: Advance,
    retry: Retry | None = None,
) -> None:
    shards = folder.description()["shards"]
    if (workers := min(workers, shards)) == 1:
        scan_shards(folder, range(shards), network, lambda: advance(1), retry=retry)
    else:
        scan_in_processes(store, folder.name, shards, network, lambda: advance(1), workers, retry)


def plan_retry(
    folder: SweepFolder, rubrics: list[Rubric], stage: Stage = no_progress, *, on_request: bool = False
) -> Retry | None:
    """The targets to try again. Their attempts are compared by their facts, so those are brought up to date first."""
    extract_facts(folder, rubrics, stage)
    if on_request:
        return next_retry(folder)
    return None if folder.description()["finished_at"] else second_pass(folder)


def extract_facts(folder: SweepFolder, rubrics: list[Rubric], stage: Stage = no_progress) -> None:
    """A scan makes its own facts. They are made again after an upgrade in mid-sweep, or for a newer rubric."""
    folder.refresh()
    for kind in folder.kinds:
        versions = {folder.facts(scans.group).extractor_version for scans in folder.scan_files(kind)}
        if len(versions) > 1 or any(needs_extraction(folder, rubric) for rubric in rubrics if rubric.of is kind):
            reextract(folder, kind, stage("Extracting", 0, folder.scans(kind)))


def score_sweep(store: Store, folder: SweepFolder, rubrics: list[Rubric], stage: Stage = no_progress) -> None:
    """Scores under these rubrics, and again under any other whose scores were made before the last scans."""
    folder.refresh()
    earlier = {rubric.id: rubric for rubric in store.newest_rubrics(folder.files(SCORES.name))}
    for rubric in (earlier | {rubric.id: rubric for rubric in rubrics}).values():
        if not folder.whole_scores(rubric):
            score_sweeps(store, [folder], rubric, stage(f"Scoring {rubric.id}", 0, folder.planned(rubric.of)))


def finish_sweep(store: Store, folder: SweepFolder, *, publish: bool = True) -> None:
    """Merges the sweep's files and publishes them. A sweep that lacks scans stays unfinished, and can be resumed."""
    with folder.writing():
        is_whole = not unscanned(folder)
        compact(folder)
        if is_whole and (description := folder.description())["finished_at"] is None:
            folder.describe(description | {"finished_at": datetime.now(UTC), "held_back": None})
    if publish:
        # The views move to the merged files before the old ones go.
        write_warehouse(store)
    folder.discard_uncommitted()
