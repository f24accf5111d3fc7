"""Facts of sitemaps and DNS agent records."""

import re
from collections import Counter
from dataclasses import dataclass, field

from pipelines.formats.agent_records import judge_record
from pipelines.formats.robots import Robots
from pipelines.formats.sitemap import Sitemap, parse_sitemap
from pipelines.observations import Ask
from pipelines.site.access import robots_file
from pipelines.site.plan import fallbacks, fixed
from pipelines.site.reading import Reading, Search
from pipelines.site.responses import Response
from pipelines.site.site import Site, remembered
from pipelines.urls import is_address, is_localhost, normal_url, path_of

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


def _choose(urls: list[str]) -> list[str]:
    """A product and an article sitemap first: on shop platforms the first child often holds neither."""
    telling = [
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
    chosen = [*_choose(declared), *(ask.url for ask in fixed(site, "sitemap"))]
    older_paths = [ask.url for ask in fallbacks(site, "sitemap")]
    while chosen:
        children = _read_files(site, result, {url: waiting.get(url, []) for url in chosen})
        # Once a file lists URLs, only an index's children add to what is known.
        waiting = children if result.search.found else children | waiting | {url: [] for url in older_paths}
        waiting = {url: route for url, route in waiting.items() if url not in result.routes}
        chosen = _choose(list(waiting))[: MAX_SITEMAP_FILES - len(result.routes)]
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
        sitemap = site.log.parse(answer.final, parse_sitemap)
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
            sitemap = site.log.parse(answer.final, parse_sitemap)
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


def agent_questions(host: str) -> list[tuple[str, str]]:
    if is_address(host) or is_localhost(host):
        return []
    domains = dict.fromkeys([host, host.removeprefix("www.") if host.count(".") > 1 else host])
    questions = (("_agent", "TXT"), ("_index._agents", "SVCB"), ("_index._agents", "TXT"))
    return [(f"{label}.{domain}", record_type) for domain in domains for label, record_type in questions]


def read_dns(site: Site) -> Reading:
    questions = agent_questions(site.target.host)
    if not questions:
        return Reading({"is_address": True})
    if site.home_kind == "parked":
        return Reading({"is_address": False}, gap="parked")
    asked = [answer for answer in site.dns_answers if (answer.name, answer.type) in questions]
    answered = [answer for answer in asked if answer.rcode in ("NOERROR", "NXDOMAIN")]
    facts = {"is_address": False, "questions": [f"{name} {record_type}" for name, record_type in questions]}
    if not answered:
        unasked = "not_collected" if site.is_open else "site_refused"
        return Reading(
            facts, gap=unasked if not asked else "resolver_off" if asked[0].rcode == "OFF" else "dns_failure"
        )
    records = {(answer.name, answer.type, *record) for answer in answered for record in answer.records}
    verdicts = [judge_record(name, kind, value) for name, wanted, kind, value in records if kind == wanted]
    counts = {"valid_records": verdicts.count(True), "defective_records": verdicts.count(False)}
    return Reading(facts | counts | {"other_type_records": len(records) - len(verdicts)})
