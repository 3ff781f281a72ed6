"""What the light model sees of a translation: a few dozen measures, and pooled token vectors."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from sacrebleu.metrics.chrf import CHRF

from yiming.evaluation.encoders.encoder import Encoder, Encoding, Floats
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import copied_words, size_of, words_of
from yiming.languages import LANGUAGES

_CHRF = CHRF()


class Features(NamedTuple):
    """A row of each for every translation."""

    measures: Floats
    vectors: Floats


def describe(rows: Sequence[Row], encoder: Encoder, *, references: bool) -> Features:
    """The features of rows, each of which depends on its own row alone."""

    def one(index: int, encodings: list[Encoding]) -> tuple[list[float], Floats]:
        row = rows[index]
        src, hyp, *ref = map(_tokens, encodings)
        alignment, unmatched = _align(hyp, src)
        measures = [*alignment, *_surface(row), *_wording(encodings[0], encodings[1], row)]
        measures += [code == row.src_lang for code in LANGUAGES]
        measures += [code == row.tgt_lang for code in LANGUAGES]
        if ref:
            alignment, unmatched = _align(hyp, ref[0])
            measures += [*alignment, *_against_reference(row)]
            # How literal the reference itself is, which sets what to expect of the translation.
            measures += _align(ref[0], src)[0][:3]
        return measures, np.concatenate([hyp.mean(0), src.mean(0), *unmatched])

    texts = [(row.src, row.hyp, row.ref)[: 2 + references] for row in rows]
    measures, vectors = zip(*encoder.map(one, texts), strict=True)
    return Features(np.array(measures, np.float32), np.array(vectors, np.float32))


def chrf(row: Row) -> float:
    return float(_CHRF.sentence_score(row.hyp, [row.ref]).score)


def _tokens(encoding: Encoding) -> Floats:
    return encoding.tokens if len(encoding.tokens) else encoding.vector[None]


def _align(ours: Floats, theirs: Floats) -> tuple[list[float], list[Floats]]:
    """How well each side's tokens find a partner, and the mean of those that do not."""
    similarity = np.einsum("ik,jk->ij", ours, theirs)
    best = similarity.max(1), similarity.max(0)
    partners = similarity.argmax(1)
    positions = np.arange(len(ours))
    mutual = np.sum(similarity.argmax(0)[partners] == positions)
    means = ours.mean(0), theirs.mean(0)
    measures = [
        *(side.mean() for side in best),
        mutual / len(ours),
        mutual / len(theirs),
        *(side.min() for side in best),
        *(np.sort(side)[:3].mean() for side in best),
        *(side.std() for side in best),
        *(np.log1p(np.sum(1 - side)) for side in best),
        np.abs(partners / len(theirs) - positions / len(ours)).mean(),
        np.sum(np.diff(partners) < 0) / len(ours),
        means[0] @ means[1] / np.linalg.norm(means[0]) / np.linalg.norm(means[1]),
        *map(np.linalg.norm, means),
    ]
    sides = zip(best, (ours, theirs), strict=True)
    unmatched = [((1 - match)[:, None] * tokens).mean(0) for match, tokens in sides]
    return list(map(float, measures)), unmatched


def _surface(row: Row) -> list[float]:
    words = words_of(row.hyp)
    copied = [
        word for word, kept in zip(words, copied_words(row.hyp, row.src), strict=True) if kept
    ]
    numbers = [set(re.findall(r"\d+", text)) for text in (row.src, row.hyp)]
    return [
        np.log((size_of(row.hyp) + 5) / (size_of(row.src) + 5)),
        sum(word.size for word in copied) / (size_of(row.hyp) + 1),
        sum(word.text.islower() for word in copied) / (len(words) + 1),
        fuzz.ratio(row.hyp, row.src) / 100,
        len(numbers[0] ^ numbers[1]),
        row.hyp[:1].islower(),
        row.hyp[-1:].isalnum() != row.src[-1:].isalnum(),
    ]


def _wording(src: Encoding, hyp: Encoding, row: Row) -> list[float]:
    """Length, repetition and rarity: a rare word takes many subwords."""
    measures = [np.isin(hyp.ids, src.ids).sum() / (len(hyp.ids) + 1)]
    fresh_pairs = []
    for encoding, text in ((src, row.src), (hyp, row.hyp)):
        ids, count = encoding.ids.tolist(), len(encoding.ids) + 1
        measures += [np.log(count), (len(set(ids)) + 1) / count, count / (size_of(text) + 3)]
        fresh_pairs.append((len(set(pairwise(ids))) + 2) / count)
    return [*measures, fresh_pairs[1] - fresh_pairs[0]]


def _against_reference(row: Row) -> list[float]:
    return [
        chrf(row) / 100,
        fuzz.ratio(row.hyp.lower(), row.ref.lower()) / 100,
        np.log((len(row.hyp) + 5) / (len(row.ref) + 5)),
    ]
