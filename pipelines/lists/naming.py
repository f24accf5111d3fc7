"""Gives a target its kind and its name in the store."""

import re
from collections.abc import Callable

from pipelines.package.signed_urls import shown_url
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError, Naming, TargetKind
from warehouse.registry import default_kind, kind_claiming

Namer = Callable[[str], Naming]
_OWN_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+]*:", re.IGNORECASE)


def namer_of(kind: TargetKind, *, keep_paths: bool) -> Namer:
    return kind.name_with_path if keep_paths else kind.name_target


def name_target(text: str, *, keep_path: bool = False) -> Naming:
    """Names the single target of a command."""
    kind = kind_claiming(text)
    try:
        return namer_of(kind, keep_paths=keep_path)(text)
    except InvalidTargetError as error:
        raise UsageError(f"{shown_url(text)[:200]!r} {error}; give {kind.example}.") from None


def list_namer(usual: TargetKind, *, keep_paths: bool = False) -> Namer:
    """Returns the function that names the lines of a list, most of which are of the usual kind.

    In a list of sites, only a scheme such as pkg: marks another kind. A URL that ends in .tgz still names its site.
    """
    is_default = usual is default_kind()

    def name(text: str) -> Naming:
        kind = usual if is_default and not _OWN_SCHEME.match(text) else kind_claiming(text)
        return kind.name_with_path(text) if keep_paths else kind.name_target(text)

    return name
