"""The thresholds and weights in `data`, which `benchmarks/fit_*.py` fit."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data


def for_pair(name: str, row: Row) -> float:
    """A value for the row's language pair: a part for its source plus a part for its target."""
    table = language_data("calibration")[name]
    sides = (table["from"], row.src_lang), (table["to"], row.tgt_lang)
    # A language that was not fitted gets the usual length, and the most lenient limits.
    unfitted = fmean if name == "length" else max
    return float(sum(part.get(code, unfitted(part.values())) for part, code in sides))


@cache
def stored_arrays(name: str) -> dict[str, NDArray[np.float32]]:
    """The arrays of one of the `.npz` files in `data`."""
    path = files("yiming.evaluation") / "data" / f"{name}.npz"
    with path.open("rb") as file, np.load(file) as stored:
        return {key: stored[key].astype(np.float32) for key in stored}


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def weighted_sum(group: str, model: str, features: Mapping[str, float]) -> float:
    """The output of one linear model."""
    weights: dict[str, float] = language_data("calibration")[group][model]
    return sum(w if name == "bias" else w * features[name] for name, w in weights.items())
