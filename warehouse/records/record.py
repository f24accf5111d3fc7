"""The record of one scan: its outcomes with their detail and evidence, and all that is needed to verify them."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from warehouse.gaps import GAPS
from warehouse.package.gate import verdict_fields
from warehouse.package.records import PACKAGE_ROWS, finding_lines, package_fields
from warehouse.reasons import explain
from warehouse.records.scores import ROWS_AT_ONCE, score_scans, stored_score
from warehouse.records.text import MAX_LINE, as_text, cut, detail_of, dns_line, request_line
from warehouse.rubric.codes import Kind, decode
from warehouse.rubric.compiler import PLACEHOLDER, CompiledRubric, compile_rubric
from warehouse.rubric.loading import newest_rubric_for
from warehouse.rubric.model import Rubric
from warehouse.rubric.reads import with_reads
from warehouse.store.columns import Table
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import BODIES, DNS_ANSWERS, REQUESTS, SCAN_ATTEMPTS
from warehouse.store.views import connect

_MAX_EVIDENCE = 12
# A package's gaps that the check's own fix closes. So it does those that a rule gives to the publisher.
_FIXABLE_GAPS = ("no_sbom", "unpublished")
Row = dict[str, Any]


@dataclass(frozen=True)
class StoredScan:
    folder: SweepFolder
    row: pa.Table
    """One row, with the columns of scan_attempts and of the newest facts."""
    requests: pa.Table
    bodies: pa.Table
    further: dict[str, list[Row]]
    """What a record shows of the other tables of its kind, by name."""

    @property
    def newest_rubric(self) -> Rubric:
        return newest_rubric_for(self.folder.kind.name, self.row["extractor_version"][0].as_py())


def latest_scan(store: Store, target_id: str, *, or_host: str | None = None, sweep: str | None = None) -> Row | None:
    """The newest scan of a target or, failing that, of any target on a host."""
    return _first_scan(
        store, sweep, "(target_id = $1 OR host = $2) ORDER BY target_id = $1 DESC,", [target_id, or_host]
    )


def latest_scan_under(store: Store, target_id: str, declared_profile: str | None, sweep: str | None) -> Row | None:
    condition = "target_id = ? AND declared_profile IS NOT DISTINCT FROM ? ORDER BY"
    return _first_scan(store, sweep, condition, [target_id, declared_profile])


def _first_scan(store: Store, sweep: str | None, condition_and_order: str, parameters: list[Any]) -> Row | None:
    with connect(store, [SCAN_ATTEMPTS], sweep) as views:
        query = f"FROM scan_attempts WHERE read_less IS NOT true AND {condition_and_order} scanned_at DESC LIMIT 1"
        rows: list[Row] = views.sql(query, params=parameters).to_arrow_table().to_pylist()
    return rows[0] if rows else None


def load_scan(store: Store, scan: Row, *, with_bodies: bool) -> StoredScan:
    """`scan` needs sweep, scan_id and part_id, which may be None."""
    folder = store.sweep(scan["sweep"])
    kind = folder.kind
    tables = [table for table in kind.part_tables if with_bodies or table is not BODIES]
    with connect(store, tables, scan["sweep"], folder.group_of(scan["scan_id"], scan["part_id"])) as views:

        def rows(table: Table, rest: str = "", selected: str = "*") -> pa.Table:
            query = f"SELECT {selected} FROM {table.name} WHERE scan_id = ? {rest}"
            return views.sql(query, params=[scan["scan_id"]]).to_arrow_table()

        row = rows(kind.facts, "ORDER BY extractor_version DESC LIMIT 1").drop_columns(["scan_id", "sweep"])
        listing = rows(SCAN_ATTEMPTS)
        for name in listing.column_names:
            row = row.append_column(name, listing[name])
        requests = rows(REQUESTS, "ORDER BY seq")
        bodies = BODIES.schema.empty_table()
        if with_bodies:
            digests = requests["body_sha256"].drop_null().to_pylist()
            query = "FROM bodies WHERE part_id = ? AND body_sha256 IN (SELECT unnest(?::VARCHAR[]))"
            bodies = views.sql(query, params=[listing["part_id"][0].as_py(), digests]).to_arrow_table()
        shown = PACKAGE_ROWS if kind.name == "package" else {DNS_ANSWERS: ("", "*")}
        further = {table.name: rows(table, *clauses).to_pylist() for table, clauses in shown.items()}
        return StoredScan(folder, row, requests, bodies, further)


def make_record(store: Store, scan: Row, rubric: Rubric | None = None) -> Row:
    """Without a rubric, under the newest shipped one that can score the scan's facts."""
    stored = load_scan(store, scan, with_bodies=bool(rubric and rubric.read_paths))
    return record_of(stored, rubric or stored.newest_rubric)


def record_of(stored: StoredScan, rubric: Rubric) -> Row:
    """Has the scan scored by the query that scores whole sweeps, unless it has been, and renders its sentences."""
    compiled = compile_rubric(rubric)
    row = stored.row
    if compiled.reads:
        row = next(with_reads(compiled, row, stored.requests, stored.bodies, every_text=True))
    if (scored := stored_score(stored.folder, compiled, row)) is None:
        (scored,) = score_scans(compiled, row)
    (facts,) = stored.row.to_pylist()
    requests = stored.requests.to_pylist()
    grade = rubric.grades.get(scored["grade"])
    checks = [
        _outcome(compiled, name, scored, facts) | _evidence(compiled, name, facts, requests, stored.further)
        for name in rubric.checks
    ]
    return {
        "kind": rubric.kind,
        "host": facts["host"],
        "target": facts["target"],
        "sweep": facts["sweep"],
        "scanId": facts["scan_id"],
        "scannedAt": as_text(facts["scanned_at"]),
        "rubric": rubric.version,
        "rubricName": rubric.name,
        "rubricHash": rubric.content_hash,
        "extractorVersion": facts["extractor_version"],
        "score": scored["score"],
        "grade": scored["grade"],
        "gradeLabel": grade.label if grade else None,
        "confidence": scored["confidence"],
        "dimensions": {name: scored[f"dimension:{name}"] for name in rubric.dimensions},
        "blockedReason": scored["blocked_reason"],
        "blockedNote": scored["blocked_note"],
        "blockedRemedy": explain(scored["blocked_reason"]).remedy if scored["blocked_reason"] else None,
        "fingerprint": scored["fingerprint"],
        **(
            package_fields(rubric, scored, facts, stored.further)
            | verdict_fields(rubric, facts, checks, lambda other: next(outcomes_of(other, stored.row)))
            if rubric.kind == "package"
            else _site_fields(rubric, scored, facts)
        ),
        "requestCount": sum(request["sent"] for request in requests),
        "requests": [
            {key: request[key] for key in ("method", "url", "probe", "sent", "status", "error", "truncated")}
            | {"elapsedMs": request["elapsed_ms"], "bodySha256": request["body_sha256"]}
            for request in requests
        ],
        "checks": checks,
    }


def outcomes_of(rubric: Rubric, scans: pa.Table) -> Iterator[list[Row]]:
    """For each row of scan_attempts with its facts, a record's checks less their evidence. Nothing is `read`."""
    compiled = compile_rubric(rubric)
    facts = (row for batch in scans.to_batches(ROWS_AT_ONCE) for row in batch.to_pylist())
    for scored, scan in zip(score_scans(compiled, scans), facts, strict=True):
        yield [_outcome(compiled, name, scored, scan) for name in rubric.checks]


def fixes(record: Row) -> list[Row]:
    """The checks that the publisher can mend, each with its `gain` in points.

    One that caps the score comes first, and also gains what the cap took. The others' gains hold once it is mended.
    """
    cap = record.get("cappedBy")
    earned = sum((check["worth"] or 0) * (check["points"] or 0) for check in record["checks"])
    taken = {cap: max(0, earned - record["score"])} if cap else {}
    gains = [
        check | {"gain": (check["worth"] or 0) * (1 - check["points"]) + taken.get(check["id"], 0)}
        for check in record["checks"]
        if check["fix"] or check["status"] in ("warn", "fail")
    ]
    return sorted(gains, key=lambda check: (check["id"] != cap, -check["gain"]))


def _site_fields(rubric: Rubric, scored: Row, facts: Row) -> Row:
    level = rubric.levels.get(scored["level"])
    return {
        "finalOrigin": facts["final_origin"],
        "homeKind": facts["home_kind"],
        "scoreMax": scored["score_max"],
        "level": scored["level"],
        "levelName": level.name if level else None,
        "profile": scored["profile"],
        "profileBasis": scored["profile_basis"],
        "profileSignals": [
            {"id": name, "profile": signal.profile, "weight": signal.weight}
            for name, signal in rubric.signals.items()
            if scored[f"signal:{name}"]
        ],
        "commercialSignal": scored["commercial"],
    }


def _outcome(compiled: CompiledRubric, name: str, scored: Row, facts: Row) -> Row:
    rubric = compiled.rubric
    check = rubric.checks[name]
    outcome = decode(scored[f"check:{name}"], check)
    values = {source: scored[f"value:{name}:{n}"] for n, source in enumerate(compiled.placeholders[name])}
    worth = scored[f"worth:{name}"] if scored["score"] is not None else None
    is_fixable = outcome.kind in (Kind.WARN, Kind.FAIL)
    if rubric.kind == "package" and outcome.gap_owner == "publisher" and worth is not None:
        is_fixable = outcome.rule is not None or outcome.reason in _FIXABLE_GAPS
    return {
        "id": name,
        "dimension": check.dimension,
        "tier": check.tier,
        "status": outcome.kind.status,
        "points": outcome.points,
        "counted": outcome.counted,
        "naReason": outcome.kind.na_reason,
        "gapOwner": outcome.gap_owner,
        "reason": outcome.reason,
        "observed": outcome.observed.status,
        "worth": None if worth is None else round(worth, 3),
        "detail": detail_of(rubric, check, outcome, values, scored, facts),
        "fix": check.fix or None if is_fixable else None,
        "remedy": GAPS[outcome.reason].remedy if outcome.gap_owner and outcome.reason in GAPS else None,
    }


def _evidence(
    compiled: CompiledRubric, name: str, facts: Row, requests: list[Row], further: dict[str, list[Row]]
) -> Row:
    check, groups = compiled.rubric.checks[name], compiled.sources[name]
    seqs = [each["seq"] for each in facts.get("scan_paths") or () if each["path"] in check.reads.values()]
    seqs += [seq for group in groups for seq in facts[f"{group}_evidence"] or ()]
    behind = [requests[seq] for seq in dict.fromkeys(seqs)]
    lines = list(map(request_line, behind))
    if compiled.rubric.kind == "package":
        lines = [*finding_lines(groups, facts), *lines]
        words = {"target": facts["target"]}
    else:
        questions = further[DNS_ANSWERS.name] if "dns" in groups else []
        lines += [dns_line(each) for each in questions if each["name"].startswith("_")]
        origin = facts["final_origin"] or f"https://{facts['host']}"
        url = behind[0]["url"] if behind else origin + next(iter(check.reads.values()), "/")
        words = {"url": url, "origin": origin, "host": facts["host"]}
    return {
        "evidence": [cut(line, MAX_LINE) for line in lines[:_MAX_EVIDENCE]],
        "reproduce": PLACEHOLDER.sub(lambda m: shlex.quote(words[m[1]]) if m[1] in words else m[0], check.reproduce),
    }
