"""The package spider."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from crawler.engine.settings import NetworkSettings
from crawler.engine.spider import Scanner, ScanSpider
from crawler.engine.worker import Worker
from crawler.mcp.history import StoredObservations
from crawler.package.client import RegistryClient
from crawler.package.history import SOURCE_LABEL, Captures, RematchTimes, history_key
from crawler.package.job import Job
from crawler.package.osv import check_osv
from crawler.package.osv_exports import fetch_exports
from crawler.package.outages import PackageOutageDetector
from crawler.package.provenance import check_trusted_root
from crawler.package.scan import match_advisories, observe_package
from crawler.package.settings import PackageSettings
from pipelines.formats.shapes import load_json, mapping
from pipelines.lists.server_lists import ENTRY_LABEL
from pipelines.mcp.steps import as_stored, gap_of
from pipelines.observations import Scan
from pipelines.package.advisories_names import exports_for
from pipelines.package.extraction import extract
from pipelines.package.observations import release_gap
from pipelines.package.targets import PackageTarget, parse_package
from pipelines.urls import normal_url, origin_of
from warehouse.package.tables import PACKAGE_OBSERVATIONS
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder

Observe = Callable[[Job, dict[str, Any]], Awaitable[dict[str, datetime]]]
"""Fills job.seen, given the target's row. Returns the times of the observations that are not of job.scanned_at."""


def _cache_of(folder: SweepFolder) -> Path:
    return folder.storage.local_folder / "cache"


def check_inputs(network: NetworkSettings, targets: pa.Table, folder: SweepFolder) -> None:
    """Before the first scan, rejects settings that would fail for every package, and downloads OSV's exports."""
    settings = network.of(PackageSettings)
    if not (folder.is_single_scan or settings.rematch_of):
        settings.server_values.check_for_sweep(map(_target_of, targets.select(["target", "target_id"]).to_pylist()))
    check_trusted_root(settings.trusted_root)
    check_osv(settings.osv, _cache_of(folder))
    if settings.osv is None and not (folder.exists and folder.description()["finished_at"]):
        fetch_exports(exports_for(targets["ecosystem"].unique().to_pylist()), network, _cache_of(folder))


def _target_of(row: dict[str, Any]) -> PackageTarget:
    """Uses a file's id, which is its absolute path, since the list may name it relative to another folder."""
    return parse_package(row["target_id"] if row["target_id"].startswith("file:") else row["target"])


class PackageSpider(ScanSpider):
    name = "packages"

    @property
    def scans_at_once(self) -> int:
        """Runs one scan for each core. Installs and servers are CPU-bound, and the sandbox's time limits use the wall
        clock.
        """
        return min(self.network.limits.sites_at_once, max(1, (os.cpu_count() or 1) // self._workers))

    @asynccontextmanager
    async def scanner(self, worker: Worker) -> AsyncIterator[Scanner]:
        network, cache = self.network, _cache_of(self.parts.folder)
        settings, store, shared = network.of(PackageSettings), Store.holding(self.parts.folder), dict[str, Any]()
        if source := settings.rematch_of:
            stored = StoredObservations(PACKAGE_OBSERVATIONS, [store.sweep(source)], pc.field("name") != "advisories")
            observe: Observe = partial(_rematch, stored, RematchTimes(store))
        else:
            observe = partial(_observe, Captures(store, self.parts.folder.name), network.ca_bundle)

        async def scan(row: dict[str, Any]) -> Scan:
            labels = dict(row["labels"] or ())
            target = _target_of(row)
            entry = mapping(load_json(labels.get(ENTRY_LABEL, "")))
            values = settings.server_values.of(target, is_alone=self.parts.folder.is_single_scan)
            client = RegistryClient(connections)
            job = Job(target, entry, settings, client, datetime.now(UTC), cache, shared, launch_values=values)
            times = await observe(job, row)
            return await asyncio.to_thread(_finished, job, row, times)

        detector = PackageOutageDetector(worker, self.parts.folder)
        async with (
            detector.connections(cache, self._workers) as connections,
            detector.watching(scan, self.scans_at_once) as watched_scan,
        ):
            yield watched_scan


async def _observe(captures: Captures, ca_bundle: Path | None, job: Job, _: dict[str, Any]) -> dict[str, datetime]:
    await observe_package(job, captures, ca_bundle)
    return {}


async def _rematch(
    stored: StoredObservations, clock: RematchTimes, job: Job, row: dict[str, Any]
) -> dict[str, datetime]:
    """Looks up advisories again. The other observations, and so the score and verdict, keep their original date."""
    kept = stored.find(pc.field("scan_id") == dict(row["labels"])[SOURCE_LABEL])
    job.seen.update({each["name"]: stored.content(each) | {"requests": []} for each in kept})
    await match_advisories(job)
    times = {each["name"]: each["observed_at"] for each in kept} | {"advisories": job.scanned_at}
    job.scanned_at = clock.next_after(row["target_id"], times["release"])
    return times


def _finished(job: Job, row: dict[str, Any], times: dict[str, datetime]) -> Scan:
    """Makes the facts from the observations in their stored form, so that re-extraction gives the same facts."""
    contents = {name: as_stored(observation) for name, observation in sorted(job.seen.items())}
    seen = {name: json.loads(content) for name, content in contents.items()}
    release = seen["release"]
    about = {"package": history_key(release["package"], is_local=release["local"]), "version": release["version"]}
    observations = [
        about
        | {"name": name, "observed_at": times.get(name, job.scanned_at), "gap": gap_of(seen[name]), "content": content}
        for name, content in contents.items()
    ]
    facts, rows = extract(seen)
    source = None if release_gap(release) else normal_url(release["files"][0]["url"] or "")
    scanned = row | {"scanned_at": job.scanned_at, "final_origin": source and origin_of(source)}
    return Scan(
        scanned, job.client.exchanges, rows | {PACKAGE_OBSERVATIONS.name: observations}, facts, job.client.spool.close
    )
