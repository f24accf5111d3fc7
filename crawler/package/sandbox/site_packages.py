"""Finds, in an installed Python environment, the files that run whenever Python starts."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from crawler.package.sandbox.install import shipped_text
from pipelines.formats.shapes import Json

_PATTERNS = ("*.[pP][tT][hH]", "sitecustomize.*", "usercustomize.*", "*customize/__init__.*")


def start_up_files(environment: Path) -> dict[Path, str]:
    folders = environment.glob("lib/python*/site-packages")
    return {
        path: shipped_text(path) if path.suffix.lower() == ".pth" else ""
        for folder in folders
        for pattern in _PATTERNS
        for path in sorted(folder.glob(pattern))
    }


def start_up_hooks(files: dict[Path, str]) -> Iterator[Json]:
    """For each package that installed one of the files: its name, its version, and those files as a wheel's listing."""
    by_owner: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for path, content in files.items():
        site = next(each for each in path.parents if each.name == "site-packages")
        name = path.relative_to(site).as_posix()
        records = (
            each for each in sorted(site.glob("*.dist-info/RECORD")) if f"\n{name}," in f"\n{shipped_text(each)}"
        )
        owners = [each.parent.name.removesuffix(".dist-info").rpartition("-")[::2] for each in records]
        for owner, version in owners or [("unknown", "")]:
            by_owner[canonicalize_name(owner), version][name] = content
    for (owner, version), own in by_owner.items():
        yield {"name": owner, "version": version, "archive": {"kind": "wheel", "entries": list(own), "files": own}}
