"""One system against the baseline, on the items that both answered."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from yiming.evaluation.bench.answers import SystemAnswer
from yiming.evaluation.bench.scheme import CountTable
from yiming.evaluation.metrics.significance import difference_bounds


class Difference(NamedTuple):
    """A system's score less the baseline's. `low` and `high` are one-sided 95% bounds."""

    items: int
    change: float
    low: float
    high: float


class BaselineComparison:
    """`answers` has each system's answers in the order of the table; the first is the baseline."""

    def __init__(self, table: CountTable, answers: dict[str, Sequence[SystemAnswer]]) -> None:
        self.table = table
        self.answers = answers
        self.baseline = next(iter(answers))

    def difference(self, system: str, name: str, group: str = "") -> Difference:
        """The difference in one score, over all cases or over those of one group.

        A case is left out if the baseline has no real answer to it, which would flatter the system,
        or if the system's request failed. A blank or canned answer of the system stays in.
        """
        pairs = list(zip(self.answers[self.baseline], self.answers[system], strict=True))
        kept = np.array([not group or group in own.case.groups.values() for _, own in pairs])
        if name != "failed":
            kept &= [not (theirs.is_missing or own.error) for theirs, own in pairs]
        counts = self.table.shared(0, list(self.answers).index(system)) * kept[:, None]
        by_item = summed_by_item(counts, self.answers[system])
        by_item = by_item[:, self.table.measured(by_item[0], name).astype(bool)]
        if not by_item.size:
            return Difference(0, np.nan, np.nan, np.nan)
        bounds = difference_bounds(by_item, partial(self.table.score, name=name))
        return Difference(by_item.shape[1], *bounds)


def summed_by_item(counts: np.ndarray, answers: Sequence[SystemAnswer]) -> np.ndarray:
    """An item and its noisy forms are not independent, so they are resampled as one."""
    firsts = [row for row, answer in enumerate(answers) if not answer.case.noise]
    return np.add.reduceat(counts, firsts, axis=1)
