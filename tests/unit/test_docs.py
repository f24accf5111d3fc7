"""The docs' links work, and the generated pages are current."""

import re

import pytest

from docs.generate import pages
from tests.support.doc_pages import PAGES, blocks
from warehouse.rubric.loading import load_rubric


def test_generated_pages_are_current():
    assert [path.name for path, content in pages().items() if path.read_text() != content] == [], "run make docs"


def test_the_rubric_in_the_replay_page_loads(tmp_path):
    (tmp_path / "r.yaml").write_text(blocks("replay.md", "yaml")[0])
    assert load_rubric(str(tmp_path / "r.yaml")).grades["A"].score == 90


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = (page.parent / path) if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, (path, anchor)
