"""The record of one scan: its outcomes with their detail and evidence, and all that is needed to verify them."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import duckdb
import pyarrow as pa

from warehouse.gaps import GAPS
from warehouse.kind import Row
from warehouse.reasons import explain
from warehouse.records.text import MAX_LINE, as_text, cut, detail_of, request_line
from warehouse.registry import kind_named
from warehouse.rubric.codes import OutcomeKind, decode
from warehouse.rubric.compiler import PLACEHOLDER, CompiledRubric, compile_rubric
from warehouse.rubric.formula import column
from warehouse.rubric.loading import newest_rubric_for
from warehouse.rubric.model import Rubric
from warehouse.rubric.reads import with_reads
from warehouse.rubric.scoring import run_query, score_inputs
from warehouse.rubric.worth import worth_of
from warehouse.sql import literal, open_shared_database
from warehouse.store.columns import Table, conform
from warehouse.store.snapshot import Snapshot, read_snapshot
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import BODIES, REQUESTS, SCAN_ATTEMPTS
from warehouse.store.views import parquet_sql, scores_schema, table_sql

_MAX_EVIDENCE = 12
_ROWS_AT_ONCE = 256

Evidence = tuple[Iterable[str], Iterable[str], dict[str, str]]
"""The lines before a check's requests, the lines after them, and the values for its `reproduce` command."""


@dataclass(frozen=True)
class StoredScan:
    folder: SweepFolder
    row: pa.Table
    """One row, with the columns of scan_attempts and of the newest facts."""
    requests: pa.Table
    bodies: pa.Table
    further: dict[str, list[Row]]
    """What a record shows of the other tables of its kind, by name."""

    @cached_property
    def facts(self) -> Row:
        return dict(self.row.to_pylist()[0])


def load_scan(store: Store, scan: Row, *, with_bodies: bool) -> StoredScan:
    """`scan` needs kind, sweep, scan_id and part_id, which may be None."""
    kind = kind_named(scan["kind"])
    tables = [table for table in kind.part_tables if with_bodies or table is not BODIES]

    def read(snapshot: Snapshot) -> StoredScan:
        (folder,) = snapshot.folders
        group = folder.group_of(scan["scan_id"], scan["part_id"])
        snapshot.check_whole({table.name for table in tables}, group)
        with open_shared_database() as database:

            def source(table: Table) -> str:
                return table_sql(table, list(map(folder.address, folder.files(table.name, group))))

            def rows(table: Table, rest: str = "", selected: str = "*") -> pa.Table:
                query = f"SELECT {selected} FROM {source(table)} WHERE scan_id = {literal(scan['scan_id'])} {rest}"
                return database.sql(query).to_arrow_table()

            facts = _scan_in(database, folder.address(folder.facts(group)), kind.facts.schema, scan["scan_id"])
            facts = facts.drop_columns(["scan_id", "sweep"])
            listing, requests = rows(SCAN_ATTEMPTS), rows(REQUESTS, "ORDER BY seq")
            row = pa.table([*facts.columns, *listing.columns], [*facts.column_names, *listing.column_names])
            bodies = BODIES.schema.empty_table()
            if with_bodies:
                digests = requests["body_sha256"].drop_null().to_pylist()
                query = f"FROM {source(BODIES)} WHERE part_id = ? AND body_sha256 IN (SELECT unnest(?::VARCHAR[]))"
                bodies = database.sql(query, params=[listing["part_id"][0].as_py(), digests]).to_arrow_table()
            further = {table.name: rows(table, *clauses).to_pylist() for table, clauses in kind.record_rows().items()}
            return StoredScan(folder, row, requests, bodies, further)

    return read_snapshot(store, read, [scan["sweep"]])


def make_record(store: Store, scan: Row, rubric: Rubric | None = None) -> Row:
    """Makes a scan's record. The default rubric is the newest shipped one that can score the scan's facts."""
    with_bodies = kind_named(scan["kind"]).records_read_bodies or bool(rubric and rubric.read_paths)

    def read(_: Snapshot) -> Row:
        stored = load_scan(store, scan, with_bodies=with_bodies)
        return _record_of(stored, rubric or newest_rubric_for(scan["kind"], stored.facts["extractor_version"]))

    return read_snapshot(store, read, [scan["sweep"]])


def _record_of(stored: StoredScan, rubric: Rubric) -> Row:
    compiled, row, facts = compile_rubric(rubric), stored.row, stored.facts
    if compiled.reads:
        row = next(with_reads(compiled, row, stored.requests, stored.bodies, every_text=True))
    scored = _stored_score(stored, rubric) or next(_scores(compiled, row))
    requests, grade = stored.requests.to_pylist(), rubric.grades.get(scored["grade"])
    (outcomes,) = _outcomes(compiled, row, [scored])
    checks = [outcome | _evidence(compiled, outcome["id"], stored, requests) for outcome in outcomes]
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
        **rubric.of.record_fields(stored, rubric, scored, checks),
        "requestCount": sum(request["sent"] for request in requests),
        "requests": [
            {key: request[key] for key in ("method", "url", "probe", "sent", "status", "error", "truncated")}
            | {"elapsedMs": request["elapsed_ms"], "bodySha256": request["body_sha256"]}
            for request in requests
        ],
        "checks": checks,
    }


def outcomes_of(rubric: Rubric, scans: pa.Table) -> Iterator[list[Row]]:
    """Returns a record's checks, without evidence or `read`, for each row of scan_attempts with its facts."""
    compiled = compile_rubric(rubric)
    return _outcomes(compiled, scans, _scores(compiled, scans))


def fixes(record: Row) -> list[Row]:
    """Returns the checks that the publisher can fix, each with its `gain` in points.

    A check that caps the score comes first, and also gains what the cap took. The other gains apply once it is
    fixed.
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


def _stored_score(stored: StoredScan, rubric: Rubric) -> Row | None:
    """The scan's row of scores, if the store has it for the newest facts."""
    if (file := stored.folder.whole_scores(rubric)) is None:
        return None
    with open_shared_database() as database:
        found = _scan_in(database, stored.folder.address(file), scores_schema(rubric), stored.facts["scan_id"])
    row = next(iter(found.to_pylist()), None)
    return row if row and row["extractor_version"] == stored.facts["extractor_version"] else None


def _scan_in(database: duckdb.DuckDBPyConnection, path: str, schema: pa.Schema, scan_id: str) -> pa.Table:
    """A scan's row of a wide file. To give DuckDB the schema would take longer than the query."""
    found = database.sql(f"FROM {parquet_sql([path])} WHERE scan_id = {literal(scan_id)}").to_arrow_table()
    return pa.Table.from_batches([conform(batch, schema) for batch in found.to_batches()], schema)


def _scores(compiled: CompiledRubric, scans: pa.Table) -> Iterator[Row]:
    return _rows(score_inputs(compiled, *_inputs(compiled, scans)))


def _inputs(compiled: CompiledRubric, scans: pa.Table) -> tuple[pa.Schema, list[pa.RecordBatch]]:
    schema = compiled.input_schema(everything=True)
    return schema, scans.select(schema.names).cast(schema).to_batches()


def _rows(batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
    for batch in batches:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            yield from batch.slice(start, _ROWS_AT_ONCE).to_pylist()


def _outcomes(compiled: CompiledRubric, scans: pa.Table, scores: Iterable[Row]) -> Iterator[list[Row]]:
    """Adds to each scan's scores what a record shows besides: each check's worth, and the values in its sentence."""
    rubric = compiled.rubric
    shown = list(dict.fromkeys(each.sql for check in compiled.placeholders.values() for each in check.values()))
    selected = [f"TRY({sql}) AS {column('value', str(position))}" for position, sql in enumerate(shown)]
    query = f"SELECT {', '.join([*selected, 'scan_id'])} FROM input"
    rows = _rows(run_query(query, *_inputs(compiled, scans)))
    values = (dict(zip(shown, row.values(), strict=False)) for row in rows)
    for scored, its_values, facts in zip(scores, values, _rows(scans.to_batches()), strict=True):
        observed = {name: decode(scored[f"check:{name}"], check).observed for name, check in rubric.checks.items()}
        uncounted = frozenset(name for name, kind in observed.items() if kind > OutcomeKind.NOT_MEASURED)
        worth = {} if scored["score"] is None else worth_of(rubric, scored["profile"], scored["commercial"], uncounted)
        yield [_outcome(compiled, name, scored, its_values, facts, worth.get(name)) for name in rubric.checks]


def _outcome(compiled: CompiledRubric, name: str, scored: Row, by_sql: Row, facts: Row, worth: float | None) -> Row:
    rubric = compiled.rubric
    check = rubric.checks[name]
    outcome = decode(scored[f"check:{name}"], check)
    values = {text: by_sql[expression.sql] for text, expression in compiled.placeholders[name].items()}
    is_fixable = outcome.kind in (OutcomeKind.WARN, OutcomeKind.FAIL)
    if not rubric.of.has_profiles and outcome.gap_owner == "publisher" and worth is not None:
        is_fixable = outcome.rule is not None or outcome.reason in rubric.of.fixable_gaps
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


def _evidence(compiled: CompiledRubric, name: str, stored: StoredScan, requests: list[Row]) -> Row:
    check, groups, facts = compiled.rubric.checks[name], compiled.sources[name], stored.facts
    seqs = [each["seq"] for each in facts.get("scan_paths") or () if each["path"] in check.reads.values()]
    seqs += [seq for group in groups for seq in facts[f"{group}_evidence"] or ()]
    behind = [requests[seq] for seq in dict.fromkeys(seqs)]
    before, after, words = compiled.rubric.of.evidence(stored, check, groups, behind)
    return {
        "evidence": [cut(line, MAX_LINE) for line in [*before, *map(request_line, behind), *after][:_MAX_EVIDENCE]],
        "reproduce": PLACEHOLDER.sub(lambda m: shlex.quote(words[m[1]]) if m[1] in words else m[0], check.reproduce),
    }
