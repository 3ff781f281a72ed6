"""How far raters agree, who is harsh, what they dispute, and which system they prefer."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev, stdev

import numpy as np

from yiming.evaluation.metrics.counts import mean, mean_counts
from yiming.evaluation.metrics.significance import p_values
from yiming.evaluation.mos.correlation import pearson, ranks
from yiming.evaluation.mos.scale import Scale

Ratings = Mapping[str, float]
"""The ratings of one translation, by rater."""


@dataclass(frozen=True)
class Rater:
    """One rater against the others, on the translations that they share."""

    name: str
    shared: int
    bias: float
    """Points above the others' mean; below zero is harsh."""
    correlation: float | None


@dataclass(frozen=True)
class RatedSystem:
    name: str
    sources: int
    rating: float
    """The mean over its sources, with each rater's bias taken out."""
    p_value: float | None
    """Against the best system, on the sources for which both were rated."""


def rank_systems(
    ratings: Mapping[str, Mapping[Hashable, float]], scale: Scale
) -> list[RatedSystem]:
    """The systems from the best, given each one's rating for each source."""
    means = {system: fmean(own.values()) for system, own in ratings.items()}
    ranking = sorted(means, key=lambda system: -scale.mos(means[system]))

    def against_best(system: str) -> float:
        best, own = ratings[ranking[0]], ratings[system]
        shared = [source for source in best if source in own]
        counts = np.array([mean_counts([side[s] for s in shared]) for side in (best, own)])
        return float(p_values(counts, mean)[0, 1]) if shared else 1.0

    return [
        RatedSystem(name, len(ratings[name]), means[name], against_best(name) if rank else None)
        for rank, name in enumerate(ranking)
    ]


def krippendorff_alpha(units: Sequence[Sequence[float]], *, ordinal: bool = False) -> float | None:
    """Alpha for interval or ordinal ratings; None if none can be paired, or all are the same."""
    paired = [unit for unit in units if len(unit) > 1]
    values = np.array([value for unit in paired for value in unit], float)
    if not paired or np.ptp(values) == 0:
        return None
    # The ordinal distance between two ratings is the difference of their mid-ranks.
    values = ranks(values) if ordinal else values
    parts = np.split(values, np.cumsum([len(unit) for unit in paired])[:-1])
    observed = sum(len(part) * part.var(ddof=1) for part in parts) / len(values)
    return float(1 - observed / values.var(ddof=1))


def compare_raters(units: Sequence[Ratings]) -> list[Rater]:
    pairs = defaultdict(list)
    for unit in units:
        for name, rating in unit.items():
            if len(unit) > 1:
                pairs[name].append((rating, (sum(unit.values()) - rating) / (len(unit) - 1)))
    raters = []
    for name in sorted(pairs):
        own, others = np.array(pairs[name]).T
        raters.append(Rater(name, len(own), float(np.mean(own - others)), pearson(own, others)))
    return raters


def standardised(units: Sequence[Ratings]) -> list[float]:
    """Each translation's mean rating, after every rater's own mean and spread are taken out."""
    given = defaultdict(list)
    for unit in units:
        for name, rating in unit.items():
            given[name].append(rating)
    habits = {name: (fmean(ratings), pstdev(ratings) or 1) for name, ratings in given.items()}
    return [
        fmean((rating - habits[name][0]) / habits[name][1] for name, rating in unit.items())
        for unit in units
    ]


def is_disputed(unit: Ratings, scale: Scale) -> bool:
    """Whether the standard deviation reaches a quarter of the scale, as for 2 and 4 of 1 to 5."""
    return len(unit) > 1 and stdev(unit.values()) >= abs(scale.high - scale.low) / 4
