"""One sweep of sites and packages together."""

import json

import pytest

from pipelines.lists.target_lists import read_target_list
from sweepmark.demo import features as f
from tests.support.harness import network_flags, query, write_list
from tests.support.registries import Registries


@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        (["a.test", "b.test", "pkg:npm/a"], ["site", "site", "package"]),
        (["pkg:npm/a", "./b.tgz", "a.test"], ["package", "package", "site"]),
        (["a.test", "b.test", "https://c.test/d.mcpb", "e.test/f.tgz", "g.test"], ["site"] * 5),
        (["purl", "pkg:npm/a", "pkg:npm/b", "socket.io"], ["package", "package"]),
        (["domain", "a.test", "pkg:npm/a", "pkg:npm/b"], ["site"]),
    ],
)
def test_each_line_of_a_list_has_its_own_kind(tmp_path, lines, kinds):
    assert read_target_list(str(write_list(tmp_path, lines))).targets["kind"].to_pylist() == kinds


def test_each_kind_is_scanned_scored_counted_and_compared_by_itself(cli, web, tmp_path):
    sites = [web.add(host, f.readable_page).origin for host in ("a.test", "b.test")]
    listing, store = write_list(tmp_path, [*sites, "pkg:npm/unknown"]), tmp_path / "sweepmark-store"
    with Registries() as registries:
        flags = [*network_flags(web), *registries.flags()]
        swept = cli("sweep", listing, "--name", "all", *flags)
        assert cli("sweep", listing, "--name", "narrow", "--kind", "package", *flags).code == 0
        assert "--kind" in cli("sweep", listing, "--name", "narrow", *flags).err
    of_sites, of_packages = (" ".join(part.split()) for part in swept.out.split("Sweep all, under ")[1:])
    assert "other kinds 1 excluded 0 not measured 0 scored 2" in of_sites
    assert "other kinds 2 excluded 0 not measured 1" in of_packages
    assert query(store, "SELECT sweep, kind, planned FROM sweeps ORDER BY 1") == [
        ("all", "site,package", 3),
        ("narrow", "package", 1),
    ]
    assert query(store, "SELECT DISTINCT kind, probe_plan FROM scans ORDER BY 1") == [
        ("package", "package-1"),
        ("site", "site-2"),
    ]
    counted = "SELECT split_part(rubric, '@', 1), count(*), count(score) FROM census WHERE sweep = 'all' GROUP BY 1"
    assert sorted(query(store, counted)) == [("package", 1, 0), ("site", 2, 2)]
    diff = json.loads(cli("diff", "all", "narrow", "--json").out)
    assert (diff["kind"], diff["targets"]["compared"], diff["causes"]) == ("package", 1, {})
    assert "name two that have sites" in cli("diff", "all", "narrow", "--kind", "site").err
