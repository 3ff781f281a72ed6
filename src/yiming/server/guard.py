"""Who may talk to a server, and how much they may send."""

import hashlib
import ipaddress
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEALTH_PATH = "/health"
_RESPONSE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    ),
]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Refuses other sites' pages, callers without the token, and oversized bodies.

    With no token only a loopback Host is served, because a page can point its own domain at
    127.0.0.1 and would then count as the same origin. A visitor without the token is shown
    `sign_in_page`, if there is one, and may fetch `open_paths`.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        token: str | None,
        max_bytes: int,
        sign_in_page: str = "",
        open_paths: Collection[str] = (),
    ) -> None:
        self._app, self._max_bytes = app, max_bytes
        self._token_digest = _digest(token.encode()) if token else ""
        self._sign_in_page, self._open_paths = sign_in_page, {HEALTH_PATH, *open_paths}
        self._too_large = f"the request is over {max_bytes:,} bytes; send it in smaller parts"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._max_bytes:
                raise HTTPException(413, self._too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        request = Request(scope)
        app = self._refuse_stranger(request) or self._refuse_size(request) or self._app
        await app(scope, receive_within_limit, send_with_headers)

    def _refuse_stranger(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        if origin is not None and origin.partition("://")[2] != host:
            return _refusal(403, "requests from other web pages are refused; call it from a server")
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            request.headers.get("sec-fetch-mode") != "navigate" or request.scope["path"] != "/"
        ):
            return _refusal(403, "requests from other web pages are refused; open it directly")
        if self._token_digest:
            return self._refuse_without_token(request)
        if not is_loopback(_hostname(host)):
            return _refusal(403, "this Host is not served; use 127.0.0.1, or start with --token")
        return None

    def _refuse_without_token(self, request: Request) -> Response | None:
        path, cookie = request.scope["path"], _cookie_name(request)
        if path == "/" and self._is_token(_digest(request.query_params.get("token", "").encode())):
            # Trade the link for a cookie, so that the token leaves the address bar.
            response = RedirectResponse("./", 303)
            response.set_cookie(cookie, self._token_digest, httponly=True, samesite="lax")
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        offered = request.cookies.get(cookie, "")
        if scheme.lower() == "bearer":
            # Headers are decoded as Latin-1, so this gives back the bytes that were sent.
            offered = _digest(bearer.encode("latin-1"))
        if path in self._open_paths or self._is_token(offered):
            return None
        refusal = _refusal(401, "the token is missing or wrong; send Authorization: Bearer TOKEN")
        if path == "/" and self._sign_in_page:
            refusal = HTMLResponse(self._sign_in_page, 401)
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal

    def _refuse_size(self, request: Request) -> Response | None:
        if int(request.headers.get("content-length", 0)) > self._max_bytes:
            return _refusal(413, self._too_large)
        return None

    def _is_token(self, digest: str) -> bool:
        return secrets.compare_digest(digest.encode(), self._token_digest.encode())


def _digest(secret: bytes) -> str:
    """A cookie holds this in place of the token, which may have characters that no cookie can."""
    return hashlib.sha256(secret).hexdigest()


def _cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, so each port needs a name of its own."""
    return f"yiming-{_digest(request.headers.get('host', '').encode())[:8]}"


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
