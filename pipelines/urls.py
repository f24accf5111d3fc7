"""One normal form for hosts and URLs, so that they can be compared as text."""

import ipaddress
import re
import socket
from functools import cache, lru_cache

import idna
from publicsuffixlist import PublicSuffixList
from yarl import URL

MAX_URL_LENGTH = 4096
_DEFAULT_PORTS = {"http": 80, "https": 443}
_LABEL = r"(?!-)[a-z0-9_-]{1,63}(?<!-)"
_NAME = re.compile(rf"(?:{_LABEL}\.)*{_LABEL}")
_ENDS_IN_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)$")


@lru_cache(maxsize=1024)
def normal_host(host: str) -> str | None:
    """A lower-case ASCII name or an IP address, or None if it is neither."""
    host = host.lower().removesuffix(".")
    try:
        if ":" in host:
            return None if "%" in host else str(ipaddress.IPv6Address(host.strip("[]")))
        if not host.isascii():
            host = idna.encode(host, uts46=True).decode().removesuffix(".")
        if len(host) > 253 or not _NAME.fullmatch(host):
            return None
        # As in browsers, 2130706433 and 0x7f.1 are spellings of an IPv4 address.
        return socket.inet_ntoa(socket.inet_aton(host)) if _ENDS_IN_NUMBER.search(host) else host
    except (ValueError, OSError):
        return None


def is_address(host: str) -> bool:
    """Whether a host in normal form is an IP address."""
    return ":" in host or host.rpartition(".")[2].isdigit()


def is_localhost(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost")


def is_loopback(host: str) -> bool:
    """Whether a host in normal form means this machine, whatever DNS says."""
    return ipaddress.ip_address(host).is_loopback if is_address(host) else is_localhost(host)


def make_origin(scheme: str, host: str, port: int | None) -> str:
    authority = f"[{host}]" if ":" in host else host
    return f"{scheme}://{authority}" if port in (None, _DEFAULT_PORTS[scheme]) else f"{scheme}://{authority}:{port}"


def normal_url(reference: str, base: str | None = None) -> str | None:
    """An absolute HTTP URL without credentials or fragment, or None if the reference gives none."""
    if len(reference) > MAX_URL_LENGTH:
        return None
    try:
        url = URL(reference.strip())
        if base is not None and not url.scheme:
            url = URL(base, encoded=True).join(url)
        host = normal_host(url.raw_host or "")
        if url.scheme not in _DEFAULT_PORTS or host is None or url.port == 0:
            return None
        return make_origin(url.scheme, host, url.port) + (url.raw_path_qs or "/")
    except (ValueError, IndexError, TypeError):
        return None


def origin_of(url: str) -> str:
    """The scheme, host and port of a URL in normal form."""
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    """The path and query of a URL in normal form."""
    return url[url.index("/", 8) :]


def host_of(url: str) -> str:
    authority = url.split("/", 3)[2]
    return authority[1 : authority.index("]")] if authority.startswith("[") else authority.partition(":")[0]


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=//)[^/?#\s]*@", "", text)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def registrable_domain(host: str) -> str:
    return host if host.count(".") < 2 or is_address(host) else _suffixes().privatesuffix(host) or host


def public_suffix(host: str) -> str | None:
    return None if is_address(host) else _suffixes().publicsuffix(host)


def has_public_suffix(host: str) -> bool:
    return _suffixes().publicsuffix(host, accept_unknown=False) is not None
