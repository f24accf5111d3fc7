"""Turns a list and its options into a stored plan, or finds the sweep that they resume."""

import ipaddress
import json
import platform
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count, islice
from typing import Any

import pyarrow as pa

from crawler.engine.guard import is_public
from crawler.engine.settings import NetworkSettings
from orchestration.leaving_out import listing_without_forgotten
from pipelines.lists.target_lists import TargetList
from pipelines.observations import Exchange
from pipelines.urls import has_public_suffix, is_address, is_localhost
from warehouse.errors import UsageError, did_you_mean
from warehouse.kind import TargetKind, added_paths
from warehouse.registry import kind_named
from warehouse.rubric.loading import current_rubric
from warehouse.rubric.model import Rubric
from warehouse.store.columns import INTEGER, TEXT
from warehouse.store.manifest import DataFile
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, SweepFolder, new_id
from warehouse.store.tables import BODIES, REJECTED_LINES, REPEATED_LINES, REQUESTS, TARGETS

MAX_ANONYMOUS_HOSTS = 100
TARGETS_PER_SHARD = 4000
MIN_SHARDS = 32
_RECORDED_SOFTWARE = (
    *("sweepmark", "scrapy", "aiohttp", "httptools", "duckdb", "pyarrow", "dnspython", "certifi"),
    *("selectolax", "lxml", "markdown-it-py", "publicsuffixlist"),
)
# A sweep in which these changed half-way would be two experiments under one name.
_FIXED_FOR_A_SWEEP = {
    "list_sha256": "list",
    "kind": "--kind",
    "top": "--top",
    "sample": "--sample",
    "seed": "--seed",
    "keep_paths": "--keep-paths",
    "declared_profile": "--profile",
    "robots_policy": "robots.txt policy",
    "probe_plan": "set of paths for its rubrics and plugins to read",
}
_MAY_CHANGE = ("user_agent", "limits", "vantage", "software")


@dataclass(frozen=True)
class SweepRequest:
    listing: TargetList
    rubrics: list[Rubric]
    network: NetworkSettings
    profile: str | None = None

    def __post_init__(self) -> None:
        kinds = self.listing.kinds
        things = " and ".join(kind.plural for kind in kinds)
        for kind in kinds:
            kind.require_installed()
        if self.profile is not None and not any(kind.has_profiles for kind in kinds):
            raise UsageError(f"{things.capitalize()} have no profiles; leave out --profile.")
        for rubric in self.rubrics:
            if rubric.of not in kinds:
                raise UsageError(f"{rubric.id} scores {rubric.of.plural}; give --rubric one for {things}.")
            if self.profile is not None and rubric.of.has_profiles and self.profile not in rubric.profiles:
                raise UsageError(
                    f"{rubric.id} has no profile {self.profile}{did_you_mean(self.profile, rubric.profiles)}; "
                    f"choose one of {', '.join(rubric.profiles)}."
                )
        if len({rubric.id for rubric in self.rubrics}) < len(self.rubrics):
            raise UsageError("Two of the rubrics have one name and version; give each --rubric its own.")

    @property
    def lacks_contact(self) -> bool:
        targets = self.listing.targets_of(*(kind for kind in self.listing.kinds if kind.needs_contact))
        if self.network.contact or len(targets) <= MAX_ANONYMOUS_HOSTS:
            return False
        hosts = (host for chunk in targets["host"].chunks for host in chunk.unique().to_pylist())
        public = islice(filter(self._may_be_public, hosts), MAX_ANONYMOUS_HOSTS + 1)
        return len(list(public)) > MAX_ANONYMOUS_HOSTS

    def _may_be_public(self, host: str) -> bool:
        if is_address(host):
            return is_public(ipaddress.ip_address(host))
        # Without --allow-net, any name that is reached at all is public.
        return not is_localhost(host) and (not self.network.guard.allowed_networks or has_public_suffix(host))

    def description(self) -> dict[str, Any]:
        """The columns of `sweeps` that the request settles."""
        listing = self.listing
        paths = [path for rubric in self.rubrics for path in rubric.read_paths]
        plan = [word for kind in listing.kinds for word in kind.probe_plan(paths)]
        return _conditions(listing.kinds, self.network) | {
            "kind": ",".join(kind.name for kind in listing.kinds),
            "list_name": listing.name,
            "list_sha256": listing.sha256,
            "listed": listing.listed,
            "rejected": len(listing.rejected),
            "duplicates": listing.duplicates,
            "planned": len(listing.targets),
            "top": listing.top,
            "sample": listing.sample,
            "seed": listing.seed,
            "keep_paths": listing.keep_paths or None,
            "declared_profile": self.profile,
            "probe_plan": " ".join(sorted(plan, key=lambda word: word.startswith("/"))),
        }


def _conditions(kinds: Sequence[TargetKind], network: NetworkSettings) -> dict[str, Any]:
    """The columns of `sweeps` that say how, from where and with what it is crawled."""
    return {
        "user_agent": network.user_agent,
        "robots_policy": "ignore" if network.ignore_robots else "obey",
        "limits": network.limits.as_map(),
        "vantage": network.vantage() | {key: each for kind in kinds for key, each in kind.vantage(network).items()},
        "software": software_versions(kinds),
    }


def software_versions(kinds: Sequence[TargetKind]) -> dict[str, str]:
    names = [*_RECORDED_SOFTWARE, *(name for kind in kinds for name in kind.software)]
    return {"python": platform.python_version()} | {name: version(name) for name in names}


def rubrics_for(kinds: Sequence[TargetKind], given: Sequence[Rubric] = ()) -> list[Rubric]:
    """The given rubrics, and the current one of each kind that they leave without."""
    scored = {rubric.of for rubric in given}
    return [*dict.fromkeys(given), *(current_rubric(kind.name) for kind in kinds if kind not in scored)]


def choose_name(store: Store, request: SweepRequest, *, or_finished: bool = False) -> str:
    """The last unfinished sweep of the same request if there is one, or else a new name from today's date."""
    wanted = request.description()
    folders = store.sweeps()
    stored = [folder.description() for folder in folders if not folder.is_single_scan]
    of_the_list = [each for each in stored if each["list_sha256"] == wanted["list_sha256"]]
    same = [each for each in of_the_list if all(each[key] == wanted[key] for key in _FIXED_FOR_A_SWEEP)]
    # A retry that leaves out --top must get an error, and must not begin a sweep of the whole list.
    same = (same or of_the_list) if or_finished else [each for each in same if each["finished_at"] is None]
    if same:
        return str(max(same, key=lambda each: each["started_at"])["sweep"])
    today = f"{datetime.now(UTC):%Y-%m-%d}"
    taken = {folder.name for folder in folders}
    return next(name for n in count(1) if (name := today if n == 1 else f"{today}-{n}") not in taken)


def plan_sweep(folder: SweepFolder, request: SweepRequest) -> None:
    """Stores the plan in one commit. For a sweep that has one, checks that the request is the same."""
    listing = listing_without_forgotten(request.listing, folder.storage)
    removed = len(request.listing.targets) - len(listing.targets)
    # The kinds and the paths stay those of the request, so that the same request resumes the sweep.
    counts = {"listed": listing.listed, "rejected": len(listing.rejected), "duplicates": listing.duplicates}
    wanted = request.description() | counts | {"planned": len(listing.targets), "removed": removed or None}
    for kind in listing.kinds:
        kind.prepare(request.network, listing.targets_of(kind), folder)
    if folder.exists:
        _resume(folder, wanted)
        return
    shards = max(min(len(listing.targets), MIN_SHARDS), -(-len(listing.targets) // TARGETS_PER_SHARD))
    batches = listing.targets.select(["kind", "host"]).to_batches(2**16)
    keys = (
        kind_named(kind).shard_key(host)
        for batch in batches
        for kind, host in zip(*batch.to_pydict().values(), strict=True)
    )
    shard_of = (zlib.crc32(key.encode()) % shards for key in keys)
    targets = listing.targets.append_column("shard", pa.array(shard_of, INTEGER))
    with folder.writing():
        files = keep_listing_requests(folder, listing.exchanges) if listing.exchanges else []
        lines = {TARGETS: targets, REJECTED_LINES: listing.rejected}
        for table, rows in (lines | ({REPEATED_LINES: listing.repeats} if len(listing.repeats) else {})).items():
            named = rows.append_column("sweep", pa.repeat(pa.scalar(folder.name, TEXT), len(rows)))
            files.append(folder.write(table, named.select(table.schema.names)))
        settled = {"sweep": folder.name, "started_at": datetime.now(UTC), "shards": shards, "resumed_with": []}
        folder.describe(wanted | settled, also_add=files)


def keep_listing_requests(folder: SweepFolder, exchanges: Sequence[Exchange]) -> list[DataFile]:
    """Stores the listing's requests in a part of their own, since they belong to no scan."""
    keys = {"sweep": folder.name, "part_id": new_id()}
    bodies = FileWriter(folder, BODIES.name, BODIES.schema, group=keys["part_id"])
    for digest, read in {each.body_sha256: each.read_body for each in exchanges if each.body_sha256}.items():
        bodies.write(pa.Table.from_pylist([keys | {"body_sha256": digest, "body": read()}], BODIES.schema))
    requests = pa.Table.from_pylist([vars(exchange) | keys for exchange in exchanges], REQUESTS.schema)
    return [bodies.close(), folder.write(REQUESTS, requests, group=keys["part_id"])]


def _resume(folder: SweepFolder, wanted: dict[str, Any]) -> None:
    stored = folder.description()
    if (stored["vantage"] or {}).get("source") == "warc":
        raise UsageError(f"Sweep {folder.name} was made from an archive, and takes no new scans; give another --name.")
    if "probe_plan" in wanted and added_paths(wanted["probe_plan"]) == added_paths(stored["probe_plan"]):
        # A newer release may finish the sweep. Each scan records the version of its own plan.
        wanted = wanted | {"probe_plan": stored["probe_plan"]}
    for key, what in _FIXED_FOR_A_SWEEP.items():
        # Scoring a finished sweep again makes no requests, so the paths that it read do not matter.
        if stored[key] != wanted.get(key, stored[key]) and not (key == "probe_plan" and stored["finished_at"]):
            raise UsageError(
                f"Sweep {folder.name} was begun with another {what}; give the same again, or another --name."
            )
    if stored["finished_at"] is None:
        _note_changes(folder, stored, wanted)


def continue_sweep(folder: SweepFolder, network: NetworkSettings) -> None:
    """Checks network settings against the plan as a resume does, without reading the list."""
    _resume(folder, _conditions(folder.kinds, network))


def reopen_sweep(folder: SweepFolder, network: NetworkSettings) -> None:
    """Marks a sweep as unfinished, before further attempts are added to it."""
    _note_changes(folder, folder.description(), _conditions(folder.kinds, network))


def _note_changes(folder: SweepFolder, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    changes = json.dumps({key: wanted[key] for key in _MAY_CHANGE if stored[key] != wanted[key]}, sort_keys=True)
    noted = stored["resumed_with"] + ([] if changes == (stored["resumed_with"] or ["{}"])[-1] else [changes])
    if stored != (row := stored | {"resumed_with": noted, "finished_at": None}):
        with folder.writing():
            folder.describe(row)
