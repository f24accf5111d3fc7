"""A site as a user names it."""

import re
from typing import NamedTuple

from pipelines.urls import MAX_URL_LENGTH, is_address, make_origin, normal_host, without_credentials
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError, Naming

# A name that is in normal form already, as nearly all in a top list are. Parsing each would take several times as long.
_PLAIN_SITE = re.compile(r"(?:https://)?(?!.{254})((?:(?!-)[a-z0-9-]{1,63}+(?<!-)\.)++[a-z]{2,63})")
_SITE = re.compile(
    r"(?:(?P<scheme>[a-z][a-z0-9+.-]*)://|//)?(?P<user>[^/?#\s]*@)?"
    r"(?P<host>\[[^\]]*\]|[^/?#:\s]*)(?::(?P<port>[^/?#]*))?(?:[/?#].*)?",
    re.IGNORECASE,
)


class SiteTarget(NamedTuple):
    listed: str
    scheme: str | None
    host: str
    port: int | None

    @property
    def id(self) -> str:
        """A bare name and its HTTPS URL are one target. Another scheme or port makes another."""
        return make_origin(self.scheme or "https", self.host, self.port).removeprefix("https://")

    @property
    def origins(self) -> list[str]:
        """Where to look for the site, in order."""
        schemes = [self.scheme] if self.scheme else ["https", "http"]
        return [make_origin(scheme, self.host, self.port) for scheme in schemes]


def parse_site(text: str) -> SiteTarget:
    text = text.strip()
    if text.lower().startswith("pkg:"):
        raise InvalidTargetError("is a package, not a site")
    if text.count(":") > 1 and "/" not in text and "]:" not in text and (address := normal_host(text)):
        return SiteTarget(text, None, address, None)
    match = _SITE.fullmatch(text) if len(text) <= MAX_URL_LENGTH else None
    if match is None or (host := normal_host(match["host"])) is None:
        raise InvalidTargetError("is not a valid host name or URL")
    scheme = match["scheme"] and match["scheme"].lower()
    if scheme not in (None, "http", "https"):
        raise InvalidTargetError("is not an http or https URL")
    if match["user"] and not scheme:
        raise InvalidTargetError("looks like an e-mail address")
    if is_address(host) and ":" not in host and host != match["host"]:
        raise InvalidTargetError("is a number, not a host name or a whole IP address")
    if "." not in host and ":" not in host and host != "localhost" and not scheme:
        raise InvalidTargetError("has no dot, so it is no domain name")
    port = match["port"]
    if port and not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 65536):
        raise InvalidTargetError("has no valid port")
    if not scheme and port in ("80", "443"):
        scheme = "http" if port == "80" else "https"
    return SiteTarget(without_credentials(text) if match["user"] else text, scheme, host, int(port) if port else None)


def require_site(text: str) -> SiteTarget:
    try:
        return parse_site(text)
    except InvalidTargetError as error:
        raise UsageError(f"{without_credentials(text)!r} {error}; give a name such as example.com, or a URL.") from None


def name_site(text: str) -> Naming:
    if match := _PLAIN_SITE.fullmatch(text):
        return Naming("site", text, match[1], match[1])
    site = parse_site(text)
    return Naming("site", site.listed, site.id, site.host)
