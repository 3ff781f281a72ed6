"""Key words of the source that the translation drops."""

import re
from collections.abc import Iterator

import numpy as np

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, difference
from yiming.evaluation.critical.suspects import Suspect, match_features
from yiming.evaluation.encoders.alignment import AlignedText
from yiming.evaluation.text.word_breaks import word_spans
from yiming.evaluation.text.words import common_words, size_of, words_of

_LIST_MARKS = (",", "、", "，")
_LIST_ITEM = re.compile(
    r"(?<=[,、])\s?([^\W\d_]{2,}(?: [^\W\d_]+)?)(?=、|, \w+(?: \w+)?(?:,| and | or )| and | or )"
)
_LITERAL = 0.7
"""The mean projected cosine of a translation that keeps close to its source."""
_LEAST_SHORTFALL = -0.14
_LEAST_SIZE = 4
_MOST_SUSPECTS = 2
_MOST_TOKENS = 20
"""In a longer text, human translators drop single words too often for one to be an error."""


def find_dropped_items(source: AlignedText, translation: AlignedText) -> list[CriticalFinding]:
    """Items of a list, such as allergens, that nothing matches while the rest is matched well."""
    marks = [sum(map(side.text.count, _LIST_MARKS)) for side in (source, translation)]
    if marks[0] <= marks[1] or translation.best_lexical.mean() < _LITERAL:
        return []
    findings = []
    for item in _LIST_ITEM.finditer(source.text):
        tokens = source.tokens_in(span := item.span(1))
        letters = source.shares[tokens]
        is_unmatched = source.shortfall[tokens] @ letters < _LEAST_SHORTFALL * letters.sum()
        if is_unmatched and item[1].lower() not in translation.text.lower():
            findings.append(difference(CriticalKind.OMISSION, source.text, span, "", None))
    return findings


def omission_suspects(
    source: AlignedText, translation: AlignedText, language: str, length: float
) -> Iterator[Suspect]:
    """The source's content words that are furthest from being any token's best match.

    `length` is the translation's deviation from the usual length.
    """
    if len(source.spans) > _MOST_TOKENS:
        return
    text, found = source.text, []
    visible = [(word.start, word.end) for word in words_of(text)]
    for start, end in word_spans(text, language):
        word = text[start:end]
        is_key = size_of(word) >= _LEAST_SIZE and word.lower() not in common_words(language)
        is_key &= not (language == "en" and word.endswith("ly"))  # Such adverbs are often implied.
        if (
            is_key
            and any(first <= start < last for first, last in visible)
            and not word[0].isdigit()
        ):
            tokens = source.tokens_in((start, end))
            if len(tokens) and word.lower() not in translation.text.lower():
                found.append((float(source.shortfall[tokens].max()), (start, end), tokens))
    found.sort(key=lambda each: each[0])
    for shortfall, (start, end), tokens in found[:_MOST_SUSPECTS]:
        features = match_features(source, tokens) | {
            "least_shortfall": shortfall,
            "second_shortfall": found[1][0] if len(found) > 1 else 0.0,
            "their_text": float(translation.best_lexical.mean()),
            "worst_of_theirs": float(translation.best_lexical.min()),
            "their_shortfall": float(translation.shortfall.mean()),
            "length": min(3.0, max(-3.0, length)),
            "size": float(np.log(size_of(text[start:end]))),
            "is_listed": text.startswith(_LIST_MARKS, end),
            "is_repeated": text.count(text[start:end]) > 1,
        }
        yield Suspect(CriticalKind.OMISSION, (start, end), features)
