"""GeoPandas, pandas and Polars frames as tables, and a table's new columns back in such a frame.

pandas and GeoPandas are never imported here: a caller who has such a frame has them.
"""

import sys
from typing import Any, TypeVar

import polars as pl

from yiming.errors import InputError
from yiming.formats.cells import frame_of
from yiming.formats.header import column_names
from yiming.formats.table import Shapes, Table

Frame = TypeVar("Frame")
"""A `polars.DataFrame`, a `pandas.DataFrame` or a `geopandas.GeoDataFrame`."""

_SOURCE = "the frame"


def table_of_frame(frame: Any) -> Table:
    """A table of the frame's columns. A GeoDataFrame's active geometry gives its positions."""
    if isinstance(frame, pl.DataFrame):
        has_wkb = frame.schema.get("geometry") == pl.Binary
        shapes = Shapes(frame["geometry"].to_list(), None) if has_wkb else None
        return Table(frame.drop("geometry") if has_wkb else frame, _SOURCE, shapes=shapes)
    if "pandas" not in sys.modules or not isinstance(frame, sys.modules["pandas"].DataFrame):
        cure = "collect it first" if isinstance(frame, pl.LazyFrame) else "give one of those"
        raise InputError(
            f"a {type(frame).__name__} is not a pandas, GeoPandas or Polars DataFrame; {cure}"
        )
    active = getattr(frame, "active_geometry_name", None)
    columns, shapes = {}, None
    for name, (label, series) in zip(_names(frame), frame.items(), strict=True):
        if series.dtype.name != "geometry":
            columns[name] = _values(series)
        elif label == active or shapes is None:
            from yiming.formats.wkb import to_wkb

            crs = series.array.crs
            shapes = Shapes(to_wkb(series.to_numpy()), crs and crs.to_wkt())
    return Table(frame_of(columns, len(frame)), _SOURCE, shapes=shapes)


def with_changed_columns(frame: Frame, table: Table) -> Frame:
    """A copy of `frame` with the columns that were set in its table. Nothing else is converted."""
    changed = [table.frame[name] for name in table.changed]
    result: Any = frame
    if isinstance(frame, pl.DataFrame):
        result = frame.with_columns(changed)
    else:
        labels = dict(zip(_names(frame), result.columns, strict=True))
        result = result.copy()
        for series in changed:
            result[labels.get(series.name, series.name)] = series.to_list()
    copy: Frame = result
    return copy


def _names(frame: Any) -> list[str]:
    return column_names([str(label) for label in frame.columns])


def _values(series: Any) -> list[Any]:
    """A pandas column as Python values, with None for each of its kinds of missing value."""
    values = series.tolist()
    if series.dtype.kind == "f" and series.hasnans and (series.dropna() % 1 == 0).all():
        # pandas turns a column of whole numbers, such as ids, into floats when one is missing.
        values = series.fillna(0).map(int).tolist()
    elif series.dtype.kind == "O":  # Arrow's lists come to pandas as NumPy arrays.
        values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    return [None if gone else value for value, gone in zip(values, series.isna(), strict=True)]
