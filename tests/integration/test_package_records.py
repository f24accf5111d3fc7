"""A package's record, as printed, verified and compared, from two real scans of a made-up server."""

import json

import pytest

from crawler.engine.settings import NetworkSettings
from orchestration.lookup import find_scan
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import single_target
from sweepmark.cli.record_report import print_record
from tests.support.harness import program, query
from tests.support.osv_records import block, record, write_export
from tests.support.package_builders import npm_tarball, server_source
from tests.support.registries import Registries
from warehouse.records.record import fixes, make_record
from warehouse.records.verification import verify_record
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store

TARGET = "pkg:npm/notes"
READ = {"name": "read_note", "description": "Reads a note.", "inputSchema": {"type": "object"}}
DELETE = {"name": "delete_note", "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}
ADVISORIES = [
    record(
        "GHSA-deep", block("npm", "deep", "introduced 0", "fixed 2.0.0"), database_specific={"severity": "MODERATE"}
    ),
    record("MAL-2026-1", block("npm", "elsewhere", "introduced 0")),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    program("bwrap"), program("npm")
    folder = tmp_path_factory.mktemp("records")
    opened = Store.open_or_create(folder / "store")
    write_export(folder / "osv" / "all.zip", ADVISORIES)
    with Registries() as registries:
        registries.add_npm(npm_tarball("deep", repository="github:acme/deep"))
        registries.add_npm(npm_tarball("middle", dependencies={"deep": "1"}, repository="github:acme/middle"))
        network = NetworkSettings(kinds=(registries.settings(osv=str(folder / "osv")),))
        versions = {"1.0.0": ([READ, READ | {"name": "list_notes"}], {}), "2.0.0": ([READ, DELETE], {"middle": "1"})}
        for version, (tools, needs) in versions.items():
            source = server_source(tools=tools)
            registries.add_npm(
                npm_tarball("notes", version, source=source, dependencies=needs, license="MIT"), deprecated="old\x1b[2J"
            )
            run_sweep(
                opened, f"v{version[0]}", SweepRequest(single_target(TARGET), [current_rubric("package")], network)
            )
    return opened


@pytest.fixture(scope="module")
def latest(store):
    return make_record(store, find_scan(store, TARGET), current_rubric("package"))


def test_the_record_agrees_with_the_specification_and_the_views(store, latest):
    supply_chain, provenance = 30 * (8 + 8 * 0.95 + 4 + 2) / 22, 20 * 2 / 16
    shared = 18 * (4 + 2) / 12 + 14 * 0.5 + 8 * (4 * 0.5) / 10 + 6 * 4 / 8 + 4 * 0.8
    assert (latest["score"], latest["ceiling"]) == (round(supply_chain + provenance + shared, 1), 92.5)
    assert query(store.root, "SELECT score, ceiling, fingerprint FROM latest_scores") == [
        (latest["score"], 92.5, latest["fingerprint"])
    ]
    assert {(c["id"], c["points"], c["gapOwner"], c["reason"]) for c in latest["checks"]} == set(
        query(store.root, "SELECT check_id, points, gap_owner, reason FROM outcomes WHERE sweep = 'v2'")
    )
    assert (latest["purl"], [tool["name"] for tool in latest["tools"]]) == (
        f"{TARGET}@2.0.0",
        ["read_note", DELETE["name"]],
    )


def test_the_report_has_fixes_by_gain_paths_gaps_and_tools(latest, capsys):
    assert [(each["id"], each["gain"]) for each in fixes(latest)[:3]] == [
        *(("build-provenance", 10), ("surface-stability", 7), ("source-repository", 5))
    ]
    print_record(None, latest, None, "text", everything=False)
    out = capsys.readouterr().out
    assert "GHSA-deep (medium, fixed in 2.0.0): deep 1.0.0, by " in out
    assert "-7.5  instruction-clarity, manipulation (the scanner's gap)" in out
    assert "list_notes (removed)" in out
    assert ("old\\x1b[2J" in out, "\x1b" in out) == (True, False)


def test_mending_a_cap_gains_what_it_took():
    checks = [
        {"id": "license", "status": "fail", "fix": "Add one.", "worth": 20, "points": 0},
        {"id": "malware", "status": "fail", "fix": "Remove it.", "worth": 10, "points": 0},
        {"id": "tool-schemas", "status": "pass", "fix": None, "worth": 70, "points": 1},
    ]
    capped = fixes({"score": 0, "cappedBy": "malware", "checks": checks})
    assert [(each["id"], each["gain"]) for each in capped] == [("malware", 80), ("license", 20)]


def without_license(checks):
    return [each | {"counted": each["id"] != "license"} for each in checks]


@pytest.mark.parametrize(
    ("changes", "fields"),
    [
        ({}, []),
        ({"score": 80.0, "grade": "high"}, ["score", "grade"]),
        ({"ceiling": 70.0}, ["ceiling"]),
        ({"purl": f"{TARGET}@3.0.0"}, ["fingerprint"]),
        ({"checks": without_license}, ["fingerprint", "license", "score", "confidence", "dimensions"]),
    ],
)
def test_verify_names_what_was_changed(latest, changes, fields):
    changed = latest | {key: value(latest[key]) if callable(value) else value for key, value in changes.items()}
    verified = verify_record(json.dumps(changed).encode(), "record.json")
    assert (verified.result, [each.field for each in verified.disagreements]) == (
        "tampered" if fields else "intact",
        fields,
    )


def test_a_diff_tells_the_package_from_our_coverage(store, cli):
    diff = json.loads(cli("diff", "v1", "v2", "--json", "--store", store.root).out)
    causes = {each["id"]: each["cause"] for each in diff["checks"]}
    assert (causes["known-cves"], causes["surface-stability"]) == ("package", "coverage")
    refused = cli("diff", "v1:site@0.7", "v2", "--store", store.root)
    assert (refused.code, "such as package@1.1" in refused.err) == (2, True)


def test_the_rubric_commands_take_every_kind(cli):
    assert cli("rubric", "list").out.count("current") == 3
    rows = [line.split() for line in cli("rubric", "check", "package@1.0").out.splitlines()[-20:]]
    assert sum(float(row[3]) for row in rows) == pytest.approx(100, abs=0.05)
    assert "high from 80, medium from 60" in cli("rubric", "show", "package@1.0").out
