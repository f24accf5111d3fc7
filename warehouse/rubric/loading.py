"""Finds a rubric by name or file, and resolves what it extends."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from warehouse.errors import UsageError, did_you_mean
from warehouse.registry import default_kind, kind_named, kinds
from warehouse.rubric.explaining import explain
from warehouse.rubric.model import Rubric, RubricError
from warehouse.rubric.validation import validate

MAX_FILE_BYTES = 2**20
_MAX_NESTING = 20
_MAX_NODES = 200_000
_MAX_ANCESTORS = 10
_UNINHERITED = ("version", "description", "changes")
# An entry without this field can only be meant to change one that is inherited.
_DEFINING_FIELDS = {"checks.": "rules", "signals.": "when", "blockers.": "when", "scopes.": "when"}


def version_order(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)]


def shipped_ids(kind: str | None = None) -> list[str]:
    """Returns the ids of the shipped rubrics, oldest first, for one kind of target or for all."""
    chosen = [kind_named(kind)] if kind else kinds().values()
    return sorted((name for each in chosen for name in each.rubric_files), key=version_order)


def current_id(kind: str | None = None) -> str:
    return shipped_ids(kind or default_kind().name)[-1]


@cache
def shipped_rubric(rubric_id: str) -> Rubric:
    return Rubric.model_validate(_resolve(rubric_id, 0))


def current_rubric(kind: str | None = None) -> Rubric:
    return shipped_rubric(current_id(kind))


@cache
def newest_rubric_for(kind: str, extractor_version: int) -> Rubric:
    """The current rubric, unless it needs newer facts than these."""
    newest_first = map(shipped_rubric, reversed(shipped_ids(kind)))
    return next(rubric for rubric in newest_first if rubric.extractor_version <= extractor_version)


def load_rubric(name_or_file: str, also_known: Iterable[str] = ()) -> Rubric:
    if name_or_file in shipped_ids():
        return shipped_rubric(name_or_file)
    path = Path(name_or_file)
    if not path.is_file():
        known = list(dict.fromkeys([*shipped_ids(), *also_known]))
        raise UsageError(
            f"{name_or_file} is neither a known rubric nor a file{did_you_mean(name_or_file, known)}; "
            f"give one of {', '.join(known)}, or the path of a YAML file."
        )
    loaded = _rubric_or_problem(path)
    if isinstance(loaded, Rubric):
        return loaded
    at_fault = _file_at_fault(path, loaded)
    raise UsageError(f"{path}: {loaded}." if at_fault == path else f"{at_fault}, which {path} extends: {loaded}.")


def _rubric_or_problem(path: Path) -> Rubric | str:
    try:
        rubric = Rubric.model_validate(_resolve(path, 0))
        validate(rubric)
        if rubric.id in shipped_ids() and rubric.content_hash != shipped_rubric(rubric.id).content_hash:
            raise RubricError("version", f"{rubric.id} ships with other content; choose a version of your own")
    except ValidationError as error:
        return explain(error)
    except RubricError as error:
        return str(error)
    return rubric


def _file_at_fault(path: Path, problem: str) -> Path:
    """Returns the furthest ancestor file that has the same problem when loaded alone."""
    with suppress(RubricError):
        for _ in range(_MAX_ANCESTORS):
            parent = path.parent / str(_read_mapping(path).get("extends", ""))
            # A version is not inherited, so each file's is its own fault.
            if problem.startswith("version:") or not parent.is_file() or _rubric_or_problem(parent) != problem:
                break
            path = parent
    return path


def _resolve(source: Path | str, ancestors: int) -> dict[str, Any]:
    """`source` is a file, or the id of a shipped rubric."""
    own = _read_mapping(source)
    extends = own.pop("extends", None)
    if extends is None:
        return own
    parent = extends if extends in shipped_ids() else Path(source).parent / str(extends)
    if isinstance(parent, Path) and not parent.is_file():
        hint = did_you_mean(str(extends), shipped_ids())
        raise RubricError("extends", f"{extends} is neither a shipped rubric nor a file beside this one{hint}")
    if ancestors >= _MAX_ANCESTORS:
        raise RubricError("extends", f"the chain loops or is over {_MAX_ANCESTORS} long; shorten it")
    base = _resolve(parent, ancestors + 1)
    for uninherited in _UNINHERITED:
        base.pop(uninherited, None)
    # A rubric cannot do without checks, so an empty `checks:` can only mean that none changes.
    own = {key: change for key, change in own.items() if change is not None or key != "checks"}
    # These are not inherited, so an empty one has nothing to drop.
    own = {key: change for key, change in own.items() if change is not None or key not in _UNINHERITED}
    _forget_dropped(base, own)
    return _merge(base, own, "")


def _merge(base: dict[str, Any], changes: dict[str, Any], place: str) -> dict[str, Any]:
    merged = dict(base)
    for key, change in changes.items():
        hint = did_you_mean(key, base) or did_you_mean(key.lower(), base)
        if change is None:
            if key not in base:
                raise RubricError(f"{place}{key}", f"there is nothing of this name to drop{hint}")
            del merged[key]
        elif isinstance(change, dict) and isinstance(base.get(key), dict):
            merged[key] = _merge(base[key], change, f"{place}{key}.")
        elif key == "rules" and isinstance(change, dict) and isinstance(base.get(key), list):
            merged[key] = _change_rules(base[key], change, f"{place}{key}.")
        elif (field := _DEFINING_FIELDS.get(place)) and isinstance(change, dict) and field not in change:
            problem = f"there is no such {place.removesuffix('s.')} to change{hint}, and a new one needs {field}"
            raise RubricError(f"{place}{key}", problem)
        else:
            merged[key] = change
    return merged


def _change_rules(rules: list[Any], changes: dict[str, Any], place: str) -> list[Any]:
    """A mapping in place of a list changes the inherited rules that have these reasons."""
    reasons = [str(rule.get("reason")) if isinstance(rule, dict) else "" for rule in rules]
    for reason, change in changes.items():
        if not (reason and reason in reasons and isinstance(change, dict)):
            problem = (
                f"give a list of rules, or changes to those with an inherited reason{did_you_mean(reason, reasons)}"
            )
            raise RubricError(f"{place}{reason}", problem)
    return [
        _merge(rule, changes[reason], f"{place}{reason}.") if reason in changes else rule
        for reason, rule in zip(reasons, rules, strict=True)
    ]


def _forget_dropped(base: dict[str, Any], changes: dict[str, Any]) -> None:
    """Removes the parent's mentions of a dropped check, profile, dimension or level, so that the author need not."""

    def entries(holder: dict[str, Any], section: str) -> dict[str, Any]:
        found = holder.get(section)
        return found if isinstance(found, dict) else {}

    def dropped(section: str) -> set[str]:
        if changes.get(section, {}) is None:
            return set(entries(base, section))
        return {name for name, change in entries(changes, section).items() if change is None}

    def kept(checks: Any) -> Any:
        return (
            [check for check in checks if str(check) not in dropped("checks")] if isinstance(checks, list) else checks
        )

    # `signals: null` drops them all already.
    for name, signal in list(entries(base, "signals").items()) if changes.get("signals", {}) is not None else ():
        if isinstance(signal, dict) and str(signal.get("profile")) in dropped("profiles"):
            changes["signals"] = {name: None} | entries(changes, "signals")
    for check in entries(base, "checks").values():
        if isinstance(check, dict) and str(check.get("scope")) in dropped("profiles") - entries(base, "scopes").keys():
            check["scope"] = []
        if isinstance(check, dict) and isinstance(check.get("scope"), list):
            check["scope"] = [profile for profile in check["scope"] if str(profile) not in dropped("profiles")]
    for level in entries(base, "levels").values():
        if isinstance(level, dict) and "requires" in level:
            level["requires"] = kept(level["requires"])
    for profile in entries(base, "profiles").values():
        for section in ("dimensions", "levels") if isinstance(profile, dict) else ():
            remaining = entries(profile, section).items()
            profile[section] = {name: kept(entry) for name, entry in remaining if name not in dropped(section)}


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise RubricError(f"line {key.start_mark.line + 1}", f"{key.value} is given twice; keep one")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _read_mapping(path: Path | str) -> dict[str, Any]:
    if isinstance(path, Path) and path.stat().st_size > MAX_FILE_BYTES:
        raise RubricError("file", f"it is over {MAX_FILE_BYTES // 2**20} MiB; shorten it")
    source = path.read_bytes() if isinstance(path, Path) else kind_named(path.partition("@")[0]).rubric_files[path]
    try:
        _check_nesting(source)
        content = yaml.load(source, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", error)
        place = f"line {mark.line + 1}" if mark else "file"
        is_syntax = isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError)
        remedy = "indent with plain spaces, and put SQL and sentences in double quotes" if is_syntax else "correct it"
        raise RubricError(place, f"it is not YAML in UTF-8 or UTF-16 ({problem}); {remedy}") from None
    if not isinstance(content, dict):
        raise RubricError("file", "it holds no rubric; start with name, version and extends")
    return dict(_unshare(content, iter(range(_MAX_NODES)), 0))


def _check_nesting(source: bytes) -> None:
    """libyaml builds nested nodes by recursion in C, where too deep a file would crash the process."""
    depth = 0
    for event in yaml.parse(source, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_NESTING:
            raise RubricError("file", f"it is nested over {_MAX_NESTING} deep; flatten it")


def _unshare(node: Any, allowance: Iterator[int], depth: int) -> Any:
    """Expands YAML aliases within limits, and makes keys text so that level 4 and level "4" are the same."""
    if next(allowance, None) is None or depth > _MAX_NESTING:
        raise RubricError("file", "its aliases expand too far; write them out")
    if isinstance(node, dict):
        return {str(key): _unshare(child, allowance, depth + 1) for key, child in node.items()}
    return [_unshare(child, allowance, depth + 1) for child in node] if isinstance(node, list) else node
