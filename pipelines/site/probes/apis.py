"""The API catalog, OpenAPI and the documentation, which point to one another."""

import re
from itertools import chain

from pipelines.formats.api_catalog import API_RELATIONS, CatalogLink, parse_api_catalog
from pipelines.formats.html import KEPT_TEXT, PageText, count_words, read_text
from pipelines.formats.openapi import OpenApi, parse_openapi
from pipelines.observations import OPENAPI_BODY_CAP, Ask, ask_for_page
from pipelines.site.probe import ENDPOINTS, Probe, document_facts
from pipelines.site.probes.llms_txt import named_in_llms
from pipelines.site.reading import Reading, Search, declared_endpoints, first_gap, own_first, search
from pipelines.site.responses import Response
from pipelines.site.site import Site, remembered
from pipelines.urls import path_of, registrable_domain
from warehouse.store.columns import INTEGER, TEXT, TEXTS, fact_group, records_of

MAX_DOCS_POINTERS = 3
MAX_DECLARED = 8
_DOCS_SECTIONS = "docs?|documentation|developers?|api-?docs|api-reference|reference"
_DOCS_SEGMENT = re.compile(rf"(?:^|/)(?:{_DOCS_SECTIONS})(?:\.html?)?(?:[/?#]|$)", re.IGNORECASE)
_DOCS_TEXT = re.compile(r"\b(?:docs|documentation|developers?|api reference)\b")
_OPENAPI_NAME = re.compile(r"(?:openapi|swagger)[\w.-]*\.(?:json|ya?ml)", re.IGNORECASE)
_SANDBOX_WORD = re.compile(r"sandbox|(?<![a-z])(?:staging|test|testing|uat)(?![a-z])", re.IGNORECASE)
_SANDBOX_PHRASE = re.compile(
    r"(?<![\w-])sandbox(?![\w-])|sandbox[\w-]{0,40}\.[a-z]|\b(?:test|testing|staging)\s(?:environment|mode|server)",
    re.IGNORECASE,
)


@remembered
def catalog(site: Site) -> Search[list[CatalogLink]]:
    linked = own_first(site, site.linked(lambda link: "api-catalog" in link.rels))
    return search(site, parse_api_catalog, CATALOG.asks(site), [Ask(url, "catalog") for url in linked[:1]])


def catalog_targets(site: Site, rel: str) -> list[str]:
    result = catalog(site)
    hrefs = [link.href for link in result.document or () if link.rel == rel]
    return site.resolve(hrefs, result.answer.final.url) if hrefs else []


def read_catalog(site: Site) -> Reading:
    result = catalog(site)
    if result.document is None:
        return result.reading()
    hrefs = [link.href for link in result.document if link.rel in API_RELATIONS]
    answers = [*openapi(site).tried, *_documentation(site)[0]]
    return result.reading(apis=len(hrefs), endpoints=declared_endpoints(hrefs, result.answer.final.url, answers))


@remembered
def openapi(site: Site) -> Search[OpenApi]:
    declared = [*site.linked(lambda link: "service-desc" in link.rels), *catalog_targets(site, "service-desc")]
    declared += named_in_llms(site, _OPENAPI_NAME)
    asks = [OPENAPI.ask(url) for url in own_first(site, declared)]
    nearest, *above = OPENAPI.rounds(site)
    rounds = [*asks[:2], *nearest], *above, OPENAPI.fallback_asks(site), asks[2:MAX_DECLARED]
    result = search(site, parse_openapi, *rounds)
    result.note_gap("request_cap" if len(asks) > MAX_DECLARED else None)
    return result.prefer(lambda document: len(document.missing))


def read_openapi(site: Site) -> Reading:
    result = openapi(site)
    if (document := result.document) is None:
        return result.reading()
    base = result.answer.final.url
    endpoints = [server.rstrip("/") + (document.plain_get or "/") for server in document.servers]
    plain = [endpoint for endpoint in endpoints if document.plain_get and "{" not in endpoint]
    own = [url for url in site.resolve(plain, base) if site.is_own(url)]
    called = site.answers(Ask(url, "endpoint", skip_stream=True) for url in own[:1])
    return result.reading(
        *called,
        missing=document.missing,
        operations=document.operations,
        described_operations=document.described_operations,
        endpoints=declared_endpoints(endpoints, base, called),
    )


def _declared_documentation(site: Site) -> tuple[list[str], list[str]]:
    """Returns the documentation links that the homepage declares, and those that the catalog declares."""
    return site.linked(lambda link: "service-doc" in link.rels), catalog_targets(site, "service-doc")


@remembered
def _documentation(site: Site) -> tuple[list[Response], list[str]]:
    """Returns the responses to the links that were requested, and the remaining links."""
    anchors = [url for url in site.anchors(_DOCS_SEGMENT) if _DOCS_SEGMENT.search(path_of(url).partition("?")[0])]
    anchors.sort(key=lambda url: (not site.is_own(url), url.rstrip("/").count("/")))
    linked, in_catalog = _declared_documentation(site)
    # Links on the homepage must not keep all of the catalog's pointers from being requested.
    from_page = list(dict.fromkeys([*linked, *anchors]))
    kept = MAX_DOCS_POINTERS - 1
    pointers = list(dict.fromkeys([*from_page[:kept], *in_catalog[:1], *from_page, *in_catalog]))
    answers = site.answers(ask_for_page(url, "docs") for url in pointers[:MAX_DOCS_POINTERS])
    for answer in filter(site.holds_document, answers):
        if answer.route.kind in ("login", "gate"):
            answer.gap = answer.route.kind
    return answers, pointers[MAX_DOCS_POINTERS:]


def _documentation_pages(site: Site) -> list[tuple[Response, PageText]]:
    pages = []
    for answer in filter(site.holds_document, _documentation(site)[0]):
        if site.log.is_html(answer.final):
            pages.append((answer, site.log.parse_markup(answer.final, read_text)))
        elif answer.final.media_type.startswith("text/"):
            text = answer.final.html_text()
            pages.append((answer, PageText("", text[:KEPT_TEXT], count_words(text), 0)))
    return pages


@remembered
def read_docs(site: Site) -> Reading:
    answers, unrequested = _documentation(site)
    pages = _documentation_pages(site)
    facts = {
        "pages": [{"url": answer.ask.url, "words": page.words, "chars": page.markup_chars} for answer, page in pages],
        "requested": len(answers),
        "unanswered": sum(answer.gap is not None for answer in answers),
        "unrequested": unrequested[:10],
        "unrequested_declared": len(set(unrequested) & set(chain(*_declared_documentation(site)))),
        "text_anchors": len(_DOCS_TEXT.findall("\n".join(site.homepage.anchor_texts))) if site.homepage else 0,
    }
    gap = first_gap(site.markup_gap, *(answer.gap for answer in answers), catalog(site).gap)
    return Reading(facts, [*(answer for answer, _ in pages), *answers, site.home], gap)


def _names_sandbox(reference: str) -> bool:
    """The registrable domain is left out, or every URL under .test would name a test environment."""
    authority = re.match(r"(?:https?:)?//([^/:?#]+)", reference.lower())
    domain = registrable_domain(authority[1]) if authority else ""
    return _SANDBOX_WORD.search(reference.lower().replace(domain, "", 1)) is not None


def read_sandbox(site: Site) -> Reading:
    described, listed, docs = openapi(site), catalog(site), read_docs(site)
    sources: list[Response] = []
    if (document := described.document) and any(map(_names_sandbox, (*document.servers, *document.server_notes))):
        sources.append(described.answer)
    if any(
        _names_sandbox(link.href[:500]) or _SANDBOX_PHRASE.search(link.title) for link in (listed.document or [])[:500]
    ):
        sources.append(listed.answer)
    sources += [answer for answer, page in _documentation_pages(site) if _SANDBOX_PHRASE.search(page.text)]
    evidence = sources or [*described.evidence[:1], *listed.evidence, *docs.evidence]
    return Reading(
        {"sources": [answer.ask.url for answer in sources]}, evidence, first_gap(described.gap, listed.gap, docs.gap)
    )


OPENAPI = Probe(
    document_facts(
        "openapi",
        "an OpenAPI or Swagger document",
        missing=(TEXTS, "Which of info.title, info.version and an operation it lacks."),
        operations=(INTEGER, "Operations under paths."),
        described_operations=(INTEGER, "Those with an operationId and a summary or description."),
        endpoints=ENDPOINTS,
    ),
    read_openapi,
    paths=("/openapi.json", "/openapi.yaml"),
    fallbacks=("/swagger.json", "/.well-known/openapi.json", "/api/openapi.json", "/v3/api-docs"),
    body_cap=OPENAPI_BODY_CAP,
)


CATALOG = Probe(
    document_facts("catalog", "an RFC 9727 linkset", apis=(INTEGER, "Links that name an API."), endpoints=ENDPOINTS),
    read_catalog,
    paths=("/.well-known/api-catalog",),
)


DOCS = Probe(
    fact_group(
        "docs",
        "the documentation",
        pages=(records_of(url=TEXT, words=INTEGER, chars=INTEGER), "Requested pointers that gave a page."),
        requested=(INTEGER, "Pointers requested."),
        unanswered=(INTEGER, "Those without a usable answer."),
        unrequested=(TEXTS, "Pointers that were not requested."),
        unrequested_declared=(INTEGER, "Those that the site declares with service-doc."),
        text_anchors=(INTEGER, "Homepage links whose text alone names documentation."),
    ),
    read_docs,
)


SANDBOX = Probe(
    fact_group(
        "sandbox", "the API's descriptions", sources=(TEXTS, "Which of them name a sandbox or test environment.")
    ),
    read_sandbox,
)
