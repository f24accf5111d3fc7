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

    @property
    def sentence(self) -> str:
        is_file_name = self.meaning.startswith("robots.txt")
        return f"{self.meaning if is_file_name else self.meaning[0].upper() + self.meaning[1:]}."
