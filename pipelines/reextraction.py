"""Rebuilds a sweep's facts from its stored observations, with the readers that a crawl uses."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

import pyarrow as pa

from pipelines.observations import DnsAnswer, Exchange
from pipelines.site.responses import ExchangeLog
from pipelines.site.site import Site
from pipelines.site.survey import EXTRACTOR_VERSION, Survey
from pipelines.site.targets import parse_site
from warehouse.errors import require_extra
from warehouse.package.tables import ADVISORIES, DEPENDENCIES, PACKAGE_OBSERVATIONS, TOOLS
from warehouse.registry import SITES, TargetKind
from warehouse.store.columns import Table
from warehouse.store.parts import RowStream, select
from warehouse.store.sweep_folder import DataFile, FileWriter, SweepFolder
from warehouse.store.tables import BODIES, DNS_ANSWERS, REQUESTS, SCAN_ATTEMPTS

_SCAN_COLUMNS = select(SCAN_ATTEMPTS, ("scan_id", "sweep", "part_id", "target", "probe_plan"))
_EXCHANGE_FIELDS = [field.name for field in fields(Exchange) if field.name in REQUESTS.schema.names]
_Rows = Mapping[str, Iterable[dict[str, Any]]]
_ROW_GROUP_BYTES = 16 * 2**20


class _Extractor(NamedTuple):
    version: int
    tables: tuple[Table, ...]
    rows_of_part: Callable[..., _Rows]
    """Takes a part's scans, and then its rows of each table. Gives the facts and the derived rows, by table."""
    derived: tuple[Table, ...] = ()
    """The tables beside the facts that are made from observations."""


def reextract(folder: SweepFolder, advance: Callable[[int], None]) -> None:
    """Adds facts under this extractor's version, and replaces the derived tables, in one commit. Older facts stay."""
    extractor = _extractor(folder.kind)
    with folder.writing():
        groups = [scans.group for scans in folder.files(SCAN_ATTEMPTS.name)]
        new = [file for group in groups for file in _reextract_group(folder, group, extractor, advance)]
        old = [file for file in folder.files(folder.kind.facts.name) if file.extractor_version == extractor.version]
        folder.commit(new, remove=old + [file for table in extractor.derived for file in folder.files(table.name)])


def _extractor(kind: TargetKind) -> _Extractor:
    if kind is SITES:
        tables = (REQUESTS, BODIES, DNS_ANSWERS)
        return _Extractor(EXTRACTOR_VERSION, tables, lambda *part: {kind.facts.name: _facts_of_part(*part)})
    require_extra("packages", "univers", "cvss")
    from pipelines.package import extraction

    derived = (DEPENDENCIES, ADVISORIES, TOOLS)
    return _Extractor(extraction.EXTRACTOR_VERSION, (PACKAGE_OBSERVATIONS,), extraction.rows_of_part, derived)


def _reextract_group(
    folder: SweepFolder, group: str | None, extractor: _Extractor, advance: Callable[[int], None]
) -> list[DataFile]:
    streams = [RowStream.of(folder, group, table, table.schema) for table in extractor.tables]
    versions = {folder.kind.facts: extractor.version} | dict.fromkeys(extractor.derived)
    writers = {
        table: FileWriter(folder, table.name, table.schema, group=group, extractor_version=version)
        for table, version in versions.items()
    }
    held: dict[Table, list[pa.RecordBatch]] = {table: [] for table in writers}
    for part_id, scans in RowStream.of(folder, group, SCAN_ATTEMPTS, _SCAN_COLUMNS).parts():
        rows = extractor.rows_of_part(scans, *(stream.take_part(part_id) for stream in streams))
        for table, batches in held.items():
            batches.append(pa.RecordBatch.from_pylist(list(rows.get(table.name, ())), table.schema))
            if sum(batch.nbytes for batch in batches) >= _ROW_GROUP_BYTES:
                writers[table].write(pa.Table.from_batches(batches))
                batches.clear()
        advance(len(scans))
    return [writer.write_all(held[table]) for table, writer in writers.items()]


def _facts_of_part(scans: pa.Table, requests: pa.Table, bodies: pa.Table, dns: pa.Table) -> Iterator[dict[str, Any]]:
    body_of = dict(zip(bodies["body_sha256"].to_pylist(), bodies["body"], strict=True))
    answers = defaultdict(list)
    for row in dns.to_pylist():
        records = [(record["type"], record["value"]) for record in row["records"]]
        answers[row["scan_id"]].append(DnsAnswer(row["name"], row["type"], row["rcode"], records))
    spans: dict[str, list[int]] = {}
    for position, scan_id in enumerate(requests["scan_id"].to_pylist()):
        spans.setdefault(scan_id, [position, 0])[1] += 1
    for scan in scans.to_pylist():
        rows = requests.slice(*spans.get(scan["scan_id"], (0, 0))).select(_EXCHANGE_FIELDS).to_pylist()
        log = ExchangeLog((_exchange(row, body_of) for row in rows), live=False)
        site = Site(parse_site(scan["target"]), log, answers[scan["scan_id"]])
        yield Survey(site, scan["probe_plan"]).facts() | scan


def _exchange(row: dict[str, Any], body_of: dict[str, Any]) -> Exchange:
    for name in ("request_headers", "response_headers"):
        row[name] = [(pair["name"], pair["value"]) for pair in row[name]]
    return Exchange(**row, read_body=body_of[row["body_sha256"]].as_py if row["body_sha256"] else bytes)
