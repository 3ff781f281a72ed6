"""The light model: a small head on a frozen multilingual encoder, trained on a CPU."""

import random
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from yiming.errors import InputError
from yiming.evaluation.encoders.encoder import Encoder, Encoding, load_layers
from yiming.evaluation.mos.card import Card
from yiming.evaluation.mos.features import extract_features
from yiming.evaluation.mos.head import FOLDS, Head, fit_head
from yiming.evaluation.mos.ratings import Rating, balancing_weights
from yiming.evaluation.rows import Row
from yiming.formats import atomic_path
from yiming.progress import log

HEAD = "head.npz"

_ROWS_PER_PASS = 20_000
_MISMATCHED_SHARE, _MISMATCHED_WEIGHT = 0.03, 0.3


class LightModel:
    def __init__(self, folder: Path, card: Card) -> None:
        self._folder, self._card = folder, card
        self._head = Head.load(folder / HEAD)

    def __call__(
        self, rows: Sequence[Row], on_encoded: Callable[[Row, Encoder, Encoding, Encoding], object]
    ) -> list[float]:
        card, scores = self._card, []
        for start in range(0, len(rows), _ROWS_PER_PASS):
            encoder = load_layers(card.base, card.layers)
            features = extract_features(
                rows[start : start + _ROWS_PER_PASS],
                encoder,
                references=card.references,
                on_encoded=on_encoded,
            )
            if not self._head.fits(features):
                raise InputError(
                    f"the head in {self._folder} does not fit {card.base}; train it again"
                )
            scores += self._head(features).tolist()
        return scores


def train_light(
    ratings: Sequence[Rating], folder: Path, card: Card, *, balance: bool, seed: int
) -> None:
    """Fit a head for the card's encoder, and write it into `folder`."""
    weights = balancing_weights(ratings) if balance else np.ones(len(ratings), np.float32)
    mismatched = _mismatched(ratings, random.Random(seed))
    weights = np.append(weights, np.full(len(mismatched), _MISMATCHED_WEIGHT, np.float32))
    ratings = [*ratings, *mismatched]
    encoder = load_layers(card.base, card.layers)
    features = extract_features(
        [rating.row for rating in ratings], encoder, references=card.references
    )
    log.info("fitting the head to %s rows", f"{len(ratings):,}")
    scores = np.array([rating.mos for rating in ratings], np.float32)
    folds = np.array([zlib.crc32(rating.document.encode()) % FOLDS for rating in ratings])
    head = fit_head(features, scores, weights, folds)
    with atomic_path(folder / HEAD) as temporary:
        head.save(temporary)


def _mismatched(ratings: Sequence[Rating], generator: random.Random) -> list[Rating]:
    """Sources paired with another document's translation and rated 0.

    Real ratings hold few unrelated translations, so the head would not learn to score them low.
    """
    pairs: dict[str, list[Rating]] = {}
    for rating in ratings:
        pairs.setdefault(rating.pair, []).append(rating)
    chosen = generator.sample(ratings, int(_MISMATCHED_SHARE * len(ratings)))
    others = [generator.choice(pairs[rating.pair]) for rating in chosen]
    return [
        replace(rating, row=replace(rating.row, hyp=other.row.hyp), mos=0.0)
        for rating, other in zip(chosen, others, strict=True)
        if rating.document != other.document and rating.row.src != other.row.src
    ]
