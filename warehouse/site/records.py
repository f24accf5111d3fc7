"""What a site's record has beyond every record's fields."""

import re

from warehouse.kind import Row
from warehouse.rubric.model import Rubric
from warehouse.site.target_ids import after_origin, section_and_production

_IN_A_SECTION = re.compile(
    r"(?<![\w/.])/(?=(?:llms|llms-full)\.txt|(?:index|index\.html|agents|AGENTS|auth)\.md|sitemap\.xml|openapi\.json)"
    r"|(?<=fetch |Allow )/(?=[ .:])"
)
SECTION_REMEDIES = {
    "no_homepage": "A section needs a page at its own address. Check the path, or scan the folder above it.",
    "javascript_only": "If the page only forwards to another folder, scan that. Otherwise put its text in its HTML.",
}
_PREVIEW_REMEDIES = {"no_homepage": "If the site is built for a path, such as /docs/, end the preview's address in it."}


def site_fields(rubric: Rubric, scored: Row, facts: Row) -> Row:
    level = rubric.levels.get(scored["level"])
    section, production = section_and_production(facts["target_id"])
    return {
        "section": section,
        "previewOf": production,
        "landingUrl": facts["home_url"],
        "finalOrigin": facts["final_origin"],
        "homeKind": facts["home_kind"],
        "scoreMax": scored["score_max"],
        "level": scored["level"],
        "levelName": level.name if level else None,
        "profile": scored["profile"],
        "profileBasis": scored["profile_basis"],
        "profileSignals": [
            {"id": name, "profile": signal.profile, "weight": signal.weight}
            for name, signal in rubric.signals.items()
            if scored[f"signal:{name}"]
        ],
        "commercialSignal": scored["commercial"],
    } | _why_unscored(scored, section, production)


def _why_unscored(scored: Row, section: str | None, production: str | None) -> Row:
    """Rewords why there is no score, since a rubric's sentences are about a whole site in production."""
    remedies = SECTION_REMEDIES if section else _PREVIEW_REMEDIES if production else {}
    fields = {"blockedRemedy": remedies[reason]} if (reason := scored["blocked_reason"]) in remedies else {}
    if section and (note := scored["blocked_note"]):
        fields["blockedNote"] = note.replace("homepage", f"page {section}")
    return fields


def reword_for_section(checks: list[Row], section: str) -> None:
    """Rewords a rubric's sentences for a section, since they name the files at the root of a site."""
    for check in checks:
        for field in ("fix", "detail") if check["reason"] == "absent" or check["id"] == "agent-access" else ("fix",):
            check[field] = check[field] and _IN_A_SECTION.sub(lambda _: section, check[field])


def site_subject(record: Row) -> str:
    """A section always starts with a slash, so that a forged record cannot pass part of the host off as a section."""
    section = record.get("section") and f"/{str(record['section']).removeprefix('/')}"
    return str(record["host"]).strip().lower() + after_origin(section or None, record.get("previewOf"))


def dns_line(answer: Row) -> str:
    records = "; ".join(f"{record['type']} {record['value']}" for record in answer["records"])
    return f"DNS {answer['type']} {answer['name']} -> {answer['rcode']} {records}".rstrip()
