"""Prints one scan's record."""

import json
from typing import Any

from sweepmark.cli.terminal import say, say_command

_EVIDENCE_SHOWN = 3
_GRADE_STYLES = {"A": "green", "B": "green", "C": "yellow", "D": "red", "F": "red"}
_BASIS = {
    "declared": "declared",
    "identified": "identified",
    "ambiguous": "the signals are ambiguous",
    "unknown": "too few signals to identify one",
}

Record = dict[str, Any]


def print_record(record: Record, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(record, indent=2))
        return
    rubric = f"{record['rubricName']}@{record['rubric']}"
    say(
        f"{record['host']}, scanned {record['scannedAt']} with {record['requestCount']} requests, under {rubric}",
        "bold",
    )
    if record["score"] is None:
        _print_refusal(record)
    else:
        _print_scores(record)
        _print_fixes(record["checks"])
        _print_the_rest(record["checks"])
    say()
    say(f"Fingerprint {record['fingerprint']}", "dim")


def _print_refusal(record: Record) -> None:
    say(f"Not measured ({record['blockedReason']}): no score, grade {record['grade']}, confidence 0.", "yellow")
    say(record["blockedNote"] or "No check of the rubric counts for this site.")
    for request in record["requests"][:10]:
        answer = ", ".join(str(part) for part in (request["status"], request["error"]) if part)
        say(f"{request['method']} {request['url']} -> {answer}{'' if request['sent'] else ' (not sent)'}", indent=2)


def _print_scores(record: Record) -> None:
    say(f"Score       {record['score']:.1f} of 100", "bold")
    say(f"Grade       {record['grade']}, {record['gradeLabel']}", _GRADE_STYLES.get(record["grade"], ""))
    say(f"Level       {record['level']}, {record['levelName']}")
    say(f"Confidence  {record['confidence']:g}")
    say(f"Profile     {record['profile']} ({_BASIS[record['profileBasis']]})")
    signals = (f"{each['id']} ({each['profile']} +{each['weight']:g})" for each in record["profileSignals"])
    say(f"Signals     {', '.join(signals) or 'none'}")
    say(f"Commercial  {'yes' if record['commercialSignal'] else 'no'}")
    scored = (f"{name} {score:.1f}" for name, score in record["dimensions"].items() if score is not None)
    say(f"Dimensions  {', '.join(scored)}")


def _gain(check: Record) -> float:
    return float(check["worth"] * (1 - check["points"]))


def _print_fixes(checks: list[Record]) -> None:
    fixes = sorted((check for check in checks if check["status"] in ("warn", "fail")), key=_gain, reverse=True)
    say()
    say("Fixes, in order of points gained" if fixes else "Nothing to fix.", "bold")
    for check in fixes:
        say()
        say(f"{_gain(check):>+6.1f}  {check['id']} ({check['status']})", "bold")
        say(f"Seen: {check['detail']}", indent=8)
        for line in check["evidence"][:_EVIDENCE_SHOWN]:
            say(line, "dim", indent=8)
        if check["fix"]:
            say(f"Fix: {check['fix']}", indent=8)
        say_command(f"$ {check['reproduce']}", indent=8)


def _print_the_rest(checks: list[Record]) -> None:
    if unread := [check for check in checks if check["naReason"] in ("not_measured", "not_collected")]:
        say()
        say("Could not be read", "bold")
        for check in unread:
            say(f"{check['id']}: {check['detail']}", indent=2)
    if passed := [check["id"] for check in checks if check["status"] == "pass"]:
        say()
        say("Passed", "bold")
        say(", ".join(passed), indent=2)
    left_out: dict[str, list[str]] = {}
    for check in checks:
        if check["naReason"] == "out_of_scope":
            why = check["detail"].removeprefix("Out of scope. ").partition(". ")[0].rstrip(".")
            left_out.setdefault(why, []).append(check["id"])
    if left_out:
        say()
        say("Left out, as out of scope", "bold")
        for why, names in left_out.items():
            say(f"{why}: {', '.join(names)}", indent=2)
