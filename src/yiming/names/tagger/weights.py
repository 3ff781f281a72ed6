"""The weights of a linear model, in a text file: a feature a line, with a weight for each label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from yiming.names.datafiles import read_lines

Scores = dict[str, float]


class Weights:
    """A line is parsed when its feature is first met, so that a short run starts quickly."""

    def __init__(self, lines: Mapping[str, str]) -> None:
        self._lines = lines
        self._parsed: dict[str, list[tuple[str, float]]] = {}

    @classmethod
    def of(cls, weights: Mapping[tuple[str, str], float]) -> Self:
        """From the weight of each feature and label."""
        cells = defaultdict(list)
        for (feature, label), weight in sorted(weights.items()):
            cells[feature].append(f"{label} {weight:.2f}")
        return cls({feature: "\t".join(each) for feature, each in cells.items()})

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(dict(line.split("\t", 1) for line in read_lines(path.name, path.parent)[1:]))

    def save(self, path: Path) -> None:
        lines = (f"{feature}\t{cells}\n" for feature, cells in self._lines.items())
        path.write_text("feature\tlabels and weights\n" + "".join(lines), encoding="utf-8")

    def scores(self, features: Iterable[str]) -> Scores:
        """The sum of these features' weights for each label, 0 for one that has none."""
        totals: Scores = defaultdict(float)
        for feature in filter(self._lines.__contains__, features):
            for label, weight in self._parsed.get(feature) or self._parse(feature):
                totals[label] += weight
        return totals

    def _parse(self, feature: str) -> list[tuple[str, float]]:
        cells = (cell.rpartition(" ") for cell in self._lines[feature].split("\t"))
        self._parsed[feature] = [(label, float(weight)) for label, _, weight in cells]
        return self._parsed[feature]
