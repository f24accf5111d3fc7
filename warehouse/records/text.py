"""The sentences and lines of evidence in a record."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from warehouse.gaps import GAPS
from warehouse.kind import Row
from warehouse.rubric.codes import Outcome, OutcomeKind
from warehouse.rubric.compiler import PLACEHOLDER
from warehouse.rubric.model import Check, Rubric

MAX_LINE = 500
_COUNTED = re.compile(
    r"\{([^{}]+)\}(?:( (?:readable |list |Expires )?(?:URL|agent|block|character|dependencie|entrie|field|heading|item"
    r"|key|licence|link|operation|package|page|parameter|pointer|record|request|token|tool|trail|word))s\b)?"
    r"(?:( that)? (are|were|have|hold|declare|take)\b)?"
)
_SINGULAR_VERBS = {"are": "is", "were": "was", "have": "has"}


def detail_of(rubric: Rubric, check: Check, outcome: Outcome, values: Row, scored: Row, facts: Row) -> str:
    if outcome.rule is None:
        lead = "Not collected" if outcome.observed is OutcomeKind.NOT_COLLECTED else "Not measured"
        seen = f"{lead}: {GAPS[outcome.reason].meaning}. {rubric.of.gap_detail(outcome.reason, facts)}".rstrip()
    else:
        seen = PLACEHOLDER.sub(lambda match: as_text(values[match[1]]), _singular_for_one(outcome.rule.detail, values))
        seen = seen or f"{outcome.reason.replace('_', ' ').capitalize()}."
    if scored["blocked_reason"]:
        seen = f"The {rubric.kind} was not measured. {scored['blocked_note']}" + (
            f" Seen: {seen}" if outcome.rule else ""
        )
    elif outcome.kind is not outcome.observed:
        profiles = rubric.scope_profiles(check)
        scope = rubric.scopes[str(check.scope)].note if profiles is None else f"Only for {_either(profiles)} sites."
        seen = f"Out of scope. {scope} {seen}"
    notes = ""
    for endpoint in (facts[check.not_scored] or ()) if check.not_scored else ():
        answer = endpoint["answer"]
        result = (
            f"answered {answer}"
            if str(answer).isdigit()
            else f"gave no answer ({answer})"
            if answer
            else "was not requested"
        )
        note = f" Not scored: {cut(endpoint['url'], 100)} {result}."
        notes += note if len(notes) + len(note) <= MAX_LINE - min(len(seen), 200) else ""
    return cut(seen, MAX_LINE - len(notes)) + notes


def _singular_for_one(sentence: str, values: Row) -> str:
    """A released rubric never changes, so its "{count} URLs" is mended here where the count is 1."""

    def mended(match: re.Match[str]) -> str:
        source, noun, that, verb = match.groups("")
        verb = verb and f"{that} {_SINGULAR_VERBS.get(verb, f'{verb}s')}"
        return f"{{{source}}}{re.sub('ie$', 'y', noun)}{verb}" if values.get(source) == 1 else match[0]

    return _COUNTED.sub(mended, sentence)


def _either(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def request_line(request: Row) -> str:
    def header(pairs: Iterable[Row], name: str) -> str | None:
        return next((pair["value"] for pair in pairs if pair["name"].lower() == name), None)

    negotiated = " (Accept: text/markdown)" if header(request["request_headers"], "accept") == "text/markdown" else ""
    asked = f"{request['method']} {cut(request['url'], 300)}{negotiated}"
    if request["status"] is None:
        return f"{asked} -> {'no answer' if request['sent'] else 'not sent'}: {request['error']}"
    location = header(request["response_headers"], "location") if 300 <= request["status"] < 400 else None
    content = f"to {location}" if location else header(request["response_headers"], "content-type")
    # A package's downloads are not stored as bodies, and so have no size here.
    has_size = request["body_bytes"] or header(request["response_headers"], "content-length") == "0"
    size = f"{request['body_bytes']} bytes" if has_size else None
    parts = (content, size, request["truncated"] and "truncated", request["error"])
    return f"{asked} -> {request['status']} {', '.join(filter(None, parts))}"


def score_range(score: float, score_max: float | None) -> str:
    return f"{score:.1f} to {score_max:.1f}" if score_max and score_max > score else f"{score:.1f}"


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(as_text, value)) or "none"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
