"""What `verify` admits, and options that must not be dropped in silence."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from typer.main import get_command

import sweepmark
from sweepmark.cli import app
from sweepmark.config import network_settings
from tests.support.harness import ROOT
from tests.support.statements import IMAGE, anchor, envelope, profile_a, profile_b

ISSUED = ROOT / "tests/golden/issued"
"""Written by the first release. Never rewrite them: they show that its verdicts and records still verify."""
DIGEST = hashlib.sha256(b"the file").hexdigest()
LOCAL = f"pkg:npm/a@1.0.0?checksum=sha256:{DIGEST}"
CARD = "https://agent.test/.well-known/agent-card.json"


def observed(hours_ago, digest=DIGEST):
    time = datetime.now(UTC) - timedelta(hours=hours_ago)
    return f"Observed at {time:%Y-%m-%dT%H:%M:%SZ}." + (f" The artifact is sha256:{digest}." if digest else "")


@pytest.fixture
def failed_step(tmp_path):
    (tmp_path / "trust.json").write_text(json.dumps(anchor()))
    (tmp_path / "right").write_bytes(b"the file")
    (tmp_path / "wrong").write_bytes(b"another file")

    def verify(statement, artifact=None, **options):
        content, artifact = json.dumps(envelope(statement)).encode(), artifact and tmp_path / artifact
        return sweepmark.verify_envelope(content, tmp_path / "trust.json", artifact=artifact, **options).failed_step

    return verify


@pytest.mark.parametrize(
    ("name", "subject", "admitted"),
    [
        ("pkg:npm/%40acme/a@1.0.0", "pkg:npm/@acme/a@1.0.0", True),
        ("pkg:npm/%40acme/a@1.0.0", " PKG:npm/@acme/a ", True),
        ("pkg:pypi/my-server@1.0", "pkg:pypi/My_Server@1.0", True),
        ("pkg:npm/a@1.0.0", "pkg:npm/a@1.0.1", False),
        ("pkg:npm/a@1.0.0", "pkg:npm/a@1.0", False),
        ("pkg:npm/ab@1.0.0", "pkg:npm/a", False),
        ("pkg:npm/a@1.0.0", "pkg:pypi/a@1.0.0", False),
        ("pkg:npm/jsonstream@1.0.0", "pkg:npm/JSONStream@1.0.0", False),
        (LOCAL, "pkg:npm/a@1.0.0", False),
        (LOCAL, "pkg:npm/a", False),
        (LOCAL, LOCAL, True),
        ("pkg:npm/a@1.0.0", LOCAL, False),
        (CARD, CARD, True),
        (CARD, "Agent.test", True),
        (CARD, "https://agent.test/", True),
        (CARD, "http://agent.test", False),
        (CARD.replace(".test", ".test.evil.test"), "agent.test", False),
        ("another issuer's name", "another issuer's name", True),
    ],
)
def test_a_verdict_is_bound_to_its_subject(failed_step, name, subject, admitted):
    assert failed_step(profile_a(name=name), subject=subject) == (None if admitted else "subject")


@pytest.mark.parametrize(
    ("details", "options", "step"),
    [
        ([(1,), (1,)], {"artifact": "right", "max_age": "2h", "subject": "pkg:npm/a@1.0.0"}, None),
        ([(1,)], {"artifact": "wrong"}, "artifact"),
        ([(1,)], {"artifact": "wrong", "signature_only": True}, "artifact"),
        ([(1,), (1, IMAGE)], {"artifact": "right"}, "artifact"),
        ([(1, None)], {"artifact": "right"}, "artifact"),
        ([], {"artifact": "right"}, "artifact"),
        ([(47,)], {"max_age": "2 Days"}, None),
        ([(49,)], {"max_age": timedelta(days=2)}, "age"),
        ([(1,), (24 * 900,)], {"max_age": "52w"}, "age"),
        ([(1,)], {"max_age": "0s"}, "age"),
        ([(-1,)], {"max_age": "1d"}, "age"),
        ([], {"max_age": "1d"}, "age"),
    ],
)
def test_a_verdict_is_bound_to_a_file_and_an_age(failed_step, details, options, step):
    stated = {f"layers.{n}.detail": observed(*each) for n, each in enumerate(details)}
    assert failed_step(profile_a(stated, name=LOCAL), **options) == step


def test_profile_b_is_as_old_as_its_issue(failed_step):
    issued = {"issued_at": f"{datetime.now(UTC) - timedelta(hours=2):%Y-%m-%dT%H:%M:%SZ}"}
    cases = ((issued, "3h"), (issued, "1h"), ({}, "3h"))
    steps = [failed_step(profile_b(changes), image_digest=IMAGE, max_age=age) for changes, age in cases]
    assert steps == [None, "age", "age"]


def test_what_the_first_release_issued_still_verifies(cli):
    def code(name, *options):
        return cli("verify", ISSUED / f"{name}.json", "--trust", ISSUED / "trust.json", *options).code

    assert code("pass", "--subject", "pkg:pypi/sound@1.0.0", "--max-age", "5000w") == 0
    assert [code("fail"), code("fail", "--min-coverage", "0.8"), code("fail", "--signature-only")] == [1, 1, 0]
    assert code("pass", "--subject", "pkg:pypi/other") == code("pass", "--artifact", ISSUED / "trust.json") == 1
    for name in ("site-record", "package-record"):
        result = cli("verify", ISSUED / f"{name}.json")
        assert (result.code, result.out.startswith("superseded"), code(name)) == (0, True, 1)


def options_of(command, path=()):
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from options_of(subcommand, (*path, name))
    yield from ((path, each) for each in command.params if path and each.param_type_name == "option")


def test_no_command_drops_an_option_that_is_given_twice(cli, tmp_path):
    single = [
        (path, each.opts[0]) for path, each in options_of(get_command(app)) if not (each.multiple or each.is_flag)
    ]
    assert {(("rescore",), "--sweep"), (("dagster", "worker"), "--store"), (("sweep",), "--exclude")} <= set(single)
    command = get_command(app)
    for path, option in single:
        with pytest.raises(sweepmark.UsageError, match=f"{option} takes one value"):
            command.main([*path, option, "1", f"{option}=2"], standalone_mode=False)
    assert cli("sql", "SELECT 1", "--store", "a", "--store", "b").code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [("demo", "--store", "ftp://host/store"), ("scan", "localhost", "--store=gs://bucket/a"), ("keygen", "--out", "gs://a/b")],
)  # fmt: skip
def test_a_url_is_no_folder(cli, tmp_path, arguments):
    result = cli(*arguments)
    assert (result.code, "a URL" in result.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("text", "given", "words"),
    [
        ('env = { TOKEN = "secret" }', {}, "Every server scanned in this folder"),
        ('[packages]\narg = ["secret"]', {}, "Every server scanned in this folder"),
        ('allow-net = "10.0.0.0/8"\n[network]\nallow_net = "127.0.0.0/8"', {}, "sets allow_net twice"),
        ("", {"env": ["TOKEN=secret", "TOKEN=other"]}, "two values"),
    ],
)
def test_settings_that_would_leak_or_be_dropped(cli, text, given, words):
    Path("sweepmark.toml").write_text(text)
    with pytest.raises(sweepmark.UsageError, match=words) as raised:
        network_settings(**given)
    assert "secret" not in str(raised.value)


def test_exclusions_of_the_file_and_of_the_command_line_both_hold(cli):
    Path("sweepmark.toml").write_text('exclude = "a.txt"')
    Path("a.txt").write_text("a.test")
    Path("b.txt").write_text("b.test")
    assert network_settings(exclude=Path("b.txt")).guard.excluded_names == {"a.test", "b.test"}


def test_a_file_of_several_packages_gets_no_one_verdict(cli):
    Path("two.json").write_text(json.dumps({"packages": [{"registryType": "npm", "identifier": n} for n in "ab"]}))
    assert cli("keygen").code == 0
    assert "attest each by itself" in cli("attest", "two.json", "--key", "signing.key").err
