"""Makes requests that belong to no scan, such as those for a registry's listing, with a scan's own client."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from crawler.engine.bodies import BodySpool
from crawler.engine.run import crawl
from crawler.engine.settings import NetworkSettings
from crawler.engine.spider import Scanner, ScanSpider
from crawler.package.client import Client
from crawler.package.connections import open_connections
from crawler.package.transfer import HANDLER_SETTINGS
from crawler.site.fetcher import Worker
from pipelines.part_writer import ItemWriter


class _ErrandSpider(ScanSpider):
    name = "errand"
    custom_settings = HANDLER_SETTINGS

    @asynccontextmanager
    async def scanner(self, worker: Worker) -> AsyncIterator[Scanner]:
        async def run(row: dict[str, Any]) -> dict[str, Any]:
            await row["errand"](Client(connections, row["spool"]))
            return row

        with TemporaryDirectory() as cache:
            async with open_connections(worker, Path(cache)) as connections:
                yield run


class _NoParts:
    """Takes the place of the part writer."""

    def add(self, item: object) -> None:
        pass

    def commit(self) -> None:
        pass

    commit_if_due = commit


def run_errand(errand: Callable[[Client], Awaitable[None]], network: NetworkSettings, spool: BodySpool) -> None:
    """Raises what the errand raises. `spool` holds the bodies that it keeps."""
    crawl(_ErrandSpider, [{"errand": errand, "spool": spool}], network, cast(ItemWriter, _NoParts()))
