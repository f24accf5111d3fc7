"""Four real servers, served from loopback, against what the official SDK's client sees of them."""

import json

import pytest

from tests.support.harness import query
from tests.support.real_packages import NPM, PYPI, install_bare, real_store, sdk_tools, serve_real_packages
from tests.support.registries import Registries


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return real_store(tmp_path_factory)


def test_they_are_resolved_captured_and_scored(store):
    sql = """SELECT package_name, tree_state, tree_unresolved, health_unanswered, hooks_state, tools_state, score > 40
        FROM scores JOIN package_facts USING (scan_id) ORDER BY scan_id"""
    assert query(store, sql) == [(name, "read", [], 0, "read", "read", True) for name in (*NPM, *PYPI)]
    sdks = query(store, "SELECT name FROM dependencies WHERE direct AND name IN ('@modelcontextprotocol/sdk', 'mcp')")
    assert len(sdks) == 4


@pytest.mark.parametrize(("names", "installer"), [(NPM, "npm"), (PYPI, "uv")])
def test_their_tools_are_those_that_the_official_client_sees(store, tmp_path, names, installer):
    with Registries() as registries:
        serve_real_packages(registries)
        commands = install_bare(names, installer, registries.url, tmp_path)
    for name, command in zip(names, commands, strict=True):
        sql = "SELECT content FROM package_observations JOIN package_facts USING (scan_id) WHERE name = 'capture' AND package_name = ?"
        ((content,),) = query(store, sql, name)
        captured = [tool for page in json.loads(content)["pages"]["tools/list"] for tool in page["tools"]]
        assert captured and captured == sdk_tools(command)
