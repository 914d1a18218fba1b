"""Who may ask, from where, and how much. Every request passes this before its body is read."""

import contextlib
import hmac
import ipaddress
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bdra_scheduler.web import limits

_COOKIE_SECONDS = 30 * 86_400
_UPLOADS = re.compile(
    "/api/comparisons|/uploads|/models|/models/[^/]+/(predictions|validations)"
    "|/api/models/[^/]+/validate"
)
_POLICY = (
    b"default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    b"img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ALWAYS = [(b"x-content-type-options", b"nosniff")]
_FOR_PAGES = [
    *_ALWAYS,
    (b"content-security-policy", _POLICY),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"private, no-cache"),
]


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        token: str,
        hosts: Iterable[str],
        refuse: Callable[[Request, HTTPException], Response],
    ) -> None:
        self._app = app
        self._token = token.encode()
        self._refuse = refuse
        self._hosts = frozenset({"localhost", *(_host_name(each) for each in hosts)} - {None})
        # Other ports of a host get its cookies too. So each service has its own, without the token.
        digest = hmac.new(self._token, b"bdra's cookie", "sha256").hexdigest()
        self._cookie_name = f"bdra-{digest[:8]}"
        self._cookie_value = digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] == "/healthz":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        headers = dict(scope["headers"])

        async def send_with_headers(message: Message) -> None:
            if "headers" in message:
                is_page = any(value.startswith(b"text/html") for _, value in message["headers"])
                message["headers"] = [*message["headers"], *(_FOR_PAGES if is_page else _ALWAYS)]
            await send(message)

        try:
            self._check_host(headers.get(b"host", b""))
            app = self._sign_in(request) or self._admit(request, headers)
            receive = _bounded(receive, headers, _UPLOADS.fullmatch(scope["path"]) is not None)
        except HTTPException as refusal:
            app = self._refuse(request, refusal)
        await app(scope, receive, send_with_headers)

    def _check_host(self, host: bytes) -> None:
        """Refuse an unknown host name, as in DNS rebinding. An IP address cannot be rebound."""
        name = _host_name(host.decode("latin-1"))
        if not (name in self._hosts or _is_address(name)):
            raise HTTPException(400, "This is not a name of the service. `--hosts` adds one.")

    def _sign_in(self, request: Request) -> Response | None:
        """Return a redirect that sets the cookie, if the address has the token."""
        scope = request.scope
        if not (scope["query_string"] and scope["method"] == "GET") or is_for_programs(request):
            return None
        given = request.query_params.get("token")
        if given is None:
            return None
        if not hmac.compare_digest(given.strip().encode(), self._token):
            raise HTTPException(401, "That is not this service's token.")
        response = RedirectResponse("/" + scope["raw_path"].decode("latin-1").lstrip("/\\"), 303)
        is_secure = request.headers.get("x-forwarded-proto", scope["scheme"]) == "https"
        response.set_cookie(
            self._cookie_name,
            self._cookie_value,
            _COOKIE_SECONDS,
            httponly=True,
            samesite="lax",
            secure=is_secure,
        )
        return response

    def _admit(self, request: Request, headers: dict[bytes, bytes]) -> ASGIApp:
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._token):
            return self._app
        cookie = request.cookies.get(self._cookie_name, "")
        if not hmac.compare_digest(cookie.encode(), self._cookie_value.encode()):
            told = (
                "Give the header Authorization: Bearer TOKEN." if is_for_programs(request) else ""
            )
            raise HTTPException(401, told, {"WWW-Authenticate": "Bearer"})
        if request.method not in ("GET", "HEAD") and not _is_from_our_page(headers):
            raise HTTPException(403, "This form was not sent from the service's own page.")
        return self._app


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/metrics", "/openapi.json")))


def _is_from_our_page(headers: dict[bytes, bytes]) -> bool:
    """Go by Sec-Fetch-Site, which needs TLS or loopback, or else Origin. No page can set either."""
    if site := headers.get(b"sec-fetch-site"):
        return site == b"same-origin"
    return headers.get(b"origin", b"").partition(b"://")[2] == headers[b"host"]


def _bounded(receive: Receive, headers: dict[bytes, bytes], is_upload: bool) -> Receive:
    """Return a ``receive`` that refuses a body past its limit, even one of unstated length."""
    limit = limits.UPLOAD_BYTES if is_upload else limits.BODY_BYTES
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(413, f"That is past the limit of {limit / 1e6:,.0f} MB.")

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(headers.get(b"content-length", 0)))
    return counting


@lru_cache(maxsize=64)
def _host_name(host: str) -> str | None:
    with contextlib.suppress(ValueError):
        return None if "@" in host or "/" in host else urlsplit(f"//{host}").hostname
    return None


@lru_cache(maxsize=64)
def _is_address(name: str | None) -> bool:
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(name or ""))
    return False
