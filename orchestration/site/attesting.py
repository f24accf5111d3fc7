"""Finds in a store the A2A agent cards that verdicts on sites are about."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.site.agent_assessment import FACTS, assess_agent
from warehouse.errors import UsageError
from warehouse.gaps import GAPS, READ
from warehouse.kind import Row
from warehouse.records.record import load_scan
from warehouse.registry import kind_named
from warehouse.site.target_ids import PREVIEW_MARK
from warehouse.store.manifest import DataFile
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import BODIES, REQUESTS, SCAN_ATTEMPTS
from warehouse.verdicts.issuing import Assessed

_SCAN = select(SCAN_ATTEMPTS, ("scan_id", "part_id", "target_id", "scanned_at"))
_HOP = select(REQUESTS, ("scan_id", "part_id", "seq", "url", "body_sha256"))


def assess_scan(store: Store, scan: Row) -> Assessed:
    if PREVIEW_MARK in scan["target_id"]:
        raise UsageError(f"{scan['target_id']} is a preview, which gets no verdict; scan and name the site itself.")
    _require_bodies(store.sweep(scan["sweep"]))
    stored = load_scan(store, scan, with_bodies=True)
    if assessed := _assess(stored.facts, stored.requests, stored.bodies):
        return assessed
    if (state := stored.facts["a2a_state"]) == READ:
        raise UsageError(f"{scan['target_id']} has no A2A agent card; name a site that has one, or a package.")
    raise UsageError(
        f"The A2A agent card of {scan['target_id']} could not be read ({GAPS[state].meaning}), "
        "so there is nothing to judge; scan it again."
    )


def assess_group(folder: SweepFolder, file: DataFile) -> Iterator[tuple[Row, Assessed | None]]:
    _require_bodies(folder)
    schema = select(kind_named("site").facts, FACTS)
    facts = RowStream(folder.batches(folder.facts(file.group), schema), schema)
    requests = RowStream.of(folder, file.group, REQUESTS, _HOP)
    bodies = RowStream.of(folder, file.group, BODIES, BODIES.schema)
    for part_id, scans in RowStream.of(folder, file.group, SCAN_ATTEMPTS, _SCAN).parts():
        part = requests.take_part(part_id), bodies.take_part(part_id)
        yield from ((scan, _assess(scan, *part)) for scan in facts.beside(scans).to_pylist())


def _require_bodies(folder: SweepFolder) -> None:
    if not folder.files(BODIES.name):
        raise UsageError(f"This copy of sweep {folder.name} has no bodies, and so no cards; use the original store.")


def _assess(scan: Row, requests: pa.Table, bodies: pa.Table) -> Assessed | None:
    if not scan["a2a_found"] or PREVIEW_MARK in scan["target_id"]:
        return None
    # A scan's requests are adjacent and in order.
    first = pc.index(requests["scan_id"], scan["scan_id"]).as_py()
    hops = [requests.slice(first + seq, 1).to_pylist()[0] for seq in scan["a2a_evidence"]]
    body = bodies["body"][pc.index(bodies["body_sha256"], hops[-1]["body_sha256"]).as_py()]
    return assess_agent(scan, hops, body.as_py())
