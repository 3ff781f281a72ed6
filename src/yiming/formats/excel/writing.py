"""Writing a table as a new workbook, or into the one that it was read from."""

import io
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.formats.cells import as_float
from yiming.formats.excel.editing import edit_workbook
from yiming.formats.excel.reading import StoredSheet
from yiming.formats.kinds import SHEET_COLUMNS, SHEET_ROWS
from yiming.formats.losses import report_loss
from yiming.formats.table import Table
from yiming.formats.values import LongNumber, text_of

MAX_CHARACTERS = 32_767
_DIGITS = 15
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


class _ExactFloat(float):
    """XlsxWriter formats a number with 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


def write_excel(table: Table, file: Path) -> None:
    if table.shapes is not None:
        from yiming.formats.geometry_columns import with_wkt

        table = with_wkt(table, MAX_CHARACTERS)
    if len(table) > SHEET_ROWS or table.frame.width > SHEET_COLUMNS:
        raise InputError(
            f"a sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} columns; write .csv instead"
        )
    if isinstance(table.original, StoredSheet):
        columns = {name: _cells(table, name) for name in table.changed}
        file.write_bytes(edit_workbook(table, table.original, columns))
    else:
        _write_new(table, file)


def _cells(table: Table, column: str) -> list[Any]:
    values = table.frame[column].to_list()
    cells = list(map(_cell, values))
    kinds = {type(value) for value, cell in zip(values, cells, strict=True) if type(cell) is str}
    if kinds - {str, list, tuple, dict}:
        report_loss(f"{column} has values that a sheet cannot hold exactly, written as text")
    for row, cell in enumerate(cells):
        if isinstance(cell, str) and len(cell) > MAX_CHARACTERS:
            raise InputError(
                f"{table.where(row)}: {column} is longer than the {MAX_CHARACTERS:,} characters "
                "of a spreadsheet cell; write .csv or .gpkg instead"
            )
    return cells


def _cell(value: Any) -> Any:
    """The value itself if a sheet holds it exactly enough, otherwise its text, or None."""
    if isinstance(value, LongNumber):
        value = as_float(value)
    if isinstance(value, int):
        fits = abs(value) < 10**_DIGITS
    elif isinstance(value, float):
        fits = abs(value) < float("inf")
    else:
        dated = isinstance(value, time) or (isinstance(value, date) and value.year > 1900)
        fits = (
            dated
            and not getattr(value, "tzinfo", None)
            and not getattr(value, "microsecond", 0) % 1000
        )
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
                elif isinstance(cell, float):
                    sheet.write_number(y, x, _ExactFloat(cell))
                elif cell is not None:
                    sheet.write(y, x, cell, dates.get(type(cell)))
        sheet.freeze_panes(1, 0)
        if names:
            sheet.autofilter(0, 0, len(table), len(names) - 1)
    file.write_bytes(output.getvalue())
