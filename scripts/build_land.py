"""Make the maps' outline of the land: python scripts/build_land.py FOLDER

The folder has Natural Earth's shapefiles ne_10m_land and ne_10m_lakes. Large lakes become holes.
"""

import sys
from pathlib import Path

import numpy as np
import pyogrio.raw
import shapely

from yiming.geography.land import LAND_FILE, STEPS_PER_DEGREE

SMALLEST_LAKE = 0.003
LEVELS = {"fine": (0.003, 0.00002), "coarse": (0.2, 0.3)}
"""The tolerance in degrees, and the least area of an island or lake in square degrees."""


def polygons_in(path: Path) -> np.ndarray:
    geometries = shapely.from_wkb(pyogrio.raw.read(path, columns=[])[2])
    polygons = shapely.get_parts(shapely.make_valid(geometries, method="structure"))
    # Natural Earth has a made-up islet at 0°, 0°, by which to spot failed geocoding.
    return polygons[~shapely.contains_xy(polygons, 0, 0)]


def main(folder: Path) -> None:
    land = polygons_in(folder / "ne_10m_land.shp")
    lakes = polygons_in(folder / "ne_10m_lakes.shp")
    arrays = {}
    for level, (tolerance, least_area) in LEVELS.items():
        dry = shapely.union_all(land[shapely.area(land) > least_area])
        wet = shapely.union_all(lakes[shapely.area(lakes) > max(least_area, SMALLEST_LAKE)])
        parts = shapely.simplify(shapely.get_parts(dry - wet), tolerance)
        parts = shapely.get_parts(shapely.set_precision(parts, 1 / STEPS_PER_DEGREE))
        _, points, (rings, polygons) = shapely.to_ragged_array(parts[~shapely.is_empty(parts)])
        steps = np.diff(np.rint(points * STEPS_PER_DEGREE), axis=0, prepend=0).astype(np.int32)
        arrays |= {f"{level}_steps": steps.T.copy(), f"{level}_rings": rings}
        arrays[f"{level}_polygons"] = polygons
        print(f"{level}: {len(polygons) - 1:,} polygons, {len(points):,} points")
    np.savez_compressed(LAND_FILE, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
