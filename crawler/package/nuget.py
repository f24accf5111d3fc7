"""A NuGet v3 feed."""

import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import quote

from crawler.package.ecosystem import DependencyHealth, ListedFile, ListedRelease
from crawler.package.job import Job
from pipelines.formats.shapes import Json, items, mapping, mappings, text, utf8
from pipelines.observations import GapError
from pipelines.package.manifests import describe, parse_manifest
from pipelines.package.observations import registry_gap

_CONTENT = "PackageBaseAddress/3.0.0"
# Only the first of these resources lists SemVer 2 versions.
_REGISTRATIONS = ("RegistrationsBaseUrl/3.6.0", "RegistrationsBaseUrl/3.4.0", "RegistrationsBaseUrl")
_MAX_PAGES = 100


def _normal(version: str) -> str:
    """Normalises a version as the feed's URLs do: three numbers, a fourth if it is not 0, and no build metadata."""
    numbers, dash, label = version.lower().partition("+")[0].partition("-")
    parts = [re.sub(r"^0+(?=\d)", "", part) for part in numbers.split(".")]
    parts += ["0"] * (3 - len(parts))
    return ".".join(parts[:3] if parts[3:] == ["0"] else parts) + dash + label


async def _get(job: Job, url: str, probe: str) -> Json:
    return (await job.client.get(url, probe, server=job.settings.nuget_index, keep=probe != "health")).json()


async def _bases(job: Job, name: str, probe: str) -> tuple[str, str | None]:
    """Returns the base URLs of a package's files and of its registration."""
    if "nuget" not in job.shared:
        try:
            index = await _get(job, job.settings.nuget_index, probe)
        except GapError as error:
            raise registry_gap(error, missing="registry_unavailable") from None
        job.shared["nuget"] = {
            text(each.get("@type")): text(each.get("@id")) for each in mappings(index.get("resources"))
        }
    bases = {kind: f"{url.rstrip('/')}/{quote(name.lower(), safe='')}" for kind, url in job.shared["nuget"].items()}
    if _CONTENT not in bases:
        raise GapError("registry_unavailable", "--nuget-index is no v3 service index.")
    return bases[_CONTENT], next(filter(None, map(bases.get, _REGISTRATIONS)), None)


async def _catalog_entries(job: Job, registration: str | None, probe: str) -> dict[str, Json]:
    """Returns the package's catalog entries by version, lowest first."""
    pages = mappings((await _get(job, f"{registration}/index.json", probe)).get("items")) if registration else []
    entries = {}
    for page in pages[-_MAX_PAGES:]:
        whole = page if "items" in page else await _get(job, text(page.get("@id")), probe)
        for leaf in mappings(whole.get("items")):
            entry = mapping(leaf.get("catalogEntry"))
            entries[_normal(text(entry.get("version")))] = entry
    return entries


async def find(job: Job, name: str, version: str | None) -> ListedRelease:
    content, registration = await _bases(job, name, "metadata")
    entries = await _catalog_entries(job, registration, "metadata")
    if not entries:
        listed = items((await _get(job, f"{content}/index.json", "metadata")).get("versions"))
        entries = {_normal(text(each)): {} for each in listed}
    preferred = sorted(entries, key=lambda each: (entries[each].get("listed") is not False, "-" not in each))
    wanted = _normal(version) if version else "".join(preferred[-1:])
    if wanted not in entries:
        raise GapError("no_such_version", f"The feed has no version {version or 'at all'} of {name}.")
    file = f"{name.lower()}.{wanted}.nupkg"
    url = f"{content}/{quote(wanted, safe='')}/{quote(file, safe='')}"
    listed_file = ListedFile(file, "nupkg", url, await _digest(job, entries[wanted]))
    published_at = _published(entries[wanted]) or None
    return ListedRelease(wanted, published_at, [listed_file], job.settings.nuget_index, notice=_notice(entries[wanted]))


def _notice(entry: Json) -> Json | None:
    deprecation = mapping(entry.get("deprecation"))
    message = text(deprecation.get("message")) or ", ".join(map(text, items(deprecation.get("reasons"))))
    if entry.get("listed") is False or text(entry.get("published")).startswith("1900"):
        return {"kind": "unlisted", "message": message}
    return {"kind": "deprecated", "message": message} if deprecation else None


def _published(entry: Json) -> str:
    """NuGet sets the year of an unlisted version to 1900, which is not a real date."""
    return "" if (published := text(entry.get("published"))).startswith("1900") else published


async def _digest(job: Job, entry: Json) -> str | None:
    """Returns the package's digest, which only a feed with a catalog declares."""
    with suppress(GapError, ValueError):
        leaf = entry if "packageHash" in entry else await _get(job, text(entry.get("@id")), "metadata")
        if algorithm := text(leaf.get("packageHashAlgorithm")).lower():
            return f"{algorithm}:{b64decode(text(leaf.get('packageHash'))).hex()}"
    return None


async def health(job: Job, name: str, version: str) -> DependencyHealth:
    content, registration = await _bases(job, name, "health")
    entries = await _catalog_entries(job, registration, "health")
    if (version := _normal(version)) not in entries:
        raise GapError("no_such_version")
    url = f"{content}/{quote(version, safe='')}/{quote(name.lower(), safe='')}.nuspec"
    response = await job.client.get(url, "health", server=job.settings.nuget_index, keep=False)
    repository = describe("nuget", parse_manifest("nuget", utf8(response.require_ok().body))).repository
    last_release_at = max(map(_published, entries.values()))
    return DependencyHealth(bool(entries[version].get("deprecation")), last_release_at or None, repository is not None)
