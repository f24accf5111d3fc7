"""Makes the facts of stored site scans, with the probes that a crawl uses."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import pyarrow as pa

from pipelines.observations import DnsAnswer, Exchange
from pipelines.site.preview import preview_in
from pipelines.site.responses import ExchangeLog
from warehouse.kind import Row
from warehouse.store.tables import REQUESTS

_EXCHANGE_FIELDS = [field.name for field in fields(Exchange) if field.name in REQUESTS.schema.names]


def stored_scans(
    scans: pa.Table, requests: pa.Table, bodies: pa.Table, dns: pa.Table | None = None
) -> Iterator[tuple[Row, ExchangeLog, list[DnsAnswer]]]:
    """Each scan of a part, with its requests and its DNS answers."""
    body_of = dict(zip(bodies["body_sha256"].to_pylist(), bodies["body"], strict=True))
    answers = defaultdict(list)
    for row in [] if dns is None else dns.to_pylist():
        records = [(record["type"], record["value"]) for record in row["records"]]
        answers[row["scan_id"]].append(DnsAnswer(row["name"], row["type"], row["rcode"], records))
    spans: dict[str, list[int]] = {}
    for position, scan_id in enumerate(requests["scan_id"].to_pylist()):
        spans.setdefault(scan_id, [position, 0])[1] += 1
    for scan in scans.to_pylist():
        rows = requests.slice(*spans.get(scan["scan_id"], (0, 0))).select(_EXCHANGE_FIELDS).to_pylist()
        log = ExchangeLog((_exchange(row, body_of) for row in rows), live=False, preview=preview_in(scan["target_id"]))
        yield scan, log, answers[scan["scan_id"]]


def _exchange(row: Row, body_of: dict[str, Any]) -> Exchange:
    for name in ("request_headers", "response_headers"):
        row[name] = [(pair["name"], pair["value"]) for pair in row[name]]
    return Exchange(**row, read_body=body_of[row["body_sha256"]].as_py if row["body_sha256"] else bytes)
