"""A file's rows in memory, whatever its format."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from yiming.errors import InputError
from yiming.formats.files import MAX_BYTES, MAX_BYTES_IN_PARTS
from yiming.formats.values import column_key, number_of, result_names, text_of
from yiming.progress import log

if TYPE_CHECKING:
    import polars as pl

WGS84 = "EPSG:4326"
_THOUSANDS_OR_DECIMALS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")
_PART_SIZE = 32 * 1024**2

Item = TypeVar("Item")


class Shapes(NamedTuple):
    """The geometry of each row, as the file has it."""

    wkb: Sequence[bytes | None]
    """None where a row has no geometry, and empty where it has one that cannot be read."""
    crs: str | None
    """The coordinate reference system of all rows; None if it is unknown or if they differ."""
    row_crs: Sequence[str | None] | None = None
    """The system of each row, if they differ, as the layers of one file may."""

    @classmethod
    def in_systems(cls, wkb: Sequence[bytes | None], systems: Sequence[str | None]) -> Shapes:
        """Shapes with a system for each row. Only the rows that have a geometry count."""
        distinct = {crs for crs, blob in zip(systems, wkb, strict=True) if blob}
        return (
            cls(wkb, None, systems) if len(distinct) > 1 else cls(wkb, next(iter(distinct), None))
        )

    def systems(self) -> Sequence[str | None]:
        return [self.crs] * len(self.wkb) if self.row_crs is None else self.row_crs

    def take(self, rows: Sequence[int]) -> Shapes:
        systems = self.row_crs and [self.row_crs[row] for row in rows]
        return Shapes([self.wkb[row] for row in rows], self.crs, systems)


class Headings(NamedTuple):
    """The names that a table's columns usually have, by which its header is found."""

    certain: frozenset[str] = frozenset()
    """Names that are hardly ever data, such as "name"."""
    possible: frozenset[str] = frozenset()
    """Names that a row of data may hold too, as English is a town."""
    given: frozenset[str] = frozenset()
    """Names that the user gave."""


class ReadOptions(NamedTuple):
    """How a file is to be read."""

    encoding: str | None = None
    layer: str | None = None
    expect: Headings = Headings()
    part_rows: int | None = None
    """How many rows make a part, if the table need not come in one."""

    @property
    def most_bytes(self) -> int:
        return MAX_BYTES_IN_PARTS if self.part_rows else MAX_BYTES

    @property
    def rows_at_once(self) -> int:
        """For a reader that takes rows in batches, several of which make a part."""
        return -(-self.part_rows // 20) if self.part_rows else 20_000

    def grouped(
        self, items: Iterable[Item], measure: Callable[[Item], tuple[int, int]]
    ) -> Iterator[list[Item]]:
        """The items in groups, one for each part. `measure` gives an item's rows and bytes."""
        group: list[Item] = []
        rows = size = 0
        for item in items:
            if self.part_rows and (rows >= self.part_rows or size >= _PART_SIZE):
                yield group
                group, rows, size = [], 0, 0
            group.append(item)
            more_rows, more_bytes = measure(item)
            rows, size = rows + more_rows, size + more_bytes
        yield group


class Table:
    """Rows in `frame`, with their geometry and where they came from.

    Cells of text formats are text. A column whose values share no type, as JSON allows, has the
    type Object; `texts`, `numbers` and `records` read every column alike.

    A table may be made from a list for each column. It then loads Polars only when `frame` is
    asked for, since that takes longer than translating a short list of names.
    """

    def __init__(
        self,
        frame: pl.DataFrame | dict[str, list[Any]],
        source: str = "the table",
        *,
        lines: Sequence[int] | None = None,
        shapes: Shapes | None = None,
        original: object = None,
        credit: str = "",
    ) -> None:
        self._cells = frame
        self.source = source
        self.lines = lines
        self.shapes = shapes
        self.credit = credit
        """The attribution that a map of this data must show, if the format implies one."""
        self.original = original
        """What the reader kept of the file, so that its writer need set only `changed` columns."""
        self.changed: tuple[str, ...] = ()
        self.first_row = 0
        """How many rows of the file lie before this part of it."""

    @property
    def frame(self) -> pl.DataFrame:
        if isinstance(self._cells, dict):
            from yiming.formats.cells import frame_of

            self._cells = frame_of(self._cells)
        return self._cells

    @frame.setter
    def frame(self, frame: pl.DataFrame) -> None:
        self._cells = frame

    @property
    def has_frame(self) -> bool:
        """Whether the cells are in Polars already."""
        return not isinstance(self._cells, dict)

    @property
    def columns(self) -> list[str]:
        return list(self._cells) if isinstance(self._cells, dict) else self._cells.columns

    def __getstate__(self) -> dict[str, Any]:
        """Polars pickles no column of the type Object."""
        columns = {s.name: s.to_list() if s.dtype.is_object() else s for s in self.frame}
        return vars(self) | {"_cells": (columns, len(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        import polars as pl

        columns, height = state["_cells"]
        series = [pl.Series(n, c, pl.Object) if type(c) is list else c for n, c in columns.items()]
        vars(self).update(state, _cells=pl.DataFrame(series or None, height=height))

    def __copy__(self) -> Table:
        table = Table(self._cells)
        vars(table).update(vars(self))
        return table

    @classmethod
    def from_columns(cls, columns: Mapping[str, Sequence[Any]]) -> Table:
        from yiming.formats.cells import frame_of

        return cls(frame_of(columns))

    @classmethod
    def from_records(cls, records: Sequence[Mapping[str, Any]]) -> Table:
        from yiming.formats.cells import columns_of

        return cls.from_columns(columns_of(records))

    def __len__(self) -> int:
        cells = self._cells
        return len(next(iter(cells.values()), ())) if isinstance(cells, dict) else cells.height

    def matching(self, usual_names: Iterable[str]) -> list[str]:
        """Every column with one of these names, in their order, ignoring case and punctuation."""
        keys = {column: column_key(column) for column in self.columns}
        found: list[str] = []
        for name in usual_names:
            key = column_key(name)
            found += sorted((c for c in keys if keys[c] == key), key=lambda c: c != name)
        return list(dict.fromkeys(found))

    def column(
        self,
        usual_names: Iterable[str],
        given: str | None = None,
        *,
        required: bool = False,
        option: str = "",
    ) -> str | None:
        """The column that the user named with `option`, or else the first with a usual name."""
        wanted = [given] if given else list(usual_names)
        if found := self.matching(wanted):
            return found[0]
        if not given and not required:
            return None
        present = ", ".join(map(repr, self.columns[:20])) or "none"
        cure = f"choose one with {option}" if option else "add or rename one"
        raise InputError(
            f"{self.source} has no column {wanted[0]!r}; its columns are {present}; {cure}"
        )

    def texts(self, column: str) -> list[str]:
        """A column's cells as text; a null is empty."""
        if isinstance(self._cells, dict):
            return list(map(text_of, self._cells[column]))
        series = self.frame[column]
        if series.dtype.to_python() is str and not series.dtype.is_object():
            return series.cast(str).fill_null("").to_list()
        return [text_of(value) for value in series.to_list()]

    def has_match(self, column: str, pattern: str) -> bool:
        """Whether a column of text has a cell that matches. Both `re` and Polars read `pattern`."""
        if isinstance(self._cells, dict):
            return any(map(re.compile(pattern).search, self.texts(column)))
        series = self.frame[column]
        is_text = series.dtype.to_python() is str and not series.dtype.is_object()
        return is_text and series.cast(str).str.contains(pattern).any()

    def numbers(self, column: str) -> list[float | None]:
        """A column's cells as numbers; an empty cell is None, and any other text is refused."""
        texts = self.texts(column)
        numbers = [number_of(text) for text in texts]
        for row, (text, number) in enumerate(zip(texts, numbers, strict=True)):
            if _THOUSANDS_OR_DECIMALS.fullmatch(text):
                raise InputError(
                    f"{self.where(row)}: {column} is {text!r}, which reads two ways; "
                    "write a decimal point, or no comma"
                )
            if number is None and text.strip():
                raise InputError(
                    f"{self.where(row)}: {column} is {text[:40]!r}; write a number or nothing"
                )
        return numbers

    def records(self) -> list[dict[str, Any]]:
        """Each row as a dictionary of Python values."""
        return self.frame.to_dicts() if self.frame.width else [{} for _ in range(len(self))]

    def with_columns(self, columns: Mapping[str, Sequence[Any] | pl.Series]) -> Table:
        """A table with these columns replaced, or added at the end."""
        table = copy.copy(self)
        lists = {n: c for n, c in columns.items() if type(c) is list and len(c) == len(self)}
        if isinstance(self._cells, dict) and len(lists) == len(columns):
            table._cells = self._cells | lists
        else:
            from yiming.formats.cells import series_of

            table.frame = self.frame.with_columns(series_of(*each) for each in columns.items())
        table.changed = tuple(dict.fromkeys([*self.changed, *columns]))
        return table

    def with_results(self, columns: Mapping[str, Sequence[Any] | pl.Series]) -> Table:
        """`with_columns` for a command's results, which never replace a column of the user's.

        A table with two or more of these columns, and at least half, has been through the command,
        and they are replaced. Otherwise, a result whose name is taken is numbered, as in risk_2.
        """
        names = result_names(list(columns), self.columns)
        for wanted, name in zip(columns, names, strict=True):
            if name.casefold() != wanted.casefold() and not self.first_row:
                log.warning(
                    "%s has its own column %s, so the result is %s", self.source, wanted, name
                )
        return self.with_columns(dict(zip(names, columns.values(), strict=True)))

    def take(self, rows: Sequence[int]) -> Table:
        """A table of these rows, in this order."""
        lines, shapes = self.lines, self.shapes
        return Table(
            self.frame[list(rows)] if len(rows) else self.frame.clear(),
            self.source,
            lines=lines and [lines[row] for row in rows],
            shapes=shapes and shapes.take(rows),
            credit=self.credit,
        )

    def where(self, row: int) -> str:
        """A row's place in its file, for a message."""
        return place_in_file(self.source, self.lines, row, self.first_row)


LayerStyle = Callable[[Iterable[Table], int], str]
"""Makes the QGIS style of a layer, as QML, from its rows and the dimension of its geometry."""


def place_in_file(source: str, lines: Sequence[int] | None, row: int, first_row: int = 0) -> str:
    return (
        f"{source}, row {first_row + row + 1}" if lines is None else f"{source}, line {lines[row]}"
    )
