"""Finds the targets of a sweep that failed, wholly or in part, for a reason that may be temporary."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from crawler.engine.settings import NetworkSettings
from warehouse.gaps import TEMPORARY_GAPS
from warehouse.kind import Row, TargetKind
from warehouse.store.attempts import retried_lines
from warehouse.store.parts import RowStream, select
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS

SECOND_PASS = 2


class Retry(NamedTuple):
    attempt: int
    read_before: dict[int, int]
    """For each line of the list to try again, how much its best attempt has read."""


def gentler(network: NetworkSettings) -> NetworkSettings:
    return replace(network, limits=network.limits.gentler())


def second_pass(folder: SweepFolder) -> Retry | None:
    """Returns the targets that still need the one retry that every sweep makes."""
    retry = next_retry(folder)
    return retry if retry and retry.attempt == SECOND_PASS else None


def next_retry(folder: SweepFolder) -> Retry | None:
    """Those with the fewest attempts go first, so that a retry which was stopped resumes where it was."""
    due = _due_by_attempt(folder)
    return Retry(min(due), due[min(due)]) if due else None


def count_retriable(folder: SweepFolder) -> int:
    return sum(map(len, _due_by_attempt(folder).values()))


def _due_by_attempt(folder: SweepFolder) -> dict[int, dict[int, int]]:
    retried = retried_lines(folder)
    due: dict[int, dict[int, int]] = defaultdict(dict)
    for kind in folder.kinds:
        for row in _temporary_failures(folder, kind):
            last, counted = retried.get(row["line"], (1, 1))
            if row["attempt"] == counted:
                due[last + 1][row["line"]] = kind.amount_read(row)
    return due


def _temporary_failures(folder: SweepFolder, kind: TargetKind) -> Iterator[Row]:
    conditions = [pc.field(state).isin(TEMPORARY_GAPS) for state in kind.states]
    if kind.failed_requests_fact:
        conditions.append(pc.field(kind.failed_requests_fact) > 0)
    schema = select(kind.facts, [*kind.states, *(kind.seen_when or ())[:1], kind.failed_requests_fact or ""])
    for file in folder.scan_files(kind):
        scans = RowStream.of(folder, file.group, SCAN_ATTEMPTS, select(SCAN_ATTEMPTS, ["line", "attempt"]))
        for facts in folder.batches(folder.facts(file.group), schema):
            yield from scans.beside(pa.Table.from_batches([facts])).filter(reduce(or_, conditions)).to_pylist()
