"""The asset that crawls: one step for each shard, retried when it fails."""

from collections.abc import Iterator
from contextlib import ExitStack
from time import time
from typing import Any, NamedTuple

import dagster as dg

from crawler.engine.settings import NetworkSettings
from orchestration.dagster.figures import rate
from orchestration.dagster.project import SHARD_POOL, SWEEPS, Project
from orchestration.listings import planned_listing
from orchestration.planning import TARGETS_PER_SHARD, SweepRequest, continue_sweep, reopen_sweep
from orchestration.retrying import gentler
from orchestration.shards import scan_shards
from orchestration.site.rendering import render_sweep, unrendered
from orchestration.steps import plan_retry, require_contact, unscanned
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import REQUESTS

SHARD_TRIES = 5
FIRST_RETRY_SECONDS = 30


class ShardBatch(NamedTuple):
    shards: list[int]
    is_retry: bool


@dg.op(ins={"target_list": dg.In(dg.Nothing)}, out=dg.DynamicOut())
def batch_shards(
    context: dg.OpExecutionContext, project: dg.ResourceParam[Project]
) -> Iterator[dg.DynamicOutput[ShardBatch]]:
    sweep = project.store.sweep(context.partition_key).description()
    yield from _batches(project, sweep["shards"], sweep["planned"], is_retry=False)


@dg.op(out=dg.DynamicOut())
def batch_retries(
    context: dg.OpExecutionContext, project: dg.ResourceParam[Project], steps: list[dict[str, Any]]
) -> Iterator[dg.DynamicOutput[ShardBatch]]:
    with project.holding(context.partition_key) as folder:
        if not project.may_retry(folder) or (retry := plan_retry(folder, project.rubrics(folder))) is None:
            return
        reopen_sweep(folder, gentler(project.network))
        shards = folder.description()["shards"]
    yield from _batches(project, shards, len(retry.read_before), is_retry=True)


def _batches(project: Project, shards: int, targets: int, *, is_retry: bool) -> Iterator[dg.DynamicOutput[ShardBatch]]:
    """The shards of a short list are small, and share steps."""
    steps = min(shards, max(project.settings.dagster.workers, -(-targets // TARGETS_PER_SHARD)))
    for first in range(steps):
        yield dg.DynamicOutput(ShardBatch(list(range(first, shards, steps)), is_retry), mapping_key=str(first))


# The policy is for a step whose process dies on one machine.
@dg.op(pool=SHARD_POOL, retry_policy=dg.RetryPolicy(SHARD_TRIES))
def scan_shard(context: dg.OpExecutionContext, project: dg.ResourceParam[Project], batch: ShardBatch) -> dict[str, Any]:
    """A shard that keeps failing is given up, and the checks on the facts decide whether the sweep can do without."""
    started, scans, tries = time(), 0, _tries(context)
    try:
        if tries > SHARD_TRIES:
            raise dg.Failure("Its worker died at the last try.")
        scans = _scan(project, context.partition_key, batch)
    except Exception as error:
        if tries < SHARD_TRIES:
            raise dg.RetryRequested(SHARD_TRIES, FIRST_RETRY_SECONDS * 2 ** (tries - 1)) from error
        context.log.error(f"Gave up after {SHARD_TRIES} tries: {error!r}")
    context.add_output_metadata({"scans": scans, "scans_per_second": rate(scans, time() - started)})
    return {"started": started, "scans": scans}


def _tries(context: dg.OpExecutionContext) -> int:
    """Dagster's own count misses the times that Celery handed the step out again."""
    starts = {dg.DagsterEventType.STEP_START, dg.DagsterEventType.STEP_RESTARTED}
    step = context.get_step_execution_context().step.key
    return sum(entry.step_key == step for entry in context.instance.all_logs(context.run.run_id, of_type=starts))


def _scan(project: Project, sweep: str, batch: ShardBatch) -> int:
    workers, shards = project.settings.dagster.workers, batch.shards
    network = gentler(project.network) if batch.is_retry else project.network
    scans: list[None] = []
    with project.holding(sweep, shared=True) as folder, ExitStack() as locks:
        # If a step is handed out again while it still runs, the second run waits and finds nothing left to do.
        for shard in shards:
            locks.enter_context(folder.storage.lease(f"{sweep}.shard-{shard}"))
        _hold_to_plan(project, folder, network)
        retry = project.due_retry(folder) if batch.is_retry else None
        scan_shards(folder, shards, network, lambda: scans.append(None), workers, retry)
        if project.schedule(sweep).render:
            render_sweep(folder, project.network, lambda _: None, shards, workers)
    return len(scans)


def _hold_to_plan(project: Project, folder: SweepFolder, network: NetworkSettings) -> None:
    """Each step reads sweepmark.toml again, so its settings are checked against the plan as in a resume."""
    if not network.contact:
        require_contact(SweepRequest(planned_listing(folder), [], network))
    with folder.storage.lease(f"{folder.name}.describe"):
        folder.refresh()
        continue_sweep(folder, network)


@dg.op
def count_observations(
    context: dg.OpExecutionContext,
    project: dg.ResourceParam[Project],
    steps: list[dict[str, Any]],
    retries: list[dict[str, Any]],
) -> dg.Output[None]:
    folder, steps = project.store.sweep(context.partition_key), steps + retries
    seconds = time() - min(step["started"] for step in steps)
    return dg.Output(
        None,
        metadata={
            "scans": folder.scans(),
            "unscanned": unscanned(folder),
            "scans_per_second": rate(sum(step["scans"] for step in steps), seconds),
            "requests": sum(file.rows for file in folder.files(REQUESTS.name)),
        }
        | ({"unrendered": unrendered(folder)} if project.schedule(folder.name).render else {}),
    )


@dg.graph_asset(partitions_def=SWEEPS, ins={"target_list": dg.AssetIn(dagster_type=dg.Nothing)})
def observations(target_list: None) -> Any:
    """What each target answered, crawled shard by shard."""
    steps = batch_shards(target_list).map(scan_shard).collect()
    return count_observations(steps, batch_retries(steps).map(scan_shard.alias("retry_shard")).collect())
