"""llms.txt, and the Markdown files that it may name."""

import re
from itertools import islice

from pipelines.formats.markdown import OUTLINE_BYTES, LlmsTxt, parse_headed, parse_llms_txt, parse_outline
from pipelines.formats.vendors import llms_host, llms_marker
from pipelines.observations import Ask, ask_for_page
from pipelines.site.plan import is_always_asked
from pipelines.site.preview import in_production
from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import Reading, Search, first_gap, search
from pipelines.site.site import Site, remembered
from pipelines.urls import normal_url, origin_of, path_of
from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS

MAX_LLMS_LINKS = 5
_LLMS_NAME = re.compile(r"llms(?!-full)[\w.-]*(?:[?#]|$)|\.(?:txt|md)(?:[?#]|$)", re.IGNORECASE)


@remembered
def llms_txt(site: Site) -> Search[LlmsTxt]:
    declared = site.linked(lambda link: "describedby" in link.rels and bool(_LLMS_NAME.search(link.href)))
    nearest, *above = LLMS.rounds(site)
    return search(site, parse_llms_txt, nearest, [Ask(url, "llms") for url in declared[:2]], *above)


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
    own = [
        url for url in in_production(site.log.preview, links) if site.is_own(url) or origin_of(url) == origin_of(base)
    ]
    free = [url for url in own if is_always_asked(site, url)]
    # A file whose links all lead elsewhere is judged by those.
    wanted = (url for url in own if url not in free and site.allows(url)) if own else iter(links)
    answers = site.answers(ask_for_page(url, "llms_link") for url in (*free, *islice(wanted, MAX_LLMS_LINKS)))
    # A refusal or error from another site does not count against this one.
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


def _markdown_file(name: str, *paths: str) -> Probe:
    file_name = paths[0].removeprefix("/")

    def read(site: Site) -> Reading:
        result = search(site, parse_headed, *probe.rounds(site))
        if not result.found and (named := named_in_llms(site, re.compile(re.escape(file_name)))):
            elsewhere = search(site, parse_headed, [probe.ask(named[0])])
            result = Search(elsewhere.found, result.tried + elsewhere.tried, first_gap(result.gap, elsewhere.gap))
        texts = (each.final for each in result.tried if site.holds_document(each))
        if any(each.body_bytes > OUTLINE_BYTES and site.log.parse(each, parse_outline) for each in texts):
            # Its first heading may lie past what is parsed.
            result.note_gap("truncated")
        return result.reading(headings=len(result.document.headings) if result.document else None)

    facts = document_facts(name, f"a Markdown {file_name}", headings=(INTEGER, "Headings in its first 32 KiB."))
    probe = Probe(facts, read, paths)
    return probe


LLMS = Probe(
    document_facts(
        "llms",
        "an llms.txt with an H1",
        generator=(TEXT, "The generator that its marker names, or else skeleton: and a hash of its outline."),
        h1_first=(FLAG, "Its first block is the H1."),
        has_summary=(FLAG, "A blockquote follows the H1 before any lower heading."),
        links=(INTEGER, "Markdown links in its first 128 KiB."),
        links_sampled=(INTEGER, "Links judged."),
        broken_links=(TEXTS, "Sampled links that did not answer 2xx, each with its status."),
        unanswered_links=(INTEGER, "Sampled links without a usable answer."),
    ),
    read_llms,
    paths=("/llms.txt",),
)
LLMS_FULL = _markdown_file("llms_full", "/llms-full.txt")
AGENTS_MD = _markdown_file("agents_md", "/agents.md", "/AGENTS.md")
AUTH_MD = _markdown_file("auth_md", "/auth.md")
