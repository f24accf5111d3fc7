"""How a gap is declared."""

from typing import NamedTuple

TRY_AGAIN = "Scan it again later, or add --retry-unmeasured to the sweep."


class Gap(NamedTuple):
    number: int
    """Stored outcomes refer to the gap by this number, so it never changes. It is under 128."""
    owner: str
    meaning: str
    """Completes the sentence "Not measured: ..."."""
    remedy: str
    is_temporary: bool = False
    """Another attempt may not meet it."""
