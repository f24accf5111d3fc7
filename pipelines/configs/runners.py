"""Reads which package a command such as npx, uvx or docker run starts, and with what.

An option that is not known here may change what is run, so it makes the command unsupported.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from packaging.requirements import InvalidRequirement, Requirement

from pipelines.configs.masking import Masker, split_line, token_kinds
from pipelines.configs.variables import FIXED_FOLDER, VARIABLE
from pipelines.package.targets import PackageTarget, parse_package, purl_of, python_name
from warehouse.kind import InvalidTargetError

_NPM_SPEC = re.compile(r"((?:@[\w.~-]+/)?\w[\w.~-]*)(?:@((?!\.)[\w.+^~<>=|* -]*))?", re.ASCII)
_IMAGE = re.compile(r"([a-z0-9][\w.:/-]*?)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?", re.ASCII)
_EXACT = re.compile(r"[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")
_ARCHIVE = re.compile(r"\.(?:tgz|tar|gz|zip|whl|py|js)$", re.IGNORECASE)
_Options = list[tuple[str, str]]


class UnsupportedEntry(Exception):
    """Its message is a sentence that holds no secret."""


@dataclass
class PackageCommand:
    target: PackageTarget
    spec: str
    """The package and its version, as written."""
    is_pinned: bool
    range: str = ""
    """The versions that the command allows, if it names no exact version."""
    arguments: list[str] = field(default_factory=list, repr=False)
    executable: str = ""
    """This is empty if the command runs the package's default executable."""
    install_options: _Options = field(default_factory=list)
    also_installed: list["PackageCommand"] = field(default_factory=list)
    registries: list[str] = field(default_factory=list, repr=False)
    """The addresses that it is told to install from."""
    env: dict[str, str] = field(default_factory=dict, repr=False)
    mounts: list[str] = field(default_factory=list, repr=False)
    """The paths in a container that the host fills."""
    settings: set[str] = field(default_factory=set, repr=False)
    """The values that are known to be no secret, such as those of the runner's own options."""


def program_name(word: str) -> str:
    return re.sub(r"\.(?:cmd|exe|bat|ps1)$", "", re.split(r"[/\\]", word)[-1].lower())


def _is_outside_the_project(word: str) -> bool:
    """Returns whether a program is one of the PATH, or has a path that does not depend on the project's folder."""
    return not re.search(r"[/\\]", word) or bool(re.match(FIXED_FOLDER, word))


def unwrapped(words: list[str], env: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    """Returns the command inside cmd /c, sh -c or env, and its environment."""
    for _ in range(5):
        if words and program_name(words[0].split()[0] if words[0].strip() else "") in _PROGRAMS:
            words = [*(_split(words[0]) if " " in words[0].strip() else [words[0].strip()]), *words[1:]]
        if not words or not _is_outside_the_project(words[0]):
            break
        program, rest = program_name(words[0]), words[1:]
        if program == "cmd" and "/c" in (switches := [each.lower() for each in rest[:3]]):
            words = rest[switches.index("/c") + 1 :]
            if re.search(r"[&|<>\n]", "".join(words)):
                raise UnsupportedEntry("It is a line for cmd with several commands. Start the server directly.")
        elif program in ("sh", "bash", "zsh") and rest[:-1] in (["-c"], ["-lc"], ["-l", "-c"]):
            if re.search(r"[;&|<>`\n]|\$\(", rest[-1]):
                raise UnsupportedEntry("It is a shell script. Start the server directly.")
            words = ["env", *_split(rest[-1].removeprefix("exec "))]
        elif program == "env":
            count = next((n for n, each in enumerate(rest) if not re.match(r"\w+=", each)), len(rest))
            words, env = rest[count:], env | dict(each.partition("=")[::2] for each in rest[:count])
        else:
            break
    if not words or not words[0].strip():
        raise UnsupportedEntry("Its command is empty.")
    return words, env


def package_command(words: list[str], env: dict[str, str]) -> PackageCommand:
    program = program_name(words[0])
    is_elsewhere = _is_outside_the_project(words[0])
    for prefix, read in _RUNNERS.items():
        count = len(names := prefix.split())
        if is_elsewhere and [program, *words[1:count]] == names:
            return read(words[count:], env)
    (shown,) = Masker().words(
        [re.split(r"[/\\]", words[0].split()[0])[-1] if not is_elsewhere else program], "", "command"
    )
    raise UnsupportedEntry(
        f"It starts {shown[:100]} from this machine, and vet runs only published packages. "
        "Start it with npx, uvx, pipx run, docker run or dnx."
    )


def _split(line: str) -> list[str]:
    try:
        return split_line(line)
    except ValueError:
        raise UnsupportedEntry("Its command has a quote that is not closed.") from None


def _options(words: list[str], flags: str, valued: str) -> tuple[_Options, list[str]]:
    """Returns the leading options, and the words after them. `flags` and `valued` are patterns for the whole names of
    options without and with a value.
    """
    options, position = [], 0
    while position < len(words) and words[position].startswith("-"):
        name, equals, value = words[position].partition("=")
        position += 1
        if name == "--":
            break
        if len(name) > 2 and re.fullmatch(valued, name[:2]) and not re.fullmatch(flags, name):
            name, value = name[:2], words[position - 1][2:]
        elif not re.fullmatch(flags, name):
            if not re.fullmatch(valued, name):
                shown = Masker().words([name], "")[0][:100]
                raise UnsupportedEntry(f"Its option {shown} may change what is run, and vet does not follow it.")
            if not equals:
                value, position = "".join(words[position : position + 1]), position + 1
        options.append((name, value))
    if position >= len(words):
        raise UnsupportedEntry("Its command names no package.")
    return options, words[position:]


def _values(options: _Options, *names: str) -> list[str]:
    return [value for name, value in options if name in names]


def _named(ecosystem: str, name: str | None, version: str | None, spec: str) -> PackageTarget:
    if VARIABLE.search(spec):
        raise UnsupportedEntry("A variable decides which package it starts. Write the name and version out.")
    if token_kinds(spec):
        raise UnsupportedEntry("A token stands where its package should be. Check the order of its arguments.")
    try:
        return parse_package(purl_of(ecosystem, name or "/", version))
    except (InvalidTargetError, ValueError):
        raise UnsupportedEntry(
            "It installs a file, a URL, a Git repository or a name that is not valid. Name a package of a registry."
        ) from None


def _npm_package(spec: str) -> PackageCommand:
    found = (
        None
        if _ARCHIVE.search(spec.lstrip("@").partition("@")[2] or spec.removesuffix(".js"))
        else _NPM_SPEC.fullmatch(spec)
    )
    name, wanted = (found[1], found[2] or "") if found else (None, "")
    exact, is_tag = _EXACT.fullmatch(wanted), re.fullmatch(r"(?![xX]$|v\d)[A-Za-z][\w.-]*", wanted)
    target = _named("npm", name, exact[1] if exact else wanted if is_tag else None, spec)
    return PackageCommand(target, spec, bool(exact), "" if exact or is_tag else wanted)


def _python_package(spec: str) -> PackageCommand:
    try:
        parsed = Requirement(re.sub(r"@(?=\d)", "==", spec.removesuffix("@latest")))
    except InvalidRequirement:
        parsed = None
    if parsed is None or parsed.url or parsed.marker or _ARCHIVE.search(spec):
        return PackageCommand(_named("pypi", None, None, spec), spec, False)
    exact = next((each.version for each in parsed.specifier if each.operator == "==" and "*" not in each.version), None)
    target = _named("pypi", python_name(parsed.name), exact, spec)
    return PackageCommand(target, spec, bool(exact), "" if exact else str(parsed.specifier))


def _with_source(read: Callable[[str], PackageCommand], sources: list[str], rest: list[str]) -> PackageCommand:
    """Reads the package. If an option such as --from names it, the first word of `rest` is the executable."""
    packages = [read(each) for each in sources or rest[:1]]
    command = min(packages, key=lambda each: each.target.name.rpartition("/")[2] != rest[0])
    command.also_installed = [each for each in packages if each is not command]
    command.arguments = rest[1:]
    if sources:
        if token_kinds(rest[0]) or not re.fullmatch(r"\w[\w.+-]{0,100}", rest[0]):
            raise UnsupportedEntry("It runs a file or a script, and not an executable of its package.")
        # On Windows, uv names each executable with .exe.
        command.executable = rest[0].removesuffix(".exe") if command.target.ecosystem == "pypi" else rest[0]
        command.settings = {rest[0]}
    return command


def _npx(words: list[str], env: dict[str, str], *, reads_on: bool = False) -> PackageCommand:
    flags = r"-[yqs]|--(?:yes|quiet|silent|bun|no-install|ignore-existing|prefer-o(?:n|ff)line|no-(?:fund|audit))"
    options, rest = _options(words, flags, r"-p|--(?:package|registry|loglevel)")
    if reads_on:
        # Unlike npx, npm exec reads the options after the package as its own.
        end = rest.index("--") if "--" in rest else len(rest)
        if any(each.startswith("-") for each in rest[:end]):
            raise UnsupportedEntry("npm exec would read the options after the package. Put -- before them.")
        rest = rest[:end] + rest[end + 1 :]
    sources = _values(options, "-p", "--package")
    command = _with_source(_npm_package, sources, rest)
    command.install_options = [("--package", each) for each in sources]
    command.registries = [*_values(options, "--registry"), *_taken(env := dict(env), "NPM_CONFIG_REGISTRY")]
    command.env = env
    return command


def _uvx(words: list[str], env: dict[str, str]) -> PackageCommand:
    flags = (
        r"-[qvnU]+|--(?:quiet|verbose|isolated|refresh|reinstall|upgrade|native-tls|system-certs|compile-bytecode"
        r"|(?:no-)?managed-python|no-(?:cache|progress|config|env-file|python-downloads))"
    )
    valued = (
        r"-[pwi]|--(?:from|spec|with|python|index-url|default-index|index|extra-index-url|prerelease|color|link-mode"
        r"|(?:refresh|reinstall|upgrade)-package)"
    )
    options, rest = _options(words, flags, valued)
    if not all(re.fullmatch(r"(?:python)?[\d.<>=,]*", each) for each in _values(options, "-p", "--python")):
        raise UnsupportedEntry("Its --python names a program on this machine. Give a version instead.")
    command = _with_source(_python_package, _values(options, "--from", "--spec")[-1:], rest)
    added = [
        each for spec in _values(options, "-w", "--with") for each in re.split(r",\s*(?=[A-Za-z])(?![^\[]*\])", spec)
    ]
    command.also_installed = list(map(_python_package, added))
    command.settings |= set(_values(options, "-w", "--with", "-p", "--python"))
    command.install_options = [("--from", command.spec), *(("--with", each) for each in added)]
    command.registries = _values(options, "-i", "--index-url", "--default-index", "--index", "--extra-index-url")
    command.registries += _taken(env := dict(env), "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "PIP_INDEX_URL")
    command.env = env
    return _unless_prerelease(command, options)


def _dnx(words: list[str], env: dict[str, str]) -> PackageCommand:
    """Reads a dnx command. Options of dnx itself may also come after the package, until a --."""
    flags = (
        r"-y|--(?:yes|prerelease|allow-roll-forward|ignore-failed-sources|no-http-cache|interactive|disable-parallel)"
    )
    valued = r"-v|--(?:version|source|add-source|verbosity)"
    end = words.index("--") if "--" in words else len(words)
    options: _Options = []
    others, waiting = [], words[:end][::-1]
    while waiting:
        name, equals, value = (word := waiting.pop()).partition("=")
        if re.fullmatch(valued, name):
            options.append((name, value if equals or not waiting else waiting.pop()))
        elif re.fullmatch(flags, name):
            options.append((name, value))
        elif re.match(r"--configfile", name):
            raise UnsupportedEntry("Its option --configfile may change what is run, and vet does not follow it.")
        else:
            others.append(word)
    spec, *arguments = _options(others, "", "")[1]
    name, _, wanted = spec.partition("@")
    wanted = wanted or "".join(_values(options, "--version")[-1:])
    is_range = re.fullmatch(r"[\d.]*\*", wanted)
    exact = None if is_range or wanted == "latest" else wanted.removeprefix("[").removesuffix("]")
    target = _named("nuget", name, exact, f"{spec} {wanted}")
    command = PackageCommand(target, spec, bool(exact), wanted if is_range else "", [*arguments, *words[end + 1 :]])
    command.registries, command.env = _values(options, "--source", "--add-source"), env
    return _unless_prerelease(command, options)


def _docker(words: list[str], env: dict[str, str]) -> PackageCommand:
    flags = r"-[itdPq]+|--(?:rm|init|interactive|tty|detach|read-only|privileged|quiet|publish-all|no-healthcheck)"
    valued = (
        r"-[evpuwlmha]|--(?:env|env-file|volume|mount|tmpfs|publish|expose|name|label|user|workdir|hostname|net|network"
        r"|add-host|dns|pull|platform|memory|memory-swap|cpus|pids-limit|shm-size|ulimit|cap-add|cap-drop|security-opt"
        r"|group-add|userns|ipc|gpus|device|restart|attach|log-driver|log-opt|stop-timeout|stop-signal)"
    )
    options, (spec, *arguments) = _options(words, flags, valued)
    image = _IMAGE.fullmatch(spec)
    name, tag, digest = image.groups() if image else (None, None, None)
    is_pinned = bool(digest or _EXACT.fullmatch(tag or ""))
    command = PackageCommand(_named("oci", name, digest or tag, spec), spec, is_pinned, "", arguments)
    for name, equals, value in (each.partition("=") for each in _values(options, "-e", "--env")):
        command.env[name] = value if equals else env.get(name, f"${{{name}}}")
    volumes = (re.findall(r":(/[^:]*)", each)[-1:] for each in _values(options, "-v", "--volume"))
    mounts = (re.findall(r"(?:^|,)(?:dst|destination|target)=([^,]+)", each) for each in _values(options, "--mount"))
    # Variables, labels and drivers' options may hold secrets. The other options say what the container can reach.
    named = _values(options, "-e", "--env", "-l", "--label", "--log-opt")
    command.settings = {value for _, value in options if not (("=" in value and value in named) or "-opt=" in value)}
    command.mounts = [path for paths in (*volumes, *mounts) for path in paths]
    return command


def _taken(env: dict[str, str], *names: str) -> list[str]:
    return [env.pop(name) for name in list(env) if name.upper() in names]


def _unless_prerelease(command: PackageCommand, options: _Options) -> PackageCommand:
    if _values(options, "--prerelease") and not command.is_pinned:
        raise UnsupportedEntry("It takes the newest pre-release, which vet does not look for. Pin its version.")
    return command


_RUNNERS: dict[str, Callable[[list[str], dict[str, str]], PackageCommand]] = {
    **dict.fromkeys(("npx", "bunx", "bun x", "pnpx", "pnpm dlx", "yarn dlx"), _npx),
    **dict.fromkeys(("npm exec", "npm x"), partial(_npx, reads_on=True)),
    **dict.fromkeys(("uvx", "uv tool run", "pipx run"), _uvx),
    **dict.fromkeys(("dnx", "dotnet dnx", "dotnet tool exec"), _dnx),
    **dict.fromkeys(("docker run", "docker container run", "podman run"), _docker),
}
_PROGRAMS = {"cmd", "sh", "bash", "zsh", "env", "mcp-remote", *(prefix.split()[0] for prefix in _RUNNERS)}
