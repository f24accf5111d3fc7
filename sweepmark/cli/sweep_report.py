"""What a sweep prints: its funnel, the spread of its scores, and what to try next."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from orchestration.planning import MAX_ANONYMOUS_HOSTS, SweepRequest
from orchestration.retrying import count_retriable
from sweepmark.cli.terminal import command_line, say, say_command, say_table
from warehouse.analysis.report.wording import score
from warehouse.analysis.summary import BAND_WIDTH, REJECTED_SHOWN, Summary, summarise_sweep, unselected
from warehouse.reasons import explain
from warehouse.rubric.model import Rubric
from warehouse.sql import literal
from warehouse.store.store import Store
from warehouse.store.tables import SCORES
from warehouse.store.views import connect

if TYPE_CHECKING:
    from orchestration.warc.tally import RecordTally

_BAR_WIDTH = 30


def _step(name: str, count: int) -> None:
    say(f"  {name:<24}{count:>10,}")


def _print_listing(sweep: dict[str, Any], rejected: Iterable[tuple[int, str, str]]) -> None:
    _step("listed", sweep["listed"])
    _step("rejected", sweep["rejected"])
    for line, text, reason in rejected:
        say(f"line {line}: {text!r} {reason}", "dim", indent=4)
    if sweep["rejected"] > REJECTED_SHOWN:
        say(f"and {sweep['rejected'] - REJECTED_SHOWN:,} more, kept in the rejected_lines view", "dim", indent=4)
    if sweep["duplicates"]:
        _step("merged duplicates", sweep["duplicates"])
    if sweep.get("removed"):
        say(f"No count includes the targets on hosts that were removed: {sweep['removed']:,}.", "dim", indent=4)
    if left_out := unselected(sweep):
        _step("not selected", left_out)


def print_dry_run(request: SweepRequest) -> None:
    sent = "only the listing was asked for, and nothing was" if request.listing.exchanges else "nothing was sent or"
    say(f"Dry run: {sent} stored.", "bold")
    rejected = request.listing.rejected.slice(0, REJECTED_SHOWN).to_pylist()
    _print_listing(request.description(), ((row["line"], row["text"], row["reason"]) for row in rejected))
    guard, targets = request.network.guard, request.listing.targets
    for kind in request.listing.kinds:
        of_kind = request.listing.targets_of(kind)
        if len(request.listing.kinds) > 1:
            say(kind.plural.capitalize(), "bold")
        if usual := kind.usual_requests():
            excluded = sum(map(guard.excludes_host, of_kind["host"].to_pylist())) if guard.has_exclusions else 0
            _step("excluded", excluded)
            _step("to scan", count := len(of_kind) - excluded)
            most = count * request.network.limits.requests_per_site
            say(f"That is about {count * usual:,} requests, and at most {most:,}.")
        else:
            _step("to scan", len(of_kind))
            for ecosystem, count in Counter(of_kind["ecosystem"].drop_null().to_pylist()).most_common():
                _step(f"  {ecosystem}", count)
    say(f"First in the plan: {', '.join(targets['target'].slice(0, 5).to_pylist())}")
    if request.lacks_contact:
        say(f"With over {MAX_ANONYMOUS_HOSTS} public hosts, the sweep itself will need --contact.")


def print_summary(store: Store, store_path: str, sweep: str, rubric: Rubric) -> None:
    summary = summarise_sweep(store, sweep, rubric)
    say(f"Sweep {sweep}, under {rubric.id}", "bold")
    _print_listing(summary.sweep, summary.first_rejected)
    if summary.other_kinds:
        _step("other kinds", summary.other_kinds)
    _step("excluded", summary.excluded)
    if summary.same_origin:
        _step("same origin", summary.same_origin)
        say(explain("same_origin").meaning, "dim", indent=6)
    _step("not measured", summary.unmeasured)
    for reason, count in summary.not_measured:
        _step(f"  {reason}", count)
        say(" ".join(explain(reason)), "dim", indent=6)
    _step("scored", summary.scored)
    if summary.partly_read:
        _step("  partly read", summary.partly_read)
        say(
            f"Some of their checks could not be read, so each has a range. {explain('partly_read').remedy}",
            "dim",
            indent=6,
        )
    _print_spread(summary)
    say()
    say("Try next:")
    if summary.best_target:
        say_command(command_line(store_path, "show", summary.best_target), indent=2)
    last = "profile" if rubric.of.has_profiles else "ceiling"
    columns = f"host, score, grade, {last}" if summary.scored else "host, blocked_note"
    of_kind = f" AND rubric = {literal(rubric.id)}" if summary.other_kinds else ""
    query = f"SELECT {columns} FROM scores WHERE sweep = {literal(sweep)}{of_kind} ORDER BY score DESC LIMIT 20"
    say_command(command_line(store_path, "sql", query), indent=2)


def print_record_tally(tally: "RecordTally") -> None:
    say("WARC records", "bold")
    _step("responses", tally.responses)
    _step("  used", tally.used)
    _step("  not needed", tally.readable - tally.used)
    if tally.readable > tally.used:
        say("No check asks for them, or there is a later capture of the same URL.", "dim", indent=6)
    for name, count in (("  not HTTP", tally.not_http), ("  of forgotten hosts", tally.forgotten)):
        if count:
            _step(name, count)
    _step("other records", tally.other_records)
    _step("damaged", tally.damage.records)
    if tally.damage.records:
        say(f"They were skipped: {tally.damage.skipped_bytes:,} bytes in all.", "dim", indent=6)
    say()


def print_retry_hint(store: Store, sweep: str) -> None:
    if retriable := count_retriable(store.sweep(sweep)):
        say()
        say(
            f"Targets still unread or partly read for a reason that may pass: {retriable:,}. "
            f"To try them again, run the same command later with --name {sweep} --retry-unmeasured."
        )


def _print_spread(summary: Summary) -> None:
    if not summary.quantiles:
        return
    say()
    say(
        "Scores: min {}, lower quartile {}, median {}, upper quartile {}, max {}".format(*map(score, summary.quantiles))
    )
    tallest = max(summary.bands.values())
    for start in reversed(range(0, 100, BAND_WIDTH)):
        count = summary.bands.get(start, 0)
        say(f"  {start:>3}-{start + BAND_WIDTH:<4}{count:>9,} {'#' * -(-count * _BAR_WIDTH // tallest)}".rstrip())
    say("Grades: " + ", ".join(f"{grade} {count:,}" for grade, count in summary.grades.items()))


def print_demo_scores(store: Store, sweep: str) -> None:
    query = """SELECT host, concat_ws(' to ', coalesce(score::VARCHAR, '-'), nullif(score_max, score)), grade,
        coalesce(level::VARCHAR, '-'),
        coalesce('not measured: ' || blocked_reason, profile) FROM scores ORDER BY score DESC, host"""
    with connect(store, [SCORES], [sweep]) as views:
        say_table(("site", "score", "grade", "level", "profile"), views.execute(query).fetchall(), numeric=(1, 3))


def print_demo_endpoints(store: Store, sweep: str) -> None:
    query = """SELECT target, coalesce(score::VARCHAR, '-'), coalesce('not measured: ' || blocked_reason, grade)
        FROM scores ORDER BY score DESC, target"""
    with connect(store, [SCORES], [sweep]) as views:
        say_table(("endpoint", "score", "band"), views.execute(query).fetchall(), numeric=(1,))


def print_resume_hint(name: str) -> None:
    arguments = sys.argv[1:]
    named = any(each == "--name" or each.startswith("--name=") for each in arguments)
    say("Stopped. What was done is stored. To resume:", to_stderr=True)
    say(f"  {shlex.join(['sweepmark', *arguments, *(() if named else ('--name', name))])}", to_stderr=True)
