"""Compares a capture with an earlier one: would a call that worked then still be accepted?"""

import json
from datetime import timedelta
from typing import Any

from pipelines.formats.shapes import Json, items, mapping, mappings, one_or_many, storable
from pipelines.mcp.captures import Capture
from pipelines.mcp.tool_schemas import joined, referred
from pipelines.mcp.tools import name_of
from pipelines.observations import REDACTED

WINDOW = timedelta(days=30)
_MAX_DEPTH = 50
_STEPS_PER_CHARACTER = 2
_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
_CHILDREN = ("properties", "items", "additionalProperties")
_COMPARED = (*_LOWER_BOUNDS, *_UPPER_BOUNDS, *_CHILDREN, "required", "enum", "const", "pattern")
# Zod gives every integer this bound, which no caller meets.
_NO_BOUND = 2**53 - 1


class _TooComplexError(Exception):
    pass


def stability_facts(capture: Capture, baseline_tools: list[Json]) -> Json:
    before = {name_of(tool): mapping(tool.get("inputSchema")) for tool in baseline_tools if tool}
    after = {name_of(tool): mapping(tool.get("inputSchema")) for tool in capture.tools if tool}
    changes = {name: _change(schema, after[name]) if name in after else "removed" for name, schema in before.items()}
    return {
        "baseline_tools": len(before),
        "breaks": [{"tool": name, "change": storable(change)} for name, change in changes.items() if change],
        "added": [name for name in after if name not in before],
    }


def _change(old: Json, new: Json) -> str | None:
    if old == new:
        return None
    try:
        return _Comparison(old, new).first_break(old, new, "", 0)
    except _TooComplexError:
        return "its schema changed, and is too intricate to compare"


class _Comparison:
    def __init__(self, old_root: Json, new_root: Json) -> None:
        self._old_root, self._new_root = old_root, new_root
        self._known: dict[tuple[int, int], str | None] = {}
        # References and branches can multiply the work, which must follow the size of the schemas alone.
        self._steps_left = 1000 + _STEPS_PER_CHARACTER * len(json.dumps([old_root, new_root]))

    def first_break(self, old: Any, new: Any, path: str, depth: int) -> str | None:
        if (pair := (id(old), id(new))) not in self._known:
            # A recursive schema comes back to this pair, and need not compare it again.
            self._known[pair] = None
            offered = self._variants(mapping(new), self._new_root, depth)
            # A long list of choices is mostly unchanged, so equal choices are matched first and not compared pair by
            # pair.
            kept = set(map(_as_leaf, offered)) - {None}
            taken = self._variants(mapping(old), self._old_root, depth)
            breaks = (self._unmet(each, offered, path, depth) for each in taken if _as_leaf(each) not in kept)
            self._known[pair] = next(filter(None, breaks), None)
        return self._known[pair]

    def _spend(self, schema: Json, depth: int) -> None:
        self._steps_left -= sum(len(v) if isinstance(v, dict | list) else 1 for v in schema.values()) + 1
        if self._steps_left < 0 or depth > _MAX_DEPTH:
            raise _TooComplexError

    def _variants(self, schema: Json, root: Json, depth: int) -> list[Json]:
        """Rewrites a schema as alternatives of one type each, without $ref or a combinator at the top."""
        self._spend(schema, depth)
        choices = [mappings(schema.get(keyword)) for keyword in ("anyOf", "oneOf")]
        choices += [[part] for part in (referred(schema, root), *mappings(schema.get("allOf"))) if part]
        types = one_or_many(schema.get("type"))
        own = {keyword: schema[keyword] for keyword in _COMPARED if keyword in schema}
        variants = [own | {"type": kind} for kind in _TYPES if kind in types] or [own]
        for choice in filter(None, choices):
            branches = [each for branch in choice for each in self._variants(branch, root, depth + 1)]
            variants = [self._both(one, other, depth) for one in variants for other in branches]
        return variants

    def _both(self, one: Json, other: Json, depth: int) -> Json:
        properties = mapping(one.get("properties")) | mapping(other.get("properties"))
        both = one | other | {"properties": properties, "required": [*_required(one), *_required(other)]}
        self._spend(both, depth)
        return both

    def _unmet(self, old: Json, offered: list[Json], path: str, depth: int) -> str | None:
        """Why no new alternative accepts the values that this old one accepted."""
        label = path or "its input"
        problem, values_left = f"{label} changed its type", _values(old)
        for new in offered:
            self._spend(old, depth)
            self._spend(new, depth)
            if not _takes_type(old, new):
                continue
            if found := self._inner_break(old, new, path, depth):
                problem = found
            elif (allowed := _values(new)) is None or (values_left is not None and values_left <= allowed):
                return None
            else:
                problem, values_left = f"{label} takes fewer values", values_left and values_left - allowed
        return problem

    def _inner_break(self, old: Json, new: Json, path: str, depth: int) -> str | None:
        if bound := _tightened(old, new):
            return f"{path or 'its input'} has a stricter {bound}"
        offered = mapping(new.get("properties"))
        for name, parameter in mapping(old.get("properties")).items():
            if name not in offered:
                return f"{joined(path, name)} was removed"
            if found := self.first_break(parameter, offered[name], joined(path, name), depth + 1):
                return found
        if demanded := set(_required(new)) - set(_required(old)):
            return f"{joined(path, min(demanded))} is now required"
        for keyword in ("items", "additionalProperties"):
            is_constrained = isinstance(new.get(keyword), dict) and old.get(keyword) is not False
            if is_constrained and (found := self.first_break(old.get(keyword), new[keyword], path, depth + 1)):
                return found
        return None


def _as_leaf(variant: Json) -> str | None:
    """Returns None for a schema with children, since their references may have changed meaning."""
    return None if any(map(variant.get, _CHILDREN)) else json.dumps(variant, sort_keys=True)


def _required(schema: Json) -> list[str]:
    return [name for name in items(schema.get("required")) if isinstance(name, str)]


def _values(schema: Json) -> set[str] | None:
    """Returns the values that a schema lists, or None if it lists none."""
    listed = [schema["const"]] if "const" in schema else schema.get("enum")
    return {json.dumps(value, sort_keys=True) for value in listed} if isinstance(listed, list) else None


def _takes_type(old: Json, new: Json) -> bool:
    was, now = old.get("type"), new.get("type")
    # Listed values are stricter than a type, so they are compared directly.
    by_values = was is None and _values(old) is not None and _values(new) is not None
    return now in (None, was) or (was, now) == ("integer", "number") or by_values


def _tightened(old: Json, new: Json) -> str | None:
    for keyword in (*_LOWER_BOUNDS, *_UPPER_BOUNDS):
        if old.get(keyword) == REDACTED:
            continue
        sign = 1 if keyword in _UPPER_BOUNDS else -1
        loosest = 0 if keyword in ("minLength", "minItems") else sign * _NO_BOUND
        was, now = (v if isinstance(v := each.get(keyword), int | float) else loosest for each in (old, new))
        if sign * now < min(sign * was, _NO_BOUND):
            return keyword
    return "pattern" if new.get("pattern") not in (None, old.get("pattern")) else None
