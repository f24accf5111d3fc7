"""Serves made-up sites on loopback, over HTTP and TLS, with a name server that knows only them."""

import asyncio
import logging
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any, NamedTuple

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import trustme
from aiohttp import web

from crawler.engine.guard import AddressGuard
from crawler.engine.settings import Limits, NetworkSettings, parse_network
from sweepmark.demo.sites import LOOPBACK, MadeUpSite, Reply

# Hanging up on a slow site is what a crawler does, and no error of this server's.
_SILENT = logging.Logger("made-up web", logging.CRITICAL)


class Visit(NamedTuple):
    host: str
    path: str
    method: str
    headers: dict[str, str]
    time: float


class MadeUpWeb:
    def __init__(self, folder: Path, https: socket.socket, http: socket.socket, udp: socket.socket) -> None:
        self.sites: dict[str, MadeUpSite] = {}
        self.visits: list[Visit] = []
        self.https_port, self.http_port, self.dns_port = (each.getsockname()[1] for each in (https, http, udp))
        self.ca_bundle = folder / "ca.pem"
        self._sockets = https, http, udp
        self._authority = trustme.CA()
        self._authority.cert_pem.write_to_path(self.ca_bundle)
        self._contexts: dict[str, ssl.SSLContext] = {}

    def add(self, host: str, *features: Callable[[MadeUpSite], None], scheme: str = "https") -> MadeUpSite:
        port = self.https_port if scheme == "https" else self.http_port
        site = self.sites[host] = MadeUpSite(host, f"{scheme}://{host}" + ("" if port in (80, 443) else f":{port}"))
        for feature in features:
            feature(site)
        return site

    def network(self, limits: Limits, excluded: frozenset[str] = frozenset()) -> NetworkSettings:
        """Settings under which a crawl reaches these sites and nothing else."""
        guard = AddressGuard((parse_network(LOOPBACK),), excluded)
        return NetworkSettings(
            guard=guard, nameserver=(LOOPBACK, self.dns_port), ca_bundle=self.ca_bundle, limits=limits
        )

    def answer_dns(self, wire: bytes) -> bytes:
        query = dns.message.from_wire(wire)
        response = dns.message.make_response(query)
        name, wanted = query.question[0].name.to_text(True).lower(), dns.rdatatype.to_text(query.question[0].rdtype)
        site = self.sites.get(name) or self.sites.get(name.removeprefix("_agent.").removeprefix("_index._agents."))
        records = [*site.records, (site.host, "A", site.address)] if site and site.address else []
        for owner, kind, value in records:
            if owner == name and kind == "RCODE":
                response.set_rcode(dns.rcode.from_text(value))
            elif owner == name and kind in (wanted, "CNAME"):
                response.answer.append(dns.rrset.from_text(f"{name}.", 60, "IN", kind, value))
        if all(owner != name for owner, _, _ in records):
            response.set_rcode(dns.rcode.NXDOMAIN)
        return response.to_wire()

    async def serve(self, started: Callable[[], None], stop: asyncio.Event) -> None:
        https, http, udp = self._sockets
        loop = asyncio.get_running_loop()
        tls = self._context(LOOPBACK)
        tls.sni_callback = self._choose_certificate
        server = web.Server(self._handle, logger=_SILENT, access_log=None, handler_cancellation=True)
        async with AsyncExitStack() as stack:
            transport, _ = await loop.create_datagram_endpoint(lambda: _NameServer(self), sock=udp)
            stack.callback(transport.close)
            stack.push_async_callback(server.shutdown, 0.1)
            for listener, context in ((https, tls), (http, None)):
                stack.callback((await loop.create_server(server, sock=listener, ssl=context, backlog=4096)).close)
            started()
            await stop.wait()

    def _context(self, host: str) -> ssl.SSLContext:
        if host not in self._contexts:
            is_valid = host not in self.sites or self.sites[host].has_valid_certificate
            context = self._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._authority.issue_cert(host if is_valid else "someone-else.test").configure_cert(context)
        return self._contexts[host]

    def _choose_certificate(self, connection: Any, name: str | None, _: Any) -> None:
        connection.context = self._context(name or LOOPBACK)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        host = request.host.partition(":")[0]
        self.visits.append(Visit(host, request.raw_path, request.method, dict(request.headers), monotonic()))
        site = self.sites.get(host)
        reply = site.answer(request.path, request.headers.get("Accept", "")) if site else Reply(status=421)
        if not isinstance(reply, Reply):
            return await reply(request)
        if reply.delay:
            await asyncio.sleep(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = [("Content-Type", reply.type)] if reply.type else []
        return web.Response(status=reply.status, body=body, headers=[*headers, *reply.headers])


class _NameServer(asyncio.DatagramProtocol):
    def __init__(self, made_up: MadeUpWeb) -> None:
        self._web = made_up

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        self._transport.sendto(self._web.answer_dns(data), addr)


@contextmanager
def made_up_web(https_port: int = 0, http_port: int = 0) -> Iterator[MadeUpWeb]:
    """Runs the servers in a thread. Port 0 is any free one."""
    with (
        TemporaryDirectory() as folder,
        socket.create_server((LOOPBACK, https_port)) as https,
        socket.create_server((LOOPBACK, http_port)) as http,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind((LOOPBACK, 0))
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        made_up = MadeUpWeb(Path(folder), https, http, udp)
        loop, stop, started = asyncio.new_event_loop(), asyncio.Event(), threading.Event()

        def run() -> None:
            try:
                with asyncio.Runner(loop_factory=lambda: loop) as runner:
                    runner.run(made_up.serve(started.set, stop))
            finally:
                started.set()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        started.wait()
        try:
            yield made_up
        finally:
            loop.call_soon_threadsafe(stop.set)
            thread.join()
