"""The XML inside an .xlsx file: its parts, and where the cells of a sheet are."""

import io
import posixpath
import re
import string
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from lxml import etree

WorkbookParts = dict[str, bytes]
"""The members of a workbook's zip archive."""


class Area(NamedTuple):
    """The first and last row and column of a range of cells, which count from 0."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, element: Any) -> "Area | None":
        """The range in an element's `ref`, such as A1:C9."""
        match = re.fullmatch(r"([A-Z]+)(\d+):([A-Z]+)(\d+)", element.get("ref", ""))
        if not match:
            return None
        left, top, right, bottom = match.groups()
        return cls(int(top) - 1, column_index(left), int(bottom) - 1, column_index(right))

    def __str__(self) -> str:
        return f"{reference(self.top, self.left)}:{reference(self.bottom, self.right)}"


def parts_of(workbook: bytes) -> WorkbookParts:
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts: WorkbookParts, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression, compresslevel=3) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return output.getvalue()


def parse(data: bytes) -> Any:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def serialised(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def sheet_parts(parts: WorkbookParts) -> dict[str, str]:
    """The name of the part that holds each sheet."""
    relations = parse(parts["xl/_rels/workbook.xml.rels"])
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    found = {}
    for sheet in parse(parts["xl/workbook.xml"]).iterfind("{*}sheets/{*}sheet"):
        for relation in sheet.xpath("@*[local-name()='id']"):
            path = posixpath.normpath(posixpath.join("/xl", targets.get(relation, "")))
            found[sheet.get("name")] = path.lstrip("/")
    return {name: part for name, part in found.items() if part in parts}


def table_parts(parts: WorkbookParts, sheet_part: str) -> list[str]:
    """The name of the part that defines each of a sheet's formatted tables."""
    folder, name = posixpath.split(sheet_part)
    relations = parts.get(f"{folder}/_rels/{name}.rels")
    targets = (
        posixpath.normpath(posixpath.join("/", folder, relation.get("Target", ""))).lstrip("/")
        for relation in (parse(relations) if relations else ())
        if relation.get("Type", "").endswith("/table")
    )
    return [target for target in targets if target in parts]


def rows_in(sheet: Any) -> Iterator[tuple[int, Any]]:
    """Each row element with its index. One that states no place follows the row before it."""
    number = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        yield number - 1, row


def cells_in(row: Any) -> Iterator[tuple[int, Any]]:
    """Each cell element of a row with the index of its column."""
    column = -1
    for cell in row.iterchildren("{*}c"):
        place = cell.get("r")
        column = column_index(place.rstrip(string.digits)) if place else column + 1
        yield column, cell


@cache
def column_index(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + string.ascii_uppercase.index(letter) + 1
    return number - 1


@cache
def _column_letters(index: int) -> str:
    higher, last = divmod(index, 26)
    return (_column_letters(higher - 1) if higher else "") + string.ascii_uppercase[last]


def reference(row: int, column: int) -> str:
    """A cell's name, such as B3, from indexes that count from 0."""
    return f"{_column_letters(column)}{row + 1}"
