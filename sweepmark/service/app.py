"""Puts the service together, and runs it."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from sweepmark.service import api, documents, pages, verify_page
from sweepmark.service.guard import Guard
from sweepmark.service.mcp_server import MCP_PATH, create_mcp_server
from sweepmark.service.responses import error_response
from sweepmark.service.state import Service
from warehouse.errors import UsageError

MAX_BODY_BYTES = 2 * 2**20
_MAX_CONNECTIONS = 256
_SHUTDOWN_SECONDS = 3


def create_app(service: Service, host: str, public_origin: str | None = None) -> FastAPI:
    mcp = create_mcp_server(service)
    # Guard checks Host and Origin for every route, by the names that the operator gave.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp_app = mcp.streamable_http_app(
        streamable_http_path=MCP_PATH, stateless_http=True, json_response=True, transport_security=unchecked
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
            async with mcp.session_manager.run():
                yield

    app = FastAPI(
        title="Sweepmark",
        summary="Scans sites for how ready they are for AI agents, and serves the stored records.",
        version=version("sweepmark"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, UsageError, Exception), _explain),
    )
    app.state.service = service
    for router in (api.router, pages.router, verify_page.router, documents.router):
        app.include_router(router)
    app.router.routes += mcp_app.routes
    policy = f'"scans";q={service.limits.per_client};w={service.limits.window_seconds}'
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(
        Guard,
        names=[host],
        public_origin=public_origin,
        headers={"RateLimit-Policy": policy},
        is_private=service.is_private,
    )
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        place = ".".join(step for step in fault["loc"] if isinstance(step, str))
        remedy = "send a JSON object as application/json" if place == "body" else "see /docs"
        error = HTTPException(400, f"The request's {place} is wrong ({fault['msg']}); {remedy}.")
    elif isinstance(error, UsageError):
        logging.getLogger(__name__).error(error)
    if not isinstance(error, HTTPException):
        error = HTTPException(500, "Something failed on our side; the service's log says what.")
    return error_response(request, error)


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Ends the scans first, so that the requests which wait for them get an answer before they are cut off."""
        assert isinstance(self.config.app, FastAPI)
        self.config.app.state.service.stop_jobs()
        await super().shutdown(sockets)


def server_for(app: FastAPI, *, behind_proxy: bool) -> uvicorn.Server:
    """Only behind a proxy is X-Forwarded-For believed, and then only from this machine."""
    return _Server(
        uvicorn.Config(
            app,
            log_level="warning",
            server_header=False,
            proxy_headers=behind_proxy,
            ws="none",
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
    )


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"The service cannot listen ({error.strerror}); give another --host or --port.") from None
