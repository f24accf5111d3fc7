"""Where a sweep's targets come from: a file, an MCP registry, or an earlier sweep."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from crawler.engine.settings import NetworkSettings
from crawler.package.listing import listed_servers, listing_url, read_pages
from pipelines.lists.server_lists import server_rows
from pipelines.lists.target_lists import TargetList, list_of_rows, read_target_list
from pipelines.urls import normal_url, without_credentials
from warehouse.errors import UsageError
from warehouse.registry import kind_named
from warehouse.store.parts import read_columns
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import REJECTED_LINES, TARGETS


def is_registry(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def parse_since(text: str) -> datetime:
    """UTC, unless it says otherwise."""
    try:
        since = datetime.fromisoformat(text.strip().upper().replace("/", "-"))
        return since.astimezone(UTC) if since.tzinfo else since.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is no date; give --since the year first, as in 2026-12-01.") from None


def registry_digest(address: str, since: datetime | None, kinds: Iterable[str] = ()) -> str:
    """Returns a digest of the request, to use as the list's hash. The listing itself changes all the time."""
    if normal_url(address) is None:
        raise UsageError(f"{without_credentials(address)!r} is no valid URL; give the address of an MCP registry.")
    asked = [without_credentials(str(listing_url(address, since))), *sorted(set(kinds))]
    return hashlib.sha256(" ".join(asked).encode()).hexdigest()


def read_listing(
    source: str,
    network: NetworkSettings,
    since: datetime | None = None,
    store: Store | None = None,
    *,
    keep_paths: bool = False,
    kinds: Iterable[str] = (),
) -> TargetList:
    """`source` is a file, or the address of an MCP registry. With a store, a listing that fails can be resumed.

    `kinds` are those that the caller will select. They are part of a registry's digest.
    """
    if not is_registry(source):
        if since:
            raise UsageError("--since asks an MCP registry for its changes; give its URL as the list, or leave it out.")
        return read_target_list(source, keep_paths=keep_paths)
    digest, name = registry_digest(source, since, kinds), without_credentials(source).partition("?")[0]
    exchanges = read_pages(
        listing_url(source, since), network, store.root / "cache" / "listings" / digest if store else None
    )
    listing = list_of_rows(name, digest, server_rows(listed_servers(exchanges), latest_only=True))
    return replace(listing, exchanges=exchanges)


def planned_listing(folder: SweepFolder) -> TargetList:
    """Enough of a sweep's list to resume it without reading the list again."""
    stored = folder.description()
    targets = read_columns(folder, TARGETS, set(TARGETS.schema.names) - {"sweep", "shard"})
    rejected = read_columns(folder, REJECTED_LINES, set(REJECTED_LINES.schema.names) - {"sweep"})
    selection = {key: stored[key] for key in ("duplicates", "listed", "top", "sample", "seed", "keep_paths")}
    return TargetList(stored["list_name"], stored["list_sha256"], targets, rejected, **selection)


def listing_to_retry(store: Store, sweep: str, kinds: Sequence[str] = (), **selection: int | None) -> TargetList:
    """Uses the stored plan, since the list may have been refreshed. Any selection that is given must match
    the sweep's.
    """
    folder = store.sweep(sweep)
    if "rematch_of" in folder.description()["vantage"]:
        raise UsageError(f"Sweep {sweep} only matched advisories again; run rematch anew in place of a retry.")
    if kinds and not set(folder.kinds) <= set(map(kind_named, kinds)):
        things = " and ".join(kind.plural for kind in folder.kinds)
        raise UsageError(f"Sweep {sweep} has {things}, and a retry takes all of them; leave out --kind.")
    given: dict[str, Any] = {option: value for option, value in selection.items() if value is not None}
    return replace(planned_listing(folder), **given)
