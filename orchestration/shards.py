"""Scans the targets of some shards that are due: those not yet in the store, or those to try again."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from crawler.engine.run import crawl
from crawler.engine.settings import NetworkSettings
from orchestration.leaving_out import avoiding_forgotten
from orchestration.retrying import Retry
from pipelines.part_writer import PartWriter
from warehouse.kind import TargetKind, added_paths
from warehouse.store.attempts import scan_id
from warehouse.store.columns import INTEGER
from warehouse.store.parts import read_columns
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS, TARGETS


def scan_shards(
    folder: SweepFolder,
    shards: Collection[int],
    network: NetworkSettings,
    on_scan: Callable[[], None],
    workers: int = 1,
    retry: Retry | None = None,
) -> None:
    """`workers` is how many processes share the limit per address."""
    network = avoiding_forgotten(network, folder.storage)
    with folder.writing():
        folder.refresh()
        for kind in folder.kinds:
            if first := next(due := _due(folder, kind, shards, retry), None):
                parts = PartWriter(folder, kind, shards, on_scan, retry.read_before if retry else None)
                crawl(kind.spider(), chain([first], due), network, parts, workers)


def _due(
    folder: SweepFolder, kind: TargetKind, shards: Collection[int], retry: Retry | None
) -> Iterator[dict[str, Any]]:
    attempt = retry.attempt if retry else 1
    done = read_columns(folder, SCAN_ATTEMPTS, ["line", "attempt"], pc.field("attempt") == attempt)["line"]
    is_due = pc.field("shard").isin(pa.array(sorted(shards), INTEGER)) & ~pc.field("line").isin(done.combine_chunks())
    is_due &= pc.field("kind") == kind.name
    if retry:
        is_due &= pc.field("line").isin(pa.array(retry.read_before, INTEGER))
    description = folder.description()
    # An earlier release may have begun the sweep, and each scan records the plan that it follows.
    plan = " ".join(kind.probe_plan(added_paths(description["probe_plan"])))
    constants = {
        "attempt": attempt,
        "probe_plan": plan,
        "declared_profile": description["declared_profile"] if kind.has_profiles else None,
    }
    (targets,) = folder.files(TARGETS.name)
    for batch in folder.batches(targets, TARGETS.schema):
        due = batch.filter(is_due)
        for start in range(0, len(due), 256):
            for row in due.slice(start, 256).to_pylist():
                yield row | constants | {"scan_id": scan_id(folder.name, row["line"], attempt)}
