"""Fetches the attestations of an npm or PyPI release, and verifies them."""

import asyncio
from base64 import urlsafe_b64decode
from pathlib import Path
from urllib.parse import quote

from crawler.package.job import Job
from pipelines.formats.shapes import Json, load_json, mapping, mappings, text
from pipelines.observations import GapError
from pipelines.package.provenance import Attestation, ProvenanceSeen, Signature, is_build_predicate
from pipelines.urls import without_credentials

MAX_ATTESTATIONS = 32
MAX_ATTESTATION_BYTES = 4 * 2**20


def check_trusted_root(path: Path | None) -> None:
    """Raises UsageError before a sweep begins if the trusted root cannot be read."""
    if path:
        from crawler.package.provenance_sigstore import load_trust

        load_trust(path)


def verified_statement(root: Path | None, form: str, served: Json) -> tuple[Signature, Json]:
    """Verifies an attestation. Its statement is returned even if the signature fails."""
    # Most packages have no attestation, and the library is slow to import.
    from crawler.package.provenance_sigstore import load_trust

    signature, statement = load_trust(root).verify(form, served)
    if statement is None:
        payload = mapping(served.get("dsseEnvelope")).get("payload") or mapping(served.get("envelope")).get("statement")
        try:
            statement = mapping(load_json(urlsafe_b64decode(text(payload) + "==")))
        except ValueError:
            statement = {}
    return signature, statement


async def observe_provenance(job: Job) -> ProvenanceSeen:
    """Observes a release's attestations. Those of an image are fetched with its SBOMs instead."""
    release = job.release
    if release["ecosystem"] not in ("npm", "pypi"):
        raise GapError("not_covered", "Its registry serves no attestations.")
    if release["local"]:
        raise GapError("unpublished")
    form, fetch = ("bundle", _of_npm) if release["ecosystem"] == "npm" else ("pep740", _of_pypi)
    try:
        served = await fetch(job)
    except GapError as error:
        raise GapError("attestations_hidden", error.detail) from None
    attestations = []
    for each in served[:MAX_ATTESTATIONS]:
        signature, statement = await asyncio.to_thread(verified_statement, job.settings.trusted_root, form, each)
        predicate_type = text(statement.get("predicateType"))
        if is_build_predicate(predicate_type) or not predicate_type:
            attestations.append(Attestation(predicate_type=predicate_type, signature=signature, bundle=each))
    digests = [f"{algorithm}:{value}" for algorithm, value in release["files"][0]["digests"].items()]
    return ProvenanceSeen(digests=digests, attestations=attestations)


async def _of_npm(job: Job) -> list[Json]:
    release = job.release
    dist = mapping(release["manifest"].get("dist"))
    # npm's own registry signs every version. A mirror that passes on the signatures would pass on attestations too.
    if dist.get("signatures") and not dist.get("attestations"):
        return []
    registry = job.settings.npm_address(release["name"])
    name = quote(f"{release['name']}@{release['version']}", safe="@")
    listed = await _listed(
        job, f"{without_credentials(registry)}/-/npm/v1/attestations/{name}", registry, "attestations"
    )
    # The registry's own statement that it published the version says nothing of the build.
    return [mapping(each.get("bundle")) for each in listed if "npm/attestation" not in text(each.get("predicateType"))]


async def _of_pypi(job: Job) -> list[Json]:
    release, index = job.release, job.settings.pypi_address()
    file = release["files"][0]
    path = "/".join(map(quote, (release["name"], release["version"], file["name"])))
    url = file.get("provenance", f"{without_credentials(index).removesuffix('/simple')}/integrity/{path}/provenance")
    if url is None:
        return []
    listed = await _listed(job, url, index, "attestation_bundles", "application/vnd.pypi.integrity.v1+json")
    return [attestation for each in listed for attestation in mappings(each.get("attestations"))]


async def _listed(job: Job, url: str, server: str, member: str, accept: str = "application/json") -> list[Json]:
    response = await job.client.get(
        url, "attestations", server=server, headers={"Accept": accept}, cap=MAX_ATTESTATION_BYTES
    )
    if not isinstance(listed := response.json().get(member), list):
        raise GapError("bad_answer", f"{url} did not answer with attestations.")
    return mappings(listed)
