"""Finds the targets of a sweep whose failure may have been a passing one."""

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from crawler.settings import NetworkSettings
from warehouse.attempts import superseded_ids, without
from warehouse.gaps import TEMPORARY_GAPS
from warehouse.parts import read_columns, select
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import SCAN_ATTEMPTS


class Retry(NamedTuple):
    attempt: int
    lines: pa.Array


def gentler(network: NetworkSettings) -> NetworkSettings:
    return replace(network, limits=network.limits.gentler())


def next_retry(folder: SweepFolder) -> Retry | None:
    """Those with the fewest attempts go first, so that a retry which was stopped resumes where it was."""
    states = {f"{group}_state" for group in folder.kind.group_of_fact.values()}
    is_transient = reduce(or_, (pc.field(state).isin(TEMPORARY_GAPS) for state in states))
    schema = select(folder.kind.facts, ["scan_id", *states])
    failed = [
        scan_id
        for scans in folder.files(SCAN_ATTEMPTS.name)
        for batch in folder.batches(folder.facts(scans.group), schema)
        for scan_id in batch.filter(is_transient)["scan_id"].to_pylist()
    ]
    if not failed:
        return None
    attempts = read_columns(folder, SCAN_ATTEMPTS, ["scan_id", "line", "attempt"], pc.field("scan_id").isin(failed))
    if not len(attempts := without(attempts, superseded_ids(folder))):
        return None
    fewest = pc.min(attempts["attempt"]).as_py()
    return Retry(fewest + 1, attempts.filter(pc.field("attempt") == fewest)["line"].combine_chunks())
