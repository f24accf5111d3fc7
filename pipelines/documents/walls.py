"""Tells a bot wall's challenge or refusal page from a page of the site."""

import re
from collections.abc import Mapping
from enum import Enum

from pipelines.documents.html import read_text
from pipelines.documents.shapes import load_json, mapping, text, utf8

_HEADERS = {
    "cf-mitigated": ("challenge",),
    "x-vercel-mitigated": ("challenge", "deny"),
    "x-amzn-waf-action": ("challenge", "captcha", "block"),
}
_VENDOR_TITLE = re.compile(
    r"(just a moment|attention required! \| cloudflare|access denied \| .* used cloudflare.*|pardon our interruption"
    r"|vercel security checkpoint|ddos-guard|robot challenge screen|making sure you're not a bot|client challenge"
    r"|sucuri website firewall.*|radware (bot manager )?captcha.*|access to this page has been denied|queue-it)\W*"
)
# An ordinary page could have these titles and phrases too, so they count only on one with few words.
_WALL_TITLE = re.compile(
    r"(one moment, please|request rejected|(human|bot) verification|are you a (robot|human)|robot check"
    r"|checking your browser.*|(request |access |you have been )?blocked|.*\bwaiting room page)\W*"
)
_WALL_PHRASE = re.compile(
    r"requested url was rejected|incapsula incident id|request (was |has been )?(refused|blocked)|mod_security"
    r"|(?<!think )(you have|your (ip|access)( address)? (has|was)) (been )?(temporarily )?(blocked|banned)"
    r"|enable javascript and cookies to continue|please enable js and disable any ad ?blocker"
    r"|(verify|verifying|confirm|prove|make sure)( that)? you('re| are) (a )?(human|not a (ro)?bot)"
    r"|checking (your browser before|if the site connection is secure)|unusual traffic from your"
    r"|complete the security check|you are now in (line|the queue)"
)
_CHALLENGE_SCRIPT = re.compile(r"_cf_chl_opt|/_fs-ch-|/\.well-known/sgcaptcha|gokuprops|/errors/validatecaptcha")
# Vendors put these on ordinary pages too, so they count only on a page with next to nothing else.
_VENDOR_SCRIPT = re.compile(r"_incapsula_resource|captcha-delivery\.com|px-captcha")
_REFUSAL = re.compile(
    r"\W*((error\W*)?40[13]\W*)?(access (is )?denied|forbidden|unauthorized|too many requests|rate limit exceeded)"
    r"\W*( [-|:\u2013].*)?"
)
# Every pattern above holds one of these, which spares nearly every body the parse.
_HINTS = (
    *("moment", "attention req", "rejected", "pardon our", "checkpoint", "ddos-guard", "verif", "robot", "human"),
    *("checking ", "a bot", "sucuri", "captcha", "denied", "blocked", "banned", "waiting room", "queue", "in line"),
    *("incapsula", "refused", "and cookies to", "unusual traffic", "enable js", "security", "_cf_chl", "gokuprops"),
    *("forbidden", "unauthorized", "too many requests", "rate limit", "challenge", "_fs-ch-"),
)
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


def judge_page(title: str, prose: str, words: int, markup: bytes) -> Wall:
    title = title.lower()[:200]
    if words < 4 * _FEW_WORDS and _VENDOR_TITLE.fullmatch(title):
        return Wall.CHALLENGE
    if words >= _FEW_WORDS:
        return Wall.NONE
    prose, source = prose.lower().replace("\u2019", "'"), utf8(markup).lower()
    if _WALL_TITLE.fullmatch(title) or _WALL_PHRASE.search(prose) or _CHALLENGE_SCRIPT.search(source):
        return Wall.CHALLENGE
    if words < 5 and not title and _VENDOR_SCRIPT.search(source):
        return Wall.CHALLENGE
    return Wall.REFUSAL if _REFUSAL.fullmatch(title) or _REFUSAL.fullmatch(prose[:200]) else Wall.NONE


def judge_body(body: bytes) -> Wall:
    if not _could_be_wall(body):
        return Wall.NONE
    content = utf8(body).strip()
    if content.startswith("<"):
        page = read_text(content)
        return judge_page(page.title, page.text, page.words, body)
    # A document may quote a wall's words, so other text counts only as one short line, or as a JSON error.
    if len(content) > 300 or content.startswith(("#", "[")):
        return Wall.NONE
    error = mapping(load_json(content))
    lines = [text(error.get(key)) for key in ("error", "message", "detail")] if error else [content]
    verdicts = (judge_page(line, line, len(line.split()), b"") for line in lines if line and "\n" not in line)
    return max(verdicts, key=lambda wall: wall.value, default=Wall.NONE)
