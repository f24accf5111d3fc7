"""npm, PyPI, NuGet, GitHub, an MCP registry and a judge, all from one loopback server."""

import asyncio
import hashlib
import json
import re
import ssl
import tarfile
import threading
import zipfile
from base64 import b64encode
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from crawler.engine.settings import NetworkSettings
from crawler.engine.worker import open_worker
from crawler.package.client import RegistryClient, open_connections
from crawler.package.job import Job
from crawler.package.settings import PackageSettings
from pipelines.package.targets import parse_package

NOW = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
OFFICIAL = "io.modelcontextprotocol.registry/official"


class Reply(NamedTuple):
    body: bytes | dict = b""
    status: int = 200
    headers: dict = {}  # noqa: RUF012


class Visit(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        visit = Visit(self.command, unquote(path), dict(parse_qsl(query)), dict(self.headers), body)
        self.server.registries.visits.append(visit)
        reply = self.server.registries.routes.get(visit.path, Reply({"error": "Not found"}, 404))
        reply = reply(visit) if callable(reply) else reply
        is_json = isinstance(reply.body, dict)
        body = json.dumps(reply.body).encode() if is_json else reply.body
        self.send_response(reply.status)
        defaults = {"Content-Type": "application/json" if is_json else "application/octet-stream"}
        for name, value in (defaults | {"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_POST = do_HEAD = do_GET

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on bodies that are over their caps."""


class Registries:
    """`routes` maps a decoded path to a Reply, or to a function from a Visit to one."""

    def __init__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.registries = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.visits, self.servers = [], []
        self.packuments, self.projects, self._nuget = {}, {}, defaultdict(list)
        self.judge_says = '{"clarity": 4, "manipulative": false, "reason": "Clear."}'
        resources = {"PackageBaseAddress/3.0.0": "flat", "RegistrationsBaseUrl/3.6.0": "registration"}
        index = [{"@type": kind, "@id": f"{self.url}/nuget/{path}/"} for kind, path in resources.items()]
        self.routes = {
            "/nuget/index.json": Reply({"version": "3.0.0", "resources": index}),
            "/v0.1/servers": self._list_servers,
            "/judge/chat/completions": lambda _: Reply({"choices": [{"message": {"content": self.judge_says}}]}),
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def options(self, judge=False):
        paths = {"npm_registry": "npm", "pypi_index": "simple", "nuget_index": "nuget/index.json"}
        paths |= {"github_url": "github", "gitlab_url": "gitlab"}
        options = {name: f"{self.url}/{path}" for name, path in paths.items()} | {"oci_registry": self.url}
        options["osv"] = "off"
        return options | ({"judge_url": f"{self.url}/judge", "judge_model": "stand-in"} if judge else {})

    def settings(self, judge=False, **others):
        return PackageSettings(**self.options(judge) | others)

    def flags(self, judge=False, **others):
        return [
            f"--{name.replace('_', '-')}={value}" for name, value in (self.options(judge) | others).items() if value
        ]

    def asked(self, ending):
        return [visit for visit in self.visits if visit.path.endswith(ending)]

    def add_file(self, path, content):
        self.routes[path] = Reply(content)
        return self.url + path

    def add_npm(self, tarball, published=NOW, manifest=None, **changes):
        """Returns the version's document, which can still be changed. Give `manifest` if the tarball is unreadable."""
        manifest = dict(manifest or _package_json(tarball)) | changes
        name, version = manifest["name"], manifest["version"]
        manifest["dist"] = {
            "tarball": self.add_file(f"/npm/{name}/-/{name.rpartition('/')[2]}-{version}.tgz", tarball),
            "integrity": f"sha512-{b64encode(hashlib.sha512(tarball).digest()).decode()}",
            "signatures": [{"keyid": "SHA256:stand-in", "sig": ""}],
        }
        packument = self.packuments.setdefault(name, {"name": name, "versions": {}, "time": {}})
        packument["versions"][version], packument["time"][version] = manifest, published
        packument["dist-tags"] = {"latest": version}
        self.routes[f"/npm/{name}"] = Reply(packument)
        return manifest

    def add_pypi(self, filename, content, published=NOW, **changes):
        """Returns the file's item in the index."""
        stem = filename.split("-")[0] if filename.endswith(".whl") else filename.rpartition("-")[0]
        name = re.sub(r"[-_.]+", "-", stem).lower()
        listed = {
            "filename": filename,
            "url": self.add_file(f"/files/{filename}", content),
            "hashes": {"sha256": hashlib.sha256(content).hexdigest()},
            "size": len(content),
            "upload-time": published,
            "provenance": None,
        }
        if filename.endswith(".whl") and zipfile.is_zipfile(BytesIO(content)):
            self.add_file(f"/files/{filename}.metadata", _member(content, ".dist-info/METADATA"))
            listed["core-metadata"] = True
        project = self.projects.setdefault(name, {"meta": {"api-version": "1.4"}, "name": name, "files": []})
        project["files"].append(listed := listed | changes)
        self.routes[f"/simple/{name}/"] = Reply(project, 200, {"Content-Type": "application/vnd.pypi.simple.v1+json"})
        return listed

    def add_nuget(self, nupkg, published=NOW, **changes):
        """Returns the catalog's leaf."""
        nuspec = _member(nupkg, ".nuspec")
        name, version = (re.search(rf"<{tag}>(.+?)</", nuspec.decode())[1].lower() for tag in ("id", "version"))
        self.add_file(f"/nuget/flat/{name}/{version}/{name}.{version}.nupkg", nupkg)
        self.add_file(f"/nuget/flat/{name}/{version}/{name}.nuspec", nuspec)
        leaf = {"packageHashAlgorithm": "SHA512", "packageHash": b64encode(hashlib.sha512(nupkg).digest()).decode()}
        entry = {"@id": self.add_file(f"/nuget/catalog/{name}.{version}.json", leaf), "version": version}
        self._nuget[name].append({"catalogEntry": entry | {"published": published, "listed": True} | changes})
        page = self.add_file(f"/nuget/registration/{name}/page.json", {"items": self._nuget[name]})
        self.add_file(f"/nuget/registration/{name}/index.json", {"items": [{"@id": page}]})
        return leaf

    def add_repository(self, path, policy=None, forge="github"):
        """`path` is owner/name, and `policy` the path of its security policy."""
        advertisement = {"Content-Type": "application/x-git-upload-pack-advertisement"}
        self.routes[f"/{forge}/{path}.git/info/refs"] = Reply(b"000eversion 2\n0000", 200, advertisement)
        if policy:
            raw = "raw" if forge == "github" else "-/raw"
            self.add_file(f"/{forge}/{path}/{raw}/HEAD/{policy}", b"# Security\nWrite to security@example.com.\n")

    def add_server(self, name, *packages, version="1.0.0", status="active", updated=NOW, latest=True, **others):
        server = {"name": name, "version": version, "packages": list(packages), **others}
        official = {"status": status, "isLatest": latest, "updatedAt": updated}
        self.servers.append({"server": server, "_meta": {OFFICIAL: official}})

    def _list_servers(self, visit):
        """Two to a page. As in the official registry, updated_since brings the deleted ones back."""
        since = visit.query.get("updated_since") and datetime.fromisoformat(visit.query["updated_since"])

        def is_listed(official):
            is_due = (
                datetime.fromisoformat(official["updatedAt"]) >= since if since else official["status"] != "deleted"
            )
            return is_due and (official["isLatest"] or visit.query.get("version") != "latest")

        servers = [each for each in self.servers if is_listed(each["_meta"][OFFICIAL])]
        end = int(visit.query.get("cursor", 0)) + 2
        return Reply({"servers": servers[end - 2 : end], "metadata": {"nextCursor": str(end)} if servers[end:] else {}})


def _package_json(tarball):
    with tarfile.open(fileobj=BytesIO(tarball)) as archive:
        return json.load(archive.extractfile(next(m for m in archive if re.fullmatch(r"[^/]+/package.json", m.name))))


def _member(content, ending):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return archive.read(min((name for name in archive.namelist() if name.endswith(ending)), key=len))


class _NoSystemRoots(ssl.SSLContext):
    def load_default_certs(self):
        """Loading them takes longer than most tests."""


def run_job(step, target, folder, settings, network=None, entry=None):
    """Awaits step(job) outside a crawl, on the real client and handler. Returns its result and the exchanges."""

    async def run():
        used = network or NetworkSettings()
        async with open_worker(used) as worker:
            worker = worker if used.ca_bundle else replace(worker, tls=_NoSystemRoots(ssl.PROTOCOL_TLS_CLIENT))
            async with open_connections(worker, folder / "cache") as connections:
                client = RegistryClient(connections)
                job = Job(parse_package(target), entry or {}, settings, client, datetime.now(UTC), folder / "cache", {})
                return await step(job), client.exchanges

    return asyncio.run(run())
