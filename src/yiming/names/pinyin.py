"""Pinyin for place names, whose characters often have other readings than in running text."""

import re
import unicodedata
from functools import cache, lru_cache

from yiming.names.categories import category_of
from yiming.names.chinese import HAN
from yiming.names.datafiles import read_rows, split_cell
from yiming.names.words import fold

_RUNS = re.compile(f"([{HAN}]+)|([^\\W_{HAN}]+)")
_TONES = {"\u0304": 1, "\u0301": 2, "\u030c": 3, "\u0300": 4}
_NEUTRAL_TONE = 5
_MOST_READINGS = 3

SortKey = tuple[tuple[str, int, str], ...]


def pinyin_of(name_zh: str, category: str = "") -> str:
    """A name's syllables with their tones, parted by spaces. Latin words and numbers stay.

    >>> pinyin_of("都柏林")
    'dū bó lín'
    >>> pinyin_of("罗布泊", "lake")
    'luó bù pō'
    """
    return " ".join(reading for _, reading in _syllables(name_zh, category))


def pinyin_order(name_zh: str, category: str = "") -> SortKey:
    """A key that sorts names as a Chinese index does: by syllable, then tone, then character."""
    return tuple(_sort_key(*syllable) for syllable in _syllables(name_zh, category))


def spellings_of(character: str) -> list[str]:
    """What may be typed for a character: its readings without tones, the place reading first."""
    from pypinyin import pinyin

    usual = pinyin(character, heteronym=True, errors="ignore")
    readings = [*_place_readings()[0].get((character, ""), ()), *(usual[0] if usual else ())]
    return list(dict.fromkeys(map(_toneless, readings)))[:_MOST_READINGS]


def _syllables(name_zh: str, category: str) -> list[tuple[str, str]]:
    """Each character, Latin word or number, with its reading. Punctuation has none."""
    syllables: list[tuple[str, str]] = []
    for characters, other in _RUNS.findall(unicodedata.normalize("NFKC", name_zh)):
        if other:
            syllables.append((other, other))
        else:
            syllables += zip(characters, _readings(characters), strict=True)
    if syllables and (canonical := category_of(category)):
        generic = syllables[-1][0]
        if reading := _place_readings()[0].get((generic, canonical)):
            syllables[-1] = (generic, reading[0])
    return syllables


@lru_cache(maxsize=65536)
def _readings(characters: str) -> list[str]:
    # pypinyin is slow, and most transcriptions hold no phrase that could change a reading.
    if _phrase_starts().isdisjoint(map(str.__add__, characters, characters[1:])):
        readings = [_in_context(character)[0] for character in characters]
    else:
        readings = list(_in_context(characters))
    entries, pattern = _place_readings()
    for match in pattern.finditer(characters):
        readings[match.start() : match.end()] = entries[match[0], ""]
    return readings


@lru_cache(maxsize=16384)
def _in_context(characters: str) -> list[str]:
    """pypinyin's readings. A character that it does not know is read as itself."""
    from pypinyin import pinyin

    return [each[0] for each in pinyin(characters, errors=list)]  # type: ignore[arg-type]


@cache
def _phrase_starts() -> frozenset[str]:
    from pypinyin.constants import PHRASES_DICT

    return frozenset(phrase[:2] for phrase in PHRASES_DICT)


@cache
def _place_readings() -> tuple[dict[tuple[str, str], list[str]], re.Pattern[str]]:
    """The syllables of each text and category in pinyin.tsv, and a pattern that finds the texts."""
    entries = {
        (text, category): reading.split()
        for text, reading, categories in read_rows("pinyin.tsv")
        for category in split_cell(categories) or [""]
    }
    texts = sorted((text for text, category in entries if not category), key=len, reverse=True)
    return entries, re.compile("|".join(texts))


@cache
def _toneless(reading: str) -> str:
    """ü is typed as v, which also sorts lü after lu."""
    return fold(unicodedata.normalize("NFD", reading).replace("u\u0308", "v"))


@lru_cache(maxsize=65536)
def _sort_key(written: str, reading: str) -> tuple[str, int, str]:
    if written == reading:
        return fold(written).zfill(12) if written.isdigit() else fold(written), 0, written
    marks = unicodedata.normalize("NFD", reading)
    tone = next((_TONES[mark] for mark in marks if mark in _TONES), _NEUTRAL_TONE)
    # In a dictionary, lü follows lu and comes before luan.
    return _toneless(reading).replace("v", "u "), tone, written
