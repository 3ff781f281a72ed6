"""Natural Earth's outline of the land, with large lakes as holes. It has no borders."""

from functools import cache
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.geometry import Geometries
from yiming.geography.category_tables import DATA
from yiming.geography.globe import Floats, areas_of, first_of_each

LAND_FILE = DATA / "land.npz"
STEPS_PER_DEGREE = 500

_NEAR_THE_MIDDLE = 0.25
"""As a share of a polygon's width."""
_LARGE = 2
"""In square degrees. So large an island may lack a row, and have others in its rivers."""


@cache
def land_polygons(level: Literal["fine", "coarse"]) -> Geometries:
    """In degrees, cut at 180°. The fine outline suits 1:1,000,000, and the coarse one a globe."""
    with np.load(LAND_FILE) as arrays:
        points = np.column_stack(arrays[f"{level}_steps"].cumsum(axis=1)) / STEPS_PER_DEGREE
        offsets = arrays[f"{level}_rings"], arrays[f"{level}_polygons"]
    polygons: Geometries = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, offsets)
    return polygons


def islands() -> Geometries:
    return land_polygons("fine")


def lakes() -> Geometries:
    rings, owners = shapely.get_rings(land_polygons("fine"), return_index=True)
    polygons: Geometries = shapely.polygons(rings[np.diff(owners, prepend=-1) == 0])
    return polygons


def areas_named(polygons: Geometries, points: Geometries, is_known: NDArray[np.bool_]) -> Floats:
    """The square metres of the polygon that each point names, or NaN.

    A coarse outline also takes in islets and ponds. So a point must have a name that `is_known`, or
    be the only one, and unless it is a known name on a small polygon it must lie near the middle.
    """
    polygon, point = shapely.STRtree(points).query(polygons, "contains")
    found, polygon = np.unique(polygon, return_inverse=True)
    polygons = polygons[found]
    sizes, known = shapely.area(polygons)[polygon], is_known[point]
    offsets = shapely.distance(shapely.centroid(polygons)[polygon], points[point]) / np.sqrt(sizes)
    is_central, is_alone = offsets < _NEAR_THE_MIDDLE, np.bincount(polygon)[polygon] == 1
    may_name = np.where(sizes > _LARGE, known & is_central, known | (is_alone & is_central))
    polygon, point = polygon[may_name], point[may_name]
    best = first_of_each(polygon, offsets[may_name])
    areas = np.full(len(points), np.nan)
    areas[point[best]] = areas_of(polygons[polygon[best]])
    return areas
