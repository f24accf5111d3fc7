"""PyPI, or any other simple index."""

import asyncio

from crawler.package.ecosystem import DependencyHealth, ListedFile, ListedRelease
from crawler.package.job import Job
from pipelines.formats.shapes import Json, mapping, mappings, text, utf8
from pipelines.observations import GapError
from pipelines.package.manifests import describe, parse_manifest
from pipelines.package.simple_index import ACCEPT, IndexFile, IndexPage, files_to_read, read_project
from pipelines.package.targets import python_name

_PAGE_CAP = 64 * 2**20
_GIVEN_UP = ("archived", "deprecated", "quarantined")


async def _project(job: Job, name: str, probe: str, *, keep: bool) -> tuple[IndexPage, str]:
    server = await asyncio.to_thread(job.settings.pypi_address)
    url = f"{server}/{python_name(name)}/"
    response = await job.client.get(url, probe, server=server, headers={"Accept": ACCEPT}, cap=_PAGE_CAP, keep=keep)
    return read_project(response.require_ok().body, response.url), server


def _upload_times(files: list[IndexFile]) -> list[str]:
    return [time for file in files if (time := text(file.listed.get("upload-time")))]


async def find(job: Job, name: str, version: str | None) -> ListedRelease:
    project, server = await _project(job, name, "metadata", keep=True)
    if not project.files:
        raise GapError("no_such_package", f"The index lists no wheel or sdist of {name}.")
    if not (files := project.files_of(version)):
        raise GapError("no_such_version", f"The index has no version {version} of {name}.")
    # pip takes a yanked file only if the version has no other.
    files = [file for file in files if not file.listed.get("yanked")] or files
    listed_files = [
        ListedFile(
            file.name,
            "wheel" if file.tags else "sdist",
            file.url,
            file.digest,
            {"provenance": text(file.listed["provenance"]) or None} if "provenance" in file.listed else {},
        )
        for file in files_to_read(files)
    ]
    published_at = min(_upload_times(files), default=None)
    return ListedRelease(str(files[0].version), published_at, listed_files, server, notice=_notice(project, files[0]))


def _notice(project: IndexPage, file: IndexFile) -> Json | None:
    if project.status == "quarantined":
        return {"kind": "quarantined", "message": project.status_reason}
    if yanked := file.listed.get("yanked"):
        return {"kind": "yanked", "message": yanked if isinstance(yanked, str) else ""}
    return {"kind": project.status, "message": project.status_reason} if project.status in _GIVEN_UP else None


async def health(job: Job, name: str, version: str) -> DependencyHealth:
    project, server = await _project(job, name, "health", keep=False)
    if not (files := project.files_of(version)):
        raise GapError("no_such_version")
    times = _upload_times(project.files)
    described = next((file for file in files if file.listed.get("core-metadata")), None)
    if described and times:
        response = await job.client.get(f"{described.url}.metadata", "health", server=server, keep=False)
        metadata = parse_manifest("pypi", utf8(response.require_ok().body))
    else:
        # A simple index may leave out both fields. Mirrors that do so usually pass PyPI's JSON API through.
        url = f"{server.removesuffix('/simple')}/pypi/{python_name(name)}/json"
        latest = (await job.client.get(url, "health", server=server, cap=_PAGE_CAP, keep=False)).json()
        metadata = mapping(latest.get("info"))
        times += [text(file.get("upload_time_iso_8601")) for file in mappings(latest.get("urls"))]
    is_deprecated = project.status in _GIVEN_UP or all(file.listed.get("yanked") for file in files)
    return DependencyHealth(
        is_deprecated, max(times, default="") or None, describe("pypi", metadata).repository is not None
    )
