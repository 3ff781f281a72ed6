"""Bilingual maps of a table of places: one web page, or a picture for print."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from yiming.errors import InputError
from yiming.formats import Table, atomic_path, check_output
from yiming.formats.files import AnyPath
from yiming.formats.geometry import locate
from yiming.maps.scene import Bounds, scene_of
from yiming.names.tables import USUAL_COLUMNS, Columns, places_of, translations_of

if TYPE_CHECKING:
    from yiming.translator import Translator

MAX_ROWS = 1_000_000
_PICTURES = (".png", ".svg", ".pdf")
_PAGES = (".html", ".htm")


def check_map_output(path: AnyPath) -> None:
    """Refuse a map that cannot be drawn here, before the work of translating its names."""
    suffix = Path(path).suffix.lower()
    if suffix not in _PAGES + _PICTURES:
        raise InputError(f"cannot draw {path}; end its name in .html, .png, .svg or .pdf")
    check_output(path)
    if suffix in _PICTURES:
        from yiming.maps.fonts import chinese_families

        chinese_families()


def draw_map(
    table: Table,
    path: AnyPath,
    columns: Columns = USUAL_COLUMNS,
    *,
    translator: Translator | None = None,
    category: str = "",
    country: str = "",
    title: str | None = None,
    credit: str | None = None,
    bbox: Bounds | None = None,
) -> None:
    """Draw a table as .html, .png, .svg or .pdf.

    The table is translated first if it has not been, or if a `translator` is given.
    `bbox` is west, south, east and north in degrees; by default the map shows the bulk of the data.
    """
    check_map_output(path)
    if len(table) > MAX_ROWS:
        raise InputError(
            f"{table.source} has {len(table):,} rows, over the {MAX_ROWS:,} that a map holds; "
            "cut out the area to draw"
        )
    places = places_of(table, columns, category=category, country=country)
    positions = locate(table)
    if positions is None:
        raise InputError(
            f"{table.source} has no positions; give it geometry, or columns named lat and lon"
        )
    translations = translations_of(table)
    if translations is None or translator:
        from yiming.translator import Translator

        translations = (translator or Translator()).translate_places(places, positions)
    scene = scene_of(table, places, positions, translations, bbox)
    if title is None:
        title = (
            Path(table.source).name.partition(".")[0].replace("-", " ").replace("_", " ").title()
        )
    scene = scene._replace(title=title, credit=scene.credit if credit is None else credit)
    with atomic_path(path) as file:
        if file.suffix.lower() in _PAGES:
            from yiming.maps.web import page_of

            file.write_text(page_of(scene), encoding="utf-8")
        else:
            from yiming.maps.picture import save_picture

            save_picture(scene, file)
