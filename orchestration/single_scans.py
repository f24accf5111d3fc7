"""A scan of one target, which is stored as a sweep of its own, and later moved into a pack."""

import re
import secrets
from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa

from orchestration.planning import SweepRequest
from orchestration.reuse import reusable_record
from orchestration.steps import run_sweep
from warehouse.kind import Lookup, Row
from warehouse.records.lookup import latest_scan
from warehouse.records.record import make_record
from warehouse.store.packing import pack_single_scans
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SINGLE_SCAN
from warehouse.store.tables import LISTED_COLUMNS


def scan_one(store: Store, request: SweepRequest, *, fresh: bool) -> tuple[Row, bool]:
    """The record of a request's one target, and whether a stored scan was reused. `fresh` also renews advisories."""
    (target,), rubric = request.listing.targets.to_pylist(), request.rubrics[0]
    if fresh:
        rubric.of.expire_caches(store.root / "cache")
    elif reused := reusable_record(store, request):
        return reused, True
    store_single_scan(store, name := single_scan_name(), request)
    pack_single_scans(store)
    scan = latest_scan(store, Lookup(target["kind"], target["target_id"]), [name])
    assert scan
    return make_record(store, scan, rubric), False


def single_scan_name() -> str:
    return f"scan-{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"


def store_single_scan(store: Store, name: str, request: SweepRequest) -> None:
    """A site keeps its labels from the newest list. A package does not, since its labels say how to start it."""
    lists = [each for each in store.sweep_names() if not re.match(SINGLE_SCAN, each)]
    (target,) = request.listing.targets.to_pylist()
    if (
        lists
        and not target["labels"]
        and request.listing.kinds[0].takes_listed_labels
        and (listed := latest_scan(store.showing(lists), Lookup(target["kind"], target["target_id"])))
    ):
        targets = pa.Table.from_pylist(
            [target | {key: listed[key] for key in LISTED_COLUMNS}], request.listing.targets.schema
        )
        request = replace(request, listing=replace(request.listing, targets=targets))
    run_sweep(store, name, request, publish=False)
