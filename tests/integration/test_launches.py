"""Servers start as their clients would start them, with the values that the user gave for each and no others."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.package.sandbox.runner_options import runner_options
from crawler.package.server_values import parse_server_values
from pipelines.package.targets import parse_package
from sweepmark.config import network_settings
from tests.integration import test_sandbox_installs
from tests.support.harness import query
from tests.support.package_builders import ECHO_TOOLS, TOOLS, npm_tarball, server_source, wheel, wheel_name
from warehouse.errors import UsageError

registries, run, npm, pypi = (getattr(test_sandbox_installs, name) for name in ("registries", "run", "npm", "pypi"))


def entry_of(ecosystem, runtime, package=()):
    def arguments(words):
        return [{"type": "named", "name": w[0], "value": w[1]} if isinstance(w, tuple) else {"type": "positional", "value": w} for w in words]  # fmt: skip

    return {"registryType": ecosystem, "runtimeArguments": arguments(runtime), "packageArguments": arguments(package)}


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


@given(
    st.lists(st.one_of(st.sampled_from(["--from", "--with=", "-p", "-i", "--from a", "a[b]==1"]), st.text(max_size=5)))
)
def test_each_runtime_argument_is_accounted_for_once(words):
    options = runner_options("pypi", entry_of("pypi", words))
    assert len(options.packages) + len(options.not_followed) + len(options.words) <= 2 * len(words)
    assert "--from" not in options.words and all(options.packages)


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


def test_the_file_names_targets_by_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sweepmark.toml").write_text(
        '[packages.env."pkg:npm/@a/b"]\nKEY = "k"\n[packages.arg]\n"pkg:npm/@a/b" = ["--port", 80]'
    )
    values = network_settings().packages.server_values
    own, other = (values.of(parse_package(each), is_alone=True) for each in ("pkg:npm/%40a/b@1.0.0", "pkg:npm/b"))
    assert (own.env, own.arguments, other.env, other.arguments) == ({"KEY": "k"}, ["--port", "80"], {}, [])


TARGETS = ["pkg:npm/a", "pkg:oci/a?repository_url=r.example/a&tag=1", "http://[::1]/a.mcpb", "a b.whl"]


@given(st.sampled_from(TARGETS), st.text(":=[]a/ .", max_size=12))
def test_a_value_arrives_whole_at_its_target_alone(target, value):
    values = parse_server_values([f"{target}::KEY={value}", f"BARE={value}"], [f"{target}::{value}"])
    for each in TARGETS:
        got = values.of(parse_package(each), is_alone=False)
        assert (got.env, got.arguments) == (({"KEY": value}, [value]) if each == target else ({}, []))


@pytest.mark.parametrize(("env", "arg"), [(["pkg:npm/a::hunter2"], []), (["pkg:npm::A=hunter2"], []), ([], ["pkg:npm::hunter2"])])  # fmt: skip
def test_a_malformed_value_is_refused_without_being_shown(env, arg):
    with pytest.raises(UsageError, match=r"^One --(?!.*hunter2)"):
        parse_server_values(env, arg)
