"""Finds Node, npm, Python and .NET on this machine, and the folders of each that the sandbox needs."""

import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from semantic_version import NpmSpec, Version

from crawler.package.sandbox.bubblewrap import SYSTEM_PATH
from pipelines.formats.shapes import load_json, mapping, text
from pipelines.observations import GapError

# An earlier npm cannot be kept from fetching a git or URL dependency, and it runs a git dependency's scripts.
_OLDEST_NPM = (11, 19)
INSTALL_DOTNET = "Install .NET 10 (apt install dotnet-runtime-10.0 on Ubuntu) and put dotnet on PATH."
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
"""This machine's, as images name it."""


@dataclass(frozen=True)
class Runtime:
    executable: Path
    needs: tuple[Path, ...]

    @property
    def mounts(self) -> dict[str, Path]:
        return {str(path): path for path in self.needs if path.exists()}

    @property
    def search_path(self) -> str:
        return f"{self.executable.parent}:{SYSTEM_PATH}"


def in_prefix(executable: Path) -> Runtime:
    """The rest of a prefix stays hidden: it may be a home folder, or hold settings with credentials."""
    executable = executable.resolve()
    prefix = executable.parent.parent
    is_system = prefix in (Path("/usr"), Path("/usr/local"))
    return Runtime(executable, () if is_system else (executable, prefix / "lib", prefix / "include"))


def own_python() -> Runtime:
    return in_prefix(Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}"))


def node() -> Runtime:
    if (found := shutil.which("node")) and (executable := _behind_shim(found)):
        return in_prefix(Path(executable))
    raise GapError("runtime_missing", "Node.js is not installed. Install Node.js 20 or later and put node on PATH.")


@cache
def _behind_shim(found: str) -> str:
    return subprocess.run([found, "-p", "process.execPath"], capture_output=True, text=True, check=False).stdout.strip()


def unmet_node(wanted: Iterable[str]) -> str | None:
    """Names the first of these `engines.node` ranges that this machine's Node.js is outside of, with the remedy."""
    ours = _node_version(node().executable)
    for needed in dict.fromkeys(each[:100] for each in wanted if each):
        # npm allows a space after an operator, and the library does not.
        with suppress(ValueError):
            if Version(ours) not in NpmSpec(re.sub(r"(?<=[<>=^~])\s*v?", "", " ".join(needed.split()))):
                return f"It needs Node.js {needed}, and this machine has {ours}. Install that and put node on PATH."
    return None


@cache
def _node_version(executable: Path) -> str:
    command = [str(executable), "-p", "process.versions.node"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def npm() -> Path:
    """Returns the folder in which npm is installed."""
    beside_node = node().executable.parent.parent / "lib/node_modules/npm"
    for folder in (Path(shutil.which("npm") or "/").resolve().parent.parent, beside_node):
        if (folder / "bin/npm-cli.js").is_file():
            version = text(mapping(load_json((folder / "package.json").read_bytes())).get("version"))
            if tuple(map(int, version.split(".")[:2])) >= _OLDEST_NPM:
                return folder
    raise GapError("runtime_missing", "npm 11.19 or later is not installed. Run: npm install --global npm@11")


def dotnet() -> Runtime:
    if not (found := shutil.which("dotnet")):
        raise GapError("runtime_missing", f".NET is not installed. {INSTALL_DOTNET}")
    executable = Path(found).resolve()
    home = executable.parent
    # In a conda prefix, .NET is in lib/dotnet and loads the C++ library from lib. Its own folder can hold a user's
    # files.
    needs = (home.parent,) if home.parent.name == "lib" else (executable, home / "host", home / "shared")
    return Runtime(executable, needs)
