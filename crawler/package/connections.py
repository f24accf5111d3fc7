"""Opens what the clients of one worker share."""

import ipaddress
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import ThreadedResolver

from crawler.engine.guard import AddressGuard
from crawler.engine.handler import open_session
from crawler.engine.resolver import KnownAddresses
from crawler.package.artifacts import ArtifactCache
from crawler.package.client import REQUESTS_AT_ONCE, Connections
from crawler.site.fetcher import Worker

_ANY_ADDRESS = AddressGuard((ipaddress.ip_network("0.0.0.0/0"), ipaddress.ip_network("::/0")))


@asynccontextmanager
async def open_connections(worker: Worker, cache: Path, workers: int = 1) -> AsyncIterator[Connections]:
    network, tls = worker.settings, worker.tls
    # A registry is trusted wherever the user's own clients trust it.
    tls.load_default_certs()

    async def look_up(host: str) -> list[str]:
        if network.nameserver:
            return (await worker.resolver.addresses(host))[0]
        return [found["host"] for found in await ThreadedResolver().resolve(host, family=0)]  # type: ignore[arg-type]

    artifacts = ArtifactCache(cache / "artifacts")
    at_once = max(1, min(REQUESTS_AT_ONCE, network.limits.requests_at_once_per_address // workers))
    async with (
        open_session(KnownAddresses(look_up), network.guard, tls) as guarded,
        open_session(KnownAddresses(look_up), _ANY_ADDRESS, tls) as exempt,
    ):
        yield Connections(worker, guarded, exempt, artifacts, at_once)
    artifacts.prune()
