"""Natural Earth's outline of the land, with large lakes as holes. It has no borders."""

from functools import cache
from typing import Literal

import numpy as np
import shapely

from yiming.formats.geometry import Geometries
from yiming.geography.category_tables import DATA
from yiming.geography.globe import Floats, areas_of, first_of_each

LAND_FILE = DATA / "land.npz"
STEPS_PER_DEGREE = 500

_NEAR_THE_MIDDLE = 0.25
"""As a share of a polygon's width."""
_SMALLEST_ISLAND, _LARGEST_ISLAND = 0.003, 2
"""In square degrees. A larger one may lack a row, and an islet in a river would get its size."""


@cache
def land_polygons(level: Literal["fine", "coarse"]) -> Geometries:
    """In degrees, cut at 180°. The fine outline suits 1:1,000,000, and the coarse one a globe."""
    with np.load(LAND_FILE) as arrays:
        points = np.column_stack(arrays[f"{level}_steps"].cumsum(axis=1)) / STEPS_PER_DEGREE
        offsets = arrays[f"{level}_rings"], arrays[f"{level}_polygons"]
    polygons: Geometries = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, offsets)
    return polygons


def islands() -> Geometries:
    land = land_polygons("fine")
    areas = shapely.area(land)
    return land[np.flatnonzero((areas > _SMALLEST_ISLAND) & (areas < _LARGEST_ISLAND))]


def lakes() -> Geometries:
    rings, owners = shapely.get_rings(land_polygons("fine"), return_index=True)
    polygons: Geometries = shapely.polygons(rings[np.diff(owners, prepend=-1) == 0])
    return polygons


def areas_named(polygons: Geometries, points: Geometries) -> Floats:
    """The square metres of the polygon that each point names, or NaN.

    Gazetteers put a feature's point near its middle, and the islets and ponds that a coarse outline
    takes in lie near its edge.
    """
    polygon, point = shapely.STRtree(points).query(polygons, "contains")
    offsets = shapely.distance(shapely.centroid(polygons[polygon]), points[point])
    offsets /= np.sqrt(shapely.area(polygons[polygon]))
    best = first_of_each(polygon, offsets)
    best = best[offsets[best] < _NEAR_THE_MIDDLE]
    areas = np.full(len(points), np.nan)
    areas[point[best]] = areas_of(polygons[polygon[best]])
    return areas
