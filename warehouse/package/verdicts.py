"""Assesses stored package scans, many at once."""

from collections.abc import Iterator

import pyarrow as pa

from warehouse.package.findings import assess_package, package_checks
from warehouse.records.record import outcomes_of
from warehouse.verdicts.issuing import Assessed


def assess_packages(scans: pa.Table) -> Iterator[Assessed | None]:
    """`scans` has the columns of scan_attempts and package_facts. What could not be read at all gets no verdict."""
    for scan, outcomes in zip(scans.to_pylist(), outcomes_of(package_checks(), scans), strict=True):
        yield assess_package(scan, outcomes)
