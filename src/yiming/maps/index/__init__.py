"""The index of a sheet, or a gazetteer: every name in pinyin order and in English order."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

import shapely

from yiming.errors import InputError
from yiming.formats import Table, atomic_path, check_output, check_table_output, write_table
from yiming.formats.files import AnyPath, is_stream
from yiming.formats.geometry import locate
from yiming.formats.kinds import suffix_of
from yiming.maps import MAX_ROWS, read_scene, title_of
from yiming.maps.index.entries import NameIndex, index_of_list, index_of_sheet
from yiming.maps.sheet import lay_out_sheet
from yiming.maps.sheet_options import SheetOptions
from yiming.names.records import Bounds
from yiming.names.tables import USUAL_COLUMNS, Columns, read_places

if TYPE_CHECKING:
    from yiming.translator import Translator

__all__ = ["check_index_output", "write_index"]

Order = Literal["pinyin", "english"]
_ORDERS: tuple[Order, ...] = ("pinyin", "english")
_TABLES = (".csv", ".tsv", ".jsonl", ".json", ".parquet")


def check_index_output(path: AnyPath, paper: str | None = None) -> None:
    """Refuse an index that cannot be written here, before the work of translating its names."""
    if (suffix := suffix_of(path)) == ".pdf":
        from yiming.maps.fonts import chinese_family
        from yiming.maps.index.typesetting import page_format

        chinese_family()
        page_format(paper, has_coordinates=True)
        check_output(path)
    elif suffix not in (".xlsx", *_TABLES) and not is_stream(path):
        raise InputError(f"cannot write an index to {path}; end its name in .csv, .xlsx or .pdf")
    elif paper:
        raise InputError(f"{path} has no pages; leave --paper out, or write .pdf")
    else:
        check_table_output(path)


def write_index(
    table: Table | AnyPath,
    path: AnyPath,
    columns: Columns = USUAL_COLUMNS,
    *,
    translator: Translator | None = None,
    redraft: bool | None = None,
    category: str = "",
    country: str = "",
    title: str | None = None,
    credit: str | None = None,
    note: str | None = None,
    bbox: Bounds | None = None,
    only: Collection[str] = (),
    without: Collection[str] = (),
    backdrop: AnyPath | None = None,
    page: str | None = None,
    scale: int | None = None,
    grid: bool = False,
    legend: bool = True,
    unlabelled: bool = False,
    order: Order | None = None,
    paper: str | None = None,
) -> int:
    """Write the index of a table or a file of places as .csv, .xlsx or .pdf; count its entries.

    The arguments up to `legend` are those of `draw_map`, and the squares are those of the sheet
    that it draws with them. With `page`, `scale` or `grid`, the index has the names that are
    printed on that sheet, and with `unlabelled` the others in its frame too. Otherwise it is a
    gazetteer of every name. A workbook and a PDF have both orders unless `order` picks one, and
    other tables are in pinyin order. `paper` is the size of the PDF's own pages, A4 by default.

    >>> write_index("examples/lakeside.geojson", "index.pdf", page="A3", grid=True) > 20
    True
    """
    options = SheetOptions(page=page, scale=scale, grid=grid, legend=legend)
    options.check()
    check_index_output(path, paper)
    if order not in (None, *_ORDERS):
        raise InputError(f"there is no order {order!r}; give pinyin or english")
    if not isinstance(table, Table):
        table = read_places(table, columns=columns)
    check_output(path, [table.source, backdrop, *(translator.files if translator else ())])
    if len(table) > MAX_ROWS:
        raise InputError(
            f"{table.source} has {len(table):,} rows, over the {MAX_ROWS:,} that an index holds; "
            "split it, such as by region"
        )
    is_of_sheet = bool(page or scale or grid)
    positions = locate(table)
    if is_of_sheet or bbox or (positions and not shapely.is_missing(positions.geometries).all()):
        scene = read_scene(
            table,
            columns,
            translator=translator,
            redraft=redraft,
            category=category,
            country=country,
            bbox=bbox,
            only=only,
            without=without,
            backdrop=backdrop,
        )
        index = index_of_sheet(
            lay_out_sheet(scene, options),
            only,
            without,
            labelled=is_of_sheet and not unlabelled,
            framed=is_of_sheet or bool(bbox),
        )
    else:
        from yiming.translator.decided import published_table

        decided, _ = published_table(
            table, translator, columns, category=category, country=country, redraft=redraft
        )
        index = index_of_list(decided, columns, category, country, only, without)
    index = index._replace(
        title=title_of(table) if title is None else title,
        credit=index.credit if credit is None else credit,
        note=index.note if note is None else note,
        sheet=index.sheet if is_of_sheet else "",
    )
    _write(index, path, [order] if order else list(_ORDERS), paper)
    return len(index.entries)


def _write(index: NameIndex, path: AnyPath, orders: list[Order], paper: str | None) -> None:
    if (suffix := suffix_of(path)) not in (".pdf", ".xlsx"):
        write_table(Table(index.in_order(orders[0])), path)
        return
    with atomic_path(path) as file:
        if suffix == ".pdf":
            from yiming.maps.index.pdf import write_pdf

            write_pdf(index, orders, paper, file)
        else:
            from yiming.maps.index.workbook import write_workbook

            check_table_output(path, len(index.entries))
            write_workbook(index, orders, file)
