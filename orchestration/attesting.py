"""Finds in a store what the verdicts on one scan, or on a whole sweep, are made of."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.site.agent_assessment import FACTS, assess_agent
from warehouse.errors import UsageError
from warehouse.gaps import GAPS, READ
from warehouse.package.verdicts import assess_packages
from warehouse.records.record import Row, load_scan
from warehouse.registry import PACKAGES
from warehouse.store.attempts import superseded_ids, without
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import DataFile, SweepFolder
from warehouse.store.tables import BODIES, PACKAGE_FACTS, REQUESTS, SCAN_ATTEMPTS, SITE_FACTS
from warehouse.verdicts.issuing import Assessed

_SITE_SCAN = select(SCAN_ATTEMPTS, ("scan_id", "part_id", "target_id", "scanned_at"))
_HOP = select(REQUESTS, ("scan_id", "part_id", "seq", "url", "body_sha256"))
_PACKAGES_AT_ONCE = 512


def assess_scan(store: Store, scan: Row) -> Assessed:
    is_package = scan["kind"] == PACKAGES.name
    if not is_package:
        _require_bodies(store.sweep(scan["sweep"]))
    stored = load_scan(store, scan, with_bodies=not is_package)
    (row,) = stored.row.to_pylist()
    if is_package:
        assessed, state = next(assess_packages(stored.row)), row["package_state"]
    else:
        assessed, state = next(_assess_agents(stored.row, stored.requests, stored.bodies)), row["a2a_state"]
    if assessed:
        return assessed
    if state == READ:
        raise UsageError(f"{scan['target_id']} has no A2A agent card; name a site that has one, or a package.")
    what = scan["target_id"] if is_package else f"The A2A agent card of {scan['target_id']}"
    raise UsageError(f"{what} could not be read ({GAPS[state].meaning}), so there is nothing to judge; scan it again.")


def assess_sweep(folder: SweepFolder) -> Iterator[tuple[str, Assessed | None]]:
    """Each target's id, and its latest attempt assessed, or None where there is nothing to judge."""
    superseded = superseded_ids(folder)
    assess_group = _group_of_packages if folder.kind is PACKAGES else _group_of_sites
    for file in folder.files(SCAN_ATTEMPTS.name):
        yield from assess_group(folder, file, superseded)


def _group_of_packages(
    folder: SweepFolder, file: DataFile, superseded: pa.Array
) -> Iterator[tuple[str, Assessed | None]]:
    facts = _facts(folder, file, select(PACKAGE_FACTS, {*PACKAGE_FACTS.schema.names} - {"scan_id", "sweep"}))
    for batch in folder.batches(file, SCAN_ATTEMPTS.schema, _PACKAGES_AT_ONCE):
        scans = without(_beside(pa.Table.from_batches([batch]), facts), superseded)
        yield from zip(scans["target_id"].to_pylist(), assess_packages(scans), strict=True)


def _group_of_sites(folder: SweepFolder, file: DataFile, superseded: pa.Array) -> Iterator[tuple[str, Assessed | None]]:
    _require_bodies(folder)
    facts = _facts(folder, file, select(SITE_FACTS, FACTS))
    requests = RowStream.of(folder, file.group, REQUESTS, _HOP)
    bodies = RowStream.of(folder, file.group, BODIES, BODIES.schema)
    for part_id, listed in RowStream.of(folder, file.group, SCAN_ATTEMPTS, _SITE_SCAN).parts():
        scans = without(_beside(listed, facts), superseded)
        assessed = _assess_agents(scans, requests.take_part(part_id), bodies.take_part(part_id))
        yield from zip(scans["target_id"].to_pylist(), assessed, strict=True)


def _require_bodies(folder: SweepFolder) -> None:
    if not folder.files(BODIES.name):
        raise UsageError(f"This copy of sweep {folder.name} has no bodies, and so no cards; use the original store.")


def _facts(folder: SweepFolder, file: DataFile, schema: pa.Schema) -> RowStream:
    return RowStream(folder.batches(folder.facts(file.group), schema), schema)


def _beside(scans: pa.Table, facts: RowStream) -> pa.Table:
    taken = facts.take(len(scans))
    return pa.table([*scans.columns, *taken.columns], [*scans.column_names, *taken.column_names])


def _assess_agents(scans: pa.Table, requests: pa.Table, bodies: pa.Table) -> Iterator[Assessed | None]:
    for scan in scans.select(["scan_id", "scanned_at", *FACTS]).to_pylist():
        if not scan["a2a_found"]:
            yield None
            continue
        # A scan's requests are adjacent and in order.
        first = pc.index(requests["scan_id"], scan["scan_id"]).as_py()
        hops = [requests.slice(first + seq, 1).to_pylist()[0] for seq in scan["a2a_evidence"]]
        body = bodies["body"][pc.index(bodies["body_sha256"], hops[-1]["body_sha256"]).as_py()]
        yield assess_agent(scan, hops, body.as_py())
