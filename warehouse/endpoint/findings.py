"""Turns the outcomes of one endpoint scan into what its verdict and its SARIF log are made of."""

from functools import cache

from warehouse.gaps import READ
from warehouse.kind import Row
from warehouse.mcp.verdicts import Assessor, add_outcomes, capture_findings, unlisted_gaps
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.verdicts.issuing import Assessed, observed_at, verdict_rules


@cache
def _checks() -> Rubric:
    """Returns the checks without the blockers, since what was seen of an unscored server still counts in
    its verdict.
    """
    rubric = shipped_rubric(str(verdict_rules("endpoint").rubric))
    return Rubric.model_validate(rubric.model_dump(exclude_defaults=True) | {"blockers": {}})


def assess_endpoint(scan: Row, outcomes: list[Row]) -> Assessed | None:
    """An endpoint that did not answer as an MCP server gets no verdict."""
    if scan["connection_state"] != READ:
        return None
    source = observed_at(scan) + " The tools were listed with credentials." * bool(scan["access_had_credentials"])
    assessed = Assessed(scan["target_id"], verdict_rules("endpoint"), source)
    assessed.metrics = {"compliance": {"tools": scan["tools_count"]}}
    outcomes = [each for each in outcomes if each["naReason"] != "out_of_scope" or each["id"] in assessed.rules.checks]
    return add_outcomes(assessed, scan, outcomes, capture_findings, unlisted_gaps)


ASSESSOR = Assessor(_checks, assess_endpoint, "connection_state")
