"""Replay over a stored sweep whose sites are gone, and verification of its records."""

import json
import shutil

import pytest

from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH
from tests.support.few_checks import quick_sweep, write_few_checks
from tests.support.harness import ROOT, Swept, query, sweep
from tests.support.replayed_sweep import VERSIONS, add_sites, replayed_sweep
from tests.support.site_changes import serve
from warehouse.registry import kind_named
from warehouse.rubric.loading import load_rubric, shipped_rubric

EXAMPLE = ROOT / "docs" / "example-rubric.yaml"
START = 'name: site\nversion: "0.9-draft"\nextends: site@0.8\n'
SHORT_START = START.replace("site@0.8", "few.yaml")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return replayed_sweep(tmp_path_factory)


@pytest.fixture
def store(original, tmp_path):
    return shutil.copytree(original.store, tmp_path / "sweepmark-store")


def replayed(cli, store, text):
    write_few_checks(store.parent)
    (store.parent / "r.yaml").write_text(text)
    result = cli("rescore", "--rubric", "r.yaml")
    assert result.code == 0, result.err
    swept = Swept(store, None, load_rubric("r.yaml"))
    swept.warnings = result.err
    return swept


def test_reextraction_keeps_the_facts_of_other_versions(cli, store, monkeypatch):
    monkeypatch.setattr(kind_named("site"), "extractor_version", 1000)
    assert cli("rescore", "--reextract").code == 0
    assert query(
        store, "SELECT count(DISTINCT extractor_version), count(*) FROM site_facts JOIN scans USING (scan_id)"
    ) == [(2, 28)]
    assert query(store, "SELECT DISTINCT extractor_version FROM scores") == [(1000,)]


def test_the_example_on_an_old_sweep(cli, store, original):
    swept = replayed(cli, store, EXAMPLE.read_text())
    assert [swept.observed(host, "hsts") for host in ("perfect.test", "bare.test", "wall.test")] == [
        "pass",
        "fail",
        "na",
    ]
    humans = swept.outcomes["perfect.test", "humans-txt"]
    assert (humans.na_reason, humans.counted, humans.gap_owner) == ("not_collected", False, "scanner")
    assert swept.scores["perfect.test"].score == 100 > 100 * swept.scores["perfect.test"].confidence
    assert ("perfect.test", "agents-md") not in swept.outcomes
    assert query(store, "FROM scores WHERE rubric = 'site@0.8' ORDER BY ALL") == query(
        original.store, "FROM scores ORDER BY ALL"
    )
    assert query(store, "SELECT rubric, count(*) FROM checks GROUP BY 1 ORDER BY 1") == [
        ("site@0.8", 61),
        ("site@0.9-draft", 62),
    ]
    assert "did you mean site@0.9-draft?" in cli("rubric", "show", "site@0.9-drft").err


def own_checks(**conditions):
    rules = '[{{when: "{}", status: pass, reason: met}}, {{status: fail, reason: unmet}}]'
    fields = "dimension: content, tier: emerging, weight: 0, rationale: A test., reads: {doc: /.well-known/ucp}"
    return SHORT_START + "checks:\n" + "".join(f"  {name}: {{{fields}, rules: {rules.format(sql)}}}\n" for name, sql in conditions.items())  # fmt: skip


def test_a_test_of_an_unread_fact_gives_no_credit_beside_a_read_one(web, cli, tmp_path):
    web.add("unread.test", f.readable_page, serve("/llms.txt", status=503))
    web.add("absent.test", f.readable_page)
    store = shutil.copytree(quick_sweep(web, tmp_path / "swept").store, tmp_path / "sweepmark-store")
    conditions = {
        "both": "home_has_h1 AND llms_links IS NULL",
        "negated": "NOT (NOT home_has_h1 OR llms_links IS NOT NULL)",
        "defaulted": "doc.status = 404 AND coalesce(llms_links, 0) < home_words",
        "either": "home_has_h1 OR llms_links IS NULL",
    }
    swept = replayed(cli, store, own_checks(**conditions))
    assert [swept.observed("absent.test", name) for name in conditions] == ["pass"] * 4
    assert [swept.outcomes["unread.test", name].reason for name in conditions] == [*["server_error"] * 3, "met"]


def test_the_json_of_a_read_is_null_for_a_catch_all_or_a_malformed_body(web, cli, tmp_path):
    bodies = {
        "good": '\ufeff{"a": "b"}',
        "cut": '{"a": "b',
        "half": '{"a": "b", "c": "\\ud800"}',
        "deep": "[" * 100_000,
    }
    for name, text in bodies.items():
        web.add(f"{name}.test", serve("/.well-known/ucp", text, "application/json"))
    web.add("catch-all.test", serve(ANY_PATH, '{"a": "b"}', "application/json"))
    web.add("absent.test")
    store = shutil.copytree(quick_sweep(web, tmp_path / "swept").store, tmp_path / "sweepmark-store")
    swept = replayed(cli, store, own_checks(field="json_extract_string(doc.json, '$.a') = 'b'"))
    assert {host: swept.outcomes[host, "field"].reason for host in web.sites} == dict.fromkeys(web.sites, "unmet") | {"good.test": "met"}  # fmt: skip
    assert swept.record("good.test")["fingerprint"] == swept.scores["good.test"].fingerprint


def test_a_sweep_that_names_the_rubric_requests_its_paths(web, tmp_path):
    add_sites(web)
    swept = sweep(web, tmp_path, rubrics=[load_rubric(str(EXAMPLE))])
    assert {host: swept.outcomes[host, "humans-txt"].reason for host in web.sites} == {
        "perfect.test": "present",
        "catch-all.test": "absent",
        "closed.test": "robots_disallowed",
        "wall.test": "absent",
        "bare.test": "absent",
    }
    assert swept.record("perfect.test")["fingerprint"] == swept.scores["perfect.test"].fingerprint


def test_facts_profiles_signals_grades_and_levels_can_change(cli, store):
    swept = replayed(
        cli,
        store,
        START
        + """
profiles: {terse: {dimensions: {content: 90}}}
signals: {few-words: {profile: terse, weight: 5, when: home_words < 15}}
grades: {F: null, D: {score: 0}}
levels: {1: {score: 0}}
checks:
  server-rendered: {rules: [{when: home_words >= 12, status: pass, reason: enough}, {status: fail, reason: few}]}
  errs: {dimension: content, tier: emerging, weight: 1, rationale: A, rules: [
    {when: "CASE WHEN host = 'bare.test' THEN host::INTEGER = 1 ELSE true END", status: pass, reason: a},
    {status: fail, reason: b}]}
  typed: {dimension: content, tier: emerging, weight: 1, rationale: A, reads: {home: /}, rules: [
    {when: "home.headers['Content-Type'] LIKE 'text/%' AND 'Date' IN home.headers AND map_contains(home.headers, 'Date')",
     status: pass, reason: a}, {status: fail, reason: b}]}
  lacks: {dimension: content, tier: emerging, weight: 1, rationale: A, rules: [
    {when: "coalesce(llms_links, 0) < 5", status: pass, reason: a}, {status: fail, reason: b}]}
  unread: {dimension: content, tier: emerging, weight: 1, rationale: A, rules: [
    {when: dns_valid_records > 0, status: fail, reason: a}, {status: pass, reason: b}]}
""",
    )
    bare = swept.scores["bare.test"]
    assert (bare.profile, bare.level, swept.observed("bare.test", "server-rendered")) == ("terse", 1, "pass")
    assert "F" not in {score.grade for score in swept.scores.values()}
    assert [swept.outcomes[host, "errs"].reason for host in ("bare.test", "perfect.test")] == ["rule_error", "a"]
    assert "errs is not measured in 1 scans (rule_error)" in swept.warnings
    assert swept.observed("bare.test", "typed") == "pass"
    assert [swept.observed(host, "lacks") for host in ("bare.test", "wall.test")] == ["pass", "na"]
    assert [swept.observed(host, "unread") for host in ("bare.test", "servfail.test")] == ["pass", "na"]


def test_rubric_0_6_undoes_what_0_7_changed(cli, store, original):
    assert cli("rescore", "--rubric", "site@0.6").code == 0
    older = Swept(store, None, shipped_rubric("site@0.6"))
    for host, (check, new, old, *_) in VERSIONS.items():
        assert (original.observed(host, check), older.observed(host, check)) == (new, old), host
    assert (original.scores["slow.test"].blocked_reason, older.scores["slow.test"].blocked_reason) == ("deadline", None)


def test_a_drafts_name_means_the_content_that_scored_last(cli, store):
    shutil.copytree(store / "sweeps" / "test", store / "sweeps" / "z-copy")
    replayed(cli, store, SHORT_START + "checks: {https: {weight: 1}}")
    (store.parent / "r.yaml").write_text(SHORT_START + "checks: {https: {weight: 9}}")
    assert cli("rescore", "--rubric", "r.yaml", "--sweep", "test").code == 0
    assert query(store, "SELECT weight FROM checks WHERE rubric = 'site@0.9-draft' AND check_id = 'https'") == [(9,)]
    assert json.loads(cli("rubric", "show", "site@0.9-draft", "--json").out)["checks"]["https"]["weight"] == 9


def test_only_a_draft_may_change_under_its_name(cli, store):
    for weight in (1, 5):
        replayed(cli, store, SHORT_START + f"checks: {{https: {{weight: {weight}}}}}")
    assert query(store, "SELECT count(*) FROM scores WHERE rubric = 'site@0.9-draft'") == [(14,)]
    assert query(store, "SELECT weight FROM checks WHERE rubric = 'site@0.9-draft' AND check_id = 'https'") == [(5,)]
    replayed(cli, store, SHORT_START.replace("-draft", ""))
    (store.parent / "r.yaml").write_text(SHORT_START.replace("-draft", "") + "checks: {https: null}")
    result = cli("rescore", "--rubric", "r.yaml")
    assert (result.code, "other content" in result.err) == (2, True)


@pytest.fixture(scope="module")
def records(original):
    older = Swept(original.store, None, shipped_rubric("site@0.6"))
    return {
        "good": original.record("remote.test"),
        "wall": original.record("wall.test"),
        "old": older.record("remote.test"),
    }


def check_edit(name, **fields):
    return lambda record: next(each for each in record["checks"] if each["id"] == name).update(fields)


@pytest.mark.parametrize(
    ("which", "edit", "options", "result", "fields"),
    [
        ("good", {}, [], "intact", []),
        ("wall", {}, [], "intact", []),
        ("good", {"host": " REMOTE.test "}, [], "intact", []),
        ("good", lambda record: record["checks"].reverse(), [], "intact", []),
        ("good", check_edit("https", detail="Reworded.", evidence=[]), [], "intact", []),
        ("good", check_edit("openapi", naReason="not_measured"), [], "intact", []),
        ("good", {"host": "other.test"}, [], "tampered", ["fingerprint"]),
        ("good", {"score": 99.0, "grade": "A", "level": 5}, [], "tampered", ["score", "grade", "level"]),
        ("good", lambda record: record["dimensions"].update(content=100.0), [], "tampered", ["dimensions"]),
        ("good", {"gradeLabel": "Superb", "levelName": "Best", "confidence": 0.5}, [], "tampered", ["gradeLabel", "levelName", "confidence"]),
        ("good", check_edit("sitemap", tier="emerging", worth=0), [], "tampered", ["sitemap.tier", "sitemap.worth"]),
        ("good", {"blockedReason": "refused"}, [], "tampered", ["blockedReason"]),
        ("good", {"score": None}, [], "tampered", ["score"]),
        ("good", {"profile": "public"}, [], "tampered", ["score", "scoreMax"]),
        ("good", {"profile": "castle"}, [], "tampered", ["profile"]),
        ("good", {"rubricName": "Site"}, [], "unverified", []),
        ("good", {"rubric": "0.9"}, [], "unverified", ["fingerprint"]),
        ("good", {"rubric": "0.01", "score": 95.0, "rubricHash": None}, [], "unverified", ["fingerprint"]),
        ("good", {"scoreMax": 100.0}, [], "tampered", ["scoreMax"]),
        ("good", {"rubricHash": "0"}, [], "tampered", ["rubricHash"]),
        ("good", check_edit("sitemap", status="pass", points=1), [], "tampered", ["fingerprint", "score", "scoreMax", "dimensions"]),
        ("good", check_edit("sitemap", counted=False), [], "tampered", ["fingerprint", "score", "scoreMax", "dimensions"]),
        ("wall", {"score": 80.0}, [], "tampered", ["score"]),
        ("old", {}, [], "superseded", []),
        ("old", {"host": "other.test", "score": 1.0}, [], "tampered", ["fingerprint", "score"]),
        ("old", {}, ["--rubric", "site@0.6"], "intact", []),
        ("old", {"score": 1.0}, ["--rubric", "site@0.6"], "tampered", ["score"]),
    ],
)  # fmt: skip
def test_verify(cli, records, tmp_path, which, edit, options, result, fields):
    record = json.loads(json.dumps(records[which]))
    edit(record) if callable(edit) else record.update(edit)
    (tmp_path / "r.json").write_text(json.dumps(record), encoding="utf-16")
    run = cli("verify", "r.json", "--json", *options)
    verified = json.loads(run.out)
    assert (verified["result"], [each["field"] for each in verified["disagreements"]]) == (result, fields)
    assert run.code == (result in ("tampered", "unverified"))
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


@pytest.mark.parametrize(
    "content", ["", "[]", "{", '{"host": 1}', '{"host": "a", "host": "b"}', "[" * 100_000], ids=lambda text: text[:20]
)
def test_what_is_no_record(cli, tmp_path, content):
    (tmp_path / "r.json").write_text(content)
    result = cli("verify", "r.json")
    assert (result.code, "scan --json" in result.err) == (2, True)


def test_a_version_without_a_number_is_unknown_not_older(cli, records, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(records["good"] | {"rubric": "strict-draft", "rubricHash": "0"}))
    result = cli("verify", "r.json")
    assert (result.code, "--rubric" in result.out) == (1, True)


def test_verify_names_the_fields_that_nothing_binds(cli, records, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(records["good"] | {"certified": True}))
    unbound = json.loads(cli("verify", "r.json", "--json").out)["unbound"]
    assert {"certified", "scannedAt", "target", "finalOrigin", "checks.detail", "checks.evidence"} <= set(unbound)
    assert not {"host", "score", "dimensions", "checks.status"} & set(unbound)
    assert f"Nothing binds these fields: {', '.join(unbound)}." in " ".join(cli("verify", "r.json").out.split())


def test_verify_refuses_another_rubric_than_the_records(cli, records, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(records["good"]))
    assert "intact" in cli("verify", "r.json").out
    assert cli("verify", "r.json", "--rubric", "site@0.6").code == 2
