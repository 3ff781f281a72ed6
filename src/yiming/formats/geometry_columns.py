"""Geometry in ordinary columns: latitude and longitude, x and y, or well-known text (WKT)."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from yiming.formats.cells import as_text, pieces_of
from yiming.formats.crs import are_degrees, rows_by_system, wgs84_to_write
from yiming.formats.files import MAX_BYTES
from yiming.formats.position_names import COORDINATE_COLUMNS, WKT_COLUMNS
from yiming.formats.table import WGS84, Shapes, Table
from yiming.formats.values import number_of, unused_name
from yiming.formats.wkb import Geometries, from_wkb, geometries_to_write, to_wkb, wkb_of_wkt

_SRID_PREFIX = r"(?i)^SRID=(\d+);\s*"
_DEGREES_MINUTES_SECONDS = re.compile(
    r"([NSEW-]?)\s*([\d.,]+)\s*[°º]?\s*(?:([\d.,]+)\s*['′’]\s*)?(?:([\d.,]+)\s*[\"″”]\s*)?([NSEW]?)"
)


class Coordinates(NamedTuple):
    """The numbers in a table's coordinate columns, which are NaN where a cell has none."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    unreadable: NDArray[np.bool_]
    """The rows with a cell that has digits and is not a coordinate."""
    crs: str | None

    def points(self) -> Geometries:
        points: Geometries = shapely.points(self.x, self.y)
        points[np.isnan(self.x + self.y) | ((self.x == 0) & (self.y == 0))] = None
        return points


def geometry_in(table: Table) -> Shapes | Coordinates | None:
    """The table's own geometry, or else its WKT column, or else its coordinate columns."""
    if table.shapes is not None:
        return table.shapes
    shapes, coordinates = _wkt_in(table), _coordinates_in(table)
    if shapes is None or coordinates is None or coordinates.crs is None:
        return shapes or coordinates
    if shapes.crs is None and shapes.row_crs is None and not are_degrees(from_wkb(shapes.wkb)):
        return coordinates  # Only they can be placed on Earth.
    # Latitude and longitude stand in for the rows that have no WKT.
    rows = list(zip(shapes.wkb, shapes.systems(), to_wkb(coordinates.points()), strict=True))
    return Shapes.in_systems(
        [own or point or own for own, _, point in rows],
        [(crs or WGS84) if own else WGS84 for own, crs, _ in rows],
    )


def shapes_of(table: Table) -> Shapes | None:
    """The geometry that a format for features gets from a table, if it has any."""
    found = geometry_in(table)
    if isinstance(found, Coordinates):
        return Shapes(to_wkb(found.points()), found.crs)
    if found and table.shapes is None and not found.crs and not found.row_crs:
        return found._replace(crs=WGS84 if are_degrees(from_wkb(found.wkb)) else None)
    return found


def _wkt_in(table: Table) -> Shapes | None:
    for column in table.matching(WKT_COLUMNS):
        cells = as_text(table.frame[column]).fill_null("")
        for part in table.frame.select(pl.selectors.starts_with(f"{column}_part")):
            cells += as_text(part).fill_null("")
        cells = cells.str.strip_chars()
        wkb = wkb_of_wkt(cells.str.replace(_SRID_PREFIX, "").to_list())
        if any(wkb):
            return Shapes.in_systems(wkb, ("EPSG:" + cells.str.extract(_SRID_PREFIX)).to_list())
    return None


def with_wkt(table: Table, cell_size: int = MAX_BYTES, *, always: bool = False) -> Table:
    """The table with its geometry as text, for a format that has no place for one.

    Text past `cell_size` goes on in the columns wkt_part2, wkt_part3 and so on. Unless
    `always`, no column is added where no row has a geometry.
    """
    shapes = table.shapes
    if shapes is None or not (always or any(blob is not None for blob in shapes.wkb)):
        return table
    texts = np.full(len(table), None)
    for name, mask in rows_by_system(shapes).items():
        rows = np.flatnonzero(mask)
        own = Shapes([shapes.wkb[row] for row in rows.tolist()], name)
        if name and not name.startswith("EPSG:"):  # A cell has no room for a whole definition.
            geometries, name = wgs84_to_write(own), WGS84
        else:
            geometries = geometries_to_write(own.wkb)
        is_implied = name is None or (name == WGS84 and shapes.row_crs is None)
        prefix = "" if is_implied else f"SRID={str(name).removeprefix('EPSG:')};"
        written = shapely.to_wkt(geometries, rounding_precision=-1)
        texts[rows] = [text and prefix + text for text in written]
    column = unused_name("wkt", table.frame.columns)
    first, *rest = pieces_of(pl.Series(texts.tolist(), dtype=pl.String), cell_size)
    parts = {f"{column}_part{number}": piece for number, piece in enumerate(rest, 2)}
    return table.with_columns({column: first, **parts})


def _coordinates_in(table: Table) -> Coordinates | None:
    for x_names, y_names, crs in COORDINATE_COLUMNS:
        x_column, y_column = table.column(x_names), table.column(y_names)
        if x_column and y_column:
            x, bad_x = _degrees(table.frame[x_column])
            y, bad_y = _degrees(table.frame[y_column])
            return Coordinates(x, y, bad_x | bad_y, crs)
    return None


def _degrees(series: pl.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """A coordinate column as numbers, NaN where there is none, and which cells are unreadable."""
    texts = as_text(series).fill_null("").str.strip_chars()
    numbers = texts.cast(pl.Float64, strict=False).to_numpy(writable=True)
    spelled = np.flatnonzero(~np.isfinite(numbers) & (texts != "").to_numpy())
    numbers[spelled] = [_spelled_degrees(text) for text in texts.gather(spelled)]
    unreadable = np.zeros(len(numbers), dtype=bool)
    has_digits = texts.gather(spelled).str.contains(r"\d").to_numpy()
    unreadable[spelled] = np.isnan(numbers[spelled]) & has_digits
    return numbers, unreadable


def _spelled_degrees(text: str) -> float:
    """Read "-41,29", "41.29 S" or "41°17′24″S"."""
    if (number := number_of(text)) is not None:
        return number
    match = _DEGREES_MINUTES_SECONDS.fullmatch(text.upper())
    if not match:
        return np.nan
    parts = [number_of(part or "0") for part in match.group(2, 3, 4)]
    degrees = sum(np.nan if part is None else part / 60**n for n, part in enumerate(parts))
    return -degrees if {match[1], match[5]} & {"-", "S", "W"} else degrees
