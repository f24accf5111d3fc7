"""Prints what all records share: fixes, passes, and checks that were left out."""

from typing import Any

from sweepmark.cli.terminal import say, say_command
from warehouse.reasons import REASONS
from warehouse.records.record import fixes

GRADE_STYLES = {"A": "green", "B": "green", "C": "yellow", "D": "red", "F": "red"}
GRADE_STYLES |= {"high": "green", "medium": "yellow", "low": "red"}
BEST_FIXES = 3
_EVIDENCE_SHOWN = 3
_SHORT_SNIPPET_LINES = 20

Record = dict[str, Any]


def print_fixes(record: Record, *, with_commands: bool = False, everything: bool = True) -> None:
    mendable = fixes(record)
    say()
    say("Fixes, in order of points gained" if mendable else "Nothing to fix.", "bold")
    if record.get("cappedBy"):
        say("The first lifts the cap, and the others gain nothing until then.", "dim")
    shown = mendable if everything else mendable[:BEST_FIXES]
    for check in shown:
        say()
        say(f"{check['gain']:>+6.1f}  {check['id']} ({check['status']})", "bold")
        say(f"Seen: {check['detail']}", indent=8)
        for line in check["evidence"][:_EVIDENCE_SHOWN]:
            say(line, "dim", indent=8)
        if check["fix"]:
            say(f"Fix: {check['fix']}", indent=8)
        if with_commands:
            say_command(f"$ {check['reproduce']}", indent=8)
        if snippet := check.get("snippet"):
            _print_snippet(snippet.splitlines(), check["snippetUse"]["instruction"], however_long=everything)
    if rest := mendable[len(shown) :]:
        say()
        say(f"{more_fixes(rest)} --all shows every fix, and what passed.")


def more_fixes(rest: list[Record]) -> str:
    count = "1 more fix gains" if len(rest) == 1 else f"{len(rest)} more fixes gain"
    return f"{count} {sum(check['gain'] for check in rest):.1f} points."


def _print_snippet(lines: list[str], instruction: str, *, however_long: bool) -> None:
    """Prints a snippet without an indent, since the indent would be pasted too."""
    if len(lines) > _SHORT_SNIPPET_LINES and not however_long:
        say(f"--all shows its snippet of {len(lines)} lines.", indent=8)
        return
    say(instruction, indent=8)
    say()
    for line in lines:
        say_command(line)


def print_the_rest(checks: list[Record]) -> None:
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


def print_unread(checks: list[Record]) -> None:
    """Prints each cause once, since one cause often keeps many checks from being read."""
    causes: dict[str, list[Record]] = {}
    for check in checks:
        if check["naReason"] in ("not_measured", "not_collected"):
            causes.setdefault(check["reason"], []).append(check)
    if causes:
        say()
        say("Could not be read", "bold")
    for reason, unread in causes.items():
        is_explained = unread[0]["detail"].partition(".")[0].endswith(" was not measured") and reason in REASONS
        detail = REASONS[reason].meaning if is_explained else unread[0]["detail"]
        say(f"{', '.join(check['id'] for check in unread)}: {detail}", indent=2)
        if unread[0]["remedy"]:
            say(unread[0]["remedy"], "dim", indent=4)
