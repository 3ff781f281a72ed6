"""How alike two transcriptions sound, to tell a variant from a translation or a guess."""

import re
from functools import cache, lru_cache

from anyascii import anyascii
from rapidfuzz.distance import Indel

from yiming.engines.rules.syllables import table_characters
from yiming.engines.rules.transcription import ending_characters, transcribe
from yiming.names.lexicon import PERSONAL_NAMES

_MOST_DISTANCE = 0.36
_MOST_IF_UNUSUAL = 0.25
"""For an answer with a character that transcriptions do not use, which suggests a translation."""
_PINYIN = re.compile("(zh|ch|sh|[^aeiou])?([aeiou]*n?)")
_MERGED = {
    "b": "p", "d": "t", "g": "k", "zh": "c", "ch": "c", "j": "c", "q": "c", "sh": "s", "x": "s",
    "z": "s", "c": "s", "r": "l", "w": "f", "y": "",
}  # fmt: skip
"""Initials that transcribers use for one another."""
_NEAR = frozenset(map(frozenset, ("cs", "ck", "sh", "lr", "ts", "pf", "tc", ("f", ""), ("h", ""))))

Syllable = tuple[str, str]
"""A class of initials, and a final."""


def sounds_like(chinese: str, word: str, country: str = "") -> bool:
    """Whether `chinese` may be a transcription of an English word.

    >>> sounds_like("雷丁", "Reading"), sounds_like("阅读", "Reading")
    (True, False)
    """
    most = _MOST_DISTANCE if sound_characters().issuperset(chinese) else _MOST_IF_UNUSUAL
    return sound_distance(chinese, transcribe(word, country).text) <= most


def sound_distance(first: str, second: str) -> float:
    """The edit distance between two texts' syllables, for each syllable of the longer: 0 to 1."""
    rows, columns = list(map(_syllable, first)), list(map(_syllable, second))
    previous = [0.0]
    for column in columns:
        previous.append(previous[-1] + _cost_of_gap(column))
    for row in rows:
        current = [previous[0] + _cost_of_gap(row)]
        for index, column in enumerate(columns):
            replaced = previous[index] + _cost_of_change(row, column)
            dropped = previous[index + 1] + _cost_of_gap(row)
            current.append(min(replaced, dropped, current[-1] + _cost_of_gap(column)))
        previous = current
    return previous[-1] / max(len(rows), len(columns), 1)


@cache
def sound_characters() -> frozenset[str]:
    """The characters that transcriptions are written in."""
    in_names = set("".join(PERSONAL_NAMES.values()))
    return frozenset(table_characters() | ending_characters() | in_names)


@lru_cache(maxsize=8192)
def _syllable(character: str) -> Syllable:
    if character == "尔":
        return "r", ""
    match = _PINYIN.match(anyascii(character).lower())
    initial, final = match.groups("") if match else ("", "")
    return _MERGED.get(initial, initial), ("i" if initial == "y" else "") + final


def _cost_of_gap(syllable: Syllable) -> float:
    """尔 and a bare vowel are often left out."""
    return 0.3 if syllable[0] in ("r", "") else 0.7


def _cost_of_change(first: Syllable, second: Syllable) -> float:
    (initial, final), (other_initial, other_final) = first, second
    is_near = frozenset((initial, other_initial)) in _NEAR
    cost = 0.0 if initial == other_initial else 0.35 if is_near else 0.75
    cost += 0.15 * (final.endswith("n") != other_final.endswith("n"))
    return cost + 0.3 * Indel.normalized_distance(final, other_final)
