"""The sandbox. Code in it has no network, sees only what is named here, and can write only to memory."""

import asyncio
import os
import re
import resource
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from crawler.engine.process import MIB, Process, handed_over, started
from crawler.package.sandbox.seccomp import keyring_filter
from crawler.package.sandbox.settings import SandboxLimits
from pipelines.formats.shapes import load_json, mapping
from pipelines.observations import GapError

PACKAGE, HOME = "/package", "/tmp/home"
PROJECT = "/tmp/project"
"""An empty Git repository, which is made for a command whose arguments or variables name it."""
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
MOUNT_POINTS = ("proc", "dev", "tmp")

_NOBODY = "65534"
_THREADS_PER_PROCESS = 4
_OPEN_FILES = 4096
_NOT_TEXT = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent"),
    *("--new-session", "--clearenv", "--uid", _NOBODY, "--gid", _NOBODY, "--hostname", "sandbox"),
)
# The rest of /usr stays hidden, since its src and etc folders can hold a store or an npmrc.
_SYSTEM = (
    *(f"{prefix}/{name}" for prefix in ("", "/usr", "/usr/local") for name in ("bin", "sbin", "lib", "lib64")),
    *("/usr/libexec", "/usr/include", "/usr/share", "/usr/local/include"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/os-release"),
)
_MADE_UP_FILES = {
    "/etc/passwd": f"nobody:x:{_NOBODY}:{_NOBODY}::{HOME}:/bin/sh\n",
    "/etc/group": f"nobody:x:{_NOBODY}:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}
_HOW_TO_INSTALL = "It takes Linux, user namespaces and bubblewrap 0.8 or later: apt install bubblewrap util-linux"


@dataclass(frozen=True)
class SandboxSpec:
    """The files and environment that a sandboxed command can see."""

    mounts: dict[str, Path] = field(default_factory=dict)
    """Read-only, by their path inside."""
    environment: dict[str, str] = field(default_factory=dict)
    directory: str = HOME
    image: Path | None = None
    """A root to use in place of this system's programs and libraries."""
    scratch: tuple[str, ...] = ()
    """Empty folders to write in, besides /tmp."""


def sandbox_problem() -> GapError | None:
    for program in ("bwrap", "prlimit", "setpriv"):
        if not shutil.which(program):
            return GapError("sandbox_missing", f"The sandbox needs {program}, which is missing. {_HOW_TO_INSTALL}")
    if (error := _start_error()) is not None:
        return GapError("sandbox_missing", f"The sandbox does not start ({error}). {_HOW_TO_INSTALL}")
    return None


@cache
def _start_error() -> str | None:
    with ExitStack() as files:
        command, descriptors = _command(SandboxSpec(), ["true"], SandboxLimits(), files)
        trial = subprocess.run(command, pass_fds=descriptors, env={}, capture_output=True, text=True, check=False)
    return trial.stderr.strip() if trial.returncode else None


@asynccontextmanager
async def sandboxed(spec: SandboxSpec, command: list[str], limits: SandboxLimits) -> AsyncIterator[Process]:
    if problem := sandbox_problem():
        raise problem
    with ExitStack() as files:
        # The sandbox reports its first process and waits, so that the limits are set from outside before any code runs.
        (told, telling), (held, release) = os.pipe(), os.pipe()
        for descriptor in (told, held, release):
            files.callback(os.close, descriptor)
        with os.fdopen(telling, "wb") as our_copy:
            waiting = ["--info-fd", str(telling), "--block-fd", str(held)]
            whole, descriptors = _command(spec, command, limits, files, waiting)
            async with started(whole, limits, pass_fds=[*descriptors, telling, held], env={}, cwd="/") as process:
                our_copy.close()
                first = mapping(load_json(await _read_object(told))).get("child-pid")
                if not first or not _limit(first, limits):
                    process.stop()
                    await process.wait()
                    raise GapError("install_failed", f"The sandbox did not start: {process.stderr.strip()}")
                os.write(release, b"\n")
                yield process


async def _read_object(descriptor: int) -> bytes:
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), handed_over(os.fdopen(descriptor, "rb", closefd=False))
    )
    try:
        return await reader.readuntil(b"}")
    except asyncio.IncompleteReadError:
        return b""
    finally:
        transport.close()


def _limit(process_id: int, limits: SandboxLimits) -> bool:
    """Runs prlimit, since root in a container may not set the limits of another user's process."""
    options = []
    # Limit data and not address space, since Node and .NET reserve far more than they use.
    for name, most in {
        "data": limits.memory_bytes,
        "nproc": limits.processes * _THREADS_PER_PROCESS,
        "fsize": limits.scratch_bytes,
        "nofile": _OPEN_FILES,
        "core": 0,
    }.items():
        ours = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1]
        options.append(f"--{name}={most if ours == resource.RLIM_INFINITY else min(most, ours)}")
    command = [*(_dropping_root() if os.geteuid() == 0 else []), str(shutil.which("prlimit"))]
    return not subprocess.run([*command, f"--pid={process_id}", *options], capture_output=True, check=False).returncode


def _dropping_root() -> list[str]:
    return [str(shutil.which("setpriv")), "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups", "--"]


def _command(
    spec: SandboxSpec, command: list[str], limits: SandboxLimits, files: ExitStack, more: list[str] | None = None
) -> tuple[list[str], list[int]]:
    descriptors: list[int] = []

    def in_memory(content: str | bytes) -> str:
        descriptors.append(os.memfd_create("sandbox"))
        files.callback(os.close, descriptors[-1])
        os.pwrite(descriptors[-1], os.fsencode(content), 0)
        return str(descriptors[-1])

    bwrap = str(shutil.which("bwrap"))
    mounts = ({"/": spec.image} if spec.image else {}) | spec.mounts
    launcher, mounts = _as_nobody(bwrap, mounts) if os.geteuid() == 0 else ([], mounts)
    options = [*_ISOLATION, *(more or [])]
    if system_calls := keyring_filter():
        options += ["--seccomp", in_memory(system_calls)]
    if not spec.image:
        options += [word for path in _SYSTEM for word in ("--ro-bind-try", path, path)]
        for path, content in _MADE_UP_FILES.items():
            options += ["--ro-bind-data", in_memory(content), path]
    if root := mounts.pop("/", None):
        options += ["--ro-bind", str(root), "/"]
    options += ["--proc", "/proc", "--dev", "/dev", "--size", str(64 * MIB), "--tmpfs", "/dev/shm"]
    for path in ("/tmp", *spec.scratch):
        options += ["--size", str(limits.scratch_bytes), "--tmpfs", path]
    for path, source in mounts.items():
        options += ["--ro-bind", str(source), path]
    if any(PROJECT in word for word in (*command, *spec.environment.values())):
        options += ["--dir", f"{PROJECT}/.git/objects", "--dir", f"{PROJECT}/.git/refs"]
        options += ["--file", in_memory("ref: refs/heads/main\n"), f"{PROJECT}/.git/HEAD"]
    options += ["--dir", HOME, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", spec.directory]
    for name, value in ({"PATH": SYSTEM_PATH, "HOME": HOME, "LANG": "C.UTF-8"} | spec.environment).items():
        options += ["--setenv", name, value]
    # Options go by descriptor, to keep values out of the process list. A NUL in one would start another option.
    if any(_NOT_TEXT.search(word) for word in (*options, *command)):
        raise GapError("no_entry_point", "The package's command or environment holds a NUL, or is not text.")
    return [*launcher, bwrap, "--args", in_memory("\0".join(options) + "\0"), "--", *command], descriptors


def _as_nobody(bwrap: str, mounts: dict[str, Path]) -> tuple[list[str], dict[str, Path]]:
    """Root is exempt from the limit on processes, so the sandbox runs as the user `nobody`.

    That user cannot read what is under /root, so each mount is first bound to a path under /tmp.
    """
    shown = {path: Path(f"/tmp/{number}") for number, path in enumerate(mounts)}
    launcher = [bwrap, "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--die-with-parent"]
    launcher += [word for path in mounts for word in ("--ro-bind", str(mounts[path]), str(shown[path]))]
    return [*launcher, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--", *_dropping_root()], shown


def writing_only_to(folders: list[Path], command: list[str]) -> list[str]:
    """Confines a resolver's writes. It keeps the network and the user's settings, since it runs no package's code."""
    if sandbox_problem():
        return command
    options = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]
    options += [word for folder in folders for word in ("--bind", str(folder), str(folder))]
    return [str(shutil.which("bwrap")), *options, "--", *command]
