"""A second engine for the names that the first one doubts."""

from collections.abc import Sequence

from yiming.names.records import Translation
from yiming.progress import log
from yiming.translator.compose import Composer, NameToDraft, with_alternatives
from yiming.translator.flags import Flag

DOUBTFUL_BELOW = 0.5
_DOUBTS = frozenset({Flag.SOUNDED_OUT, Flag.ANSWER_REJECTED})


class Escalation:
    """Stands in for the `first` composer. Without a `second`, it only flags what it would send."""

    def __init__(self, first: Composer, second: Composer | None, below: float) -> None:
        self._first, self._second, self._below = first, second, below

    def compose(self, names: Sequence[NameToDraft]) -> list[Translation]:
        return self._first.compose(names)

    def refine(
        self, names: Sequence[NameToDraft], composed: Sequence[Translation]
    ) -> Sequence[Translation]:
        drafts = list(self._first.refine(names, composed))
        rows = [row for row, draft in enumerate(drafts) if self._is_doubtful(draft)]
        doubtful = [names[row] for row in rows]
        answers: Sequence[Translation] = [drafts[row] for row in rows]
        if self._second and rows:
            answers = self._second.refine(doubtful, self._second.compose(doubtful))
        for row, answer in zip(rows, answers, strict=True):
            flagged = answer._replace(flags=(*answer.flags, Flag.ESCALATED))
            drafts[row] = with_alternatives(flagged, drafts[row].name_zh)
        return drafts

    def _is_doubtful(self, draft: Translation) -> bool:
        is_doubted = draft.confidence < self._below or not _DOUBTS.isdisjoint(draft.flags)
        return is_doubted and bool(draft.name_zh)


def announce(doubtful: int, rows: int, engine: str) -> None:
    log.info("Doubtful names to send to %s: %s, of %s rows.", engine, f"{doubtful:,}", f"{rows:,}")
