"""robots.txt."""

from typing import Any

from pipelines.formats.robots import Robots
from pipelines.formats.robots_access import access_by_agent
from pipelines.formats.shapes import is_json, looks_like_html, without_bom
from pipelines.formats.vendors import robots_manager
from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import MAX_FACT_ITEMS, Reading, Search
from pipelines.site.site import Site, remembered
from warehouse.site.crawlers import crawler_list
from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS


def _is_text(body: bytes) -> bool:
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        return True
    return not (is_json(body) or without_bom(body[:1024]).lstrip().startswith(b"<") or b"\0" in body[:1024])


@remembered
def robots_file(site: Site) -> Search[Robots]:
    """The crawler obeys whatever lines it finds. Only a real robots file earns credit."""
    answer, robots = site.robots_at(site.origin, may_ask=False)
    if site.is_open or site.home_kind == "parked":
        (answer,) = site.answers([answer.ask])
    result = Search[Robots](tried=[answer], first_gap=answer.gap)
    # A stray comment or a PHP warning above real groups does not make the file a page.
    has_groups = answer.ok and robots.groups and not site.log.parse(answer.final, looks_like_html)
    if site.holds_document(answer) and (has_groups or site.log.parse(answer.final, _is_text)):
        result.found.append((robots, answer))
    return result


def read_robots(site: Site) -> Reading:
    result = robots_file(site)
    if result.gap:
        return result.reading()
    _, robots = site.robots_at(site.origin, may_ask=False)
    # Crawlers obey these rules even where the file around them is a page.
    tokens = {"agents": robots.agents, "root_denied": robots.denied_root(site.section)}
    tokens |= access._asdict() if (access := access_by_agent(robots)) else {}
    rules: dict[str, Any] = {name: _crawlers_first(each) for name, each in tokens.items()}
    if not result.found:
        return result.reading(**rules)
    groups = sum(bool(group.agents) for group in robots.groups)
    return result.reading(
        final_url=result.answer.final.url,
        is_utf16=robots.is_utf16,
        groups=groups,
        sitemaps=len(robots.values("sitemap")),
        managed_by=site.log.parse(result.answer.final, robots_manager),
        **rules,
    )


def _crawlers_first(tokens: list[str]) -> list[str]:
    """Puts the known crawlers first, since a fact keeps only the start of a very long list."""
    if len(tokens) <= MAX_FACT_ITEMS:
        return tokens
    wanted = {"*", *(crawler.token.lower() for crawler in crawler_list().crawlers)}
    return sorted(tokens, key=lambda token: token not in wanted)


ROBOTS = Probe(
    document_facts(
        "robots",
        "robots.txt",
        final_url=(TEXT, "Where it was found, after any redirects. NULL before extractor version 2."),
        is_utf16=(FLAG, "It is UTF-16, which RFC 9309 does not allow."),
        groups=(INTEGER, "Groups."),
        sitemaps=(INTEGER, "Sitemap lines."),
        agents=(TEXTS, "Product tokens that have a group, in lower case, * included."),
        root_denied=(TEXTS, "Those whose group forbids /, or the path of a section."),
        blocked=(
            TEXTS,
            "Those that may fetch nothing but the homepage and robots.txt. NULL before extractor version 2, and for a "
            "file with too many wildcard rules to work out.",
        ),
        restricted=(TEXTS, "The others whose own group forbids a path that the * group allows."),
        managed_by=(TEXT, "The CDN, platform or plugin whose comment shows that it wrote the file, or a part of it."),
    ),
    read_robots,
)
