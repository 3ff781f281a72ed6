"""Web Mercator, cut at whichever meridian keeps the data in one piece."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.errors import InputError
from yiming.formats.geometry import Geometries, shifted
from yiming.names.records import Bounds

EARTH_RADIUS = 6378137.0
EQUATOR = math.tau * EARTH_RADIUS
_POLE = 85.0


def seam_of(geometries: Geometries) -> float:
    """The longitude at which to cut the globe: 0 if the data lies across 180, else -180."""
    west, _, east, _ = shapely.bounds(geometries[~shapely.is_missing(geometries)]).T
    turned = np.where(east < 0, 360, 0)
    across = (east + turned).max() - (west + turned).min()
    if (east - west).max() < 180 and across < east.max() - west.min():
        return 0
    # A few far-flung outliers do not decide: a Pacific country keeps its eastern islands.
    return 0 if np.mean(abs(west + east) > 300) > 0.9 else -180


def mercator(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Metres for longitudes and latitudes."""
    x, y = np.radians(points[:, 0]), np.radians(points[:, 1].clip(-_POLE, _POLE))
    return np.column_stack([EARTH_RADIUS * x, EARTH_RADIUS * np.arcsinh(np.tan(y))])


def degrees(metres: NDArray[np.float64]) -> NDArray[np.float64]:
    """The inverse of `mercator`."""
    x, y = (metres / EARTH_RADIUS).T
    return np.column_stack([np.degrees(x), np.degrees(np.arctan(np.sinh(y)))])


def whole_world(middle: float) -> Bounds:
    """The projected globe, centred on an easting."""
    return middle - EQUATOR / 2, -EQUATOR / 2, middle + EQUATOR / 2, EQUATOR / 2


def stretch_at(northing: float) -> float:
    """How many metres of the projection stand for one on the ground."""
    return math.cosh(northing / EARTH_RADIUS)


def projected(geometries: Geometries, seam: float) -> Geometries:
    geometries = geometries.copy()
    beyond = shapely.bounds(geometries).reshape(-1, 4)[:, 2] < seam
    geometries[beyond] = shifted(geometries[beyond], 360)
    in_metres: Geometries = shapely.transform(geometries, mercator)
    return in_metres


def projected_box(box: Bounds, seam: float) -> Bounds:
    west, south, east, north = box
    if not (-90 <= south < north <= 90 and west != east and max(abs(west), abs(east)) <= 360):
        raise InputError("--bbox is west,south,east,north in degrees, such as -0.2,51.4,0.1,51.6")
    east += 360 * (east < west)
    turn = 360 if east < seam else -360 if west >= seam + 360 else 0
    x0, y0, x1, y1 = mercator(np.array([[west + turn, south], [east + turn, north]])).ravel()
    return float(x0), float(y0), float(x1), float(y1)


def clipped(geometries: Geometries, box: Bounds | None) -> Geometries:
    """What lies of each geometry within the box, or None."""
    if box is None:
        return geometries
    inside: Geometries = shapely.clip_by_rect(geometries, *box)
    inside[shapely.is_empty(inside)] = None
    return inside


def single_parts(geometries: Geometries) -> tuple[Geometries, NDArray[np.int64]]:
    """The points, lines and polygons that the geometries consist of, and whose each is."""
    parts, owners = shapely.get_parts(geometries, return_index=True)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts, inner = shapely.get_parts(parts, return_index=True)
        owners = owners[inner]
    kept = ~shapely.is_empty(parts)
    return parts[kept], owners[kept]
