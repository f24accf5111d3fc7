"""Opens what the clients of one worker share."""

import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import ThreadedResolver
from scrapy import Request

from crawler.clock import FairClock
from crawler.guard import AddressGuard
from crawler.handler import open_session
from crawler.packages.artifacts import ArtifactCache
from crawler.packages.client import REQUESTS_AT_ONCE, Connections
from crawler.resolver import KnownAddresses, Resolver
from crawler.settings import NetworkSettings

_ANY_ADDRESS = AddressGuard((ipaddress.ip_network("0.0.0.0/0"), ipaddress.ip_network("::/0")))


@asynccontextmanager
async def open_connections(
    network: NetworkSettings,
    clock: FairClock,
    download: Callable[[Request], Awaitable[object]],
    cache: Path,
    workers: int = 1,
) -> AsyncIterator[Connections]:
    tls = network.tls_context()
    # A registry is trusted wherever the user's own clients trust it.
    tls.load_default_certs()
    resolver = Resolver(network, clock, tls)

    async def look_up(host: str) -> list[str]:
        if network.nameserver:
            return (await resolver.addresses(host))[0]
        return [found["host"] for found in await ThreadedResolver().resolve(host, family=0)]  # type: ignore[arg-type]

    artifacts = ArtifactCache(cache / "artifacts")
    at_once = max(1, min(REQUESTS_AT_ONCE, network.limits.requests_at_once_per_address // workers))
    async with (
        open_session(KnownAddresses(look_up), network.guard, tls) as guarded,
        open_session(KnownAddresses(look_up), _ANY_ADDRESS, tls) as exempt,
    ):
        yield Connections(network.user_agent, network.guard, clock, guarded, exempt, download, artifacts, at_once)
    artifacts.prune()
