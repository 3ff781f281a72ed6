"""The engine's part: transcribe each distinct specific once, then compose whole names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from yiming.engines.base import Candidate, Engine
from yiming.engines.compact import CompactEngine
from yiming.engines.rules import RulesEngine
from yiming.names.categories import SETTLEMENT
from yiming.names.gazetteer import Gazetteer
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.prompts import Derivation, Query
from yiming.names.records import Source, Translation
from yiming.translator.checks import is_transcription, is_whole_name
from yiming.translator.flags import Flag

MOST_ALTERNATIVES = 4
CONVENTIONAL = 0.9
"""The confidence in a conventional name, and the most that any draft has."""
_MOST_REMEMBERED = 200_000
# The odds of a part's other rendering against its first, which order the alternatives.
_ODDS_OF_JOINT, _ODDS_OF_OTHER = 0.9, 0.1


class Job(NamedTuple):
    parsed: ParsedName
    country: str
    derivation: Derivation | None = None
    note: str = ""

    @property
    def query(self) -> Query:
        """The question for the whole name."""
        name = " ".join(self.parsed.words)
        return Query(name, self.parsed.category, self.country, self.derivation, self.note)


class _Spelling(NamedTuple):
    """A specific's transcription."""

    text: str
    probability: float
    others: tuple[tuple[float, str], ...]
    """The odds of each other candidate against `text`, and its text."""
    rejected: bool = False
    by_rules: bool = False


_Word = tuple[str, str]
"""A specific and its country."""


class _Spellings(dict[_Word, _Spelling]):
    """Looking up a word that the engine is still working on waits for it."""

    def __init__(self) -> None:
        self.awaited: dict[_Word, Iterator[tuple[_Word, _Spelling]]] = {}

    def __missing__(self, word: _Word) -> _Spelling:
        for answered, spelling in self.awaited.pop(word):
            self[answered] = spelling
            self.awaited.pop(answered, None)
        return self[word]


class Drafter:
    """Asks an engine, checks what it says, and falls back on the rules."""

    def __init__(self, engine: Engine, gazetteer: Gazetteer, whole_names: bool) -> None:
        self._engine = engine
        self._rules = RulesEngine()
        self._source = Source.RULES if isinstance(engine, RulesEngine) else Source.MODEL
        self._gazetteer = gazetteer
        self._whole_names = whole_names and self._source is Source.MODEL
        self._start = engine.start if isinstance(engine, CompactEngine) else engine.answer
        self._spellings = _Spellings()

    def draft(self, jobs: Sequence[Job]) -> list[Translation]:
        return self.begin(jobs)()

    def begin(self, jobs: Sequence[Job]) -> Callable[[], list[Translation]]:
        """Set the engine to work on the specifics; the call that is returned gives the drafts."""
        if len(self._spellings) > _MOST_REMEMBERED:
            self._spellings = _Spellings()
        self._transcribe(jobs)
        return partial(self._finish, jobs, self._spellings)

    def _finish(self, jobs: Sequence[Job], spellings: _Spellings) -> list[Translation]:
        drafts = [self._composed(job, spellings) for job in jobs]
        if not self._whole_names:
            return drafts
        answers = self._engine.answer([job.query for job in jobs])
        return list(map(partial(self._joint, spellings), jobs, drafts, answers))

    def _transcribe(self, jobs: Iterable[Job]) -> None:
        """Ask for the new specifics of these names in one go, which is how engines are quickest."""
        words = {
            (part.text, job.country)
            for job in jobs
            for part in job.parsed.parts
            if part.role is Role.SPECIFIC
        }
        queries, spellings = [], self._spellings
        new = [word for word in words if word not in spellings and word not in spellings.awaited]
        # Engines work in batches of one length, so in this order their answers are ready first.
        for _, word, country in sorted((len(word), word, country) for word, country in new):
            if fixed := self._gazetteer.specific(word, country):
                spellings[word, country] = _Spelling(fixed, CONVENTIONAL, ())
            else:
                queries.append(Query(word, country=country))
        if queries:
            answers = zip(queries, self._start(queries), strict=True)
            checked = (((q.name, q.country), self._checked(q, found)) for q, found in answers)
            spellings.awaited.update({(q.name, q.country): checked for q in queries})

    def _checked(self, query: Query, candidates: list[Candidate]) -> _Spelling:
        usable = [each for each in candidates if is_transcription(each.text, query.name)]
        (text, probability), *others = usable or self._rules.answer([query])[0]
        odds = tuple([(other.probability / (probability or 1), other.text) for other in others])
        rejected = not candidates or candidates[0].text != text
        return _Spelling(text, probability, odds, rejected, by_rules=not usable)

    def _composed(self, job: Job, spellings: _Spellings) -> Translation:
        pieces: list[str] = []
        swaps: list[tuple[float, int, str]] = []
        confidence, source, rejected = 1.0, self._source, False
        for index, (role, text, renderings) in enumerate(job.parsed.parts):
            if role is Role.SPECIFIC:
                spelling = spellings[text, job.country]
                pieces.append(spelling.text)
                swaps += [(odds, index, other) for odds, other in spelling.others]
                confidence *= spelling.probability
                rejected |= spelling.rejected
                source = Source.RULES if spelling.by_rules else source
            else:
                pieces.append(renderings[0])
                if len(renderings) > 1:
                    odds = _ODDS_OF_JOINT if role is Role.JOINT else _ODDS_OF_OTHER
                    swaps += [(odds, index, other) for other in renderings[1:]]
        swaps.sort(key=itemgetter(0), reverse=True)
        alternatives = [
            "".join([*pieces[:index], other, *pieces[index + 1 :]])
            for _, index, other in swaps[:MOST_ALTERNATIVES]
        ]
        flags = (Flag.ANSWER_REJECTED,) if rejected else ()
        name_zh = "".join(pieces)
        if not name_zh:
            return Translation("", Source.NONE, 0.0, flags=(Flag.EMPTY,))
        return Translation(
            name_zh, source, min(confidence, CONVENTIONAL), tuple(alternatives), "", flags
        )

    def _joint(
        self, spellings: _Spellings, job: Job, composed: Translation, candidates: list[Candidate]
    ) -> Translation:
        """The engine's best whole name that keeps to the parts, or else `composed`."""
        name = job.query.name
        needs = [self._need(part, job, spellings) for part in job.parsed.parts]
        usable = [text for text, _ in candidates if is_whole_name(text, name, needs)]
        if not candidates or usable[:1] != [candidates[0].text]:
            composed = composed._replace(flags=(Flag.ANSWER_REJECTED,))
        if not usable:
            return composed
        chosen = composed._replace(name_zh=usable[0], alternatives=())
        return with_alternatives(chosen, composed.name_zh, *usable, *composed.alternatives)

    def _need(self, part: Part, job: Job, spellings: _Spellings) -> tuple[str, ...]:
        """What must stand for a part in a whole answer; an empty text leaves it to the engine."""
        if part.role is not Role.SPECIFIC:
            return part.renderings
        spelling = spellings[part.text, job.country].text
        words, category, *_, generic = job.parsed
        unknown_generic = not generic and category != SETTLEMENT and part.text in words[1:][-1:]
        return (spelling, "") if job.note or unknown_generic else (spelling,)


def with_alternatives(translation: Translation, *texts: str) -> Translation:
    """`translation` with `texts` leading its alternatives."""
    distinct = dict.fromkeys((translation.name_zh, *texts, *translation.alternatives))
    return translation._replace(alternatives=tuple(distinct)[1 : MOST_ALTERNATIVES + 1])
