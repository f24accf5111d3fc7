"""Writes the reference pages from the shipped rubrics and the schemas. A test fails when they are stale."""

import json
from pathlib import Path

from warehouse.analysis.diff.changes import CHANGES, causes
from warehouse.reasons import explain
from warehouse.rubric import model
from warehouse.rubric.expressions import FUNCTIONS
from warehouse.rubric.loading import current_rubric, shipped_ids, shipped_rubric
from warehouse.rubric.read_fields import READ_FIELDS
from warehouse.rubric.worth import FLAT_WORTH_HEADER, WORTH_LEGEND, flat_worth_table, worth_table
from warehouse.store.dictionary import code, column_table, dictionary_blocks, prose, table
from warehouse.store.views import all_views

NOTICE = "<!-- Written by `make docs`. Edit its source instead. -->"
FORMAT_PARTS = (model.Rubric, model.Check, model.Rule, model.Scope, model.Profile, model.Signal, model.Detection)
FORMAT_PARTS += (model.Blocker, model.Grade, model.Level)


def page(title, *blocks):
    return "\n\n".join((NOTICE, f"# {title}", *blocks)) + "\n"


def blockers_table(rubric):
    rows = ((code(name), *map(prose, explain(name, rubric))) for name in rubric.blockers)
    return table(("blocked_reason", "meaning", "remedy"), rows)


def rubric_page():
    rubric = current_rubric()
    levels = [
        (
            number,
            level.name,
            f"{level.score:g}",
            ", ".join(name + "†" * rubric.checks[name].proves_document for name in level.requires),
        )
        for number, level in rubric.levels.items()
    ]
    profiles = [
        (
            name,
            *(f"{weight:g}" for weight in rubric.dimension_weights(name).values()),
            ", ".join(profile.levels.get(4, [])),
        )
        for name, profile in rubric.profiles.items()
    ]
    detection = rubric.detection
    blocks = [
        rubric.description,
        f"Tier pools: {', '.join(f'{tier} {pool:g}' for tier, pool in rubric.tiers.items())}.",
        "## Grades",
        table(
            ("grade", "from", "meaning"),
            ((name, f"{each.score:g}", each.label) for name, each in rubric.grades.items()),
        ),
        "## Levels",
        table(("level", "name", "from", "must pass, with all levels below"), levels),
        "† proves a document, not a service.",
        "## Profiles",
        table(("profile", *rubric.dimensions, "level 4 also needs"), profiles),
        f"A profile is identified when its signals add up to {detection.threshold:g} and lead the runner-up by "
        f"{detection.margin:g}. Otherwise the site is scored as {detection.fallback}.",
        table(
            ("signal", "profile", "weight", "condition"),
            ((n, s.profile, f"{s.weight:g}", code(s.when)) for n, s in rubric.signals.items()),
        ),
        f"The commercial signal is {code(rubric.commercial)}.",
        "## Sites that are not measured",
        blockers_table(rubric),
        "## Worth",
        WORTH_LEGEND,
        table(("check", *rubric.profiles), worth_table(rubric)),
        "## Checks",
    ]
    for name, check in rubric.checks.items():
        reasons = ", ".join(f"{code(rule.reason)} ({rule.status})" for rule in check.rules)
        blocks += [
            f"### {name}",
            f"{prose(check.rationale)} In {check.dimension}: {check.tier}, weight {check.weight:g}, scope "
            f"{rubric.scope_name(check)}. Impact {check.impact}; the standard is {check.maturity}.",
            f"- Requests: {prose(check.requests)}\n- Observes: {prose(check.observes)}\n- Reasons: {reasons}\n"
            f"- Reproduce: {code(check.reproduce)}\n- Fix: {prose(check.fix)}",
        ]
    for version in map(shipped_rubric, reversed(shipped_ids("site"))):
        if version.changes:
            blocks += [
                f"## How {version.id} differs from site@0.7",
                "\n".join(f"- {prose(each)}" for each in version.changes),
            ]
    return page(f"Rubric {rubric.id}", *blocks)


def server_rubric_page(kind):
    rubric = current_rubric(kind)
    blocks = [
        rubric.description,
        f"Bands: {', '.join(f'{name} from {band.score:g}' for name, band in rubric.grades.items())}.",
        table(("category", "weight"), ((name, f"{weight:g}") for name, weight in rubric.dimensions.items())),
        "## Worth",
        table(FLAT_WORTH_HEADER, flat_worth_table(rubric)),
        f"## {rubric.of.plural.capitalize()} that are not measured",
        blockers_table(rubric),
        "## Checks",
    ]
    for name, check in rubric.checks.items():
        endings = (
            (
                rule.reason,
                f"{rule.gap_owner or 'publisher'} gap"
                if rule.na_reason == "not_measured"
                else rule.na_reason or rule.status,
            )
            for rule in check.rules
        )
        reasons = ", ".join(f"{code(reason)} ({ending})" for reason, ending in endings)
        cap = "" if check.caps_score is None else f" A fail caps the score at {check.caps_score:g}."
        blocks += [
            f"### {name}",
            f"{prose(check.rationale)}{cap}",
            f"- Reads: {prose(check.requests)}\n- Observes: {prose(check.observes)}\n- Reasons: {reasons}\n"
            f"- Fix: {prose(check.fix)}",
        ]
    return page(f"Rubric {rubric.id}", *blocks)


def views_page():
    blocks = [*dictionary_blocks(all_views()), "## Rows of a diff", CHANGES.description, column_table(CHANGES.columns)]
    return page("Data dictionary", *blocks, table(("cause", "meaning"), ((code(c), m) for c, m in causes().items())))


def format_page():
    blocks = ["[rubric.schema.json](../rubric.schema.json) is this format as a JSON Schema."]
    for part in FORMAT_PARTS:
        fields = (
            (code(name), "yes" if f.is_required() else "", prose(" ".join(f.description.split())))
            for name, f in part.model_fields.items()
        )
        blocks += [f"## {part.__name__}", part.__doc__, table(("field", "required", "meaning"), fields)]
    blocks += [
        "## Fields of a read",
        column_table(READ_FIELDS),
        "## Functions that rubric SQL may call",
        ", ".join(map(code, FUNCTIONS)),
    ]
    return page("Rubric format", *blocks)


def file_schema():
    """The model's schema, loosened as `extends` allows: any entry may be left out, or be null to drop it."""
    schema = model.Rubric.model_json_schema()
    required = schema["required"]

    def nullable(definition):
        for pattern, entry in definition.get("patternProperties", {}).items():
            definition["patternProperties"][pattern] = nullable(entry)
            definition["additionalProperties"] = False
        if isinstance(definition.get("additionalProperties"), dict):
            definition["additionalProperties"] = nullable(definition["additionalProperties"])
        return {"anyOf": [definition, {"type": "null"}]}

    rule, check = schema["$defs"]["Rule"], schema["$defs"]["Check"]["properties"]
    by_reason = {"type": "object", "additionalProperties": {"propertyNames": {"enum": list(rule["properties"])}}}
    check["rules"] = {"anyOf": [check["rules"], by_reason]}
    for part in (schema, *(each for name, each in schema["$defs"].items() if name != "Rule")):
        part.pop("required", None)
        part["properties"] = {name: nullable(definition) for name, definition in part["properties"].items()}
    schema["properties"]["extends"] = {"type": "string", "description": "A shipped rubric, or a file beside this one."}
    without_profiles = {
        "properties": {"kind": {"not": {"const": "site"}}},
        "required": ["kind", *(name for name in required if name not in model.WITHOUT_PROFILES)],
    }
    complete = [{"required": ["extends"]}, {"required": required}, without_profiles]
    conditions = {"required": ["name", "version"], "anyOf": complete}
    return (
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema | conditions, indent=1) + "\n"
    )


def pages():
    docs = Path(__file__).parent
    return {
        docs / "reference" / "rubric.md": rubric_page(),
        docs / "reference" / "package-rubric.md": server_rubric_page("package"),
        docs / "reference" / "endpoint-rubric.md": server_rubric_page("endpoint"),
        docs / "reference" / "data-dictionary.md": views_page(),
        docs / "reference" / "rubric-format.md": format_page(),
        docs / "rubric.schema.json": file_schema(),
    }


if __name__ == "__main__":
    for path, content in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
