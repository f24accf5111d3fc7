"""One normal form for the many ways in which packages name their source repository."""

import re
from itertools import takewhile

from pipelines.urls import host_of, normal_url, origin_of, path_of

GITHUB = "https://github.com"
GITLAB = "https://gitlab.com"
_SHORTHANDS = {"github": GITHUB, "gitlab": GITLAB, "bitbucket": "https://bitbucket.org"}
_FORGES = (*_SHORTHANDS.values(), "https://codeberg.org", "https://git.sr.ht")
_SEGMENT = re.compile(r"(?!\.+$)[\w.~%+-]+", re.ASCII)
_PAGES = ("-", "tree", "blob", "issues")
_NOT_OWNERS = ("sponsors", "orgs", "users", "marketplace", "apps")


def repository_url(declared: str | None) -> str | None:
    """The repository's web address, without any folder or page within it. None if the text names no repository."""
    text = re.sub(r"^git\+", "", (declared or "").strip(), flags=re.IGNORECASE)
    if short := re.fullmatch(r"(?:(github|gitlab|bitbucket):)?([\w-]+/[^:#\s]+)(?:#.*)?", text):
        text = f"{_SHORTHANDS[short[1] or 'github']}/{short[2]}"
    elif ssh := re.fullmatch(r"(?:(?:ssh|git)://(?:[^@/]+@)?|[^@/:]+@)([^:/]+)(?::\d+/|:/?|/)(.+)", text):
        text = f"https://{ssh[1]}/{ssh[2]}"
    if (url := normal_url(text if "://" in text else f"https://{text}")) is None:
        return None
    forge = f"https://{host_of(url).removeprefix('www.')}"
    origin = forge if forge in _FORGES else origin_of(url)
    segments = [each for each in path_of(url).partition("?")[0].split("/") if each]
    if origin in _FORGES and origin != GITLAB:
        segments = segments[:2]
    segments[2:] = takewhile(lambda each: each not in _PAGES, segments[2:])
    if not (segments and all(map(_SEGMENT.fullmatch, segments))):
        return None
    path = "/".join(segments).removesuffix(".git")
    if origin not in _FORGES:
        return f"{origin}/{path}"
    return f"{origin}/{path.lower()}" if len(segments) > 1 and segments[0] not in _NOT_OWNERS else None


def is_on_forge(link: str) -> bool:
    """Whether a link of any kind, such as a homepage, leads into a repository."""
    return "://" in link and (url := repository_url(link)) is not None and origin_of(url) in _FORGES
