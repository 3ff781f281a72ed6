"""What both servers share: the address they listen on, their errors and their health check."""

import gc
import socket
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Self
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from yiming.errors import InputError, YimingError
from yiming.server.guard import HEALTH_PATH, Guard, is_loopback

MIN_TOKEN_LENGTH = 16


class Listener:
    """A bound port. It is taken before any slow loading, so that a bad address fails at once."""

    def __init__(self, host: str, port: int, token: str | None = None) -> None:
        if not token and not is_loopback(host):
            raise InputError(
                f"listening on {host} would let other machines in; "
                "set YIMING_TOKEN or --token to a long secret, or leave out --host"
            )
        if token and len(token) < MIN_TOKEN_LENGTH:
            raise InputError(f"the token is too easy to guess; use {MIN_TOKEN_LENGTH} characters")
        self.token = token or None
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            raise InputError(
                f"cannot listen on {host} port {port} ({error.strerror}); choose another --port"
            ) from None
        # Connections inherit this; without it each small reply waits 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._socket.getsockname()[1]}/"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    @property
    def sign_in_url(self) -> str:
        return f"{self.url}?token={quote(self.token, safe='')}" if self.token else self.url

    def run(self, app: FastAPI) -> None:
        """Serve until interrupted."""
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._socket])


@contextmanager
def loading() -> Iterator[None]:
    """Keep what is loaded inside from the garbage collector, whose sweeps would stall requests."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def guarded_app(
    title: str,
    *,
    token: str | None,
    max_bytes: int,
    sign_in_page: str = "",
    open_paths: Collection[str] = (),
) -> FastAPI:
    """An app behind the guard, whose every error is `{"detail": one line}`."""
    # FastAPI's documentation pages load their scripts from the internet.
    app = FastAPI(title=title, version="1", docs_url=None, redoc_url=None)
    app.add_middleware(
        Guard, token=token, max_bytes=max_bytes, sign_in_page=sign_in_page, open_paths=open_paths
    )

    @app.exception_handler(YimingError)
    async def explain(_: Request, error: YimingError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422 if isinstance(error, InputError) else 503)

    @app.exception_handler(UnicodeEncodeError)
    async def explain_surrogate(_: Request, __: UnicodeEncodeError) -> JSONResponse:
        return JSONResponse({"detail": "the text holds half of a surrogate pair; mend it"}, 422)

    @app.exception_handler(RecursionError)
    async def explain_nesting(_: Request, __: RecursionError) -> JSONResponse:
        return JSONResponse({"detail": "the JSON is nested too deeply; flatten it"}, 422)

    @app.exception_handler(Exception)
    async def explain_failure(_: Request, error: Exception) -> JSONResponse:
        detail = f"the server failed ({type(error).__name__}); its log has the details"
        return JSONResponse({"detail": detail}, 500)

    @app.exception_handler(RequestValidationError)
    async def explain_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
            return JSONResponse({"detail": "send JSON, with Content-Type: application/json"}, 415)
        first = error.errors()[0]
        detail = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)

    @app.get(HEALTH_PATH, summary="Check that the server is up")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return app
