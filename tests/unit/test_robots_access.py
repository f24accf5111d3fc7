"""What robots.txt closes to an agent: chosen cases, every path of a small alphabet, and real files beside Protego."""

import json
import re
import tarfile
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from protego import Protego

from pipelines.formats.robots import parse_robots
from pipelines.formats.robots_access import access_by_agent
from tests.support.harness import CORPUS, needs_corpus
from warehouse.site.crawlers import crawler_list

TEN = ("GPTBot", "ClaudeBot", "CCBot", "Google-Extended", "Applebot-Extended", "Bytespider", "Amazonbot", "PerplexityBot", "OAI-SearchBot", "ChatGPT-User")  # fmt: skip


def file_of(own, everyone):
    return "\n".join(["User-agent: bot", "Disallow:", *own, "User-agent: *", "Disallow:", *everyone]).encode()


def access(body):
    found = access_by_agent(parse_robots(body))
    return "blocked" if "bot" in found.blocked else "partial" if "bot" in found.restricted else "allowed"


@pytest.mark.parametrize(
    ("own", "everyone", "expected"),
    [
        (["Disallow: /"], [], "blocked"),
        (["Disallow: /*"], ["Disallow: /"], "blocked"),
        (["Disallow: *"], [], "blocked"),
        (["Allow: /$", "Allow: /robots.txt", "Disallow: /"], [], "blocked"),
        (["Allow: /a", "Disallow: /a*", "Disallow: /"], [], "blocked"),
        (["Allow: /ads.txt", "Disallow: /"], [], "partial"),
        (["Allow: /", "Disallow: /"], [], "allowed"),
        (["Disallow: /$"], [], "partial"),
        (["Disallow: /private"], ["Disallow: /private", "Disallow: /tmp"], "allowed"),
        (["Disallow: /private/notes"], ["Disallow: /private"], "allowed"),
        (["Disallow: /private"], ["Disallow: /private/"], "partial"),
        (["Disallow: /a"], ["Disallow: /a", "Allow: /a/open"], "partial"),
        (["Disallow: /*.pdf$"], ["Disallow: /", "Allow: /docs/"], "partial"),
        (["Disallow: /robots.txt"], [], "allowed"),
        ([], ["Disallow: /"], "allowed"),
    ],
)
def test_access(own, everyone, expected):
    assert access(file_of(own, everyone)) == expected


RULES = st.lists(st.from_regex(r"(Allow|Disallow): /[ab]{0,2}\$?", fullmatch=True), max_size=4)
PATHS = ["/" + "".join(letters) for length in range(4) for letters in product("abc", repeat=length)]


@given(RULES, RULES)
def test_access_is_what_trying_every_path_gives(own, everyone):
    robots = parse_robots(body := file_of(own, everyone))
    is_blocked = not any(robots.allows("bot", path) for path in PATHS if path != "/")
    is_partial = any(robots.allows("other", path) and not robots.allows("bot", path) for path in PATHS)
    assert access(body) == ("blocked" if is_blocked else "partial" if is_partial else "allowed")


@needs_corpus
def test_the_crawlers_are_spelt_as_in_the_community_list():
    known = json.loads((CORPUS / "crawler-list" / "ai-robots-txt" / "robots.json").read_text())
    assert {crawler.token for crawler in crawler_list().crawlers} - known.keys() == set()


def protego_allows(body, token):
    return Protego.parse(body.decode("utf-8-sig", "ignore")).can_fetch("https://site.test/", token)


def why_protego_differs(body, token, is_allowed):
    """Takes a kind of line out of the file, and sees whether Protego then agrees."""
    lines = {"crawl-delay": rb"crawl-delay:.*", "shorter token": rb"(?<=user-agent:) *(applebot|google)\b(?!-)"}
    for kind, pattern in lines.items():
        if (
            protego_allows(re.sub(pattern, b" other" * (kind != "crawl-delay"), body, flags=re.IGNORECASE), token)
            == is_allowed
        ):
            return kind
    return body


@needs_corpus
@pytest.mark.slow
def test_root_access_in_real_files_agrees_with_protego():
    """docs/validation.md explains each kind of disagreement."""
    files, disagreements = 0, Counter()
    with tarfile.open(CORPUS / "real-web" / "robots" / "top-sites-2019.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            body, files = archive.extractfile(member).read(), files + 1
            robots, theirs = parse_robots(body), Protego.parse(body.decode("utf-8-sig", "ignore"))
            denied = robots.denied_root()
            assert access_by_agent(robots) is not None
            for token in TEN:
                ours = (token.lower() if token.lower() in robots.agents else "*") not in denied
                if ours != theirs.can_fetch("https://site.test/", token):
                    disagreements[why_protego_differs(body, token, ours)] += 1
    assert files == 4231
    assert disagreements == {"shorter token": 16, "crawl-delay": 11}
