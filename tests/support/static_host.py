"""Serves a folder as a static host would, with its _headers and _redirects applied."""

import mimetypes
from fnmatch import fnmatchcase

from sweepmark.demo.sites import ANY_PATH, Reply, redirect

CONFIGURATION = ("_headers", "_redirects", "CNAME")
TYPES = {".md": "text/markdown", ".yaml": "application/yaml", ".xml": "application/xml"}


def _lines(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return [line for line in lines if line.strip() and not line.strip().startswith("#")]


def _reply(root, file, path):
    headers, applies = [], False
    for line in _lines(root / "_headers"):
        if line.startswith("/"):
            applies = fnmatchcase(path, line.strip())
        elif applies:
            headers.append(tuple(part.strip() for part in line.split(":", 1)))
    media_type = TYPES.get(file.suffix) or mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    media_type = dict(headers).get("Content-Type", media_type)
    return Reply(file.read_bytes(), media_type, headers=[pair for pair in headers if pair[0] != "Content-Type"])


def static_routes(root):
    missing = root / "404.html"
    not_found = Reply(missing.read_bytes(), "text/html", 404) if missing.exists() else Reply("Not found", status=404)
    routes = {"/": not_found, ANY_PATH: not_found}
    for source, target, _ in map(str.split, _lines(root / "_redirects")):
        routes[source] = redirect(target)
    for file in root.rglob("*"):
        if file.is_file() and file.name not in CONFIGURATION:
            path = f"/{file.relative_to(root)}"
            for spelling in {
                path,
                path.removesuffix("index.html") if file.name == "index.html" else path.removesuffix(".html"),
            }:
                routes[spelling] = _reply(root, file, spelling)
    return routes
