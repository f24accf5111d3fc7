"""Our matching against osv-scanner's, offline, on the same records and packages."""

import json
import random
import shutil
import subprocess
from collections import defaultdict

import pytest
import yaml
from packageurl import PackageURL

from pipelines.package.sbom import sbom_tree
from pipelines.package.sbom_formats import listed_packages
from tests.support.harness import CORPUS, needs_corpus, program
from tests.support.osv_records import block, matched, record, tree_of, write_export

SEMANTIC = "0.0.1 0.9.0 0.10.0 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-beta 1.0.0-rc.1 1.0.0 1.0.1 1.2.0 1.10.0 2.0.0-0 2.0.0"
DEBIAN = "0.9-1 1.0~rc1-1 1.0-1~deb12u1 1.0-1 1.0-1ubuntu0.1 1.0-1+deb12u2 1.0-1+deb12u10 1.0-2 1.0+dfsg-1 1.0.1-1 1.10-1 1:0.5-1 2:0.1"
APK = "0.9-r0 1.0_alpha2-r0 1.0_pre1-r0 1.0_rc1-r0 1.0-r0 1.0-r2 1.0-r10 1.0_git20230101-r0 1.0_git20240101-r1 1.0_p1-r0 1.0.1-r0 1.1.1a-r0 1.1.1w-r1 1.10-r0"
RPM = "0.9-1.el9 1.0~rc1-1.el9 1.0-1.el9 1.0-1.el9_2 1.0-1.el9_2.1 1.0-2.el9 1.0-10.el9 1.0a-1.el9 1.0.1-1.el9 1.10-1.el9 1:0.5-1.el9"
# The purl, the name, and versions in ascending order. Names differ, since osv-scanner merges namesakes.
LADDERS = {
    "npm": ("pkg:npm/%40acme/lib", "@acme/lib", SEMANTIC),
    "crates.io": ("pkg:cargo/rslib", "rslib", SEMANTIC),
    "Go": ("pkg:golang/example.com/lib", "example.com/lib", f"0.0.0-20200101000000-abcdef123456 {SEMANTIC} 3.0.0+incompatible"),
    "PyPI": ("pkg:pypi/pylib", "pylib", "0.9 0.10 1.0.dev1 1.0a1 1.0b2 1.0b10 1.0rc1 1.0 1.0.post1 1.0.1 1.10 2026.1.1 1!0.1"),
    "NuGet": ("pkg:nuget/Acme.Lib", "Acme.Lib", "0.9.0 1.0.0-alpha 1.0.0-Beta 1.0.0-rc.2 1.0.0-rc.10 1.0.0 1.0.0.1 1.0.0.10 1.0.1 1.10.0"),
    "Maven": ("pkg:maven/com.acme/lib", "com.acme:lib", "0.9 1.0-alpha-1 1.0-beta-2 1.0-M1 1.0-rc1 1.0-SNAPSHOT 1.0 1.0-sp1 1.0.1.Final 1.2.RELEASE 1.10"),
    "RubyGems": ("pkg:gem/rblib", "rblib", "0.9 1.0.0.a 1.0.0.beta2 1.0.0.beta10 1.0.0.rc1 1.0.0 1.0.0.1 1.2 1.10"),
    "Packagist": ("pkg:composer/acme/lib", "acme/lib", "0.9.0 1.0.0-alpha1 1.0.0-beta2 1.0.0-beta10 1.0.0-RC1 1.0.0 1.0.0-p1 1.0.0-p10 v1.0.1 1.0.1.1 1.10.0"),
    "Debian:12": ("pkg:deb/debian/lib?distro=debian-12", "lib", DEBIAN),
    "Ubuntu:22.04:LTS": ("pkg:deb/ubuntu/ulib?distro=ubuntu-22.04", "ulib", DEBIAN),
    "Alpine:v3.20": ("pkg:apk/alpine/alib?distro=alpine-3.20.3", "alib", APK),
    "Wolfi": ("pkg:apk/wolfi/wlib", "wlib", APK),
    "Chainguard": ("pkg:apk/chainguard/clib", "clib", APK),
    "AlmaLinux:9": ("pkg:rpm/almalinux/lib?distro=almalinux-9.4", "lib", RPM),
    "Rocky Linux:9": ("pkg:rpm/rocky/lib?distro=rocky-9.4", "lib", RPM),
}  # fmt: skip


def exported(folder, records):
    by_ecosystem = defaultdict(list)
    for each in records:
        by_ecosystem[each["affected"][0]["package"]["ecosystem"].partition(":")[0]].append(each)
    for ecosystem, its_records in by_ecosystem.items():
        write_export(folder / "osv-scanner" / ecosystem / "all.zip", its_records)
    return folder / "osv-scanner"


def scanner_says(folder, lockfile):
    """Each finding as the package's name and version, and all the ids that were merged."""
    command = [
        program("osv-scanner"),
        "scan",
        "source",
        "--offline",
        "--all-vulns",
        "--format=json",
        f"--lockfile={lockfile}",
    ]
    ran = subprocess.run(
        command, env={"OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY": str(folder)}, capture_output=True, text=True, timeout=200
    )
    assert ran.returncode == 1, ran.stderr
    return {
        (each["package"]["name"], each["package"]["version"], frozenset(group["aliases"]))
        for result in json.loads(ran.stdout)["results"]
        for each in result["packages"]
        for group in each["groups"]
    }


def inventory(folder, packages):
    listed = [{"package": dict(zip(("ecosystem", "name", "version"), package, strict=True))} for package in packages]
    (folder / "inventory.json").write_text(json.dumps({"results": [{"packages": listed}]}))
    return f"osv-scanner:{folder / 'inventory.json'}"


def we_say(tree, export, folder):
    result = matched(tree, export, folder)
    assert result.seen["unchecked"] == []
    queries = {hit["purl"]: hit["query"] for hit in result.seen["hits"]}
    return {
        (*queries[finding.package.purl][1:], frozenset([finding.id, *finding.aliases])) for finding in result.findings
    }


def ladder_tree(*ecosystems):
    ladders = [(PackageURL.from_string(LADDERS[each][0]), LADDERS[each][2].split()) for each in ecosystems]
    return tree_of(*(purl._replace(version=version).to_string() for purl, versions in ladders for version in versions))


@pytest.mark.parametrize("ecosystem", LADDERS)
def test_versions_have_their_ecosystems_order(ecosystem, tmp_path):
    _, name, versions = LADDERS[ecosystem]
    ladder = versions.split()
    records = [
        record(f"T-{step}", block(ecosystem, name, "introduced 0", f"fixed {fix}")) for step, fix in enumerate(ladder)
    ]
    findings = matched(ladder_tree(ecosystem), exported(tmp_path, records), tmp_path).findings
    assert {(finding.package.version, finding.fixed) for finding in findings} == {
        (version, fix) for step, version in enumerate(ladder) for fix in ladder[step + 1 :]
    }


def random_records(ecosystem):
    _, name, versions = LADDERS[ecosystem]
    ladder, chance = versions.split(), random.Random(ecosystem)
    for number in range(40):
        steps = sorted(chance.sample(range(len(ladder)), chance.randint(1, 5)))
        ending = chance.choice(["fixed", "last_affected"])
        events = [f"{ending if place % 2 else 'introduced'} {ladder[step]}" for place, step in enumerate(steps)]
        events[0] = chance.choice([events[0], "introduced 0"])
        chance.shuffle(events)
        affected = block(ecosystem, name, *events, versions=chance.sample(ladder, chance.choice([0, 0, 2])))
        withdrawn = {"withdrawn": "2026-02-01T00:00:00Z"} if number % 10 == 0 else {}
        yield record(f"{ecosystem}-{number}", affected, **withdrawn)


def test_random_ranges_agree(tmp_path):
    # osv-scanner 2.2 has no order of versions for AlmaLinux and Rocky Linux.
    ecosystems = [name for name in LADDERS if not name.endswith("Linux:9")]
    export = exported(tmp_path, [each for ecosystem in ecosystems for each in random_records(ecosystem)])
    packages = [(each, LADDERS[each][1], version) for each in ecosystems for version in LADDERS[each][2].split()]
    theirs = scanner_says(tmp_path, inventory(tmp_path, packages))
    assert len(theirs) > 2000
    assert we_say(ladder_tree(*ecosystems), export, tmp_path) == theirs


def test_aliases_are_merged_alike(tmp_path):
    affected = block("Debian:12", "lib", "introduced 0", "fixed 9")
    names = {
        "A-1": {"aliases": ["CVE-1"]},
        "B-1": {"aliases": ["CVE-1"]},
        "C-1": {"aliases": ["B-1"]},
        "A-2": {"aliases": ["CVE-2"], "related": ["CVE-1"]},
        "DSA-3": {"upstream": ["CVE-3", "CVE-4"]},
        "DEBIAN-CVE-4": {"upstream": ["CVE-4"]},
        "DEBIAN-CVE-3": {"upstream": ["CVE-3"]},
    }
    export = exported(tmp_path, [record(name, affected, **others) for name, others in names.items()])
    theirs = scanner_says(tmp_path, inventory(tmp_path, [("Debian:12", "lib", "1.0")]))
    assert len(theirs) == 3
    assert we_say(tree_of("pkg:deb/debian/lib@1.0?distro=bookworm"), export, tmp_path) == theirs


@needs_corpus
def test_real_records_agree_on_every_version_that_they_name(tmp_path):
    records = [yaml.load(path.read_bytes(), yaml.CBaseLoader) for path in sorted((CORPUS / "advisories").iterdir())]
    packages = set()
    for affected in (affected for each in records for affected in each["affected"]):
        # osv-scanner gives up on a block's ranges at the first of type GIT.
        affected["ranges"].sort(key=lambda span: span["type"] == "GIT")
        bounds = [
            bound
            for span in affected["ranges"]
            if span["type"] != "GIT"
            for event in span["events"]
            for bound in event.values()
        ]
        named = {*affected["versions"], *bounds, "0.0.0.1", "2.7.1.1", "9999"} - {"0"}
        packages |= {("PyPI", affected["package"]["name"], version) for version in named}
    exported(tmp_path, records)
    theirs = scanner_says(tmp_path, inventory(tmp_path, sorted(packages)))
    tree = tree_of(*(f"pkg:pypi/{name}@{version}" for _, name, version in sorted(packages)))
    assert len(theirs) > 200
    assert we_say(tree, CORPUS / "advisories", tmp_path) == theirs


@needs_corpus
@pytest.mark.parametrize(("file", "ecosystem"), [("laravel.cdx.json", "Packagist"), ("proton-bridge.cdx.json", "Go")])
def test_real_sboms_agree(file, ecosystem, tmp_path):
    document = json.loads(shutil.copy(CORPUS / "sbom" / file, tmp_path / file).read_text())
    purls = [PackageURL.from_string(component["purl"]) for component in document["components"]]
    # osv-scanner lowers the letters of a Go purl, and so misses the records of a module that has capitals.
    names = sorted(filter(str.islower, {"/".join(filter(None, (purl.namespace, purl.name))) for purl in purls}))
    export = exported(
        tmp_path,
        [
            record(f"T-{n}", block(ecosystem, name, "introduced 0", f"fixed {n % 5}.2.0"))
            for n, name in enumerate(names)
        ],
    )
    sbom = {"signature": None, "packages": listed_packages(document)}
    tree = sbom_tree({"name": "image", "digests": ["sha256:00"], "sboms": [sbom], "unread": []}, None)
    theirs, ours = scanner_says(tmp_path, tmp_path / file), we_say(tree, export, tmp_path)
    assert 10 < len(theirs) < len(purls)
    assert {ids for *_, ids in ours} == {ids for *_, ids in theirs}
