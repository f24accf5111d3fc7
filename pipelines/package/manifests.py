"""What a package says of itself, in package.json, Python's core metadata, a nuspec or a bundle's manifest.json."""

import re
from email.parser import HeaderParser
from typing import NamedTuple

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from pipelines.formats.shapes import Json, items, load_json, load_xml, mapping, one_or_many, text, xml_name
from pipelines.package.repositories import is_on_forge
from pipelines.package.targets import python_name
from pipelines.urls import without_credentials

MANIFEST_PATHS = {
    "npm": r"package\.json",
    "sdist": r"PKG-INFO",
    "wheel": r"[^/]+\.dist-info/METADATA",
    "nupkg": r"[^/]+\.nuspec",
    "mcpb": r"manifest\.json",
}
_MAX_CHARS = 500
_SOURCE_LABELS = ("repository", "source", "sourcecode", "code", "github", "gitlab", "git")


class Description(NamedTuple):
    name: str
    version: str
    repository: str | None
    license: str | None


def manifest_text(archive: Json) -> str | None:
    """The package.json, PKG-INFO, METADATA, nuspec or manifest.json in an archive's stored listing."""
    pattern = re.compile(MANIFEST_PATHS[archive["kind"]], re.IGNORECASE)
    return next((content for name, content in archive["files"].items() if pattern.fullmatch(name)), None)


def parse_manifest(ecosystem: str, content: str) -> Json:
    """Parses a manifest. The result is empty if the text is not valid."""
    content = content.removeprefix("\ufeff")
    if ecosystem == "pypi":
        return _core_metadata(content)
    return _nuspec(content) if ecosystem == "nuget" else mapping(load_json(content))


def describe(ecosystem: str, manifest: Json) -> Description:
    name, version = (text(manifest.get(key))[:_MAX_CHARS] for key in ("name", "version"))
    repository, licence = (_python if ecosystem == "pypi" else _others)(manifest)
    return Description(
        python_name(name) if ecosystem == "pypi" else name,
        version,
        without_credentials(repository[:_MAX_CHARS]) or None,
        licence[:_MAX_CHARS] or None,
    )


def is_spdx(licence: str) -> bool:
    try:
        canonicalize_license_expression(licence)
    except (InvalidLicenseExpression, MemoryError, RecursionError):
        return False
    return True


def _core_metadata(content: str) -> Json:
    """Parses Python's core metadata, and names the fields as PyPI's JSON API does."""
    headers = HeaderParser().parsestr(content)
    names = ("name", "version", "license", "license-expression", "home-page", "requires-python")
    links = (str(each).partition(",") for each in headers.get_all("project-url", []))
    return {name.replace("-", "_"): str(headers[name]) for name in names if name in headers} | {
        "project_urls": {label.strip(): url.strip() for label, _, url in links},
        "classifiers": list(map(str, headers.get_all("classifier", []))),
    }


def _nuspec(content: str) -> Json:
    # The text is decoded already, whatever encoding it declares.
    root = load_xml(re.sub(r"^\s*<\?xml[^>]*>", "", content).encode(errors="replace"))
    metadata = () if root is None else root.iterfind("{*}metadata/*")
    fields = {xml_name(each)[1]: each.get("url") or (each.text or "").strip() for each in metadata}
    return fields | {"name": fields.get("id"), "homepage": fields.get("projectUrl")} if fields else {}


def _others(manifest: Json) -> tuple[str, str]:
    declared = next(iter(one_or_many(manifest.get("repository"))), None)
    homepage = text(manifest.get("homepage"))
    repository = text(declared) or text(mapping(declared).get("url")) or (homepage if is_on_forge(homepage) else "")
    # Old npm packages list objects, and old NuGet packages give only a link.
    licences = one_or_many(manifest.get("license") or manifest.get("licenses") or manifest.get("licenseUrl"))
    return repository, " OR ".join(filter(None, (text(each) or text(mapping(each).get("type")) for each in licences)))


def _python(metadata: Json) -> tuple[str, str]:
    links = {re.sub(r"[\W_]", "", key).lower(): text(url) for key, url in mapping(metadata.get("project_urls")).items()}
    others = (links.get("homepage", ""), text(metadata.get("home_page")), *links.values())
    repository = next(filter(None, map(links.get, _SOURCE_LABELS)), None) or next(filter(is_on_forge, others), "")
    classified = (text(each) for each in items(metadata.get("classifiers")))
    licences = (
        text(metadata.get("license_expression")),
        text(metadata.get("license")),
        *(each.rpartition(":: ")[2] for each in classified if each.startswith("License ::")),
    )
    return repository, next((each for each in licences if each and each != "UNKNOWN"), "")
