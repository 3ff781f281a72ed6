"""Which names the standard covers. The tagger reads the others, such as shops and churches."""

from functools import lru_cache

from yiming.names.categories import NATURAL_GROUPS, category_of, group_of
from yiming.names.lexicon import meaning_of
from yiming.names.specifics import MEASURES
from yiming.names.tagger.dictionary import Tag, written_dictionary
from yiming.names.words import words_key

_GROUPS = NATURAL_GROUPS | {"settlement", "administrative", "road", "area"}
_NAMED_AFTER_PLACES = frozenset({
    "airport", "junction", "national park", "reserve", "nature reserve", "scenic reserve",
    "sheep station", "trig station",
})  # fmt: skip
_ALWAYS = NATURAL_GROUPS | {"settlement"}
"""The groups in which even a name such as College Station or Post Office goes by sound."""
_AFTER_HEAD = frozenset({"of", "for", "at", "(", ","})
_HEAD_TAGS = (Tag.GENERIC, Tag.SUBJECT)


def tagged_as(words: tuple[str, ...], kind: str, country: str) -> str | None:
    """The category for the tagger to read a name in, or None if the standard covers the name.

    `kind` is the category as the row gives it. Without one, the name's last words decide.
    """
    if _is_tagged(kind):
        return kind
    category = category_of(kind)
    is_one_word = len(words) < 2 or (category and words[0] == "the" and len(words) < 3)
    if is_one_word or group_of(category) in _ALWAYS:
        return None
    cut = next((i for i in range(1, len(words)) if words[i] in _AFTER_HEAD), len(words))
    head = words[max(0, cut - 3) : cut]
    phrases = [words_key(head[start:]) for start in range(len(head))]
    if meaning := next(filter(None, (meaning_of(p, category, country) for p in phrases)), None):
        if _covers(meaning.category) or meaning.in_towns or not meaning.implies:
            is_address = not category and _is_address(words, meaning.category)
            return "building" if is_address else None
        return None if category else meaning.category
    if meaning_of(words[0].lower(), category, country, before=True) or words[-1][0].isdigit():
        return None
    lines = (line for phrase in phrases for line in written_dictionary().get(phrase, ()))
    return kind if any(line.endswith(_HEAD_TAGS) for line in lines) else None


def _covers(category: str) -> bool:
    return group_of(category) in _GROUPS or category in _NAMED_AFTER_PLACES


@lru_cache(maxsize=4096)
def _is_tagged(kind: str) -> bool:
    category = category_of(kind)
    if "=" in kind:
        # In OpenStreetMap, an area is a works or an estate, and a trail may be a themed route.
        if kind.startswith("route") and category != "road":
            return True
        return category in ("", "area") or not _covers(category)
    return bool(category) and not _covers(category)


def _is_address(words: tuple[str, ...], category: str) -> bool:
    """10 Downing Street, but not 15 Mile Road."""
    is_numbered = words[0].isdigit() and len(words) > 2 and words[1].lower() not in MEASURES
    return is_numbered and group_of(category) == "road"
