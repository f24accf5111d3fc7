"""A package as a user names it: a purl, the URL of a bundle, or a file."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from packageurl import PackageURL

from pipelines.package.signed_urls import shown_url
from pipelines.urls import MAX_URL_LENGTH, normal_url, without_credentials
from warehouse.kind import InvalidTargetError, Naming

# `npm pack` writes .tgz, and a Python build writes .tar.gz.
_FILE_ENDINGS = {".tgz": "npm", ".whl": "pypi", ".tar.gz": "pypi", ".nupkg": "nuget", ".mcpb": "mcpb", ".dxt": "mcpb"}
_NAMES = {
    "npm": re.compile(r"(?:@[a-z0-9~][\w.~-]*/[\w~-]|[a-z0-9~])[\w.~-]*", re.IGNORECASE | re.ASCII),
    "pypi": re.compile(r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"),
    "nuget": re.compile(r"\w+(?:[.-]\w+)*", re.ASCII),
    "oci": re.compile(r"[a-z0-9][a-z0-9._/-]*"),
    "cargo": re.compile(r"[a-z0-9_][a-z0-9_-]*", re.IGNORECASE | re.ASCII),
}
_MAX_NAME_LENGTH = 214
_VERSION = re.compile(r"\w[\w.+!-]{0,127}", re.ASCII)
_IMAGE_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}")
_IMAGE_REPOSITORY = re.compile(r"(?:https?://)?[a-z0-9\[][a-z0-9.:\]-]*(?:/[a-z0-9][a-z0-9._-]*)*")
_BUNDLE_URL = re.compile(r"https?://[^/?#]+/[^?#]*\.(?:mcpb|dxt)(?:[?#].*)?|https?://.*#sha256=\w*", re.IGNORECASE)
_DOCKER_HUB = "docker.io"


class PackageTarget(NamedTuple):
    listed: str
    ecosystem: str
    name: str
    """As its registry spells it. Of an image, the repository with its host. Of a URL or a file, the file's name."""
    version: str | None = None
    """None for the latest. Of an image, the digest or else the tag."""
    url: str | None = None
    sha256: str | None = None
    """The digest that a bundle must have."""
    path: Path | None = None

    @property
    def package(self) -> str:
        """Returns the package's name without a version."""
        return self.path.as_uri() if self.path else self.url or purl_of(self.ecosystem, self.name)

    @property
    def id(self) -> str:
        return purl_of(self.ecosystem, self.name, self.version) if self.version else self.package


def purl_of(ecosystem: str, name: str, version: str | None = None) -> str:
    if ecosystem == "oci":
        is_digest = ":" in (version or "")
        qualifiers = {"repository_url": name} | ({"tag": version} if version and not is_digest else {})
        return str(PackageURL("oci", None, name.rpartition("/")[2], version if is_digest else None, qualifiers))
    return f"pkg:{ecosystem}/{quote(name.lower() if ecosystem == 'nuget' else name)}" + (
        f"@{quote(version)}" if version else ""
    )


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def is_package(text: str) -> bool:
    """Whether the text is meant as a package rather than a site, valid or not."""
    text = text.strip().lower()
    if text.startswith(("http://", "https://")):
        return bool(_BUNDLE_URL.fullmatch(text))
    return text.startswith("pkg:") or text.endswith(tuple(_FILE_ENDINGS))


def parse_package(text: str) -> PackageTarget:
    text = text.strip()
    if len(text) > MAX_URL_LENGTH or not text.isprintable() or not is_package(text):
        raise InvalidTargetError("is not a purl, an MCPB bundle, a tarball or a wheel")
    if text.lower().startswith("pkg:"):
        return _from_purl(without_credentials(text))
    if text.lower().startswith(("http://", "https://")):
        return _from_url(without_credentials(text))
    if "://" in text and not text.lower().startswith("file://"):
        raise InvalidTargetError("is not an http or https URL")
    path = Path(os.path.expanduser(unquote(text[7:]) if "://" in text else text))  # noqa: PTH111
    ecosystem = next(ecosystem for ending, ecosystem in _FILE_ENDINGS.items() if text.lower().endswith(ending))
    return PackageTarget(text, ecosystem, path.name, path=path.parent.resolve() / path.name)


def _from_url(text: str) -> PackageTarget:
    address, _, digest = text.partition("#sha256=")
    if (url := normal_url(address)) is None:
        raise InvalidTargetError("is not a valid URL")
    if shown_url(address) != address:
        raise InvalidTargetError("holds a credential, which would be stored, so scan the downloaded file instead")
    if digest and not re.fullmatch(r"[0-9a-fA-F]{64}", digest):
        raise InvalidTargetError("has no valid SHA-256")
    name = unquote(url.partition("?")[0].rpartition("/")[2])
    return PackageTarget(text, "mcpb", name, url=url, sha256=digest.lower() or None)


def _from_purl(text: str) -> PackageTarget:
    try:
        purl = PackageURL.from_string(f"pkg:{text[4:]}")
    except ValueError:
        raise InvalidTargetError("is not a valid purl") from None
    if purl.type not in _NAMES:
        raise InvalidTargetError("is not an npm, PyPI, NuGet, OCI or Cargo package")
    qualifiers = purl.qualifiers if isinstance(purl.qualifiers, dict) else {}
    name = "/".join(filter(None, (purl.namespace, purl.name)))
    name = python_name(name) if purl.type == "pypi" else name.lower() if purl.type == "oci" else name
    if purl.type == "npm" and (spelled := re.search(re.escape(name), unquote(text.partition("/")[2]), re.IGNORECASE)):
        # The library lowers the name, but npm's older names have capitals and differ by them.
        name = spelled[0]
    version = purl.version or (qualifiers.get("tag") if purl.type == "oci" else None)
    if len(name) > _MAX_NAME_LENGTH or not _NAMES[purl.type].fullmatch(name):
        raise InvalidTargetError("has no valid package name")
    if version and not (_VERSION.fullmatch(version) or (purl.type == "oci" and _IMAGE_DIGEST.fullmatch(version))):
        raise InvalidTargetError("has no exact version")
    if purl.type == "oci":
        name = _image_repository(name, qualifiers.get("repository_url", "").lower().rstrip("/"))
    return PackageTarget(text, purl.type, name, None if version == "latest" else version)


def _image_repository(name: str, repository_url: str) -> str:
    """The purl's repository_url should end in the image's name, but is often written without it."""
    if repository_url and not _IMAGE_REPOSITORY.fullmatch(repository_url):
        raise InvalidTargetError("has no valid repository_url")
    stated = repository_url.rpartition("://")[2]
    reference = stated if stated.endswith(f"/{name}") else f"{stated}/{name}".lstrip("/")
    host, slash, path = reference.partition("/")
    if not (slash and (re.search(r"[.:]", host) or host == "localhost")):
        host, path = _DOCKER_HUB, reference
    return f"{host}/library/{path}" if host == _DOCKER_HUB and "/" not in path else f"{host}/{path}"


def name_package(text: str) -> Naming:
    """Names a package target. Its `host` is its id without the version."""
    package = parse_package(text)
    return Naming("package", package.listed, package.id, package.package, package.ecosystem)
