"""Runs in the sandbox, under the package's Python: builds the sdist in /source.

Writes the wheel to stdout, or a JSON list of what the backend still needs.
"""

import importlib
import json
import os
import shutil
import sys
from pathlib import Path


def main(backend_name: str, backend_path: "list[str]", ask: bool) -> bytes:
    os.chdir(shutil.copytree("/source", "/tmp/source"))
    sys.path[:0] = [str(Path(folder).resolve()) for folder in backend_path]
    module, _, attribute = backend_name.partition(":")
    backend = importlib.import_module(module)
    for name in filter(None, attribute.split(".")):
        backend = getattr(backend, name)
    if ask and hasattr(backend, "get_requires_for_build_wheel") and (more := backend.get_requires_for_build_wheel()):
        return json.dumps(list(more)).encode()
    wheels = Path("/tmp/wheels")
    wheels.mkdir()
    return (wheels / str(backend.build_wheel(str(wheels)))).read_bytes()


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        answer.write(main(*json.loads(sys.argv[1])))
