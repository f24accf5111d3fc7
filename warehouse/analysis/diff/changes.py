"""SQL for the rows of a diff: each change to a target, with its cause."""

from warehouse.registry import kinds
from warehouse.rubric.codes import (
    FIRST_RULE,
    KIND_SHIFT,
    POINTS_MASK,
    OutcomeKind,
    cause_sql,
    kind_sql,
    outcome_columns_sql,
)
from warehouse.rubric.compiler import compile_rubric
from warehouse.rubric.formula import column
from warehouse.rubric.model import Rubric
from warehouse.sql import literal
from warehouse.store.columns import NUMBER, TEXT, Column, Table
from warehouse.store.tables import HOST, TARGET_ID

_OTHER_CAUSES = {
    "rubric": "the rubric, or a declared profile, judges differently",
    "extractor": "the same answers were read by other code",
    "list": "the target is on one side only",
    "coverage": "one side could not read it or never asked, as when a name dies or a site begins to refuse",
    "vantage": "the sweeps were made from different places, which may have been answered differently",
    "variance": "a clock check, a timeout or a resolver's answer, which is no finding",
}
CHANGES = Table(
    "changes",
    "A change to a check of a target, or to the target as a whole.",
    (
        TARGET_ID,
        HOST,
        Column("check_id", TEXT, "NULL where no one check is why: the list, a refusal, weights, grades or levels."),
        Column("cause", TEXT, f"The target's kind if it changed itself, or one of {', '.join(_OTHER_CAUSES)}."),
        Column("status_before", TEXT, "NULL if that side has no such check."),
        Column("status_after", TEXT, "NULL if that side has no such check."),
        Column("points_before", NUMBER, "The check's points."),
        Column("points_after", NUMBER, "The check's points."),
        Column("reason_before", TEXT, "The outcome's reason, or the target's blocked_reason."),
        Column("reason_after", TEXT, "The outcome's reason, or the target's blocked_reason."),
        Column("score_before", NUMBER, "The target's score on the first side."),
        Column("score_after", NUMBER, "The target's score on the second side."),
        Column(
            "change",
            TEXT,
            "Of a site: an AI crawler's access before and after. "
            "Of an MCP server: what changed in its lists, instructions, file, login or transport.",
        ),
    ),
)
_OF_THE_PAIR = "target_id, host, score_before, score_after"
_VARIANCE = "('timeout', 'deadline', 'dns_failure')"
_UNREAD = f"({OutcomeKind.NOT_MEASURED}, {OutcomeKind.NOT_COLLECTED})"


def causes() -> dict[str, str]:
    return {name: kind.change_meaning for name, kind in kinds().items()} | _OTHER_CAUSES


def moved_sql(step: str, one: Rubric, other: Rubric, both: str) -> str:
    """The pairs that one step changes, each with a list of its changed checks and the cause if there is none.

    `both` joins a pair and its wide scores before the step, as `a`, to those after it, as `b`.
    """
    whole_cause = literal(step)
    if step == "sweep":
        whole_cause = f"""CASE WHEN a.blocked_reason IN {_VARIANCE} OR b.blocked_reason IN {_VARIANCE} THEN 'variance'
            WHEN coalesce(a.blocked_reason, b.blocked_reason) IS NOT NULL THEN 'coverage'
            WHEN 'declared' IN (a.profile_basis, b.profile_basis) THEN 'rubric' ELSE {literal(one.kind)} END"""
    changed = {name: _is_changed(name, one, other) for name in {**one.checks, **other.checks}}
    entries = ", ".join(
        f"CASE WHEN {condition} THEN {_entry(name, one, other)} END" for name, condition in changed.items()
    )
    is_read = "coalesce(a.blocked_reason, b.blocked_reason) IS NULL"
    return f"""SELECT a.target_id, a.host, score_before, score_after, {whole_cause} AS whole_cause,
            a.blocked_reason AS blocked_before, b.blocked_reason AS blocked_after,
            a.profile <> b.profile AND 'declared' IN (a.profile_basis, b.profile_basis) AS redeclared,
            if({is_read}, list_filter([{entries}], lambda entry: entry IS NOT NULL), []) AS entries
        FROM {both}
        WHERE (a.score, a.grade, a.level, a.blocked_reason)
                IS DISTINCT FROM (b.score, b.grade, b.level, b.blocked_reason)
            OR {is_read} AND ({" OR ".join(changed.values())})"""


def step_sql(step: str, one: Rubric, other: Rubric) -> str:
    """The changes in one step, from a table `moved` with the rows of `moved_sql`."""
    return f"""{_check_changes(step, one, other)} UNION ALL BY NAME
        SELECT {_OF_THE_PAIR}, whole_cause AS cause, blocked_before AS reason_before, blocked_after AS reason_after
        FROM moved WHERE len(entries) = 0"""


def _check_changes(step: str, one: Rubric, other: Rubric) -> str:
    names = {**one.checks, **other.checks}
    rules = ", ".join(
        f"({literal(name)}, {_reasons(one, name)}, {_reasons(other, name)}, {_varies(one, name)})" for name in names
    )

    def decoded(side: str) -> str:
        return f"LEFT JOIN LATERAL (SELECT {outcome_columns_sql(f'code_{side}', f'reasons_{side}')}) AS {side} ON true"

    sides = ", ".join(
        f"CASE WHEN code_{side} IS NOT NULL THEN {side}.{name} END AS {name}_{side}"
        for name in ("status", "points", "reason")
        for side in ("before", "after")
    )
    return f"""
        SELECT {_OF_THE_PAIR}, check_id, {sides}, {_cause(step, literal(one.kind))} AS cause
        FROM (SELECT {_OF_THE_PAIR}, redeclared, unnest(entries, recursive := true) FROM moved)
        JOIN (VALUES {rules})
            AS rules(check_id, reasons_before, reasons_after, clock_rules, clock_points, reads_dns) USING (check_id)
        {decoded("before")} {decoded("after")}"""


def _effect(code: str) -> str:
    """What a code does to a score: its kind, and any points."""
    kind = kind_sql(code)
    return f"({kind} << {KIND_SHIFT}) + CASE WHEN {kind} = {OutcomeKind.WARN} THEN {code} & {POINTS_MASK} ELSE 0 END"


def _codes(name: str, one: Rubric, other: Rubric) -> list[str | None]:
    return [
        f"{side}.{column('check', name)}" if name in each.checks else None for side, each in (("a", one), ("b", other))
    ]


def _is_changed(name: str, one: Rubric, other: Rubric) -> str:
    old, new = _codes(name, one, other)
    changed = f"{old} <> {new} AND {_effect(old)} <> {_effect(new)}" if old and new else "false"
    weighing = {
        (check.dimension, check.tier, check.weight) for each in (one, other) if (check := each.checks.get(name))
    }
    if len(weighing) > 1 or not (old and new):
        changed += "".join(f" OR {kind_sql(code)} <> {OutcomeKind.OUT_OF_SCOPE}" for code in (old, new) if code)
    return changed


def _entry(name: str, one: Rubric, other: Rubric) -> str:
    old, new = (f"{code or 'NULL'}::INTEGER" for code in _codes(name, one, other))
    return f"{{check_id: {literal(name)}, code_before: {old}, code_after: {new}}}"


def _reasons(rubric: Rubric, name: str) -> str:
    rules = rubric.checks[name].rules if name in rubric.checks else []
    return f"[{', '.join(literal(rule.reason) for rule in rules)}]::VARCHAR[]"


def _varies(rubric: Rubric, name: str) -> str:
    compiled = compile_rubric(rubric)
    lists = (
        each.get(name, []) if rubric.of.clock_is_variance else []
        for each in (compiled.clock_rules, compiled.clock_points)
    )
    rules = ", ".join(f"{[FIRST_RULE + position for position in positions]}::INTEGER[]" for positions in lists)
    return f"{rules}, {'dns' in compiled.sources.get(name, [])}"


def _cause(step: str, itself: str) -> str:
    """`itself` is SQL for the cause to give when the target itself changed, which is the name of its kind."""
    old, new = (f"((code_{side} >> {KIND_SHIFT}) & 7)" for side in ("before", "after"))
    if step == "extractor":
        return "'extractor'"
    if step == "rubric":
        return f"CASE WHEN {OutcomeKind.NOT_COLLECTED} IN ({old}, {new}) THEN 'coverage' ELSE 'rubric' END"
    same_finding = f"({old}, code_before & {POINTS_MASK}) = ({new}, code_after & {POINTS_MASK})"
    old_rule, new_rule = cause_sql("code_before"), cause_sql("code_after")
    # Time can make a good document stale, so that another rule matches. It cannot make a document appear or vanish.
    by_clock = " OR ".join(
        f"{rule} IN clock_rules AND ({kind} <= {OutcomeKind.WARN} "
        f"OR {kind} = {OutcomeKind.FAIL} AND {other_rule} = {rule} + 1)"
        for rule, other_rule, kind in ((old_rule, new_rule, new), (new_rule, old_rule, old))
    )
    by_clock += f" OR {old_rule} = {new_rule} AND {old_rule} IN clock_points"
    own = f"""CASE WHEN {same_finding} THEN NULL
        WHEN before.reason IN {_VARIANCE} OR after.reason IN {_VARIANCE} OR {by_clock} THEN 'variance'
        WHEN {old} IN {_UNREAD} OR {new} IN {_UNREAD} THEN 'coverage'
        WHEN reads_dns THEN 'variance' ELSE {itself} END"""
    # If a check only moved in or out of scope, its cause is whatever changed the profile.
    ranked = f"[{itself}, 'variance', 'coverage']"
    first = f"{ranked}[min(list_position({ranked}, {own})) OVER (PARTITION BY target_id)]"
    return f"coalesce({own}, if(redeclared, 'rubric', {first}), {itself})"
