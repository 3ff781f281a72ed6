"""Telling a Chinese name from everything else that a language model may say."""

import re
from functools import cache
from importlib.resources import files

from yiming.engines.rules.syllables import table_characters
from yiming.engines.rules.transcription import ending_characters
from yiming.names.chinese import HAN, simplified
from yiming.names.lexicon import GENERICS, MODIFIERS
from yiming.names.prompts import Query

_WRAPPING = " \t\r\n\"'`*_“”‘’「」『』《》【】。.!！"
_PINYIN = re.compile(rf"\s*[(（][^{HAN}()（）]*[^\W\d{HAN}][^{HAN}()（）]*[)）]\Z")
_NAME = re.compile(rf"[{HAN}〇A-Z0-9·/（）-]*[{HAN}][{HAN}〇A-Z0-9·/（）-]*")
_SPELLINGS = str.maketrans("•・‧∙－–—()", "····---（）", " \u3000")
_NUMERALS = "〇零一二两三四五六七八九十百千万第"
_IN_PERSONAL_NAMES = "丝妮娜莉丽娅雅琳黛芙蕾玛珍琪茜哥"
_MOST_UNUSUAL_IN_A_ROW = 3


def name_in(reply: str, query: Query) -> str:
    """The name, if `reply` is one, bar quotation marks, emphasis and pinyin in brackets; or "".

    A name is never picked out of a sentence, which may as well be saying that it is wrong.
    """
    name = _PINYIN.sub("", reply.strip(_WRAPPING)).strip(_WRAPPING).translate(_SPELLINGS)
    # An origin's rendering is settled, whatever its characters: only the rest is judged.
    settled = query.derivation.part_zh if query.derivation else ""
    pieces = [simplified(piece) for piece in (name.split(settled) if settled else [name])]
    name, own = settled.join(pieces), " ".join(pieces)
    is_name = (
        _NAME.fullmatch(name)
        # Only letters and marks that the English has, as in Avenue B, have a place in its Chinese.
        and all(run in query.name for run in re.findall("[A-Z]+|/", own))
        and ("（" not in own or "(" in query.name)
        and len(own) <= len(query.name) + 4
        and not _chatter().search(own)
        and not _prose().search(own)
    )
    if not is_name:
        return ""
    return _without_generic(name, query.name) if _is_lone_specific(query) else name


def _is_lone_specific(query: Query) -> bool:
    return not (query.category or query.derivation or " " in query.name)


def _without_generic(name: str, word: str) -> str:
    """`name` less a generic that the model added: asked for Zorbath, it may answer 佐巴思溪."""
    sounds = table_characters() | ending_characters()
    added = (
        rendering
        for generic in GENERICS
        for rendering in generic.renderings
        if name.endswith(rendering)
        and rendering != name
        and not sounds.issuperset(rendering)
        and generic.english.lower() != word.lower()
    )
    return name.removesuffix(max(added, key=len, default=""))


@cache
def _chatter() -> re.Pattern[str]:
    lines = files(__package__).joinpath("chatter.txt").read_text(encoding="utf-8").splitlines()
    return re.compile("|".join(" ".join(line for line in lines if line[:1] != "#").split()))


@cache
def _prose() -> re.Pattern[str]:
    """A run of characters that neither the sound table nor the lexicon writes."""
    renderings = [each.renderings for each in GENERICS] + [each.renderings for each in MODIFIERS]
    lexicon = "".join(map("".join, renderings))
    usual = table_characters() | ending_characters() | set(lexicon + _NUMERALS + _IN_PERSONAL_NAMES)
    return re.compile(
        f"(?:(?![{re.escape(''.join(usual))}])[{HAN}]){{{_MOST_UNUSUAL_IN_A_ROW + 1}}}"
    )
