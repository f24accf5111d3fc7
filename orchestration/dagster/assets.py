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
from orchestration.replay import rescore
from orchestration.steps import begin_sweep, extract_facts, finish_sweep, score_sweep
from warehouse.analysis.summary import summarise_sweep
from warehouse.rubric.loading import load_rubric
from warehouse.store.tables import SCORES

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
        extract_facts(folder, project.rubrics(folder))
        figures = {
            "rows": folder.scans(),
            "columns": sum(len(kind.facts.columns) for kind in folder.kinds),
            "extractor_version": max(map(folder.extractor_version, folder.scanned_kinds), default=0),
        }
        checks = [check_accounted_for(folder), check_nothing_left(project, folder)]
    yield dg.MaterializeResult(metadata=figures, check_results=checks)


@dg.asset(partitions_def=SWEEPS, deps=[facts], check_specs=[STEADY_COVERAGE])
def scores(context: Context, project: dg.ResourceParam[Project]) -> Iterator[Result]:
    """Each scan under the schedule's rubrics."""
    with project.holding(context.partition_key) as folder:
        require_accounted_for(folder)
        started = monotonic()
        rubrics = project.rubrics(folder)
        score_sweep(project.store, folder, rubrics)
    speed = {"scans_per_second": rate(folder.scans(), monotonic() - started)}
    summary = summarise_sweep(project.store, folder.name, rubrics[0])
    yield dg.MaterializeResult(
        metadata=score_figures(summary) | speed, check_results=[check_steady_coverage(project, summary)]
    )


@dg.asset(partitions_def=SWEEPS, deps=[scores])
def compacted_sweep(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The sweep in a few large files, published in warehouse.duckdb."""
    with project.holding(context.partition_key) as folder:
        require_accounted_for(folder)
        scored = {
            each.of for each in project.store.newest_rubrics(folder.files(SCORES.name)) if folder.whole_scores(each)
        }
        if not scored.issuperset(folder.scanned_kinds):
            raise dg.Failure(f"{folder.name} has scans without scores; run the whole sweep again to score them.")
        summary = first_summary(project.store, folder)
        finish_sweep(project.store, folder)
        return dg.MaterializeResult(metadata=score_figures(summary) | size_figures(folder))


@dg.asset(partitions_def=SWEEPS, deps=[compacted_sweep])
def report(context: Context, project: dg.ResourceParam[Project]) -> Result:
    """The ceiling report, in the store's reports folder."""
    from warehouse.analysis.report.writing import write_report

    sweep, storage = context.partition_key, project.store.storage
    with storage.publishing(f"reports/{sweep}") as folder:
        page = write_report(project.store, folder, sweep=sweep)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(storage.place(f"reports/{sweep}/{page.name}"))})


class Replay(dg.Config):
    rubric: str
    """A rubric's name or file."""
    content_hash: str | None = None
    """Names the store's copy of that file, for a worker that does not have the file."""


# A sweep takes one replay at a time, so another waits its turn.
@dg.asset(partitions_def=SWEEPS, deps=[compacted_sweep], retry_policy=dg.RetryPolicy(5, 20, dg.Backoff.EXPONENTIAL))
def replayed_scores(context: Context, project: dg.ResourceParam[Project], config: Replay) -> Result:
    """A stored sweep under another rubric."""
    require_accounted_for(project.store.sweep(context.partition_key))
    rubric = project.store.rubric(config.content_hash) if config.content_hash else load_rubric(config.rubric)
    rescore(project.store, rubric, context.partition_key)
    return dg.MaterializeResult(metadata=score_figures(summarise_sweep(project.store, context.partition_key, rubric)))


SWEEP_ASSETS = [target_list, observations, facts, scores, compacted_sweep, report]
