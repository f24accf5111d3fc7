"""The verdict in an MCP server's record, and whether a gate may let the server pass."""

from collections.abc import Iterator

from warehouse.gaps import GAPS
from warehouse.kind import Row
from warehouse.mcp.verdicts import Assessor
from warehouse.records.record import StoredScan, outcomes_of
from warehouse.records.text import MAX_LINE, cut
from warehouse.rubric.model import Rubric
from warehouse.verdicts.issuing import predicate_of, verdict_rules

_MAX_REASONS = 20


def verdict_fields(
    assessor: Assessor, rubric: Rubric, stored: StoredScan, checks: list[Row], *, is_blocked: bool
) -> Row:
    """Returns the same verdict that `attest` signs. `checks` are the scan's outcomes under `rubric`."""
    is_own = rubric.id == assessor.rubric().id and not is_blocked
    assessed = assessor.assess(stored.facts, checks if is_own else next(outcomes_of(assessor.rubric(), stored.row)))
    if assessed is None:
        refusal = "It could not be read, so it has no verdict."
        return {"verdict": None, "verdictRendered": None, "verdictReasons": [], "gateRefusal": refusal}
    predicate = predicate_of(assessed)
    reasons = [f"{each.check_id}: {each.message}" for each in assessed.found if assessed.blocks(each)]
    gaps = assessed.gaps
    for gap in () if reasons else dict.fromkeys(each.gap for each in gaps):
        same = [each for each in gaps if each.gap == gap]
        remedy = f" {GAPS[gap].remedy}" if gap in GAPS else ""
        names = ", ".join(dict.fromkeys(each.check_id for each in same))
        reasons.append(cut(f"{names}: {same[0].reason}", MAX_LINE - len(remedy)) + remedy)
    # No malware list covers an image or a bundle as a whole, so that gap must not fail the gate.
    may_pass = predicate["verdict"] != "fail" and all(each.owner == "ecosystem" for each in gaps)
    reasons = [cut(each, MAX_LINE) for each in reasons[:_MAX_REASONS]]
    return {
        "verdict": predicate["verdict"],
        "verdictRendered": predicate["verdict_rendered"],
        "verdictReasons": reasons,
        "gateRefusal": None if may_pass else f"Its verdict is {predicate['verdict']}. {' '.join(reasons[:3])}",
    }


def verdict_contradictions(kind: str, stated: Row, capped_by: str | None) -> Iterator[tuple[str, object, str]]:
    """A verdict also rests on facts that a record lacks, so the outcomes give only an upper bound on it."""
    rules = verdict_rules(kind)
    needed = {name for name, check in rules.checks.items() if check.covers not in rules.optional}
    lacks = any(each["status"] == "na" and each["counted"] and each["id"] in needed for each in stated["checks"])
    verdict = stated.get("verdict")
    if capped_by and verdict not in (None, "fail"):
        yield "verdict", verdict, "fail"
    elif lacks and verdict not in (None, "fail", "degraded"):
        yield "verdict", verdict, "degraded at best"
    if verdict and not str(stated.get("verdictRendered", verdict)).lower().startswith(str(verdict)):
        yield "verdictRendered", stated["verdictRendered"], str(verdict).upper()
    if capped_by and not stated.get("gateRefusal", True):
        yield "gateRefusal", stated["gateRefusal"], "a refusal"
