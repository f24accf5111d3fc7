"""Package targets, the lists that hold them, and what packages say of themselves."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.lists.naming import name_target
from pipelines.lists.server_lists import server_rows
from pipelines.lists.target_lists import read_target_list
from pipelines.package.manifests import describe, is_spdx, parse_manifest
from pipelines.package.repositories import repository_url
from pipelines.package.simple_index import files_to_read, read_project
from pipelines.package.targets import parse_package
from pipelines.package.trees import read_tree, tree_observation
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError

HEX = "ab" * 32


@pytest.mark.parametrize(
    ("spellings", "target_id"),
    [
        (
            ["pkg:npm/@acme/tool@1.0.0", "pkg:npm/%40acme/tool@1.0.0", " PKG:NPM/@acme/tool@1.0.0"],
            "pkg:npm/%40acme/tool@1.0.0",
        ),
        (["pkg:npm/@acme/tool", "pkg:npm/@acme/tool@latest", "pkg://npm/%40acme/tool"], "pkg:npm/%40acme/tool"),
        (["pkg:npm/JSONStream"], "pkg:npm/JSONStream"),
        (
            ["pkg:pypi/Mcp_Server.Time@1.0", "pkg:pypi/mcp-server-time@1.0?file_name=x.whl"],
            "pkg:pypi/mcp-server-time@1.0",
        ),
        (["pkg:nuget/Acme.Tool", "pkg:nuget/acme.tool"], "pkg:nuget/acme.tool"),
        (
            ["pkg:oci/redis", "pkg:oci/redis?repository_url=docker.io"],
            "pkg:oci/redis?repository_url=docker.io/library/redis",
        ),
        (
            ["pkg:oci/x?repository_url=ghcr.io/acme/x&tag=2", "pkg:oci/x?tag=2&repository_url=ghcr.io/acme"],
            "pkg:oci/x?repository_url=ghcr.io/acme/x&tag=2",
        ),
        (
            ["https://Example.com/a.mcpb", f"https://me:secret@example.com/a.mcpb#sha256={HEX}"],
            "https://example.com/a.mcpb",
        ),
    ],
)
def test_spellings_of_a_package_are_one_target(spellings, target_id):
    for naming in map(name_target, spellings):
        assert (naming.kind, naming.target_id) == ("package", target_id)
        assert "secret" not in naming.target


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pkg:gem/x", "not an npm, PyPI, NuGet, OCI or Cargo"),
        ("pkg:npm", "not a valid purl"),
        ("pkg:npm/--global", "no valid package name"),
        ("pkg:nuget/..%2Fx", "no valid package name"),
        ("pkg:npm/x@^1.0", "no exact version"),
        ("https://example.com/a.mcpb#sha256=12", "no valid SHA-256"),
    ],
)
def test_a_wrong_package_is_told_its_fault(text, cause):
    with pytest.raises(UsageError, match=cause):
        name_target(text)


@given(
    st.sampled_from(
        ["pkg:npm/", "pkg:pypi/", "pkg:nuget/", "pkg:oci/", "pkg:oci/a?repository_url=", "https://a.example/"]
    ),
    st.text("aB1.-_/@%2F:?#=~ ", max_size=12),
)
def test_a_target_is_refused_or_its_id_names_it_again(start, rest):
    with suppress(InvalidTargetError):
        target = parse_package(start + rest)
        assert target.url or parse_package(target.id).id == target.id


def _read(tmp_path, content, name="list.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_target_list(str(tmp_path / name))


def test_a_list_with_a_purl_column(tmp_path):
    listing = _read(
        tmp_path,
        "\ufeffName;URL;PURL\r\nA;https://a.example;pkg:npm/a\r\nB;https://b.example;pkg:pypi/B_b@1\r\n"
        "A;https://a.example;pkg:npm/a@latest\r\nC;https://c.example;c.example\r\n",
    )
    rows = listing.targets.to_pylist(maps_as_pydicts="strict")
    assert [(row["target_id"], row["host"], row["ecosystem"], row["labels"]["name"]) for row in rows] == [
        ("pkg:npm/a", "pkg:npm/a", "npm", "A"),
        ("pkg:pypi/b-b@1", "pkg:pypi/b-b", "pypi", "B"),
    ]
    assert (listing.kinds[0].name, listing.duplicates, listing.rejected["line"].to_pylist()) == ("package", 1, [5])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_server_json_names_each_of_its_packages(tmp_path, encoding):
    packages = [
        {"registryType": "npm", "identifier": "@acme/a", "version": "1.0.0", "transport": {"type": "sse"}},
        {"registryType": "npm", "identifier": "@acme/a", "version": "1.0.0", "transport": {"type": "stdio"}},
        {"registryType": "oci", "identifier": "localhost:5000/acme/a:2"},
        {"registryType": "oci", "identifier": f"ghcr.io/acme/a:2@sha256:{HEX}"},
        {"registryType": "oci", "identifier": "acme/a", "version": "3", "registryBaseUrl": "https://docker.io"},
        {"registryType": "mcpb", "identifier": "https://example.com/mcp", "fileSha256": HEX},
        {"registryType": "mcpb", "identifier": str(tmp_path / "ours.mcpb")},
        {"registryType": "gem", "identifier": "a", "version": "1"},
    ]
    listing = _read(tmp_path, json.dumps({"name": "acme/a", "packages": packages}).encode(encoding), "server.json")
    rows = listing.targets.to_pylist(maps_as_pydicts="strict")
    assert [parse_package(row["target"])[1:6] for row in rows] == [
        ("npm", "@acme/a", "1.0.0", None, None),
        ("oci", "localhost:5000/acme/a", "2", None, None),
        ("oci", "ghcr.io/acme/a", f"sha256:{HEX}", None, None),
        ("oci", "docker.io/acme/a", "3", None, None),
        ("mcpb", "mcp", None, "https://example.com/mcp", HEX),
    ]
    assert json.loads(rows[0]["labels"]["server_package"])["transport"] == {"type": "stdio"}
    assert (len(listing.rejected), listing.duplicates) == (2, 1)


@pytest.mark.parametrize(
    ("content", "cause"), [('{"name": "a",}', "no JSON object"), ('{"remotes": [{}]}', "names no server")]
)
def test_a_server_json_without_a_package_says_so(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        _read(tmp_path, content, "server.json")


_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "url"]), inner),
)


@given(
    st.sampled_from(["npm", "pypi", "nuget", "oci", "mcpb"]),
    st.dictionaries(
        st.sampled_from(
            [
                "identifier",
                "version",
                "transport",
                "fileSha256",
                "registryBaseUrl",
                "repository",
                "license",
                "project_urls",
                "classifiers",
            ]
        ),
        _JSON,
    ),
)
def test_members_of_any_type_are_read_without_error(ecosystem, members):
    (row,) = server_rows([{"packages": [members | {"registryType": ecosystem}]}], latest_only=True)
    assert "reason" in row or row["ecosystem"] == ecosystem
    assert all(isinstance(each, str | None) for each in describe(ecosystem, members))


@pytest.mark.parametrize(
    ("declared", "url"),
    [
        *(
            (each, "https://github.com/acme/tool")
            for each in (
                *(
                    "acme/tool",
                    "github:acme/tool#main",
                    "git+https://github.com/Acme/Tool.git",
                    "git://github.com/acme/tool",
                ),
                *("git@github.com:acme/tool.git", "git+ssh://git@github.com/acme/tool.git", "github.com/acme/tool/"),
                *("http://www.github.com/acme/tool/tree/main/src", "https://token@github.com/acme/tool#readme"),
            )
        ),
        ("https://gitlab.com/acme/group/tool/-/tree/main", "https://gitlab.com/acme/group/tool"),
        ("https://git.example.com:8443/tool.git", "https://git.example.com:8443/tool"),
        ("https://github.com.example.com/acme/tool", "https://github.com.example.com/acme/tool"),
        *(
            (each, None)
            for each in ("", "none", "https://github.com/acme", "https://github.com/sponsors/acme", "file:///a/b")
        ),
    ],
)
def test_repositories_have_one_form(declared, url):
    assert repository_url(declared) == url


@pytest.mark.parametrize(
    ("ecosystem", "manifest", "repository", "licence"),
    [
        (
            "npm",
            '{"repository": {"url": "acme/a"}, "licenses": [{"type": "MIT"}, {"type": "ISC"}]}',
            "acme/a",
            "MIT OR ISC",
        ),
        ("npm", '{"homepage": "https://example.com/acme/a"}', None, None),
        (
            "pypi",
            "License: old\nLicense-Expression: MIT\nProject-URL: Source Code, https://git.example.com/a\n",
            "https://git.example.com/a",
            "MIT",
        ),
        (
            "pypi",
            "Classifier: License :: OSI Approved :: MIT License\nHome-page: https://github.com/acme/a\n",
            "https://github.com/acme/a",
            "MIT License",
        ),
        (
            "nuget",
            '<?xml version="1.0" encoding="utf-8"?><package xmlns="x"><metadata><id>A</id><license type="expression">MIT</license><repository type="git" url="https://github.com/acme/a"/></metadata></package>',
            "https://github.com/acme/a",
            "MIT",
        ),
    ],
)
def test_manifests_name_repository_and_licence(ecosystem, manifest, repository, licence):
    assert describe(ecosystem, parse_manifest(ecosystem, manifest))[2:] == (repository, licence)


def test_spdx_expressions():
    assert all(
        map(is_spdx, ["MIT", "(MIT OR Apache-2.0)", "GPL-2.0-only WITH Classpath-exception-2.0", "LicenseRef-Own"])
    )
    assert not any(map(is_spdx, ["MIT License", "BSD", "UNLICENSED", "SEE LICENSE IN LICENSE", "MIT OR", "(" * 400]))


def test_an_html_index_gives_the_version_and_files_that_pip_would_take():
    names = [
        "a-1.9.tar.gz",
        "a-1.10.tar.gz",
        "a-1.10-cp27-none-win32.whl",
        "a-1.10-py3-none-any.whl",
        "a-2.0rc1.tar.gz",
        "a.exe",
    ]
    links = [f'<a href="../../f/{name}#sha256={HEX}">{name}</a>' for name in names]
    page = "".join(
        [*links, '<a href="a-1.11.tar.gz" data-yanked="">x</a>', '<a href="a-1.9-cp27-none-win32.whl">x</a>']
    )
    project = read_project(page.encode(), "http://127.0.0.1/simple/a/")
    assert [(file.url, file.digest) for file in files_to_read(project.files_of(None))] == [
        (f"http://127.0.0.1/f/{name}", f"sha256:{HEX}") for name in ("a-1.10-py3-none-any.whl", "a-1.10.tar.gz")
    ]
    assert files_to_read(project.files_of("1.9.0"))[0].name == "a-1.9.tar.gz"
    assert project.files_of("3") == project.files_of("next") == []


@pytest.mark.parametrize("order", [1, -1])
def test_the_wheel_that_is_read_is_the_one_that_pip_takes(order):
    builds = {"": "", "-2": "", "-10": ">=3", "-11": "<3"}
    files = [{"filename": f"a-1{build}-py3-none-any.whl", "requires-python": needs} for build, needs in builds.items()]
    project = read_project(json.dumps({"files": files[::order]}).encode(), "http://127.0.0.1/simple/a/")
    assert [file.name for file in files_to_read(project.files_of(None))] == ["a-1-10-py3-none-any.whl"]


def test_credentials_in_a_list_of_packages_are_not_kept():
    template = {
        "isSecret": True,
        "value": "Bearer {key}",
        "variables": {"key": {"isSecret": True, "default": "hunter2"}},
    }
    inputs = [{"name": "A", "isSecret": True, "value": "hunter2"}, template, {"name": "B", "value": "plain"}]
    packages = [
        {"registryType": "npm", "identifier": "a", "environmentVariables": inputs},
        {"registryType": "mcpb", "identifier": "https://example.com/a.mcpb?X-Amz-Signature=hunter2"},
    ]
    kept, refused = server_rows([{"packages": packages}], latest_only=False)
    entry = json.loads(kept["labels"]["server_package"])
    assert [each.get("value") for each in entry["environmentVariables"]] == [None, "Bearer {key}", "plain"]
    assert "downloaded file" in refused["reason"] and "hunter2" not in repr((kept, refused))


def test_the_paths_of_a_long_chain_are_cut_in_the_middle():
    chain = [{"ecosystem": "npm", "name": f"p{n}", "version": "1", "parent": n - 1 if n else None} for n in range(100)]
    last = read_tree(tree_observation("resolver", chain)).dependencies[-1]
    assert (last.path, last.is_direct) == ((*(f"p{n}@1" for n in range(30)), "…", "p99@1"), False)
