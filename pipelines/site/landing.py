"""Decides what a scan landed on: the site, or something that stands in its place.

Structure comes first, since it holds in every language. The less a page looks like a site, the more a signature counts.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from pipelines.formats.html import FEW_WORDS
from pipelines.formats.page_shape import PageShape
from pipelines.formats.signatures import kind_by_markup, kind_by_phrase, kind_by_title
from pipelines.site.route import Route

SITE = "site"
# Thresholds for the number of links to other pages of the site.
_SOME_LINKS, _MANY_LINKS, FULL_NAVIGATION = 3, 8, 15
# Thresholds for the number of words. Stand-in pages are rarely longer than _SHORT, and hardly ever reach _LONG.
_NEXT_TO_NONE, _A_PARAGRAPH, _SHORT, _LONG, _VERY_LONG = 10, 30, 150, 400, 600
# An IP address, or the code by which a wall's operator can look the request up.
_REFERENCE = re.compile(
    r"(?<![\w.])(?:(?:\d{1,3}\.){3}\d{1,3}|\d{16,}|(?=[\d.-]*[a-f])(?=(?:[a-f.-]*\d){5})[\da-f][\da-f.-]{7,})(?!\w)",
    re.IGNORECASE | re.ASCII,
)
_PHONE_OR_MAIL = re.compile(r"(?<![\w.-])(?:\+\d|\(?0\d)[\d ()/.-]{6,16}\d(?![\w-])|\w@[\w-]+\.\w")
_LARGE_PRICE = re.compile(r"[$€£¥₹₽₺]\s?\d[\d., ]{2,}\d|\d[\d., ]{2,}\d\s?(?:[$€£¥₹₽₺円元원]|zł|kr\b|[A-Z]{2,3}\b)")
_AGE_QUESTION = re.compile(r"(?<!\d)(?:18|19|20|21)(?!\d)(?:\s?\+|[^.!?\d]{0,40}[?\uff1f])")
_QUOTATION = re.compile(r'["“„«「][^"“”«»」]{0,120}["”“»」]')
_SENTENCE_END = re.compile(r"[.!?。\uff01]\s*")
# Vendors put these on ordinary pages too, so they count only on a page with next to nothing else.
_WALL_SCRIPT = re.compile(r"_incapsula_resource|captcha-delivery\.com|px-captcha|kasada|awswaf", re.IGNORECASE)


@dataclass(frozen=True)
class Landing:
    """A page, and how the scan came to it."""

    route: Route
    words: int
    own_links: int
    """Other pages of its site that it links to, less legal notices, which stand-ins link to as well."""
    is_noindex: bool
    is_transient: bool
    """It forbids caching, or loads itself again."""
    read_shape: Callable[[], PageShape]
    is_everywhere: Callable[[], bool]
    """Whether a made-up path gives the same page. To find out costs a request."""
    may_ask_to_sign_in: bool = True
    """It has a password field, or the title of a sign-in page."""

    @cached_property
    def page(self) -> PageShape:
        return self.read_shape()

    @property
    def kind(self) -> str:
        if self.words >= 2 * _SHORT and self.own_links >= FULL_NAVIGATION and not self.route.leads_away:
            return SITE
        if self.words >= _VERY_LONG and not (
            self.route.kind or self.route.has_return_address or self.may_ask_to_sign_in
        ):
            # No rule below can apply, so the page need not be parsed again for its shape.
            return SITE
        return self.stand_in() or self._script_or_frame() or self._unnamed_stand_in() or self._site_if_shown()

    def stand_in(self) -> str | None:
        """Returns the kind of stand-in page that can be recognised whatever the status."""
        kind = self._by_redirect() or self._by_vendor() or self._sign_in() or self._parked()
        if kind or self.words >= _LONG or self.own_links >= _MANY_LINKS:
            return kind
        return self._captcha() or self._by_words() or self._click_through()

    @property
    def _is_thin(self) -> bool:
        return self.words < FEW_WORDS

    @property
    def _leads_into_a_site(self) -> bool:
        return self.own_links >= _SOME_LINKS and self.page.prose_words >= _A_PARAGRAPH

    @cached_property
    def _has_reference(self) -> bool:
        return _REFERENCE.search(self.page.text[:4000]) is not None

    @cached_property
    def _names_itself(self) -> bool:
        """Whether the page's heading is about the domain name that was requested."""
        return self.route.listed_name in self.page.headlines[1].lower()

    @cached_property
    def _suspicion(self) -> int:
        """Counts the signs of a stand-in page, minus the signs of a real page. A real site can reach 1."""
        page, is_anonymous = self.page, not self.page.describes_itself
        has_contact = page.has_contact_link or _PHONE_OR_MAIL.search(page.text[:4000]) is not None
        # Hosts and vendors link to themselves. A note that somebody wrote has neither links nor scripts, and is longer.
        is_stock = self._is_thin or page.links or page.scripts or (self.words < 100 and page.headings < 2)
        against = (
            self.is_noindex,
            self._has_reference,
            self._has_reference and self._is_thin and is_anonymous,
            self.is_everywhere(),
            self.is_everywhere() and self.words < _SHORT and is_anonymous and bool(is_stock),
            self.is_transient and is_anonymous,
            self.route.ends_off_the_front_page,
            self.route.ends_off_the_front_page and is_anonymous and not self.own_links and self.words < _SHORT,
            page.asks_to_proceed,
            page.shows_progress,
        )
        return (
            sum(against) - page.describes_itself - (has_contact and not self._has_reference) - self._leads_into_a_site
        )

    def _by_redirect(self) -> str | None:
        page, named, returns = self.page, self.route.kind, self.route.has_return_address
        has_navigation = self.own_links >= FULL_NAVIGATION
        if named == "parked" or (named == "login" and page.has_password):
            return named
        if named and (returns or not has_navigation or page.content_words < _SHORT):
            return named
        asks = page.has_password or page.text_fields or page.buttons
        is_doubtful = (
            asks or self.is_noindex or not self.route.stays_at_home or (self._is_thin and self.own_links < _SOME_LINKS)
        )
        if not returns or has_navigation or not is_doubtful:
            return None
        if page.has_password:
            return "login"
        named = self._by_vendor() or self._captcha() or kind_by_title(page.headlines) or kind_by_phrase(self._wording)
        return named or ("login" if page.text_fields == 1 else "gate")

    def _by_vendor(self) -> str | None:
        page = self.page
        if self.words >= _VERY_LONG or self.own_links >= _MANY_LINKS:
            return None
        is_bare_wall = self.words < _NEXT_TO_NONE and not page.headlines[0] and _WALL_SCRIPT.search(page.source)
        return "challenge" if is_bare_wall else kind_by_markup(page.source, page.text)

    def _sign_in(self) -> str | None:
        page = self.page
        if kind_by_title(page.headlines[:1]) == "login" and page.prose_words < 2 * _SHORT:
            return "login" if page.has_password or page.text_fields else None
        if not page.has_password or page.content_words >= _SHORT:
            return None
        has_sections = page.headings > 1 and page.prose_words >= _A_PARAGRAPH
        has_content = (
            page.prose_words >= FEW_WORDS or has_sections or page.content_words - page.prose_words >= FEW_WORDS
        )
        was_sent_here = self.route.ends_off_the_front_page and self.own_links < _SOME_LINKS
        return None if has_content and not was_sent_here and self._suspicion < 2 else "login"

    def _parked(self) -> str | None:
        """Whether the page is about its own domain name, and shows a price or has adverts at every path."""
        page = self.page
        if self.words >= _LONG:
            return None
        is_about_the_name = self._names_itself or self.route.listed_name in page.headlines[0].lower()
        if is_about_the_name and self.route.names_the_site_elsewhere:
            return "parked"
        if not self._names_itself or self.own_links >= FULL_NAVIGATION:
            return None
        has_price = (self.own_links < _SOME_LINKS or not self.route.stays_at_home) and _LARGE_PRICE.search(page.text)
        is_only_links = not page.describes_itself or (page.prose_words < _NEXT_TO_NONE and page.scripts)
        has_adverts = page.links >= 4 and is_only_links and self.is_everywhere()
        return "parked" if has_price or has_adverts else None

    def _captcha(self) -> str | None:
        """A CAPTCHA beside other fields protects a form, and is not a wall in front of the site."""
        page = self.page
        if not page.has_captcha or page.has_password or page.has_message_box or page.text_fields > 1:
            return None
        is_all_there_is = self._is_thin or (self.own_links < _SOME_LINKS and not page.describes_itself)
        return "challenge" if (is_all_there_is and not page.text_fields) or self._suspicion >= 1 else None

    def _click_through(self) -> str | None:
        page = self.page
        if page.has_password or self.own_links > _SOME_LINKS:
            return None
        returns = page.asks_to_proceed and self.route.holds_return_address(page.hidden_fields)
        asks_age = (
            page.content_words < FEW_WORDS and _AGE_QUESTION.search(page.content) and (page.buttons or page.links)
        )
        is_all_question = page.content_words < _A_PARAGRAPH or page.asks_to_proceed
        asks_birthday = page.asks_to_proceed and page.has_date_fields and page.headings < 2
        return "gate" if returns or (asks_age and is_all_question) or asks_birthday else None

    @property
    def _wording(self) -> str:
        """Banners count only if the page has no other text, and quotations never count."""
        page = self.page
        text = page.content if page.content_words >= _NEXT_TO_NONE else page.text
        return _QUOTATION.sub(" ", f"{page.headlines[0]}. {text}")

    def _by_words(self) -> str | None:
        page = self.page
        by_title = kind_by_title(page.headlines)
        by_headline = kind_by_phrase(_QUOTATION.sub(" ", ". ".join(page.headlines)))
        by_headline = by_headline or (None if by_title == "login" else by_title)
        named = by_headline or kind_by_phrase(self._wording)
        if not named and page.prose_words < _A_PARAGRAPH and self.own_links < 2:
            named = kind_by_title(_SENTENCE_END.split(page.content))
        if not named:
            return None
        if (
            self._leads_into_a_site
            or page.is_article
            or (page.has_message_box and page.headings > 1 and named != "parked")
        ):
            return named if self._suspicion >= 1 else None
        # A page that sells a name or asks for consent may have more text than a wall has.
        has_room = named == "parked" or (named == "gate" and page.buttons) or self.words < _SHORT
        counts = self._is_thin or (has_room and (by_headline or named == "parked" or not page.describes_itself))
        return named if counts or self._suspicion >= 1 + (self.words >= 2 * _SHORT) else None

    def _script_or_frame(self) -> str | None:
        page = self.page
        if not self._is_thin or not (page.scripts or page.frames):
            return None
        is_gallery = page.images >= 3 and self.own_links >= _SOME_LINKS
        is_empty = page.content_words < _NEXT_TO_NONE and not is_gallery
        is_app = page.has_empty_mount_point
        if page.sets_cookie and not is_app and self.own_links < 2 and (is_empty or page.navigates):
            return "challenge"
        has_little = page.content_words < _A_PARAGRAPH and (page.has_noscript_message or page.scripts >= 3)
        is_mostly_code = page.script_chars > 2000 and self.own_links < 2
        return "javascript_only" if is_empty or (page.scripts and (is_app or has_little or is_mostly_code)) else None

    def _unnamed_stand_in(self) -> str | None:
        page = self.page
        if page.has_countdown and page.text_fields == 1 and self._is_thin and self.own_links < _SOME_LINKS:
            return "placeholder"
        if self.words >= _LONG or self.own_links >= _MANY_LINKS or self._suspicion < 2:
            return None
        if self._has_reference or page.sets_cookie or page.shows_progress:
            return "challenge"
        return "gate" if page.asks_to_proceed else "unrecognised"

    def _site_if_shown(self) -> str:
        page = self.page
        is_own = self.own_links or page.describes_itself or page.has_contact_link
        is_shown = self.words >= _NEXT_TO_NONE or ((self.words >= 3 or page.images) and is_own)
        return SITE if is_shown else "unrecognised"
