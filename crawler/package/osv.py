"""Looks a tree up in OSV. It needs the tree alone, so a stored one can be matched again."""

import asyncio
from pathlib import Path

from crawler.package.job import Job
from crawler.package.osv_api import OsvApi
from crawler.package.osv_exports import shared_export
from crawler.package.osv_files import OsvIndex
from crawler.package.settings import OSV_OFF
from pipelines.formats.shapes import Json
from pipelines.observations import GapError
from pipelines.package.advisories import AdvisoriesSeen, Hit
from pipelines.package.advisories_names import Query, export_of, queries_for
from pipelines.package.advisories_ranges import Unordered, affects
from pipelines.package.advisories_records import is_malware
from pipelines.package.trees import Dependency, Tree
from pipelines.urls import normal_url, without_credentials
from warehouse.errors import UsageError

# A kernel has some ten thousand records. An SBOM that lists it many times over is left partly unchecked.
MAX_HITS = 100_000
# Stands in for an unknown latest version. Only an open-ended range matches it.
_LATEST = "999999999.0.0"

_Found = dict[Query, list[Json]]
_Unsure = dict[Query, bool]
"""The queries that may have more records than were found, and whether one of those could be of malware."""


def check_osv(source: str | None, cache: Path) -> None:
    """Indexes records on disk before a sweep begins, so that a bad file is a UsageError and no worker waits."""
    if source not in (None, OSV_OFF) and not normal_url(source or ""):
        OsvIndex(Path(source or ""), cache)


async def observe_advisories(job: Job, tree: Tree) -> AdvisoriesSeen:
    source = job.settings.osv
    seen = AdvisoriesSeen(
        source=None if source == OSV_OFF else without_credentials(source or job.settings.osv_exports).partition("?")[0],
        has_malware_list=False,
        records={},
        hits=[],
        unchecked=[],
        unchecked_for_malware=[],
    )
    if source == OSV_OFF:
        seen["gap"], seen["detail"] = "no_advisories", "--osv off has turned advisories and the list of malware off."
        return seen
    packages = _queries(tree)
    queries = list(dict.fromkeys(query for _, its_queries in packages for query in its_queries))
    ecosystems = {query.ecosystem for query in queries}
    try:
        if source and normal_url(source):
            api = OsvApi(job, source)
            found, unknown = await api.matches(queries), await api.unknown_releases(ecosystems)
            unsure = {query: False for query in queries if query.ecosystem in unknown}
            seen["has_malware_list"] = True
        else:
            indexes, stale = await _indexes(job, ecosystems)
            found, unsure = await asyncio.to_thread(_match, indexes, queries)
            has_list = bool(queries) and all(indexes[each].covers(each, malware=True) for each in ecosystems)
            seen["has_malware_list"] = has_list
            if stale:
                # An outdated export still yields findings, but it cannot show that no advisory exists today.
                seen["gap"], seen["detail"] = "osv_unavailable", stale
            elif queries and not any(indexes[each].covers(each, malware=False) for each in ecosystems):
                seen["gap"] = "no_advisories"
                seen["detail"] = f"The source has no advisory for {', '.join(sorted(ecosystems))}."
    except GapError as error:
        raise GapError("osv_unavailable", error.detail) from None
    await asyncio.to_thread(_note_hits, seen, packages, found, unsure)
    return seen


def _note_hits(
    seen: AdvisoriesSeen, packages: list[tuple[Dependency, list[Query]]], found: _Found, unsure: _Unsure
) -> None:
    for package, queries in packages:
        is_full = len(seen["hits"]) >= MAX_HITS
        is_unasked = is_full or not (package.version and queries)
        if package.is_production and (is_unasked or any(query in unsure for query in queries)):
            seen["unchecked"].append(f"{package.name}@{package.version}")
        if is_unasked or any(map(unsure.get, queries)):
            seen["unchecked_for_malware"].append(f"{package.name}@{package.version}")
        for query in () if is_full else queries:
            for record in found[query]:
                seen["hits"].append(Hit(purl=package.purl, query=list(query), id=record["id"]))
                blocks = seen["records"].setdefault(record["id"], record | {"affected": []})["affected"]
                blocks += [block for block in record["affected"] if block not in blocks]


def _queries(tree: Tree) -> list[tuple[Dependency, list[Query]]]:
    packages = [(package, queries_for(package.purl, package.name)) for package in (*tree.dependencies, *tree.others)]
    root = tree.root
    if root.ecosystem in ("oci", "mcpb"):  # OSV knows no image or bundle as a whole
        return packages
    return [(root, queries_for(root.purl if root.version else f"{root.purl}@{_LATEST}", root.name)), *packages]


async def _indexes(job: Job, ecosystems: set[str]) -> tuple[dict[str, OsvIndex], str | None]:
    """Returns the index of each ecosystem, and the reason if one of them is out of date."""
    if job.settings.osv:
        return dict.fromkeys(ecosystems, await _index(job, Path(job.settings.osv))), None
    exports = {each: await shared_export(job, export_of(each)) for each in sorted(ecosystems)}
    stale = next((export.stale for export in exports.values() if export.stale), None)
    return {each: export.records for each, export in exports.items()}, stale


async def _index(job: Job, source: Path) -> OsvIndex:
    if "osv" not in job.shared:
        job.shared["osv"] = asyncio.create_task(asyncio.to_thread(OsvIndex, source, job.cache))
    try:
        index: OsvIndex = await asyncio.shield(job.shared["osv"])
    except UsageError as error:
        raise GapError("bad_answer", str(error)) from None
    return index


def _match(indexes: dict[str, OsvIndex], queries: list[Query]) -> tuple[_Found, _Unsure]:
    found: _Found = {query: [] for query in queries}
    unsure = {query: False for query in queries if not indexes[query.ecosystem].covers(query.ecosystem, malware=False)}
    compared = 0
    for query in queries:
        if compared >= MAX_HITS:
            unsure[query] = True
            continue
        for record in indexes[query.ecosystem].records(query.key):
            compared += 1
            for block in record["affected"]:
                try:
                    if affects(block, query.version):
                        found[query].append(record)
                        break
                except Unordered:
                    unsure[query] = unsure.get(query) or is_malware(record["id"])
    return found, unsure
