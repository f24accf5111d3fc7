"""The measures of a page that tell a site from what stands in for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.formats.page_shape import parse_refresh, read_shape

PIECES = [
    "<nav>",
    "</nav>",
    '<div class="cookie">',
    "</div>",
    "<main>",
    "<h1>",
    "<form>",
    "<input>",
    "<button>",
    "word ",
    "<a>",
]


@given(
    st.lists(st.sampled_from([*PIECES, "<script>", "</script>", "<noscript>", "<frameset>", "<select>"]), max_size=30)
)
def test_the_parts_of_a_page_are_never_more_than_the_whole(pieces):
    shape = read_shape("".join(pieces))
    assert 0 <= shape.prose_words <= shape.content_words <= shape.words


@pytest.mark.parametrize(
    ("value", "parsed"),
    [
        ("0; url=/de/", (0, "/de/")),
        ("5,URL = '/a b'", (5, "/a b")),
        ("1.5;/a", (1, "/a")),
        ("30", (30, "")),
        ("soon", None),
    ],
)
def test_refresh_values(value, parsed):
    assert parse_refresh(value) == parsed
