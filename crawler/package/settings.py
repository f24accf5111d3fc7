"""The servers that a package scan asks, and the checks on those settings."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path

from crawler.package.server_values import ServerValues
from pipelines.observations import GapError
from pipelines.package.repositories import GITHUB, GITLAB
from pipelines.urls import normal_url, without_credentials
from warehouse.errors import UsageError

JUDGE_KEY_VARIABLE = "SWEEPMARK_JUDGE_KEY"
OSV_EXPORTS_VARIABLE = "SWEEPMARK_OSV_EXPORTS"
OSV_EXPORTS = "https://storage.googleapis.com/osv-vulnerabilities"
OSV_OFF = "off"
_ADDRESSES = (
    *("npm_registry", "pypi_index", "nuget_index", "oci_registry"),
    *("github_url", "gitlab_url", "judge_url", "osv_exports"),
)
_CLIENT_SECONDS = 60


@dataclass(frozen=True)
class PackageSettings:
    """An address may hold a user and password, which are sent to that server alone and never stored."""

    npm_registry: str | None = None
    pypi_index: str | None = None
    nuget_index: str = "https://api.nuget.org/v3/index.json"
    oci_registry: str | None = None
    """Serves the images that name its host, and those that name Docker Hub or no host."""
    github_url: str = GITHUB
    gitlab_url: str = GITLAB
    osv: str | None = None
    """A folder or file of records, the address of the API, or OSV_OFF. None downloads OSV's exports."""
    osv_exports: str = field(default_factory=lambda: os.environ.get(OSV_EXPORTS_VARIABLE, "").strip() or OSV_EXPORTS)
    """Serves ECOSYSTEM/all.zip."""
    trusted_root: Path | None = None
    judge_url: str | None = None
    judge_model: str | None = None
    judge_key: str | None = field(default=None, repr=False)
    server_values: ServerValues = field(default_factory=ServerValues, repr=False)
    rematch_of: str | None = None
    """The sweep whose observations are kept, while only its advisories are matched again."""

    def __post_init__(self) -> None:
        for name in _ADDRESSES:
            if (address := getattr(self, name)) is not None and normal_url(address) is None:
                option = name.replace("_", "-")
                raise UsageError(
                    f"{without_credentials(address)!r} is no address; give --{option} an http or https URL."
                )
        if bool(self.judge_url) != bool(self.judge_model):
            raise UsageError("A judge needs a server and a model; give both --judge-url and --judge-model.")
        if self.osv is not None and not (self.osv == OSV_OFF or normal_url(self.osv) or Path(self.osv).exists()):
            raise UsageError(f"{self.osv} does not exist; give --osv a folder of OSV records, the API's URL, or off.")
        if self.trusted_root and not self.trusted_root.is_file():
            raise UsageError(f"{self.trusted_root} is no file; give --trusted-root Sigstore's trusted_root.json.")

    def npm_address(self, package: str = "") -> str:
        """Returns the registry's URL without a trailing slash. The user's npm may have another registry for a package's
        scope.
        """
        if self.npm_registry:
            return self.npm_registry.rstrip("/")
        config = _npm_config()
        if address := config.get(f"{package.partition('/')[0]}:registry") or config.get("registry"):
            return address.rstrip("/")
        raise GapError("no_registry", "npm hides an address that holds a password; give it as --npm-registry.")

    def npm_scopes(self) -> dict[str, str]:
        config = {} if self.npm_registry else _npm_config()
        return {key: address for key, address in config.items() if re.fullmatch(r"@[^:/=]+:registry", key)}

    def pypi_address(self) -> str:
        """Returns the simple index's URL without a trailing slash."""
        return (self.pypi_index or _pip_index()).rstrip("/")

    def vantage(self) -> dict[str, str]:
        """Returns the settings that a sweep records. --env and --arg are never among them."""
        given = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}
        root = given.pop("trusted_root")
        if self.osv:
            del given["osv_exports"]
        shown = {name: without_credentials(value).partition("?")[0] for name, value in given.items() if value}
        return shown | ({"trusted_root_sha256": hashlib.sha256(root.read_bytes()).hexdigest()} if root else {})


def _ask_client(command: list[str], option: str) -> str:
    try:
        environment = os.environ | {"COLUMNS": "1000", "NO_COLOR": "1"}
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=_CLIENT_SECONDS, env=environment
        ).stdout
    except (OSError, subprocess.SubprocessError):
        raise GapError(
            "no_registry", f"No {option.partition('-')[0]} client names a registry; give --{option}."
        ) from None


@cache
def _npm_config() -> dict[str, str]:
    config: dict[str, str] = json.loads(_ask_client(["npm", "config", "list", "--json"], "npm-registry"))
    return config


@cache
def _pip_index() -> str:
    found = shutil.which("pip") or shutil.which("pip3")
    pip = [found] if found else [sys.executable, "-m", "pip"]
    listed = dict(re.findall(r"^(\S+)\.index-url='(.*)'$", _ask_client([*pip, "config", "list"], "pypi-index"), re.M))
    if address := listed.get(":env:") or listed.get("install") or listed.get("global"):
        return str(address)
    # pip shows its default index only in its help text.
    default = re.search(
        r"--index-url .*?\(default (\S+)\)", _ask_client([*pip, "install", "--help"], "pypi-index"), re.S
    )
    if default is None:
        raise GapError("no_registry", "pip names no index; give --pypi-index.")
    return default[1]
