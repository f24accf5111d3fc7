"""Compiles a rubric to the one DuckDB query that scores."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import pyarrow as pa

from warehouse.gaps import GAPS, READ
from warehouse.kind import TargetKind
from warehouse.rubric.codes import FIRST_RULE, OutcomeKind, encode, gap_code, kind_sql, rule_kind
from warehouse.rubric.expressions import Expression, ExpressionParser, Source
from warehouse.rubric.fingerprints import start_sql
from warehouse.rubric.formula import Formula, column, round_half_up_sql
from warehouse.rubric.model import Check, Rubric, Rule
from warehouse.rubric.read_fields import READ_PREFIX, READ_TYPE
from warehouse.sql import identifier, literal
from warehouse.store.columns import TEXT
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")

_SCOPE_NAMES = {"profile": "profile", "commercial": "commercial"}
_CARRIED = ("scan_id", "sweep", "target", "target_id", "host", "ecosystem", "scanned_at", "extractor_version")
_RANGE_NOTE = "printf('So much could not be read that the score lies anywhere from %.1f to %.1f.', lowest, highest)"
_USUAL_POINTS = {OutcomeKind.PASS: 1000, OutcomeKind.WARN: 500}
_WITHOUT_PROFILES = {"profile": "NULL::VARCHAR", "profile_basis": "NULL::VARCHAR", "commercial": "NULL::BOOLEAN"}


def fact_names(kind: TargetKind) -> list[str]:
    """The columns that a rubric of this kind can read."""
    return [*kind.scan_columns, *kind.group_of_fact]


def select_through(source: str, steps: Iterable[list[str]], selected: Iterable[str]) -> str:
    for step in steps:
        if step:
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
        self._parser = ExpressionParser(rubric.values)
        scored = list(self._scored_sources())
        self._expressions = list(zip(scored, self._parser.parse(scored), strict=True))
        self._parsed = {(source.place, source.text): expression for source, expression in self._expressions}
        self._scored_uses = {use for _, expression in self._expressions for use in expression.uses}
        self.sources: dict[str, list[str]] = {}
        """For each check, the fact groups that its rules read."""
        self.clock_rules: dict[str, list[int]] = {}
        """For each check, the positions of the rules whose condition reads the scan's time."""
        self.clock_points: dict[str, list[int]] = {name: [] for name in rubric.checks}
        """Likewise, of those whose points do."""
        self.formula = Formula(rubric, self._scopes())
        self._observed = [
            f"{self._check(name, check)} AS {column('observed', name)}" for name, check in rubric.checks.items()
        ]

    def query(self) -> str:
        """Selects the columns of `scores`, then each check's code, each dimension's score and each signal.

        The column `fingerprint` is left for `with_fingerprints` to finish.
        """
        rubric, signals = self.rubric, [column("signal", name) for name in self.rubric.signals]
        carried = [*_CARRIED, "declared_profile", "subject", "commercial", "blocked_reason", "blocked_note", *signals]
        observed = select_through(
            "input",
            [
                [f"{self._kind.subject_sql} AS subject", *_gap_lists(self._kind)],
                [*self._gaps(), *self._signals(), *self._verdict_on_target()],
            ],
            [*carried, *self._observed, *self._profile_totals()],
        )
        given = {
            "rubric": literal(rubric.id),
            "rubric_hash": literal(rubric.content_hash),
            "fingerprint": start_sql(rubric),
            "blocked_reason": "if(is_range_wide, 'partly_read', blocked_reason)",
            "blocked_note": f"if(is_range_wide, {_RANGE_NOTE}, blocked_note)",
        }
        if not self._kind.has_profiles:
            given |= _WITHOUT_PROFILES
        selected = [f"{given[name]} AS {name}" if name in given else name for name in SCORES.schema.names]
        selected += [
            *self.formula.check_columns(),
            *(column("dimension", name) for name in rubric.dimensions),
            *signals,
        ]
        return select_through(f"({observed})", [*self._profile_steps(), *self.formula.steps()], selected)

    def input_schema(self, *, everything: bool = False) -> pa.Schema:
        """Returns the columns that scoring needs. With `everything`, it adds those that a detail sentence
        could read.
        """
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

    @cached_property
    def placeholders(self) -> dict[str, dict[str, Expression]]:
        """For each check, the SQL in its detail sentences. Only records need it, so a sweep never parses it."""
        details = list(self._detail_sources())
        found: dict[str, dict[str, Expression]] = {name: {} for name in self.rubric.checks}
        for (name, source), expression in zip(details, self._parser.parse([s for _, s in details]), strict=True):
            found[name][source.text] = expression
        return found

    def every_expression(self) -> list[tuple[Source, Expression]]:
        values = [Source(text, f"values.{name}", self._fact_names) for name, text in self.rubric.values.items()]
        details = ((source, self.placeholders[name][source.text]) for name, source in self._detail_sources())
        return [*zip(values, self._parser.parse(values), strict=True), *self._expressions, *details]

    def _scored_sources(self) -> Iterator[Source]:
        rubric, facts = self.rubric, self._fact_names
        for name, scope in rubric.scopes.items():
            yield Source(scope.when, f"scopes.{name}.when", _SCOPE_NAMES, "BOOLEAN")
        for name, check in rubric.checks.items():
            names = self._names(check)
            for position, rule in enumerate(check.rules):
                if rule.when:
                    yield Source(rule.when, f"checks.{name}.rules[{position}].when", names, "BOOLEAN")
                if rule.points is not None:
                    yield Source(str(rule.points), f"checks.{name}.rules[{position}].points", names, "DOUBLE")
        for name, signal in rubric.signals.items():
            yield Source(signal.when, f"signals.{name}.when", facts, "BOOLEAN")
        for reason, blocker in rubric.blockers.items():
            yield Source(blocker.when, f"blockers.{reason}.when", facts, "BOOLEAN")
            yield from (Source(text, f"blockers.{reason}.note", facts) for text in PLACEHOLDER.findall(blocker.note))
        yield Source(rubric.commercial, "commercial", facts, "BOOLEAN")

    def _detail_sources(self) -> Iterator[tuple[str, Source]]:
        for name, check in self.rubric.checks.items():
            names = self._names(check)
            for position, rule in enumerate(check.rules):
                for text in PLACEHOLDER.findall(rule.detail):
                    yield name, Source(text, f"checks.{name}.rules[{position}].detail", names)

    def _names(self, check: Check) -> dict[str, str]:
        return self._fact_names | {alias: self.reads[path] for alias, path in check.reads.items()}

    def _condition(self, text: str, place: str) -> str:
        return f"coalesce(TRY({self._parsed[place, text].sql}), false)"

    def _scopes(self) -> dict[str, str]:
        rubric = self.rubric
        named = {n: self._condition(s.when, f"scopes.{n}.when") for n, s in rubric.scopes.items()}
        scopes = {}
        for name, check in rubric.checks.items():
            profiles = rubric.scope_profiles(check)
            listed = f"profile IN ({', '.join(map(literal, profiles or ['']))})"
            scopes[name] = named[str(check.scope)] if profiles is None else listed
        return scopes

    def _gaps(self) -> list[str]:
        """For each source, selects NULL if it was read, or else the code of its gap. Facts made before a group existed
        are NULL.
        """
        sources = sorted({*self.reads.values(), *(group for groups in self.sources.values() for group in groups)})
        unknown = gap_code("not_collected", self._kind)
        states = {source: identifier(f"{source}_state") for source in sources}
        return [
            f"CASE WHEN {state} = {literal(READ)} THEN NULL ELSE coalesce("
            f"gap_codes[list_position(gap_names, {state})], {unknown}) END AS {column('gap', source)}"
            for source, state in states.items()
        ]

    def _check(self, name: str, check: Check) -> str:
        conditions, codes, used = [], [], list[str]()
        for position, rule in enumerate(check.rules):
            place = f"checks.{name}.rules[{position}]"
            condition = self._parsed[f"{place}.when", rule.when] if rule.when else None
            code, points_columns = self._rule_code(rule, position, place)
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
        """Keeps a test such as `x IS NULL` from giving credit for something that was not read.

        Each such test is made unknown, and the rule matches only if its condition still holds. A rule that reads a
        state decides for itself.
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

    def _rule_code(self, rule: Rule, position: int, place: str) -> tuple[str, set[str]]:
        kind = rule_kind(rule)
        usual_points = _USUAL_POINTS.get(kind, 0) if rule.points is None else 0
        code = encode(kind, usual_points, FIRST_RULE + position, rule.gap_owner)
        if rule.points is None:
            return str(code), set()
        share = self._parsed[f"{place}.points", str(rule.points)]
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
                f"TRY({self._parsed[f'blockers.{reason}.note', piece].sql}::VARCHAR)" if n % 2 else literal(piece)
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

    def _profile_steps(self) -> list[list[str]]:
        detection, totals = self.rubric.detection, {name: column("total", name) for name in self.rubric.profiles}
        close = " + ".join(
            f"({total} > leading_total - {detection.margin:.6f})::INT" for total in ("0", *totals.values())
        )
        basis = f"""CASE WHEN declared_profile IN ({", ".join(map(literal, totals))}) THEN 'declared'
            WHEN leading_total < {detection.threshold:.6f} THEN 'unknown'
            WHEN {close} > 1 THEN 'ambiguous' ELSE 'identified' END"""
        leaders = " ".join(f"WHEN {total} = leading_total THEN {literal(name)}" for name, total in totals.items())
        profile = f"""CASE WHEN profile_basis = 'declared' THEN declared_profile
            WHEN profile_basis <> 'identified' THEN {literal(detection.fallback)} {leaders} END"""
        return [
            [f"greatest({', '.join(totals.values())}) AS leading_total"],
            [f"{basis} AS profile_basis"],
            [f"{profile} AS profile"],
        ]


def _gap_lists(kind: TargetKind) -> list[str]:
    codes = [gap_code(gap, kind) for gap in GAPS]
    return [f"[{', '.join(map(literal, GAPS))}] AS gap_names", f"{codes} AS gap_codes"]


def _where_covered(kind: TargetKind, check: Check, code: str) -> str:
    if not check.not_covered:
        return code
    condition = f"{kind.ecosystem_fact} IN ({', '.join(map(literal, check.not_covered))})"
    if check.caps_score is not None:
        condition += f" AND {kind_sql(code)} <> {OutcomeKind.FAIL}"
    return f"CASE WHEN {condition} THEN {gap_code('not_covered', kind)} ELSE {code} END"


@lru_cache(maxsize=16)
def compile_rubric(rubric: Rubric) -> CompiledRubric:
    return CompiledRubric(rubric)
