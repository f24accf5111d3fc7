"""What changed between two records of one target. It reads nothing but the records."""

from dataclasses import dataclass
from typing import Literal

from warehouse.kind import Row

Direction = Literal["worse", "unread", "better", "read", "scope"]
_WORDS: dict[Direction, str] = {
    "worse": "got worse",
    "unread": "could not be read this time",
    "better": "got better",
    "read": "could be read this time",
    "scope": "counts in only one of the two scans",
}
_RANK = {"fail": 0, "warn": 1, "pass": 2}


@dataclass(frozen=True)
class MovedCheck:
    id: str
    direction: Direction
    before: Row
    after: Row
    """The check as each record has it."""

    @property
    def is_regression(self) -> bool:
        """A check that earned points and can no longer be read is a regression too, unless the only cause is that the
        store lacks an earlier scan.
        """
        is_lost = self.direction == "unread" and self.before["points"] > 0 and self.after["gapOwner"] != "history"
        return self.direction == "worse" or is_lost

    @property
    def summary(self) -> str:
        """Returns a phrase such as "got worse: pass -> fail". It holds no text from the target."""
        return f"{_WORDS[self.direction]}: {_standing(self.before)} -> {_standing(self.after)}"


@dataclass(frozen=True)
class RecordComparison:
    score_before: float | None
    score_after: float | None
    same_rubric: bool
    """If the rubrics differ, a check may have moved only because its rules changed."""
    moved: list[MovedCheck]
    """Losses first, then gains, then changes of scope. Within each, the check that is worth most comes first."""

    @property
    def score_change(self) -> float | None:
        """Returns None unless both records have a score under the same rubric."""
        if self.score_before is None or self.score_after is None or not self.same_rubric:
            return None
        return round(self.score_after - self.score_before, 1)

    @property
    def regressions(self) -> list[MovedCheck]:
        return [each for each in self.moved if each.is_regression]


def compare_records(before: Row, after: Row) -> RecordComparison:
    """A check that only one of the records has is left out."""
    earlier = {check["id"]: check for check in before["checks"]}
    moved = [
        MovedCheck(check["id"], direction, earlier[check["id"]], check)
        for check in after["checks"]
        if check["id"] in earlier and (direction := _direction(earlier[check["id"]], check))
    ]
    moved.sort(key=lambda each: (list(_WORDS).index(each.direction), -(each.after["worth"] or 0), each.id))
    same_rubric = all(before[field] == after[field] for field in ("rubricName", "rubric", "rubricHash"))
    return RecordComparison(before["score"], after["score"], same_rubric, moved)


def _direction(before: Row, after: Row) -> Direction | None:
    if not (before["counted"] or after["counted"]):
        return None
    if not (before["counted"] and after["counted"]):
        # A shop that drops its Product data is no longer seen as a shop, so the broken check also goes out of scope.
        broke = before["counted"] and _RANK.get(after["observed"], 2) < _RANK.get(before["status"], 0)
        return "worse" if broke else "scope"
    if "na" in (before["status"], after["status"]):
        return None if before["status"] == after["status"] else "read" if before["status"] == "na" else "unread"
    was, now = ((check["points"], _RANK[check["status"]]) for check in (before, after))
    return None if was == now else "better" if now > was else "worse"


def _standing(check: Row) -> str:
    if check["status"] == "warn":
        return f"warn ({check['points']:g})"
    if check["status"] != "na":
        return str(check["status"])
    why = (check["naReason"] or "na").replace("_", " ")
    return f"{check['observed']}, {why}" if not check["counted"] and check["observed"] in _RANK else why
