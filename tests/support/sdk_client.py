"""The client of the official Python SDK, connected to an endpoint."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def official_client(url, tls, *, is_sse=False, headers=None):
    def http_client(**options):
        return httpx2.AsyncClient(verify=tls, trust_env=False, **{"timeout": 60} | options)

    async with http_client(headers=headers) as http:
        transport = (
            sse_client(url, headers, 60, httpx_client_factory=http_client)
            if is_sse
            else streamable_http_client(url, http_client=http)
        )
        async with Client(transport, mode="legacy" if is_sse else "auto") as client:
            yield client
