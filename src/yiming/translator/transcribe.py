"""The words that go by sound: the engine is asked once for each, and its answers are checked."""

from collections.abc import Iterable
from typing import NamedTuple

from yiming.engines.base import ApprovedCandidate, Candidate
from yiming.engines.choice import Choice
from yiming.engines.rules import RulesEngine
from yiming.names.gazetteer import Gazetteer
from yiming.names.prompts import Query
from yiming.translator.checks import is_transcription

CONVENTIONAL = 0.9
"""The confidence in a conventional name, and the most that any draft has."""
_MOST_REMEMBERED = 200_000
LEAST_PROBABILITY = 0.05
"""A language model that is less sure than this of an answer is guessing."""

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
    """Remembers recent words, so that a word has one transcription and is asked for once.

    With a `first` transcriber, the engine is asked only for the words that it is less than `below`
    sure of.
    """

    def __init__(
        self,
        choice: Choice,
        gazetteer: Gazetteer,
        first: "Transcriber | None" = None,
        below: float = 0.0,
    ) -> None:
        self._engine, self._may_stray = choice.engine, choice.may_stray
        self._gazetteer, self._first, self._below = gazetteer, first, below
        self._known: dict[Word, Sound] = {}

    def transcribe(self, words: Iterable[Word]) -> dict[Word, Sound]:
        """A mapping that has at least these words. The new ones go to the engine in one call."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        known, queries = self._known, []
        new = sorted({each for each in words if each not in known})
        drafts = self._first.transcribe(new) if self._first else {}
        for word, country in new:
            if conventional := self._gazetteer.specific(word, country):
                known[word, country] = Sound(conventional, CONVENTIONAL)
            elif drafts and drafts[word, country].probability >= self._below:
                known[word, country] = drafts[word, country]
            else:
                queries.append(Query(word, country=country))
        answers = self._engine.answer(queries) if queries else []
        for query, candidates in zip(queries, answers, strict=True):
            key = query.name, query.country
            known[key] = self._checked(query, candidates, drafts.get(key))
        return known

    def _checked(self, query: Query, candidates: list[Candidate], draft: Sound | None) -> Sound:
        usable = [each for each in candidates if is_transcription(each.text, query.name)]
        if self._may_stray:
            usable = [each for each in usable if _is_plausible(each, query)]
        if draft and not usable:
            return draft._replace(rejected=True)
        (text, probability), *others = usable or RulesEngine().answer([query])[0]
        odds = tuple([(other.probability / (probability or 1), other.text) for other in others])
        rejected = not candidates or candidates[0].text != text
        return Sound(text, probability, odds, rejected, by_rules=not usable)


def _is_plausible(candidate: Candidate, query: Query) -> bool:
    from yiming.translator.likeness import sounds_like

    return isinstance(candidate, ApprovedCandidate) or (
        candidate.probability >= LEAST_PROBABILITY
        and sounds_like(candidate.text, query.name, query.country)
    )
