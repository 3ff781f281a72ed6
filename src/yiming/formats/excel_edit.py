"""Setting cells in a copy of an .xlsx file.

Spreadsheet libraries rebuild a workbook and drop what they do not know, such as charts or the
results of formulas. Here one sheet's XML is edited, and every other part is copied as it is.
"""

import io
import posixpath
import re
import string
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

from yiming.formats.excel import Sheet
from yiming.formats.table import Table
from yiming.formats.values import text_of

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CALCULATION_ORDER = "calcChain"


def edit_workbook(table: Table, sheet: Sheet, columns: dict[str, list[Any]], file: Path) -> None:
    """Write the workbook that `table` was read from, with these columns set."""
    with zipfile.ZipFile(io.BytesIO(sheet.workbook)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    part = _sheet_part(parts, sheet.name)
    root = _parse(parts[part])
    rows, number = {}, 0
    for row in root.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        rows[number] = row
    places = [sheet.first_column + table.frame.get_column_index(name) for name in columns]
    lines = [sheet.header_row + 1, *(table.lines or ())]
    values = zip(*([name, *cells] for name, cells in columns.items()), strict=True)
    for line, cells in zip(lines, values, strict=bool(columns)):
        _set_cells(rows[line], line, dict(zip(places, cells, strict=True)))
    for dimension in root.iterfind("{*}dimension"):
        last = xl_rowcol_to_cell(number - 1, sheet.first_column + table.frame.width - 1)
        dimension.set("ref", f"A1:{last}")
    parts[part] = _serialised(root)
    _forget_calculation_order(parts)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def _parse(data: bytes) -> Any:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def _serialised(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def _sheet_part(parts: dict[str, bytes], name: str) -> str:
    [relation] = _parse(parts["xl/workbook.xml"]).xpath(
        "//*[local-name()='sheet'][@name=$name]/@*[local-name()='id']", name=name
    )
    [target] = _parse(parts["xl/_rels/workbook.xml.rels"]).xpath("*[@Id=$id]/@Target", id=relation)
    return posixpath.normpath(posixpath.join("/xl", str(target))).lstrip("/")


def _set_cells(row: Any, line: int, values: dict[int, Any]) -> None:
    namespace = row.tag.removesuffix("row")
    cells, x = {}, -1
    for cell in row.iterchildren(namespace + "c"):
        reference = cell.get("r")
        x = _column_number(reference.rstrip(string.digits)) if reference else x + 1
        cells[x] = cell
    for x, value in values.items():
        if x not in cells:
            cells[x] = etree.SubElement(row, namespace + "c")
        _fill(cells[x], namespace, f"{xl_col_to_name(x)}{line}", value)
    row.attrib.pop("spans", None)
    if list(cells) != sorted(cells):
        row[:] = [cells[x] for x in sorted(cells)]


@cache
def _column_number(letters: str) -> int:
    return int(xl_cell_to_rowcol(letters + "1")[1])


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


def _forget_calculation_order(parts: dict[str, bytes]) -> None:
    """Excel rebuilds this cache, and calls a file damaged if it lists a formula that is gone."""
    if parts.pop(f"xl/{_CALCULATION_ORDER}.xml", None):
        for name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
            root = _parse(parts[name])
            root[:] = [entry for entry in root if _CALCULATION_ORDER not in str(entry.attrib)]
            parts[name] = _serialised(root)
