"""A table as a series of smaller ones, of which one at a time is in memory."""

from __future__ import annotations

import copy
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from yiming.errors import InputError
from yiming.formats.spill import Spill
from yiming.formats.table import Table, place_in_file

if TYPE_CHECKING:
    import polars as pl

MAX_ROWS = 30_000_000

_ColumnType = tuple[str, "pl.DataType", bool]
"""A column's name and type in one part, and whether it has any value there."""


class Parts:
    """At least one table. All have the same columns and types, as if they were cut from one."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._tables: Spill[Table] = Spill()
        self._lines = array("q")
        self._types: list[_ColumnType] = []
        self.rows = 0
        self.ends: list[int] = []
        """How many rows there are up to the end of each part."""
        for table in tables:
            table.first_row = self.rows
            self.rows += len(table)
            check_rows(self.rows, table.source)
            if self.ends:  # The first part's types are read only if they are needed.
                self._types += _types_in(table)
            self._tables.append(table)
            self._lines.extend(table.lines or ())
            self.ends.append(self.rows)
            self.source = table.source

    @cached_property
    def schema(self) -> dict[str, pl.DataType]:
        """Each column's type, which is Object if its values differ in type from part to part."""
        import polars as pl

        schema: dict[str, pl.DataType] = {}
        filled: dict[str, pl.DataType] = {}
        for name, dtype, has_values in (*_types_in(self._tables[0]), *self._types):
            schema.setdefault(name, dtype)
            if has_values:
                filled[name] = dtype if filled.get(name, dtype) == dtype else pl.Object()
        return schema | filled

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, index: int) -> Table:
        table = self._tables[index]
        if len(self) > 1 and list(table.frame.schema.items()) != list(self.schema.items()):
            table = copy.copy(table)
            table.frame = _conformed(table, self.schema)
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
        import polars as pl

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


def _types_in(table: Table) -> list[_ColumnType]:
    return [
        (series.name, series.dtype, series.null_count() < len(series)) for series in table.frame
    ]


def _conformed(table: Table, schema: dict[str, pl.DataType]) -> pl.DataFrame:
    """The table's frame with these columns and types."""
    import polars as pl

    def column(name: str, dtype: pl.DataType) -> pl.Series:
        if name not in table.columns:
            return pl.Series(name, [None] * len(table), dtype)
        series = table.frame[name]
        return series if series.dtype == dtype else pl.Series(name, series.to_list(), dtype)

    return pl.DataFrame([column(*each) for each in schema.items()])
