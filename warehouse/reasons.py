"""One plain sentence and a remedy for each gap, and for each reason why a target has no score."""

from typing import NamedTuple

from warehouse.gaps import GAPS
from warehouse.rubric.model import Rubric


class Reason(NamedTuple):
    meaning: str
    remedy: str


# Most blocked reasons are gaps too. These are the others, and the further reasons for leaving a panel.
_BLOCKED = {
    "refused": Reason("The homepage or endpoint refuses the crawler.", GAPS["forbidden"].remedy),
    "no_response": Reason("The homepage or endpoint gave no usable response.", GAPS["connection_refused"].remedy),
    "no_homepage": Reason(
        "The host answers, but has no homepage.", "It may serve only files or an API. If so, list its website instead."
    ),
    "javascript_only": Reason(
        "The homepage has next to no text without JavaScript.",
        "The owner can render its text on the server. A sweep with --render shows what a browser gets.",
    ),
    "partly_read": Reason(
        "So much could not be read that the score would be a wide range.",
        "sweepmark show names what was not read. If the cause may pass, add --retry-unmeasured to the sweep.",
    ),
    "unreadable_package": Reason("The package could not be fetched or opened.", "sweepmark show names the cause."),
    "same_origin": Reason(
        "It lands on an origin for which another target of the list counts.", "Take one of the two off the list."
    ),
    "not_in_sweep": Reason(
        "One of two sweeps has no scan of it.", "Sweep the same list both times, and let both sweeps finish."
    ),
    "nothing_counted": Reason("No check of the rubric counts for it.", "Score it under a rubric with other checks."),
}
REASONS = {name: Reason(gap.sentence, gap.remedy) for name, gap in GAPS.items()} | _BLOCKED


def explain(reason: str, rubric: Rubric | None = None) -> Reason:
    """A rubric's own blocker is explained by its note, unless that needs a scan to fill it in."""
    blocker = rubric.blockers.get(reason) if rubric else None
    meaning = blocker.note if blocker and "{" not in blocker.note else "The rubric gives it no score."
    return REASONS.get(reason) or Reason(meaning, "sweepmark rubric show --json has the rubric's condition for it.")
