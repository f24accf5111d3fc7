"""Debian's docker-registry on loopback, and images for it that hold a real MCP server."""

import gzip
import hashlib
import json
import os
import platform
import re
import subprocess
import tarfile
import time
from io import BytesIO
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.harness import program

IMAGE = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
TOOLS = [
    {
        "name": "greet",
        "description": "Greets a person by name.",
        "inputSchema": {"type": "object", "properties": {"name": {"type": "string", "description": "Whom to greet."}}},
    }
]
# It uses only what is built into the shell, so the image needs no other program.
_SERVER = r"""
read -r tools < tools.json
while read -r line; do
  case $line in *'"id"'*) ;; *) continue ;; esac
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"'$SERVER_NAME'","version":"1.0.0"}}' ;;
    *'"tools/list"'*) answer='"result":{"tools":'$tools'}' ;;
    *) answer='"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done
"""
open_url = build_opener(ProxyHandler({})).open


def digest_of(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def tar_of(files):
    with tarfile.open(fileobj=(packed := BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name.lstrip("/"))
            member.size, member.mode = len(content), 0o755
            archive.addfile(member, BytesIO(content))
    return packed.getvalue()


def server_layers(tools=TOOLS):
    """This machine's shell with its libraries, and above them the server."""
    linked = subprocess.run([program("ldd"), "/bin/sh"], capture_output=True, text=True, check=True).stdout
    shell = {path: Path(path).read_bytes() for path in ("/bin/sh", *re.findall(r"(/\S+) \(0x", linked))}
    return [
        tar_of(shell),
        tar_of({"app/server.sh": _SERVER.encode(), "app/tools.json": f"{json.dumps(tools)}\n".encode()}),
    ]


class OciRegistry:
    """`with OciRegistry(folder) as registry: registry.push_server("acme/tiny")`, then scan registry.purl("acme/tiny").

    Two on one folder serve the same images. `auth` is that section of the registry's configuration.
    """

    def __init__(self, folder, auth=None):
        self.folder, self._auth = folder, auth

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        config, log = (self.folder / f"{id(self)}.{ending}" for ending in ("yml", "log"))
        settings = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(self.folder / "data")}},
            "http": {"addr": "127.0.0.1:0", "relativeurls": True},
        }
        config.write_text(json.dumps(settings | ({"auth": self._auth} if self._auth else {})))
        with log.open("w") as output:
            command = [program("docker-registry"), "serve", config]
            self._process = subprocess.Popen(command, stdout=output, stderr=output, env={"PATH": os.defpath})
        for _ in range(3000):
            if (listening := re.search(r"listening on (127.0.0.1:\d+)", log.read_text())) or self._process.poll():
                break
            time.sleep(0.02)
        if not listening:
            self.__exit__()
            raise RuntimeError(f"docker-registry did not start: {log.read_text()}")
        self.host, self.url = listening[1], f"http://{listening[1]}"
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()

    def purl(self, name, reference="1.0.0"):
        """Scan it with --oci-registry set to `url`."""
        version, tag = (f"@{reference}", "") if ":" in reference else ("", f"&tag={reference}")
        return f"pkg:oci/{name.rpartition('/')[2]}{version}?repository_url={self.host}/{name}{tag}"

    def blob_file(self, descriptor):
        value = descriptor["digest"].removeprefix("sha256:")
        return self.folder / "data/docker/registry/v2/blobs/sha256" / value[:2] / value / "data"

    def _send(self, method, path, content=b"", media_type="application/octet-stream"):
        with open_url(
            Request(self.url + path, content, {"Content-Type": media_type}, method=method), timeout=60
        ) as answer:
            return answer.headers

    def push_blob(self, name, content, media_type, **others):
        """Like the other pushes, it returns a descriptor. Anything but bytes is sent as JSON."""
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        upload = self._send("POST", f"/v2/{name}/blobs/uploads/")["Location"]
        self._send("PUT", f"{upload}&digest={digest_of(content)}", content)
        return {"mediaType": media_type, "digest": digest_of(content), "size": len(content), **others}

    def push_manifest(self, name, manifest, tag=None):
        media_type = INDEX if "manifests" in manifest else IMAGE
        content = json.dumps({"schemaVersion": 2, "mediaType": media_type, **manifest}).encode()
        self._send("PUT", f"/v2/{name}/manifests/{tag or digest_of(content)}", content, media_type)
        return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}

    def push_image(self, name, layers, tag="1.0.0", architecture=ARCHITECTURE, **config):
        """`layers` are plain tars, and `config` has members such as Entrypoint and Labels."""
        root = {"type": "layers", "diff_ids": list(map(digest_of, layers))}
        content = {"os": "linux", "architecture": architecture, "config": config, "rootfs": root}
        manifest = {
            "config": self.push_blob(name, content, "application/vnd.oci.image.config.v1+json"),
            "layers": [
                self.push_blob(name, gzip.compress(layer, 1, mtime=0), "application/vnd.oci.image.layer.v1.tar+gzip")
                for layer in layers
            ],
        }
        return self.push_manifest(name, manifest, tag) | {"platform": {"os": "linux", "architecture": architecture}}

    def push_server(self, name, tag="1.0.0", tools=TOOLS, repository=None, license="MIT"):
        labels = {"org.opencontainers.image.source": repository, "org.opencontainers.image.licenses": license}
        return self.push_image(
            name,
            server_layers(tools),
            tag,
            Entrypoint=["/bin/sh"],
            Cmd=["server.sh"],
            WorkingDir="/app",
            Env=["SERVER_NAME=tiny"],
            Labels={label: value for label, value in labels.items() if value},
        )

    def push_artifact(self, name, layers, tag=None, **others):
        config = self.push_blob(name, b"{}", "application/vnd.oci.empty.v1+json")
        return self.push_manifest(name, {"config": config, "layers": layers, **others}, tag)

    def attach(self, name, image, *documents, media_type="application/vnd.dev.sigstore.bundle.v0.3+json"):
        """As referrers, listed under the tag that stands in where a registry has no Referrers API."""
        referrers = [
            self.push_artifact(
                name, [self.push_blob(name, document, media_type)], artifactType=media_type, subject=image
            )
            for document in documents
        ]
        self.push_manifest(name, {"manifests": referrers}, image["digest"].replace(":", "-"))
