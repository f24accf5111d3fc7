"""Runs an installed server in the sandbox, and keeps what it lists."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from crawler.engine.clock import fair_timeout
from crawler.engine.process import Process
from crawler.mcp.session import Session
from crawler.mcp.stdio import StdioConnection
from crawler.package.sandbox.bubblewrap import HOME, PACKAGE, SandboxSpec, sandboxed
from crawler.package.sandbox.installing import Installed
from crawler.package.sandbox.launch import Launch, plan_launch
from crawler.package.sandbox.redaction import Redactor, quoted, secrets_among
from crawler.package.sandbox.runtimes import INSTALL_DOTNET
from crawler.package.sandbox.settings import SandboxLimits
from pipelines.formats.shapes import Json
from pipelines.mcp.captures import failed_capture
from pipelines.observations import GapError

_ORIGINAL = "/original"
_READ_ONLY = re.compile(r"EROFS|Read-only file system|unable to open database file", re.IGNORECASE)
_OUT_OF_MEMORY = re.compile(r"MemoryError|out of memory|allocation failed|bad_alloc|Cannot allocate memory", re.I)
_NO_FRAMEWORK = "You must install or update .NET"


async def observe_capture(
    package: Installed, entry: Json, env: Mapping[str, str], limits: SandboxLimits, arguments: Sequence[str] = ()
) -> Json:
    """Runs the server and observes its lists, with the user's values redacted. `entry` is its item in a server.json, or
    empty.
    """
    if package.program is None:
        assert package.problem is not None
        return failed_capture(package.problem)
    scripts = package.program.scripts
    try:
        launch = plan_launch(package.program, entry, env, arguments)
        is_writable = bool(scripts)
        observation, stderr = await _attempt(launch, scripts, limits, is_writable=is_writable, discover=True)
        if _crashed(observation) and not is_writable and not launch.spec.image and _READ_ONLY.search(stderr):
            is_writable = True
            observation, stderr = await _attempt(launch, scripts, limits, is_writable=True, discover=True)
        # Servers built on early SDKs crash on a method that they do not know.
        if _crashed(observation) and not observation["handshake"]:
            observation, _ = await _attempt(launch, scripts, limits, is_writable=is_writable, discover=False)
    except GapError as problem:
        redact = Redactor([*env.values(), *secrets_among(arguments)])
        return failed_capture(GapError(problem.code, redact(problem.detail)))
    if _crashed(observation) and package.program.unmet:
        detail = f"{quoted(package.program.unmet)} {observation['problem']['detail']}"
        return observation | failed_capture(GapError("runtime_missing", detail))
    return observation


def _crashed(observation: Json) -> bool:
    return bool(observation["problem"]) and observation["problem"]["code"] == "server_crashed"


async def _attempt(
    launch: Launch, scripts: list[str], limits: SandboxLimits, *, is_writable: bool, discover: bool
) -> tuple[Json, str]:
    spec, command = _in_a_copy(launch, scripts) if is_writable else (launch.spec, launch.command)
    redact, problem, burst = Redactor(launch.secrets), None, None
    async with sandboxed(spec, command, limits) as process:
        scripts_failed = is_writable and await _await_scripts(process, limits)
        connection = StdioConnection(process, limits.output_bytes)
        session = Session(connection, limits)
        try:
            await session.list_all(discover=discover)
            process.check()
            connection.check_limits()
            burst = await session.burst()
        except GapError as error:
            said = redact(session.refusal or process.stderr)
            problem = _explained(error, connection, said, launch.lacking, scripts_failed).as_problem()
    return session.observation(problem, redact) | {"junk_lines": connection.junk_lines, "burst": burst}, process.stderr


def _in_a_copy(launch: Launch, scripts: list[str]) -> tuple[SandboxSpec, list[str]]:
    """Copies the package into memory and runs its scripts there. Their exit status is the first line of output."""
    spec = launch.spec
    mounts = {_ORIGINAL if path == PACKAGE else path: source for path, source in spec.mounts.items()}
    run_scripts = f'env -i "PATH=$PATH" HOME={HOME} {shlex.join(scripts)} </dev/null >&2' if scripts else "true"
    steps = f'cp -RP {_ORIGINAL}/. {PACKAGE} && {run_scripts}; echo $?; exec "$@"'
    return replace(spec, mounts=mounts, scratch=(PACKAGE,)), ["/bin/sh", "-c", steps, "sh", *launch.command]


async def _await_scripts(process: Process, limits: SandboxLimits) -> bool:
    """Returns whether the scripts failed. The server is started anyway, since many scripts only fetch something
    optional.
    """
    try:
        async with fair_timeout(limits.install_seconds):
            line = await process.stdout.readline()
    except TimeoutError:
        raise GapError(
            "install_over_limit", f"Its install scripts took more than {limits.install_seconds:g} s."
        ) from None
    except ValueError:
        line = b""
    if process.over:
        raise GapError("install_over_limit", f"Its install scripts {process.excess()}.")
    return line.strip() != b"0"


def _explained(
    error: GapError, connection: StdioConnection, said: str, lacking: list[str], scripts_failed: bool
) -> GapError:
    code, sentences = error.code, [error.detail]
    if code == "server_crashed" and _NO_FRAMEWORK in said:
        code, sentences = "runtime_missing", [f"It needs a .NET framework that is not installed. {INSTALL_DOTNET}"]
    elif code == "server_crashed" and _OUT_OF_MEMORY.search(said):
        code = "server_out_of_memory"
    elif code == "server_hung" and connection.junk_lines:
        code = "server_junk"
    if connection.junk_lines:
        sentences.append(f"Lines of its output that were not JSON-RPC: {connection.junk_lines}.")
    if scripts_failed:
        sentences.append("Its install scripts had failed; they have no network.")
    if lacking:
        sentences.append(f"It requires {quoted(', '.join(lacking))}; give test values with --env NAME=VALUE.")
    if said.strip():
        sentences.append(f"It said: {quoted(said)}")
    return GapError(code, " ".join(sentences))
