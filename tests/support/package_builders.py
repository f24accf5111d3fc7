"""Builds a tiny MCP server as each kind of package. The same arguments give the same bytes."""

import gzip
import io
import json
import subprocess
import tarfile
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from tests.support.harness import program

TOOLS = [
    {
        "name": "add",
        "description": "Adds two numbers. Example: add(a=1, b=2) gives 3.",
        "inputSchema": {
            "type": "object",
            "properties": {name: {"type": "number", "description": f"The number {name}."} for name in "ab"},
        },
        "outputSchema": {"type": "object", "properties": {"sum": {"type": "number"}}},
        "annotations": {"readOnlyHint": True},
    }
]
ECHO_TOOLS = [{"name": "echo", "description": "{{report}}", "inputSchema": {"type": "object"}}]
"""The server puts its variable `report` here, as JSON. Unless a prelude sets it, that is its arguments and environment."""

_NODE_SERVER = """#!/usr/bin/env node
let report = {args: process.argv.slice(2), env: process.env};
PRELUDE
const spec = JSON.parse(SPEC, (_, value) => value === "{{report}}" ? JSON.stringify(report) : value);
let lists = 0;
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  if (id === undefined || !method) return;
  let result = spec.answers[method + " " + (params?.cursor ?? "")];
  if (method === "tools/list" && ++lists > (spec.good_lists ?? Infinity)) result = undefined;
  console.log(JSON.stringify({jsonrpc: "2.0", id, ...(result ? {result} : {error: {code: -32601, message: "No"}})}));
});
"""
_PYTHON_SERVER = """import json, os, sys
report = {"args": sys.argv[1:], "env": dict(os.environ)}
PRELUDE
def main():
    spec = json.loads(SPEC.replace('"{{report}}"', json.dumps(json.dumps(report))))
    lists = 0
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request or "method" not in request:
            continue
        result = spec["answers"].get(request["method"] + " " + request.get("params", {}).get("cursor", ""))
        lists += request["method"] == "tools/list"
        if request["method"] == "tools/list" and lists > (spec["good_lists"] or lists):
            result = None
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
if __name__ == "__main__":
    main()
"""
_DOTNET_SERVER = """using System; using System.IO; using System.Text.Json.Nodes;
var answers = JsonNode.Parse(File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "spec.json")))["answers"];
for (string line; (line = Console.ReadLine()) != null;) {
  var request = JsonNode.Parse(line);
  if (request["id"] == null) continue;
  var result = answers[$"{request["method"]} {request["params"]?["cursor"]}"]?.ToJsonString();
  var answer = result == null ? "\\"error\\":{\\"code\\":-32601,\\"message\\":\\"No\\"}" : "\\"result\\":" + result;
  Console.WriteLine("{\\"jsonrpc\\":\\"2.0\\",\\"id\\":" + request["id"].ToJsonString() + "," + answer + "}");
}
"""
_BACKEND = """import shutil
PRELUDE
def build_wheel(folder, config_settings=None, metadata_directory=None):
    shutil.copy("ready.bin", folder + "/FILENAME")
    return "FILENAME"
"""


def server_spec(
    tools=TOOLS, prompts=(), resources=(), instructions=None, revision="2025-11-25", page_size=100, good_lists=None
):
    """Revision 2026-07-28 answers server/discover alone, and the others initialize alone.

    After `good_lists` answers to tools/list, the server gives errors.
    """
    lists = {"tools": tools} | {name: each for name, each in (("prompts", prompts), ("resources", resources)) if each}
    info = {"name": "tiny", "version": "1"}
    greeting = {"capabilities": {name: {} for name in lists}} | ({"instructions": instructions} if instructions else {})
    modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"} if revision >= "2026-07-28" else {}
    if modern:
        meta = {"io.modelcontextprotocol/serverInfo": info}
        answers = {"server/discover ": greeting | modern | {"supportedVersions": [revision], "_meta": meta}}
    else:
        answers = {"initialize ": greeting | {"protocolVersion": revision, "serverInfo": info}}
    for name, listed in lists.items():
        for start in range(0, len(listed) or 1, page_size):
            more = {"nextCursor": str(start + page_size)} if start + page_size < len(listed) else {}
            answers[f"{name}/list {start or ''}"] = {name: list(listed[start : start + page_size])} | more | modern
    return {"answers": answers, "good_lists": good_lists}


def server_source(language="node", prelude="", **spec):
    """`language` is node or python. `prelude` is code that runs first. The rest is as for `server_spec`."""
    template = _NODE_SERVER if language == "node" else _PYTHON_SERVER
    return template.replace("SPEC", json.dumps(json.dumps(server_spec(**spec)))).replace("PRELUDE", prelude)


def _bytes(content):
    return (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )


def tar_of(files, compress=True):
    """`files` is a dict or pairs. A content is text, bytes or JSON; a tuple is a tar type and a link's target."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items() if isinstance(files, dict) else files:
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                info.type, info.linkname = content
                tar.addfile(info)
            else:
                info.size = len(_bytes(content))
                tar.addfile(info, io.BytesIO(_bytes(content)))
    return gzip.compress(buffer.getvalue(), 1, mtime=0) if compress else buffer.getvalue()


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name)
            archive.writestr(info, _bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def npm_tarball(name="tiny-server", version="1.0.0", *, source=None, files=None, **manifest):
    """`manifest` goes into package.json: scripts, dependencies, repository, license."""
    manifest = {"name": name, "version": version, "bin": {name.rpartition("/")[2]: "server.js"}} | manifest
    files = {"package.json": manifest, "server.js": source or server_source()} | (files or {})
    return tar_of({f"package/{path}": content for path, content in files.items()})


def wheel_name(name="tiny-server", version="1.0.0"):
    return f"{name.replace('-', '_')}-{version}-py3-none-any.whl"


def _core_metadata(name, version, requires, headers):
    lines = ["Metadata-Version: 2.4", f"Name: {name}", f"Version: {version}", *headers]
    return "\n".join([*lines, *(f"Requires-Dist: {each}" for each in requires)]) + "\n"


def wheel(name="tiny-server", version="1.0.0", *, source=None, requires=(), headers=(), files=None):
    """`headers` are more lines of METADATA, such as "License-Expression: MIT"."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    files = {
        f"{module}.py": source or server_source("python"),
        f"{info}/METADATA": _core_metadata(name, version, requires, headers),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {module}:main\n",
    } | (files or {})
    return zip_of(files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])})


def sdist(name="tiny-server", version="1.0.0", *, source=None, requires=(), headers=(), files=None, backend_prelude=""):
    """Its backend is inside it, and needs no index. Give `files` a pyproject.toml to name another."""
    files = {
        "PKG-INFO": _core_metadata(name, version, requires, headers),
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": _BACKEND.replace("FILENAME", wheel_name(name, version)).replace("PRELUDE", backend_prelude),
        "ready.bin": wheel(name, version, source=source, requires=requires, headers=headers),
    } | (files or {})
    return tar_of({f"{name.replace('-', '_')}-{version}/{path}": content for path, content in files.items()})


def mcpb_bundle(name="tiny-bundle", version="1.0.0", *, kind="node", source=None, files=None, config=None, **manifest):
    """`kind` is node, python, uv or binary. `config` goes into mcp_config, and `manifest` into manifest.json."""
    entry_point = {"node": "server/index.js", "binary": "server/run"}.get(kind, "server/main.py")
    command, *arguments = {
        "node": ["node", "${__dirname}/" + entry_point],
        "python": ["python", "${__dirname}/" + entry_point],
        "uv": ["uv", "run", "--directory", "${__dirname}", entry_point],
        "binary": [entry_point],
    }[kind]
    server = {
        "type": kind,
        "entry_point": entry_point,
        "mcp_config": {"command": command, "args": arguments} | (config or {}),
    }
    about = {
        "manifest_version": "0.4",
        "name": name,
        "version": version,
        "description": "Adds.",
        "author": {"name": name},
    }
    own = {"package.json": {"name": name, "version": version}} if kind == "node" else {}
    own[entry_point] = source or server_source("node" if kind == "node" else "python")
    return zip_of({"manifest.json": about | {"server": server} | manifest} | own | (files or {}))


@cache
def _dotnet_server():
    """The compiled server and its framework's major version. The compiler is run by itself, so that nothing is restored."""
    dotnet = Path(program("dotnet")).resolve()
    framework = max((dotnet.parent / "shared/Microsoft.NETCore.App").iterdir())
    compiler = max(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"), default=None) or program("csc.dll")
    libraries = ("Private.CoreLib", "Runtime", "Console", "Text.Json", "Collections")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Server.cs").write_text(_DOTNET_SERVER)
        references = [f"-r:{framework}/System.{library}.dll" for library in libraries]
        options = ["-nologo", "-noconfig", "-deterministic", f"-pathmap:{folder}=/", "-out:Server.dll"]
        subprocess.run([dotnet, compiler, *options, *references, "Server.cs"], cwd=folder, check=True)
        return Path(folder, "Server.dll").read_bytes(), framework.name.partition(".")[0]


def nuget_tool(name="Tiny.Server", version="1.0.0", *, dependencies=None, nuspec="", files=None, **spec):
    """`dependencies` maps each "Name/version" in deps.json to those that it needs. `nuspec` is more metadata, as XML."""
    assembly, major = _dotnet_server()
    dependencies, framework, own = dependencies or {}, f".NETCoreApp,Version=v{major}.0", f"Server/{version}"
    direct = [each for each in dependencies if not any(each in needs for needs in dependencies.values())]
    target = {
        key: {"dependencies": dict(each.split("/") for each in needs)}
        for key, needs in ({own: direct} | dependencies).items()
    }
    target[own]["runtime"] = {"Server.dll": {}}
    libraries = {
        key: {"type": "project" if key == own else "package", "serviceable": False, "sha512": ""} for key in target
    }
    tool = {
        "Server.dll": assembly,
        "spec.json": server_spec(**spec),
        "Server.deps.json": {
            "runtimeTarget": {"name": framework},
            "targets": {framework: target},
            "libraries": libraries,
        },
        "Server.runtimeconfig.json": {
            "runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": f"{major}.0.0"}}
        },
        "DotnetToolSettings.xml": '<?xml version="1.0" encoding="utf-8"?><DotNetCliTool Version="1"><Commands>'
        '<Command Name="tiny" EntryPoint="Server.dll" Runner="dotnet" /></Commands></DotNetCliTool>',
    }
    metadata = (
        '<package xmlns="http://schemas.microsoft.com/packaging/2012/06/nuspec.xsd"><metadata>'
        f"<id>{name}</id><version>{version}</version><authors>{name}</authors><description>Adds.</description>{nuspec}"
        '<packageTypes><packageType name="DotnetTool" /><packageType name="McpServer" /></packageTypes>'
        "</metadata></package>"
    )
    placed = {f"tools/net{major}.0/any/{path}": content for path, content in tool.items()}
    return zip_of({f"{name}.nuspec": metadata} | placed | (files or {}))


def entry_of(ecosystem, runtime, package=()):
    def arguments(words):
        return [{"type": "named", "name": w[0], "value": w[1]} if isinstance(w, tuple) else {"type": "positional", "value": w} for w in words]  # fmt: skip

    return {"registryType": ecosystem, "runtimeArguments": arguments(runtime), "packageArguments": arguments(package)}
