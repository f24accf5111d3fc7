"""Reads an MCP registry's listing, page by page. That can take an hour, so it waits out short failures."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from yarl import URL

from crawler.engine.bodies import BodySpool
from crawler.engine.settings import NetworkSettings
from crawler.package.client import RegistryClient, with_client
from crawler.package.saved_pages import SavedPages
from pipelines.formats.shapes import Json, load_json, mapping, mappings, text
from pipelines.observations import Exchange, GapError
from warehouse.errors import UsageError

PAGE_WAITS = (2, 5, 10, 20, 30, 60, 60)
"""Seconds before each further round of the client's own retries."""
_PAGE_SECONDS = 90
_PAGE_SIZE = 100
_MAX_PAGES = 20_000


def listing_url(address: str, since: datetime | None) -> URL:
    """The address may be the registry's own, or that of its listing with further parameters such as `search`."""
    given = URL(address)
    path = given.path.rstrip("/")
    if not path.endswith("/servers"):
        path += "/servers" if path.endswith(("/v0", "/v0.1")) else "/v0.1/servers"
    query = {"limit": str(_PAGE_SIZE), **given.query, "version": "latest"}
    return given.with_path(path).with_query(query | ({"updated_since": f"{since:%Y-%m-%dT%H:%M:%SZ}"} if since else {}))


def read_pages(url: URL, network: NetworkSettings, keep_in: Path | None = None) -> list[Exchange]:
    """Reads every page, keeping the bodies on disk. Pages stay in `keep_in` until the last is read, so a run can
    resume.
    """
    pages = SavedPages(keep_in, BodySpool())
    try:
        with_client(lambda client: _read_pages(client, url, pages), network)
    except GapError as error:
        remedy = "check the MCP registry's address, or try later"
        if keep_in and pages.cursors:
            remedy = f"run the command again to resume from page {len(pages.cursors) + 1}"
        raise UsageError(f"{error.detail.rstrip('.')}; {remedy}.") from None
    exchanges = [replace(each, seq=seq) for seq, each in enumerate(pages.exchanges)]
    pages.discard()
    return exchanges


async def _read_pages(client: RegistryClient, first: URL, pages: SavedPages) -> None:
    resumed_at = len(pages.cursors)
    while len(pages.cursors) < _MAX_PAGES:
        url = first.update_query(cursor=pages.cursors[-1]) if pages.cursors else first
        client.exchanges.clear()
        try:
            page = await _read_page(client, url, first, has_answered=bool(pages.cursors))
        except GapError as error:
            if not (resumed_at and resumed_at == len(pages.cursors) and error.code in ("bad_answer", "not_found")):
                raise
            # The registry no longer takes the cursor that was saved.
            pages.discard()
            resumed_at = 0
            continue
        if not (cursor := text(mapping(page.get("metadata")).get("nextCursor"))):
            pages.exchanges += client.exchanges
            return
        if cursor in pages.cursors:
            break
        pages.add(client.exchanges, cursor)
    pages.discard()
    raise GapError("bad_answer", "The listing has no last page.")


async def _read_page(client: RegistryClient, url: URL, server: URL, *, has_answered: bool) -> Json:
    """Does not wait for a host that has never answered, since its address is probably wrong."""
    waits = iter(PAGE_WAITS)
    while True:
        try:
            response = await client.get(str(url), "listing", server=str(server), seconds=_PAGE_SECONDS)
            break
        except GapError as error:
            is_temporary = error.code in ("server_error", "rate_limited") or (
                has_answered and error.code == "unreachable"
            )
            if not is_temporary or (wait := next(waits, None)) is None:
                raise
            await asyncio.sleep(wait)
    page = response.json()
    if not isinstance(page.get("servers", {}), list | None):
        raise GapError("bad_answer", f"{client.exchanges[-1].url} is no listing of servers.")
    return page


def listed_servers(exchanges: list[Exchange]) -> Iterator[Json]:
    for page in (each for each in exchanges if each.body_sha256):
        yield from mappings(mapping(load_json(page.read_body())).get("servers"))
