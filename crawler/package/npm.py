"""npm's registry."""

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress
from urllib.parse import quote

from crawler.package.ecosystem import DependencyHealth, ListedFile, ListedRelease
from crawler.package.job import Job
from pipelines.formats.shapes import Json, mapping, text
from pipelines.observations import GapError
from pipelines.package.manifests import describe

# The abbreviated packument lacks scripts, repositories and times. The full one is this large for a package with nightly
# releases.
_PACKUMENT_CAP = 128 * 2**20


async def _packument(job: Job, name: str, probe: str, *, keep: bool) -> tuple[Json, str]:
    server = await asyncio.to_thread(job.settings.npm_address, name)
    url, headers = f"{server}/{quote(name, safe='@')}", {"Accept": "application/json"}
    response = await job.client.get(url, probe, server=server, headers=headers, cap=_PACKUMENT_CAP, keep=keep)
    return response.json(), server


async def find(job: Job, name: str, version: str | None) -> ListedRelease:
    packument, server = await _packument(job, name, "metadata", keep=True)
    if not (versions := mapping(packument.get("versions"))):
        raise GapError("no_such_package", f"The registry has no version of {name}.")
    wanted = version or "latest"
    version = wanted if wanted in versions else text(mapping(packument.get("dist-tags")).get(wanted))
    if not (manifest := mapping(versions.get(version))):
        raise GapError("no_such_version", f"The registry has no version {wanted} of {name}.")
    dist = mapping(manifest.get("dist"))
    listed_file = ListedFile(
        f"{name.rpartition('/')[2]}-{version}.tgz", "tarball", text(dist.get("tarball")), _digest(dist)
    )
    published_at = text(mapping(packument.get("time")).get(version)) or None
    notice = {"kind": "deprecated", "message": text(manifest["deprecated"])} if manifest.get("deprecated") else None
    kept = {key: value for key, value in manifest.items() if key != "readme"}
    return ListedRelease(version, published_at, [listed_file], server, kept, notice)


async def published_manifest(job: Job, name: str, version: str) -> Json:
    packument, _ = await _packument(job, name, "hooks", keep=False)
    if not (manifest := mapping(mapping(packument.get("versions")).get(version))):
        raise GapError("not_found", "The registry has no such version.")
    return manifest


def sha1_integrity(dist: Json) -> str | None:
    """Converts `shasum` to the integrity string that old lock files use."""
    with suppress(ValueError):
        return f"sha1-{b64encode(bytes.fromhex(text(dist.get('shasum')))).decode()}"
    return None


def _digest(dist: Json) -> str | None:
    """The strongest of the hashes in `integrity`, or else the SHA-1 that old packages have."""
    hashes = dict(each.partition("?")[0].partition("-")[::2] for each in text(dist.get("integrity")).split())
    for algorithm in ("sha512", "sha384", "sha256", "sha1"):
        with suppress(KeyError, ValueError):
            return f"{algorithm}:{b64decode(hashes[algorithm]).hex()}"
    return f"sha1:{shasum.lower()}" if (shasum := text(dist.get("shasum"))) else None


async def health(job: Job, name: str, version: str) -> DependencyHealth:
    packument, _ = await _packument(job, name, "health", keep=False)
    versions, times = mapping(packument.get("versions")), mapping(packument.get("time"))
    if not (manifest := mapping(versions.get(version))):
        raise GapError("no_such_version")
    has_repository = any(describe("npm", each).repository for each in (manifest, packument))
    last_release_at = max(text(times.get(each)) for each in versions)
    return DependencyHealth(bool(manifest.get("deprecated")), last_release_at or None, has_repository)
