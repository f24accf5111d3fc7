"""Scrapy's download handler for package scans: any method, and bodies that go to a file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response
from yarl import URL

from crawler.engine.clock import FairClock
from crawler.engine.handler import TRANSFER, gap_for, stored_header
from crawler.engine.resolver import is_our_own_trouble
from pipelines.formats.shapes import storable
from pipelines.observations import Exchange

# A large file may take long, as long as it keeps coming at this rate.
_SLOWEST_BYTES_PER_SECOND = 100_000

Progress = Callable[[int, int], None]
"""Takes the bytes of a body that have come so far, and the length that was declared for it, or 0."""


@dataclass
class FileTransfer:
    """What a request carries in its meta. The handler fills in `exchange` and `location`, and writes to `wire`."""

    url: str
    headers: dict[str, str]
    exchange: Exchange
    session: aiohttp.ClientSession
    clock: FairClock
    wire: IO[bytes]
    cap: int
    seconds: float
    progress: Progress | None = None
    location: str | None = None
    """Whole, whereas the stored header has lost any signature."""


class PackageDownloadHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        transfer: FileTransfer = request.meta[TRANSFER]
        exchange, started = transfer.exchange, transfer.clock.now()
        try:
            await _download(transfer, request, started)
        except (OSError, ValueError, aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            if is_our_own_trouble(error):
                raise
            exchange.error = gap_for(error, answered=exchange.status is not None)
            exchange.error_detail = storable(str(error) or type(error).__name__).partition("?")[0][:300]
        exchange.elapsed_ms = round(1000 * (transfer.clock.now() - started))
        return Response(request.url, status=exchange.status or 0)


HANDLER_SETTINGS: dict[Any, Any] = {"DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https"), PackageDownloadHandler)}


async def _download(transfer: FileTransfer, request: Request, started: float) -> None:
    exchange, clock, url = transfer.exchange, transfer.clock, URL(transfer.url, encoded=True)
    async with clock.timeout(transfer.seconds):
        response = await transfer.session.request(
            request.method, url, headers=transfer.headers, data=request.body or None, allow_redirects=False
        )
    async with response:
        exchange.status = response.status
        exchange.ip = getattr(response, "peer", None)
        exchange.response_headers = [stored_header(name, value) for name, value in response.raw_headers]
        transfer.location = response.headers.get("Location")
        exchange.truncated = request.method != "HEAD" and (response.content_length or 0) > transfer.cap
        while not exchange.truncated:
            earned = transfer.wire.tell() / _SLOWEST_BYTES_PER_SECOND
            async with clock.timeout(min(transfer.seconds, started + transfer.seconds + earned - clock.now())):
                chunk = await response.content.readany()
            if not chunk:
                break
            transfer.wire.write(chunk)
            if transfer.progress and response.status == 200:
                transfer.progress(transfer.wire.tell(), response.content_length or 0)
            exchange.truncated = transfer.wire.tell() > transfer.cap
