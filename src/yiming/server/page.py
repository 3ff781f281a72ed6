"""The review page as an app: its files, the data that it opens with, and its downloads."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import jinja2
from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from yiming.decisions.log import login_name
from yiming.formats import check_output, write_table
from yiming.formats.files import AnyPath
from yiming.maps import web
from yiming.maps.paper import USUAL_PAGES
from yiming.progress import log
from yiming.review.edition import PlaceFile
from yiming.review.session import Review, decisions_path, open_review
from yiming.review.spreadsheets import queue_table
from yiming.review.termbases import TermFormat, export_terms
from yiming.server import views
from yiming.server.hosting import Listener, guarded_app, loading
from yiming.server.review_map import MapOptions, ReviewMap
from yiming.server.routes import SharedReview, add_review_routes
from yiming.translator import Translator

MAX_ROWS = 300_000
"""The queue is one tall element, and browsers limit an element's height."""
_FOLDER = Path(__file__).parent
_MAX_BYTES = 64 * 1024
_WHOLE_MAP = MapOptions()

Download = Literal[
    "reviewed.csv", "reviewed.xlsx", "reviewed.geojson", "reviewed.gpkg",
    "queue.xlsx", "glossary.csv", "glossary.tbx", "glossary.tmx", "pairs.tsv",
]  # fmt: skip


def serve_review(
    file: PlaceFile | AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8321,
    token: str | None = None,
    map_options: MapOptions = _WHOLE_MAP,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve the review page for a file of places until Ctrl+C. `announce` is given its link.

    >>> serve_review("examples/lakeside.geojson", "town.sqlite")  # doctest: +SKIP
    http://127.0.0.1:8321/
    """
    path = PlaceFile.of(file).path
    decisions = decisions_path(path, decisions)
    check_output(decisions, [path])
    with (
        Listener(host, port, token) as listener,
        opened_page(file, decisions, translator, token=token, map_options=map_options) as page,
    ):
        log.info("Decisions are saved in %s as you make them. Ctrl+C stops the page.", decisions)
        log.info("yiming map draws the file with them, and yiming review -o writes it with them.")
        announce(listener.sign_in_url)
        listener.run(page)


@contextmanager
def opened_page(
    file: PlaceFile | AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
    *,
    token: str | None = None,
    map_options: MapOptions = _WHOLE_MAP,
) -> Iterator[FastAPI]:
    """Load a file for review, and yield the app that serves its page."""
    map_options.sheet.check()
    with ExitStack() as stack:
        with loading():
            opened = open_review(file, decisions, translator, most_rows=MAX_ROWS)
            app = review_app(stack.enter_context(opened), token=token, map_options=map_options)
        yield app


def review_app(
    review: Review, *, token: str | None = None, map_options: MapOptions = _WHOLE_MAP
) -> FastAPI:
    """The page for one review, as an ASGI app."""
    app = guarded_app(
        "Yiming review",
        token=token,
        max_bytes=_MAX_BYTES,
        sign_in_page=(_FOLDER / "sign-in.html").read_text("utf-8"),
        open_paths=["/static/review.css"],
    )
    app.mount("/static", StaticFiles(directory=_FOLDER / "static"))
    app.mount("/map", StaticFiles(directory=web.STATIC))
    shared, review_map = SharedReview(review), ReviewMap(review, map_options)
    template = jinja2.Template((_FOLDER / "page.html").read_text("utf-8"), autoescape=True)
    html = template.render(
        title=review.edition.path.name,
        has_map=review_map.scene is not None,
        # A token means that others may come, who are not the user that ran the command.
        editor="" if token else login_name(),
        own_page=map_options.sheet.page or "",
        pages=USUAL_PAGES,
        scripts=web.SCRIPTS,
        styles=web.STYLES,
        modules=sorted(path.name for path in (_FOLDER / "static").glob("*.js")),
    )

    @app.get("/")
    def page() -> Response:
        return HTMLResponse(html)

    @app.get("/api/export/{download}")
    def export(download: Download) -> Response:
        with shared.latest():
            content = _exported(review, download)
        name = quote(f"{review.edition.path.stem}-{download}")
        headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    _add_opening_data(app, review, review_map)
    add_review_routes(app, shared, review_map)
    return app


def _add_opening_data(app: FastAPI, review: Review, review_map: ReviewMap) -> None:
    """The large replies are encoded once, as of now. A page then asks for what has changed."""
    translations, _ = review_map.snapshot()
    queue = JSONResponse(views.queue(review)).body
    map_data = JSONResponse(review_map.scene and web.map_data(review_map.scene)).body
    search_data = cache(lambda: JSONResponse(views.search_data(review, translations)).body)
    if review.features:
        views.detail(review, 0)  # This builds the indexes that the first click would wait for.
    app.get("/api/queue")(lambda: Response(queue, media_type="application/json"))
    app.get("/api/map")(lambda: Response(map_data, media_type="application/json"))
    app.get("/api/search")(lambda: Response(search_data(), media_type="application/json"))


def _exported(review: Review, download: Download) -> bytes:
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
