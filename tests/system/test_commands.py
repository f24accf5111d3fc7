"""The command line, as a user meets it."""

import csv
import io
import json
import re
import shlex
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest

from sweepmark.demo import features as f
from tests.support.harness import network_flags, query, run_process
from tests.support.site_changes import head, serve
from warehouse.rubric.loading import current_rubric


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result = run_process("demo", cwd=folder)
    assert result.returncode == 0, result.stderr
    result.store = folder / "sweepmark-store"
    return result


def test_the_demo_covers_every_profile_grade_and_refusal(demo):
    rubric = current_rubric()
    assert "made up" in demo.stdout
    assert "Traceback" not in demo.stderr
    ((sites, profiles, grades, refusals),) = query(
        demo.store,
        "SELECT count(score), list(profile), list(grade), list(blocked_reason) FROM scores WHERE rubric = ?",
        rubric.id,
    )
    assert sites >= 40
    assert (set(profiles), set(grades)) == (set(rubric.profiles), {*rubric.grades, "NA"})
    # The demo's list has no sections, which test_sections.py covers.
    assert set(refusals) == {*rubric.blockers, None} - {"internal_error", "not_collected", "no_section"}


def test_the_demo_has_endpoints(demo):
    shown = dict(
        re.findall(r"^mcp\+https://mcp.test:\d+/(\w+)/mcp +\S+ +(?:not measured: )?(\w+)", demo.stdout, re.MULTILINE)
    )
    assert (len(shown), shown["members"], shown["moved"], shown["poisoned"]) == (6, "needs_login", "not_mcp", "low")


def test_the_funnel_adds_up_and_the_suggested_commands_run(demo, cli):
    steps = {name: int(count) for name, count in re.findall(r"^  (\w[\w ]*?) +(\d+)$", demo.stdout, re.MULTILINE)}
    assert steps["listed"] == steps["rejected"] + steps["excluded"] + steps["not measured"] + steps["scored"] == 71
    assert re.search(r"70/70, [\d.]+/s, .* left", demo.stderr)
    suggestions = demo.stdout.partition("Try next:")[2].partition("Report:")[0].strip().splitlines()
    assert [cli(*shlex.split(line)[1:], "--store", demo.store).code for line in suggestions] == [0, 0]


def test_show_prints_fixes_by_gain_with_their_evidence(demo, cli):
    out = cli("show", "Basic-Shop.test", "--all", "--store", demo.store).out
    gains = [float(gain) for gain in re.findall(r"^ +\+([\d.]+) ", out, re.MULTILINE)]
    assert gains == sorted(gains, reverse=True)
    assert sum(gains) == pytest.approx(100 - float(re.search(r"Score +([\d.]+)", out)[1]), abs=0.5)
    assert re.search(
        r"llms-txt \(fail\)\n.*Seen: .*\n.*GET \S+/llms.txt -> 404.*\n.*Fix: .*\n.*\$ curl .*/llms.txt", out
    )
    assert re.search(r"Profile +retail", out)
    assert "Only for publisher sites: article-schema, feed" in out
    assert "Not measured (challenge)" in cli("show", "bot-wall.test", "--store", demo.store).out


def test_a_record_equals_the_stored_score(demo, cli):
    record = json.loads(cli("show", "tidy-api.test", "--json", "--store", demo.store).out)
    columns = "host, score, grade, level, confidence, profile, fingerprint"
    assert [tuple(record[name] for name in columns.split(", "))] == query(
        demo.store, f"SELECT {columns} FROM scores WHERE sweep = 'demo' AND host = 'tidy-api.test'"
    )
    outcomes = "SELECT check_id, status, points, counted, na_reason FROM outcomes WHERE sweep = 'demo' AND host = 'tidy-api.test'"
    assert {(c["id"], c["status"], c["points"], c["counted"], c["naReason"]) for c in record["checks"]} == set(
        query(demo.store, outcomes)
    )
    assert (record["rubric"], record["blockedNote"], len(record["checks"])) == ("0.8", None, 61)


def test_sql_formats(demo, cli):
    sql = "SELECT '=1+1' AS \"@a\", -1.5 AS b, NULL AS b, 'x' || chr(27) || '[2J[red]' AS c, 'NaN'::DOUBLE AS d"
    run = {name: cli("sql", sql, "--format", name, "--store", demo.store).out for name in ("table", "csv", "json")}
    assert json.loads(run["json"]) == [{"@a": "=1+1", "b": -1.5, "b_1": None, "c": "x\x1b[2J[red]", "d": None}]
    assert [row[:3] for row in csv.reader(io.StringIO(run["csv"]))] == [["'@a", "b", "b_1"], ["'=1+1", "-1.5", ""]]
    assert r"x\x1b[2J[red]" in run["table"]
    assert json.loads(cli("sql", "FROM scans WHERE false", "--format", "json", "--store", demo.store).out) == []


def test_export(demo, cli, tmp_path):
    assert len(list(csv.DictReader(io.StringIO(cli("export", "--store", demo.store).out)))) == 46 + 70 + 6
    assert cli("export", "outcomes", "--out", "o.parquet", "--rubric", "site@0.8", "--store", demo.store).code == 0
    assert len(pq.read_table(tmp_path / "o.parquet")) == (46 + 70) * 61
    assert cli("export", "scans", "--out", "s.jsonl", "--sweep", "demo", "--store", demo.store).code == 0
    assert json.loads((tmp_path / "s.jsonl").read_text().splitlines()[0])["labels"] == {"made_up": "true"}


def test_rubric_list_and_show(cli):
    assert re.search(r"site@0.8 +61 .* current", cli("rubric", "list").out)
    assert re.search(r"llms-txt +content +essential +3 +all", cli("rubric", "show", "site@0.8").out)
    assert len(json.loads(cli("rubric", "show", "--json").out)["checks"]) == 61


def test_scan_reuses_only_a_young_score_from_a_public_address_under_the_same_options(web, cli, monkeypatch):
    site, wall = web.add("a.test", f.readable_page), web.add("wall.test", serve("/", status=403))

    def crawls(*options, target=site):
        web.visits.clear()
        assert cli("scan", target.origin, *network_flags(web), *options).code == 0
        return bool(web.visits)

    assert [crawls(), crawls()] == [True, True]
    monkeypatch.setattr("orchestration.reuse.is_public", lambda _: True)
    assert [crawls(), crawls("--profile", "retail"), crawls(), crawls("--fresh")] == [False, True, False, True]
    assert [crawls(target=wall), crawls(target=wall), crawls("--ignore-robots"), crawls()] == [True] * 4

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(UTC) + timedelta(hours=6, minutes=1)

    monkeypatch.setattr("orchestration.reuse.datetime", Later)
    assert crawls()


def test_scan_as_a_gate_and_with_a_config_file(web, cli, tmp_path):
    title = head(f"<title>\x1b]0;owned\x07 [bold]{'x' * 900}</title>")
    site, wall = (
        web.add("a.test", title, serve("/agents.md", "# A", "text/\x9b31m")),
        web.add("b.test", serve("/", status=403)),
    )
    (tmp_path / "sweepmark.toml").write_text(
        f'[network]\nallow-net = ["127.0.0.1/32"]\nnameserver = "127.0.0.1:{web.dns_port}"\nca_bundle = "{web.ca_bundle}"'
    )
    assert [cli("scan", site.origin, "--fail-under", score).code for score in (20, 90)] == [0, 1]
    assert [cli("scan", wall.origin).code, cli("scan", wall.origin, "--fail-under", 0).code] == [0, 1]
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", cli("scan", site.origin).out)
    assert max(len(check["detail"]) for check in json.loads(cli("scan", site.origin, "--json").out)["checks"]) <= 500


def test_a_dry_run_sends_and_stores_nothing(web, tmp_path):
    listing = "".join(f"{rank},{web.add(f's{rank}.test').origin}\n" for rank in range(1, 151)) + "151,bad-.example\n"
    (tmp_path / "out.txt").write_text("s1.test")
    result = run_process(
        "sweep",
        "-",
        "--dry-run",
        "--top",
        120,
        "--exclude",
        "out.txt",
        *network_flags(web),
        input=listing,
        cwd=tmp_path,
    )
    assert re.search(
        r"listed +151\n +rejected +1\n +line 151: 'bad-.example'.*\n +not selected +30\n +excluded +1\n +to scan +119",
        result.stdout,
    )
    assert (web.visits, [path.name for path in tmp_path.iterdir()]) == ([], ["out.txt"])


def test_a_name_belongs_to_its_list(web, cli, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(web.add(f"{name}.test").origin)
    assert cli("sweep", "a", "--name", "x", *network_flags(web)).code == 0
    web.visits.clear()
    assert cli("sweep", "a", "--name", "x", *network_flags(web)).code == 0
    assert "another list" in cli("sweep", "b", "--name", "x", *network_flags(web)).err
    assert web.visits == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("sweep missing.csv", "check its path"),
        ("sweep .", "check its path"),
        ("sweep list --rubric site@0.88", "did you mean site@0.8"),
        ("sweep list --profile retial", "did you mean retail"),
        ("sweep list --top 0", "--top"),
        ("sweep list --seed 3", "add --sample"),
        ("sweep list --name ../x", "cannot name a sweep"),
        ("sweep list --allow-net home", "such as 127.0.0.0/8"),
        ("sweep list --nameserver dns.test", "IP address and port"),
        ("sweep list --doh yes", "URL, or off"),
        ("sweep list --ca-bundle list", "PEM file"),
        ("sweep list --contact 'a\r\nX: 1'", "plain ASCII"),
        ("sweep list --exclude missing", "check its path"),
        ("sweep list --store list", "give --store a folder"),
        ("sweep list --tpo 3", "--help"),
        ("sweep many", "add --contact"),
        ("sweep", "--help"),
        ("scan bad-.example", "such as example.com"),
        ("show a.test", "run a sweep first"),
        ("show a.test --store DEMO", "run sweepmark scan"),
        ("sql 'FROM score' --store DEMO", "scores"),
        ("sql '' --store DEMO", "SHOW TABLES"),
        ("export outcome --store DEMO", "did you mean outcomes"),
        ("export --sweep dmeo --store DEMO", "did you mean demo"),
        ("export --format parquet --store DEMO", "add --out"),
        ("rubric show nothing", "site@0.8"),
    ],
)
def test_wrong_usage_gets_one_sentence_and_exit_2(demo, cli, tmp_path, monkeypatch, arguments, words):
    monkeypatch.setattr("orchestration.steps._scan", lambda *_: pytest.fail("the crawl began"))
    (tmp_path / "list").write_text("a.test\n")
    (tmp_path / "many").write_text("".join(f"s{n}.test\n" for n in range(101)))
    result = cli(*shlex.split(arguments.replace("DEMO", str(demo.store))))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert words in result.err
    assert not (tmp_path / "sweepmark-store").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [("contcat = 'a'", "did you mean contact"), ("doh = [", "not TOML"), ("concurrency = 0", "concurrency")],
)
def test_a_wrong_config_file(cli, tmp_path, content, words):
    (tmp_path / "sweepmark.toml").write_text(content)
    result = cli("sweep", "missing.csv")
    assert (result.code, words in result.err) == (2, True)
