"""Bad packages, bad registries and wrong usage. Each ends as a named finding, and the sweep goes on."""

import json
import os
import tarfile
from functools import cache, partial

import pytest

from crawler.package import client, scan, settings
from crawler.package.sandbox.settings import InstallSettings, SandboxLimits
from sweepmark.cli import run
from tests.support.harness import program, query
from tests.support.osv_records import block, record, write_export
from tests.support.package_builders import (
    ECHO_TOOLS,
    mcpb_bundle,
    npm_tarball,
    sdist,
    server_source,
    tar_of,
    wheel,
    wheel_name,
    zip_of,
)
from tests.support.registries import Registries, Reply
from warehouse.gaps import GAPS, READ

BLOCKED = {
    "pkg:npm/unknown": "no_such_package",
    "pkg:pypi/unknown": "no_such_package",
    "pkg:nuget/unknown": "no_such_package",
    "pkg:oci/unknown": "no_such_package",
    "pkg:npm/good@9.0.0": "no_such_version",
    "pkg:pypi/half@9": "no_such_version",
    "pkg:npm/down": "registry_unavailable",
    "pkg:npm/junk": "registry_unavailable",
    "pkg:npm/limited": "registry_rate_limited",
    "pkg:npm/private": "registry_refused",
    "pkg:npm/swapped": "digest_mismatch",
    "pkg:pypi/swapped": "digest_mismatch",
    "deep.mcpb": "truncated",
    "missing.whl": "no_such_package",
    "empty.mcpb": "archive_unreadable",
}
NOT_CAPTURED = {
    "pkg:npm/climbs": "archive_unsafe_path",
    "pkg:npm/links": "archive_link",
    "bomb.mcpb": "archive_bomb",
    "crashes.mcpb": "server_crashed",
    "floods.mcpb": "server_flooded",
    "forks.mcpb": "server_forked",
}
_SERVERS = {
    "crashes": "process.exit(3)",
    "floods": "for (let n = 0; n < 400; n++) process.stdout.write('x'.repeat(65536))",
}
_FORKS = "import time\nfor _ in range(200):\n    if not os.fork(): time.sleep(60); os._exit(0)\ntime.sleep(60)"


def _bomb():
    """Its directory declares 3 GiB, which is refused before a byte is unpacked."""
    content = bytearray(mcpb_bundle(files={"large": bytes(2**20)}))
    entry = content.rindex(b"PK\x01\x02")
    content[entry + 24 : entry + 28] = (3 * 2**30).to_bytes(4, "little")
    return bytes(content)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    program("bwrap"), program("npm")
    folder = tmp_path_factory.mktemp("faults")
    with Registries() as registries, pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "RETRY_WAITS", (0.01, 0.01))
        patch.chdir(folder)
        registries.add_npm(
            npm_tarball(
                "good", source=server_source(prelude="console.log('Hello')", tools=[{"name": "odd", "description": 1}])
            )
        )
        for name, reply in {
            "down": Reply(status=503),
            "limited": Reply(status=429),
            "private": Reply(status=401),
            "junk": Reply(b"<html>"),
        }.items():
            registries.routes[f"/npm/{name}"] = reply
        registries.add_npm(npm_tarball("swapped"))
        registries.add_file("/npm/swapped/-/swapped-1.0.0.tgz", npm_tarball("other"))
        registries.add_pypi(wheel_name("swapped"), wheel("swapped"), hashes={"sha256": "0" * 64})
        registries.add_pypi(wheel_name("half"), wheel("half"))
        registries.add_pypi("half-1.0.0.tar.gz", sdist("half"), url=f"{registries.url}/files/lost")
        registries.add_npm(npm_tarball("climbs", files={"../../escaped": "x"}))
        registries.add_npm(
            tar_of(
                {
                    "package/package.json": {"name": "links", "version": "1.0.0"},
                    "package/x": (tarfile.SYMTYPE, str(folder)),
                }
            )
        )
        bundles = {name: mcpb_bundle(name, source=server_source(prelude=code)) for name, code in _SERVERS.items()}
        bundles["deep"] = mcpb_bundle("deep", more=json.loads("[" * 500 + "]" * 500))
        bundles["forks"] = mcpb_bundle("forks", kind="python", source=server_source("python", prelude=_FORKS))
        for name, content in (bundles | {"bomb": _bomb(), "empty": zip_of({})}).items():
            (folder / f"{name}.mcpb").write_bytes(content)
        malware = (block("npm", name, "introduced 0") for name in ("removed", "disguised"))
        write_export(folder / "all.zip", [record("MAL-1", *malware)])
        (folder / "list.txt").write_text(
            "\n".join(
                [*BLOCKED, *NOT_CAPTURED, "pkg:npm/removed", "pkg:npm/disguised", "pkg:pypi/half", "pkg:npm/good"]
            )
        )
        registries.add_npm(npm_tarball("harmless"), manifest={"name": "disguised", "version": "1.0.0"})
        sweep = ["sweep", "list.txt", "--name", "faults", *registries.flags(osv="all.zip")]
        assert run(sweep) == 0
        registries.routes["/npm/down"] = Reply(status=404)
        assert run([*sweep, "--retry-unmeasured"]) == 0
    return folder / "sweepmark-store"


def _first_attempts(store, column):
    return dict(
        query(store, f"SELECT target, {column} FROM scan_attempts JOIN package_facts USING (scan_id) WHERE attempt = 1")
    )


def test_what_could_not_be_read_has_a_reason_and_no_score(store):
    assert _first_attempts(store, "package_state").items() >= BLOCKED.items()
    assert {target for (target,) in query(store, "SELECT target FROM scores WHERE score IS NULL")} == BLOCKED.keys()


def test_a_bad_archive_or_server_is_named_and_the_rest_is_scored(store):
    assert _first_attempts(store, "tools_state").items() >= (NOT_CAPTURED | {"pkg:npm/good": READ}).items()
    assert not list(store.parent.parent.rglob("escaped"))


def test_every_state_is_a_known_gap_and_none_is_an_error_of_ours(store):
    states = {state for row in query(store, "SELECT COLUMNS('_state$') FROM package_facts") for state in row}
    assert states <= {READ, *GAPS} - {"internal_error", "not_collected"}


def test_known_malware_scores_zero_even_if_taken_down_or_named_otherwise_inside(store):
    assert query(store, "SELECT score FROM scores WHERE target IN ('pkg:npm/removed', 'pkg:npm/disguised')") == [
        (0,),
        (0,),
    ]


def test_a_release_whose_sdist_was_not_read_is_not_clean(store):
    sql = "SELECT status, reason FROM outcomes WHERE target = 'pkg:pypi/half' AND check_id = 'install-scripts'"
    assert query(store, sql) == [("na", "registry_unavailable")]


def test_only_passing_failures_are_tried_again(store):
    sql = "SELECT target, package_state FROM scans JOIN package_facts USING (scan_id) WHERE attempt = 3 AND target LIKE 'pkg:npm%'"
    assert dict(query(store, sql)) == {
        "pkg:npm/down": "no_such_package",
        "pkg:npm/junk": "registry_unavailable",
        "pkg:npm/limited": "registry_rate_limited",
    }


@pytest.fixture
def registries():
    with Registries() as running:
        yield running


def _reasons(output):
    return {check["id"]: check["reason"] for check in json.loads(output.out)["checks"]}


def test_a_server_that_hangs_is_given_up(cli, registries, tmp_path, monkeypatch):
    program("bwrap"), program("node")
    limits = SandboxLimits(discover_seconds=0.2, handshake_seconds=0.5)
    monkeypatch.setattr(scan, "InstallSettings", partial(InstallSettings, limits=limits))
    (tmp_path / "a.mcpb").write_bytes(mcpb_bundle(source="setTimeout(() => {}, 60000)"))
    assert _reasons(cli("scan", "a.mcpb", "--json", *registries.flags()))["tool-descriptions"] == "server_hung"


def test_an_author_scans_a_file_again_and_again_and_it_is_no_baseline_for_others(cli, registries, tmp_path):
    program("bwrap")
    reasons = []
    for tools in ([{"name": "old"}], [{"name": "new"}]):
        (tmp_path / wheel_name()).write_bytes(content := wheel(source=server_source("python", tools=tools)))
        reasons.append(_reasons(cli("scan", wheel_name(), "--json", *registries.flags())))
    registries.add_pypi(wheel_name(), content)
    reasons.append(_reasons(cli("scan", "pkg:pypi/tiny-server", "--json", *registries.flags())))
    assert reasons[0]["build-provenance"] == "unpublished"
    assert [each["surface-stability"] == "no_baseline" for each in reasons] == [True, False, True]
    assert reasons[1]["version-integrity"] == "no_baseline"


def test_server_json_and_sweepmark_toml_reach_the_server_and_no_secret_is_stored(
    cli, registries, tmp_path, monkeypatch
):
    program("bwrap"), program("npm")
    registries.add_npm(npm_tarball(source=server_source(tools=ECHO_TOOLS)))
    package = {
        "registryType": "npm",
        "identifier": "tiny-server",
        "version": "1.0.0",
        "packageArguments": [{"type": "positional", "value": "serve"}],
    }
    (tmp_path / "server.json").write_text(json.dumps({"name": "acme/tiny", "packages": [package]}))
    options = registries.options(judge=True) | {
        "npm_registry": f"{registries.url}/npm".replace("//", "//me:hunter2-login@")
    }
    lines = [
        "[packages]",
        *(f"{name} = '{value}'" for name, value in options.items()),
        "env.'pkg:npm/tiny-server' = { API_KEY = 'hunter2-env' }",
    ]
    (tmp_path / "sweepmark.toml").write_text("\n".join(lines))
    monkeypatch.setenv("SWEEPMARK_JUDGE_KEY", "hunter2-key")
    scanned, store = cli("scan", "server.json", "--json"), tmp_path / "sweepmark-store"
    ((report,),) = query(store, "SELECT description FROM tools")
    assert (json.loads(report)["args"], json.loads(report)["env"]["API_KEY"]) == (["serve"], "[redacted]")
    assert registries.asked("/completions")[0].headers["Authorization"] == "Bearer hunter2-key"
    stored = [query(store, f"FROM {view}") for (view,) in query(store, "SHOW TABLES")]
    assert "hunter2" not in repr((scanned, stored, registries.asked("/completions")[0].body))
    assert not [path for path in store.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_a_registry_sweep_resumes_with_the_listing_that_it_began_with(cli, registries, tmp_path, monkeypatch):
    registries.add_server("acme/a", {"registryType": "npm", "identifier": "a", "version": "1.0.0"})

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("orchestration.steps.score_sweep", stop)
        assert cli("sweep", registries.url, *registries.flags()).code == 130
    registries.add_server("acme/b", {"registryType": "npm", "identifier": "b", "version": "1.0.0"})
    assert "resuming" in cli("sweep", registries.url, *registries.flags()).err
    assert query(tmp_path / "sweepmark-store", "SELECT target FROM scores") == [("pkg:npm/a@1.0.0",)]
    assert len(registries.asked("/servers")) == 1
    unchanged = cli("sweep", registries.url, "--since", "2999-01-01")
    assert (unchanged.code, unchanged.out.strip()) == (0, "No server has changed since 2999-01-01.")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["scan", "absent.tgz"], "There is no file"),
        (["scan", "pkg:npm/a", "--env", "TOKEN"], "NAME=VALUE"),
        (["scan", "pkg:npm/a", "--osv", "absent"], "--osv"),
        (["scan", "pkg:npm/a", "--trusted-root", "list.txt"], "--trusted-root"),
        (["scan", "pkg:npm/a", "--judge-model", "small"], "--judge-url"),
        (["scan", "pkg:npm/a", "--osv-exports", "localhost"], "http or https URL"),
        (["scan", "pkg:npm/a", "--profile", "docs"], "leave out --profile"),
        (["scan", "two.json", "--fail-under", "1"], "scan each by itself"),
        (["sweep", "list.txt", "--rubric", "site@0.7"], "one for packages"),
        (["sweep", "list.txt", "--since", "2026-01-01"], "MCP registry"),
        (["sweep", "{url}", "--since", "01/02/2026"], "year first"),
        (["sweep", "{url}/absent"], "answered 404"),
        (["sweep", "{url}/endless"], "no last page"),
    ],
)
def test_wrong_usage_is_one_sentence(cli, registries, tmp_path, arguments, remedy):
    (tmp_path / "list.txt").write_text("pkg:npm/a")
    (tmp_path / "two.json").write_text(
        json.dumps({"packages": [{"registryType": "npm", "identifier": n} for n in "ab"]})
    )
    registries.add_file("/endless/v0.1/servers", {"servers": [], "metadata": {"nextCursor": "same"}})
    result = cli(arguments[0], *registries.flags(), *(each.format(url=registries.url) for each in arguments[1:]))
    assert result.code == 2 and remedy in result.err.splitlines()[-1]


def test_the_working_folders_npmrc_steers_the_install_too(cli, registries, tmp_path, monkeypatch):
    program("bwrap"), program("npm")
    registries.add_npm(npm_tarball(dependencies={"@acme/leaf": "1"}))
    registries.add_npm(npm_tarball("@acme/leaf"))
    registries.routes["/acme/@acme/leaf"] = registries.routes.pop("/npm/@acme/leaf")
    (tmp_path / ".npmrc").write_text(f"registry={registries.url}/npm/\n@acme:registry={registries.url}/acme/\n")
    # Should the file be passed over, npm still asks only this server.
    (tmp_path / "user.npmrc").write_text(f"registry={registries.url}/nowhere/\n")
    for name in [name for name in os.environ if name.lower().startswith("npm_config_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "user.npmrc"))
    monkeypatch.setattr(settings, "_npm_config", cache(settings._npm_config.__wrapped__))
    (tmp_path / "list.txt").write_text("pkg:npm/tiny-server")
    assert cli("sweep", "list.txt", "--osv=off").code == 0
    assert query(tmp_path / "sweepmark-store", "SELECT name FROM dependencies") == [("@acme/leaf",)]
