"""A site as a user names it."""

import re
from typing import NamedTuple

from pipelines.site.preview import Preview
from pipelines.site.sections import WHOLE_SITE, section_of
from pipelines.urls import (
    MAX_URL_LENGTH,
    is_address,
    is_loopback,
    make_origin,
    normal_host,
    normal_url,
    path_of,
    without_credentials,
)
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError, Naming, Row
from warehouse.site.target_ids import after_origin, section_and_production

# A name that is in normal form already, as nearly all in a top list are. Parsing each would take several times as long.
_PLAIN_SITE = re.compile(r"(?:https://)?(?!.{254})((?:(?!-)[a-z0-9-]{1,63}+(?<!-)\.)++[a-z]{2,63})")
_SITE = re.compile(
    r"(?:(?P<scheme>[a-z][a-z0-9+.-]*)://|//)?(?P<user>[^/?#\s]*@)?"
    r"(?P<host>\[[^\]]*\]|[^/?#:\s]*)(?::(?P<port>[^/?#]*))?(?P<path>[/?#].*)?",
    re.IGNORECASE,
)
_MAX_SECTION_LENGTH = 300


class SiteTarget(NamedTuple):
    listed: str
    scheme: str | None
    host: str
    port: int | None
    section: str = WHOLE_SITE
    preview_of: str | None = None
    """The origin that it stands in for."""

    @property
    def id(self) -> str:
        """A bare name and its HTTPS URL are one target. Another scheme, port or section makes another."""
        origin = make_origin(self.scheme or "https", self.host, self.port).removeprefix("https://")
        return origin + after_origin(None if self.section == WHOLE_SITE else self.section, self.preview_of)

    @property
    def naming(self) -> Naming:
        return Naming("site", self.listed, self.id, self.host)

    @property
    def preview(self) -> Preview | None:
        return Preview(self.origins[0], self.preview_of) if self.preview_of else None

    @property
    def origins(self) -> list[str]:
        """Where to look for the site, in order."""
        schemes = [self.scheme] if self.scheme else ["https", "http"]
        return [make_origin(scheme, self.host, self.port) for scheme in schemes]


def parse_site(text: str, *, keep_path: bool = False) -> SiteTarget:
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
    listed = without_credentials(text) if match["user"] else text
    section = _typed_section(match["path"]) if keep_path and match["path"] else WHOLE_SITE
    return SiteTarget(listed, scheme, host, int(port) if port else None, section)


def _typed_section(path: str) -> str:
    if (url := normal_url(f"http://host{path}")) is None or len(url) > _MAX_SECTION_LENGTH:
        raise InvalidTargetError(f"has a path that is not valid, or over {_MAX_SECTION_LENGTH} characters long")
    return section_of(path_of(url))


def stored_site(scan: Row) -> SiteTarget:
    """The target of a row of `targets` or `scan_attempts`."""
    site, (section, production) = parse_site(scan["target"]), section_and_production(scan["target_id"])
    if production:
        site = site._replace(scheme="http" if scan["target_id"].startswith("http://") else "https")
    return site._replace(section=section or WHOLE_SITE, preview_of=production)


def preview_target(address: str, production_address: str) -> SiteTarget:
    site, production = (require_site(each, keep_path=True) for each in (address, production_address))
    if production.section not in (WHOLE_SITE, site.section):
        raise UsageError(
            f"A preview must serve a section under the same path; end its address in {production.section}."
        )
    site = site._replace(scheme=site.scheme or ("http" if is_loopback(site.host) else "https"))
    if site.origins[0] == production.origins[0]:
        raise UsageError("--as names the address that is scanned; give it production's, or leave it out.")
    return site._replace(preview_of=production.origins[0])


def require_site(text: str, *, keep_path: bool = False) -> SiteTarget:
    try:
        return parse_site(text, keep_path=keep_path)
    except InvalidTargetError as error:
        raise UsageError(f"{without_credentials(text)!r} {error}; give a name such as example.com, or a URL.") from None


def name_site(text: str) -> Naming:
    if match := _PLAIN_SITE.fullmatch(text):
        return Naming("site", text, match[1], match[1])
    return parse_site(text).naming
