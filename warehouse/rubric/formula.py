"""The second half of the scoring query: from outcomes and a profile to score, grade, level and fingerprint."""

import json
from collections.abc import Callable, Mapping

from warehouse.rubric.codes import BLOCKED_BIT, OUT_OF_SCOPE_BIT, POINTS_MASK, Kind, is_publishers_sql, kind_sql
from warehouse.rubric.model import Rubric
from warehouse.sql import identifier, literal

# Lifts an exact half that floating point left a hair short. No sum of thousandths comes this close by chance.
_HALF = "0.500000001::DOUBLE"


def round_half_up_sql(value: str, scale: int) -> str:
    return f"floor(({value}) * {scale} + {_HALF})"


def column(prefix: str, *names: str) -> str:
    return identifier(":".join((prefix, *names)))


def _number(value: float) -> str:
    return f"'{value!r}'::DOUBLE"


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


def _weight_present(terms: list[tuple[str, str]]) -> str:
    return _sum([f"CASE WHEN {value} IS NULL THEN 0 ELSE {weight} END" for weight, value in terms])


class Replacements(list[str]):
    """A step whose columns take the place of earlier ones."""


class Formula:
    """Reads `subject`, `profile`, `commercial`, `blocked_reason` and one `observed:<check>` code for each check."""

    def __init__(self, rubric: Rubric, scopes: Mapping[str, str]) -> None:
        self._rubric = rubric
        self._scopes = scopes
        self._cells: dict[tuple[str, str], list[str]] = {}
        for check_id, check in rubric.checks.items():
            self._cells.setdefault((check.tier, check.dimension), []).append(check_id)
        self._tiers = [tier for tier in rubric.tiers if any(tier == cell[0] for cell in self._cells)]
        self._has_ceiling = not rubric.of.has_profiles
        self._has_range = rubric.max_range is not None

    def steps(self) -> list[list[str]]:
        """Lists of columns, each computed from those before it."""
        rubric = self._rubric
        scopes = list(dict.fromkeys(self._scopes.values()))
        ceiling = self._as_score(_mean(self._pool_terms("open"))) if self._has_ceiling else "NULL::DOUBLE"
        score_max = "CASE WHEN blocked_reason IS NULL THEN highest END" if self._has_range else "NULL::DOUBLE"
        return [
            [f"{sql} AS {column('scope', str(n))}" for n, sql in enumerate(scopes)]
            + [f"{self._dimension_weight(name)} AS {column('weight', name)}" for name in rubric.dimensions],
            [self._scoped(check, column("scope", str(scopes.index(self._scopes[check])))) for check in rubric.checks],
            [f"{kind_sql(column('check', check))} AS {column('kind', check)}" for check in rubric.checks],
            [sql for cell in self._cells for sql in self._cell_columns(cell)],
            [
                f"{_mean(self._tier_terms(measure, tier))} AS {column(measure, tier)}"
                for measure in ("earned", "measured", *["open"] * self._has_ceiling, *["possible"] * self._has_range)
                for tier in self._tiers
            ],
            *(self._range_steps() if self._has_range else []),
            [
                f"{self._capped(self._as_score(_mean(self._pool_terms('earned'))))} AS score",
                f"{ceiling} AS ceiling",
                f"{score_max} AS score_max",
                f"CASE WHEN blocked_reason IS NOT NULL THEN 0 ELSE "
                f"coalesce({round_half_up_sql(_mean(self._pool_terms('measured')), 1000)} / 1000, 0) END AS confidence",
                f"{self._fingerprint()} AS fingerprint",
                *(f"{self._dimension_score(name)} AS {column('dimension', name)}" for name in rubric.dimensions),
            ],
            [f"{self._grade()} AS grade", f"{self._level()} AS level"],
        ]

    def _range_steps(self) -> list[list[str]]:
        """Makes a site whose range is too wide one that was not measured."""
        lowest, highest = (self._as_score(_mean(self._pool_terms(measure))) for measure in ("earned", "possible"))
        blocked = Replacements(["if(is_range_wide, 'partly_read', blocked_reason) AS blocked_reason"])
        for check in self._rubric.checks:
            code, kind = column("check", check), column("kind", check)
            blocked.append(f"if(is_range_wide, {column('observed', check)} | {BLOCKED_BIT}, {code}) AS {code}")
            blocked.append(f"if(is_range_wide, {Kind.NOT_MEASURED}, {kind}) AS {kind}")
        return [
            [f"{lowest} AS lowest", f"{highest} AS highest"],
            [f"coalesce(round(highest - lowest, 1) > {_number(self._rubric.max_range or 0)}, false) AS is_range_wide"],
            blocked,
        ]

    def worth_columns(self) -> list[str]:
        """For each counted check, the points of the 100 that it carries."""
        columns = []
        for (tier, dimension), checks in self._cells.items():
            share = (
                f"100 * {_number(self._rubric.tiers[tier])} / nullif({_weight_present(self._pool_terms('earned'))}, 0)"
                f" * {column('weight', dimension)} / nullif({_weight_present(self._tier_terms('earned', tier))}, 0)"
                f" / nullif({self._weight_up_to(checks, Kind.NOT_MEASURED)}, 0)"
            )
            columns += [
                f"CASE WHEN {column('kind', check)} <= {Kind.NOT_MEASURED} THEN "
                f"coalesce({share} * {_number(self._rubric.checks[check].weight)}, 0) END AS {column('worth', check)}"
                for check in checks
            ]
        return columns

    def _dimension_weight(self, dimension: str) -> str:
        branches = (
            f"WHEN {literal(profile)} THEN {_number(self._rubric.dimension_weights(profile)[dimension])}"
            for profile in self._rubric.profiles
        )
        return f"CASE profile {' '.join(branches)} END"

    def _scoped(self, check: str, in_scope: str) -> str:
        blocked = f"WHEN blocked_reason IS NOT NULL THEN {BLOCKED_BIT}"
        flag = f"CASE {blocked} WHEN {in_scope} THEN 0 ELSE {OUT_OF_SCOPE_BIT} END"
        return f"{column('observed', check)} | {flag} AS {column('check', check)}"

    def _weighted(self, checks: list[str], last_kind: Kind, value: Callable[[str], str]) -> str:
        return _sum(
            [
                f"CASE WHEN {column('kind', check)} <= {last_kind} "
                f"THEN {_number(self._rubric.checks[check].weight)}{value(check)} ELSE 0 END"
                for check in checks
            ]
        )

    def _weight_up_to(self, checks: list[str], last_kind: Kind) -> str:
        return self._weighted(checks, last_kind, lambda _: "")

    def _cell_columns(self, cell: tuple[str, str]) -> list[str]:
        checks = self._cells[cell]
        earned = self._weighted(checks, Kind.WARN, lambda check: f" * ({column('check', check)} & {POINTS_MASK})")
        counted = self._weight_up_to(checks, Kind.NOT_MEASURED)
        measured = self._weight_up_to(checks, Kind.FAIL)
        in_scope = self._weight_up_to(checks, Kind.NOT_COLLECTED)
        shares = {
            "earned": f"{earned} / 1000 / nullif({counted}, 0)",
            "measured": f"{measured} / nullif({in_scope}, 0)",
        }
        if self._has_range:
            shares["possible"] = f"({earned} / 1000 + {counted} - {measured}) / nullif({counted}, 0)"
        if self._has_ceiling:
            own = self._weighted(
                checks, Kind.NOT_MEASURED, lambda c: f" * ({is_publishers_sql(column('check', c))})::INT"
            )
            shares["open"] = f"{own} / nullif({counted}, 0)"
        return [f"{sql} AS {column(measure, *cell)}" for measure, sql in shares.items()]

    def _tier_terms(self, measure: str, tier: str) -> list[tuple[str, str]]:
        return [(column("weight", cell[1]), column(measure, *cell)) for cell in self._cells if cell[0] == tier]

    def _pool_terms(self, measure: str) -> list[tuple[str, str]]:
        return [(_number(self._rubric.tiers[tier]), column(measure, tier)) for tier in self._tiers]

    def _as_score(self, share: str) -> str:
        return f"CASE WHEN blocked_reason IS NULL THEN {round_half_up_sql(share, 1000)} / 10 END::DOUBLE"

    def _capped(self, score: str) -> str:
        caps = [
            f"CASE WHEN {column('kind', name)} = {Kind.FAIL} THEN {_number(check.caps_score)} END"
            for name, check in self._rubric.checks.items()
            if check.caps_score is not None
        ]
        # least() passes over NULL, which is what a cap that does not bite gives.
        return f"least({score}, {', '.join(caps)})" if caps else score

    def _dimension_score(self, dimension: str) -> str:
        cells = [cell for cell in self._cells if cell[1] == dimension]
        return self._as_score(_mean([(_number(self._rubric.tiers[c[0]]), column("earned", *c)) for c in cells]))

    def _grade(self) -> str:
        grades = sorted(self._rubric.grades.items(), key=lambda item: -item[1].score)
        branches = " ".join(f"WHEN score >= {_number(grade.score)} THEN {literal(name)}" for name, grade in grades)
        return f"CASE {branches} ELSE 'NA' END"

    def _level(self) -> str:
        def met(checks: list[str]) -> list[str]:
            return [f"{column('kind', check)} IN ({Kind.PASS}, {Kind.OUT_OF_SCOPE})" for check in checks]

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

    def _fingerprint(self) -> str:
        """Writes the contract's JSON by hand, because DuckDB's writer gives 1.0 where it must be 1."""
        rows = []
        for position, check in enumerate(sorted(self._rubric.checks)):
            head = f"{',' if position else ''}[{json.dumps(check)},"
            points = f"({column('check', check)} & {POINTS_MASK})"
            usual = "WHEN 500 THEN '0.5' WHEN 0 THEN '0' WHEN 1000 THEN '1'"
            share = f"CASE {points} {usual} ELSE ({points} / 1000)::VARCHAR END"
            endings = {Kind.FAIL: '"fail",0,1]', Kind.PASS: '"pass",1,1]', Kind.NOT_MEASURED: '"na",0,1]'}
            fixed = " ".join(f"WHEN {kind} THEN {literal(head + ending)}" for kind, ending in endings.items())
            warned, uncounted = literal(head + '"warn",'), literal(head + '"na",0,0]')
            rows.append(
                f"CASE {column('kind', check)} {fixed} "
                f"WHEN {Kind.WARN} THEN concat({warned}, {share}, ',1]') ELSE {uncounted} END"
            )
        middle = literal(f',"rubric":{json.dumps(self._rubric.version)},"checks":[')
        start = literal(f'{{"v":2,"{self._rubric.of.subject_field}":')
        return f"sha256(concat({start}, to_json(subject)::VARCHAR, {middle}, {', '.join(rows)}, ']}}'))"
