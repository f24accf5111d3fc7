"""Puts the assets and their triggers together for one store."""

import dagster as dg

from orchestration.dagster.assets import SWEEP_ASSETS, replayed_scores
from orchestration.dagster.outputs import StepOutputs
from orchestration.dagster.project import Project
from orchestration.dagster.triggers import REPLAY_JOB, SWEEP_JOB, rubric_files, stored_sweeps, sweep_schedule


def build_definitions(project: Project) -> dg.Definitions:
    deployment = project.settings.dagster
    if deployment.broker:
        from orchestration.dagster.celery_workers import executor

        chosen = executor(deployment)
    else:
        chosen = dg.multiprocess_executor.configured({"max_concurrent": deployment.workers})
    return dg.Definitions(
        assets=[*SWEEP_ASSETS, replayed_scores],
        jobs=[SWEEP_JOB, REPLAY_JOB],
        schedules=[sweep_schedule(name, each) for name, each in project.settings.schedule.items() if each.cron],
        sensors=[rubric_files, stored_sweeps],
        resources={
            "project": dg.ResourceDefinition.hardcoded_resource(project),
            "io_manager": StepOutputs(project.store.storage),
        },
        executor=chosen,
    )
