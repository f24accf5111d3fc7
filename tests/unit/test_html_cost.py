"""The quick estimate of what a page costs to parse may only skip the exact count, never overrule it."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from pipelines.formats import html

PIECES = ["<div>", "</div>", "<B>", "<i x>", "</i>", "<strong/>", "<a>", "<p>", "<", ">", "<!--", "-->", "<script>", " x", '"']  # fmt: skip


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 12)), max_size=8))
def test_the_estimate_passes_no_page_that_would_be_cut(runs):
    markup = "".join(piece * count for piece, count in runs)
    with patch.multiple(html, _ALWAYS_AFFORDABLE_TAGS=0, _MAX_WORK=2000, _MAX_ATTRIBUTES=5):
        estimated = html._affordable_length(markup)
        with patch.object(html, "_MOST_TAGS_ESTIMATED", -1):
            assert estimated == html._affordable_length(markup)
