"""Reading the table in a workbook."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from yiming.errors import InputError
from yiming.formats.cells import frame_of
from yiming.formats.excel.grid import CellGrid, read_grids
from yiming.formats.header import (
    SEARCHED_ROWS,
    column_names,
    find_header,
    heading_score,
    report_titles,
)
from yiming.formats.table import ReadOptions, Table
from yiming.formats.values import Uncomputed, text_of
from yiming.progress import log


class StoredSheet(NamedTuple):
    """Where a table lay in an .xlsx file. Rows and columns count from 0."""

    workbook: bytes
    name: str
    header_row: int
    columns: dict[str, int]
    """The place of each of the table's columns. No other has a value or a formula in the table."""
    values: dict[str, list[Any]]


def read_excel(path: Path, reading: ReadOptions) -> Table:
    """Read the sheet that `reading` names, or else the one whose header is most as expected."""
    data = path.read_bytes()
    grids = read_grids(data, path, reading.layer)
    tops = {name: _top_rows(grid) for name, grid in grids.items() if any(map(any, grid.values))}
    if not tops:
        raise InputError(f"{path} is empty; it needs a header and rows")
    headers = {name: find_header(top, reading.expect) for name, top in tops.items()}

    def merit(name: str) -> tuple[bool, int]:
        score = heading_score(tops[name][headers[name]], reading.expect)
        return grids[name].is_visible and score > 0, score

    name = max(tops, key=merit)
    if others := [other for other in tops if other != name]:
        log.warning("%s: reading sheet %s; --layer reads %s", path, name, " or ".join(others))
    grid, top = grids[name], headers[name]
    report_titles(str(path), tops[name][:top])
    kept = [n for n in range(top + 1, len(grid.values)) if _has_value(grid.values[n])]
    with_formulas = {column for row, column in grid.blank_formulas if row >= grid.rows[top]}
    every = zip(grid.values[top], *(grid.values[n] for n in kept), strict=True)
    columns = {
        place: cells
        for place, cells in zip(grid.columns, every, strict=True)
        if _has_value(cells) or place in with_formulas
    }
    headings = [_heading(cells[0]) for cells in columns.values()]
    names = column_names(headings, [place - min(columns) + 1 for place in columns])
    values = {name: _values(cells[1:]) for name, cells in zip(names, columns.values(), strict=True)}
    sheet = StoredSheet(data, name, grid.rows[top], dict(zip(names, columns, strict=True)), values)
    return Table(
        frame_of(values),
        str(path),
        lines=[grid.rows[n] + 1 for n in kept],
        original=sheet if path.suffix.lower() == ".xlsx" else None,
    )


def _top_rows(grid: CellGrid) -> list[list[str]]:
    """The first rows as text, up to a number of them that are not empty."""
    rows, filled = [], 0
    for row in grid.values:
        has_value = _has_value(row)
        rows.append(list(map(_heading, row)) if has_value else [])
        if (filled := filled + has_value) == SEARCHED_ROWS:
            break
    return rows


def _heading(cell: Any) -> str:
    return "" if isinstance(cell, Uncomputed) else text_of(_values([cell])[0])


def _has_value(cells: Sequence[Any]) -> bool:
    return cells.count("") < len(cells)


def _values(cells: Sequence[Any]) -> list[Any]:
    """A column's values. A sheet has one type of number, so whole columns are found by value."""
    if any(isinstance(cell, str) and cell for cell in cells) or all(map(_is_whole, cells)):
        cells = [int(c) if isinstance(c, float) and _is_whole(c) else c for c in cells]
    return [None if cell == "" else cell for cell in cells]


def _is_whole(cell: object) -> bool:
    return not isinstance(cell, float) or (cell.is_integer() and abs(cell) < 2**63)
