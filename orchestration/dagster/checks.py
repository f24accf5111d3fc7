"""What must hold of a sweep before it is published."""

import dagster as dg

from orchestration.dagster.figures import accounted_for, first_summary, not_measured_share
from orchestration.dagster.project import Project
from warehouse.summary import Summary

LEAST_ACCOUNTED_PERCENT = 99
MOST_RISE_POINTS = 5

ACCOUNTED_FOR = dg.AssetCheckSpec(
    "accounted_for",
    asset="scores",
    blocking=True,
    description=f"At least {LEAST_ACCOUNTED_PERCENT}% of the planned targets are scored, excluded or not measured.",
)
STEADY_COVERAGE = dg.AssetCheckSpec(
    "steady_coverage",
    asset="scores",
    description=f"The not-measured share is at most {MOST_RISE_POINTS} points above that of the schedule's last sweep.",
)


def check_accounted_for(summary: Summary) -> dg.AssetCheckResult:
    accounted, planned = accounted_for(summary), summary.sweep["planned"]
    return dg.AssetCheckResult(
        check_name=ACCOUNTED_FOR.name,
        passed=100 * accounted >= LEAST_ACCOUNTED_PERCENT * planned,
        metadata={"accounted_for": accounted, "planned": planned},
    )


def check_steady_coverage(project: Project, summary: Summary) -> dg.AssetCheckResult:
    schedule = project.settings.schedule_of(summary.sweep["sweep"])
    earlier = [
        folder
        for folder in project.finished_sweeps()
        if project.settings.schedule_of(folder.name) == schedule
        and folder.description()["started_at"] < summary.sweep["started_at"]
    ]
    share = not_measured_share(summary)
    before = not_measured_share(first_summary(project.store, earlier[-1])) if earlier else share
    return dg.AssetCheckResult(
        check_name=STEADY_COVERAGE.name,
        passed=round(100 * (share - before), 6) <= MOST_RISE_POINTS,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"not_measured_share": share}
        | ({"compared_with": earlier[-1].name, "its_not_measured_share": before} if earlier else {}),
    )
