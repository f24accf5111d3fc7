"""Made-up MCP servers that misbehave, each in one way."""

import asyncio
import json
from itertools import count

from aiohttp import web

from sweepmark.demo.mcp_server import READS, MadeUpServer, event, open_stream, tool
from sweepmark.demo.sites import Reply, json_reply, page, redirect

OLDER = "2025-06-18"


def on(method, behave, **options):
    """`behave` takes the request and the usual answer, and gives the response to that method."""

    class Odd(MadeUpServer):
        async def reply(self, request, message, headers):
            if message["method"] != method:
                return await super().reply(request, message, headers)
            return await behave(request, self.answer(message))

    return Odd(**options)


def paged(cursor_after):
    async def behave(request, answer):
        page = int((await request.json())["params"].get("cursor", 0))
        more = {} if (cursor := cursor_after(page)) is None else {"nextCursor": str(cursor)}
        return web.json_response(answer | {"result": {"tools": [tool(f"get_{page}", "Returns it.")], **more}})

    return behave


def streaming(pieces, pause=0.0, stays_open=False):
    async def behave(request, answer):
        stream = await open_stream(request)
        for piece in pieces(answer):
            await stream.write(piece)
            await asyncio.sleep(pause)
        return await asyncio.Future() if stays_open else stream

    return behave


def changed(change, **options):
    async def behave(_, answer):
        return web.Response(body=json.dumps(change(answer)), **{"content_type": "application/json"} | options)

    return behave


def always(reply):
    return lambda site: site.routes.update({"/mcp": reply})


class Resuming(MadeUpServer):
    """It closes the stream before the tools, and gives them to a GET with the event's id."""

    async def reply(self, request, message, headers):
        if message["method"] != "tools/list":
            return await super().reply(request, message, headers)
        self.pending = self.answer(message)
        return web.Response(body=b"id: 7\nretry: 10\ndata:\n\n", content_type="text/event-stream")

    async def handle(self, request):
        if request.headers.get("Last-Event-ID") == "7":
            return web.Response(body=event(self.pending), content_type="text/event-stream")
        return await super().handle(request)


class Pinging(MadeUpServer):
    """It gives its tools only once the client has answered a ping."""

    async def reply(self, request, message, headers):
        if message["method"] != "tools/list":
            return await super().reply(request, message, headers)
        stream, self.answered = await open_stream(request), asyncio.Event()
        await stream.write(event({"jsonrpc": "2.0", "id": "p", "method": "ping"}))
        await self.answered.wait()
        await stream.write(event(self.answer(message)))
        return stream

    async def handle(self, request):
        if request.method == "POST" and await request.json() == {"jsonrpc": "2.0", "id": "p", "result": {}}:
            self.answered.set()
        return await super().handle(request)


def sse_naming(address):
    async def handle(request):
        if request.method != "GET":
            return web.Response(status=405)
        pieces = [f"event: endpoint\ndata: {address}\n\n".encode()] if address else []
        return await streaming(lambda _: pieces, stays_open=True)(request, None)

    return always(handle)


async def _other_json_rpc(request):
    number = (await request.json())["id"] if request.method == "POST" else None
    return web.json_response({"jsonrpc": "2.0", "id": number, "error": {"code": -32601, "message": "no"}})


def _error(code, message):
    return changed(lambda answer: {"jsonrpc": "2.0", "id": answer["id"], "error": {"code": code, "message": message}})


def _with_tools(tools):
    return changed(lambda answer: answer | {"result": {"tools": tools}})


def unscored_servers():
    """By host: the server, and the reason that it must get."""
    note = event({"jsonrpc": "2.0", "method": "notifications/message"})
    return {
        "page": (always(page("A page about MCP.")), "not_mcp"),
        "missing": (always(Reply(status=404)), "not_mcp"),
        "api": (always(json_reply({"error": "unknown route"})), "not_mcp"),
        "other-json-rpc": (always(_other_json_rpc), "not_mcp"),
        "paywall": (always(Reply(status=402)), "needs_payment"),
        "forbidden": (always(Reply(status=403)), "refused"),
        "wall": (always(Reply(status=403, headers=[("cf-mitigated", "challenge")])), "challenge"),
        "busy": (always(Reply(status=429, headers=[("Retry-After", "3600")])), "rate_limited"),
        "down": (always(Reply(status=502)), "no_response"),
        "key-in-words": (always(Reply('{"error": "Missing API key"}', "application/json", 400)), "needs_login"),
        "late-login": (on("tools/list", _error(-32001, "Unauthorized")), "needs_login"),
        "old-fashioned": (on("initialize", _error(-32602, "Unsupported version"), revision=OLDER), "handshake_refused"),
        "broken-list": (on("tools/list", _error(-32603, "Oops")), "list_failed"),
        "silent-stream": (on("tools/list", streaming(lambda _: [], stays_open=True), revision=OLDER), "endless_stream"),
        "heartbeat": (on("tools/list", streaming(lambda _: (b": hi\n\n" for _ in count()), 0.1)), "endless_stream"),
        "chatter": (on("tools/list", streaming(lambda _: (note * 100 for _ in range(1000)))), "endless_stream"),
        "silent-sse": (sse_naming(None), "endless_stream"),
        "foreign-sse": (sse_naming("https://page.test/messages"), "handshake_refused"),
        "looping": (on("tools/list", paged(lambda _: 1)), "endless_paging"),
        "unending": (on("tools/list", paged(lambda page: page + 1), revision=OLDER), "endless_paging"),
        "many": (on("tools/list", _with_tools([{}] * 5001)), "list_too_large"),
        "huge": (on("tools/list", _with_tools([READS | {"title": "x" * 2**23}])), "list_too_large"),
        "huge-event": (on("tools/list", streaming(lambda _: [b"data: ", *[b"x" * 2**20] * 8])), "list_too_large"),
        # Only 127.0.0.1 is allowed, so this address of loopback stands for any private one.
        "inward": (always(redirect("http://127.0.0.2:9/mcp")), "private_redirect"),
    }


def scored_servers():
    """By host: the server, how many tools it has, and its defects."""
    in_pieces = streaming(lambda answer: (bytes([each]) for each in b"id: 1\r\n\r\n" + event(answer)), stays_open=True)
    return {
        "paged": (on("tools/list", paged(lambda page: page + 1 if page < 2 else None)), 3, []),
        "stays-open": (on("tools/list", in_pieces, revision=OLDER), 1, []),
        "resuming": (Resuming(revision="2025-11-25"), 1, []),
        "pinging": (Pinging(revision=OLDER), 1, []),
        "plain-text": (on("tools/list", changed(dict, content_type="text/plain")), 1, ["media_type"]),
        "wrong-id": (on("tools/list", changed(lambda answer: answer | {"id": 99})), 1, ["message_id"]),
        "crashes": (on("sweepmark/no-such-method", changed(lambda _: "", status=500)), 1, ["unknown_method"]),
    }
