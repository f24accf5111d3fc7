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
from pipelines.packages.observations import GapError
from pipelines.packages.trees import Dependency, Tree
from pipelines.urls import normal_url, without_credentials
from warehouse.errors import UsageError

# Only a range without an end holds it, so it stands for the latest version where that is not known.
_LATEST = "999999999.0.0"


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
    )
    if source is None:
        seen["gap"] = "no_advisories"
        return seen
    packages = _queries(tree)
    queries = list(dict.fromkeys(query for _, its_queries in packages for query in its_queries))
    try:
        if normal_url(source):
            found, unsure = await OsvApi(job, source).matches(queries), set[Query]()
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
    for package, its_queries in packages:
        if not (package.version and its_queries and unsure.isdisjoint(its_queries)):
            seen["unchecked"].append(f"{package.name}@{package.version}")
        seen["hits"] += [
            Hit(purl=package.purl, query=list(query), id=record["id"])
            for query in its_queries
            for record in found[query]
        ]
    for record in (record for records in found.values() for record in records):
        blocks = seen["records"].setdefault(record["id"], record | {"affected": []})["affected"]
        blocks += [block for block in record["affected"] if block not in blocks]
    return seen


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


def _match(index: OsvIndex, queries: list[Query]) -> tuple[dict[Query, list[Json]], set[Query]]:
    """The records that hold each query, and the queries for which that may not be all."""
    found: dict[Query, list[Json]] = {query: [] for query in queries}
    unsure = {query for query in queries if not index.covers(query.ecosystem, malware=False)}
    for query in queries:
        for record in index.records(query.key):
            for block in record["affected"]:
                try:
                    if affects(block, query.version):
                        found[query].append(record)
                        break
                except Unordered:
                    unsure.add(query)
    return found, unsure
