"""Train the link classifier on the northern half of each map, and write it into the package.

    python benchmarks/links_train.py --data DATA

Reach is learned without labels; strength and the weights with those of `links/train.tsv`.
"""

import argparse
import copy
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from links_data import MAPS, Map, Pair, in_split, read_map, read_pairs
from sklearn.linear_model import LogisticRegression

from yiming.graph.candidates import find_candidates
from yiming.graph.classifier import SHIPPED, Classifier, log_size_ratio
from yiming.graph.word_runs import FULL, GENERIC, RELATIONS
from yiming.names.categories import GROUPS, group_of
from yiming.names.records import Relation

SOURCE = (
    "Fitted by benchmarks/links_train.py on the New Zealand Gazetteer (Land Information New "
    "Zealand) and four extracts of OpenStreetMap (OpenStreetMap contributors), with pairs that "
    "are model-labelled."
)
DISTANCES = np.geomspace(50, 50_000, 61)
SHARE_WITHIN_REACH = 0.8
FEWEST_LINKS = {"category": 60, "group": 10}
FEWEST_GAMES = 5
UNLABELLED_WEIGHT = 0.1
REGULARISATION = 3.0

Labelled = list[tuple[Map, list[Pair]]]


def training_half(features: Map) -> Map:
    rows = np.flatnonzero(in_split(features, "train"))
    return Map.of([features.places[row] for row in rows], features.shapes.geometries(rows))


def with_names_shuffled(features: Map) -> Map:
    """The map with names dealt out again within each group, so that neighbours are by chance."""
    generator = np.random.default_rng(0)
    heads = np.unique(features.feature)
    groups = np.array([group_of(features.category_at(head)) for head in heads])
    donor = np.arange(len(features))
    for group in np.unique(groups):
        donor[heads[groups == group]] = generator.permutation(heads[groups == group])
    rows = donor[features.feature]
    shuffled = copy.copy(features)
    shuffled.descriptions = [features.descriptions[0][features.rows[rows[features.positions]]]]
    shuffled.name_and_group = features.name_and_group[rows]
    shuffled.generic = features.generic[rows]
    shuffled.category = features.category[rows]
    return shuffled


def learn_reach(halves: list[Map], *, points: bool) -> dict[str, float]:
    """The distance that holds most of a category's namesakes beyond those that chance gives."""
    excess = defaultdict(lambda: np.zeros(len(DISTANCES)))
    for half in halves:
        for features, sign in ((half, 1), (with_names_shuffled(half), -1)):
            (found,) = find_candidates(features)
            found = found.take((found.relation != GENERIC) & (found.proper_before == 0))
            found = found.take(features.shapes.is_point[found.origin] == points)
            for origin, metres in zip(found.origin, found.metres, strict=True):
                category = features.category_at(origin)
                for key in (("group", ""), ("group", group_of(category)), ("category", category)):
                    excess[key] += sign * (metres <= DISTANCES)
    reach = {}
    for (level, name), counts in sorted(excess.items()):
        if counts.max() >= FEWEST_LINKS[level]:
            metres = DISTANCES[np.argmax(counts >= SHARE_WITHIN_REACH * counts.max())]
            reach[name] = float(f"{metres:.2g}")
    return reach


def learn_strength(halves: list[Map], labelled: Labelled) -> tuple[dict[str, float], float]:
    """A Bradley-Terry ranking of categories, and the weight of size in it.

    Its games are the labelled pairs whose names alone leave the direction open and, for less,
    unlabelled names that plainly hold a close neighbour's.
    """
    plain_pairs, open_pairs = {}, defaultdict(list)
    for features in halves:
        (found,) = find_candidates(features)
        plain = (found.relation == FULL) & (found.metres < 1000) & (found.proper_within > 0)
        found = found.take(plain & (features.name[found.origin] != features.name[found.derived]))
        plain_pairs[features] = list(zip(found.origin, found.derived, strict=True))
    for features, pairs in labelled:
        for origin, derived, relation, either, _ in pairs:
            same_name = features.name[origin] == features.name[derived]
            if relation and not either and (relation is Relation.SPECIFIC or same_name):
                open_pairs[features].append((origin, derived))
    games, seen = [], Counter()
    for source, weight in ((plain_pairs, UNLABELLED_WEIGHT), (open_pairs, 1.0)):
        for features, pairs in source.items():
            for ends, larger in zip(
                pairs, log_size_ratio(features, *np.array(pairs).T), strict=True
            ):
                winner, loser = (features.category_at(end) for end in ends)
                games.append((winner, loser, larger, weight))
                seen.update({winner: weight, loser: weight})
    categories = sorted(category for category, count in seen.items() if count >= FEWEST_GAMES)

    def traits(category: str) -> np.ndarray:
        kinds = [*(group_of(category) == g for g in GROUPS), *(category == c for c in categories)]
        return np.array(kinds, dtype=float)

    wins = np.array([[*traits(won) - traits(lost), larger] for won, lost, larger, _ in games])
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(np.vstack([wins, -wins]), np.repeat([1, 0], len(wins)), [g[-1] for g in games] * 2)
    *scores, size_weight = model.coef_[0].tolist()
    strength = {"": 0.0} | dict(zip(GROUPS, scores, strict=False))
    strength |= {
        category: strength[group_of(category)] + score
        for category, score in zip(categories, scores[len(GROUPS) :], strict=True)
    }
    return {key: round(score, 2) for key, score in strength.items()}, round(size_weight, 2)


def examples(classifier: Classifier, labelled: Labelled):
    """The evidence for each labelled pair that is a candidate, and whether the label agrees."""
    for features, pairs in labelled:
        ((found, evidence),) = classifier.with_evidence(features, find_candidates(features))
        ends = zip(found.origin.tolist(), found.derived.tolist(), strict=True)
        candidate_of = {frozenset(pair): number for number, pair in enumerate(ends)}
        for pair in pairs:
            if (number := candidate_of.get(frozenset(pair[:2]))) is not None:
                right = RELATIONS[found.relation[number]] == pair.relation
                yield {key: float(column[number]) for key, column in evidence.items()}, right


def fit(rows: list[tuple[dict[str, float], bool]]) -> dict[str, float]:
    model = LogisticRegression(C=REGULARISATION, fit_intercept=False, max_iter=2000)
    model.fit([list(evidence.values()) for evidence, _ in rows], [right for _, right in rows])
    return dict(zip(rows[0][0], model.coef_[0].round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    maps = {name: read_map(arguments.data, name) for name in MAPS}
    halves = [training_half(features) for features in maps.values()]
    labelled = [(f, read_pairs("train", name, f)) for name, f in maps.items()]
    reaches = (learn_reach(halves, points=points) for points in (True, False))
    classifier = Classifier(*reaches, *learn_strength(halves, labelled), {})
    weights = fit(list(examples(classifier, labelled)))
    classifier._replace(weights=weights).save(arguments.output, SOURCE)


if __name__ == "__main__":
    main()
