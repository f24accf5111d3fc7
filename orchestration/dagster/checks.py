"""What must hold of a sweep before it is published."""

import dagster as dg

from orchestration.dagster.figures import first_summary
from orchestration.dagster.project import Project
from orchestration.site.rendering import unrendered
from orchestration.steps import unscanned
from warehouse.analysis.summary import Summary
from warehouse.store.sweep_folder import SweepFolder

LEAST_ACCOUNTED_PERCENT = 99
MOST_RISE_POINTS = 5

ACCOUNTED_FOR = dg.AssetCheckSpec(
    "accounted_for",
    # Before scoring, since the views show whatever has scores.
    asset="facts",
    blocking=True,
    description=f"At least {LEAST_ACCOUNTED_PERCENT}% of the planned targets have a scan, whatever became of it.",
)
NOTHING_LEFT = dg.AssetCheckSpec(
    "nothing_left", asset="facts", description="No shard was given up with targets left to scan, retry or render."
)
STEADY_COVERAGE = dg.AssetCheckSpec(
    "steady_coverage",
    asset="scores",
    description=f"The not-measured share is at most {MOST_RISE_POINTS} points above that of the schedule's last sweep.",
)


def check_accounted_for(folder: SweepFolder) -> dg.AssetCheckResult:
    """Also notes in the store whether the sweep is held back, so that a rescoring does not publish it."""
    planned = folder.description()["planned"]
    accounted = planned - unscanned(folder)
    passed = 100 * accounted >= LEAST_ACCOUNTED_PERCENT * planned
    if passed == folder.is_held_back:
        with folder.writing():
            folder.describe(folder.description() | {"held_back": None if passed else True})
    return dg.AssetCheckResult(
        check_name=ACCOUNTED_FOR.name, passed=passed, metadata={"accounted_for": accounted, "planned": planned}
    )


def require_accounted_for(folder: SweepFolder) -> None:
    """Dagster enforces a blocking check only within a run, and an asset can be launched alone."""
    if not check_accounted_for(folder).passed:
        raise dg.Failure(
            f"Too little of {folder.name} is accounted for; run the whole sweep again to resume it.",
            allow_retries=False,
        )


def check_nothing_left(project: Project, folder: SweepFolder) -> dg.AssetCheckResult:
    retry = project.due_retry(folder)
    left = {
        "unscanned": unscanned(folder),
        "unretried": len(retry.read_before) if retry else 0,
        "unrendered": unrendered(folder) if project.schedule(folder.name).render else 0,
    }
    return dg.AssetCheckResult(
        check_name=NOTHING_LEFT.name, passed=not any(left.values()), severity=dg.AssetCheckSeverity.WARN, metadata=left
    )


def check_steady_coverage(project: Project, summary: Summary) -> dg.AssetCheckResult:
    schedule = project.settings.schedule_of(summary.sweep["sweep"])
    earlier = [
        folder
        for folder in project.finished_sweeps()
        if project.settings.schedule_of(folder.name) == schedule
        and folder.description()["started_at"] < summary.sweep["started_at"]
    ]
    share = summary.unmeasured_share
    before = first_summary(project.store, earlier[-1]).unmeasured_share if earlier else share
    return dg.AssetCheckResult(
        check_name=STEADY_COVERAGE.name,
        passed=round(100 * (share - before), 6) <= MOST_RISE_POINTS,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"not_measured_share": share}
        | ({"compared_with": earlier[-1].name, "its_not_measured_share": before} if earlier else {}),
    )
