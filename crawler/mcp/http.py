"""JSON-RPC with a remote server, over Streamable HTTP of any revision or over HTTP+SSE."""

import asyncio
import json
import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from crawler.engine.client import HttpResponse
from crawler.engine.handler import HttpRequest
from crawler.engine.tasks import cancel
from crawler.mcp.connection import METHOD_NOT_FOUND, RpcConnection, id_of, reply_to
from crawler.mcp.http_client import HELD_STREAM, McpClient
from crawler.mcp.http_failures import failure_in
from crawler.mcp.inbox import EVENT_STREAM, Inbox
from crawler.mcp.session import REVISION_KEY
from pipelines.formats.shapes import Json, items, mapping, text
from pipelines.mcp.captures import DISCOVER, INITIALIZE, LISTS
from pipelines.observations import Exchange, GapError
from pipelines.urls import normal_url, origin_of

STREAMABLE_HTTP, SSE = "streamable-http", "sse"
MAX_BYTES = 4 * 2**20
MAX_ITEMS = 5000
_JSON = "application/json"
_FITS_A_HEADER = re.compile(r"[ -~]{1,4096}")
_MAX_RESUMPTIONS = _MAX_REPLIES = 3
_LONGEST_RETRY_SECONDS = 2
_GOODBYE_SECONDS = 5
# After any other failure of server/discover, an older server may still answer initialize.
_ENDS_DISCOVERY = """excluded address_refused private_redirect no_such_host dns_failure connection_refused
    invalid_certificate tls_error rate_limited retry_after list_too_large""".split()


class HttpConnection(RpcConnection):
    """Learns the transport, the revision and the session from the handshake that passes through it."""

    def __init__(
        self, client: McpClient, url: str, headers: Mapping[str, str], credentials: Mapping[str, str], *, keep: bool
    ) -> None:
        """`keep` says whether bodies may be stored. `credentials` go to the origin of `url` alone."""
        super().__init__()
        self.transport = STREAMABLE_HTTP
        self.hops = [url]
        """The URLs on the way to the server."""
        self.defects: set[str] = set()
        self.gaps: list[str] = []
        """Why requests after the handshake got no answer."""
        self.latest: Exchange | None = None
        self.latest_message: Json = {}
        self.latest_answer: Json = {}
        self._client, self._headers, self._credentials, self._keep = client, headers, credentials, keep
        self._url, self._revision, self._session = url, "", ""
        self._outbox = deque[Json]()
        self._bytes_left, self._items_left = MAX_BYTES, MAX_ITEMS
        self._has_spoken_mcp = False
        self._held: tuple[Inbox, asyncio.Task[HttpResponse]] | None = None
        self._replies: list[asyncio.Task[HttpResponse]] = []

    @property
    def has_session(self) -> bool:
        return bool(self._session) or self.transport == SSE

    def send(self, message: Json) -> None:
        self._outbox.append(message)

    def reset_output_limit(self) -> None:
        self._bytes_left, self._items_left = MAX_BYTES, MAX_ITEMS

    async def response(self) -> Json:
        while "id" not in (message := self._outbox.popleft()):
            await self.post(message)
        try:
            answer = await self._answer(message)
        except GapError as error:
            if message["method"] != DISCOVER or error.code in _ENDS_DISCOVERY:
                self.gaps.append(error.code)
                raise
            answer = {"error": {}}
        result = mapping(answer.get("result"))
        if message["method"] == INITIALIZE and _FITS_A_HEADER.fullmatch(
            revision := text(result.get("protocolVersion"))
        ):
            self._revision = revision
        if message["method"] in LISTS:
            self._items_left -= len(items(result.get(LISTS[message["method"]][1])))
            if self._items_left < 0:
                raise GapError("list_too_large", f"Its lists have over {MAX_ITEMS:,} items.")
        return answer | {"id": message["id"]}

    async def post(
        self, message: Json, headers: Mapping[str, str] | None = None, inbox: Inbox | None = None
    ) -> HttpResponse:
        """Without an inbox, an event stream in reply is not read."""
        stated = mapping(mapping(message.get("params")).get("_meta")).get(REVISION_KEY)
        own = {"Accept": f"{_JSON}, {EVENT_STREAM}", "Content-Type": _JSON}
        own |= {"MCP-Protocol-Version": stated, "Mcp-Method": message["method"]} if stated else {}
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        probe = "origin" if headers else message.get("method", "reply")
        return await self._fetch(
            probe, own | dict(headers or {}), inbox or Inbox(self._reply), method="POST", body=body
        )

    async def close(self) -> None:
        """Ends the session, even if the scan has used up its time or its requests."""
        await cancel(self._replies)
        await self._drop_stream()
        if self._session:
            self._client.allow(1, _GOODBYE_SECONDS)
            await self._fetch("goodbye", {}, Inbox(self._reply), method="DELETE", seconds=_GOODBYE_SECONDS)

    async def serves_sse(self) -> bool:
        """Returns whether a client of HTTP+SSE could connect. Call it on a connection that has sent nothing yet."""
        try:
            return await self._hold_stream()
        finally:
            await self._drop_stream()

    def _request(self, probe: str, headers: Mapping[str, str], **options: Any) -> HttpRequest:
        usual = {"Accept-Encoding": "identity"} | ({"MCP-Protocol-Version": self._revision} if self._revision else {})
        credentials = dict(self._credentials) if origin_of(self._url) == origin_of(self.hops[0]) else {}
        given = {name.lower() for name in (*credentials, *headers)}
        listed = {name: value for name, value in self._headers.items() if name.lower() not in given}
        credentials = {name: value for name, value in credentials.items() if name.title() not in headers}
        credentials |= {"Mcp-Session-Id": self._session} if self._session else {}
        options |= {"cap": max(1024, self._bytes_left), "keep": self._keep}
        return HttpRequest(self._url, probe, headers={**listed, **usual, **headers}, credentials=credentials, **options)

    async def _fetch(self, probe: str, headers: Mapping[str, str], inbox: Inbox, **options: Any) -> HttpResponse:
        response = await self._client.fetch(self._request(probe, headers, on_chunk=inbox.on_chunk, **options))
        final = response.exchanges[-1]
        if (
            probe == INITIALIZE
            and 200 <= (final.status or 0) < 300
            and _FITS_A_HEADER.fullmatch(final.session_id or "")
        ):
            self._session = str(final.session_id)
        return response

    async def _answer(self, message: Json) -> Json:
        method, self.latest_message, self.latest_answer = message["method"], message, {}
        inbox = self._held[0] if self._held else Inbox(self._reply)
        inbox.wanted, inbox.answer = message["id"], None
        inbox.news.clear()
        response = await self.post(message, inbox=None if self._held else inbox)
        self.latest = final = response.exchanges[-1]
        if self._held and 200 <= response.status < 300:
            await self._await_on_stream(*self._held)
        elif not self._held:
            response = await self._read_reply(response, inbox)
        self.latest_answer = inbox.answer or {}
        failure = None if inbox.answer and "result" in inbox.answer else failure_in(response, inbox.answer)
        if not self._revision and not self._held and (inbox.answer or (failure and failure.code == "needs_login")):
            self._follow(response, is_server=inbox.answer is not None)
        if failure:
            raise failure
        if inbox.answer:
            # A JSON-RPC service that is not an MCP server answers both handshakes with "method not found".
            self._has_spoken_mcp |= mapping(inbox.answer.get("error")).get("code") != METHOD_NOT_FOUND
            if "result" in inbox.answer or method not in (DISCOVER, INITIALIZE):
                self._note_defects(final, inbox.answer, message["id"])
            if "result" in inbox.answer or method != INITIALIZE or self._held:
                return inbox.answer
        if method != INITIALIZE:
            return {"error": {"message": f"HTTP {final.status}"}}
        # Some servers of HTTP+SSE treat a POST as they do a GET, and open a stream.
        if not self._held and (response.status >= 400 or inbox.message_url) and await self._hold_stream():
            return await self._answer(message)
        if inbox.answer and self._has_spoken_mcp:
            return inbox.answer
        what = f"{final.status} with {final.media_type or 'no content'}"
        raise GapError("handshake_refused" if self._has_spoken_mcp else "not_mcp", f"initialize got {what}.")

    def _follow(self, response: HttpResponse, *, is_server: bool) -> None:
        """Follows redirects, and sends later requests straight to where the server answered, unless that is a sign-in
        page.
        """
        if len(response.exchanges) > 1 and (is_server or response.status >= 400):
            self.hops += [each.url for each in response.exchanges[1:]]
            self._url = response.url

    def _note_defects(self, exchange: Exchange, answer: Json, number: int) -> None:
        if not self._held and exchange.media_type not in (_JSON, EVENT_STREAM):
            self.defects.add("media_type")
        # An error about a request that could not be read has no id.
        if answer.get("jsonrpc") != "2.0" or (answer.get("id") != number and ("result" in answer or id_of(answer))):
            self.defects.add("message_id")

    async def _read_reply(self, response: HttpResponse, inbox: Inbox) -> HttpResponse:
        """Fills the inbox. A stream that ends early and has event ids is resumed."""
        for resumptions in range(_MAX_RESUMPTIONS + 1):
            final, stream = response.exchanges[-1], inbox.stream
            is_ok = 200 <= (final.status or 0) < 300
            self._bytes_left -= len(response.body) if is_ok else 0
            if not inbox.is_streaming and not final.truncated:
                inbox.take_body(response.body)
            if inbox.answer or inbox.message_url or not is_ok:
                final.truncated &= not inbox.answer
                break
            if final.truncated or (inbox.is_streaming and final.error in ("timeout", "deadline")):
                if inbox.is_streaming or response.body.lstrip().startswith(b"{"):
                    raise self._unanswered(inbox)
            elif resumptions < _MAX_RESUMPTIONS and _FITS_A_HEADER.fullmatch(stream.last_id):
                await asyncio.sleep(min(stream.retry_ms / 1000, _LONGEST_RETRY_SECONDS))
                response = await self._fetch("resume", {"Accept": EVENT_STREAM, "Last-Event-ID": stream.last_id}, inbox)
                continue
            break
        return response

    def _unanswered(self, inbox: Inbox) -> GapError:
        is_one_answer = not inbox.is_streaming or inbox.stream.unfinished_bytes > 0
        if (
            is_one_answer
            and self._bytes_left - (len(inbox.received) if self._held else 0) <= 0
            and not inbox.is_flooded
        ):
            return GapError("list_too_large", f"Its answers are over {MAX_BYTES // 2**20} MiB.")
        return GapError("endless_stream", f"The stream stayed open and did not answer {self.latest_message['method']}.")

    def _reply(self, request: Json) -> None:
        if len(self._replies) < _MAX_REPLIES:
            self._replies.append(asyncio.create_task(self.post(reply_to(request))))

    async def _hold_stream(self) -> bool:
        """Opens the stream of HTTP+SSE. Returns False if the server has none."""
        inbox, client = Inbox(self._reply), self._client

        def on_chunk(exchange: Exchange, chunk: bytes) -> bool:
            inbox.on_chunk(exchange, chunk)
            return inbox.is_flooded

        client.stream_began.clear()
        task = asyncio.create_task(
            client.fetch(self._request(HELD_STREAM, {"Accept": EVENT_STREAM}, on_chunk=on_chunk))
        )
        for event in (client.stream_began, inbox.news):
            task.add_done_callback(lambda _, event=event: event.set())  # type: ignore[misc]
        self._held, first = (inbox, task), len(client.exchanges)
        await client.stream_began.wait()
        await client.wait(inbox.news)
        if inbox.message_url is None:
            ended = task.result() if task.done() else None
            await self._drop_stream()
            if ended and (failure := failure_in(ended)):
                self.latest = ended.exchanges[-1]
                raise failure
            if not ended and not self._has_spoken_mcp:
                silence = GapError("endless_stream", "The stream stayed open and named no address for messages.")
                raise silence if inbox.is_streaming else GapError("timeout")
            return False
        hops = [self._url, *(each.url for each in client.exchanges[first + 1 :] if each.probe == HELD_STREAM)]
        url = normal_url(inbox.message_url, hops[-1])
        if url is None or origin_of(url) != origin_of(hops[-1]):
            raise GapError("handshake_refused", "The stream names an address for messages on another origin.")
        self.hops += [each for each in hops if each not in self.hops]
        self.transport, self._url = SSE, url
        return True

    async def _await_on_stream(self, inbox: Inbox, task: "asyncio.Task[HttpResponse]") -> None:
        if inbox.answer is None and not task.done():
            await self._client.wait(inbox.news)
        if inbox.answer is None:
            if task.done() and not task.result().exchanges[-1].truncated:
                raise GapError("cut_short", "The stream ended before the answer.")
            raise self._unanswered(inbox)

    async def _drop_stream(self) -> None:
        """Closes the stream of HTTP+SSE. That is the normal end of such a session, so its request shows no error."""
        if self._held is None:
            return
        (inbox, task), self._held = self._held, None
        if task.done():
            return
        await cancel([task])
        with suppress(StopIteration):
            exchange = next(each for each in reversed(self._client.exchanges) if each.probe == HELD_STREAM)
            exchange.error = None if inbox.message_url else "timeout"
            if self._keep and inbox.received:
                exchange.body_sha256, exchange.read_body = self._client.spool.keep(bytes(inbox.received))
                exchange.body_bytes = len(inbox.received)
