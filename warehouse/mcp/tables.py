"""The table that scans of packages and of endpoints both fill."""

from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS, Column, Table
from warehouse.store.tables import PART_ID, SCAN_ID, SWEEP

TOOLS = Table(
    "tools",
    "A tool that a package's server or an endpoint listed.",
    (
        SCAN_ID,
        SWEEP,
        PART_ID,
        Column("position", INTEGER, "Its place in the list."),
        Column("name", TEXT, "Its name."),
        Column("title", TEXT, "Its title."),
        Column("description", TEXT, "Its description."),
        Column("tokens", INTEGER, "Estimated tokens of its definition."),
        Column("parameters", INTEGER, "Its parameters, nested and referenced ones too."),
        Column("described_parameters", INTEGER, "Those that have a description."),
        Column("has_example", FLAG, "It gives an example."),
        Column("has_output_schema", FLAG, "It declares an output schema."),
        Column("annotations", TEXT, "Its annotations, as JSON."),
        Column("input_schema", TEXT, "Its input schema, as JSON."),
        Column(
            "capabilities",
            TEXTS,
            "What its name, description and parameters show: runs_commands, writes_files, reads_files, "
            "reaches_network, handles_secrets or deletes. Not scored.",
        ),
    ),
)
