"""The verdict in a package's record, and whether a gate may let the package pass."""

from collections.abc import Callable

from warehouse.gaps import GAPS
from warehouse.records.text import MAX_LINE, Row, cut
from warehouse.rubric.model import Rubric

_MAX_REASONS = 20


def verdict_fields(rubric: Rubric, facts: Row, checks: list[Row], outcomes_under: Callable[[Rubric], list[Row]]) -> Row:
    """It is the verdict that `attest` signs. `checks` are the scan's outcomes under `rubric`."""
    # Here, so that a site's record does not load the signing library.
    from warehouse.package.findings import assess_package, package_checks
    from warehouse.verdicts.issuing import predicate_of

    is_own = rubric.content_hash == package_checks().content_hash
    assessed = assess_package(facts, checks if is_own else outcomes_under(package_checks()))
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
    # No list of malware covers an image or a bundle as a whole, and nobody can mend that.
    may_pass = predicate["verdict"] != "fail" and all(each.owner == "ecosystem" for each in gaps)
    reasons = [cut(each, MAX_LINE) for each in reasons[:_MAX_REASONS]]
    return {
        "verdict": predicate["verdict"],
        "verdictRendered": predicate["verdict_rendered"],
        "verdictReasons": reasons,
        "gateRefusal": None if may_pass else f"Its verdict is {predicate['verdict']}. {' '.join(reasons[:3])}",
    }
