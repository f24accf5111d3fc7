"""The record of one scan: its outcomes with their detail and evidence, and all that is needed to verify them."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa

from warehouse.columns import Table
from warehouse.gaps import GAPS
from warehouse.reads import with_reads
from warehouse.rubric.codes import Kind, Outcome, decode
from warehouse.rubric.compiler import PLACEHOLDER, CompiledRubric, compile_rubric
from warehouse.rubric.formula import column
from warehouse.rubric.model import Check, Rubric
from warehouse.scoring import run_query
from warehouse.store import Store
from warehouse.tables import BODIES, DNS_ANSWERS, REQUESTS, SCAN_ATTEMPTS, SITE_FACTS
from warehouse.views import connect

MAX_LINE = 500
REUSE_FOR = timedelta(hours=6)
_MAX_EVIDENCE = 12
Row = dict[str, Any]


@dataclass(frozen=True)
class StoredScan:
    row: pa.Table
    """One row, with the columns of scan_attempts and of the newest site_facts."""
    requests: pa.Table
    bodies: pa.Table
    dns_answers: list[Row]


def latest_scan(store: Store, target_id: str, *, or_host: str | None = None, sweep: str | None = None) -> Row | None:
    """The newest scan of a target or, failing that, of any target on a host."""
    return _first_scan(store, sweep, "target_id = $1 OR host = $2 ORDER BY target_id = $1 DESC,", [target_id, or_host])


def reusable_scan(store: Store, target_id: str, declared_profile: str | None) -> Row | None:
    """A recent scan that declared the same profile. Never one without an answer, since our options may be why."""
    condition = """target_id = ? AND declared_profile IS NOT DISTINCT FROM ? AND scanned_at BETWEEN ? AND ?
        AND final_origin IS NOT NULL ORDER BY"""
    now = datetime.now(UTC)
    return _first_scan(store, None, condition, [target_id, declared_profile, now - REUSE_FOR, now])


def _first_scan(store: Store, sweep: str | None, condition_and_order: str, parameters: list[Any]) -> Row | None:
    with connect(store, [SCAN_ATTEMPTS], sweep) as views:
        query = f"FROM scan_attempts WHERE {condition_and_order} scanned_at DESC LIMIT 1"
        rows: list[Row] = views.sql(query, params=parameters).to_arrow_table().to_pylist()
    return rows[0] if rows else None


def load_scan(store: Store, scan: Row, *, with_bodies: bool) -> StoredScan:
    tables = [SCAN_ATTEMPTS, SITE_FACTS, REQUESTS, DNS_ANSWERS, *([BODIES] if with_bodies else [])]
    with connect(store, tables, sweep=scan["sweep"]) as views:

        def rows(table: Table, rest: str = "") -> pa.Table:
            return views.sql(f"FROM {table.name} WHERE scan_id = ? {rest}", params=[scan["scan_id"]]).to_arrow_table()

        row = rows(SITE_FACTS, "ORDER BY extractor_version DESC LIMIT 1").drop_columns(["scan_id", "sweep"])
        listing = rows(SCAN_ATTEMPTS)
        for name in listing.column_names:
            row = row.append_column(name, listing[name])
        requests = rows(REQUESTS, "ORDER BY seq")
        bodies = BODIES.schema.empty_table()
        if with_bodies:
            digests = requests["body_sha256"].drop_null().to_pylist()
            query = "FROM bodies WHERE part_id = ? AND body_sha256 IN (SELECT unnest(?::VARCHAR[]))"
            bodies = views.sql(query, params=[scan["part_id"], digests]).to_arrow_table()
        return StoredScan(row, requests, bodies, rows(DNS_ANSWERS).to_pylist())


def make_record(store: Store, scan: Row, rubric: Rubric) -> Row:
    """Scores the scan with the query that scores whole sweeps, and renders its sentences."""
    compiled = compile_rubric(rubric)
    stored = load_scan(store, scan, with_bodies=bool(compiled.reads))
    scored = _score(compiled, stored)
    (facts,) = stored.row.to_pylist()
    requests = stored.requests.to_pylist()
    level, grade = rubric.levels.get(scored["level"]), rubric.grades.get(scored["grade"])
    return {
        "host": facts["host"],
        "target": facts["target"],
        "finalOrigin": facts["final_origin"],
        "sweep": facts["sweep"],
        "scanId": facts["scan_id"],
        "scannedAt": _text(facts["scanned_at"]),
        "rubric": rubric.version,
        "rubricName": rubric.name,
        "rubricHash": rubric.content_hash,
        "extractorVersion": facts["extractor_version"],
        "score": scored["score"],
        "grade": scored["grade"],
        "gradeLabel": grade.label if grade else None,
        "level": scored["level"],
        "levelName": level.name if level else None,
        "confidence": scored["confidence"],
        "profile": scored["profile"],
        "profileBasis": scored["profile_basis"],
        "profileSignals": [
            {"id": name, "profile": signal.profile, "weight": signal.weight}
            for name, signal in rubric.signals.items()
            if scored[f"signal:{name}"]
        ],
        "commercialSignal": scored["commercial"],
        "dimensions": {name: scored[f"dimension:{name}"] for name in rubric.dimensions},
        "blockedReason": scored["blocked_reason"],
        "blockedNote": scored["blocked_note"],
        "fingerprint": scored["fingerprint"],
        "requestCount": sum(request["sent"] for request in requests),
        "requests": [
            {key: request[key] for key in ("method", "url", "probe", "sent", "status", "error", "truncated")}
            | {"elapsedMs": request["elapsed_ms"], "bodySha256": request["body_sha256"]}
            for request in requests
        ],
        "checks": [_check(compiled, name, scored, facts, requests, stored.dns_answers) for name in rubric.checks],
    }


def _score(compiled: CompiledRubric, stored: StoredScan) -> Row:
    row = (
        next(with_reads(compiled, stored.row, stored.requests, stored.bodies, every_text=True))
        if compiled.reads
        else stored.row
    )
    schema = compiled.input_schema(everything=True)
    values = [
        f"TRY({expression.sql}) AS {column('value', name, str(position))}"
        for name, placeholders in compiled.placeholders.items()
        for position, expression in enumerate(placeholders.values())
    ]
    query = compiled.query(also=[*compiled.formula.worth_columns(), *values])
    (batch,) = run_query(query, schema, row.select(schema.names).cast(schema).to_batches())
    return dict(batch.to_pylist()[0])


def _check(compiled: CompiledRubric, name: str, scored: Row, facts: Row, requests: list[Row], dns: list[Row]) -> Row:
    check = compiled.rubric.checks[name]
    outcome = decode(scored[f"check:{name}"], check)
    seqs = [each["seq"] for each in facts["scan_paths"] or () if each["path"] in check.reads.values()]
    seqs += [seq for group in compiled.sources[name] for seq in facts[f"{group}_evidence"] or ()]
    behind = [requests[seq] for seq in dict.fromkeys(seqs)]
    questions = dns if "dns" in compiled.sources[name] else []
    evidence = [*map(_request_line, behind), *(_dns_line(each) for each in questions if each["name"].startswith("_"))]
    values = {source: scored[f"value:{name}:{n}"] for n, source in enumerate(compiled.placeholders[name])}
    origin = facts["final_origin"] or f"https://{facts['host']}"
    url = behind[0]["url"] if behind else origin + next(iter(check.reads.values()), "/")
    words = {"url": url, "origin": origin, "host": facts["host"]}
    worth = scored[f"worth:{name}"] if scored["score"] is not None else None
    return {
        "id": name,
        "dimension": check.dimension,
        "tier": check.tier,
        "status": outcome.kind.status,
        "points": outcome.points,
        "counted": outcome.counted,
        "naReason": outcome.kind.na_reason,
        "reason": outcome.reason,
        "observed": outcome.observed.status,
        "worth": None if worth is None else round(worth, 3),
        "detail": _detail(compiled.rubric, check, outcome, values, scored, facts),
        "evidence": [_cut(line, MAX_LINE) for line in evidence[:_MAX_EVIDENCE]],
        "reproduce": PLACEHOLDER.sub(lambda m: shlex.quote(words[m[1]]) if m[1] in words else m[0], check.reproduce),
        "fix": check.fix or None if outcome.kind in (Kind.WARN, Kind.FAIL) else None,
    }


def _detail(rubric: Rubric, check: Check, outcome: Outcome, values: Row, scored: Row, facts: Row) -> str:
    if outcome.rule is None:
        lead = "Not collected" if outcome.observed is Kind.NOT_COLLECTED else "Not measured"
        seen = f"{lead}: {GAPS[outcome.reason].meaning}."
    else:
        seen = PLACEHOLDER.sub(lambda match: _text(values[match[1]]), outcome.rule.detail)
        seen = seen or f"{outcome.reason.replace('_', ' ').capitalize()}."
    if scored["blocked_reason"]:
        seen = f"The site was not measured. {scored['blocked_note']}" + (f" Seen: {seen}" if outcome.rule else "")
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
        note = f" Not scored: {_cut(endpoint['url'], 100)} {result}."
        notes += note if len(notes) + len(note) <= MAX_LINE - min(len(seen), 200) else ""
    return _cut(seen, MAX_LINE - len(notes)) + notes


def _either(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _request_line(request: Row) -> str:
    def header(pairs: Iterable[Row], name: str) -> str | None:
        return next((pair["value"] for pair in pairs if pair["name"].lower() == name), None)

    negotiated = " (Accept: text/markdown)" if header(request["request_headers"], "accept") == "text/markdown" else ""
    asked = f"{request['method']} {_cut(request['url'], 300)}{negotiated}"
    if request["status"] is None:
        return f"{asked} -> {'no answer' if request['sent'] else 'not sent'}: {request['error']}"
    location = header(request["response_headers"], "location") if 300 <= request["status"] < 400 else None
    content = f"to {location}" if location else header(request["response_headers"], "content-type")
    parts = (content, f"{request['body_bytes']} bytes", request["truncated"] and "truncated", request["error"])
    return f"{asked} -> {request['status']} {', '.join(filter(None, parts))}"


def _dns_line(answer: Row) -> str:
    records = "; ".join(f"{record['type']} {record['value']}" for record in answer["records"])
    return f"DNS {answer['type']} {answer['name']} -> {answer['rcode']} {records}".rstrip()


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value)) or "none"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
