"""Confidence intervals and paired tests for any score that is a formula of summed counts.

`counts` is indexed by system, segment and count. A formula may give several scores, along a last
axis. All procedures are seeded, and draw the same segments for every system.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from yiming.evaluation.metrics.counts import Array, Formula

TRIALS = 1000
ALPHA = 0.05

_SEED = 12345
_CELLS_AT_ONCE = 1 << 21
_ROUNDING = 1e-9


def confidence_intervals(counts: Array, formula: Formula) -> Array:
    """Each system's 95% interval, as low and high, by the percentile bootstrap."""
    scores = _bootstrap(counts, formula)
    with warnings.catch_warnings(action="ignore"):  # A score that no segment has stays NaN.
        return np.moveaxis(np.nanquantile(scores, [ALPHA / 2, 1 - ALPHA / 2], axis=1), 0, -1)


def difference_bounds(counts: Array, formula: Formula) -> tuple[float, float, float]:
    """The second system's score less the first's, with its lower and upper one-sided 95% bounds.

    The bounds come from the paired percentile bootstrap.
    """
    first, second = formula(counts.sum(axis=1))
    with warnings.catch_warnings(action="ignore"):
        low, high = np.nanquantile(np.diff(_bootstrap(counts, formula), axis=0), [ALPHA, 1 - ALPHA])
    return float(second - first), float(low), float(high)


def p_values(counts: Array, formula: Formula, baselines: Sequence[int] = (0,)) -> Array:
    """By baseline and system, a two-sided paired approximate randomization test.

    A trial that ties with the real difference counts as chance, so identical systems get 1.
    """
    segments = counts.shape[1]
    totals = counts.sum(axis=1, keepdims=True)

    def draw(rng: np.random.Generator, trials: int) -> Array:
        return rng.integers(2, size=(trials, segments), dtype=bool).astype(float)

    # In each trial the two systems trade the counts of the chosen segments.
    traded = np.hstack([chosen @ counts for chosen in _weights(segments, draw)])
    results = []
    for baseline in baselines:
        change = traded - traded[baseline]
        real = np.abs(formula(totals) - formula(totals[baseline]))
        by_chance = np.abs(formula(totals - change) - formula(totals[baseline] + change))
        results.append(((by_chance >= real - _ROUNDING).sum(axis=1) + 1) / (TRIALS + 1))
    return np.array(results)


def _bootstrap(counts: Array, formula: Formula) -> Array:
    """Each system's score on each of the samples of segments."""
    segments = counts.shape[1]

    def draw(rng: np.random.Generator, trials: int) -> Array:
        picks = rng.integers(segments, size=(trials, segments))
        picks += segments * np.arange(trials)[:, None]
        return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)

    return np.hstack([formula(weights @ counts) for weights in _weights(segments, draw)])


def _weights(segments: int, draw: Callable[[np.random.Generator, int], Array]) -> Iterator[Array]:
    """A weight for each trial and segment, a few trials at a time to bound the memory."""
    rng = np.random.default_rng(_SEED)
    step = max(1, _CELLS_AT_ONCE // segments)
    for done in range(0, TRIALS, step):
        yield draw(rng, min(step, TRIALS - done))
