"""Estimates o200k_base tokens without a vocabulary, by cutting text about where that tokenizer would."""

import re

# The lengths were chosen against real tool lists. docs/package-scoring.md gives the error.
_PIECE = re.compile(
    r"""
      [ _./\\-]?(?:[A-Z]?[a-z]{1,8}|[A-Z]{1,4}(?![a-z]))
    | [0-9]{1,3}
    | [ ]?[!-/:-@\[-`{-~]{1,4}
    | [ ]?[\u00c0-\u1fff]{1,6}  # letters other than English ones
    | [ ]?[\u3040-\ud7af]{1,2}  # Chinese, Japanese and Korean
    | \s{1,32}
    | .
    """,
    re.VERBOSE | re.DOTALL,
)


def count_tokens(text: str) -> int:
    return _PIECE.subn("", text)[1]
