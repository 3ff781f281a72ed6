"""The sounds of a word, from the dictionary or else from its spelling."""

import re
from functools import cache
from pathlib import Path

from yiming.names.datafiles import read_lines, read_rows

DATA = Path(__file__).with_name("data")
_MAORI = re.compile(r"(?:(?:wh|ng|[hkmnprtw])?[aeiou])+")
_SHORTEST_HALF = 4


def is_maori(letters: str, country: str) -> bool:
    """Whether a word may be in New Zealand, has Māori syllables, and is not English, like Kate."""
    if country not in ("NZ", "") or not _MAORI.fullmatch(letters):
        return False
    if letters == "te" or letters not in _dictionary():
        return True
    return bool(country) and not letters.endswith(("e", "oo"))


def listed_sounds(letters: str) -> list[str] | None:
    """The dictionary's sounds for a word, its plural, or a compound of two of its words."""
    dictionary = _dictionary()
    if sounds := dictionary.get(letters):
        return sounds.split()
    if letters.endswith("s") and (sounds := dictionary.get(letters[:-1])):
        return [*sounds.split(), "s"]
    for cut in range(len(letters) - _SHORTEST_HALF, _SHORTEST_HALF - 1, -1):
        if (head := dictionary.get(letters[:cut])) and (tail := dictionary.get(letters[cut:])):
            return [*head.split(), "'", *tail.split()]
    return None


def spelled_sounds(letters: str, language: str = "english") -> list[str]:
    """The sounds that the spelling rules of `language` give."""
    pattern, sounds = _spelling_rules(language)
    result: list[str] = []
    for match in pattern.finditer(letters):
        rule = match.lastgroup
        result += sounds[rule] if rule else [match[0][0]]
    return result


def listed_words() -> list[str]:
    return list(_dictionary())


@cache
def _dictionary() -> dict[str, str]:
    cells = "\t".join(read_lines("pronunciations.tsv", DATA)[1:]).split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=True))


@cache
def _spelling_rules(language: str) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    """One pattern with a named group for each rule; a consonant without a rule is its own sound."""
    rows = read_rows("spelling.tsv", DATA)
    rules = {f"r{number}": row for number, row in enumerate(rows) if row[0] == language}
    either = "|".join(f"(?P<{name}>{row[1]})" for name, row in rules.items())
    either = either.replace("V", "[aeiouy]").replace("C", "[^aeiouy]")
    pattern = re.compile(f"{either}|bb|dd|ff|gg|kk|ll|mm|nn|pp|rr|ss|tt|vv|zz|[a-z]")
    return pattern, {name: row[2].split() for name, row in rules.items()}
