"""Keeps other sites' pages from using the service through a visitor's browser."""

from collections.abc import Collection

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipelines.urls import host_of, is_address, is_localhost, normal_url, origin_of
from sweepmark.service.responses import error_response

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would send our own forms with "Origin: null".
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_OF_A_PROXY = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


class Guard:
    """Also adds the headers of every answer, and sets `request.state.origin` to the address that pages publish."""

    def __init__(
        self, app: ASGIApp, names: Collection[str], public_origin: str | None, headers: dict[str, str], is_private: bool
    ):
        self._app, self._is_private = app, is_private
        self._names = {*names, *([host_of(f"{public_origin}/")] if public_origin else [])}
        self._public_origin = public_origin
        self._headers = _HEADERS | headers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        # The server drops the body of an answer to HEAD, which FastAPI's routes would refuse.
        request = Request({**scope, "method": "GET"} if scope["method"] == "HEAD" else scope)
        answer = self._app
        try:
            asked = self._asked_origin(request)
            request.state.origin = self._public_origin or asked
            if self._is_private and any(name in request.headers for name in _OF_A_PROXY):
                raise HTTPException(421, "The service is private; to put it behind a proxy, its operator gives --url.")
            if request.method != "GET":
                _require_own_page(request, {asked, request.state.origin})
        except HTTPException as refusal:
            answer = error_response(request, refusal)
        return await answer(request.scope, receive, send_with_headers)

    def _asked_origin(self, request: Request) -> str:
        """A page that points its own name at us (DNS rebinding) cannot hide that name."""
        url = normal_url(f"{request.scope['scheme']}://{request.headers.get('Host', '')}")
        if url and (is_address(host := host_of(url)) or is_localhost(host) or host in self._names):
            return origin_of(url)
        raise HTTPException(421, "The service does not answer to this name; its operator can give it with --url.")


def _require_own_page(request: Request, origins: set[str]) -> None:
    """A program sends neither header, and a page can forge neither."""
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    if origin not in (None, *origins) or site not in (None, "same-origin", "none"):
        raise HTTPException(403, "Another site's page sent this request; use the service's own pages, or a program.")
