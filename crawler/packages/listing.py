"""Reads an MCP registry's listing, page by page."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from yarl import URL

from crawler.bodies import BodySpool
from crawler.fetcher import Worker
from crawler.packages.client import Client
from crawler.packages.connections import open_connections
from crawler.packages.transfer import HANDLER_SETTINGS
from crawler.run import crawl
from crawler.settings import NetworkSettings
from crawler.spider import Scanner, ScanSpider
from pipelines.documents.shapes import Json, load_json, mapping, mappings, text
from pipelines.observations import Exchange, Scan
from pipelines.packages.observations import GapError
from pipelines.part_writer import ItemWriter
from warehouse.errors import UsageError

_PAGE_SIZE = 100
_MAX_PAGES = 20_000


class _ListingSpider(ScanSpider):
    name = "listing"
    custom_settings = HANDLER_SETTINGS

    @asynccontextmanager
    async def scanner(self, worker: Worker) -> AsyncIterator[Scanner]:
        async def read(row: dict[str, Any]) -> Scan:
            client = Client(connections, spool := BodySpool())
            try:
                await _read_pages(client, row["url"])
            except GapError as error:
                raise UsageError(
                    f"{error.detail.rstrip('.')}; check the MCP registry's address, or try later."
                ) from None
            return Scan(row, client.exchanges, {}, {}, spool.close)

        with TemporaryDirectory() as cache:
            async with open_connections(worker, Path(cache)) as connections:
                yield read


async def _read_pages(client: Client, first: URL) -> None:
    url, cursors = first, set()
    for _ in range(_MAX_PAGES):
        page = (await client.get(str(url), "listing", server=str(first))).json()
        if not isinstance(page.get("servers", {}), list | None):
            raise GapError("bad_answer", f"{client.exchanges[-1].url} is no listing of servers.")
        if not (cursor := text(mapping(page.get("metadata")).get("nextCursor"))):
            return
        if cursor in cursors:
            break
        cursors.add(cursor)
        url = first.update_query(cursor=cursor)
    raise GapError("bad_answer", "The listing has no last page.")


class _Pages:
    """Takes the place of the part writer, since a listing is read before there is a sweep."""

    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []

    def add(self, scan: Scan) -> None:
        self.exchanges = scan.exchanges

    def commit(self) -> None:
        pass

    commit_if_due = commit


def listing_url(address: str, since: datetime | None) -> URL:
    """The address may be the registry's own, or that of its listing with further parameters such as `search`."""
    given = URL(address)
    path = given.path.rstrip("/")
    if not path.endswith("/servers"):
        path += "/servers" if path.endswith(("/v0", "/v0.1")) else "/v0.1/servers"
    query = {"limit": str(_PAGE_SIZE), **given.query, "version": "latest"}
    return given.with_path(path).with_query(query | ({"updated_since": f"{since:%Y-%m-%dT%H:%M:%SZ}"} if since else {}))


def read_pages(url: URL, network: NetworkSettings) -> list[Exchange]:
    """Their bodies stay on disk."""
    crawl(_ListingSpider, [{"url": url}], network, cast(ItemWriter, pages := _Pages()))
    return pages.exchanges


def listed_servers(exchanges: list[Exchange]) -> Iterator[Json]:
    for page in (each for each in exchanges if each.body_sha256):
        yield from mappings(mapping(load_json(page.read_body())).get("servers"))
