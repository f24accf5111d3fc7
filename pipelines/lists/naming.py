"""Gives a target its kind and its name in the store."""

import re
from collections.abc import Callable

from pipelines.package.signed_urls import shown_url
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError, Naming, TargetKind
from warehouse.registry import default_kind, kind_claiming

Namer = Callable[[str], Naming]
_OWN_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+]*:", re.IGNORECASE)


def name_target(text: str) -> Naming:
    """For the one target of a command."""
    kind = kind_claiming(text)
    try:
        return kind.name_target(text)
    except InvalidTargetError as error:
        raise UsageError(f"{shown_url(text)[:200]!r} {error}; give {kind.example}.") from None


def list_namer(usual: TargetKind) -> Namer:
    """For a list in which most lines are of the usual kind.

    Among sites, only a scheme such as pkg: marks another kind. A URL that ends in .tgz there still names its site.
    """
    is_default = usual is default_kind()
    return lambda text: (usual if is_default and not _OWN_SCHEME.match(text) else kind_claiming(text)).name_target(text)
