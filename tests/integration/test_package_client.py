"""How a package scan asks, and what it reads from each registry."""

import asyncio
import gzip
import hashlib
import ipaddress
import os
from base64 import b64encode
from time import monotonic

import pytest

from crawler.engine.guard import AddressGuard
from crawler.engine.settings import NetworkSettings
from crawler.package import artifacts, client, npm, nuget, pypi, settings
from crawler.package.source import observe_policy, observe_repository
from pipelines.observations import GapError
from tests.support.harness import program
from tests.support.package_builders import npm_tarball, wheel, wheel_name, zip_of
from tests.support.registries import Registries, Reply, run_job

LOOPBACK = NetworkSettings(guard=AddressGuard((ipaddress.ip_network("127.0.0.1/32"),)))


@pytest.fixture
def registries():
    with Registries() as running:
        yield running


@pytest.fixture
def run(registries, tmp_path, monkeypatch):
    """Gives a step's result or else the code of its gap, and the exchanges."""
    monkeypatch.setattr(client, "RETRY_WAITS", (0.01, 0.01))

    def invoke(step, network=None):
        async def caught(job):
            try:
                return await step(job)
            except GapError as error:
                return error.code

        return run_job(caught, "pkg:npm/a", tmp_path, registries.settings(), network)

    return invoke


def _get(registries, path="/a", **options):
    return lambda job: job.client.get(registries.url + path, "test", server=registries.url, **options)


def test_retry_after_is_waited_for_and_each_try_is_a_row(registries, run):
    times, replies = [], iter([Reply(status=429, headers={"Retry-After": 1}), Reply(status=502), Reply(b"ok")])
    registries.routes["/a"] = lambda _: times.append(monotonic()) or next(replies)
    answer, exchanges = run(_get(registries))
    assert (answer.body, [each.status for each in exchanges]) == (b"ok", [429, 502, 200])
    assert times[1] - times[0] >= 0.99


def test_a_registry_that_asks_for_a_long_pause_is_left_alone(registries, run):
    registries.routes["/a"] = Reply(status=429, headers={"Retry-After": 3600})
    gaps, exchanges = run(lambda job: _in_turn(job, _get(registries), _get(registries, "/b")))
    assert gaps == ["rate_limited"] * 2
    assert ([each.sent for each in exchanges], len(registries.visits)) == ([True, False], 1)


async def _in_turn(job, *steps):
    return [(await asyncio.gather(step(job), return_exceptions=True))[0].code for step in steps]


@pytest.mark.parametrize(
    ("reply", "gap", "tries"),
    [
        (Reply(status=503), "server_error", 3),
        (Reply(b"ab", 200, {"Content-Length": 9, "Connection": "close"}), "unreachable", 3),
        (Reply(b"x" * 5000), "too_large", 1),
        (Reply(gzip.compress(bytes(10**6)), 200, {"Content-Encoding": "gzip"}), "too_large", 1),
        (Reply(status=302, headers={"Location": "/a"}), "bad_answer", 6),
        (Reply(status=302, headers={"Location": "gopher://127.0.0.1/"}), "bad_answer", 1),
    ],
)
def test_a_bad_answer_is_a_named_gap_after_bounded_tries(registries, run, reply, gap, tries):
    registries.routes["/a"] = reply
    assert (run(_get(registries, cap=4000))[0], len(registries.visits)) == (gap, tries)


def test_only_the_configured_server_passes_the_guard_and_gets_its_password(registries, run):
    server = registries.url.replace("//", "//me:secret@")
    with Registries() as other:
        signed = other.add_file("/blob", b"ok") + "?X-Amz-Signature=secret%2F1&part=1"
        registries.routes["/a"] = Reply(status=307, headers={"Location": signed})

        def step(job):
            return job.client.get(f"{server}/a", "test", server=server)

        gap, exchanges = run(step)
        assert (gap, other.visits, [each.sent for each in exchanges]) == ("address_refused", [], [True, False])
        answer, exchanges = run(step, LOOPBACK)
    assert registries.visits[0].headers["Authorization"] == f"Basic {(login := b64encode(b'me:secret').decode())}"
    assert (answer.body, other.visits[0].query["X-Amz-Signature"]) == (b"ok", "secret/1")
    assert "Authorization" not in other.visits[0].headers
    assert "secret" not in repr(exchanges) and login not in repr(exchanges)


def test_a_token_without_a_user_is_sent(registries, run):
    run(lambda job: job.client.get(f"{registries.url}/a", "test", server=registries.url.replace("//", "//:token@")))
    assert registries.visits[0].headers["Authorization"] == f"Basic {b64encode(b':token').decode()}"


def test_a_download_is_checked_and_then_not_asked_for_again(registries, run):
    url, digest = registries.add_file("/a", b"content"), f"sha256:{hashlib.sha256(b'content').hexdigest()}"

    def download(digest):
        return run(lambda job: job.client.download(url, "test", digest=digest, server=url))[0]

    assert download(f"sha256:{'0' * 64}") == download("sha256:../x") == "digest_mismatch"
    download(digest).path.write_bytes(b"damaged in the cache")
    assert download(digest).path.read_bytes() == download(digest).path.read_bytes() == b"content"
    assert len(registries.visits) == 3


def test_a_file_without_a_digest_is_asked_for_only_if_it_changed(registries, run):
    def serve(content):
        tag = {"ETag": f'"{content}"'}
        registries.routes["/a"] = lambda visit: (
            Reply(b"", 304) if visit.headers.get("If-None-Match") == tag["ETag"] else Reply(content.encode(), 200, tag)
        )
        file, (exchange,) = run(lambda job: job.client.download(f"{registries.url}/a", "test", digest=None), LOOPBACK)
        return exchange.status, file.path.read_text()

    assert [serve("one"), serve("one"), serve("two")] == [(200, "one"), (304, "one"), (200, "two")]


def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(artifacts, "MAX_CACHE_BYTES", 20)
    cache = artifacts.ArtifactCache(tmp_path / "cache")
    for used, name in enumerate("abc"):
        (file := tmp_path / name).write_bytes(bytes(10))
        os.utime(file, (used, used))
        cache.keep(artifacts.measure(file), cache.folder / name)
    assert sorted(path.name for path in cache.folder.iterdir()) == ["b", "c"]


def test_addresses_default_to_those_of_the_users_own_clients(registries, tmp_path, monkeypatch):
    program("npm"), program("pip")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".npmrc").write_text(f"registry={registries.url}/npm/\n@acme:registry={registries.url}/acme/\n")
    monkeypatch.setenv("PIP_INDEX_URL", f"{registries.url}/simple/")
    for name in [name for name in os.environ if name.lower() == "npm_config_registry"]:
        monkeypatch.delenv(name)
    for asked in ("_npm_config", "_pip_index"):
        monkeypatch.setattr(settings, asked, getattr(settings, asked).__wrapped__)
    defaults = settings.PackageSettings()
    found = [defaults.npm_address("a"), defaults.npm_address("@acme/a"), defaults.pypi_address()]
    assert found == [f"{registries.url}/{path}" for path in ("npm", "acme", "simple")]
    assert defaults.npm_scopes()["@acme:registry"] == f"{registries.url}/acme/"


OLD, NEW = "2019-01-01T00:00:00Z", "2020-01-01T00:00:00Z"


def _nupkg(version, more=""):
    return zip_of({"A.nuspec": f"<package><metadata><id>A</id><version>{version}</version>{more}</metadata></package>"})


def test_health_is_that_of_the_resolved_version_and_the_newest_release(registries, run):
    registries.add_npm(npm_tarball("a", "1.0.0"), OLD, deprecated="Use b.")
    registries.add_npm(npm_tarball("a", "2.0.0", repository="acme/a"), NEW)
    registries.add_pypi(wheel_name("a", "1.0.0"), wheel("a", "1.0.0"), OLD, yanked="Broken.")
    registries.add_pypi(
        wheel_name("a", "2.0.0"), wheel("a", "2.0.0", headers=["Project-URL: Source, https://github.com/acme/a"]), NEW
    )
    registries.add_nuget(_nupkg("1.0.0"), OLD, deprecation={"reasons": ["Legacy"]})
    registries.add_nuget(_nupkg("2.0.0", '<repository url="https://github.com/acme/a"/>'), NEW)
    for registry in (npm, pypi, nuget):
        found = [run(lambda job: registry.health(job, "a", each))[0] for each in ("1.0.0", "2.0.0", "3.0.0")]  # noqa: B023
        assert found == [(True, NEW, False), (False, NEW, True), "no_such_version"]


def test_an_index_without_times_is_helped_out_by_the_json_api(registries, run):
    registries.add_file("/simple/a/", b'<meta name="pypi:project-status" content="archived"><a href="a-1.tar.gz">a</a>')
    registries.add_file(
        "/pypi/a/json", {"info": {"home_page": "https://github.com/acme/a"}, "urls": [{"upload_time_iso_8601": NEW}]}
    )
    assert run(lambda job: pypi.health(job, "a", "1"))[0] == (True, NEW, True)


def test_nugets_latest_is_listed_and_stable_and_versions_are_normalised(registries, run):
    for version, is_listed in (("1.0.0", True), ("1.1.0", False), ("2.0.0-beta", True)):
        registries.add_nuget(_nupkg(version), listed=is_listed)
    found = [run(lambda job: nuget.find(job, "A", each))[0] for each in (None, "1.01", "2.0.0.0-BETA+build")]  # noqa: B023
    assert [each.version for each in found] == ["1.0.0", "1.1.0", "2.0.0-beta"]
    assert found[0].files[0].digest == f"sha512:{hashlib.sha512(_nupkg('1.0.0')).hexdigest()}"


def test_repositories_and_their_policies(registries, run):
    registries.add_repository("acme/own", ".github/SECURITY.md")
    registries.add_repository("team/.github", "SECURITY.md")
    registries.add_repository("acme/group/lab", "SECURITY.md", forge="gitlab")
    registries.add_file("/github/acme/catch-all.git/info/refs", b"<html>Sign in</html>")
    registries.routes["/github/acme/down.git/info/refs"] = Reply(status=503)

    def is_public(declared):
        found, _ = run(lambda job: job.seen.update(release={"repository": declared}) or observe_repository(job))
        return found if isinstance(found, str) else found["is_public"]

    declared = [
        "acme/own",
        "gitlab:acme/group/lab",
        "acme/private",
        "acme/catch-all",
        "acme/down",
        None,
        f"{registries.url}/acme/own",
    ]
    assert list(map(is_public, declared)) == [
        True,
        True,
        False,
        False,
        "repository_unavailable",
        None,
        "address_refused",
    ]
    places = [
        "github.com/acme/own",
        "github.com/team/any",
        "gitlab.com/acme/group/lab",
        "github.com/acme/none",
        "git.example.com/a",
    ]
    assert [run(lambda job: observe_policy(job, f"https://{each}"))[0] for each in places] == [  # noqa: B023
        {"url": "https://github.com/acme/own/blob/HEAD/.github/SECURITY.md"},
        {"url": "https://github.com/team/.github/blob/HEAD/SECURITY.md"},
        {"url": "https://gitlab.com/acme/group/lab/-/blob/HEAD/SECURITY.md"},
        {"url": None},
        "unsupported_forge",
    ]
