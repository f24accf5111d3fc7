"""The program that drives one Chromium: a line of JSON in for each page to open, and a line out for what it showed.

scrapy-playwright needs Twisted's reactor, which the scanning process does without.
"""

import asyncio
import json
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from time import monotonic
from typing import Any

from playwright.async_api import CDPSession, Error, Page
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess

from crawler.engine.process import kill_tree
from pipelines.formats.homepage import read_homepage

_MAX_MARKUP_CHARS = 8 * 2**20
_MAX_TYPES = 500
_MAX_TYPE_CHARS = 200
_MAX_TOOLS = 100
_MAX_TOOL_CHARS = 8192
_UNREAD = ("image", "media", "font")
_FLAGS = (
    "--enable-features=WebMCP",
    # The proxy checks each site's certificate, and shows the browser one of its own.
    "--ignore-certificate-errors",
    # These close the ways around a proxy: DNS, QUIC and WebRTC, whose flag the headless shell spells differently.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
)
_SNAPSHOT = f"""(() => {{
    const roots = [document.documentElement].filter(Boolean);
    for (const root of roots)
        for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
    return {{
        url: location.href.slice(0, 4096),
        status: location.protocol.startsWith("http") && performance.getEntriesByType("navigation")[0]?.responseStatus,
        markup: roots.map(root => root.innerHTML).join(" ").slice(0, {_MAX_MARKUP_CHARS}).toWellFormed(),
    }};
}})()"""


class BrowserSpider(Spider):
    name = "browser"

    async def start(self) -> AsyncIterator[Any]:
        orders: asyncio.Queue[str] = asyncio.Queue()
        threading.Thread(target=_listen, args=(asyncio.get_running_loop(), orders), daemon=True).start()
        # A first page, which leads nowhere, tells the sweep that the browser is up.
        nowhere = self.settings["PLAYWRIGHT_LAUNCH_OPTIONS"]["proxy"]["server"]
        _send(await self._open(nowhere, nowhere, "", 0))
        while True:
            _send(await self._open(**json.loads(await orders.get())))
            yield {}

    async def _open(self, url: str, proxy: str, user_agent: str, seconds: float) -> dict[str, Any]:
        assert self.crawler.engine
        deadline = monotonic() + seconds
        # A context for each page, so that sites share no cookies or storage.
        context = {
            "proxy": _proxy(proxy),
            "user_agent": user_agent,
            "accept_downloads": False,
            "service_workers": "block",
        }
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": context,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        request = Request(url, meta=meta)
        try:
            await self.crawler.engine.download_async(request)
        except Error as error:
            # With a page, the error only says that a script navigated while it was being looked at.
            if "playwright_page" not in request.meta:
                return {"state": "browser_error", "cause": error.message.splitlines()[0]}
        page: Page = request.meta["playwright_page"]
        try:
            return await _read(page, deadline)
        except Error:
            return {"state": "browser_error"}
        finally:
            await page.context.close()


async def _read(page: Page, deadline: float) -> dict[str, Any]:
    try:
        await page.wait_for_load_state("networkidle", timeout=max(1, 1000 * (deadline - monotonic())))
        settled = True
    except Error:
        settled = False
    session = await page.context.new_cdp_session(page)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    # In an isolated world, the page's scripts cannot interfere with the snapshot.
    world = await session.send("Page.createIsolatedWorld", {"frameId": frame})
    evaluation = {"expression": _SNAPSHOT, "contextId": world["executionContextId"], "returnByValue": True}
    snapshot = (await session.send("Runtime.evaluate", evaluation))["result"].get("value")
    if not snapshot:
        return {"state": "browser_error"}
    if not 200 <= (snapshot["status"] or 0) < 300:
        return {"state": "left_page"}
    shown = read_homepage(snapshot["markup"])
    types = {name for item in shown.data.items for name in item.types if len(name) <= _MAX_TYPE_CHARS}
    return {
        "state": "read",
        "browser": page.context.browser and page.context.browser.version,
        "url": snapshot["url"],
        "settled": settled,
        "words": shown.text.words,
        "schema_types": sorted(types)[:_MAX_TYPES],
        "tools": await _tools(session, frame),
    }


async def _tools(session: CDPSession, frame: str) -> list[dict[str, str | None]] | None:
    """Chromium announces the tools that are registered as soon as it is asked to watch for them."""
    found: list[dict[str, Any]] = []
    session.on("WebMCP.toolsAdded", lambda event: found.extend(event["tools"]))
    with suppress(Error):
        await session.send("WebMCP.enable")
        await session.send("WebMCP.disable")
        own = sorted((tool for tool in found if tool["frameId"] == frame), key=lambda tool: tool["name"])
        return list(map(_stored_tool, own[:_MAX_TOOLS]))
    return None


def _stored_tool(tool: dict[str, Any]) -> dict[str, str | None]:
    schema = json.dumps(tool.get("inputSchema"))
    return {
        "name": tool["name"][:_MAX_TOOL_CHARS],
        "description": tool["description"][:_MAX_TOOL_CHARS],
        "input_schema": schema if "inputSchema" in tool and len(schema) <= _MAX_TOOL_CHARS else None,
    }


def _proxy(address: str) -> dict[str, str]:
    # Chromium otherwise goes straight to loopback and link-local addresses.
    return {"server": address, "bypass": "<-loopback>"}


def _send(answer: dict[str, Any]) -> None:
    # A page's strings may hold lone surrogates, which no store takes.
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.flush()


def _listen(loop: asyncio.AbstractEventLoop, orders: asyncio.Queue[str]) -> None:
    for line in sys.stdin:
        loop.call_soon_threadsafe(orders.put_nowait, line)
    # The sweep has ended or was killed, so this process must stop the browser itself.
    kill_tree(os.getpid())


def main(chromium: str) -> None:
    # Chromium's own traffic is sent to a port that is ours and never listens.
    closed = socket.socket()
    closed.bind(("127.0.0.1", 0))
    handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
    process = AsyncCrawlerProcess(
        {
            "DOWNLOAD_HANDLERS_BASE": {},
            "DOWNLOAD_HANDLERS": {"http": handler, "https": handler},
            "DOWNLOADER_MIDDLEWARES_BASE": {},
            "EXTENSIONS_BASE": {},
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
            "LOG_ENABLED": False,
            "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": None,
            "PLAYWRIGHT_ABORT_REQUEST": lambda request: request.resource_type in _UNREAD,
            "PLAYWRIGHT_LAUNCH_OPTIONS": {
                "executable_path": chromium,
                "args": list(_FLAGS),
                "proxy": _proxy("http://{}:{}".format(*closed.getsockname())),
                # Chromium refuses to start its sandbox for root.
                "chromium_sandbox": os.geteuid() != 0,
            },
        }
    )
    process.crawl(BrowserSpider)
    process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
