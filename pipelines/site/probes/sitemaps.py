"""Sitemaps."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pipelines.formats.robots import Robots
from pipelines.formats.sitemap import Sitemap, parse_sitemap
from pipelines.observations import Ask
from pipelines.site.probe import Probe, document_facts
from pipelines.site.probes.robots import robots_file
from pipelines.site.reading import Reading, Search
from pipelines.site.responses import Response
from pipelines.site.sections import WHOLE_SITE, is_under
from pipelines.site.site import Site, remembered
from pipelines.urls import normal_url, path_of
from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS

MAX_SITEMAP_FILES = 9
_FILES_PER_ROUND = 3
_PRODUCT_SITEMAP = re.compile(r"(?<![a-z])products?(?:/|(?![a-z]|[_-](?:cat|tag|brand))[^/]*$)", re.IGNORECASE)
_ARTICLE_SITEMAP = re.compile(r"news|post|article|blog", re.IGNORECASE)


@dataclass
class Sitemaps:
    search: Search[Sitemap] = field(default_factory=Search)
    """Found are the files that list a URL."""
    routes: dict[str, list[Response]] = field(default_factory=dict)
    """For each file, by the URL asked, the indexes that led to it and then itself."""


def is_product_sitemap(url: str) -> bool:
    return _PRODUCT_SITEMAP.search(path_of(url)) is not None


@remembered
def _parser(site: Site) -> Callable[[bytes], Sitemap]:
    """For a section, only the entries under its path count."""
    if site.section == WHOLE_SITE:
        return parse_sitemap
    return partial(parse_sitemap, is_wanted=partial(is_under, section=site.section))


def _choose(site: Site, urls: list[str]) -> list[str]:
    """Chooses a product and an article sitemap first, since on shop platforms the first child often holds neither."""
    name = site.section.split("/")[1]
    telling = [
        *(url for url in urls if name and name in path_of(url)),
        next(filter(is_product_sitemap, urls), ""),
        next((u for u in urls if _ARTICLE_SITEMAP.search(path_of(u))), ""),
    ]
    return [url for url in dict.fromkeys([*telling, *urls]) if url][:_FILES_PER_ROUND]


@remembered
def sitemaps(site: Site) -> Sitemaps:
    robots = robots_file(site)
    declared = site.resolve((robots.document or Robots()).values("sitemap"), f"{site.origin}/robots.txt")
    declared += site.linked(lambda link: "sitemap" in link.rels)
    result = Sitemaps()
    waiting: dict[str, list[Response]] = {url: [] for url in declared}
    *in_section, at_origin = (ask.url for (ask,) in SITEMAP.rounds(site))
    chosen = [*in_section, *_choose(site, declared), at_origin]
    older_paths = [folder + path for folder in (site.folders[0], site.origin) for path in SITEMAP.fallbacks]
    while chosen:
        children = _read_files(site, result, {url: waiting.get(url, []) for url in chosen})
        # Once a file lists URLs, only an index's children add to what is known.
        waiting = children if result.search.found else children | waiting | {url: [] for url in older_paths}
        waiting = {url: route for url, route in waiting.items() if url not in result.routes}
        chosen = _choose(site, list(waiting))[: MAX_SITEMAP_FILES - len(result.routes)]
    result.search.note_gap(robots.gap or ("request_cap" if waiting else None))
    return result


def _read_files(site: Site, result: Sitemaps, routes: dict[str, list[Response]]) -> dict[str, list[Response]]:
    """Adds the files to the result, and returns the children that they name, each with its route."""
    children: dict[str, list[Response]] = {}
    for answer in site.answers(Ask(url, "sitemap") for url in routes):
        is_repeat = answer.ok and any(each.ok and each.final is answer.final for each in result.search.tried)
        route = result.routes[answer.ask.url] = [*routes[answer.ask.url], answer]
        result.search.tried.append(answer)
        result.search.note_gap(answer.gap)
        if not answer.ok or is_repeat:
            continue
        sitemap = site.log.parse(answer.final, _parser(site))
        if not (sitemap.urls or sitemap.children):
            cut = sitemap.cut or (answer.final.truncated and not site.log.is_html(answer.final))
            result.search.note_gap("truncated" if cut and not site.is_catch_all(answer) else None)
        elif not site.is_catch_all(answer):
            result.search.found += [(sitemap, answer)] if sitemap.urls else []
            # An index can name thousands of files, and only the first are resolved.
            named = [*filter(_PRODUCT_SITEMAP.search, sitemap.children)][:20] + sitemap.children
            children |= dict.fromkeys(site.resolve(named, answer.final.url), route)
    return children


def read_sitemap(site: Site) -> Reading:
    result = sitemaps(site)
    found = result.search.found
    if not found:
        return result.search.reading()

    def defects(leaf: Response) -> list[str]:
        listed = []
        for answer in result.routes[leaf.ask.url]:
            sitemap = site.log.parse(answer.final, _parser(site))
            # A file that the size cap cut is not at fault for ending early.
            malformed = sitemap.malformed and not (sitemap.cut or answer.final.truncated)
            listed += sitemap.defects or (["not well-formed"] if malformed else [])
        return sorted(set(listed))

    sitemap, answer = min(found, key=lambda pair: len(defects(pair[1])))
    distinct = {each.final.body_sha256: document for document, each in found}.values()
    origins = sum((each.origins for each in distinct), Counter[str]())
    own = sum(
        count for origin, count in origins.most_common(200) if not origin or normal_url(origin) == f"{site.origin}/"
    )
    return Search([(sitemap, answer)]).reading(
        *(each for each in result.search.tried if each.ok and each is not answer),
        form=sitemap.form,
        gzipped=sitemap.gzipped,
        defects=defects(answer),
        urls=origins.total(),
        dated_urls=sum(each.dated_urls for each in distinct),
        foreign_urls=origins.total() - own,
        has_news=any(each.has_news for each in distinct),
    )


SITEMAP = Probe(
    document_facts(
        "sitemap",
        "a sitemap that lists a URL",
        form=(TEXT, "xml, text or feed."),
        gzipped=(FLAG, "The file is gzip."),
        defects=(TEXTS, "What a strict reader would refuse it for."),
        urls=(INTEGER, "Entries read, over all files."),
        dated_urls=(INTEGER, "Those with a valid lastmod."),
        foreign_urls=(INTEGER, "Those on another origin."),
        has_news=(FLAG, "A file uses the news extension."),
    ),
    read_sitemap,
    paths=("/sitemap.xml",),
    fallbacks=("/sitemap_index.xml", "/wp-sitemap.xml"),
)
