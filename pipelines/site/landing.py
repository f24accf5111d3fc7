"""Decides what a scan landed on: the site, or something that stands in its place.

Structure comes first, since it holds in every language. The less a page looks like a site, the more a signature counts.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from pipelines.documents.html import FEW_WORDS
from pipelines.documents.page_shape import PageShape
from pipelines.documents.signatures import kind_by_markup, kind_by_phrase, kind_by_title
from pipelines.site.route import Route

SITE = "site"
_MANY_LINKS = 8
_FULL_NAVIGATION = 15
_NEXT_TO_NO_WORDS = 10
# An IP address, or the long number by which a wall's operator can look the request up.
_REFERENCE = re.compile(r"\b(?:\d{1,3}\.){3}\d{1,3}\b|\b(?=(?:[a-f.-]*\d){6})[\da-f][\da-f.-]{15,}\b", re.IGNORECASE)
_AGE_QUESTION = re.compile(r"(?<!\d)(?:18|19|20|21)(?!\d)(?:\s?\+|[^.!?\d]{0,40}[?\uff1f])")
_SENTENCE_END = re.compile(r"[.!?。\uff01]\s*")
# Vendors put these on ordinary pages too, so they count only on a page with next to nothing else.
_WALL_SCRIPT = re.compile(r"_incapsula_resource|captcha-delivery\.com|px-captcha|kasada|awswaf", re.IGNORECASE)


@dataclass(frozen=True)
class Landing:
    """A page, and how the scan came to it."""

    route: Route
    words: int
    own_links: int
    """Other pages of its site that it links to."""
    is_noindex: bool
    is_transient: bool
    """It forbids caching, or loads itself again."""
    read_shape: Callable[[], PageShape]
    is_everywhere: Callable[[], bool]
    """Whether a made-up path gives the same page. To find out costs a request."""

    @cached_property
    def page(self) -> PageShape:
        return self.read_shape()

    @property
    def kind(self) -> str:
        if self.words >= 300 and self.own_links >= _FULL_NAVIGATION and not self.route.kind:
            return SITE
        return self.stand_in() or self._script_or_frame() or self._unknown_stand_in() or self._site_if_shown()

    def stand_in(self) -> str | None:
        """The kinds that show whatever the status."""
        return self._by_redirect() or self._by_vendor() or self._by_form() or self._by_words()

    @property
    def _is_thin(self) -> bool:
        return self.words < FEW_WORDS

    @cached_property
    def _has_reference(self) -> bool:
        return _REFERENCE.search(self.page.text[:4000]) is not None

    @cached_property
    def _signs(self) -> int:
        """How many marks of a stand-in it has. A real site may well have one or two."""
        return sum((self.is_noindex, self.own_links < 2, self._has_reference, self.is_everywhere()))

    def _by_redirect(self) -> str | None:
        page, named = self.page, self.route.kind
        has_navigation = self.own_links >= _FULL_NAVIGATION
        if named == "parked" or (named == "login" and page.has_password):
            return named
        if named and (self.route.has_return_address or not has_navigation or page.content_words < 150):
            return named
        asks = page.has_password or page.text_fields or page.buttons
        if not self.route.has_return_address or has_navigation or not (asks or self._is_thin or self.is_noindex):
            return None
        if page.has_password:
            return "login"
        return self._by_vendor() or self._captcha() or self._named() or ("login" if page.text_fields == 1 else "gate")

    def _by_vendor(self) -> str | None:
        page = self.page
        if self.words >= 600 or self.own_links >= _MANY_LINKS:
            return None
        is_bare_wall = self.words < _NEXT_TO_NO_WORDS and not page.headlines[0] and _WALL_SCRIPT.search(page.source)
        return "challenge" if is_bare_wall else kind_by_markup(page.source, page.text)

    def _by_form(self) -> str | None:
        page = self.page
        has_login_title = kind_by_title(page.headlines[:1]) == "login"
        if has_login_title and (page.has_password or page.text_fields) and page.prose_words < 300:
            return "login"
        if page.has_password and page.content_words < 100 and (page.prose_words < 30 or self._signs >= 3):
            return "login"
        if self.own_links >= _MANY_LINKS or self.words >= 400:
            return None
        return self._captcha() or ("gate" if self._asks_only_for_a_click() else None)

    def _captcha(self) -> str | None:
        """One beside other fields guards a form, and not the site."""
        page = self.page
        if not page.has_captcha or page.has_password or page.text_fields > 1:
            return None
        return "challenge" if (self._is_thin and not page.text_fields) or self._signs >= 2 else None

    def _asks_only_for_a_click(self) -> bool:
        page = self.page
        if page.text_fields or self.own_links > 3:
            return False
        if page.buttons and self.route.holds_return_address(page.hidden_fields):
            return True
        if page.content_words < FEW_WORDS and _AGE_QUESTION.search(page.text) and (page.buttons or self.own_links):
            return page.content_words < 30 or not page.describes_itself
        return page.buttons >= 2 and not page.describes_itself and self._signs >= 2

    def _named(self) -> str | None:
        return kind_by_title(self.page.headlines) or kind_by_phrase(self._wording)

    @property
    def _wording(self) -> str:
        """Banners speak for the page only if it has nothing else to say."""
        page = self.page
        return f"{page.headlines[0]}. {page.content if page.content_words >= _NEXT_TO_NO_WORDS else page.text}"

    def _by_words(self) -> str | None:
        page = self.page
        if self.own_links >= _MANY_LINKS or self.words >= 400:
            return None
        by_title = kind_by_title(page.headlines)
        by_headline = kind_by_phrase(". ".join(page.headlines)) or (None if by_title == "login" else by_title)
        by_text = kind_by_phrase(self._wording)
        if page.prose_words < 30 and self.own_links < 2:
            by_text = by_text or kind_by_title(_SENTENCE_END.split(page.content))
        # A page that sells a name has more to say than a wall has.
        if by_headline == "parked" or (by_text == "parked" and self.words < 150):
            return "parked"
        if self._is_thin:
            return by_headline or by_text
        if by_headline and self.own_links < 2 and self.words < 150:
            return by_headline
        named = by_headline or by_text
        return named if named and self._signs >= 2 + page.describes_itself else None

    def _script_or_frame(self) -> str | None:
        page = self.page
        if not self._is_thin or not (page.scripts or page.frames):
            return None
        is_empty = page.content_words < _NEXT_TO_NO_WORDS
        is_app = page.has_empty_mount_point
        if page.sets_cookie and not is_app and self.own_links < 2 and (is_empty or page.navigates):
            return "challenge"
        has_little = page.content_words < 30 and (page.has_noscript_message or page.scripts >= 3)
        is_mostly_code = page.script_chars > 2000 and self.own_links < 2
        return "javascript_only" if is_empty or (page.scripts and (is_app or has_little or is_mostly_code)) else None

    def _unknown_stand_in(self) -> str | None:
        page = self.page
        if self.words >= 400 or self.own_links >= _MANY_LINKS:
            return None
        is_anonymous = self._is_thin and not page.describes_itself
        signs = self._signs + is_anonymous + (self.is_transient and not page.describes_itself) + page.sets_cookie
        if signs < 3 or not (self._has_reference or self.is_everywhere()):
            return None
        return "challenge" if self._has_reference or page.sets_cookie else "unrecognised"

    def _site_if_shown(self) -> str:
        page = self.page
        has_something = self.words >= 3 or page.images
        is_shown = self.words >= _NEXT_TO_NO_WORDS or (has_something and (self.own_links or page.describes_itself))
        return SITE if is_shown else "unrecognised"
