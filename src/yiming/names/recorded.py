"""Chinese names as other people have recorded them, made fit to print."""

import re

from yiming.names.chinese import HAN, is_chinese, simplified
from yiming.names.renderings import GENERIC_RENDERINGS
from yiming.names.words import name_key

_BRACKETED = re.compile(r"\s*[(（][^()（）]{2,}[)）]\s*$")
"""A qualifier at the end. One character is part of the name, as in 刚果（金）."""
_AFTER_COMMA = re.compile(r"\s*[,，](?![0-9]).*")
_DOTS = re.compile(r"\s*[·•‧・･∙]\s*")
_SPACE_IN_CHINESE = re.compile(rf"(?<=[{HAN}])\s+(?=[{HAN}0-9])|(?<=[0-9])\s+(?=[{HAN}])")
_BESIDE_LATIN = re.compile(rf"([^{HAN}]+\s)?(\S*[{HAN}].*?)(\s[^{HAN}]+)?")


def recorded_forms(text: str, english: str = "") -> tuple[str, ...]:
    """The distinct names in a cell, simplified, without qualifiers or a repeated English name.

    A slash, bracket or comma stays where the `english` name has one too.

    >>> recorded_forms("凱爾潘 (柴郡);凯尔潘 Kelpan", "Kelpan")
    ('凯尔潘',)
    """
    is_dual = "/" in english or " or " in english
    names = re.split("[|;；]" if is_dual else "[|;；/／]", text)
    tidied = (_tidied(name.strip(), english) for name in names)
    return tuple(dict.fromkeys(filter(is_chinese, tidied)))


def is_traditional(text: str) -> bool:
    """Whether `text` has a character that only traditional Chinese uses.

    乾 and 於 are converted by OpenCC, but are in simplified names too: 乾多斯 is not 干多斯.
    """
    changed = set(text) - set(simplified(text))
    return any(not character.encode("gb2312", errors="ignore") for character in changed)


def _tidied(text: str, english: str) -> str:
    if "(" not in english:
        text = _BRACKETED.sub("", text) or text
    if "," not in english:
        text = _AFTER_COMMA.sub("", text) or text
    if english and (match := _BESIDE_LATIN.fullmatch(text)):
        before, chinese, after = match.groups("")
        # In "Wawa 便利店" the Latin letters are the name.
        if name_key(before + after) == name_key(english) and chinese not in GENERIC_RENDERINGS:
            text = chinese
    text = _SPACE_IN_CHINESE.sub("", _DOTS.sub("·", text))
    return simplified(text) if is_traditional(text) else text
