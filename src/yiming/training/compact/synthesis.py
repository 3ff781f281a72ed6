"""Made-up examples for what recorded pairs lack: standard forms, compounds, roads and creeks."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from yiming.engines.rules.pronunciation import listed_words
from yiming.engines.rules.transcription import ending_of_compounds, transcribe
from yiming.names.categories import SETTLEMENT, group_of
from yiming.names.lexicon import GENERICS, MODIFIERS, Generic, Kind
from yiming.names.parsing import Role, parse_name
from yiming.names.plurals import takes_plain_s, with_plain_s
from yiming.names.prompts import Derivation, Query
from yiming.names.records import Relation
from yiming.training.compact.alignment import Spelling
from yiming.training.compact.batches import Example
from yiming.training.compact.cleaning import Word

_MAORI_ONSETS = ["", "", "h", "k", "k", "m", "n", "p", "r", "r", "t", "t", "w", "ng", "wh"]
_MAORI_OPENINGS = ["", "", "", "wai", "manga", "puke", "whaka", "motu", "o"]
_VOWEL_AFTER_CONSONANT = re.compile("(?<=.[^aeiouy])[aeiouy]")
_LEADING = [m.english for m in MODIFIERS if m.kind in (Kind.DIRECTION, Kind.QUALIFIER, Kind.SAINT)]
_DESCRIPTORS = [m.english for m in MODIFIERS if m.kind is Kind.DESCRIPTOR]
_EVERYDAY = {
    "Road", "Street", "Avenue", "Lane", "Drive", "Creek", "River", "Stream", "Lake", "Park",
    "Hill", "Mount", "Island", "Bay", "Point", "School", "Station", "County", "Airport", "Church",
}  # fmt: skip


def standard_transcriptions() -> list[Spelling]:
    """The rules' transcription of every word whose pronunciation is known."""
    spellings = ((word.capitalize(), transcribe(word).text) for word in listed_words())
    return [spelling for spelling in spellings if spelling[1]]


def maori_words(count: int, random: Random) -> Iterator[Spelling]:
    for _ in range(count):
        syllables = (
            random.choice(_MAORI_ONSETS) + random.choice("aaaaeiioouu")
            for _ in range(random.randint(2, 5))
        )
        word = random.choice(_MAORI_OPENINGS) + "".join(syllables)
        yield word.capitalize(), transcribe(word, "NZ").text


def compounds(stems: Sequence[Word], count: int, random: Random) -> Iterator[Spelling]:
    """Recorded names with a fixed ending, as Lewis gives Lewiston and Jones gives Jonesboro."""
    endings = ending_of_compounds()
    for stem in random.choices(stems, [stem.support**0.5 for stem in stems], k=count):
        ending, chinese = random.choice(endings)
        text, start = stem.text, stem.chinese
        if random.random() < 0.25 and takes_plain_s(text):
            text, start = text + "s", with_plain_s(text, start)
        if text[-1] != ending[0]:
            yield text + ending, start + chinese


def blends(words: Sequence[str], count: int, random: Random) -> Iterator[str]:
    """Coined words: one word up to a vowel, and another from a vowel on (Tal-ora)."""
    for _ in range(count):
        head, tail = (_split_at_vowel(random.choice(words), random) for _ in range(2))
        if head[0] and tail[1]:
            yield (head[0] + tail[1]).capitalize()


def _split_at_vowel(word: str, random: Random) -> tuple[str, str]:
    cut = random.choice([match.start() for match in _VOWEL_AFTER_CONSONANT.finditer(word)] or [0])
    return word[:cut], word[cut:]


class Composer:
    """Whole names from the lexicon and recorded specifics, with the Chinese that the rules give."""

    def __init__(self, specifics: Sequence[Word], random: Random) -> None:
        self._specifics = specifics
        self._random = random
        everyday = [generic for generic in GENERICS if generic.english in _EVERYDAY]
        self._generics = [*GENERICS, *everyday * 12]

    def ordinary_names(self, count: int) -> list[Example]:
        return [Example(*self._ordinary()) for _ in range(count)]

    def derived_names(self, tries: int) -> list[Example]:
        return [Example(*made) for _ in range(tries) if (made := self._derived())]

    def _ordinary(self) -> tuple[Query, str]:
        word, generic = self._random.choice(self._specifics), self._random.choice(self._generics)
        name = self._name(word.text, generic)
        if self._random.random() < 0.12:
            name = f"{self._random.choice(_LEADING)} {name}"
        if self._random.random() < 0.06:
            return self._rendered(name, SETTLEMENT, word, {})
        return self._rendered(name, generic.category, word, {})

    def _derived(self) -> tuple[Query, str] | None:
        """A name after a neighbour, often with a rendering that it would not get alone."""
        word, own = self._random.choice(self._specifics), self._random.choice(self._generics)
        if self._random.random() < 0.4:
            word = word._replace(chinese=self._random.choice(self._specifics).chinese)
        kind = self._random.choice(self._generics)
        relation = self._random.choice([*Relation, Relation.FULL])
        if relation is Relation.FULL and self._random.random() < 0.4:
            name = self._random.choice([word.text, self._name(word.text, kind)])
            origin = self._rendered(name, SETTLEMENT, word, {})
        else:
            origin = self._rendered(self._name(word.text, kind), kind.category, word, {})
        if relation is Relation.GENERIC and group_of(own.category) != "road":
            return None
        (name, category, *_), chinese = origin
        part, part_zh = {
            Relation.FULL: (name, chinese),
            Relation.SPECIFIC: (word.text, word.chinese),
            Relation.GENERIC: (kind.english, kind.renderings[0]),
        }[relation]
        made = self._rendered(f"{part} {own.english}", own.category, word, {part: part_zh})
        derivation = Derivation(part, part_zh, relation, name, chinese, category)
        return made[0]._replace(derivation=derivation), made[1]

    def _name(self, specific: str, generic: Generic) -> str:
        if generic.before and self._random.random() < 0.6:
            return f"{generic.english} {specific}"
        if self._random.random() < 0.08:
            specific += " " + self._random.choice(_DESCRIPTORS)
        return f"{specific} {generic.english}"

    def _rendered(
        self, name: str, category: str, word: Word, fixed: dict[str, str]
    ) -> tuple[Query, str]:
        parsed = parse_name(name, category, word.country, fixed)
        chinese = "".join(
            part.renderings[0]
            if part.role is not Role.SPECIFIC
            else (word.chinese if part.text == word.text else transcribe(part.text).text)
            for part in parsed.parts
        )
        return Query(" ".join(parsed.words), parsed.category, word.country), chinese
