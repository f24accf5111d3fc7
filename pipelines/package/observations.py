"""What the steps of a package scan saw. Each observation is plain JSON, stored under the name of its step."""

from typing import Any, NotRequired, TypedDict

from pipelines.mcp.steps import gap_of
from pipelines.observations import GapError

Observation = dict[str, Any]
"""One that could not be made is {"gap": code, "detail": text}. One that was made in part may have those keys too."""
Observations = dict[str, Observation]
"""Steps: release, archives, repository, policy, provenance, sbom, tree, health, advisories, capture and so on."""

_REGISTRY_GAPS = {
    "unreachable": "registry_unavailable",
    "server_error": "registry_unavailable",
    "bad_answer": "registry_unavailable",
    "rate_limited": "registry_rate_limited",
    "denied": "registry_refused",
    "too_large": "archive_bomb",
}


def registry_gap(error: GapError, missing: str = "no_such_package") -> GapError:
    """Translates the HTTP client's error into the rubric's gap, for a request that went to a registry."""
    return GapError((_REGISTRY_GAPS | {"not_found": missing}).get(error.code, error.code), error.detail)


def release_gap(release: Observation) -> str | None:
    """The gap that prevents any score. An image whose layers could not be downloaded still has its metadata."""
    return gap_of(release) if "manifest" not in release or gap_of(release) == "digest_mismatch" else None


class ReleaseFile(TypedDict):
    name: str
    kind: str
    """tarball, wheel, sdist, nupkg, bundle or image."""
    url: str | None
    size: int | None
    digests: dict[str, str]
    """Hex by algorithm, computed from the bytes: sha256 and sha512. Empty if it could not be downloaded."""
    provenance: NotRequired[str | None]
    """PyPI: where the index says that its provenance is. None if it says there is none, absent if it does not say."""
    gap: NotRequired[str]


class Release(TypedDict):
    """The observation `release`: one version of a package, in the same shape for every ecosystem."""

    ecosystem: str
    name: str
    version: str
    package: str
    """The same for every version: a purl without one, where the ecosystem has purls."""
    local: bool
    published_at: str | None
    repository: str | None
    """As declared."""
    license: str | None
    manifest: dict[str, Any]
    """npm: the registry's document of the version. PyPI: core metadata. NuGet: the nuspec. MCPB: manifest.json."""
    files: list[ReleaseFile]
    """The first is the one that is installed. PyPI adds the sdist, if that is another."""
    notice: NotRequired[dict[str, str] | None]
    """The `kind` and `message` of what its registry says against this version."""
    gap: NotRequired[str]
    """With a gap, only the members down to `local` are sure to be there."""
    detail: NotRequired[str]
