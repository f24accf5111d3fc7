"""Servers start as their clients would start them, with the values that the user gave for each and no others."""

import json

import pytest

from tests.support import sandbox_fixtures
from tests.support.harness import query
from tests.support.package_builders import ECHO_TOOLS, TOOLS, entry_of, npm_tarball, server_source, wheel, wheel_name

registries, run, npm, pypi = (getattr(sandbox_fixtures, name) for name in ("registries", "run", "npm", "pypi"))


@pytest.mark.parametrize(
    ("runtime", "package", "paths", "started"),
    [
        ([("--from", "tiny-server[mcp]==1.0.0")], ["tiny-server", "serve"], {"b@1.0.0"}, ["tiny-server", "serve"]),
        (["--from", "Tiny_Server[mcp]@latest", "--with=d", "other"], ["serve"], {"b@1.0.0", "d@1.0.0"}, ["other", "serve"]),
        (["--from tiny-server"], ["other"], set(), ["other"]),
        ([], ["tiny-server", "other"], set(), ["tiny-server", "other"]),
        ([], ["other"], set(), ["tiny-server", "other"]),
    ],
)  # fmt: skip
def test_uvx_options_choose_the_extras_and_the_executable(run, pypi, runtime, package, paths, started):
    scripts = "[console_scripts]\ntiny-server = tiny_server:main\nother = tiny_server:main\n"
    content = wheel(
        source=server_source("python", "report = [os.path.basename(sys.argv[0]), *sys.argv[1:]]", tools=ECHO_TOOLS),
        requires=["b; extra == 'mcp'"],
        headers=["Provides-Extra: mcp"],
        files={"tiny_server-1.0.0.dist-info/entry_points.txt": scripts},
    )
    result = run("wheel", content, entry=entry_of("pypi", runtime, package))
    assert (result.paths, result.report, result.tree.is_partial) == (paths, started, False)


def test_what_a_client_would_fetch_from_elsewhere_leaves_a_partial_tree(run, pypi):
    runtime = [("--from", "git+https://forge.example/a.git"), ("--index-url", "https://index.example")]
    assert len(run("wheel", wheel(requires=["b"]), entry=entry_of("pypi", runtime)).tree.unresolved) == 2


def test_npx_options_choose_the_executable_and_what_else_is_installed(run, npm):
    files = {"other.js": server_source(tools=ECHO_TOOLS)}
    content = npm_tarball(bin={"tiny-server": "server.js", "other": "other.js"}, files=files)
    entry = entry_of("npm", ["-y", ("-p", "tiny-server@1.0.0"), ("--package", "c@2")], ["other", "serve"])
    result = run("npm", content, entry=entry)
    assert (result.report["args"], result.others) == (["serve"], {"c@2.0.0"})


@pytest.mark.parametrize(
    ("wanted", "prelude", "code"),
    [(">= 99", "throw 1;", "runtime_missing"), (">=99", "", None), ("^8 || >=12.1", "throw 1;", "server_crashed")],
)
def test_a_crash_on_too_old_a_node_names_the_remedy(run, npm, wanted, prelude, code):
    result = run("npm", npm_tarball(engines={"node": wanted}, source=server_source(prelude=prelude)))
    assert (result.code, result.capture.tools) == (code, [] if code else TOOLS)
    assert (f"It needs Node.js {wanted}" in (result.detail or "")) == (code == "runtime_missing")


def test_an_argument_reaches_the_server_and_its_secrets_are_not_stored(registries, cli, tmp_path):
    needs_one = server_source("python", "assert len(sys.argv) > 1; report['password'] = 'hunter2'", tools=ECHO_TOOLS)
    registries.add_pypi(wheel_name(), wheel(source=needs_one))
    words = ["serve", "--key=hunter3", "--token", "hunter", "postgresql://me:hunter2@localhost/db"]
    scanned = cli("scan", "pkg:pypi/tiny-server", "--json", *registries.flags(), *(f"--arg={each}" for each in words))
    report = json.loads(json.loads(scanned.out)["tools"][0]["description"])
    assert report["args"] == ["serve", "--key=[redacted]", "--token", "[redacted]", "[redacted]"]
    store = tmp_path / "sweepmark-store"
    assert "hunter" not in repr([query(store, f"FROM {view}") for view in ("package_observations", "sweeps", "scans")])


def test_in_a_sweep_each_server_gets_only_the_values_that_name_it(registries, cli, tmp_path, caplog):
    source = server_source("python", "report = [sorted(set(os.environ) & {'A', 'B'}), len(sys.argv) - 1]", tools=ECHO_TOOLS)  # fmt: skip
    for name in "abc":
        registries.add_pypi(wheel_name(name), wheel(name, source=source))
    (tmp_path / "list.txt").write_text("pkg:pypi/a\npkg:pypi/b@1.0.0\npkg:pypi/c")
    for unnamed in ("--env=A=hunter2", "--arg=hunter2"):
        refused = cli("sweep", "list.txt", *registries.flags(), unnamed)
        assert (refused.code, "name its target" in refused.err, "hunter2" in refused.err) == (2, True, False)
    assert registries.visits == []
    values = ["--env=pkg:pypi/A::A=hunter2", "--env=pkg:pypi/b::B=hunter3", "--arg=pkg:pypi/b@1.0.0::x", "--env=pkg:pypi/d::A=hunter4"]  # fmt: skip
    assert cli("sweep", "list.txt", *registries.flags(), *values).code == 0
    sql = "SELECT description FROM tools JOIN scans USING (scan_id) ORDER BY target"
    assert [json.loads(each) for (each,) in query(tmp_path / "sweepmark-store", sql)] == [
        [["A"], 0],
        [["B"], 1],
        [[], 0],
    ]
    assert "pkg:pypi/d, which is not in the list" in caplog.text
