"""Fixtures that push an image to docker-registry, and scan it."""

import json
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request

import pytest

from crawler.package import client
from crawler.package.oci import image_parts, observe_image
from crawler.package.oci_attachments import observe_attachments
from crawler.package.settings import PackageSettings
from pipelines.package.provenance import provenance_facts
from pipelines.package.sbom import is_signed, read_sboms, sbom_tree
from tests.support.oci_registry import OciRegistry, digest_of, open_url, tar_of
from tests.support.registries import Registries, Reply, run_job
from tests.support.sigstore_instance import SigstoreInstance
from warehouse.gaps import GAPS

REPOSITORY = "https://github.com/acme/tiny"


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
        sboms = read_sboms(sboms)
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
