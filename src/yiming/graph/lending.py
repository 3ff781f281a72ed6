"""The parts that a derived name can borrow from an origin: its whole name, specific or generic.

A part is a run of words, and is compared by its `name_key`.
"""

from functools import lru_cache
from itertools import groupby

from yiming.names.lexicon import MEANINGS, Kind, modifiers_of
from yiming.names.parsing import ParsedName, parse_name
from yiming.names.records import Place, Relation
from yiming.names.words import PUNCTUATION, words_key

QUALIFIERS = frozenset(modifiers_of(Kind.DIRECTION, Kind.QUALIFIER))
_BETWEEN_NAMES = (PUNCTUATION - {"-"}) | {"or"}


def whole_name(key: str) -> str:
    return key.removeprefix("the ")


def specific_of(name: ParsedName) -> str:
    text = name.specific
    if text.isascii() and text.isalpha():
        return text.lower()
    return whole_name(words_key(tuple(text.split())))


def short_specifics(name: ParsedName, specific: str) -> list[str]:
    """The shorter forms of a specific, without its directions or as one half of a dual name.

    East Lombard Street gives "lombard", and Aoraki / Mount Cook gives "aoraki" and "cook".
    """
    is_dual = not _BETWEEN_NAMES.isdisjoint(name.words)
    if not is_dual and (" " not in specific or QUALIFIERS.isdisjoint(specific.split())):
        return []
    forms = [specific]
    if is_dual:
        names = groupby(name.words, _BETWEEN_NAMES.__contains__)
        halves = (" ".join(words) for between, words in names if not between)
        forms += [specific_of(parse_name(half, name.category)) for half in halves]
    forms += map(_unqualified, forms.copy())
    return [
        form for form in dict.fromkeys(forms) if form and form != specific and form not in MEANINGS
    ]


def _unqualified(specific: str) -> str:
    words = specific.split()
    kept = [index for index, word in enumerate(words) if word not in QUALIFIERS]
    return " ".join(words[kept[0] : kept[-1] + 1]) if kept else ""


@lru_cache(maxsize=4096)
def generics(generic: str, category: str) -> tuple[str, ...]:
    """The generics by which neighbours may refer to a feature, the longest first.

    Park Road may be named after a state park, but not after a car park.
    """
    phrases = {generic.lower(), category}
    phrases |= {
        word
        for word in (phrase.rpartition(" ")[2] for phrase in phrases)
        if word in MEANINGS and MEANINGS[word][0].fit(category)
    }
    return tuple(sorted(phrases & MEANINGS.keys(), key=lambda phrase: (-len(phrase), phrase)))


def borrowed_part(origin: Place, derived: Place, relation: Relation) -> str:
    """The words that `derived` takes from `origin` under a relation; "" if it has none of them."""
    name = parse_name(origin.name, origin.category, origin.country)
    parts = {
        Relation.FULL: [whole_name(words_key(name.words))],
        Relation.SPECIFIC: [specific_of(name), *short_specifics(name, specific_of(name))],
        Relation.GENERIC: list(generics(name.generic, name.category)),
    }
    borrower = parse_name(derived.name, derived.category, derived.country)
    words = borrower.words if relation is Relation.FULL else tuple(borrower.specific.split())
    return next(filter(None, (spelling_in(part, words) for part in parts[relation])), "")


def spelling_in(part: str, words: tuple[str, ...]) -> str:
    """The first run of `words` that has the key `part`, joined by spaces; "" if there is none."""
    keyed = [index for index, word in enumerate(words) if word not in PUNCTUATION]
    runs = zip(keyed, keyed[part.count(" ") :], strict=False)
    found = (words[start : last + 1] for start, last in runs)
    return next((" ".join(run) for run in found if words_key(run) == part), "")
