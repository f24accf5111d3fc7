"""Tells a bot wall's challenge or refusal page from a page of the site."""

import re
from collections.abc import Mapping
from enum import Enum

from pipelines.documents.html import read_text
from pipelines.documents.shapes import utf8

_HEADERS = {
    "cf-mitigated": ("challenge",),
    "x-vercel-mitigated": ("challenge", "deny"),
    "x-amzn-waf-action": ("challenge", "captcha", "block"),
}
_WALL_TITLE = re.compile(
    r"(just a moment|one moment, please|attention required! \| cloudflare|request rejected|pardon our interruption"
    r"|vercel security checkpoint|ddos-guard|(human|bot) verification|robot challenge screen|are you a (robot|human)"
    r"|checking your browser.*|making sure you're not a bot|sucuri website firewall.*|radware (bot manager )?captcha.*"
    r"|access to this page has been denied|(request |access |you have been )?blocked|.*\bwaiting room( page)?|queue-it"
    r"|access denied \| .* used cloudflare.*)\W*"
)
_WALL_PHRASE = re.compile(
    r"requested url was rejected|incapsula incident id|you have been blocked|request (was |has been )?(refused|blocked)"
    r"|enable javascript and cookies to continue"
    r"|(verify|verifying|confirm|prove)( that)? you('re| are) (a )?(human|not a (ro)?bot)"
    r"|checking (your browser before|if the site connection is secure)|unusual traffic from your"
    r"|please enable js and disable any ad ?blocker|complete the (security check|captcha)"
)
# Vendors also put scripts on ordinary pages, so these count only on a page with next to nothing else.
_WALL_SCRIPT = re.compile(
    r"_incapsula_resource|_cf_chl_opt|captcha-delivery\.com|px-captcha|/\.well-known/sgcaptcha|gokuprops"
)
_REFUSAL = re.compile(
    r"\W*((error\W*)?40[13]\W*)?(access (is )?denied|forbidden|unauthorized|too many requests|rate limit exceeded)\W*"
)
# Every pattern above holds one of these, which spares nearly every body the parse.
_HINTS = (
    "moment", "attention req", "rejected", "pardon our", "checkpoint", "ddos-guard", "verif", "robot ", "a robot",
    "human", "checking ", "a bot", "sucuri", "captcha", "denied", "blocked", "waiting room", "queue-it", "incapsula",
    "refused", "and cookies to", "unusual traffic", "enable js", "security check", "_cf_chl", "gokuprops", "forbidden",
    "unauthorized", "too many requests", "rate limit",
)  # fmt: skip
_LONG_PAGE = 48 * 1024
_FEW_WORDS = 60


class Wall(Enum):
    NONE = 0
    REFUSAL = 1
    """The stock words of any server that says no."""
    CHALLENGE = 2


def has_wall_header(headers: Mapping[str, str]) -> bool:
    return any(name in headers and headers[name].lower() in values for name, values in _HEADERS.items())


def _could_be_wall(body: bytes) -> bool:
    lowered = body[:_LONG_PAGE].decode("latin-1").lower()
    if len(body) <= _LONG_PAGE:
        return any(hint in lowered for hint in _HINTS)
    # Some hint is in nearly every long page, so there the title has to give it away.
    title = lowered.partition("<title")[2].partition(">")[2][:300].partition("<")[0]
    return any(hint in title for hint in _HINTS)


def judge_page(title: str, text: str, words: int, markup: bytes) -> Wall:
    title = title.lower()
    if words < 4 * _FEW_WORDS and _WALL_TITLE.fullmatch(title[:200]):
        return Wall.CHALLENGE
    if words >= _FEW_WORDS:
        return Wall.NONE
    text = " ".join(text.lower().split())
    if _WALL_PHRASE.search(text) or (words < 5 and not title and _WALL_SCRIPT.search(utf8(markup).lower())):
        return Wall.CHALLENGE
    return Wall.REFUSAL if _REFUSAL.fullmatch(title[:200]) or _REFUSAL.fullmatch(text[:200]) else Wall.NONE


def judge_body(body: bytes) -> Wall:
    if not _could_be_wall(body):
        return Wall.NONE
    content = utf8(body)
    if content.lstrip().startswith("<"):
        page = read_text(content)
        return judge_page(page.title, page.text, page.words, body)
    # A document may quote a wall's words, so plain text counts only as one short line.
    line = content.strip()
    if len(line) > 200 or "\n" in line or line.startswith(("#", "{", "[")):
        return Wall.NONE
    return judge_page(line, line, len(line.split()), b"")
