"""The review page: its files, and the requests that it makes."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import jinja2
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from yiming.formats import write_table
from yiming.maps import web
from yiming.review.edition import PlaceFile
from yiming.review.session import ConflictError, Review, open_review
from yiming.review.spreadsheets import queue_table
from yiming.review.termbases import TermFormat, export_terms
from yiming.server import views
from yiming.server.hosting import guarded_app, loading
from yiming.translator import Translator

MAX_ROWS = 300_000
"""The queue is one tall element, and browsers limit an element's height."""
_STATIC = Path(__file__).with_name("static")
_TEMPLATE = Path(__file__).with_name("page.html")
_MAX_BYTES = 64 * 1024

Download = Literal[
    "reviewed.csv", "reviewed.xlsx", "reviewed.geojson", "reviewed.gpkg",
    "queue.xlsx", "glossary.csv", "glossary.tbx", "glossary.tmx", "pairs.tsv",
]  # fmt: skip


class Correction(BaseModel):
    name_zh: str
    everywhere: bool = False


class Approval(Correction):
    seen: int


class Rejection(BaseModel):
    origin: int
    seen: int


@contextmanager
def opened_page(
    file: PlaceFile, decisions: Path, translator: Translator, *, token: str | None = None
) -> Iterator[FastAPI]:
    """Load a file for review, and yield the app that serves its page."""
    with ExitStack() as stack:
        with loading():
            review = stack.enter_context(
                open_review(file, decisions, translator, most_rows=MAX_ROWS)
            )
            app = review_app(review, Path(file.path).name, token=token)
        yield app


def review_app(review: Review, title: str, *, token: str | None = None) -> FastAPI:
    """The page for one review, as an ASGI app."""
    app = guarded_app("Yiming review", token=token, max_bytes=_MAX_BYTES)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/map", StaticFiles(directory=web.STATIC))
    base_map = views.base_map(review)
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True)
    html = template.render(title=title, has_map=base_map, scripts=web.SCRIPTS, styles=web.STYLES)
    lock = threading.Lock()

    def reply(view: Callable[[], object]) -> Response:
        with lock:
            review.catch_up()
            return JSONResponse(view())

    @app.exception_handler(ConflictError)
    async def explain_conflict(_: Request, error: ConflictError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409)

    @app.get("/")
    def page() -> Response:
        return HTMLResponse(html)

    @app.get("/api/map")
    def map_() -> Response:
        return reply(lambda: base_map and base_map | views.map_names(review))

    @app.get("/api/queue")
    def queue() -> Response:
        return reply(lambda: views.queue(review))

    @app.get("/api/export/{download}")
    def export(download: Download) -> Response:
        with lock:
            content = _exported(review, download)
        name = quote(f"{Path(title).stem}-{download}")
        headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    _add_item_routes(app, review, reply)
    return app


def _add_item_routes(
    app: FastAPI, review: Review, reply: Callable[[Callable[[], object]], Response]
) -> None:
    """The requests that speak of items by number. Each says which file and revision it knows."""
    served = review.fingerprint()

    async def revision(fingerprint: str, after: int) -> int:
        if fingerprint != served or after > review.revision:
            raise ConflictError("the server now holds another file or other decisions; reload")
        return after

    Known = Annotated[int, Depends(revision)]

    def saved(decide: Callable[[], int], after: int) -> Response:
        return reply(lambda: {"version": decide(), **views.changes(review, after)})

    @app.get("/api/changes")
    def changes(after: Known) -> Response:
        return reply(lambda: views.changes(review, after))

    @app.get("/api/history")
    def history(_: Known) -> Response:
        return reply(lambda: views.history(review))

    @app.get("/api/items/{number}")
    def detail(number: int, _: Known) -> Response:
        return reply(lambda: views.detail(review, number))

    @app.post("/api/items/{number}/preview")
    def preview(number: int, body: Correction, _: Known) -> Response:
        return reply(lambda: review.preview(number, body.name_zh, everywhere=body.everywhere))

    @app.post("/api/items/{number}/approve")
    def approve(number: int, body: Approval, after: Known) -> Response:
        return saved(lambda: review.decide(number, **dict(body)), after)

    @app.post("/api/items/{number}/reject-link")
    def reject_link(number: int, body: Rejection, after: Known) -> Response:
        return saved(lambda: review.reject_link(number, body.origin, seen=body.seen), after)

    @app.post("/api/decisions/{version}/undo")
    def undo(version: int, after: Known) -> Response:
        return saved(lambda: review.undo(version), after)


def _exported(review: Review, download: Download) -> bytes:
    review.catch_up()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, download)
        if path.stem == "reviewed":
            write_table(review.table(), path)
        elif path.stem == "queue":
            write_table(queue_table(review), path)
        else:
            kind = TermFormat.PAIRS if path.stem == "pairs" else None
            export_terms(review.glossary(), path, kind)
        return path.read_bytes()
