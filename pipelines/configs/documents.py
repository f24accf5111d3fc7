"""Parses JSON with comments, and TOML. No message quotes a file's text, since it may hold secrets."""

import json
import re
import tomllib
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from pipelines.lists.files import decode_text
from warehouse.errors import UsageError

MAX_BYTES = 64 * 2**20
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
# Comments are blanked in place, which the JSON5 libraries cannot do, so that errors and findings keep their lines.
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|^```\w*$|[^\S \t\n]", re.MULTILINE)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


class JsonObject(dict[str, Any]):
    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        counts = Counter(key for key, _ in pairs) if len(self) < len(pairs) else Counter()
        # People write comments as members named //.
        self.repeated = [key for key, times in counts.items() if times > 1 and not key.startswith("//")]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path} ({error.strerror}); check its path and permissions.") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 2**20} MiB; move its servers into a file of their own.")
    if (decoded := decode_text(content, str(path))) is None:
        raise UsageError(f"{path} is not text; save it in UTF-8.")
    return re.sub(r"\r\n?", "\n", decoded)


def without_comments(source: str) -> str:
    """Replaces comments and trailing commas with spaces, so that every other character keeps its position."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        source = pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), source)
    return source


def parse_json(plain: str, path: Path) -> Any:
    try:
        return json.loads(plain, object_pairs_hook=JsonObject)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        cause = _cause(plain[error.pos : error.pos + 7]) or error.msg.removesuffix(" at")
        raise UsageError(f"{path} is not JSON at {place} ({cause}); correct it.") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is nested too deeply, or has a number that is too long; correct it.") from None


def parse_toml(source: str, path: Path) -> Any:
    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        cause = place and _cause(source.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :])
        cause = cause or re.split(r" ?[('\"]", str(error))[0]
        raise UsageError(f"{path} is not TOML{f' {place[0]}' if place else ''} ({cause}); correct it.") from None


def _cause(rest: str) -> str | None:
    """Names the likely cause of a syntax error, if a paste or a merge left the text at its position."""
    if rest.startswith("<<<<<<<"):
        return "a merge conflict"
    if rest.startswith("```"):
        return "a Markdown code fence"
    return None if rest[:1].isascii() else f"U+{ord(rest[0]):04X} {unicodedata.name(rest[0], '')}".rstrip()
