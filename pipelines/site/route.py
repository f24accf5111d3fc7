"""What a chain of redirects says about the page at its end."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qsl, unquote

from pipelines.formats.signatures import kind_by_host, kind_by_path
from pipelines.urls import host_of, origin_of, path_of

_RETURN_NAME = re.compile(
    r"(?!.*(from|source))(.*(next|return|redir|continue|callback|goto|dest|back|forward|target|service).*|r|rd|url|done)"
)
_TRACKING_NAME = re.compile(r"utm_\w*|ref|referr?er|\w*source|\w*from|origin|via|src")
_TRACKING = re.compile(rf"[?&](?:{_TRACKING_NAME.pattern})=")
# The root, a language's or a section's, or an index file in one of them.
_FRONT_PAGE = re.compile(
    r"(?:/[\w-]+){0,2}/(?:(?:index|default|home|main|start)[\w.-]*|[a-z]{2}(?:[-_][a-z]{2})?)?|/[\w-]+"
)
_SIGN_IN_NAMES = {"client_id", "samlrequest", "wtrealm", "openid.mode"}


@dataclass(frozen=True)
class Route:
    """The URLs that a request went through."""

    urls: list[str]

    @cached_property
    def listed_origin(self) -> str:
        """Returns the origin at which the route began, after any move to HTTPS and to or from www."""
        origins = [origin_of(url) for url in self.urls]
        return next(origin for origin in reversed(origins) if _site_name(origin) == _site_name(origins[0]))

    @property
    def stays_at_home(self) -> bool:
        return origin_of(self.urls[-1]) == self.listed_origin

    @property
    def listed_name(self) -> str:
        return host_of(self.urls[0]).removeprefix("www.")

    @property
    def names_the_site_elsewhere(self) -> bool:
        """Whether the route ends on another host, at a path that mentions the requested name."""
        path = path_of(self.urls[-1]).lower()
        return not self.stays_at_home and self.listed_name in path and not _TRACKING.search(path)

    @property
    def ends_off_the_front_page(self) -> bool:
        """The front page of a section lies under the path at which the route began."""
        first, last = (path_of(url).partition("?")[0].lower() for url in (self.urls[0], self.urls[-1]))
        return not _FRONT_PAGE.fullmatch(last.removeprefix(first.rstrip("/")) or "/")

    @property
    def leads_away(self) -> bool:
        return bool(self.kind or self.names_the_site_elsewhere)

    @cached_property
    def kind(self) -> str | None:
        """Returns the kind of page that the last URL suggests."""
        if (last := self.urls[-1]) == self.urls[0]:
            return None
        is_elsewhere = not self.stays_at_home
        if is_elsewhere and any(name in _SIGN_IN_NAMES for url in self.urls[1:] for name, _ in _parameters(url)):
            return "login"
        by_host = kind_by_host(host_of(last)) if is_elsewhere else None
        return by_host or kind_by_path(unquote(path_of(last).partition("?")[0]))

    @cached_property
    def has_return_address(self) -> bool:
        """Whether the last URL says where to send the visitor afterwards."""
        return len(self.urls) > 1 and self.holds_return_address(_parameters(self.urls[-1]))

    def holds_return_address(self, parameters: Iterable[tuple[str, str]]) -> bool:
        """Whether a parameter is named like a return address, or has a value that points back to the site."""
        asked = {form.rstrip("/") for url in self.urls[:-1] or self.urls for form in (url, path_of(url))}
        return any(
            value.startswith(("/", "http:", "https:"))
            and (_RETURN_NAME.fullmatch(name) or (value.rstrip("/") in asked and not _TRACKING_NAME.fullmatch(name)))
            for name, value in ((name.lower(), unquote(value)) for name, value in parameters)
        )


def _parameters(url: str) -> list[tuple[str, str]]:
    return [(name.lower(), value) for name, value in parse_qsl(url.partition("?")[2])]


def _site_name(origin: str) -> str:
    return origin.partition("//")[2].removeprefix("www.")
