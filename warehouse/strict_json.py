"""Reads JSON that is about to be verified, and so must mean one thing to every reader."""

import json
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 100


def read_bounded(source: BinaryIO) -> bytes:
    """Enough of a file for `load_strictly` to tell that it is too large."""
    return source.read(MAX_BYTES + 1)


def load_strictly(content: bytes, encoding: str | None = None) -> Any:
    """Raises ValueError with a clause that names the fault. It quotes no byte, since the file may be a private key."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 2**20} MiB")
    too_deep = ValueError(f"it is nested over {MAX_DEPTH} deep")
    try:
        text = content.decode(encoding) if encoding else content
        value = json.loads(text, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and error.doc[error.pos] == "{":
            raise ValueError("it holds several documents, which are verified one at a time") from None
        raise ValueError(f"its JSON breaks at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [inner for each in level for inner in _children(each) if isinstance(inner, dict | list)]
    if level:
        raise too_deep
    return value


def texts_in(value: Any) -> Iterator[str]:
    """Yields every string at any depth, including member names."""
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            yield each
        waiting += reversed([*(each if isinstance(each, dict) else ()), *_children(each)])


def _children(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Readers differ on which of two values wins, so one could be shown and the other verified.
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice, and duplicate keys are ambiguous")
    return members


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number[:20]} is no finite number")
    return value
