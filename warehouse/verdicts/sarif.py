"""A server's findings as a SARIF 2.1.0 log."""

from importlib.metadata import version
from urllib.parse import quote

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
    return log_of([check_rule(name, check) for name, check in rubric.checks.items()], results, notifications)


def log_of(rules: list[Json], results: list[Json], notifications: list[Json]) -> Json:
    run = {
        "tool": {"driver": {"name": "Sweepmark", "version": version("sweepmark"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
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
    """Even in plain text, SARIF reads {0} as a placeholder and [a](b) as a link, and a package wrote some of this."""
    escapes = {"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": r"\\"}
    return {"text": message(text).translate(str.maketrans(escapes))}
