"""Opens in a browser the homepages that a sweep could read and has not yet rendered."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from time import monotonic
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from crawler.engine.run import crawl
from crawler.engine.settings import NetworkSettings
from orchestration.leaving_out import avoiding_forgotten
from orchestration.progress import Advance
from pipelines.observations import Scan
from pipelines.part_writer import PART_SECONDS, PartWriter
from warehouse.errors import UsageError, require_extra
from warehouse.gaps import READ
from warehouse.kind import TargetKind
from warehouse.registry import kind_named
from warehouse.site.tables import RENDERS
from warehouse.site.target_ids import PREVIEW_MARK
from warehouse.store.attempts import superseded_ids, without
from warehouse.store.columns import INTEGER
from warehouse.store.parts import read_columns
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS

BROWSERS_PER_WORKER = 3


def require_browser(kinds: Iterable[TargetKind]) -> None:
    """Starts Chromium once, so that a fault is reported now and not after hours of scanning."""
    if not any(kind.can_render for kind in kinds):
        raise UsageError("Only sites have a homepage to render; leave --render out for a list that has none.")
    _require_extra()
    from crawler.site.render.browser import Browser

    browser = Browser()
    try:
        asyncio.run(browser.launch())
    finally:
        browser.close()


def unrendered(folder: SweepFolder, shards: Collection[int] | None = None) -> int:
    return len(_due(folder, shards))


def render_sweep(
    folder: SweepFolder,
    network: NetworkSettings,
    advance: Advance,
    shards: Collection[int] | None = None,
    workers: int = 1,
) -> None:
    """With `shards`, this is one of `workers` processes. Without, it runs the browsers for all of them."""
    _require_extra()
    from crawler.site.render.spider import RenderSpider

    network = avoiding_forgotten(network, folder.storage)
    browsers, sharing = (BROWSERS_PER_WORKER, workers) if shards else (BROWSERS_PER_WORKER * workers, 1)
    limits = replace(network.limits, sites_at_once=min(browsers, network.limits.sites_at_once))
    with folder.writing():
        rows = (row for batch in _due(folder, shards).to_batches(256) for row in batch.to_pylist())
        writer = _RenderWriter(folder, shards or range(folder.description()["shards"]), lambda: advance(1))
        crawl(RenderSpider, rows, replace(network, limits=limits), writer, sharing)


def _require_extra() -> None:
    require_extra("render", "scrapy_playwright")


def _due(folder: SweepFolder, shards: Collection[int] | None) -> pa.Table:
    folder.refresh()
    is_open = (pc.field("home_state") == READ) & pc.field("home_is_page")
    pages = read_columns(folder, kind_named("site").facts, ["scan_id", "home_state", "home_is_page"], is_open)[
        "scan_id"
    ]
    in_shards = pc.field("shard").isin(pa.array(shards, INTEGER)) if shards else None
    columns = ["scan_id", "sweep", "target", "target_id", "shard", "final_origin"]
    scans = read_columns(folder, SCAN_ATTEMPTS, columns, in_shards)
    # Previews are not rendered, since a browser would fetch the page's resources from production.
    scans = scans.filter(pc.invert(pc.match_substring(scans["target_id"], PREVIEW_MARK)))
    scans = without(scans.filter(pc.is_in(scans["scan_id"], pages.combine_chunks())), superseded_ids(folder))
    return without(scans, read_columns(folder, RENDERS, ["scan_id"])["scan_id"].combine_chunks())


class _RenderWriter(PartWriter):
    """Commits renders on their own, since the parts that hold their scans never change."""

    def __init__(self, folder: SweepFolder, shards: Collection[int], on_render: Callable[[], None]) -> None:
        super().__init__(folder, kind_named("site"), shards, on_render)
        self._rows: list[dict[str, Any]] = []
        self._committed_at = monotonic()

    def add(self, scan: Scan) -> None:
        self._rows.append(scan.row)
        self._on_scan()

    def commit_if_due(self) -> None:
        if monotonic() - self._committed_at >= PART_SECONDS:
            self.commit()

    def commit(self) -> None:
        rows, self._rows, self._committed_at = self._rows, [], monotonic()
        if rows:
            file = self.folder.write(RENDERS, pa.Table.from_pylist(rows, RENDERS.schema))
            self.folder.commit([file], shards=self._shards)
