"""The requests with which the review page reads items and makes decisions.

Items go by number, so each request says which file and which revision its page knows.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from yiming.maps.web import search_tables
from yiming.names.decisions import LabelState
from yiming.review.session import Author, ConflictError, Review
from yiming.server import views
from yiming.server.review_map import ReviewMap

_ShortText = Annotated[str, Field(max_length=100)]


class SharedReview:
    """A review that the server's threads use one at a time."""

    def __init__(self, review: Review) -> None:
        self.review, self._lock = review, threading.Lock()

    @contextmanager
    def latest(self) -> Iterator[None]:
        """Keep the other threads out, and first apply what other programs have decided."""
        with self._lock:
            self.review.catch_up()
            yield

    def reply(self, view: Callable[[], object]) -> Response:
        with self.latest():
            return JSONResponse(view())


class _Caller(BaseModel):
    """What a page says of itself in each request's query."""

    fingerprint: str
    after: int = Field(ge=0)
    browser: _ShortText = ""


class _Action(BaseModel):
    """Who decides. An action that is sent again under the same `request` is saved once."""

    editor: _ShortText = ""
    request: _ShortText = ""

    @property
    def author(self) -> Author:
        return Author(self.editor.strip(), self.request)


class _Correction(BaseModel):
    name_zh: str
    everywhere: bool = False


class _Approval(_Correction, _Action):
    seen: int


class _Rejection(_Action):
    origin: int
    seen: int


class _Labelling(_Action):
    state: LabelState


def add_review_routes(app: FastAPI, shared: SharedReview, review_map: ReviewMap) -> None:
    served = shared.review.fingerprint

    async def check_caller(caller: Annotated[_Caller, Depends()]) -> None:
        if caller.fingerprint != served or caller.after > shared.review.revision:
            raise HTTPException(412, "the server now holds another file or other decisions; reload")

    @app.exception_handler(ConflictError)
    async def explain_conflict(_: Request, error: ConflictError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409)

    for router in (_questions(shared, review_map), _decisions(shared)):
        app.include_router(router, prefix="/api", dependencies=[Depends(check_caller)])


_Known = Annotated[_Caller, Depends()]


def _questions(shared: SharedReview, review_map: ReviewMap) -> APIRouter:
    """The requests that change nothing."""
    router, review, reply = APIRouter(), shared.review, shared.reply

    @router.get("/changes")
    def changes(caller: _Known) -> Response:
        return reply(lambda: views.changes(review, caller.after, caller.browser))

    @router.get("/history")
    def history() -> Response:
        return reply(lambda: views.history(review, review.history()))

    @router.get("/items/{number}")
    def detail(number: int) -> Response:
        return reply(lambda: views.detail(review, number))

    @router.post("/items/{number}/preview")
    def preview(number: int, body: _Correction) -> Response:
        return reply(lambda: views.preview(review, number, body.name_zh, body.everywhere))

    @router.get("/words")
    def words() -> Response:
        return reply(lambda: [views.word_summary(review, word) for word in review.words])

    @router.get("/word")
    def word_detail(text: str) -> Response:
        return reply(lambda: views.word_detail(review, text))

    @router.post("/word/preview")
    def word_preview(text: str, body: _Correction) -> Response:
        return reply(lambda: {"changes": review.preview_word(text, body.name_zh)})

    @router.get("/search-tables")
    def tables() -> Response:
        return reply(lambda: search_tables(each.name_zh for each in review.drafts.current))

    @router.get("/printed")
    def printed(page: str = "") -> Response:
        with shared.latest():
            snapshot = review_map.snapshot()
        # Laying out a sheet takes seconds, for which no decision should wait.
        return JSONResponse(sorted(review_map.printed(*snapshot, page)))

    return router


def _decisions(shared: SharedReview) -> APIRouter:
    """The requests that write a record. Each reply has its version and what has changed."""
    router, review = APIRouter(), shared.review

    def saved(decide: Callable[[], int], caller: _Caller) -> Response:
        return shared.reply(
            lambda: {"version": decide(), **views.changes(review, caller.after, caller.browser)}
        )

    @router.post("/items/{number}/approve")
    def approve(number: int, body: _Approval, caller: _Known) -> Response:
        return saved(
            lambda: review.decide(
                number, body.name_zh, seen=body.seen, everywhere=body.everywhere, by=body.author
            ),
            caller,
        )

    @router.post("/word/approve")
    def approve_word(text: str, body: _Approval, caller: _Known) -> Response:
        return saved(
            lambda: review.decide_word(text, body.name_zh, seen=body.seen, by=body.author), caller
        )

    @router.post("/items/{number}/reject-link")
    def reject_link(number: int, body: _Rejection, caller: _Known) -> Response:
        return saved(
            lambda: review.reject_link(number, body.origin, seen=body.seen, by=body.author), caller
        )

    @router.post("/items/{number}/label")
    def label(number: int, body: _Labelling, caller: _Known) -> Response:
        return saved(lambda: review.set_label(number, body.state, by=body.author), caller)

    @router.post("/decisions/{version}/undo")
    def undo(version: int, body: _Action, caller: _Known) -> Response:
        return saved(lambda: review.undo(version, by=body.author), caller)

    @router.post("/decisions/{version}/restore")
    def restore(version: int, body: _Action, caller: _Known) -> Response:
        return saved(lambda: review.restore(version, by=body.author), caller)

    return router
