"""Whether a text is clearly in another language than it should be. In doubt, it is not."""

import math
from collections import Counter
from functools import cache
from typing import Any

from yiming.evaluation.text.words import Word, common_words, copied_words, listed_words, words_of
from yiming.languages import LANGUAGES

# Languages beyond the sixteen that systems slip into. With every language that the detector
# knows, short Spanish would be called Galician or Asturian.
_OTHERS = {
    "bg": "Bulgarian", "cs": "Czech", "da": "Danish", "fa": "Persian", "fi": "Finnish",
    "hu": "Hungarian", "it": "Italian", "ky": "Kyrgyz", "mr": "Marathi", "ne": "Nepali",
    "nl": "Dutch", "pl": "Polish", "ro": "Romanian", "sv": "Swedish", "sw": "Swahili",
    "tl": "Tagalog", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
}  # fmt: skip
_BY_SCRIPT = {"Hangul": "ko", "Hiragana": "ja", "Katakana": "ja", "Thai": "th"}
_CHINESE_GRAMMAR = frozenset("的了是在我你他她們這那嗎說沒很會將與")
_NEIGHBOURS = {"id": "ms", "ms": "id"}

_LEAST_FOREIGN_SIZE = 6
_LEAST_SIZE = 12
_LONGEST_NAME = 5
"""Capitalised words in a row that may still be one name."""
_MARGIN = 2.0
"""The detector's lead in log probability, over the root of the text's length in bytes."""
_NEIGHBOUR_MARGIN = 1.6
"""The same between Indonesian and Malay, where each distinctive word adds 1."""


def other_language(text: str, language: str, source: str = "") -> str | None:
    """The code of the language that `text` is clearly in instead of `language`, if any.

    Numbers, links, and words that `source` has too are no evidence.
    """
    if language not in LANGUAGES:
        return None
    words = [
        word
        for word, copied in zip(words_of(text), copied_words(text, source), strict=True)
        if not copied and (word.script != "Latin" or word.is_plain)
    ]
    scripts = LANGUAGES[language].scripts
    native = [word for word in words if word.script in scripts]
    foreign = [word for word in words if word.script not in scripts]
    if native or len(foreign) <= _LONGEST_NAME:
        foreign = [word for word in foreign if word.script != "Latin" or word.text.islower()]
    if _size(foreign) >= max(_LEAST_FOREIGN_SIZE, 2 * _size(native)):
        return _identify(foreign)
    if language in ("ja", "zh"):
        return _chinese_or_japanese(words, language)
    if language in _BY_SCRIPT.values() or _size(native) < _LEAST_SIZE:
        return None
    return _rival(native, language)


def language_name(code: str) -> str:
    """The English name for a code that `other_language` returns."""
    return LANGUAGES[code].name if code in LANGUAGES else _OTHERS.get(code, "another language")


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
    if script == "Other":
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
    identifier.set_languages([*LANGUAGES, *_OTHERS])
    return identifier
