"""Facts of what a site offers to agents: A2A cards, skills and AI catalogs."""

from pipelines.formats.agent_cards import (
    A2aCard,
    AiCatalog,
    parse_a2a_card,
    parse_ai_catalog,
    parse_skills_index,
)
from pipelines.formats.robots import Robots
from pipelines.observations import Ask
from pipelines.site.access import robots_file
from pipelines.site.plan import fallbacks, fixed
from pipelines.site.reading import Reading, Search, first_gap, own_first, search
from pipelines.site.site import Site, remembered
from pipelines.urls import path_of

MAX_ARTIFACTS = 3


@remembered
def ai_catalog(site: Site) -> Search[AiCatalog]:
    declared = site.linked(lambda link: "ard" in link.rels or "ai-catalog" in link.rels)
    declared += site.resolve((robots_file(site).document or Robots()).values("agentmap"), f"{site.origin}/")
    asks = [*fixed(site, "ard"), *(Ask(url, "ard") for url in own_first(site, declared)[:1])]
    return search(site, parse_ai_catalog, asks).prefer(lambda catalog: not catalog.entries)


def read_ard(site: Site) -> Reading:
    result = ai_catalog(site)
    return result.reading(entries=result.document.entries if result.document else None)


def read_skills(site: Site) -> Reading:
    linked = [Ask(url, "skills") for url in own_first(site, site.linked(lambda link: "agent-skills" in link.rels))[:1]]
    result = search(site, parse_skills_index, fixed(site, "skills"), [*linked, *fallbacks(site, "skills")])
    if (index := result.document) is None:
        return result.reading()
    base = result.answer.final.url
    digests = {
        url: skill.sha256 for skill in index.skills[:200] if skill.url for url in site.resolve([skill.url], base)
    }
    answers = site.answers(Ask(url, "skill") for url in own_first(site, digests)[:MAX_ARTIFACTS])
    present = [answer for answer in answers if site.holds_document(answer)]
    whole = [answer for answer in present if not answer.final.truncated]
    checked = [answer for answer in whole if digests[answer.ask.url]]
    mismatched = [answer for answer in checked if answer.final.body_sha256 != digests[answer.ask.url]]
    missing = [answer for answer in answers if answer.gap is None and answer not in present]
    gaps = [answer.gap for answer in answers if answer.gap] + ["truncated"] * (len(present) - len(whole))
    reading = result.reading(
        *mismatched,
        *answers,
        entries=len(index.skills),
        defects=index.defects,
        matched=len(checked) - len(mismatched),
        mismatched=[path_of(answer.ask.url) for answer in mismatched],
        missing=[path_of(answer.ask.url) for answer in missing],
        unanswered=len(gaps),
    )
    reading.gap = None if mismatched else first_gap(*gaps)
    return reading


@remembered
def a2a_card(site: Site) -> Search[A2aCard]:
    return search(site, parse_a2a_card, fixed(site, "a2a")).prefer(lambda card: len(card.defects))


def read_a2a(site: Site) -> Reading:
    result = a2a_card(site)
    return result.reading(version=card.version, defects=card.defects) if (card := result.document) else result.reading()
