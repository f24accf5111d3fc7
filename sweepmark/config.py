"""Network, registry and judge options, from the command line and from sweepmark.toml in the working directory."""

import os
import re
import tomllib
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crawler.endpoint.settings import parse_headers
from crawler.engine.guard import AddressGuard
from crawler.engine.settings import (
    DEFAULT_CONCURRENCY,
    DOH_OFF,
    Limits,
    NetworkSettings,
    parse_nameserver,
    parse_network,
)
from crawler.package.server_values import TARGET_MARK, parse_server_values
from crawler.package.settings import JUDGE_KEY_VARIABLE, OSV_OFF, PackageSettings
from pipelines.lists.exclusions import read_exclusions
from warehouse.errors import UsageError, did_you_mean
from warehouse.store.dataset import Author, Dataset

CONFIG_FILE = Path("sweepmark.toml")
_OPTION_TABLES = ("network", "packages")
_SCHEDULE_TABLES = ("schedule", "dagster")
_DATASET_TABLE = "dataset"
_OTHER_TABLES = (*_SCHEDULE_TABLES, _DATASET_TABLE)


class _PackageOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    osv: str | None = None
    osv_exports: str | None = None
    judge_url: str | None = None
    judge_model: str | None = None
    env: list[str] | dict[str, str | dict[str, str]] | str = []
    arg: list[str] | dict[str, list[str] | str] | str = []
    trusted_root: Path | None = None
    npm_registry: str | None = None
    pypi_index: str | None = None
    nuget_index: str | None = None
    oci_registry: str | None = None
    github_url: str | None = None
    gitlab_url: str | None = None


class _NetworkOptions(_PackageOptions):
    contact: str | None = None
    vantage: str | None = None
    exclude: Path | None = None
    ignore_robots: bool = False
    allow_net: list[str] | str = []
    nameserver: str | None = None
    doh: str | None = None
    ca_bundle: Path | None = None
    concurrency: int = Field(default=DEFAULT_CONCURRENCY, ge=1, le=5000)


def network_settings(**given: Any) -> NetworkSettings:
    """An option that is given on the command line wins over the file, except that both lists of exclusions hold."""
    in_file, endpoints = _read_file(), parse_headers(given.pop("header", None) or ())
    options = in_file.model_copy(update={name: value for name, value in given.items() if value not in (None, False)})
    ranges = [options.allow_net] if isinstance(options.allow_net, str) else options.allow_net
    allowed = tuple(parse_network(each) for text in ranges for each in text.split(","))
    lists = [
        read_exclusions(str(path.expanduser())) for path in dict.fromkeys((in_file.exclude, options.exclude)) if path
    ]
    excluded = frozenset(name for names, _ in lists for name in names), tuple(net for _, nets in lists for net in nets)
    return NetworkSettings(
        contact=options.contact,
        vantage_name=options.vantage,
        guard=AddressGuard(allowed, *excluded),
        ignore_robots=options.ignore_robots,
        nameserver=None if options.nameserver is None else parse_nameserver(options.nameserver),
        doh=DOH_OFF if str(options.doh).lower() == DOH_OFF else options.doh,
        ca_bundle=options.ca_bundle and options.ca_bundle.expanduser(),
        limits=Limits(sites_at_once=options.concurrency),
        kinds=(_package_settings(options), endpoints),
    )


def _package_settings(options: _PackageOptions) -> PackageSettings:
    given = {name: value for name in _PackageOptions.model_fields if (value := getattr(options, name)) is not None}
    given["server_values"] = parse_server_values(_assignments(given.pop("env")), _arguments(given.pop("arg")))
    # Absolute, since a worker may have another working directory.
    if options.trusted_root:
        given["trusted_root"] = options.trusted_root.expanduser().absolute()
    if str(options.osv).lower() == OSV_OFF:
        given["osv"] = OSV_OFF
    elif options.osv and "://" not in options.osv:
        given["osv"] = str(Path(options.osv).expanduser().absolute())
    return PackageSettings(**given, judge_key=os.environ.get(JUDGE_KEY_VARIABLE, "").strip() or None)


def _assignments(env: list[str] | dict[str, Any] | str) -> list[str]:
    """In the file, a table named after a target holds that target's variables."""
    if not isinstance(env, dict):
        return [env] if isinstance(env, str) else env
    return [
        assignment
        for key, value in env.items()
        for assignment in (
            [f"{key}{TARGET_MARK}{each}" for each in _assignments(value)]
            if isinstance(value, dict)
            else [f"{key}={value}"]
        )
    ]


def _arguments(arg: list[str] | dict[str, Any] | str) -> list[str]:
    if not isinstance(arg, dict):
        return [arg] if isinstance(arg, str) else arg
    return [f"{target}{TARGET_MARK}{each}" for target, words in arg.items() for each in _arguments(words)]


def schedule_tables() -> dict[str, Any]:
    """The tables that only Dagster reads, as they stand in the file."""
    return {name.lower(): table for name, table in _file_content().items() if name.lower() in _SCHEDULE_TABLES}


def dataset_settings() -> Dataset:
    """What a citable copy says of itself."""
    content = {name.lower(): value for name, value in _file_content().items()}
    if _DATASET_TABLE not in content:
        # Refuses a misspelt heading, and keys that lack theirs.
        _read_file()
    try:
        return Dataset.model_validate(content.get(_DATASET_TABLE, {}))
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join((_DATASET_TABLE, *(part for part in fault["loc"] if isinstance(part, str))))
        if fault["type"] == "extra_forbidden":
            keys = ", ".join((Author if len(fault["loc"]) > 1 else Dataset).model_fields)
            raise UsageError(f"{CONFIG_FILE} sets {name}, which is no option; choose among {keys}.") from None
        problem = fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{CONFIG_FILE} has a wrong value for {name} ({problem}); correct it.") from None


def _file_content() -> dict[str, Any]:
    if not CONFIG_FILE.exists():
        return {}
    try:
        # The TOML source of pydantic-settings is not used, since it fails on a byte order mark.
        return tomllib.loads(text := CONFIG_FILE.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{CONFIG_FILE} is not in UTF-8; save it again in that encoding.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{CONFIG_FILE} is not TOML ({error}){_stray_character(text, error)}; correct it.") from None


def _stray_character(text: str, error: Exception) -> str:
    """Names an invisible character that came with pasted text. The line is not shown, since it may hold a password."""
    if not (place := re.search(r"at line (\d+), column (\d+)", str(error))):
        return ""
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
    if found.startswith("```"):
        return ", since it has a Markdown code fence there"
    if found[:1].isascii():
        return ""
    return f", since it has U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".rstrip() + " there"


def _read_file() -> _NetworkOptions:
    content = {name: value for name, value in _file_content().items() if name.lower() not in _OTHER_TABLES}
    tables = [
        content.pop(name)
        for name in list(content)
        if name.lower() in _OPTION_TABLES and isinstance(content[name], dict)
    ]
    pairs = [(key.lower().replace("-", "_"), value) for table in (content, *tables) for key, value in table.items()]
    if twice := [name for name, times in Counter(name for name, _ in pairs).items() if times > 1]:
        raise UsageError(f"{CONFIG_FILE} sets {twice[0]} twice; remove one.")
    try:
        options = _NetworkOptions.model_validate(dict(pairs))
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        if fault["type"] == "extra_forbidden":
            if name in (*Dataset.model_fields, "license"):
                raise UsageError(f"{CONFIG_FILE} sets {name} outside [{_DATASET_TABLE}]; move it there.") from None
            hint = did_you_mean(name, [*_NetworkOptions.model_fields, *_OPTION_TABLES, *_OTHER_TABLES])
            raise UsageError(f"{CONFIG_FILE} sets {name}, which is no option{hint}; correct or remove it.") from None
        raise UsageError(f"{CONFIG_FILE} has a wrong value for {name} ({fault['msg']}); correct it.") from None
    if unnamed := parse_server_values(_assignments(options.env), _arguments(options.arg)).by_target.get(None):
        key, example = ("env", '{ NAME = "VALUE" }') if unnamed.env else ("arg", '["VALUE"]')
        raise UsageError(
            f"Every server scanned in this folder would get the {key} of {CONFIG_FILE}; "
            f'name its target, as in {key}."pkg:npm/PACKAGE" = {example}.'
        )
    return options
