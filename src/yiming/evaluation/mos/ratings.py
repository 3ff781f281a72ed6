"""A table of human ratings: checked, split by document, and balanced."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yiming.errors import InputError
from yiming.evaluation.encoders.encoder import Floats
from yiming.evaluation.files import split_name
from yiming.evaluation.mos.scale import Scale
from yiming.evaluation.rows import Row, rows_of
from yiming.formats import Table
from yiming.progress import log

LEAST_ROWS, MOST_ROWS = 50, 200_000
SCORE_NAMES = ("score", "rating", "mos")
DOCUMENT_NAMES = ("doc", "document", "doc_id")

_LEAST_DOCUMENTS = 10


@dataclass(frozen=True)
class Rating:
    """`document` is the source itself where the table names none; `split` may be empty."""

    row: Row
    mos: float
    document: str
    split: str = ""

    @property
    def pair(self) -> str:
        return f"{self.row.src_lang}-{self.row.tgt_lang}"


@dataclass(frozen=True)
class Splits:
    train: list[Rating]
    dev: list[Rating]
    test: list[Rating]


def ratings_of(
    table: Table,
    scale: Scale,
    *,
    score_column: str | None = None,
    document_column: str | None = None,
    lang: str | None = None,
) -> list[Rating]:
    """The table's rated rows, on the scale of 0 to 5."""
    if not len(table):
        return []
    if len(table) > MOST_ROWS:
        raise InputError(
            f"{table.source} has {len(table):,} rows and the limit is {MOST_ROWS:,}; "
            "train on a sample of its documents"
        )
    column = str(table.column(SCORE_NAMES, score_column, required=True, option="--score-column"))
    named = table.column(DOCUMENT_NAMES, document_column, option="--document-column")
    documents, splits = (
        table.texts(name) if name else [""] * len(table)
        for name in (named, table.column(["split"]))
    )
    cells = zip(rows_of(table, lang=lang), table.texts(column), documents, splits, strict=True)
    ratings = []
    for index, (row, score, document, split) in enumerate(cells):
        if not score.strip():
            continue
        mos = scale.mos(scale.rating(score, table.where(index)))
        if split_name(split) not in ("", "train", "dev", "test"):
            raise InputError(
                f"{table.where(index)}: the split is {split!r}; write train, dev or test"
            )
        ratings.append(Rating(row, mos, document.strip() or row.src, split_name(split)))
    if unrated := len(table) - len(ratings):
        log.warning("left out %s rows that have no %s", f"{unrated:,}", column)
    return ratings


def split_ratings(ratings: Sequence[Rating], seed: int = 0) -> Splits:
    """The table's own splits, completed to about 8:1:1 by whole documents.

    A row whose document or source is also in a later split is dropped, so nothing leaks.
    """
    if len(ratings) < LEAST_ROWS:
        raise InputError(
            f"there are {len(ratings)} rated rows; training needs {LEAST_ROWS} or more"
        )
    rest = [rating for rating in ratings if rating.split in ("", "train")]
    held: dict[str, list[Rating]] = {}
    for name in ("test", "dev"):
        held[name] = [rating for rating in ratings if rating.split == name]
        if not held[name]:
            held[name], rest = _hold_out(rest, len(ratings) / 10, random.Random(seed))
    dev = _without_overlap(held["dev"], held["test"])
    train = _without_overlap(rest, [*dev, *held["test"]])
    if dropped := len(ratings) - len(train) - len(dev) - len(held["test"]):
        log.info("dropped %s rows whose source or document is also held out", f"{dropped:,}")
    if len(train) < LEAST_ROWS / 2 or len({rating.document for rating in train}) < 4:
        raise InputError(f"only {len(train)} rows are left to train on; rate more documents")
    if len({rating.mos for rating in train}) == 1:
        raise InputError("the score is constant; training needs better and worse translations")
    return Splits(train, dev, held["test"])


def _hold_out(
    ratings: list[Rating], size: float, generator: random.Random
) -> tuple[list[Rating], list[Rating]]:
    """About `size` rows in whole documents, and the rest. Each pair gives its share of them."""
    sizes = Counter(rating.document for rating in ratings)
    if len(sizes) < _LEAST_DOCUMENTS - 1:
        raise InputError(
            f"the rows come from too few documents or sources to split; give {_LEAST_DOCUMENTS} "
            "or more, or split by source with --document-column src"
        )
    pairs: dict[str, set[str]] = {}
    for rating in ratings:
        pairs.setdefault(rating.pair, set()).add(rating.document)
    ranked = [
        (place / len(names), name)
        for _, names in sorted(pairs.items())
        for place, name in enumerate(generator.sample(sorted(names), len(names)))
    ]
    chosen: set[str] = set()
    for _, name in sorted(ranked):
        if size > 0 and name not in chosen:
            chosen.add(name)
            size -= sizes[name]
    held = [rating for rating in ratings if rating.document in chosen]
    return held, [rating for rating in ratings if rating.document not in chosen]


def _without_overlap(ratings: list[Rating], later: list[Rating]) -> list[Rating]:
    seen = {rating.document for rating in later} | {rating.row.src for rating in later}
    return [each for each in ratings if each.document not in seen and each.row.src not in seen]


def balancing_weights(ratings: Sequence[Rating]) -> Floats:
    """Row weights with a mean of 1, inverse to the square root of each whole score's frequency.

    With the same total weight for every score, a few rare ratings would outweigh all the others.
    """
    points = np.rint([rating.mos for rating in ratings]).clip(0).astype(int)
    weights = np.bincount(points)[points] ** -0.5
    return np.asarray(weights / weights.mean(), np.float32)
