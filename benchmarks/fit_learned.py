"""Fit the learned score to the MQM ratings of TED talks, and print `data/learned.toml`.

python benchmarks/fit_learned.py --data DATA > src/yiming/evaluation/data/learned.toml
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from yiming.evaluation.metrics.learned import SIDES, losses, token_distances
from yiming.evaluation.rows import Row
from yiming.formats import read_lines

REFERENCES = {"de": "ref", "en": "refB"}
"""For each target language, the human translation that the raters liked best."""
WORST_PENALTY = 10


def main(data: Path) -> None:
    records = [json.loads(line) for line in read_lines(data / "mt" / "mqm-ted.jsonl.gz")]
    segments: dict[tuple[str, str, int], dict[str, dict]] = {}
    for record in records:
        key = record["tgt_lang"], record["doc"], record["seg"]
        segments.setdefault(key, {})[record["system"]] = record
    rows, penalties, groups = [], [], []
    for group, ((language, *_), systems) in enumerate(segments.items()):
        reference = systems[REFERENCES[language]]["hyp"]
        for name, own in systems.items():
            if not name.startswith("ref"):
                rows.append(
                    Row(own["src"], own["hyp"], own["src_lang"], language, reference).cleaned()
                )
                penalties.append(min(WORST_PENALTY, -own["score"]))
                groups.append(group)

    def centred(values: np.ndarray) -> np.ndarray:
        """Systems are compared on the same source, so only differences within one are fitted."""
        return values - (np.bincount(groups, values) / np.bincount(groups))[groups]

    sample = rows[::13]
    mismatched = [replace(a, hyp=b.hyp) for a, b in zip(sample, sample[20:], strict=False)]
    _, missing, length = token_distances(mismatched).sum(axis=0)
    unrelated = round(missing / length, 3)
    features = np.apply_along_axis(centred, 0, losses(token_distances(rows), unrelated))
    weights = np.linalg.lstsq(features, centred(np.array(penalties)))[0]
    print("# Written by benchmarks/fit_learned.py from the MQM ratings of WMT21's TED talks.")
    print(f'name = "mqm-ted-1"\nunrelated_distance = {unrelated}\n\n[weights]')
    for side, weight in zip(SIDES, weights / weights.sum(), strict=True):
        print(f"{side} = {weight:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    main(parser.parse_args().data)
