"""One word into Chinese: fixed beginnings and endings, then its sounds."""

import re
from functools import cache
from typing import NamedTuple

from yiming.engines.rules.maori import maori_transcription
from yiming.engines.rules.pronunciation import (
    DATA,
    is_maori,
    listed_sounds,
    plain_letters,
    spelled_sounds,
)
from yiming.engines.rules.syllables import at_name_edges, write_sounds
from yiming.names.datafiles import read_rows

_MAC = re.compile("ma?c(?=[^aeiouyhk][a-z]{2})|mc(?=[a-z]{2})")


class Transcription(NamedTuple):
    text: str
    known: bool
    """Whether the pronunciation is known, and not guessed from English spelling."""


def transcribe(word: str, country: str = "") -> Transcription:
    """The standard transcription of a word in Latin letters; empty if it has none."""
    letters = plain_letters(word)
    if is_maori(word, country):
        return Transcription(maori_transcription(letters), True)
    beginning = ending = ""
    if mac := _MAC.match(letters):
        letters = letters[mac.end() :]
        beginning = "麦" if letters[0] in "ckq" else "麦克"
    pattern, endings = _endings()
    sounds = listed_sounds(letters)
    while match := pattern.fullmatch(letters):
        letters, ending = match[1], endings[match[2]] + ("斯" if match[3] else "") + ending
        sounds = _stem_sounds(letters, match[2])
    stem = write_sounds(sounds or spelled_sounds(letters))
    return Transcription(at_name_edges(beginning + stem + ending), sounds is not None)


def fixed_ending(word: str) -> str:
    """The Chinese that the end of a word must have; empty if it has no fixed ending."""
    pattern, endings = _endings()
    match = pattern.fullmatch(word.lower())
    return endings[match[2]] if match and not match[3] else ""


def ending_of_compounds() -> list[tuple[str, str]]:
    """The fixed endings, those that make most town names several times over."""
    endings = _endings()[1]
    common = ["ville"] * 14 + ["ton"] * 6 + ["burg"] * 5 + ["town", "boro", "field", "dale"] * 2
    return [(ending, endings[ending]) for ending in (*endings, *common) if len(ending) > 2]


def ending_characters() -> set[str]:
    return set("".join(_endings()[1].values())) | {"麦"}


def _stem_sounds(stem: str, ending: str) -> list[str] | None:
    """A stem's sounds, where a letter doubled across the joint is heard once (Harri-s-son)."""
    if stem[-1] == ending[0] and (sounds := listed_sounds(stem)) and sounds[-1] == ending[0]:
        return sounds[:-1]
    return listed_sounds(stem)


@cache
def _endings() -> tuple[re.Pattern[str], dict[str, str]]:
    endings = {row[0]: row[1] for row in read_rows("endings.tsv", DATA)}
    return re.compile(f"([a-z]*?[aeiouy][a-z]*?)({'|'.join(endings)})(s?)"), endings
