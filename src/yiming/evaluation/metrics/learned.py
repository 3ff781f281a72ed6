"""A score that is fitted to professional translators' MQM ratings, and reads the reference.

It weighs a few measures of how well an encoder's tokens of the hypothesis match those of the
reference and the source. `benchmarks/fit_learned.py` fits the weights in `data/learned.toml`.
"""

from collections.abc import Sequence

import numpy as np

from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, Encoding, Floats, load_encoder
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data

FEATURES = ("precision", "recall")

_LAYERS = 8


def learned_scores(rows: Sequence[Row]) -> tuple[Array, str]:
    """Each row's score from 0 to 100, and the signature."""
    model = language_data("learned")
    sums = model["intercept"] + learned_features(rows) @ [model["weights"][f] for f in FEATURES]
    return np.clip(sums, 0, 100), f"model:{model['name']}|base:{DEFAULT_ENCODER}|layers:{_LAYERS}"


def learned_features(rows: Sequence[Row]) -> Array:
    """A row of `FEATURES` for each row."""
    texts = [(row.ref, row.hyp) for row in rows]
    return np.array(load_encoder(layers=_LAYERS).map(_features, texts))


def _features(_: int, encodings: list[Encoding]) -> list[float]:
    ref, hyp = map(_tokens, encodings)
    similarity = np.einsum("ik,jk->ij", hyp, ref)
    return [similarity.max(1).mean(), similarity.max(0).mean()]


def _tokens(encoding: Encoding) -> Floats:
    return encoding.tokens if len(encoding.tokens) else encoding.vector[None]
