"""The gaps of endpoint scans. New ones take numbers from 101 to 115."""

from warehouse.gaps.gap import Gap

ENDPOINT_GAPS = {
    "needs_login": Gap(
        93,
        "scanner",
        "the server asks for a login",
        "Scan it with credentials, as in --header 'Authorization=Bearer TOKEN'.",
    ),
    "not_mcp": Gap(94, "publisher", "the address answers, but not as an MCP server", "Check the path of the URL."),
    "needs_payment": Gap(95, "scanner", "the server asks for payment", "Scan it with a customer's --header."),
    "needs_configuration": Gap(
        96,
        "scanner",
        "the URL has a placeholder, or a required header has no value",
        "Scan the URL by itself, with its values filled in and any header given with --header.",
    ),
    "endless_stream": Gap(
        97,
        "publisher",
        "an event stream stayed open and brought no answer",
        "The owner must send the response on the stream, and keep proxies from buffering it.",
    ),
    "endless_paging": Gap(
        98,
        "publisher",
        "the pages of a list repeat, or are more than the scanner reads",
        "The owner must leave nextCursor out of the last page, and put more items on each.",
    ),
    "list_too_large": Gap(
        99,
        "scanner",
        "the server's lists are larger than the scanner reads",
        "The owner can list fewer, shorter items.",
    ),
    "private_redirect": Gap(
        100,
        "publisher",
        "the endpoint redirects to an address that is not public",
        "The owner must correct the redirect. If the address is yours, allow its range with --allow-net.",
    ),
}
