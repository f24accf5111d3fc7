"""The arguments and variables that a user gives reach the server that they name, and no other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.package.sandbox.runner_options import runner_options
from crawler.package.server_values import parse_server_values
from crawler.package.settings import PackageSettings
from pipelines.package.targets import parse_package
from sweepmark.config import network_settings
from tests.support.package_builders import entry_of
from warehouse.errors import UsageError


@given(
    st.lists(st.one_of(st.sampled_from(["--from", "--with=", "-p", "-i", "--from a", "a[b]==1"]), st.text(max_size=5)))
)
def test_each_runtime_argument_is_accounted_for_once(words):
    options = runner_options("pypi", entry_of("pypi", words))
    assert len(options.packages) + len(options.not_followed) + len(options.words) <= 2 * len(words)
    assert "--from" not in options.words and all(options.packages)


def test_the_file_names_targets_by_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sweepmark.toml").write_text(
        '[packages.env."pkg:npm/@a/b"]\nKEY = "k"\n[packages.arg]\n"pkg:npm/@a/b" = ["--port", 80]'
    )
    values = network_settings().of(PackageSettings).server_values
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
