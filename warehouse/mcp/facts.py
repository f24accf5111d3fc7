"""The facts about what an MCP server lists, whether it runs in the sandbox or on another host."""

from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS, TIME, fact_group, records_of

_MARKERS = records_of(kind=TEXT, place=TEXT, excerpt=TEXT)
CHANGE_LIST = records_of(place=TEXT, change=TEXT, before=TEXT, after=TEXT)

CAPTURE = fact_group(
    "capture",
    "the server's handshake",
    handshake=(TEXT, "What it answered: server/discover or initialize."),
    revision=(TEXT, "The protocol revision that was agreed."),
    problem=(TEXT, "Why the capture failed or is not whole, with the remedy if there is one."),
)
TOOL_COUNTS = fact_group(
    "tools",
    "the server's tools, prompts and resources",
    count=(INTEGER, "Tools."),
    tokens=(INTEGER, "Estimated tokens of the tool list as compact JSON, and of the server's instructions."),
    undescribed=(TEXTS, "Tools without a description."),
    parameters=(INTEGER, "Parameters of all tools, nested and referenced ones too."),
    undescribed_parameters=(TEXTS, "Those without a description, as tool.parameter."),
    with_parameters=(INTEGER, "Tools that take parameters."),
    with_examples=(INTEGER, "Those of them that give an example."),
    with_output_schema=(INTEGER, "Tools that declare an output schema."),
    invalid=(TEXTS, "Tools without a name of their own, an input schema of an object, or valid JSON Schemas."),
    irreversible=(TEXTS, "Tools whose name, description or annotations speak of something irreversible."),
    unannotated=(TEXTS, "Those of them that declare neither destructiveHint nor readOnlyHint."),
    ui_templates=(INTEGER, "Tools that name a UI template."),
    prompts=(INTEGER, "Prompts."),
    resources=(INTEGER, "Resources and resource templates."),
    undescribed_others=(TEXTS, "Prompts and resources without a description."),
    unlisted=(TEXTS, "Methods for prompts or resources that the server declares and did not answer in full."),
)
MARKERS = fact_group(
    "markers",
    "the text that a model would read",
    found=(
        _MARKERS,
        "Injection markers. kind is hidden_instruction, invisible_characters, tool_shadowing, exfiltration or "
        "shell_pipeline.",
    ),
)
STABILITY = fact_group(
    "stability",
    "an earlier capture",
    baseline_version=(TEXT, "Version of the earliest capture in the 30 days before this scan."),
    baseline_at=(TIME, "When that capture was made."),
    baseline_tools=(INTEGER, "Its tools."),
    breaks=(records_of(tool=TEXT, change=TEXT), "Each of its tools that is gone or changed incompatibly, and how."),
    added=(TEXTS, "Tools that it did not have."),
)
JUDGE = fact_group(
    "judge",
    "the judge's answer",
    model=(TEXT, "The model that was asked."),
    clarity=(INTEGER, "Its grade for how clear the instructions are, from 0 to 4."),
    manipulative=(FLAG, "It found text that is written to manipulate a model."),
    note=(TEXT, "Its reason, in its own words."),
)
CAUTIONS = fact_group(
    "cautions",
    "the text that a model would read",
    found=(
        _MARKERS,
        "Wording that honest tools use too. kind is asks_for_conversation, names_credentials or url_template.",
    ),
)
HINTS = fact_group(
    "hints",
    "the tools' annotations",
    false_read_only=(TEXTS, "Tools that claim readOnlyHint, though their name or description shows a change."),
)
SURFACE = fact_group(
    "surface",
    "all that the server lists",
    parts=(
        records_of(place=TEXT, member=TEXT, digest=TEXT),
        "A digest of the instructions, and of each member of each tool, prompt and resource.",
    ),
    unlisted=(TEXTS, "The lists that are left out because they were not read in full: prompt or resource."),
)
CHANGES = fact_group(
    "changes",
    "an earlier capture",
    found=(CHANGE_LIST, "Each change since the baseline, breaking or not, up to 1,000. Long values are cut."),
    is_same_version=(FLAG, "The baseline is of this very version, which is no local file and no moving tag."),
)
