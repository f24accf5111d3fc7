"""Whatever shape a manifest or a registry entry has, reading it gives a result or a named finding."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.package.sandbox.bubblewrap import SandboxSpec
from crawler.package.sandbox.install import Program
from crawler.package.sandbox.launch import plan_launch
from crawler.package.sandbox.redaction import Redactor
from pipelines.observations import GapError
from pipelines.package.trees import read_tree
from pipelines.package.trees_formats import dotnet_tree, npm_tree, requirement, vendored_python_tree

ROOT = ("mcpb", "root", "1")
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
WORDS = st.sampled_from(
    ["", "a", "b", "a/1", "/", "@/", " ", "\ud800", "{a}", "${user_config.a}", "named", "package", "-e"]
)


def objects(*keys):
    leaves = st.none() | st.booleans() | st.integers(0, 3) | WORDS
    names = st.sampled_from(keys) | WORDS
    values = st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=4), max_leaves=8
    )
    return st.dictionaries(names, values, max_size=5)


INPUTS = objects(
    "type", "name", "value", "default", "variables", "choices", "format", "isRequired", "required", "valueHint"
)


@seeded
@given(INPUTS, INPUTS)
def test_any_entry_gives_a_command_of_words(described, setting):
    entry = {name: [described] for name in ("packageArguments", "runtimeArguments", "environmentVariables")}
    program = Program(
        ["run", "${user_config.a}"], SandboxSpec(environment={"A": "x${user_config.a}"}), user_config={"a": setting}
    )
    with suppress(GapError):
        launch = plan_launch(program, entry, {"b": "secret"})
        assert launch.command[0] == "run"
        assert all(isinstance(word, str) for word in (*launch.command, *launch.spec.environment.values()))
        assert launch.secrets == ["secret"]


@seeded
@given(
    st.lists(objects("name", "version", "dependencies", "optionalDependencies", "type"), min_size=3, max_size=3),
    WORDS,
    WORDS,
)
def test_any_manifests_give_a_tree_that_can_be_stored(manifests, name, version):
    by_key = dict(zip([f"{name}/{version}", "a/1", "b/2"], manifests, strict=True))
    for observation in (
        npm_tree("bundle", ROOT, dict(zip(["", "node_modules/a", "node_modules/b"], manifests, strict=True)), ""),
        dotnet_tree(ROOT, {"targets": {"": by_key}, "libraries": {key: {"type": "package"} for key in by_key}}),
        vendored_python_tree(
            ROOT,
            [{"name": name, "version": version, "requires_dist": ["a"]}, {"name": "a", "requires_dist": [name]}],
            [name],
        ),
    ):
        tree = read_tree(json.loads(json.dumps(observation, ensure_ascii=False).encode()))
        assert all(each.path[0] == "root@1" and each.is_direct == (len(each.path) == 2) for each in tree.dependencies)


def test_an_endless_tree_is_cut_and_partial():
    chain = {
        f"node_modules/p{number}": {"version": "1", "dependencies": {f"p{number + 1}": "1"}} for number in range(6000)
    }
    observation = npm_tree("bundle", ROOT, chain, "node_modules/p0")
    assert (len(observation["packages"]), observation["unresolved"][0]) == (5000, "more than 5000 packages")


@pytest.mark.parametrize(
    "line", ["--index-url x", "a===/../package/a.whl", "a===${HOME}", "a; os_name == 'x\\n-r y'", None]
)
def test_a_requirement_cannot_smuggle_an_option_or_a_path(line):
    assert requirement(line) is None


@seeded
@given(
    st.text("ab1 .*\\\"'/é", min_size=8).map(str.strip).filter(lambda secret: len(secret) >= 8), st.text(), st.text()
)
def test_a_secret_never_survives_redaction(secret, before, after):
    redacted = Redactor([secret])([before + secret + after, json.dumps(secret)])
    assert secret not in redacted[0]
    assert redacted[1] == '"[redacted]"'


def test_a_protocol_word_or_a_number_is_redacted_where_it_is_no_structure():
    sent = {"default": "The default key", "maximum": 4711, "$ref": "#/$defs/4711/anyOf/4711"}
    assert Redactor(["default", "4711"])(sent) == {
        "default": "The [redacted] key",
        "maximum": "[redacted]",
        "$ref": "#/$defs/[redacted]/anyOf/[redacted]",
    }


def test_a_short_value_is_left_within_a_name():
    assert Redactor(["test"])("run_test run-test key=test") == "run_test run-test key=[redacted]"
