"""Compiles a rubric to the one DuckDB query that scores."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from threading import Lock

import pyarrow as pa

from warehouse.gaps import GAPS, READ
from warehouse.kind import TargetKind
from warehouse.rubric.codes import FIRST_RULE, Kind, encode, gap_code, kind_sql, rule_kind
from warehouse.rubric.expressions import Expression, ExpressionParser
from warehouse.rubric.formula import Formula, Replacements, column, round_half_up_sql
from warehouse.rubric.model import Check, Rubric, Rule
from warehouse.rubric.read_fields import READ_PREFIX, READ_TYPE
from warehouse.sql import identifier, literal
from warehouse.store.columns import TEXT
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")

_SCOPE_NAMES = {"profile": "profile", "commercial": "commercial"}
_CARRIED = ("scan_id", "sweep", "target", "target_id", "host", "ecosystem", "scanned_at", "extractor_version")
_RANGE_NOTE = "printf('So much could not be read that the score lies anywhere from %.1f to %.1f.', lowest, highest)"
_USUAL_POINTS = {Kind.PASS: 1000, Kind.WARN: 500}
_WITHOUT_PROFILES = {"profile": "NULL::VARCHAR", "profile_basis": "NULL::VARCHAR", "commercial": "NULL::BOOLEAN"}


def fact_names(kind: TargetKind) -> list[str]:
    """The columns that a rubric of this kind can read."""
    return [*kind.scan_columns, *kind.group_of_fact]


def select_through(source: str, steps: Iterable[list[str]], selected: Iterable[str]) -> str:
    for step in steps:
        if isinstance(step, Replacements):
            source = f"(SELECT * REPLACE ({', '.join(step)}) FROM {source})"
        elif step:
            source = f"(SELECT *, {', '.join(step)} FROM {source})"
    return f"SELECT {', '.join(selected)} FROM {source}"


class CompiledRubric:
    """The query reads a relation `input` with the columns of `input_schema`."""

    def __init__(self, rubric: Rubric) -> None:
        self.rubric = rubric
        self._kind = rubric.of
        self._fact_names = {name: name for name in fact_names(rubric.of)}
        self._rule_error = gap_code("rule_error", rubric.of)
        self.reads = {path: f"{READ_PREFIX}{number}" for number, path in enumerate(rubric.read_paths)}
        self._expressions: list[tuple[str, str | None, Expression]] = []
        self.sources: dict[str, list[str]] = {}
        """For each check, the fact groups that its rules read."""
        self._parser, self._parsing = ExpressionParser(rubric.values), Lock()
        self._placeholders: dict[str, dict[str, Expression]] = {}
        self._scored_uses: set[tuple[str, ...]] = set()
        self.clock_rules: dict[str, list[int]] = {}
        """For each check, the positions of the rules whose condition reads the scan's time."""
        self.clock_points: dict[str, list[int]] = {name: [] for name in rubric.checks}
        """Likewise, of those whose points do."""
        self.formula = Formula(rubric, self._scopes())
        observed = [
            f"{self._check(name, check)} AS {column('observed', name)}" for name, check in rubric.checks.items()
        ]
        self._steps = [
            [*self._gaps(), *self._signals(), *self._verdict_on_target()],
            [*observed, *self._profile_totals()],
            [f"list_reverse_sort([0, {', '.join(column('total', p) for p in rubric.profiles)}]) AS ranked_totals"],
            [f"{self._profile_basis()} AS profile_basis"],
            [f"{self._profile()} AS profile"],
            *self.formula.steps(),
        ]

    @property
    def source(self) -> str:
        """What expressions read. `subject` is what the fingerprint binds."""
        return f"(SELECT *, {self._kind.subject_sql} AS subject FROM input)"

    def query(self) -> str:
        """Selects the columns of `scores`, then each check's code, each dimension's score and each signal."""
        rubric = self.rubric
        given = {"rubric": literal(rubric.id), "rubric_hash": literal(rubric.content_hash)}
        if not self._kind.has_profiles:
            given |= _WITHOUT_PROFILES
        if rubric.max_range is not None:
            given["blocked_note"] = f"CASE WHEN is_range_wide THEN {_RANGE_NOTE} ELSE blocked_note END"
        names = (each.name for each in SCORES.columns)
        selected = [f"{given[name]} AS {name}" if name in given else name for name in names]
        selected += [column("check", name) for name in rubric.checks]
        selected += [column("dimension", name) for name in rubric.dimensions]
        selected += [column("signal", name) for name in rubric.signals]
        return select_through(self.source, self._steps, selected)

    def input_schema(self, *, everything: bool = False) -> pa.Schema:
        """The columns that scoring needs, or with `everything`, all that a detail sentence could."""
        needed = {path[0] for path in self._scored_uses} | {*_CARRIED, "declared_profile"}
        needed |= {f"{group}_state" for groups in self.sources.values() for group in groups}
        needed |= set(re.findall(r"\w+", f"{self._kind.subject_sql} {self._kind.ecosystem_fact}"))
        fields = {field.name: field for field in (*SCAN_ATTEMPTS.schema, *self._kind.facts.schema)}
        kept = [field for name, field in fields.items() if everything or name in needed]
        for read in self.reads.values():
            kept += [pa.field(read, READ_TYPE), pa.field(f"{read}_state", TEXT)]
        return pa.schema(kept)

    def needs_text(self, path: str) -> bool:
        return self.needs_field(path, "text") or self.needs_field(path, "json")

    def needs_field(self, path: str, field: str) -> bool:
        return any(use[0] == self.reads[path] and use[1:2] in ((), (field,)) for use in self._scored_uses)

    @property
    def placeholders(self) -> dict[str, dict[str, Expression]]:
        """For each check, the SQL in its detail sentences. Only records need it, so a sweep never parses it."""
        # The service makes records in several threads, and the parser has one connection.
        with self._parsing:
            self._placeholders = self._placeholders or {
                name: {
                    source: self._parser.parse(source, f"checks.{name}.rules[{n}].detail", self._names(check))
                    for n, rule in enumerate(check.rules)
                    for source in PLACEHOLDER.findall(rule.detail)
                }
                for name, check in self.rubric.checks.items()
            }
            return self._placeholders

    def every_expression(self) -> list[tuple[str, str | None, Expression]]:
        """Each one's place, the SQL type that it must have, and itself."""
        values = [(f"values.{name}", source) for name, source in self.rubric.values.items()]
        with self._parsing:
            parsed = [(place, None, self._parser.parse(source, place, self._fact_names)) for place, source in values]
        details = (
            (f"checks.{name}.rules[{n}].detail", None, self.placeholders[name][source])
            for name, check in self.rubric.checks.items()
            for n, rule in enumerate(check.rules)
            for source in PLACEHOLDER.findall(rule.detail)
        )
        return [*parsed, *self._expressions, *details]

    def _names(self, check: Check) -> dict[str, str]:
        return self._fact_names | {alias: self.reads[path] for alias, path in check.reads.items()}

    def _parse(
        self, source: str, place: str, sql_type: str | None, names: Mapping[str, str] | None = None
    ) -> Expression:
        expression = self._parser.parse(source, place, names or self._fact_names)
        self._expressions.append((place, sql_type, expression))
        self._scored_uses |= expression.uses
        return expression

    def _condition(self, source: str, place: str, names: Mapping[str, str] | None = None) -> str:
        return f"coalesce(TRY({self._parse(source, place, 'BOOLEAN', names).sql}), false)"

    def _scopes(self) -> dict[str, str]:
        rubric = self.rubric
        named = {n: self._condition(s.when, f"scopes.{n}.when", _SCOPE_NAMES) for n, s in rubric.scopes.items()}
        scopes = {}
        for name, check in rubric.checks.items():
            profiles = rubric.scope_profiles(check)
            listed = f"profile IN ({', '.join(map(literal, profiles or ['']))})"
            scopes[name] = named[str(check.scope)] if profiles is None else listed
        return scopes

    def _gaps(self) -> list[str]:
        """For each source, NULL if it was read, or else the code of its gap. Facts from before a group are NULL."""
        kind = self._kind
        branches = " ".join(f"WHEN {literal(gap)} THEN {gap_code(gap, kind)}" for gap in GAPS)
        sources = sorted({*self.reads.values(), *(group for groups in self.sources.values() for group in groups)})
        return [
            f"CASE {identifier(f'{source}_state')} WHEN {literal(READ)} THEN NULL {branches} "
            f"ELSE {gap_code('not_collected', kind)} END AS {column('gap', source)}"
            for source in sources
        ]

    def _check(self, name: str, check: Check) -> str:
        names = self._names(check)
        conditions, codes, used = [], [], list[str]()
        for position, rule in enumerate(check.rules):
            place = f"checks.{name}.rules[{position}]"
            condition = self._parse(rule.when, f"{place}.when", "BOOLEAN", names) if rule.when else None
            code, points_columns = self._rule_code(rule, position, place, names)
            conditions.append(condition)
            codes.append(code)
            if "scanned_at" in points_columns:
                self.clock_points[name].append(position)
            used += sorted(points_columns | (condition.columns if condition else set()))
        group_of = self._kind.group_of_fact
        groups = self.sources[name] = list(
            dict.fromkeys([*(group_of[n] for n in used if n in group_of), *check.depends_on])
        )

        self.clock_rules[name] = [n for n, each in enumerate(conditions) if each and "scanned_at" in each.columns]
        branches = []
        for rule, condition, code in zip(check.rules, conditions, codes, strict=True):
            # An absence is a finding only if every source was read, unless the rule looks at a state itself.
            if condition is None or (
                rule.status == "fail" and not any(n.endswith("_state") for n in condition.columns)
            ):
                code = f"coalesce({', '.join([*(column('gap', group) for group in groups), code])})"
            elif rule.status in ("pass", "warn") and condition.sees_null:
                code = self._unless_unread(condition, code)
            branches.append(f"WHEN {condition.sql if condition else 'true'} THEN {code}")
        read_gaps = [column("gap", self.reads[path]) for path in check.reads.values()]
        code = f"coalesce({', '.join([*read_gaps, 'TRY(CASE ' + ' '.join(branches) + ' END)', str(self._rule_error)])})"
        return _where_covered(self._kind, check, code)

    def _unless_unread(self, condition: Expression, code: str) -> str:
        """What was not read is NULL, so a test such as `x IS NULL` would give credit for it.

        Each such test is made unknown, and the rule stands only if its condition holds all the same. A rule that
        looks at a state is left to decide.
        """
        group_of = self._kind.group_of_fact

        def gaps(part: Expression) -> list[str]:
            return [
                f"CASE WHEN {identifier(name)} IS NULL THEN {column('gap', group_of[name])} END"
                for name in sorted(part.columns & group_of.keys())
            ]

        def unknown_if_unread(part: Expression) -> str:
            if not (part.sees_null and gaps(part)):
                return part.sql
            return f"(CASE WHEN coalesce({', '.join(gaps(part))}) IS NULL THEN {part.sql} END)"

        if not gaps(condition) or any(name.endswith("_state") for name in condition.columns):
            return code
        holds = self._parser.with_tests_replaced(condition, unknown_if_unread)
        return f"CASE WHEN {holds} THEN {code} ELSE coalesce({', '.join(gaps(condition))}) END"

    def _rule_code(self, rule: Rule, position: int, place: str, names: Mapping[str, str]) -> tuple[str, set[str]]:
        kind = rule_kind(rule)
        usual_points = _USUAL_POINTS.get(kind, 0) if rule.points is None else 0
        code = encode(kind, usual_points, FIRST_RULE + position, rule.gap_owner)
        if rule.points is None:
            return str(code), set()
        share = self._parse(str(rule.points), f"{place}.points", "DOUBLE", names)
        points = f"{round_half_up_sql(f'{share.sql}::DOUBLE', 1000)}::INTEGER"
        sql = f"CASE WHEN {share.sql} BETWEEN 0 AND 1 THEN {code} + {points} ELSE {self._rule_error} END"
        return sql, share.columns

    def _signals(self) -> list[str]:
        return [
            f"{self._condition(signal.when, f'signals.{name}.when')} AS {column('signal', name)}"
            for name, signal in self.rubric.signals.items()
        ]

    def _verdict_on_target(self) -> list[str]:
        reasons, notes = ["WHEN false THEN NULL"], ["WHEN false THEN NULL"]
        for reason, blocker in self.rubric.blockers.items():
            condition = self._condition(blocker.when, f"blockers.{reason}.when")
            pieces = [
                f"TRY({self._parse(piece, f'blockers.{reason}.note', None).sql}::VARCHAR)" if n % 2 else literal(piece)
                for n, piece in enumerate(PLACEHOLDER.split(blocker.note))
            ]
            reasons.append(f"WHEN {condition} THEN {literal(reason)}")
            notes.append(f"WHEN {condition} THEN concat({', '.join(pieces)})")
        return [
            f"{self._condition(self.rubric.commercial, 'commercial')} AS commercial",
            f"CASE {' '.join(reasons)} END::VARCHAR AS blocked_reason",
            f"CASE {' '.join(notes)} END::VARCHAR AS blocked_note",
        ]

    def _profile_totals(self) -> list[str]:
        # Decimals, so that weights such as 0.1 meet a threshold exactly.
        terms: dict[str, list[str]] = {profile: ["0::DECIMAL(18, 6)"] for profile in self.rubric.profiles}
        for name, signal in self.rubric.signals.items():
            terms[signal.profile].append(f"CASE WHEN {column('signal', name)} THEN {signal.weight:.6f} ELSE 0 END")
        return [f"{' + '.join(sums)} AS {column('total', profile)}" for profile, sums in terms.items()]

    def _profile_basis(self) -> str:
        detection = self.rubric.detection
        return f"""CASE WHEN declared_profile IN ({", ".join(map(literal, self.rubric.profiles))}) THEN 'declared'
            WHEN ranked_totals[1] < {detection.threshold:.6f} THEN 'unknown'
            WHEN ranked_totals[1] - ranked_totals[2] < {detection.margin:.6f} THEN 'ambiguous'
            ELSE 'identified' END"""

    def _profile(self) -> str:
        leaders = (f"WHEN {column('total', p)} = ranked_totals[1] THEN {literal(p)}" for p in self.rubric.profiles)
        return f"""CASE WHEN profile_basis = 'declared' THEN declared_profile
            WHEN profile_basis <> 'identified' THEN {literal(self.rubric.detection.fallback)}
            {" ".join(leaders)} END"""


def _where_covered(kind: TargetKind, check: Check, code: str) -> str:
    if not check.not_covered:
        return code
    condition = f"{kind.ecosystem_fact} IN ({', '.join(map(literal, check.not_covered))})"
    if check.caps_score is not None:
        condition += f" AND {kind_sql(code)} <> {Kind.FAIL}"
    return f"CASE WHEN {condition} THEN {gap_code('not_covered', kind)} ELSE {code} END"


@lru_cache(maxsize=16)
def compile_rubric(rubric: Rubric) -> CompiledRubric:
    return CompiledRubric(rubric)
