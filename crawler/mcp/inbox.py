"""Gathers a server's JSON-RPC messages from an HTTP body as it arrives."""

import asyncio
from collections.abc import Callable

from crawler.mcp.connection import id_of, load_message
from pipelines.formats.event_stream import EventStream
from pipelines.formats.shapes import Json, without_bom
from pipelines.observations import Exchange

EVENT_STREAM = "text/event-stream"
_NAMES_MESSAGE_URL = "endpoint"
_MAX_EVENTS = 2000


class Inbox:
    def __init__(self, on_request: Callable[[Json], None]) -> None:
        self.wanted: int | None = None
        """The id of the request whose answer is awaited."""
        self.answer: Json | None = None
        self.message_url: str | None = None
        """Where an HTTP+SSE server wants its messages."""
        self.news = asyncio.Event()
        self.stream = EventStream()
        self.received = bytearray()
        self.is_streaming = False
        self._on_request = on_request
        self._events = 0

    @property
    def is_flooded(self) -> bool:
        return self._events > _MAX_EVENTS

    def on_chunk(self, exchange: Exchange, chunk: bytes) -> bool:
        """Returns whether reading can stop. A body that is not a plain event stream is parsed once it is complete."""
        if not chunk:
            is_coded = exchange.headers.get("content-encoding", "identity") != "identity"
            self.is_streaming, self.stream = exchange.media_type == EVENT_STREAM and not is_coded, EventStream()
        elif self.is_streaming:
            self.received += chunk
            self._take_events(chunk)
        return self.is_flooded or (self.is_streaming and (self.answer is not None or self.wanted is None))

    def take_body(self, body: bytes) -> None:
        """Takes the body of a POST's response as the answer to that POST, whatever its id or media type."""
        message = load_message(without_bom(body))
        if "result" in message or "error" in message:
            # Many APIs that are not JSON-RPC also answer with an `error` member.
            self.answer = message if "jsonrpc" in message or id_of(message) == self.wanted else None
        elif body.lstrip().startswith((b"data:", b"event:", b"id:", b":")):
            self._take_events(body + b"\n\n")

    def _is_answer(self, message: Json) -> bool:
        """An error about a request that could not be read has no id."""
        if message.get("id") is None:
            return "error" in message
        return ("result" in message or "error" in message) and self.wanted is not None and id_of(message) == self.wanted

    def _take_events(self, chunk: bytes) -> None:
        # Lines count towards the limit too, since they take time to parse even if they make no event.
        self._events += chunk.count(b"\n") // 100
        for event in self.stream.feed(chunk):
            self._events += 1
            message = load_message(event.data) if event.type == "message" else {}
            if event.type == _NAMES_MESSAGE_URL and self.message_url is None:
                self.message_url = event.data.decode(errors="replace").strip()
                self.news.set()
            elif "method" in message and "id" in message:
                self._on_request(message)
            elif self._is_answer(message):
                self.answer = self.answer or message
                self.news.set()
            if self.is_flooded:
                return
