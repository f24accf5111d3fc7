"""Decides which hosts and addresses the crawler may connect to."""

import ipaddress
import socket
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pipelines.lists.exclusions import Network
from pipelines.urls import is_address, is_loopback
from warehouse.store.forgotten import ForgottenHosts

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
# Special-purpose ranges that some supported Python versions call global, and Azure's host service.
_ALSO_NOT_PUBLIC = tuple(
    map(ipaddress.ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2002::/16", "3fff::/20"))
)


class RefusedAddressError(OSError):
    pass


def _reached(address: Address) -> Address:
    """The IPv4 address behind an IPv6 spelling of it."""
    if isinstance(address, ipaddress.IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
    return address


def is_public(address: Address) -> bool:
    address = _reached(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _ALSO_NOT_PUBLIC)


@dataclass(frozen=True)
class AddressGuard:
    allowed_networks: tuple[Network, ...] = ()
    excluded_names: frozenset[str] = frozenset()
    excluded_networks: tuple[Network, ...] = ()
    typed_sockets: frozenset[tuple[str, int]] = frozenset()
    """The loopback address and port of a target that the user typed. The machine's other ports stay closed."""
    forgotten: ForgottenHosts = field(default_factory=ForgottenHosts)

    @property
    def has_exclusions(self) -> bool:
        return bool(self.excluded_names or self.excluded_networks)

    def excludes_host(self, host: str) -> bool:
        """Checks the host without a DNS lookup. Excluding a name also excludes its subdomains."""
        if self.forgotten.covers(host):
            return True
        if is_address(host):
            return self.refusal(host) == "excluded"
        labels = host.split(".")
        return any(".".join(labels[start:]) in self.excluded_names for start in range(len(labels)))

    def refusal(self, text: str) -> str | None:
        """Returns the gap that keeps the crawler from an address, if there is one."""
        address = _reached(ipaddress.ip_address(text))
        ranges = self._excluded_ranges[address.version]
        nearest = bisect_right(ranges, int(address), key=lambda network: int(network.network_address))
        if nearest and address in ranges[nearest - 1]:
            return "excluded"
        return (
            None if any(address in each for each in self.allowed_networks) or is_public(address) else "address_refused"
        )

    def refusal_for(self, host: str, address: str) -> str | None:
        """Checks an address of a host. A name that DNS points at this machine is not exempt, since the user did not
        type that address.
        """
        refusal = self.refusal(address)
        is_typed = any(address == typed for typed, _ in self.typed_sockets) and is_loopback(host)
        return None if is_typed and refusal == "address_refused" else refusal

    def open_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """Checks the address that each connection really uses, whether it came from DNS or from the URL."""
        family, kind, protocol, _, (address, port, *_) = address_info
        refusal = self.refusal(address)
        if refusal and (refusal == "excluded" or (address, port) not in self.typed_sockets):
            raise RefusedAddressError(f"{address} is not allowed")
        return socket.socket(family, kind, protocol)

    @cached_property
    def _excluded_ranges(self) -> dict[int, list[Network]]:
        """Returns the ranges sorted and disjoint, so that a long opt-out list needs only a binary search."""
        networks = self.excluded_networks
        return {
            4: list(ipaddress.collapse_addresses(n for n in networks if isinstance(n, ipaddress.IPv4Network))),
            6: list(ipaddress.collapse_addresses(n for n in networks if isinstance(n, ipaddress.IPv6Network))),
        }
