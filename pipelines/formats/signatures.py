"""Names a page that is not the site, by the vendors' marks and stock phrases in signatures.yaml."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_SEPARATOR = re.compile(r"\s[-|·•:\u2013\u2014]+\s|[|:\uff5c\uff1a]")
_EDGE_PUNCTUATION = re.compile(r"^\W+|\W+$")
_LONGEST_TITLE = 200


@cache
def _signatures() -> dict[str, dict[str, Any]]:
    return dict(yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader))


@cache
def _patterns(field: str) -> dict[str, re.Pattern[str]]:
    return {kind: re.compile("|".join(each[field])) for kind, each in _signatures().items() if field in each}


def _first_kind(field: str, matches: Callable[[re.Pattern[str]], object]) -> str | None:
    return next((kind for kind, pattern in _patterns(field).items() if matches(pattern)), None)


def _plain(text: str) -> str:
    return text.lower().replace("\u2019", "'")


def has_wall_header(headers: Mapping[str, str]) -> bool:
    known = _signatures()["challenge"]["headers"]
    return any(name in headers and headers[name].lower() in values for name, values in known.items())


def kind_by_host(host: str) -> str | None:
    return _first_kind("hosts", lambda pattern: pattern.fullmatch(host))


def kind_by_path(path: str) -> str | None:
    segments = [re.sub(r"(?<=.)\.\w{2,6}$|;.*", "", each) for each in path.lower().split("/")[:20]]
    return _first_kind("paths", lambda pattern: any(map(pattern.fullmatch, segments)))


def kind_by_markup(source: str, text: str) -> str | None:
    """Ignores a mark in the visible text, where the page is only quoting it."""
    source, text = source.lower(), text.lower()
    return _first_kind("markup", lambda pattern: (match := pattern.search(source)) and match[0] not in text)


def kind_by_title(titles: Iterable[str]) -> str | None:
    whole = [_plain(title[:_LONGEST_TITLE]) for title in titles]
    parts = [_EDGE_PUNCTUATION.sub("", part) for title in whole for part in (title, *_SEPARATOR.split(title))]
    return _first_kind("titles", lambda pattern: any(map(pattern.fullmatch, parts)))


def kind_by_phrase(text: str) -> str | None:
    text = _plain(text)
    return _first_kind("phrases", lambda pattern: pattern.search(text))
