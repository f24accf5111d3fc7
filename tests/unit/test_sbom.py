"""SPDX and CycloneDX documents as trees."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.package.advisories_names import Query, queries_for
from pipelines.package.sbom import sbom_tree
from pipelines.package.sbom_formats import listed_packages
from tests.support.harness import CORPUS, needs_corpus

NEEDS = [("image", "app"), ("app", "lib"), ("lib", "deep"), ("deep", "lib")]
NAMES = ["app", "lib", "deep", "alone"]


def dependencies(document):
    sbom = {"signature": None, "packages": listed_packages(document)}
    return sbom_tree({"name": "image", "digests": ["sha256:00"], "sboms": [sbom], "unread": []}, None).dependencies


def cyclonedx(names, needs):
    return {
        "bomFormat": "CycloneDX",
        "metadata": {"component": {"bom-ref": "image", "type": "container", "name": "image"}},
        "components": [
            {"bom-ref": name, "type": "library", "name": name, "purl": f"pkg:npm/{name}@1"} for name in names
        ],
        "dependencies": [{"ref": one, "dependsOn": [other]} for one, other in needs],
    }


def spdx_package(name, purl, **others):
    return {
        "SPDXID": name,
        "name": name,
        "externalRefs": [{"referenceType": "purl", "referenceLocator": purl}],
        **others,
    }


SPDX_2 = {
    "spdxVersion": "SPDX-2.3",
    "packages": [{"SPDXID": "image", "name": "sbom"}, *(spdx_package(name, f"pkg:npm/{name}@1") for name in NAMES)],
    "relationships": [
        {"spdxElementId": "SPDXRef-DOCUMENT", "relationshipType": "DESCRIBES", "relatedSpdxElement": "image"},
        *(
            {"spdxElementId": other, "relationshipType": "DEPENDENCY_OF", "relatedSpdxElement": one}
            for one, other in NEEDS
        ),
    ],
}
SPDX_3 = {
    "@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld",
    "@graph": [
        {"type": "software_Package", "spdxId": "image", "name": "image", "software_primaryPurpose": "container"},
        *(
            {"type": "software_Package", "spdxId": name, "name": name, "software_packageUrl": f"pkg:npm/{name}@1"}
            for name in NAMES
        ),
        *(
            {"type": "Relationship", "from": one, "relationshipType": "dependsOn", "to": [other]}
            for one, other in NEEDS
        ),
    ],
}


@pytest.mark.parametrize("document", [cyclonedx(NAMES, NEEDS), SPDX_2, SPDX_3])
def test_each_format_gives_the_same_paths(document):
    assert {package.path[1:]: package.is_direct for package in dependencies(document)} == {
        ("app@1",): True,
        ("alone@1",): True,
        ("app@1", "lib@1"): False,
        ("app@1", "lib@1", "deep@1"): False,
    }


def test_packages_that_only_need_each_other_are_kept():
    assert [package.name for package in dependencies(cyclonedx(["a", "b"], [("a", "b"), ("b", "a")]))] == ["a", "b"]


def test_a_long_chain_keeps_its_paths_short():
    names = [f"p{number}" for number in range(2000)]
    last = dependencies(cyclonedx(names, pairwise(names)))[-1]
    assert (len(last.path), last.path[-2:]) == (32, ("…", "p1999@1"))


def test_only_packages_are_listed_and_one_without_a_purl_is_kept():
    components = [
        {"type": "file", "name": "/etc/passwd"},
        {"type": "operating-system", "name": "debian", "version": "12"},
        {
            "type": "application",
            "name": "app/package-lock.json",
            "components": [{"name": "nested", "purl": "pkg:npm/nested@1"}],
        },
        {"type": "library", "name": "tool", "purl": "pkg:npm/tool@1", "scope": "excluded"},
        {"type": "application", "name": "binary", "version": "2"},
        {"type": "library", "name": "odd", "purl": "no purl"},
    ]
    listed = dependencies({"bomFormat": "CycloneDX", "components": components})
    assert [(package.name, package.purl) for package in listed] == [
        ("binary", ""),
        ("odd", ""),
        ("nested", "pkg:npm/nested@1"),
    ]


def test_the_release_and_source_package_may_be_stated_outside_the_purl():
    purl = "pkg:deb/debian/zlib1g@1:1.2.13-1%2Bb1"
    stated = {"Name": "zlib", "Epoch": "1", "Version": "1.2.13", "Release": "1"}
    properties = [{"name": f"aquasecurity:trivy:Src{name}", "value": value} for name, value in stated.items()]
    components = [
        {"type": "operating-system", "name": "debian", "version": "12.5"},
        {"name": "zlib1g", "purl": purl, "properties": properties},
    ]
    packages = [
        {"name": "debian", "versionInfo": "12.5", "primaryPackagePurpose": "OPERATING-SYSTEM"},
        spdx_package("zlib1g", purl, sourceInfo="built package from: zlib 1:1.2.13-1"),
    ]
    for document in (
        {"bomFormat": "CycloneDX", "components": components},
        {"spdxVersion": "SPDX-2.3", "packages": packages},
    ):
        (package,) = dependencies(document)
        assert queries_for(package.purl) == [Query("Debian:12", "zlib", "1:1.2.13-1")]


@needs_corpus
@pytest.mark.parametrize("file", ["laravel.cdx.json", "proton-bridge.cdx.json"])
def test_every_package_of_a_real_sbom_can_be_looked_up(file):
    document = json.loads((CORPUS / "sbom" / file).read_bytes())
    packages = dependencies(document)
    assert len(packages) == len(document["components"])
    assert all(queries_for(package.purl) for package in packages)
    root = document["metadata"]["component"]["bom-ref"]
    declared = next(each["dependsOn"] for each in document["dependencies"] if each["ref"] == root)
    needed = {ref for each in document["dependencies"] for ref in each.get("dependsOn", [])}
    unneeded = [each for each in document["components"] if each["bom-ref"] not in needed]
    assert sum(package.is_direct for package in packages) == len(declared) + len(unneeded)


_MEMBERS = "components packages dependencies relationships @graph ref dependsOn bom-ref type name version purl externalRefs properties"
_JUNK = st.recursive(
    st.sampled_from(
        [
            None,
            1,
            "",
            "a",
            "\ud800",
            "operating-system",
            "pkg:deb/debian/a@1",
            "pkg:npm/%40a",
            "pkg:a/b?c",
            "pkg:/",
            "pkg:rpm/rocky/a",
        ]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_MEMBERS.split()), inner, max_size=6),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(_MEMBERS.split()), _JUNK, max_size=6))
def test_junk_never_raises_and_parents_come_first(junk):
    for document in (cyclonedx(NAMES, NEEDS), SPDX_2, SPDX_3):
        for changed in (
            document | junk,
            document | {member: [junk] for member in ("components", "packages", "@graph")},
        ):
            listed = listed_packages(changed) or []
            assert all(package["parent"] is None or package["parent"] < place for place, package in enumerate(listed))
