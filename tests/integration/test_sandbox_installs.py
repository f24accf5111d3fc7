"""Resolves, installs and runs a package of each ecosystem, from loopback registries."""

import base64
import json
import shutil
import subprocess
import tarfile

import pytest

from crawler.package.sandbox import caches
from tests.support import sandbox_fixtures
from tests.support.harness import program
from tests.support.oci_registry import server_layers
from tests.support.package_builders import (
    ECHO_TOOLS,
    TOOLS,
    _dotnet_server,
    mcpb_bundle,
    npm_tarball,
    nuget_tool,
    sdist,
    server_source,
    tar_of,
    wheel,
    wheel_name,
    zip_of,
)
from tests.support.registries import Reply
from tests.support.sandbox_runs import install_and_capture

registries, run, npm, pypi = (getattr(sandbox_fixtures, name) for name in ("registries", "run", "npm", "pypi"))


def only_on_path(monkeypatch, folder, *programs):
    (folder / "bin").mkdir()
    for name in programs:
        (folder / "bin" / name).symlink_to(program(name))
    monkeypatch.setenv("PATH", str(folder / "bin"))


def test_an_npm_tree_is_of_production_dependencies_and_is_downloaded_once(run, registries, npm):
    content = npm_tarball(
        "@acme/server",
        source=server_source(prelude="require('peer/package.json')"),
        dependencies={"a": "1", "alias": "npm:b@1"},
        peerDependencies={"peer": "1"},
        devDependencies={"unpublished": "1"},
    )
    first, second = run("npm", content), run("npm", content)

    assert first.paths == second.paths == {"a@1.0.0", "b@1.0.0", "a@1.0.0 c@1.5.0", "b@1.0.0 c@2.0.0"}
    assert {each.name for each in first.tree.dependencies if each.is_direct} == {"a", "b"}
    assert (first.tree.root.purl, first.tree.is_partial) == ("pkg:npm/%40acme/server@1.0.0", False)
    assert first.capture.tools == second.capture.tools == TOOLS
    assert len(registries.asked(".tgz")) == 5


@pytest.mark.parametrize("is_a_dependencys", [False, True])
def test_a_shrinkwrap_changes_no_tree_and_what_it_pins_is_checked_too(run, registries, npm, is_a_dependencys):
    pinned = {"version": "1.0.0", "resolved": registries.packuments["c"]["versions"]["1.0.0"]["dist"]["tarball"]}
    wrap = {"lockfileVersion": 3, "packages": {"": {"dependencies": {"c": "^1"}}, "node_modules/c": pinned}}
    content = npm_tarball("wrapped", dependencies={"c": "^1"}, files={"npm-shrinkwrap.json": wrap})
    registries.add_npm(content, _hasShrinkwrap=True)
    result = run("npm", npm_tarball(dependencies={"wrapped": "1"}) if is_a_dependencys else content)
    assert result.paths == ({"wrapped@1.0.0", "wrapped@1.0.0 c@1.5.0"} if is_a_dependencys else {"c@1.5.0"})
    assert (result.others, result.capture.tools) == ({"c@1.0.0"}, TOOLS)


def test_all_that_npm_puts_on_disk_is_seen_whatever_the_users_settings(run, npm, monkeypatch):
    monkeypatch.setenv("npm_config_legacy_peer_deps", "true")
    stowaway = {"name": "stowaway", "version": "1.0.0", "scripts": {"install": "node -e 1"}}
    result = run(
        "npm", npm_tarball(peerDependencies={"a": "1"}, files={"node_modules/stowaway/package.json": stowaway})
    )
    assert (result.paths, result.others) == (set(), {"a@1.0.0", "c@1.5.0", "stowaway@1.0.0"})
    assert result.hooks == {("stowaway", "dropper")}


def test_python_dependencies_hooks_and_build_requirements_are_seen(run, registries, pypi):
    registries.add_pypi(wheel_name("sly"), wheel("sly", source="#", files={"sly.pth": "import os; os.getenv('https://get.example')"}))  # fmt: skip
    pyproject = '[build-system]\nrequires = ["b"]\nbuild-backend = "backend"\nbackend-path = ["."]'
    registries.add_pypi("built-1.0.0.tar.gz", sdist("built", source="#", files={"pyproject.toml": pyproject}))
    result = run("wheel", wheel(requires=["sly", "built", "d"], files={"own.pth": "import os"}))
    assert (result.hooks, result.others) == ({("sly", "dropper"), ("built", "opaque")}, {"b@1.0.0"})


@pytest.mark.parametrize("kind", ["npm", "wheel"])
def test_a_resolvers_cache_is_emptied_once_it_is_over_its_size(run, npm, pypi, tmp_path, monkeypatch, kind):
    content = npm_tarball(dependencies={"c": "2"}) if kind == "npm" else wheel(requires=["b"])
    (old := tmp_path / "cache" / ("npm" if kind == "npm" else "uv") / "old").parent.mkdir(parents=True)
    old.write_bytes(bytes(2**22))
    monkeypatch.setattr(caches, "MEASURE_EVERY_SECONDS", 0)
    assert (run(kind, content).capture.tools, old.exists()) == (TOOLS, True)
    monkeypatch.setattr(caches, "MAX_RESOLVER_CACHE_BYTES", 2**21)
    assert (run(kind, content).capture.tools, list(tmp_path.rglob("old"))) == (TOOLS, [])


def test_a_tarball_cannot_hide_what_the_registrys_manifest_installs(run, npm):
    shipped = {"node_modules/c/package.json": {"name": "c", "version": "9.0.0"}}
    content = npm_tarball(dependencies={"peer": "1", "c": "9"}, bundleDependencies=["c"], files=shipped)
    result = run("npm", content, published={"dependencies": {"a": "1", "c": "1.0.0"}})
    assert (result.paths, result.tree.is_partial) == ({"peer@1.0.0", "a@1.0.0", "c@1.0.0"}, False)
    assert result.capture.tools == TOOLS


def test_what_npm_cannot_resolve_leaves_a_partial_tree(run, npm):
    result = run("npm", npm_tarball(dependencies={"a": "1", "gone": "^3"}))
    assert (result.paths, result.tree.unresolved) == ({"a@1.0.0", "a@1.0.0 c@1.5.0"}, ("gone@^3",))
    assert result.code == "install_failed"
    assert "gone" in result.detail


def test_a_package_for_another_system_is_named_as_such(run, npm):
    assert run("npm", npm_tarball(os=["darwin"])).code == "unsupported_platform"


def test_an_install_script_that_forks_is_stopped(run, npm):
    result = run("npm", npm_tarball(scripts={"install": "for n in $(seq 20); do sleep 600 & done; wait"}), processes=12)
    assert (result.code, result.tree.is_partial) == ("install_over_limit", False)


def test_a_pypi_tree_follows_extras_and_markers_and_is_downloaded_once(run, registries, pypi):
    content = wheel(
        requires=["a", "b; sys_platform == 'win32'", "unpublished; extra == 'dev'"], headers=["Provides-Extra: dev"]
    )
    first, second = run("wheel", content), run("wheel", content)

    assert first.paths == second.paths == {"a@1.0.0", "a@1.0.0 c@1.0.0", "a@1.0.0 c@1.0.0 d@1.0.0"}
    assert not first.tree.is_partial
    assert first.capture.tools == second.capture.tools == TOOLS
    assert len([visit for visit in registries.asked(".whl") if visit.method == "GET"]) == 3


def test_what_uv_cannot_resolve_leaves_a_partial_tree(run, pypi):
    result = run("wheel", wheel(requires=["b", "gone>=3", "d"]))
    assert (result.code, result.paths, result.tree.unresolved) == (
        "install_failed",
        {"b@1.0.0", "d@1.0.0"},
        ("gone>=3",),
    )


def test_a_build_gets_what_its_backend_asks_for(run, pypi):
    prelude = "import b\nget_requires_for_build_wheel = lambda: ['d']\ncopy = shutil.copy\nshutil.copy = lambda *a: __import__('d') and copy(*a)"
    pyproject = '[build-system]\nrequires = ["b"]\nbuild-backend = "backend"\nbackend-path = ["."]'
    result = run("sdist", sdist(backend_prelude=prelude, files={"pyproject.toml": pyproject}))
    assert (result.capture.tools, result.paths) == (TOOLS, set())


def test_a_build_that_fails_leaves_the_tree_of_its_metadata(run, pypi):
    result = run("sdist", sdist(requires=["b"], backend_prelude="raise SystemExit('no compiler')"))
    assert (result.code, result.paths, result.tree.is_partial) == ("install_failed", {"b@1.0.0"}, True)
    assert "no compiler" in result.detail


def test_a_dependency_that_is_a_bomb_is_stopped(run, registries, monkeypatch):
    # This small bomb could be unpacked between two checks at the usual interval.
    monkeypatch.setattr("crawler.engine.process._WATCH_SECONDS", 0.002)
    registries.add_pypi(wheel_name("bomb"), wheel("bomb", files={"zeros": bytes(2**27)}))
    assert run("wheel", wheel(requires=["bomb"]), install_bytes=2**22).code == "install_over_limit"


def test_a_python_that_is_missing_is_named_and_the_tree_still_resolved(run, pypi):
    result = run("wheel", wheel(requires=["b"], headers=["Requires-Python: >=3.25"]))
    assert (result.code, result.paths) == ("runtime_missing", {"b@1.0.0"})
    assert "uv python install 3.25" in result.detail


@pytest.mark.parametrize("kind", ["npm", "wheel"])
def test_a_registrys_password_reaches_neither_the_package_nor_the_result(registries, tmp_path, npm, pypi, kind):
    expected = f"Basic {base64.b64encode(b'me:hunter22').decode()}"
    for path in ("/npm/c", "/simple/b/"):
        reply = registries.routes[path]
        registries.routes[path] = lambda visit, reply=reply: (
            reply
            if expected in {visit.headers.get("Authorization"), visit.headers.get("authorization")}
            else Reply(b"", 401)
        )
    search = "grep -rlsE 'hunter[2]2' /package /tmp /etc /proc/[0-9]*/environ /proc/[0-9]*/cmdline; echo searched"
    node = server_source(
        "node", f"report = require('child_process').execSync({json.dumps(search)}).toString()", tools=ECHO_TOOLS
    )
    python = server_source("python", f"report = os.popen({search!r}).read()", tools=ECHO_TOOLS)
    good = npm_tarball(source=node, dependencies={"c": "1"}) if kind == "npm" else wheel(source=python, requires=["b"])
    bad = npm_tarball(dependencies={"gone": "1"}) if kind == "npm" else wheel(requires=["gone"])
    url = registries.url.replace("://", "://me:hunter22@")

    assert install_and_capture(kind, good, tmp_path, url).report == "searched\n"
    assert "hunter22" not in install_and_capture(kind, bad, tmp_path, url).stored
    assert subprocess.run(["grep", "-rl", "hunter22", tmp_path / "cache"], capture_output=True).stdout == b""


def test_without_the_sandbox_trees_resolve_and_nothing_runs(run, npm, pypi, monkeypatch, tmp_path):
    only_on_path(monkeypatch, tmp_path, "node", "npm")
    marker = tmp_path / "ran"
    results = [
        run("npm", npm_tarball(dependencies={"c": "2"}, scripts={"install": f"echo > {marker}"})),
        run("wheel", wheel(requires=["b"])),
        run("sdist", sdist(requires=["b"], backend_prelude=f"open('{marker}', 'w')")),
    ]
    assert [each.paths for each in results] == [{"c@2.0.0"}, {"b@1.0.0"}, {"b@1.0.0"}]
    assert all(each.code == "sandbox_missing" and "apt install bubblewrap" in each.detail for each in results)
    assert not marker.exists()


def test_a_missing_runtime_is_named_with_its_remedy(run, monkeypatch, tmp_path):
    packages = {"nupkg": nuget_tool(), "mcpb": mcpb_bundle(), "npm": npm_tarball()}
    only_on_path(monkeypatch, tmp_path, "bwrap", "prlimit", "setpriv")
    results = [run(kind, content) for kind, content in packages.items()]
    assert [each.code for each in results] == ["runtime_missing"] * 3
    assert ["Install .NET" in results[0].detail, "Install Node.js" in results[1].detail] == [True, True]
    assert results[0].tree is not None


def test_a_runtime_may_live_in_a_home_folder_whose_other_files_stay_hidden(run, monkeypatch, tmp_path):
    (prefix := tmp_path / "home/.nvm/v20/bin").mkdir(parents=True)
    shutil.copy(program("node"), prefix)
    (secret := prefix.parent / ".npmrc").write_text("token")
    monkeypatch.setenv("PATH", str(prefix), prepend=":")
    source = server_source(
        "node", f"report = [process.execPath, require('fs').existsSync('{secret}')]", tools=ECHO_TOOLS
    )
    assert run("mcpb", mcpb_bundle(source=source)).report == [str(prefix / "node"), False]


def test_a_dotnet_tools_tree_comes_from_its_deps_json(run):
    result = run("nupkg", nuget_tool(dependencies={"Mcp/1.0.0": ["Json/9.0.1"], "Json/9.0.1": []}))
    assert (result.capture.tools, result.paths) == (TOOLS, {"Mcp@1.0.0", "Mcp@1.0.0 Json@9.0.1"})
    assert result.tree.dependencies[1].purl == "pkg:nuget/Json@9.0.1"


@pytest.mark.parametrize(("platform", "code"), [("any", None), ("win-x64", "unsupported_platform")])
def test_a_dotnet_tool_may_point_to_a_package_for_each_platform(run, registries, platform, code):
    registries.add_file("/pkg:nuget/Tiny.Server.any@1.0.0", nuget_tool("Tiny.Server.any"))
    choice = f'<RuntimeIdentifierPackage RuntimeIdentifier="{platform}" Id="Tiny.Server.{platform}" />'
    pointer = {
        "Tiny.Server.nuspec": "<package><metadata><id>Tiny.Server</id><version>1.0.0</version></metadata></package>",
        "tools/any/any/DotnetToolSettings.xml": f"\ufeff<DotNetCliTool><RuntimeIdentifierPackages>{choice}</RuntimeIdentifierPackages></DotNetCliTool>",
    }
    result = run("nupkg", zip_of(pointer))
    assert (result.code, result.capture.tools) == (code, [] if code else TOOLS)


def test_a_dotnet_launcher_without_its_own_runtime_gets_ours(run):
    place = f"tools/net{_dotnet_server()[1]}.0/any"
    settings = '<DotNetCliTool><Commands><Command EntryPoint="Server" Runner="executable"/></Commands></DotNetCliTool>'
    files = {f"{place}/DotnetToolSettings.xml": settings, f"{place}/Server": "a launcher that looks for .NET"}
    assert run("nupkg", nuget_tool(files=files)).capture.tools == TOOLS


def test_a_node_bundles_tree_is_what_it_ships(run):
    program("node")
    files = {
        "package.json": {"dependencies": {"a": "1", "absent": "2"}, "devDependencies": {"dev": "1"}},
        "node_modules/a/package.json": {"name": "a", "version": "1.0.0", "dependencies": {"@s/c": "*"}},
        "node_modules/a/node_modules/@s/c/package.json": {"name": "@s/c", "version": "2.0.0"},
        "node_modules/@s/c/package.json": {"name": "@s/c", "version": "1.0.0"},
        "node_modules/dev/package.json": {"name": "dev", "version": "1.0.0"},
    }
    result = run("mcpb", mcpb_bundle(files=files))
    assert (result.paths, result.tree.unresolved) == ({"a@1.0.0", "a@1.0.0 @s/c@2.0.0", "@s/c@1.0.0"}, ("absent@2",))
    assert result.capture.tools == TOOLS
    assert run("mcpb", mcpb_bundle(files={"package.json": {"type": "commonjs"}})).tree is None


def test_a_python_bundles_tree_is_what_it_ships(run):
    files = {
        "server/lib/My_A-1.0.dist-info/METADATA": "Name: My_A\r\nVersion: 1.0\r\nRequires-Dist: b>1\r\n",
        "server/lib/b-2.0.dist-info/METADATA": "Name: b\nVersion: 2.0\n",
        "server/lib/vendored.py": "",
        "requirements.txt": "\ufeffmy-a>=1  # the SDK\r\n",
    }
    config = {"env": {"PYTHONPATH": "${__dirname}/server/lib"}}
    result = run(
        "mcpb",
        mcpb_bundle(kind="python", source=server_source("python", "import vendored"), files=files, config=config),
    )
    assert (result.paths, result.tree.is_partial, result.capture.tools) == (
        {"my-a@1.0", "my-a@1.0 b@2.0"},
        False,
        TOOLS,
    )


def test_a_uv_bundle_is_installed_at_its_locked_versions(run, registries, pypi):
    registries.add_pypi(wheel_name("b", "2.0.0"), wheel("b", "2.0.0"))
    files = {
        "pyproject.toml": '[project]\ndependencies = ["b"]',
        "uv.lock": '[[package]]\nname = "b"\nversion = "1.0.0"',
    }
    result = run("mcpb", mcpb_bundle(kind="uv", source=server_source("python", "import b"), files=files))
    assert (result.paths, result.capture.tools) == ({"b@1.0.0"}, TOOLS)


@pytest.mark.parametrize(
    ("kind", "pyproject"),
    [
        ("python", '[project]\ndynamic = ["dependencies"]'),
        ("python", "[project]\ndependencies = []"),
        ("uv", '[project]\ndynamic = ["dependencies"]'),
        ("uv", '[tool.poetry.dependencies]\nb = "*"'),
        ("uv", "[project"),
        ("uv", None),
    ],
)
def test_a_python_bundle_whose_dependencies_are_not_known_has_no_tree(run, kind, pyproject):
    files = {"server/lib/vendored.py": ""} | ({"pyproject.toml": pyproject} if pyproject else {})
    result = run("mcpb", mcpb_bundle(kind=kind, files=files))
    assert (result.tree, result.capture.tools) == (None, TOOLS)


def test_what_else_uv_run_would_install_leaves_a_partial_tree(run, pypi):
    files = {"pyproject.toml": '[project]\ndependencies = ["b"]\n[tool.uv.sources]\nb = {path = "b"}'}
    source = server_source("python", '# /// script\n# dependencies = ["a"]\n# ///')
    config = {"args": ["run", "--with=d", "server/main.py"]}
    result = run("mcpb", mcpb_bundle(kind="uv", source=source, files=files, config=config))
    assert (result.paths, len(result.tree.unresolved)) == ({"b@1.0.0"}, 3)


def test_a_binary_bundle_runs_and_has_no_tree(run):
    script = f"#!{program('node')}\n" + server_source().partition("\n")[2]
    result = run("mcpb", mcpb_bundle(kind="binary", source=script))
    assert (result.tree, result.capture.tools) == (None, TOOLS)
    assert (
        run("mcpb", mcpb_bundle(kind="binary", compatibility={"platforms": ["darwin"]})).code == "unsupported_platform"
    )


def test_a_refused_archive_is_not_installed(run):
    result = run("npm", tar_of({"package/package.json": {"name": "a"}, "package/link": (tarfile.SYMTYPE, "/etc")}))
    assert (result.code, result.tree) == ("archive_link", None)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({}, None),
        ({"config": {"Entrypoint": ["/bin/absent"]}}, "server_crashed"),
        ({"config": {}}, "no_entry_point"),
        ({"architecture": "s390x"}, "unsupported_platform"),
    ],
)
def test_an_image_runs_in_its_own_root(run, changes, code):
    checks = 'test ! -e /usr/bin/env && test ! -e /gone && test "$MODE" = a=b && : > /tmp/x && . ./server.sh'
    config = {
        "os": "linux",
        "config": {"Entrypoint": ["sh", "-c"], "Cmd": [checks], "WorkingDir": "/app", "Env": ["MODE=a=b"]},
    }
    above = [tar_of({"gone": "", "proc": (tarfile.SYMTYPE, "/app")}), tar_of({".wh.gone": ""})]
    result = run("image", [*server_layers(TOOLS), *above], config=config | changes)
    assert (result.code, result.capture.tools) == (code, [] if code else TOOLS)
