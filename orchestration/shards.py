"""Scans the targets of some shards that are not yet in the store."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from crawler.run import crawl
from crawler.settings import NetworkSettings
from pipelines.part_writer import PartWriter
from warehouse.columns import INTEGER
from warehouse.parts import select
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import SCAN_ATTEMPTS, TARGETS


def scan_shards(
    folder: SweepFolder,
    shards: Collection[int],
    network: NetworkSettings,
    on_scan: Callable[[], None],
    workers: int = 1,
) -> None:
    """`workers` is how many processes share the limit per address."""
    with folder.writing():
        folder.refresh()
        crawl(_unscanned(folder, shards), network, PartWriter(folder, shards, on_scan), workers)


def _unscanned(folder: SweepFolder, shards: Collection[int]) -> Iterator[dict[str, Any]]:
    description = folder.description()
    lines = select(SCAN_ATTEMPTS, ["line"])
    batches = (batch for file in folder.files(SCAN_ATTEMPTS.name) for batch in folder.batches(file, lines))
    done = pa.Table.from_batches(batches, lines)["line"].combine_chunks()
    wanted = pa.array(sorted(shards), INTEGER)
    constants = {"attempt": 1, **{key: description[key] for key in ("probe_plan", "declared_profile")}}
    (plan,) = folder.files(TARGETS.name)
    for batch in folder.batches(plan, TARGETS.schema):
        due = batch.filter(pc.and_not(pc.is_in(batch["shard"], wanted), pc.is_in(batch["line"], done)))
        for start in range(0, len(due), 256):
            for row in due.slice(start, 256).to_pylist():
                yield row | constants | {"scan_id": f"{folder.name}:{row['line']}:1"}
