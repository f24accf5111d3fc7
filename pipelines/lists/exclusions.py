"""Reads an exclusion file: names and address ranges that must not be contacted."""

import ipaddress
import re

from pipelines.lists.files import read_file, rows_of
from pipelines.site.targets import parse_site
from pipelines.urls import is_address, normal_host
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

# A cell that is meant as an entry, unlike a note, a date or an e-mail address beside one: it begins as a URL or an
# address does, or has nothing but dotted names.
_MEANT = re.compile(r"https?://|\d+(\.[\d*]+){3}|[\da-f:]*::|([\w*.-]+\.[a-z]{2,}([\s,;]+|$))+$", re.IGNORECASE)


def read_exclusions(name: str) -> tuple[frozenset[str], tuple[Network, ...]]:
    """A line that cannot be read is an error, since skipping it would contact someone who opted out."""
    names: set[str] = set()
    networks: list[Network] = []
    unread = None
    for line, cells in rows_of(read_file(name), name):
        read = {cell: _entry(cell) for cell in (re.sub(r"\s+#.*", "", each) for each in cells)}
        if mistyped := next((cell for cell, entry in read.items() if not entry and _MEANT.match(cell)), None):
            unread = line, mistyped
            break
        entries = list(filter(None, read.values()))
        # Words without dots above the first entry are a title or a header.
        if not entries and (names or networks or re.search(r"\w[.:]\S", " ".join(cells))):
            unread = line, cells[0]
            break
        unread = None if entries else unread or (line, cells[0])
        for entry in entries:
            if isinstance(entry, str):
                names.add(entry)
            else:
                networks += entry
    if unread:
        raise UsageError(
            f"{name}, line {unread[0]}: {unread[1]!r} is not one name, address or range; correct or remove it."
        )
    return frozenset(names), tuple(networks)


def _entry(cell: str) -> str | list[Network] | None:
    try:
        if span := re.fullmatch(r"([\d.]+|[\da-f]*:[\da-f:]+)\s*-\s*([\d.]+|[\da-f]*:[\da-f:]+)", cell.lower()):
            return list(ipaddress.summarize_address_range(*map(ipaddress.ip_address, span.groups())))
        if re.fullmatch(r"[\d.]+/[\d.]+|[\da-f]*:[\da-f:.]+/\d+", cell.lower()):
            return [ipaddress.ip_network(cell, strict=False)]
        if re.fullmatch(r"\*?\.[^./]+", cell):
            return normal_host(cell.lstrip("*."))
        site = parse_site(cell.removeprefix("*").removeprefix("."))
        # What reads as a path may be a second entry, or the length of a range with something after it.
        if re.search(r"\s|[,;|].*\.", cell) or (is_address(site.host) and not site.scheme and "/" in cell):
            return None
        return [ipaddress.ip_network(site.host)] if is_address(site.host) else site.host
    except (ValueError, TypeError, InvalidTargetError):
        return None
