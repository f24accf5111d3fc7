"""The ecosystem, name and version under which OSV files the package that a purl names."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from packageurl import PackageURL
from packaging.utils import canonicalize_name

from pipelines.formats.shapes import mapping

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
_CODENAMES = {
    "bullseye": "11",
    "bookworm": "12",
    "trixie": "13",
    "forky": "14",
    "duke": "15",
    "trusty": "14.04",
    "xenial": "16.04",
    "bionic": "18.04",
    "focal": "20.04",
    "jammy": "22.04",
    "noble": "24.04",
    "questing": "25.10",
    "resolute": "26.04",
}
# OSV's name for each, and the first release that it follows in full. For an earlier one, finding nothing would prove
# nothing. There is no last release: a later one counts if the source of advisories has records for it.
_DISTRIBUTIONS = {
    ("apk", "alpine"): ("Alpine", (3, 10)),
    ("deb", "debian"): ("Debian", (11,)),
    ("deb", "ubuntu"): ("Ubuntu", (14, 4)),
    ("rpm", "almalinux"): ("AlmaLinux", (8,)),
    ("rpm", "rocky"): ("Rocky Linux", (8,)),
}
_FIRST_UBUNTU_WITHOUT_LTS = (25, 10)
_ROLLING = {("apk", "wolfi"): "Wolfi", ("apk", "chainguard"): "Chainguard"}
_VENDORS = {"alma": "almalinux", "rocky-linux": "rocky", "rockylinux": "rocky"}

EXPORTS = sorted([*_LANGUAGES.values(), *_ROLLING.values(), *(name for name, _ in _DISTRIBUTIONS.values())])
"""The ecosystems that are looked up, as OSV names its exports."""


class Query(NamedTuple):
    ecosystem: str
    name: str
    version: str

    @property
    def key(self) -> tuple[str, str]:
        return package_key(self.ecosystem, self.name)


@lru_cache(maxsize=256)
def known_ecosystem(written: str) -> str | None:
    """Returns the ecosystem in OSV's spelling, or None if we never look packages up in it."""
    name, colon, release = written.partition(":")
    known = next((each for each in EXPORTS if each.lower() == name.lower()), None)
    return known + colon + release if known and re.fullmatch(r"(?:v?[\d.]+(?::LTS)?)?", release) else None


def export_of(ecosystem: str) -> str:
    """All releases of a distribution share one export."""
    return ecosystem.partition(":")[0]


def exports_for(purl_types: Iterable[str]) -> list[str]:
    """Returns the exports that packages of these types always need."""
    return sorted({_LANGUAGES[each] for each in purl_types if each in _LANGUAGES})


def package_key(ecosystem: str, name: str) -> tuple[str, str]:
    """Returns a key that is the same for every spelling of a package's name."""
    if ecosystem == "PyPI":
        return ecosystem, canonicalize_name(name)
    return ecosystem, name.lower() if ecosystem in ("NuGet", "Go", "Packagist") else name


def queries_for(purl: str, name: str = "") -> list[Query]:
    """Returns no queries if the package cannot be looked up. `name` restores the capitals and path that a purl may have
    lost.
    """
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
    # Other distributions file some advisories under the binary package.
    return [Query(ecosystem, name, version) for name in dict.fromkeys((source, package.name))]


def _release(distribution: tuple[str, str], qualifiers: dict[str, str]) -> str | None:
    if distribution in _ROLLING:
        return _ROLLING[distribution]
    written = (qualifiers.get("distro") or qualifiers.get("os_version", "")).lower()
    release = written.rpartition("-")[2]
    # A snapshot, such as 3.21.0_alpha1, is not the release that it leads up to.
    found = re.fullmatch(r"v?([0-9]{1,3})(?:\.([0-9]{1,3}))?(?:\.[0-9]+)?", _CODENAMES.get(release, release))
    if not found or distribution not in _DISTRIBUTIONS:
        return None
    name, first = _DISTRIBUTIONS[distribution]
    number = tuple(int(part) for part in found.groups() if part)[: len(first)]
    if len(number) < len(first) or number < first:
        return None
    if name == "Ubuntu":
        is_lts = number[0] % 2 == 0 and number[1] == 4
        label = f"Ubuntu:{number[0]}.{number[1]:02}"
        return f"{label}:LTS" if is_lts else label if number >= _FIRST_UBUNTU_WITHOUT_LTS else None
    return f"Alpine:v{number[0]}.{number[1]}" if name == "Alpine" else f"{name}:{number[0]}"
