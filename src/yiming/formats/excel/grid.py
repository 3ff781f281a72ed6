"""The cells of each sheet of a workbook.

Calamine reads the values. It allocates every cell up to the farthest one, and it knows nothing of
formulas or number formats, so a sheet where those matter is first gone over here.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import python_calamine
from lxml import etree

from yiming.errors import InputError
from yiming.formats.excel import xml
from yiming.formats.files import check_size, damaged
from yiming.formats.values import Uncomputed

MAX_CELLS = 50_000_000
_SPARE_CELLS = 200_000
"""So many empty cells cost nothing."""
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_COLUMN = re.compile(rb' r=["\']([A-Z]+)')
_ROW = re.compile(rb'row [^>]*?\br=["\'](\d+)')
_PADDED_FORMAT = re.compile(r"[-( ]*0[-()/ ]*0[-()/ 0]*")
# Cells of OpenDocument that Calamine would not read as they are shown, and what replaces each:
# a number with leading zeros, a duration of a day or more, and TRUE or FALSE stored as a number.
_ODS_CORRECTIONS = {
    rb'"float" office:value="\d+"([^>]*>\s*<text:p>0\d[-\d ]*</text:p>)': rb'"string"\1',
    rb'"time" office:time-value="PT0*(2[4-9]|[3-9]\d|[1-9]\d\d+)H(\d+)M([\d.]+)S"': (
        rb'"string" office:string-value="\1:\2:\3"'
    ),
    rb'"float" office:value="[01]"([^>]*>\s*<text:p>(TRUE|FALSE)</text:p>)': (
        rb'"boolean" office:boolean-value="\2"\1'
    ),
}
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class CellGrid(NamedTuple):
    """A sheet's values, which are "" where a cell is empty. Indexes count from 0."""

    values: list[list[Any]]
    rows: Sequence[int]
    """The index in the sheet of each row of `values`."""
    columns: Sequence[int]
    blank_formulas: frozenset[tuple[int, int]]
    """The row and column in the sheet of each formula whose result is empty."""
    is_visible: bool


class _Survey(NamedTuple):
    """What the XML of a sheet says, and Calamine does not."""

    rows: list[int]
    columns: list[int]
    values: dict[tuple[int, int], Any]


def read_grids(data: bytes, path: Path, layer: str | None) -> dict[str, CellGrid]:
    """The sheet called `layer`, or else every sheet."""
    try:
        data, surveys = _prepared(data, path, layer)
        workbook = python_calamine.load_workbook(io.BytesIO(data))
        if layer and layer not in workbook.sheet_names:
            raise InputError(
                f"{path} has no sheet {layer!r}; give --layer {' or '.join(workbook.sheet_names)}"
            )
        return {
            facts.name: _grid(workbook, facts, surveys.get(facts.name), path)
            for facts in workbook.sheets_metadata
            if facts.name == (layer or facts.name)
        }
    except (python_calamine.CalamineError, etree.XMLSyntaxError, *_BAD_ARCHIVE) as error:
        raise damaged(path, "a workbook without a password", error) from None


def _grid(workbook: Any, facts: Any, survey: _Survey | None, path: Path) -> CellGrid:
    sheet = workbook.get_sheet_by_name(facts.name, load_merged_cells=False)
    top, left = sheet.start or (0, 0)
    _check_cells(sheet.height, sheet.width, path, facts.name)
    values = sheet.to_python(skip_empty_area=not survey, preserve_errors=True)
    for row in values:
        if python_calamine.CellError in map(type, row):
            row[:] = [c.value if isinstance(c, python_calamine.CellError) else c for c in row]
    is_visible = facts.visible == python_calamine.SheetVisibleEnum.Visible
    if not survey:
        rows, columns = range(top, top + sheet.height), range(left, left + sheet.width)
        return CellGrid(values, rows, columns, frozenset(), is_visible)
    values += [[] for _ in range(len(survey.rows) - len(values))]
    for row in values:
        row += [""] * (len(survey.columns) - len(row))
    y, x = _ranks(survey.rows), _ranks(survey.columns)
    for (row_index, column), value in survey.values.items():
        values[y[row_index]][x[column]] = value
    blank = frozenset(place for place, value in survey.values.items() if value == "")
    return CellGrid(values, survey.rows, survey.columns, blank, is_visible)


def _ranks(indexes: list[int]) -> dict[int, int]:
    return {index: rank for rank, index in enumerate(indexes)}


def _check_cells(rows: int, columns: int, path: Path, sheet: str) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{path}, sheet {sheet}: {rows:,} rows by {columns:,} columns are more than "
            f"{MAX_CELLS:,} cells; delete any stray cells, or save it as .csv"
        )


def _prepared(data: bytes, path: Path, layer: str | None) -> tuple[bytes, dict[str, _Survey]]:
    """The workbook for Calamine to read, and a survey of each sheet that needs one."""
    if not zipfile.is_zipfile(io.BytesIO(data)) or not data.startswith(b"PK"):
        return data, {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), str(path))
    parts, surveys = xml.parts_of(data), {}
    if "content.xml" in parts:
        for cell, corrected in _ODS_CORRECTIONS.items():
            parts["content.xml"] = re.sub(cell, corrected, parts["content.xml"])
        return xml.packed(parts, zipfile.ZIP_STORED), {}
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(parts):
        return data, {}
    padded = _padded_styles(parts)
    for name, part in xml.sheet_parts(parts).items():
        if name == (layer or name) and (padded or not _is_plain(parts[part])):
            root = xml.parse(parts[part])
            surveys[name] = survey = _survey(root, padded, f"{path}, sheet {name}, cell")
            _check_cells(len(survey.rows), len(survey.columns), path, name)
            _close_gaps(root, survey)
            parts[part] = xml.serialised(root)
    return xml.packed(parts, zipfile.ZIP_STORED), surveys


def _is_plain(sheet: bytes) -> bool:
    """Whether a sheet has no formula, and its cells fill a good part of the area that they span."""
    if _FORMULA.search(sheet):
        return False
    columns = {xml.column_index(letters.decode()) for letters in set(_COLUMN.findall(sheet))}
    last_row = max(map(int, _ROW.findall(sheet)), default=0)
    filled = sheet.count(b"v>") + sheet.count(b"is>")
    return (max(columns, default=0) + 1) * last_row <= 4 * filled + _SPARE_CELLS


def _padded_styles(parts: xml.WorkbookParts) -> dict[str, str]:
    """The number format of each style that shows leading zeros, as for a postal code."""
    if "xl/styles.xml" not in parts:
        return {}
    root = xml.parse(parts["xl/styles.xml"])
    codes = {
        each.get("numFmtId"): re.sub(r'\[\$-\w+\]|["\\]|;.*', "", each.get("formatCode", ""))
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    styles = (codes.get(style.get("numFmtId"), "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(n): code for n, code in enumerate(styles) if _PADDED_FORMAT.fullmatch(code)}


def _survey(sheet: Any, padded: dict[str, str], where: str) -> _Survey:
    namespace = sheet.tag.removesuffix(etree.QName(sheet).localname)
    rows, columns = set(), set()
    values: dict[tuple[int, int], Any] = {}
    for row, element in xml.rows_in(sheet):
        for column, cell in xml.cells_in(element):
            if not len(cell):
                continue
            rows.add(row)
            columns.add(column)
            kind, stored = cell.get("t", "n"), cell.findtext(namespace + "v")
            if cell[0].tag == namespace + "f" and not stored and kind != "inlineStr":
                is_empty_text = kind == "str" and stored is not None
                unknown = Uncomputed(f"{where} {xml.reference(row, column)}")
                values[row, column] = "" if is_empty_text else unknown
            elif kind == "n" and cell.get("s") in padded and (stored or "").isdigit():
                values[row, column] = _shown(stored, padded[cell.get("s")])
    return _Survey(sorted(rows), sorted(columns), values)


def _shown(digits: str, code: str) -> str:
    """A whole number in a format such as 00000-0000. The first 0 takes any extra digits."""
    digits = digits.zfill(code.count("0"))
    extra = len(digits) - code.count("0")
    return code.replace("0", "{}").format(digits[: extra + 1], *digits[extra + 1 :])


def _close_gaps(sheet: Any, survey: _Survey) -> None:
    """Delete the empty cells, and renumber the others so that no row or column is empty."""
    y, x = _ranks(survey.rows), _ranks(survey.columns)
    for row, element in list(xml.rows_in(sheet)):
        if row not in y:
            element.getparent().remove(element)
            continue
        element.set("r", str(y[row] + 1))
        for column, cell in list(xml.cells_in(element)):
            if len(cell):
                cell.set("r", xml.reference(y[row], x[column]))
            else:
                element.remove(cell)
    for dimension in sheet.findall("{*}dimension"):
        sheet.remove(dimension)
