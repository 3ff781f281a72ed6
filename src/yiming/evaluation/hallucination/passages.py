"""The longest passage of one text that has no counterpart in the other."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yiming.evaluation.encoders.alignment import AlignedText
from yiming.evaluation.text.words import size_of, words_of

_TEMPERATURE = 0.05
_MATCHED = 0.4
"""The projected cosine above which a token probably has a counterpart."""
_Values = NDArray[np.floating]


@dataclass(frozen=True)
class UnmatchedPassage:
    span: tuple[int, int]
    features: dict[str, float]
    """How badly the passage is matched, and how well the whole text is."""


def unmatched_passage(ours: AlignedText, theirs: AlignedText) -> UnmatchedPassage:
    # Each token of the other text divides its letters among the tokens that it resembles most.
    # A token that receives less than half of its own length is not fully covered.
    behind_best = ours.lexical - ours.lexical.max(0)
    attention = np.exp(behind_best / _TEMPERATURE)
    received = attention / attention.sum(0) @ theirs.shares
    covered = np.minimum(1, 2 * received / ours.shares)
    _, uncovered = _heaviest_run((0.5 - covered) * ours.shares)
    run, unmatched = _heaviest_run((_MATCHED - ours.best_lexical) * ours.shares)
    size = min(size_of(ours.text), 300)
    features = {
        "covered": covered @ ours.shares,
        "passage_size": math.sqrt(uncovered * size),
        "unmatched_size": math.sqrt(unmatched * size),
        "unmatched_share": math.sqrt(unmatched),
        "passage_match": ours.best_lexical[run].mean(),
        "passage_drop": (ours.best_lexical.mean() - ours.best_lexical[run]) @ ours.shares[run],
        "match": ours.best_lexical @ ours.shares,
        "worst_quarter": _worst_quarter(ours.shortfall),
        "least_matched_quarter": _worst_quarter(ours.best_lexical),
    }
    span = _whole_words(ours.text, int(ours.spans[run][0, 0]), int(ours.spans[run][-1, 1]))
    return UnmatchedPassage(span, {name: float(value) for name, value in features.items()})


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """A span widened to whole words, where spaces mark them."""
    for word in words_of(text):
        if word.script not in ("Han", "Hiragana", "Thai") and word.start < end and start < word.end:
            start, end = min(start, word.start), max(end, word.end)
    return start, end


def _heaviest_run(values: _Values) -> tuple[slice, float]:
    """The run of at least one value with the greatest sum, and that sum if it is positive."""
    totals = np.concatenate([[0], np.cumsum(values)])
    gains = totals[1:] - np.minimum.accumulate(totals[:-1])
    end = int(gains.argmax()) + 1
    return slice(int(totals[:end].argmin()), end), max(0.0, float(gains.max()))


def _worst_quarter(values: _Values) -> float:
    """The lowest mean of any consecutive quarter of the values."""
    width = min(max(3, len(values) // 4), len(values))
    return float(np.convolve(values, np.ones(width), "valid").min() / width)
