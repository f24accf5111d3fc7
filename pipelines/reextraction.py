"""Rebuilds a sweep's facts from its stored observations, with the readers that a crawl uses."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any

import pyarrow as pa

from pipelines.observations import DnsAnswer, Exchange
from pipelines.site.answers import ExchangeLog
from pipelines.site.site import Site
from pipelines.site.survey import EXTRACTOR_VERSION, Survey
from pipelines.targets import parse_site
from warehouse.parts import RowStream, select
from warehouse.sweep_folder import DataFile, FileWriter, SweepFolder
from warehouse.tables import BODIES, DNS_ANSWERS, REQUESTS, SCAN_ATTEMPTS, SITE_FACTS

_SCAN_COLUMNS = select(SCAN_ATTEMPTS, ("scan_id", "sweep", "part_id", "target", "probe_plan"))
_EXCHANGE_FIELDS = [field.name for field in fields(Exchange) if field.name in REQUESTS.schema.names]
_ROW_GROUP_BYTES = 32 * 2**20


def reextract(folder: SweepFolder, advance: Callable[[int], None]) -> None:
    """Adds facts under this extractor's version in one commit. Those of other versions stay."""
    with folder.writing():
        new = [_reextract_group(folder, scans.group, advance) for scans in folder.files(SCAN_ATTEMPTS.name)]
        folder.commit(
            new, remove=[f for f in folder.files(SITE_FACTS.name) if f.extractor_version == EXTRACTOR_VERSION]
        )


def _reextract_group(folder: SweepFolder, group: str | None, advance: Callable[[int], None]) -> DataFile:
    streams = [RowStream.of(folder, group, table, table.schema) for table in (REQUESTS, BODIES, DNS_ANSWERS)]
    writer = FileWriter(folder, SITE_FACTS.name, SITE_FACTS.schema, group=group, extractor_version=EXTRACTOR_VERSION)
    held: list[pa.RecordBatch] = []
    for part_id, scans in RowStream.of(folder, group, SCAN_ATTEMPTS, _SCAN_COLUMNS).parts():
        facts = _facts_of_part(scans, *(stream.take_part(part_id) for stream in streams))
        held.append(pa.RecordBatch.from_pylist(list(facts), SITE_FACTS.schema))
        advance(len(scans))
        if sum(batch.nbytes for batch in held) >= _ROW_GROUP_BYTES:
            writer.write(pa.Table.from_batches(held))
            held = []
    writer.write(pa.Table.from_batches(held, SITE_FACTS.schema))
    return writer.close()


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
