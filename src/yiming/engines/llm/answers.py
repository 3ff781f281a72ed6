"""Telling a Chinese name from everything else that a language model may say."""

import re
from functools import cache
from importlib.resources import files

from yiming.engines.rules.syllables import table_characters
from yiming.engines.rules.transcription import ending_characters
from yiming.names.chinese import HAN, simplified
from yiming.names.lexicon import GENERICS
from yiming.names.prompts import Query
from yiming.names.recorded import is_traditional
from yiming.names.tagger import shipped_tagger
from yiming.names.words import name_key

_WRAPPING = " \t\r\n\"'`*_“”‘’「」『』《》【】。.!！"
_PINYIN = re.compile(rf"\s*[(（][^{HAN}()（）]*[^\W\d{HAN}][^{HAN}()（）]*[)）]\Z")
_NAME = re.compile(rf"[{HAN}〇A-Z0-9·/（）-]*[{HAN}][{HAN}〇A-Z0-9·/（）-]*")
_NAME_BY_MEANING = re.compile(rf"(?=.*[{HAN}])[\w·/（）、&'’.+!@ -]+")
_SPELLINGS = str.maketrans("•・‧∙－–—()\u3000", "····---（） ")
_SPACE_BESIDE_CHINESE = re.compile(rf"(?<=[{HAN}·（）]) +| +(?=[{HAN}·（）])")
_MOST_EXTRA_CHARACTERS = {False: 4, True: 10}
"""Beyond the English name's length. A name by meaning may keep its letters and gain a generic."""


def name_in(reply: str, query: Query) -> str:
    """The name, if `reply` is one, bar quotation marks, emphasis and pinyin in brackets; or "".

    A name is never picked out of a sentence, which may as well be saying that it is wrong.
    """
    name = reply.strip(_WRAPPING)
    if (gloss := _PINYIN.search(name)) and gloss[0].strip(" (（）)") not in query.name.split()[1:]:
        name = name[: gloss.start()]
    name = _SPACE_BESIDE_CHINESE.sub("", name.strip(_WRAPPING).translate(_SPELLINGS))
    # What is settled stays as it is, whatever its characters: only the rest is judged.
    settled = [chinese for _, chinese in query.settled]
    settled += [query.derivation.part_zh] if query.derivation else []
    pattern = "|".join(map(re.escape, sorted(filter(None, settled), key=len, reverse=True)))
    pieces = re.split(f"({pattern})", name) if pattern else [name]
    pieces[::2] = [simplified(piece) if is_traditional(piece) else piece for piece in pieces[::2]]
    name, own = "".join(pieces), " ".join(pieces[::2])
    is_name = (
        (_NAME_BY_MEANING if query.by_meaning else _NAME).fullmatch(name)
        # Only letters and marks that the English has, as in Avenue B, have a place in its Chinese.
        and (query.by_meaning or all(run in query.name for run in re.findall("[A-Z]+", own)))
        and ("/" not in own or "/" in query.name)
        and ("（" not in own or "(" in query.name or (query.by_meaning and "," in query.name))
        and len(own) <= len(query.name) + _MOST_EXTRA_CHARACTERS[query.by_meaning]
        and not _is_chatter(own, query)
    )
    if not is_name:
        return ""
    return _without_generic(name, query.name) if _is_lone_specific(query) else name


def _is_chatter(text: str, query: Query) -> bool:
    """信息 is talk in most replies, but not in that for the Visitor Information Center."""
    found = _chatter().findall(text)
    if not (found and query.by_meaning):
        return bool(found)
    dictionary = shipped_tagger().dictionary
    senses = (dictionary.senses(word) for word in name_key(query.name).split())
    meant = " ".join(sense.chinese for each in senses for sense in each)
    return not all(phrase in meant for phrase in found)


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
