"""Reads the head of an HTTP/1 response, accepting the mistakes that browsers accept."""

import re

Fields = list[tuple[bytes, bytes]]

_FOLD = re.compile(rb"\n[ \t]+")
_FIELD = re.compile(rb"\n([!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:[ \t]*(.*)")
_CONTROL_CHARACTERS = bytes([*range(9), *range(11, 32), 127])
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROL_CHARACTERS, b" " * len(_CONTROL_CHARACTERS))
_FRAMING = (b"content-length", b"transfer-encoding", b"connection")
_MAX_FIELDS = 200
# Real Content-Security-Policy headers exceed the usual 8 KiB.
_MAX_FIELD_BYTES = 32 * 1024
_MAX_BYTES = 128 * 1024


class ResponseHead:
    """Invalid lines are dropped, and conflicting body lengths are resolved as RFC 9112 section 6.3 says."""

    def __init__(self, head: bytes) -> None:
        """Raises ValueError if the head has too many headers or too many bytes."""
        head = _FOLD.sub(b" ", head.strip().replace(b"\r\n", b"\n"))
        self.status_line = b" ".join(head.partition(b"\n")[0].split())
        self.fields: Fields = _FIELD.findall(head.translate(_CONTROLS_TO_SPACES))
        self._names = [name.lower() for name, _ in self.fields]
        if b"content-length" in self._names:
            self._settle_length()
        if len(self.fields) > _MAX_FIELDS:
            raise ValueError(f"over {_MAX_FIELDS} headers")
        if len(head) > _MAX_FIELD_BYTES:
            sizes = [len(name) + len(value) for name, value in self.fields]
            if max(sizes, default=0) > _MAX_FIELD_BYTES or sum(sizes) > _MAX_BYTES:
                raise ValueError(f"a header of over {_MAX_FIELD_BYTES} bytes, or over {_MAX_BYTES} in all")

    def values(self, name: bytes) -> list[bytes]:
        """`name` is in lower case."""
        if name not in self._names:
            return []
        return [value.strip() for each, (_, value) in zip(self._names, self.fields, strict=True) if each == name]

    def first(self, name: bytes) -> str | None:
        return self.values(name)[0].decode(errors="surrogateescape") if name in self._names else None

    def framing(self) -> bytes:
        """Returns the head with only the fields that say where the body ends and whether the connection stays open."""
        lines = [b": ".join(field) for name, field in zip(self._names, self.fields, strict=True) if name in _FRAMING]
        return b"\r\n".join([self.status_line, *lines, b"", b""])

    @property
    def ends_with_connection(self) -> bool:
        is_chunked = b",".join(self.values(b"transfer-encoding")).rpartition(b",")[2].strip().lower() == b"chunked"
        return not is_chunked and b"content-length" not in self._names

    def _settle_length(self) -> None:
        """Merges equal Content-Length values, or drops them if there is a Transfer-Encoding. Values that disagree are
        left for the parser to refuse.
        """
        first, has_coding = self._names.index(b"content-length"), b"transfer-encoding" in self._names
        if self.fields[first][1].isdigit() and self._names.count(b"content-length") == 1 and not has_coding:
            return
        lengths = {length.strip() for value in self.values(b"content-length") for length in value.split(b",")}
        if len(lengths) == 1 or has_coding:
            settled = [] if has_coding else [(self.fields[first][0], lengths.pop())]
            self.fields[first:] = settled + [
                each for each in self.fields[first:] if each[0].lower() != b"content-length"
            ]
            self._names = [name.lower() for name, _ in self.fields]
