"""Spreadsheets. A workbook that was read is written back with only the changed cells altered."""

import io
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from yiming.errors import InputError
from yiming.formats.cells import frame_of
from yiming.formats.files import check_size, damaged
from yiming.formats.header import SEARCHED_ROWS, column_names, expected_cells, find_header
from yiming.formats.kinds import SHEET_ROWS
from yiming.formats.table import Reading, Table
from yiming.formats.values import text_of
from yiming.progress import log

MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
_DIGITS = 15
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


class Sheet(NamedTuple):
    """Where a table lay in an .xlsx file. Rows and columns count from 0."""

    workbook: bytes
    name: str
    header_row: int
    first_column: int


def read_excel(path: Path, reading: Reading) -> Table:
    """Read the sheet that `reading` names, or else the one whose header is most as expected."""
    data = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), str(path))
    sheets = _sheets(data, path, reading.layer)
    tops = {
        name: [list(map(text_of, row)) for row in rows[:SEARCHED_ROWS]]
        for name, rows in sheets.items()
    }
    headers = {name: find_header(top, reading.expect) for name, top in tops.items()}
    name = max(sheets, key=lambda n: expected_cells(tops[n][headers[n]], reading.expect))
    if others := [other for other in sheets if other != name]:
        log.warning("%s: reading sheet %s; --layer reads %s", path, name, " or ".join(others))
    rows, top = sheets[name], headers[name]
    kept = [n for n in range(top + 1, len(rows)) if any(cell != "" for cell in rows[n])]
    columns = list(zip(rows[top], *(rows[n] for n in kept), strict=True))
    first = next(n for n, column in enumerate(columns) if any(cell != "" for cell in column))
    names = column_names([text_of(_values([column[0]])[0]) for column in columns[first:]])
    values = [_values(column[1:]) for column in columns[first:]]
    return Table(
        frame_of(dict(zip(names, values, strict=True))),
        str(path),
        lines=[n + 1 for n in kept],
        original=Sheet(data, name, top, first) if path.suffix.lower() == ".xlsx" else None,
    )


def _sheets(data: bytes, path: Path, layer: str | None) -> dict[str, list[list[Any]]]:
    import python_calamine

    try:
        workbook = python_calamine.load_workbook(io.BytesIO(data))
        if layer and layer not in workbook.sheet_names:
            raise InputError(
                f"{path} has no sheet {layer!r}; give --layer {' or '.join(workbook.sheet_names)}"
            )
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in ([layer] if layer else workbook.sheet_names)
        }
    except python_calamine.CalamineError as error:
        raise damaged(path, "a workbook without a password", error) from None
    filled = {name: rows for name, rows in sheets.items() if any(map(any, rows))}
    if not filled:
        raise InputError(f"{path} is empty; it needs a header and rows")
    return filled


def _values(cells: Sequence[Any]) -> list[Any]:
    """A column's values. A sheet has one type of number, so whole columns are found by value."""
    if any(isinstance(cell, str) and cell for cell in cells) or all(map(_is_whole, cells)):
        cells = [int(c) if isinstance(c, float) and _is_whole(c) else c for c in cells]
    return [None if cell == "" else cell for cell in cells]


def _is_whole(cell: object) -> bool:
    return not isinstance(cell, float) or (cell.is_integer() and abs(cell) < 2**63)


def write_excel(table: Table, file: Path) -> None:
    if table.shapes is not None:
        from yiming.formats.geometry import with_wkt

        table = with_wkt(table, MAX_CHARACTERS)
    if len(table) > SHEET_ROWS or table.frame.width > MAX_COLUMNS:
        raise InputError(
            f"a sheet holds {SHEET_ROWS:,} rows of {MAX_COLUMNS:,} columns; write .csv instead"
        )
    if isinstance(table.original, Sheet):
        from yiming.formats.excel_edit import edit_workbook

        columns = {name: _cells(table, name) for name in table.changed}
        edit_workbook(table, table.original, columns, file)
    else:
        _write_new(table, file)


def _cells(table: Table, column: str) -> list[Any]:
    cells = list(map(_cell, table.frame[column].to_list()))
    for row, cell in enumerate(cells):
        if isinstance(cell, str) and len(cell) > MAX_CHARACTERS:
            raise InputError(
                f"{table.where(row)}: {column} is longer than the {MAX_CHARACTERS:,} characters "
                "of a spreadsheet cell; write .csv or .gpkg instead"
            )
    return cells


def _cell(value: Any) -> Any:
    """The value itself if a sheet holds it exactly enough, otherwise its text, or None."""
    if isinstance(value, int):
        fits = abs(value) < 10**_DIGITS
    elif isinstance(value, float):
        fits = abs(value) < float("inf")
    else:
        dated = isinstance(value, time) or (isinstance(value, date) and value.year > 1900)
        fits = dated and getattr(value, "tzinfo", None) is None
    return value if fits else text_of(value) or None


def _write_new(table: Table, file: Path) -> None:
    import xlsxwriter

    names = table.frame.columns
    columns = [_cells(table, name) for name in names]
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        bold = workbook.add_format({"bold": True})
        dates = {kind: workbook.add_format({"num_format": f}) for kind, f in _DATE_FORMATS.items()}
        for x, (name, cells) in enumerate(zip(names, columns, strict=True)):
            widest = max(len(text_of(cell).encode()) for cell in [name, *cells[:100]])
            sheet.set_column(x, x, min(widest + 3, 40))
            sheet.write_string(0, x, name, bold)
            for y, cell in enumerate(cells, 1):
                if isinstance(cell, str) and cell.startswith("<r>"):  # Else taken for its own XML.
                    sheet.write_rich_string(y, x, cell[0], cell[1], cell[2:])
                elif isinstance(cell, str):  # Never a formula or a link, whatever it starts with.
                    sheet.write_string(y, x, cell)
                elif cell is not None:
                    sheet.write(y, x, cell, dates.get(type(cell)))
        sheet.freeze_panes(1, 0)
        if names:
            sheet.autofilter(0, 0, len(table), len(names) - 1)
    file.write_bytes(output.getvalue())
