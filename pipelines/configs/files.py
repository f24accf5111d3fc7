"""Finds a project's configuration files, and the entries of the servers in one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipelines.configs.documents import parse_json, parse_toml, read_text, without_comments
from pipelines.configs.masking import Secret, token_kinds, without_tokens
from pipelines.formats.shapes import Json, mapping, mappings, text
from warehouse.errors import UsageError
from warehouse.strict_json import texts_in

PROJECT_FILES = (
    *(".mcp.json", "mcp.json", ".vscode/mcp.json", ".vscode/settings.json", ".cursor/mcp.json"),
    *(".codex/config.toml", ".gemini/settings.json", "claude_desktop_config.json"),
)
URL_KEYS = ("url", "httpUrl", "serverUrl")
MAX_SERVERS = 500
_MAX_ENTRY_CHARACTERS = 100_000
_MAX_ENTRY_DEPTH = 20
_PERSONAL_FILES = ("claude_desktop_config.json", ".claude.json")


@dataclass(frozen=True)
class ConfigEntry:
    name: str
    """The name is unique within the file."""
    project: str
    """The project folder that the entry is for, in a file that serves several. It is empty if it is for all."""
    line: int
    settings: Any = field(repr=False)


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    entries: list[ConfigEntry]
    other_secrets: list[tuple[Secret, int]]
    """The secrets outside every entry, such as in a comment, each with its line."""

    @property
    def is_personal(self) -> bool:
        return self.path.name in _PERSONAL_FILES


def project_files(folder: Path) -> list[Path]:
    """Returns the configuration files in the folder. Inside a Git repository, it also looks in each folder above, up to
    the repository's root.
    """
    above = [folder.resolve(), *folder.resolve().parents]
    levels = next((n for n, each in enumerate(above) if (each / ".git").exists() and each != Path.home()), 0)
    folders = (folder.joinpath(*[".."] * n) for n in range(levels + 1))
    return [path for each in folders for name in PROJECT_FILES if (path := each / name).exists() or path.is_symlink()]


def read_config(path: Path) -> ConfigFile:
    source = read_text(path)
    if path.suffix.lower() == ".toml":
        plain, document = source, parse_toml(source, path)
    else:
        plain = without_comments(source)
        document = parse_json(plain, path) if plain.strip() else {}
    if not isinstance(document, dict):
        raise UsageError(f"{path} is not a JSON object; give a client's configuration, such as .mcp.json.")
    entries: dict[str, ConfigEntry] = {}
    for keys, project, servers in _sections(document, path):
        for name, settings in servers.items():
            if name.startswith("//") and isinstance(settings, str):
                continue
            if len(entries) == MAX_SERVERS:
                raise UsageError(f"{path} has over {MAX_SERVERS} servers; split it.")
            own = without_tokens(f"{name} ({project})" if project else name)
            while own in entries:
                own += f" ({'.'.join(keys)})"
            _check_entry(settings, own, path)
            entries[own] = ConfigEntry(own, project, _line_of(plain, [*keys, name]), settings)
    return ConfigFile(path, list(entries.values()), list(_other_secrets(source, document, entries)))


def _sections(holder: Json, path: Path, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str, Json]]:
    """Yields each object that holds servers, with the keys that lead to it and the project that it is for."""
    project, has_section = keys[1] if keys[:1] == ("projects",) else "", False
    for key, value in holder.items():
        plain = re.sub(r"[\W_]", "", key).lower()
        is_section = plain in ("mcpservers", "servers")
        if not (is_section or (plain in ("mcp", "projects") and not keys)) or value in (None, []):
            continue
        _refuse_repeats([key] if key in getattr(holder, "repeated", ()) else getattr(value, "repeated", []), path)
        has_section = True
        if is_section:
            if not isinstance(value, dict):
                raise UsageError(f"{key} in {path} is not an object; give each server under its name.")
            yield (*keys, key), project, value
        elif plain == "mcp":
            yield from _sections(mapping(value), path, (key,))
        else:
            for folder, settings in mapping(value).items():
                yield from _sections(mapping(settings), path, ("projects", folder))
    # The .mcp.json of a plugin may have its servers at the top.
    is_mcp_file = path.name.lower() not in ("settings.json", "config.toml", ".claude.json")
    if is_mcp_file and not (keys or has_section) and any(map(_is_server, holder.values())):
        _refuse_repeats(getattr(holder, "repeated", []), path)
        yield (), "", {name: value for name, value in holder.items() if isinstance(value, dict)}


def _is_server(value: Any) -> bool:
    return not mapping(value).keys().isdisjoint(("command", *URL_KEYS))


def _refuse_repeats(keys: list[str], path: Path) -> None:
    if keys:
        raise UsageError(
            f"{path} gives {without_tokens(keys[0])[:100]!r} twice, and clients differ on which counts; remove one."
        )


def _check_entry(settings: Any, name: str, path: Path) -> None:
    level = [settings]
    for _ in range(_MAX_ENTRY_DEPTH):
        _refuse_repeats([key for each in level for key in getattr(each, "repeated", ())], path)
        containers = (each for each in level if isinstance(each, dict | list))
        level = [inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)]
    if level or len(name) + sum(len(each) + 1 for each in texts_in(settings)) > _MAX_ENTRY_CHARACTERS:
        raise UsageError(
            f"The entry {name[:100]!r} of {path} has over {_MAX_ENTRY_CHARACTERS:,} characters "
            f"or {_MAX_ENTRY_DEPTH} levels; shorten it."
        )


def _line_of(plain: str, keys: list[str]) -> int:
    """Returns the line of the last key. A key written with escapes is not found, so the line of the key before it is
    used.
    """
    position = 0
    for key in keys:
        name = re.escape(key)
        as_json, as_toml = rf'"{name}"\s*:\s*\{{', rf"""^[ \t]*(?:\[.*?)?["']?(?<![\w-]){name}["']?[ \t]*[\].=]"""
        pattern = as_json if plain.lstrip().startswith("{") else as_toml
        if found := re.compile(pattern, re.MULTILINE).search(plain, position):
            position = found.start()
    return plain.count("\n", 0, position) + 1


def _other_secrets(source: str, document: Json, entries: dict[str, ConfigEntry]) -> Iterator[tuple[Secret, int]]:
    in_entries = {
        token for each in entries.values() for words in texts_in(each.settings) for token in token_kinds(words)
    }
    for number, line in enumerate(source.split("\n"), 1):
        for kind in {kind for token, kind in token_kinds(line).items() if token not in in_entries}:
            yield Secret(f"line {number}", kind), number
    for each in mappings(document.get("inputs")):
        if each.get("password") is True and text(each.get("default")) and not token_kinds(each["default"]):
            number = source.count("\n", 0, max(0, source.find('"inputs"'))) + 1
            yield Secret(f"the default of the input {text(each.get('id'))[:100]}", "a password"), number
