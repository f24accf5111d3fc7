"""Prints one scan's record, in the format that was asked for."""

import json
from typing import TYPE_CHECKING

from sweepmark.cli.check_report import Record, print_fixes, print_the_rest, print_unread
from sweepmark.cli.gates import against_baseline
from sweepmark.cli.terminal import say
from warehouse.kind import Lookup
from warehouse.records.comparison import RecordComparison
from warehouse.records.lookup import latest_scan
from warehouse.registry import kind_named
from warehouse.sql import literal

if TYPE_CHECKING:
    from warehouse.rubric.model import Rubric
    from warehouse.store.store import Store


def print_record(
    store: "Store",
    record: Record,
    rubric: "Rubric | None",
    output: str,
    *,
    everything: bool,
    comparison: RecordComparison | None = None,
) -> None:
    """`rubric` is the record's, and can be left out if it is a shipped one."""
    if output == "json":
        print(json.dumps(record, indent=2))
    elif output == "sarif":
        print(json.dumps(_sarif(store, record, rubric), indent=2))
    elif output == "markdown":
        from sweepmark.cli.markdown_report import markdown_summary

        print(markdown_summary(record, comparison, everything=everything))
    else:
        _print_text(record, comparison, everything=everything)


def _sarif(store: "Store", record: Record, rubric: "Rubric | None") -> Record:
    from warehouse.rubric.loading import shipped_rubric
    from warehouse.verdicts.sarif import record_sarif_log, sarif_log

    kind = kind_named(record["kind"])
    if (verdict_rubric := kind.sarif_rubric()) is None:
        return record_sarif_log(record, rubric or shipped_rubric(f"{record['rubricName']}@{record['rubric']}"))
    is_the_scan = f"scan_id = {literal(record['scanId'])}"
    scan = latest_scan(store, Lookup(kind.name, "", record["host"]), [record["sweep"]], is_the_scan)
    assert scan
    return sarif_log(kind.assess(store, scan), verdict_rubric)


def _print_text(record: Record, comparison: RecordComparison | None, *, everything: bool) -> None:
    rubric = f"{record['rubricName']}@{record['rubric']}"
    kind = kind_named(record["kind"])
    subject = kind.subject_of(record) + (" (a local file)" if record.get("isLocal") else "")
    requests = "1 request" if record["requestCount"] == 1 else f"{record['requestCount']} requests"
    say(f"{subject}, scanned {record['scannedAt']} with {requests}, under {rubric}", "bold")
    if record["score"] is None:
        _print_refusal(record)
    elif not (kind.print_record if everything else kind.print_summary)(record):
        say(f"Score       {record['score']:.1f} of 100, grade {record['grade']}", "bold")
        print_fixes(record)
        print_unread(record["checks"])
        print_the_rest(record["checks"])
    if comparison and record["score"] is not None:
        say()
        say(against_baseline(comparison), "bold")
        for moved in comparison.moved:
            say(f"{moved.id} {moved.summary}", "red" if moved.is_regression else "", indent=2)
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
