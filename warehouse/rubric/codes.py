"""The integer in which an outcome is stored.

From the lowest bit: 10 bits of points in thousandths, 3 of what was observed, 1 for out of scope, 1 for a target
that was not measured, then the cause: a gap by its number, or FIRST_RULE plus the position of the rule.
From bit 24: the owner of a gap, by its position from 1, where the cause alone does not say it.
"""

from dataclasses import dataclass
from enum import IntEnum

from warehouse.gaps import GAP_NAMES, GAPS, OWNERS
from warehouse.kind import TargetKind
from warehouse.rubric.model import Check, Rule
from warehouse.sql import literal

POINTS_MASK = 1023
KIND_SHIFT = 10
OUT_OF_SCOPE_BIT = 1 << 13
BLOCKED_BIT = 1 << 14
CAUSE_SHIFT = 15
CAUSE_MASK = 511
OWNER_SHIFT = 24
FIRST_RULE = 128


class OutcomeKind(IntEnum):
    """In this order, so that measured, counted and in scope are each a range."""

    PASS = 0
    WARN = 1
    FAIL = 2
    NOT_MEASURED = 3
    NOT_COLLECTED = 4
    OUT_OF_SCOPE = 5

    @property
    def status(self) -> str:
        return self.name.lower() if self <= OutcomeKind.FAIL else "na"

    @property
    def na_reason(self) -> str | None:
        return None if self <= OutcomeKind.FAIL else self.name.lower()


def encode(kind: OutcomeKind, points: int = 0, cause: int = 0, owner: str | None = None) -> int:
    stated_owner = OWNERS.index(owner) + 1 if owner else 0
    return stated_owner << OWNER_SHIFT | cause << CAUSE_SHIFT | kind << KIND_SHIFT | points


def gap_code(gap: str, of: TargetKind | None = None) -> int:
    """Where a ceiling depends on whose gap it is, the code states the owner."""
    is_counted = gap != "not_collected" or (of is not None and of.counts_every_check)
    owner = of.gap_owner(gap) if of and not of.has_profiles else None
    return encode(
        OutcomeKind.NOT_MEASURED if is_counted else OutcomeKind.NOT_COLLECTED, cause=GAPS[gap].number, owner=owner
    )


def rule_kind(rule: Rule) -> OutcomeKind:
    return OutcomeKind[(rule.na_reason or rule.status).upper()]


def kind_sql(code: str) -> str:
    """What a code counts as, once scope and a blocked target are allowed for."""
    return (
        f"CASE WHEN {code} & {BLOCKED_BIT} <> 0 THEN {OutcomeKind.NOT_MEASURED} "
        f"WHEN {code} & {OUT_OF_SCOPE_BIT} <> 0 THEN {OutcomeKind.OUT_OF_SCOPE} ELSE ({code} >> {KIND_SHIFT}) & 7 END"
    )


def cause_sql(code: str) -> str:
    return f"(({code} >> {CAUSE_SHIFT}) & {CAUSE_MASK})"


def observed_sql(code: str) -> str:
    """The status that the check would have in scope."""
    return f"[{', '.join(literal(kind.status) for kind in OutcomeKind)}][(({code} >> {KIND_SHIFT}) & 7) + 1]"


def is_publishers_sql(code: str) -> str:
    """Whether the publisher is responsible for an outcome, which holds unless it is someone else's gap."""
    return f"({code} >> {OWNER_SHIFT}) IN (0, {OWNERS.index('publisher') + 1})"


def outcome_columns_sql(code: str, rule_reasons: str) -> str:
    """Selects the decoded columns of the outcomes view, given SQL for a code and for its check's list of reasons."""
    kind, cause = kind_sql(code), cause_sql(code)

    def name_of(position: str, names: list[str | None]) -> str:
        return f"CASE {position} {' '.join(f'WHEN {n} THEN {literal(name)}' for n, name in enumerate(names))} END"

    gaps = [GAP_NAMES.get(number) for number in range(max(GAP_NAMES) + 1)]
    statuses: list[str | None] = [each.status for each in OutcomeKind]
    return f"""
        {name_of(kind, statuses)} AS status,
        CASE WHEN {kind} <= {OutcomeKind.WARN} THEN ({code} & {POINTS_MASK}) / 1000 ELSE 0 END::DOUBLE AS points,
        {kind} <= {OutcomeKind.NOT_MEASURED} AS counted,
        {name_of(kind, [each.na_reason for each in OutcomeKind])} AS na_reason,
        CASE WHEN {kind} IN ({OutcomeKind.NOT_MEASURED}, {OutcomeKind.NOT_COLLECTED}) THEN coalesce(
            [{", ".join(map(literal, OWNERS))}][{code} >> {OWNER_SHIFT}],
            [{", ".join(literal(gap and GAPS[gap].owner) for gap in gaps)}][{cause} + 1], 'publisher'
        ) END AS gap_owner,
        CASE WHEN {cause} < {FIRST_RULE} THEN [{", ".join(map(literal, gaps))}][{cause} + 1]
            ELSE {rule_reasons}[{cause} - {FIRST_RULE - 1}] END AS reason,
        {observed_sql(code)} AS observed"""


@dataclass(frozen=True)
class Outcome:
    kind: OutcomeKind
    observed: OutcomeKind
    points: float
    reason: str
    rule: Rule | None
    """None where a gap kept every rule from deciding."""
    gap_owner: str | None

    @property
    def counted(self) -> bool:
        return self.kind <= OutcomeKind.NOT_MEASURED


def kind_of(code: int) -> OutcomeKind:
    """What a code counts as, as `kind_sql` has it."""
    if code & BLOCKED_BIT:
        return OutcomeKind.NOT_MEASURED
    return OutcomeKind.OUT_OF_SCOPE if code & OUT_OF_SCOPE_BIT else OutcomeKind(code >> KIND_SHIFT & 7)


def points_of(code: int) -> float:
    return (code & POINTS_MASK) / 1000 if kind_of(code) <= OutcomeKind.WARN else 0.0


def decode(code: int, check: Check) -> Outcome:
    kind, observed = kind_of(code), OutcomeKind(code >> KIND_SHIFT & 7)
    cause = code >> CAUSE_SHIFT & CAUSE_MASK
    rule = check.rules[cause - FIRST_RULE] if cause >= FIRST_RULE else None
    reason = rule.reason if rule else GAP_NAMES[cause]
    stated = code >> OWNER_SHIFT
    owner = OWNERS[stated - 1] if stated else "publisher" if rule else GAPS[reason].owner
    is_gap = kind in (OutcomeKind.NOT_MEASURED, OutcomeKind.NOT_COLLECTED)
    return Outcome(kind, observed, points_of(code), reason, rule, owner if is_gap else None)
