"""The sounds of a word, from the dictionary or else from its spelling."""

import re
from functools import cache
from pathlib import Path

from anyascii import anyascii

from yiming.names.datafiles import SortedTable, read_rows

DATA = Path(__file__).with_name("data")
_MAORI = re.compile(r"(?:(?:wh|ng|[hkmnprtw])?[aeiou])+")
_MACRON = re.compile("[āēīōū]", re.IGNORECASE)
_NOT_LETTERS = re.compile("[^a-z]")
_SHORTEST_HALF = 4


def plain_letters(word: str) -> str:
    """A word's letters in lower case, without accents or punctuation."""
    return _NOT_LETTERS.sub("", anyascii(word).lower())


def is_maori(word: str, country: str) -> bool:
    """Whether a word may be in New Zealand, has Māori syllables, and is not English, like Kate."""
    if country not in ("NZ", "") or not _MAORI.fullmatch(letters := plain_letters(word)):
        return False
    if letters == "te" or _MACRON.search(word) or not _entry(letters):
        return True
    return bool(country) and letters in _maori_words()


def listed_sounds(letters: str) -> list[str] | None:
    """The dictionary's sounds for a word, its plural, or a compound of two of its words."""
    if sounds := _entry(letters):
        return sounds
    if letters.endswith("s") and (sounds := _entry(letters[:-1])):
        return [*sounds, "s"]
    for cut in range(len(letters) - _SHORTEST_HALF, _SHORTEST_HALF - 1, -1):
        if (head := _entry(letters[:cut])) and (tail := _entry(letters[cut:])):
            return [*head, "'", *tail]
    return None


def spelled_sounds(letters: str, language: str = "english") -> list[str]:
    """The sounds that the spelling rules of `language` give."""
    pattern, sounds = _spelling_rules(language)
    result: list[str] = []
    for match in pattern.finditer(letters):
        rule = match.lastgroup
        result += sounds[rule] if rule else [match[0][0]]
    return result


def respellings(letters: str) -> list[str]:
    """A Māori word spelled in each of the other ways in which it is said."""
    changes = (pattern.subn(instead, letters) for pattern, instead in _respelling_rules())
    return [spelling for spelling, count in changes if count]


def listed_words() -> list[str]:
    return list(_dictionary())


def _entry(letters: str) -> list[str]:
    rows = _dictionary().get(letters)
    return rows[0].split() if rows else []


@cache
def _dictionary() -> SortedTable:
    return SortedTable(DATA / "pronunciations.tsv")


@cache
def _maori_words() -> frozenset[str]:
    return frozenset(word for (word,) in read_rows("maori-words.tsv", DATA))


@cache
def _respelling_rules() -> list[tuple[re.Pattern[str], str]]:
    rows = read_rows("maori-respellings.tsv", DATA)
    return [(re.compile(pattern), instead) for pattern, instead in rows]


@cache
def _spelling_rules(language: str) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    """One pattern with a named group for each rule; a consonant without a rule is its own sound."""
    rows = read_rows("spelling.tsv", DATA)
    rules = {f"r{number}": row for number, row in enumerate(rows) if row[0] == language}
    either = "|".join(f"(?P<{name}>{row[1]})" for name, row in rules.items())
    either = either.replace("V", "[aeiouy]").replace("C", "[^aeiouy]")
    pattern = re.compile(f"{either}|bb|dd|ff|gg|kk|ll|mm|nn|pp|rr|ss|tt|vv|zz|[a-z]")
    return pattern, {name: row[2].split() for name, row in rules.items()}
