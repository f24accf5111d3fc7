"""A verdict's findings, or a record's fixes, as a SARIF 2.1.0 log."""

from importlib.metadata import version
from urllib.parse import quote

from warehouse.records.record import fixes
from warehouse.rubric.model import Check, Rubric
from warehouse.verdicts.checklist import Json
from warehouse.verdicts.issuing import Assessed, message

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"CRITICAL": "error", "HIGH": "error", "MEDIUM": "warning", "LOW": "note", "INFO": "note"}


def sarif_log(assessed: Assessed, rubric: Rubric) -> Json:
    """A check that was not measured is a notification, so that it reads neither as a finding nor as clean."""
    # No finding has a line of source, yet viewers want a file. The purl, less its scheme, is a relative URI.
    location = {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(assessed.name.removeprefix("pkg:").partition("?")[0], safe="/@%+")}
        },
        "logicalLocations": [{"fullyQualifiedName": assessed.name, "kind": "package"}],
    }
    results = [
        {
            "ruleId": each.check_id,
            "level": LEVELS[assessed.severity(each)],
            "message": plain_message(each.message),
            "locations": [location],
            "properties": {"severity": assessed.severity(each), "reason": each.cause, "blocks": assessed.blocks(each)},
        }
        for each in assessed.found
    ]
    notifications = [
        {
            "associatedRule": {"id": each.check_id},
            "level": "warning",
            "message": plain_message(each.reason),
            "properties": {"reason": each.gap, "gapOwner": each.owner},
        }
        for each in assessed.unobserved
    ]
    return log_of(_rules(rubric), results, notifications)


def record_sarif_log(record: Json, rubric: Rubric) -> Json:
    """Builds the log for a kind that has no verdict. If the target has no score, the run is marked as unsuccessful."""
    subject = rubric.of.subject_of(record)
    location = {
        "physicalLocation": {"artifactLocation": {"uri": quote(subject.split()[0].rpartition("://")[2], safe="/%")}},
        "logicalLocations": [{"fullyQualifiedName": subject, "kind": "resource"}],
    }
    results = [
        {
            "ruleId": check["id"],
            "level": _level_of_fix(check, rubric),
            "message": plain_message(f"{check['detail']} {check['fix'] or ''}".rstrip()),
            "locations": [location],
            "partialFingerprints": {"targetAndCheck/v1": f"{subject} {check['id']}"},
            "properties": {"reason": check["reason"], "gain": round(check["gain"], 3)}
            | {name: check[name] for name in ("snippet", "snippetUse") if check.get(name)},
        }
        for check in fixes(record)
    ]
    notifications = [
        {
            "associatedRule": {"id": check["id"]},
            "level": "warning",
            "message": plain_message(check["detail"]),
            "properties": {"reason": check["reason"], "gapOwner": check["gapOwner"]},
        }
        for check in record["checks"]
        if check["naReason"] in ("not_measured", "not_collected")
    ]
    if record["score"] is None:
        note = record["blockedNote"] or "No check of the rubric counts for it."
        notifications = [
            {"level": "error", "message": plain_message(note), "properties": {"reason": record["blockedReason"]}}
        ]
    return log_of(_rules(rubric), results, notifications, succeeded=record["score"] is not None)


def _level_of_fix(check: Json, rubric: Rubric) -> str:
    """A failure in the heaviest tier is an error, and anything in the lightest tier is a note."""
    weight, weights = rubric.tiers[check["tier"]], rubric.tiers.values()
    if weight == max(weights):
        return "error" if check["status"] == "fail" else "warning"
    return "note" if weight == min(weights) else "warning"


def _rules(rubric: Rubric) -> list[Json]:
    return [check_rule(name, check) for name, check in rubric.checks.items()]


def log_of(rules: list[Json], results: list[Json], notifications: list[Json], *, succeeded: bool = True) -> Json:
    run = {
        "tool": {"driver": {"name": "Sweepmark", "version": version("sweepmark"), "rules": rules}},
        "invocations": [{"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def check_rule(name: str, check: Check) -> Json:
    return {
        "id": name,
        "shortDescription": {"text": check.rationale},
        "fullDescription": {"text": check.observes},
        "help": {"text": check.fix},
    }


def plain_message(text: str) -> Json:
    """Escapes a target's text, since SARIF reads {0} as a placeholder and [a](b) as a link even in plain text."""
    escapes = {"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": r"\\"}
    return {"text": message(text).translate(str.maketrans(escapes))}
