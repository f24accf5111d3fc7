"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

from warehouse.errors import UsageError

DEFAULT_STORE = "sweepmark-store"

StoreOption = Annotated[
    str, Option("--store", metavar="STORE", help="A folder, s3://BUCKET/PREFIX, or the URL of a published copy.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
SarifOption = Annotated[bool, Option("--sarif", help="Print the findings as SARIF 2.1.0.")]
MarkdownOption = Annotated[bool, Option("--markdown", help="Print a summary for a pull request or a coding agent.")]
AllFixesOption = Annotated[bool, Option("--all", help="Print every fix of a site, not only the few that gain most.")]
OneRubricOption = Annotated[
    str | None, Option("--rubric", metavar="R", help="Score under this rubric, by its name or file.")
]
ProfileOption = Annotated[str | None, Option(metavar="P", help="Score under this profile instead of detecting one.")]
ContactOption = Annotated[
    str | None, Option(metavar="URL|EMAIL", help="Goes into the User-Agent. Needed for over 100 public hosts.")
]
ExcludeOption = Annotated[Path | None, Option(metavar="FILE", help="Names and address ranges never to contact.")]
IgnoreRobotsOption = Annotated[bool, Option("--ignore-robots", help="Read robots.txt, but do not obey it.")]
AllowNetOption = Annotated[
    list[str] | None, Option(metavar="CIDR", help="Allow a range that is not public. Can be repeated.")
]
NameserverOption = Annotated[str | None, Option(metavar="HOST:PORT", help="Use this name server, not the system's.")]
DohOption = Annotated[
    str | None,
    Option(metavar="URL|off", help="Ask this DoH server for agent records, or with off, do not ask for them."),
]
CaBundleOption = Annotated[Path | None, Option(metavar="FILE", help="Also trust the certificates in this PEM file.")]
WorkersOption = Annotated[int, Option(metavar="N", min=1, max=256, help="Processes to crawl with.")]
OsvOption = Annotated[
    str | None,
    Option(
        metavar="DIR|URL|off",
        help="OSV records on disk, or the OSV API, for advisories and malware. Default: download OSV's exports.",
    ),
]


def one_format(**flags: bool) -> str:
    """The name of the flag that is set, or text."""
    first, *others = [name for name, is_set in flags.items() if is_set] or ["text"]
    if others:
        raise UsageError(f"--{first} and --{others[0]} are two formats; give one of them.")
    return first


def _address(text: str) -> Any:
    return Annotated[str | None, Option(metavar="URL", help=text)]


NETWORK_OPTIONS = {
    "contact": ContactOption,
    "vantage": Annotated[
        str | None, Option(metavar="NAME", help="Record where you crawl from, such as paris, for diff.")
    ],
    "exclude": ExcludeOption,
    "ignore_robots": IgnoreRobotsOption,
    "allow_net": AllowNetOption,
    "nameserver": NameserverOption,
    "doh": DohOption,
    "ca_bundle": CaBundleOption,
}
PACKAGE_OPTIONS = {
    "osv": OsvOption,
    "osv_exports": _address("A mirror of OSV's exports to download them from."),
    "judge_url": _address("An OpenAI-compatible API that judges a server's tools."),
    "judge_model": Annotated[str | None, Option(metavar="NAME", help="The model that judges.")],
    "env": Annotated[
        list[str] | None,
        Option(
            metavar="[TARGET::]NAME=VALUE",
            help="A test value for a package's server. A sweep needs the TARGET. Never stored. Can be repeated.",
        ),
    ],
    "arg": Annotated[
        list[str] | None,
        Option(
            metavar="[TARGET::]VALUE",
            help="An argument for a package's server. A sweep needs the TARGET. Never stored. Can be repeated.",
        ),
    ],
    "header": Annotated[
        list[str] | None,
        Option(
            metavar="[TARGET::]NAME=VALUE",
            help="A header with credentials for an endpoint. A sweep needs the TARGET. Never stored. Can be repeated.",
        ),
    ],
    "trusted_root": Annotated[Path | None, Option(metavar="FILE", help="Sigstore's trusted root. Default: its own.")],
    "npm_registry": _address("Default: the one that your npm uses."),
    "pypi_index": _address("A simple index. Default: the one that your pip uses."),
    "nuget_index": _address("A NuGet v3 service index. Default: that of nuget.org."),
    "oci_registry": _address("Serves the images that name its host, Docker Hub or no host."),
    "github_url": _address("Ask this server in place of github.com."),
    "gitlab_url": _address("Ask this server in place of gitlab.com."),
}
_Command = TypeVar("_Command", bound=Callable[..., None])


def with_options(options: dict[str, Any]) -> Callable[[_Command], _Command]:
    """Declares options that a command takes as **options, to pass on to network_settings."""

    def declare(command: _Command) -> _Command:
        own = [each for each in inspect.signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
            for name, option in options.items()
        ]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= options
        return command

    return declare
