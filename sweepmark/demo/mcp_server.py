"""A made-up MCP server on a made-up site, in any transport and revision."""

import asyncio
import json
import secrets
from dataclasses import dataclass, field

from aiohttp import web

from pipelines.formats.shapes import Json
from sweepmark.demo.sites import MadeUpSite, json_reply

NEWEST = "2026-07-28"


def tool(name: str, description: str, **members: object) -> Json:
    parameter = {"type": "string", "description": "The made-up record's id, for example r-17."}
    schema = {"type": "object", "properties": {"id": parameter}, "required": ["id"]}
    return {"name": name, "description": description, "inputSchema": schema, **members}


READS = tool("get_record", "Returns one made-up record.", outputSchema={"type": "object"})
DELETES = tool("delete_record", "Deletes one made-up record.")


async def open_stream(request: web.BaseRequest) -> web.StreamResponse:
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await stream.prepare(request)
    return stream


def event(message: Json) -> bytes:
    return f"data: {json.dumps(message)}\n\n".encode()


@dataclass
class MadeUpServer:
    """Call it with a site to add it there. A revision before 2025 is served over HTTP+SSE."""

    tools: list[Json] = field(default_factory=lambda: [READS])
    revision: str = NEWEST
    path: str = "/mcp"
    token: str | None = None
    """The bearer token that it demands."""
    has_oauth: bool = False
    has_card: bool = False
    echoes_origin: bool = False
    sessions: set[str] = field(default_factory=set)
    _streams: dict[str, web.StreamResponse] = field(default_factory=dict)

    def __call__(self, site: MadeUpSite) -> None:
        site.routes[self.path], url = self.handle, site.origin + self.path
        if self.has_card:
            remote = {"type": "sse" if self.revision < "2025" else "streamable-http", "url": url}
            card = {"name": "test.made-up/records", "version": "1.0.0", "remotes": [remote]}
            site.routes[f"{self.path}/server-card"] = json_reply(card)
        if self.has_oauth:
            resource = {"resource": url, "authorization_servers": [site.origin]}
            site.routes[f"/.well-known/oauth-protected-resource{self.path}"] = json_reply(resource)
            issuer = {f"{name}_endpoint": f"{site.origin}/{name}" for name in ("authorization", "token")}
            site.routes["/.well-known/oauth-authorization-server"] = json_reply(
                issuer | {"issuer": site.origin, "code_challenge_methods_supported": ["S256"]}
            )

    def result(self, method: str, params: Json) -> Json | None:
        """Returns the result of a method, or None if the server does not have that method."""
        greeting = {"capabilities": {"tools": {}}, "serverInfo": {"name": "made-up", "version": "1.0.0"}}
        if method == "server/discover" and self.revision == NEWEST:
            info = {"io.modelcontextprotocol/serverInfo": greeting.pop("serverInfo")}
            return greeting | {"supportedVersions": [NEWEST], "_meta": info}
        if method == "initialize" and self.revision != NEWEST:
            return greeting | {"protocolVersion": self.revision}
        return {"tools": self.tools} if method == "tools/list" else {} if method == "ping" else None

    def answer(self, message: Json) -> Json:
        result = self.result(message["method"], message.get("params", {}))
        if result is None:
            return {"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "Method not found"}}
        newer = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"} if self.revision == NEWEST else {}
        return {"jsonrpc": "2.0", "id": message["id"], "result": result | newer}

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        headers, message = {}, await request.json() if request.method == "POST" else {}
        if origin := request.headers.get("Origin"):
            if not self.echoes_origin:
                return web.Response(status=403)
            headers = {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
        if self.token and request.headers.get("Authorization") != f"Bearer {self.token}":
            return web.Response(status=401, headers=headers | {"WWW-Authenticate": "Bearer"})
        if self.revision < "2025":
            return await self._over_sse(request, message)
        session = request.headers.get("Mcp-Session-Id", "")
        if message.get("method") == "initialize" and self.revision != NEWEST:
            self.sessions.add(headers.setdefault("Mcp-Session-Id", secrets.token_hex(16)))
        elif self.revision != NEWEST and session not in self.sessions:
            return web.Response(status=400)
        elif request.method == "DELETE":
            self.sessions.discard(session)
        if "id" not in message or "method" not in message:
            return web.Response(status=405 if request.method == "GET" else 202)
        return await self.reply(request, message, headers)

    async def reply(self, request: web.BaseRequest, message: Json, headers: dict[str, str]) -> web.StreamResponse:
        return web.json_response(self.answer(message), headers=headers)

    async def _over_sse(self, request: web.BaseRequest, message: Json) -> web.StreamResponse:
        if request.method == "GET":
            self.sessions.add(session := secrets.token_hex(16))
            stream = self._streams[session] = await open_stream(request)
            try:
                await stream.write(f"event: endpoint\ndata: {self.path}?session={session}\n\n".encode())
                await asyncio.Future()
            finally:
                self.sessions.discard(session)
                del self._streams[session]
        if (session := request.query.get("session", "")) not in self._streams:
            return web.Response(status=405)
        if "id" in message and "method" in message:
            await self._streams[session].write(event(self.answer(message)))
        return web.Response(status=202)
