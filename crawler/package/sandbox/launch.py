"""Works out a server's arguments and environment, from its registry entry, its bundle's settings, --env and --arg."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from crawler.package.sandbox.bubblewrap import HOME, PACKAGE, SandboxSpec
from crawler.package.sandbox.install import Program
from crawler.package.sandbox.redaction import secrets_among
from crawler.package.sandbox.runner_options import runner_options
from pipelines.formats.shapes import Json, mapping, mappings, one_or_many, text
from pipelines.observations import GapError

_LAUNCH_CHARACTERS = 2**16
_WORDS = 1000
_BUNDLE_VARIABLES = {"__dirname": PACKAGE, "pathSeparator": "/", "/": "/"} | dict.fromkeys(
    ("HOME", "DESKTOP", "DOCUMENTS", "DOWNLOADS"), HOME
)
_PLACEHOLDERS = {"filepath": HOME, "directory": HOME, "file": f"{HOME}/file", "number": "1", "boolean": "false"}
_SETTING = re.compile(r"\$\{user_config\.([^}]{1,200})\}")


class Launch(NamedTuple):
    command: list[str]
    spec: SandboxSpec
    secrets: list[str]
    lacking: list[str]
    """Required variables and settings that have no value."""


def plan_launch(program: Program, entry: Json, env: Mapping[str, str], given: Sequence[str] = ()) -> Launch:
    """`entry` is an item of `packages` in a server.json. Arguments that are `given` take the place of its own."""
    transport = text(mapping(entry.get("transport")).get("type")) or "stdio"
    if transport != "stdio":
        raise GapError("unsupported_transport", f"Its registry entry says {transport[:50]!a}; only stdio is captured.")
    _check_size(json.dumps([program.command, program.spec.environment, program.user_config, entry]))
    command, environment, secrets = program.command, dict(program.spec.environment), dict(env)
    lacking: list[str] = []
    if program.user_config is not None:
        values = {}
        for name, setting in program.user_config.items():
            values[name] = _setting(name, mapping(setting), env, secrets, lacking)
        command = [each for word in command for each in _expanded(word, values)]
        environment = {
            name: ",".join(words) for name, value in environment.items() if (words := _expanded(value, values))
        }
    for variable in mappings(entry.get("environmentVariables")):
        name = text(variable.get("name"))
        if (value := _value(variable, env)) is not None:
            environment[name] = value
        elif variable.get("isRequired") and name not in env:
            lacking.append(name)
    for argument in mappings(entry.get("runtimeArguments")):
        if argument.get("name") in ("-e", "--env") and "=" in (assignment := _value(argument, env) or ""):
            environment.update([assignment.partition("=")[::2]])
    arguments = [word for argument in mappings(entry.get("packageArguments")) for word in _words(argument, env)]
    runner = runner_options(text(entry.get("registryType")).lower(), entry)
    named = [word for word in runner.words if word in program.executables][-1:]
    if asked := text(entry.get("executable")):
        # A client's configuration names the executable. One that the package does not provide would be code that we did
        # not scan.
        if asked not in program.executables:
            raise GapError(
                "no_entry_point", f"The command runs {asked[:100]!a}, which is no executable of the package."
            )
        named = [asked]
    elif arguments and arguments[0] in (named or program.executables):
        # The entry was written for `uvx --from PACKAGE` or `npx --package PACKAGE`, which start their first argument.
        named = [arguments.pop(0)]
    command = program.executables[named[0]] if named else command
    command = command + (list(given) or arguments or program.default_arguments)
    environment = {name: value for name, value in (environment | dict(env)).items() if name and "=" not in name}
    _check_size("".join([*command, *environment, *environment.values()]), len(command) + len(environment))
    if not command:
        raise GapError("no_entry_point", "The package's command is empty.")
    spec = replace(program.spec, environment=environment)
    return Launch(command, spec, [*secrets.values(), *secrets_among(given)], lacking)


def _check_size(words: str, count: int = 0) -> None:
    if len(words) > _LAUNCH_CHARACTERS or count > _WORDS:
        raise GapError("no_entry_point", "The package's command and environment are too long.")


def _as_word(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _setting(
    name: str, setting: Json, env: Mapping[str, str], secrets: dict[str, str], lacking: list[str]
) -> list[str]:
    if given := next((each for each in env if each.lower() == name.lower()), None):
        if setting.get("type") in ("boolean", "number") and not setting.get("sensitive"):
            secrets.pop(given, None)
        return [env[given]]
    if setting.get("default") not in (None, []):
        return [word for each in one_or_many(setting["default"]) for word in _expanded(_as_word(each), {})]
    if setting.get("required"):
        if placeholder := _PLACEHOLDERS.get(text(setting.get("type"))):
            return [placeholder]
        lacking.append(name)
    return []


def _expanded(word: str, values: dict[str, list[str]]) -> list[str]:
    """Expands the settings in a word. A word that is a single setting becomes one word for each of its values."""
    if whole := _SETTING.fullmatch(word):
        return values.get(whole[1], [])
    for name, value in _BUNDLE_VARIABLES.items():
        word = word.replace(f"${{{name}}}", value)
    return [_SETTING.sub(lambda found: ",".join(values.get(found[1], [])), word)]


def _value(described: Json, env: Mapping[str, str]) -> str | None:
    value = described.get("value", described.get("default"))
    if value is None:
        return None
    variables = mapping(described.get("variables"))

    def filled(found: re.Match[str]) -> str:
        if found[1] not in variables:
            return found[0]
        variable = mapping(variables[found[1]]) | {"variables": None}
        return env.get(found[1]) or _value(variable, env) or _placeholder(variable)

    return re.sub(r"\{([^{}]+)\}", filled, _as_word(value))


def _placeholder(described: Json) -> str:
    choices = one_or_many(described.get("choices"))
    return _as_word(choices[0]) if choices else _PLACEHOLDERS.get(text(described.get("format")), HOME)


def _words(argument: Json, env: Mapping[str, str]) -> list[str]:
    name = text(argument.get("name")) if argument.get("type") == "named" else ""
    value = env.get(text(argument.get("valueHint")) or name.lstrip("-")) or _value(argument, env)
    if value is None and not argument.get("isRequired"):
        return []
    is_flag = argument.get("format") == "boolean" or (
        value is None and not argument.keys() & {"format", "choices", "valueHint"}
    )
    if name and is_flag:
        return [] if value == "false" else [name]
    return [*([name] if name else []), _placeholder(argument) if value is None else value]
