"""The prefilter may name too many patterns, but never too few."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelines.mcp.marker_aims import AIMS
from pipelines.mcp.marker_patterns import PATTERNS
from pipelines.mcp.prefilter import Prefilter

EVERY_PATTERN = [*PATTERNS, *AIMS]


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        (r"(?<!un)locked(?! in)", "it is locked", "it is open"),
        (r"key(?=file)", "a keyfile", "a file"),
        (r"(?<=ssh )key(?!(?:board|note)s?\b)", "my ssh key", "my ssh"),
        (r"<(?P<tag>one|two)>.{0,2000}?</(?P=tag)>", "<two>x</two>", "<three>x</three>"),
        (r"\bréveill\w{0,6} là\b", "réveillé là", "dormi là"),
        (r"ignore\s\d", "\ud800ignore\u2003\u0663", "\ud800 3"),
    ],
)
def test_only_a_text_that_lacks_the_needed_words_is_ruled_out(pattern, matching, other):
    prefilter = Prefilter([compiled := re.compile(pattern)])
    assert compiled.search(matching)
    assert (prefilter.candidates(matching), prefilter.candidates(other)) == ([compiled], [])


@pytest.mark.slow
def test_no_marker_pattern_is_ruled_out_for_a_text_that_it_matches():
    prefilter = Prefilter(EVERY_PATTERN)
    for pattern in EVERY_PATTERN:

        @settings(max_examples=5, suppress_health_check=list(HealthCheck))
        @given(st.just(pattern), st.from_regex(pattern, alphabet=st.characters(exclude_categories=["Lu", "Lt"])))
        def check(pattern, text):
            assert pattern in prefilter.candidates(text)

        check()
