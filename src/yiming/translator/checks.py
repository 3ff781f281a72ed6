"""Whether a name can be translated, and whether an engine's answer can be used."""

import re
from collections.abc import Iterable

from yiming.names.chinese import ALL_HAN, HAN, is_chinese
from yiming.names.lexicon import LEXICON
from yiming.names.places import LONGEST_NAME
from yiming.names.records import Source, Translation
from yiming.translator.flags import Flag

_LATIN = "A-Za-z\u00aa-\u036f\u1d00-\u1eff\u2c60-\u2c7f\ua720-\ua7ff\ufb00-\ufb06\uff21-\uff5a"
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_OTHER_SCRIPT = re.compile(rf"[^\W\d_¼-¾⅐-↏{_LATIN}]")
_NOT_HAN = re.compile(rf"[^\W\d_A-Z{HAN}]")
_STRAY = re.compile(f"[^{HAN}0-9·/（）-]")
_REPEATED_CHINESE = re.compile(r"(\D)\1\1|(\D\D+)\2")
_REPEATED_LETTERS = re.compile(r"(..+) ?\1", re.IGNORECASE)
_PLAIN_DIRECTIONS = str.maketrans("栋楠锡", "东南西")
_MEANINGS: dict[str, set[str]] = {}
for _entry in LEXICON:
    _MEANINGS.setdefault(_entry.english, set()).update(filter(None, _entry.renderings))


def untranslatable(name: str) -> Translation | None:
    """What stands in for the translation of a name that is empty, too long or in another script."""
    if len(name) > LONGEST_NAME:
        return Translation("", Source.NONE, 0.0, flags=(Flag.TOO_LONG,))
    if not _LETTER_OR_DIGIT.search(name):
        return Translation("", Source.NONE, 0.0, flags=(Flag.EMPTY,))
    if name.isascii() or not _OTHER_SCRIPT.search(name):
        return None
    if is_chinese(name) and not _NOT_HAN.search(name):
        return Translation(name, Source.EXISTING, 1.0, flags=(Flag.ALREADY_CHINESE,))
    return Translation(name, Source.NONE, 0.0, flags=(Flag.NON_LATIN,))


def is_transcription(answer: str, word: str) -> bool:
    """Whether `answer` is all Chinese, of a likely length, and neither a meaning nor a stutter."""
    return (
        len(answer) <= len(word) + 1
        and len(word) <= 2.5 * len(answer) + 7
        and bool(ALL_HAN.fullmatch(answer))
        and not _translates(answer, word)
        and not stutters(answer, word)
    )


def is_whole_name(answer: str, name: str, needs: Iterable[tuple[str, ...]]) -> bool:
    """Whether `answer` holds one rendering from each of `needs`, and no chatter or Latin."""
    rest = answer
    for renderings in needs:
        found = max((text for text in renderings if text in rest), key=len, default=None)
        if found is None:
            return False
        rest = rest.replace(found, "", 1)
    return (
        bool(answer)
        and len(rest) <= len(name) // 3
        and not _STRAY.search(rest)
        and not stutters(answer, name)
    )


def _translates(answer: str, word: str) -> bool:
    """Whether a word of the lexicon, standing as a specific, was given by its meaning."""
    return any(
        meaning in answer.translate(_PLAIN_DIRECTIONS) for meaning in _MEANINGS.get(word, ())
    )


def stutters(answer: str, source: str) -> bool:
    """Whether `answer` repeats itself where its English `source` does not."""
    return bool(_REPEATED_CHINESE.search(answer)) and not _REPEATED_LETTERS.search(source)
