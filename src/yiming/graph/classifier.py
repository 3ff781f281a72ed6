"""How likely a candidate link is: a logistic regression over distance, categories and rarity."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yiming.errors import YimingError
from yiming.formats.spill import Spill
from yiming.graph.candidates import Candidates
from yiming.graph.features import Features
from yiming.graph.words import FULL, GENERIC, SPECIFIC
from yiming.names.categories import NATURAL_GROUPS, group_of
from yiming.spatial.nearby import Floats, Integers, Mask, occurrence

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
    """What was learned. Tables go by category, then by group, then by the empty key."""

    point_reach: dict[str, float]
    """The metres from such a point within which most names taken from it lie."""
    edge_reach: dict[str, float]
    """The same from the edge of a line or an area."""
    seniority: dict[str, float]
    """Higher for the kinds of feature that lend names, lower for those that borrow them."""
    size_weight: float
    """How much seniority the larger of two in one group gains: a drive names its court."""
    weights: dict[str, float]

    def judge(
        self, features: Features, groups: Iterable[Candidates]
    ) -> Iterator[tuple[Candidates, Floats]]:
        """The candidates that run the likelier way, and the probability that each is a link."""
        for candidates, evidence in self.weigh(features, groups):
            score = sum(weight * evidence[name] for name, weight in self.weights.items())
            # Park Road beside a park is 公园路 by the rules of translation, whatever its history.
            least = THRESHOLD * evidence["street beside its generic"]
            yield candidates, np.clip(0.5 + 0.5 * np.tanh(score / 2), least, _MOST_LIKELY)

    def weigh(
        self, features: Features, groups: Iterable[Candidates]
    ) -> Iterator[tuple[Candidates, Evidence]]:
        """The candidates that run the likelier way, with the regression's inputs."""
        borrows: Integers = np.zeros(len(features), dtype=np.int64)
        directed: Spill[Candidates] = Spill()
        for found in groups:
            lead = self._lead(features, found.origin, found.derived)
            order = np.lexsort((found.origin, -lead, found.relation, -found.length))
            lower, higher = np.sort([found.origin, found.derived], axis=0)
            found = found.take(order[occurrence((lower * len(features) + higher)[order]) == 0])
            directed.append(found)
            evident = (found.relation == FULL) & (self._beyond(features, found) < 1)
            evident &= features.name[found.origin] != features.name[found.derived]
            evident &= found.own_before == 0
            np.maximum.at(borrows, found.derived[evident], found.length[evident].astype(np.int64))
        for found in directed:
            yield found, self._evidence(features, found, borrows)

    def _lead(self, features: Features, origin: Integers, derived: Integers) -> Floats:
        """The log odds that `origin` lends to `derived`, rather than the other way round."""
        senior, junior = (_looked_up(self.seniority, features, end) for end in (origin, derived))
        return senior - junior + self.size_weight * size_lead(features, origin, derived)

    def _beyond(self, features: Features, candidates: Candidates) -> Floats:
        """How far apart the two are, against how far their kinds of feature reach."""
        reach = sum(
            np.where(
                features.shapes.is_point[end],
                _looked_up(self.point_reach, features, end),
                _looked_up(self.edge_reach, features, end),
            )
            for end in (candidates.origin, candidates.derived)
        )
        return np.log1p(candidates.metres / reach)

    def _evidence(self, features: Features, candidates: Candidates, borrows: Integers) -> Evidence:
        """`borrows` has the most words that each feature evidently takes from a whole name."""
        origin, derived, metres = candidates.origin, candidates.derived, candidates.metres
        full, generic, specific = (candidates.relation == r for r in (FULL, GENERIC, SPECIFIC))
        natural, road = features.among(NATURAL_GROUPS, origin), features.among({"road"}, origin)
        to_natural, to_road = (features.among(k, derived) for k in (NATURAL_GROUPS, {"road"}))
        place = features.among({"settlement", "administrative"}, origin)
        business, built = features.among({"business"}, origin), ~(natural | place)
        building = built & ~road & ~features.among({"park"}, origin)
        stop = features.among(_STOPS, origin) & ~features.has_generic[origin]

        apart = np.log1p(metres / 50)
        # A road is named for where it leads, which may be a building some way off.
        next_door = apart * ~(full & to_road)
        # A point stands for a feature's middle, which is further away than its edge.
        beside = _BESIDE_METRES * (1 + features.shapes.is_point[derived])

        same_name = features.name[origin] == features.name[derived]
        same_generic = features.generic[origin] == features.generic[derived]
        street = generic & candidates.leading & to_road & ~road
        lead = np.clip(self._lead(features, origin, derived), -2, 2)

        # Oakham Road and Oakham School are both named after Oakham, and not after each other.
        siblings = np.minimum(borrows[origin], borrows[derived]) >= candidates.length
        siblings &= specific & ~place
        return {
            "full": full,
            "specific": specific,
            "generic": generic,
            "tens of kilometres": metres / 10_000,
            "beyond reach": self._beyond(features, candidates) * ~generic,
            "distance, same name": apart * same_name,
            "distance, from a business": next_door * business,
            "distance, full, from a building": next_door * (full & building),
            "distance, specific, built": apart * (specific & built),
            "distance, specific, two roads": apart * (specific & road & to_road),
            "distance, generic": np.log1p(metres / beside) * generic,
            "street, generic": street,
            "street beside its generic": street & (metres <= beside),
            "common name": np.log(np.clip(candidates.bearers / 2, 1, 15)) * ~generic,
            "only ordinary words": (candidates.own_within == 0) & ~generic,
            "other words before": candidates.own_before > 0,
            "words before, generic": ~candidates.leading & generic,
            "other words after, specific": (candidates.own_after > 0) & specific,
            "extended specific": candidates.extended & specific,
            "same generic, specific": same_generic & specific,
            "same name": same_name,
            "seniority": lead * (specific | same_name),
            "longer origin": borrows[derived] > candidates.length,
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


def size_lead(features: Features, origin: Integers, derived: Integers) -> Floats:
    """The log ratio of two features' sizes, where they are of one group; otherwise 0."""
    group, other = (features.groups[features.category[end]] for end in (origin, derived))
    ratio = (features.spans[origin] + 50) / (features.spans[derived] + 50)
    return np.where(group == other, np.log(ratio), 0)


def _looked_up(table: dict[str, float], features: Features, rows: Integers) -> Floats:
    values = [table.get(c, table.get(group_of(c), table[""])) for c in features.categories]
    return np.array(values, dtype=float)[features.category[rows]]


@cache
def load_classifier(path: Path = SHIPPED) -> Classifier:
    document = json.loads(path.read_text(encoding="utf-8"))
    if document["format_version"] > FORMAT_VERSION:
        raise YimingError(f"{path} is of a later format than this Yiming reads; upgrade Yiming")
    return Classifier(*(document[field] for field in Classifier._fields))
