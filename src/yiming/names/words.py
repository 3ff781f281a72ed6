"""A name's words: cleaned, expanded and in one case, so that its variants come out alike."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from yiming.names.datafiles import read_rows, split_cell
from yiming.names.lexicon import MEANINGS, Kind, modifiers_of
from yiming.names.numbers import NUMBER_WORDS

PUNCTUATION = frozenset("-/(),")
"""The marks that stand as words of their own."""
LINKING_WORDS = frozenset({
    "of", "the", "and", "or", "on", "upon", "by", "in", "at", "under", "next", "near", "to", "for",
    "with", "super", "juxta", "cum",
})  # fmt: skip
PARTICLES = frozenset({
    "a", "o", "i", "e", "te", "ki", "y", "yr", "de", "del", "della", "des", "du", "da", "do", "dos",
    "di", "la", "le", "les", "el", "en", "sur", "et", "van", "von", "der", "den", "al", "an", "am",
    "na", "ar",
})  # fmt: skip
"""Small words of other languages, which hyphens join into one name (Chester-le-Street)."""

_MARKS = str.maketrans(
    dict.fromkeys("’‘`ʼʻ′", "'")
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("[{", "(")
    | dict.fromkeys("]}", ")")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff\u0307", "")
    | dict(zip("āēīōūı", "aeioui", strict=True))
    | {"&": " and ", "@": " at ", "#": " no ", ";": "/", "|": "/", ":": ",", "ß": "ss"}
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ħ": "h"}
)
_TOKEN = re.compile(
    r"""[0-9]{1,3}(?:,[0-9]{3})+\b | [0-9]+(?:\.[0-9]+)+     # 1,000 and 2.5
      | \b[0-9]+-[0-9]+\b                                    # 12-14
      | \b[a-z]{0,2}[0-9]+[a-z]{0,2}\b | \d+                 # 23rd, A40, 12B
      | [^\W\d_]+(?:'[^\W\d_]+)* | [-/(),]""",
    re.VERBOSE,
)
_ARROW = re.compile(r"([0-9][a-z]?\s*)?(?:<?[-=]{1,2}>|[→↔⇒⇔])")
_AND_A_HALF = re.compile(r"(?<=[0-9]) 1[/⁄]2\b|(?<=[0-9])1⁄2\b")
_STREET_AND_DASH = re.compile(r"(?<=\w )st\.? +- +")
_STREETS = (["street"], ["st"], ["avenue"], ["ave"])
_DIRECTIONS = modifiers_of(Kind.DIRECTION)
_BRANCHES = modifiers_of(Kind.BRANCH)
_OPENERS = frozenset(modifiers_of(Kind.DIRECTION, Kind.QUALIFIER, Kind.SAINT))
_UNHYPHENATED = LINKING_WORDS | PARTICLES | _OPENERS | frozenset(modifiers_of(Kind.MEASURE))
_BREAKS = PUNCTUATION | LINKING_WORDS
_ABBREVIATIONS = {
    short.lower(): (opening.lower().split(), closing.lower().split())
    for shorts, opening, closing in read_rows("abbreviations.tsv")
    for short in split_cell(shorts)
}
_NEEDS_CARE = frozenset({"-", "mc", "mac", "north", "south", *_ABBREVIATIONS})


def fold(text: str) -> str:
    """`text` in lower case and without accents."""
    text = text.lower()
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def name_words(name: str) -> tuple[str, ...]:
    """The words of a name, with abbreviations expanded, macrons dropped and title case."""
    return tuple(map(_title, _lower_words(name)))


def name_key(name: str) -> str:
    """One key for the variants of a name in case, abbreviation, accents and punctuation."""
    return words_key(_lower_words(name) if name.isascii() else name_words(name))


def words_key(words: Sequence[str]) -> str:
    """The `name_key` of words that `name_words` gave."""
    if not PUNCTUATION.isdisjoint(words):
        words = [word for word in words if word not in PUNCTUATION]
    return fold(" ".join(words).replace("'", ""))


def _lower_words(name: str) -> list[str]:
    words = name.lower().split()
    if not (name.isascii() and "".join(words).isalpha()):
        text = unicodedata.normalize("NFKC", name.replace("´", "'")).lower()
        # An arrow leads from a route's number to its destination, or from one end to the other.
        text = _ARROW.sub(lambda arrow: f"{arrow[1]}," if arrow[1] else " to ", text)
        text = _AND_A_HALF.sub(".5", text)
        words = _TOKEN.findall(_STREET_AND_DASH.sub("street - ", text.translate(_MARKS)))
    return words if _NEEDS_CARE.isdisjoint(words) else _expand(_join(words))


@lru_cache(maxsize=65536)
def _title(word: str) -> str:
    if word in LINKING_WORDS:
        return word
    if len(word) > 3 and word.startswith(("mc", "o'", "d'", "l'")):
        return word[:2].capitalize() + word[2:].capitalize()
    if word[0].isdigit():
        return word if word.endswith(("st", "nd", "rd", "th", "s")) else word.upper()
    return word.capitalize() if word.isalpha() or "'" in word else word.upper()


def _join(words: list[str]) -> list[str]:
    """Drop hyphens that do not stand between two names, and close up Mc Kay and North West."""
    if words[2:] in _STREETS and words[0] in _DIRECTIONS and words[1] in _DIRECTIONS:
        return words  # South East Avenue is the southern part of East Avenue.
    joined: list[str] = []
    for word, following in zip(words, [*words[1:], "-"], strict=True):
        previous = joined[-1] if joined else "-"
        if word == "-" and not _joins_names(previous, following):
            continue
        if (
            previous in ("mc", "mac") and word.isalpha() and not _is_lexical(word)
        ) or previous + word in _DIRECTIONS:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _joins_names(left: str, right: str) -> bool:
    if left in PUNCTUATION or right in PUNCTUATION or left in ("st", "ste") or right.isdigit():
        return False
    if left in NUMBER_WORDS or len(left) == 1:
        return False
    return left not in _UNHYPHENATED and (right not in _UNHYPHENATED or right in _OPENERS)


def _expand(words: list[str]) -> list[str]:
    expanded: list[str] = []
    for index, word in enumerate(words):
        if word in _ABBREVIATIONS:
            expanded += _expansion(word, expanded, words[index + 1 : index + 4]) or [word]
        else:
            expanded.append(word)
    return expanded


def _expansion(word: str, before: list[str], after: list[str]) -> list[str]:
    """What an abbreviation stands for, given the words around it."""
    opening, closing = _ABBREVIATIONS[word]
    starts = not before or before[-1] in _BREAKS
    ends = not after or after[0] in _BREAKS
    if len(word) == 1:
        starts = starts or (len(before) == 1 and before[0].isdigit())  # 600 N Adams St
        return opening if _is_compass_letter(before, after, starts, ends) else []
    if starts:
        return opening if not ends or after[:1] == ["of"] else []
    if ends:
        return closing
    following = after[0]
    closes = _is_generic(following) or following in _DIRECTIONS or following[0].isdigit()
    return closing if closes else opening


def _is_compass_letter(before: list[str], after: list[str], starts: bool, ends: bool) -> bool:
    """N is North in N Adams St and Adams St N, but a letter in N Street and John N Adams Road."""
    if starts:
        if ends or (len(after[0]) == 1 and after[0].isalpha()) or after[0] == "street":
            return False
        if len(before) > 1 and len(before[-2]) == 1:
            return False  # A&W
        sure = after[0] in _ABBREVIATIONS or any(m.implies for m in MEANINGS.get(after[0], ()))
        return not sure or (len(after) > 1 and after[1] not in _DIRECTIONS)
    return len(before) > 1 and before[-1] in MEANINGS and (ends or after[0] in _BRANCHES)


def _is_lexical(word: str) -> bool:
    return word in _BREAKS or _is_generic(word)


def _is_generic(word: str) -> bool:
    return word in MEANINGS or word in _ABBREVIATIONS
