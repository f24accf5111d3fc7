"""Reads the targets that `scan` and `sweep` are given."""

from datetime import datetime
from typing import TYPE_CHECKING

from sweepmark.cli.terminal import say
from warehouse.errors import UsageError

if TYPE_CHECKING:
    from crawler.engine.settings import NetworkSettings
    from pipelines.lists.target_lists import TargetList


def target_to_scan(text: str, *, is_gate: bool = False) -> "TargetList":
    from dataclasses import replace

    from orchestration.lookup import is_server_json
    from pipelines.lists.target_lists import read_target_list, single_target

    if not is_server_json(text):
        listing = single_target(text)
        if (path := listing.kinds[0].local_file(text)) and not path.is_file():
            raise UsageError(f"There is no file {text}; check its path, or give a purl such as pkg:npm/NAME.")
        return listing
    listing = read_target_list(text)
    if (count := len(listing.targets)) > 1:
        if is_gate:
            raise UsageError(f"{text} names {count} packages, and --fail-under judges one; scan each by its purl.")
        say(f"{text} names {count} packages. Scanning the first; sweepmark sweep scans all.", to_stderr=True)
    return replace(listing, name=None, targets=listing.targets.slice(0, 1))


def registry_listing(
    address: str,
    since: datetime | None,
    network: "NetworkSettings",
    store: str,
    name: str | None,
    *,
    retry: bool,
    dry_run: bool = False,
) -> "TargetList":
    """A sweep that resumes keeps the listing that it began with."""
    from orchestration.listings import planned_listing, read_listing, registry_digest
    from warehouse.store.store import Store

    digest = registry_digest(address, since)
    for folder in reversed(Store(store).sweeps() if Store.is_at(store) else []):
        stored = folder.description()
        if stored["list_sha256"] == digest and (folder.name == name if name else retry or not stored["finished_at"]):
            return planned_listing(folder)
    say("Reading the registry's listing.", to_stderr=True)
    return read_listing(address, network, since, None if dry_run else Store.open_or_create(store))
