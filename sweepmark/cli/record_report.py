"""Prints one scan's record."""

import json

from sweepmark.cli.check_report import GRADE_STYLES, Record, print_fixes, print_the_rest
from sweepmark.cli.package_report import print_package
from sweepmark.cli.terminal import say
from warehouse.reasons import REASONS
from warehouse.records.text import score_range

_BASIS = {
    "declared": "declared",
    "identified": "identified",
    "ambiguous": "the signals are ambiguous",
    "unknown": "too few signals to identify one",
}


def print_record(record: Record, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(record, indent=2))
        return
    rubric = f"{record['rubricName']}@{record['rubric']}"
    subject = record["purl" if record["kind"] == "package" else "host"] + (
        " (a local file)" if record.get("isLocal") else ""
    )
    say(f"{subject}, scanned {record['scannedAt']} with {record['requestCount']} requests, under {rubric}", "bold")
    if record["score"] is None:
        _print_refusal(record)
    elif record["kind"] == "package":
        print_package(record)
    else:
        _print_scores(record)
        print_fixes(record)
        _print_site_gaps(record["checks"])
        print_the_rest(record["checks"])
    say()
    say(f"Fingerprint {record['fingerprint']}", "dim")


def _print_refusal(record: Record) -> None:
    say(f"Not measured ({record['blockedReason']}): no score, grade {record['grade']}, confidence 0.", "yellow")
    say(record["blockedNote"] or "No check of the rubric counts for this site.")
    if record["blockedRemedy"]:
        say(f"What to do: {record['blockedRemedy']}")
    for problem in record.get("problems", ()):
        if problem["step"] == "release":
            say(problem["detail"])
    requests = record["requests"]
    if record["blockedReason"] in ("partly_read", "deadline"):
        _print_site_gaps([check for check in record["checks"] if check["observed"] == "na"])
        requests = [each for each in requests if each["error"] or each["truncated"] or each["status"] > 404] or requests
    for request in requests[:10]:
        answer = ", ".join(str(part) for part in (request["status"], request["error"]) if part)
        say(f"{request['method']} {request['url']} -> {answer}{'' if request['sent'] else ' (not sent)'}", indent=2)


def _print_scores(record: Record) -> None:
    why = ", as some checks could not be read" if (record["scoreMax"] or 0) > record["score"] else ""
    say(f"Score       {score_range(record['score'], record['scoreMax'])} of 100{why}", "bold")
    say(f"Grade       {record['grade']}, {record['gradeLabel']}", GRADE_STYLES.get(record["grade"], ""))
    say(f"Level       {record['level']}, {record['levelName']}")
    say(f"Confidence  {record['confidence']:g}")
    say(f"Profile     {record['profile']} ({_BASIS[record['profileBasis']]})")
    signals = (f"{each['id']} ({each['profile']} +{each['weight']:g})" for each in record["profileSignals"])
    say(f"Signals     {', '.join(signals) or 'none'}")
    say(f"Commercial  {'yes' if record['commercialSignal'] else 'no'}")
    scored = (f"{name} {score:.1f}" for name, score in record["dimensions"].items() if score is not None)
    say(f"Dimensions  {', '.join(scored)}")


def _print_site_gaps(checks: list[Record]) -> None:
    """One cause often keeps many checks from being read, and is told once."""
    causes: dict[str, list[Record]] = {}
    for check in checks:
        if check["naReason"] in ("not_measured", "not_collected"):
            causes.setdefault(check["reason"], []).append(check)
    if causes:
        say()
        say("Could not be read", "bold")
    for reason, unread in causes.items():
        is_explained = unread[0]["detail"].startswith("The site was not measured") and reason in REASONS
        detail = REASONS[reason].meaning if is_explained else unread[0]["detail"]
        say(f"{', '.join(check['id'] for check in unread)}: {detail}", indent=2)
        if unread[0]["remedy"]:
            say(unread[0]["remedy"], "dim", indent=4)
