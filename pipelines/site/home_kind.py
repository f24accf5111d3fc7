"""Decides the kind and the gap of the response at which a homepage request ended."""

import re
from collections.abc import Callable
from functools import partial

from pipelines.formats.homepage import Homepage, read_homepage, says_noindex
from pipelines.formats.page_shape import read_shape, text_shape
from pipelines.formats.signatures import kind_by_title
from pipelines.formats.walls import wall_in
from pipelines.observations import Ask, Exchange
from pipelines.site.comparing import read_alike
from pipelines.site.landing import FULL_NAVIGATION, SITE, Landing
from pipelines.site.responses import ExchangeLog, Response
from pipelines.site.statuses import gap_by_status
from pipelines.urls import host_of, normal_url, origin_of, path_of, registrable_domain

# These kinds cannot be scored, but they are still the site's own pages, so their facts can be read.
_OWN_PAGES = ("javascript_only", "no_homepage", "unrecognised")
_KIND_OF_GAP = {
    "challenge": "challenge",
    "forbidden": "refused",
    "rate_limited": "refused",
    "server_error": "server_error",
    None: "no_homepage",
}
# Walls, gates and parking pages link to these too, so such links do not show a real site.
_NO_PAGE_OF_CONTENT = re.compile(
    r"/\.|/cdn-cgi/|\.pdf$|privac|datenschutz|confidentialit|terms|legal|cookie|imprint|impressum|/(?:agb|cgu|tos)\b",
    re.IGNORECASE,
)
_LINKS_TRIED = 300


def judge_home(log: ExchangeLog, home: Response, control_path: str) -> tuple[str | None, str | None]:
    """A homepage without a usable response gets a gap and no kind."""
    route = home.route
    if home.gap in ("robots_disallowed", "crawl_delay") and (route.kind or route.has_return_address):
        # Sign-in and consent pages mostly forbid crawlers.
        return route.kind or "gate", route.kind or "gate"
    if home.gap:
        return None, home.gap
    final = home.final
    is_page = home.ok and log.is_html(final)
    gap = gap_by_status(final, None if is_page else log.parse(final, wall_in))
    if gap == "forbidden":
        kind = _landing(log, home, lambda: False).stand_in()
        return (kind, kind) if kind in ("challenge", "login", "gate", "parked", "placeholder") else ("refused", gap)
    if gap:
        return _KIND_OF_GAP.get(gap), gap
    kind = _landing(log, home, partial(_is_everywhere, log, final, control_path)).kind if home.ok else "no_homepage"
    if kind in _OWN_PAGES and is_page and (final.truncated or log.parse_markup(final, read_homepage).text.is_cut):
        return None, "truncated"
    if kind in _OWN_PAGES:
        return kind, None if route.stays_at_home else "other_site"
    kind = "challenge" if kind == "refused" else kind
    return kind, None if kind == SITE else kind


def _landing(log: ExchangeLog, home: Response, is_everywhere: Callable[[], bool]) -> Landing:
    final = home.final
    if not log.is_html(final):
        is_text = final.media_type.startswith("text/")
        shape = text_shape(final.html_text() if is_text else "")
        return Landing(home.route, shape.words, 0, False, False, lambda: shape, is_everywhere)
    page = log.parse_markup(final, read_homepage)
    return Landing(
        home.route,
        words=page.text.words,
        own_links=_own_links(page, final.url),
        is_noindex=says_noindex(final.headers, page.meta),
        is_transient="no-store" in final.headers.get("cache-control", "").lower() or "refresh" in page.meta,
        read_shape=partial(log.parse_markup, final, read_shape),
        is_everywhere=is_everywhere,
        may_ask_to_sign_in=page.has_password or kind_by_title([page.text.title]) == "login",
    )


def _own_links(page: Homepage, url: str) -> int:
    """Counts the links to the site's other pages, and stops at the highest number that any rule needs."""
    domain, here = registrable_domain(host_of(url)), {url.partition("?")[0], f"{origin_of(url)}/"}
    found = set()
    for href in page.hrefs[:_LINKS_TRIED]:
        if (target := normal_url(href, url)) and registrable_domain(host_of(target)) == domain:
            address, _, query = target.partition("?")
            # Some sites have every page at one path.
            is_page_by_query = query.startswith(("p=", "page", "id=", "cat=", "option="))
            if (address not in here or is_page_by_query) and not _NO_PAGE_OF_CONTENT.search(path_of(address)):
                found.add(target if is_page_by_query else address)
        if len(found) == FULL_NAVIGATION:
            break
    return len(found)


def _is_everywhere(log: ExchangeLog, page: Exchange, control_path: str) -> bool:
    (control,) = log.follow([Ask(origin_of(page.url) + control_path, "control")])
    return control.ok and read_alike(log, control.final, page)
