"""The citable copy of a sweep."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
import yaml

from sweepmark.demo import features as f
from tests.support.few_checks import write_few_checks
from tests.support.harness import ROOT, program, query, sweep
from warehouse.store.store import Store
from warehouse.store.views import all_views


@pytest.fixture(scope="module")
def store(module_web, tmp_path_factory):
    module_web.add("a.test", *f.COMMON)
    module_web.add("b.test")
    folder = tmp_path_factory.mktemp("original")
    sweep(module_web, folder, ["private.test"], name="other")
    return sweep(module_web, folder, name="march").store


def export(cli, store, out, *options):
    return cli("export", "--store", store, "--sweep", "march", "--citable", out, *options)


def test_the_copy_holds_that_sweep_whole_and_its_checksums_hold(cli, store, tmp_path, monkeypatch):
    result = export(cli, store, "copy")
    copy, checksums = tmp_path / "copy", (tmp_path / "copy" / "SHA256SUMS").read_bytes()
    assert (result.code, hashlib.sha256(checksums).hexdigest() in result.out) == (0, True)
    for view in (view.name for view in all_views() if "sweep" in view.schema.names):
        assert query(copy, f"FROM {view} ORDER BY ALL") == query(
            store, f"FROM {view} WHERE sweep = 'march' ORDER BY ALL"
        )
    subprocess.run([program("sha256sum"), "--check", "--strict", "SHA256SUMS"], cwd=copy, check=True)
    present = {path.relative_to(copy).as_posix() for path in copy.rglob("*") if path.is_file()}
    assert present - {line[66:] for line in checksums.decode().splitlines()} == {
        "SHA256SUMS",
        "warehouse.duckdb",
        "README.md",
        "data-dictionary.md",
        "CITATION.cff",
        "datapackage.json",
    }
    citation = json.loads((copy / "citation.json").read_bytes())
    assert (citation["bodies"], citation["rows"]["scores"], citation["manifest"]["planned"]) == (True, 2, 2)

    assert export(cli, copy, "second").code == 0
    assert (tmp_path / "second" / "SHA256SUMS").read_bytes() == checksums
    before = query(copy, "FROM scores ORDER BY ALL")
    assert cli("rescore", "--reextract", "--store", copy).code == 0
    assert query(copy, "FROM scores ORDER BY ALL") == before
    monkeypatch.chdir(tmp_path / "second")
    with duckdb.connect("warehouse.duckdb", read_only=True) as client:
        assert client.sql("SELECT count(*) FROM scores").fetchall() == [(2,)]


DATASET = """[dataset]
title = "Readiness <b>of</b> Zürich: *two* sites"
authors = [{ name = "Family, Given", affiliation = "A University", orcid = "0000-0000-0000-000X" }, "A Working Group"]
license = "cc by 4.0"
doi = "https://doi.org/10.1234/example.5"
"""


def test_a_copy_is_ready_to_deposit_and_its_description_is_signed_but_no_part_of_its_digest(cli, store):
    plain = export(cli, store, "plain")
    assert "set title, authors, licence under [dataset]" in plain.err
    assert yaml.safe_load(Path("plain/CITATION.cff").read_text())["authors"] == [{"name": "anonymous"}]
    Path("sweepmark.toml").write_text(DATASET)
    described, digest = export(cli, store, "copy"), plain.out.split()[-1]
    assert (described.err, described.out.split()[-1]) == ("", digest)

    cited = yaml.safe_load(Path("copy/CITATION.cff").read_text())
    assert [cited[key] for key in ("cff-version", "type", "license", "doi")] == [
        "1.2.0",
        "dataset",
        "CC-BY-4.0",
        "10.1234/example.5",
    ]
    assert cited["authors"] == [
        {"family-names": "Family", "given-names": "Given", "affiliation": "A University", "orcid": "https://orcid.org/0000-0000-0000-000X"},
        {"name": "A Working Group"},
    ]  # fmt: skip
    package = json.loads(Path("copy/datapackage.json").read_bytes())
    assert (package["title"], package["licenses"][0]["name"]) == (cited["title"], "CC-BY-4.0")
    assert {Path("copy", each["path"]) for each in package["resources"]} == set(Path("copy").rglob("*.parquet"))
    for each in package["resources"]:
        content = (path := Path("copy", each["path"])).read_bytes()
        assert (each["bytes"], each["hash"]) == (len(content), f"sha256:{hashlib.sha256(content).hexdigest()}")
        assert [field["name"] for field in each["schema"]["fields"]] == pq.read_schema(path).names
    readme = Path("copy/README.md").read_text()
    assert readme.startswith("# Readiness \\<b\\>of\\</b\\> Zürich: \\*two\\* sites\n")
    assert all(text in readme for text in (digest, "## Method", "| targets | 2 |", "Rubric site@0.8", "CC-BY-4.0"))
    assert "| `llms_links` |" in Path("copy/data-dictionary.md").read_text()

    assert cli("keygen").code == cli("attest", "--export", "copy", "--key", "signing.key").code == 0
    assert cli("verify", "copy/signature.json", "--trust", "trust.json").code == 0
    Path("copy/CITATION.cff").write_text("license: MIT")
    assert cli("verify", "copy/signature.json", "--trust", "trust.json").code == 1


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('[dataset]\nlicence = "Creative Commons"', "such as CC-BY-4.0"),
        ('[dataset]\ntitel = "A"', "choose among title"),
        ('[dataset]\nauthors = [{ name = "A", orcid = "1" }]', "four groups"),
        ('[datset]\ntitle = "A"', "did you mean dataset"),
        ('title = "A"', "outside [dataset]"),
    ],
)
def test_a_wrong_description_is_refused(cli, store, content, problem):
    Path("sweepmark.toml").write_text(content)
    assert (problem in export(cli, store, "copy").err, Path("copy").exists()) == (True, False)


def test_without_bodies_it_replays_all_but_what_needs_them(cli, store, tmp_path):
    assert export(cli, store, "sweepmark-store", "--no-bodies").code == 0
    assert query(tmp_path / "sweepmark-store", "FROM bodies") == []
    assert cli("rescore", "--rubric", "site@0.6").code == cli("show", "a.test").code == 0
    for options in (["--reextract"], ["--rubric", ROOT / "docs" / "example-rubric.yaml"]):
        result = cli("rescore", *options)
        assert (result.code, "exported without bodies" in result.err) == (2, True)


def test_nothing_is_overwritten_and_no_half_sweep_is_published(cli, store, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes.txt").write_text("mine")
    assert export(cli, store, "taken").code == export(cli, store, "no/such").code == 2
    assert cli("export", "--store", store, "--citable", "copy").code == 2
    assert export(cli, store, "begun").code == 0
    folder = Store(tmp_path / "begun").sweep("march")
    folder.describe(folder.description() | {"finished_at": None})
    assert "unfinished" in export(cli, "begun", "copy").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["begun", "taken"]


def test_a_private_rubric_is_copied_only_if_it_is_named(cli, store, tmp_path):
    shutil.copytree(store, tmp_path / "mine")
    write_few_checks(tmp_path)
    for name, version in (("site", "0.9-draft"), ("ours", "1")):
        Path("r.yaml").write_text(f'name: {name}\nversion: "{version}"\nextends: few.yaml\ndescription: Secret {name}.')
        assert cli("rescore", "--rubric", "r.yaml", "--store", "mine").code == 0

    def rubrics_and_secrets(copy):
        texts = b"".join(path.read_bytes() for path in Path(copy).rglob("*") if path.is_file())
        rubrics = [name for (name,) in query(copy, "SELECT DISTINCT rubric FROM scores ORDER BY 1")]
        return rubrics, [secret in texts for secret in (b"0.9-draft", b"Secret site", b"Secret ours")]

    assert "--rubric site@0.9-draft publishes it" in export(cli, "mine", "plain").err
    assert rubrics_and_secrets("plain") == (["site@0.8"], [False, False, False])
    assert export(cli, "mine", "named", "--rubric", "site@0.9-draft").code == 0
    assert rubrics_and_secrets("named") == (["site@0.8", "site@0.9-draft"], [True, True, False])
    assert export(cli, "mine", "misspelt", "--rubric", "site@0.9").code == 2


def test_two_sweeps_are_both_copied_signed_and_exported(cli, store):
    assert export(cli, store, "copy", "--sweep", "other").code == cli("keygen").code == 0
    assert query("copy", "SELECT sweep, count(*) FROM scores GROUP BY 1 ORDER BY 1") == [("march", 2), ("other", 1)]
    citation = json.loads(Path("copy/citation.json").read_bytes())
    assert [(each["sweep"], each["rows"]["scores"]) for each in citation["sweeps"]] == [("march", 2), ("other", 1)]
    assert cli("attest", "--export", "copy", "--key", "signing.key").code == 0
    verified = cli("verify", "copy/signature.json", "--trust", "trust.json")
    assert (verified.code, "march, other" in verified.out) == (0, True)
    for sweeps, rows in ((["--sweep=other"], 1), (["--sweep=other", "--sweep=march"], 3)):
        assert len(cli("export", *sweeps, "--format", "jsonl", "--store", store).out.splitlines()) == rows
