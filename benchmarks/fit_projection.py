"""Fit the projection in which LaBSE's tokens are compared as words: data/projection.npz.

Two tokens with one context are alike in LaBSE even if they are different words. The projection
keeps the directions in which aligned tokens of good translations agree, and gives each direction
the same variance. It is fitted only on data that may ship. Run this before the other fits.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import scipy.linalg
from babel import Locale
from fit_checks import DATA_FOLDER, short_pairs
from planted_faults import read_set

from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.text.segments import clean_segment
from yiming.languages import LANGUAGES

DIMENSIONS = 256
SHRINKAGE = 0.1


def good_translations(data):
    generator = random.Random(0)
    comments = [r for r in read_set(data, "critical-errors") if r["split"] == "train"]
    rated = [r for r in read_set(data, "mlqe-ratings") if r["split"] == "train" and r["z"] > 0.4]
    records = generator.sample([r for r in comments if not r["label"]], 2_500)
    records += generator.sample(
        [r for r in rated if r["src_lang"] in ("ru", "ne", "si", "ro")], 900
    )
    english = Locale("en").territories
    countries = [
        (english[code], Locale(language).territories[code])
        for language in LANGUAGES
        if language != "en"
        for code in generator.sample(sorted(english), 100)
        if code in Locale(language).territories
    ]
    sentences = [(clean_segment(r["src"]), clean_segment(r["hyp"])) for r in records]
    return sentences + short_pairs() + countries


def aligned_tokens(texts, encodings):
    """The vectors of the tokens, other than punctuation, that are each other's best match."""
    ours, theirs = (
        encoding.tokens[[any(map(str.isalnum, text[a:b])) for a, b in encoding.spans]]
        for text, encoding in zip(texts, encodings, strict=True)
    )
    if not len(ours) or not len(theirs):
        return ours[:0], theirs[:0]
    cosines = ours @ theirs.T
    partners = cosines.argmax(1)
    is_mutual = cosines.argmax(0)[partners] == np.arange(len(ours))
    return ours[is_mutual], theirs[partners[is_mutual]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    pairs = good_translations(parser.parse_args().data)
    found = load_encoder().map(lambda index, sides: aligned_tokens(pairs[index], sides), pairs)
    ours, theirs = map(np.concatenate, zip(*found, strict=True))
    mean = (ours.mean(0) + theirs.mean(0)) / 2
    total = sum((side - mean).T @ (side - mean) for side in (ours, theirs)) / (2 * len(ours))
    within = (ours - theirs).T @ (ours - theirs) / (2 * len(ours))
    within += SHRINKAGE * total.diagonal().mean() * np.eye(len(total))
    variances, directions = scipy.linalg.eigh(total, within)
    matrix = (directions / np.sqrt(variances.clip(1e-3)))[:, -DIMENSIONS:]
    matrix = np.round(matrix * 127 / np.abs(matrix).max()).astype(np.int8)
    np.savez_compressed(DATA_FOLDER / "projection.npz", mean=mean, matrix=matrix)


if __name__ == "__main__":
    main()
