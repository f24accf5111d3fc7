"""What a server.json tells npx or uvx in `runtimeArguments`: more to install, and which executable to start."""

from collections.abc import Iterator
from typing import NamedTuple

from pipelines.formats.shapes import Json, mappings, text

_MAX_WORDS = 200
_NAMING_THE_SOURCE = {"npm": ("--package", "-p"), "pypi": ("--from",)}
_ADDING = {"npm": (), "pypi": ("--with", "-w")}
_NOT_FOLLOWED = {
    "npm": ("--registry", "--call", "-c"),
    "pypi": (
        *("--index", "--index-url", "-i", "--default-index", "--extra-index-url", "--find-links", "-f"),
        *("--with-requirements", "--with-editable"),
    ),
}


class RunnerOptions(NamedTuple):
    packages: tuple[str, ...] = ()
    """What the client installs, as written. One of them may be the package itself."""
    not_followed: tuple[str, ...] = ()
    """What else changes the client's install."""
    names_source: bool = False
    """The package is named by an option, so a later word names the executable."""
    words: tuple[str, ...] = ()
    """The words that belong to none of these options."""


def runner_options(ecosystem: str, entry: Json) -> RunnerOptions:
    """`entry` is an item of `packages` in a server.json."""
    if ecosystem not in _ADDING:
        return RunnerOptions()
    packages, not_followed, others, names_source = [], [], [], False
    words = list(_words(entry))[::-1]
    if len(words) > _MAX_WORDS:
        return RunnerOptions(not_followed=(f"what its {len(words)} runtime arguments add",))
    while words:
        option, has_value, value = (word := words.pop()).partition("=")
        if option not in (*_NAMING_THE_SOURCE[ecosystem], *_ADDING[ecosystem], *_NOT_FOLLOWED[ecosystem]):
            others.append(word)
            continue
        value = value if has_value or not words else words.pop()
        if option in _NOT_FOLLOWED[ecosystem]:
            not_followed.append(f"what {option} adds")
        elif value:
            packages.append(value)
            names_source |= option in _NAMING_THE_SOURCE[ecosystem]
    return RunnerOptions(tuple(packages), tuple(not_followed), names_source, tuple(others))


def _words(entry: Json) -> Iterator[str]:
    for argument in mappings(entry.get("runtimeArguments")):
        name = text(argument.get("name")) if argument.get("type") == "named" else ""
        value = text(argument.get("value", argument.get("default")))
        if name and value:
            yield f"{name}={value}"
        elif name or value:
            # Publishers also write an option and its value as one positional argument.
            yield from (name or value).split(maxsplit=1) if (name or value).startswith("-") else [name or value]
