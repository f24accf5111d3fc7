"""Puts the service together, and runs it."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from sweepmark.service import api, documents, pages
from sweepmark.service.guard import Guard
from sweepmark.service.responses import error_response
from sweepmark.service.state import Service
from warehouse.errors import UsageError

MAX_BODY_BYTES = 2 * 2**20
_MAX_CONNECTIONS = 256
_SHUTDOWN_SECONDS = 3


def create_app(service: Service, host: str, public_origin: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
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
    for router in (api.router, pages.router, documents.router):
        app.include_router(router)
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


def server_for(app: FastAPI, *, behind_proxy: bool) -> uvicorn.Server:
    """Only behind a proxy is X-Forwarded-For believed, and then only from this machine."""
    return uvicorn.Server(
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
