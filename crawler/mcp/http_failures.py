"""Says why an HTTP response holds no answer of an MCP server."""

import re

from crawler.engine.client import HttpResponse
from pipelines.formats.shapes import Json, mapping, text, utf8
from pipelines.formats.signatures import has_wall_header, kind_by_host, kind_by_path
from pipelines.formats.walls import wall_in
from pipelines.observations import GapError
from pipelines.urls import host_of, origin_of, path_of

_ASKS_FOR_LOGIN = re.compile(
    r"unauthori[sz]ed|unauthenticated|not (?:authenticated|authori[sz]ed)"
    r"|(?:authentication|authori[sz]ation|login) (?:is )?(?:required|failed)"
    r"|\b(?:missing|invalid|no|requires?|provide)[ _][\w ]{0,20}"
    r"(?:api[ _-]?key|(?<!unexpected )token|credentials|authori[sz]ation|authentication)"
    r"|(?:api[ _-]?key|token|credentials|authori[sz]ation header) (?:is |are )?(?:required|missing|invalid)",
    re.IGNORECASE,
)
_SHORT_BODY = 2000


def failure_in(response: HttpResponse, message: Json | None = None) -> GapError | None:
    """Returns None if the server itself answered and asks for no login, as with a 404. `message` is its JSON-RPC
    message.
    """
    final, error = response.exchanges[-1] if response.exchanges else None, mapping((message or {}).get("error"))
    if response.gap == "address_refused" and len(response.exchanges) > 1:
        return GapError("private_redirect", f"It redirects to {origin_of(response.url)}, which is not public.")
    if final is None or (response.gap and not (final.status or 0) >= 400):
        return GapError(response.gap or "redirect_failed", (final and final.error_detail) or "")
    status, body = final.status or 0, response.body
    answered = f"{final.method} {final.url.partition('?')[0]} answered {status}."
    wall = None if message or status in (404, 405) else wall_in(body)
    if has_wall_header(final.headers) or wall == "challenge":
        return GapError("challenge", answered)
    said = (
        text(error.get("message"))
        if message
        else utf8(body)
        if status in (400, 403) and len(body) < _SHORT_BODY
        else ""
    )
    is_sign_in = len(response.exchanges) > 1 and not message and status < 300 and _is_sign_in_page(response.url)
    has_challenge = status == 403 and "www-authenticate" in final.headers
    if status == 401 or has_challenge or is_sign_in or _ASKS_FOR_LOGIN.search(said[:_SHORT_BODY]):
        return GapError("needs_login", answered)
    if gap := {402: "needs_payment", 408: "timeout", 429: "rate_limited"}.get(status):
        return GapError(gap, answered)
    if status in (403, 407, 451) or status >= 600 or wall:
        return GapError("forbidden", answered)
    # A server that does not implement the method may say so with 501, or with a JSON-RPC error in a 500.
    return (
        GapError("server_error", answered) if status >= 500 and status != 501 and (status > 500 or not error) else None
    )


def _is_sign_in_page(url: str) -> bool:
    return "login" in (kind_by_host(host_of(url)), kind_by_path(path_of(url).partition("?")[0]))
