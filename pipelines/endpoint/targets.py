"""Parses an endpoint's name, which is mcp+ and a URL. In stored names, a placeholder replaces each secret."""

import hashlib
import re
from typing import NamedTuple

from pipelines.observations import REDACTED
from pipelines.urls import MAX_URL_LENGTH, host_of, normal_url, origin_of, path_of, without_credentials
from warehouse.kind import InvalidTargetError, Naming

PREFIX = "mcp+"
PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|<[^<>]*>|(?<=[/=])\[[A-Z][A-Z\d_-]+\]")
SECRET_NAME = re.compile(r"sig|token|credential|key|secret|jwt|auth|pass|cookie|session", re.IGNORECASE)
_KNOWN_KEY = re.compile(
    r"(?:sk|pk|rk|fc|ak|tvly|gh[pousr]|github_pat|xox[a-z]|glpat|key|token)[-_][\w-]{16,}", re.ASCII
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{20,}")
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;]+)=([^&;]+)")


class Endpoint(NamedTuple):
    id: str
    host: str
    url: str | None
    """The URL to ask, with its secrets. None if it has a placeholder."""
    secrets: list[str]
    """The parts of the URL that the id leaves out."""


def is_endpoint(text: str) -> bool:
    return text.strip().lower().startswith(PREFIX)


def parse_endpoint(text: str) -> Endpoint:
    given = without_credentials(text.strip()[len(PREFIX) :]).partition("#")[0]
    if not is_endpoint(text) or len(given) > MAX_URL_LENGTH or not given.isprintable() or " " in given:
        raise InvalidTargetError("is not mcp+ and an http or https URL")
    # Letters stand in for the placeholders while the URL is brought into normal form.
    found = PLACEHOLDER.findall(given)
    numbers = iter(range(len(found)))
    marked = PLACEHOLDER.sub(lambda _: f"xplaceholder{next(numbers)}x", given)
    url = normal_url(marked) or normal_url(re.sub(r":(xplaceholder\d+x)", r".port\1", marked, count=1))
    if url is None:
        raise InvalidTargetError("is not mcp+ and an http or https URL")

    def restored(part: str) -> str:
        numbered = part.replace(".portxplaceholder", ":xplaceholder")
        return re.sub(r"xplaceholder(\d+)x", lambda m: found[int(m[1]) % len(found)], numbered) if found else part

    shown, secrets = _without_secrets(url)
    return Endpoint(PREFIX + restored(shown), restored(host_of(url)), None if found else url, secrets)


def _looks_random(word: str) -> bool:
    """Returns whether a word looks like a key or a private id, which mix letters and digits in long runs."""
    mixed = (run for run in _LONG_RUN.findall(word) if re.search(r"\d", run) and re.search("[A-Za-z]", run))
    is_mixed_case = len(word) >= 24 and len(re.findall(r"[a-z][A-Z0-9]|\d[A-Za-z]", word)) * 6 > len(word)
    is_key = _KNOWN_KEY.fullmatch(word) and re.search(r"[\dA-Z]", word)
    return "xplaceholder" not in word and bool(is_key or _UUID.search(word) or any(mixed) or is_mixed_case)


def _without_secrets(url: str) -> tuple[str, list[str]]:
    path, mark, query = path_of(url).partition("?")
    secrets: list[str] = []

    def segment(word: str) -> str:
        if not _looks_random(word):
            return word
        secrets.append(word)
        # The digest keeps two accounts on one host apart, and is too short to give the secret away.
        return f"{{secret-{hashlib.sha256(word.encode()).hexdigest()[:6]}}}"

    def parameter(match: re.Match[str]) -> str:
        name, value = match.groups()
        if "xplaceholder" in value or not SECRET_NAME.search(name):
            return f"{name}={segment(value)}"
        secrets.append(value)
        return f"{name}={{{name}}}"

    return origin_of(url) + "/".join(map(segment, path.split("/"))) + _PARAMETER.sub(parameter, mark + query), secrets


def without_keys(line: str) -> str:
    """Hides anything that looks like a key in the path or query of a line that is not a valid target."""
    return re.sub(r"(?<=[/=])[\w-]+", lambda m: REDACTED if _looks_random(m[0]) else m[0], line[:MAX_URL_LENGTH])


def name_endpoint(text: str) -> Naming:
    endpoint = parse_endpoint(text)
    return Naming("endpoint", endpoint.id, endpoint.id, endpoint.host)


def is_same_url(one: str, other: str) -> bool:
    """Compares two URLs in normal form, ignoring the query and a trailing slash."""
    return one.partition("?")[0].rstrip("/") == other.partition("?")[0].rstrip("/")
