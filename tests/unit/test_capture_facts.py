"""What is counted in a capture, and what breaks compatibility between two."""

import json
import statistics

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.package.sandbox.redaction import Redactor
from pipelines.mcp.captures import Capture, read_capture
from pipelines.mcp.markers import find_in_capture
from pipelines.mcp.stability import stability_facts
from pipelines.mcp.tools import tool_facts, tool_rows
from tests.support.harness import CORPUS, needs_corpus
from warehouse.mcp.tables import TOOLS

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def taking(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def tool(name="a", schema=None, **members):
    return {"name": name, "inputSchema": schema or taking(), **members}


def facts(*tools, **others):
    return tool_facts(Capture(tools=list(tools), **others))


def test_nested_and_referenced_parameters_are_counted_once():
    node = taking(label=TEXT, children={"description": "Below it.", "items": {"$ref": "#/$defs/a~1node"}})
    schema = taking(
        tree={"anyOf": [{"$ref": "#/$defs/a~1node"}, {"type": "null"}]},
        rows={"type": "array", "description": " ", "items": taking(cell=TEXT | {"description": "A cell."})},
        description=TEXT,
        remote={"$ref": "https://schemas.example/a.json"},
    ) | {"$defs": {"a/node": node | {"description": "A node."}, "unused": taking(never=TEXT)}}
    found = facts(tool("draw", schema))
    assert found["parameters"] == 7
    assert found["undescribed_parameters"] == ["draw.rows", "draw.description", "draw.remote", "draw.tree.label"]


@pytest.mark.parametrize(
    ("parameter", "description", "gives"),
    [
        ({"examples": ["UTC"]}, "", 1),
        ({"description": "A zone (e.g., UTC)."}, "", 1),
        ({"items": {"example": 0}}, "", 1),
        ({}, "Converts.\n\nExample usage:\nconvert(zone='UTC')", 1),
        ({"examples": []}, "Searches code examples on example.com.", 0),
    ],
)
def test_examples_are_in_the_schema_or_in_words(parameter, description, gives):
    found = facts(tool("a", taking(example=parameter), description=description), tool("b", description="Example: b()"))
    assert (found["with_parameters"], found["with_examples"]) == (1, gives)


def test_irreversible_tools_and_their_annotations():
    found = facts(
        tool("deleteFile"),
        tool("db_drop_table", annotations={"title": "Drop"}),
        tool("hdel", description="Deletes a field."),
        tool("archive", description="Closes it. This cannot be undone."),
        tool("send-mail", annotations={"destructiveHint": False}),
        tool("apply", annotations={"destructiveHint": True}),
        tool("list_deleted_files"),
        tool("get_transfer"),
        tool("drag_and_drop"),
    )
    assert found["unannotated"] == ["deleteFile", "db_drop_table", "hdel", "archive"]
    assert found["irreversible"] == [*found["unannotated"], "send-mail", "apply"]


def test_invalid_tools_are_named():
    found = facts(
        tool("sound", taking(a={"pattern": r"\p{L}", "items": [TEXT]}), outputSchema={"type": "array"}),
        tool("untyped", {"properties": {}}),
        tool("misspelt", taking() | {"$defs": {"a": {"type": "strng"}}}),
        tool("output", outputSchema={"required": "a"}),
        *(tool("twin"), tool("twin"), tool(None)),
    )
    assert found["invalid"] == ["untyped", "misspelt", "output", "twin", "twin", "(unnamed)"]


def test_an_entry_that_is_no_object_is_an_invalid_tool_and_none_to_keep():
    capture = read_capture(
        {"pages": {"tools/list": [{"tools": [tool(), None, "x"]}], "prompts/list": [{"prompts": [7]}]}}
    )
    found = tool_facts(capture)
    assert (found["count"], found["invalid"], found["undescribed_others"]) == (3, ["(unnamed)"] * 2, ["(unnamed)"])
    assert stability_facts(Capture(tools=[tool()]), capture.tools)["breaks"] == []


@pytest.mark.parametrize("value", ["1", "0", "true", "object", "string", "type", "name", "description", "properties"])
def test_a_common_test_value_spoils_no_schema(value):
    choice = {"anyOf": [WHOLE | {"minimum": 0}, TEXT | {"minLength": 1, "description": "A text."}]}
    sent = tool("a", taking(x=choice, y={"$ref": "#/properties/x/anyOf/1"}), description="Does a.")
    stored = Redactor([value])(sent)
    assert facts(stored) | {"tokens": 0} == facts(sent) | {"tokens": 0}
    assert stability_facts(Capture(tools=[sent]), [stored])["breaks"] == []


def test_descriptions_outputs_and_templates():
    found = facts(
        tool("a", description="Does a.", outputSchema=taking(), _meta={"ui": {"resourceUri": "ui://a"}}),
        tool("b", description="\n", outputSchema=None),
        prompts=[{"name": "p", "description": "Asks."}],
        resources=[{"name": "r"}],
        resource_templates=[{"name": "t", "description": 5}],
    )
    expected = {"undescribed": ["b"], "with_output_schema": 1, "ui_templates": 1, "prompts": 1, "resources": 2}
    assert found == found | expected | {"undescribed_others": ["r", "t"]}


@needs_corpus
def test_token_estimates_are_near_the_real_counts():
    lists = [json.loads(path.read_text()) for path in (CORPUS / "mcp-tools").iterdir()]
    errors = [abs(facts(*each["tools"])["tokens"] / each["o200k_tokens"] - 1) for each in lists]
    assert (max(errors) < 0.06, statistics.mean(errors) < 0.02) == (True, True)


def change(old, new):
    breaks = stability_facts(Capture(tools=[tool("a", new)]), [tool("a", old)])["breaks"]
    return breaks[0]["change"] if breaks else None


def nested(name):
    return taking(up={"$ref": f"#/$defs/{name}"}) | {"$defs": {name: taking(n=WHOLE, up={"$ref": f"#/$defs/{name}"})}}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (TEXT, TEXT | {"description": "New words.", "default": "x", "minLength": 0}, None),
        (WHOLE, {"type": "number"}, None),
        (WHOLE, WHOLE | {"maximum": 2**53 - 1}, None),
        (TEXT, {"anyOf": [TEXT, {"type": "null"}]}, None),
        ({"anyOf": [TEXT, {"type": "null"}]}, {"type": ["null", "string"]}, None),
        ({"enum": ["a"]}, TEXT | {"enum": ["a", "b"]}, None),
        ({"enum": ["a", "b"]}, {"oneOf": [{"const": "b"}, {"const": "a"}]}, None),
        (*({"oneOf": [{"const": n, "title": str(n)} for n in range(end)]} for end in (400, 401)), None),
        (taking(["y"], y=TEXT), taking(y=TEXT, z=TEXT), None),
        (taking(y=TEXT, z=TEXT), {"allOf": [taking(y=TEXT), taking(z=TEXT)]}, None),
        ({"type": "number"}, WHOLE, "x changed its type"),
        ({"type": ["string", "null"]}, TEXT, "x changed its type"),
        ({"items": TEXT}, {"items": WHOLE}, "x changed its type"),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}, "x takes fewer values"),
        (TEXT, TEXT | {"enum": ["a"]}, "x takes fewer values"),
        (WHOLE | {"maximum": 100}, WHOLE | {"maximum": 50}, "x has a stricter maximum"),
        (WHOLE, WHOLE | {"minimum": 1}, "x has a stricter minimum"),
        (TEXT, TEXT | {"pattern": "^a"}, "x has a stricter pattern"),
        (taking(y=TEXT), taking(), "x.y was removed"),
        (taking(y=TEXT), taking(["y"], y=TEXT), "x.y is now required"),
        (taking(), taking(["z"], z=TEXT), "x.z is now required"),
    ],
)
def test_a_change_breaks_if_an_old_call_could_now_be_refused(old, new, expected):
    assert change(taking(x=old), taking(x=new)) == expected


def test_references_are_followed_and_may_loop():
    assert change(nested("Old"), nested("New")) is None
    assert (
        change(nested("Old"), json.loads(json.dumps(nested("New")).replace("integer", "string")))
        == "up.n changed its type"
    )
    doubling = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(45)}
    bomb = taking(x={"$ref": "#/$defs/d0"}) | {"$defs": doubling}
    assert "too intricate" in change(bomb, bomb | {"title": "Changed"})
    assert facts(tool("a", bomb))["parameters"] == 1


def test_removed_and_added_tools():
    assert stability_facts(Capture(tools=[tool("b"), tool("c")]), [tool("a"), tool("b")]) == {
        "baseline_tools": 2,
        "breaks": [{"tool": "a", "change": "removed"}],
        "added": ["c"],
    }


KEYS = "name description inputSchema outputSchema annotations properties type items anyOf allOf required enum $ref"
KEYS = st.sampled_from([*KEYS.split(), "maximum", "\ud800"])
LEAVES = st.sampled_from([None, True, 3, 0.5, "", "object", "#", "#/properties/name", "#/anyOf/0", "\ud800"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12)


@given(st.dictionaries(KEYS, VALUES, max_size=3), st.dictionaries(KEYS, VALUES, max_size=4))
def test_a_tool_of_any_shape_gives_facts_that_can_be_stored(members, schema):
    capture = Capture(tools=[members, tool("a", schema)], prompts=[members])
    found = tool_facts(capture) | {"markers": find_in_capture(capture)} | stability_facts(capture, [tool("a", members)])
    json.dumps(found, ensure_ascii=False).encode()
    rows = pa.Table.from_pylist(tool_rows(capture), TOOLS.schema).to_pylist()
    assert sum(row["parameters"] - row["described_parameters"] for row in rows) == len(found["undescribed_parameters"])
