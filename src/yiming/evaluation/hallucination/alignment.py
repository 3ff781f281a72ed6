"""How well a source and its translation account for each other, token by token."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yiming.evaluation.encoders.encoder import Encoding
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import size_of, words_of

_TEMPERATURE = 0.02
_Values = NDArray[np.floating]


@dataclass(frozen=True)
class Side:
    """One text against the other. `stretch` is its longest passage without a counterpart."""

    features: dict[str, float]
    stretch: str


def align(row: Row, source: Encoding, translation: Encoding) -> tuple[Side, Side] | None:
    """Both sides, source first; None if either has no letters or digits to align."""
    texts = [_Tokens(row.src, source), _Tokens(row.hyp, translation)]
    if not all(len(text.vectors) for text in texts):
        return None
    cosines = texts[0].vectors @ texts[1].vectors.T
    # Last-layer tokens share much of their sentence's meaning; centring leaves what is their own.
    centre = np.concatenate([text.vectors for text in texts]).mean(0)
    own = [text.vectors - centre for text in texts]
    own = [vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6) for vectors in own]
    centred = own[0] @ own[1].T
    first, second = texts
    return _side(first, second, cosines, centred), _side(second, first, cosines.T, centred.T)


class _Tokens:
    """A text's tokens but for punctuation, each with its share of the text's letters."""

    def __init__(self, text: str, encoding: Encoding) -> None:
        before = np.cumsum([0, *map(str.isalnum, text)])
        letters = before[encoding.spans[:, 1]] - before[encoding.spans[:, 0]]
        kept = letters > 0
        self.text = text
        self.vectors, self.spans = encoding.tokens[kept], encoding.spans[kept]
        self.shares = letters[kept] / max(1, letters.sum())

    def passage(self, tokens: slice) -> str:
        """The text of a run of tokens, widened to whole words where spaces mark them."""
        start, end = self.spans[tokens][0, 0], self.spans[tokens][-1, 1]
        for word in words_of(self.text):
            if (
                word.script not in ("Han", "Hiragana", "Thai")
                and word.start < end
                and start < word.end
            ):
                start, end = min(start, word.start), max(end, word.end)
        return self.text[start:end]


def _side(ours: _Tokens, theirs: _Tokens, cosines: _Values, centred: _Values) -> Side:
    # Each of their tokens spends its share on those of ours that it resembles most.
    behind_best = cosines - cosines.max(0)
    attention = np.exp(behind_best / _TEMPERATURE)
    received = attention / attention.sum(0) @ theirs.shares
    covered = np.minimum(1, 2 * received / ours.shares)
    stretch, uncovered = _heaviest_run((0.5 - covered) * ours.shares)
    best, own_best = cosines.max(1), centred.max(1)
    features = {
        "covered": covered @ ours.shares,
        "stretch_size": math.sqrt(uncovered * min(size_of(ours.text), 300)),
        "stretch_match": own_best[stretch].mean(),
        "stretch_drop": (best.mean() - best[stretch]) @ ours.shares[stretch],
        "match": own_best @ ours.shares,
        "worst_quarter": _worst_quarter(behind_best.max(1)),
    }
    return Side({name: float(value) for name, value in features.items()}, ours.passage(stretch))


def _heaviest_run(values: _Values) -> tuple[slice, float]:
    """The run of at least one value with the greatest sum, and that sum if it is positive."""
    totals = np.concatenate([[0], np.cumsum(values)])
    gains = totals[1:] - np.minimum.accumulate(totals[:-1])
    end = int(gains.argmax()) + 1
    return slice(int(totals[:end].argmin()), end), max(0.0, float(gains.max()))


def _worst_quarter(values: _Values) -> float:
    """The lowest mean over a quarter of the values in a row."""
    width = min(max(3, len(values) // 4), len(values))
    return float(np.convolve(values, np.ones(width), "valid").min() / width)
