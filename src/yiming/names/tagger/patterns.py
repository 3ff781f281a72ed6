"""One reading for Wilson Elementary School, Avery Elementary School and all of their pattern.

Such names are a third of a national gazetteer, and tagging each would take most of its time.
"""

from functools import lru_cache

from yiming.names.categories import category_of, group_of
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.tagger.model import shipped_tagger
from yiming.names.words import words_key

_STAND_IN = "Whitlock"
"""A surname without a sense, which takes the place of a name's own."""
_GROUPS = ("institution", "worship", "park", "structure", "transport")
"""A business is left out, because an unknown word may be its coined name."""
_MOST_WORDS = 6


def parse_by_pattern(
    name: str, words: tuple[str, ...], kind: str, country: str
) -> ParsedName | None:
    """The name's reading, if exactly one of its words is somebody's name and has no sense."""
    if not 1 < len(words) <= _MOST_WORDS or name != " ".join(words):
        return None
    if group_of(category_of(kind)) not in _GROUPS or (index := _only_name(words)) is None:
        return None
    word = words[index]
    pattern = _parse_pattern(
        " ".join((*words[:index], _STAND_IN, *words[index + 1 :])), kind, country
    )
    if pattern is None:
        return None
    own = Part(Role.SPECIFIC, word)
    return pattern._replace(
        words=words,
        parts=tuple([own if part.text == _STAND_IN else part for part in pattern.parts]),
        specific=pattern.specific.replace(_STAND_IN, word),
    )


@lru_cache(maxsize=16384)
def _parse_pattern(pattern: str, kind: str, country: str) -> ParsedName | None:
    parsed = shipped_tagger().parse(pattern, kind, country)
    return parsed if Part(Role.SPECIFIC, _STAND_IN) in parsed.parts else None


def _only_name(words: tuple[str, ...]) -> int | None:
    """The index of the one word that has no sense, is no ordinary word and is in no phrase."""
    dictionary = shipped_tagger().dictionary
    senseless = [n for n, word in enumerate(words) if not dictionary.senses(word.lower())]
    if len(senseless) != 1:
        return None
    index, word = senseless[0], words[senseless[0]]
    if not (len(word) > 3 and word.isalpha() and word.isascii()):
        return None
    if any(trait.startswith(("ordinary", "latin")) for trait in dictionary.traits_of(word.lower())):
        return None
    phrases = (
        words_key(words[start:end])
        for start in range(index + 1)
        for end in range(index + 1, len(words) + 1)
        if end - start > 1
    )
    return None if any(map(dictionary.senses, phrases)) else index
