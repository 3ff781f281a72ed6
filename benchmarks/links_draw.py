"""Draw pairs of features to label, from shared words and distance alone, as a table on stdout.

    python benchmarks/links_draw.py --data DATA --split test

Neither the classifier nor its search for candidates takes part, so a pair that they miss counts.
"""

import argparse
import math
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from links_data import MAPS, Map, in_split, read_map

from yiming.names.lexicon import MEANINGS

# What the two names share, from and to how many metres, and the share of a map's pairs.
STRATA = {
    "name-near": ("name", 0, 2000, 0.27),
    "name-far": ("name", 2000, math.inf, 0.12),
    "word-near": ("word", 0, 2000, 0.30),
    "word-middle": ("word", 2000, 20_000, 0.13),
    "word-far": ("word", 20_000, math.inf, 0.06),
    "generic-near": ("generic", 0, 400, 0.09),
    "generic-far": ("generic", 400, 5000, 0.07),
}
COMMON_SHARE = 0.005
"""A word in more of a map's names than this, such as North, does not make a pair by itself."""


class Drawer:
    def __init__(self, features: Map, split: str) -> None:
        self.features = features
        self.ways = defaultdict(list)
        for row in np.flatnonzero(in_split(features, split)).tolist():
            self.ways[int(features.feature[row])].append(row)
        self.by_word, self.by_kind = defaultdict(set), defaultdict(set)
        for feature in self.ways:
            words = features.keys[feature].split()
            for word in words:
                self.by_word[word].add(feature)
            for word in (*words[-1:], features.category_at(feature).split()[-1]):
                self.by_kind[word].add(feature)

    def partners(self, feature: int, shared: str) -> list[int]:
        keys = self.features.keys
        words = keys[feature].split()
        if shared == "generic":
            bare = len(words) == 2 and all(word in MEANINGS for word in words)
            return sorted(self.by_kind[words[0]] - {feature}) if bare else []
        limit = max(12, COMMON_SHARE * len(self.ways))
        telling = [w for w in words if w not in MEANINGS and len(self.by_word[w]) <= limit]
        others = set().union(*(self.by_word[word] for word in telling)) - {feature}

        def nested(other: int) -> bool:
            short, long = sorted((keys[feature], keys[other]), key=len)
            return f" {short} " in f" {long} "

        return sorted(other for other in others if nested(other) == (shared == "name"))

    def metres(self, one: int, other: int) -> float:
        rows, others = np.meshgrid(self.ways[one], self.ways[other])
        return self.features.shapes.metres(rows.ravel(), others.ravel()).min()

    def draw(self, size: int, generator: random.Random):
        drawn = set()
        for stratum, (shared, least, most, share) in STRATA.items():
            wanted = len(drawn) + round(size * share)
            for feature in generator.sample(sorted(self.ways), len(self.ways)):
                partners = self.partners(feature, shared)
                for other in generator.sample(partners, min(len(partners), 300)):
                    pair = frozenset((feature, other))
                    if pair not in drawn and least <= (apart := self.metres(*pair)) < most:
                        drawn.add(pair)
                        yield stratum, feature, other, apart
                        break
                if len(drawn) == wanted:
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["train", "test"], required=True)
    arguments = parser.parse_args()
    for name in MAPS:
        features = read_map(arguments.data, name)
        size = (200 if name == "new-zealand" else 90) * (1.5 if arguments.split == "train" else 1)
        pairs = Drawer(features, arguments.split).draw(size, random.Random(name))
        for stratum, *pair, metres in pairs:
            one, other = (features.places[feature] for feature in pair)
            cells = (one.id, other.id, one.name, one.category, other.name, other.category)
            print(name, stratum, *cells, round(metres), sep="\t")


if __name__ == "__main__":
    main()
