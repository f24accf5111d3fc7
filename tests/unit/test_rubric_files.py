"""Rubric files: what loads, what is refused and how, and what ships."""

import json
import re

import jsonschema
import pytest
import yaml

from tests.support.harness import ROOT
from warehouse.rubric.expressions import FUNCTIONS
from warehouse.rubric.lint import lint
from warehouse.rubric.loading import current_rubric, load_rubric, shipped_ids, shipped_rubric
from warehouse.rubric.validation import validate
from warehouse.sql import open_database

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "docs" / "example-rubric.yaml"
START = 'name: site\nversion: "0.9-draft"\nextends: site@0.8\n'
# A released rubric never changes: stores refuse other content under its name.
PINNED = {
    "site@0.6": "d1e690fede2d7674cffdc42a98206fa16a4c24517e588e3ff7cd22fcf84d0d90",
    "site@0.8": "7f33e684f371f83f96923f20f08f284cedbaa0ca33ec68755b7e1defa6ec7616",
    "site@0.7": "16b20e6411d05832600751e0d1e46c9d50807e1d1758d56e0ded6383d0b50df0",
    "package@1.0": "d9aeb4681d7d3190fbf81af9b0e17c156d18832c78676cb83685756a8bcce20d",
    "package@1.1": "93b1e4867677f0a4c03078a77818204890fd33dbedef252e30c4ce36cb658646",
    "endpoint@1.0": "54cb15e0b14cb6944bfa8317afe1155608cb7e6c0968b7fb87a77f8e23b82342",
}


def with_rule(when, **fields):
    rules = [{"when": when, "status": "pass", "reason": "a", **fields}, {"status": "fail", "reason": "b"}]
    return f"checks: {json.dumps({'https': {'rules': rules}})}"


def test_shipped_rubrics_are_pinned_and_valid():
    assert {name: shipped_rubric(name).content_hash for name in shipped_ids()} == PINNED
    for name in shipped_ids():
        validate(shipped_rubric(name))
        assert lint(shipped_rubric(name)) == []


def test_the_checks_are_those_of_the_rubrics_tables():
    cells = {}
    for check in current_rubric().checks.values():
        count, weight = cells.get((check.dimension, check.tier), (0, 0))
        cells[check.dimension, check.tier] = count + 1, weight + check.weight
        assert all((check.rationale, check.requests, check.observes, check.fix, *(rule.detail for rule in check.rules)))
    # For each dimension, the number and total weight of its essential, recommended and emerging checks.
    assert {d: [cells[d, tier] for tier in current_rubric().tiers] for d in current_rubric().dimensions} == {
        "discoverability": [(4, 8), (6, 9), (1, 1)],
        "content": [(5, 12), (6, 7), (2, 2)],
        "bot-access": [(4, 6), (4, 6), (3, 3)],
        "protocol": [(4, 6), (6, 9), (4, 5)],
        "commerce": [(4, 5), (4, 9), (4, 4)],
    }


def test_the_example_loads_as_it_stands(cli):
    rubric = load_rubric(str(EXAMPLE))
    assert set(rubric.checks) ^ set(current_rubric().checks) == {"agents-md", "hsts", "humans-txt"}
    assert (rubric.checks["llms-txt"].weight, rubric.checks["llms-txt"].tier) == (1, "essential")
    assert (rubric.dimension_weights("general")["protocol"], rubric.dimension_weights("retail")["protocol"]) == (30, 15)
    rows = [line.split() for line in cli("rubric", "check", EXAMPLE).out.splitlines()[-62:]]
    for column in range(1, 9):
        for commercial in (0, -1):
            worths = [row[column].split("/")[commercial] for row in rows]
            assert sum(float(each) for each in worths if each != "-") == pytest.approx(100, abs=0.2)


def test_the_published_schema_takes_real_files_and_refuses_wrong_ones():
    schema = json.loads((ROOT / "docs" / "rubric.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)

    def is_valid(text):
        return validator.is_valid(json.loads(json.dumps(yaml.safe_load(text))))

    assert all(is_valid(path.read_text()) for path in (EXAMPLE, *current_rubric().of.rubric_folder.glob("*.yaml")))
    wrong = (
        "checks: {https: {wieght: 1}}",
        "checks: {https: {weight: -1}}",
        "checks: {https: {rules: [{status: pass}]}}",
    )
    assert not any(is_valid(START + each) for each in wrong)
    assert not is_valid('name: site\nversion: "1"')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_how_a_file_was_saved_changes_nothing(tmp_path, encoding):
    (tmp_path / "r.yaml").write_text(EXAMPLE.read_text(), encoding=encoding, newline="\r\n")
    assert load_rubric(str(tmp_path / "r.yaml")).content_hash == load_rubric(str(EXAMPLE)).content_hash


def test_signals_stay_dropped_beside_a_dropped_profile(tmp_path):
    (tmp_path / "r.yaml").write_text(START + "signals: null\nprofiles: {retail: null}")
    assert load_rubric(str(tmp_path / "r.yaml")).signals == {}


def test_a_file_can_extend_a_file_and_drop_a_check_that_a_level_needs(tmp_path):
    (tmp_path / "base.yaml").write_text(START + "checks: {llms-txt: null, docs: null}")
    (tmp_path / "r.yaml").write_text('name: mine\nversion: "1"\nextends: base.yaml\nlevels: {3: {score: 60}}')
    rubric = load_rubric(str(tmp_path / "r.yaml"))
    assert (rubric.id, rubric.levels[3].score, rubric.levels[3].requires) == (
        "mine@1",
        60,
        ["server-rendered", "agent-access"],
    )
    assert rubric.profiles["developer"].levels == {4: ["openapi"]}


def test_a_dropped_profile_takes_its_signals_along(tmp_path):
    (tmp_path / "r.yaml").write_text(START + "profiles: {marketplace: null}\nchecks:\n")
    rubric = load_rubric(str(tmp_path / "r.yaml"))
    assert ("several-sellers" in rubric.signals, rubric.checks["product-feed"].scope) == (False, ["retail"])


def test_dropping_reaches_a_lone_scope_and_a_whole_section(tmp_path):
    (tmp_path / "base.yaml").write_text(START + "checks: {https: {scope: retail}}")
    own = "profiles: {retail: null}\nlevels: null\ndescription:"
    (tmp_path / "r.yaml").write_text(START.replace("site@0.8", "base.yaml") + own)
    rubric = load_rubric(str(tmp_path / "r.yaml"))
    assert (rubric.checks["https"].scope, rubric.levels, rubric.profiles["saas"].levels) == ([], {}, {})


@pytest.mark.parametrize("fault", ["checks: [", "checks: {htps: null}", "checks: {https: {wieght: 1}}"])
def test_a_fault_in_a_parent_names_that_file(cli, tmp_path, fault):
    (tmp_path / "base.yaml").write_text(START + fault)
    (tmp_path / "r.yaml").write_text(START.replace("site@0.8", "base.yaml"))
    assert cli("rubric", "check", "r.yaml").err.startswith("Error: base.yaml, which r.yaml extends: ")


def test_what_is_valid_but_senseless_is_warned_of(cli, tmp_path):
    (tmp_path / "r.yaml").write_text(
        START
        + """
grades: {B: {score: 90}, D: {score: 50}, f: {score: 10}, S: {score: 99}, A+: {score: 95}}
levels: {0: {score: 5}, 3: {score: 35}, 6: {name: Same}, 7: {name: Further, requires: [feed]}}
scopes: {api: {when: "profile IN ('devloper', 'saas')"}}
checks: {https: {rules: [{status: warn, reason: a}]}}
signals:
blockers:
"""
    )
    result = cli("rubric", "check", "r.yaml")
    assert (result.code, "is valid" in result.out) == (0, True)
    assert "grades.B: it starts at 90, and so ranks above A at 85." in result.err
    assert sorted(re.findall(r"Warning: r.yaml: (\S+):", result.err)) == [
        *("blockers", "grades.B", "grades.D", "grades.f", "levels.0", "levels.1", "levels.3.score", "levels.6"),
        *("scopes.api.when", "signals"),
    ]


def test_a_packages_grades_have_an_order_too(tmp_path):
    (tmp_path / "r.yaml").write_text(START.replace("site@0.8", "package@1.0") + "grades: {medium: {score: 90}}")
    assert lint(load_rubric(str(tmp_path / "r.yaml"))) == [
        "grades.medium: it starts at 90, and so ranks above high at 80"
    ]


def test_no_allowed_function_is_volatile():
    volatile = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE stability = 'VOLATILE' OR has_side_effects"
    assert {name for (name,) in open_database().execute(volatile).fetchall()} & set(FUNCTIONS) == set()


UNSAFE = [
    "now() > scanned_at",
    "random() > 0.5",
    "current_date > scanned_at",
    "CURRENT_TIMESTAMP > scanned_at",
    "age(scanned_at) IS NULL",
    "getenv('HOME') = ''",
    "current_setting('threads') = 1",
    "(SELECT true)",
    "EXISTS (FROM read_text('r.yaml'))",
    "host IN (FROM 'r.yaml')",
    "true; COPY (SELECT 1) TO 'written.csv'",
    "true FROM range(3)",
    "true) OR (true",
    "true UNION SELECT true",
    "count(*) > 0",
    "row_number() OVER () = 1",
    "len(repeat('a', 1000000000)) > 0",
    "list_aggregate([1], 'sum') = 1",
    "main.random() > 0",
    "host.now() IS NULL",
    "len(list_filter([1], lambda current_date: true)) > 0 AND current_date IS NULL",
    "$1",
    "COLUMNS(*) IS NULL",
]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *((with_rule(sql), r"checks\.https\.rules\[0\]\.when") for sql in UNSAFE),
        (with_rule("true", detail="{now()}"), r"rules\[0\]\.detail: now"),
        (with_rule("true", status="warn", points="random()"), r"rules\[0\]\.points: random"),
        ("signals: {feed: {when: random() > 0}}", r"signals\.feed\.when"),
        ("values: {unused: now()}", r"values\.unused"),
        ("values: {a: b, b: a}", "in terms of itself"),
        (with_rule("home_wrods > 1"), "did you mean home_words"),
        (with_rule("regexp_matches(home_title, '(?=x)')"), "does not fit"),
        (with_rule("home_status = 'ok'"), "does not fit"),
        (with_rule("home_title.lower() = 'a'"), r"lower\(x\)"),
        ("profiles: {retial: {dimensions: {commerce: 50}}}", "did you mean retail"),
        ("values: {markdown_type: '[]'}", "did you mean markdown_types"),
        (with_rule("home_words"), "make it a condition"),
        (with_rule("lower(home_words, 1) = 1"), "does not fit"),
        (with_rule("true", status="pas"), r"rules\[0\]\.status.*did you mean pass"),
        (with_rule("true", status="na"), "na_reason"),
        (with_rule(None), "last rule"),
        ("checks: {llms-text: {weight: 1}}", r"checks\.llms-text.*did you mean llms-txt"),
        ("checks: {agent-md: null}", "did you mean agents-md"),
        ("checks: {https: {wieght: 1}}", r"checks\.https\.wieght.*did you mean weight"),
        ("checks: {https: {weight: -1}}", r"checks\.https\.weight"),
        ("checks: {https: {weight: .nan}}", r"checks\.https\.weight"),
        ("checks: {https: {dimension: contnet}}", r"checks\.https\.dimension.*did you mean content"),
        ("checks: {https: {tier: esential}}", "did you mean essential"),
        ("checks: {https: {scope: [retial]}}", "did you mean retail"),
        ("checks: {https: {reads: {doc: 'http://a.test/'}}}", r"checks\.https\.reads\.doc"),
        ("checks: {https: {reads: {doc: /a}, rules: [{when: doc.stauts = 1, status: pass, reason: a}, {status: fail, reason: b}]}}", "did you mean status"),
        ("dimensions: {protocl: 30}", "did you mean protocol"),
        ("levels: {1: {requires: [htps]}}", "did you mean https"),
        ("checks: {https: {dimension: Content.}}", r"checks\.https\.dimension.*did you mean content"),
        ("checks: {https: {scope: [Retail]}}", r"scope\[0\].*did you mean retail"),
        ("checks: {LLMS-TXT: {weight: 1}}", "did you mean llms-txt"),
        ("checks: {https: {reads: {doc: humans.txt}}}", "did you mean /humans.txt"),
        ("checks: {https: {reads: {my-doc: /a}}}", "did you mean my_doc"),
        ("checks: {https: {weight: '2'}}", "weight.*without quotes"),
        (with_rule("true", status="PASS"), "did you mean pass"),
        (with_rule("true", reasn="a"), r"rules\[0\]\.reasn.*did you mean reason"),
        ("signals: {fead: {weight: 3}}", "did you mean feed"),
        ("blockers: {dedline: {note: a}}", "did you mean deadline"),
        ("grades: {A: 90}", r"grades\.A.*score, label"),
        ("profiles: {retail: {commerce: 50}}", "those here are dimensions, levels"),
        ("checks:\n\thttps: null", "line 5.*spaces"),
        ('name: a\nversion: "1"', "extends"),
        ("cheks: {}", "did you mean checks"),
        ("checks: {https: {weight: 1}, https: {weight: 2}}", "given twice"),
        ("checks: [", "not YAML"),
        ("a: " + "[" * 100_000, "nest"),
        ("a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 10}]\n" for n in range(1, 12)), "aliases"),
        ("name: site\nversion: 0.10\nextends: site@0.8", "version.*quotes"),
        ('name: site\nversion: "0.8"\nextends: site@0.8\nchecks: {https: null}', "ships with other content"),
        ('name: site\nversion: "1"\nextends: site@0.88', "did you mean site@0.8"),
        ('name: site\nversion: "1"\nextends: r.yaml', "loops"),
    ],
    ids=lambda value: value[-50:],
)  # fmt: skip
def test_a_wrong_rubric_is_refused_with_its_place(cli, tmp_path, text, words):
    (tmp_path / "r.yaml").write_text(text if text.startswith("name:") else START + text)
    result = cli("rubric", "check", "r.yaml")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert re.search(f"r.yaml: .*{words}", result.err), result.err
    assert [path.name for path in tmp_path.iterdir()] == ["r.yaml"]
