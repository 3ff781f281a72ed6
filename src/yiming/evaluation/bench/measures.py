"""What a run can measure, and what each measure weighs in its level."""

from dataclasses import dataclass, replace

import numpy as np

from yiming.evaluation.metrics.counts import Array, Formula, mean
from yiming.evaluation.metrics.ngrams import bleu, chrf
from yiming.evaluation.metrics.registry import METRICS, SCALES, ScoreScale

LEVELS = {"general": "General", "domain": "Domain", "culture": "Culture"}
LEVEL_OF_TASK = {
    "general": "general",
    "hallucination": "general",
    "robustness": "general",
    "domain": "domain",
    "names": "domain",
    "taboo": "culture",
    "honorific": "culture",
}
TEXT_LEVELS = ("general", "domain")
"""The levels that each have their own copy of a measure of text, such as `domain_chrf`."""

LEAST_ITEMS = 20
"""Fewer items than this support neither a level nor a comparison of two systems."""


@dataclass(frozen=True)
class Measure:
    scale: ScoreScale
    counts: str
    """The name of the counts that `formula` reads."""
    formula: Formula = mean
    weight: float = 0
    """Its default weight within a level."""
    level: str = ""
    """The one level that it belongs to. A measure of text has none, and is split by level."""

    def normalised(self, scores: Array) -> Array:
        """From 0 to 100, with higher better."""
        share = np.clip(100 * scores / (self.scale.maximum or 100), 0, 100)
        return share if self.scale.higher_is_better else 100 - share

    def within(self, level: str) -> "Measure":
        """This measure of text, over the items of one level."""
        scale = replace(self.scale, label=f"{self.scale.label}, {level} text")
        return replace(self, scale=scale, counts=f"{level}_{self.counts}", level=level)


def own_measure(name: str) -> Measure:
    """The measure of a metric that the user supplies."""
    return Measure(ScoreScale(name), name, weight=_NEURAL_WEIGHT)


def _percent(counts: Array) -> Array:
    return 100 * mean(counts)


def _rate(label: str, counts: str, weight: float = 0) -> Measure:
    return Measure(ScoreScale(label, higher_is_better=False), counts, _percent, weight)


def _noisy_bleu(counts: Array) -> Array:
    return bleu(np.split(counts, 2, axis=-1)[0])


def _clean_bleu(counts: Array) -> Array:
    return bleu(np.split(counts, 2, axis=-1)[1])


def _bleu_drop(counts: Array) -> Array:
    """Unknown for a system that scores nothing on the clean sources, as it has nothing to lose."""
    clean = _clean_bleu(counts)
    return np.where(clean > 0, clean - _noisy_bleu(counts), np.nan)


# The weights were chosen on MQM ratings of TED talks, with WMT22's ratings as a check.
_NEURAL_WEIGHT = 8
CHRF_WEIGHT_ALONE = 10
"""Without the learned score, chrF takes its weight too. Otherwise rare faults would decide."""

TEXT_MEASURES = {
    "learned": Measure(ScoreScale("Learned score"), "learned", weight=_NEURAL_WEIGHT),
    "comet": Measure(SCALES["comet"], "comet", weight=_NEURAL_WEIGHT),
    "judge": Measure(ScoreScale("Judge's score"), "judge", weight=_NEURAL_WEIGHT),
    "human": Measure(ScoreScale("People's rating"), "human"),
    "chrf": Measure(SCALES["chrf"], "chrf", chrf, weight=2),
    "critical": _rate("Critical errors %", "critical", weight=2),
    "hallucination": _rate("Hallucination %", "hallucination", weight=1),
}
MEASURES = {
    **TEXT_MEASURES,
    "bleu": Measure(SCALES["bleu"], "bleu", bleu),
    "ter": Measure(SCALES["ter"], "ter", METRICS["ter"].formula),
    "noisy_bleu": Measure(ScoreScale("BLEU, noisy sources"), "noise", _noisy_bleu, 2, "general"),
    "clean_bleu": Measure(ScoreScale("BLEU, their clean forms"), "noise", _clean_bleu),
    "bleu_drop": Measure(ScoreScale("BLEU drop", False), "noise", _bleu_drop),
    "mos": Measure(ScoreScale("MOS", maximum=5), "mos", mean, 1, "domain"),
    "terminology": Measure(ScoreScale("Terminology %"), "terminology", _percent, 2, "domain"),
    "names_bleu2": Measure(ScoreScale("Names, BLEU-2"), "bleu2", mean, 2, "domain"),
    "names_exact": Measure(ScoreScale("Names, exact %"), "exact"),
    "taboo": Measure(ScoreScale("Taboo accuracy %"), "taboo", _percent, 1, "culture"),
    "honorifics": Measure(ScoreScale("Honorific accuracy %"), "honorific", _percent, 1, "culture"),
    "untranslated": _rate("Untranslated %", "untranslated"),
    "failed": _rate("Failed requests %", "failed"),
}
