"""Prints what the records of packages and endpoints share."""

from sweepmark.cli.check_report import GRADE_STYLES, Record
from sweepmark.cli.terminal import say, say_table
from warehouse.mcp.records import change_line

ROWS_SHOWN = 50
_WHOSE = {
    "publisher": "the publisher's gap",
    "scanner": "the scanner's gap",
    "ecosystem": "the ecosystem's gap",
    "history": "a gap of history",
}
_VERDICT_STYLES = {"pass": "green", "degraded": "yellow", "fail": "red"}


def print_scores(record: Record) -> None:
    capped = f", capped by {record['cappedBy']}" if record["cappedBy"] else ""
    say(f"Score       {record['score']:.1f} of 100{capped}", "bold")
    say(f"Verdict     {record['verdictRendered'] or 'none'}", f"bold {_VERDICT_STYLES.get(record['verdict'], '')}")
    for reason in record["verdictReasons"]:
        say(reason, indent=12)
    say(f"Ceiling     {record['ceiling']:.1f}, the most that this scan could have given")
    say(f"Band        {record['grade']}", GRADE_STYLES.get(record["grade"], ""))
    say(f"Confidence  {record['confidence']:g}")
    say()
    weights = record["dimensionWeights"]
    rows = ((name, f"{weights[name]:g}", f"{score or 0:.1f}") for name, score in record["dimensions"].items())
    say_table(("category", "weight", "score"), rows, numeric=(1, 2))


def print_gaps(record: Record) -> None:
    """Prints each cause once, since one cause often keeps many checks from being measured."""
    causes: dict[tuple[str, str], list[Record]] = {}
    for check in record["checks"]:
        if check["status"] == "na" and not check["fix"] and check["worth"]:
            causes.setdefault((check["reason"], check["gapOwner"]), []).append(check)
    if causes:
        say()
        say("Could not be confirmed, and so earned nothing", "bold")
    for (reason, owner), checks in causes.items():
        say()
        lost = sum(check["worth"] for check in checks)
        say(f"{-lost:>6.1f}  {', '.join(check['id'] for check in checks)} ({_WHOSE[owner]})", "bold")
        say(checks[0]["detail"], indent=8)
        for detail in dict.fromkeys(each["detail"] for each in record.get("problems", ()) if each["gap"] == reason):
            if detail[:100] not in checks[0]["detail"]:
                say(detail, indent=8)


def print_changes(record: Record) -> None:
    if (changes := record["changes"]) and changes["found"]:
        say()
        say(f"Changes since version {changes['since']}", "bold")
        for each in changes["found"][:ROWS_SHOWN]:
            say(change_line(each), indent=2)
        print_more(len(changes["found"]), f"{record['kind']}_facts")


def print_tools(record: Record) -> None:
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
            ", ".join(tool["capabilities"] or ()).replace("_", " "),
        )
        for tool in record["tools"][:ROWS_SHOWN]
    ]
    if rows:
        say_table(
            ("tool", "tokens", "parameters described", "example", "output schema", "capabilities"), rows, numeric=(1, 2)
        )
    print_more(capture["tools"], "tools")


def print_more(count: int, view: str) -> None:
    if count > ROWS_SHOWN:
        say(f"These are the first {ROWS_SHOWN}. The {view} view has them all.", "dim")
