"""Looks a tree up in OSV. It needs the tree alone, so a stored one can be matched again."""

import asyncio
from pathlib import Path

from crawler.packages.job import Job
from crawler.packages.osv_api import OsvApi
from crawler.packages.osv_files import OsvIndex
from pipelines.documents.shapes import Json
from pipelines.packages.advisories import AdvisoriesSeen, Hit
from pipelines.packages.advisories_names import Query, queries_for
from pipelines.packages.advisories_ranges import Unordered, affects
from pipelines.packages.advisories_records import is_malware
from pipelines.packages.observations import GapError
from pipelines.packages.trees import Dependency, Tree
from pipelines.urls import normal_url, without_credentials
from warehouse.errors import UsageError

# A kernel has some ten thousand records. An SBOM that lists it many times over is left partly unchecked.
MAX_HITS = 100_000
# Only a range without an end holds it, so it stands for the latest version where that is not known.
_LATEST = "999999999.0.0"

_Found = dict[Query, list[Json]]
_Unsure = dict[Query, bool]
"""The queries that may have more records than were found, and whether one of those could be of malware."""


def check_osv(source: str | None, cache: Path) -> None:
    """Indexes records on disk before a sweep begins, so that a bad file is a UsageError and no worker waits."""
    if source and not normal_url(source):
        OsvIndex(Path(source), cache)


async def observe_advisories(job: Job, tree: Tree) -> AdvisoriesSeen:
    source = job.settings.osv
    seen = AdvisoriesSeen(
        source=source and without_credentials(source).partition("?")[0],
        has_malware_list=False,
        records={},
        hits=[],
        unchecked=[],
        unchecked_for_malware=[],
    )
    if source is None:
        seen["gap"] = "no_advisories"
        return seen
    packages = _queries(tree)
    queries = list(dict.fromkeys(query for _, its_queries in packages for query in its_queries))
    try:
        if normal_url(source):
            found, unsure = await OsvApi(job, source).matches(queries), _Unsure()
            seen["has_malware_list"] = True
        else:
            index = await _index(job, Path(source))
            found, unsure = await asyncio.to_thread(_match, index, queries)
            ecosystems = {query.ecosystem for query in queries}
            seen["has_malware_list"] = bool(queries) and all(index.covers(each, malware=True) for each in ecosystems)
            if queries and not any(index.covers(each, malware=False) for each in ecosystems):
                seen["gap"] = "no_advisories"
                seen["detail"] = f"--osv has no advisory for {', '.join(sorted(ecosystems))}."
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
        if is_unasked or any(query in unsure for query in queries):
            seen["unchecked"].append(f"{package.name}@{package.version}")
        if is_unasked or any(map(unsure.get, queries)):
            seen["unchecked_for_malware"].append(f"{package.name}@{package.version}")
        for query in () if is_full else queries:
            for record in found[query]:
                seen["hits"].append(Hit(purl=package.purl, query=list(query), id=record["id"]))
                blocks = seen["records"].setdefault(record["id"], record | {"affected": []})["affected"]
                blocks += [block for block in record["affected"] if block not in blocks]


def _queries(tree: Tree) -> list[tuple[Dependency, list[Query]]]:
    packages = [(package, queries_for(package.purl, package.name)) for package in tree.dependencies]
    root = tree.root
    if root.ecosystem in ("oci", "mcpb"):  # OSV knows no image or bundle as a whole
        return packages
    return [(root, queries_for(root.purl if root.version else f"{root.purl}@{_LATEST}", root.name)), *packages]


async def _index(job: Job, source: Path) -> OsvIndex:
    if "osv" not in job.shared:
        job.shared["osv"] = asyncio.create_task(asyncio.to_thread(OsvIndex, source, job.cache))
    try:
        index: OsvIndex = await asyncio.shield(job.shared["osv"])
    except UsageError as error:
        raise GapError("bad_answer", str(error)) from None
    return index


def _match(index: OsvIndex, queries: list[Query]) -> tuple[_Found, _Unsure]:
    found: _Found = {query: [] for query in queries}
    unsure = {query: False for query in queries if not index.covers(query.ecosystem, malware=False)}
    compared = 0
    for query in queries:
        if compared >= MAX_HITS:
            unsure[query] = True
            continue
        for record in index.records(query.key):
            compared += 1
            for block in record["affected"]:
                try:
                    if affects(block, query.version):
                        found[query].append(record)
                        break
                except Unordered:
                    unsure[query] = unsure.get(query) or is_malware(record["id"])
    return found, unsure
