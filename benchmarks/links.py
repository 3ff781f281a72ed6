"""Score the link classifier on the labelled pairs, beside "contains the name, within 2 km".

    python benchmarks/links.py --data DATA

A link is right if it has the label's relation and, unless the label leaves it open, its direction.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from links_data import MAPS, Map, Pair, read_map, read_pairs

from yiming.graph.links import Linker
from yiming.names.records import Relation

BASELINE_METRES = 2000
ENDS = ("origin", "derived")


def baseline(features: Map, pair: Pair):
    """A full link from a name to a different one that contains it, within 2 km."""
    origin, derived = sorted(pair[:2], key=lambda feature: len(features.keys[feature]))
    inner, outer = features.keys[origin], features.keys[derived]
    if inner == outer or f" {inner} " not in f" {outer} ":
        return None
    ways = np.meshgrid(*(np.flatnonzero(features.feature == end) for end in (origin, derived)))
    metres = features.shapes.metres(*(side.ravel() for side in ways)).min()
    return (origin, Relation.FULL) if metres <= BASELINE_METRES else None


def answers(features: Map, pairs: list[Pair]):
    """Each system's (origin, relation) or None, for each pair."""
    linker = Linker(features)
    by_row = linker.links()
    kept = by_row.with_columns(**{end: features.positions[by_row[end]] for end in ENDS})
    accepted, kept = (
        {frozenset(link[:2]): link[::2] for link in links.select(*ENDS, "relation").iter_rows()}
        for links in (linker.likely, kept)
    )
    return {
        "baseline": [baseline(features, pair) for pair in pairs],
        "classifier": [accepted.get(frozenset(pair[:2])) for pair in pairs],
        "kept (one origin for each name)": [kept.get(frozenset(pair[:2])) for pair in pairs],
    }


def is_right(pair: Pair, answer) -> bool:
    return bool(answer) and answer[1] == pair.relation and (pair.either or answer[0] == pair.origin)


def count(counts: dict[str, Counter], name: str, pair: Pair, answer) -> None:
    right, both = is_right(pair, answer), bool(pair.relation and answer)
    for part in ("all", name):
        counts[part].update(labelled=bool(pair.relation), given=bool(answer), right=right)
    counts["linked or not"].update(labelled=bool(pair.relation), given=bool(answer), right=both)
    if pair.relation:
        counts[pair.relation].update(labelled=1, right=right)
    if answer:
        counts[answer[1]].update(given=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    arguments = parser.parse_args()
    counts = defaultdict(lambda: defaultdict(Counter))
    for name in MAPS:
        features = read_map(arguments.data, name)
        pairs = read_pairs(arguments.split, name, features)
        for system, given in answers(features, pairs).items():
            for pair, answer in zip(pairs, given, strict=True):
                count(counts[system], name, pair, answer)
    for system, parts in counts.items():
        print(f"\n{system:34}labelled  given  precision  recall")
        for part in ("all", "linked or not", *Relation, *MAPS):
            labelled, given, right = (parts[part][key] for key in ("labelled", "given", "right"))
            scores = f"{100 * right / max(given, 1):11.1f}{100 * right / max(labelled, 1):8.1f}"
            print(f"  {part:32}{labelled:8}{given:7}{scores}")


if __name__ == "__main__":
    main()
