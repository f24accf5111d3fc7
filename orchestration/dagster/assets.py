"""The assets around the crawl. Each sweep is a partition, and the store is all that passes between them."""

from collections.abc import Iterator
from time import monotonic

import dagster as dg

from orchestration.dagster.checks import ACCOUNTED_FOR, STEADY_COVERAGE, check_accounted_for, check_steady_coverage
from orchestration.dagster.figures import first_summary, listing_figures, rate, score_figures, size_figures
from orchestration.dagster.observations import observations
from orchestration.dagster.project import SWEEPS, Project
from orchestration.replay import rescore
from orchestration.sweeping import begin_sweep, compact_sweep, finish_sweep, score_sweep, unscanned
from pipelines.reextraction import reextract
from warehouse.rubric.loading import load_rubric
from warehouse.summary import summarise_sweep
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import SCAN_ATTEMPTS
from warehouse.views import write_warehouse

Context = dg.AssetExecutionContext
Result = dg.MaterializeResult[None]


@dg.asset(partitions_def=SWEEPS)
def target_list(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The schedule's list, read and planned into shards."""
    folder = project.store.folder(context.partition_key)
    request = project.schedule(folder.name).request(project.network, folder)
    with folder.running():
        begin_sweep(project.store, folder, request)
    return dg.MaterializeResult(metadata=listing_figures(folder.description()))


@dg.asset(partitions_def=SWEEPS, deps=[observations])
def facts(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """Typed measurements. A shard writes them with its observations; an upgrade in mid-sweep has them made again."""
    with project.holding(context.partition_key) as folder:
        if len(_extractor_versions(folder)) > 1:
            reextract(folder, lambda _: None)
        figures = {"rows": folder.scans, "columns": len(folder.kind.facts.columns)}
        return dg.MaterializeResult(
            metadata=figures | {"extractor_version": max(_extractor_versions(folder), default=0)}
        )


def _extractor_versions(folder: SweepFolder) -> set[int]:
    return {folder.facts(scans.group).extractor_version or 0 for scans in folder.files(SCAN_ATTEMPTS.name)}


@dg.asset(partitions_def=SWEEPS, deps=[facts], check_specs=[ACCOUNTED_FOR, STEADY_COVERAGE])
def scores(context: Context, project: dg.ResourceParam[Project]) -> Iterator[Result | dg.AssetCheckResult]:
    """Each scan under the schedule's rubrics."""
    started = monotonic()
    with project.holding(context.partition_key) as folder:
        rubrics = project.schedule(folder.name).rubrics(folder.kind.name)
        score_sweep(project.store, folder, rubrics)
    speed = {"scans_per_second": rate(folder.scans, monotonic() - started)}
    summary = summarise_sweep(project.store, folder.name, rubrics[0].id)
    yield dg.MaterializeResult(metadata=score_figures(summary) | speed)
    yield check_steady_coverage(project, summary)
    yield check_accounted_for(summary)


@dg.asset(partitions_def=SWEEPS, deps=[scores])
def compacted_sweep(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The sweep in a few large files, published in warehouse.duckdb."""
    with project.holding(context.partition_key) as folder:
        # Dagster enforces a blocking check only within a run, and this asset can be launched alone.
        if not check_accounted_for(summary := first_summary(project.store, folder)).passed:
            raise dg.Failure(f"Too little of {folder.name} is accounted for; run the whole sweep again to resume it.")
        compact_sweep(folder)
        if unscanned(folder):
            # It stays unfinished, so that it can be resumed.
            write_warehouse(project.store)
            folder.discard_uncommitted()
        else:
            finish_sweep(project.store, folder)
        return dg.MaterializeResult(metadata=score_figures(summary) | size_figures(folder))


@dg.asset(partitions_def=SWEEPS, deps=[compacted_sweep])
def report(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The ceiling report, in the store's reports folder."""
    from warehouse.report.writing import write_report

    sweep = context.partition_key
    page = write_report(project.store, project.store.root / "reports" / sweep, sweep=sweep)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(page)})


class Replay(dg.Config):
    rubric: str
    """A rubric's name or file."""


# A sweep takes one replay at a time, so another waits its turn.
@dg.asset(partitions_def=SWEEPS, deps=[compacted_sweep], retry_policy=dg.RetryPolicy(5, 20, dg.Backoff.EXPONENTIAL))
def replayed_scores(context: Context, project: dg.ResourceParam[Project], config: Replay) -> Result:
    """A stored sweep under another rubric."""
    rubric = load_rubric(config.rubric)
    rescore(project.store, rubric, context.partition_key)
    return dg.MaterializeResult(
        metadata=score_figures(summarise_sweep(project.store, context.partition_key, rubric.id))
    )


SWEEP_ASSETS = [target_list, observations, facts, scores, compacted_sweep, report]
