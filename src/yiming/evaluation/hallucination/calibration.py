"""The thresholds and weights in `data/calibration.toml`, fitted by `benchmarks/fit_checks.py`."""

from collections.abc import Mapping
from statistics import fmean

from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data


def for_pair(name: str, row: Row) -> float:
    """A value for the row's language pair: a part for its source plus a part for its target."""
    table = language_data("calibration")[name]
    sides = (table["from"], row.src_lang), (table["to"], row.tgt_lang)
    # A language that was not fitted gets the usual length, and the most lenient limits.
    unfitted = fmean if name == "length" else max
    return float(sum(part.get(code, unfitted(part.values())) for part, code in sides))


def weighted_sums(name: str, features: Mapping[str, float]) -> dict[str, float]:
    """The output of each linear model in a group, of those whose features are all given."""
    given = {"bias": 1.0, **features}
    return {
        model: sum(weight * given[feature] for feature, weight in weights.items())
        for model, weights in language_data("calibration")[name].items()
        if weights.keys() <= given.keys()
    }
