"""A whole package scan beside a bare install and tool listing, on the four real servers from a loopback registry.

    python -m tests.support.real_packages && python -m benchmarks.packages [ROUNDS [NAME...]]

Each side is one command with empty caches. The bare side installs with npm, pip or uv, and lists the tools with the
official SDK's client. The scan is `sweepmark scan` into a new store, up to its printed record.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.support.real_packages import NPM, PYPI, install_bare, sdk_tools, serve_real_packages

_FILES = (".tgz", ".whl")


def _timed(*arguments: object) -> tuple[float, str]:
    """Seconds on the clock, and the output. Processor time would leave out what runs in the sandbox."""
    started = perf_counter()
    output = subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True, text=True)
    return perf_counter() - started, output.stdout


def _advisories(folder: Path) -> Path:
    """A small source that covers both ecosystems, so that the scan looks its whole tree up."""
    folder.mkdir()
    for name, ecosystem in ((f"{kind}-{each}", each) for kind in ("GHSA", "MAL") for each in ("npm", "PyPI")):
        affected = [{"package": {"ecosystem": ecosystem, "name": "unrelated"}, "versions": ["1.0.0"]}]
        record = {"id": name, "modified": "2026-01-01T00:00:00Z", "affected": affected}
        (folder / f"{name}.json").write_text(json.dumps(record))
    return folder


def main(rounds: int, names: list[str]) -> None:
    # Here, so that the bare side imports nothing of Sweepmark.
    from tests.support.no_default_osv import keep_away_from_default_osv
    from tests.support.registries import Registries

    keep_away_from_default_osv()
    print(f"Medians of {rounds} rounds, in seconds.")
    with Registries() as registries, tempfile.TemporaryDirectory() as scratch:
        serve_real_packages(registries)
        flags = registries.flags(osv=_advisories(Path(scratch, "osv")))
        unknown = ("sweepmark", "scan", "pkg:npm/unknown", "--json", *flags, "--store")
        fixed = median(_timed(*unknown, Path(scratch, f"store-{n}"))[0] for n in range(rounds))
        print(f"The fixed part is {fixed:.1f}: starting, scoring and printing, which a sweep pays once.")
        for name in names:
            ecosystem = "npm" if name in NPM else "pypi"
            installers = ["npm"] if ecosystem == "npm" else ["pip", "uv"]
            times: dict[str, list[tuple[float, str]]] = {side: [] for side in ("scan", "again", *installers)}
            downloads = 0
            for _ in range(rounds):
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    for installer in installers:
                        bare = (name, installer, registries.url, Path(folder, installer))
                        times[installer].append(_timed("benchmarks.packages", "bare", *bare))
                    for side in ("scan", "again"):
                        registries.visits.clear()
                        store = ("--store", Path(folder, "store"), "--fresh", "--json")
                        times[side].append(_timed("sweepmark", "scan", f"pkg:{ecosystem}/{name}", *store, *flags))
                    downloads += len(registries.asked(_FILES))
                assert len(json.loads(times["scan"][-1][1])["tools"]) == int(times[installers[0]][-1][1])
            seconds = {side: median(taken for taken, _ in runs) for side, runs in times.items()}
            print(f"{name}: scan {seconds['scan']:.1f}; again {seconds['again']:.1f}, with {downloads} downloads")
            for each in installers:
                whole, own = seconds["scan"] / seconds[each], (seconds["scan"] - fixed) / seconds[each]
                print(f"  bare with {each} {seconds[each]:.1f}: ratio {whole:.2f}, or {own:.2f} without the fixed part")


if __name__ == "__main__":
    if sys.argv[1:2] == ["bare"]:
        package, tool, address, into = sys.argv[2:]
        print(len(sdk_tools(install_bare([package], tool, address, Path(into))[0])))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 3, sys.argv[2:] or [*NPM, *PYPI])
