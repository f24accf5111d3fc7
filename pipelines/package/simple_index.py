"""Reads a project's page in a Python simple index, in JSON (PEP 691) or HTML (PEP 503).

The library pypi-simple is not used: it drops the upload times in HTML pages, and parses them over four times as
slowly.
"""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, sys_tags
from packaging.utils import BuildTag, parse_sdist_filename, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from selectolax.lexbor import LexborHTMLParser

from pipelines.formats.shapes import Json, load_json, mapping, mappings, text, utf8

ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"


class IndexFile(NamedTuple):
    name: str
    url: str
    version: Version
    tags: frozenset[Tag]
    """Empty for an sdist."""
    listed: Json
    """Its item of `files`, as in the JSON form."""
    build: BuildTag

    @property
    def fits_this_python(self) -> bool:
        """Like pip, this ignores a Requires-Python that cannot be parsed."""
        with suppress(InvalidSpecifier):
            return SpecifierSet(text(self.listed.get("requires-python"))).contains(platform.python_version(), True)
        return True

    @property
    def digest(self) -> str | None:
        hashes = mapping(self.listed.get("hashes"))
        known = (name for name in ("sha256", "sha512", "sha384", "sha1") if text(hashes.get(name)))
        return next((f"{name}:{hashes[name].lower()}" for name in known), None)


class IndexPage(NamedTuple):
    files: list[IndexFile]
    status: str
    status_reason: str

    def files_of(self, version: str | None) -> list[IndexFile]:
        """Returns the files of a version, or of the version that pip would choose."""
        try:
            wanted = Version(version) if version else max(self.files, key=_preference).version
        except (InvalidVersion, ValueError):
            return []
        return [file for file in self.files if file.version == wanted]


def _preference(file: IndexFile) -> tuple[bool, bool, Version]:
    return not file.listed.get("yanked"), not file.version.is_prerelease, file.version


def read_project(body: bytes, url: str) -> IndexPage:
    page = mapping(load_json(body)) or _as_json(utf8(body))
    files = []
    for listed in mappings(page.get("files")):
        name = text(listed.get("filename"))
        # Eggs and installers have other file names, and are skipped.
        with suppress(ValueError):
            if name.endswith(".whl"):
                _, version, build, tags = parse_wheel_filename(name)
            else:
                version, build, tags = parse_sdist_filename(name)[1], (), frozenset()
            files.append(
                IndexFile(name, urljoin(url, text(listed.get("url"))).partition("#")[0], version, tags, listed, build)
            )
    status = mapping(page.get("project-status"))
    return IndexPage(files, text(status.get("status")), text(status.get("reason")))


def _as_json(html: str) -> Json:
    page, files = LexborHTMLParser(html), []
    for link in page.css("a[href]"):
        attributes = link.attributes
        url, _, fragment = (attributes["href"] or "").partition("#")
        algorithm, _, digest = fragment.partition("=")
        file = {
            "filename": unquote(url.partition("?")[0].rpartition("/")[2]),
            "url": url,
            "hashes": {algorithm: digest} if algorithm in hashlib.algorithms_guaranteed else {},
            "yanked": attributes.get("data-yanked") or "data-yanked" in attributes,
            "core-metadata": "data-core-metadata" in attributes,
            "requires-python": attributes.get("data-requires-python"),
            "upload-time": attributes.get("data-upload-time"),
        }
        files.append(file | ({"provenance": attributes["data-provenance"]} if "data-provenance" in attributes else {}))
    tags = (page.css_first(f'meta[name="pypi:project-status{ending}"]') for ending in ("", "-reason"))
    status, reason = (tag and tag.attributes.get("content") for tag in tags)
    return {"files": files, "project-status": {"status": status, "reason": reason}}


@cache
def _tag_ranks() -> dict[Tag, int]:
    return {tag: rank for rank, tag in enumerate(sys_tags())}


def files_to_read(files: list[IndexFile]) -> list[IndexFile]:
    """Returns the best wheel for this machine and the sdist. The first of them is the one to install."""
    ranks = _tag_ranks()

    files = [file for file in files if file.fits_this_python] or files

    def rank(file: IndexFile) -> int:
        return min(ranks.get(tag, len(ranks)) for tag in file.tags)

    # Of wheels that fit equally well, pip and uv take the one with the highest build tag.
    wheels = sorted((file for file in files if file.tags), key=lambda file: (-rank(file), file.build), reverse=True)[:1]
    sdists = [file for file in files if not file.tags][:1]
    return wheels + sdists if wheels and rank(wheels[0]) < len(ranks) else sdists + wheels
