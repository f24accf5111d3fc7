"""Proves that setuptools or Flit can read a dynamic field from a module's source, without importing the module."""

import ast
import configparser
import posixpath
import re
import tomllib
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipelines.formats.shapes import Json, items, mapping, text

_DOCSTRING = "__doc__"
_PARSED_CHARACTERS = 2**18
_FIELDS = 20
# tomllib and configparser take quadratic time over these.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){30}""")
_LONG_BLANK = re.compile(r"[^\S\n]{200}")


class DynamicField(NamedTuple):
    name: str
    module: str
    attribute: str
    sources: tuple[str, ...]
    """Each file that the backend might take for the module."""


def load_toml(content: str, longest: int = _PARSED_CHARACTERS) -> Json | None:
    try:
        return tomllib.loads(content) if len(content) <= longest and not _LONG_KEY.search(content) else None
    except (ValueError, RecursionError):
        return None


def table(document: Any, *keys: str) -> Json:
    for key in keys:
        document = mapping(document).get(key)
    return mapping(document)


def setup_cfg(archive: Json) -> Json | None:
    content, parser = archive["files"].get("setup.cfg", ""), configparser.ConfigParser(interpolation=None)
    if len(content) > _PARSED_CHARACTERS or _LONG_BLANK.search(content):
        return None
    try:
        parser.read_string(content)
    except configparser.Error:
        return None
    sections = (section for section in ("metadata", "options") if section in parser)
    return {section: {key.replace("-", "_"): value for key, value in parser[section].items()} for section in sections}


def modules_read_by_backend(archive: Json) -> set[str]:
    return {source for field in dynamic_fields(archive) for source in field.sources} & set(archive["entries"])


def dynamic_fields(archive: Json) -> list[DynamicField]:
    pyproject = load_toml(archive["files"].get("pyproject.toml", ""))
    is_flit = text(table(pyproject, "build-system").get("build-backend")).startswith("flit")
    fields = list(_flit_fields(pyproject) if is_flit else _setuptools_fields(pyproject, setup_cfg(archive)))
    # No real package has more fields than this. Any beyond the limit count as unproven.
    return fields[:_FIELDS] + [field._replace(sources=()) for field in fields[_FIELDS : _FIELDS + 1]]


def is_plain(field: DynamicField, archive: Json) -> bool:
    present = set(field.sources) & set(archive["entries"])
    return bool(present) and all(_has_literal(archive["files"].get(name), field.attribute) for name in present)


def _sources(module: str, folders: dict[str, str]) -> tuple[str, ...]:
    """`folders` maps a package, or the empty name, to where it is."""
    stems = [module.replace(".", "/"), f"src/{module.replace('.', '/')}"]
    for package, folder in folders.items():
        if not package or f"{module}.".startswith(f"{package}."):
            stems.append(f"{folder or '.'}/{module.removeprefix(package).replace('.', '/')}")
    return tuple(posixpath.normpath(stem) + ending for stem in stems for ending in (".py", "/__init__.py"))


def _flit_fields(pyproject: Json | None) -> Iterator[DynamicField]:
    project, flit = table(pyproject, "project"), table(pyproject, "tool", "flit")
    old_style = text(table(flit, "metadata").get("module"))
    module = old_style or text(table(flit, "module").get("name")) or text(project.get("name")).replace("-", "_")
    for name, attribute in (("version", "__version__"), ("description", _DOCSTRING)):
        if old_style or name in items(project.get("dynamic")):
            yield DynamicField(name, module, attribute, _sources(module, {}))


def _setuptools_fields(pyproject: Json | None, config: Json | None) -> Iterator[DynamicField]:
    tool = table(pyproject, "tool", "setuptools")
    pairs = (line.rpartition("=") for line in table(config, "options").get("package_dir", "").splitlines() if line)
    folders = {package.strip(): folder.strip() for package, _, folder in pairs}
    folders |= {package: text(folder) for package, folder in table(tool, "package-dir").items()}
    for where in items(table(tool, "packages", "find").get("where"))[:1]:
        folders.setdefault("", text(where))
    folders = dict(list(folders.items())[:_FIELDS])
    references = [(name, text(mapping(value).get("attr"))) for name, value in table(tool, "dynamic").items()]
    for name, value in table(config, "metadata").items():
        references.append((name, text(value).removeprefix("attr:").strip() if text(value).startswith("attr:") else ""))
    for name, reference in references:
        if reference:
            module, _, attribute = reference.rpartition(".")
            yield DynamicField(name, module or "__init__", attribute, _sources(module or "__init__", folders))


def _has_literal(source: str | None, attribute: str) -> bool:
    if source is None or len(source) > _PARSED_CHARACTERS:
        return False
    try:
        # Parse bytes, so that a coding line has the same effect as it has for the build backend.
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.encode())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    if attribute == _DOCSTRING:
        return bool(ast.get_docstring(module))
    values = [
        statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        for target in (statement.targets if isinstance(statement, ast.Assign) else [statement.target])
        if isinstance(target, ast.Name) and target.id == attribute
    ]
    return bool(values) and all(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in values)
