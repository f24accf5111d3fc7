"""Tells which of many regular expressions can match a text, so that the others need not run.

RE2 works out the words that each expression needs, and looks for all of them in one pass. It cannot run the expressions
itself, since it has no lookarounds, backreferences or Unicode word boundaries.
"""

import re
from collections.abc import Iterable

import re2


class Prefilter:
    def __init__(self, patterns: Iterable[re.Pattern[str]]) -> None:
        self._patterns = list(patterns)
        self._filter = re2.Filter()
        for pattern in self._patterns:
            self._filter.Add(_loosened(pattern.pattern))
        self._filter.Compile()

    def candidates(self, text: str) -> list[re.Pattern[str]]:
        """Returns every pattern that matches somewhere in the text, and a few that do not, in their given order."""
        # JSON can hold a lone surrogate, which UTF-8 cannot.
        found = self._filter.Match(text.encode(errors="replace"), potential=True)
        return [self._patterns[index] for index in sorted(found or ())]


def _loosened(pattern: str) -> str:
    """Returns an expression in RE2's syntax that needs no word which the given one does not need."""
    # RE2's \d, \s and \w are ASCII only, so these and every class in brackets become any character.
    pattern = re.sub(r"(\\[dsw]|\[(?:\\.|[^\]\\])+\])|\\.", lambda found: "." if found[1] else found[0], pattern)
    # A lookaround becomes a group that may be empty.
    pattern = re.sub(r"\(\?<?[=!]", "(?:|", pattern)
    return re.sub(r"\{\d+,\d+\}", "*", re.sub(r"\(\?P=\w+\)", ".*", pattern))
