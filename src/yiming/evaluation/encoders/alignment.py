"""Which tokens of a source and its translation match each other, and how close the two are."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from yiming.evaluation.calibration import stored_arrays, weighted_sum
from yiming.evaluation.encoders.encoder import Encoder, Encoding, Floats, unit_length

UNRELATED, TRANSLATED = 0.15, 0.88
"""The usual similarities of unrelated texts and of translations, on the scale that we report."""
# Sentences and their translations, whose similarities show an encoder's own scale.
_PROBES = {
    "Your parcel will arrive on Tuesday.": "Ihr Paket kommt am Dienstag an.",
    "The central bank raised interest rates again.": "央行再次上调了利率。",
    "This jacket is too small for my son.": "Esta chaqueta le queda pequeña a mi hijo.",
    "Heavy rain closed the mountain road.": "Из-за сильного дождя горную дорогу закрыли.",
    "She has played the violin for ten years.": "彼女は10年間バイオリンを弾いています。",
    "Nobody was hurt in the fire.": "لم يصب أحد في الحريق.",
}


class AlignedText:
    """One text's tokens, without punctuation, against those of the other text.

    Tokens are compared in two ways. Their plain cosine is high for any two words in the same place
    of a sentence. Their cosine after `_projection` is high only for words of the same meaning.
    """

    cosines: Floats
    """A row for each of this text's tokens, and a column for each of the other's."""
    lexical: Floats
    """The same after the projection."""

    def __init__(self, text: str, encoding: Encoding) -> None:
        before = np.cumsum([0, *map(str.isalnum, text)])
        letters = before[encoding.spans[:, 1]] - before[encoding.spans[:, 0]]
        kept = letters > 0
        self.text = text
        self.vectors, self.spans = encoding.tokens[kept], encoding.spans[kept]
        mean, matrix = _projection()
        self.projected = unit_length((self.vectors - mean) @ matrix)
        self.shares = letters[kept] / max(1, letters.sum())
        """Each token's share of the text's letters."""

    @cached_property
    def best(self) -> Floats:
        """For each token, its cosine with the closest token of the other text."""
        return np.asarray(self.cosines.max(1))

    @cached_property
    def best_lexical(self) -> Floats:
        return np.asarray(self.lexical.max(1))

    @cached_property
    def shortfall(self) -> Floats:
        """How far each token is from being the best match of some token of the other text.

        It is 0 for a token that is such a best match, and negative for the rest.
        """
        return np.asarray((self.lexical - self.lexical.max(0)).max(1))

    def tokens_in(self, span: tuple[int, int]) -> NDArray[np.intp]:
        """The indexes of the tokens that overlap a passage."""
        return np.flatnonzero((self.spans[:, 0] < span[1]) & (self.spans[:, 1] > span[0]))


Alignment = tuple[AlignedText, AlignedText]
"""The source, then the translation."""


def align(src: str, hyp: str, source: Encoding, translation: Encoding) -> Alignment | None:
    """Both texts, as LaBSE encoded them, against each other. None if either has no word."""
    first, second = AlignedText(src, source), AlignedText(hyp, translation)
    if not len(first.vectors) or not len(second.vectors):
        return None
    first.cosines = first.vectors @ second.vectors.T
    first.lexical = first.projected @ second.projected.T
    second.cosines, second.lexical = first.cosines.T, first.lexical.T
    return first, second


def similarity(encoder: Encoder, first: Encoding, second: Encoding) -> float:
    """How close two texts are in meaning: about 0.9 for a translation, below 0.4 if unrelated.

    LaBSE's first layers give no sentence vector, so its tokens are compared. Any other encoder's
    sentence similarity is put on the same scale.
    """
    if encoder.is_calibrated:
        value = weighted_sum("similarity", "labse", similarity_features(first, second))
    else:
        low, high = _own_scale(encoder)
        share = (float(first.vector @ second.vector) - low) / (high - low)
        value = UNRELATED + share * (TRANSLATED - UNRELATED)
    return min(1.0, max(0.0, value))


def similarity_features(first: Encoding, second: Encoding) -> dict[str, float]:
    mean, matrix = _projection()
    plain = [e.tokens if len(e.tokens) else e.vector[None] for e in (first, second)]
    ours, theirs = (unit_length((tokens - mean) @ matrix) for tokens in plain)
    cosines, lexical = plain[0] @ plain[1].T, ours @ theirs.T
    shortness = (len(ours) + len(theirs)) ** -0.5
    features = {
        "match": (cosines.max(1).mean() + cosines.max(0).mean()) / 2,
        "lexical_match": (lexical.max(1).mean() + lexical.max(0).mean()) / 2,
        "pooled": unit_length(ours.mean(0)) @ unit_length(theirs.mean(0)),
        "background": cosines.mean(),
        "shortness": shortness,
    }
    features["short_match"] = shortness * features["lexical_match"]
    return {name: float(value) for name, value in features.items()}


@cache
def _projection() -> tuple[Floats, Floats]:
    """The mean token vector, and the matrix that `benchmarks/fit_projection.py` fits."""
    stored = stored_arrays("projection")
    return stored["mean"], stored["matrix"]


@cache
def _own_scale(encoder: Encoder) -> tuple[float, float]:
    """An encoder's usual similarity for unrelated sentences, and for translations."""
    sources, translations = (
        np.array([encoding.vector for encoding in encoder.encode(list(texts))])
        for texts in (_PROBES.keys(), _PROBES.values())
    )
    cosines = sources @ translations.T
    unrelated = cosines[~np.eye(len(_PROBES), dtype=bool)]
    return float(unrelated.mean()), float(cosines.diagonal().mean())
