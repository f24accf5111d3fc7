"""Prints the record of a site."""

from importlib.metadata import version

from pipelines.observations import ROBOTS_TOKEN
from pipelines.urls import is_loopback, path_of
from sweepmark.cli.check_report import GRADE_STYLES, Record, print_fixes, print_the_rest, print_unread
from sweepmark.cli.terminal import say, say_command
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
    elif is_loopback(record["host"]):
        say("If this is a preview, add --as and production's URL. Without it, https fails and production may be asked.")
    if record["section"]:
        say(f"Section     {record['section']}, at {record['landingUrl']}, with the origin's well-known files")
    folder, section = path_of(record["landingUrl"]) if record["landingUrl"] else "/", record["section"]
    if folder.endswith("/") and folder != "/" and not (section and folder.endswith(section)):
        say(f"Landed in   {folder}. If llms.txt and the sitemap are there, scan that path to have them counted.")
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


def print_how_to_let_in(record: Record) -> None:
    if record["blockedReason"] in ("robots_disallowed", "crawl_delay"):
        say("These lines let it in, in place of any group of robots.txt that names it:")
        say_command(f"User-agent: {ROBOTS_TOKEN}")
        say_command("Allow: /")
    elif record["blockedReason"] in ("refused", "challenge"):
        say(f"Its User-Agent header starts with {ROBOTS_TOKEN}/, as in {ROBOTS_TOKEN}/{version('sweepmark')}.")
