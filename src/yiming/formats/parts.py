"""A table as a series of smaller ones, of which one at a time is in memory."""

import copy
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from yiming.errors import InputError
from yiming.formats.spill import Spill
from yiming.formats.table import Table, place_in_file

MAX_ROWS = 30_000_000


class Parts:
    """At least one table. All have the same columns and types, as if they were cut from one."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._tables: Spill[Table] = Spill()
        self.rows = 0
        self._lines = array("q")
        ends = []
        types: dict[str, set[pl.DataType]] = defaultdict(set)
        self.schema: dict[str, pl.DataType] = {}
        for table in tables:
            table.first_row = self.rows
            self.rows += len(table)
            check_rows(self.rows, table.source)
            self._tables.append(table)
            self._lines.extend(table.lines or ())
            ends.append(self.rows)
            self.source = table.source
            for series in table.frame:
                self.schema.setdefault(series.name, series.dtype)
                if series.null_count() < len(series):
                    types[series.name].add(series.dtype)
        self.ends = np.array(ends)
        """How many rows there are up to the end of each part."""
        self.schema |= {
            name: seen.pop() if len(seen) == 1 else pl.Object() for name, seen in types.items()
        }

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, index: int) -> Table:
        table = self._tables[index]
        if list(table.frame.schema.items()) != list(self.schema.items()):
            table = copy.copy(table)
            table.frame = pl.DataFrame([_as(table, *column) for column in self.schema.items()])
        return table

    def __iter__(self) -> Iterator[Table]:
        return map(self.__getitem__, range(len(self)))

    def where(self, row: int) -> str:
        """`Table.where` for a row of the whole."""
        return place_in_file(self.source, self._lines or None, row)

    def joined(self) -> Table:
        """All the rows in one table, for a format that is written in one go."""
        if len(self) == 1:
            return self[0]
        tables = list(self)
        first = tables[0]
        each = [table.shapes for table in tables if table.shapes]
        shapes = first.shapes and first.shapes._replace(wkb=[b for own in each for b in own.wkb])
        if shapes and shapes.row_crs is not None:
            shapes = shapes._replace(row_crs=[crs for own in each for crs in own.systems()])
        frame = pl.concat(table.frame for table in tables)
        lines = self._lines or None
        return Table(frame, first.source, lines=lines, shapes=shapes, credit=first.credit)


def check_rows(rows: int, source: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{source} has more than {MAX_ROWS:,} rows; split it, such as by country")


def _as(table: Table, name: str, dtype: pl.DataType) -> pl.Series:
    if name not in table.frame.columns:
        return pl.Series(name, [None] * len(table), dtype)
    series = table.frame[name]
    return series if series.dtype == dtype else pl.Series(name, series.to_list(), dtype)
