"""Facts of the site's machine-readable text: llms.txt, Markdown, feeds and search descriptions."""

import re
from collections.abc import Callable
from itertools import islice

from pipelines.formats.feeds import FEED_TYPES, has_search_template, parse_feed
from pipelines.formats.html import UNSPACED_RUN
from pipelines.formats.markdown import OUTLINE_BYTES, LlmsTxt, Outline, parse_headed, parse_llms_txt, parse_outline
from pipelines.formats.vendors import llms_host, llms_marker
from pipelines.observations import Ask, ask_for_page
from pipelines.site.plan import FIXED_PATHS, fallbacks, fixed, is_always_asked
from pipelines.site.reading import Reading, Search, first_gap, search, search_linked
from pipelines.site.responses import Response
from pipelines.site.site import Site, remembered
from pipelines.urls import normal_url, origin_of, path_of

MAX_LLMS_LINKS = 5
_LLMS_NAME = re.compile(r"llms(?!-full)[\w.-]*(?:[?#]|$)|\.(?:txt|md)(?:[?#]|$)", re.IGNORECASE)


@remembered
def llms_txt(site: Site) -> Search[LlmsTxt]:
    declared = site.linked(lambda link: "describedby" in link.rels and bool(_LLMS_NAME.search(link.href)))
    return search(site, parse_llms_txt, fixed(site, "llms"), [Ask(url, "llms") for url in declared[:2]])


def _llms_links(site: Site) -> tuple[list[str], str]:
    """The links of llms.txt, and the URL that they are relative to."""
    result = llms_txt(site)
    if (document := result.document) is None:
        return [], ""
    base = result.answer.final.url
    if not document.base_url or (declared := normal_url(f"{document.base_url.rstrip('/')}/", base)) is None:
        return site.resolve(document.links, base), base
    # Under a base of /docs, authors write the page /docs/a as a, as /a and as /docs/a.
    below = (link if link.startswith(("//", path_of(declared))) else link.removeprefix("/") for link in document.links)
    return site.resolve(below, declared), declared


def named_in_llms(site: Site, file_name: re.Pattern[str]) -> list[str]:
    return [url for url in _llms_links(site)[0] if file_name.fullmatch(url.partition("?")[0].rpartition("/")[2])]


def read_llms(site: Site) -> Reading:
    result = llms_txt(site)
    if (document := result.document) is None:
        return result.reading()
    links, base = _llms_links(site)
    own = [url for url in links if site.is_own(url) or origin_of(url) == origin_of(base)]
    free = [url for url in own if is_always_asked(site, url)]
    # A file whose links all lead elsewhere is judged by those.
    wanted = (url for url in own if url not in free and site.allows(url)) if own else iter(links)
    answers = site.answers(ask_for_page(url, "llms_link") for url in (*free, *islice(wanted, MAX_LLMS_LINKS)))
    # Another site's refusal or error is no fault of this one.
    answered = [
        answer
        for answer in answers
        if answer.gap is None or (own and answer.gap in ("forbidden", "server_error") and answer.status != 503)
    ]
    broken = [answer for answer in answered if not site.holds_document(answer)]
    file = result.answer.final
    return result.reading(
        *broken,
        *answers,
        generator=site.log.parse(file, llms_marker) or llms_host(file.headers) or f"skeleton:{document.skeleton}",
        h1_first=document.h1_first,
        has_summary=document.has_summary,
        links=len(document.links),
        links_sampled=len(answers),
        broken_links=[f"{path_of(a.ask.url)} ({'the catch-all page' if a.ok else a.status})" for a in broken],
        unanswered_links=len(answers) - len(answered),
    )


def headed_markdown(probe: str) -> Callable[[Site], Reading]:
    file_name = re.compile(re.escape(FIXED_PATHS[probe][0].removeprefix("/")))

    def read(site: Site) -> Reading:
        result = search(site, parse_headed, fixed(site, probe))
        if not result.found and (named := named_in_llms(site, file_name)):
            elsewhere = search(site, parse_headed, [Ask(named[0], probe)])
            result = Search(elsewhere.found, result.tried + elsewhere.tried, first_gap(result.gap, elsewhere.gap))
        texts = (each.final for each in result.tried if site.holds_document(each))
        if any(each.body_bytes > OUTLINE_BYTES and site.log.parse(each, parse_outline) for each in texts):
            # Its first heading may lie past what is parsed.
            result.note_gap("truncated")
        return result.reading(headings=len(result.document.headings) if result.document else None)

    return read


def _is_markdown(outline: Outline, media_type: str) -> bool:
    """Any text is valid Markdown, so plain prose counts only under the label."""
    return outline.has_markup or "markdown" in media_type


def read_twin(site: Site) -> Reading:
    declared = site.linked(lambda link: "markdown-alternate" in link.rels)
    result = search_linked(site, parse_outline, declared, "twin", *fixed(site, "twin"))
    result.found = _only_markdown(result)
    if not result.found and site.home.ok and site.home.final.url in declared:
        # A link to the homepage itself says that its twin is to be had by negotiation.
        result.found = _negotiated(site).found
    if result.found:
        return result.reading()
    other = search(site, parse_outline, fallbacks(site, "twin"))
    result.found = _only_markdown(other)
    result.tried += other.tried
    was_asked = other.gap != "not_collected"
    result.note_gap(other.gap if was_asked else None)
    return result.reading(html_md_asked=was_asked)


def _only_markdown(result: Search[Outline]) -> list[tuple[Outline, Response]]:
    return [pair for pair in result.found if _is_markdown(pair[0], pair[1].final.media_type)]


@remembered
def _negotiated(site: Site) -> Search[Outline]:
    (answer,) = site.answers([site.negotiation_ask])
    result = Search[Outline](tried=[answer], first_gap=first_gap(answer.gap, site.home.gap))
    if not answer.ok or not site.home.ok or answer.final.body_sha256 == site.home.final.body_sha256:
        return result
    outline = site.log.parse(answer.final, parse_outline)
    if (
        outline is None
        or not _is_markdown(outline, answer.final.media_type)
        or "markdown" in site.home.final.media_type
    ):
        return result
    # One Markdown body for every path is a catch-all, unless the homepage is the catch-all in HTML too.
    if not (site.control.ok and site.is_same_page(site.control, site.home)):
        (control,) = site.answers([site.negotiation_ask._replace(url=site.control.ask.url, probe="control")])
        if control.ok and site.is_same_page(answer, control):
            return result
    result.found.append((outline, answer))
    return result


def _vocabulary(text: str) -> set[str]:
    text = re.sub(r"\]\([^()\s]*+\)", " ", text.casefold())
    pairs = {run[n : n + 2] for run in UNSPACED_RUN.findall(text) for n in range(len(run) - 1)}
    words = set(re.findall(r"[^\W_]+", UNSPACED_RUN.sub(" ", text)))
    # Short words are on every page.
    return pairs | ({word for word in words if len(word) > 3} or words)


def read_negotiation(site: Site) -> Reading:
    result = _negotiated(site)
    if (outline := result.document) is None:
        return result.reading()
    page = site.homepage
    html = (
        f"{page.text.title} {page.meta.get('description', '')} {page.text.text}"
        if page
        else site.home.final.html_text()
    )
    on_page = _vocabulary(html) | set(re.findall(r"\b\w{1,3}\b", html[:2000].casefold()))
    samples = [words for words in map(_vocabulary, (outline.text, *outline.headings[:1])) if words]
    # Where negotiation redirects, it is the redirect that varies.
    vary = ",".join(hop.headers.get("vary", "") for hop in result.answer.hops)
    return result.reading(
        site.home,
        varies=not {"accept", "*"}.isdisjoint(name.strip().lower() for name in vary.split(",")),
        overlap=max((len(words & on_page) / len(words) for words in samples), default=0.0),
    )


def linked_feeds(site: Site) -> list[str]:
    return site.linked(lambda link: "alternate" in link.rels and link.type in FEED_TYPES)


def read_feed(site: Site) -> Reading:
    result = search_linked(site, parse_feed, linked_feeds(site), "feed").prefer(lambda feed: not feed.entries)
    return result.reading(entries=result.document.entries if result.document else None)


def read_opensearch(site: Site) -> Reading:
    declared = site.linked(lambda link: "search" in link.rels and "opensearchdescription" in link.type)
    return search_linked(site, has_search_template, declared[:1], "opensearch").reading()
