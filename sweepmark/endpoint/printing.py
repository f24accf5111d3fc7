"""Prints the record of an endpoint."""

from sweepmark.cli.check_report import Record, print_fixes, print_the_rest
from sweepmark.cli.server_report import print_changes, print_gaps, print_scores, print_tools
from sweepmark.cli.terminal import say, say_table


def print_endpoint(record: Record) -> None:
    server = " ".join(filter(None, (record["serverName"], record["serverVersion"]))) or "unnamed"
    how = ", with your credentials" if record["withCredentials"] else ""
    say(f"Server      {server}, over {record['transport']}{how}")
    print_scores(record)
    print_fixes(record)
    print_gaps(record)
    print_changes(record)
    print_tools(record)
    print_the_rest(record["checks"])


def print_observed(record: Record) -> bool:
    """Prints what was observed of a server that has no score. Returns False if it did not answer as a server."""
    if record["verdict"] is None:
        return False
    say(f"Verdict: {record['verdictRendered']}", "bold")
    say()
    seen = (each for each in record["checks"] if each["observed"] != "na")
    say_table(
        ("check", "observed", "seen"), ((c["id"], c["observed"], c["detail"].rpartition("Seen: ")[2]) for c in seen)
    )
    return True
