"""What the crawl is compared with: programs that only fetch a file of URLs, or only list their tools.

Usage: baselines.py scrapy|aiohttp|mcp URLS DNS_PORT CA_BUNDLE
"""

import asyncio
import itertools
import socket
import ssl
import sys
from pathlib import Path


def look_up(name, dns_port):
    """Asks the benchmark's name server, which the system's resolver knows nothing of."""
    import dns.message
    import dns.query

    answer = dns.query.udp(dns.message.make_query(name, "A"), "127.0.0.1", 10, dns_port)
    return answer.answer[0][0].address


def with_scrapy(urls, dns_port, ca_bundle):
    """Scrapy as it comes, with the settings that its own guide to broad crawls advises. It verifies no certificate."""
    import scrapy
    from scrapy.crawler import AsyncCrawlerProcess

    socket.gethostbyname = lambda name: name if name[-1].isdigit() else look_up(name, dns_port)

    class Fetch(scrapy.Spider):
        name = "fetch"

        async def start(self):
            for url in urls:
                yield scrapy.Request(url, dont_filter=True, meta={"handle_httpstatus_all": True})

        def parse(self, response):
            return None

    off = ("COOKIES_ENABLED", "RETRY_ENABLED", "REDIRECT_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED")
    settings = {
        "CONCURRENT_REQUESTS": 100,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "INFO",
    }
    process = AsyncCrawlerProcess(settings | dict.fromkeys((*off, "HTTPPROXY_ENABLED"), False))
    crawler = process.create_crawler(Fetch)
    process.crawl(crawler)
    process.start()
    return crawler.stats.get_value("downloader/response_count")


def with_aiohttp(urls, dns_port, ca_bundle):
    import aiohttp
    import uvloop

    class Resolver(aiohttp.abc.AbstractResolver):
        async def resolve(self, host, port=0, family=0):
            address = await asyncio.to_thread(look_up, host, dns_port)
            return [{"hostname": host, "host": address, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

        async def close(self):
            pass

    tls = ssl.create_default_context(cafile=ca_bundle)
    sites = (list(group) for _, group in itertools.groupby(urls, key=lambda url: url.split("/")[2]))

    async def lane(session, pending):
        fetched = 0
        while pending:
            async with session.get(pending.pop()) as response:
                await response.read()
                fetched += 1
        return fetched

    async def worker():
        fetched = 0
        for pending in sites:
            async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(resolver=Resolver(), ssl=tls)) as session:
                fetched += sum(await asyncio.gather(*(lane(session, pending) for _ in range(4))))
        return fetched

    async def run():
        return sum(await asyncio.gather(*(worker() for _ in range(25))))

    return uvloop.run(run())


def with_mcp(urls, dns_port, ca_bundle):
    """The official Python SDK's client, with 25 sessions at once. A URL that ends in /sse is for HTTP+SSE."""
    import uvloop

    from tests.support.sdk_client import official_client

    tls, pending = ssl.create_default_context(cafile=ca_bundle), iter(urls)

    async def addresses_of(host, port, **_):
        name = host.decode() if isinstance(host, bytes) else host
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (await asyncio.to_thread(look_up, name, dns_port), port))]

    async def worker():
        listed = 0
        for url in pending:
            async with official_client(url, tls, is_sse=url.endswith("/sse")) as client:
                listed += bool((await client.list_tools()).tools)
        return listed

    async def run():
        asyncio.get_running_loop().getaddrinfo = addresses_of
        return sum(await asyncio.gather(*(worker() for _ in range(25))))

    return uvloop.run(run())


if __name__ == "__main__":
    wanted = Path(sys.argv[2]).read_text().split()
    programs = {"scrapy": with_scrapy, "aiohttp": with_aiohttp, "mcp": with_mcp}
    fetched = programs[sys.argv[1]](wanted, int(sys.argv[3]), sys.argv[4])
    sys.exit(None if fetched == len(wanted) else f"fetched {fetched} of {len(wanted)}")
