"""Image registries that fail, or that ask for a token. A stand-in is docker-registry's token service."""

import json
import time
from base64 import b64encode, urlsafe_b64encode
from ipaddress import ip_network
from types import SimpleNamespace

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from crawler.engine.guard import AddressGuard
from crawler.engine.settings import NetworkSettings
from pipelines.observations import GapError
from tests.support import image_scans
from tests.support.image_scans import REPOSITORY
from tests.support.oci_registry import IMAGE, INDEX, OciRegistry, digest_of
from tests.support.registries import Registries, Reply
from tests.support.sigstore_instance import statement
from warehouse.gaps import GAPS

registry, sigstore, front = image_scans.registry, image_scans.sigstore, image_scans.front
name, image, scan = image_scans.name, image_scans.image, image_scans.scan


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


@pytest.mark.parametrize("is_redirected", [False, True])
def test_the_login_goes_to_the_token_service_that_the_registry_itself_names(scan, front, name, image, is_redirected):
    path, network = f"/v2/{name}/manifests/1.0.0", NetworkSettings(guard=AddressGuard((ip_network("127.0.0.1/32"),)))
    manifest = front.routes.get(path, None)
    with Registries() as service:
        challenge = Reply(b"", 401, {"WWW-Authenticate": f'Bearer realm="{service.url}/token"'})
        service.routes |= {"/token": Reply({"token": "granted"}), "/elsewhere": challenge}
        refusal = Reply(b"", 307, {"Location": f"{service.url}/elsewhere"}) if is_redirected else challenge
        front.routes[path] = lambda visit: manifest(visit) if visit.headers["Authorization"] == "Bearer granted" else refusal  # fmt: skip
        result = scan(server=SimpleNamespace(url=front.url.replace("//", "//me:hunter2@")), network=network)
    login = f"Basic {b64encode(b'me:hunter2').decode()}"
    assert [visit.headers.get("Authorization") for visit in service.asked("/token")] == [
        None if is_redirected else login
    ]
    assert login not in str(result)
