"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_STORE = Path("sweepmark-store")

StoreOption = Annotated[Path, Option("--store", metavar="DIR", help="The store's folder.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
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
