"""The list of a sweep that matches stored dependency trees against newer advisories."""

import hashlib
from dataclasses import replace

from crawler.package.history import SOURCE_LABEL
from pipelines.lists.target_lists import TargetList, list_of_rows
from warehouse.errors import UsageError
from warehouse.registry import kind_named
from warehouse.store.attempts import superseded_ids, without
from warehouse.store.parts import read_columns
from warehouse.store.store import Store
from warehouse.store.tables import REPEATED_LINES, SCAN_ATTEMPTS


def scanned_packages(store: Store, sweep: str) -> TargetList:
    """The targets of a sweep, each labelled with its latest scan."""
    folder = store.sweep(sweep)
    if not folder.scans(kind := kind_named("package")):
        raise UsageError(f"Sweep {sweep} has scanned no package; name one that has.")
    scans = read_columns(folder, SCAN_ATTEMPTS, SCAN_ATTEMPTS.schema.names, kind=kind)
    rows = without(scans, superseded_ids(folder)).sort_by("line").to_pylist(maps_as_pydicts="strict")
    digest = hashlib.sha256("\n".join(row["scan_id"] for row in rows).encode()).hexdigest()
    listing = list_of_rows(
        sweep, digest, (row | {"labels": row["labels"] | {SOURCE_LABEL: row["scan_id"]}} for row in rows)
    )
    return replace(listing, repeats=read_columns(folder, REPEATED_LINES, listing.repeats.column_names))
