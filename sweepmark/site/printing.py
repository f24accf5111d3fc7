"""Prints the record of a site that has a score."""

from sweepmark.cli.check_report import GRADE_STYLES, Record, print_fixes, print_the_rest, print_unread
from sweepmark.cli.terminal import say
from warehouse.records.text import score_range

_BASIS = {
    "declared": "declared",
    "identified": "identified",
    "ambiguous": "the signals are ambiguous",
    "unknown": "too few signals to identify one",
}


def print_site(record: Record, *, everything: bool) -> None:
    if record["previewOf"]:
        say(f"Preview     {record['finalOrigin']} stood in for {record['previewOf']}, which was not asked", "yellow")
    if record["section"]:
        say(f"Section     {record['section']}, at {record['landingUrl']}, with the origin's well-known files")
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
    print_fixes(record, with_commands=everything, everything=everything)
    print_unread(record["checks"])
    if everything:
        print_the_rest(record["checks"])
