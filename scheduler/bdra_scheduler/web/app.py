"""The application: its routes, and what each kind of error becomes."""

import contextlib
from collections.abc import AsyncIterator, Iterable
from importlib.metadata import version

import prometheus_client
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from bdra.errors import InputError
from bdra_db import StoreError, UnavailableError
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.web import api, metrics
from bdra_scheduler.web.guard import Guard, is_for_programs
from bdra_scheduler.web.pages import predicting, rendering, sweeps, uploads
from bdra_scheduler.web.site import Site

_STATUSES = {
    ClientDisconnect: 400,
    InputError: 422,
    IncompleteError: 409,
    StoreError: 409,
    UnavailableError: 503,
    OSError: 507,
}


def create(site: Site, token: str, hosts: Iterable[str] = ()) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        site.comparisons.resume()
        yield
        await run_in_threadpool(site.comparisons.close)

    # The pages that document a FastAPI load their scripts from another host.
    app = FastAPI(
        title="bdra", version=version("bdra"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.site, registry = site, prometheus_client.CollectorRegistry()
    registry.register(metrics.Work(site))
    app.include_router(api.router)
    for pages in (uploads, sweeps, predicting, rendering):
        app.include_router(pages.router, include_in_schema=False)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """The one route that needs no token."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    def prometheus() -> Response:
        content = prometheus_client.generate_latest(registry)
        return Response(content, media_type=prometheus_client.CONTENT_TYPE_LATEST)

    for kind in (HTTPException, *_STATUSES):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, token=token, hosts=hosts, refuse=_refuse)
    app.add_middleware(metrics.Timing, registry=registry)
    _declare_the_token(app)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        is_ours = (
            isinstance(error, OSError) and f"The server cannot use its disk: {error.strerror}."
        )
        error = HTTPException(status, is_ours or str(error))
    if is_for_programs(request):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    return rendering.refusal(error)


def _declare_the_token(app: FastAPI) -> None:
    """The guard asks for it, where FastAPI cannot see that."""
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"], schema["paths"]["/healthz"]["get"]["security"] = [{"token": []}], []
