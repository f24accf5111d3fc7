"""What each check is worth under each profile or to a package, from the scoring query's own formula."""

from functools import lru_cache
from typing import Any

import pyarrow as pa

from warehouse.rubric.codes import Kind, encode
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import apply_formula

WORTH_LEGEND = (
    "Worth, in points of the 100: without a commercial signal / with one, where they differ. - is out of scope."
)
PACKAGE_WORTH_HEADER = ("check", "category", "weight", "points of the 100", "not covered in")


def package_worth_table(rubric: Rubric) -> list[list[str]]:
    worth = package_worth(rubric)
    return [
        [name, check.dimension, f"{check.weight:g}", f"{worth[name]:.2f}", ", ".join(check.not_covered)]
        for name, check in rubric.checks.items()
    ]


@lru_cache(maxsize=16)
def package_worth(rubric: Rubric) -> dict[str, float]:
    """Every check of a package counts, so each is worth the same to all."""
    (row,) = _score_failures(rubric, [False])
    return {name: row[f"worth:{name}"] for name in rubric.checks}


def _score_failures(rubric: Rubric, commercial_signals: list[bool]) -> list[dict[str, Any]]:
    measured = {f"observed:{name}": encode(Kind.FAIL) for name in rubric.checks}
    targets = [
        {"host": "", "profile": profile, "commercial": commercial, "blocked_reason": None} | measured
        for profile in rubric.profiles
        for commercial in commercial_signals
    ]
    return apply_formula(rubric, pa.RecordBatch.from_pylist(targets))


def worth_table(rubric: Rubric) -> list[list[str]]:
    """A row for each check: its id, then a cell for each profile."""
    scored = _score_failures(rubric, [False, True])
    table = []
    for name in rubric.checks:
        texts = ["-" if row[f"worth:{name}"] is None else f"{row[f'worth:{name}']:.2f}" for row in scored]
        table.append([name, *("/".join(dict.fromkeys(pair)) for pair in zip(texts[::2], texts[1::2], strict=True))])
    return table
