"""Checks what a user gives to `--by` against what a sweep has."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from warehouse.analysis.census.grouping import BY_VARIABLE, CHECK, FACT, LABEL, RESERVED, SHORT_NAMES, split_grouping
from warehouse.errors import UsageError, did_you_mean
from warehouse.rubric.model import Rubric
from warehouse.sql import literal

_SPOKEN = {"rank": "rank band", "platform": "detected platform", "cdn": "CDN"}


def grouping_statement(by: str) -> str:
    return f"SET VARIABLE {BY_VARIABLE} = {literal(by)};\n"


def spoken(by: str) -> str:
    names = (name.removeprefix(LABEL).removeprefix(FACT).removeprefix(CHECK) for name in split_grouping(by))
    return " and ".join(_SPOKEN.get(name, name) for name in names)


@dataclass(frozen=True)
class Choices:
    rubric: Rubric
    labels: list[str]

    @classmethod
    def of(cls, views: duckdb.DuckDBPyConnection, sweep: str, rubric: Rubric) -> "Choices":
        query = """SELECT DISTINCT unnest(map_keys(labels)) FROM (SELECT sweep, labels FROM scan_attempts
            UNION ALL SELECT sweep, labels FROM repeated_lines) WHERE sweep = ? ORDER BY 1"""
        return cls(rubric, [name for (name,) in views.execute(query, [sweep]).fetchall()])

    @property
    def offered(self) -> list[str]:
        labels = (LABEL + name if name in RESERVED else name for name in self.labels)
        return list(dict.fromkeys([*self.rubric.of.groupings, *labels]))

    @property
    def names(self) -> list[str]:
        facts = list(self.rubric.of.group_of_fact)
        prefixed = {FACT: facts, CHECK: self.rubric.checks, LABEL: [*self.labels, "ecosystem", "rank"]}
        plain = [name for name in (*facts, *self.rubric.checks) if name not in (*RESERVED, *SHORT_NAMES)]
        return [*self.offered, *plain, *(prefix + name for prefix, names in prefixed.items() for name in names)]

    def grouping(self, by: str) -> str | None:
        """Returns the grouping as a value for the variable ecosystem_by, or None if the sweep lacks a part of it."""
        whole = by.strip().lower()
        names = [whole] if whole in self.names else split_grouping(by)
        is_known = len(names) <= 2 and set(names) <= set(self.names)
        return ",".join(name.replace(",", ",,") for name in dict.fromkeys(names)) if is_known else None


def unknown_grouping(by: str, choices: Sequence[Choices]) -> UsageError:
    names = split_grouping(by)
    known = dict.fromkeys(name for each in choices for name in each.names)
    unknown = [name for name in names if name not in known]
    if not unknown:
        return UsageError(f"A sweep cannot be grouped by {by!r}; give --by one or two groupings that it has.")
    offered = dict.fromkeys(name for each in choices for name in each.offered)
    return UsageError(
        f"The sweep cannot be grouped by {unknown[0]!r}{did_you_mean(unknown[0], known)}; "
        f"name a fact or a check, or choose {', '.join(offered)}."
    )
