"""An image's dependency tree, from the SBOMs that its publisher attached."""

from typing import NotRequired, TypedDict

from pipelines.formats.shapes import load_json
from pipelines.observations import GapError
from pipelines.package.observations import Observation
from pipelines.package.provenance import CI_ISSUERS, Signature, binding
from pipelines.package.sbom_formats import Listed, listed_packages
from pipelines.package.trees import Dependency, Tree, path_to

MAX_LISTED_PACKAGES = 100_000


class Sbom(TypedDict):
    route: str
    """referrers, sbom-tag, att-tag or buildkit."""
    digest: str
    """Of the blob that held it."""
    signature: Signature | None
    packages: list[Listed]


class SbomsSeen(TypedDict):
    gap: NotRequired[str]
    detail: NotRequired[str]
    name: str
    digests: list[str]
    """The image's: that of its index if it has one, then that of the platform's manifest."""
    sboms: list[Sbom]
    unread: list[str]
    """Attachments that may be SBOMs and could not be read, each with the reason."""


def read_sboms(seen: Observation) -> Observation:
    """Parses the `documents` of the observation `sbom`, and gives a SbomsSeen. Older scans stored them parsed."""
    if "documents" not in seen:
        return seen
    sboms: list[Sbom] = []
    failures, unreadable, other_formats = list(seen["failures"]), list[str](), list[str]()
    for each in seen["documents"]:
        packages = listed_packages(load_json(each["content"]))
        if packages is None:
            problem = f"{each['digest']} is no SPDX or CycloneDX JSON document."
            (unreadable if each["signature"] else other_formats).append(problem)
        elif len(packages) + sum(len(sbom["packages"]) for sbom in sboms) > MAX_LISTED_PACKAGES:
            detail = f"The image's SBOMs list over {MAX_LISTED_PACKAGES:,} packages."
            failures.append(GapError("archive_bomb", detail).observation())
        else:
            sboms.append(
                Sbom(route=each["route"], digest=each["digest"], signature=each["signature"], packages=packages)
            )
    unread = [failure["detail"] for failure in failures] + unreadable
    read = {"name": seen["name"], "digests": seen["digests"], "sboms": sboms, "unread": unread}
    cause = failures[0] if failures else GapError("no_sbom", " ".join(unreadable + other_formats)).observation()
    return read if sboms else read | cause


def sbom_tree(seen: SbomsSeen, repository: str | None) -> Tree:
    """The packages of the signed SBOMs, or of the unsigned ones if none is signed."""
    name, digest = seen["name"], seen["digests"][0]
    root = Dependency("oci", name, digest, f"pkg:oci/{name.rpartition('/')[2]}@{digest}", (f"{name}@{digest}",))
    dependencies: dict[object, Dependency] = {}
    for sbom in _signed(seen, repository) or seen["sboms"]:
        read: list[Dependency] = []
        for package in sbom["packages"]:
            name, version, purl, parent = package["name"], package["version"], package["purl"], package["parent"]
            above = root.path if parent is None else read[parent].path
            ecosystem = purl.removeprefix("pkg:").partition("/")[0]
            read.append(Dependency(ecosystem, name, version, purl, path_to(name, version, above), parent is None))
            dependencies.setdefault(purl or (name, version), read[-1])
    return Tree("sbom", root, tuple(dependencies.values()), tuple(seen["unread"]))


def is_signed(seen: SbomsSeen, repository: str | None) -> bool | None:
    """Whether CI signed an SBOM for this image from this repository. Returns None if the signature cannot
    be checked.
    """
    if _signed(seen, repository):
        return True
    statuses = {sbom["signature"]["status"] for sbom in seen["sboms"] if sbom["signature"]}
    return None if "unsupported" in statuses else False


def _signed(seen: SbomsSeen, repository: str | None) -> list[Sbom]:
    def is_bound(signature: Signature) -> bool:
        bound = binding(signature, seen["digests"], repository)
        return signature["issuer"] in CI_ISSUERS and bound["digest_matches"] and bound["repository_matches"]

    return [sbom for sbom in seen["sboms"] if sbom["signature"] and is_bound(sbom["signature"])]
