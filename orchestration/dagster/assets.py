"""The assets around the crawl. Each sweep is a partition, and the store is all that passes between them."""

from collections.abc import Iterator
from time import monotonic

import dagster as dg

from orchestration.dagster.checks import (
    ACCOUNTED_FOR,
    NOTHING_LEFT,
    STEADY_COVERAGE,
    check_accounted_for,
    check_nothing_left,
    check_steady_coverage,
    require_accounted_for,
)
from orchestration.dagster.figures import first_summary, listing_figures, rate, score_figures, size_figures
from orchestration.dagster.observations import observations
from orchestration.dagster.project import SWEEPS, Project
from orchestration.replay import rescore, update_facts
from orchestration.steps import begin_sweep, compact_sweep, finish_sweep, score_sweep, unscanned
from pipelines.reextraction import reextract
from warehouse.analysis.summary import summarise_sweep
from warehouse.rubric.loading import load_rubric
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES
from warehouse.store.views import write_warehouse

Context = dg.AssetExecutionContext
Result = dg.MaterializeResult[None]


@dg.asset(partitions_def=SWEEPS)
def target_list(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The schedule's list, read and planned into shards."""
    with project.holding(context.partition_key, is_planned=False) as folder:
        begin_sweep(
            project.store, folder, project.schedule(folder.name).request(project.network, project.store, folder)
        )
        return dg.MaterializeResult(metadata=listing_figures(folder.description()))


@dg.asset(partitions_def=SWEEPS, deps=[observations], check_specs=[ACCOUNTED_FOR, NOTHING_LEFT])
def facts(context: Context, project: dg.ResourceParam[Project]) -> Iterator[Result]:
    """Typed measurements. A shard writes them with its observations; an upgrade in mid-sweep has them made again."""
    with project.holding(context.partition_key) as folder:
        if len(_extractor_versions(folder)) > 1:
            reextract(folder, lambda _: None)
        update_facts(folder, project.schedule(folder.name).rubrics(folder.kind.name))
        figures = {
            "rows": folder.scans,
            "columns": len(folder.kind.facts.columns),
            "extractor_version": max(_extractor_versions(folder), default=0),
        }
        checks = [check_accounted_for(folder), check_nothing_left(project, folder)]
    yield dg.MaterializeResult(metadata=figures, check_results=checks)


def _extractor_versions(folder: SweepFolder) -> set[int]:
    return {folder.facts(scans.group).extractor_version or 0 for scans in folder.files(SCAN_ATTEMPTS.name)}


@dg.asset(partitions_def=SWEEPS, deps=[facts], check_specs=[STEADY_COVERAGE])
def scores(context: Context, project: dg.ResourceParam[Project]) -> Iterator[Result]:
    """Each scan under the schedule's rubrics."""
    with project.holding(context.partition_key) as folder:
        require_accounted_for(folder)
        started = monotonic()
        rubrics = project.schedule(folder.name).rubrics(folder.kind.name)
        score_sweep(project.store, folder, rubrics)
    speed = {"scans_per_second": rate(folder.scans, monotonic() - started)}
    summary = summarise_sweep(project.store, folder.name, rubrics[0].id)
    yield dg.MaterializeResult(
        metadata=score_figures(summary) | speed, check_results=[check_steady_coverage(project, summary)]
    )


@dg.asset(partitions_def=SWEEPS, deps=[scores])
def compacted_sweep(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The sweep in a few large files, published in warehouse.duckdb."""
    with project.holding(context.partition_key) as folder:
        require_accounted_for(folder)
        if not any(folder.whole_scores(str(file.rubric_hash)) for file in folder.files(SCORES.name)):
            raise dg.Failure(f"{folder.name} has scans without scores; run the whole sweep again to score them.")
        summary = first_summary(project.store, folder)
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
    from warehouse.analysis.report.writing import write_report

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
    require_accounted_for(project.store.sweep(context.partition_key))
    rubric = load_rubric(config.rubric)
    rescore(project.store, rubric, context.partition_key)
    return dg.MaterializeResult(
        metadata=score_figures(summarise_sweep(project.store, context.partition_key, rubric.id))
    )


SWEEP_ASSETS = [target_list, observations, facts, scores, compacted_sweep, report]
