"""JSON Lines, and JSON arrays of objects."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from yiming.errors import InputError
from yiming.formats.losses import report_loss
from yiming.formats.table import ReadOptions, Table
from yiming.formats.values import parse_float, text_of, to_json

if TYPE_CHECKING:
    import polars as pl

Record = dict[str, Any]
Keys = tuple[str, ...]

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decoder = json.JSONDecoder(parse_float=parse_float)
decode_exactly = _decoder.raw_decode


class Records(NamedTuple):
    """The keys of each object that was read: one that is absent differs from one that is null."""

    keys: list[Keys]


class Collection(NamedTuple):
    """A GeoJSON document as it was read."""

    members: Record
    features: list[dict[str, str]]
    """The JSON text of each member of each feature."""
    is_sequence: bool = False
    """Whether the file had one feature a line, and no collection round them."""


def parse_json(text: str, source: str, first_line: int) -> Any:
    try:
        value = _decoder.decode(text)
        refuse_surrogates(text)
    except (ValueError, RecursionError) as error:
        raise json_fault(error, source, first_line) from None
    return value


def refuse_surrogates(text: str) -> None:
    """JSON can spell half of a character, which no file of ours could hold."""
    if _SURROGATE.search(text):
        to_json(_decoder.decode(text)).encode()


def json_fault(error: Exception, source: str, first_line: int) -> InputError:
    """The error for a text that starts in `first_line` and could not be parsed."""
    if not isinstance(error, json.JSONDecodeError):
        reason = "a value is nested too deeply" if isinstance(error, RecursionError) else error
        return InputError(f"{source}, line {first_line}: {reason}; mend that value")
    return InputError(
        f"{source}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg} at column "
        f"{error.colno}); mend it, or export the file again if it is truncated"
    )


def read_jsonl(lines: Iterable[str], source: str, reading: ReadOptions) -> Iterator[Table]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    for part in reading.grouped(filled, lambda numbered: (1, len(numbered[1]))):
        records = (parse_json(line.rstrip("\r\n"), source, number) for number, line in part)
        yield table_of_records(records, source, [number for number, _ in part])


def table_of_records(
    records: Iterable[Any], source: str, lines: list[int] | None = None, before: int = 0
) -> Table:
    """Take the records apart one by one, so that a large file is never in memory twice."""
    from yiming.formats.cells import frame_of

    columns: defaultdict[str, list[Any]] = defaultdict(list)
    shared: dict[Keys, Keys] = {}
    keys = []
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            where = f"line {lines[row]}" if lines else f"item {before + row + 1}"
            raise InputError(f'{source}, {where}: not an object; write a row as {{"key": value}}')
        own = tuple(record)
        keys.append(shared.setdefault(own, own))
        for name, value in record.items():
            values = columns[name]
            if len(values) < row:
                values += [None] * (row - len(values))
            values.append(value)
    for values in columns.values():
        values += [None] * (len(keys) - len(values))
    return Table(frame_of(columns, len(keys)), source, lines=lines, original=Records(keys))


def json_records(table: Table, originals: Iterable[Record] | None = None) -> Iterator[Record]:
    """Each row as JSON has it: the object that was read, if any, with the changed columns."""
    if originals is None and isinstance(table.original, Records):
        read = zip(table.original.keys, table.frame.iter_rows(named=True), strict=False)
        originals = ({key: cells[key] for key in keys} for keys, cells in read)
    names = table.frame.columns if originals is None else table.changed
    columns = {name: _json_values(table.frame[name]) for name in names}
    for row, original in zip_longest(range(len(table)), originals or ()):
        yield (original or {}) | {name: values[row] for name, values in columns.items()}


def _json_values(series: pl.Series) -> list[Any]:
    """A column's values. JSON has no NaN, which becomes null, or infinity, which becomes text."""
    values: list[Any] = series.to_list()
    if series.dtype.is_float() or series.dtype.is_object():
        for row, value in enumerate(values):
            if isinstance(value, float) and not math.isfinite(value):
                report_loss(f"{series.name} has NaN or infinity, written as null or as text")
                values[row] = text_of(value) or None
    return values


def jsonl_texts(tables: Iterable[Table]) -> Iterator[str]:
    return (to_json(record) + "\n" for table in tables for record in json_records(table))


def json_texts(tables: Iterable[Table]) -> Iterator[str]:
    yield from array_texts(to_json(record) for table in tables for record in json_records(table))
    yield "\n"


def array_texts(items: Iterable[str]) -> Iterator[str]:
    """A JSON array of these JSON texts, one a line."""
    yield "[\n"
    for number, item in enumerate(items):
        yield (",\n" if number else "") + item
    yield "\n]"
