"""The light model's head: a linear spline for each measure, plus a linear map of the vectors.

It is a ridge regression, so fitting is exact, repeatable and takes seconds.
"""

import zipfile
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from yiming.errors import InputError
from yiming.evaluation.encoders.encoder import Floats
from yiming.evaluation.mos.features import HeadInputs

FOLDS = 4

_KNOTS = (0.001, 0.05, 0.2, 0.5, 0.8, 0.95, 0.999)
"""Quantiles of a measure. The spline has a knot at each, and is flat beyond the outer two."""
_MEASURE_PENALTIES = (100, 600)
_VECTOR_PENALTIES = (5e3, 2e4, 1e5, 1e7)


@dataclass(frozen=True)
class Head:
    knots: Floats
    weights: Floats
    bias: Floats

    def __call__(self, features: HeadInputs) -> NDArray[np.float64]:
        inputs = np.hstack(
            [_spline_basis(features.measures, self.knots), features.vectors], dtype=float
        )
        return np.asarray(inputs @ self.weights + self.bias)

    def fits(self, features: HeadInputs) -> bool:
        """Whether the head was made for features of this shape."""
        measures, vectors = features.measures.shape[1], features.vectors.shape[1]
        shapes = (len(_KNOTS), measures), ((len(_KNOTS) - 1) * measures + vectors,), ()
        return (self.knots.shape, self.weights.shape, self.bias.shape) == shapes

    def save(self, path: Path) -> None:
        np.savez(path, knots=self.knots, weights=self.weights, bias=self.bias)

    @classmethod
    def load(cls, path: Path) -> "Head":
        """Read a stored head. Only plain arrays are read, so the file can run no code."""
        try:
            with np.load(path, allow_pickle=False) as stored:
                arrays = [stored[field.name].astype(np.float32) for field in fields(cls)]
            if all(np.isfinite(array).all() for array in arrays):
                return cls(*arrays)
        except (OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile):
            pass
        raise InputError(f"{path} is missing or is not plain arrays; copy or train the model again")


def fit_head(
    features: HeadInputs, scores: Floats, weights: Floats, folds: NDArray[np.int_]
) -> Head:
    """Fit to weighted rows, with the penalties that cross-validation over `folds` finds best."""
    knots = np.quantile(features.measures, _KNOTS, axis=0).astype(np.float32)
    splines = _spline_basis(features.measures, knots)
    inputs = np.hstack([splines, features.vectors])
    spreads = [np.tile(features.measures.std(0), len(_KNOTS) - 1), features.vectors.std(0)]
    spread = np.maximum(np.concatenate(spreads), 1e-4)
    centre = (weights @ inputs) / weights.sum()
    mean = np.average(scores, weights=weights)
    roots = np.sqrt(weights)
    inputs -= centre
    inputs *= roots[:, None] / spread
    solution = _ridge(inputs, (scores - mean) * roots, folds, splines.shape[1]) / spread
    return Head(knots, solution.astype(np.float32), np.array(mean - centre @ solution, np.float32))


def _spline_basis(measures: Floats, knots: Floats) -> Floats:
    clipped = np.clip(measures, knots[0], knots[-1])
    below = [np.minimum(clipped - knot, 0) for knot in knots[1:3]]
    above = [np.maximum(clipped - knot, 0) for knot in knots[3:-1]]
    return np.hstack([clipped, *below, *above])


def _ridge(inputs: Floats, targets: Floats, folds: NDArray[np.int_], splines: int) -> Floats:
    """Ridge weights, with one penalty for the first `splines` columns and another for the rest."""
    if len(inputs) < inputs.shape[1] - splines:
        # With few rows the solution lies in the span of their vectors, a much smaller space.
        basis, coordinates = np.linalg.qr(inputs[:, splines:].T)
        small = _ridge(np.hstack([inputs[:, :splines], coordinates.T]), targets, folds, splines)
        return np.concatenate([small[:splines], basis @ small[splines:]])
    by_fold = [(inputs[folds == fold], targets[folds == fold]) for fold in range(FOLDS)]
    grams = np.array([part.T @ part for part, _ in by_fold])
    moments = np.array([part.T @ target for part, target in by_fold])

    def solve(penalties: tuple[float, float], without: int | None = None) -> Floats:
        kept = np.arange(FOLDS) != without
        diagonal = np.repeat(np.array(penalties, np.float32), [splines, inputs.shape[1] - splines])
        return np.linalg.solve(grams[kept].sum(0) + np.diag(diagonal), moments[kept].sum(0))

    def error(penalties: tuple[float, float]) -> float:
        return sum(
            float(np.sum((part @ solve(penalties, fold) - target) ** 2))
            for fold, (part, target) in enumerate(by_fold)
        )

    return solve(min(product(_MEASURE_PENALTIES, _VECTOR_PENALTIES), key=error))
