"""An editor's decisions on links, matched to the features of one map."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np

from yiming.graph.candidates import MAX_METRES
from yiming.graph.lending import borrowed_part
from yiming.names.categories import category_of
from yiming.names.countries import country_code
from yiming.names.decisions import LinkDecision
from yiming.names.parsing import name_key
from yiming.names.records import Link, Place
from yiming.spatial.nearby import Integers, Keyed, Mask, Shapes

CONFIRMED = 1.0
"""The probability of a link that an editor has confirmed, and of no other."""


class PlaceIndex:
    """Finds the features that a place from another file or edition may be."""

    def __init__(self, rows: Iterable[tuple[str, Place, Iterable[str], int]]) -> None:
        """Each row is a name's key, a place, its ids and the number of its feature."""
        self._rows: dict[str, list[tuple[Place, int]]] = defaultdict(list)
        self._by_id: dict[tuple[str, str], int] = {}
        self._namesakes: dict[tuple[str, ...], tuple[int, ...]] = {}
        for key, place, ids, feature in rows:
            self._rows[key].append((place, feature))
            for each in filter(None, ids):
                # An id that two features of one name share identifies neither.
                if self._by_id.setdefault((key, each), feature) != feature:
                    self._by_id[key, each] = -1

    def identified(self, place: Place) -> tuple[int, ...]:
        """The feature with this name and this id, if there is one."""
        feature = self._by_id.get((name_key(place.name), place.id), -1) if place.id else -1
        return (feature,) if feature >= 0 else ()

    def namesakes(self, place: Place) -> tuple[int, ...]:
        """The features with this name whose category and country do not disagree."""
        key, wanted = name_key(place.name), _conditions(place)
        if (key, *wanted) not in self._namesakes:
            features = {
                feature
                for other, feature in self._rows.get(key, ())
                if all(
                    a == b or not (a and b) for a, b in zip(_conditions(other), wanted, strict=True)
                )
            }
            self._namesakes[key, *wanted] = tuple(sorted(features))
        return self._namesakes[key, *wanted]

    def find(self, place: Place) -> tuple[int, ...]:
        return self.identified(place) or self.namesakes(place)


def _conditions(place: Place) -> tuple[str, str]:
    return category_of(place.category), country_code(place.country)


class Rulings:
    """Decisions in terms of features. A later one on a pair overrides an earlier one.

    A rejected pair is not linked the other way round either, unless that way is confirmed.
    """

    def __init__(
        self,
        decisions: Iterable[LinkDecision],
        index: PlaceIndex,
        place_of: Callable[[int], Place],
        shapes: Shapes,
    ) -> None:
        self._rulings: dict[frozenset[int], Link | None] = {}
        for origin, derived, relation in decisions:
            pairs = _pairs(index.find(origin), index.find(derived), shapes, bool(relation))
            for one, other, metres in pairs:
                pair = frozenset((one, other))
                part = relation and borrowed_part(place_of(one), place_of(other), relation)
                earlier = self._rulings.get(pair)
                if relation and part:
                    self._rulings.pop(pair, None)
                    self._rulings[pair] = Link(one, other, relation, part, CONFIRMED, metres)
                elif not relation and not (earlier and earlier.derived == one):
                    self._rulings[pair] = None

    def choose(self, origins: Integers, derived: Integers) -> tuple[list[Link], Integers]:
        """For each feature, the confirmed link or else the first of these that is not rejected.

        Returns the confirmed links that stand, and the indexes of the others. A link that would
        close a cycle is passed over.
        """
        confirmed = list(filter(None, reversed(self._rulings.values())))
        ends = np.array([link[:2] for link in confirmed], np.int64).reshape(-1, 2).T
        ruled = [min(pair) << 32 | max(pair) for pair in self._rulings]
        pairs = np.minimum(origins, derived) << 32 | np.maximum(origins, derived)
        others = np.flatnonzero(~np.isin(pairs, ruled))
        chosen = _forest(np.concatenate([ends, [origins[others], derived[others]]], axis=1))
        return list(compress(confirmed, chosen)), others[chosen[len(confirmed) :]]


def _forest(ends: Integers) -> Mask:
    """Which pairs of origin and derived, taken in turn, give no feature two origins or a cycle."""
    ancestors = array("q", [-1]) * (int(ends.max(initial=0)) + 1)
    chosen = np.zeros(ends.shape[1], dtype=bool)
    for index, (root, derived) in enumerate(zip(ends[0].data, ends[1].data, strict=True)):
        if ancestors[derived] < 0:
            while ancestors[root] >= 0:
                root = ancestors[root]
            if root != derived:
                chosen[index], ancestors[derived] = True, root
    return chosen


def _pairs(
    origins: Sequence[int], derived: Sequence[int], shapes: Shapes, nearest_only: bool
) -> list[tuple[int, int, float | None]]:
    """Which namesakes a decision means: the only ones, or those near, or each other's nearest."""
    seekers, sought = (Keyed(np.array(r, int), np.zeros(len(r), int)) for r in (derived, origins))
    if len(origins) == len(derived) == 1 and origins != derived:
        metres = float(shapes.metres(sought.rows, seekers.rows)[0])
        return [(origins[0], derived[0], None if np.isnan(metres) else metres)]
    seeker, found, apart = shapes.near(
        seekers, sought, MAX_METRES, lambda a, b: seekers.rows[a] != sought.rows[b]
    )
    pairs: list[tuple[int, int, float | None]] = []
    taken: set[int] = set()
    for pair in np.argsort(apart, kind="stable"):
        one, other = origins[found[pair]], derived[seeker[pair]]
        if not nearest_only or taken.isdisjoint((one, other)):
            pairs.append((one, other, float(apart[pair])))
        taken.update((one, other))
    return pairs
