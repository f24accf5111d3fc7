"""Assesses stored package scans, one or many at once."""

from collections.abc import Iterator

import pyarrow as pa

from warehouse.errors import UsageError
from warehouse.gaps import GAPS
from warehouse.kind import Row
from warehouse.package.findings import assess_package, package_checks
from warehouse.records.record import load_scan, outcomes_of
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import DataFile, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS
from warehouse.verdicts.issuing import Assessed

_PACKAGES_AT_ONCE = 512


def assess_scan(store: Store, listed: Row) -> Assessed:
    ((scan, assessed),) = assess_packages(load_scan(store, listed, with_bodies=False).row)
    if assessed is None:
        cause = GAPS[scan["package_state"]].meaning
        raise UsageError(
            f"{scan['target_id']} could not be read ({cause}), so there is nothing to judge; scan it again."
        )
    return assessed


def assess_group(folder: SweepFolder, file: DataFile) -> Iterator[tuple[Row, Assessed | None]]:
    table = package_checks().of.facts
    schema = select(table, {*table.schema.names} - {"scan_id", "sweep"})
    facts = RowStream(folder.batches(folder.facts(file.group), schema), schema)
    for batch in folder.batches(file, SCAN_ATTEMPTS.schema, _PACKAGES_AT_ONCE):
        yield from assess_packages(facts.beside(pa.Table.from_batches([batch])))


def assess_packages(scans: pa.Table) -> Iterator[tuple[Row, Assessed | None]]:
    """`scans` has the columns of scan_attempts and package_facts."""
    for scan, outcomes in zip(scans.to_pylist(), outcomes_of(package_checks(), scans), strict=True):
        yield scan, assess_package(scan, outcomes)
