"""Starts an entry's package in the sandbox as the client would, with stand-ins for the withheld values."""

import json
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from packaging.specifiers import SpecifierSet

from crawler.package.sandbox.bubblewrap import PROJECT
from crawler.package.settings import PackageSettings
from pipelines.configs.masking import WITHHELD, Masker
from pipelines.configs.runners import PackageCommand, UnsupportedEntry
from pipelines.configs.variables import VARIABLE, expand, is_path
from pipelines.lists.server_lists import ENTRY_LABEL
from pipelines.observations import GapError
from pipelines.package.targets import name_package
from pipelines.urls import normal_url
from sweepmark.vet.scanning import ScanTask

STAND_IN = "stand-in"
_OF_THE_MACHINE = re.compile(r"PATH|HOME|USERPROFILE|TMPDIR|TE?MP|(?:HTTPS?|ALL)_PROXY", re.IGNORECASE)
_NAMES_AN_ADDRESS = re.compile(r"url\b|uri\b|endpoint\b", re.IGNORECASE)


def package_task(command: PackageCommand, settings: PackageSettings) -> ScanTask:
    """Describes the launch as an entry of a server.json. The entry is stored, so it holds only masked values."""
    _check_registries(command, settings)
    masker, is_image = Masker(command.settings), command.target.ecosystem == "oci"
    # An image has its own file system, so only the paths that are mounted into it are missing in the sandbox.
    missing = tuple(command.mounts) if is_image else ("",)
    words = [*map(_as_path, command.arguments, masker.words(command.arguments, ""))]
    env = {name: value for name, value in command.env.items() if is_image or not _OF_THE_MACHINE.fullmatch(name)}
    entry = {
        "registryType": command.target.ecosystem,
        "runtimeArguments": [
            *({"type": "named", "name": option, "value": spec} for option, spec in command.install_options),
            *([{"value": command.executable}] if command.executable else []),
        ],
        "executable": command.executable,
        "packageArguments": [
            {"value": _argument(option, word, missing)} for option, word in zip(["", *words], words, strict=False)
        ],
        "environmentVariables": [
            {"name": name, "value": _stand_in(name, value, missing)}
            for name, value in sorted(masker.entry(env, ("env",)).items())
        ],
    }
    return ScanTask(name_package(command.target.id), ((ENTRY_LABEL, json.dumps(entry)),))


def _as_path(word: str, shown: str) -> str:
    """Replaces a withheld path with the project folder. A path is withheld if it has a generated name in it."""
    return PROJECT if shown == WITHHELD and is_path(word) else shown


def _argument(option: str, word: str, missing: tuple[str, ...]) -> str:
    if given := re.fullmatch(r"(--?[\w-]+)=(.*)", word):
        return f"{given[1]}={_stand_in(given[1], given[2], missing)}"
    return _stand_in(option if option.startswith("-") else "", word, missing)


def _stand_in(name: str, shown: str, missing: tuple[str, ...]) -> str:
    """Replaces variables, withheld values and the user's paths with stand-ins. The user's environment is never read,
    and the user's folders are not in the sandbox.
    """
    value = expand(shown)
    if is_path(value) and value.startswith(missing):
        ending = re.search(r"[^/\\.](\.[A-Za-z0-9]{1,8})$", value)
        return f"{PROJECT}/file{ending[1]}" if ending else PROJECT
    if (value == WITHHELD or VARIABLE.fullmatch(value)) and _NAMES_AN_ADDRESS.search(f"{name} {value}"):
        return f"http://localhost/{STAND_IN}"
    return expand(value, missing=STAND_IN).replace(WITHHELD, STAND_IN)


def _check_registries(command: PackageCommand, settings: PackageSettings) -> None:
    """Refuses an entry that installs from a registry other than vet's, where the same name may be another package."""
    if not command.registries:
        return
    sources: dict[str, tuple[str, Callable[[], str]]] = {
        "npm": ("--npm-registry", lambda: settings.npm_address(command.target.name)),
        "pypi": ("--pypi-index", settings.pypi_address),
        "nuget": ("--nuget-index", lambda: settings.nuget_index),
    }
    option, address = sources[command.target.ecosystem]
    try:
        ours = (normal_url(address()) or "").rstrip("/")
    except GapError as error:
        raise UnsupportedEntry(error.detail) from None
    if any((normal_url(expand(each)) or "").rstrip("/") != ours for each in command.registries):
        raise UnsupportedEntry(f"It installs from another registry than the one that vet asks. Give that as {option}.")


def is_in_range(command: PackageCommand, version: str) -> bool:
    """Returns whether the range allows the scanned version. That is the latest, so the client would take it too."""
    from semantic_version import NpmSpec, Version

    try:
        if command.target.ecosystem == "npm":
            return Version(version) in NpmSpec(command.range)
        if command.target.ecosystem == "pypi":
            return SpecifierSet(command.range).contains(version, prereleases=True)
    except ValueError:
        return False
    return fnmatchcase(version, command.range)
