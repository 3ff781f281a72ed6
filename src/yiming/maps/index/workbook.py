"""An index as an Excel workbook, with a sheet for each order."""

import io
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import xlsxwriter

from yiming.formats.excel import xml
from yiming.formats.excel.writing import MAX_CHARACTERS
from yiming.maps.index.entries import IndexEntry, NameIndex

_SHEET_NAMES = {"pinyin": "汉英 Chinese-English", "english": "英汉 English-Chinese"}
_WIDTHS = {"grid": 7, "category": 17, "category_zh": 13, "lat": 11, "lon": 12, "note": 13, "id": 13}
_USUAL_WIDTH = 30


def write_workbook(index: NameIndex, orders: Sequence[str], file: Path) -> None:
    """XlsxWriter makes the sheets and Polars their cells, which it does ten times as fast."""
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": index.title, "comments": index.credit})
        for order in orders:
            sheet = workbook.add_worksheet(_SHEET_NAMES[order])
            sheet.write_row(0, 0, IndexEntry._fields, workbook.add_format({"bold": True}))
            for number, name in enumerate(IndexEntry._fields):
                sheet.set_column(number, number, _WIDTHS.get(name, _USUAL_WIDTH))
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            sheet.autofilter(0, 0, len(index.entries), len(IndexEntry._fields) - 1)
    parts = xml.parts_of(output.getvalue())
    last_column = len(IndexEntry._fields) - 1
    heading, whole = (xml.Area(0, 0, rows, last_column) for rows in (0, len(index.entries)))
    for order, part in zip(orders, xml.sheet_parts(parts).values(), strict=True):
        text = (
            parts[part].decode().replace(f'<dimension ref="{heading}"', f'<dimension ref="{whole}"')
        )
        rows = _rows(index.in_order(order))
        parts[part] = text.replace("</sheetData>", rows + "</sheetData>").encode()
    file.write_bytes(xml.packed(parts))


def _rows(frame: pl.DataFrame) -> str:
    """The rows under the heading, as XML. A text is never a formula, whatever it starts with."""
    number = (pl.int_range(pl.len()) + 2).cast(str)
    cells = []
    for place, (name, dtype) in enumerate(frame.schema.items()):
        letters, value = xml.reference(0, place).removesuffix("1"), pl.col(name)
        if dtype.is_float():
            cell = pl.format(f'<c r="{letters}{{}}"><v>{{}}</v></c>', number, value)
        else:
            text = (
                value.replace("", None)
                .str.head(MAX_CHARACTERS)
                .str.replace_all(r"[\x00-\x1f\ufffe\uffff]", " ")
                .str.replace_all(r"_(x[0-9A-Fa-f]{4}_)", "_x005F_${1}")  # Else read as an escape.
                .str.replace_many(["&", "<", ">"], ["&amp;", "&lt;", "&gt;"])
            )
            pattern = f'<c r="{letters}{{}}" t="inlineStr"><is><t>{{}}</t></is></c>'
            cell = pl.format(pattern, number, text)
        cells.append(cell)
    row = pl.concat_str(
        pl.format('<row r="{}">', number), *cells, pl.lit("</row>"), ignore_nulls=True
    )
    return str(frame.select(row.str.join("")).item())
