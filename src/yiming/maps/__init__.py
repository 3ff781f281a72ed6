"""Bilingual maps of a table of places: one web page, a sheet for print, or vector tiles."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from yiming.errors import InputError
from yiming.formats import Table, atomic_path, check_output
from yiming.formats.files import AnyPath
from yiming.formats.geometry import Positions, locate
from yiming.formats.provenance import extract_of
from yiming.maps.scene import Scene, scene_of
from yiming.maps.sheet_options import SheetOptions
from yiming.names.records import Bounds
from yiming.names.tables import USUAL_COLUMNS, Columns, places_of, read_places, translations_of

if TYPE_CHECKING:
    from yiming.translator import Translator

__all__ = ["MAX_ROWS", "SheetOptions", "check_map_output", "draw_map", "read_scene"]

MAX_ROWS = 1_000_000
_MOST_ROWS_IN_TILES = 5_000_000
_SHEETS = (".png", ".svg", ".pdf")
_PAGES = (".html", ".htm")
_TILES = ".pmtiles"


def check_map_output(path: AnyPath, options: SheetOptions = SheetOptions()) -> None:  # noqa: B008
    """Refuse a map that cannot be drawn here, before the work of translating its names."""
    suffix = Path(path).suffix.lower()
    if suffix not in (*_PAGES, *_SHEETS, _TILES):
        raise InputError(f"cannot draw {path}; end its name in .html, .png, .svg, .pdf or .pmtiles")
    check_output(path)
    options.check()
    if suffix in _SHEETS:
        from yiming.maps.fonts import chinese_family

        chinese_family()
    elif options != SheetOptions():
        raise InputError(
            f"{path} has no page, scale, resolution, grid or legend; "
            "leave those options out, or write .pdf, .svg or .png"
        )


def read_scene(
    table: Table | AnyPath,
    columns: Columns = USUAL_COLUMNS,
    *,
    translator: Translator | None = None,
    redraft: bool | None = None,
    category: str = "",
    country: str = "",
    bbox: Bounds | None = None,
    only: Collection[str] = (),
    without: Collection[str] = (),
    backdrop: AnyPath | None = None,
    most_rows: int = MAX_ROWS,
) -> Scene:
    """What a map of a table or file shows. The arguments are those of `draw_map`.

    >>> scene = read_scene("examples/lakeside.geojson")
    >>> scene.places[scene.ranking.features()[0]].name
    'Snow Hill'
    """
    from yiming.translator.decided import published_table

    if not isinstance(table, Table):
        table = read_places(table, columns=columns)
    if len(table) > most_rows:
        raise InputError(
            f"{table.source} has {len(table):,} rows, over the {most_rows:,} that a map holds; "
            "cut out the area to draw"
        )
    positions = locate(table)
    if positions is None:
        raise InputError(
            f"{table.source} has no positions; give it geometry, or columns named lat and lon"
        )
    decided, labels = published_table(
        table, translator, columns, category=category, country=country, redraft=redraft
    )
    if len(decided) < len(table):
        positions = locate(decided) or Positions(np.full(len(decided), None), {})
    scene = scene_of(
        decided,
        places_of(decided, columns, category=category, country=country),
        positions,
        translations_of(decided) or (),
        bbox,
        labels=labels,
        only=only,
        without=without,
        extract=Path(backdrop) if backdrop else extract_of(table),
    )
    return scene._replace(title=title_of(table))


def title_of(table: Table) -> str:
    """The name of the table's file, as words."""
    stem = Path(table.source).name.partition(".")[0]
    return stem.replace("-", " ").replace("_", " ").title()


def draw_map(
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
    dpi: int | None = None,
    grid: bool = False,
    legend: bool = True,
) -> None:
    """Draw a table, or a file of places, as .html, .png, .svg, .pdf or .pmtiles.

    Every decision applies: the translator's, the file's own and those kept beside it. A table that
    is translated keeps its drafts unless `redraft` is set, as it is by default with a `translator`.
    `note` replaces the line that calls the Chinese names unofficial drafts.
    `bbox` is west, south, east and north in degrees; by default the map shows the bulk of the data.
    `only` and `without` list the categories that are named or not. `backdrop` is an OpenStreetMap
    extract whose unnamed features lie under the table's. The last five are `SheetOptions`.

    >>> draw_map("examples/lakeside.geojson", "lakeside.pdf", page="A4", grid=True)
    """
    options = SheetOptions(page, scale, dpi, grid, legend)
    check_map_output(path, options)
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
        most_rows=_MOST_ROWS_IN_TILES if Path(path).suffix.lower() == _TILES else MAX_ROWS,
    )
    scene = scene._replace(
        title=scene.title if title is None else title,
        credit=scene.credit if credit is None else credit,
        note=scene.note if note is None else note,
    )
    inputs = [scene.table.source, backdrop, *(translator.files if translator else ())]
    with atomic_path(path, inputs) as file:
        if file.suffix.lower() in _PAGES:
            from yiming.maps.web import page_of

            file.write_text(page_of(scene), encoding="utf-8")
        elif file.suffix.lower() == _TILES:
            from yiming.maps.maplibre import write_maplibre_style
            from yiming.maps.tiles import write_tiles

            write_tiles(scene, file)
            write_maplibre_style(scene, file)
        else:
            from yiming.maps.printing import print_sheet

            print_sheet(scene, options, file)
