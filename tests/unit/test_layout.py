"""What tests share is in tests/support."""

import ast

from tests.support.harness import ROOT


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = "tests.relative" if node.level else node.module
            yield from (f"{start}.{each.name}" for each in node.names)


def test_nothing_imports_a_test():
    files = [*ROOT.glob("tests/**/*.py"), *ROOT.glob("benchmarks/*.py")]
    imports = {(path.name, name) for path in files for name in imported_names(path) if name.startswith("tests.")}
    assert ("test_layout.py", "tests.support.harness.ROOT") in imports
    assert {each for each in imports if not each[1].startswith("tests.support")} == set()


def test_every_test_is_in_one_of_the_three_folders():
    folders = {path.parent.relative_to(ROOT / "tests").as_posix() for path in ROOT.glob("tests/**/test_*.py")}
    assert folders == {"unit", "integration", "system"}
