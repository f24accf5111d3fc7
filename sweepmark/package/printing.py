"""Prints the record of a package that has a score."""

from sweepmark.cli.check_report import Record, print_fixes, print_the_rest
from sweepmark.cli.server_report import ROWS_SHOWN, print_changes, print_gaps, print_more, print_scores, print_tools
from sweepmark.cli.terminal import say
from warehouse.package.records import by_way_of, dependency_hook_line


def print_package(record: Record) -> None:
    print_scores(record)
    print_fixes(record)
    print_gaps(record)
    _print_advisories(record["advisories"])
    _print_dependency_hooks(record["dependencyHooks"])
    print_changes(record)
    print_tools(record)
    print_the_rest(record["checks"])


def _print_advisories(advisories: list[Record]) -> None:
    if advisories:
        say()
        say("Advisories", "bold")
    for each in advisories[:ROWS_SHOWN]:
        fix = f"fixed in {each['fixedIn']}" if each["fixedIn"] else "no fix"
        notes = "malware" if each["malware"] else f"{each['severity'] or 'unrated'}, {fix}"
        notes += "" if each["graded"] else ", not graded"
        say(f"{each['id']} ({notes}): {each['package']} {each['version']}{by_way_of(each['path'])}", indent=2)
    print_more(len(advisories), "advisories")


def _print_dependency_hooks(hooks: list[Record]) -> None:
    if hooks := [each for each in hooks if each["kind"] != "native_build"]:
        say()
        say("Dependencies that run code at install or start-up", "bold")
    for each in hooks[:ROWS_SHOWN]:
        say(dependency_hook_line(each), indent=2)
    print_more(len(hooks), "package_facts")
