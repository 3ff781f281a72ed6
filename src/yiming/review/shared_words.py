"""The words that several names of a map transcribe, so that one decision can mend them all."""

import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from yiming.names.decisions import GlossaryEntry, Scope
from yiming.names.glossary import word_key
from yiming.names.parts import Part, Role
from yiming.names.places import parse_places
from yiming.names.records import Source
from yiming.names.renderings import specifics_in
from yiming.translator.drafts import Drafts

_DRAFTED = frozenset({Source.MODEL, Source.RULES, Source.DERIVED})
_MOST_NAMES_READ = 12
"""How many of a word's names are searched for the ways in which it is written."""

_Key = tuple[str, ...]


class SharedWord(NamedTuple):
    """A word, or an unbroken run of words, that goes by sound in at least two different names."""

    text: str
    name_zh: str
    """As the editor has written it, in a decision on the word or on a name, or else as drafted."""
    confidence: float
    approved: bool
    """Whether a decision or a glossary has settled the word itself."""
    names: list[int]
    """The numbers of the features that have it."""
    drafts: list[int]
    """Those of them whose Chinese is still a draft."""

    @property
    def version(self) -> int:
        """As for a name in the queue: a decision must quote the version that the editor saw."""
        return version_of(self.name_zh, self.approved)

    def entry(self, name_zh: str) -> GlossaryEntry:
        return GlossaryEntry(self.text, name_zh, Scope.WORD)


def version_of(name_zh: str, approved: bool) -> int:
    return zlib.crc32(f"{approved} {name_zh}".encode())


class SharedWords:
    """The shared words of one map. Names are parsed only when a question needs them."""

    def __init__(self, drafts: Drafts) -> None:
        self._drafts, self._index = drafts, drafts.index
        self._transcribed = cache(self._transcribed_in)
        self._features_with = cache(self._find_features_with)

    def __iter__(self) -> Iterator[SharedWord]:
        rows = (rows[0] for rows in self._index.features)
        return self._shared(dict.fromkeys(key for row in rows for key in self._transcribed(row)))

    def in_feature(self, number: int) -> list[SharedWord]:
        """The words that this feature's name shares with other names."""
        return list(self._shared(self._transcribed(self._index.features[number][0])))

    def find(self, text: str) -> SharedWord | None:
        return next(self._shared([_key_of(text.split())] if text.strip() else []), None)

    def renderings_in(self, number: int, name_zh: str) -> dict[str, str]:
        """How `name_zh`, as this feature's name, writes each of its shared words."""
        shares = self._shares(self._index.features[number][0], name_zh)
        keys = {word.text: _key_of(word.text.split()) for word in self.in_feature(number)}
        return {text: shares[key] for text, key in keys.items() if key in shares}

    def choices(self, word: SharedWord) -> list[str]:
        """The other ways in which its names and their alternatives write the word."""
        key = _key_of(word.text.split())
        found = (
            self._shares(row, name_zh).get(key)
            for row in self._rows_to_read(word.names)
            for each in (self._drafts.current[row], self._drafts.first[row])
            for name_zh in (each.name_zh, *each.alternatives)
        )
        return [text for text in dict.fromkeys(found) if text and text != word.name_zh]

    def _shared(self, keys: Iterable[_Key]) -> Iterator[SharedWord]:
        current, glossary = self._drafts.current, self._drafts.matches.general
        for key in keys:
            if not (names := self._features_with(key)):
                continue
            rows = [self._index.features[number][0] for number in names]
            text, country = self._transcribed(rows[0])[key], self._drafts.places[rows[0]].country
            drafted = [row for row in rows if current[row].source in _DRAFTED]
            drafts = [self._index.feature_of[row] for row in drafted]
            if settled := glossary.contained(text.split(), country=country).get(text):
                yield SharedWord(text, settled, 1.0, True, names, drafts)
            elif drafted and (name_zh := self._usual_rendering(key, names, drafted)):
                # The surest name is the one in which this word is nearest to being the only doubt.
                confidence = max(current[row].confidence for row in drafted)
                yield SharedWord(text, name_zh, confidence, False, names, drafts)

    def _usual_rendering(self, key: _Key, names: list[int], drafted: list[int]) -> str:
        """How an approved name writes the word, or else how most of the drafts do."""
        current = self._drafts.current
        for row in self._rows_to_read(names):
            if share := self._shares(row, current[row].name_zh).get(key):
                agreeing = sum(share in current[other].name_zh for other in drafted)
                if current[row].source is Source.GLOSSARY or 2 * agreeing >= len(drafted):
                    return share
        return ""

    def _rows_to_read(self, names: list[int]) -> list[int]:
        """A few of these features' rows: the approved ones, then those with the fewest words."""

        def order(row: int) -> tuple[bool, int]:
            is_approved = self._drafts.current[row].source is Source.GLOSSARY
            return not is_approved, len(self._transcribed(row))

        return sorted((self._index.features[n][0] for n in names), key=order)[:_MOST_NAMES_READ]

    def _find_features_with(self, key: _Key) -> list[int]:
        """The features that transcribe these words; none unless they have two different names."""
        candidates = min((self._drafts.rows_with_word.get(word, ()) for word in key), key=len)
        numbers = dict.fromkeys(self._index.feature_of[row] for row in candidates)
        rows = [self._index.features[number][0] for number in numbers]
        rows = [row for row in rows if key in self._transcribed(row)] if len(rows) > 1 else []
        is_shared = len({self._index.keys[row] for row in rows}) > 1
        return [self._index.feature_of[row] for row in rows] if is_shared else []

    def _transcribed_in(self, row: int) -> dict[_Key, str]:
        """The text of each run of words that goes by sound in a row's name, and of each word."""
        texts = {}
        for role, parts in groupby(self._parts(row), key=lambda part: part.role):
            if role is Role.SPECIFIC:
                run = [part.text for part in parts]
                for words in (run, *([word] for word in run)):
                    texts[_key_of(words)] = " ".join(words).removesuffix("'s")
        return texts

    def _shares(self, row: int, name_zh: str) -> dict[_Key, str]:
        """The part of `name_zh` that stands for each run, if the rest of it can be recognised."""
        return {_key_of(run): zh for run, zh in specifics_in(name_zh, self._parts(row)) or ()}

    def _parts(self, row: int) -> tuple[Part, ...]:
        return parse_places([self._drafts.places[row]])[0].parts


def _key_of(words: Iterable[str]) -> _Key:
    return tuple(map(word_key, words))
