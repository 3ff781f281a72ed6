"""The weights of a linear model, in a text file: a feature a line, with a weight for each label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Self

from yiming.names.tagger.dictionary import Index, Tag

SCORE = "score"
"""The label of a feature that has one weight, not one for each tag."""
_LABELS = (*Tag, SCORE)
_NO_WEIGHTS = (0.0,) * len(_LABELS)


class Weights:
    """A line is parsed when its feature is first met, so that a short run starts quickly."""

    def __init__(self, lines: Index) -> None:
        self.lines = lines
        self._row = lru_cache(maxsize=2**18)(self._parsed)

    @classmethod
    def of(cls, weights: Mapping[tuple[str, str], float]) -> Self:
        """From the weight of each feature and label."""
        cells = defaultdict(list)
        for (feature, label), weight in sorted(weights.items()):
            cells[feature].append(f"{label} {weight:.2f}")
        return cls({feature: ["\t".join(each)] for feature, each in cells.items()})

    def of_tags(self, features: Iterable[str]) -> dict[str, float]:
        """The sum of these features' weights for each tag."""
        columns = zip(_NO_WEIGHTS, *filter(None, map(self._row, features)), strict=True)
        return dict(zip(_LABELS, map(sum, columns), strict=True))

    def score(self, features: Iterable[str]) -> float:
        return sum([row[-1] for row in map(self._row, features) if row])

    def _parsed(self, feature: str) -> tuple[float, ...]:
        if not (lines := self.lines.get(feature)):
            return ()
        weights = dict(cell.split() for cell in lines[0].split("\t"))
        return tuple([float(weights.get(label, 0)) for label in _LABELS])
