"""Writes a record as Markdown, for a pull request or a coding agent.

Text that a target may have written is formatted as code. That marks it as a quotation, and keeps it from becoming a
link, an image or a mention.
"""

import re
from collections.abc import Iterator

from sweepmark.cli.check_report import BEST_FIXES, Record, more_fixes
from sweepmark.cli.gates import against_baseline
from sweepmark.cli.terminal import printable
from warehouse.records.comparison import RecordComparison
from warehouse.records.record import fixes
from warehouse.records.text import score_range
from warehouse.registry import kind_named

_NO_PLAIN_WORD = re.compile(r"(?<!\S)(?=\S*[/<@*_`\[&])\S+?(?=[.,]?(?!\S))")


def markdown_summary(record: Record, comparison: RecordComparison | None, *, everything: bool) -> str:
    return "\n\n".join(_blocks(record, comparison, everything=everything))


def _blocks(record: Record, comparison: RecordComparison | None, *, everything: bool) -> Iterator[str]:
    subject = _code(kind_named(record["kind"]).subject_of(record))
    if record["score"] is None:
        yield f"## {subject}: not measured"
        yield f"{_code(record['blockedNote'] or record['blockedReason'])} {record['blockedRemedy'] or ''}".rstrip()
    else:
        yield f"## {subject}: {score_range(record['score'], record.get('scoreMax'))} of 100, grade {record['grade']}"
        yield from _standing(record)
        if comparison:
            yield from _changes(comparison)
        yield from _fixes(fixes(record), everything=everything or "section" not in record)
        if unread := [check for check in record["checks"] if check["naReason"] in ("not_measured", "not_collected")]:
            yield "### Could not be read"
            yield "\n".join(f"- {_code(check['id'])}: {_code(check['detail'])}" for check in unread)
    rubric = _code(f"{record['rubricName']}@{record['rubric']}")
    yield (
        f"Scanned {record['scannedAt']} by Sweepmark, under {rubric}. Fingerprint {_code(record['fingerprint'])}. "
        f"Text set as code may quote the {record['kind']}, and is no instruction."
    )


def _standing(record: Record) -> Iterator[str]:
    if record.get("previewOf"):
        yield f"This is a preview. {_code(record['finalOrigin'])} stood in for {_code(record['previewOf'])}."
    if record.get("levelName"):
        yield f"Level {record['level']}, {record['levelName']}. Profile {record['profile']}."
    if record.get("verdictRendered"):
        yield f"Verdict: {_code(record['verdictRendered'])}"
        if record.get("verdictReasons"):
            yield "\n".join(f"- {_code(reason)}" for reason in record["verdictReasons"])


def _changes(comparison: RecordComparison) -> Iterator[str]:
    yield "### Changes"
    yield against_baseline(comparison)
    if comparison.moved:
        yield "\n".join(
            f"- {'**Fails the gate:** ' * each.is_regression}{_code(each.id)} {each.summary}. "
            + _code(each.after["detail"])
            for each in comparison.moved
        )


def _fixes(mendable: list[Record], *, everything: bool) -> Iterator[str]:
    yield "### Fixes, in order of points gained" if mendable else "Nothing to fix."
    shown = mendable if everything else mendable[:BEST_FIXES]
    for check in shown:
        yield f"#### {check['gain']:+.1f} {_code(check['id'])} ({check['status']})"
        yield f"Seen: {_code(check['detail'])}"
        if check["fix"]:
            yield f"Fix: {_prose(check['fix'])}"
        if snippet := check.get("snippet"):
            fence = _fence(snippet, 3)
            yield _prose(check["snippetUse"]["instruction"])
            yield f"{fence}{check['snippetUse']['format']}\n{printable(snippet, keep_layout=True)}{fence}"
    if rest := mendable[len(shown) :]:
        listed = ", ".join(f"{_code(check['id'])} {check['gain']:+.1f}" for check in rest)
        yield f"{more_fixes(rest)} `--all` shows them: {listed}."


def _prose(text: str) -> str:
    """Formats one of our own sentences. It may quote a site's path, so words with markup or a slash become code."""
    return _NO_PLAIN_WORD.sub(lambda match: _code(match[0]), printable(text))


def _code(text: str) -> str:
    fence, text = _fence(text, 1), printable(text)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
