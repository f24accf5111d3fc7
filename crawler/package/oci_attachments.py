"""Finds the SBOMs and build attestations of an image, by every route on which tools attach them."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from crawler.package.job import Job
from crawler.package.oci_repository import Repository, digest_of
from crawler.package.provenance import MAX_ATTESTATION_BYTES, verified_statement
from pipelines.formats.shapes import Json, mapping, mappings, text
from pipelines.observations import GapError
from pipelines.package.observations import registry_gap
from pipelines.package.provenance import Attestation, ProvenanceSeen, Signature, is_build_predicate
from pipelines.package.sbom import read_sboms
from pipelines.package.sbom_formats import without_files

Item = TypeVar("Item")

MAX_ATTACHMENTS = 64
MAX_ATTACHMENT_BYTES = 48 * 2**20
MAX_SBOM_BYTES = 96 * 2**20
_SBOM = re.compile(r"spdx|cyclonedx|sbom", re.IGNORECASE)
_STATEMENT = re.compile(r"in-toto|dsse|sigstore\.bundle")
_PREDICATE_ANNOTATIONS = ("dev.sigstore.bundle.predicateType", "in-toto.io/predicate-type", "predicateType")


async def observe_attachments(job: Job) -> tuple[Json, ProvenanceSeen]:
    """A failed fetch makes the tree partial. It is a gap only if nothing else was found."""
    digests = job.release["manifest"]["digests"]
    search = _Search(job)
    await search.run()
    failures = [failure.observation() for failure in search.failures]
    sboms = {"name": job.release["name"], "digests": digests, "documents": search.documents, "failures": failures}
    # The gap is stored for people who query observations. Readers work it out again from the documents.
    read = await asyncio.to_thread(read_sboms, sboms)
    sboms |= {key: read[key] for key in ("gap", "detail") if key in read}
    provenance = ProvenanceSeen(digests=digests, attestations=search.attestations)
    if failures and not any(each["signature"]["status"] == "verified" for each in search.attestations):
        provenance["gap"], provenance["detail"] = failures[0]["gap"], failures[0]["detail"]
    return sboms, provenance


class _Search:
    def __init__(self, job: Job) -> None:
        self.documents: list[Json] = []
        self.attestations: list[Attestation] = []
        self.failures: list[GapError] = []
        self._job, self._repository = job, Repository(job)
        self._layers: dict[str, tuple[str, Json]] = {}

    async def run(self) -> None:
        image = self._job.release["manifest"]
        # Stop at the first failure to list, or the scan would wait for an unreachable registry once for each route.
        with self._noting_failure():
            await self._collect_each("buildkit", image["attestations"])
            for digest in image["digests"]:
                await self._collect_each("referrers", await self._repository.referrers(digest))
                for ending in ("att", "sbom"):
                    self._collect(
                        f"{ending}-tag", await self._repository.tagged(f"{digest.replace(':', '-')}.{ending}")
                    )
        with self._noting_failure():
            for route, layer in _bounded(list(self._layers.values())):
                with self._noting_failure("too_large", "digest_mismatch", "not_found", "archive_unreadable"):
                    document = await self._repository.document(layer, MAX_ATTACHMENT_BYTES)
                    await asyncio.to_thread(self._read, route, layer, document)

    @contextmanager
    def _noting_failure(self, *codes: str) -> Iterator[None]:
        try:
            yield
        except GapError as error:
            if codes and error.code not in codes:
                raise
            self.failures.append(registry_gap(error, "registry_unavailable"))

    async def _collect_each(self, route: str, descriptors: list[Json]) -> None:
        for descriptor in _bounded([each for each in descriptors if _may_matter(each)]):
            with self._noting_failure("digest_mismatch", "not_found", "archive_unreadable"):
                self._collect(route, (await self._repository.manifest(digest_of(descriptor))).content)

    def _collect(self, route: str, manifest: Json) -> None:
        artifact_type = text(manifest.get("artifactType")) or text(mapping(manifest.get("config")).get("mediaType"))
        for layer in filter(_may_matter, mappings(manifest.get("layers"))):
            kinds = f"{route} {artifact_type} {text(layer.get('mediaType'))}"
            if _SBOM.search(kinds) or _STATEMENT.search(kinds):
                self._layers.setdefault(text(layer.get("digest")), (route, layer))

    def _read(self, route: str, layer: Json, document: Json) -> None:
        form = "bundle"
        if "payloadType" in document:
            form, document = "cosign", {"dsseEnvelope": document, "annotations": mapping(layer.get("annotations"))}
        signature: Signature | None = None
        statement = document
        if "dsseEnvelope" in document:
            signature, statement = verified_statement(self._job.settings.trusted_root, form, document)
        predicate_type = text(statement.get("predicateType"))
        if signature and is_build_predicate(predicate_type):
            if layer["size"] > MAX_ATTESTATION_BYTES:
                raise GapError("too_large", f"{layer['digest']} is over {MAX_ATTESTATION_BYTES // 2**20} MiB.")
            self.attestations.append(Attestation(predicate_type=predicate_type, signature=signature, bundle=document))
        elif _SBOM.search(predicate_type) or not (predicate_type or "messageSignature" in document):
            content = json.dumps(without_files(statement.get("predicate") if predicate_type else statement))
            if len(content) + sum(len(each["content"]) for each in self.documents) > MAX_SBOM_BYTES:
                raise GapError("too_large", f"The image's SBOMs are over {MAX_SBOM_BYTES // 2**20} MiB in all.")
            self.documents.append(
                {"route": route, "digest": layer["digest"], "signature": signature, "content": content}
            )


def _may_matter(descriptor: Json) -> bool:
    """Returns False for an attachment that declares another kind of statement, such as a vulnerability report."""
    annotations = mapping(descriptor.get("annotations"))
    stated = next(filter(None, (text(annotations.get(name)) for name in _PREDICATE_ANNOTATIONS)), "")
    return not stated or is_build_predicate(stated) or bool(_SBOM.search(stated))


def _bounded(attachments: list[Item]) -> Iterator[Item]:
    yield from attachments[:MAX_ATTACHMENTS]
    if len(attachments) > MAX_ATTACHMENTS:
        raise GapError("too_large", f"The image has over {MAX_ATTACHMENTS} attachments.")
