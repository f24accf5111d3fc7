"""Real servers of the official Python and TypeScript SDKs on loopback, over TLS, in each transport."""

import asyncio
import json
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import trustme
import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import MCPServer
from starlette.requests import Request
from starlette.responses import Response

from tests.support.harness import program
from tests.support.real_packages import FOLDER, NPM, install_bare, serve_real_packages
from tests.support.registries import Registries
from tests.support.sdk_client import official_client

TOKEN = "test-token-5f1c9a7e"
PYTHON = ("py-stateless", "py-sessions", "py-sessionless", "py-sse", "py-oauth")
TYPESCRIPT = ("ts-sessions", "ts-sessionless", "ts-sse", "ts-oauth", "ts-sse-oauth")


def certificates(folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")


class _Provider:
    async def load_access_token(self, token):
        return AccessToken(token=token, client_id="test", scopes=[]) if token == TOKEN else None


def _python_app(name, origin, log):
    registration = ClientRegistrationOptions(enabled=True)
    auth = AuthSettings(
        issuer_url=origin,
        resource_server_url=f"{origin}/mcp",
        client_registration_options=registration,
        validate_token_resource=False,
    )
    options = {"auth": auth, "auth_server_provider": _Provider()} if "oauth" in name else {}
    server = MCPServer("notes", version="2.1.0", instructions="Keeps notes.", log_level="CRITICAL", **options)

    @server.tool()
    def read_note(title: str) -> str:
        """Returns the note with this title."""

    @server.tool()
    def delete_note(title: str, for_good: bool = False) -> bool:
        """Deletes the note with this title."""

    @server.resource("notes://index")
    def index() -> str:
        """The titles of all notes."""

    is_plain = name == "py-sessionless"
    sdk_app = (
        server.sse_app(sse_path="/mcp")
        if name == "py-sse"
        else server.streamable_http_app(stateless_http=is_plain, json_response=is_plain)
    )

    async def app(scope, receive, send):
        request = Request(scope, receive)
        body = await request.body()
        pending = [{"type": "http.request", "body": body}]
        method = json.loads(body).get("method") if body else None
        with log.open("a") as file:
            print(json.dumps([name, request.headers["user-agent"], request.method, scope["path"], method]), file=file)

        async def receive_again():
            return pending.pop() if pending else await receive()

        # As a release from before the stateless revision does.
        is_unknown = method == "server/discover" and name in ("py-sessions", "py-sessionless")
        await (Response(status_code=404) if is_unknown else sdk_app)(scope, receive_again, send)

    return app, sdk_app


@contextmanager
def python_servers(folder):
    """Gives the URL of each, by name. Every request is a line of folder/log."""
    sockets = {name: socket.create_server(("127.0.0.1", 0)) for name in PYTHON}
    origins = {name: f"https://127.0.0.1:{each.getsockname()[1]}" for name, each in sockets.items()}
    servers = []

    async def serve(name):
        app, sdk_app = _python_app(name, origins[name], folder / "log")
        options = {"lifespan": "off", "log_config": None, "timeout_graceful_shutdown": 1}
        servers.append(server := uvicorn.Server(uvicorn.Config(app, ssl_certfile=folder / "server.pem", **options)))
        async with sdk_app.router.lifespan_context(sdk_app):
            await server.serve([sockets[name]])

    async def serve_all():
        await asyncio.gather(*map(serve, PYTHON))

    (thread := threading.Thread(target=asyncio.run, args=[serve_all()], daemon=True)).start()
    try:
        yield {name: f"{origin}/mcp" for name, origin in origins.items()}
    finally:
        for server in servers:
            server.should_exit = True
        thread.join(10)


@contextmanager
def typescript_servers(folder):
    node, _ = program("node"), program("npm")
    assert (FOLDER / "npm").is_dir(), "fetch the real packages first: python -m tests.support.real_packages"
    with Registries() as registries:
        serve_real_packages(registries)
        install_bare(NPM[:1], "npm", registries.url, folder / "node")
    script = shutil.copy(Path(__file__).with_name("sdk_server.mjs"), folder / "node")
    command = [node, script, folder / "server.pem", folder / "log", TOKEN]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield {name: f"{origin}/mcp" for name, origin in json.loads(process.stdout.readline()).items()}


def official_tools(name, url, folder):
    async def listed():
        tls, headers = ssl.create_default_context(cafile=folder / "ca.pem"), {"Authorization": f"Bearer {TOKEN}"}
        async with official_client(url, tls, is_sse="sse" in name.split("-"), headers=headers) as client:
            return (await client.list_tools()).tools

    return [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in asyncio.run(listed())]
