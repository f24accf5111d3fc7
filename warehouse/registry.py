"""The kinds of target that this process knows: those that are installed, and those that an open store declares."""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points

import pyarrow as pa

from warehouse.errors import UsageError
from warehouse.kind import TargetKind
from warehouse.store.columns import PLUGIN_TYPES, Column, FactGroup, sql_type

ENTRY_POINTS = "sweepmark.plugins"
_OURS = "sweepmark"
_plugin_kinds: set[str] = set()


@cache
def kinds() -> dict[str, TargetKind]:
    """Returns the kinds by name. An entry point names a kind, a probe, or a tuple of them. Kinds are registered before
    probes.
    """
    found = []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        plugin = entry.dist.name if entry.dist else entry.name
        try:
            loaded = entry.load()
        except Exception as error:
            raise UsageError(f"The plugin {plugin} cannot be loaded ({error!r}); repair or uninstall it.") from error
        found += [(plugin, each) for each in (loaded if isinstance(loaded, tuple) else [loaded])]
    if _OURS not in dict(found):
        raise UsageError("Sweepmark's installation is out of date; in its folder, run: pip install -e .")
    known: dict[str, TargetKind] = {}
    for plugin, each in sorted(found, key=lambda pair: (getattr(pair[1], "position", 1000), pair[0] != _OURS)):
        try:
            _register(known, each, is_plugin=plugin != _OURS)
        except (ValueError, AttributeError) as error:
            raise UsageError(f"The plugin {plugin} cannot be used ({error}); repair or uninstall it.") from error
    return known


def _register(known: dict[str, TargetKind], added: object, *, is_plugin: bool) -> None:
    if not isinstance(added, TargetKind):
        if (kind := known.get(name := added.kind)) is None:  # type: ignore[attr-defined]
            raise ValueError(f"there is no kind of target {name}")
        kind.add_probe(added, is_plugin=is_plugin)
    elif known.setdefault(added.name, added) is not added:
        raise ValueError(f"there is a kind of target {added.name} already")
    elif is_plugin:
        if not added.rubric_files:
            raise ValueError(f"{added.rubric_folder} has no rubric {added.name}@VERSION.yaml")
        for group in added.own_fact_groups:
            check_plugin_facts(group)
        _plugin_kinds.add(added.name)
        added.plugin_groups |= added.fact_groups.keys()


def check_plugin_facts(group: FactGroup) -> None:
    for name in (group.name, *(fact.name for fact in group.facts)):
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,30}", name):
            raise ValueError(f"{name!r} is not up to 31 of a-z, 0-9 and _")
    for fact in group.facts:
        if fact.type not in PLUGIN_TYPES.values() or fact.name in ("state", "evidence"):
            raise ValueError(f"the fact {fact.name} has a reserved name, or a type that plugins cannot use")


def kind_named(name: str) -> TargetKind:
    if name not in kinds():
        raise UsageError(f"There is no kind of target {name}; choose one of {', '.join(kinds())}.")
    return kinds()[name]


def default_kind() -> TargetKind:
    return next(iter(kinds().values()))


def kind_claiming(text: str) -> TargetKind:
    for kind in kinds().values():
        if kind.claims(text):
            return kind
    return default_kind()


def declaration(kind: TargetKind) -> str | None:
    """What a store must keep to be read without the plugins of this kind, as JSON."""
    if not kind.plugin_groups:
        return None
    groups = {
        name: [group.subject, [[fact.name, sql_type(fact.type), fact.description] for fact in group.facts]]
        for name, group in kind.fact_groups.items()
        if name in kind.plugin_groups
    }
    rubrics = kind.rubric_files if kind.name in _plugin_kinds else {}
    return json.dumps({"kind": kind.name, "groups": groups, "rubrics": {k: v.decode() for k, v in rubrics.items()}})


@cache
def adopt(declared: bytes) -> None:
    """Adds what a store declares to the kinds, for as long as the process runs."""
    content = json.loads(declared)
    if (kind := kinds().get(content["kind"])) is None:
        kind = kinds()[content["kind"]] = TargetKind()
        kind.name = content["kind"]
        _plugin_kinds.add(kind.name)
    for name, (subject, facts) in content["groups"].items():
        group = FactGroup(name, subject, tuple(Column(fact, PLUGIN_TYPES[type_], text) for fact, type_, text in facts))
        for column, installed in _retyped(kind, group):
            raise UsageError(
                f"The store has {column.name} as {sql_type(column.type)}, and its plugin now as {sql_type(installed)}; "
                "a fact keeps its type, so install the earlier plugin, or give the fact a new name."
            )
        kind.add_facts(group)
        kind.plugin_groups.add(name)
    kind.rubric_files = {name: text.encode() for name, text in content["rubrics"].items()} | kind.rubric_files


def _retyped(kind: TargetKind, group: FactGroup) -> Iterator[tuple[Column, pa.DataType]]:
    types = {column.name: column.type for column in kind.facts.columns}
    return ((each, types[each.name]) for each in group.columns() if types.get(each.name, each.type) != each.type)
