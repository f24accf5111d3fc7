"""Made-up OSV records, and trees to match against them."""

import hashlib
import json
import zipfile
from io import BytesIO
from types import SimpleNamespace

from packageurl import PackageURL

from crawler.package.osv import observe_advisories
from crawler.package.settings import PackageSettings
from pipelines.package.advisories import advisory_facts, malware_facts, read_findings
from pipelines.package.trees import Dependency, Tree
from tests.support.registries import Reply, run_job


def block(ecosystem, name, *events, versions=(), kind="ECOSYSTEM"):
    """Each event is text such as "fixed 1.2.0"."""
    ranges = [{"type": kind, "events": [dict([event.split()]) for event in events]}] if events else []
    return {"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges, "versions": list(versions)}


def record(name, *blocks, **others):
    return {"id": name, "modified": "2026-01-01T00:00:00Z", "affected": list(blocks), **others}


def _export_of(records):
    with zipfile.ZipFile(content := BytesIO(), "w", zipfile.ZIP_DEFLATED) as export:
        for each in records:
            export.writestr(f"{each['id']}.json", json.dumps(each))
    return content.getvalue()


def write_export(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_export_of(records))
    return path


def serve_exports(registries, **records_by_ecosystem):
    """Returns the address for --osv-exports. An ecosystem that is not given has records of an unrelated package."""
    unrelated = {
        name: [record(f"{kind}-{name}", block(name, "unrelated", "introduced 0")) for kind in ("GHSA", "MAL")]
        for name in ("npm", "PyPI", "NuGet", "crates.io")
    }
    for name, records in (unrelated | records_by_ecosystem).items():
        whole = Reply(_export_of(records), 200, {"ETag": f'"{hashlib.sha256(repr(records).encode()).hexdigest()}"'})
        registries.routes[f"/osv/{name}/all.zip"] = lambda visit, whole=whole: (
            Reply(b"", 304) if visit.headers.get("If-None-Match") == whole.headers["ETag"] else whole
        )
    return f"{registries.url}/osv"


def tree_of(*purls):
    """The first is the root, and the others are its direct dependencies."""
    packages = []
    for purl in purls:
        parts = PackageURL.from_string(purl)
        name = "/".join(filter(None, (parts.namespace, parts.name)))
        packages.append(Dependency(parts.type, name, parts.version or "", purl))
    return Tree("resolver", packages[0], tuple(packages[1:]))


def matched(tree, source, folder):
    """What is read back after the observation has been through JSON, as in a store."""
    settings = PackageSettings(osv=source and str(source))
    seen, exchanges = run_job(lambda job: observe_advisories(job, tree), "pkg:npm/unused", folder, settings)
    seen = json.loads(json.dumps(seen))
    findings = read_findings(seen, tree)
    return SimpleNamespace(
        seen=seen,
        exchanges=exchanges,
        findings=findings,
        ids=[finding.id for finding in findings],
        facts=advisory_facts(seen, findings),
        malware=malware_facts(findings)["found"],
    )


APP = tree_of("pkg:npm/app@1.0.0", "pkg:npm/lib@1.0.0")
OLD_LIB = record("GHSA-lib", block("npm", "lib", "introduced 0", "fixed 1.2.0"))
MALWARE = record("MAL-2026-1", block("npm", "evil", "introduced 0"))
