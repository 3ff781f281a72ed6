"""The scoring scheme of a run: how its measures make three levels and one composite score."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from yiming.errors import InputError
from yiming.evaluation.bench.measures import (
    CHRF_WEIGHT_ALONE,
    LEAST_ITEMS,
    LEVELS,
    MEASURES,
    TEXT_LEVELS,
    TEXT_MEASURES,
    own_measure,
)
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.metrics.registry import ScoreScale

_RATES = ("hallucination", "critical")
"""Shares of faulty answers. They are near 0 for any fair system, so they cannot carry a level."""


class Scheme:
    """Every score that a run can have, with its scale and its weight."""

    def __init__(
        self, own_metrics: Collection[str], weights: Mapping[str, float], *, learned: bool
    ) -> None:
        """`weights` replace the defaults. They name a measure, a level, or `LEVEL_MEASURE`."""
        weights = weights if learned else {"chrf": CHRF_WEIGHT_ALONE, **weights}
        for name in own_metrics:
            reserved = name in (*MEASURES, *LEVELS, "composite") or name.startswith(TEXT_LEVELS)
            if reserved or not name.isidentifier():
                raise InputError(f"a metric cannot be called {name!r}; choose another word")
        own = {name: own_measure(name) for name in own_metrics}
        self.by_level = {
            f"{level}_{name}": name for level in TEXT_LEVELS for name in [*own, *TEXT_MEASURES]
        }
        """The name of each level's copy of a measure of text, with that measure's own name."""
        self.measures = own | MEASURES
        for copy, name in self.by_level.items():
            self.measures[copy] = self.measures[name].within(copy.partition("_")[0])
        self.scales = {
            "composite": ScoreScale("Composite"),
            **{level: ScoreScale(label) for level, label in LEVELS.items()},
            **{name: measure.scale for name, measure in self.measures.items()},
        }
        self.weights = dict.fromkeys(LEVELS, 1.0) | {
            name: weights.get(self.by_level.get(name, name), measure.weight)
            for name, measure in self.measures.items()
            if measure.level
        }
        for name, weight in weights.items():
            if name in self.weights:
                self.weights[name] = weight
            elif name not in self.by_level.values():
                known = dict.fromkeys(self.by_level.get(each, each) for each in self.weights)
                raise InputError(f"{name!r} cannot have a weight; use {', '.join(known)}")
            if not (math.isfinite(weight) and weight >= 0):
                raise InputError(f"the weight of {name} is {weight}; give 0 or more")

    def scale(self, name: str) -> ScoreScale:
        if name not in self.scales:
            known = (each for each in self.scales if each not in self.by_level)
            raise InputError(f"there is no score {name!r}; use {', '.join(known)}")
        return self.scales[name]


class CountTable:
    """All counts of a run side by side, so that every score is a formula of one summed row.

    `matrix` is indexed by system, case and count. The last column of each kind of count is 1 where
    the kind applies to the case. A score over no case is NaN.
    """

    def __init__(self, scheme: Scheme, counts: Mapping[str, Array], levels: Sequence[str]) -> None:
        """`levels` has the level of each case."""
        counts = dict(counts)
        for copy, name in scheme.by_level.items():
            if name in counts:
                chosen = np.array(levels) == scheme.measures[copy].level
                if (own := counts[name] * chosen[:, None]).any():
                    counts[copy] = own
        self.matrix = np.concatenate(list(counts.values()), axis=-1)
        ends = np.cumsum([block.shape[-1] for block in counts.values()]).tolist()
        self._columns = dict(zip(counts, map(slice, [0, *ends], ends), strict=False))
        self._scheme = scheme
        self.measures = {name: m for name, m in scheme.measures.items() if m.counts in counts}
        self._applies = {kind: block[..., -1].any(axis=0) for kind, block in counts.items()}

        self.parts: dict[str, dict[str, float]] = {}
        """For the composite and each level, the weights of the scores whose mean it is."""
        for level in LEVELS:
            if parts := self._weights_in(level):
                self.parts[level] = parts
        wanted = [level for level in self.parts if scheme.weights[level]]
        if not wanted:
            raise InputError("every measure of this run has the weight 0; raise a weight")
        counted = [level for level in wanted if self._support(level) >= LEAST_ITEMS] or wanted
        self.left_out = [level for level in wanted if level not in counted]
        self.parts["composite"] = {level: scheme.weights[level] for level in counted}
        self.names = ["composite", *(name for name in LEVELS if name in self.parts), *self.measures]

    def cases(self, name: str) -> Array:
        """For each case, whether it counts toward a score."""
        if name in self.parts:
            return np.asarray(np.any([self.cases(part) for part in self.parts[name]], axis=0))
        return np.asarray(self._applies[self.measures[name].counts])

    def shared(self, first: int, second: int) -> Array:
        """Two systems' counts, without those that only one of them has, such as a rating."""
        pair = self.matrix[[first, second]]
        for columns in self._columns.values():
            pair[..., columns] *= pair[..., columns.stop - 1].min(axis=0)[:, None]
        return pair

    def measured(self, counts: Array, name: str) -> Array:
        """For each row of `counts`, whether it has anything that a score reads."""
        if name in self.parts:
            found = [self.measured(counts, part) for part in self.parts[name]]
            return np.asarray(np.any(found, axis=0))
        return np.asarray(counts[..., self._columns[self.measures[name].counts].stop - 1] > 0)

    def score(self, totals: Array, name: str) -> Array:
        """One score of summed counts."""
        return self._score(totals, name, {})

    def scores(self, totals: Array) -> Array:
        """Every score, along the last axis in the order of `names`."""
        known: dict[str, Array] = {}
        return np.stack([self._score(totals, name, known) for name in self.names], axis=-1)

    def _score(self, totals: Array, name: str, known: dict[str, Array]) -> Array:
        if name in known:
            return known[name]
        if name in self.parts:
            values = [self._normalised(totals, part, known) for part in self.parts[name]]
            known[name] = _mean_of_known(np.stack(values, -1), list(self.parts[name].values()))
        else:
            measure = self.measures[name]
            counts = totals[..., self._columns[measure.counts]]
            known[name] = np.where(counts[..., -1] > 0, measure.formula(counts[..., :-1]), np.nan)
        return known[name]

    def _normalised(self, totals: Array, name: str, known: dict[str, Array]) -> Array:
        score = self._score(totals, name, known)
        return self.measures[name].normalised(score) if name in self.measures else score

    def _weights_in(self, level: str) -> dict[str, float]:
        """A measure over few cases weighs less, so that two items cannot swing a large level."""
        sizes = {
            name: min(LEAST_ITEMS, int(self.cases(name).sum()))
            for name, measure in self.measures.items()
            if measure.level == level and self._scheme.weights[name]
        }
        return {
            name: self._scheme.weights[name] * size / max(sizes.values())
            for name, size in sizes.items()
        }

    def _support(self, level: str) -> int:
        parts = [p for p in self.parts[level] if self._scheme.by_level.get(p) not in _RATES]
        return int(np.any([self.cases(part) for part in parts], axis=0).sum())


def _mean_of_known(values: Array, weights: Sequence[float]) -> Array:
    with np.errstate(invalid="ignore"):
        average: Array = np.nan_to_num(values) @ weights / (~np.isnan(values) @ np.array(weights))
    return average
