"""Parsers take anything without raising, and the spelling of a document changes nothing."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.formats import agent_cards, api_catalog, feeds, markdown, oauth, openapi, payments, usage_policy
from pipelines.formats.homepage import read_homepage
from pipelines.formats.html import count_words
from pipelines.formats.links import parse_link_header
from pipelines.formats.robots import matches, parse_robots
from pipelines.formats.schema_facts import summarise
from pipelines.formats.security_txt import parse_security_txt
from pipelines.formats.sitemap import parse_sitemap
from pipelines.formats.structured_data import read_structured_data
from pipelines.formats.walls import wall_in
from pipelines.urls import normal_url, origin_of, path_of
from sweepmark.demo import features
from sweepmark.demo.sites import MadeUpSite

PARSERS = [
    *(
        agent_cards.parse_a2a_card,
        agent_cards.parse_ai_catalog,
        agent_cards.parse_mcp_card,
        agent_cards.parse_skills_index,
    ),
    *(api_catalog.parse_api_catalog, feeds.parse_feed, feeds.count_products, feeds.has_search_template),
    *(markdown.parse_llms_txt, markdown.parse_outline, oauth.parse_key_directory, oauth.parse_openid_configuration),
    *(oauth.parse_protected_resource, openapi.parse_openapi, payments.parse_acp, payments.parse_ucp),
    *(payments.parse_x402_discovery, usage_policy.parse_rsl, usage_policy.parse_tdmrep, parse_security_txt),
    *(parse_sitemap, parse_robots, wall_in),
]
SITE = MadeUpSite("a.test", "https://a.test")
for feature in features.EVERY:
    feature(SITE)
DOCUMENTS = [
    reply.body for reply in (*SITE.routes.values(), SITE.homepage(), SITE.answer("/robots.txt", "")) if reply.body
]
JSON_DOCUMENTS = [json.loads(each) for each in DOCUMENTS if each.startswith("{")]
JSON_LD = [json.loads(block) for each in DOCUMENTS for block in re.findall(r'ld\+json">(.*?)</script>', each)]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["@id", "@type", "name", "url"]), inner)
    ),
    max_leaves=4,
)


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


@pytest.mark.parametrize("wrong", [None, True, 1.5, "", "x", [], [None], [[]], {}, {"a": []}])
def test_any_member_of_a_good_document_may_be_of_any_type(wrong):
    for document in JSON_DOCUMENTS:
        for path in places(document):
            body = json.dumps(replaced(document, path, wrong)).encode()
            assert [parser(body) for parser in PARSERS] == [parser(b"\xef\xbb\xbf" + body) for parser in PARSERS]


@given(st.data(), ANY_JSON)
def test_structured_data_of_any_shape(data, wrong):
    block = data.draw(st.sampled_from(JSON_LD))
    block = replaced(block, data.draw(st.sampled_from(list(places(block)))), wrong)
    facts = summarise([read_structured_data(f'<script type="application/ld+json">{json.dumps(block)}</script>')])
    assert facts["broken_blocks"] == 0
    assert facts["valid_breadcrumbs"] <= facts["breadcrumbs"]


@given(st.sampled_from(DOCUMENTS), st.integers(0, 400), st.integers(0, 30), st.binary(max_size=8))
def test_damaged_documents(document, start, length, noise):
    body = document.encode()[:start] + noise + document.encode()[start + length :]
    parsed = [parser(body) for parser in PARSERS]
    # Noise at the very start may be a byte order mark of its own, or the signature of an archive.
    if start >= 4:
        assert [parser(b"\xef\xbb\xbf" + body) for parser in PARSERS] == parsed
    page = read_homepage(body.decode(errors="replace"))
    assert 0 <= page.named_controls <= page.controls


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_change_nothing(ending):
    for document in DOCUMENTS:
        respelled = document.replace("\n", ending).encode()
        assert [parser(respelled) for parser in PARSERS] == [parser(document.encode()) for parser in PARSERS]


@given(st.text("ab/*", max_size=7), st.booleans(), st.text("ab/", max_size=9))
def test_robots_patterns_match_as_their_regular_expression_would(pattern, anchored, path):
    expression = ".*".join(map(re.escape, pattern.split("*"))) + ("$" if anchored else "")
    assert matches(pattern + ("$" if anchored else ""), path) == bool(re.match(expression, path))


@given(
    st.lists(
        st.tuples(st.text("ab/,; ", max_size=6), st.sampled_from(["a", "b-c", "a d"]), st.text(",;<>= ", max_size=5)),
        max_size=4,
    )
)
def test_link_headers_read_back(links):
    header = ", ".join(f'<{href}>; title="{title}"; rel="{rel}"' for href, rel, title in links)
    assert [(link.href, link.rels) for link in parse_link_header(header)] == [
        (h.strip(), tuple(r.split())) for h, r, _ in links
    ]


@given(
    st.sampled_from(["", "/", "//", "http://", "HTTPS://a.test:443"]),
    st.text(st.sampled_from("aB1./:@[]%?# \\\n") | st.characters(), max_size=12),
)
def test_the_normal_form_of_a_url_is_stable(start, rest):
    if url := normal_url(start + rest, "https://a.test/b/c"):
        assert normal_url(url) == url == origin_of(url) + path_of(url)
        assert re.fullmatch(r"[!-~]+", url)


@pytest.mark.parametrize(
    ("text", "words"),
    [("one, two | three", 3), ("日本語の文章", 3), ("中文abc中文", 3), ("한국어 문장", 2), ("ภาษาไทย", 3)],
)
def test_words(text, words):
    assert count_words(text) == words
