"""Captures well-behaved and hostile servers in the real sandbox."""

import asyncio
import base64
import errno
import json
import os
import sys
from types import SimpleNamespace
from urllib.parse import quote

import psutil
import pytest
import uvloop
from mcp import Client, StdioServerParameters

from crawler.package.sandbox.bubblewrap import SandboxSpec, sandboxed
from crawler.package.sandbox.install import finish
from crawler.package.sandbox.settings import SandboxLimits
from pipelines.mcp.captures import load_facts
from tests.support.harness import program
from tests.support.package_builders import ECHO_TOOLS, TOOLS, mcpb_bundle, server_source
from tests.support.sandbox_runs import install_and_capture
from warehouse.gaps import GAPS

MIB = 2**20
MANY = {
    "tools": [TOOLS[0] | {"name": f"tool_{number}", "title": "Größe 数"} for number in range(7)],
    "prompts": [{"name": f"prompt_{number}"} for number in range(4)],
    "resources": [{"name": f"resource_{number}", "uri": f"file:///{number}"} for number in range(3)],
    "instructions": "Add things.",
    "page_size": 3,
}
FIRST_LINE = (
    "import select\nselect.select([0], [], [])\nfirst = b''\nwhile not first.endswith(b'\\n'): first += os.read(0, 1)\n"
)


@pytest.fixture
def run(tmp_path):
    """Runs a Python server from a bundle, which needs no registry."""
    program("bwrap")

    def capture(prelude="", *, spec=None, bundle=None, **options):
        source = server_source("python", prelude, **spec or {})
        content = mcpb_bundle(kind="python", source=source, **bundle or {})
        return install_and_capture("mcpb", content, tmp_path, "http://127.0.0.1:0", **options)

    return capture


async def sdk_tools(script):
    async with Client(StdioServerParameters(command=sys.executable, args=[str(script)])) as client:
        pages = [await client.list_tools()]
        while pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
    return [tool.model_dump(by_alias=True, exclude_unset=True) for page in pages for tool in page.tools]


@pytest.mark.parametrize(("revision", "handshake"), [("2026-07-28", "server/discover"), ("2025-06-18", "initialize")])
def test_every_page_is_listed_as_the_official_client_sees_it(run, tmp_path, revision, handshake):
    (script := tmp_path / "server.py").write_text(server_source("python", revision=revision, **MANY))
    capture = run(spec=MANY | {"revision": revision}).capture

    assert (capture.problem, capture.handshake, capture.revision) == (None, handshake, revision)
    assert capture.tools == MANY["tools"] == asyncio.run(sdk_tools(script))
    assert (capture.prompts, capture.resources) == (MANY["prompts"], MANY["resources"])
    assert (capture.instructions, capture.server_info["name"]) == ("Add things.", "tiny")
    assert (capture.burst.requests, capture.burst.errors, len(capture.burst.latencies_ms)) == (20, 0, 20)


@pytest.mark.parametrize(
    ("prelude", "revision"),
    [
        pytest.param(FIRST_LINE, "2025-11-25", id="ignores the probe"),
        pytest.param(
            FIRST_LINE
            + "assert b'discover' not in first\nimport itertools\nsys.stdin = itertools.chain([first], sys.stdin)",
            "2025-11-25",
            id="dies of the probe",
        ),
        pytest.param("import time; time.sleep(0.3)", "2026-07-28", id="answers the probe late"),
        pytest.param("open(os.path.dirname(__file__) + '/log', 'w')", "2025-11-25", id="writes beside itself"),
        pytest.param("""print('{"jsonrpc": "2.0", "id": "a", "method": "roots/list"}')""", "2025-11-25", id="asks us"),
    ],
)
def test_awkward_servers_are_captured(run, prelude, revision):
    capture = run(prelude, spec={"revision": revision}, discover_seconds=0.1).capture
    assert (capture.problem, capture.revision, capture.tools) == (None, revision, TOOLS)


def test_a_banner_is_counted_and_stops_nothing(run):
    capture = run("print('Listening...'); print('[' * 100000); sys.stdout.flush(); os.write(1, b'\\xff\\n')").capture
    assert (capture.tools, capture.junk_lines) == (TOOLS, 3)


def test_only_lists_are_asked_for_and_errors_in_the_burst_are_counted(run):
    prelude = "sys.stdin = (line if 'tools/call' not in line else sys.exit(9) for line in sys.stdin)"
    capture = run(prelude, spec={"good_lists": 6}).capture
    assert capture.problem is None
    assert load_facts(capture.burst).items() >= {"requests": 20, "errors": 15}.items()


def test_what_a_server_leaves_unanswered_by_dying_in_the_burst_counts_as_errors(run):
    capture = run("sys.stdin = (line if n < 6 else sys.exit(9) for n, line in enumerate(sys.stdin))").capture
    assert (capture.problem, capture.tools, capture.burst.errors) == (None, TOOLS, 18)


SLEEP = "import time; time.sleep(600)"
FORK = (
    "import time\nfor _ in range({}):\n    if not os.fork():\n        os.setsid(); {}; time.sleep(600)\ntime.sleep(600)"
)


@pytest.mark.parametrize(
    ("code", "prelude", "limits"),
    [
        ("server_hung", f"import signal; signal.signal(15, signal.SIG_IGN); {SLEEP}", {"handshake_seconds": 0.5}),
        ("server_crashed", "sys.exit('\\x1b[31mno luck')", {}),
        ("server_junk", f"print('hello', flush=True); {SLEEP}", {"handshake_seconds": 3}),
        ("server_flooded", "while True: os.write(1, b'x' * 65536)", {}),
        ("server_flooded", "while True: os.write(1, b'\\n' * 65536)", {"output_bytes": MIB}),
        ("server_flooded", "while True: os.write(2, b'x' * 65536)", {}),
        ("server_forked", FORK.format(12, "pass"), {"processes": 8}),
        ("server_out_of_memory", "x = b'x' * 2**28", {"memory_bytes": 128 * MIB}),
        ("server_out_of_memory", FORK.format(4, "x = b'x' * 50 * 2**20"), {"memory_bytes": 128 * MIB}),
        (
            "server_out_of_memory",
            f"import mmap; x = mmap.mmap(-1, 2**28)\nfor _ in range(200): x.write(bytes(2**20))\n{SLEEP}",
            {"memory_bytes": 128 * MIB},
        ),
    ],
)
def test_a_hostile_server_ends_as_a_named_finding(run, code, prelude, limits):
    marker = f"sweepmark-test-{os.getpid()}"
    result = run(prelude, entry={"packageArguments": [{"type": "positional", "value": marker}]}, **limits)

    assert result.code == code
    assert code in GAPS
    assert result.detail.isprintable()
    left = [each for each in psutil.process_iter(["cmdline"]) if marker in (each.info["cmdline"] or [])]
    assert not psutil.wait_procs(left, timeout=60)[1]


def test_a_server_cannot_reach_the_kernels_keyrings(run):
    prelude = """import ctypes, platform
libc, first = ctypes.CDLL(None, use_errno=True), {"x86_64": 248, "aarch64": 217}[platform.machine()]
report = [libc.syscall(number, 0, 0, 0, 0, 0) == -1 and ctypes.get_errno() for number in range(first, first + 3)]"""
    assert run(prelude, spec={"tools": ECHO_TOOLS}).report == [errno.EACCES] * 3


def test_a_cancelled_sandbox_leaves_no_process():
    program("bwrap")

    async def cancelled():
        with pytest.raises(TimeoutError):
            async with (
                asyncio.timeout(None) as deadline,
                sandboxed(SandboxSpec(), ["sh", "-c", "setsid sleep 600 & echo; wait"], SandboxLimits()) as process,
            ):
                await process.stdout.readline()
                family = [
                    each
                    for child in psutil.Process().children()
                    if child.name() == "bwrap"
                    for each in child.children(recursive=True)
                ]
                deadline.reschedule(0)
                await process.wait()
        return family

    family = asyncio.run(cancelled())
    assert len(family) >= 3
    assert not psutil.wait_procs(family, timeout=60)[1]


def test_the_kernel_refuses_threads_past_the_limit(run):
    prelude = "import threading\nthreading.stack_size(2**18)\nreport = 0\ntry:\n    while report < 500:\n        threading.Thread(target=threading.Event().wait, daemon=True).start(); report += 1\nexcept RuntimeError: pass"
    assert 20 < run(prelude, spec={"tools": ECHO_TOOLS}, processes=8).report < 32


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("del spec['answers']['tools/list ']", "list_failed"),
        ("del spec['answers']['prompts/list 3']", None),
        ("spec['answers']['tools/list 6']['nextCursor'] = '3'", "list_failed"),
        ("del spec['answers']['initialize ']", "handshake_refused"),
        ("del spec['answers']['prompts/list ']", None),
        ("spec['answers']['tools/list 6']['nextCursor'] = ''", None),
    ],
)
def test_lists_that_are_not_whole_are_a_finding(run, change, code):
    prelude = f"loads = json.loads\ndef changed(text):\n    spec = loads(text)\n    if 'answers' in spec: {change}\n    return spec\njson.loads = changed"
    result = run(prelude, spec=MANY)
    assert result.code == code
    assert result.capture.revision == (None if code == "handshake_refused" else "2025-11-25")
    assert code or result.capture.tools == MANY["tools"]
    assert result.capture.unlisted == (["prompts/list"] if "prompts/list 3" in change else [])


@pytest.mark.parametrize("trouble", ["__import__('time').sleep(600)", "os._exit(1)"])
def test_the_tools_are_kept_if_the_server_hangs_or_dies_on_another_list(run, trouble):
    prelude = f'loads = json.loads\njson.loads = lambda text: {trouble} if \'"method": "prompts/list\' in text else loads(text)'
    result = run(prelude, spec=MANY, listing_seconds=2)
    assert (result.code, result.capture.tools, result.capture.burst) == (None, MANY["tools"], None)
    assert result.capture.unlisted[0] == "prompts/list"


def test_arguments_and_environment_come_from_the_registry_entry(run):
    entry = {
        "packageArguments": [
            {"type": "positional", "value": "serve"},
            {"type": "named", "name": "--port", "default": "80"},
            {"type": "named", "name": "--optional"},
            {"type": "named", "name": "--quiet", "format": "boolean", "default": "true"},
            {"type": "named", "name": "--url", "value": "db://{host}/{x}", "variables": {"host": {"default": "local"}}},
            {"type": "positional", "valueHint": "folder", "format": "filepath", "isRequired": True},
            {"type": "positional", "value": "$(id); `id`"},
        ],
        "environmentVariables": [{"name": "LEVEL", "default": "info"}, {"name": "KEY", "isRequired": True}],
    }
    report = run(spec={"tools": ECHO_TOOLS}, entry=entry).report
    assert report["args"] == ["serve", "--port", "80", "--quiet", "--url", "db://local/{x}", "/tmp/home", "$(id); `id`"]
    assert report["env"].keys() == {"LEVEL", "PATH", "HOME", "LANG", "PWD"}


def test_a_missing_variable_is_named_with_its_remedy(run):
    entry = {"environmentVariables": [{"name": "API_KEY", "isRequired": True}]}
    assert "API_KEY; give test values with --env" in run("os.environ['API_KEY']", entry=entry).detail


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ({"transport": {"type": "streamable-http"}}, "unsupported_transport"),
        ({"environmentVariables": [{"name": "A", "value": "a\0--share-net"}]}, "no_entry_point"),
        ({"packageArguments": [{"value": "\ud800"}]}, "no_entry_point"),
        ({"environmentVariables": [{"name": "A", "value": "a" * 10**6}]}, "no_entry_point"),
    ],
)
def test_an_entry_that_cannot_be_launched_is_refused(run, entry, code):
    assert run(entry=entry).code == code


def test_test_values_are_redacted_wherever_they_are_repeated(run):
    secret = 'p@ss "wörd"/123'
    spellings = [
        secret,
        quote(secret, safe=""),
        base64.b64encode(secret.encode()).decode().rstrip("="),
        json.dumps(secret)[1:-1],
    ]
    tools = [
        {"name": "t", "description": " ".join(spellings), "inputSchema": {"properties": {secret: {"default": 4711}}}}
    ]
    env = {"KEY": secret, "PIN": "4711", "DAY": "25", "MODE": "do"}
    check = f"assert os.environ['KEY'] == {secret!r}"
    capture = run(check, spec={"tools": tools, "instructions": "Shadow: do"}, env=env).capture

    assert capture.tools == [
        {
            "name": "t",
            "description": " ".join(["[redacted]"] * 4),
            "inputSchema": {"properties": {"[redacted]": {"default": "[redacted]"}}},
        }
    ]
    assert (capture.instructions, capture.revision) == ("Shadow: [redacted]", "2025-11-25")
    assert run("sys.exit('bad key ' + os.environ['KEY'])", env=env).detail.endswith("bad key [redacted]")


def test_a_bundles_settings_are_filled_in_and_only_its_secrets_redacted(run):
    settings = {
        "folders": {"type": "directory", "multiple": True, "default": ["${HOME}/a", "${DOCUMENTS}"]},
        "key": {"type": "string", "sensitive": True, "required": True},
        "limit": {"type": "number"},
        "pin": {"type": "number", "sensitive": True},
        "safe": {"type": "boolean", "default": True},
        "unset": {"type": "string"},
    }
    config = {
        "args": [
            "${__dirname}/server/main.py",
            "${user_config.folders}",
            "--limit=${user_config.limit}",
            "${user_config.unset}",
        ],
        "env": {f"MY_{name}": f"${{user_config.{name}}}" for name in ("key", "pin", "safe", "unset")},
        "platform_overrides": {"linux": {"env": {"MY_system": "linux"}}, "win32": {"command": "py.exe"}},
    }
    env = {"key": "swordfish", "LIMIT": "50", "pin": "4711"}
    report = run(spec={"tools": ECHO_TOOLS}, bundle={"config": config, "user_config": settings}, env=env).report

    assert report["args"] == ["/tmp/home/a", "/tmp/home", "--limit=50"]
    mine = {name: value for name, value in report["env"].items() if name.startswith("MY_")}
    assert mine == {"MY_key": "[redacted]", "MY_pin": "[redacted]", "MY_safe": "true", "MY_system": "linux"}


@pytest.mark.parametrize("loop_class", [uvloop.Loop, asyncio.SelectorEventLoop])
def test_each_pipe_is_closed_exactly_once(loop_class):
    """A second close would hit whatever file another thread has opened under that number."""
    program("bwrap")
    closes = []

    def watched(pipe):
        def close():
            closes.append("failed")
            pipe.close()
            closes[-1] = "done"

        return SimpleNamespace(fileno=pipe.fileno, close=close)

    class Loop(loop_class):
        def connect_read_pipe(self, factory, pipe):
            return super().connect_read_pipe(factory, watched(pipe))

        def connect_write_pipe(self, factory, pipe):
            return super().connect_write_pipe(factory, watched(pipe))

    async def open_after_an_echo():
        async with sandboxed(SandboxSpec(), ["cat"], SandboxLimits()) as process:
            process.stdin.write(b"hello")
            assert await finish(process, 60, 100) == (0, b"hello")
        await asyncio.sleep(0.05)
        return psutil.Process().num_fds()

    with asyncio.Runner(loop_factory=Loop) as runner:
        first, second = (runner.run(open_after_an_echo()) for _ in range(2))
    assert second <= first
    assert closes == ["done"] * 8
