"""Server-sent events, read piece by piece as the HTML standard specifies."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelines.formats.shapes import without_bom

_LINE_END = re.compile(rb"\r\n|\r|\n")


class Event(NamedTuple):
    type: str
    data: bytes


class EventStream:
    def __init__(self) -> None:
        self.last_id = ""
        self.retry_ms = 0
        self.unfinished_bytes = 0
        """The size so far of the event that has not ended yet."""
        self._pieces: list[bytes] = []
        self._data: list[bytes] = []
        self._type = ""
        self._is_first_line, self._ended_with_cr = True, False

    def feed(self, chunk: bytes) -> Iterator[Event]:
        if not chunk:
            return
        *lines, rest = _LINE_END.split(chunk.removeprefix(b"\n") if self._ended_with_cr else chunk)
        self._ended_with_cr = chunk.endswith(b"\r")
        for end in lines:
            line, self._pieces = b"".join((*self._pieces, end)), []
            line, self._is_first_line = without_bom(line) if self._is_first_line else line, False
            if line:
                self._take_field(line, len(end))
                continue
            data, event_type = self._data, self._type or "message"
            self._data, self._type, self.unfinished_bytes = [], "", 0
            if data:
                yield Event(event_type, b"\n".join(data))
        self._pieces.append(rest)
        self.unfinished_bytes += len(rest)

    def _take_field(self, line: bytes, new_bytes: int) -> None:
        name, _, value = line.partition(b":")
        value = value.removeprefix(b" ")
        if name == b"data":
            self._data.append(value)
            self.unfinished_bytes += new_bytes
        elif name == b"event":
            self._type = value.decode(errors="replace")
        elif name == b"id" and b"\0" not in value:
            self.last_id = value.decode(errors="replace")
        elif name == b"retry" and value.isdigit() and len(value) < 10:
            self.retry_ms = int(value)
