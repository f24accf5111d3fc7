"""Advisories and malware from files of OSV records."""

import json
import zipfile
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.package import osv, osv_files
from crawler.package.osv import check_osv
from pipelines.observations import GapError
from pipelines.package.advisories import advisory_rows
from pipelines.package.advisories_names import Query, queries_for
from pipelines.package.advisories_ranges import Unordered, affects, first_fix
from pipelines.package.advisories_records import rating, trimmed
from pipelines.package.trees import graph, read_tree, tree_observation
from tests.support.osv_records import APP, MALWARE, OLD_LIB, block, matched, record, tree_of, write_export
from tests.support.package_rows import facts_from, scored
from warehouse.errors import UsageError
from warehouse.package.tables import ADVISORIES

CRITICAL_3 = {"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}


@pytest.fixture
def match(tmp_path):
    return lambda tree, *records: matched(tree, write_export(tmp_path / "osv" / "all.zip", records).parent, tmp_path)


def test_a_finding_names_its_package_path_and_fix(match):
    needs = {"app": ["mid"], "mid": ["lib"], "lib": []}
    tree = read_tree(tree_observation("resolver", graph("app", lambda name: ("npm", name, "1.0.0"), needs.get)))
    own = record("GHSA-app", block("npm", "app", "introduced 0"))
    result = match(tree, own, OLD_LIB | {"severity": [CRITICAL_3], "summary": "Bad", "aliases": ["CVE-1"]})
    assert result.facts["found"] == [
        {"id": "GHSA-lib", "package": "lib", "version": "1.0.0", "severity": "critical", "fixed": "1.2.0", "is_direct": False, "path": ["app@1.0.0", "mid@1.0.0", "lib@1.0.0"]},
        {"id": "GHSA-app", "package": "app", "version": "1.0.0", "severity": None, "fixed": None, "is_direct": True, "path": ["app@1.0.0"]},
    ]  # fmt: skip
    row = advisory_rows(result.findings, graded=True)[1]
    assert (row["cvss"], row["aliases"], row["summary"]) == (9.8, ["CVE-1"], "Bad")
    assert {*row, "scan_id", "sweep", "part_id"} == set(ADVISORIES.schema.names)


def test_an_advisory_on_two_packages_is_two_rows_and_counts_once(match):
    both = record("GHSA-1", block("npm", "app", "introduced 0"), block("npm", "lib", "introduced 0", "fixed 2.0.0"))
    result = match(APP, both)
    assert result.ids == ["GHSA-1", "GHSA-1"]
    assert [(found["package"], found["fixed"]) for found in result.facts["found"]] == [("lib", "2.0.0")]


@pytest.mark.parametrize(
    ("direct", "transitive", "heaviest"),
    [("LOW", "CRITICAL", "lib"), (None, "HIGH", "lib"), (None, "LOW", "app"), ("HIGH", "HIGH", "app")],
)
def test_an_advisory_counts_where_it_costs_most(match, direct, transitive, heaviest):
    needs = {"app": ["mid"], "mid": ["lib"], "lib": []}
    tree = read_tree(tree_observation("resolver", graph("app", lambda name: ("npm", name, "1.0.0"), needs.get)))
    records = [
        record(f"A-{name}", block("npm", name, "introduced 0", "fixed 2.0.0"), aliases=["CVE-1"], database_specific={"severity": severity})
        for name, severity in (("app", direct), ("lib", transitive))
    ]  # fmt: skip
    assert [found["package"] for found in match(tree, *records).facts["found"]] == [heaviest]


@pytest.mark.parametrize(("events", "fix"), [([], "1.2.0"), (["fixed 1.3.0"], "1.3.0")])
def test_an_alias_may_put_a_fix_later_but_not_take_it_away(match, events, fix):
    other = record("A-1", block("npm", "lib", "introduced 0", *events), aliases=["GHSA-lib"])
    assert [finding.fixed for finding in match(APP, other, OLD_LIB).findings] == [fix]


def test_merged_records_share_their_severity_and_fix(match):
    unfixed = record("A-1", block("npm", "lib", versions=["1.0.0"]), aliases=["CVE-1"], severity=[CRITICAL_3])
    (finding,) = match(APP, unfixed, OLD_LIB | {"aliases": ["CVE-1"]}).findings
    assert (finding.id, finding.aliases, finding.severity, finding.fixed) == (
        "A-1",
        ["CVE-1", "GHSA-lib"],
        "critical",
        "1.2.0",
    )


@pytest.mark.parametrize(
    ("ranges", "fix"),
    [
        (["introduced 0, last_affected 1.0.0"], None),
        (["introduced 0, last_affected 1.1.0", "introduced 2.0.0, fixed 2.0.1"], "2.0.1"),
        (["introduced 0, fixed 0.5.0, introduced 0.9.0"], None),
        (["introduced 0, fixed 1.1.0, introduced 1.1.0, fixed 1.3.0"], "1.3.0"),
        (["introduced 0, fixed 1.1.0, introduced 2.0.0, fixed 2.1.0"], "1.1.0"),
        (["introduced 1.0.0, last_affected 1.0.0"], None),
        (["introduced 0, limit 1.0.1"], None),
    ],
)
def test_a_fix_is_a_later_version_that_is_not_affected(match, ranges, fix):
    (finding,) = match(APP, record("A-1", *(block("npm", "lib", *each.split(", ")) for each in ranges))).findings
    assert finding.fixed == fix


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"severity": [{"type": "CVSS_V2", "score": "AV:N/AC:L/Au:N/C:C/I:C/A:C"}]}, ("high", 10.0)),
        ({"severity": [{"type": "CVSS_V3", "score": "CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"}]}, ("medium", 6.1)),
        ({"severity": [{"type": "CVSS_V4", "score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"}]}, ("critical", 9.3)),
        ({"affected": [block("npm", "lib") | {"severity": [CRITICAL_3]}]}, ("critical", 9.8)),
        ({"severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/junk"}], "database_specific": {"severity": "MODERATE"}}, ("medium", None)),
        ({"severity": [{"type": "Ubuntu", "score": "negligible"}]}, ("low", None)),
        ({"severity": "high"}, (None, None)),
    ],
)  # fmt: skip
def test_severity(members, expected):
    assert rating([trimmed(record("A-1") | members)]) == expected


def test_malware_is_apart_from_advisories_even_under_an_alias(match):
    tree = tree_of("pkg:npm/app@1.0.0", "pkg:npm/evil@0.0.0-any")
    result = match(tree, MALWARE, record("GHSA-evil", *MALWARE["affected"], aliases=["MAL-2026-1"]))
    assert [(found["id"], found["package"]) for found in result.malware] == [("MAL-2026-1", "evil")]
    assert result.facts["found"] == []


def test_without_a_version_only_malware_that_goes_on_is_found(match):
    once = record("MAL-2026-2", block("npm", "lib", versions=["1.0.0"]))
    assert match(tree_of("pkg:npm/evil"), MALWARE, once, OLD_LIB).ids == ["MAL-2026-1"]
    hijacked = match(tree_of("pkg:npm/lib"), MALWARE, once, OLD_LIB)
    assert (hijacked.ids, hijacked.facts["unchecked"]) == ([], 1)


def test_a_source_without_data_for_the_ecosystem_proves_nothing(match, tmp_path):
    python = [record(name, block("PyPI", "other", "introduced 0")) for name in ("PYSEC-1", "MAL-1")]

    def coverage(seen):
        return seen.get("gap"), seen["has_malware_list"]

    assert coverage(matched(APP, "off", tmp_path).seen) == ("no_advisories", False)
    assert coverage(match(APP, *python).seen) == ("no_advisories", False)
    assert coverage(match(APP, OLD_LIB, *python).seen) == (None, False)
    assert coverage(match(APP, MALWARE).seen) == ("no_advisories", True)
    assert coverage(match(APP, MALWARE, OLD_LIB).seen) == (None, True)


def test_what_cannot_be_looked_up_is_unchecked(match):
    tree = tree_of(
        "pkg:oci/image@1", "pkg:npm/lib@1.2.3.4.x", "pkg:generic/node@20", "pkg:gem/rake@1", "pkg:npm/fine@1.0.0"
    )
    assert match(tree, OLD_LIB).seen["unchecked"] == ["lib@1.2.3.4.x", "node@20", "rake@1"]


@pytest.mark.parametrize(
    ("records", "points"),
    [
        pytest.param([OLD_LIB, record("MAL-2", block("npm", "lib", "introduced 0", "fixed x"))], 0.5, id="unordered"),
        pytest.param([record("A-1", block("npm", "lib", "introduced 0", "fixed x"))], 1, id="only an advisory is"),
        pytest.param([], 1, id="a list of malware alone"),
    ],
)
def test_malware_passes_in_full_only_if_its_list_answered_for_every_package(match, records, points):
    tree = tree_observation("resolver", graph("app", lambda name: ("npm", name, "1.0.0"), lambda _: ["lib"]))
    seen = match(APP, MALWARE, *records).seen
    (row,) = scored(facts_from("tree", "malware", tree=tree, advisories=seen))
    assert "lib@1.0.0" in seen["unchecked"]
    assert row["outcomes"]["malware"].points == points


def test_past_the_limit_on_hits_packages_are_unchecked(match, monkeypatch):
    monkeypatch.setattr(osv, "MAX_HITS", 2)
    result = match(tree_of(*(f"pkg:npm/lib@1.0.{patch}" for patch in range(3))), OLD_LIB)
    assert (len(result.ids), result.seen["unchecked"]) == (2, ["lib@1.0.2"])


def test_a_record_holds_for_its_own_release_or_without_one_for_all(match):
    records = [record(name, block(name, "lib", "introduced 0")) for name in ("Debian", "Debian:11", "Debian:12")]
    assert match(tree_of("pkg:deb/debian/lib@1?distro=debian-12"), *records).ids == ["Debian", "Debian:12"]


def test_names_and_versions_match_in_any_spelling_of_their_registry(match):
    records = [
        record("A-1", block("PyPI", "Zope.Interface", versions=["1.0"])),
        record("A-2", block("nuget", "Acme.Lib", versions=["1.0.0-RC"])),
        record("A-3", block("Go", "github.com/BurntSushi/toml", "introduced 0")),
        record("A-4", block("npm", "LIB", "introduced 0")),
    ]
    purls = [
        "pypi/zope-interface@1.0.0",
        "nuget/acme.lib@1.0.0-rc",
        "golang/github.com/burntsushi/toml@v1.0.0",
        "npm/lib@1.0.0",
    ]
    assert match(tree_of(*(f"pkg:{purl}" for purl in purls)), *records).ids == ["A-1", "A-2", "A-3"]


@pytest.mark.parametrize(
    ("purl", "expected"),
    [
        ("deb/debian/libc6@2.36-9%2Bb1?distro=debian-12.5&upstream=glibc%402.36-9", [("Debian:12", "glibc", "2.36-9")]),
        ("deb/debian/zlib@1.2-1?os_name=debian&os_version=13&epoch=1", [("Debian:13", "zlib", "1:1.2-1")]),
        ("deb/ubuntu/bash@5.2?distro=noble", [("Ubuntu:24.04:LTS", "bash", "5.2")]),
        ("deb/ubuntu/bash@5.2?distro=ubuntu-24.10", []),
        ("deb/ubuntu/bash@5.2?distro=ubuntu-28.04", [("Ubuntu:28.04:LTS", "bash", "5.2")]),
        ("apk/alpine/musl@1-r0?distro=3.25.0", [("Alpine:v3.25", "musl", "1-r0")]),
        ("apk/alpine/musl@1-r0?distro=3.9.0", []),
        ("deb/debian/bash@5.2", []),
        ("apk/alpine/libssl3@3.1.4-r5?distro=3.19.1&upstream=openssl", [("Alpine:v3.19", "openssl", "3.1.4-r5")]),
        ("apk/alpine/musl@1.2.5-r0?distro=alpine-3.21.0_alpha20240807", []),
        ("rpm/rocky/gpg-libs@1-2.el9?distro=rocky-9.4&epoch=1&upstream=gnu-pg-1-2.el9.src.rpm", [("Rocky Linux:9", name, "1:1-2.el9") for name in ("gnu-pg", "gpg-libs")]),
        ("rpm/alma/bash@5-1?distro=alma-8.10", [("AlmaLinux:8", "bash", "5-1")]),
        ("rpm/redhat/bash@5-1?distro=rhel-9.4", []),
        ("golang/stdlib@go1.22.3", [("Go", "stdlib", "1.22.3")]),
        ("golang/example.com/app@(devel)", []),
    ],
)  # fmt: skip
def test_system_packages_are_asked_for_by_source_and_covered_release(purl, expected):
    assert queries_for(f"pkg:{purl}") == [Query(*each) for each in expected]


def test_records_are_read_however_they_were_saved(tmp_path):
    def numbered(number):
        return record(f"A-{number}", block("npm", "lib", "introduced 0", "fixed 1.10"))

    folder = tmp_path / "osv"
    write_export(folder / "npm" / "ALL.ZIP", [numbered(1)])
    files = {
        "bom.json": json.dumps(numbered(2), indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
        "wide.JSON": json.dumps(numbered(3)).encode("utf-16"),
        "bare.yml": yaml.dump(numbered(4) | {"withdrawn": None}).replace("'", "").encode("utf-8-sig"),
        "list.json": json.dumps([numbered(5)]).encode(),
        "answer.json": json.dumps({"vulns": [numbered(6)]}).encode(),
        "package.json": b'{"name": "no record"}',
        "._bom.json": b"\0\5\26\7",
        "README.md": b"# Records",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    findings = matched(APP, folder, tmp_path).findings
    assert [(finding.id, finding.fixed) for finding in findings] == [(f"A-{n}", "1.10") for n in range(1, 7)]
    assert matched(APP, folder / "list.json", tmp_path).ids == ["A-5"]


@pytest.mark.parametrize("name", ["a.zip", "z.zip"])
def test_the_latest_copy_of_a_record_holds(tmp_path, name):
    write_export(tmp_path / "osv" / "m.zip", [OLD_LIB])
    assert matched(APP, tmp_path / "osv", tmp_path).ids == ["GHSA-lib"]
    write_export(tmp_path / "osv" / name, [OLD_LIB | dict.fromkeys(("modified", "withdrawn"), "2026-02-01T00:00:00Z")])
    assert matched(APP, tmp_path / "osv", tmp_path).ids == []


def test_a_damaged_index_is_named(tmp_path):
    export = write_export(tmp_path / "all.zip", [OLD_LIB])
    check_osv(str(export), tmp_path / "cache")
    next(tmp_path.rglob("*.sqlite")).write_bytes(b"damaged" * 100)
    with pytest.raises(UsageError, match="index of --osv failed"):
        check_osv(str(export), tmp_path / "cache")


def test_unchanged_files_are_not_read_again(tmp_path, monkeypatch):
    export = write_export(tmp_path / "all.zip", [OLD_LIB])
    check_osv(str(export), tmp_path / "cache")
    monkeypatch.delattr(zipfile, "ZipFile")
    assert matched(APP, export, tmp_path).ids == ["GHSA-lib"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", b'{"id": "A-1", "affec', "not JSON"),
        ("deep.json", b"[" * 100_000, "not JSON"),
        ("shape.json", b'{"id": "A-1", "affected": "lib"}', "no list of objects"),
        ("nameless.json", b'{"affected": []}', "no id"),
        ("cut.yaml", b"id: [", "not YAML"),
        ("deep.yaml", b"[" * 200 + b"]" * 200, "nested too deeply"),
        ("laughs.yaml", b"a: &a [1]\naffected: [*a, *a]", "aliases"),
        ("cut.zip", b"PK\3\4", "no whole zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named_before_the_sweep(tmp_path, name, content, cause):
    (write_export(tmp_path / "osv" / "all.zip", [OLD_LIB]).parent / name).write_bytes(content)
    with pytest.raises(UsageError, match=f"{name} cannot be read .*{cause}"):
        check_osv(str(tmp_path / "osv"), tmp_path / "cache")
    with pytest.raises(GapError, match="osv_unavailable"):
        matched(APP, tmp_path / "osv", tmp_path)


def test_a_huge_record_and_an_empty_folder_are_refused(tmp_path):
    export = write_export(tmp_path / "all.zip", [record("A-1", details=" " * osv_files.MAX_RECORD_BYTES)])
    with pytest.raises(UsageError, match=r"A-1\.json .* over 32 MiB"):
        check_osv(str(export), tmp_path / "cache")
    (tmp_path / "empty").mkdir()
    with pytest.raises(UsageError, match="holds no OSV record"):
        check_osv(str(tmp_path / "empty"), tmp_path / "cache")


_VERSIONS = st.text("0129.-+~:_!avp", max_size=8)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(["npm", "PyPI", "NuGet", "Maven", "RubyGems", "Packagist", "Debian:12", "Wolfi", "AlmaLinux:9"]),
    st.lists(
        st.dictionaries(st.sampled_from(["introduced", "fixed", "last_affected", "limit"]), _VERSIONS, max_size=1)
    ),
    _VERSIONS,
)
def test_any_range_gives_an_answer_and_a_fix_is_never_affected(ecosystem, events, version):
    raw = block(ecosystem, "lib") | {"ranges": [{"type": "ECOSYSTEM", "events": events}]}
    (affected,) = trimmed(record("A-1", raw))["affected"]
    with suppress(Unordered):
        affects(affected, version)
    fix = first_fix([affected], version)
    assert fix is None or (fix != version and not affects(affected, fix))
