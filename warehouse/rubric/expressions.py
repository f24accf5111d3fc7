"""Accepts a rubric's SQL only if it is one pure expression, and rebuilds it from its parse tree."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from warehouse.errors import did_you_mean
from warehouse.rubric.model import RubricError
from warehouse.rubric.read_fields import READ_PREFIX, READ_TYPE
from warehouse.sql import open_sealed_database

_NODE_CLASSES = frozenset(
    """
    BETWEEN CASE CAST COLUMN_REF COMPARISON CONJUNCTION CONSTANT FUNCTION LAMBDA OPERATOR TYPE
    """.split()
)
_OPERATORS = "+ - * / // % ** ^ || ~~ !~~ ~~* !~~* ~~~ ^@ ->> & | << >> && @> <@"
# None of these functions reads a clock, a setting or a file, calls a function by name, or builds a value of arbitrary
# size.
FUNCTIONS = """
    abs array_length array_to_string cardinality ceil ceiling char_length coalesce concat concat_ws contains date_diff
    date_part date_sub date_trunc datediff day element_at ends_with epoch exp floor greatest if ifnull ilike_escape
    instr json_array_length json_exists json_extract json_extract_string json_keys json_type json_valid lcase least
    left len length like_escape list_apply list_bool_and list_bool_or list_concat list_contains list_count
    list_distinct list_extract list_filter list_has list_has_all list_has_any list_intersect list_max list_min
    list_position list_slice list_sort list_sum list_transform list_unique list_value ln log log10 log2 lower ltrim
    map_contains map_extract map_keys map_values month nullif position pow power prefix regexp_extract
    regexp_extract_all regexp_full_match regexp_matches regexp_replace regexp_split_to_array replace right round rtrim
    sign split split_part sqrt starts_with str_split strftime string_split string_split_regex strip_accents strlen
    strpos strptime struct_extract struct_pack substr substring suffix to_days to_hours to_minutes to_months
    to_seconds to_weeks to_years trim trunc try_strptime ucase upper url_decode year
""".split()
_ALLOWED = frozenset((*FUNCTIONS, *_OPERATORS.split()))
_MAP_LOOKUPS = ("contains", "element_at", "map_contains", "map_extract")
_SEES_NULL = re.compile(r"\b(null|distinct|case|coalesce|concat|concat_ws|list_concat|greatest|least)\b", re.IGNORECASE)
_MAX_NODES = 20_000
_MAX_DEPTH = 150


@dataclass(frozen=True)
class Expression:
    sql: str
    uses: frozenset[tuple[str, ...]]
    """Each column that it reads, followed by any field names."""

    @property
    def columns(self) -> set[str]:
        return {path[0] for path in self.uses}

    @property
    def sees_null(self) -> bool:
        """Whether the expression can have a value when everything that it reads is NULL."""
        return bool(_SEES_NULL.search(self.sql))


class Source(NamedTuple):
    """An expression as a rubric has it."""

    text: str
    place: str
    columns: Mapping[str, str]
    """Maps each name that the SQL may use to the column that holds it."""
    sql_type: str | None = None
    """The type that it must have."""


class ExpressionParser:
    """A query costs more than parsing one expression does, so this parses many in each."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values
        self._serialized: dict[str, str] = {}
        self._serialize(["0", *values.values()])
        self._bare_select = json.loads(self._serialized["0"])

    def parse(self, sources: Sequence[Source]) -> list[Expression]:
        """Values are written out."""
        self._serialize(source.text for source in sources)
        return self._expressions([(self.tree(source.text, source.place), source) for source in sources])

    def with_tests_replaced(self, condition: Expression, replace: Callable[[Expression], str]) -> str:
        """The SQL of a condition, with other SQL for each of the tests that AND, OR and NOT join in it."""
        source, tests = Source(condition.sql, "", {name: name for name in condition.columns}), []

        def outline(node: dict[str, Any]) -> str:
            if node["class"] == "CONJUNCTION":
                word = node["type"].removeprefix("CONJUNCTION_")
                return f"({f' {word} '.join(map(outline, node['children']))})"
            if node["type"] == "OPERATOR_NOT":
                return f"(NOT {outline(node['children'][0])})"
            tests.append((node, source))
            return "{}"

        self._serialize([source.text])
        return outline(self.tree(source.text, "")).format(*map(replace, self._expressions(tests)))

    def _expressions(self, trees: Iterable[tuple[dict[str, Any], Source]]) -> list[Expression]:
        (statement,) = self._bare_select["statements"]
        selects, uses = [], []
        for tree, source in trees:
            walk = _Walk(self, source.place, source.columns)
            node = statement["node"] | {"select_list": [walk.rebuild(tree, frozenset(), (), 0)]}
            selects.append(json.dumps(self._bare_select | {"statements": [statement | {"node": node}]}))
            uses.append(frozenset(walk.uses))
        written = _call_for_each("json_deserialize_sql", selects)
        return [Expression(f"({sql.removeprefix('SELECT ')})", used) for sql, used in zip(written, uses, strict=True)]

    def tree(self, text: str, place: str) -> dict[str, Any]:
        try:
            parsed = json.loads(self._serialized[text])
        except RecursionError:
            raise RubricError(place, "the SQL is nested too deeply; simplify it") from None
        if parsed["error"]:
            raise RubricError(place, f"the SQL is not one expression ({parsed['error_message']}); correct it")
        node = parsed["statements"][0]["node"]
        bare = self._bare_select["statements"][0]["node"]
        if len(parsed["statements"]) != 1 or node | {"select_list": 0} != bare | {"select_list": 0}:
            raise RubricError(place, "the SQL is more than one expression; remove its clauses and statements")
        if len(node["select_list"]) != 1 or node["select_list"][0]["alias"]:
            raise RubricError(place, "the SQL is more than one expression; look for a stray comma or word")
        return dict(node["select_list"][0])

    def _serialize(self, texts: Iterable[str]) -> None:
        new = list({*texts} - self._serialized.keys())
        selects = [f"SELECT {text}".replace("\0", "\ufffd") for text in new]
        self._serialized |= zip(new, _call_for_each("json_serialize_sql", selects), strict=True)


def _call_for_each(function: str, arguments: list[str]) -> list[str]:
    with open_sealed_database() as database:
        results = database.execute(f"SELECT {function}(unnest(?::VARCHAR[]))", [arguments]).fetchall()
    return [result for (result,) in results]


def _fold_header_name(holder: dict[str, Any], key: dict[str, Any]) -> None:
    """Headers are kept by lower-case name, so headers['Content-Type'] as written would never match."""
    if [name.lower() for name in holder.get("column_names", ())[1:]] == ["headers"] and key["class"] == "CONSTANT":
        key["literal"]["text"] = key["literal"]["text"].lower()


def _name_called(node: dict[str, Any]) -> str:
    return str(node["qualified_name"]["path"][0]).lower() if node.get("class") == "FUNCTION" else ""


def _with_constant_pattern(call: dict[str, Any]) -> dict[str, Any]:
    """Turns f(column, if(c, a, b)) into if(c, f(column, a), f(column, b)).

    DuckDB compiles a pattern that is not a constant again for each row, which can cost as much as all other checks.
    """
    if len(call["arguments"]) != 2:
        return call
    text, pattern = call["arguments"]
    choice: dict[str, Any] = pattern["expression"]
    if text["expression"]["class"] != "COLUMN_REF" or _name_called(choice) != "if" or len(choice["arguments"]) != 3:
        return call
    condition, *patterns = choice["arguments"]
    calls = [each | {"expression": _with_constant_pattern(call | {"arguments": [text, each]})} for each in patterns]
    return choice | {"arguments": [condition, *calls], "alias": call["alias"]}


class _Walk:
    def __init__(self, parser: ExpressionParser, place: str, columns: Mapping[str, str]) -> None:
        self._parser = parser
        self._place = place
        self._columns = columns
        self._nodes = 0
        self.uses: set[tuple[str, ...]] = set()

    def rebuild(self, node: Any, bound: frozenset[str], within: tuple[str, ...], depth: int) -> Any:
        """`bound` holds the lambda parameters in reach, `within` the values that are being written out."""
        if not isinstance(node, dict | list):
            return node
        self._nodes += 1
        if self._nodes > _MAX_NODES or depth > _MAX_DEPTH:
            raise RubricError(self._place, "the SQL is too large or nested too deeply; simplify it")
        if isinstance(node, list):
            return [self.rebuild(child, bound, within, depth + 1) for child in node]
        match node.get("class"):
            case "COLUMN_REF":
                return self._column(node, bound, within, depth)
            case "LAMBDA":
                if node["syntax_type"] != "LAMBDA_KEYWORD" or node["lhs"]["class"] != "COLUMN_REF":
                    raise RubricError(self._place, "-> is not allowed; write lambda x: ..., or json_extract")
                parameter = node["lhs"]["column_names"][0].lower()
                return node | {"expr": self.rebuild(node["expr"], bound | {parameter}, within, depth + 1)}
            case "FUNCTION":
                self._check_function(node)
                if _name_called(node) in _MAP_LOOKUPS and len(node["arguments"]) == 2:
                    _fold_header_name(*(argument["expression"] for argument in node["arguments"]))
            case "OPERATOR" if node["type"] == "ARRAY_EXTRACT":
                _fold_header_name(*node["children"][:2])
            case "SUBQUERY":
                raise RubricError(self._place, "a subquery or ANY is not allowed; to search a list, write x IN list")
            case kind if kind is not None and kind not in _NODE_CLASSES:
                raise RubricError(self._place, f"a {kind.lower()} is not allowed; use one plain expression")
        rebuilt = {key: self.rebuild(child, bound, within, depth + 1) for key, child in node.items()}
        return _with_constant_pattern(rebuilt) if _name_called(node).startswith("regexp_") else rebuilt

    def _check_function(self, node: dict[str, Any]) -> None:
        name = ".".join(node["qualified_name"]["path"]).lower()
        if "." in name:
            raise RubricError(self._place, f"{name}() has a dot; write a call as lower(x), not as x.lower()")
        if name not in _ALLOWED:
            hint = did_you_mean(name, FUNCTIONS)
            raise RubricError(self._place, f"{name}() is not on the list of pure functions{hint}; use one that is")

    def _column(self, node: dict[str, Any], bound: frozenset[str], within: tuple[str, ...], depth: int) -> Any:
        name, *fields = (part.lower() for part in node["column_names"])
        if name in bound:
            return node
        if name in self._columns:
            if self._columns[name].startswith(READ_PREFIX) and fields and fields[0] not in READ_TYPE.names:
                hint = did_you_mean(fields[0], READ_TYPE.names)
                raise RubricError(self._place, f"a read has no field {fields[0]}{hint}")
            self.uses.add((self._columns[name], *fields))
            return node | {"column_names": [self._columns[name], *fields]}
        source = self._parser.values.get(name)
        if source is None or fields:
            hint = did_you_mean(name, [*self._columns, *self._parser.values])
            hint = hint or "; if it is text, put it in single quotes"
            raise RubricError(self._place, f"{name} is no fact, value or read that can be used here{hint}")
        if name in within:
            raise RubricError(self._place, f"the value {name} is defined in terms of itself; break the cycle")
        tree = self._parser.tree(source, f"values.{name}")
        return self.rebuild(tree, frozenset(), (*within, name), depth + 1) | {"alias": node["alias"]}
