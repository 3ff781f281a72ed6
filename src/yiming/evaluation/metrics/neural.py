"""The metrics that need a model, in one shape: from 0 to 100, against several references."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from yiming.evaluation.comet import DEFAULT_COMET, comet_scores
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.metrics.learned import learned_scores
from yiming.evaluation.rows import Row


def neural_scores(
    name: str, rows: Sequence[Row], references: Sequence[Sequence[str]], model: str | None = None
) -> tuple[Array, str]:
    """Each row's mean `learned` or `comet` score over its references, and the signature."""
    held = [
        replace(row, ref=ref) for row, refs in zip(rows, references, strict=True) for ref in refs
    ]
    if name == "comet":
        result = comet_scores(held, model or DEFAULT_COMET)
        scores, signature = 100 * np.array(result.scores), f"{result.signature}|scale:x100"
    else:
        scores, signature = learned_scores(held)
    sizes = [len(refs) for refs in references]
    return np.bincount(np.repeat(np.arange(len(rows)), sizes), scores) / sizes, signature
