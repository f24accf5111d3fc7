"""What the installers of all ecosystems share."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from crawler.engine.clock import fair_timeout
from crawler.engine.process import MIB, OUTPUT, Process, started
from crawler.package.sandbox.bubblewrap import SandboxSpec, writing_only_to
from crawler.package.sandbox.caches import using_cache
from crawler.package.sandbox.redaction import quoted
from crawler.package.sandbox.runner_options import RunnerOptions
from crawler.package.sandbox.settings import Download, InstallSettings
from pipelines.formats.shapes import Json, load_json, mapping, utf8
from pipelines.observations import GapError

_MANIFEST_BYTES = 8 * MIB
_USERINFO_OR_QUERY = re.compile(r"(?<=://)[^/\s]*@|\?[^\s`)]+")
_NPM_NOISE = re.compile(r"^npm error(?: Log files were not written.*)?", re.MULTILINE)


@dataclass
class DependencyHooks:
    """What an install shows of the code that its dependencies run at install or start-up."""

    packages: list[Json] = field(default_factory=list)
    """The name and version of each that may run some, and the `archive` listing that shows it."""
    to_look_up: list[Json] = field(default_factory=list)
    """npm packages whose scripts the registry must be asked for: name, version, integrity and resolved."""
    is_whole: bool = False
    """Every dependency was on disk."""


@dataclass
class Install:
    file: Path
    archive: Json
    folder: Path
    """A private temporary folder. The sandbox sees only parts of it."""
    settings: InstallSettings
    download: Download
    published: Json = field(default_factory=dict)
    """The manifest that the registry gives for it, which need not be the archive's."""
    runner: RunnerOptions = field(default_factory=RunnerOptions)
    tree: Json | None = None
    """The observation `tree`. It is set as soon as it is known, so that a later failure does not lose it."""
    hooks: DependencyHooks = field(default_factory=DependencyHooks)


@dataclass(frozen=True)
class Program:
    command: list[str]
    spec: SandboxSpec
    scripts: list[str] = field(default_factory=list)
    """The command that runs its install scripts, if it has any."""
    default_arguments: list[str] = field(default_factory=list)
    user_config: Json | None = None
    """Of a bundle, whose command and environment name these settings."""
    executables: dict[str, list[str]] = field(default_factory=dict)
    """The command for each name by which its registry entry may ask for one."""
    unmet: str | None = None
    """Says which runtime it asks for and this machine lacks, with the remedy. It may well start all the same."""


class ResolverError(GapError):
    def __init__(self, stderr: str) -> None:
        self.stderr = _NPM_NOISE.sub("", _USERINFO_OR_QUERY.sub("", stderr))
        super().__init__("install_failed", f"The package could not be installed: {quoted(self.stderr)}")


async def run_resolver(install: Install, cache: Path, command: list[str], environment: dict[str, str]) -> str:
    """Runs npm or uv outside the sandbox. The caller's options must keep it from running any package's code."""
    limits, folder = install.settings.limits, install.folder
    # uv's environment variables would override the settings file that we give it.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    environment = inherited | environment | {"TMPDIR": str(folder), "NO_COLOR": "1"}
    confined = writing_only_to([folder, cache], command)
    async with (
        using_cache(cache),
        started(confined, limits, writes_to_disk=True, env=environment, cwd=folder) as process,
    ):
        status, output = await finish(process, limits.install_seconds, limits.output_bytes)
    if status:
        raise ResolverError(process.stderr.replace(f"{folder}/", ""))
    return utf8(output)


async def finish(process: Process, seconds: float, cap: int) -> tuple[int, bytes]:
    """Returns the process's exit status and output. Raises GapError if it exceeds a limit."""
    output = bytearray()
    process.stdin.close()
    try:
        async with fair_timeout(seconds):
            while not process.over and (chunk := await process.stdout.read(MIB)):
                output += chunk
                if len(output) > cap:
                    process.stop(OUTPUT)
            status = 0 if process.over else await process.wait()
    except TimeoutError:
        raise GapError("install_over_limit", f"The install took more than {seconds:g} s.") from None
    if process.over:
        raise GapError("install_over_limit", f"The install {process.excess()}.")
    return status, bytes(output)


def shipped_text(file: Path) -> str:
    return utf8(file.read_bytes()) if file.is_file() and file.stat().st_size <= _MANIFEST_BYTES else ""


def shipped_json(file: Path) -> Json:
    return mapping(load_json(shipped_text(file)))


def choose_command(names: Iterable[str], package: str) -> str | None:
    """Chooses the executable with the package's name, as npx and uvx do, or else the likeliest one."""
    plain = [name for name in names if re.fullmatch(r"\w[\w.+-]*", name)]
    return min(plain, key=lambda name: (name != package, "mcp" not in name, "server" not in name, name), default=None)


def named_executables(commands: dict[str, list[str]], chosen: str, runner: RunnerOptions) -> dict[str, list[str]]:
    """npx and uvx start an executable other than the default only if an option names the package."""
    return {name: command for name, command in commands.items() if runner.names_source or name == chosen}
