"""A target of either kind, as the store names it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pipelines.package.signed_urls import shown_url
from pipelines.package.targets import is_package, parse_package
from pipelines.site.targets import InvalidTargetError, parse_site, require_site
from warehouse.errors import UsageError

# A name that is in normal form already, as nearly all in a top list are. Parsing each would take several times as long.
_PLAIN_SITE = re.compile(r"(?:https://)?(?!.{254})((?:(?!-)[a-z0-9-]{1,63}+(?<!-)\.)++[a-z]{2,63})")


class Naming(NamedTuple):
    kind: str
    target: str
    target_id: str
    host: str
    """Of a package, its id without a version."""
    ecosystem: str | None = None


def name_site(text: str) -> Naming:
    if match := _PLAIN_SITE.fullmatch(text):
        return Naming("site", text, match[1], match[1])
    site = parse_site(text)
    return Naming("site", site.listed, site.id, site.host)


def name_package(text: str) -> Naming:
    package = parse_package(text)
    return Naming("package", package.listed, package.id, package.package, package.ecosystem)


def name_target(text: str) -> Naming:
    """For the one target of a command."""
    if not is_package(text):
        return name_site(require_site(text).listed)
    try:
        return name_package(text)
    except InvalidTargetError as error:
        shown = shown_url(text)[:200]
        raise UsageError(f"{shown!r} {error}; give a purl such as pkg:npm/NAME or pkg:pypi/NAME@1.0.") from None


Namer = Callable[[str], Naming]
