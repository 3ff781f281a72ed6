"""How likely a candidate link is: a logistic regression over distance, categories and rarity."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yiming.formats.spill import Spill
from yiming.graph.candidates import Candidates
from yiming.graph.features import MapFeatures
from yiming.graph.word_runs import FULL, GENERIC, SPECIFIC
from yiming.names.categories import NATURAL_GROUPS, group_of
from yiming.spatial.nearby import Floats, Integers, Mask, occurrence
from yiming.versions import check_version

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("classifier.json")
THRESHOLD = 0.6
_BESIDE_METRES = 300.0
_STOPS = frozenset({"bus stop", "station", "railway station", "railway"})
_MOST_LIKELY = 0.999
"""A probability of 1 is kept for links that an editor has confirmed."""

Evidence = dict[str, Floats | Mask]
"""The regression's inputs, by the name of their weight."""


class Classifier(NamedTuple):
    """The fitted parameters.

    A feature's value in each table is that of its category, or else of its group, or else of "".
    """

    point_reach: dict[str, float]
    """The distance in metres from a point of this category within which most derived names lie."""
    edge_reach: dict[str, float]
    """The same distance, measured from the edge of a line or an area."""
    strength: dict[str, float]
    """Bradley-Terry strengths: high for categories that lend names, low for those that borrow."""
    size_weight: float
    """The strength that the larger of two features in one group gains, for each log ratio of size.

    So Oak Court is named after the longer Oak Drive.
    """
    weights: dict[str, float]

    def predict(
        self, features: MapFeatures, groups: Iterable[Candidates]
    ) -> Iterator[tuple[Candidates, Floats]]:
        """Each pair of features in its likelier direction, and the chance that it is a link."""
        for candidates, evidence in self.with_evidence(features, groups):
            score = sum(weight * evidence[name] for name, weight in self.weights.items())
            # Park Road beside a park is 公园路 by the rules of translation, whatever its history.
            least = THRESHOLD * evidence["street beside its generic"]
            yield candidates, np.clip(0.5 + 0.5 * np.tanh(score / 2), least, _MOST_LIKELY)

    def with_evidence(
        self, features: MapFeatures, groups: Iterable[Candidates]
    ) -> Iterator[tuple[Candidates, Evidence]]:
        """Each pair of features in its likelier direction, with the regression's inputs.

        The first pass chooses directions and finds the links that are evident: a whole name,
        borrowed by a close neighbour. The inputs of every other link depend on those.
        """
        evident_length: Integers = np.zeros(len(features), dtype=np.int64)
        directed: Spill[Candidates] = Spill()
        for found in groups:
            odds = self._direction_odds(features, found.origin, found.derived)
            order = np.lexsort((found.origin, -odds, found.relation, -found.length))
            lower, higher = np.sort([found.origin, found.derived], axis=0)
            found = found.take(order[occurrence((lower * len(features) + higher)[order]) == 0])
            directed.append(found)
            evident = (found.relation == FULL) & (self._relative_distance(features, found) < 1)
            evident &= features.name[found.origin] != features.name[found.derived]
            evident &= found.proper_before == 0
            np.maximum.at(
                evident_length, found.derived[evident], found.length[evident].astype(np.int64)
            )
        for found in directed:
            yield found, self._evidence(features, found, evident_length)

    def _direction_odds(self, features: MapFeatures, origin: Integers, derived: Integers) -> Floats:
        """The log odds that `origin` lends to `derived`, rather than the other way round."""
        forward, backward = (_looked_up(self.strength, features, end) for end in (origin, derived))
        return forward - backward + self.size_weight * log_size_ratio(features, origin, derived)

    def _relative_distance(self, features: MapFeatures, candidates: Candidates) -> Floats:
        """The log of the distance between the two, in units of the sum of their reaches."""
        reach = sum(
            np.where(
                features.shapes.is_point[end],
                _looked_up(self.point_reach, features, end),
                _looked_up(self.edge_reach, features, end),
            )
            for end in (candidates.origin, candidates.derived)
        )
        return np.log1p(candidates.metres / reach)

    def _evidence(
        self, features: MapFeatures, candidates: Candidates, evident_length: Integers
    ) -> Evidence:
        """`evident_length` is the number of words in the longest evident borrowing of each name."""
        origin, derived, metres = candidates.origin, candidates.derived, candidates.metres
        full, generic, specific = (candidates.relation == r for r in (FULL, GENERIC, SPECIFIC))
        natural, road = (
            features.is_one_of(NATURAL_GROUPS, origin),
            features.is_one_of({"road"}, origin),
        )
        to_natural, to_road = (features.is_one_of(k, derived) for k in (NATURAL_GROUPS, {"road"}))
        place = features.is_one_of({"settlement", "administrative"}, origin)
        business, built = features.is_one_of({"business"}, origin), ~(natural | place)
        building = built & ~road & ~features.is_one_of({"park"}, origin)
        stop = features.is_one_of(_STOPS, origin) & ~features.has_generic[origin]

        apart = np.log1p(metres / 50)
        # Distance from a building counts against a link, except for a road that leads to it.
        next_door = apart * ~(full & to_road)
        # A point stands for a feature's middle, which is further away than its edge.
        beside = _BESIDE_METRES * (1 + features.shapes.is_point[derived])

        same_name = features.name[origin] == features.name[derived]
        same_generic = features.generic[origin] == features.generic[derived]
        street = generic & candidates.at_start & to_road & ~road
        odds = np.clip(self._direction_odds(features, origin, derived), -2, 2)

        # Oakham Road and Oakham School are both named after Oakham, and not after each other.
        siblings = np.minimum(evident_length[origin], evident_length[derived]) >= candidates.length
        siblings &= specific & ~place
        return {
            "full": full,
            "specific": specific,
            "generic": generic,
            "tens of kilometres": metres / 10_000,
            "beyond reach": self._relative_distance(features, candidates) * ~generic,
            "distance, same name": apart * same_name,
            "distance, from a business": next_door * business,
            "distance, full, from a building": next_door * (full & building),
            "distance, specific, built": apart * (specific & built),
            "distance, specific, two roads": apart * (specific & road & to_road),
            "distance, generic": np.log1p(metres / beside) * generic,
            "street, generic": street,
            "street beside its generic": street & (metres <= beside),
            "common name": np.log(np.clip(candidates.features_with_part / 2, 1, 15)) * ~generic,
            "only ordinary words": (candidates.proper_within == 0) & ~generic,
            "other words before": candidates.proper_before > 0,
            "words before, generic": ~candidates.at_start & generic,
            "other words after, specific": (candidates.proper_after > 0) & specific,
            "extended specific": candidates.in_longer_specific & specific,
            "same generic, specific": same_generic & specific,
            "same name": same_name,
            "direction": odds * (specific | same_name),
            "longer origin": evident_length[derived] > candidates.length,
            "siblings": siblings,
            "siblings, built": siblings & ~(natural & to_natural),
            "natural origin, specific": natural & specific,
            "natural origin, generic": natural & generic,
            "place origin": place,
            "stop origin": stop & ~generic,
            "business origin": business,
        }

    def save(self, path: Path, source: str) -> None:
        document = {"format_version": FORMAT_VERSION, "source": source, **self._asdict()}
        path.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


def log_size_ratio(features: MapFeatures, origin: Integers, derived: Integers) -> Floats:
    """The log ratio of two features' sizes, where they are of one group; otherwise 0."""
    group, other = (features.groups[features.category[end]] for end in (origin, derived))
    ratio = (features.spans[origin] + 50) / (features.spans[derived] + 50)
    return np.where(group == other, np.log(ratio), 0)


def _looked_up(table: dict[str, float], features: MapFeatures, rows: Integers) -> Floats:
    values = [table.get(c, table.get(group_of(c), table[""])) for c in features.categories]
    return np.array(values, dtype=float)[features.category[rows]]


@cache
def load_classifier(path: Path = SHIPPED) -> Classifier:
    document = json.loads(path.read_text(encoding="utf-8"))
    check_version(path, document["format_version"], FORMAT_VERSION)
    return Classifier(*(document[field] for field in Classifier._fields))
