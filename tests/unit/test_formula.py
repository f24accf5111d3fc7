"""The scoring SQL against a plain reading of the contract, in exact fractions."""

import hashlib
import json
import math
import random
from fractions import Fraction

import pyarrow as pa
import pytest

from warehouse.rubric.codes import OutcomeKind, encode
from warehouse.rubric.compiler import compile_rubric, select_through
from warehouse.rubric.fingerprints import start_sql, with_fingerprints
from warehouse.rubric.formula import Formula
from warehouse.rubric.loading import current_rubric, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import run_query, score_inputs

STATUSES = ["pass", "warn", "fail", "not_measured", "not_collected", "out_of_scope"]
POOLS = {"essential": 80, "recommended": 20, "emerging": 5}
GRADES = [(85, "A"), (70, "B"), (50, "C"), (30, "D"), (0, "F")]
LEVELS = [
    (30, "reachable https"),
    (40, "robots-txt sitemap"),
    (55, "server-rendered llms-txt agent-access"),
    (70, "markdown-negotiation content-signals"),
    (85, "mcp-card agent-skills api-catalog ucp"),
]
LEVEL_4 = {
    "retail": "product-schema product-feed",
    "marketplace": "product-schema seller-identity",
    "publisher": "article-schema feed",
    "developer": "openapi docs",
    "saas": "docs oauth-discovery",
    "services": "booking-action",
    "public": "search-action",
}


def by_sql(rubric, sites):
    """Each site is a host, a profile, and each check's status and thousandths."""
    rows = [
        {"subject": host, "profile": profile, "commercial": True, "blocked_reason": None}
        | {
            f"observed:{check}": encode(OutcomeKind[status.upper()], points)
            for check, (status, points) in outcomes.items()
        }
        for host, profile, outcomes in sites
    ]
    table = pa.Table.from_pylist(rows)
    formula = Formula(rubric, dict.fromkeys(rubric.checks, "true"))
    selected = ["score", "grade", "level", "confidence", f"{start_sql(rubric)} AS fingerprint", "score_max"]
    query = select_through("input", formula.steps(), [*selected, *formula.check_columns()])
    batches = (with_fingerprints(rubric, batch) for batch in run_query(query, table.schema, table.to_batches()))
    return [tuple(row.values())[: len(selected)] for batch in batches for row in batch.to_pylist()]


def share(rubric, profile, values):
    def mean(pairs):
        pairs = [(Fraction(str(weight)), value) for weight, value in pairs if value is not None]
        total = sum(weight for weight, _ in pairs)
        return sum(weight * value for weight, value in pairs) / total if total else None

    def cell(tier, dimension):
        return mean(
            (c.weight, values.get(n)) for n, c in rubric.checks.items() if (c.tier, c.dimension) == (tier, dimension)
        )

    weights = rubric.dimension_weights(profile)
    return mean((pool, mean((w, cell(tier, d)) for d, w in weights.items())) for tier, pool in POOLS.items())


def by_hand(rubric, host, profile, outcomes):
    counted = {n: Fraction(points, 1000) for n, (status, points) in outcomes.items() if status in STATUSES[:4]}
    measured = {n: int(status in STATUSES[:3]) for n, (status, _) in outcomes.items() if status != "out_of_scope"}
    score = math.floor(share(rubric, profile, counted) * 1000 + Fraction(1, 2)) / 10
    had_all_passed = counted | {name: 1 for name, (status, _) in outcomes.items() if status == "not_measured"}
    most = math.floor(share(rubric, profile, had_all_passed) * 1000 + Fraction(1, 2)) / 10
    is_wide = rubric.version == "0.8" and round(10 * (most - score)) > 100
    if is_wide:
        outcomes = counted = dict.fromkeys(outcomes, ("not_measured", 0))
    level = 0
    for least, required in LEVELS:
        required += f" {LEVEL_4.get(profile, '')}" if level == 3 else ""
        if score < least or any(outcomes[name][0] not in ("pass", "out_of_scope") for name in required.split()):
            break
        level += 1
    rows = [
        [
            name,
            status if status in STATUSES[:3] else "na",
            points / 1000 if points % 1000 else points // 1000,
            int(name in counted),
        ]
        for name, (status, points) in sorted(outcomes.items())
    ]
    text = json.dumps({"v": 2, "host": host, "rubric": rubric.version, "checks": rows}, separators=(",", ":"))
    if is_wide:
        return None, "NA", None, 0, hashlib.sha256(text.encode()).hexdigest(), None
    confidence = math.floor(share(rubric, profile, measured) * 1000 + Fraction(1, 2)) / 1000
    return (
        score,
        next(g for least, g in GRADES if score >= least),
        level,
        confidence,
        hashlib.sha256(text.encode()).hexdigest(),
        most if rubric.version == "0.8" else None,
    )


def variant(name="site@0.7", **changes):
    return Rubric.model_validate(shipped_rubric(name).model_dump() | changes)


@pytest.mark.parametrize(("version", "seed"), [("site@0.7", 0), ("site@0.7", 1), ("site@0.8", 0), ("site@0.8", 2), ("site@0.8", 3)])  # fmt: skip
def test_random_outcomes_profiles_and_weights(version, seed):
    chance = random.Random(seed)
    rubric = shipped_rubric(version)
    if seed:
        checks = {n: c.model_dump() | {"weight": chance.choice([0, 0.1, 1, 2.5, 7])} for n, c in rubric.checks.items()}
        rubric = variant(
            version,
            checks=checks,
            dimensions={name: chance.choice([0, 3, 12.5, 40]) + (name == "content") for name in rubric.dimensions},
        )
    sites = []
    for number in range(250):
        odds = [chance.choice([1, 10, 200]), *(chance.choice([0, 1, 3]) for _ in STATUSES[1:])]
        statuses = chance.choices(STATUSES, odds, k=len(rubric.checks))
        points = [
            {"pass": 1000, "warn": chance.choice([0, 1, 500, 1000, chance.randrange(1000)])}.get(each, 0)
            for each in statuses
        ]
        outcomes = dict(zip(rubric.checks, zip(statuses, points, strict=True), strict=True))
        sites.append((f"s{number}.example", chance.choice(list(rubric.profiles)), outcomes))
    expected = [by_hand(rubric, *site) for site in sites]
    assert by_sql(rubric, sites) == expected
    assert {row[2] for row in expected} == {*range(6), *([None] if version == "site@0.8" else [])}


def only(*names, **rule):
    checks = {name: current_rubric().checks[name].model_dump() | rule for name in names}
    return variant(checks=checks, levels={}, profiles={"general": {}}, signals={})


def test_the_contracts_example_fingerprint():
    outcomes = {"reachable": ("pass", 1000), "llms-txt": ("warn", 667), "product-schema": ("out_of_scope", 0)}
    ((*_, fingerprint, _),) = by_sql(only(*outcomes), [("example.com", "general", outcomes)])
    assert fingerprint == "1bc585b130c31d45172d5d6d39580f52ee56b73deaf00365e09863c599ac8f19"


def test_the_score_is_rounded_half_up_and_the_grade_read_from_that():
    sites = [("a", "general", {"reachable": ("warn", 849 + n % 2), "https": ("warn", 849 + n // 2)}) for n in range(3)]
    assert [row[:2] for row in by_sql(only("reachable", "https"), sites)] == [(84.9, "B"), (85.0, "A"), (85.0, "A")]


def test_a_range_of_exactly_10_points_is_still_a_score():
    def result(unread_weight):
        checks = {"reachable": 100 - unread_weight, "https": unread_weight}
        rubric = only(*checks).model_dump() | {"max_range": 10}
        for name, weight in checks.items():
            rubric["checks"][name]["weight"] = weight
        outcomes = {"reachable": ("warn", 337), "https": ("not_measured", 0)}
        ((score, *_, score_max),) = by_sql(Rubric.model_validate(rubric), [("a", "general", outcomes)])
        return score, score_max

    assert (result(10), result(10.2)) == ((30.3, 40.3), (None, None))


def test_points_are_rounded_once_half_up():
    compiled = compile_rubric(
        only("reachable", rules=[{"status": "warn", "points": "home_words / 2000", "reason": "a"}])
    )
    schema = compiled.input_schema()
    rows = [{"host": "a", "home_state": "read", "home_words": n} for n in range(2001)]
    batches = score_inputs(compiled, schema, [pa.RecordBatch.from_pylist(rows, schema)])
    assert [score for batch in batches for score in batch["score"].to_pylist()] == [
        (n + 1) // 2 / 10 for n in range(2001)
    ]
