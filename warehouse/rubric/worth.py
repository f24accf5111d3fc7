"""What each check is worth, in points of the 100, by the scoring query's own formula."""

from functools import lru_cache

import pyarrow as pa

from warehouse.rubric.codes import OutcomeKind, encode
from warehouse.rubric.compiler import compile_rubric, select_through
from warehouse.rubric.formula import column
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import run_query

WORTH_LEGEND = (
    "Worth, in points of the 100: without a commercial signal / with one, where they differ. - is out of scope."
)
FLAT_WORTH_HEADER = ("check", "category", "weight", "points of the 100", "not covered in")


def worth_of(
    rubric: Rubric, profile: str | None = None, commercial: bool | None = None, uncounted: frozenset[str] = frozenset()
) -> dict[str, float | None]:
    """Returns each check's worth. It depends only on the profile, the commercial signal and which checks count."""
    return _worth_by_profile(rubric, uncounted)[profile or rubric.detection.fallback, bool(commercial)]


@lru_cache(maxsize=64)
def _worth_by_profile(rubric: Rubric, uncounted: frozenset[str]) -> dict[tuple[str, bool], dict[str, float | None]]:
    codes = {
        f"observed:{name}": encode(OutcomeKind.OUT_OF_SCOPE if name in uncounted else OutcomeKind.FAIL)
        for name in rubric.checks
    }
    cases = [(profile, commercial) for profile in rubric.profiles for commercial in (False, True)]
    rows = [{"profile": p, "commercial": c, "blocked_reason": None} | codes for p, c in cases]
    worth = [column("worth", name) for name in rubric.checks]
    query, outcomes = (
        select_through("input", compile_rubric(rubric).formula.worth_steps(), worth),
        pa.RecordBatch.from_pylist(rows),
    )
    scored = [row for batch in run_query(query, outcomes.schema, [outcomes]) for row in batch.to_pylist()]
    return {
        case: {name: row[f"worth:{name}"] for name in rubric.checks} for case, row in zip(cases, scored, strict=True)
    }


def flat_worth_table(rubric: Rubric) -> list[list[str]]:
    """For a rubric without profiles."""
    return [
        [name, check.dimension, f"{check.weight:g}", f"{worth_of(rubric)[name]:.2f}", ", ".join(check.not_covered)]
        for name, check in rubric.checks.items()
    ]


def worth_table(rubric: Rubric) -> list[list[str]]:
    """A row for each check: its id, then a cell for each profile."""

    def cell(name: str, profile: str) -> str:
        values = (worth_of(rubric, profile, commercial)[name] for commercial in (False, True))
        return "/".join(dict.fromkeys("-" if value is None else f"{value:.2f}" for value in values))

    return [[name, *(cell(name, profile) for profile in rubric.profiles)] for name in rubric.checks]
