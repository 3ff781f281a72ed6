"""Finding the cue words that `data/negation.toml` and `data/contrasts.toml` list."""

from functools import cache, lru_cache

import regex

from yiming.evaluation.critical.findings import Span
from yiming.evaluation.text.word_breaks import rejoined
from yiming.languages import language_of

_LETTER = r"[\p{L}\p{M}]"


def find_cues(listed: str, text: str, language: str) -> list[Span]:
    """Where a text has any alternative of a list, in the notation of those files."""
    folded, places = _folded(text)
    return [
        (places[cue.start()], places[cue.end() - 1] + 1)
        for cue in _pattern(listed, language).finditer(folded)
    ]


@lru_cache(maxsize=16)
def _folded(text: str) -> tuple[str, list[int]]:
    joined, places = rejoined(text)
    return joined.replace("İ", "i").replace("’", "'").lower(), list(places)


@cache
def _pattern(listed: str, language: str) -> regex.Pattern[str]:
    body = listed.replace("\n", "").replace("*", f"{_LETTER}*")
    has_word_edges = language_of(language).spaced and language != "ko"
    return regex.compile(f"(?<!{_LETTER})(?:{body})(?!{_LETTER})" if has_word_edges else body)
