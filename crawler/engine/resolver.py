"""DNS questions, over UDP and TCP to a name server or over HTTPS (RFC 8484)."""

import errno
import socket
from collections.abc import Awaitable, Callable
from ssl import SSLContext
from typing import TYPE_CHECKING

import dns.asyncbackend
import dns.asyncquery
import dns.exception
import dns.message
import dns.rcode
import dns.rdatatype
import dns.resolver
from dns.rdata import Rdata
from dns.rdtypes.txtbase import TXTBase

from crawler.engine.clock import FairClock
from crawler.engine.settings import DOH_OFF, NetworkSettings
from pipelines.observations import DnsAnswer
from pipelines.urls import is_address, is_localhost
from warehouse.errors import UsageError

if TYPE_CHECKING:
    from crawler.engine.doh import DohClient

ANSWERED = ("NOERROR", "NXDOMAIN")
_OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOSPC, errno.EDQUOT)


def is_out_of_resources(error: BaseException) -> bool:
    """Running out of files, memory or disk says nothing about a site, so it must stop the crawl."""
    return isinstance(error, OSError) and not isinstance(error, socket.gaierror) and error.errno in _OUT_OF_RESOURCES


class Resolver:
    def __init__(self, settings: NetworkSettings, clock: FairClock, tls: SSLContext) -> None:
        self._settings = settings
        self._clock = clock
        self._tls = tls
        self._backend = dns.asyncbackend.get_backend("asyncio")
        self._servers = [settings.nameserver] if settings.nameserver else []
        self._doh: DohClient | None = None

    async def addresses(self, host: str) -> tuple[list[str], list[DnsAnswer]]:
        """IPv4 addresses, or IPv6 ones where there are none, and the questions that it took."""
        if is_address(host) or is_localhost(host):
            return ([host] if is_address(host) else ["127.0.0.1", "::1"]), []
        answers = []
        for record_type in ("A", "AAAA"):
            answer = await self._ask(host, record_type, self._ask_name_server)
            answers.append(answer)
            found = sorted(value for kind, value in answer.records if kind == record_type and answer.rcode == "NOERROR")
            if found or answer.rcode != "NOERROR":
                break
        return found, answers

    async def agent_record(self, name: str, record_type: str) -> DnsAnswer:
        if self._settings.doh == DOH_OFF:
            return DnsAnswer(name, record_type, "OFF", [])
        return await self._ask(name, record_type, self._ask_over_https if self._settings.doh else self._ask_name_server)

    async def close(self) -> None:
        if self._doh:
            await self._doh.close()

    async def _ask(
        self, name: str, record_type: str, send: Callable[[dns.message.Message, int], Awaitable[dns.message.Message]]
    ) -> DnsAnswer:
        answer = DnsAnswer(name, record_type, "NO_ANSWER", [])
        for attempt in range(self._settings.limits.dns_tries):
            try:
                async with self._clock.timeout(self._settings.limits.dns_seconds):
                    response = await send(dns.message.make_query(name, record_type, use_edns=0), attempt)
            except (OSError, EOFError, dns.exception.DNSException) as error:
                if is_out_of_resources(error):
                    raise
                continue
            records = [(dns.rdatatype.to_text(each.rdtype), _text(r)) for each in response.answer for r in each]
            answer = DnsAnswer(name, record_type, dns.rcode.to_text(response.rcode()), records)
            if answer.rcode in ANSWERED:
                break
        return answer

    async def _ask_name_server(self, query: dns.message.Message, attempt: int) -> dns.message.Message:
        self._servers = self._servers or _system_name_servers()
        address, port = self._servers[attempt % len(self._servers)]
        response, _ = await dns.asyncquery.udp_with_fallback(
            query, address, port=port, ignore_unexpected=True, ignore_errors=True, backend=self._backend
        )
        return response

    async def _ask_over_https(self, query: dns.message.Message, attempt: int) -> dns.message.Message:
        if self._doh is None:
            # aiohttp is slow to import, and a scan without --doh has no other use for it.
            from crawler.engine.doh import DohClient

            self._doh = DohClient(self._settings, self._tls, self._addresses_only)
        query.id = 0
        response = dns.message.from_wire(await self._doh.exchange(query.to_wire()))
        if not query.is_response(response):
            raise dns.exception.FormError
        return response

    async def _addresses_only(self, host: str) -> list[str]:
        return (await self.addresses(host))[0]


def _system_name_servers() -> list[tuple[str, int]]:
    try:
        return [(str(address), 53) for address in dns.resolver.Resolver().nameservers]
    except dns.resolver.NoResolverConfiguration:
        raise UsageError("This machine names no DNS server; give one with --nameserver.") from None


def _text(record: Rdata) -> str:
    return b"".join(record.strings).decode(errors="replace") if isinstance(record, TXTBase) else record.to_text()
