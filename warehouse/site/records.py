"""What a site's record has beyond every record's fields."""

from warehouse.kind import Row
from warehouse.rubric.model import Rubric


def site_fields(rubric: Rubric, scored: Row, facts: Row) -> Row:
    level = rubric.levels.get(scored["level"])
    return {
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
    }


def dns_line(answer: Row) -> str:
    records = "; ".join(f"{record['type']} {record['value']}" for record in answer["records"])
    return f"DNS {answer['type']} {answer['name']} -> {answer['rcode']} {records}".rstrip()
