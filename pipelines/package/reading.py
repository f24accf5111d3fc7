"""Readers from a package scan's observations to its groups of facts. One that lacks what it needs raises GapError."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from pipelines.formats.shapes import Json, mapping
from pipelines.mcp.captures import capture_facts, load_facts, read_capture
from pipelines.mcp.reading import CaptureReader, utc_time
from pipelines.mcp.steps import gap_of
from pipelines.mcp.surface import surface_changes, surface_of
from pipelines.mcp.tools import tool_rows
from pipelines.observations import GapError
from pipelines.package.advisories import (
    AdvisoryMatch,
    advisory_facts,
    advisory_rows,
    malware_facts,
    read_findings,
    unchecked_for_malware,
)
from pipelines.package.hooks import dependency_hooks, read_hooks
from pipelines.package.manifests import is_spdx
from pipelines.package.observations import Observations, release_gap
from pipelines.package.provenance import provenance_facts
from pipelines.package.repositories import repository_url
from pipelines.package.republication import has_fixed_version, republication_facts
from pipelines.package.sbom import is_signed, read_sboms, sbom_tree
from pipelines.package.targets import purl_of
from pipelines.package.trees import Dependency, Tree, tree_facts
from pipelines.package.trees_formats import parse_tree
from pipelines.package.withdrawals import notice_facts
from warehouse.gaps import READ, package_gap_owner
from warehouse.mcp.tables import TOOLS
from warehouse.package.tables import ADVISORIES, DEPENDENCIES
from warehouse.store.columns import Table

_NOT_READ_YET = ("sandbox_missing", "runtime_missing", "no_registry", "internal_error")
_TOO_LARGE = ("truncated", "server_flooded")


def tree_of(seen: Observations) -> Tree:
    return PackageReader(seen).known_tree


class PackageReader(CaptureReader):
    def __init__(self, seen: Observations) -> None:
        self._seen = seen
        self._release = seen["release"]

    def _require_release(self) -> None:
        if gap := release_gap(self._release):
            raise GapError(gap)

    def _whole(self, step: str) -> Any:
        if gap := release_gap(self._release) or gap_of(self._seen.get(step, {"gap": "not_collected"})):
            raise GapError(gap)
        return self._seen[step]

    @cached_property
    def _sboms(self) -> Any:
        return read_sboms(self._seen.get("sbom", {"gap": "not_collected"}))

    @cached_property
    def _installed_tree(self) -> Tree | None:
        return parse_tree(self._seen["tree"]) if "tree" in self._seen else None

    @cached_property
    def known_tree(self) -> Tree:
        """Returns the dependency tree, or just the package if nothing is known of its dependencies."""
        if not gap_of(self._sboms):
            return sbom_tree(self._sboms, self._release["repository"])
        # Use the registry's name, since a tarball could call itself something else to slip past the malware list.
        ecosystem, name, version = (self._release[key] for key in ("ecosystem", "name", "version"))
        root = Dependency(ecosystem, name, version, purl_of(ecosystem, name, version), (f"{name}@{version}",))
        return (self._installed_tree or Tree("resolver", root, (), (name,)))._replace(root=root)

    @property
    def _tree(self) -> Tree:
        self._require_release()
        if self._release["ecosystem"] == "oci":
            if gap := gap_of(self._sboms):
                raise GapError(gap)
        elif self._installed_tree is None:
            cause = gap_of(self._seen["capture"]) or ""
            raise GapError(cause if cause.startswith("archive_") or cause in _NOT_READ_YET else "unresolved")
        return self.known_tree

    @cached_property
    def _findings(self) -> list[AdvisoryMatch]:
        seen: Any = self._seen["advisories"]
        if "hits" not in seen:
            raise GapError(seen["gap"])
        return read_findings(seen, self.known_tree)

    @cached_property
    def _is_signed(self) -> bool | None:
        return None if gap_of(self._sboms) else is_signed(self._sboms, self._release["repository"])

    def package(self) -> Json:
        release = self._release
        ecosystem, name, version = release["ecosystem"], release["name"], release["version"]
        declared, licence = release.get("repository"), release.get("license")
        return {
            "state": release_gap(release) or READ,
            "problem": release.get("detail"),
            "ecosystem": ecosystem,
            "name": name,
            "version": version or None,
            "purl": purl_of("generic" if ecosystem == "mcpb" else ecosystem, name, version),
            "is_local": release["local"],
            "published_at": utc_time(release.get("published_at")),
            "repository": repository_url(declared) or declared,
            "license": licence,
            "license_is_spdx": is_spdx(licence) if licence else None,
        }

    def artifact(self) -> Json:
        file = self._whole("release")["files"][0]
        return {"sha256": file["digests"].get("sha256"), "bytes": file["size"]}

    def repository(self) -> Json:
        return {"is_public": self._whole("repository")["is_public"]}

    def policy(self) -> Json:
        return {"url": self._whole("policy")["url"] if self.repository()["is_public"] else None}

    def tree(self) -> Json:
        """A package that could not be checked against the malware list counts as unresolved."""
        tree = self._tree
        seen: Any = self._seen.get("advisories", {})
        if seen.get("has_malware_list") and self._release["ecosystem"] not in ("oci", "mcpb"):
            unknown = [f"{each} (not looked up)" for each in unchecked_for_malware(seen)]
            tree = tree._replace(unresolved=(*tree.unresolved, *unknown))
        return tree_facts(tree) | {"is_signed": self._is_signed}

    def peers(self) -> Json:
        tree = self._tree
        if self._release["ecosystem"] in ("npm", "mcpb") and not self._seen["tree"].keys() & {"others", "format"}:
            raise GapError("older_scan")
        return {"packages": len(tree.others)}

    def notice(self) -> Json:
        self._require_release()
        return notice_facts(self._release)

    def health(self) -> Json:
        if self._release["ecosystem"] == "oci":
            raise GapError("not_covered")
        answered = [
            {"name": each.name, "version": each.version} | health
            for each in self._tree.dependencies
            if (health := self._health_of(each))
        ]
        self._whole("health")
        return {"dependencies": answered, "unanswered": len(self._tree.dependencies) - len(answered)}

    def _health_of(self, dependency: Dependency) -> Json:
        answer = mapping(self._seen.get("health", {}).get("answers")).get(dependency.purl)
        return answer | {"last_release_at": utc_time(answer["last_release_at"])} if answer else {}

    def advisories(self) -> Json:
        seen: Any = self._seen["advisories"]
        return advisory_facts(seen, self._findings) | {"state": gap_of(seen) or READ}

    def malware(self) -> Json:
        facts = malware_facts(self._findings)
        seen = self._seen["advisories"]
        if gap_of(seen) == "osv_unavailable":
            return facts | {"state": "osv_unavailable"}
        return facts | {"state": READ if seen["has_malware_list"] else "no_malware_list"}

    def hooks(self) -> Json:
        self._require_release()
        ecosystem, archives = self._release["ecosystem"], self._seen.get("archives", {}).get("archives", [])
        hooks = read_hooks(
            ecosystem, archives, self._release["manifest"].get("scripts") if ecosystem == "npm" else None
        )
        unfetched = next(filter(None, map(gap_of, self._release["files"])), None)
        return {"state": hooks.problem.code if hooks.problem else unfetched or READ, "found": hooks.found}

    def dependency_hooks(self) -> Json:
        self._require_release()
        if seen := self._seen.get("dependency_hooks"):
            return {"state": gap_of(seen) or READ, "found": dependency_hooks(seen.get("packages", []))}
        if self._release["ecosystem"] in ("nuget", "oci"):
            return {"found": []}
        raise GapError(gap_of(self._seen["capture"]) or "older_scan")

    def provenance(self) -> Json:
        return provenance_facts(self._whole("provenance"), self._release["repository"])

    def capture(self) -> Json:
        """If listing failed, the protocol revision is stored but earns no points, unless the lists were merely too
        large.
        """
        self._require_release()
        seen = self._seen["capture"]
        facts = capture_facts(read_capture(seen))
        state = READ if facts["revision"] and gap_of(seen) in _TOO_LARGE else gap_of(seen) or READ
        return facts | {"state": state, "problem": facts["problem"] or seen.get("detail")}

    def changes(self) -> Json:
        baseline = self._beside_capture("baseline")
        is_same = has_fixed_version(self._release) and baseline["version"] == self._release["version"]
        return {"found": surface_changes(baseline, surface_of(self._capture)), "is_same_version": is_same}

    def republication(self) -> Json:
        if "republication" not in self._seen:
            raise GapError(release_gap(self._release) or "older_scan")
        seen = self._whole("republication")
        capture = None if gap_of(self._seen["capture"]) else self._capture
        if capture is None and "files" not in seen:
            self._whole("capture")
        return republication_facts(seen, self._release, capture) | {"first_at": utc_time(seen["scanned_at"])}

    def _beside_capture(self, step: str) -> Any:
        """If the capture failed by the publisher's fault and this step has a gap too, reports the step's gap."""
        if package_gap_owner(gap_of(self._seen.get("capture", {})) or "") == "publisher":
            self._whole(step)
        self._whole("capture")
        return self._whole(step)

    def load(self) -> Json:
        if self._capture.burst is None:
            raise GapError("server_stalled" if self._capture.unlisted else "not_collected")
        return load_facts(self._capture.burst)

    def tables(self) -> dict[Table, Callable[[], list[Json]]]:
        is_image = self._release["ecosystem"] == "oci"
        return {
            DEPENDENCIES: lambda: list(map(self._dependency_row, (*self._tree.dependencies, *self._tree.others))),
            ADVISORIES: lambda: advisory_rows(self._findings, graded=not is_image or self._is_signed is True),
            TOOLS: lambda: tool_rows(self._capture),
        }

    def _dependency_row(self, dependency: Dependency) -> Json:
        health = self._health_of(dependency)
        flags = {"direct": dependency.is_direct, "production": dependency.is_production}
        return dependency._asdict() | health | flags | {"deprecated": health.get("is_deprecated")}
