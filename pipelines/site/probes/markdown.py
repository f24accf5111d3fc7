"""The homepage as Markdown, at its own address or by negotiation."""

import re

from pipelines.formats.html import UNSPACED_RUN
from pipelines.formats.markdown import Outline, parse_outline
from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import Reading, Search, first_gap, search, search_linked
from pipelines.site.responses import Response
from pipelines.site.sections import WHOLE_SITE
from pipelines.site.site import Site, remembered
from warehouse.store.columns import FLAG, NUMBER


def _is_markdown(outline: Outline, media_type: str) -> bool:
    """Any text is valid Markdown, so plain prose counts only if its Content-Type says Markdown."""
    return outline.has_markup or "markdown" in media_type


def read_twin(site: Site) -> Reading:
    declared = site.linked(lambda link: "markdown-alternate" in link.rels)
    result = search_linked(site, parse_outline, declared, "twin", *TWIN.rounds(site)[0])
    result.found = _only_markdown(result)
    if not result.found and site.home.ok and site.home.final.url in declared:
        # A link to the homepage itself means that the Markdown version is served by content negotiation.
        result.found = _negotiated(site).found
    if result.found:
        return result.reading()
    other = search(site, parse_outline, map(TWIN.ask, _further_twins(site)))
    result.found = _only_markdown(other)
    result.tried += other.tried
    was_asked = other.gap != "not_collected"
    result.note_gap(other.gap if was_asked else None)
    return result.reading(html_md_asked=was_asked)


def _further_twins(site: Site) -> list[str]:
    """The landing page of a section also has a name, to which .md can be added."""
    urls = [site.folders[0] + path for path in TWIN.fallbacks]
    if site.section != WHOLE_SITE and site.home.ok:
        urls.append(f"{site.home.final.url.partition('?')[0].rstrip('/')}.md")
    return urls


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


TWIN = Probe(
    document_facts(
        "twin",
        "a Markdown twin of the homepage",
        html_md_asked=(FLAG, "/index.html.md was asked for. NULL if a twin was found before."),
    ),
    read_twin,
    paths=("/index.md",),
    fallbacks=("/index.html.md",),
)


NEGOTIATION = Probe(
    document_facts(
        "negotiation",
        "Markdown negotiated for the homepage",
        varies=(FLAG, "Vary names Accept."),
        overlap=(NUMBER, "Share of its words, or of its first heading's if that is more, found on the homepage."),
    ),
    read_negotiation,
)
