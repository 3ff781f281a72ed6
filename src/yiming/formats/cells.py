"""Python values to typed columns, and typed columns to what a simpler format can hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from itertools import chain
from typing import Any

import polars as pl

from yiming.formats.losses import report_loss
from yiming.formats.values import LongNumber, significant_digits, text_of

EXACT_IN_A_FLOAT = 2**53
_FLOAT_DIGITS = 17
_SCALARS = (str, int, float, bool, date, datetime, time, bytes)


def _kinds(values: Iterable[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def _is_uniform(values: Sequence[Any]) -> bool:
    """Whether the values are scalars of one type, which a column holds without changing any."""
    kinds = _kinds(values)
    if kinds == {int}:
        return all(value is None or -(2**63) <= value < 2**63 for value in values)
    return len(kinds) <= 1 and all(issubclass(kind, _SCALARS) for kind in kinds)


def series_of(name: str, values: Sequence[Any] | pl.Series) -> pl.Series:
    """A column that gives back exactly these values."""
    if not isinstance(values, list | tuple):
        return pl.Series(name, values)
    kinds = _kinds(values)
    if kinds <= {str}:
        return pl.Series(name, values, pl.String)
    if kinds <= {list, tuple}:
        items = list(chain.from_iterable(filter(None, values)))
        if _is_uniform(items):
            lists = [value if value is None else list(value) for value in values]
            return pl.Series(name, lists, pl.List(series_of(name, items).dtype))
    elif _is_uniform(values):
        return pl.Series(name, values)
    return pl.Series(name, values, pl.Object)


def frame_of(columns: Mapping[str, Sequence[Any]], height: int | None = None) -> pl.DataFrame:
    """Typed columns. `height` matters only where there are rows but no columns."""
    series = {name: series_of(name, values) for name, values in columns.items()}
    return pl.DataFrame(series) if series else pl.DataFrame(height=height or 0)


def columns_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """The values under every key that any record has."""
    names = dict.fromkeys(chain.from_iterable(records))
    return {name: [record.get(name) for record in records] for name in names}


def as_text(series: pl.Series) -> pl.Series:
    """A column as text, nulls kept."""
    if series.dtype == pl.String or series.dtype.is_numeric():
        return series.cast(pl.String)
    texts = [None if value is None else text_of(value) for value in series.to_list()]
    return pl.Series(series.name, texts, pl.String)


def as_typed(series: pl.Series) -> pl.Series:
    """A column with one type: mixed numbers become floats if that is exact, other mixtures text."""
    if series.dtype != pl.Object:
        return series
    numbers = list(map(as_float, series.to_list()))
    if _kinds(numbers) <= {float}:
        return pl.Series(series.name, numbers, pl.Float64)
    if not _kinds(series.to_list()) <= {str, list, tuple, dict}:
        report_mixed(series.name)
    return as_text(series)


def report_mixed(column: str) -> None:
    report_loss(f"{column} has values that no one type holds exactly, so all are written as text")


def as_float(value: Any) -> Any:
    """A number as a float if a float holds it, and any other value as it is."""
    if type(value) is int and abs(value) <= EXACT_IN_A_FLOAT:
        return float(value)
    if isinstance(value, LongNumber) and len(significant_digits(value.text)) <= _FLOAT_DIGITS:
        # Many programs print a float with all 17 digits, where fewer would identify it.
        return number if 0 < abs(number := float(value.text)) < float("inf") else value
    return value


def head_of(text: str, size: int) -> str:
    """The start of a text, in at most `size` bytes of UTF-8."""
    return text.encode()[:size].decode(errors="ignore")


def pieces_of(series: pl.Series, size: int) -> Iterator[pl.Series]:
    """A column, cut into as many as its longest text needs at `size` bytes a cell."""
    while series.dtype == pl.String and (series.str.len_bytes() > size).any():
        texts = series.fill_null("").to_list()
        heads = [_cut(text, size) for text in texts]
        yield pl.Series(series.name, heads)
        series = pl.Series(series.name, [t[len(h) :] for t, h in zip(texts, heads, strict=True)])
    yield series


def _cut(text: str, size: int) -> str:
    """Readers may drop the spaces round a cell, so no cut is made beside a space."""
    end = longest = len(head_of(text, size))
    while 0 < end < len(text) and " " in text[end - 1 : end + 1]:
        end -= 1
    return text[: end or longest]
