"""Ask a language model to review translations."""

from collections.abc import Sequence
from pathlib import Path

from yiming.errors import YimingError
from yiming.evaluation.judge.mqm import MqmError, MqmReview
from yiming.evaluation.judge.prompt import judge_prompt, read_review
from yiming.evaluation.rows import Row
from yiming.llm import open_backend
from yiming.llm.cache import default_cache

_REPLY_TOKENS = 1024
_EMPTY = MqmReview((MqmError("critical", "omission", "the translation is empty"),))


class Judge:
    """A model such as `openai:MODEL` or `hf:MODEL`. Its answers are kept in the file `cache`."""

    def __init__(
        self, model: str, *, base_url: str | None = None, cache: str | Path | None = None
    ) -> None:
        answers = Path(cache) if cache else default_cache()
        self._backend = open_backend(model, base_url=base_url, cache=answers)

    def review(self, rows: Sequence[Row]) -> list[MqmReview]:
        """One review for each row. If every request fails, the cause is raised instead."""
        rows = [row.cleaned() for row in rows]
        asked = [row for row in rows if row.hyp.strip() or not row.src.strip()]
        replies = self._backend.complete(list(map(judge_prompt, asked)), max_tokens=_REPLY_TOKENS)
        if replies and all(reply.error for reply in replies):
            raise YimingError(f"{self._backend.name}: {replies[0].error}")
        reviews = {row: read_review(row, reply) for row, reply in zip(asked, replies, strict=True)}
        return [reviews.get(row, _EMPTY) for row in rows]


def judge_translations(
    rows: Sequence[Row], model: str, *, base_url: str | None = None, cache: str | Path | None = None
) -> list[MqmReview]:
    """Have a language model mark the errors of each translation.

    >>> rows = [Row("Free returns", "Kostenpflichtige Rückgabe", "en", "de")]
    >>> server = "http://localhost:8080/v1"
    >>> judge_translations(rows, "openai:qwen3", base_url=server)[0].outcome  # doctest: +SKIP
    'critical'
    """
    return Judge(model, base_url=base_url, cache=cache).review(rows)
