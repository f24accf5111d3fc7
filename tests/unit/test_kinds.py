"""Outside a kind's own folders, nothing asks which kind it has."""

import ast
import re
from pathlib import Path

import pytest

from warehouse.registry import kinds

ROOT = Path(__file__).parents[2]
PACKAGES = ("sweepmark", "orchestration", "crawler", "pipelines", "warehouse")
NAMES = "|".join(kinds())
# For SQL and templates.
COMPARISON = re.compile(rf"""(?-i:kind)\S*\s*(=+|!=|<>|(not )?in)\s*[(\[]?["']({NAMES})["']""", re.IGNORECASE)


def names_a_kind(node):
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) == "kind_named" and any(map(names_a_kind, node.args))
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(names_a_kind, node.elts))
    text = ast.unparse(node)
    return bool(re.fullmatch(rf"'({NAMES})'|({NAMES.upper()})S(\.name)?", text))


def comparisons(source, *, is_python=True):
    found = [match[0] for match in COMPARISON.finditer(source)]
    for node in ast.walk(ast.parse(source)) if is_python else ():
        compared = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        if any(map(names_a_kind, [node.value] if isinstance(node, ast.MatchValue) else compared)):
            found.append(ast.unparse(node))
    return found


@pytest.mark.parametrize(
    "source",
    [
        'a.name != "package"',
        "kind is SITES",
        'kind is kind_named("site")',
        'name in ("x", "site")',
        'match name:\n case "site": pass',
        """query = "WHERE kind = 'package'" """,
    ],
)
def test_the_search_finds_each_way_of_comparing(source):
    assert comparisons(source)


def test_nothing_outside_a_kinds_folders_compares_its_name():
    paths = [path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.suffix in (".py", ".html", ".xml")]
    shared = [path for path in paths if kinds().keys().isdisjoint(path.relative_to(ROOT).parts)]
    assert len(shared) > 100
    found = {path: comparisons(path.read_text(), is_python=path.suffix == ".py") for path in shared}
    assert {str(path.relative_to(ROOT)): each for path, each in found.items() if each} == {}
