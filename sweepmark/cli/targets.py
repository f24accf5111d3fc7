"""Reads the targets that `scan` and `sweep` are given."""

import re
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from sweepmark.cli.terminal import say
from warehouse.errors import UsageError

if TYPE_CHECKING:
    from crawler.engine.settings import NetworkSettings
    from pipelines.lists.target_lists import TargetList


class Selection(NamedTuple):
    top: int | None
    sample: int | None
    seed: int | None
    kinds: list[str]


def target_to_scan(text: str, production: str | None = None, *, is_gate: bool = False) -> "TargetList":
    from orchestration.lookup import is_server_json
    from pipelines.lists.target_lists import list_of_one, read_target_list, single_target
    from pipelines.site.targets import preview_target

    if production is not None:
        return list_of_one(preview_target(text, production).naming)
    if not is_server_json(text):
        listing = single_target(text, keep_path=True)
        if (path := listing.kinds[0].local_file(text)) and not path.is_file():
            raise UsageError(f"There is no file {text}; check its path, or give a purl such as pkg:npm/NAME.")
        return listing
    listing = read_target_list(text)
    kind = listing.kinds[0]
    targets = listing.targets_of(kind)
    if is_gate and len(targets) > 1:
        raise UsageError(f"{text} names {len(targets)} {kind.plural}, and a gate judges one; scan each by itself.")
    if (count := len(listing.targets)) > 1:
        things = " and ".join(each.plural for each in listing.kinds)
        say(f"{text} names {count} {things}. Scanning the first; sweepmark sweep scans all.", to_stderr=True)
    return replace(listing, name=None, targets=targets.slice(0, 1))


def allowing_typed_address(network: "NetworkSettings", text: str) -> "NetworkSettings":
    """If the user typed a loopback address, the scan may connect to that port, and to no other."""
    from yarl import URL

    from pipelines.site.targets import parse_site
    from pipelines.urls import is_localhost, is_loopback
    from warehouse.kind import InvalidTargetError

    try:
        # A kind may put its name before a URL, as in feed+http://localhost/news.xml.
        site = parse_site(re.sub(r"^\s*\w+\+", "", text))
    except InvalidTargetError:
        return network
    if not is_loopback(site.host):
        return network
    addresses = ("127.0.0.1", "::1") if is_localhost(site.host) else (site.host,)
    sockets = frozenset((address, URL(origin).port or 0) for address in addresses for origin in site.origins)
    return replace(network, guard=replace(network.guard, typed_sockets=sockets))


def registry_listing(
    address: str,
    since: datetime | None,
    network: "NetworkSettings",
    store: str,
    name: str | None,
    selection: Selection,
    *,
    retry: bool,
    dry_run: bool = False,
) -> "TargetList":
    """A sweep that resumes keeps the listing that it began with."""
    from orchestration.listings import planned_listing, read_listing, registry_digest
    from pipelines.lists.target_lists import select_targets
    from warehouse.store.store import Store

    top, sample, seed, kinds = selection
    digest = registry_digest(address, since, kinds)
    wanted: dict[str, Any] = {"top": top, "sample": sample, "seed": None if sample is None else seed or 0}
    for folder in reversed(Store(store).sweeps() if Store.is_at(store) else []):
        stored = folder.description()
        if folder.name == name and stored["list_sha256"] != digest:
            raise UsageError(
                f"Sweep {name} was begun with another list, --since or --kind; give the same again, or another --name."
            )
        is_unfinished = not stored["finished_at"] and wanted.items() <= stored.items()
        if stored["list_sha256"] == digest and (folder.name == name if name else retry or is_unfinished):
            # Planning refuses a selection that is not the sweep's.
            return replace(planned_listing(folder), **wanted)
    say("Reading the registry's listing.", to_stderr=True)
    listing = read_listing(address, network, since, None if dry_run else Store.open_or_create(store), kinds=kinds)
    return select_targets(listing, *selection)
