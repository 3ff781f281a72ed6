"""Words that may be errors of meaning, and the linear models that weigh the evidence on each."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from yiming.evaluation.calibration import weighted_sum
from yiming.evaluation.critical.findings import CriticalKind, Span
from yiming.evaluation.encoders.alignment import AlignedText
from yiming.evaluation.text.words import language_data

_SHORT_TEXT = 14
"""Up to this many tokens, translators seldom reword a negation, so its limit is lower by 1."""


@dataclass(frozen=True)
class Suspect:
    """A passage of one text that may have no counterpart in the other."""

    kind: CriticalKind
    span: Span
    features: dict[str, float]
    in_place: Span | None = None
    """What the other text has in its place."""

    @cached_property
    def margin(self) -> float:
        """The log odds of an error, less the limit above which one is reported."""
        limit: float = language_data("calibration")["suspect_limits"][self.kind]
        is_short = self.features["tokens"] <= math.log(_SHORT_TEXT + 2)
        limit -= is_short and self.kind == CriticalKind.NEGATION
        return weighted_sum("suspects", self.kind, self.features) - limit


def match_features(ours: AlignedText, tokens: NDArray[np.intp]) -> dict[str, float]:
    """How well some tokens, their neighbours and their whole text are matched in the other text."""
    first, end, best = tokens[0], tokens[-1] + 1, ours.best_lexical
    neighbours = [*best[max(0, first - 2) : first], *best[end : end + 2]] or [best.mean()]
    features = {
        "plain_match": ours.best[tokens].mean(),
        "match": best[tokens].mean(),
        "best_piece": best[tokens].max(),
        "worst_piece": best[tokens].min(),
        "shortfall": ours.shortfall[tokens].mean(),
        "neighbours": sum(neighbours) / len(neighbours),
        "whole_text": best.mean(),
        "plain_text": ours.best.mean(),
        "tokens": np.log(len(best) + 2),
    }
    return {name: float(value) for name, value in features.items()}
