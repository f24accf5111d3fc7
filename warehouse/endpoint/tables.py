"""The observations and the fact columns of an endpoint scan."""

from warehouse.mcp import facts as mcp
from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS, TIME, Column, Table, fact_group
from warehouse.store.tables import PART_ID, SCAN_ID, SWEEP, TARGET_ID

ENDPOINT_OBSERVATIONS = Table(
    "endpoint_observations",
    "What one step of an endpoint scan saw. Facts are made from these alone.",
    (
        SCAN_ID,
        SWEEP,
        PART_ID,
        Column("name", TEXT, "The step, such as access, capture, resource or card."),
        TARGET_ID,
        Column("with_credentials", FLAG, "The scan had the user's credentials, and so may have seen other tools."),
        Column("observed_at", TIME, "When the scan began."),
        Column("gap", TEXT, "Why the step could not be completed, as a code."),
        Column("content", TEXT, "The observation, as JSON."),
    ),
)

FACT_GROUPS = (
    fact_group(
        "listing",
        "the registry's entry",
        server=(TEXT, "The server's name in the registry. NULL if no registry lists the endpoint."),
        declares_key=(FLAG, "Its entry or its server.json names a header that holds a secret."),
        owns_host=(FLAG, "The host is in the domain that the name's namespace stands for."),
    ),
    fact_group(
        "repository",
        "the source repository",
        url=(TEXT, "The entry's repository. It is requested only if the namespace does not own the host."),
        is_public=(FLAG, "It answered an anonymous request."),
    ),
    fact_group(
        "connection",
        "an MCP server's answer",
        url=(TEXT, "Where it answered, after redirects."),
        is_https=(FLAG, "Every hop on the way there was HTTPS."),
        left_origin=(FLAG, "A redirect led to another origin."),
        is_local=(FLAG, "Its host is localhost, or an IP address that is not public."),
    ),
    fact_group(
        "access",
        "the answer to a client without credentials",
        asks_login=(FLAG, "The server did not list its tools to that client, and asked for credentials."),
        scheme=(TEXT, "The scheme of its WWW-Authenticate challenge, in lower case."),
        writing_tools=(TEXTS, "Tools that it listed to that client, and that seem to write, run or delete."),
        had_credentials=(FLAG, "The user gave credentials, with which the tools were then listed."),
    ),
    fact_group(
        "transport",
        "the transport",
        name=(TEXT, "streamable-http or sse."),
        has_sessions=(FLAG, "The server gave the client a session."),
    ),
    fact_group(
        "conformance",
        "the server's use of the protocol",
        defects=(TEXTS, "What the server got wrong: media_type, message_id, unknown_method or paging."),
    ),
    fact_group(
        "origin",
        "the answer to a foreign Origin",
        status=(INTEGER, "Its HTTP status."),
        is_refused=(FLAG, "The request was refused, though it is accepted without that header."),
        grants_credentials=(FLAG, "CORS headers let that origin read the answer with the user's cookies."),
    ),
    fact_group(
        "resource",
        "the protected resource metadata",
        url=(TEXT, "Where it is. NULL if there is none, or if the server asks for no login."),
        defects=(TEXTS, "What it lacks."),
    ),
    fact_group(
        "issuer",
        "the authorization server's metadata",
        url=(TEXT, "Where it is. NULL if there is none, or if the server asks for no login."),
        defects=(TEXTS, "What it lacks."),
        has_registration=(FLAG, "It names a registration endpoint, which the scanner never calls."),
        takes_client_documents=(FLAG, "It supports client ID metadata documents."),
    ),
    fact_group(
        "server",
        "the server's own name",
        name=(TEXT, "The name in its serverInfo."),
        version=(TEXT, "The version there."),
    ),
    fact_group(
        "card",
        "the server card",
        url=(TEXT, "Where a card for this endpoint is. NULL if there is none."),
        differences=(TEXTS, "Where the card differs from what was served: URL, transport, version or tools."),
    ),
    fact_group(
        "history",
        "earlier scans",
        dropped_login=(FLAG, "A scan of the 30 days before met a request for credentials, and this one met none."),
        lost_transport=(TEXT, "The transport of the earlier capture, if its clients can no longer connect."),
    ),
    *(mcp.CAPTURE, mcp.TOOL_COUNTS, mcp.MARKERS, mcp.CAUTIONS, mcp.HINTS),
    *(mcp.SURFACE, mcp.STABILITY, mcp.CHANGES, mcp.JUDGE),
)
