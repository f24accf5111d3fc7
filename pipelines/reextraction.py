"""Rebuilds a sweep's facts from its stored observations, with the readers that a crawl uses."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple

import pyarrow as pa

from pipelines.observations import DnsAnswer, Exchange
from pipelines.site.answers import ExchangeLog
from pipelines.site.site import Site
from pipelines.site.survey import EXTRACTOR_VERSION, Survey
from pipelines.targets import parse_site
from warehouse.columns import Table
from warehouse.errors import require_extra
from warehouse.kinds import SITES, TargetKind
from warehouse.package_tables import PACKAGE_OBSERVATIONS
from warehouse.parts import RowStream, select
from warehouse.sweep_folder import DataFile, FileWriter, SweepFolder
from warehouse.tables import BODIES, DNS_ANSWERS, REQUESTS, SCAN_ATTEMPTS

_SCAN_COLUMNS = select(SCAN_ATTEMPTS, ("scan_id", "sweep", "part_id", "target", "probe_plan"))
_EXCHANGE_FIELDS = [field.name for field in fields(Exchange) if field.name in REQUESTS.schema.names]


class _Extractor(NamedTuple):
    version: int
    tables: tuple[Table, ...]
    facts_of_part: Callable[..., Iterator[dict[str, Any]]]
    """Takes a part's scans, and then its rows of each table."""


def reextract(folder: SweepFolder, advance: Callable[[int], None]) -> None:
    """Adds facts under this extractor's version in one commit. Those of other versions stay."""
    extractor = _extractor(folder.kind)
    with folder.writing():
        new = [_reextract_group(folder, scans.group, extractor, advance) for scans in folder.files(SCAN_ATTEMPTS.name)]
        old = [file for file in folder.files(folder.kind.facts.name) if file.extractor_version == extractor.version]
        folder.commit(new, remove=old)


def _extractor(kind: TargetKind) -> _Extractor:
    if kind is SITES:
        return _Extractor(EXTRACTOR_VERSION, (REQUESTS, BODIES, DNS_ANSWERS), _facts_of_part)
    require_extra("packages", "univers", "cvss")
    from pipelines.packages import extraction

    return _Extractor(extraction.EXTRACTOR_VERSION, (PACKAGE_OBSERVATIONS,), extraction.facts_of_part)


def _reextract_group(
    folder: SweepFolder, group: str | None, extractor: _Extractor, advance: Callable[[int], None]
) -> DataFile:
    streams = [RowStream.of(folder, group, table, table.schema) for table in extractor.tables]
    name, schema = folder.kind.facts.name, folder.kind.facts.schema

    def batches() -> Iterator[pa.RecordBatch]:
        for part_id, scans in RowStream.of(folder, group, SCAN_ATTEMPTS, _SCAN_COLUMNS).parts():
            facts = extractor.facts_of_part(scans, *(stream.take_part(part_id) for stream in streams))
            yield pa.RecordBatch.from_pylist(list(facts), schema)
            advance(len(scans))

    return FileWriter(folder, name, schema, group=group, extractor_version=extractor.version).write_all(batches())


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
