"""The second half of the scoring query: from outcomes and a profile to score, grade and level."""

from collections.abc import Mapping

from warehouse.rubric.codes import (
    BLOCKED_BIT,
    KIND_SHIFT,
    OUT_OF_SCOPE_BIT,
    POINTS_MASK,
    OutcomeKind,
    is_publishers_sql,
)
from warehouse.rubric.model import Rubric
from warehouse.sql import identifier, literal

# Rounds up an exact half that floating point left slightly short. No sum of thousandths comes this close by chance.
_HALF = "0.500000001::DOUBLE"
_IS_MEASURED = "blocked_reason IS NULL AND NOT is_range_wide"
# Each adds up the weights of the checks up to a kind of outcome, times a factor.
_SUMS = {
    "points": (OutcomeKind.WARN, f" * ({{code}} & {POINTS_MASK})"),
    "read": (OutcomeKind.FAIL, ""),
    "counted": (OutcomeKind.NOT_MEASURED, ""),
    "publishers": (OutcomeKind.NOT_MEASURED, f" * ({is_publishers_sql('{code}')})::INT"),
    "in_scope": (OutcomeKind.NOT_COLLECTED, ""),
}
_SHARES = {
    "earned": "{points} / 1000 / nullif({counted}, 0)",
    "measured": "{read} / nullif({in_scope}, 0)",
    "possible": "({points} / 1000 + {counted} - {read}) / nullif({counted}, 0)",
    "open": "{publishers} / nullif({counted}, 0)",
}


def round_half_up_sql(value: str, scale: int) -> str:
    return f"floor(({value}) * {scale} + {_HALF})"


def column(prefix: str, *names: str) -> str:
    return identifier(":".join((prefix, *names)))


def _number(value: float) -> str:
    """With an exponent, DuckDB reads a DOUBLE and not a DECIMAL."""
    return repr(value) if "e" in repr(value) else f"{value!r}e0"


def _sum(terms: list[str]) -> str:
    """Adds in pairs, because DuckDB limits the depth of an expression."""
    if len(terms) <= 1:
        return terms[0] if terms else "0"
    middle = len(terms) // 2
    return f"({_sum(terms[:middle])} + {_sum(terms[middle:])})"


def _mean(terms: list[tuple[str, str]]) -> str:
    """The weighted mean of the values that are not NULL. NULL if those have no weight."""
    total = _sum([f"{weight} * coalesce({value}, 0)" for weight, value in terms])
    return f"{total} / nullif({_weight_present(terms)}, 0)"


def _as_score(share: str) -> str:
    return f"{round_half_up_sql(share, 1000)} / 10"


def _weight_present(terms: list[tuple[str, str]]) -> str:
    return _sum([f"CASE WHEN {value} IS NULL THEN 0 ELSE {weight} END" for weight, value in terms])


class Formula:
    """Reads `profile`, `commercial`, `blocked_reason` and one `observed:<check>` code for each check.

    A step is a list of columns, each computed from those of earlier steps. DuckDB's time to plan grows with the length
    of the SQL, so whatever is used twice gets a column.
    """

    def __init__(self, rubric: Rubric, scopes: Mapping[str, str]) -> None:
        self._rubric = rubric
        self._conditions = list(dict.fromkeys(scopes.values()))
        self._scope_of = {check: str(self._conditions.index(condition)) for check, condition in scopes.items()}
        self._cells: dict[tuple[str, str], list[str]] = {}
        for check_id, check in rubric.checks.items():
            self._cells.setdefault((check.tier, check.dimension), []).append(check_id)
        self._tiers = [tier for tier in rubric.tiers if any(tier == cell[0] for cell in self._cells)]
        self._has_ceiling = not rubric.of.has_profiles
        self._has_range = rubric.max_range is not None

    def steps(self) -> list[list[str]]:
        """They give score, score_max, ceiling, confidence, grade, level, is_range_wide and each dimension's score."""
        measures = ["earned", "measured", *["open"] * self._has_ceiling, *["possible"] * self._has_range]
        lowest, measured = (_mean(self._pool_terms(measure)) for measure in ("earned", "measured"))
        highest = _as_score(_mean(self._pool_terms("possible"))) if self._has_range else "NULL::DOUBLE"
        ceiling = _as_score(_mean(self._pool_terms("open"))) if self._has_ceiling else "NULL::DOUBLE"
        results = {
            "score": self._capped("lowest"),
            "score_max": "highest",
            "ceiling": ceiling,
            **{column("dimension", name): self._dimension_score(name) for name in self._rubric.dimensions},
        }
        is_wide = f"blocked_reason IS NULL AND round(highest - lowest, 1) > {_number(self._rubric.max_range or 0)}"
        confidence = f"coalesce({round_half_up_sql(measured, 1000)} / 1000, 0)"
        return [
            *self._share_steps(measures),
            [f"{_as_score(lowest)} AS lowest", f"{highest} AS highest"],
            [f"coalesce({is_wide}, false) AS is_range_wide"],
            [
                *(f"CASE WHEN {_IS_MEASURED} THEN {sql} END AS {name}" for name, sql in results.items()),
                f"CASE WHEN {_IS_MEASURED} THEN {confidence} ELSE 0 END AS confidence",
                *(
                    f"CASE WHEN NOT ({_IS_MEASURED}) THEN {BLOCKED_BIT} WHEN {condition} THEN 0 "
                    f"ELSE {OUT_OF_SCOPE_BIT} END AS {column('flag', str(number))}"
                    for number, condition in enumerate(self._conditions)
                ),
            ],
            [f"{self._grade()} AS grade", f"{self._level()} AS level"],
        ]

    def check_columns(self) -> list[str]:
        """After `steps`, each check's code as it is stored."""
        return [
            f"{column('observed', check)} | {column('flag', scope)} AS {column('check', check)}"
            for check, scope in self._scope_of.items()
        ]

    def worth_steps(self) -> list[list[str]]:
        """They give `worth:<check>` for each counted check: the points of the 100 that it carries."""
        return [*self._share_steps(["earned"]), *self.worth_after_steps()]

    def worth_after_steps(self) -> list[list[str]]:
        """The same, where they follow `steps`."""
        rubric, pools = self._rubric, _weight_present(self._pool_terms("earned"))
        of_tiers = [
            f"100 * {_number(rubric.tiers[tier])} / nullif({pools}, 0) AS {column('pool', tier)}, "
            f"nullif({_weight_present(self._tier_terms('earned', tier))}, 0) AS {column('present', tier)}"
            for tier in self._tiers
        ]
        of_cells = [
            f"{column('pool', tier)} * {column('weight', dimension)} / {column('present', tier)} "
            f"/ nullif({column('sum', 'counted', tier, dimension)}, 0) AS {column('unit', tier, dimension)}"
            for tier, dimension in self._cells
        ]
        of_checks = [
            f"CASE WHEN {column('kind', name)} <= {OutcomeKind.NOT_MEASURED} THEN coalesce("
            f"{column('unit', *cell)} * {_number(rubric.checks[name].weight)}, 0) END AS {column('worth', name)}"
            for cell, names in self._cells.items()
            for name in names
        ]
        return [of_tiers, of_cells, of_checks]

    def _share_steps(self, measures: list[str]) -> list[list[str]]:
        """They give each measure for each cell, which is a tier's checks of one dimension, and for each tier."""
        sums = dict.fromkeys(name for measure in measures for name in _SUMS if f"{{{name}}}" in _SHARES[measure])
        forced = [
            f"CASE WHEN blocked_reason IS NOT NULL THEN {OutcomeKind.NOT_MEASURED} WHEN {condition} THEN NULL "
            f"ELSE {OutcomeKind.OUT_OF_SCOPE} END AS {column('forced', str(number))}"
            for number, condition in enumerate(self._conditions)
        ]
        return [
            forced
            + [f"{self._dimension_weight(name)} AS {column('weight', name)}" for name in self._rubric.dimensions],
            [
                f"coalesce({column('forced', scope)}, ({column('observed', check)} >> {KIND_SHIFT}) & 7) "
                f"AS {column('kind', check)}"
                for check, scope in self._scope_of.items()
            ],
            [f"{self._cell_sum(name, cell)} AS {column('sum', name, *cell)}" for cell in self._cells for name in sums],
            [
                f"{_SHARES[measure].format_map({name: column('sum', name, *cell) for name in sums})} "
                f"AS {column(measure, *cell)}"
                for cell in self._cells
                for measure in measures
            ],
            [
                f"{_mean(self._tier_terms(measure, tier))} AS {column(measure, tier)}"
                for measure in measures
                for tier in self._tiers
            ],
        ]

    def _dimension_weight(self, dimension: str) -> str:
        branches = (
            f"WHEN {literal(profile)} THEN {_number(self._rubric.dimension_weights(profile)[dimension])}"
            for profile in self._rubric.profiles
        )
        return f"CASE profile {' '.join(branches)} END"

    def _cell_sum(self, name: str, cell: tuple[str, str]) -> str:
        """Checks of one weight are added up as integers, which is quicker to plan and to run."""
        last_kind, factor = _SUMS[name]
        by_weight: dict[float, list[str]] = {}
        for check in self._cells[cell]:
            term = f"({column('kind', check)} <= {last_kind})::INT{factor.format(code=column('observed', check))}"
            by_weight.setdefault(self._rubric.checks[check].weight, []).append(term)
        return _sum([f"{_number(weight)} * {_sum(terms)}" for weight, terms in by_weight.items()])

    def _tier_terms(self, measure: str, tier: str) -> list[tuple[str, str]]:
        return [(column("weight", cell[1]), column(measure, *cell)) for cell in self._cells if cell[0] == tier]

    def _pool_terms(self, measure: str) -> list[tuple[str, str]]:
        return [(_number(self._rubric.tiers[tier]), column(measure, tier)) for tier in self._tiers]

    def _capped(self, score: str) -> str:
        caps = [
            f"CASE WHEN {column('kind', name)} = {OutcomeKind.FAIL} THEN {_number(check.caps_score)} END"
            for name, check in self._rubric.checks.items()
            if check.caps_score is not None
        ]
        # A cap that does not apply gives NULL, which least() ignores.
        return f"least({score}, {', '.join(caps)})" if caps else score

    def _dimension_score(self, dimension: str) -> str:
        cells = [cell for cell in self._cells if cell[1] == dimension]
        return _as_score(_mean([(_number(self._rubric.tiers[c[0]]), column("earned", *c)) for c in cells]))

    def _grade(self) -> str:
        grades = sorted(self._rubric.grades.items(), key=lambda item: -item[1].score)
        branches = " ".join(f"WHEN score >= {_number(grade.score)} THEN {literal(name)}" for name, grade in grades)
        return f"CASE {branches} ELSE 'NA' END"

    def _level(self) -> str:
        def met(checks: list[str]) -> list[str]:
            return [f"{column('kind', check)} IN ({OutcomeKind.PASS}, {OutcomeKind.OUT_OF_SCOPE})" for check in checks]

        if not self._rubric.of.has_profiles:
            return "NULL::INTEGER"
        held = 0
        branches = ["WHEN score IS NULL THEN NULL"]
        for number, level in sorted(self._rubric.levels.items()):
            conditions = [f"score >= {_number(level.score)}", *met(level.requires)]
            for name, profile in self._rubric.profiles.items():
                conditions += [f"(profile <> {literal(name)} OR {sql})" for sql in met(profile.levels.get(number, []))]
            branches.append(f"WHEN NOT ({' AND '.join(conditions)}) THEN {held}")
            held = number
        return f"CASE {' '.join(branches)} ELSE {held} END::INTEGER"
