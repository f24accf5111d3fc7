"""The credentials that a user gives for endpoints. They stay in memory."""

import logging
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from pipelines.endpoint.remotes import HEADER_NAME, HEADER_VALUE, OWN_HEADERS
from pipelines.endpoint.targets import is_endpoint, parse_endpoint
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError

_HEADER = re.compile(rf"\s*({HEADER_NAME.pattern})\s*[=:](.*)", re.DOTALL | re.ASCII)
_LOGIN = re.compile(r"://([^/?#\s]*)@")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Credentials:
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    url: str | None = field(default=None, repr=False)
    """The endpoint's URL with the secrets that its name leaves out."""
    url_secrets: tuple[str, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return bool(self.headers or self.url)

    @property
    def secrets(self) -> list[str]:
        """Returns the texts to redact: each value, and its part after a scheme such as Bearer or a cookie's name."""
        values = [*self.headers.values(), *self.url_secrets, *map(unquote, self.url_secrets)]
        values += filter(None, map(_basic_password, self.headers.values()))
        return [*values, *(part for each in values for part in re.findall(r"[ =]([^ =;]{8,})", each))]


def _basic_password(header: str) -> str | None:
    """Decodes a Basic login, since a server may echo it decoded. Without a password, the user name is the secret."""
    scheme, _, encoded = header.partition(" ")
    with suppress(ValueError):
        user, _, password = b64decode(encoded).decode().partition(":")
        return (password or user) if scheme.lower() == "basic" else None
    return None


@dataclass(frozen=True)
class EndpointSettings:
    credentials: dict[str | None, Credentials] = field(default_factory=dict, repr=False)
    """The credentials of each endpoint, by its id. Those under None are for an endpoint that is scanned alone."""

    def adding(self, target: str | None, headers: dict[str, str]) -> "EndpointSettings":
        """`target` is mcp+ and a URL, which may hold secrets or a login of its own."""
        for name, value in headers.items():
            if not (HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(value)):
                raise UsageError("One header has no value, or has a character outside plain ASCII; correct it.")
            if OWN_HEADERS.fullmatch(name):
                raise UsageError(f"Sweepmark sets the header {name} itself; leave it out.")
        endpoint = parse_endpoint(target) if target else None
        key = endpoint and endpoint.id
        known = self.credentials.get(key, Credentials())
        if login := _LOGIN.search(target or ""):
            user, _, password = unquote(login[1]).partition(":")
            headers = {"Authorization": f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"} | headers
        merged = known.headers | {name.title(): value for name, value in headers.items()}
        has_secrets = endpoint and endpoint.url and endpoint.secrets
        url = (endpoint.url, tuple(endpoint.secrets)) if endpoint and has_secrets else (known.url, known.url_secrets)
        return EndpointSettings(self.credentials | {key: Credentials(merged, *url)})

    def of(self, target_id: str, *, is_alone: bool) -> Credentials:
        own = self.credentials.get(target_id, Credentials())
        unnamed = self.credentials.get(None, Credentials()).headers if is_alone else {}
        return Credentials(own.headers | unnamed, own.url, own.url_secrets)

    def check_for_sweep(self, target_ids: Iterable[str]) -> None:
        if self.credentials.get(None):
            raise UsageError(
                "Every endpoint of the sweep would get the value of --header; "
                "name its target, as in --header mcp+https://HOST/mcp::NAME=VALUE."
            )
        for name in self.credentials.keys() - {None, *(target_ids if self.credentials else ())}:
            logger.warning("--header names %s, which is not in the list, so no endpoint gets the value.", name)


def parse_headers(given: Iterable[str]) -> EndpointSettings:
    """Parses the values of --header. Each is NAME=VALUE or NAME: VALUE, and may begin with TARGET::. No error message
    quotes a value, since it may be a secret.
    """
    settings = EndpointSettings()
    for each in given:
        target, assignment = _split(each) if is_endpoint(each) else (None, each)
        if not (header := _HEADER.fullmatch(assignment)):
            raise UsageError("A value of --header is not a header; write each as NAME=VALUE or TARGET::NAME=VALUE.")
        settings = settings.adding(target, {header[1]: header[2].strip()})
    return settings


def _split(given: str) -> tuple[str | None, str]:
    """Splits TARGET::HEADER at the first :: that ends a valid target, since an IPv6 address can hold :: too."""
    for mark in re.finditer("::", given):
        with suppress(InvalidTargetError):
            parse_endpoint(given[: mark.start()])
            return given[: mark.start()], given[mark.end() :]
    return None, ""
