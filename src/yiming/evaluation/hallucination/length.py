"""Translations that are far shorter or longer than is usual for their language pair."""

import math

from yiming.evaluation.calibration import for_pair
from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import size_of

SMOOTHING = 8
"""Letters added to both sides, since the length of a word or two says little."""
_WIDEST_LIMIT = 5.0
"""Pairs without English are fitted on two translations of a text, which vary too much."""


def length_deviation(row: Row) -> float:
    """How unusual the translation's length is, in standard deviations; negative if it is short."""
    source, translation = _sizes(row)
    variance = 0.008 + 1.5 / max(source + 10, 25)
    return math.log((translation + SMOOTHING) / (source + SMOOTHING)) / math.sqrt(variance)


def find_wrong_length(row: Row) -> Finding | None:
    source, translation = _sizes(row)
    if not source:
        # A symbol or a link may be put into a word or two, but nothing comes from nothing.
        invented = translation > SMOOTHING * len(row.src.strip())
        reason = "the source has no words, yet the translation has"
        return Finding(HallucinationKind.OVER_TRANSLATION, reason) if invented else None
    if abs(length_deviation(row)) <= min(for_pair("length_limit", row), _WIDEST_LIMIT):
        return None
    kind = (
        HallucinationKind.UNDER_TRANSLATION
        if translation < source
        else HallucinationKind.OVER_TRANSLATION
    )
    return Finding(kind, f"the translation has {translation / source:.0%} of the usual length")


def _sizes(row: Row) -> tuple[float, float]:
    """The sizes of both texts, scaled so that they are usually equal."""
    return size_of(row.src), size_of(row.hyp) / math.exp(for_pair("length", row))
