"""Setting cells in a copy of an .xlsx file.

Spreadsheet libraries rebuild a workbook and drop what they do not know, such as charts or the
results of formulas. Here one sheet's XML is edited, and every other part is copied as it is.
"""

import re
from itertools import count
from typing import Any

from lxml import etree

from yiming.errors import InputError
from yiming.formats.excel import xml
from yiming.formats.excel.reading import StoredSheet
from yiming.formats.kinds import SHEET_COLUMNS
from yiming.formats.table import Table
from yiming.formats.values import text_of

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_STRAY_GAP = 20
"""A column beyond so many empty ones is not part of the table, so new columns go before it."""


def edit_workbook(table: Table, sheet: StoredSheet, columns: dict[str, list[Any]]) -> bytes:
    """The workbook that `table` was read from, with these columns set.

    A cell that keeps its value is left as it is, and a formula is never replaced.
    """
    parts = xml.parts_of(sheet.workbook)
    part = xml.sheet_parts(parts)[sheet.name]
    root = xml.parse(parts[part])
    rows = dict(xml.rows_in(root))
    new = [name for name in columns if name not in sheet.columns]
    places = _places(sheet, new, root)
    headings = {places[name]: name for name in new}
    where = f"{table.source}, sheet {sheet.name}, cell"
    _set_cells(rows[sheet.header_row], sheet.header_row, headings, where)
    for index, line in enumerate(table.lines or ()):
        changes = {
            places[name]: cells[index]
            for name, cells in columns.items()
            if name not in sheet.values or cells[index] != sheet.values[name][index]
        }
        _set_cells(rows[line - 1], line - 1, changes, where)
    for dimension in root.iterfind("{*}dimension"):
        dimension.set("ref", f"A1:{xml.reference(max(rows), max(places.values()))}")
    if headings:
        _widen_filters(root, sheet.header_row, headings)
        for name in xml.table_parts(parts, part):
            parts[name] = _widened_table(parts[name], sheet.header_row, headings)
    parts[part] = xml.serialised(root)
    return xml.packed(parts)


def _places(sheet: StoredSheet, new: list[str], root: Any) -> dict[str, int]:
    """The place of each column: its own, or for a new one the next after the table's end."""
    # A merged range shows only its first cell, so it would hide a result.
    merged = filter(None, map(xml.Area.of, root.iterfind("{*}mergeCells/{*}mergeCell")))
    spans = {(area.left, area.right + 1) for area in merged if area.bottom >= sheet.header_row}
    used = sorted({*sheet.columns.values(), *(n for span in spans for n in range(*span))})
    gaps = zip(used, [*used[1:], SHEET_COLUMNS], strict=True)
    end = next((left for left, right in gaps if right - left > _STRAY_GAP + len(new)), used[-1])
    if end + len(new) >= SHEET_COLUMNS:
        raise InputError(f"sheet {sheet.name} has no room for more columns; write .csv instead")
    return sheet.columns | dict(zip(new, count(end + 1)))


def _widen(element: Any, header_row: int, headings: dict[int, str]) -> bool:
    """Extend an element's range over the new columns, if it ends just before them."""
    area = xml.Area.of(element)
    if not area or area.top != header_row or area.right + 1 != min(headings):
        return False
    element.set("ref", str(area._replace(right=max(headings))))
    return True


def _widen_filters(root: Any, header_row: int, headings: dict[int, str]) -> None:
    """Sorting by a filter moves only the cells in its range, which would part rows from results."""
    for element in root.iterfind("{*}autoFilter"):
        _widen(element, header_row, headings)


def _widened_table(definition: bytes, header_row: int, headings: dict[int, str]) -> bytes:
    """A formatted table with the new columns, unless they are not beside it or a query fills it."""
    root = xml.parse(definition)
    columns = root.find("{*}tableColumns")
    is_plain = root.get("tableType", "worksheet") == "worksheet" and columns is not None
    if not (is_plain and _widen(root, header_row, headings)):
        return definition
    _widen_filters(root, header_row, headings)
    ids = count(max((int(column.get("id", 0)) for column in columns), default=0) + 1)
    for name in headings.values():
        etree.SubElement(columns, columns.tag.removesuffix("s"), id=str(next(ids)), name=name)
    columns.set("count", str(len(columns)))
    return xml.serialised(root)


def _set_cells(row: Any, index: int, values: dict[int, Any], where: str) -> None:
    namespace = row.tag.removesuffix("row")
    cells = dict(xml.cells_in(row))
    for column, value in values.items():
        reference = xml.reference(index, column)
        if column not in cells:
            cells[column] = etree.SubElement(row, namespace + "c")
        elif cells[column].find(namespace + "f") is not None:
            raise InputError(
                f"{where} {reference} is a formula, which the result would replace; "
                "paste that column as values, rename it, or write .csv instead"
            )
        _fill(cells[column], namespace, reference, value)
    row.attrib.pop("spans", None)
    if list(cells) != sorted(cells):
        row[:] = [cells[column] for column in sorted(cells)]


def _fill(cell: Any, namespace: str, reference: str, value: Any) -> None:
    """Replace all of a cell but its style."""
    style = cell.get("s")
    cell.clear()
    cell.set("r", reference)
    if style:
        cell.set("s", style)
    if type(value) in (int, float):
        etree.SubElement(cell, namespace + "v").text = repr(value)
    elif value is not None:
        cell.set("t", "inlineStr")
        text = _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", text_of(value))
        node = etree.SubElement(etree.SubElement(cell, namespace + "is"), namespace + "t")
        node.text = text
        if text != text.strip():
            node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
