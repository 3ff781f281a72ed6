"""An editor's decisions on links, applied to the features of one map."""

from array import array
from collections.abc import Sequence
from itertools import compress

import numpy as np

from yiming.decisions.identity import NOT_FOUND, SAME_FEATURE_METRES, FeatureIndex
from yiming.graph.candidates import MAX_METRES
from yiming.graph.lending import borrowed_part
from yiming.names.decisions import LinkDecision
from yiming.names.records import FeatureRef, Link, Place
from yiming.spatial.nearby import GeometryIndex, Integers, Keyed, Mask

CONFIRMED = 1.0
"""The probability of a link that an editor has confirmed, and of no other."""


class DecidedLinks:
    """Decisions on links, matched to the features of a map. The latest on each pair holds.

    A name whose origin was rejected follows neither that origin nor anything derived from it. The
    pair is not linked the other way round either, unless that way is confirmed.
    """

    def __init__(
        self,
        decisions: Sequence[LinkDecision],
        index: FeatureIndex,
        features: Sequence[int],
        shapes: GeometryIndex,
        reach: float = SAME_FEATURE_METRES,
    ) -> None:
        """`features` gives the feature of each row of `index`, by its number in `shapes`."""
        self._confirmed: dict[frozenset[int], Link] = {}
        self._rejected: set[tuple[int, int]] = set()
        place_of = {n: Place(*ref[:4]) for n, ref in zip(features, index.refs, strict=True)}
        ends = [ref for decision in decisions for ref in decision[:2]]
        meant = [
            sorted({features[row] for row in _rows_meant(ref, found, index)})
            for ref, found in zip(ends, index.find(ends, reach), strict=True)
        ]
        for decision, origins, derived in zip(decisions, meant[::2], meant[1::2], strict=True):
            relation = decision.relation
            for one, other, metres in _pairs(origins, derived, shapes, bool(relation)):
                pair = frozenset((one, other))
                earlier = self._confirmed.get(pair)
                if relation is None:
                    self._rejected.add((one, other))
                    if earlier and earlier.derived == other:
                        del self._confirmed[pair]
                elif part := borrowed_part(place_of[one], place_of[other], relation):
                    self._rejected.discard((one, other))
                    self._confirmed.pop(pair, None)
                    self._confirmed[pair] = Link(one, other, relation, part, CONFIRMED, metres)

    def choose(self, origins: Integers, derived: Integers) -> tuple[list[Link], Integers]:
        """For each feature, the confirmed link or else the first of these that is allowed.

        Returns the confirmed links that stand, and the indexes of the others. A link that would
        close a cycle is passed over.
        """
        confirmed = list(reversed(self._confirmed.values()))
        ends = np.array([link[:2] for link in confirmed], np.int64).reshape(-1, 2).T
        decided = [min(pair) << 32 | max(pair) for pair in (*self._confirmed, *self._rejected)]
        pairs = np.minimum(origins, derived) << 32 | np.maximum(origins, derived)
        others = np.flatnonzero(~np.isin(pairs, decided))
        while True:
            tried = np.concatenate([ends, [origins[others], derived[others]]], axis=1)
            chosen, origin_of = _choose_forest(tried)
            indirect = [
                name for origin, name in self._rejected if _descends(name, origin, origin_of)
            ]
            dropped = chosen[len(confirmed) :] & np.isin(derived[others], indirect)
            if not dropped.any():
                return list(compress(confirmed, chosen)), others[chosen[len(confirmed) :]]
            others = others[~dropped]


def _rows_meant(ref: FeatureRef, found: int, index: FeatureIndex) -> list[int]:
    """A decision that has no position, and no id that the map knows, goes by the name alone."""
    if ref.bounds or (ref.id and found != NOT_FOUND):
        return [] if found == NOT_FOUND else [found]
    return index.namesakes(ref)


def _choose_forest(ends: Integers) -> tuple[Mask, Sequence[int]]:
    """Go through pairs of origin and derived name, taking each that adds no second origin or cycle.

    Returns which pairs were taken, and each feature's origin or -1.
    """
    origin_of = array("q", [-1]) * (int(ends.max(initial=0)) + 1)
    ancestors = origin_of[:]  # Points nearer to the root, so that long chains are quick.
    chosen = np.zeros(ends.shape[1], dtype=bool)
    for index, (origin, derived) in enumerate(zip(ends[0].data, ends[1].data, strict=True)):
        if ancestors[derived] < 0:
            root = origin
            while ancestors[root] >= 0:
                root = ancestors[root]
            if root != derived:
                chosen[index], ancestors[derived], origin_of[derived] = True, root, origin
    return chosen, origin_of


def _descends(feature: int, ancestor: int, origin_of: Sequence[int]) -> bool:
    while 0 <= feature < len(origin_of) and feature != ancestor:
        feature = origin_of[feature]
    return feature == ancestor


def _pairs(
    origins: Sequence[int], derived: Sequence[int], shapes: GeometryIndex, nearest_only: bool
) -> list[tuple[int, int, float | None]]:
    """The pairs of features that a decision means, with the metres between them.

    Among namesakes, a rejection means every pair in reach, and a confirmation the nearest pairs.
    """
    if not (origins and derived):
        return []
    queries, targets = (Keyed(np.array(r, int), np.zeros(len(r), int)) for r in (derived, origins))
    if len(origins) == len(derived) == 1 and origins != derived:
        metres = float(shapes.metres(targets.rows, queries.rows)[0])
        return [(origins[0], derived[0], None if np.isnan(metres) else metres)]
    query, found, apart = shapes.near(
        queries, targets, MAX_METRES, lambda a, b: queries.rows[a] != targets.rows[b]
    )
    pairs: list[tuple[int, int, float | None]] = []
    taken: set[int] = set()
    for pair in np.argsort(apart, kind="stable"):
        one, other = origins[found[pair]], derived[query[pair]]
        if not nearest_only or taken.isdisjoint((one, other)):
            pairs.append((one, other, float(apart[pair])))
        taken.update((one, other))
    return pairs
