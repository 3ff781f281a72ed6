"""Where each row is: its geometry or its coordinate columns, in longitude and latitude."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from yiming.formats.cells import as_text, pieces_of, unused_name
from yiming.formats.files import MAX_BYTES
from yiming.formats.parts import Parts
from yiming.formats.table import WGS84, Shapes, Table
from yiming.formats.values import number_of

Geometries = NDArray[np.object_]

_COORDINATE_COLUMNS = (
    (
        ("lon", "longitude", "lng", "long", "prim_long_dec", "crd_longitude", "decimalLongitude",
         "longitude_deg", "lon_dd", "long_dd", "intptlong", "经度"),
        ("lat", "latitude", "prim_lat_dec", "crd_latitude", "decimalLatitude", "latitude_deg",
         "lat_dd", "intptlat", "纬度"),
        WGS84,
    ),
    (("x", "point_x", "easting"), ("y", "point_y", "northing"), None),
)  # fmt: skip
_WKT_COLUMNS = ("wkt", "geometry", "geom", "the_geom", "wkt_geom")
_EWKT = r"^SRID=(\d+);"
_DEGREES_MINUTES_SECONDS = re.compile(
    r"([NSEW-]?)\s*([\d.,]+)\s*[°º]?\s*(?:([\d.,]+)\s*['′’]\s*)?(?:([\d.,]+)\s*[\"″”]\s*)?([NSEW]?)"
)


class Positions(NamedTuple):
    """Each row's place on Earth."""

    geometries: Geometries
    """Valid, flat shapes in WGS 84 longitude and latitude; None where unknown or unusable."""
    problems: dict[int, str]
    """A flag for each row whose position is missing, unusable or had to be mended."""


class _Found(NamedTuple):
    """A table's geometries, before their coordinates are judged."""

    geometries: Geometries
    broken: NDArray[np.bool_]
    crs: str | None
    bounds: NDArray[np.float64]


def locate(table: Table) -> Positions | None:
    """The position of every row, or None if the table has no positions at all."""
    found = _find(table)
    return found and _checked(found, _faults(found.bounds).sum(axis=1))


def locate_parts(tables: Parts) -> Iterator[Positions | None]:
    """`locate` for each part. What most rows of the whole file show holds for all of them."""
    counts = [_faults(found.bounds).sum(axis=1) for found in map(_find, tables) if found]
    for table in tables:
        yield _checked(_find(table) or _nowhere(len(table)), sum(counts)) if counts else None


def _find(table: Table) -> _Found | None:
    if table.shapes is None and (points := _points(table)):
        x, y, unreadable, crs = points
        return _Found(_point_geometries(x, y), unreadable, crs, np.stack([x, y, x, y], axis=1))
    shapes = shapes_of(table)
    if shapes is None or all(wkb is None for wkb in shapes.wkb):
        return None
    geometries = shapely.force_2d(from_wkb(shapes.wkb))
    unreadable = shapely.is_missing(geometries) & [wkb is not None for wkb in shapes.wkb]
    geometries[shapely.is_empty(geometries)] = None
    crs = shapes.crs and crs_name(shapes.crs)
    if crs and crs != WGS84:
        geometries = reprojected(geometries, crs, WGS84)
    with np.errstate(invalid="ignore"):
        invalid = ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)
    geometries[invalid] = [_mended(geometry) for geometry in geometries[invalid]]
    return _Found(geometries, unreadable | invalid, crs, shapely.bounds(geometries))


def _nowhere(rows: int) -> _Found:
    return _Found(np.full(rows, None), np.zeros(rows, bool), None, np.full((rows, 4), np.nan))


def _mended(geometry: shapely.Geometry) -> shapely.Geometry | None:
    if not np.isfinite(shapely.get_coordinates(geometry)).all():
        return None
    return shapely.make_valid(geometry)


def _faults(bounds: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which rows have coordinates, could have them swapped, must have, and are lost either way."""
    west, south, east, north = bounds.T
    across, up = np.maximum(abs(west), abs(east)), np.maximum(abs(south), abs(north))
    known = across + up > 0  # GNIS and others write 0,0 for unknown.
    astray = known & ~((across <= 360.001) & (up <= 90.001))
    swappable = known & (across <= 90) & (up <= 360)
    return np.stack([known, swappable, astray & swappable, astray & ~swappable])


def _checked(found: _Found, counts: Any) -> Positions:
    """Keep what lies on Earth, within 180 degrees of Greenwich, and flag the rest.

    `counts` has the number of rows in the whole file with each of the `_faults`.
    """
    geometries, broken, crs, bounds = found
    west, south, east, north = bounds.T
    known, swappable, swapped, lost = _faults(bounds)
    unknown = ~known
    _, _, mostly_swapped, mostly_lost = counts > counts[0] / 2
    if mostly_lost:
        # These are metres or feet, so even the few that could be degrees are not.
        lost, swapped, crs = known, np.zeros_like(swapped), None
    elif mostly_swapped:
        swapped = swappable
    geometries[unknown | lost] = None
    geometries[swapped] = shapely.transform(geometries[swapped], lambda xy: xy[:, ::-1])
    middle = np.where(swapped, south + north, west + east) / 2
    for beyond, turn in ((middle > 180, -360), (middle < -180, 360)):
        geometries[beyond] = shifted(geometries[beyond], turn)
    flags = {
        "no-position": unknown,
        "swapped-coordinates": swapped,
        "broken-geometry" if crs else "no-crs": lost,
    }
    problems = {int(row): flag for flag, rows in flags.items() for row in np.flatnonzero(rows)}
    problems |= dict.fromkeys(np.flatnonzero(broken).tolist(), "broken-geometry")
    return Positions(geometries, problems)


def shifted(geometries: Geometries, degrees_east: float) -> Geometries:
    moved: Geometries = shapely.transform(geometries, lambda xy: xy + np.array([degrees_east, 0]))
    return moved


def from_wkb(wkb: Sequence[bytes | None]) -> Geometries:
    """Shapes, with None for what cannot be read. An open ring is closed."""
    with np.errstate(invalid="ignore"):
        geometries: Geometries = shapely.from_wkb(np.array(wkb, dtype=object), on_invalid="fix")
    return geometries


def crs_name(crs: str) -> str | None:
    """A system's "EPSG:n" if it has one, or else its definition; None if it is not on Earth."""
    if crs in (WGS84, "OGC:CRS84"):
        return WGS84
    import pyproj

    try:
        system = pyproj.CRS(crs)
    except pyproj.exceptions.CRSError:
        return None
    if system.geodetic_crs is None or system.name.startswith("Undefined"):
        return None
    code = system.to_epsg()
    return f"EPSG:{code}" if code else system.to_wkt()


def reprojected(geometries: Geometries, source: str, target: str) -> Geometries:
    import pyproj

    transformer = pyproj.Transformer.from_crs(source, target, always_xy=True)
    moved: Geometries = shapely.transform(
        geometries, transformer.transform, include_z=None, interleaved=False
    )
    return moved


def shapes_of(table: Table) -> Shapes | None:
    """The table's own geometry, or else one made from its coordinate or WKT columns."""
    if table.shapes is not None:
        return table.shapes
    if points := _points(table):
        x, y, _, crs = points
        return Shapes(shapely.to_wkb(_point_geometries(x, y)).tolist(), crs)
    for column in table.matching(_WKT_COLUMNS):
        cells = as_text(table.frame[column]).fill_null("")
        for part in table.frame.select(pl.selectors.starts_with(f"{column}_part")):
            cells += as_text(part).fill_null("")
        cells = cells.str.strip_chars().replace("", None)
        texts = np.array(cells.str.replace(_EWKT, "").to_list(), dtype=object)
        parsed = shapely.to_wkb(shapely.from_wkt(texts, on_invalid="ignore"), flavor="iso")
        if any(parsed):
            wkb = [text and (shape or b"") for text, shape in zip(texts, parsed, strict=True)]
            code = cells.str.extract(_EWKT).drop_nulls().first()
            return Shapes(wkb, f"EPSG:{code!s}" if code else None)
    return None


def with_wkt(table: Table, cell_size: int = MAX_BYTES, *, always: bool = False) -> Table:
    """The table with its geometry as text, for a format that has no place for one.

    Text past `cell_size` goes on in the columns wkt_part2, wkt_part3 and so on. Unless
    `always`, no column is added where no row has a geometry.
    """
    if table.shapes is None or not (always or any(table.shapes.wkb)):
        return table
    name = (table.shapes.crs and crs_name(table.shapes.crs)) or WGS84
    prefix = f"SRID={name[5:]};" if name.startswith("EPSG:") and name != WGS84 else ""
    geometries = from_wkb(table.shapes.wkb)
    if not name.startswith("EPSG:"):  # A cell has no room for a system without a code.
        geometries = reprojected(geometries, name, WGS84)
    texts = [text and prefix + text for text in shapely.to_wkt(geometries, rounding_precision=-1)]
    column = unused_name("wkt", table.frame.columns)
    first, *rest = pieces_of(pl.Series(texts, dtype=pl.String), cell_size)
    parts = {f"{column}_part{number}": piece for number, piece in enumerate(rest, 2)}
    return table.with_columns({column: first, **parts})


def _points(table: Table) -> tuple[Any, Any, NDArray[np.bool_], str | None] | None:
    """x, y, the rows whose cells are not numbers, and the system that the column names imply."""
    for x_names, y_names, crs in _COORDINATE_COLUMNS:
        x_column, y_column = table.column(x_names), table.column(y_names)
        if x_column and y_column and (crs or not table.column(_WKT_COLUMNS)):
            x, bad_x = _degrees(table.frame[x_column])
            y, bad_y = _degrees(table.frame[y_column])
            return x, y, bad_x | bad_y, crs
    return None


def _point_geometries(x: NDArray[np.float64], y: NDArray[np.float64]) -> Geometries:
    points: Geometries = shapely.points(x, y)
    points[np.isnan(x + y) | ((x == 0) & (y == 0))] = None
    return points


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
    if (number := number_of(text.lstrip("'"))) is not None:
        return number
    match = _DEGREES_MINUTES_SECONDS.fullmatch(text.upper())
    if not match:
        return np.nan
    parts = [number_of(part or "0") for part in match.group(2, 3, 4)]
    degrees = sum(np.nan if part is None else part / 60**n for n, part in enumerate(parts))
    return -degrees if {match[1], match[5]} & {"-", "S", "W"} else degrees
