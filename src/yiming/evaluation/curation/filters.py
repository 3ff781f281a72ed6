"""The tests that a pair must pass. Each yields the rows that fail it, with a reason to read.

A frame here has the columns `row`, `src` and `ref`. Each test first screens all rows in Polars,
so that only a few reach Python.
"""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from yiming.evaluation.culture import TabooLists
from yiming.evaluation.encoders.alignment import similarity
from yiming.evaluation.encoders.encoder import Encoder
from yiming.evaluation.hallucination import is_untranslated
from yiming.evaluation.text.detection import language_name, other_language
from yiming.evaluation.text.words import LETTERS_PER_CHARACTER
from yiming.progress import track

Pair = tuple[str, str]
Failures = Iterator[tuple[int, str]]

_MOST_EXCESS = 2.0
_LEAST_SIMILARITY = 0.45
_ROWS_PER_CHUNK = 5_000
_KNOWN_SHARE = 0.8
_AMOUNT = r"[1-9](?:[0-9]|[.,][0-9]|\s[0-9]{3}\b)*"
_TOKEN = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]|[\p{Latin}\p{M}]+|[\p{L}\p{M}]+"


def empty(frame: pl.DataFrame) -> Failures:
    for row in frame.filter(pl.col("src") == "")["row"]:
        yield row, "the source has no text"


def usual(frame: pl.DataFrame) -> pl.DataFrame:
    """What is usual for each `pair`, from every row's `length_ratio` and whether it is `faulty`."""
    ratios = pl.col("length_ratio").filter(~pl.col("faulty"))
    return (
        frame.group_by(pl.col("pair"))
        .agg(
            translated=pl.col("length_ratio").is_null().mean() <= 0.5,
            # Languages differ in length; a few rows cannot tell by how much.
            usual_ratio=ratios.median().clip(-0.3, 0.3) * (ratios.count() >= 50),
        )
        .with_columns(pl.col("pair").cast(pl.String))
    )


def untranslated(frame: pl.DataFrame) -> Failures:
    """Rows with no translation, unless most are still to be translated. See `usual`."""
    for row in frame.filter("translated", ref="")["row"]:
        yield row, "the translation has no text"


def wrong_language(frame: pl.DataFrame, pair: Pair) -> Failures:
    copies = frame.filter(pl.col("src").str.to_lowercase() == pl.col("ref").str.to_lowercase())
    for row, src, ref in copies.select("row", "src", "ref").iter_rows():
        if is_untranslated(src, ref, *pair):
            yield row, "the translation is a copy of the source"
    yield from _foreign(frame.select("row", text="src", other="ref"), pair[0], "source")
    yield from _foreign(frame.select("row", text="ref", other="src"), pair[1], "translation")


def _foreign(frame: pl.DataFrame, language: str, side: str) -> Failures:
    """The detector is slow, so it skips texts made of words that recur in texts it has passed."""
    seen: Counter[str] = Counter()
    known = pl.Series(dtype=pl.String)
    chunks = frame.filter(pl.col("text") != "").iter_slices(_ROWS_PER_CHUNK)
    for chunk in track(chunks, f"language of the {side}", len(frame), len):
        chunk = chunk.with_columns(tokens=pl.col("text").str.to_lowercase().str.extract_all(_TOKEN))
        share = pl.col("tokens").list.eval(pl.element().is_in(known.implode())).list.mean()
        for row, text, other, tokens in chunk.filter(share < _KNOWN_SHARE).iter_rows():
            if found := other_language(text, language, other):
                yield row, f"the {side} is in {language_name(found)}"
            else:
                seen.update(set(tokens))
        known = pl.Series([token for token, count in seen.items() if count > 2], dtype=pl.String)


def misaligned(frame: pl.DataFrame) -> Failures:
    """Pairs whose lengths are far apart, or whose numbers have nothing in common. See `usual`."""
    frame = frame.filter(pl.col("ref") != "")
    lengths = frame.select("row", excess=(pl.col("length_ratio") - pl.col("usual_ratio")).exp())
    far = ~pl.col("excess").is_between(1 / _MOST_EXCESS, _MOST_EXCESS)
    for row, excess in lengths.filter(far).iter_rows():
        yield row, f"the translation is far {'longer' if excess > 1 else 'shorter'} than the source"
    counts = [_numbers(side, _AMOUNT).list.len() for side in ("src", "ref")]
    numbers = frame.filter(counts[0] > 0, counts[1] > 0, counts[0] + counts[1] > 2)
    for pattern in (_AMOUNT, "[0-9]+"):  # The parts of a date or time may be joined another way.
        shared = _numbers("src", pattern).list.set_intersection(_numbers("ref", pattern))
        numbers = numbers.filter(shared.list.len() == 0)
    for row in numbers["row"]:
        yield row, "the source and the translation share none of their numbers"


def unrelated(frame: pl.DataFrame, encoder: Encoder) -> Failures:
    """Pairs whose meanings are far apart. A word or two say too little to tell."""
    frame = frame.filter(pl.col("ref") != "", _size("src") + _size("ref") >= 30)
    similarities = encoder.map(
        lambda _, sides: similarity(encoder, *sides), frame.select("src", "ref").rows()
    )
    for row, value in zip(frame["row"], similarities, strict=True):
        if value < _LEAST_SIMILARITY:
            yield row, f"the meanings differ (similarity {value:.2f})"


def toxic(frame: pl.DataFrame, pair: Pair, lists: TabooLists) -> Failures:
    for side, language in zip(("src", "ref"), pair, strict=True):
        for row, text in frame.select("row", side).iter_rows():
            if terms := lists.find(text, language):
                yield row, f"{side} has {', '.join(terms)}"


def length_ratio() -> pl.Expr:
    """The log of the translation's length over the source's; null where there is none."""
    return pl.when(pl.col("ref") != "").then(((_size("ref") + 20) / (_size("src") + 20)).log())


def _size(side: str) -> pl.Expr:
    text = pl.col(side)
    return text.str.len_chars() + pl.sum_horizontal(
        text.str.count_matches(rf"\p{{{script}}}") * (letters - 1)
        for script, letters in LETTERS_PER_CHARACTER.items()
    )


def _numbers(side: str, pattern: str) -> pl.Expr:
    """Each number's significant digits, so that 1.5 million agrees with 150万 and 1 500 000."""
    numbers = pl.col(side).str.extract_all(pattern)
    return numbers.list.eval(pl.element().str.replace_all(r"[^1-9]", "")).list.unique()
