"""The .dbf file that holds a shapefile's attributes.

GDAL writes real numbers with 15 decimals and does not notice a full disk. Here a field that was
read is copied byte for byte, and a new one holds every digit.
"""

import struct
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from yiming.errors import InputError

NAME_BYTES = 10
VALUE_BYTES = 254
INTEGER_CHARACTERS = 18
"""Readers take a wider field for a real number."""
_TEXT_BYTES = 80
"""The least width of a text field, which leaves room for an editor's correction."""
_HEADER = struct.Struct("<4BIHH17xB2x")
_FIELD = struct.Struct("<11sc4xBB14x")
_END_OF_FIELDS, _END_OF_FILE, _DELETED, _SPACE = b"\r", b"\x1a", ord("*"), ord(" ")
_DBASE_3 = 3

Bytes = NDArray[np.uint8]


class DbfField(NamedTuple):
    name: bytes
    kind: bytes
    decimals: int
    cells: Bytes
    """A row for each record, as wide as the field."""


class DbfTable(NamedTuple):
    fields: list[DbfField]
    is_live: NDArray[np.bool_]
    """False for each record that is marked as deleted, which readers pass over."""
    code_page: int


def parse(data: bytes) -> DbfTable:
    """Raises ValueError if the data is shorter than its header says."""
    if len(data) < _HEADER.size:
        raise ValueError("it has no header")
    *_, rows, start, row_bytes, code_page = _HEADER.unpack_from(data)
    if len(data) < start + rows * row_bytes or not row_bytes:
        raise ValueError("a part is shorter than its header says")
    records = np.frombuffer(data, np.uint8, rows * row_bytes, start).reshape(rows, row_bytes)
    fields, offset = [], 1
    for at in range(_HEADER.size, start - _FIELD.size + 1, _FIELD.size):
        if data.startswith(_END_OF_FIELDS, at):
            break
        name, kind, width, decimals = _FIELD.unpack_from(data, at)
        cells = records[:, offset : offset + width]
        fields.append(DbfField(name.partition(b"\0")[0], kind, decimals, cells))
        offset += width
    return DbfTable(fields, records[:, 0] != _DELETED, code_page)


def field_of(series: pl.Series, is_live: NDArray[np.bool_], least_width: int = 0) -> DbfField:
    """A column of text, numbers, dates or truth values as a field, with blanks in deleted rows."""
    decimals = 0
    if series.dtype == pl.Boolean:
        kind, width = b"L", 1
        texts = series.cast(pl.String).str.head(1).str.to_uppercase().fill_null("?")
    elif series.dtype == pl.Date:
        kind, width, texts = b"D", 8, series.dt.strftime("%Y%m%d").fill_null("00000000")
    elif series.dtype.is_float():
        kind, width, decimals, texts = b"N", 24, 15, series.fill_nan(None).cast(pl.String)
    elif series.dtype.is_integer():
        kind, texts = b"N", series.cast(pl.String)
        width = 9 if series.dtype == pl.Int32 else INTEGER_CHARACTERS
    else:
        kind, width, texts = b"C", least_width or _TEXT_BYTES, series
    encoded = texts.fill_null("").cast(pl.Binary).to_list()
    width = max(width, max(map(len, encoded), default=0))
    pad = bytes.rjust if kind == b"N" else bytes.ljust
    cells = np.full((len(is_live), width), _SPACE, np.uint8)
    joined = b"".join([pad(cell, width) for cell in encoded])
    cells[is_live] = np.frombuffer(joined, np.uint8).reshape(len(encoded), width)
    return DbfField(series.name.encode(), kind, decimals, cells)


def serialised(fields: Sequence[DbfField], is_live: NDArray[np.bool_]) -> bytes:
    start = _HEADER.size + len(fields) * _FIELD.size + len(_END_OF_FIELDS)
    row_bytes = 1 + sum(field.cells.shape[1] for field in fields)
    if max(start, row_bytes) >= 2**16:
        raise InputError("the table has too many columns for a shapefile; write .gpkg instead")
    today = date.today()
    header = _HEADER.pack(
        _DBASE_3, today.year - 1900, today.month, today.day, len(is_live), start, row_bytes, 0
    )
    descriptions = [_FIELD.pack(f.name, f.kind, f.cells.shape[1], f.decimals) for f in fields]
    marks = np.where(is_live, _SPACE, _DELETED).astype(np.uint8)[:, None]
    records = np.hstack([marks, *(field.cells for field in fields)])
    return b"".join([header, *descriptions, _END_OF_FIELDS, records.tobytes(), _END_OF_FILE])
