"""Prints one scan's record."""

import json

from sweepmark.cli.check_report import Record, print_fixes, print_the_rest, print_unread
from sweepmark.cli.terminal import say
from warehouse.registry import kind_named


def print_record(record: Record, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(record, indent=2))
        return
    rubric = f"{record['rubricName']}@{record['rubric']}"
    kind = kind_named(record["kind"])
    subject = record[kind.subject_field] + (" (a local file)" if record.get("isLocal") else "")
    say(f"{subject}, scanned {record['scannedAt']} with {record['requestCount']} requests, under {rubric}", "bold")
    if record["score"] is None:
        _print_refusal(record)
    elif not kind.print_record(record):
        say(f"Score       {record['score']:.1f} of 100, grade {record['grade']}", "bold")
        print_fixes(record)
        print_unread(record["checks"])
        print_the_rest(record["checks"])
    say()
    say(f"Fingerprint {record['fingerprint']}", "dim")


def _print_refusal(record: Record) -> None:
    say(f"Not measured ({record['blockedReason']}): no score, grade {record['grade']}, confidence 0.", "yellow")
    say(record["blockedNote"] or "No check of the rubric counts for this target.")
    if record["blockedRemedy"]:
        say(f"What to do: {record['blockedRemedy']}")
    for problem in record.get("problems", ()):
        if problem["step"] == "release":
            say(problem["detail"])
    if kind_named(record["kind"]).print_unscored(record):
        return
    requests = record["requests"]
    if record["blockedReason"] in ("partly_read", "deadline"):
        print_unread([check for check in record["checks"] if check["observed"] == "na"])
        requests = [each for each in requests if each["error"] or each["truncated"] or each["status"] > 404] or requests
    for request in requests[:10]:
        answer = ", ".join(str(part) for part in (request["status"], request["error"]) if part)
        say(f"{request['method']} {request['url']} -> {answer}{'' if request['sent'] else ' (not sent)'}", indent=2)
