"""Counts what a captured server documents about its tools, prompts and resources."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from pipelines.formats.shapes import Json, clipped, mapping, storable, text
from pipelines.mcp.captures import Capture
from pipelines.mcp.tokens import count_tokens
from pipelines.mcp.tool_effects import Effects
from pipelines.mcp.tool_schemas import is_described, is_schema, joined, subschemas

_MAX_NAME = 200
_EXAMPLE_KEYS = ("examples", "example", "inputExamples", "input_examples")
_EXAMPLE_IN_WORDS = re.compile(
    r"""\be\.?g\b[.,:] | \bfor\s(?:example|instance)\b | \bexamples?(?:\s\w{1,20}){0,2}[ *]{0,3}[:>\n]
    | \b(?:like|such\sas)\s['"`] | 例如 | 示例 | 例えば""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class _Parameters:
    count: int
    undescribed: list[str]
    has_example: bool


def name_of(item: Json) -> str:
    return clipped(text(item.get("name")), _MAX_NAME) or "(unnamed)"


def tool_facts(capture: Capture) -> Json:
    tools, others = capture.tools, [*capture.prompts, *capture.resources, *capture.resource_templates]
    parameters = [_parameters(tool) for tool in tools]
    irreversible = [tool for tool, effects in capture.tools_with_effects if _is_irreversible(tool, effects)]
    namesakes = Counter(text(tool.get("name")) for tool in tools)
    return {
        "count": len(tools),
        "tokens": count_tokens(_compact(tools)) + count_tokens(capture.instructions),
        "undescribed": _undescribed(tools),
        "parameters": sum(each.count for each in parameters),
        "undescribed_parameters": [
            storable(joined(name_of(tool), path))
            for tool, each in zip(tools, parameters, strict=True)
            for path in each.undescribed
        ],
        "with_parameters": sum(each.count > 0 for each in parameters),
        "with_examples": sum(each.count > 0 and each.has_example for each in parameters),
        "with_output_schema": sum(map(_has_output_schema, tools)),
        "invalid": [name_of(tool) for tool in tools if not _is_valid(tool, namesakes)],
        "irreversible": [name_of(tool) for tool in irreversible],
        "unannotated": [name_of(tool) for tool in irreversible if not _declares_hint(tool)],
        "ui_templates": sum(map(_names_ui_template, tools)),
        "prompts": len(capture.prompts),
        "resources": len(others) - len(capture.prompts),
        "undescribed_others": _undescribed(others),
        "unlisted": capture.unlisted,
    }


def hint_facts(capture: Capture) -> Json:
    writing = (tool for tool, effects in capture.tools_with_effects if effects.changes_state)
    claiming = (tool for tool in writing if mapping(tool.get("annotations")).get("readOnlyHint") is True)
    return {"false_read_only": list(map(name_of, claiming))}


def tool_rows(capture: Capture) -> list[Json]:
    """Returns the rows of the `tools` table, without the scan's key columns."""
    rows = []
    for position, (tool, effects) in enumerate(capture.tools_with_effects):
        parameters = _parameters(tool)
        rows.append(
            {key: storable(text(tool.get(key))) or None for key in ("name", "title", "description")}
            | {
                "position": position,
                "tokens": count_tokens(_compact(tool)),
                "parameters": parameters.count,
                "described_parameters": parameters.count - len(parameters.undescribed),
                "has_example": parameters.has_example,
                "has_output_schema": _has_output_schema(tool),
                "annotations": _compact(tool["annotations"]) if "annotations" in tool else None,
                "input_schema": _compact(tool["inputSchema"]) if "inputSchema" in tool else None,
                "capabilities": effects.capabilities,
            }
        )
    return rows


def _compact(value: object) -> str:
    return storable(json.dumps(value, separators=(",", ":"), ensure_ascii=False))


def _undescribed(listed: list[Json]) -> list[str]:
    return [name_of(item) for item in listed if not text(item.get("description"))]


def _parameters(tool: Json) -> _Parameters:
    root = mapping(tool.get("inputSchema"))
    count, undescribed, has_example = 0, [], _gives_example(tool)
    known: dict[int, bool] = {}
    for path, schema in subschemas(root):
        has_example = has_example or _gives_example(schema)
        for name, parameter in mapping(schema.get("properties")).items():
            count += 1
            if not (isinstance(parameter, dict) and is_described(parameter, root, known)):
                undescribed.append(joined(path, name))
    return _Parameters(count, undescribed, has_example)


def _gives_example(holder: Json) -> bool:
    declared = any(holder.get(key) not in (None, "", [], {}) for key in _EXAMPLE_KEYS)
    return declared or _EXAMPLE_IN_WORDS.search(text(holder.get("description"))) is not None


def _has_output_schema(tool: Json) -> bool:
    return bool(mapping(tool.get("outputSchema")))


def _is_valid(tool: Json, namesakes: Counter[str]) -> bool:
    name, taken, given = text(tool.get("name")), mapping(tool.get("inputSchema")), tool.get("outputSchema")
    has_own_name = bool(name) and namesakes[name] == 1
    return has_own_name and taken.get("type") == "object" and is_schema(taken) and (given is None or is_schema(given))


def _is_irreversible(tool: Json, effects: Effects) -> bool:
    return mapping(tool.get("annotations")).get("destructiveHint") is True or effects.is_irreversible


def _declares_hint(tool: Json) -> bool:
    annotations = mapping(tool.get("annotations"))
    return any(isinstance(annotations.get(hint), bool) for hint in ("destructiveHint", "readOnlyHint"))


def _names_ui_template(tool: Json) -> bool:
    meta = mapping(tool.get("_meta"))
    older_spellings = (meta.get("ui/resourceUri"), meta.get("openai/outputTemplate"))
    return any(map(text, (mapping(meta.get("ui")).get("resourceUri"), *older_spellings)))
