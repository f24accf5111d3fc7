"""A package's dependencies, as a stored graph and as a list with the path to each."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from packageurl import PackageURL

from pipelines.formats.shapes import Json, clipped

Key = TypeVar("Key", bound=Hashable)

_PACKAGES = 5000
_LONGEST_PATH = 32
_UNRESOLVED = 100


class Dependency(NamedTuple):
    ecosystem: str
    """A purl type: npm, pypi or nuget, and others in an SBOM."""
    name: str
    version: str
    purl: str
    path: tuple[str, ...] = ()
    """name@version of each package on a shortest way from the root to this one, both included."""
    is_direct: bool = True
    is_production: bool = True


class Tree(NamedTuple):
    source: str
    """resolver, bundle or sbom."""
    root: Dependency
    dependencies: tuple[Dependency, ...]
    """The production dependencies, nearest first. Each name and version comes once, and the root is left out."""
    unresolved: tuple[str, ...] = ()
    others: tuple[Dependency, ...] = ()
    """What else an install brings, such as peers and build requirements."""

    @property
    def is_partial(self) -> bool:
        return bool(self.unresolved)


def graph(
    root: Key, identify: Callable[[Key], tuple[str, str, str]], needs: Callable[[Key], Iterable[Key]]
) -> list[Json]:
    """Lists the packages that the root reaches, breadth first, each with its ecosystem, name, version and nearest
    parent.
    """
    packages: list[Json] = []
    places: dict[tuple[str, str, str], int] = {}
    seen = {root}
    waiting: deque[tuple[Key, int | None]] = deque([(root, None)])
    while waiting:
        key, parent = waiting.popleft()
        ecosystem, name, version = identity = identify(key)
        if identity not in places:
            places[identity] = len(packages)
            packages.append(
                {"ecosystem": ecosystem, "name": clipped(name), "version": clipped(version), "parent": parent}
            )
        for needed in needs(key):
            if needed not in seen:
                seen.add(needed)
                waiting.append((needed, places[identity]))
    return packages


def tree_observation(
    source: str, packages: list[Json], unresolved: Iterable[str] = (), installed: list[Json] | None = None
) -> Json:
    """`packages` is the graph for production, and `installed` one of all that an install brings, if that is more."""
    installed = installed or []
    beyond = [f"more than {_PACKAGES} packages"] if max(len(packages), len(installed)) > _PACKAGES else []
    left_out = [*beyond, *map(clipped, dict.fromkeys(unresolved))][:_UNRESOLVED]
    known = {(each["ecosystem"], each["name"], each["version"]) for each in packages}
    others = [
        {"ecosystem": each.ecosystem, "name": each.name, "version": each.version, "path": list(each.path)}
        for each in _read_graph(installed[:_PACKAGES])
        if each[:3] not in known
    ]
    return {"source": source, "packages": packages[:_PACKAGES], "unresolved": left_out, "others": others}


def path_to(name: str, version: str, above: tuple[str, ...]) -> tuple[str, ...]:
    """Cuts the middle out of a long path, so that a long chain does not take quadratic space."""
    return *(above if len(above) < _LONGEST_PATH else (*above[: _LONGEST_PATH - 2], "…")), f"{name}@{version}"


def read_tree(observation: Json) -> Tree:
    root, *dependencies = _read_graph(observation["packages"])
    others = (
        _dependency(each, tuple(each["path"]))._replace(is_production=False) for each in observation.get("others", ())
    )
    return Tree(observation["source"], root, tuple(dependencies), tuple(observation["unresolved"]), tuple(others))


def _read_graph(packages: list[Json]) -> list[Dependency]:
    read: list[Dependency] = []
    for package in packages:
        above = () if package["parent"] is None else read[package["parent"]].path
        read.append(_dependency(package, path_to(package["name"], package["version"], above)))
    return read


def _dependency(package: Json, path: tuple[str, ...]) -> Dependency:
    ecosystem, name, version = (package[key] for key in ("ecosystem", "name", "version"))
    namespace, _, short_name = name.rpartition("/")
    purl = PackageURL(ecosystem, namespace or None, short_name.strip() or "-", version or None).to_string()
    return Dependency(ecosystem, name, version, purl, path, len(path) < 3)


def tree_facts(tree: Tree) -> Json:
    return {"source": tree.source, "packages": len(tree.dependencies), "unresolved": list(tree.unresolved)}
