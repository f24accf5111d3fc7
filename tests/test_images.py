"""Images and their attachments, from docker-registry. A stand-in adds its token service and the Referrers API."""

import gzip
import json
import time
from base64 import b64encode, urlsafe_b64encode
from ipaddress import ip_network
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from crawler.guard import AddressGuard
from crawler.packages import client, oci_attachments
from crawler.packages.oci import image_parts, observe_image
from crawler.packages.oci_attachments import observe_attachments
from crawler.packages.settings import PackageSettings
from crawler.settings import NetworkSettings
from pipelines.packages.observations import GapError
from pipelines.packages.provenance import provenance_facts
from pipelines.packages.sbom import is_signed, sbom_tree
from tests.harness import query, run_process, write_list
from tests.oci_registry import ARCHITECTURE, IMAGE, INDEX, OciRegistry, digest_of, open_url, tar_of
from tests.osv_records import block, record, write_export
from tests.registries import Registries, Reply, run_job
from tests.sigstore_instance import CYCLONEDX, SLSA, SPDX, SigstoreInstance, as_cosign_layer, statement
from warehouse.gaps import GAPS

REPOSITORY = "https://github.com/acme/tiny"
PURL = "pkg:npm/lib@1.0.0"
SBOMS = {
    CYCLONEDX: {"bomFormat": "CycloneDX", "components": [{"type": "library", "name": "lib", "purl": PURL}]},
    SPDX: {"spdxVersion": "SPDX-2.3", "packages": [{"name": "lib", "externalRefs": [{"referenceType": "purl", "referenceLocator": PURL}]}]},
}  # fmt: skip


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with OciRegistry(tmp_path_factory.mktemp("registry")) as registry:
        yield registry


@pytest.fixture(scope="module")
def sigstore(tmp_path_factory):
    return SigstoreInstance(tmp_path_factory.mktemp("sigstore"))


@pytest.fixture
def name(tmp_path):
    """A repository of the test's own."""
    return f"acme/{digest_of(bytes(tmp_path))[-12:]}"


@pytest.fixture
def image(registry, name):
    return push(registry, name)


def push(registry, name, **options):
    labels = {"org.opencontainers.image.source": REPOSITORY, "org.opencontainers.image.licenses": "MIT"}
    return registry.push_image(
        name, [tar_of({"name": name.encode()}), tar_of({"options": str(options).encode()})], Labels=labels, **options
    )


@pytest.fixture
def scan(registry, sigstore, name, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "RETRY_WAITS", (0, 0))

    async def step(job):
        release = job.seen["release"] = json.loads(json.dumps(await observe_image(job)))
        sboms, provenance = json.loads(json.dumps(await observe_attachments(job)))
        assert {seen["gap"] for seen in (release, sboms, provenance) if "gap" in seen} <= set(GAPS)
        attestations = provenance_facts(provenance, release["repository"])["attestations"]
        return SimpleNamespace(
            release=release,
            parts=None if "gap" in release else image_parts(job),
            sboms=sboms,
            purls=[package.purl for package in sbom_tree(sboms, release["repository"]).dependencies],
            routes=[sbom["route"] for sbom in sboms["sboms"]],
            is_signed=is_signed(sboms, release["repository"]),
            provenance=provenance,
            bindings=[(each["signature"], each["digest_matches"], each["repository_matches"]) for each in attestations],
        )

    def scan(reference="1.0.0", server=registry, network=None):
        # An image that names no host is asked of the configured registry.
        version = f"@{reference}" if ":" in reference else f"?tag={reference}"
        settings = PackageSettings(oci_registry=server.url, trusted_root=sigstore.trusted_root)
        result, result.exchanges = run_job(step, f"pkg:oci/{name}{version}", tmp_path, settings, network)
        return result

    return scan


@pytest.fixture
def front(registry):
    """Passes on to the registry whatever it has no route for."""

    def pass_on(visit):
        try:
            answer = open_url(
                Request(registry.url + visit.path, headers={"Accept": visit.headers["Accept"]}), timeout=60
            )
        except HTTPError as refusal:
            answer = refusal
        with answer:
            return Reply(answer.read(), answer.status)

    class Routes(dict):
        def get(self, path, default):
            return super().get(path, pass_on)

    with Registries() as front:
        front.routes = Routes()
        yield front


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
    ("limit", "value"), [("MAX_ATTACHMENT_BYTES", 6000), ("MAX_LISTED_PACKAGES", 50), ("MAX_ATTACHMENTS", 1)]
)
def test_an_sbom_over_a_limit_leaves_the_tree_partial(scan, registry, sigstore, name, image, monkeypatch, limit, value):
    monkeypatch.setattr(oci_attachments, limit, value)
    long = SBOMS[SPDX] | {"packages": SBOMS[SPDX]["packages"] * 100}
    registry.attach(
        name,
        image,
        *(sigstore.sign(statement(image["digest"], SPDX, each), REPOSITORY) for each in (SBOMS[SPDX], long)),
    )
    result = scan()
    assert result.purls == [PURL]
    assert sbom_tree(result.sboms, REPOSITORY).is_partial


def test_a_sweep_grades_signed_sboms_and_only_shows_the_others(registry, sigstore, name, tmp_path):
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
        ran = run_process("sweep", write_list(tmp_path, tags), "--store", store, "--workers", 1, *flags)
    assert ran.returncode == 0, ran.stderr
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


def test_an_unknown_tag_is_a_finding(scan, image):
    with pytest.raises(GapError, match="no_such_version"):
        scan("2.0.0")


@pytest.mark.parametrize("content", [b"changed", b"longer" * 2**15], ids=["changed", "longer"])
def test_a_layer_that_is_not_its_digest_is_a_finding(scan, registry, name, image, content):
    manifest = json.loads(registry.blob_file(image).read_bytes())
    registry.blob_file(manifest["layers"][0]).write_bytes(content)
    assert scan().release["gap"] == "digest_mismatch"


def test_an_image_over_the_limit_is_not_downloaded(scan, registry, front, name, image):
    manifest = json.loads(registry.blob_file(image).read_bytes())
    manifest["layers"][1]["size"] = 2**40
    front.routes[f"/v2/{name}/manifests/1.0.0"] = Reply(manifest)
    assert scan(server=front).release["gap"] == "archive_bomb"
    assert front.asked(manifest["layers"][0]["digest"]) == []


@pytest.mark.parametrize(
    ("reply", "gap"),
    [
        (Reply(b"", 503), "registry_unavailable"),
        (Reply(b"", 429, {"Retry-After": "3600"}), "registry_rate_limited"),
        (Reply(b"", 401, {"WWW-Authenticate": 'Basic realm="private"'}), "registry_refused"),
        (Reply(b"", 401, {"WWW-Authenticate": "Bearer realm=,junk"}), "registry_refused"),
        (Reply(b"<html>"), "registry_unavailable"),
        (Reply({"layers": []}, 200, {"Docker-Content-Digest": digest_of(b"another")}), "digest_mismatch"),
        (Reply({"schemaVersion": 1, "fsLayers": []}), "archive_unreadable"),
        (Reply({"mediaType": INDEX, "manifests": [{"digest": "../../other"}]}), "archive_unreadable"),
        (Reply({"mediaType": IMAGE, "layers": [], "config": 7}), "archive_unreadable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_registry_in_trouble_is_a_named_gap(scan, front, name, reply, gap):
    front.routes[f"/v2/{name}/manifests/1.0.0"] = reply
    with pytest.raises(GapError, match=gap):
        scan(server=front)
    assert gap in GAPS


def test_a_manifest_that_is_not_the_one_asked_for_is_a_finding(scan, front, name, image):
    front.routes[f"/v2/{name}/manifests/{image['digest']}"] = Reply({"layers": []})
    with pytest.raises(GapError, match="digest_mismatch"):
        scan(image["digest"], front)


def test_attachments_that_could_not_be_listed_are_not_absent(scan, front, name, image):
    front.routes[f"/v2/{name}/referrers/{image['digest']}"] = Reply(b"", 429)
    result = scan(server=front)
    assert result.sboms["gap"] == result.provenance["gap"] == "registry_rate_limited"


def token_for(scope, authority):
    """A JSON Web Token as docker-registry checks it."""

    def encoded(content):
        return (
            urlsafe_b64encode(content if isinstance(content, bytes) else json.dumps(content).encode())
            .decode()
            .rstrip("=")
        )

    kind, name, action = scope.split(":")
    certificate = x509.load_pem_x509_certificate(authority.cert_pem.bytes()).public_bytes(serialization.Encoding.DER)
    claims = {
        "iss": "tests",
        "aud": "images",
        "exp": int(time.time()) + 600,
        "access": [{"type": kind, "name": name, "actions": [action]}],
    }
    signed = f"{encoded({'alg': 'ES256', 'x5c': [b64encode(certificate).decode()]})}.{encoded(claims)}"
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    halves = utils.decode_dss_signature(key.sign(signed.encode(), ec.ECDSA(hashes.SHA256())))
    return f"{signed}.{encoded(b''.join(half.to_bytes(32) for half in halves))}"


def test_a_token_is_fetched_behind_the_guard_and_never_stored(scan, registry, sigstore, name, image, tmp_path):
    authority, tokens = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "tokens.pem")
    registry.attach(name, image, sigstore.sign(statement(image["digest"]), REPOSITORY))

    def grant(visit):
        tokens.append(token_for(visit.query["scope"], authority))
        return Reply({"access_token": tokens[-1]}, 200 if visit.query["service"] == "images" else 400)

    with Registries() as service:
        service.routes["/token"] = grant
        auth = {
            "realm": f"{service.url}/token",
            "service": "images",
            "issuer": "tests",
            "rootcertbundle": str(tmp_path / "tokens.pem"),
        }
        with OciRegistry(registry.folder, {"token": auth}) as guarded:
            with pytest.raises(GapError, match="address_refused"):
                scan(server=guarded)
            assert service.visits == []
            result = scan(server=guarded, network=NetworkSettings(guard=AddressGuard((ip_network("127.0.0.1/32"),))))
    assert (len(result.parts[0]), result.bindings) == (2, [("verified", True, True)])
    stored = str(result) + str([exchange.read_body() for exchange in result.exchanges])
    assert tokens
    assert not any(token in stored for token in tokens)


def test_a_token_that_runs_out_between_layers_is_renewed(scan, registry, front, name, image):
    layer = json.loads(registry.blob_file(image).read_bytes())["layers"][1]
    challenge = Reply(b"", 401, {"WWW-Authenticate": f'Bearer realm="{front.url}/token"'})
    content = Reply(registry.blob_file(layer).read_bytes())
    front.routes |= {"/v2/": challenge, "/token": Reply({"token": "fresh"})}
    front.routes[f"/v2/{name}/blobs/{layer['digest']}"] = lambda visit: (
        content if visit.headers.get("Authorization") == "Bearer fresh" else challenge
    )
    assert scan(server=front).parts[0][1].read_bytes() == content.body
