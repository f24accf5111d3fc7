"""What `--by` and the variable ecosystem_by can name, and the SQL that gives each target its group."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from warehouse.kind import TargetKind
from warehouse.registry import kinds
from warehouse.rubric.codes import observed_sql
from warehouse.rubric.model import Rubric
from warehouse.sql import literal

BY_VARIABLE = "ecosystem_by"
IS_GROUPED = f"getvariable('{BY_VARIABLE}') IS NOT NULL"
LABEL, FACT, CHECK = "label:", "fact:", "check:"
NO_GROUP = "(none)"
CROSS = " \u00d7 "
# A list's column takes precedence over a fact or a check of the same name, but not over these names.
RESERVED = ("ecosystem", "profile", "suffix", "platform", "rank")
SHORT_NAMES = {"suffix": "scan_suffix", "platform": "home_platform", "cdn": "home_cdn"}
# Control characters, line separators, and the marks that reorder text.
UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
_AXES = (1, 2)
_RANK_BAND = """CASE WHEN coalesce(rank, rank_bucket) <= 1000 THEN '1 to 1,000' ELSE format('{:,} to {:,}',
    (10 ** (length((coalesce(rank, rank_bucket) - 1)::VARCHAR) - 1))::HUGEINT + 1,
    (10 ** length((coalesce(rank, rank_bucket) - 1)::VARCHAR))::HUGEINT) END"""
_UNPRINTABLE_SQL = literal(UNPRINTABLE.replace("\0", r"\x00"))

GROUPING_MACROS = {
    # The variable is known when a query is planned, so facts, checks and labels are read only if they are asked for.
    "_grouping(axis)": f"""trim(replace(string_split(replace(
        lower(coalesce(getvariable('{BY_VARIABLE}')::VARCHAR, 'ecosystem')),
        ',,', chr(1)), ',')[axis], chr(1), ','))""",
    "group_order(name)": r"""list_transform(regexp_extract_all(replace(lower(name), ',', ''), '\d+|\D+'),
        lambda piece: if(piece[1] BETWEEN '0' AND '9', lpad(piece, 20, '0'), piece))""",
}


class Scored(NamedTuple):
    rubric: Rubric
    source: str
    """SQL that reads the rubric's wide files of scores."""


def split_grouping(by: str) -> list[str]:
    """Splits a grouping as the macro `_grouping` does. A comma in a column's name is written twice."""
    return [name.replace("\x01", ",").strip() for name in by.lower().replace(",,", "\x01").split(",")]


def _texts(names: Iterable[str]) -> str:
    return f"[{', '.join(map(literal, names))}]::VARCHAR[]"


def _printable(text: str) -> str:
    return f"nullif(trim(regexp_replace({text}, {_UNPRINTABLE_SQL}, ' ', 'g')), '')"


def _fact_name(axis: int) -> str:
    short = " ".join(f"WHEN {literal(name)} THEN {literal(fact)}" for name, fact in SHORT_NAMES.items())
    return f"CASE _grouping({axis}) {short} ELSE regexp_replace(_grouping({axis}), '^{FACT}', '') END"


def check_name(axis: int) -> str:
    return f"regexp_replace(_grouping({axis}), '^{CHECK}', '')"


def _listed_value(axis: int) -> str:
    name = f"_grouping({axis})"
    return f"""CASE WHEN {name} = 'ecosystem' THEN ecosystem
        WHEN {name} = '{LABEL}ecosystem' THEN coalesce(labels['ecosystem'], ecosystem)
        WHEN {name} = '{LABEL}rank' THEN coalesce(labels['rank'], {_RANK_BAND})
        WHEN {name} NOT IN {_texts(RESERVED)} THEN labels[regexp_replace({name}, '^{LABEL}', '')] END"""


def _spellings(axis: int) -> str:
    """Values that differ only in case are one group, which is spelt as the list first spells it."""
    listings = " UNION ALL ".join(
        f"SELECT sweep, line, {_listed_value(axis)} AS value FROM {table}"
        for table in ("scan_attempts", "repeated_lines")
    )
    return f"""SELECT sweep AS sweep_{axis}, value AS value_{axis},
            first(shown) OVER (PARTITION BY sweep, lower(shown) ORDER BY line) AS label_{axis}
        FROM (SELECT sweep, value, {_printable("value")} AS shown, min(line) AS line FROM ({listings})
            WHERE value IS NOT NULL GROUP BY sweep, value)"""


def _chosen(
    source: str, keys: str, names: Sequence[str], known: Iterable[str], alias: str, always: bool = False
) -> str:
    """For each axis, the column that it names, or NULL."""
    known = _texts(known)
    picked = (
        f"COLUMNS(lambda name: name = if({name} IN {known}, {name}, 'nothing')) AS {alias}_{axis}"
        for axis, name in zip(_AXES, names, strict=True)
    )
    wanted = "true" if always else " OR ".join(f"{name} IN {known}" for name in names)
    return f"SELECT {keys}, {', '.join(picked)} FROM (SELECT *, NULL::INTEGER AS nothing FROM {source}) WHERE {wanted}"


def _facts(kind: TargetKind) -> str:
    keys = "sweep, scan_id, extractor_version, "
    keys += kind.census_columns or "NULL::VARCHAR AS registry, NULL::BOOLEAN AS captured"
    names = [_fact_name(axis) for axis in _AXES]
    chosen = _chosen(kind.facts.name, keys, names, kind.group_of_fact, "fact", always=bool(kind.census_columns))
    return f"SELECT * REPLACE (fact_1::VARCHAR AS fact_1, fact_2::VARCHAR AS fact_2) FROM ({chosen})"


def _checks(scored: Sequence[Scored]) -> str:
    names = [f"'{CHECK}' || {check_name(axis)}" for axis in _AXES]
    return " UNION ALL ".join(
        _chosen(source, "sweep, rubric, scan_id", names, (CHECK + name for name in rubric.checks), "check")
        for rubric, source in scored
    )


def _value(axis: int, scored: Sequence[Scored]) -> str:
    name = f"_grouping({axis})"
    facts = _texts(fact for kind in kinds().values() for fact in kind.group_of_fact)
    checks = _texts(dict.fromkeys(check for rubric, _ in scored for check in rubric.checks))
    unknown = f"'{BY_VARIABLE} names ' || {name} || ', which is no grouping, fact, check or column of a list.'"
    return f"""CASE WHEN {name} IS NULL THEN NULL
        WHEN {name} IN ('ecosystem', '{LABEL}ecosystem') THEN coalesce(label_{axis}, registry)
        WHEN {name} = 'profile' THEN profile
        WHEN {name} = 'rank' THEN {_RANK_BAND}
        WHEN sweep IN (SELECT sweep_{axis} FROM spellings_{axis}) THEN label_{axis}
        WHEN {_fact_name(axis)} IN {facts} THEN {_printable(f"fact_{axis}")}
        WHEN {check_name(axis)} IN {checks} THEN {observed_sql(f"check_{axis}")}
        WHEN NOT EXISTS (FROM spellings_{axis}) THEN error({unknown}) END"""


def grouped(source: str, scored: Sequence[Scored]) -> str:
    """Adds group_name, registry and captured to rows of standings."""
    spellings = ", ".join(f"spellings_{axis} AS MATERIALIZED ({_spellings(axis)})" for axis in _AXES)
    labels = " ".join(
        f"LEFT JOIN spellings_{axis} ON sweep = sweep_{axis} AND {_listed_value(axis)} = value_{axis}" for axis in _AXES
    )
    return f"""WITH {spellings} SELECT *, CASE WHEN _grouping(2) IS NULL THEN group_1
            WHEN _grouping(3) IS NOT NULL THEN error('{BY_VARIABLE} takes one grouping, or two with a comma between.')
            ELSE concat(coalesce(group_1, '{NO_GROUP}'), '{CROSS}', coalesce(group_2, '{NO_GROUP}')) END AS group_name
        FROM (
            SELECT *, {", ".join(f"{_value(axis, scored)} AS group_{axis}" for axis in _AXES)}
            FROM {source}
            LEFT JOIN ({" UNION ALL ".join(map(_facts, kinds().values()))}) USING (sweep, scan_id, extractor_version)
            LEFT JOIN ({_checks(scored)}) USING (sweep, rubric, scan_id)
            {labels})"""


def grouped_if_asked(source: object) -> str:
    """Selects each group's rows if ecosystem_by is set, and otherwise the whole sweep's. The rows need ecosystem and
    is_repeat.
    """
    return f"""(SELECT * REPLACE (CASE WHEN {IS_GROUPED} THEN ecosystem END AS ecosystem) FROM {source}
        WHERE {IS_GROUPED} OR NOT is_repeat)"""
