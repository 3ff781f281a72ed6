"""Sounds into characters, by the standard's table."""

from functools import cache

from yiming.engines.rules.pronunciation import DATA
from yiming.names.datafiles import read_lines

BREAK = "'"
"""A sound that keeps its neighbours in separate syllables."""

# Each vowel's column: alone, before n, and before ng. None: the nasal is a character of its own.
_COLUMNS: dict[str, tuple[str, str | None, str | None]] = {
    "a": ("a", "an", "an"),
    "aa": ("a", "ang", "ang"),
    "U": ("a", "an", "ang"),
    "e": ("e", "en", "en"),
    "ei": ("ei", None, None),
    "er": ("er", "en", "en"),
    "@": ("er", "en", "en"),
    "i": ("i", "in", "ing"),
    "o": ("o", "ang", "ang"),
    "ou": ("ou", "un", "ang"),
    "u": ("u", "un", "ung"),
    "yu": ("yu", None, None),
    "ai": ("ai", None, None),
    "au": ("au", "ang", "ang"),
}
_PAIRS = {
    ("k", "w"): "kw",
    ("g", "w"): "gw",
    ("h", "w"): "hw",
    ("y", "u"): "yu",
    ("t", "ch"): "ch",
}
_CLOSING_PAIRS = {("t", "s"): "ts", ("d", "s"): "z", ("d", "z"): "z"}
_AT_START = {"东": "栋", "南": "楠", "西": "锡", "夫": "弗"}


def write_sounds(sounds: list[str]) -> str:
    """The characters for a run of sounds."""
    sounds = [*_merged(sounds), BREAK, BREAK]
    text = ""
    position = 0
    while position < len(sounds) - 2:
        characters, position = _syllable(sounds, position)
        text += characters
    return text


def at_name_edges(text: str) -> str:
    """Swap the characters that would be read for their meaning at a word's start or end."""
    if len(text) < 2:
        return text
    return _AT_START.get(text[0], text[0]) + text[1:-1] + ("亥" if text[-1] == "海" else text[-1])


def table_characters() -> set[str]:
    return set("".join(_table().values())) | set(_AT_START.values()) | {"亥", "思"}


def _merged(sounds: list[str]) -> list[str]:
    """Join the pairs of sounds that the table treats as one."""
    merged: list[str] = []
    for sound, following in zip(sounds, [*sounds[1:], BREAK], strict=False):
        pair = (merged[-1] if merged else BREAK, sound)
        if pair in _PAIRS:
            merged[-1] = _PAIRS[pair]
        elif pair in _CLOSING_PAIRS and following not in _COLUMNS:
            merged[-1] = _CLOSING_PAIRS[pair]
        elif sound == "oi":
            merged += ["o", "i"]
        elif (pair[0] == "m" and sound in ("b", "p")) or (
            pair in (("ng", "g"), ("ng", "k")) and merged[-2:-1] == ["i"]
        ):
            merged[-1:] = ["n", sound]
        elif sound == "y" and following != "u" and pair[0] not in (*_COLUMNS, BREAK):
            merged += ["i", sound]
        else:
            merged.append(sound)
    return merged


def _syllable(sounds: list[str], position: int) -> tuple[str, int]:
    """The characters of the syllable at `position`, and the position after it."""
    consonant = "-"
    if sounds[position] not in _COLUMNS:
        consonant = sounds[position]
        position += 1
        if sounds[position] not in _COLUMNS or consonant in (BREAK, "ng"):
            return _bare(consonant, sounds[position]), position
    vowel, after, next_after = sounds[position : position + 3]
    alone, before_n, before_ng = _COLUMNS[vowel]
    if consonant == "-" and position and sounds[position - 1] == "i" and vowel in ("a", "aa"):
        consonant = "-" if after in ("n", "ng") else "y"
    if after == "ng" and before_ng:
        return _cell(consonant, before_ng), position + 2
    if after == "n" and before_n and next_after not in _COLUMNS:
        return _cell(consonant, before_n), position + 2
    if consonant == "-" and alone == "er" and position:
        return ("" if after == "l" else "尔"), position + 1
    if consonant == "-" and alone == "ou":
        alone = "o"  # The table has 欧, but recorded names have 奥.
    return _cell(consonant, alone), position + 1


def _bare(consonant: str, following: str) -> str:
    if consonant == "th":
        return "思" if following == BREAK else "斯"
    if consonant == "j":
        return "奇"  # The table has 季, but recorded names have 奇, as in 布里奇.
    if consonant in ("f", "v") and following in ("l", "r"):
        return "弗"
    if consonant in ("kw", "gw", "hw"):
        return _cell(consonant[0], "-")
    return _table().get(("n" if consonant == "ng" else consonant, "-"), "")


def _cell(consonant: str, column: str) -> str:
    table = _table()
    consonant = "s" if consonant == "th" else consonant
    if characters := table.get((consonant, column)):
        return characters
    if consonant in ("kw", "gw", "hw"):
        return table[consonant[0], "u"] + table["-", column]
    if consonant == "zh":
        return table["j", column]
    return table["-", column]


@cache
def _table() -> dict[tuple[str, str], str]:
    (_, *columns), *rows = (line.split("\t") for line in read_lines("sound-table.tsv", DATA))
    return {
        (consonant, column): characters
        for consonant, *cells in rows
        for column, characters in zip(columns, cells, strict=True)
        if characters
    }
