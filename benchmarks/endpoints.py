"""A sweep of endpoints beside a sweep of as many sites, and beside the official SDK's client.

Usage: python -m benchmarks.endpoints [ENDPOINTS]

All three use TLS and DNS. The endpoints take turns at the corpus's real tool lists, and at the three transports.
"""

import asyncio
import json
import multiprocessing
import ssl
import sys
from contextlib import contextmanager

import uvloop
from aiohttp import web as http

from benchmarks.loopback import ADDRESSES, DOMAIN, address_of, free_port, loopback, measure, rows
from sweepmark.demo.mcp_server import NEWEST, MadeUpServer
from tests.support.harness import CORPUS

# The paths tell the official client which transport to use. Sweepmark finds that out by itself.
TRANSPORTS = {"/stateless": NEWEST, "/sessions": "2025-11-25", "/sse": "2024-11-05"}
TOTALS = """SELECT count(score) AS scored, (SELECT count(*) FROM tools) AS tools,
    (SELECT count(*) FROM requests) AS requests FROM scores"""


def made_up_servers(count):
    files = sorted(CORPUS.glob("mcp-tools/*.json")) or sys.exit(f"This benchmark needs the tool lists in {CORPUS}.")
    lists, transports = [json.loads(file.read_text())["tools"] for file in files], list(TRANSPORTS.items())
    # The official client refuses a list in which a schema has no type.
    lists = [tools for tools in lists if all("type" in tool["inputSchema"] for tool in tools)]
    for number in range(count):
        path, revision = transports[number % len(transports)]
        # A title of its own keeps the store from holding one body for many endpoints.
        first, *others = lists[number % len(lists)]
        yield f"s{number}.{DOMAIN}", MadeUpServer([first | {"title": f"Tool {number}"}, *others], revision, path)


@contextmanager
def serving(servers, port, certificate):
    async def handle(request):
        server = servers[request.url.host]
        return await server.handle(request) if request.path == server.path else http.Response(status=404)

    async def serve():
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate)
        await (runner := http.ServerRunner(http.Server(handle, handler_cancellation=True))).setup()
        for number in range(min(len(servers), ADDRESSES)):
            await http.TCPSite(runner, address_of(number), port, ssl_context=tls).start()
        is_ready.set()
        await asyncio.Future()

    fork = multiprocessing.get_context("fork")
    is_ready, process = fork.Event(), fork.Process(target=lambda: uvloop.run(serve()))
    process.start()
    try:
        is_ready.wait(60) or sys.exit("The MCP servers did not start.")
        yield
    finally:
        process.terminate()


def main(count=2000):
    servers = dict(made_up_servers(count))
    tools = sum(len(server.tools) for server in servers.values())
    with loopback() as web, serving(servers, port := free_port(), web.folder / "site.pem"):
        urls = [f"https://{host}:{port}{server.path}" for host, server in servers.items()]
        ours, store = web.sweep_origins(f"mcp+{url}" for url in urls)
        ((scored, listed, requests),) = rows(store, TOTALS)
        print(f"{scored} of {count} scored, {listed} of {tools} tools listed, {requests / count:.1f} requests each")
        (web.folder / "urls.txt").write_text("\n".join(urls))
        arguments = (web.folder / "urls.txt", web.dns_port, web.folder / "ca.pem")
        official = measure("-m", "benchmarks.baselines", "mcp", *arguments)
        sites, _ = web.sweep(count, "https")
    for name, cost in {"sweep of endpoints": ours, "sweep of sites": sites, "official client": official}.items():
        each, ratio = 1000 * cost.cpu_seconds / count, cost.cpu_seconds / ours.cpu_seconds
        print(f"{name}: {each:.1f} CPU ms each, {ratio:.2f} times the first, peak {cost.peak_mb:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
