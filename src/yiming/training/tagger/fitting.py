"""One trainer for every linear model of the tagger: a conditional random field over graphs.

An example is a graph whose paths are the possible answers, with the arcs of the right answers
marked. A choice between a few answers is a graph with one arc for each.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from yiming.names.tagger.weights import SCORE

Floats = NDArray[np.float64]
_SMALLEST_WEIGHT = 0.06


class Examples:
    """Graphs with their arcs. An arc's score is the sum of some terms, which arcs may share."""

    def __init__(self) -> None:
        self._columns: dict[tuple[str, str], int] = defaultdict(count().__next__)
        self._nodes: dict[Hashable, int] = defaultdict(count().__next__)
        self._features, self._feature_ends = array("i"), array("i", [0])
        self._terms, self._term_ends = array("i"), array("i", [0])
        self._arcs: list[tuple[int, int, int, bool, int]] = []
        self._importance: list[float] = []

    def term(self, features: Iterable[str], label: str = SCORE) -> int:
        """The number of a new term: the sum of these features' weights for a label."""
        self._features.extend([self._columns[feature, label] for feature in features])
        self._feature_ends.append(len(self._features))
        return len(self._feature_ends) - 2

    def begin(self, importance: float = 1.0) -> None:
        """Start the next graph. Its paths lead from the node "first" to the node "last"."""
        self._importance.append(importance)

    def arc(
        self, source: Hashable, target: Hashable, depth: int, terms: Iterable[int], right: bool
    ) -> None:
        """Add an arc. It must have a greater `depth` than every arc into its source."""
        graph = len(self._importance) - 1
        ends = self._nodes[graph, source], self._nodes[graph, target]
        self._arcs.append((*ends, depth, right, graph))
        self._terms.extend(terms)
        self._term_ends.append(len(self._terms))

    def choice(self, options: Iterable[tuple[list[str], bool]], importance: float) -> None:
        """Add a choice between options, each with its features and whether it is right."""
        self.begin(importance)
        for features, right in options:
            self.arc("first", "last", 0, [self.term(features)], right)

    def fit(self, penalty: float, steps: int) -> dict[tuple[str, str], float]:
        """The weights that make the right paths likeliest, less those that are nearly zero."""
        if not self._arcs:
            return {}
        features = _matrix(self._features, self._feature_ends, len(self._columns))
        terms = _matrix(self._terms, self._term_ends, features.shape[0])
        source, target, depth, right, graph = np.array(self._arcs).T
        graphs = range(len(self._importance))
        first, last = ([self._nodes[each, end] for each in graphs] for end in ("first", "last"))
        layers = [np.flatnonzero(depth == each) for each in np.unique(depth)]
        importance = np.array(self._importance)
        # Scaling the weights of common features down lets the optimiser converge in few steps.
        scale = (np.bincount(features.indices, minlength=features.shape[1]) + 8.0) ** -0.35

        def shares(odds: Floats) -> tuple[Floats, Floats]:
            """Each graph's log total over its paths, and each arc's share of that total."""
            forward, backward = np.zeros((2, len(self._nodes)))
            forward[first] = backward[last] = 1.0
            for arcs in layers:
                np.add.at(forward, target[arcs], forward[source[arcs]] * odds[arcs])
            for arcs in reversed(layers):
                np.add.at(backward, source[arcs], backward[target[arcs]] * odds[arcs])
            totals = forward[last] + 1e-300
            return np.log(totals), forward[source] * odds * backward[target] / totals[graph]

        def loss(scaled: Floats) -> tuple[float, Floats]:
            weights = scaled * scale
            odds = np.exp(np.clip(terms @ (features @ weights), -40, 40))
            (every, expected), (good, wanted) = shares(odds), shares(odds * right)
            slope = features.T @ (terms.T @ ((expected - wanted) * importance[graph]))
            value = importance @ (every - good) + penalty * (weights @ weights) / 2
            return float(value), (slope + penalty * weights) * scale

        start, options = np.zeros(len(scale)), {"maxiter": steps, "maxcor": 6}
        weights = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x * scale
        kept = np.abs(weights) >= _SMALLEST_WEIGHT
        return {key: weights[column] for key, column in self._columns.items() if kept[column]}


def _matrix(columns: "array[int]", ends: "array[int]", width: int) -> csr_matrix:
    return csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(ends) - 1, width))
