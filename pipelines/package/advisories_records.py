"""An OSV record, cut down to the members that a score depends on, and its severity."""

from typing import Any

from cvss import CVSS2, CVSS3, CVSS4
from cvss.exceptions import CVSSError

from pipelines.formats.shapes import Json, items, mapping, mappings, text
from pipelines.package.advisories_names import known_ecosystem

SEVERITIES = ("low", "medium", "high", "critical")
_CALCULATORS = {"CVSS_V4": CVSS4, "CVSS_V3": CVSS3, "CVSS_V2": CVSS2}
_WORDS = {"none": "low", "negligible": "low", "moderate": "medium", "important": "high"} | {s: s for s in SEVERITIES}
_EVENTS = ("introduced", "fixed", "last_affected", "limit")
_SUMMARY_CHARS = 300


def is_malware(advisory_id: str) -> bool:
    return advisory_id.startswith("MAL-")


def trimmed(record: Json) -> Json:
    """Returns a record in which every member is present and of the right type. A withdrawn record affects nothing."""
    withdrawn = text(record.get("withdrawn")) not in ("", "null", "~")
    blocks = [] if withdrawn else map(_block, mappings(record.get("affected")))
    return {
        "id": text(record.get("id")),
        "modified": text(record.get("modified")),
        "aliases": _texts(record.get("aliases")),
        "upstream": _texts(record.get("upstream")),
        "summary": (text(record.get("summary")) or text(record.get("details")))[:_SUMMARY_CHARS],
        "severity": _ratings(record),
        "database_specific": {"severity": text(mapping(record.get("database_specific")).get("severity"))},
        "affected": [
            block | {"package": block["package"] | {"ecosystem": ecosystem}}
            for block in blocks
            if (ecosystem := known_ecosystem(block["package"]["ecosystem"]))
        ],
    }


def _block(block: Json) -> Json:
    package = mapping(block.get("package"))
    return {
        "package": {"ecosystem": text(package.get("ecosystem")), "name": text(package.get("name"))},
        "severity": _ratings(block),
        "versions": _texts(block.get("versions")),
        "ranges": [
            {
                "type": span["type"],
                "events": [
                    {kind: text(event[kind])}
                    for event in mappings(span.get("events"))
                    for kind in _EVENTS
                    if kind in event
                ],
            }
            for span in mappings(block.get("ranges"))
            if span.get("type") in ("SEMVER", "ECOSYSTEM")
        ],
    }


def _texts(value: Any) -> list[str]:
    return list(filter(None, map(text, items(value))))


def _ratings(holder: Json) -> list[Json]:
    return [{"type": text(r.get("type")), "score": text(r.get("score"))} for r in mappings(holder.get("severity"))]


def rating(records: list[Json]) -> tuple[str | None, float | None]:
    """The highest CVSS base score and its severity. Without a CVSS vector, the highest severity stated as a word."""
    ratings = [rated for record in records for holder in (record, *record["affected"]) for rated in holder["severity"]]
    if scored := list(filter(None, map(_cvss, ratings))):
        score, severity = max(scored)
        return severity, score
    words = [rated["score"] for rated in ratings] + [record["database_specific"]["severity"] for record in records]
    return max(filter(None, (_WORDS.get(word.lower()) for word in words)), key=SEVERITIES.index, default=None), None


def _cvss(rated: Json) -> tuple[float, str] | None:
    if rated["type"] not in _CALCULATORS:
        return None
    try:
        vector = _CALCULATORS[rated["type"]](rated["score"])
    except CVSSError:
        return None
    return float(vector.scores()[0]), _WORDS[vector.severities()[0].lower()]
