"""When two responses count as the same page."""

import hashlib

import pytest

from pipelines.observations import Exchange
from pipelines.site import comparing
from pipelines.site.comparing import read_alike
from pipelines.site.responses import ExchangeLog

PAGE = "<!doctype html><title>Shop</title><body>{}<p>Clocks and watches for every room.</p>"


def exchange(path, markup, charset="utf-8"):
    body, headers = markup.encode(charset), [("Content-Type", f"text/html; charset={charset}")]
    known = {"body_sha256": hashlib.sha256(body).hexdigest(), "body_bytes": len(body), "read_body": lambda: body}
    return Exchange(f"https://shop.test{path}", "page", [], status=200, response_headers=headers, **known)


def are_alike(one, other, page=PAGE, charset="utf-8"):
    pair = exchange("/llms.txt", page.format(one), charset), exchange("/made-up", page.format(other), charset)
    return read_alike(ExchangeLog(pair, live=False), *pair)


@pytest.mark.parametrize(
    ("one", "other", "parsed"),
    [
        ('<script nonce="a81f">go()</script>', '<script nonce="7c2e">go()</script>', 1),
        ("<h1>No /llms.txt at 10:31</h1>", "<h1>No /made-up at 10:32</h1>", 1),
        ('<script nonce="abcd">go()</script>', '<script nonce="efgh">go()</script>', 2),
        ("<h1>Sale</h1>", "<h1><b>Sale</b></h1>", 2),
    ],
)
def test_pages_with_the_same_text_are_alike_and_mostly_one_is_parsed(one, other, parsed, monkeypatch):
    seen, read_text = [], comparing.read_text
    monkeypatch.setattr(comparing, "read_text", lambda markup: seen.append(markup) or read_text(markup))
    assert are_alike(one, other)
    assert len(seen) == parsed


@pytest.mark.parametrize(
    ("one", "other", "charset"),
    [
        ("<h1>Prices</h1>", "<h1>Places</h1>", "utf-8"),
        ("<h1>&#65;&#66;</h1>", "<h1>&#67;&#68;</h1>", "utf-8"),
        ("<h1>价格</h1>", "<h1>地点</h1>", "gbk"),
        ("<!--<h1>Prices</h1>-->", "<><h1>Prices</h1>>", "utf-8"),
        ("<b>Prices</b>", "<b>Prices<b/>Sale", "utf-8"),
        ("<i>sale<", "<i<sale>", "utf-8"),
    ],
)
def test_pages_whose_words_differ_are_not_alike(one, other, charset):
    assert not are_alike(one, other, charset=charset)


def test_pages_without_any_text_are_not_taken_for_each_other():
    assert not are_alike("1", "2", page='<!doctype html><body><script src="/app{}.js"></script>')
