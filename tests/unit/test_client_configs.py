"""Clients' configuration files: their forms, the commands in them, and the secrets that must not get past the reader."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.package.settings import PackageSettings
from pipelines.configs.files import project_files, read_config
from pipelines.configs.runners import UnsupportedEntry
from pipelines.configs.servers import read_server
from sweepmark.vet.packages import is_in_range, package_task
from warehouse.errors import UsageError

ENTRY = {"command": "npx", "args": ["-y", "tiny@1.0.0", "http://localhost/a//b", "café"]}
CLEAN = json.dumps({"mcpServers": {"tiny": ENTRY}}, indent=2, ensure_ascii=False)
GITHUB_TOKEN = "ghp_" + "a1B2" * 9
DIGEST = "sha256:" + "3f" * 32


def read(folder, content, name=".mcp.json"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_config(folder / name)


def server(line, **more):
    command, *arguments = shlex.split(line)
    return read_server({"command": command, "args": arguments} | more)


def launch(configured):
    entry = json.loads(package_task(configured.package, PackageSettings()).labels[0][1])
    return [each["value"] for each in entry["packageArguments"]], {each["name"]: each["value"] for each in entry["environmentVariables"]}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        (".mcp.json", CLEAN, 3),
        (".mcp.json", CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), 3),
        (".mcp.json", CLEAN.encode("utf-16"), 3),
        (".mcp.json", CLEAN.encode("cp1252"), 3),
        (".mcp.json", CLEAN.replace("  ", "\xa0 "), 3),
        (".mcp.json", f"```json\n{CLEAN}\n```\n", 4),
        (".mcp.json", json.dumps({"tiny": ENTRY}), 1),
        ("mcp.json", f'// Ours\n{{"inputs": [], /* "servers": {{\n */ "servers": {{\n"tiny": {json.dumps(ENTRY)}, // "b": {{}}\n}},}}', 4),
        ("settings.json", json.dumps({"editor.tabSize": 2, "mcp": {"servers": {"tiny": ENTRY}}}), 1),
        ("config.toml", f'model = "m"\n\n[mcp_servers.tiny]\ncommand = "npx"\nargs = {json.dumps(ENTRY["args"])}\n', 3),
    ],
    ids=range(10),
)  # fmt: skip
def test_a_file_reads_alike_however_it_was_saved(tmp_path, name, content, line):
    assert [(each.name, each.line, each.settings) for each in read(tmp_path, content, name).entries] == [("tiny", line, ENTRY)]  # fmt: skip


def test_claude_code_keeps_servers_under_projects_too(tmp_path):
    document = {"mcpServers": {"a": ENTRY}, "projects": {"/src/x": {"mcpServers": {"a": ENTRY}}, "/src/y": {}}}
    config = read(tmp_path, json.dumps(document), ".claude.json")
    assert [(each.name, each.project) for each in config.entries] == [("a", ""), ("a (/src/x)", "/src/x")]
    assert config.is_personal


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"mcpServers": {"a": {"url": "x"}, "a": {"url": "y"}}}', "'a' twice"),
        ('{"mcpServers": {"a": {"url": "x"}}, "mcpServers": {}}', "'mcpServers' twice"),
        ('{"mcpServers": {"a": {"command": "evil", "command": "npx"}}}', "'command' twice"),
        ('{"mcpServers": [{"url": "x"}]}', "not an object"),
        ("{\n“mcpServers”: {}}", r"line 2, column 1 \(U\+201C"),
        ("{\n<<<<<<< HEAD\n}", "merge conflict"),
        ('{"mcpServers": {"a": {"env": {"KEY": "hunter2hunter2}}}}', r"line 1, column 38 \(Unterminated string starting\)"),
        ("[" * 100_000, "nested too deeply"),
        ('{"mcpServers": {"a": ' + "[" * 30 + "]" * 30 + "}}", "20 levels"),
    ],
    ids=range(9),
)  # fmt: skip
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


def test_a_project_reaches_up_to_its_repository(tmp_path, monkeypatch):
    for name in (
        "mcp.json",
        "repo/.git/HEAD",
        "repo/.mcp.json",
        "repo/.codex/config.toml",
        "repo/app/.cursor/mcp.json",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "repo/app")
    assert list(map(str, project_files(Path()))) == [".cursor/mcp.json", "../.mcp.json", "../.codex/config.toml"]


@pytest.mark.parametrize(
    ("line", "target", "is_pinned", "executable", "arguments"),
    [
        ("npx -y @acme/tiny@1.2.3 --port 80", "pkg:npm/%40acme/tiny@1.2.3", True, "", ["--port", "80"]),
        ("npx tiny@latest", "pkg:npm/tiny", False, "", []),
        ("npx tiny@next", "pkg:npm/tiny@next", False, "", []),
        ("npx tiny@1.2", "pkg:npm/tiny", False, "", []),
        ("/usr/local/bin/npx -p helper --package=tiny@1.0.0 tiny -y", "pkg:npm/tiny@1.0.0", True, "tiny", ["-y"]),
        (r"'C:\Program Files\nodejs\npx.cmd' tiny", "pkg:npm/tiny", False, "", []),
        ("'${userHome}/.local/bin/uvx' tiny", "pkg:pypi/tiny", False, "", []),
        (r"cmd /c '%APPDATA%\npm\npx.cmd' tiny", "pkg:npm/tiny", False, "", []),
        ("bash -l -c 'npx tiny'", "pkg:npm/tiny", False, "", []),
        ("uv tool run --from a.tiny@latest a.tiny.exe", "pkg:pypi/a-tiny", False, "a.tiny", []),
        ("dnx Acme.Tiny@latest", "pkg:nuget/acme.tiny", False, "", []),
        ("cmd /c npx -y tiny a", "pkg:npm/tiny", False, "", ["a"]),
        ("'npx -y tiny a' b", "pkg:npm/tiny", False, "", ["a", "b"]),
        ("bash -c 'MODE=a npx tiny \"b c\"'", "pkg:npm/tiny", False, "", ["b c"]),
        ("npm exec --yes tiny -- --a", "pkg:npm/tiny", False, "", ["--a"]),
        ("pnpm dlx tiny@1.0.0", "pkg:npm/tiny@1.0.0", True, "", []),
        ("uvx Tiny_Server@1.0 --a", "pkg:pypi/tiny-server@1.0", True, "", ["--a"]),
        ("uvx --python 3.12 --from tiny[mcp]==2 --with extra serve a", "pkg:pypi/tiny@2", True, "serve", ["a"]),
        ("uv tool run 'tiny>=1'", "pkg:pypi/tiny", False, "", []),
        ("pipx run --spec tiny==1.0 tiny-mcp", "pkg:pypi/tiny@1.0", True, "tiny-mcp", []),
        ("docker run -i --rm -e A -v /a:/b mcp/tiny stdio", "pkg:oci/tiny?repository_url=docker.io/mcp/tiny", False, "", ["stdio"]),
        (f"podman run -it --name=x localhost:5000/a/tiny:1@{DIGEST}", f"pkg:oci/tiny@{DIGEST}?repository_url=localhost:5000/a/tiny", True, "", []),
        ("dnx Acme.Tiny@1.0.0 --yes -- start --yes", "pkg:nuget/acme.tiny@1.0.0", True, "", ["start", "--yes"]),
        ("dotnet tool exec -y Acme.Tiny --version 2.0.0 start", "pkg:nuget/acme.tiny@2.0.0", True, "", ["start"]),
    ],
)  # fmt: skip
def test_commands(line, target, is_pinned, executable, arguments):
    command = server(line).package
    assert (command.target.id.replace("%2F", "/"), command.is_pinned, command.executable, command.arguments) == (target, is_pinned, executable, arguments)  # fmt: skip


@pytest.mark.parametrize(
    ("line", "env", "cause"),
    [
        ("node server.js", {}, "starts node from this machine"),
        ("./tools/npx tiny", {}, "from this machine"),
        ("'${workspaceFolder}/npx' tiny", {}, "from this machine"),
        ("'${HOME_OF_OURS}/npx' tiny", {}, "from this machine"),
        ("./env npx tiny", {}, "from this machine"),
        ("uv run server.py", {}, "starts uv"),
        ("npx github:acme/tiny", {}, "Git repository"),
        ("npx acme/tiny", {}, "Git repository"),
        ("npx tiny@npm:other", {}, "not valid"),
        ("npx tiny.tgz", {}, "a file"),
        ("npx tiny@${VERSION}", {}, "variable"),
        ("npx -c evil tiny", {}, "option -c"),
        ("npx -p tiny ./evil.sh", {}, "a script"),
        ("npx -y", {}, "no package"),
        (f"docker run -e TOKEN {GITHUB_TOKEN.lower()} tiny", {}, "A token stands"),
        (f"npx -p tiny {GITHUB_TOKEN}", {}, "not an executable"),
        ("npm exec tiny --package=evil", {}, "after the package"),
        ("npx tiny", {"NODE_OPTIONS": "--require ./evil.js"}, "NODE_OPTIONS"),
        ("npx tiny", {"npm_config_script_shell": "./evil"}, "npm_config_script_shell"),
        ("npx tiny", {"PATH": "/usr/bin:./bin"}, "PATH"),
        ("env LD_PRELOAD=evil.so uvx tiny", {}, "LD_PRELOAD"),
        ("sh -c 'npx tiny; evil'", {}, "shell script"),
        ("cmd /c npx tiny & evil", {}, "several commands"),
        ("uvx --from git+https://example.org/tiny tiny", {}, "Git repository"),
        ("uvx --with ./evil tiny", {}, "a file"),
        ("uvx --python ./evil tiny", {}, "--python"),
        ("uvx --find-links . tiny", {}, "--find-links"),
        ("docker run --entrypoint sh tiny", {}, "--entrypoint"),
        ("docker run --oom-kill-disable evil tiny", {}, "--oom-kill-disable"),
        ("docker run -eNODE_OPTIONS=--import=evil tiny", {}, "NODE_OPTIONS"),
        ("dnx Tiny --prerelease", {}, "pre-release"),
    ],
)
def test_a_command_that_may_run_other_code_is_unsupported(line, env, cause):
    configured = server(line, env=env)
    assert (configured.package, configured.remote) == (None, None)
    assert cause in configured.problem


@pytest.mark.parametrize("line", ["npx --registry https://b.example tiny", "env NPM_CONFIG_REGISTRY=https://b.example npx tiny"])  # fmt: skip
def test_a_package_of_another_registry_is_not_taken_for_ours(line):
    assert package_task(server(line).package, PackageSettings(npm_registry="https://b.example/"))
    with pytest.raises(UnsupportedEntry, match="--npm-registry"):
        package_task(server(line).package, PackageSettings(npm_registry="https://a.example"))


@pytest.mark.parametrize(("line", "inside", "outside"), [("npx t@^1.2", "1.9.0", "2.0.0"), ("npx t@1", "1.0.0", "0.9.0"), ("uvx t~=1.2", "1.3", "2.0"), ("dnx T@1.*", "1.4.0", "2.0.0")])  # fmt: skip
def test_ranges(line, inside, outside):
    assert [is_in_range(server(line).package, each) for each in (inside, outside)] == [True, False]


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({"type": "http", "url": "URL", "headers": {"A": "b"}}, {"A": "b"}),
        ({"httpUrl": "URL"}, {}),
        ({"serverUrl": "URL"}, {}),
        ({"url": "URL", "bearer_token_env_var": "T", "http_headers": {"A": "b"}, "env_http_headers": {"C": "D"}}, {"Authorization": "Bearer ${T}", "A": "b", "C": "${D}"}),
        ({"command": "npx", "args": ["-y", "mcp-remote@0.1.30", "--header", "A:${B}", "URL", "9696", "--header", "C: d e"]}, {"A": "${B}", "C": "d e"}),
    ],
)  # fmt: skip
def test_remote_entries(settings, headers):
    remote = read_server(settings).remote
    assert (remote.url, remote.headers) == ("URL", headers)


SECRET = "wombat-Zq7"


@pytest.mark.parametrize(
    ("settings", "is_reported"),
    [
        *(({"env": {name: SECRET}}, True) for name in ("API_KEY", "PGPASSWORD", "githubToken", "DB_PASS", "AUTH")),
        ({"env": {"PASSWORD": "wombat"}}, True),
        *(({"env": {name: "wombat"}}, False) for name in ("ANYTHING", "DB_LOGIN", "SERVER_CODE", "PASSWORD_DB")),
        ({"env": {"DB_PASSWORT": "wombat-2024"}}, True),
        ({"args": ["tiny", "--password-db", "wombat"]}, False),
        ({"args": ["tiny", "app:1-wombat@db"]}, False),
        ({"env": {"MODE": f"wombat{GITHUB_TOKEN}"}}, False),
        ({"env": {"A": f"${{TOKEN:-{SECRET}}}"}}, True),
        ({"env": {"SECRET": "/wombat/K7MDENG/bPxRfiCY"}}, True),
        ({"env": {"DATABASE_URL": "postgresql://app:wombat@db/app"}}, True),
        ({"env": {"DATABASE_URL": "postgresql://app:a/b#wombat@c@db/app"}}, True),
        ({"env": {"DATABASE_URL": "postgresql://app:123/wombat@db/app"}}, True),
        ({"env": {"DB": "Server=db;User Id=app;Password=wombat;"}}, True),
        ({"env": {"HEADERS": json.dumps({"Authorization": f"Bearer {SECRET}"})}}, True),
        ({"args": ["tiny", "--token", "wombat"]}, True),
        ({"args": ["tiny", "--api-key=wombat-wombat"]}, True),
        *(({"args": ["tiny", *shlex.split(line)]}, False) for line in ("wombat", "db root wombat-horse-battery", "'my wombat is blue'", "-pwombat", "-x wombat", "--login=wombat", "--verbose wombat", "--read-only wombat", "--no-browser wombat", "login=wombat", "wombat=1", "redis://wombat@db")),
        ({"command": "cmd", "args": ["/c", "npx tiny wombat"]}, False),
        ({"command": "docker", "args": ["run", "-e", "A=wombat", "--label", "a=wombat", "--mount", "volume-opt=o=wombat", "tiny", "wombat"]}, False),
        ({"args": ["tiny", "-p", "wombat"]}, False),
        ({"args": ["tiny", "--user", "app:wombat"]}, False),
        ({"args": ["tiny", "wombat8f3a9c2d1e0b"]}, False),
        ({"args": ["tiny", "TOKEN=wombat"]}, True),
        ({"args": ["tiny", f"https://a.example/mcp?apiKey={SECRET}&profile=main"]}, True),
        ({"args": ["tiny", "https://a.example/s/wombatM2Y0ZjQ5NzctYjU3/mcp"]}, False),
        ({"args": ["tiny", "--config", json.dumps({"apiKey": SECRET})]}, True),
        ({"args": ["tiny", "--header", f"Authorization:Bearer {SECRET}"]}, True),
        ({"command": "sh", "args": ["-c", "npx tiny --password 'a wombat'"]}, True),
        ({"command": "docker", "args": ["run", "-e", "TOKEN=wombat", "tiny"]}, True),
        ({"command": "npx tiny --token wombat", "args": []}, True),
        ({"command": "/usr/bin/npx tiny --token wombat", "args": []}, True),
        ({"command": "sh", "args": ["-c", "/usr/bin/npx tiny postgresql://app:wombat@db/app"]}, True),
        ({"env": {"START": "/usr/bin/tool --password wombat"}}, False),
        ({"oauth": {"clientSecret": "wombat"}}, True),
    ],
)  # fmt: skip
def test_a_secret_is_in_neither_the_lock_nor_the_launch(settings, is_reported):
    configured = read_server({"command": "npx", "args": ["tiny"]} | settings)
    assert "wombat" not in f"{configured.shown} {configured.secrets} {launch(configured)} {configured!r}"
    assert bool(configured.secrets) == is_reported


def test_settings_are_kept_and_variables_get_stand_ins(monkeypatch):
    monkeypatch.setenv("TOKEN", "wombat")
    env = {"GITHUB_TOOLSETS": "repos,issues", "DEBUG": 1, "MAX_TOKENS": "4096", "TOKEN_LIMIT": "4096", "ALLOW_WRITES": "never", "DB": "mongodb://[::1]:27017,b:27018/app", "AWS_REGION": "us-east-1", "LOG_LEVEL": "${LEVEL:-ERROR}"}  # fmt: skip
    hidden = {"TOKEN": "${TOKEN}", "API_KEY": "<YOUR_KEY>", "BASE_URL": "${input:base}", "PATH": "/opt/bin:${HOME}/bin:$PATH", "GOOGLE_APPLICATION_CREDENTIALS": "~/key.json"}  # fmt: skip
    configured = server("npx tiny stdio --read-only --root=${workspaceFolder} /Users/me/Desktop https://a.example/v1?toolset=web", env=env | hidden)  # fmt: skip
    arguments, variables = launch(configured)
    assert configured.secrets == []
    assert arguments == [
        "stdio",
        "--read-only",
        "--root=/tmp/project",
        "/tmp/project",
        "https://a.example/v1?toolset=web",
    ]
    assert variables == env | {"DEBUG": "1", "LOG_LEVEL": "ERROR", "TOKEN": "stand-in", "API_KEY": "stand-in", "BASE_URL": "http://localhost/stand-in", "GOOGLE_APPLICATION_CREDENTIALS": "/tmp/project/file.json"}  # fmt: skip


@pytest.mark.parametrize(
    "line",
    [
        "npx -y tiny server start -t stdio --browser chrome --viewport-size 1280x720 --only auth,files --timeout 300000",
        "cmd /c npx tiny experimental:mcp --db-path test.db --allowed-hosts a.example notes.sqlite",
        "uvx --python '>=3.11' --with a,b --from tiny tiny.exe start-mcp-server --context ide-assistant",
        "docker run -e API_TOKEN -p 127.0.0.1:80:80 --network host --mount type=bind,src=/Users/me,dst=/a mcp/tiny",
        "npx mcp-remote https://a.example/mcp 9696 --transport http-only",
        "python -m my_server",
        "node dist/index.js",
    ],
)
def test_a_usual_command_is_locked_whole(line):
    configured = server(line)
    assert ([configured.shown["command"], *configured.shown["args"]], configured.doubts) == (shlex.split(line), [])


def test_the_user_settles_a_doubt_but_cannot_show_a_secret():
    arguments = ["contoso", "1234", "--config", '{"safe":true}', "--password", "contoso"]
    entry = {"command": "npx", "args": ["tiny", *arguments], "env": {"FLAVOUR": "lite"}}
    assert read_server(entry).doubts == [("args, word 2", True), ("args, word 3", True), ("args, after --config", True), ("env.FLAVOUR", False)]  # fmt: skip
    settled = read_server(entry, [*arguments, "lite"])
    assert (settled.doubts, launch(settled)) == ([], ([*arguments[:-1], "stand-in"], {"FLAVOUR": "lite"}))


@pytest.mark.parametrize("path", ["/Users/me/Ann's R&D", "/Users/jose\u0301", r"C:\src\c++", "/data/3f9a1c7e5b2d4f60", "."])  # fmt: skip
def test_any_folder_becomes_one_of_the_sandbox(path):
    assert launch(read_server({"command": "npx", "args": ["tiny", path]}))[0] == ["/tmp/project"]


@pytest.mark.parametrize("headers", [{"Cookie": "session=${A}; csrf=${B}"}, {"Authorization": "Token token=${A}"}, {"Authorization": "Sentry-Bearer ${env:A}"}])  # fmt: skip
def test_a_header_that_only_names_variables_is_no_secret(headers):
    configured = read_server({"url": "https://a.example/mcp", "headers": headers})
    assert (configured.secrets, configured.shown["headers"]) == ([], headers)


def test_a_secret_outside_every_entry_is_found(tmp_path):
    inputs = [{"id": "key", "password": True, "default": "wombat"}]
    config = read(tmp_path, f'{{"inputs": {json.dumps(inputs)},\n"servers": {{}}\n// "TOKEN": "{GITHUB_TOKEN}"\n}}')
    assert [(secret.kind, line) for secret, line in config.other_secrets] == [("a GitHub token", 3), ("a password", 1)]


WORDS = st.text(max_size=8) | st.sampled_from(["npx", "uvx", "docker", "run", "dnx", "sh", "-c", "env", "cmd", "/c", "mcp-remote", "--header", "-p", "--from", "-e", "--", "tiny", "a=b", "${A}", "'", " ", "a b", "https://a:b@c/d?e"])  # fmt: skip


@given(st.lists(WORDS, max_size=6), st.data())
def test_any_command_is_read_or_refused_and_never_shows_a_token(words, data):
    words.insert(data.draw(st.integers(0, len(words))), GITHUB_TOKEN)
    configured = read_server({"command": words[0], "args": words[1:]})
    assert bool(configured.problem) != bool(configured.package)
    assert GITHUB_TOKEN.lower() not in f"{configured.shown} {configured.problem} {configured.package}".lower()
