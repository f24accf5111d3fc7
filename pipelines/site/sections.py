"""Paths of sections. Each starts and ends with a slash, and a whole site's path is a single slash."""

import re

from pipelines.site.route import Route
from pipelines.urls import path_of

WHOLE_SITE = "/"
_FILE_NAME = re.compile(r"[^/]*\.(?:[sx]?html?|php|aspx?|jsp|md|txt|xml|json)$", re.IGNORECASE)


def section_of(path: str) -> str:
    """Returns the section of a path. For a file, that is its folder."""
    return f"{_FILE_NAME.sub('', path.partition('?')[0]).rstrip('/')}/"


def is_under(url: str, section: str) -> bool:
    """Returns whether a URL, or a reference that starts with a slash, is in the section. Only paths are compared."""
    path = url if url.startswith("/") else "/" + "".join(url.split("/", 3)[3:])
    return path.startswith(section) or path.partition("?")[0] == section[:-1]


def landed_section(asked: str, route: Route) -> str:
    """Returns the section's path after its redirects are followed, such as /en/docs/ for /docs/."""
    path = section_of(path_of(route.urls[-1]))
    if (start := path.lower().find(asked.lower())) >= 0:
        return path[: start + len(asked)]
    if not route.stays_at_home:
        return WHOLE_SITE
    return section_of("/".join(path.split("/")[: asked.count("/")]))
