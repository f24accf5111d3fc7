"""Attestations of npm and PyPI releases, fetched from a loopback registry and verified offline."""

import json
from copy import deepcopy

import pytest

from crawler.package import client
from crawler.package.provenance import check_trusted_root, observe_provenance, verified_statement
from pipelines.observations import GapError
from pipelines.package.provenance import provenance_facts, same_repository
from tests.support.harness import CORPUS, needs_corpus
from tests.support.package_rows import scored
from tests.support.registries import Registries, Reply, run_job
from tests.support.sigstore_instance import SigstoreInstance, as_cosign_layer, as_pep_740, statement
from warehouse.errors import UsageError

REPOSITORY = "https://github.com/acme/tiny"
DIGEST = f"sha512:{'ab' * 64}"
NPM_PATH = "/npm/-/npm/v1/attestations/@acme/tiny@1.0.0"
PYPI_PATH = "/integrity/tiny/1.0.0/tiny-1.0.0.tar.gz/provenance"
# The digests are those of the published files.
REAL = {
    "npm-server-filesystem-2026.7.10.json": (
        "npm",
        "sha512:3268e0e1a9c5043e4ecdb3e7189380d233cf37ceb8e44461424dfc1d02e949e9f1d68c7d6df74f926033527363790b6a40614bb4a7b5dc9db446d2c199428c64",
        "git+https://github.com/modelcontextprotocol/servers.git",
    ),
    "pypi_attestations-0.0.19.tar.gz.provenance": (
        "pypi",
        "sha256:9bb1add04b1b4e182be6b0b80931593f7a291eb49d69b4fd728a5d4cbcdc4bd3",
        "https://github.com/trailofbits/pypi-attestations",
    ),
    "gitlab_oidc_project-0.0.3.tar.gz.publish.attestation": (
        "pypi",
        "sha256:c1ca9b0d85df1606451098233018534497bf584362e10e4a8c21dfaea92c02a8",
        "https://gitlab.com/facutuesca/gitlab-oidc-project",
    ),
}


@pytest.fixture(scope="module")
def sigstore(tmp_path_factory):
    return SigstoreInstance(tmp_path_factory.mktemp("sigstore"))


@pytest.fixture
def registries(monkeypatch):
    monkeypatch.setattr(client, "RETRY_WAITS", (0, 0))
    with Registries() as registries:
        yield registries


@pytest.fixture
def observe(registries, tmp_path):
    def observe(ecosystem, served=None, digest=DIGEST, root=None, dist=None, local=False, **file):
        if served:
            registries.routes[NPM_PATH] = registries.routes[PYPI_PATH] = (
                served if isinstance(served, Reply) else Reply(served)
            )
        file |= {"name": "tiny-1.0.0.tar.gz", "digests": dict([digest.split(":")])}
        name = "@acme/tiny" if ecosystem == "npm" else "tiny"
        release = {
            "ecosystem": ecosystem,
            "name": name,
            "version": "1.0.0",
            "local": local,
            "manifest": {"dist": dist},
            "files": [file],
        }

        def step(job):
            job.seen["release"] = release
            return observe_provenance(job)

        return json.loads(
            json.dumps(run_job(step, "pkg:npm/unused", tmp_path, registries.settings(trusted_root=root))[0])
        )

    return observe


def outcomes(*cases):
    """For each observation and declared repository, the points, the reason and whose gap it is."""
    rows = scored(*({"provenance_attestations": provenance_facts(*case)["attestations"]} for case in cases))
    return [
        (each.points, each.reason, each.gap_owner) for each in (row["outcomes"]["build-provenance"] for row in rows)
    ]


def on_npm(*bundles):
    return {"attestations": [{"bundle": bundle} for bundle in bundles]}


def real(name):
    served = json.loads((CORPUS / "provenance" / name).read_text())
    return {"attestation_bundles": [{"attestations": [served]}]} if "envelope" in served else served


@needs_corpus
def test_a_real_bundle_earns_the_points_for_its_own_file_and_repository_alone(observe):
    cases = []
    for name, (ecosystem, digest, repository) in REAL.items():
        seen, changed = (observe(ecosystem, real(name), each) for each in (digest, digest[:-1] + "0"))
        cases += [(seen, repository), (seen, REPOSITORY), (seen, None), (changed, repository)]
    results = outcomes(*cases)
    assert [points for points, _, _ in results] == [1, 0, 0, 0] * 3
    assert {reason for _, reason, _ in results[1::4]} == {"stale_metadata"}


@needs_corpus
def test_a_real_signature_verifies_in_the_form_that_cosign_2_keeps():
    envelope, annotations = as_cosign_layer(real("npm-server-filesystem-2026.7.10.json")["attestations"][0]["bundle"])

    def status(annotations):
        return verified_statement(None, "cosign", {"dsseEnvelope": envelope, "annotations": annotations})[0]["status"]

    assert status(annotations) == "verified"
    promise = json.loads(annotations["dev.sigstore.cosign/bundle"])
    promise["Payload"]["integratedTime"] += 1
    assert status(annotations | {"dev.sigstore.cosign/bundle": json.dumps(promise)}) == "invalid"
    assert status({}) == "unsupported"


def test_what_each_signature_earns_under_a_configured_root(observe, sigstore):
    def seen(*bundles):
        return observe("npm", on_npm(*bundles), root=sigstore.trusted_root)

    bundle, changed = (sigstore.sign(statement(digest), REPOSITORY) for digest in (DIGEST, f"sha512:{'cd' * 64}"))
    changed["dsseEnvelope"]["payload"] = bundle["dsseEnvelope"]["payload"]
    old = deepcopy(bundle)
    old["verificationMaterial"]["tlogEntries"][0]["kindVersion"] = {"kind": "intoto", "version": "0.0.1"}
    unknown = seen(
        old,
        bundle | {"mediaType": "application/vnd.dev.sigstore.bundle.v9+json"},
        bundle | {"verificationMaterial": 7},
        {},
    )
    assert [each["signature"]["status"] for each in unknown["attestations"]] == ["unsupported"] * 4
    cases = [
        (seen(old, bundle), (1, "verified", None)),
        (observe("pypi", as_pep_740(bundle), root=sigstore.trusted_root), (1, "verified", None)),
        (observe("npm", on_npm(bundle)), (0, "unsupported_attestation", "scanner")),
        (unknown, (0, "unsupported_attestation", "scanner")),
        (seen(changed), (0, "invalid_signature", None)),
        (
            seen(sigstore.sign(statement(DIGEST), REPOSITORY, issuer="https://accounts.example.com")),
            (0, "other_builder", None),
        ),
        (
            seen(sigstore.sign(statement(DIGEST, "https://example.com/test-report"), REPOSITORY)),
            (0, "no_attestation", None),
        ),
    ]
    assert outcomes(*((observed, REPOSITORY) for observed, _ in cases)) == [expected for _, expected in cases]


def test_what_npm_10_writes_is_verified(observe, sigstore):
    bundle = sigstore.sign_as_npm_10(statement(DIGEST), REPOSITORY)
    promised, changed, backdated = (deepcopy(bundle) for _ in range(3))
    entry = backdated["verificationMaterial"]["tlogEntries"][0]
    entry["integratedTime"] = str(int(entry["integratedTime"]) - 1)
    promised["verificationMaterial"]["tlogEntries"][0]["inclusionProof"] = None
    changed["dsseEnvelope"]["payload"] = sigstore.sign(statement("sha512:cd"), REPOSITORY)["dsseEnvelope"]["payload"]
    cases = [
        (bundle, "verified"),
        (promised | {"mediaType": bundle["mediaType"].replace("0.2", "0.1")}, "verified"),
        (promised, "unsupported_attestation"),
        (changed, "invalid_signature"),
        (backdated, "invalid_signature"),
        (sigstore.sign_as_npm_10(statement(DIGEST), REPOSITORY, statement(DIGEST)), "invalid_signature"),
    ]
    seen = ((observe("npm", on_npm(each), root=sigstore.trusted_root), REPOSITORY) for each, _ in cases)
    assert [reason for _, reason, _ in outcomes(*seen)] == [expected for _, expected in cases]


def test_npms_own_publish_statement_is_passed_over(observe):
    publish = {"predicateType": "https://github.com/npm/attestation/tree/main/specs/publish/v0.1", "bundle": {}}
    assert observe("npm", {"attestations": [publish]})["attestations"] == []


def test_a_registry_that_says_there_are_none_is_not_asked(observe, registries):
    assert observe("npm", dist={"signatures": [{"sig": "x"}]})["attestations"] == []
    assert observe("pypi", provenance=None)["attestations"] == []
    assert registries.visits == []


@pytest.mark.parametrize("ecosystem", ["npm", "pypi"])
@pytest.mark.parametrize(
    "reply",
    [
        None,
        Reply(b"", 403),
        Reply(b"", 503),
        Reply(b"", 429),
        Reply(b"<html>"),
        Reply({"error": 1}),
        Reply(b" " * 2**23),
    ],
    ids=range(7),
)
def test_a_mirror_that_does_not_say_hides_them(observe, ecosystem, reply):
    with pytest.raises(GapError, match="attestations_hidden"):
        observe(ecosystem, reply)


@pytest.mark.parametrize(
    ("ecosystem", "local", "gap"),
    [("nuget", False, "not_covered"), ("mcpb", True, "not_covered"), ("npm", True, "unpublished")],
)
def test_where_no_registry_could_serve_one(observe, ecosystem, local, gap):
    with pytest.raises(GapError, match=gap):
        observe(ecosystem, local=local)


@pytest.mark.parametrize(
    ("declared", "is_same"),
    [
        ("git+ssh://git@github.com/Acme/Tiny.git", True),
        ("https://github.com/acme/tiny/tree/main/server", True),
        ("github:acme/tiny", True),
        ("https://github.com/acme/tiny-fork", False),
        ("https://github.com/acme/tiny/../../other/tiny", False),
        ("https://gitlab.com/acme/tiny", False),
        ("https://github.com/acme", False),
    ],
)
def test_repositories_are_compared_in_any_spelling(declared, is_same):
    assert same_repository(REPOSITORY, declared) is is_same


def test_a_trusted_root_is_checked_before_the_sweep(sigstore, tmp_path):
    (saved := tmp_path / "saved.json").write_text(sigstore.trusted_root.read_text(), encoding="utf-8-sig")
    check_trusted_root(saved)
    for number, content in enumerate(["", "{}", "[]", json.dumps(json.loads(saved.read_bytes()) | {"ctlogs": []})]):
        (broken := tmp_path / f"{number}.json").write_text(content)
        with pytest.raises(UsageError, match="no Sigstore trusted root"):
            check_trusted_root(broken)
