"""Whole names: composed from their parts, or written by the engine and checked against them."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from yiming.engines.base import Candidate
from yiming.engines.choice import Choice
from yiming.names.categories import SETTLEMENT
from yiming.names.gazetteer import Gazetteer
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.prompts import Derivation, Query
from yiming.names.records import Source, Translation
from yiming.translator.checks import is_whole_name
from yiming.translator.flags import Flag
from yiming.translator.transcribe import CONVENTIONAL, LEAST_PROBABILITY, Sound, Transcriber, Word

MOST_ALTERNATIVES = 4
# The odds of a part's other rendering against its first, which order the alternatives.
_ODDS_OF_JOINT, _ODDS_OF_OTHER = 0.9, 0.1
_MOST_FOR_OWN_READING = 0.7
"""The confidence in a whole answer that differs from the one composed from its parts."""


class NameToDraft(NamedTuple):
    """A parsed name, with all else that its draft depends on."""

    parsed: ParsedName
    country: str
    derivation: Derivation | None = None
    note: str = ""

    @property
    def query(self) -> Query:
        """The question for the whole name."""
        name = " ".join(self.parsed.words)
        return Query(name, self.parsed.category, self.country, self.derivation, self.note)


class Composer:
    """Asks an engine, checks what it says, and composes names."""

    def __init__(
        self,
        choice: Choice,
        gazetteer: Gazetteer,
        first: "Composer | None" = None,
        below: float = 0.0,
    ) -> None:
        """A word that a `first` composer is at least `below` sure of keeps its transcription."""
        self._engine, self._whole_names, self._source, _ = choice
        self._gazetteer = gazetteer
        self._transcriber: Transcriber = Transcriber(
            choice, gazetteer, first._transcriber if first else None, below
        )

    def compose(self, names: Sequence[NameToDraft]) -> list[Translation]:
        """Each name joined from the renderings of its parts."""
        sounds = self._sounds(names)
        return [self._joined(name, sounds) for name in names]

    def refine(
        self, names: Sequence[NameToDraft], composed: Sequence[Translation]
    ) -> Sequence[Translation]:
        """The engine's own answers, if it writes whole names and they pass the checks."""
        if not (self._whole_names and names):
            return composed
        sounds = self._sounds(names)
        queries = [self._query(name, sounds) for name in names]
        distinct = list(dict.fromkeys(queries))
        answers = dict(zip(distinct, self._engine.answer(distinct), strict=True))
        return [
            _whole_name(draft, answers[query], self._usable(name, answers[query], sounds))
            for name, draft, query in zip(names, composed, queries, strict=True)
        ]

    def _query(self, name: NameToDraft, sounds: Mapping[Word, Sound]) -> Query:
        if not name.parsed.tagged:
            return name.query
        from yiming.translator.meanings import is_settled

        text, settled, towns = name.query.name, [], self._towns_in(name)
        for part in name.parsed.parts:
            if part.role is Role.LATIN:  # Its capitals tell that it is an acronym or a brand.
                text = text.replace(part.text, part.renderings[0], 1)
            elif is_settled(part, name.parsed, towns):
                chinese = part.renderings or [sounds[part.text, name.country].text]
                settled.append((part.text, chinese[0]))
        return name.query._replace(name=text, by_meaning=True, settled=tuple(settled))

    def _usable(
        self, name: NameToDraft, candidates: list[Candidate], sounds: Mapping[Word, Sound]
    ) -> list[str | None]:
        """Each whole answer as it may be used, or None where it fails a check."""
        parsed = name.parsed
        if not parsed.tagged or name.note:
            required = [_required(part, name, sounds) for part in parsed.parts]
            kept = [
                text if is_whole_name(text, name.query.name, required) else None
                for text, _ in candidates
            ]
            if not parsed.tagged or all(kept):
                return kept
        from yiming.translator.meanings import checked_translation

        specifics = (part.text for part in parsed.parts if part.role is Role.SPECIFIC)
        own, towns = {w: sounds[w, name.country].text for w in specifics}, self._towns_in(name)
        return [
            checked_translation(text, parsed, own, towns) if chance >= LEAST_PROBABILITY else None
            for text, chance in candidates
        ]

    def _towns_in(self, name: NameToDraft) -> frozenset[str]:
        words = name.parsed.words
        return frozenset(word for word in words if self._gazetteer.is_town(word, name.country))

    def _sounds(self, names: Sequence[NameToDraft]) -> Mapping[Word, Sound]:
        return self._transcriber.transcribe(
            (part.text, name.country)
            for name in names
            for part in name.parsed.parts
            if part.role is Role.SPECIFIC
        )

    def _joined(self, name: NameToDraft, sounds: Mapping[Word, Sound]) -> Translation:
        pieces: list[str] = []
        swaps: list[tuple[float, int, str]] = []
        confidence, source, rejected = name.parsed.probability, self._source, False
        for index, (role, text, renderings) in enumerate(name.parsed.parts):
            if role is Role.SPECIFIC:
                sound = sounds[text, name.country]
                pieces.append(sound.text)
                swaps += [(odds, index, other) for odds, other in sound.others]
                confidence *= sound.probability
                rejected |= sound.rejected
                source = Source.RULES if sound.by_rules else source
            else:
                pieces.append(renderings[0])
                if len(renderings) > 1:
                    odds = _ODDS_OF_JOINT if role is Role.JOINT else _ODDS_OF_OTHER
                    swaps += [(odds, index, other) for other in renderings[1:]]
        name_zh = "".join(pieces)
        if not name_zh:
            return Translation("", Source.NONE, 0.0, flags=(Flag.EMPTY,))
        swaps.sort(key=itemgetter(0), reverse=True)
        alternatives = [
            "".join([*pieces[:index], other, *pieces[index + 1 :]])
            for _, index, other in swaps[:MOST_ALTERNATIVES]
        ]
        flags = (Flag.ANSWER_REJECTED,) * rejected + (Flag.SOUNDED_OUT,) * name.parsed.sounded_out
        confidence = min(confidence, CONVENTIONAL)
        return Translation(name_zh, source, confidence, tuple(alternatives), flags=flags)


def _whole_name(
    composed: Translation, candidates: list[Candidate], checked: list[str | None]
) -> Translation:
    """The engine's best whole name that passed its checks, or else `composed`."""
    usable = [(text, each) for text, each in zip(checked, candidates, strict=True) if text]
    rejected = () if checked and checked[0] else (Flag.ANSWER_REJECTED,)
    if not usable:
        return composed._replace(flags=tuple(dict.fromkeys([*rejected, *composed.flags])))
    text, candidate = usable[0]
    chosen = composed._replace(name_zh=text, alternatives=(), flags=rejected or composed.flags)
    if text != composed.name_zh and Flag.SOUNDED_OUT in composed.flags:
        # The draft's doubts were about words that the engine has now translated.
        confidence = min(candidate.probability, _MOST_FOR_OWN_READING)
        chosen = chosen._replace(source=Source.MODEL, confidence=confidence, flags=rejected)
    elif text != composed.name_zh:
        chosen = chosen._replace(confidence=min(composed.confidence, _MOST_FOR_OWN_READING))
    others = (other for other, _ in usable)
    return with_alternatives(chosen, composed.name_zh, *others, *composed.alternatives)


def _required(part: Part, name: NameToDraft, sounds: Mapping[Word, Sound]) -> tuple[str, ...]:
    """What must stand for a part in a whole answer; an empty text leaves it to the engine."""
    if part.role is not Role.SPECIFIC:
        return part.renderings
    text, parsed = sounds[part.text, name.country].text, name.parsed
    closes = part.text in parsed.words[1:][-1:]
    unknown_generic = closes and not parsed.generic and parsed.category != SETTLEMENT
    return (text, "") if name.note or unknown_generic else (text,)


def with_alternatives(translation: Translation, *texts: str) -> Translation:
    """`translation` with `texts` leading its alternatives."""
    distinct = dict.fromkeys((translation.name_zh, *texts, *translation.alternatives))
    return translation._replace(alternatives=tuple(distinct)[1 : MOST_ALTERNATIVES + 1])
