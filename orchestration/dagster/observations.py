"""The asset that crawls: one step for each shard, retried when it fails."""

from collections.abc import Iterator
from contextlib import ExitStack
from time import time
from typing import Any

import dagster as dg

from orchestration.dagster.figures import rate
from orchestration.dagster.project import SHARD_POOL, SWEEPS, Project
from orchestration.planning import TARGETS_PER_SHARD
from orchestration.rendering import render_sweep, unrendered
from orchestration.shards import scan_shards
from orchestration.sweeping import unscanned
from warehouse.files import locked
from warehouse.tables import REQUESTS

SHARD_TRIES = 5
FIRST_RETRY_SECONDS = 30


@dg.op(ins={"target_list": dg.In(dg.Nothing)}, out=dg.DynamicOut())
def deal_shards(
    context: dg.OpExecutionContext, project: dg.ResourceParam[Project]
) -> Iterator[dg.DynamicOutput[list[int]]]:
    """The shards of a short list are small, and share steps."""
    sweep = project.store.sweep(context.partition_key).description()
    steps = min(sweep["shards"], max(project.settings.dagster.workers, -(-sweep["planned"] // TARGETS_PER_SHARD)))
    for first in range(steps):
        yield dg.DynamicOutput(list(range(first, sweep["shards"], steps)), mapping_key=str(first))


# The policy is for a step whose process dies on one machine.
@dg.op(pool=SHARD_POOL, retry_policy=dg.RetryPolicy(SHARD_TRIES))
def scan_shard(context: dg.OpExecutionContext, project: dg.ResourceParam[Project], shards: list[int]) -> dict[str, Any]:
    """A shard that keeps failing is given up, and the check on the scores decides whether the sweep can do without."""
    started, scans, tries = time(), 0, _tries(context)
    try:
        if tries > SHARD_TRIES:
            raise dg.Failure("Its worker died at the last try.")
        scans = _scan(project, context.partition_key, shards)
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


def _scan(project: Project, sweep: str, shards: list[int]) -> int:
    folder, workers = project.store.sweep(sweep), project.settings.dagster.workers
    scans: list[None] = []
    with folder.running(shared=True), ExitStack() as locks:
        # If a step is handed out again while it still runs, the second run waits and finds nothing left to do.
        for shard in shards:
            locks.enter_context(locked(project.store.root / "locks" / f"{sweep}.shard-{shard}"))
        scan_shards(folder, shards, project.network, lambda: scans.append(None), workers)
        if project.schedule(sweep).render:
            render_sweep(folder, project.network, lambda _: None, shards, workers)
    return len(scans)


@dg.op
def count_observations(
    context: dg.OpExecutionContext, project: dg.ResourceParam[Project], steps: list[dict[str, Any]]
) -> dg.Output[None]:
    folder = project.store.sweep(context.partition_key)
    seconds = time() - min(step["started"] for step in steps)
    return dg.Output(
        None,
        metadata={
            "scans": folder.scans,
            "unscanned": unscanned(folder),
            "scans_per_second": rate(sum(step["scans"] for step in steps), seconds),
            "requests": sum(file.rows for file in folder.files(REQUESTS.name)),
        }
        | ({"unrendered": unrendered(folder)} if project.schedule(folder.name).render else {}),
    )


@dg.graph_asset(partitions_def=SWEEPS, ins={"target_list": dg.AssetIn(dagster_type=dg.Nothing)})
def observations(target_list: None) -> Any:
    """What each target answered, crawled shard by shard."""
    return count_observations(deal_shards(target_list).map(scan_shard).collect())
