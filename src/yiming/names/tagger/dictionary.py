"""What the tagger knows of words and phrases: their senses, and how names have used them."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from yiming.names.datafiles import DATA, SortedTable
from yiming.names.lexicon import LEXICON, Generic, Kind
from yiming.names.words import name_key

Index = Mapping[str, Sequence[str]]
"""The rest of each line of a data file, by its first cell."""


class Tag(StrEnum):
    """How a phrase is read. The first seven are the classes of `data/dictionary.tsv`."""

    GENERIC = "generic"
    SUBJECT = "subject"
    RANK = "rank"
    TITLE = "title"
    IMAGE = "image"
    NAME = "name"
    PROPER = "proper"
    JOINT = "joint"
    NUMBER = "number"
    SOUND = "sound"
    LATIN = "latin"


class Sense(NamedTuple):
    """One Chinese rendering of a phrase."""

    chinese: str
    tag: Tag
    source: str
    """The list that gives it and its place there, such as dictionary0 or wordnet1."""
    uses: int = 0
    """How many labelled names have it."""
    stemmed: bool = False
    """Whether it belongs to the phrase without its plural or possessive ending."""


_TAG_OF_MODIFIER = {Kind.TITLE: Tag.TITLE, Kind.ROYAL: Tag.TITLE, Kind.DESCRIPTOR: Tag.SUBJECT}
_DERIVATIONS = (
    ("ing", ""), ("ing", "e"), ("ed", ""), ("ed", "e"), ("ly", ""), ("al", ""), ("ers", ""),
    ("ers", "e"), ("er", ""), ("er", "e"), ("z", ""), ("in", "ing"),
)  # fmt: skip
"""Endings, each with what the root has in its place."""
_SHORTEST_ROOT, _SHORTEST_MISSPELLING, _LONGEST_WORD = 4, 7, 24


class Dictionary:
    """The written dictionary and the lexicon, with what training learned.

    `learned` has lines of Chinese, tag, source and uses. `traits` has a line of features for a
    word, such as how often it is a surname.
    """

    def __init__(self, learned: Index, traits: Index) -> None:
        self.learned, self.traits = learned, traits
        self.senses = lru_cache(maxsize=65536)(self._senses)
        self.traits_of = lru_cache(maxsize=65536)(self._traits_of)

    def _traits_of(self, key: str) -> list[str]:
        lines = self.traits.get(key)
        return lines[0].split() if lines else []

    def _senses(self, key: str) -> tuple[Sense, ...]:
        """The senses of a phrase by its `name_key`, the likeliest first."""
        found = self._listed(key)
        for stem in _stems(key):
            for chinese, sense in self._listed(stem).items():
                found.setdefault(chinese, sense._replace(stemmed=True))
        # WordNet's senses are unranked and often odd, so they only stand in for missing ones.
        chosen = [sense for sense in found.values() if not sense.source.startswith("wordnet")]
        return tuple(chosen or found.values() or self._guessed(key))

    def _guessed(self, key: str) -> list[Sense]:
        """The sense of a word that no list has: from its root, its halves or a near spelling."""
        if not key.isalpha() or len(key) > _LONGEST_WORD:
            return []
        for ending, root in _DERIVATIONS:
            if key.endswith(ending) and (sense := self._first(key.removesuffix(ending) + root)):
                return [sense._replace(source="root", uses=0)]
        for cut in range(len(key) - _SHORTEST_ROOT, _SHORTEST_ROOT - 1, -1):
            tail, head = self._first(key[cut:]), self._first(key[:cut])
            # Bookworks names a trade. Northwick and Riverwatch are names, and go by sound.
            if tail and head and head.tag is Tag.SUBJECT and tail.tag is not Tag.NAME:
                return [Sense(head.chinese + tail.chinese, tail.tag, "compound")]
        if key not in self.traits and (sense := self._first(_respelled(key))):
            return [sense._replace(source="respelled", uses=0)]
        return []

    def _first(self, key: str) -> Sense | None:
        """The usual sense of an ordinary word."""
        senses = self._listed(key).values() if len(key) >= _SHORTEST_ROOT else ()
        ordinary = (s for s in senses if s.tag is not Tag.PROPER and s.source[:-1] != "wordnet")
        return next(ordinary, None)

    def _listed(self, key: str) -> dict[str, Sense]:
        found: dict[str, Sense] = {}
        for source, index in (("dictionary", written_dictionary()), ("lexicon", _lexicon())):
            for line in index.get(key, ()):
                senses, tag = line.split("\t")
                for rank, chinese in enumerate(senses.split("|")):
                    found.setdefault(chinese, Sense(chinese, Tag(tag), f"{source}{min(rank, 2)}"))
        for line in self.learned.get(key, ()):
            chinese, tag, source, uses = line.split("\t")
            known = found.get(chinese) or Sense(chinese, Tag(tag), source)
            found[chinese] = known._replace(uses=known.uses + int(uses))
        return found


@cache
def written_dictionary() -> SortedTable:
    return SortedTable(DATA / "dictionary.tsv")


def _respelled(key: str) -> str:
    """The generic or subject that a long word misspells, as Hospitial does; or nothing."""
    if len(key) < _SHORTEST_MISSPELLING:
        return ""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extractOne(
        key, _generics_and_subjects(key[:2]), scorer=OSA.distance, score_cutoff=len(key) // 6
    )
    return found[0] if found else ""


@lru_cache(maxsize=1024)
def _generics_and_subjects(prefix: str) -> list[str]:
    """The single words of these two classes that begin with a prefix."""
    written, classes = written_dictionary(), (Tag.GENERIC, Tag.SUBJECT)
    return [
        k for k in written.keys_from(prefix) if " " not in k and written[k][0].endswith(classes)
    ]


@cache
def _lexicon() -> Index:
    """The generics and modifiers of the standard, in the dictionary's form."""
    index: dict[str, list[str]] = {}
    for entry in LEXICON:
        tag = Tag.GENERIC if isinstance(entry, Generic) else _TAG_OF_MODIFIER.get(entry.kind)
        if senses := "|".join(filter(None, entry.renderings)):
            index.setdefault(name_key(entry.english), []).append(f"{senses}\t{tag or Tag.RANK}")
    return index


def _stems(key: str) -> Iterator[str]:
    if len(key) > 3 and key.endswith("s") and not key.endswith("ss"):
        yield key[:-1]
        if key.endswith("ies"):
            yield key[:-3] + "y"
        elif key.endswith(("ches", "shes", "sses", "xes", "oes")):
            yield key[:-2]
