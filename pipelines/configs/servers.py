"""Reads what an entry starts or connects to, and makes a copy of it that holds no secret."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from pipelines.configs.files import URL_KEYS
from pipelines.configs.masking import HEADER_KEYS, Doubt, Masker, Secret, as_text
from pipelines.configs.runners import PackageCommand, UnsupportedEntry, package_command, program_name, unwrapped
from pipelines.configs.variables import FIXED_FOLDER, expand
from pipelines.formats.shapes import Json, text

_BRIDGE = "mcp-remote"
_REMOTE_TYPES = ("", "http", "https", "sse", "streamablehttp", "remote")
_LOADS_CODE = re.compile(
    r"LD_(?:PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|NODE_PATH|PYTHON(?:PATH|HOME|STARTUP|USERBASE)|BASH_ENV"
    r"|DOTNET_STARTUP_HOOKS|(?:NPM_CONFIG|YARN|BUN_CONFIG)_(?!(?:YES|LOGLEVEL|CACHE|FUND|AUDIT|UPDATE_NOTIFIER)$).*"
    r"|(?:UV|PIP)_(?:\w*INDEX(?:_URL)?|FIND_LINKS|CONFIG_FILE|ENV_FILE|OVERRIDE|\w*CONSTRAINT|EXCLUDE_NEWER|PRERELEASE)",
    re.IGNORECASE,
)
_FIXED_PATH = re.compile(rf"(?:(?:(?:{FIXED_FOLDER})[^:;]*+|\$\{{?(?:env:)?PATH\}}?|%PATH%)(?:[:;]|$))*+")
_HARMLESS_NODE_OPTIONS = re.compile(
    r"(?:\s*--(?:max[-_]old[-_]space[-_]size=\d+|no-(?:warnings|deprecation)|use-(?:system|openssl)-ca"
    r"|enable-source-maps|dns-result-order=\w+|experimental-(?:vm-modules|fetch|sqlite)))*\s*"
)


@dataclass(frozen=True)
class RemoteServer:
    """A remote server as its entry writes it, with its secrets and unexpanded variables."""

    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    """Variables that the entry itself sets."""


@dataclass(frozen=True)
class ConfiguredServer:
    shown: Any
    """The entry with its secrets withheld."""
    secrets: list[Secret]
    doubts: list[Doubt]
    settings: set[str] = field(repr=False)
    """The values in it that would be doubts, if they were not known to be settings."""
    package: PackageCommand | None = None
    """If `remote` is set too, this package is the bridge to that remote server."""
    remote: RemoteServer | None = None
    problem: str | None = None
    """Why the entry has neither a package nor a remote server."""


def read_server(settings: Any, declared: Collection[str] = ()) -> ConfiguredServer:
    """`declared` are the values that the user says are no secret."""
    package, remote, problem = None, None, None
    try:
        package, remote = _read(settings)
    except UnsupportedEntry as error:
        problem = str(error)
    packages = [package, *package.also_installed] if package else []
    names = {word for each in packages for word in (each.spec, each.executable) if word}
    if package:
        package.settings |= {*names, *declared}
    masker = Masker(package.settings if package else declared, names)
    shown = masker.entry(settings)
    secrets, doubts = list(dict.fromkeys(masker.found)), list(dict.fromkeys(masker.doubts))
    return ConfiguredServer(shown, secrets, doubts, masker.settled, package, remote, problem)


def _read(settings: Any) -> tuple[PackageCommand | None, RemoteServer | None]:
    if not isinstance(settings, dict):
        raise UnsupportedEntry("Its entry is not an object. Give it a command or a url.")
    urls = {as_text(settings[key]).strip() for key in URL_KEYS if settings.get(key)}
    if len(urls) + bool(settings.get("command")) != 1:
        raise UnsupportedEntry(f"It has {'more than one' if urls else 'no'} command or url. Give it one.")
    if not urls:
        return _local(settings)
    if re.sub(r"[_-]", "", text(settings.get("type")).lower()) not in _REMOTE_TYPES:
        raise UnsupportedEntry("It has a url, and a type other than http or sse.")
    if helper := next((key for key in ("headersHelper", "http_headers_helper") if settings.get(key)), None):
        raise UnsupportedEntry(f"Its {helper} runs a command on this machine, which vet cannot assess.")
    headers = {name: value for key in HEADER_KEYS for name, value in _texts(settings, key).items()}
    headers |= {name: f"${{{variable}}}" for name, variable in _texts(settings, "env_http_headers").items()}
    if variable := text(settings.get("bearer_token_env_var")):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    return None, RemoteServer(urls.pop(), headers)


def _texts(settings: Json, key: str) -> dict[str, str]:
    given = settings.get(key) or {}
    if not isinstance(given, dict) or any(isinstance(each, dict | list) for each in given.values()):
        raise UnsupportedEntry(f"Its {key} is not an object with text values.")
    return {name: as_text(value) for name, value in given.items()}


def _local(settings: Json) -> tuple[PackageCommand | None, RemoteServer | None]:
    command, arguments = settings["command"], settings.get("args") or []
    if not isinstance(arguments, list):
        raise UnsupportedEntry("Its args is not a list. Give each argument as a separate string.")
    words = [*(command if isinstance(command, list) else [command]), *arguments]
    if any(isinstance(each, dict | list) for each in words):
        raise UnsupportedEntry("Its command and args must be texts.")
    words, env = unwrapped(list(map(as_text, words)), _texts(settings, "env"))
    if program_name(words[0]) == _BRIDGE:
        raise UnsupportedEntry(f"It starts the {_BRIDGE} of this machine. Start it as npx {_BRIDGE}@VERSION.")
    package = package_command(words, env)
    if any(name.upper() == "PATH" and not _FIXED_PATH.fullmatch(value) for name, value in env.items()):
        raise UnsupportedEntry("Its PATH has a folder of the project, which may hold another program of that name.")
    for name, value in package.env.items():
        is_node = name.upper() == "NODE_OPTIONS" and not _HARMLESS_NODE_OPTIONS.fullmatch(expand(value))
        if value and (is_node or _LOADS_CODE.fullmatch(name)):
            raise UnsupportedEntry(f"Its {name[:100]} may change what is installed or run, and vet does not follow it.")
    if package.target.package != f"pkg:npm/{_BRIDGE}" or package.executable not in ("", _BRIDGE):
        return package, None
    # A bare number is the port on which the bridge waits for a login.
    package.settings |= {each for each in package.arguments if re.fullmatch(r"\d{1,5}", each)}
    remote, package.arguments, package.env = _bridged(package.arguments, env), [], {}
    return package, remote


def _bridged(arguments: list[str], env: dict[str, str]) -> RemoteServer:
    headers, others, waiting = {}, [], arguments[::-1]
    while waiting:
        if (word := waiting.pop()) == "--header" and waiting:
            name, _, value = waiting.pop().partition(":")
            headers[name.strip()] = value.strip()
        else:
            others.append(word)
    if not others or others[0].startswith("-"):
        raise UnsupportedEntry(f"The first argument of {_BRIDGE} must be the server's URL.")
    return RemoteServer(others[0], headers, env)
