"""The Agent Skills index, and a sample of its artifacts."""

from pipelines.formats.agent_cards import parse_skills_index
from pipelines.observations import Ask
from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import Reading, first_gap, own_first, search
from pipelines.site.site import Site
from pipelines.urls import path_of
from warehouse.store.columns import INTEGER, TEXTS

MAX_ARTIFACTS = 3


def read_skills(site: Site) -> Reading:
    linked = [Ask(url, "skills") for url in own_first(site, site.linked(lambda link: "agent-skills" in link.rels))[:1]]
    result = search(site, parse_skills_index, SKILLS.asks(site), [*linked, *SKILLS.fallback_asks(site)])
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


SKILLS = Probe(
    document_facts(
        "skills",
        "an Agent Skills index",
        entries=(INTEGER, "Named skills."),
        defects=(TEXTS, "How it departs from version 0.2."),
        matched=(INTEGER, "Sampled artifacts that match their digest."),
        mismatched=(TEXTS, "Sampled artifacts that do not."),
        missing=(TEXTS, "Sampled artifacts that are absent."),
        unanswered=(INTEGER, "Sampled artifacts that could not be read whole."),
    ),
    read_skills,
    paths=("/.well-known/agent-skills/index.json",),
    fallbacks=("/.well-known/skills/index.json",),
)
