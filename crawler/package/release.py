"""Finds the version to scan, fetches its files and reads their listings."""

import asyncio
import re
from pathlib import Path

from crawler.package import npm, nuget, pypi
from crawler.package.archives.contents import observe_archive
from crawler.package.artifacts import Artifact, measure
from crawler.package.client import ARTIFACT_CAP
from crawler.package.ecosystem import ListedFile, ListedRelease, Registry
from crawler.package.job import Job
from pipelines.observations import GapError
from pipelines.package.manifests import describe, manifest_text, parse_manifest
from pipelines.package.observations import Observation, registry_gap
from pipelines.package.signed_urls import shown_url
from pipelines.package.targets import PackageTarget, parse_package, purl_of

REGISTRIES: dict[str, Registry] = {"npm": npm, "pypi": pypi, "nuget": nuget}
_FILE_KINDS = {"npm": "tarball", "pypi": "sdist", "nuget": "nupkg", "mcpb": "bundle"}
_ARCHIVE_KINDS = {"tarball": "npm", "bundle": "mcpb"}


def named(target: PackageTarget) -> Observation:
    """Returns what is known of a release before any request, which is enough to check the malware list."""
    return {
        "ecosystem": target.ecosystem,
        "name": target.name,
        "version": target.version or "",
        "package": target.package,
        "local": target.path is not None,
    }


async def observe_release(job: Job) -> Observation:
    """Observes the release, and also fills job.paths and the observation `archives`."""
    target = job.target
    release: Observation = {}
    try:
        listing = await _find(job)
        release |= {"version": listing.version, "published_at": listing.published_at, "notice": listing.notice}
        release["files"] = [await _fetch(job, listing, listed) for listed in listing.files]
        kinds = {listed.name: _ARCHIVE_KINDS.get(listed.kind, listed.kind) for listed in listing.files}
        archives = [await asyncio.to_thread(observe_archive, path, kinds[name]) for name, path in job.paths.items()]
        job.seen["archives"] = {"archives": archives}
        manifest = listing.manifest or parse_manifest(target.ecosystem, manifest_text(archives[0]) or "")
        described = describe(target.ecosystem, manifest)
        if not (listing.manifest or described.name):
            problem = archives[0]["problem"] or {
                "code": "archive_unreadable",
                "detail": "No manifest names the package.",
            }
            raise GapError(**problem)
    except GapError as error:
        return release | registry_gap(error).observation()
    if target.path or target.url:
        release |= {"name": described.name, "version": described.version, "package": _package(target, described.name)}
    return release | {"repository": described.repository, "license": described.license, "manifest": manifest}


def _package(target: PackageTarget, name: str) -> str:
    if target.ecosystem != "mcpb":
        return purl_of(target.ecosystem, name)
    # A bundle is identified by its project and name, since its URL changes with each version and anyone can use its
    # name.
    project = re.match(r"https?://([^/]+(?:/[^?]+?(?=(?:/-)?/releases/))?)", target.url or "")
    return f"mcpb:{project[1]}/{name}" if project else f"mcpb:{name}"


async def _find(job: Job) -> ListedRelease:
    target = job.target
    if target.ecosystem in REGISTRIES and not target.path:
        return await REGISTRIES[target.ecosystem].find(job, target.name, target.version)
    if target.ecosystem not in _FILE_KINDS:
        raise GapError("unsupported_ecosystem", f"Sweepmark does not install {target.ecosystem} packages.")
    kind = "wheel" if target.name.lower().endswith(".whl") else _FILE_KINDS[target.ecosystem]
    listed = ListedFile(target.name, kind, target.url or "", target.sha256 and f"sha256:{target.sha256}")
    return ListedRelease("", None, [listed], None)


async def _fetch(job: Job, listing: ListedRelease, listed: ListedFile) -> Observation:
    """Fetches one file of the release. The scan can go on as long as the first file arrives."""
    file = {"name": listed.name, "kind": listed.kind, "url": shown_url(listed.url) or None, **listed.notes}
    try:
        if job.target.path:
            artifact = await asyncio.to_thread(_read_local, job.target.path)
        else:
            artifact = await _download(job, listing, listed)
    except GapError as error:
        if listed is listing.files[0]:
            raise registry_gap(error, missing="no_such_version") from None
        return file | {"size": None, "digests": {}} | registry_gap(error, missing="registry_unavailable").observation()
    job.paths[listed.name] = artifact.path
    return file | {"size": artifact.size, "digests": artifact.digests}


async def _download(job: Job, listing: ListedRelease, listed: ListedFile) -> Artifact:
    server, is_published = listing.server, listing.server is not None
    return await job.client.download(
        listed.url, "artifact", digest=listed.digest, server=server, immutable=is_published
    )


def _read_local(path: Path) -> Artifact:
    try:
        if not path.is_file():
            raise GapError("no_such_package", f"There is no file {path}.")
        if path.stat().st_size > ARTIFACT_CAP:
            raise GapError("too_large", f"{path} is over {ARTIFACT_CAP // 2**20} MiB.")
        return measure(path)
    except PermissionError:
        raise GapError("archive_unreadable", f"{path} may not be read.") from None


async def fetch_dependency(job: Job, reference: str, sha256: str | None) -> Path | None:
    """Fetches what an install needs: a Python sdist by its URL, or a NuGet tool's platform package by its purl."""
    try:
        if reference.startswith("pkg:"):
            target = parse_package(reference)
            listing = await REGISTRIES[target.ecosystem].find(job, target.name, target.version)
        else:
            listed = ListedFile("", "sdist", reference, sha256 and f"sha256:{sha256}")
            listing = ListedRelease("", None, [listed], job.settings.pypi_address())
        return (await _download(job, listing, listing.files[0])).path
    except (GapError, ValueError):
        return None
