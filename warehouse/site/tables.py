"""The tables that only site scans fill."""

from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS, TIME, Column, Table, records_of
from warehouse.store.tables import PART_ID, SCAN_ID, SWEEP

DNS_ANSWERS = Table(
    "dns_answers",
    "A DNS question and its answer.",
    (
        SCAN_ID,
        SWEEP,
        PART_ID,
        Column("name", TEXT, "The name asked for."),
        Column("type", TEXT, "The record type asked for."),
        Column("rcode", TEXT, "The response code, or NO_ANSWER, or OFF where --doh off kept it from being asked."),
        Column("records", records_of(type=TEXT, value=TEXT), "The answer section. TXT strings are joined."),
    ),
)

# No rubric can read it.
RENDERS = Table(
    "renders",
    "A scan's homepage as Chromium showed it, in a sweep with --render.",
    (
        Column("scan_id", TEXT, "The scan whose homepage was opened."),
        Column("sweep", TEXT, "Name of the sweep."),
        Column("rendered_at", TIME, "When the render began."),
        Column("state", TEXT, "read, a gap, or not_a_page, left_page, memory_cap or browser_error."),
        Column("browser", TEXT, "Version of Chromium."),
        Column("url", TEXT, "The URL that the browser showed in the end."),
        Column("settled", FLAG, "The page stopped loading in time. If not, it was read as it stood."),
        Column("words", INTEGER, "Readable words, counted as home_words is, with those in open shadow roots."),
        Column("words_gained", INTEGER, "Those words, less the words of the HTML that the browser was given."),
        Column("schema_types", TEXTS, "The schema.org types in the rendered page's JSON-LD and microdata."),
        Column("schema_types_gained", TEXTS, "Those that the HTML lacked."),
        Column(
            "tools",
            records_of(name=TEXT, description=TEXT, input_schema=TEXT),
            "WebMCP tools that the page itself registered, by form or script. NULL if Chromium cannot list them.",
        ),
        Column("requests", INTEGER, "Requests sent for the render, those for robots.txt included."),
        Column(
            "refusals",
            records_of(url=TEXT, reason=TEXT),
            "What the browser asked for and did not get. The reason is a gap, not_a_get or unusable_url.",
        ),
    ),
)
