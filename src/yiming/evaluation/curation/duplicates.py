"""Rows that repeat others. For near-duplicates MinHash proposes, and edit similarity decides.

Rows come in parts, in their order, with `row`, `src`, `ref` and their `fingerprints`.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
import regex
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Levenshtein

from yiming.evaluation.curation.masking import CUES
from yiming.formats.spill import Buckets, Spill

SIMILARITY = 92

_SHINGLE = 4
_BANDS, _HASHES_PER_BAND = 12, 3
_ROWS_PER_CHUNK = 2_000
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Thai}]|[^\s\p{P}\p{Han}\p{Hiragana}\p{Thai}]+")
_SHORTEST_MISSPELT = 7
"""Shorter words one letter apart are often two words: black and blank, cable and table."""
_PLAIN = pl.col("src", "ref").str.to_lowercase().str.replace_all(r"[\s\p{P}]+", "")


def fingerprints(frame: pl.DataFrame) -> pl.DataFrame:
    """Hashes that equal rows share all of, and nearly equal ones some of.

    Rows count as equal only within one `pair` of languages and one `variant`.
    """
    numbers = pl.col("src").str.extract_all(r"\d+(?:[.,]\d+)*").list.join(" ")
    group = frame.select(pl.struct("pair", "variant", numbers).hash()).to_series().to_numpy()
    chunks = frame.select(_PLAIN).iter_slices(_ROWS_PER_CHUNK)
    bands = np.hstack([_bands(chunk["src"].to_list()) for chunk in chunks]) ^ group
    whole = pl.struct("pair", "variant", "src", "ref")
    return frame.select(
        **{f"hash_{seed}": whole.hash(seed) for seed in range(2)},
        **{f"band_{number}": pl.Series(band) for number, band in enumerate(bands)},
    )


def exact_duplicates(parts: Iterable[pl.DataFrame]) -> Iterator[tuple[int, int]]:
    """Each `row` that repeats an earlier one, with the first of those."""
    hashes = pl.concat(frame.select("row", "hash_0", "hash_1") for frame in parts)
    firsts = hashes.select("row", first=pl.col("row").min().over("hash_0", "hash_1"))
    return firsts.filter(pl.col("row") != pl.col("first")).iter_rows()


def near_duplicates(parts: Iterable[pl.DataFrame], ends: list[int]) -> Iterator[tuple[int, int]]:
    """Each `row` that nearly repeats an earlier one, with that one. Part n ends before `ends[n]`.

    `src` and `ref` must both be nearly the same, case, spaces and punctuation aside, and the
    sources may differ only by articles and slips of one letter. Any other word may be the point of
    a row: "not", a size or a colour.
    """
    bands, texts = Buckets(_BANDS), Spill[pl.DataFrame]()
    for frame in parts:
        texts.append(frame.select("row", _PLAIN, words=pl.col("src").str.to_lowercase()))
        for number in range(_BANDS):
            bands.deal(frame.select("row", key=f"band_{number}"), np.full(len(frame), number))
    by_earlier, by_later = Buckets(len(ends)), Buckets(len(ends))
    for pairs in map(_candidates, bands):
        by_earlier.deal(pairs, np.searchsorted(ends, pairs["earlier"], "right"))
    for pairs, own in zip(by_earlier, texts, strict=True):
        pairs = pairs.unique().join(own, left_on="earlier", right_on="row")
        by_later.deal(pairs, np.searchsorted(ends, pairs["row"], "right"))
    repeats = np.zeros(ends[-1], dtype=bool)
    for pairs, own in zip(by_later, texts, strict=True):
        pairs = pairs.join(own, on="row", suffix="_later").sort("row", "earlier")
        for chunk in pairs.iter_slices(50 * _ROWS_PER_CHUNK):
            for row, earlier in _alike(chunk).select("row", "earlier").iter_rows():
                if not repeats[row] and not repeats[earlier]:
                    repeats[row] = True
                    yield row, earlier


def _candidates(band: pl.DataFrame) -> pl.DataFrame:
    """Each row paired with the first and with the previous row of its key."""
    shared = band.filter(pl.col("key").is_duplicated()).sort("key", "row")
    row, opens = pl.col("row"), pl.col("key").ne_missing(pl.col("key").shift())
    others = (pl.when(opens).then(row).forward_fill(), row.shift())
    return pl.concat(
        shared.with_columns(earlier=other).filter(~opens).drop("key") for other in others
    ).unique()


def _alike(pairs: pl.DataFrame) -> pl.DataFrame:
    for side in ("src", "ref"):
        texts = pairs[side].to_list(), pairs[f"{side}_later"].to_list()
        pairs = pairs.filter(process.cpdist(*texts, scorer=fuzz.ratio, score_cutoff=SIMILARITY) > 0)
    sources = pairs.select("src", "src_later", "words", "words_later").iter_rows()
    same = [a == b or _differ_by_slips(words, later) for a, b, words, later in sources]
    return pairs.filter(pl.Series(same, dtype=pl.Boolean))


def _differ_by_slips(text: str, other: str) -> bool:
    ours, theirs = (
        [word for word in _WORD.findall(side) if word not in CUES["articles"]]
        for side in (text, other)
    )
    for edit in Levenshtein.opcodes(ours, theirs):
        old = "".join(ours[edit.src_start : edit.src_end])
        new = "".join(theirs[edit.dest_start : edit.dest_end])
        is_slip = min(len(old), len(new)) >= _SHORTEST_MISSPELT and old[0] == new[0]
        if old != new and not (is_slip and OSA.distance(old, new) == 1):
            return False
    return True


def _bands(texts: list[str]) -> NDArray[np.uint64]:
    """One key for each band and text, made of the least hashes of the text's character shingles."""
    joined = "".join(text + " " * _SHINGLE for text in texts)
    letters = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    starts = np.cumsum([0] + [len(text) + _SHINGLE for text in texts[:-1]])
    shingles = np.zeros(len(letters), np.uint32)
    for offset in range(_SHINGLE):
        shingles = (shingles ^ np.roll(letters, -offset)) * np.uint32(0x9E3779B1)
        shingles ^= shingles >> 15
    padding = letters == ord(" ")
    padding[starts] = False
    starts = np.cumsum(~padding)[starts] - 1
    shingles = shingles[~padding]
    factors = np.random.default_rng(0).integers(2**32, size=(_BANDS, _HASHES_PER_BAND)) | 1
    keys = np.zeros((_BANDS, len(texts)), np.uint64)
    for key, band in zip(keys, factors.astype(np.uint32), strict=True):
        for factor in band:
            key *= np.uint64(0x9E3779B97F4A7C15)
            key += np.minimum.reduceat(shingles * factor, starts)
    return keys
