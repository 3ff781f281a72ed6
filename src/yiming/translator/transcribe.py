"""The words that go by sound: the engine is asked once for each, and its answers are checked."""

from collections.abc import Iterable
from typing import NamedTuple

from yiming.engines.base import Candidate, Engine
from yiming.engines.rules import RulesEngine
from yiming.names.gazetteer import Gazetteer
from yiming.names.prompts import Query
from yiming.translator.checks import is_transcription

CONVENTIONAL = 0.9
"""The confidence in a conventional name, and the most that any draft has."""
_MOST_REMEMBERED = 200_000

Word = tuple[str, str]
"""A word of a specific, and its country."""


class Sound(NamedTuple):
    """How a word is transcribed."""

    text: str
    probability: float
    others: tuple[tuple[float, str], ...] = ()
    """The odds of each other candidate against `text`, and its text."""
    rejected: bool = False
    """Whether the engine's first answer failed a check."""
    by_rules: bool = False
    """Whether all of them did, so that the rules answered."""


class Transcriber:
    """Remembers recent words, so that a word has one transcription and is asked for once."""

    def __init__(self, engine: Engine, gazetteer: Gazetteer) -> None:
        self._engine, self._gazetteer = engine, gazetteer
        self._known: dict[Word, Sound] = {}

    def transcribe(self, words: Iterable[Word]) -> dict[Word, Sound]:
        """A mapping that has at least these words. The new ones go to the engine in one call."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        known, queries = self._known, []
        for word, country in sorted({each for each in words if each not in known}):
            if conventional := self._gazetteer.specific(word, country):
                known[word, country] = Sound(conventional, CONVENTIONAL)
            else:
                queries.append(Query(word, country=country))
        answers = self._engine.answer(queries) if queries else []
        for query, candidates in zip(queries, answers, strict=True):
            known[query.name, query.country] = _checked(query, candidates)
        return known


def _checked(query: Query, candidates: list[Candidate]) -> Sound:
    usable = [each for each in candidates if is_transcription(each.text, query.name)]
    (text, probability), *others = usable or RulesEngine().answer([query])[0]
    odds = tuple([(other.probability / (probability or 1), other.text) for other in others])
    rejected = not candidates or candidates[0].text != text
    return Sound(text, probability, odds, rejected, by_rules=not usable)
