"""Concurrent requests gathered into batches, since an engine is far quicker on many names."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Generic, TypeVar

Question = TypeVar("Question")
Result = TypeVar("Result")


class Batcher(Generic[Question, Result]):
    """Whatever arrives while one batch runs forms the next, so a lone request never waits."""

    def __init__(
        self, answer_all: Callable[[Sequence[Question]], Sequence[Result]], executor: Executor
    ) -> None:
        self._answer_all, self._executor = answer_all, executor
        self._waiting: list[tuple[Question, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def ask(self, question: Question) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(future)

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            await self._settle(batch)

    async def _settle(self, batch: list[tuple[Question, asyncio.Future[Result]]]) -> None:
        questions = [question for question, _ in batch]
        try:
            answers = await asyncio.wrap_future(self._executor.submit(self._answer_all, questions))
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)
