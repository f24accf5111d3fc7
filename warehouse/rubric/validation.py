"""Finds what the schema cannot: names that refer to nothing, rules that cannot work, and SQL of the wrong type."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from difflib import get_close_matches

import duckdb
import pyarrow as pa

from warehouse.errors import did_you_mean
from warehouse.rubric.compiler import CompiledRubric, compile_rubric, fact_names
from warehouse.rubric.model import WITHOUT_PROFILES, Check, Rubric, RubricError
from warehouse.sql import first_line, open_sealed_database
from warehouse.store.columns import FLAG, TEXT

MAX_READ_PATHS = 20
_NUMERIC_TYPES = ("DOUBLE", "FLOAT", "DECIMAL", "INTEGER", "BIGINT", "HUGEINT", "SMALLINT", "TINYINT")


def validate(rubric: Rubric) -> None:
    if not rubric.of.has_profiles:
        stated = rubric.model_dump(exclude_defaults=True)
        for field in (*WITHOUT_PROFILES, "signals", "levels", "max_range"):
            if stated.get(field) != WITHOUT_PROFILES.get(field):
                raise RubricError(field, f"a {rubric.kind} rubric has no use for it; remove it")
    _require("detection.fallback", "profile", [rubric.detection.fallback], rubric.profiles)
    for name, profile in rubric.profiles.items():
        _require(f"profiles.{name}.dimensions", "dimension", profile.dimensions, rubric.dimensions)
        _require(f"profiles.{name}.levels", "level", map(str, profile.levels), list(map(str, rubric.levels)))
        for number, checks in profile.levels.items():
            _require(f"profiles.{name}.levels.{number}", "check", checks, rubric.checks)
        if not any(rubric.dimension_weights(name).values()):
            place = f"profiles.{name}" if rubric.of.has_profiles else "dimensions"
            raise RubricError(place, "every dimension weighs 0; give one a weight")
    for name, signal in rubric.signals.items():
        _require(f"signals.{name}.profile", "profile", [signal.profile], rubric.profiles)
    for number, level in rubric.levels.items():
        _require(f"levels.{number}.requires", "check", level.requires, rubric.checks)
    _refuse_misspellings(rubric)
    if not any(rubric.tiers.values()):
        raise RubricError("tiers", "every pool is 0; give one some points")
    if "NA" in rubric.grades or min(grade.score for grade in rubric.grades.values()) > 0:
        raise RubricError("grades", "one grade must start at score 0, and none may be called NA")
    for name in rubric.values.keys() & _taken_names(rubric):
        raise RubricError(f"values.{name}", "a fact has this name; choose another")
    if len(rubric.read_paths) > MAX_READ_PATHS:
        raise RubricError("checks", f"they read over {MAX_READ_PATHS} paths, which a scan has no requests for")
    for name, check in rubric.checks.items():
        _validate_check(rubric, f"checks.{name}", check)
    _validate_types(compile_rubric(rubric))


def _taken_names(rubric: Rubric) -> set[str]:
    return {*fact_names(rubric.of), "profile", "commercial"}


def _refuse_misspellings(rubric: Rubric) -> None:
    """An unused entry is harmless, unless it is a misspelling of one that it was meant to change."""
    checks = rubric.checks.values()
    sections: dict[str, tuple[Collection[str], set[str]]] = {
        "dimensions": (rubric.dimensions, {check.dimension for check in checks}),
        "tiers": (rubric.tiers, {check.tier for check in checks}),
        "profiles": (rubric.profiles, {rubric.detection.fallback, *(each.profile for each in rubric.signals.values())}),
        "values": (
            rubric.values,
            {n for n in rubric.values if len(re.findall(rf"\b{n}\b", rubric.canonical_json)) > 1},
        ),
    }
    for section, (names, used) in sections.items():
        for name in (name for name in names if name not in used):
            if meant := get_close_matches(name, used.intersection(names), n=1, cutoff=0.8):
                raise RubricError(f"{section}.{name}", f"nothing uses it (did you mean {meant[0]}?)")


def _require(place: str, what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise RubricError(place, f"there is no {what} {name}{did_you_mean(name, known)}; name another, or add it")


def _validate_check(rubric: Rubric, place: str, check: Check) -> None:
    for field in rubric.of.unused_check_fields:
        if getattr(check, field) != Check.model_fields[field].default:
            raise RubricError(f"{place}.{field}", f"a {rubric.kind} rubric has no use for it; remove it")
    _require(f"{place}.not_covered", "ecosystem", check.not_covered, rubric.of.ecosystems)
    _require(f"{place}.depends_on", "group of facts", check.depends_on, rubric.of.fact_groups)
    _require(f"{place}.dimension", "dimension", [check.dimension], rubric.dimensions)
    _require(f"{place}.tier", "tier", [check.tier], rubric.tiers)
    if isinstance(check.scope, str):
        _require(f"{place}.scope", "scope or profile", [check.scope], [*rubric.scopes, *rubric.profiles])
    else:
        _require(f"{place}.scope", "profile", check.scope, rubric.profiles)
    if check.not_scored:
        endpoint_facts = [name for name in fact_names(rubric.of) if name.endswith("_endpoints")]
        _require(f"{place}.not_scored", "list of endpoints", [check.not_scored], endpoint_facts)
    for name in check.reads.keys() & (_taken_names(rubric) | rubric.values.keys()):
        raise RubricError(f"{place}.reads.{name}", "a fact or value has this name; choose another")
    for position, rule in enumerate(check.rules):
        at = f"{place}.rules[{position}]"
        if (rule.when is None) != (position == len(check.rules) - 1):
            raise RubricError(f"{at}.when", "the last rule must have no condition, and every other rule one")
        if (rule.status == "na") != (rule.na_reason is not None):
            raise RubricError(f"{at}.na_reason", "give it with status na, and only then")
        if rubric.of.counts_every_check and rule.na_reason not in (None, "not_measured"):
            raise RubricError(f"{at}.na_reason", f"every check of a {rubric.kind} counts; make it not_measured")
        if rule.gap_owner and rule.na_reason in (None, "out_of_scope"):
            raise RubricError(f"{at}.gap_owner", "only what could not be read is a gap; remove it")
        if rule.points is not None and rule.status != "warn":
            raise RubricError(f"{at}.points", "only a warn has points of its own; remove them")


def _validate_types(compiled: CompiledRubric) -> None:
    schema = compiled.input_schema(everything=True)
    schema = schema.append(pa.field("profile", TEXT)).append(pa.field("commercial", FLAG))
    with open_sealed_database() as database:
        database.register("empty", schema.empty_table())
        # On a row of NULLs, only errors that affect every scan are raised, such as a bad pattern or constant.
        database.execute("CREATE TEMP TABLE input AS FROM empty; INSERT INTO input DEFAULT VALUES")

        def types_of(expressions: list[str]) -> dict[str, str]:
            result = database.execute(f"SELECT {', '.join(expressions)} FROM input")
            types = {sql: str(each[1]) for sql, each in zip(expressions, result.description, strict=True)}
            result.fetchall()
            return types

        every, types = compiled.every_expression(), dict[str, str]()
        # One query is quicker. If it fails, one for each expression finds the place.
        with suppress(duckdb.Error):
            types = types_of(list({expression.sql for _, expression in every}))
        for (_, place, _, wanted), expression in every:
            try:
                found = (types or types_of([expression.sql]))[expression.sql]
            except duckdb.Error as error:
                raise RubricError(place, f"the SQL does not fit the data ({first_line(error)}); correct it") from None
            if wanted == "BOOLEAN" and found != wanted:
                raise RubricError(place, f"the SQL gives {found}; make it a condition")
            if wanted == "DOUBLE" and (not found.startswith(_NUMERIC_TYPES) or found.endswith("]")):
                raise RubricError(place, f"the SQL gives {found}; make it a number from 0 to 1")
