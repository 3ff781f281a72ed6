"""What the light model sees of a translation: a few dozen measures, and pooled token vectors."""

import re
from collections.abc import Callable, Sequence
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


class HeadInputs(NamedTuple):
    """The head's inputs. Both arrays have one row for each translation."""

    measures: Floats
    vectors: Floats


def extract_features(
    rows: Sequence[Row],
    encoder: Encoder,
    *,
    references: bool,
    on_encoded: Callable[[Row, Encoder, Encoding, Encoding], object] = lambda *_: None,
) -> HeadInputs:
    """The features of rows. `on_encoded` gets each row's source and translation as encoded."""

    def of_row(index: int, encodings: list[Encoding]) -> tuple[list[float], Floats]:
        on_encoded(rows[index], encoder, encodings[0], encodings[1])
        return _row_features(rows[index], encodings)

    texts = [(row.src, row.hyp, row.ref)[: 2 + references] for row in rows]
    measures, vectors = zip(*encoder.map(of_row, texts), strict=True)
    return HeadInputs(np.array(measures, np.float32), np.array(vectors, np.float32))


def _row_features(row: Row, encodings: list[Encoding]) -> tuple[list[float], Floats]:
    """Stored heads depend on the order of these features, so add none but at a new format."""
    src, hyp, *ref = map(_tokens, encodings)
    alignment, unmatched = _alignment(hyp, src)
    measures = [*alignment, *_surface(row), *_subwords(encodings[0], encodings[1], row)]
    measures += [code == row.src_lang for code in LANGUAGES]
    measures += [code == row.tgt_lang for code in LANGUAGES]
    if ref:
        alignment, unmatched = _alignment(hyp, ref[0])
        measures += [*alignment, *_against_reference(row)]
        # A free reference makes a right translation look worse, so the head sees how literal it is.
        measures += _alignment(ref[0], src)[0][:3]
    return measures, np.concatenate([hyp.mean(0), src.mean(0), *unmatched])


def chrf(row: Row) -> float:
    return float(_CHRF.sentence_score(row.hyp, [row.ref]).score)


def _tokens(encoding: Encoding) -> Floats:
    return encoding.tokens if len(encoding.tokens) else encoding.vector[None]


def _alignment(ours: Floats, theirs: Floats) -> tuple[list[float], list[Floats]]:
    """Statistics of each token's best match in the other text, and two pooled vectors.

    Each vector is the mean of one text's tokens, weighted by how badly they are matched.
    """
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


def _subwords(src: Encoding, hyp: Encoding, row: Row) -> list[float]:
    """Length, repetition and word rarity, which shows as many subwords for few letters."""
    measures = [np.isin(hyp.ids, src.ids).sum() / (len(hyp.ids) + 1)]
    distinct_bigrams = []
    for encoding, text in ((src, row.src), (hyp, row.hyp)):
        ids, count = encoding.ids.tolist(), len(encoding.ids) + 1
        measures += [np.log(count), (len(set(ids)) + 1) / count, count / (size_of(text) + 3)]
        distinct_bigrams.append((len(set(pairwise(ids))) + 2) / count)
    return [*measures, distinct_bigrams[1] - distinct_bigrams[0]]


def _against_reference(row: Row) -> list[float]:
    return [
        chrf(row) / 100,
        fuzz.ratio(row.hyp.lower(), row.ref.lower()) / 100,
        np.log((len(row.hyp) + 5) / (len(row.ref) + 5)),
    ]
