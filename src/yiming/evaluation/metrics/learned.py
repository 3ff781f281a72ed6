"""A score that reads the reference, fitted to professional translators' MQM ratings.

As in BERTScore, each token is matched with the closest token of the other text. What the matches
lack is summed, not averaged, because a rater counts errors however long the sentence is. The
logarithm of that sum makes a first error cost more than a tenth. `benchmarks/fit_learned.py` fits
the numbers in `data/learned.toml`.
"""

from collections.abc import Sequence

import numpy as np

from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, LABSE_LAYERS, Encoding, load_encoder
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data

SIDES = ("added", "missing")
"""What the reference lacks of the hypothesis, and what the hypothesis lacks of the reference."""


def learned_scores(rows: Sequence[Row]) -> tuple[Array, str]:
    """Each row's score, from about 0 for unrelated text to 100, and the signature."""
    model = language_data("learned")
    weights = np.array([model["weights"][side] for side in SIDES])
    loss = losses(token_distances(rows), model["unrelated_distance"]) @ weights
    signature = f"model:{model['name']}|base:{DEFAULT_ENCODER}|layers:{LABSE_LAYERS}"
    return np.clip(100 * (1 - loss), 0, 100), signature


def token_distances(rows: Sequence[Row]) -> Array:
    """For each row, the summed cosine distances of both `SIDES`, and the reference's length."""
    texts = [(row.ref, row.hyp) for row in rows]
    return np.array(load_encoder().map(_distances, texts))


def losses(distances: Array, unrelated_distance: float) -> Array:
    """Each side's loss, which is 1 where every token is as far as in an unrelated text."""
    return np.asarray(np.log1p(distances[:, :2]) / np.log1p(unrelated_distance * distances[:, 2:]))


def _distances(_: int, encodings: list[Encoding]) -> tuple[float, float, int]:
    ref, hyp = (each.tokens if len(each.tokens) else each.vector[None] for each in encodings)
    distance = np.maximum(0, 1 - np.einsum("ik,jk->ij", hyp, ref))
    return float(distance.min(1).sum()), float(distance.min(0).sum()), len(ref)
