"""What a Python release runs at build time or at start-up. Each hook is a name and what it does."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from pipelines.formats.shapes import Json, mapping, mappings, text
from pipelines.package.hooks_metadata import dynamic_fields, is_plain, load_toml, setup_cfg, table

Hook = tuple[str, str]

LEGACY_BACKEND = "setuptools.build_meta:__legacy__"
_RECOGNISED_BACKENDS = {
    *("setuptools.build_meta", LEGACY_BACKEND, "poetry.core.masonry.api", "poetry.masonry.api", "hatchling.build"),
    *("flit_core.buildapi", "flit.buildapi", "pdm.backend", "pdm.pep517.api", "maturin", "uv_build"),
}
_SCRIPTED_BACKENDS = {"scikit_build_core.build": "runs the package's CMake files", "mesonpy": "runs its meson.build"}
_HOOK_FILES = ("setup.py", "hatch_build.py", "pdm_build.py")
_FILE_READING_HATCH_HOOKS = {"vcs", "fancy-pypi-readme", "requirements_txt", "nodejs", "docstring-description"}
_FILE_READING_HATCH_SOURCES = {"regex", "env", "vcs", "nodejs"}
_FILE_READING_PDM_SOURCES = {"file", "scm"}
_VCS_METADATA = re.compile(r"(?:^|/)(\.git|\.hg|\.svn|\.bzr|\.jj|_darcs)(?:/|$)", re.IGNORECASE)
_MODULE = r"\.(?:py|pyc|(?:[\w-]+\.)?(?:so|pyd))"
_ROOT_MODULE = re.compile(rf"\w+{_MODULE}", re.IGNORECASE)
_ROOT_PACKAGE = re.compile(rf"(\w+)/__init__{_MODULE}", re.IGNORECASE)
_BUILD_IMPORTS = {"setuptools", "distutils", "_distutils_hack", "pkg_resources", "wheel", "packaging", "tomli"}
_START_UP_MODULE = re.compile(rf"(?:.+/)?(?:site|user)customize(?:/__init__)?{_MODULE}", re.IGNORECASE)
_SITE_FOLDER = re.compile(r"[^/]+\.data/(?:purelib|platlib|data/.+/site-packages)/", re.IGNORECASE)


def wheel_hooks(archive: Json) -> Iterator[Hook]:
    # A line of a .pth file that is not an import puts a folder on the path, where Python looks for these modules too.
    has_path_file = False
    for name, content in archive["files"].items():
        if name.lower().endswith(".pth"):
            has_path_file = True
            if lines := [each for each in content.splitlines() if each.startswith(("import ", "import\t"))]:
                yield name, "; ".join(lines)
    for name in filter(_START_UP_MODULE.fullmatch, archive["entries"]):
        installed_as = _SITE_FOLDER.sub("", name, count=1).lower()
        if has_path_file or installed_as.startswith(("sitecustomize", "usercustomize")):
            yield name, "is imported whenever Python starts"


def sdist_hooks(archive: Json) -> Iterator[Hook]:
    names, files = archive["entries"], {name.lower(): content for name, content in archive["files"].items()}
    yield from ((name, "is run by the build") for name in names if name.lower() in _HOOK_FILES)
    if found := next(filter(None, map(_VCS_METADATA.search, names)), None):
        yield found[1], "is version-control metadata, whose settings can make a build run commands"
    pyproject, hatch_file = load_toml(files.get("pyproject.toml", "")), load_toml(files.get("hatch.toml", ""))
    if pyproject is None or hatch_file is None or (config := setup_cfg(archive)) is None:
        name = "pyproject.toml" if pyproject is None else "hatch.toml" if hatch_file is None else "setup.cfg"
        yield name, "cannot be parsed"
        return
    system = table(pyproject, "build-system")
    yield from _backend_hooks(system)
    # In a listing that was cut short, the file that names the backend may be among those not reached.
    if system.get("build-backend", LEGACY_BACKEND) == LEGACY_BACKEND and (
        "pyproject.toml" in files or not archive["problem"]
    ):
        yield from ((name, "could be imported by setuptools' legacy mode") for name in names if _is_stray(name))
    yield from _hatch_hooks(table(pyproject, "tool", "hatch"))
    yield from _hatch_hooks(hatch_file)
    yield from _pdm_hooks(table(pyproject, "tool", "pdm"))
    poetry_build = table(pyproject, "tool", "poetry").get("build")
    if script := text(poetry_build) or text(mapping(poetry_build).get("script")):
        yield "tool.poetry.build", f"runs {script}"
    if table(pyproject, "tool", "setuptools", "cmdclass") or table(config, "options").get("cmdclass"):
        yield "cmdclass", "replaces setuptools' commands with the package's own"
    for field in dynamic_fields(archive):
        if not is_plain(field, archive):
            yield f"dynamic {field.name}", f"may import {field.module} to find it"


def _is_stray(name: str) -> bool:
    if package := _ROOT_PACKAGE.fullmatch(name):
        return package[1].lower() in _BUILD_IMPORTS or package[1] in sys.stdlib_module_names
    return _ROOT_MODULE.fullmatch(name) is not None and name.lower() not in _HOOK_FILES


def _backend_hooks(system: Json) -> Iterator[Hook]:
    backend = text(system.get("build-backend", LEGACY_BACKEND))
    if system.get("backend-path"):
        yield "backend-path", f"loads {backend} from inside the package"
    elif backend not in _RECOGNISED_BACKENDS:
        yield "build-backend", f"{backend} {_SCRIPTED_BACKENDS.get(backend, 'is not a recognised backend')}"


def _hatch_hooks(hatch: Json) -> Iterator[Hook]:
    targets = table(hatch, "build", "targets")
    holders: list[Any] = [hatch.get("build"), hatch.get("metadata"), *targets.values()]
    for holder in mappings(holders):
        for plugin in table(holder, "hooks"):
            if plugin not in _FILE_READING_HATCH_HOOKS | {"version"}:
                yield f"hatch hook {plugin}", "is run by the build"
    source = text(table(hatch, "version").get("source", "regex"))
    if source not in _FILE_READING_HATCH_SOURCES:
        yield "tool.hatch.version", f"has the source {source}, which runs code"


def _pdm_hooks(pdm: Json) -> Iterator[Hook]:
    build, version = table(pdm, "build"), table(pdm, "version")
    if script := text(build.get("custom-hook")) or text(build.get("setup-script")) or text(pdm.get("build")):
        yield "tool.pdm.build", f"runs {script}"
    if text(version.get("source", "file")) not in _FILE_READING_PDM_SOURCES or version.get("version_format"):
        yield "tool.pdm.version", "calls the package's code for its version"
