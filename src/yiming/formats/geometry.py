"""Where each row is, in longitude and latitude, and what is wrong with any position."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.crs import in_wgs84, rows_by_system
from yiming.formats.geometry_columns import Coordinates, geometry_in
from yiming.formats.parts import Parts
from yiming.formats.table import Table
from yiming.formats.wkb import Geometries as Geometries
from yiming.formats.wkb import from_wkb

Mask = NDArray[np.bool_]


class Positions(NamedTuple):
    """Each row's place on Earth."""

    geometries: Geometries
    """Valid, flat shapes in WGS 84 longitude and latitude; None where unknown or unusable."""
    problems: dict[int, str]
    """A flag for each row whose position is missing, unusable or had to be repaired."""


class _Unchecked(NamedTuple):
    """A table's geometries, before their coordinates are checked against the range of degrees."""

    geometries: Geometries
    bounds: NDArray[np.float64]
    broken: Mask
    """The rows whose geometry was unreadable or invalid."""
    has_crs: Mask
    """The rows whose coordinate reference system is known."""


class _Ranges(NamedTuple):
    """The rows, sorted by the range of their coordinates."""

    known: Mask
    """They have coordinates."""
    swappable: Mask
    """They would be on Earth with x and y exchanged."""
    swapped: Mask
    """They are on Earth only with x and y exchanged."""
    off_earth: Mask
    """They are not on Earth either way."""

    @classmethod
    def of(cls, bounds: NDArray[np.float64]) -> "_Ranges":
        west, south, east, north = abs(bounds.T)
        x, y = np.maximum(west, east), np.maximum(south, north)
        known = x + y > 0  # GNIS and others write 0,0 for unknown.
        out_of_range = known & ~((x <= 360.001) & (y <= 90.001))
        swappable = known & (x <= 90) & (y <= 360)
        return cls(known, swappable, out_of_range & swappable, out_of_range & ~swappable)


def locate(table: Table) -> Positions | None:
    """The position of every row, or None if the table has no positions at all."""
    found = _read(table)
    return found and _checked(found, _counts(found))


def locate_parts(tables: Parts) -> Iterator[Positions | None]:
    """`locate` for each part. A fault that most rows of the file have is assumed of every part."""
    if len(tables) == 1:
        yield locate(tables[0])
        return
    counts = [_counts(found) for found in map(_read, tables) if found]
    for table in tables:
        found = _read(table) or _without_geometry(len(table))
        yield _checked(found, np.sum(counts, axis=0)) if counts else None


def _read(table: Table) -> _Unchecked | None:
    found = geometry_in(table)
    if isinstance(found, Coordinates):
        bounds = np.stack([found.x, found.y, found.x, found.y], axis=1)
        has_crs = np.full(len(table), found.crs is not None)
        return _Unchecked(found.points(), bounds, found.unreadable, has_crs)
    if found is None or all(wkb is None for wkb in found.wkb):
        return None
    geometries = shapely.force_2d(from_wkb(found.wkb))
    unreadable = shapely.is_missing(geometries) & [wkb is not None for wkb in found.wkb]
    geometries[shapely.is_empty(geometries)] = None
    geometries = in_wgs84(geometries, found)
    with np.errstate(invalid="ignore"):
        invalid = ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)
    geometries[invalid] = [_made_valid(geometry) for geometry in geometries[invalid]]
    has_crs = ~rows_by_system(found).get(None, np.zeros(len(table), bool))
    return _Unchecked(geometries, shapely.bounds(geometries), unreadable | invalid, has_crs)


def _without_geometry(rows: int) -> _Unchecked:
    no_rows = np.zeros(rows, bool)
    return _Unchecked(np.full(rows, None), np.full((rows, 4), np.nan), no_rows, no_rows)


def _made_valid(geometry: shapely.Geometry) -> shapely.Geometry | None:
    if not np.isfinite(shapely.get_coordinates(geometry)).all():
        return None
    return shapely.make_valid(geometry)


def _counts(found: _Unchecked) -> NDArray[np.int64]:
    """How many rows there are in each of the `_Ranges`."""
    return np.array([rows.sum() for rows in _Ranges.of(found.bounds)])


def _checked(found: _Unchecked, counts: NDArray[np.int64]) -> Positions:
    """Keep the geometries that lie on Earth, between longitudes -180 and 180, and flag the rest.

    `counts` is the `_counts` of the whole file.
    """
    geometries, bounds, broken, has_crs = found
    known, swappable, swapped, off_earth = _Ranges.of(bounds)
    known_count, _, swapped_count, off_earth_count = counts
    if off_earth_count > known_count / 2:
        # The file is in metres or feet, so even the few numbers that could be degrees are not.
        # Rows in a system of their own, such as another layer's, are not affected.
        is_exempt = has_crs & ~off_earth & (not has_crs[known].all())
        off_earth, has_crs = known & ~is_exempt, is_exempt
        swapped = np.zeros_like(swapped)
    elif swapped_count > known_count / 2:
        swapped = swappable
    geometries[~known | off_earth] = None
    geometries[swapped] = shapely.transform(geometries[swapped], lambda xy: xy[:, ::-1])
    west, south, east, north = bounds.T
    longitude = np.where(swapped, south + north, west + east) / 2
    for beyond, turn in ((longitude > 180, -360), (longitude < -180, 360)):
        geometries[beyond] = shifted(geometries[beyond], turn)
    flagged = (
        ("no-position", ~known),
        ("swapped-coordinates", swapped),
        ("no-crs", off_earth & ~has_crs),
        ("broken-geometry", broken | (off_earth & has_crs)),
    )
    problems = {row: flag for flag, rows in flagged for row in np.flatnonzero(rows).tolist()}
    return Positions(geometries, problems)


def shifted(geometries: Geometries, degrees_east: float) -> Geometries:
    moved: Geometries = shapely.transform(geometries, lambda xy: xy + np.array([degrees_east, 0]))
    return moved
