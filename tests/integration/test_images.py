"""Images and their attachments, from docker-registry. A stand-in adds the Referrers API."""

import gzip
import json
from base64 import b64encode

import pytest

from crawler.package import oci_attachments
from pipelines.package import sbom as sbom_reader
from pipelines.package.sbom import sbom_tree
from tests.support import image_scans
from tests.support.harness import query, write_list
from tests.support.image_scans import REPOSITORY, push
from tests.support.oci_registry import ARCHITECTURE, digest_of
from tests.support.osv_records import block, record, write_export
from tests.support.registries import Registries, Reply
from tests.support.sigstore_instance import CYCLONEDX, SLSA, SPDX, as_cosign_layer, statement

PURL = "pkg:npm/lib@1.0.0"
SBOMS = {
    CYCLONEDX: {"bomFormat": "CycloneDX", "components": [{"type": "library", "name": "lib", "purl": PURL}]},
    SPDX: {"spdxVersion": "SPDX-2.3", "packages": [{"name": "lib", "externalRefs": [{"referenceType": "purl", "referenceLocator": PURL}]}]},
}  # fmt: skip
registry, sigstore, front = image_scans.registry, image_scans.sigstore, image_scans.front
name, image, scan = image_scans.name, image_scans.image, image_scans.scan


def test_an_image_gives_its_labels_layers_and_config_once(scan, image):
    first = scan()
    assert (first.release["repository"], first.release["license"], first.release["version"]) == (
        REPOSITORY,
        "MIT",
        "1.0.0",
    )
    assert first.release["files"][0]["digests"] == {"sha256": image["digest"].removeprefix("sha256:")}
    layers, config = first.parts
    assert [digest_of(gzip.decompress(layer.read_bytes())) for layer in layers] == config["rootfs"]["diff_ids"]
    assert (first.sboms["gap"], first.provenance.get("gap"), first.bindings) == ("no_sbom", None, [])
    again = scan(image["digest"])
    assert again.parts == first.parts
    assert [exchange.url for exchange in again.exchanges if "/blobs/" in exchange.url] == []


def test_an_index_leads_to_this_platform_and_to_buildkits_sbom_for_it(scan, registry, name):
    images = [push(registry, name, tag=None, architecture=each) for each in ("s390x", ARCHITECTURE)]
    attestations = []
    for each, sbom in zip(images, ({"spdxVersion": "SPDX-2.3"}, SBOMS[SPDX]), strict=True):
        layers = [
            registry.push_blob(
                name,
                statement(each["digest"], kind, predicate),
                "application/vnd.in-toto+json",
                annotations={"in-toto.io/predicate-type": kind},
            )
            for kind, predicate in ((SPDX, sbom), (SLSA, {}))
        ]
        annotations = {
            "vnd.docker.reference.type": "attestation-manifest",
            "vnd.docker.reference.digest": each["digest"],
        }
        attestations.append(
            registry.push_artifact(name, layers)
            | {"platform": {"os": "unknown", "architecture": "unknown"}, "annotations": annotations}
        )
    index = registry.push_manifest(name, {"manifests": attestations + images}, "1.0.0")
    result = scan()
    assert result.parts[1]["architecture"] == ARCHITECTURE
    assert result.sboms["digests"] == [index["digest"], images[1]["digest"]]
    assert (result.routes, result.purls, result.is_signed, result.bindings) == (["buildkit"], [PURL], False, [])


def test_attestations_of_the_index_and_of_the_platform_both_count(scan, registry, sigstore, name):
    image = push(registry, name, tag=None)
    index = registry.push_manifest(name, {"manifests": [image]}, "1.0.0")
    registry.attach(name, index, sigstore.sign(statement(index["digest"]), REPOSITORY))
    registry.attach(name, image, sigstore.sign(statement(image["digest"], SPDX, SBOMS[SPDX]), REPOSITORY))
    result = scan()
    assert (result.routes, result.purls, result.is_signed) == (["referrers"], [PURL], True)
    assert result.bindings == [("verified", True, True)]


def test_the_referrers_api_is_read_to_its_last_page(scan, registry, sigstore, front, name, image):
    def referrer(document, media_type):
        return registry.push_artifact(name, [registry.push_blob(name, document, media_type)], subject=image)

    signed = sigstore.sign(statement(image["digest"], CYCLONEDX, SBOMS[CYCLONEDX]), REPOSITORY)
    unsigned = {"bomFormat": "CycloneDX", "components": [{"name": "other", "purl": "pkg:npm/other@1.0.0"}]}
    first, last = referrer(unsigned, "application/vnd.cyclonedx+json"), referrer(signed, signed["mediaType"])
    path = f"/v2/{name}/referrers/{image['digest']}"
    pages = {
        None: Reply({"manifests": [first]}, 200, {"Link": f'<{path}?page=2>; rel="next"'}),
        "2": Reply({"manifests": [last]}),
    }
    front.routes[path] = lambda visit: pages[visit.query.get("page")]
    result = scan(server=front)
    assert (result.routes, result.purls, result.is_signed) == (["referrers"] * 2, [PURL], True)


@pytest.mark.parametrize(
    ("kind", "media_type"), [(SPDX, "text/spdx+json"), (CYCLONEDX, "application/vnd.cyclonedx+json")]
)
def test_the_sbom_tag_gives_an_unsigned_sbom(scan, registry, name, image, kind, media_type):
    content = json.dumps(SBOMS[kind]).encode("utf-8-sig")
    registry.push_artifact(
        name, [registry.push_blob(name, content, media_type)], f"{image['digest'].replace(':', '-')}.sbom"
    )
    result = scan()
    assert (result.routes, result.purls, result.is_signed) == (["sbom-tag"], [PURL], False)


def push_att_tag(registry, name, image, *layers):
    blobs = [
        registry.push_blob(name, envelope, "application/vnd.dsse.envelope.v1+json", annotations=notes)
        for envelope, notes in layers
    ]
    registry.push_artifact(name, blobs, f"{image['digest'].replace(':', '-')}.att")


def test_the_att_tag_gives_a_signed_sbom_and_provenance(scan, registry, sigstore, name, image):
    statements = statement(image["digest"], SPDX, {"Data": json.dumps(SBOMS[SPDX])}), statement(image["digest"])
    push_att_tag(registry, name, image, *(as_cosign_layer(sigstore.sign(each, REPOSITORY)) for each in statements))
    result = scan()
    assert (result.routes, result.purls, result.is_signed) == (["att-tag"], [PURL], True)
    assert result.bindings == [("verified", True, True)]


def test_a_signature_that_we_cannot_check_is_neither_signed_nor_unsigned(scan, registry, sigstore, name, image):
    bundle = sigstore.sign(statement(image["digest"], SPDX, SBOMS[SPDX]), REPOSITORY)
    push_att_tag(registry, name, image, (bundle["dsseEnvelope"], {"dev.cosignproject.cosign/signature": ""}))
    result = scan()
    assert (result.purls, result.is_signed) == ([PURL], None)


@pytest.mark.parametrize("fault", ["repository", "digest", "issuer", "content"])
def test_an_sbom_that_is_not_bound_to_the_image_counts_as_unsigned(scan, registry, sigstore, name, image, fault):
    said = statement(digest_of(b"another") if fault == "digest" else image["digest"], SPDX, SBOMS[SPDX])
    signer = {"repository": "https://github.com/acme/other"} if fault == "repository" else {"repository": REPOSITORY}
    bundle = sigstore.sign(said, **signer, **({"issuer": "https://accounts.example.com"} if fault == "issuer" else {}))
    if fault == "content":
        bundle["dsseEnvelope"]["payload"] = b64encode(json.dumps(said, indent=1).encode()).decode()
    registry.attach(name, image, bundle)
    result = scan()
    assert (result.purls, result.is_signed) == ([PURL], False)


def test_provenance_of_another_image_or_repository_does_not_bind(scan, registry, sigstore, name, image):
    elsewhere = sigstore.sign(statement(image["digest"]), "https://github.com/acme/other")
    registry.attach(name, image, elsewhere, sigstore.sign(statement(digest_of(b"another")), REPOSITORY))
    assert scan().bindings == [("verified", True, False), ("verified", False, True)]


def test_sboms_that_do_not_parse_are_named(scan, registry, name, image):
    registry.attach(
        name,
        image,
        b"[" * 100_000,
        {"bomFormat": "CycloneDX", "components": "lib"},
        media_type="application/vnd.cyclonedx+json",
    )
    sboms = scan().sboms
    assert (sboms["gap"], sboms["detail"].count("is no SPDX or CycloneDX JSON")) == ("no_sbom", 2)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_ATTACHMENT_BYTES", 6000), ("MAX_SBOM_BYTES", 6000), ("MAX_LISTED_PACKAGES", 50), ("MAX_ATTACHMENTS", 1)],
)
def test_an_sbom_over_a_limit_leaves_the_tree_partial(scan, registry, sigstore, name, image, monkeypatch, limit, value):
    monkeypatch.setattr(sbom_reader if limit == "MAX_LISTED_PACKAGES" else oci_attachments, limit, value)
    long = SBOMS[SPDX] | {"packages": SBOMS[SPDX]["packages"] * 100}
    registry.attach(
        name,
        image,
        *(sigstore.sign(statement(image["digest"], SPDX, each), REPOSITORY) for each in (SBOMS[SPDX], long)),
    )
    result = scan()
    assert result.purls == [PURL]
    assert sbom_tree(result.sboms, REPOSITORY).is_partial


def test_a_sweep_grades_signed_sboms_and_only_shows_the_others(registry, sigstore, name, cli, tmp_path):
    libc = {"name": "libc6", "purl": "pkg:deb/debian/libc6@2.36-9?distro=debian-12&upstream=glibc"}
    uncovered = {"name": "bash", "purl": "pkg:deb/ubuntu/bash@5.2?distro=ubuntu-24.10"}
    clean = {"name": "bash", "purl": "pkg:deb/debian/bash@5.2?distro=debian-12"}
    listings = {"signed": [libc], "unsigned": [libc], "partial": [clean, uncovered], "clean": [clean], "none": None}
    for tag, components in listings.items():
        image = push(registry, name, tag=tag)
        said = statement(image["digest"], CYCLONEDX, {"bomFormat": "CycloneDX", "components": components})
        if components:
            registry.attach(name, image, said if tag == "unsigned" else sigstore.sign(said, REPOSITORY))
    flaw = record(
        "DSA-1",
        block("Debian:12", "glibc", "introduced 0", "fixed 2.36-9+deb12u3"),
        database_specific={"severity": "HIGH"},
    )
    tags, store = {registry.purl(name, tag): tag for tag in listings}, tmp_path / "store"
    with Registries() as others:
        flags = others.flags(
            oci_registry=registry.url,
            trusted_root=sigstore.trusted_root,
            osv=write_export(tmp_path / "all.zip", [flaw]),
        )
        ran = cli("sweep", write_list(tmp_path, tags), "--store", store, "--workers", 1, *flags)
    assert ran.code == 0, ran.err
    outcomes = query(store, "SELECT target, points, gap_owner FROM outcomes WHERE check_id = 'known-cves'")
    assert {tags[target]: (points, owner) for target, points, owner in outcomes} == {
        "signed": (0.7, None),
        "unsigned": (0, "publisher"),
        "partial": (0.5, None),
        "clean": (1, None),
        "none": (0, "publisher"),
    }
    rows = query(store, "SELECT target, advisory_id, name, graded FROM advisories JOIN scans USING (scan_id)")
    assert {tags[target]: row for target, *row in rows} == {
        "signed": ["DSA-1", "libc6", True],
        "unsigned": ["DSA-1", "libc6", False],
    }
