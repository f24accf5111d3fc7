"""Turns templates and refusals into answers."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.exceptions import HTTPException

from sweepmark.service.visitor_words import meaning_for_visitor, remedy_for_visitor, why_unscored
from warehouse.analysis.report.pages import page_environment
from warehouse.errors import UsageError
from warehouse.registry import kinds

NAV = [
    *(("Scan", "/"), ("Targets", "/targets"), ("Reports", "/reports")),
    *(("Verify", "/verify"), ("Method", "/methodology"), ("API", "/docs")),
]
_UNITS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "minute": 60}
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


def target_path(target_id: str, sweep: str | None = None) -> str:
    return f"/targets/{quote(target_id, safe=':@')}" + (f"?{urlencode({'sweep': sweep})}" if sweep else "")


def age(time: datetime) -> str:
    seconds = (datetime.now(UTC) - time).total_seconds()
    for unit, length in _UNITS.items():
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


_TEMPLATES = page_environment(PackageLoader("sweepmark.service"))
_TEMPLATES.globals |= {"nav": NAV, "target_path": target_path, "kinds": kinds}
_TEMPLATES.globals |= {each.__name__: each for each in (meaning_for_visitor, remedy_for_visitor, why_unscored)}
_TEMPLATES.filters |= {
    "age": age,
    "utc": lambda time: f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
    "count": "{:,}".format,
    "plain": "{:g}".format,
    "markdown": lambda text: Markup(_MARKDOWN.render(str(text))),
}


def render(template: str, request: Request, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values, state=request.state)


def page(template: str, request: Request, /, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, request, **values), status)


def waiting_page(request: Request, title: str, text: str) -> HTMLResponse:
    response = page("message.html", request, 202, title=title, text=text, links=[("Look again", "")])
    response.headers["Refresh"] = "2"
    return response


def document(request: Request, text: str, media_type: str, headers: dict[str, str] | None = None) -> Response:
    tag = f'"{hashlib.sha256(text.encode()).hexdigest()[:32]}"'
    headers = {"ETag": tag, **(headers or {})}
    if tag in request.headers.get("If-None-Match", ""):
        return Response(status_code=304, headers=headers)
    return Response(text, headers=headers, media_type=media_type)


def is_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def error_response(request: Request, error: HTTPException) -> Response:
    """A page for a browser, and JSON for a program."""
    if not is_browser(request):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    title = HTTPStatus(error.status_code).phrase
    text = "There is nothing here for this request." if error.detail == title else error.detail
    links = [("Scan a site", "/"), ("Search the targets", "/targets")]
    response = page("message.html", request, error.status_code, title=title.capitalize(), text=text, links=links)
    response.headers.update(error.headers or {})
    return response


@contextmanager
def visitors_input() -> Iterator[None]:
    """Elsewhere a UsageError is about the store, and is for the operator's eyes."""
    try:
        yield
    except UsageError as error:
        raise HTTPException(400, str(error)) from None
