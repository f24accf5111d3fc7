"""Installs a package and captures its server. As a module, it does so for each file that is named."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import uvloop

from crawler.package.archives.contents import observe_archive
from crawler.package.sandbox.capture import observe_capture
from crawler.package.sandbox.installing import installed, installed_image
from crawler.package.sandbox.settings import InstallSettings, SandboxLimits
from pipelines.mcp.captures import read_capture
from pipelines.package.hooks import dependency_hooks
from pipelines.package.trees_formats import parse_tree

ECOSYSTEM_OF = {"npm": "npm", "wheel": "pypi", "sdist": "pypi", "nupkg": "nuget", "mcpb": "mcpb"}
PATIENT = {"handshake_seconds": 120, "listing_seconds": 120, "burst_seconds": 120}


def install_and_capture(
    kind, content, folder, url, *, entry=None, env=None, given=(), config=None, published=None, **limits
):
    """`url` is that of a Registries. For the kind `image`, `content` is its layers."""
    limits = SandboxLimits(**PATIENT | limits)
    settings = InstallSettings(folder / "cache", f"{url}/npm", (f"{url}/simple",), limits=limits)

    def saved(data):
        (file := folder / f"download-{len(list(folder.iterdir()))}").write_bytes(data)
        return file

    async def download(address, sha256):
        with urlopen(address if address.startswith(url) else f"{url}/{address}") as answer:
            return saved(answer.read())

    async def run():
        if kind == "image":
            installing = installed_image(list(map(saved, content)), config, settings)
        else:
            file = saved(content)
            archive = observe_archive(file, kind)
            installing = installed(ECOSYSTEM_OF[kind], file, archive, settings, download, published, entry)
        async with installing as package:
            return json.dumps(
                [
                    package.tree,
                    await observe_capture(package, entry or {}, env or {}, limits, given),
                    package.hooks.packages,
                ]
            )

    stored = uvloop.run(run())
    tree, observation, hooks = json.loads(stored)
    tree, capture = tree and parse_tree(tree), read_capture(observation)
    echoes = [json.loads(tool["description"]) for tool in capture.tools if tool["name"] == "echo"]
    return SimpleNamespace(
        stored=stored,
        tree=tree,
        paths=tree and {" ".join(each.path[1:]) for each in tree.dependencies},
        others=tree and {f"{each.name}@{each.version}" for each in tree.others},
        hooks={(each["package"], each["kind"]) for each in dependency_hooks(hooks)},
        capture=capture,
        code=capture.problem and capture.problem.code,
        detail=capture.problem and capture.problem.detail,
        report=echoes[0] if echoes else capture.problem,
    )


if __name__ == "__main__":
    address, *files = sys.argv[1:]
    runs = [install_and_capture(each.suffix[1:], each.read_bytes(), each.parent, address) for each in map(Path, files)]
    print(json.dumps([run.report for run in runs], default=str))
