"""An MCP registry with a package of each ecosystem, swept twice, and then read with every registry stopped."""

import hashlib
import json
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest

from orchestration.lookup import find_scan
from sweepmark.cli import run
from tests.support.doc_pages import blocks
from tests.support.harness import program, query
from tests.support.oci_registry import OciRegistry
from tests.support.osv_records import block, record, write_export
from tests.support.package_builders import TOOLS, mcpb_bundle, npm_tarball, nuget_tool, server_source, wheel, wheel_name
from tests.support.registries import Registries
from tests.support.sigstore_instance import CYCLONEDX, SigstoreInstance, as_pep_740, statement
from warehouse.store.store import Store

REPOSITORY = "https://github.com/acme/tiny"
ECOSYSTEMS = ["mcpb", "npm", "nuget", "oci", "pypi"]
LONG_AGO = "2020-01-01T00:00:00Z"
MODERN = {"revision": "2026-07-28"}


def _advisories(path, number, vulnerable, malicious):
    """Each is a list of ecosystem and name."""
    fixable = (block(*each, "introduced 0", "fixed 9.0.0") for each in vulnerable)
    advisory = record(f"GHSA-{number}", *fixable, database_specific={"severity": "MODERATE"})
    write_export(path, [advisory, record(f"MAL-{number}", *(block(*each, "introduced 0") for each in malicious))])


def _publish_npm(registries, sigstore, version, tools):
    about = {
        "repository": REPOSITORY,
        "license": "MIT",
        "devDependencies": {"absent": "1"},
    }
    tarball = npm_tarball("tiny", version, source=server_source(tools=tools, **MODERN), **about)
    bundle = sigstore.sign(statement(f"sha512:{hashlib.sha512(tarball).hexdigest()}"), REPOSITORY)
    url = registries.add_file(f"/npm/-/npm/v1/attestations/tiny@{version}", {"attestations": [{"bundle": bundle}]})
    # Only the registry names the dependency, and a user's npm goes by that.
    registries.add_npm(tarball, dependencies={"middle": "^1"})["dist"]["attestations"] = {"url": url}
    registries.add_server(
        "acme/npm", {"registryType": "npm", "identifier": "tiny", "version": version}, version=version
    )


def _publish_others(registries, oci, sigstore):
    headers = ["License-Expression: MIT", f"Project-URL: Source, {REPOSITORY}"]
    content = wheel("tiny", source=server_source("python", **MODERN), headers=headers)
    signed = sigstore.sign(statement(f"sha256:{hashlib.sha256(content).hexdigest()}"), REPOSITORY)
    provenance = as_pep_740(signed)
    registries.add_pypi(wheel_name("tiny"), content, provenance=registries.add_file("/integrity/tiny", provenance))
    nuspec = f'<license type="expression">MIT</license><repository url="{REPOSITORY}"/>'
    registries.add_nuget(nuget_tool("Acme.Tiny", nuspec=nuspec, **MODERN))
    image = oci.push_server("acme/tiny", tools=TOOLS, repository=REPOSITORY)
    sbom = {
        "bomFormat": "CycloneDX",
        "components": [{"name": "leaf", "version": "1.0.0", "purl": "pkg:npm/leaf@1.0.0"}],
    }
    claims = (statement(image["digest"]), statement(image["digest"], CYCLONEDX, sbom))
    oci.attach("acme/tiny", image, *(sigstore.sign(each, REPOSITORY) for each in claims))
    shipped = {"node_modules/leaf/package.json": {"name": "leaf", "version": "1.0.0"}}
    bundle = mcpb_bundle(source=server_source(**MODERN), files=shipped, license="MIT")
    url = registries.add_file("/acme/tiny/releases/download/v1/tiny.mcpb", bundle)
    for ecosystem, package in {
        "pypi": {"identifier": "tiny", "version": "1.0.0"},
        "nuget": {"identifier": "Acme.Tiny", "version": "1.0.0"},
        "oci": {"identifier": f"{oci.host}/acme/tiny:1.0.0"},
        "mcpb": {"identifier": url, "fileSha256": hashlib.sha256(bundle).hexdigest()},
    }.items():
        registries.add_server(
            f"acme/{ecosystem}",
            {"registryType": ecosystem, **package},
            updated=LONG_AGO,
            repository={"url": REPOSITORY},
        )


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    for name in ("bwrap", "npm", "dotnet"):
        program(name)
    folder = tmp_path_factory.mktemp("packages")
    store, osv, sigstore = folder / "store", folder / "osv", SigstoreInstance(folder)
    unrelated = [(ecosystem, "unrelated") for ecosystem in ("npm", "PyPI", "NuGet")]
    _advisories(osv / "all.zip", 1, unrelated, unrelated)
    with Registries() as registries, OciRegistry(folder / "oci") as oci:
        registries.add_repository("acme/tiny", "SECURITY.md")
        registries.add_npm(npm_tarball("leaf", repository="acme/leaf"))
        registries.add_npm(npm_tarball("middle", repository="acme/middle", dependencies={"leaf": "^1"}))
        _publish_npm(registries, sigstore, "1.0.0", TOOLS)
        _publish_others(registries, oci, sigstore)
        gone = {"registryType": "npm", "identifier": "gone", "version": "1.0.0"}
        registries.add_server("acme/deleted", gone, status="deleted")
        registries.add_server("acme/earlier", gone, latest=False)
        registries.add_server("acme/remote", remotes=[{"type": "sse", "url": registries.url}])
        flags = registries.flags(True, osv=osv, oci_registry=oci.url, trusted_root=sigstore.trusted_root, store=store)

        def sweep(name, *more):
            registries.visits.clear()
            assert run(["sweep", registries.url, "--name", name, "--allow-net=127.0.0.1/32", *flags, *more]) == 0
            return [visit.path for visit in registries.visits]

        # The second sweep also holds the registry's endpoint, so that replays and rematches meet a mix of kinds.
        asked = {"first": sweep("first", "--kind=package"), "second": sweep("second")}
        registries.servers.pop(0)
        _publish_npm(registries, sigstore, "2.0.0", [TOOLS[0] | {"name": "sum"}])
        sweep("changes", "--since", "2021-01-01", "--kind=package")
    return SimpleNamespace(store=store, osv=osv, asked=asked)


def _scores(store, sweep):
    return dict(query(store, "SELECT ecosystem, score FROM scores WHERE sweep = ?", sweep))


def _lost(store, sweep, ecosystem):
    sql = """SELECT check_id, coalesce(gap_owner, status) FROM outcomes JOIN checks USING (rubric, check_id)
        WHERE sweep = ? AND ecosystem = ? AND points < 1 AND weight > 0"""
    return dict(query(store, sql, sweep, ecosystem))


def test_a_registry_sweep_captures_all_five_ecosystems(swept):
    sql = "SELECT ecosystem, labels['server'], name FROM scans LEFT JOIN tools USING (scan_id) WHERE scans.sweep = 'first'"
    assert sorted(query(swept.store, sql)) == [(each, f"acme/{each}", "add") for each in ECOSYSTEMS]
    pages = query(
        swept.store,
        "SELECT body FROM requests JOIN bodies USING (part_id, body_sha256) WHERE probe = 'listing' AND requests.sweep = 'first'",
    )
    assert sum(len(json.loads(body)["servers"]) for (body,) in pages) == 6


def test_each_ecosystem_reaches_its_ceiling(swept):
    assert {each: _lost(swept.store, "second", each) for each in ECOSYSTEMS} == {
        "npm": {},
        "pypi": {},
        "nuget": {"build-provenance": "ecosystem"},
        "mcpb": {"malware": "ecosystem", "build-provenance": "ecosystem"},
        "oci": {"malware": "ecosystem", "dependency-health": "ecosystem", "protocol-revision": "warn"},
    }
    assert _scores(swept.store, "second").items() >= {"npm": 100, "pypi": 100, "nuget": 90, "mcpb": 79.1}.items()
    assert (_scores(swept.store, "first")["npm"], _lost(swept.store, "first", "npm")) == (
        86,
        {"surface-stability": "history"},
    )


def test_the_production_tree_is_stored_with_paths(swept):
    sql = "SELECT name, direct, path, deprecated, has_repository FROM dependencies WHERE scan_id = 'first:1:1'"
    assert query(swept.store, sql) == [
        ("middle", True, ["tiny@1.0.0", "middle@1.0.0"], False, True),
        ("leaf", False, ["tiny@1.0.0", "middle@1.0.0", "leaf@1.0.0"], False, True),
    ]


def test_nothing_unchanged_is_downloaded_or_judged_again(swept):
    endings = (".tgz", ".whl", ".nupkg", ".mcpb", "/completions")
    assert all(any(path.endswith(ending) for path in swept.asked["first"]) for ending in endings)
    assert [path for path in swept.asked["second"] if path.endswith(endings)] == []
    blobs = dict(
        query(
            swept.store,
            "SELECT sweep, count(*) FROM requests WHERE url LIKE '%/blobs/%' AND body_sha256 IS NULL GROUP BY 1",
        )
    )
    assert blobs.keys() == {"first"}


def test_since_takes_the_changes_and_stability_is_against_the_earliest_capture(swept):
    sql = """SELECT target, stability_baseline_version, stability_breaks, stability_baseline_at = (SELECT scanned_at FROM scans WHERE scan_id = 'first:1:1')
        FROM scans JOIN package_facts USING (scan_id) WHERE scans.sweep = 'changes'"""
    assert query(swept.store, sql) == [("pkg:npm/tiny@2.0.0", "1.0.0", [{"tool": "add", "change": "removed"}], True)]
    assert _scores(swept.store, "changes") == {"npm": 86}


@pytest.fixture
def store(swept, tmp_path):
    return shutil.copytree(swept.store, tmp_path / "sweepmark-store", ignore=shutil.ignore_patterns("cache"))


def test_replay_and_reextraction_give_the_same_without_registries_or_cache(store, cli):
    def everything():
        return [
            query(store, f"FROM {view} ORDER BY ALL")
            for view in ("scores", "outcomes", "package_facts", "tools", "dependencies", "advisories")
        ]

    before = everything()
    assert cli("rescore", "--rubric", "package@1.1", "--reextract").code == 0
    assert everything() == before and len(before[0]) == 12


def test_show_finds_a_version_and_its_record_verifies(store, cli, tmp_path):
    shown = {
        each: cli("show", each, "--json").out for each in ("pkg:npm/tiny", "pkg:npm/tiny@1.0.0", "pkg:nuget/ACME.tiny")
    }
    assert [json.loads(each)["score"] for each in shown.values()] == [86, 100, 90]
    (tmp_path / "record.json").write_text(shown["pkg:npm/tiny"])
    assert (cli("verify", "record.json").code, cli("show", "pkg:npm/tiny@3.0.0").code) == (0, 2)


def test_newer_advisories_are_a_new_sweep_of_the_stored_trees(swept, store, cli, tmp_path):
    osv = shutil.copytree(swept.osv, tmp_path / "osv")
    _advisories(osv / "new.zip", 2, [("npm", "leaf")], [("PyPI", "tiny")])
    before = _scores(store, "second")
    assert cli("rematch", "second", "--osv", osv, "--name", "later").code == 0
    after = _scores(store, "later")
    # A medium advisory costs 0.1 of 10.9 points, or half of that where it is transitive.
    assert (after["npm"], after["pypi"], after["nuget"]) == (99.5, 0, 90)
    assert after["oci"] == pytest.approx(before["oci"] - 1.09, abs=0.1)
    assert _scores(store, "second") == before
    assert query(store, "SELECT path FROM advisories WHERE scan_id = 'later:1:1'") == [
        (["tiny@1.0.0", "middle@1.0.0", "leaf@1.0.0"],)
    ]
    for page, path in (("packages.md", ["tiny@1.0.0", "middle@1.0.0", "leaf@1.0.0"]), ("supply-chain.md", "tiny@1.0.0 > middle@1.0.0 > leaf@1.0.0")):  # fmt: skip
        (documented,) = blocks(page, "sql")
        assert [(row[1], row[2], row[-1]) for row in query(store, documented) if "npm" in row[0]] == [("GHSA-2", "medium", path)]  # fmt: skip
    captured = "SELECT observed_at FROM package_observations WHERE name = 'capture' AND sweep = ? ORDER BY 1"
    assert query(store, captured, "later") == query(store, captured, "second")
    assert query(store, "FROM requests WHERE sweep = 'later'") == []
    assert "known-cves" in cli("diff", "second", "later").out

    # A rematch outranks its source and earlier rematches, whatever its name, but never a newer scan.
    assert cli("rematch", "second", "--osv", swept.osv, "--name", "again").code == 0
    found = [find_scan(Store(store), each)["sweep"] for each in ("pkg:npm/tiny@1.0.0", "pkg:npm/tiny")]
    assert found == ["again", "changes"]
    sql = """SELECT scanned_at, observed_at FROM scans JOIN package_observations USING (scan_id)
        WHERE name = 'advisories' AND scan_id IN ('second:1:1', 'again:1:1') ORDER BY 1"""
    (scanned, _), (rematched, matched_at) = query(store, sql)
    assert rematched - scanned < timedelta(milliseconds=1) < matched_at - scanned
