"""What starts a run: the schedules, and a sensor on rubric files. Another sensor lists the sweeps made by hand."""

import dagster as dg

from orchestration.dagster.assets import SWEEP_ASSETS, Replay, compacted_sweep, replayed_scores
from orchestration.dagster.figures import first_summary, score_figures, size_figures
from orchestration.dagster.project import SWEEPS, Project
from orchestration.dagster.settings import Schedule
from warehouse.errors import UsageError
from warehouse.rubric.loading import load_rubric

# Dagster gives a tick 60 s.
_SWEEPS_PER_TICK = 10

SWEEP_JOB = dg.define_asset_job(
    "sweep",
    SWEEP_ASSETS,
    description="Sweeps a schedule's list, or resumes the sweep.",
    # A step does only what is left to do, and the shards that were given up count as successes.
    # Unlike run_tags, these also reach a run that is launched through the API.
    tags={"dagster/retry_strategy": "ALL_STEPS"},
)
REPLAY_JOB = dg.define_asset_job("replay", [replayed_scores], description="Scores a stored sweep under a rubric.")


def sweep_schedule(name: str, schedule: Schedule) -> dg.ScheduleDefinition:
    def start(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        sweep = f"{name}-{schedule.stamp(context.scheduled_execution_time)}"
        context.instance.add_dynamic_partitions(str(SWEEPS.name), [sweep])
        return dg.RunRequest(run_key=sweep, partition_key=sweep)

    return dg.ScheduleDefinition(
        # The prefix keeps it apart from the sensors, and from the names that Dagster reserves.
        f"sweep_{name.replace('-', '_')}",
        job=SWEEP_JOB,
        cron_schedule=schedule.cron,
        execution_timezone=schedule.timezone,
        execution_fn=start,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


@dg.sensor(job=REPLAY_JOB, default_status=dg.DefaultSensorStatus.RUNNING)
def rubric_files(context: dg.SensorEvaluationContext, project: dg.ResourceParam[Project]) -> dg.SensorResult:
    """Replays each file of the rubrics folder over the finished sweeps that lack scores under its content."""
    paths = [
        path
        for path in sorted(project.settings.dagster.rubrics.glob("[!.]*"))
        if path.suffix.lower() in (".yaml", ".yml")
    ]
    folders = project.finished_sweeps() if paths else []
    requests, faults = [], []
    for path in paths:
        try:
            project.store.check_rubric_name(rubric := load_rubric(str(path)))
        except UsageError as error:
            context.log.warning(str(error))
            faults.append(str(error))
            continue
        if due := [each for each in folders if each.scans(rubric.of) and not each.whole_scores(rubric)]:
            project.store.keep_rubric(rubric)
        replay = Replay(rubric=str(path.absolute()), content_hash=rubric.content_hash)
        requests += [
            dg.RunRequest(
                # With the time, a draft that is changed back is replayed too.
                run_key=f"{folder.name} {rubric.content_hash} {path.stat().st_mtime_ns}",
                partition_key=folder.name,
                run_config=dg.RunConfig({replayed_scores.op.name: replay}),
            )
            for folder in due
        ]
    if not requests:
        return dg.SensorResult(skip_reason=" ".join(faults) or "No sweep lacks scores under a rubric file.")
    sweeps = sorted({str(request.partition_key) for request in requests})
    return dg.SensorResult(requests, dynamic_partitions_requests=[SWEEPS.build_add_request(sweeps)])


@dg.sensor(default_status=dg.DefaultSensorStatus.RUNNING)
def stored_sweeps(context: dg.SensorEvaluationContext, project: dg.ResourceParam[Project]) -> dg.SensorResult:
    """Shows the sweeps that the command line made, with their funnels."""
    shown = context.instance.get_materialized_partitions(compacted_sweep.key)
    new = [folder for folder in project.finished_sweeps() if folder.name not in shown][:_SWEEPS_PER_TICK]
    context.instance.add_dynamic_partitions(str(SWEEPS.name), [folder.name for folder in new])
    return dg.SensorResult(
        asset_events=[
            dg.AssetMaterialization(
                compacted_sweep.key,
                partition=folder.name,
                metadata=score_figures(first_summary(project.store, folder)) | size_figures(folder),
            )
            for folder in new
        ]
    )
