"""Whether a text is clearly in another language than it should be. In doubt, it is not."""

import math
from collections import Counter
from functools import cache
from typing import Any

from yiming.evaluation.text.words import Word, common_words, copied_words, listed_words, words_of
from yiming.languages import LANGUAGES, display_name, language_of

# Languages beyond the sixteen that systems slip into. With every language that the detector
# knows, short Spanish would be called Galician or Asturian.
_OTHERS = "bg cs da fa fi hu it ky mr ne nl pl ro sv sw tl uk ur vi"
_BY_SCRIPT = {"Hangul": "ko", "Hiragana": "ja", "Katakana": "ja", "Thai": "th"}
_CHINESE_GRAMMAR = frozenset("的了是在我你他她們這那嗎說沒很會將與")
TWO_SCRIPTS = {"az", "bs", "ku", "mn", "pa", "sr", "tt", "uz"}
_NEIGHBOURS = {"id": "ms", "ms": "id"}

_LEAST_FOREIGN_SIZE = 6
_LEAST_SIZE = 12
_LONGEST_NAME = 5
"""Capitalised words in a row that may still be one name."""
_MARGIN = 2.0
"""The detector's lead in log probability, over the root of the text's length in bytes."""
_NEIGHBOUR_MARGIN = 1.6
"""The same between Indonesian and Malay, where each distinctive word adds 1."""


def other_language(text: str, tag: str, source: str = "") -> str | None:
    """The tag of the language that `text` is clearly in instead of that of `tag`, if any.

    Numbers, links, and words that `source` has too are no evidence. Simplified and traditional
    Chinese are told apart only if the tag has a script or a region.
    """
    language = tag.partition("-")[0]
    words = [
        word
        for word, copied in zip(words_of(text), copied_words(text, source), strict=True)
        if not copied and (word.script != "Latin" or word.is_plain)
    ]
    scripts = language_of(tag).scripts
    native = [word for word in words if word.script in scripts]
    foreign = [word for word in words if word.script not in scripts]
    if native or len(foreign) <= _LONGEST_NAME:
        foreign = [word for word in foreign if word.script != "Latin" or word.text.islower()]
    if _size(foreign) >= max(_LEAST_FOREIGN_SIZE, 2 * _size(native)):
        found = _identify(foreign)
        # Serbian, Uzbek and others have two scripts, and a bare tag chooses neither.
        return (
            found
            if tag != language or (found != language and language not in TWO_SCRIPTS)
            else None
        )
    if language in ("ja", "zh"):
        return _chinese_or_japanese(words, language) or _other_chinese(native, tag)
    if language in _BY_SCRIPT.values() or _size(native) < _LEAST_SIZE:
        return None
    if language in LANGUAGES:
        return _rival(native, language)
    # The detector's margins are not known for other languages, so only English is told from them.
    keys = [word.key for word in native]
    is_english = sum(key in common_words("en") and len(key) > 2 for key in keys) >= max(
        3, len(keys) / 3
    )
    return "en" if is_english and _identifier().classify(" ".join(keys))[0] == "en" else None


def language_name(code: str) -> str:
    """The English name for a tag that `other_language` returns."""
    return "another language" if code == "und" else display_name(code)


def simplified_only(text: str) -> int:
    """How many of a run of Chinese characters Japanese does not use."""
    return text.encode("cp932", "replace").count(b"?")


def _chinese_or_japanese(words: list[Word], language: str) -> str | None:
    han = "".join(word.text for word in words if word.script == "Han")
    hiragana = sum(len(word.text) for word in words if word.script == "Hiragana")
    if language == "zh":
        return "ja" if hiragana >= max(2, 0.15 * len(han)) else None
    if hiragana or any(word.script == "Katakana" for word in words):
        return None
    # Japanese headings and labels can be all kanji.
    if simplified_only(han) >= min(2, len(han) / 4) > 0:
        return "zh"
    return "zh" if len(han) >= 8 and len(_CHINESE_GRAMMAR.intersection(han)) >= 2 else None


def _other_chinese(words: list[Word], tag: str) -> str | None:
    """The other script of Chinese, if the text has more characters of that one alone."""
    if not tag.startswith("zh-"):
        return None
    han = "".join(word.text for word in words)
    simplified, traditional = _lacking(han, "cp950"), _lacking(han, "gb2312")
    if language_of(tag).script == "Hant":
        return "zh-Hans" if len(simplified - traditional) > len(traditional - simplified) else None
    # GB 2312 also lacks rare characters that both scripts share, as in names.
    changed = {each for each in traditional if _to_simplified().convert(each) != each}
    return "zh-Hant" if len(changed) > len(simplified - traditional) else None


def _lacking(text: str, encoding: str) -> set[str]:
    return {character for character in text if not character.encode(encoding, "ignore")}


@cache
def _to_simplified() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def _rival(words: list[Word], language: str) -> str | None:
    """A language in the same script that the words suit much better."""
    text = " ".join(word.key for word in words)
    best, score = _identifier().classify(text)
    if language in _NEIGHBOURS and best in _NEIGHBOURS:
        return _indonesian_or_malay(words, text, language)
    if best == language:
        return None
    everyday = common_words(best) - common_words(language)
    ordinary = sum(word.key in everyday or not word.text[0].isupper() for word in words)
    if len(words) < 2 or (not ordinary and len(words) <= _LONGEST_NAME):
        return None
    lead = (score - dict(_identifier().rank(text))[language]) / math.sqrt(len(text.encode()))
    return str(best) if lead > _MARGIN * (1 if best in LANGUAGES else 1.5) else None


def _indonesian_or_malay(words: list[Word], text: str, language: str) -> str | None:
    neighbour = _NEIGHBOURS[language]
    keys = {word.key for word in words}
    theirs, ours = (len(keys & listed_words("distinctive", code)) for code in (neighbour, language))
    scores = dict(_identifier().rank(text))
    lead = (scores[neighbour] - scores[language]) / math.sqrt(len(text))
    return neighbour if lead + theirs - ours > _NEIGHBOUR_MARGIN else None


def _identify(words: list[Word]) -> str:
    sizes: Counter[str] = Counter()
    for word in words:
        sizes[word.script] += len(word.text)
    script = "Hiragana" if sizes["Hiragana"] else sizes.most_common(1)[0][0]
    if script not in (*_BY_SCRIPT, "Han", "Latin", "Cyrillic", "Arabic", "Devanagari"):
        return "und"
    if script == "Han":
        return "zh"
    text = " ".join(word.key for word in words if word.script == script)
    return _BY_SCRIPT.get(script) or str(_identifier().classify(text)[0])


def _size(words: list[Word]) -> float:
    return sum(word.size for word in words)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([*LANGUAGES, *_OTHERS.split()])
    return identifier
