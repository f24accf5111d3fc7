"""Opens a list file as numbered rows, however it is packed and whatever separates its cells.

DuckDB's CSV sniffer is not used, since one unclosed quote or short row makes it misread the whole list.
"""

import csv
import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import charset_normalizer
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.errors import UsageError

MAX_LIST_BYTES = 2**30
STANDARD_INPUT = "-"
HEAD_LINES = 200
_MAX_LINE_CHARS = 100_000
_MAX_LINES_PER_ROW = 100
_LINE_END = re.compile(r"\r\n|\r|\n")
_SEPARATORS = ",\t;|"
# Not comments: "#" as the name of a rank column, a header behind a "#", and a spreadsheet's error such as #N/A.
_HEADER = r"(?i:(?:[\w ]*+[,;\t])*? ?(?:domain|host|origin|url)(?:[,;\t][\w ]*+)*+$)"
# "sep=" is Excel's hint.
_NO_CONTENT = re.compile(rf"\s*+(?:$|```|sep=|#(?![,\t;|]|N/A|[A-Z/0]+[!?]|{_HEADER}))")

Row = tuple[int, list[str]]


def read_file(name: str) -> bytes:
    try:
        if name == STANDARD_INPUT:
            return _read_capped(sys.stdin.buffer, name)
        with Path(name).open("rb") as file:
            return _read_capped(file, name)
    except OSError as error:
        raise UsageError(f"Cannot read {name} ({error.strerror}); check its path and permissions.") from None


def _read_capped(file: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(2**24):
        content.write(chunk)
        if content.tell() > MAX_LIST_BYTES:
            raise UsageError(f"{name} holds over {MAX_LIST_BYTES // 2**30} GiB; split it.")
    return content.getvalue()


def rows_of(content: bytes, name: str) -> Iterator[Row]:
    """Yields the rows with their cells stripped, without comments or empty rows. A Parquet file's first row is its
    column names.
    """
    try:
        content = _unpack(content, name)
        yield from _parquet_rows(content) if content.startswith(b"PAR1") else _text_rows(_text(content, name))
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, pa.ArrowException) as error:
        raise UsageError(f"{name} is damaged or encrypted ({error}); download or save it again.") from None


def _unpack(content: bytes, name: str) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        return _read_capped(gzip.GzipFile(fileobj=io.BytesIO(content)), name)
    if not content.startswith(b"PK\x03\x04"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [each for each in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", each)]
        if {"[Content_Types].xml", "mimetype"} & set(members):
            raise UsageError(f"{name} is a spreadsheet or office file; save it as CSV.")
        lists = [each for each in members if not re.search(r"(^|/)(readme|licen[sc]e)", each, re.IGNORECASE)]
        if len(lists) != 1:
            raise UsageError(f"{name} holds {len(lists)} files; unpack it and name the one that is the list.")
        return _read_capped(archive.open(lists[0]), name)


def _text(content: bytes, name: str) -> str:
    if (decoded := decode_text(content, name)) is None:
        raise UsageError(f"{name} is not text, gzip, zip or Parquet; save it as CSV in UTF-8.")
    return decoded


def decode_text(content: bytes, name: str) -> str | None:
    """Decodes a file that was saved in UTF-8, UTF-16 or Windows-1252. Returns None if it is not text."""
    _refuse_mixed_encodings(content, name)
    match = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    return None if match is None or "\0" in str(match)[:4096] else str(match).removeprefix("\ufeff")


def _refuse_mixed_encodings(content: bytes, name: str) -> None:
    """One stray byte would have all of a UTF-8 file read as Windows-1252, which turns its names into other names."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        if b"\0" not in content[:4096] and not content.decode(errors="ignore").isascii():
            line = len(content[: error.start + 1].splitlines())
            raise UsageError(
                f"{name}, line {line}: it is not in UTF-8, though other text in the file is; save the file as UTF-8."
            ) from None


def _parquet_rows(content: bytes) -> Iterator[Row]:
    parquet = pq.ParquetFile(pa.BufferReader(content))
    yield 0, parquet.schema_arrow.names
    rows = (
        row for batch in parquet.iter_batches() for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)
    )
    for number, row in enumerate(rows, 1):
        yield number, ["" if cell is None else str(cell).strip() for cell in row]


def _lines(text: str) -> Iterator[str]:
    """Yields lines one at a time, since a list of a million lines would take several times the text's memory."""
    start = 0
    while start < len(text):
        end = match.end() if (match := _LINE_END.search(text, start + 2**20)) else len(text)
        block = text[start:end].replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        yield from [line[:_MAX_LINE_CHARS] for line in block.split("\n")]
        start = end


def _text_rows(text: str) -> Iterator[Row]:
    separator = _separator(list(islice((line for line in _lines(text) if _has_content(line)), HEAD_LINES)))
    # Nearly every line of a top list matches this, and can skip the slower parsing below.
    plain = re.compile(r'(?!sep=)\w[^\s"]*+')
    numbered = enumerate(_lines(text), 1)
    pending: list[tuple[int, str]] = []
    while entry := pending.pop() if pending else next(numbered, None):
        number, line = entry
        if plain.fullmatch(line):
            yield number, line.split(separator)
            continue
        if not _has_content(line):
            continue
        if separator and line.count('"') % 2 and re.search(rf'(^|{re.escape(separator)})\s*"', line):
            line, pending = _whole_row(line, pending, numbered, separator)
        if separator is None:
            cells = re.sub(r"\s+#.*", "", line).split() if line.count(" ") or "\t" in line else [line]
            cells = cells if len(cells) == 2 and cells[0].rstrip(".").isdigit() else [" ".join(cells).strip("\"'")]
        elif '"' in line:
            cells = next(csv.reader([line[:_MAX_LINE_CHARS]], delimiter=separator, skipinitialspace=True))
        else:
            cells = line.split(separator)
        if any(cells := [cell.strip() for cell in cells]):
            yield number, cells


def _has_content(line: str) -> bool:
    return _NO_CONTENT.match(line) is None


def _whole_row(
    line: str, pending: list[tuple[int, str]], numbered: Iterator[tuple[int, str]], separator: str
) -> tuple[str, list[tuple[int, str]]]:
    """Joins the lines of a quoted cell. A quote that is never closed must not swallow the rows after it."""
    following = [*reversed(pending), *islice(numbered, max(0, _MAX_LINES_PER_ROW - len(pending)))]
    closing = next((n for n, (_, text) in enumerate(following) if '"' in text.replace('""', "")), None)
    if closing is not None and re.match(
        rf'[^"]*"\s*({re.escape(separator)}|$)', following[closing][1].replace('""', "")
    ):
        return "\n".join([line, *(text for _, text in following[: closing + 1])]), following[:closing:-1]
    return line.replace('"', ""), following[::-1]


def _separator(head: list[str]) -> str | None:
    """Returns the separator that most lines have, or None if a line is one cell, or a rank and a name with a space
    between.
    """
    unquoted = [re.sub(r'"[^"]*+"|\s#\s.*|(?<=://)[^/\s,;|]*+/[^\s?]*+\?\S++$', "", line.strip(" ")) for line in head]
    counts = {each: (sum(each in line for line in unquoted), each in "".join(unquoted[:1])) for each in _SEPARATORS}
    best = max(counts, key=lambda each: counts[each])
    return best if counts[best][0] * 2 >= len(head) > 0 or counts[best][1] else None
