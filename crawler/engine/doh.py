"""Sends DNS messages over HTTPS (RFC 8484)."""

import socket
from collections.abc import Awaitable, Callable
from ssl import SSLContext

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult

from crawler.engine.settings import NetworkSettings

_HEADERS = {"Content-Type": "application/dns-message", "Accept": "application/dns-message"}
_MAX_MESSAGE_BYTES = 65535


class DohClient:
    def __init__(
        self, settings: NetworkSettings, tls: SSLContext, lookup: Callable[[str], Awaitable[list[str]]]
    ) -> None:
        """With a name server of the user's choice, `lookup` finds the DoH server's addresses."""
        self._url = str(settings.doh)
        resolver = _KnownAddresses(lookup) if settings.nameserver else None
        connector = aiohttp.TCPConnector(ssl=tls, resolver=resolver, limit=0)
        self._session = aiohttp.ClientSession(connector=connector, headers={"User-Agent": settings.user_agent})

    async def exchange(self, message: bytes) -> bytes:
        """Raises OSError if there is no answer."""
        wire = b""
        try:
            async with self._session.post(self._url, data=message, headers=_HEADERS, allow_redirects=False) as reply:
                reply.raise_for_status()
                while len(wire) <= _MAX_MESSAGE_BYTES and (chunk := await reply.content.readany()):
                    wire += chunk
        except aiohttp.ClientError as error:
            raise OSError(getattr(error, "errno", None), str(error)) from error
        return wire

    async def close(self) -> None:
        await self._session.close()


class _KnownAddresses(AbstractResolver):
    """Gives aiohttp the addresses that our own lookup found, so that it never asks another resolver."""

    def __init__(self, lookup: Callable[[str], Awaitable[list[str]]]) -> None:
        self._lookup = lookup

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        if not (addresses := await self._lookup(host)):
            raise OSError(f"{host} has no address")
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        self._lookup = _no_addresses


async def _no_addresses(host: str) -> list[str]:
    return []
