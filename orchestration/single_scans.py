"""A scan of one target, which is stored as a sweep of its own."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa

from orchestration.planning import SweepRequest
from orchestration.reuse import reusable_record
from orchestration.steps import run_sweep
from warehouse.records.record import Row, latest_scan, make_record
from warehouse.registry import PACKAGES, SITES
from warehouse.rubric.compiler import compile_rubric
from warehouse.rubric.model import Rubric
from warehouse.rubric.worth import package_worth
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SINGLE_SCAN
from warehouse.store.tables import LISTED_COLUMNS
from warehouse.store.views import write_warehouse


def scan_one(store: Store, request: SweepRequest, *, fresh: bool) -> tuple[Row, bool]:
    """The record of a request's one target, and whether a stored scan was reused. `fresh` also renews advisories."""
    target_id, rubric = request.listing.targets["target_id"][0].as_py(), request.rubrics[0]
    if fresh and request.listing.kind == PACKAGES.name:
        from crawler.package.osv_exports import expire_exports

        expire_exports(store.root / "cache")
    if not fresh and (reused := reusable_record(store, request)):
        return reused, True
    name = single_scan_name()
    with ThreadPoolExecutor(1) as aside:
        # A package's scan mostly waits for its install, and planning queries would take as long again after it.
        planned = aside.submit(_plan_record, rubric)
        store_single_scan(store, name, request)
        planned.result()
        published = aside.submit(write_warehouse, store)
        scan = latest_scan(store, target_id, sweep=name)
        assert scan
        record = make_record(store, scan, rubric)
        published.result()
    return record, False


def _plan_record(rubric: Rubric) -> None:
    if rubric.kind == "package":
        compile_rubric(rubric).placeholders  # noqa: B018 - it is kept
        package_worth(rubric)


def single_scan_name() -> str:
    return f"scan-{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"


def store_single_scan(store: Store, name: str, request: SweepRequest) -> None:
    """A site keeps what the newest list said of it. A package's labels say how to start it, so they are not taken."""
    lists = [each for each in store.sweep_names() if not re.match(SINGLE_SCAN, each)]
    (target,) = request.listing.targets.to_pylist()
    if (
        lists
        and request.listing.kind == SITES.name
        and (listed := latest_scan(Store(store.root, lists), target["target_id"]))
    ):
        targets = pa.Table.from_pylist(
            [target | {key: listed[key] for key in LISTED_COLUMNS}], request.listing.targets.schema
        )
        request = replace(request, listing=replace(request.listing, targets=targets))
    run_sweep(store, name, request, publish=False)
