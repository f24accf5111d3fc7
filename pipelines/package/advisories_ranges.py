"""Whether an OSV record's `affected` block holds a version, by each ecosystem's own order of versions."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import semver
from packaging.version import Version
from univers import versions

from pipelines.formats.shapes import Json

_MAX_VERSION_CHARS = 256
# At one version, a range ends before the next begins, unless that version is itself the last affected.
_EVENT_ORDER = {"fixed": 0, "introduced": 1, "last_affected": 2}


class Unordered(Exception):
    """A version does not follow its ecosystem's rules."""


def _semantic(version: str) -> Any:
    return semver.Version.parse(version.removeprefix("v"), optional_minor_and_patch=True)


def _composer(version: str) -> Any:
    """Composer's order of dev, alpha, beta, RC and patch is that of PEP 440, where a patch is called post."""
    return Version(re.sub(r"[-._]?(?:patch|pl|p)(?=[-.]?\d*$)", ".post", version.lower()))


def _alpine(version: str) -> Any:
    """The order is Gentoo's, but for snapshots, which come between a release and its first patch."""
    return versions.GentooVersion(re.sub(r"_(?:cvs|svn|git|hg)", "_p0_p", version))


_PARSERS: dict[str, Callable[[str], Any]] = {
    "npm": _semantic,
    "Go": _semantic,
    "crates.io": _semantic,
    "PyPI": Version,
    "Packagist": _composer,
    "NuGet": lambda version: versions.NugetVersion(version.lower()),
    "Maven": versions.MavenVersion,
    "RubyGems": versions.RubygemsVersion,
    "Debian": versions.DebianVersion,
    "Ubuntu": versions.DebianVersion,
    "Alpine": _alpine,
    "Wolfi": _alpine,
    "Chainguard": _alpine,
    "AlmaLinux": versions.RpmVersion,
    "Rocky Linux": versions.RpmVersion,
}


@lru_cache(maxsize=2**14)
def ordered(ecosystem: str, version: str) -> Any:
    """Returns a sort key. Compare it only with `<` and `==`, since some of the libraries get `<=` wrong."""
    if len(version) > _MAX_VERSION_CHARS:
        raise Unordered(version[:_MAX_VERSION_CHARS])
    try:
        return _PARSERS[ecosystem.partition(":")[0]](version)
    except Exception as error:  # each scheme has an exception of its own
        raise Unordered(version) from error


def affects(block: Json, version: str) -> bool:
    """Raises Unordered if the answer depends on a range whose versions cannot be compared."""
    ecosystem = block["package"]["ecosystem"]
    if version in block["versions"]:
        return True
    failure = None
    for version_range in block["ranges"]:
        try:
            if _in_range(ecosystem, version_range["events"], version):
                return True
        except Unordered as error:
            failure = error
    if failure and not block["versions"]:
        raise failure
    return ecosystem in ("PyPI", "NuGet") and any(_same(ecosystem, version, listed) for listed in block["versions"])


def _same(ecosystem: str, one: str, other: str) -> bool:
    """These registries treat 1.0 and 1.0.0 as the same version."""
    try:
        return bool(ordered(ecosystem, one) == ordered(ecosystem, other))
    except Unordered:
        return False


def _in_range(ecosystem: str, events: list[dict[str, str]], version: str) -> bool:
    bounds = [(kind, bound) for event in events for kind, bound in event.items()]
    limits = [bound for kind, bound in bounds if kind == "limit"]
    if limits and not any("*" in limit or ordered(ecosystem, version) < ordered(ecosystem, limit) for limit in limits):
        return False
    timeline = sorted(
        (ordered(ecosystem, bound), _EVENT_ORDER[kind], kind)
        for kind, bound in bounds
        if kind != "limit" and (kind, bound) != ("introduced", "0")
    )
    affected = ("introduced", "0") in bounds
    for bound, _, kind in timeline:
        here = ordered(ecosystem, version)
        if bound < here or (bound == here and kind != "last_affected"):
            affected = kind == "introduced"
    return affected


def first_fix(blocks: list[Json], version: str) -> str | None:
    """Returns the lowest fixed version above this one that no block affects. All blocks must be of one ecosystem."""
    fixes = []
    for block in blocks:
        ecosystem = block["package"]["ecosystem"]
        for fix in (event["fixed"] for span in block["ranges"] for event in span["events"] if "fixed" in event):
            try:
                is_upgrade = ordered(ecosystem, version) < ordered(ecosystem, fix)
                if is_upgrade and not any(affects(other, fix) for other in blocks):
                    fixes.append((ordered(ecosystem, fix), fix))
            except Unordered:
                continue
    return min(fixes)[1] if fixes else None
