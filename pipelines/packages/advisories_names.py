"""The ecosystem, name and version under which OSV files the package that a purl names."""

import re
from functools import lru_cache
from typing import NamedTuple

from packageurl import PackageURL
from packaging.utils import canonicalize_name

from pipelines.documents.shapes import mapping

_LANGUAGES = {
    "npm": "npm",
    "pypi": "PyPI",
    "nuget": "NuGet",
    "golang": "Go",
    "cargo": "crates.io",
    "maven": "Maven",
    "gem": "RubyGems",
    "composer": "Packagist",
}
_DEBIAN = {"bullseye": "11", "bookworm": "12", "trixie": "13", "forky": "14"}
_UBUNTU_LTS = {
    "trusty": "14.04",
    "xenial": "16.04",
    "bionic": "18.04",
    "focal": "20.04",
    "jammy": "22.04",
    "noble": "24.04",
    "resolute": "26.04",
}
_CODENAMES = {**_DEBIAN, **_UBUNTU_LTS, "questing": "25.10"}
# The releases that OSV follows in full. For another, finding no advisory would prove nothing.
_RELEASES = {
    ("apk", "alpine"): {f"3.{minor}": f"Alpine:v3.{minor}" for minor in range(10, 25)},
    ("deb", "debian"): {number: f"Debian:{number}" for number in _DEBIAN.values()},
    ("deb", "ubuntu"): {number: f"Ubuntu:{number}:LTS" for number in _UBUNTU_LTS.values()} | {"25.10": "Ubuntu:25.10"},
    ("rpm", "almalinux"): {number: f"AlmaLinux:{number}" for number in ("8", "9", "10")},
    ("rpm", "rocky"): {number: f"Rocky Linux:{number}" for number in ("8", "9", "10")},
}
_ROLLING = {("apk", "wolfi"): "Wolfi", ("apk", "chainguard"): "Chainguard"}
_VENDORS = {"alma": "almalinux", "rocky-linux": "rocky", "rockylinux": "rocky"}

ECOSYSTEMS = sorted(
    [*_LANGUAGES.values(), *_ROLLING.values(), *(name for names in _RELEASES.values() for name in names.values())]
)


class Query(NamedTuple):
    ecosystem: str
    name: str
    version: str

    @property
    def key(self) -> tuple[str, str]:
        return package_key(self.ecosystem, self.name)


@lru_cache(maxsize=256)
def covered_ecosystems(written: str) -> list[str]:
    """A distribution without a release stands for all of its releases."""
    return [name for name in ECOSYSTEMS if written.lower() in (name.lower(), name.lower().partition(":")[0])]


def package_key(ecosystem: str, name: str) -> tuple[str, str]:
    """Equal for every spelling of one package."""
    if ecosystem == "PyPI":
        return ecosystem, canonicalize_name(name)
    return ecosystem, name.lower() if ecosystem in ("NuGet", "Go", "Packagist") else name


def queries_for(purl: str, name: str = "") -> list[Query]:
    """Nothing if the package cannot be looked up. `name` restores the capitals and path that a purl may have lost."""
    try:
        package = PackageURL.from_string(purl)
    except ValueError:
        return []
    # Without a digit it is a placeholder, such as (devel) or UNKNOWN.
    if not package.version or not re.search(r"\d", package.version):
        return []
    if package.type not in _LANGUAGES:
        return _system_queries(package, package.version)
    ecosystem, version = _LANGUAGES[package.type], package.version
    full_name = (":" if ecosystem == "Maven" else "/").join(filter(None, (package.namespace, package.name)))
    if name.lower() in (full_name.lower(), f"{full_name}/{package.subpath}".lower()):
        full_name = name
    if ecosystem == "Go":
        version = version.removeprefix("go").removeprefix("v")
    return [Query(ecosystem, canonicalize_name(full_name) if ecosystem == "PyPI" else full_name, version)]


def _system_queries(package: PackageURL, version: str) -> list[Query]:
    """Distributions file advisories under the source package, which the `upstream` qualifier names."""
    qualifiers = mapping(package.qualifiers)
    vendor = (package.namespace or "").lower()
    ecosystem = _release((package.type, _VENDORS.get(vendor, vendor)), qualifiers)
    if not ecosystem:
        return []
    if qualifiers.get("epoch", "0") != "0" and ":" not in version:
        version = f"{qualifiers['epoch']}:{version}"
    source, _, source_version = qualifiers.get("upstream", package.name).partition("@")
    if package.type == "deb" or vendor == "alpine":
        return [Query(ecosystem, source, source_version or version)]
    if source.endswith(".src.rpm"):
        source = source.rsplit("-", 2)[0]
    # The others file some advisories under the binary package.
    return [Query(ecosystem, name, version) for name in dict.fromkeys((source, package.name))]


def _release(distribution: tuple[str, str], qualifiers: dict[str, str]) -> str | None:
    if distribution in _ROLLING:
        return _ROLLING[distribution]
    releases = _RELEASES.get(distribution, {})
    written = (qualifiers.get("distro") or qualifiers.get("os_version", "")).lower()
    release = written.rpartition("-")[2]
    # A snapshot, such as 3.21.0_alpha1, is not the release that it leads up to.
    if not (number := re.fullmatch(r"v?((\d+)(?:\.\d+)?)(?:\.\d+)?", _CODENAMES.get(release, release))):
        return None
    return releases.get(number[1]) or releases.get(number[2])
