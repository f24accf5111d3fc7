"""Keeps the hosts that a store has forgotten out of its later sweeps."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from crawler.engine.settings import NetworkSettings
from pipelines.lists.target_lists import EmptyListError, TargetList
from warehouse.store.columns import FLAG
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.host_names import names_a_host
from warehouse.store.removal import targets_on_hosts
from warehouse.store.storage import Storage


def listing_without_forgotten(listing: TargetList, storage: Storage) -> TargetList:
    """Returns the list as it would be if it had never named the forgotten hosts."""
    if not (forgotten := ForgottenHosts.of(storage)):
        return listing
    targets = listing.targets.filter(pc.invert(targets_on_hosts(listing.targets, forgotten.covers)))
    if not len(targets):
        raise EmptyListError("The store has forgotten all of these hosts, and will not scan them again; name others.")
    repeats = listing.repeats.filter(pc.is_in(listing.repeats["target_id"], targets["target_id"]))
    texts = listing.rejected["text"].to_pylist()
    rejected = listing.rejected.filter(pa.array((not names_a_host(text, forgotten.covers) for text in texts), FLAG))
    repeated = len(listing.repeats) - len(repeats)
    lines = len(listing.targets) - len(targets) + len(listing.rejected) - len(rejected) + repeated
    listed, duplicates = listing.listed - lines, listing.duplicates - repeated
    pages = [each for each in listing.exchanges if not names_a_host(each.read_body(), forgotten.covers)]
    left = replace(listing, targets=targets, repeats=repeats, rejected=rejected, exchanges=pages)
    return replace(left, listed=listed, duplicates=duplicates)


def avoiding_forgotten(network: NetworkSettings, storage: Storage) -> NetworkSettings:
    """Returns settings under which no redirect or link is followed to a forgotten host."""
    return replace(network, guard=replace(network.guard, forgotten=ForgottenHosts.of(storage)))
