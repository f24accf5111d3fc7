"""Opens an MCP session, stateless or by `initialize`, and lists all that the server offers. No tool is ever called."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from time import perf_counter
from typing import Any

from crawler.engine.clock import fair_timeout
from crawler.mcp.connection import METHOD_NOT_FOUND, RpcConnection
from crawler.mcp.stdio import OVER_LIMIT
from pipelines.formats.shapes import Json, items, mapping, text
from pipelines.mcp.captures import DISCOVER, INITIALIZE, LISTS
from pipelines.observations import GapError

_DISCOVER_REVISION, _INITIALIZE_REVISION = "2026-07-28", "2025-11-25"
REVISION_KEY = "io.modelcontextprotocol/protocolVersion"
_TOOLS = "tools/list"
_CLIENT = {"name": "sweepmark", "version": version("sweepmark")}
_ENVELOPE = {
    "_meta": {
        REVISION_KEY: _DISCOVER_REVISION,
        "io.modelcontextprotocol/clientInfo": _CLIENT,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}


@dataclass(frozen=True)
class SessionLimits:
    discover_seconds: float = 10
    """The silence after server/discover at which initialize is tried too, as in the official SDK."""
    handshake_seconds: float = 30
    listing_seconds: float = 30
    burst_seconds: float = 10
    burst_requests: int = 20
    pages: int = 1000
    further_pages: int = 1000
    """Of each list of prompts or resources."""


class EndlessPagingError(GapError):
    pass


class Session:
    def __init__(self, connection: RpcConnection, limits: SessionLimits) -> None:
        self._connection, self._limits = connection, limits
        self.handshake: str | None = None
        self.revision: str | None = None
        self.greeting: Json = {}
        self.pages: dict[str, list[Json]] = {}
        self.unlisted: list[str] = []
        self.looping: list[str] = []
        """The lists in which a cursor came again."""
        self._has_stalled = False
        self.refusal = ""
        """The server's last error message."""

    @property
    def params(self) -> Json:
        return _ENVELOPE if self.handshake == DISCOVER else {}

    async def list_all(self, *, discover: bool) -> None:
        """Raises GapError if the handshake or the list of tools fails. What was read until then is kept."""
        step, seconds = "handshake", self._limits.handshake_seconds
        try:
            async with fair_timeout(seconds):
                await self._open(discover=discover)
            step, seconds = "lists", self._limits.listing_seconds
            async with fair_timeout(seconds):
                # Some servers have tools that they do not declare, and clients list them anyway.
                await self._list(_TOOLS, is_declared=self._declares(_TOOLS))
        except TimeoutError:
            raise GapError("server_hung", f"The server did not finish its {step} in {seconds:g} s.") from None
        await self._list_prompts_and_resources()

    def observation(self, problem: Json | None, redact: Callable[[Any], Any]) -> Json:
        """What `read_capture` reads."""
        pages = {
            method: [{LISTS[method][1]: redact(page[LISTS[method][1]])} for page in listed]
            for method, listed in self.pages.items()
        }
        return {
            "problem": problem,
            "handshake": self.handshake,
            "revision": self.revision,
            "greeting": redact(self.greeting),
            "pages": pages,
            "unlisted": self.unlisted,
        }

    async def _open(self, *, discover: bool) -> None:
        probe = self._connection.request(DISCOVER, _ENVELOPE) if discover else None
        if discover:
            with suppress(TimeoutError):
                async with fair_timeout(self._limits.discover_seconds):
                    if self._adopt_discovery(await self._connection.response()):
                        return
        params = {"protocolVersion": _INITIALIZE_REVISION, "capabilities": {}, "clientInfo": _CLIENT}
        opening = self._connection.request(INITIALIZE, params)
        while (response := await self._connection.response())["id"] != opening:
            # A server that was slow to start may still answer the earlier probe.
            if probe and response["id"] == probe and self._adopt_discovery(response):
                return
        greeting = self._result(response)
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", revision := text(greeting.get("protocolVersion"))):
            raise GapError("handshake_refused", "The server agreed to no protocol revision.")
        self.handshake, self.revision, self.greeting = INITIALIZE, revision, greeting
        self._connection.send({"method": "notifications/initialized"})

    def _adopt_discovery(self, response: Json) -> bool:
        greeting = mapping(response.get("result"))
        if _DISCOVER_REVISION in items(greeting.get("supportedVersions")):
            self.handshake, self.revision, self.greeting = DISCOVER, _DISCOVER_REVISION, greeting
        return self.handshake is not None

    def _result(self, response: Json) -> Json:
        self.refusal = text(mapping(response.get("error")).get("message"))
        return mapping(response.get("result"))

    def _declares(self, method: str) -> bool:
        return mapping(self.greeting.get("capabilities")).get(LISTS[method][0]) is not None

    async def _list_prompts_and_resources(self) -> None:
        """A list that fails, hangs or ends the server is noted in `unlisted`, and the others are still asked for."""
        for method in (each for each in LISTS if each != _TOOLS and self._declares(each)):
            try:
                async with fair_timeout(self._limits.listing_seconds):
                    await self._list(method, is_declared=True)
                continue
            except TimeoutError:
                self._has_stalled = True
            except GapError as problem:
                if problem.code in OVER_LIMIT.values():
                    raise
                self._has_stalled |= problem.code == "server_crashed"
            self.unlisted.append(method)
            self.refusal = ""

    async def _list(self, method: str, *, is_declared: bool) -> None:
        capability, member = LISTS[method]
        pages, cursors, params = self.pages.setdefault(method, []), set(), self.params
        while True:
            response = await self._connection.ask(method, params)
            page = self._result(response)
            if not isinstance(page.get(member), list):
                # Many servers declare prompts or resources and have no handler for them, since they have none.
                has_none = capability != "tools" and mapping(response.get("error")).get("code") == METHOD_NOT_FOUND
                if not pages and (has_none or not is_declared):
                    self.refusal = ""
                    return
                raise GapError("list_failed", f"The server did not give page {len(pages) + 1} of {method}.")
            pages.append(page)
            cursor = page.get("nextCursor")
            # Only the newest revision treats an empty string as a valid cursor.
            if not isinstance(cursor, str) or (not cursor and self.handshake == INITIALIZE):
                return
            self.looping += [method] * (cursor in cursors)
            if cursor in cursors or len(pages) >= (
                self._limits.pages if method == _TOOLS else self._limits.further_pages
            ):
                raise EndlessPagingError("list_failed", f"The pages of {method} do not end.")
            cursors.add(cursor)
            params = self.params | {"cursor": cursor}

    async def burst(self) -> Json | None:
        """Sends the requests all at once, and times each answer from then."""
        method = next((method for method, pages in self.pages.items() if pages), None)
        # A server that an earlier request has stalled would fail the burst for that reason alone.
        if method is None or self._has_stalled:
            return None
        requests, latencies, start = self._limits.burst_requests, [], perf_counter()
        waiting = {self._connection.request(method, self.params) for _ in range(requests)}
        with suppress(TimeoutError, GapError):
            async with fair_timeout(self._limits.burst_seconds):
                self._connection.reset_output_limit()
                while waiting:
                    response = await self._connection.response()
                    if response["id"] in waiting:
                        waiting.remove(response["id"])
                        self._connection.reset_output_limit()
                        if isinstance(mapping(response.get("result")).get(LISTS[method][1]), list):
                            latencies.append(round((perf_counter() - start) * 1000, 1))
        return {"requests": requests, "errors": requests - len(latencies), "latencies_ms": latencies}
