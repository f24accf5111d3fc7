"""What a rubric sees of a response that it `reads`."""

import pyarrow as pa

from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXT_MAP, Column

READ_PREFIX = "read:"
READ_FIELDS = (
    Column("status", INTEGER, "The final HTTP status."),
    Column("media_type", TEXT, "The media type in lower case, without parameters."),
    Column("text", TEXT, "The body as text. Empty for a catch-all."),
    Column("json", TEXT, "The body, for the JSON functions. NULL for a catch-all, and unless it is well-formed JSON."),
    Column("headers", TEXT_MAP, "Headers by lower-case name, repeats joined with commas."),
    Column("is_catch_all", FLAG, "It answered 2xx with the control's or the homepage's URL or body."),
)
READ_TYPE = pa.struct([(field.name, field.type) for field in READ_FIELDS])
