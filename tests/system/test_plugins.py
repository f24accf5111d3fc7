"""Plugins are installed with pip, used, and removed. Each command is a process, since plugins load once in each."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sweepmark.demo import features as f
from sweepmark.demo.sites import Reply
from tests.support.harness import network_flags, run_process, sweep, write_list

EXAMPLE = Path(__file__).parents[2] / "examples" / "sweepmark-humans"
RUBRIC = EXAMPLE / "humans.yaml"
KIND = """
from pathlib import Path
from sweepmark.plugins import INTEGER, UrlKind, fact_group

def parse(body):
    return {"lines": "many" if body.startswith(b"NOTE odd") else body.count(b"\\n")} if body.startswith(b"NOTE") else None

NOTES = UrlKind(fact_group("note", "the note", lines=(INTEGER, "Its lines.")), parse, Path(__file__).parent)
"""
KIND_RUBRIC = """
name: note
version: "1.0"
kind: note
dimensions: {content: 100}
grades: {high: {score: 50}, low: {score: 0}}
blockers:
  unread: {when: note_state <> 'read', note: "The note could not be read ({note_state})."}
checks:
  length:
    dimension: content
    weight: 1
    rationale: Longer notes say more.
    rules:
      - {when: note_lines >= 2, status: pass, reason: long}
      - {status: fail, reason: short}
"""


def add_package(folder, name, source, attribute):
    (folder / f"{name}.py").write_text(source)
    (info := folder / f"{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[sweepmark.plugins]\n{name} = {name}:{attribute}\n")


def runner(installed, folder):
    def run(*arguments, code=0):
        result = run_process(*arguments, cwd=folder, env=os.environ | {"PYTHONPATH": str(installed)})
        assert result.returncode == code, result.stderr
        return result

    return run


def test_a_store_outlives_the_plugins_that_wrote_it(web, tmp_path):
    def text(body):
        return Reply(body, "text/plain")

    team, other, _ = (web.add(host, f.readable_page) for host in ("team.test", "other.test", "none.test"))
    team.routes |= {"/humans.txt": text("/* TEAM */\nA role\n"), "/long": text("NOTE\na\n"), "/short": text("NOTE")}
    other.routes |= {"/humans.txt": text("/* THANKS */\n"), "/odd": text("NOTE odd"), "/private": text("NOTE\na\n")}
    other.routes["/robots.txt"] = text("User-agent: *\nDisallow: /private\n")
    store = sweep(web, tmp_path, [team.origin], name="before").store

    installed = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", installed, EXAMPLE], check=True)
    add_package(installed, "notes", KIND, "NOTES")
    (installed / "note@1.0.yaml").write_text(KIND_RUBRIC)
    run = runner(installed, tmp_path)
    notes = [f"{team.origin}/{path}" for path in ("long", "short", "gone", "humans.txt")]
    notes += [f"{other.origin}/{path}" for path in ("odd", "private")]
    listing = write_list(tmp_path, [*(site.origin for site in web.sites.values()), *(f"note+{url}" for url in notes)])
    run("sweep", listing, "--name", "with", "--rubric", RUBRIC, "--store", store, *network_flags(web))
    run("rescore", "--rubric", RUBRIC, "--sweep", "before", "--store", store)

    def stored():
        query = """SELECT sweep, host, humans_sections::VARCHAR AS fact, reason, fingerprint
            FROM outcomes JOIN site_facts USING (sweep, scan_id) JOIN (SELECT scan_id, rubric, fingerprint FROM scores)
            USING (scan_id, rubric) WHERE check_id = 'humans-txt'
            UNION ALL SELECT sweep, parse_filename(target), score::VARCHAR, note_state, fingerprint
            FROM scores JOIN note_facts USING (sweep, scan_id) ORDER BY ALL"""
        return [
            tuple(row.values()) for row in json.loads(run("sql", query, "--format", "json", "--store", store).stdout)
        ]

    with_plugins = stored()
    assert [row[:4] for row in with_plugins] == [
        ("before", "team.test", None, "not_collected"),
        ("with", "gone", None, "no_document"),
        ("with", "humans.txt", None, "no_document"),
        ("with", "long", "100.0", "read"),
        ("with", "none.test", None, "absent"),
        ("with", "odd", None, "internal_error"),
        ("with", "other.test", "[thanks]", "no_team"),
        ("with", "private", None, "robots_disallowed"),
        ("with", "short", "0.0", "read"),
        ("with", "team.test", "[team]", "has_team"),
    ]
    (documented,) = re.findall(r'sweepmark sql "(.*)"', (Path(__file__).parents[2] / "docs/plugins.md").read_text())
    counted = run("sql", documented, "--format", "csv", "--store", store).stdout
    assert sorted(counted.split()[1:]) == ["before,0,0,0", "with,1,2,3"]

    shutil.rmtree(installed)
    requests = len(web.visits)
    run("rescore", "--rubric", "humans@1.0", "--reextract", "--store", store)
    run("rescore", "--rubric", "note@1.0", "--reextract", "--store", store)
    assert (stored(), len(web.visits)) == (with_plugins, requests)
    run("report", "--sweep", "with", "--store", store)
    assert "among the 3 of 3 sites" in (store / "report" / "index.html").read_text()
    assert "among the 2 of 6 notes" in (store / "report" / "notes.html").read_text()


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("raise ImportError('no lxml2')", "The plugin bad cannot be loaded"),
        (
            "from sweepmark.plugins import *\nP = Probe(document_facts('llms', 'a file'), print)",
            "The plugin bad cannot be used (there is a fact llms_evidence already)",
        ),
    ],
)
def test_a_broken_plugin_is_named(tmp_path, source, problem):
    add_package(tmp_path, "bad", source, "P")
    assert problem in runner(tmp_path, tmp_path)("rubric", "list", code=2).stderr
