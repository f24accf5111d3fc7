"""The packages that an SPDX or CycloneDX JSON document lists."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple, TypedDict

from packageurl import PackageURL

from pipelines.formats.shapes import Json, items, load_json, mapping, mappings, text

_SYSTEM_TYPES = ("apk", "deb", "rpm")
_TRIVY = "aquasecurity:trivy:Src"


class Listed(TypedDict):
    name: str
    version: str
    purl: str
    """Empty if the document gives none."""
    parent: int | None
    """The position of the nearest package that depends on it, which comes earlier. None for the image itself."""


class _Entry(NamedTuple):
    ref: str
    kind: str
    name: str
    version: str
    purl: str
    source: str = ""
    """A system package's source package, as name@version, where it is stated outside the purl."""


_Edges = list[tuple[str, str]]


def listed_packages(document: Any) -> list[Listed] | None:
    """Returns the packages, or None if the document is not an SBOM."""
    # Older cosign wraps a predicate, sometimes as text.
    document = mapping(document).get("Data", document)
    document = mapping(load_json(document) if isinstance(document, str) else document)
    if document.get("bomFormat") == "CycloneDX":
        listing, read = document.get("components", []), _cyclonedx
    elif text(document.get("spdxVersion")).startswith("SPDX-2"):
        listing, read = document.get("packages", []), _spdx_2
    elif "spdx.org/rdf/3" in str(document.get("@context")):
        listing, read = document.get("@graph"), _spdx_3
    else:
        return None
    # An unreadable list of packages must not be taken for an empty one.
    return _walk(*read(document)) if listing == mappings(listing) else None


def without_files(document: Any) -> Any:
    """Drops the single files that an SPDX 2 document lists. They are most of its size, and are not packages."""
    if not (files := {text(file.get("SPDXID")) for file in mappings(mapping(document).get("files"))}):
        return document
    relationships = [
        each
        for each in mappings(document.get("relationships"))
        if each.get("relationshipType") not in ("CONTAINS", "OTHER")
        or text(each.get("relatedSpdxElement")) not in files
    ]
    return document | {"files": [], "relationships": relationships}


def _cyclonedx(document: Json) -> tuple[list[_Entry], _Edges]:
    entries = []
    subject = mapping(mapping(document.get("metadata")).get("component"))
    waiting = deque([*mappings(document.get("components")), *mappings(subject.get("components"))])
    while waiting:
        component = waiting.popleft()
        waiting.extend(mappings(component.get("components")))
        if component.get("scope") == "excluded":
            continue
        ref, kind, group, name, version, purl = (
            text(component.get(member)) for member in ("bom-ref", "type", "group", "name", "version", "purl")
        )
        stated = {text(item.get("name")): text(item.get("value")) for item in mappings(component.get("properties"))}
        entries.append(_Entry(ref, kind, f"{group}/{name}" if group else name, version, purl, _trivy_source(stated)))
    edges = [
        (text(dependency.get("ref")), text(needed))
        for dependency in mappings(document.get("dependencies"))
        for needed in items(dependency.get("dependsOn"))
    ]
    return entries, edges


def _trivy_source(stated: dict[str, str]) -> str:
    name, epoch, version, release = (stated.get(_TRIVY + part, "") for part in ("Name", "Epoch", "Version", "Release"))
    return name and f"{name}@{epoch and epoch + ':'}{version}{release and '-' + release}"


def _spdx_2(document: Json) -> tuple[list[_Entry], _Edges]:
    edges, described = [], set(map(text, items(document.get("documentDescribes"))))
    for relation in mappings(document.get("relationships")):
        one, kind, other = (text(relation.get(m)) for m in ("spdxElementId", "relationshipType", "relatedSpdxElement"))
        if kind == "DESCRIBES":
            described.add(other)
        elif kind == "DEPENDS_ON":
            edges.append((one, other))
        elif kind in ("DEPENDENCY_OF", "RUNTIME_DEPENDENCY_OF"):
            edges.append((other, one))
    entries = []
    for package in mappings(document.get("packages")):
        ref, kind, name, version, origin = (
            text(package.get(m)) for m in ("SPDXID", "primaryPackagePurpose", "name", "versionInfo", "sourceInfo")
        )
        purl = _first_purl(package.get("externalRefs"), "referenceType", "purl", "referenceLocator")
        source = origin.partition("built package from: ")[2].replace(" ", "@")
        # A document may describe each of its packages, and not the image alone.
        if purl or ref not in described or len(described) > 1:
            entries.append(_Entry(ref, kind, name, version, purl, source))
    return entries, edges


def _spdx_3(document: Json) -> tuple[list[_Entry], _Edges]:
    entries, edges = [], []
    for element in mappings(document.get("@graph")):
        if element.get("relationshipType") == "dependsOn":
            edges += [(text(element.get("from")), text(needed)) for needed in items(element.get("to"))]
        elif element.get("type") == "software_Package":
            ref, kind, name, version = (
                text(element.get(m)) for m in ("spdxId", "software_primaryPurpose", "name", "software_packageVersion")
            )
            purl = text(element.get("software_packageUrl")) or _first_purl(
                element.get("externalIdentifier"), "externalIdentifierType", "packageUrl", "identifier"
            )
            entries.append(_Entry(ref, kind, name, version, purl))
    return entries, edges


def _first_purl(references: Any, kind_member: str, kind: str, member: str) -> str:
    return next((text(item.get(member)) for item in mappings(references) if item.get(kind_member) == kind), "")


def _packages(entries: list[_Entry]) -> Iterator[_Entry]:
    """Leaves out the image, its files and the entries that only group others, and completes the purls of the rest."""
    systems = [entry for entry in entries if entry.kind.lower().startswith("operating")]
    distro = f"{systems[0].name}-{systems[0].version}" if systems else ""
    for entry in entries:
        kind = entry.kind.lower()
        if kind.startswith("operating") or entry.purl.startswith(("pkg:oci/", "pkg:docker/")):
            continue
        try:
            yield _completed(entry, distro)
        except ValueError:
            if kind not in ("file", "container") and (entry.version or kind not in ("application", "source")):
                yield entry._replace(purl="")


def _completed(entry: _Entry, distro: str) -> _Entry:
    purl = PackageURL.from_string(entry.purl)
    qualifiers, version = mapping(purl.qualifiers), purl.version or entry.version
    if purl.type in _SYSTEM_TYPES:
        qualifiers = {"distro": distro, "upstream": entry.source} | qualifiers
    whole = PackageURL(purl.type, purl.namespace, purl.name, version, qualifiers, purl.subpath)
    return entry._replace(name=entry.name or purl.name, version=version, purl=whole.to_string())


def _walk(entries: list[_Entry], edges: _Edges) -> list[Listed]:
    """Walks breadth first from the image. A package is a direct dependency unless only other packages bring it in."""
    packages = list(_packages(entries))
    places = {package.ref: place for place, package in enumerate(packages) if package.ref}
    needs, direct = defaultdict(list), set()
    for one, other in edges:
        if one in places and other in places:
            needs[places[one]].append(places[other])
        elif other in places:
            direct.add(places[other])
    indirect = {place for needed in needs.values() for place in needed} - direct
    listed: list[Listed] = []
    seen: set[int] = set()
    # Packages that only depend on each other are left over for the second round.
    for starts in ([place for place in range(len(packages)) if place not in indirect], sorted(indirect)):
        waiting: deque[tuple[int, int | None]] = deque((place, None) for place in starts)
        while waiting:
            place, parent = waiting.popleft()
            if place not in seen:
                seen.add(place)
                waiting.extend((needed, len(listed)) for needed in needs[place])
                package = packages[place]
                listed.append(Listed(name=package.name, version=package.version, purl=package.purl, parent=parent))
    return listed
