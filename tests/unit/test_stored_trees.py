"""Trees and SBOMs are parsed from what a scan stored, whether that is the source or an older scan's graph."""

import json

from pipelines.mcp.steps import as_stored
from pipelines.package.sbom_formats import listed_packages, without_files
from pipelines.package.trees_formats import npm_observation, parse_tree


def test_a_lock_is_stored_without_addresses_and_gives_the_tree_of_an_older_scan():
    lock = {
        "node_modules/app": {"dependencies": {"lib": "^2", "gone": json.loads("[" * 450 + "]" * 450)}},
        "node_modules/lib": {"version": "2.1.0", "resolved": "https://me:hunter2@registry.test/lib.tgz"},
    }
    stored = as_stored(npm_observation("resolver", ("npm", "app", "1.0.0"), lock, "node_modules/app"))
    packages = [
        {"ecosystem": "npm", "name": "app", "version": "1.0.0", "parent": None},
        {"ecosystem": "npm", "name": "lib", "version": "2.1.0", "parent": 0},
    ]
    tree, older = (
        parse_tree(json.loads(stored)),
        parse_tree({"source": "resolver", "packages": packages, "unresolved": []}),
    )
    assert "hunter2" not in stored
    assert [each.path for each in tree.dependencies] == [("app@1.0.0", "lib@2.1.0")]
    assert (tree._replace(unresolved=()), tree.is_partial) == (older, True)


def test_an_sbom_without_its_files_lists_the_same_packages():
    def relation(kind, other):
        return {"spdxElementId": "a", "relationshipType": kind, "relatedSpdxElement": other}

    document = {
        "spdxVersion": "SPDX-2.3",
        "packages": [{"SPDXID": name, "name": name, "versionInfo": "1"} for name in "ab"],
        "files": [{"SPDXID": "some-file"}],
        "relationships": [relation("DEPENDS_ON", "b"), relation("CONTAINS", "some-file")],
    }
    kept = without_files(document)
    assert "some-file" not in json.dumps(kept)
    assert [(each["name"], each["parent"]) for each in listed_packages(kept)] == [("a", None), ("b", 0)]
