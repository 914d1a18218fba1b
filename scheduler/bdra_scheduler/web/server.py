"""The application, what each kind of error becomes, and serving it on a port."""

import contextlib
import ipaddress
import socket
from collections.abc import AsyncIterator, Iterable
from importlib.metadata import version

import prometheus_client
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from bdra.errors import InputError
from bdra_db import StoreError, UnavailableError
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.web import api, metrics, processes, replies
from bdra_scheduler.web.guard import Guard, is_for_programs
from bdra_scheduler.web.pages import predicting, rendering, sweeps, uploads
from bdra_scheduler.web.site import Site

_GRACE_SECONDS = 5
_STATUSES = {
    ClientDisconnect: 400,
    InputError: 422,
    IncompleteError: 409,
    StoreError: 409,
    UnavailableError: 503,
    OSError: 507,
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        raise InputError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another --port or --host."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if ipaddress.ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def is_private(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def run(site: Site, listener: socket.socket, token: str, hosts: Iterable[str]) -> None:
    config = uvicorn.Config(
        create_app(site, token, hosts),
        log_level="warning",
        access_log=False,  # The link that signs in holds the token.
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def create_app(site: Site, token: str, hosts: Iterable[str] = ()) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        processes.prepare()
        site.comparisons.start()
        yield
        await run_in_threadpool(site.comparisons.close)
        processes.kill_all()

    # The pages that document a FastAPI load their scripts from another host.
    app = FastAPI(
        title="bdra", version=version("bdra"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.site = site
    registry = prometheus_client.CollectorRegistry()
    registry.register(metrics.WorkCollector(site))
    app.include_router(api.router)
    for pages in (uploads, sweeps, predicting, rendering):
        app.include_router(pages.router, include_in_schema=False)

    @app.get("/healthz")
    async def health() -> replies.Health:
        """The one route that needs no token."""
        return replies.Health()

    @app.get("/metrics", response_class=PlainTextResponse)
    def prometheus() -> Response:
        content = prometheus_client.generate_latest(registry)
        return Response(content, media_type=prometheus_client.CONTENT_TYPE_LATEST)

    for kind in (HTTPException, *_STATUSES):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, token=token, hosts=hosts, refuse=_refuse)
    app.add_middleware(metrics.RequestTimer, registry=registry)
    _declare_the_token(app)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        detail = str(error)
        if isinstance(error, OSError):
            detail = f"The server cannot use its disk: {error.strerror}."
        error = HTTPException(status, detail)
    if is_for_programs(request):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    return rendering.refusal(error)


def _declare_the_token(app: FastAPI) -> None:
    """Add the token to the OpenAPI schema. The guard asks for it where FastAPI cannot see."""
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    schema["paths"]["/healthz"]["get"]["security"] = []
