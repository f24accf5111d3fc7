"""An image as a release: its manifest for this platform, its configuration and its layers."""

from pathlib import Path

from crawler.package.job import Job
from crawler.package.oci_repository import ImageManifest, Repository, digest_of, size_of
from crawler.package.sandbox.runtimes import ARCHITECTURE
from pipelines.formats.shapes import Json, mapping, mappings, text
from pipelines.observations import GapError
from pipelines.package.observations import Release, ReleaseFile, registry_gap

MAX_IMAGE_BYTES = 4 * 2**30
MAX_LAYERS = 256
_MAX_INDEX_DEPTH = 4
_CONFIG_CAP = 4 * 2**20
_KIND = "vnd.docker.reference.type"
_SOURCE_LABELS = ("org.opencontainers.image.source", "org.label-schema.vcs-url")


async def observe_image(job: Job) -> Release:
    """Observes an image. `manifest` holds the digests from the index down, the layers, the config and BuildKit's
    attestations.
    """
    repository, version = Repository(job), job.target.version or "latest"
    try:
        chain = await _manifests(repository, version)
        image = chain[-1].content
        config = await repository.document(mapping(image.get("config")), _CONFIG_CAP)
    except GapError as error:
        missing = "no_such_version" if job.target.version else "no_such_package"
        raise registry_gap(error, missing) from None
    digests = [manifest.digest for manifest in chain]
    labels = {name: value for manifest in chain for name, value in mapping(manifest.content.get("annotations")).items()}
    labels |= mapping(mapping(config.get("config")).get("Labels"))
    layers = mappings(image.get("layers"))
    algorithm, _, value = digests[0].partition(":")
    file = ReleaseFile(
        name=job.target.name,
        kind="image",
        url=repository.url("manifests", digests[0]),
        size=None,
        digests={algorithm: value},
    )
    release = Release(
        ecosystem="oci",
        name=job.target.name,
        version=version,
        package=job.target.package,
        local=False,
        published_at=text(labels.get("org.opencontainers.image.created")) or text(config.get("created")) or None,
        repository=next(filter(None, (text(labels.get(name)) for name in _SOURCE_LABELS)), None),
        license=text(labels.get("org.opencontainers.image.licenses")) or None,
        manifest={
            "digests": digests,
            "layers": layers,
            "config": {name: value for name, value in config.items() if name != "history"},
            "attestations": [
                entry
                for index in chain[:-1]
                for entry in mappings(index.content["manifests"])
                if mapping(entry.get("annotations")).get("vnd.docker.reference.digest") == digests[-1]
            ],
        },
        files=[file],
    )
    try:
        file["size"] = size = sum(map(size_of, layers))
        if size > MAX_IMAGE_BYTES or len(layers) > MAX_LAYERS:
            raise GapError("too_large", f"The image is over {MAX_IMAGE_BYTES // 2**30} GiB or {MAX_LAYERS} layers.")
        for layer in layers:
            job.paths[digest_of(layer)] = await repository.blob(layer, MAX_IMAGE_BYTES)
    except GapError as error:
        gap = registry_gap(error, "registry_unavailable").observation()
        release["gap"], release["detail"] = gap["gap"], gap["detail"]
    return release


def image_parts(job: Job) -> tuple[list[Path], Json]:
    """Returns the layers, lowest first, and the config. The release must have no gap."""
    manifest = job.release["manifest"]
    return [job.paths[digest_of(layer)] for layer in manifest["layers"]], manifest["config"]


async def _manifests(repository: Repository, reference: str) -> list[ImageManifest]:
    """Follows the reference through any indexes down to the manifest of one platform."""
    chain = []
    for _ in range(_MAX_INDEX_DEPTH):
        chain.append(manifest := await repository.manifest(reference))
        if isinstance(manifest.content.get("layers"), list):
            return chain
        images = [e for e in mappings(manifest.content.get("manifests")) if _KIND not in mapping(e.get("annotations"))]
        if not images:
            break
        reference = digest_of(max(images, key=_fit))
    raise GapError("archive_unreadable", "The reference leads to no image manifest of OCI's or of Docker's schema 2.")


def _fit(entry: Json) -> tuple[bool, bool]:
    """An image for another platform cannot be run, but its labels and attachments can still be read."""
    stated = mapping(entry.get("platform"))
    return stated.get("os", "linux") == "linux", stated.get("architecture") == ARCHITECTURE
