"""Prints one scan's record."""

import json
from typing import Any

from sweepmark.cli.terminal import say, say_command, say_table
from warehouse.package_records import by_way_of
from warehouse.records import fixes

_EVIDENCE_SHOWN = 3
_GRADE_STYLES = {"A": "green", "B": "green", "C": "yellow", "D": "red", "F": "red"}
_GRADE_STYLES |= {"high": "green", "medium": "yellow", "low": "red"}
_ROWS_SHOWN = 50
_WHOSE = {
    "publisher": "the publisher's gap",
    "scanner": "the scanner's gap",
    "ecosystem": "the ecosystem's gap",
    "history": "a gap of history",
}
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
    subject = record["purl" if record["kind"] == "package" else "host"] + (
        " (a local file)" if record.get("isLocal") else ""
    )
    say(f"{subject}, scanned {record['scannedAt']} with {record['requestCount']} requests, under {rubric}", "bold")
    if record["score"] is None:
        _print_refusal(record)
    elif record["kind"] == "package":
        _print_package_scores(record)
        _print_fixes(record)
        _print_package_gaps(record)
        _print_advisories(record["advisories"])
        _print_tools(record)
        _print_the_rest(record["checks"])
    else:
        _print_scores(record)
        _print_fixes(record)
        _print_site_gaps(record["checks"])
        _print_the_rest(record["checks"])
    say()
    say(f"Fingerprint {record['fingerprint']}", "dim")


def _print_refusal(record: Record) -> None:
    say(f"Not measured ({record['blockedReason']}): no score, grade {record['grade']}, confidence 0.", "yellow")
    say(record["blockedNote"] or "No check of the rubric counts for this site.")
    for problem in record.get("problems", ()):
        if problem["step"] == "release":
            say(problem["detail"])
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


def _print_package_scores(record: Record) -> None:
    capped = f", capped by {record['cappedBy']}" if record["cappedBy"] else ""
    say(f"Score       {record['score']:.1f} of 100{capped}", "bold")
    say(f"Ceiling     {record['ceiling']:.1f}, the most that this scan could have given")
    say(f"Band        {record['grade']}", _GRADE_STYLES.get(record["grade"], ""))
    say(f"Confidence  {record['confidence']:g}")
    say()
    weights = record["dimensionWeights"]
    rows = ((name, f"{weights[name]:g}", f"{score or 0:.1f}") for name, score in record["dimensions"].items())
    say_table(("category", "weight", "score"), rows, numeric=(1, 2))


def _print_fixes(record: Record) -> None:
    mendable = fixes(record)
    say()
    say("Fixes, in order of points gained" if mendable else "Nothing to fix.", "bold")
    if record.get("cappedBy"):
        say("The first lifts the cap, and the others gain nothing until then.", "dim")
    for check in mendable:
        say()
        say(f"{check['gain']:>+6.1f}  {check['id']} ({check['status']})", "bold")
        say(f"Seen: {check['detail']}", indent=8)
        for line in check["evidence"][:_EVIDENCE_SHOWN]:
            say(line, "dim", indent=8)
        if check["fix"]:
            say(f"Fix: {check['fix']}", indent=8)
        if record["kind"] == "site":
            say_command(f"$ {check['reproduce']}", indent=8)


def _print_package_gaps(record: Record) -> None:
    """One cause often closes many checks, and is told once."""
    causes: dict[tuple[str, str], list[Record]] = {}
    for check in record["checks"]:
        if check["status"] == "na" and not check["fix"]:
            causes.setdefault((check["reason"], check["gapOwner"]), []).append(check)
    if causes:
        say()
        say("Could not be confirmed, and so earned nothing", "bold")
    for (reason, owner), checks in causes.items():
        say()
        lost = sum(check["worth"] for check in checks)
        say(f"{-lost:>6.1f}  {', '.join(check['id'] for check in checks)} ({_WHOSE[owner]})", "bold")
        say(checks[0]["detail"], indent=8)
        for detail in dict.fromkeys(each["detail"] for each in record["problems"] if each["gap"] == reason):
            if detail[:100] not in checks[0]["detail"]:
                say(detail, indent=8)


def _print_advisories(advisories: list[Record]) -> None:
    if advisories:
        say()
        say("Advisories", "bold")
    for each in advisories[:_ROWS_SHOWN]:
        fix = f"fixed in {each['fixedIn']}" if each["fixedIn"] else "no fix, so not scored"
        notes = "malware" if each["malware"] else f"{each['severity'] or 'unrated'}, {fix}"
        notes += "" if each["graded"] else ", not graded"
        say(f"{each['id']} ({notes}): {each['package']} {each['version']}{by_way_of(each['path'])}", indent=2)
    _print_more(len(advisories), "advisories")


def _print_tools(record: Record) -> None:
    if (capture := record["capture"]) is None:
        return
    say()
    counts = "{tools} tools, {prompts} prompts and {resources} resources, about {tokens:,} tokens".format(**capture)
    say(f"Captured under revision {capture['revision']}: {counts}", "bold")
    rows = [
        (
            tool["name"] or "",
            f"{tool['tokens']:,}",
            f"{tool['describedParameters']} of {tool['parameters']}",
            *("yes" if tool[key] else "no" for key in ("hasExample", "hasOutputSchema")),
        )
        for tool in record["tools"][:_ROWS_SHOWN]
    ]
    if rows:
        say_table(("tool", "tokens", "parameters described", "example", "output schema"), rows, numeric=(1, 2))
    _print_more(capture["tools"], "tools")


def _print_more(count: int, view: str) -> None:
    if count > _ROWS_SHOWN:
        say(f"These are the first {_ROWS_SHOWN}. The {view} view has them all.", "dim")


def _print_site_gaps(checks: list[Record]) -> None:
    if unread := [check for check in checks if check["naReason"] in ("not_measured", "not_collected")]:
        say()
        say("Could not be read", "bold")
        for check in unread:
            say(f"{check['id']}: {check['detail']}", indent=2)


def _print_the_rest(checks: list[Record]) -> None:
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
