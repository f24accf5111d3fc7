"""Parses the observation `tree`: what npm, uv, .NET or a bundle's own folders said of a package's dependencies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from packaging.metadata import RawMetadata, parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pipelines.formats.shapes import Json, load_json, mapping, text
from pipelines.package.trees import Tree, graph, read_tree, tree_observation

Identity = tuple[str, str, str]
"""Ecosystem, name and version."""

_ROOT = ""
_NPM_NEEDS = ("dependencies", "optionalDependencies", "peerDependencies", "devDependencies")


def parse_tree(seen: Json) -> Tree | None:
    """Returns None if nothing resolved, so that an empty tree cannot earn the points of a partial one."""
    # Older scans stored the parsed graph.
    tree = read_tree(seen if "packages" in seen else _parse(seen))
    if seen.get("install_failed") and not tree.unresolved:
        tree = tree._replace(unresolved=("its dependencies as a whole",))
    return tree if tree.dependencies or tree.others or not tree.unresolved else None


def _parse(seen: Json) -> Json:
    root, unresolved = tuple(seen["root"]), seen.get("unresolved", ())
    match seen["format"]:
        case "npm":
            return npm_tree(seen["source"], root, seen["manifests"], seen["start"], unresolved)
        case "uv":
            return uv_tree(root, seen["compiled"], unresolved, seen["build_tools"])
        case "core-metadata":
            return vendored_python_tree(root, [parse_email(each)[0] for each in seen["shipped"]], seen["declared"])
        case _:
            return dotnet_tree(root, mapping(load_json(seen["deps"])))


def npm_observation(source: str, root: Identity, manifests: dict[str, Json], start: str) -> Json:
    """Keeps only the names, versions and ranges, since a lock file's addresses can hold credentials."""
    kept = {
        folder: {key: text(manifest[key]) for key in ("name", "version") if key in manifest}
        | {
            key: {name: str(wanted) for name, wanted in needs.items()}
            for key in _NPM_NEEDS
            if (needs := mapping(manifest.get(key)))
        }
        for folder, manifest in manifests.items()
    }
    return {"format": "npm", "source": source, "root": root, "manifests": kept, "start": start}


def npm_tree(source: str, root: Identity, manifests: dict[str, Json], start: str, skipped: Iterable[str] = ()) -> Json:
    """Builds the tree from `manifests`, which are by folder as in a lock file. Peers and extraneous packages are not
    production.
    """
    unresolved = []

    def identify(folder: str) -> Identity:
        manifest = manifests[folder]
        name = text(manifest.get("name")) or folder.rpartition("node_modules/")[2]
        return root if folder == start else ("npm", name, text(manifest.get("version")))

    def needs(folder: str) -> Iterator[str]:
        required, optional = (mapping(manifests[folder].get(key)) for key in ("dependencies", "optionalDependencies"))
        for name, wanted in (required | optional).items():
            if (found := _node_lookup(manifests, folder, name)) and text(manifests[found].get("version")):
                yield found
            # A lock has the optional packages of every platform, and a bundle only those of its own.
            elif name not in optional or source == "resolver":
                unresolved.append(f"{name}@{wanted}")
        if folder == start and source == "bundle":
            yield from _undeclared(manifests, start)

    def brings(folder: str) -> Iterator[str]:
        keys = ("dependencies", "optionalDependencies", "peerDependencies")
        names = (name for key in keys for name in mapping(manifests[folder].get(key)))
        return filter(None, (_node_lookup(manifests, folder, name) for name in names))

    packages = graph(start, identify, needs)
    reached = {(each["name"], each["version"]) for each in graph(start, identify, brings)}
    loose = [folder for folder in manifests if folder and identify(folder)[1:] not in reached]
    installed = graph(start, identify, lambda folder: [*brings(folder), *(loose if folder == start else ())])
    return tree_observation(source, packages, [*unresolved, *skipped], installed)


def _undeclared(manifests: dict[str, Json], start: str) -> list[str]:
    """Finds the packages that a bundle ships but never declares, even for development. Its code can load those too."""
    declared, waiting = {start}, [start]
    while waiting:
        folder = waiting.pop()
        keys = ("dependencies", "optionalDependencies", *(["devDependencies"] if folder == start else []))
        names = (name for key in keys for name in mapping(manifests[folder].get(key)))
        found = {each for name in names if (each := _node_lookup(manifests, folder, name))} - declared
        declared |= found
        waiting += found
    return sorted(manifests.keys() - declared)


def _node_lookup(manifests: dict[str, Json], folder: str, name: str) -> str | None:
    while (candidate := f"{folder}/node_modules/{name}".lstrip("/")) not in manifests:
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    return candidate


def uv_tree(root: Identity, compiled: str, unresolved: Iterable[str] = (), build_tools: str = "") -> Json:
    """Builds the tree from the output of `uv pip compile --annotation-style line`, for the package and for
    its builds.
    """
    versions, needs = {}, defaultdict(list)
    own_name = root[1] if root[0] == "pypi" else None
    for name, version, parents in re.findall(r"^([\w.-]+)==(\S+).*# via (.*)$", compiled, re.MULTILINE):
        if name != own_name:
            versions[name] = version
            for parent in parents.split(", "):
                if not parent.startswith("-c "):
                    needs[_ROOT if parent == own_name or parent.startswith("-r ") else parent].append(name)
    packages = graph(_ROOT, lambda name: ("pypi", name, versions[name]) if name else root, needs.__getitem__)
    pins = re.findall(r"^([\w.-]+)==(\S+)", build_tools, re.MULTILINE)
    tools: list[Identity] = [("pypi", name, version) for name, version in pins]
    return tree_observation("resolver", packages, unresolved, graph(root, lambda each: each, lambda _: tools))


def requirement(line: object) -> Requirement | None:
    try:
        parsed = Requirement(text(line))
    except (InvalidRequirement, ValueError, SyntaxError, RecursionError):
        return None
    # In a requirements file, a line break in a marker would start an option, and a version after === could be a path.
    is_plain = str(parsed).isprintable() and re.fullmatch(r"[\w.,*+<>=!~-]*", str(parsed.specifier))
    return parsed if is_plain else None


def vendored_python_tree(root: Identity, shipped: list[RawMetadata], declared: list[str]) -> Json:
    """Every package in the bundle is a dependency. It is direct if no other package there requires it."""

    def names(lines: Iterable[str]) -> list[str]:
        return [canonicalize_name(each.name) for each in map(requirement, lines) if each]

    identities = [("pypi", str(canonicalize_name(each.get("name", ""))), each.get("version", "")) for each in shipped]
    places = {name: place for place, (_, name, _) in enumerate(identities)}
    needs = {
        place: [places[name] for name in names(each.get("requires_dist", [])) if name in places]
        for place, each in enumerate(shipped)
    }
    needed = {found for place, others in needs.items() for found in others if found != place}
    wanted = dict.fromkeys(names(declared))
    needs[-1] = [place for place, (_, name, _) in enumerate(identities) if name in wanted or place not in needed]
    everything = [*identities, root]
    reached = {(each["name"], each["version"]) for each in graph(-1, everything.__getitem__, needs.__getitem__)}
    needs[-1] += [place for place, identity in enumerate(identities) if identity[1:] not in reached]
    packages = graph(-1, everything.__getitem__, needs.__getitem__)
    return tree_observation("bundle", packages, [name for name in wanted if name not in places])


def dotnet_tree(root: Identity, deps: Json) -> Json:
    """Builds the tree from a deps.json. The tool's own projects are not packages, so their dependencies are direct."""
    target = mapping(mapping(deps.get("targets")).get(text(mapping(deps.get("runtimeTarget")).get("name"))))
    libraries = mapping(deps.get("libraries"))
    keys = {key.partition("/")[0].lower(): key for key in target}
    is_package = {key: mapping(libraries.get(key)).get("type") in ("package", "runtimepack") for key in target}

    def named_by(key: str) -> list[str]:
        found = (keys.get(name.lower()) for name in mapping(mapping(target[key]).get("dependencies")))
        return [each for each in found if each and is_package[each]]

    def identify(key: str) -> Identity:
        name, _, version = key.removeprefix("runtimepack.").partition("/")
        return ("nuget", name, version) if key else root

    needs = {key: named_by(key) for key in target}
    needed = {each for others in needs.values() for each in others}
    direct = [each for key in target if not is_package[key] for each in needs[key]]
    needs[_ROOT] = direct + [key for key in target if is_package[key] and key not in needed]
    return tree_observation("bundle", graph(_ROOT, identify, needs.__getitem__))
