"""True sizes of features, and their nearest neighbours, anywhere on the globe."""

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.geometry import Geometries

Floats = NDArray[np.float64]
Rows = NDArray[np.int64]

_METRES_PER_DEGREE = 111_195.0
_POLE = 89.0
_FEW_CANDIDATES = 150


def areas_of(geometries: Geometries) -> Floats:
    """Square metres, by way of a projection that keeps areas; 0 for a line, a point or None."""
    areas = np.zeros(len(geometries))
    rows = shapely.get_dimensions(geometries) == 2

    def equal_area(points: Floats) -> Floats:
        return np.column_stack([points[:, 0], np.degrees(np.sin(np.radians(points[:, 1])))])

    areas[rows] = shapely.area(shapely.transform(geometries[rows], equal_area))
    return areas * _METRES_PER_DEGREE**2


def first_of_each(keys: Rows, costs: Floats) -> Rows:
    """For each key, the index of its cheapest item."""
    ranked = np.lexsort((costs, keys))
    return ranked[np.flatnonzero(np.diff(keys[ranked], prepend=-1))]


class Centres:
    """One point for each feature, between which distances and directions are measured."""

    def __init__(self, geometries: Geometries) -> None:
        points = geometries.copy()
        extended = shapely.get_type_id(geometries) > 0
        points[extended] = shapely.point_on_surface(geometries[extended])
        longitudes, latitudes = shapely.bounds(points).reshape(-1, 4)[:, :2].T
        self.located: NDArray[np.bool_] = ~np.isnan(longitudes)
        # The plane is cut opposite the data's mean longitude, so that 179 and -179 are neighbours.
        middle = np.angle(np.exp(1j * np.radians(longitudes[self.located])).sum(), deg=True)
        self._east = (longitudes - middle + 180) % 360 - 180
        self._north = latitudes.clip(-_POLE, _POLE)
        # Mercator's projection keeps angles, so what is nearest on it is nearest on the ground.
        mercator = np.degrees(np.arcsinh(np.tan(np.radians(self._north))))
        self._points = shapely.points(self._east, mercator)

    def offsets(self, starts: Rows, ends: Rows) -> tuple[Floats, Floats]:
        """The metres east and north from each start to its end."""
        shrink = np.cos(np.radians(self._north[starts] + self._north[ends]) / 2)
        east = (self._east[ends] - self._east[starts]) * shrink
        north = self._north[ends] - self._north[starts]
        return east * _METRES_PER_DEGREE, north * _METRES_PER_DEGREE

    def metres(self, starts: Rows, ends: Rows) -> Floats:
        return np.asarray(np.hypot(*self.offsets(starts, ends)))

    def nearest(self, rows: Rows, candidates: Rows) -> tuple[Rows, Floats]:
        """For each row, the nearest candidate and its metres; -1 and infinity if there is none."""
        found, metres = np.full(len(rows), -1), np.full(len(rows), np.inf)
        candidates = candidates[self.located[candidates]]
        asked = np.flatnonzero(self.located[rows])
        if len(candidates) and len(asked):
            # A tie goes by position, and not by the order of the file's rows.
            candidates = candidates[np.lexsort((self._east[candidates], self._north[candidates]))]
            found[asked] = candidates[self._nearest_among(rows[asked], candidates)]
            metres[asked] = self.metres(rows[asked], found[asked])
        return found, metres

    def _nearest_among(self, rows: Rows, candidates: Rows) -> Rows:
        if len(candidates) > _FEW_CANDIDATES:
            return np.asarray(shapely.STRtree(self._points[candidates]).nearest(self._points[rows]))
        # Trying each of a few candidates on all rows at once is several times faster than a tree.
        x, y = shapely.get_coordinates(self._points[rows]).T.copy()
        best, least = np.zeros(len(rows), dtype=np.int64), np.full(len(rows), np.inf)
        for number, (east, north) in enumerate(shapely.get_coordinates(self._points[candidates])):
            squares = (x - east) ** 2 + (y - north) ** 2
            best[squares < least] = number
            np.minimum(least, squares, out=least)
        return best

    def spacing(self, rows: Rows, candidates: Rows) -> Floats:
        """The metres from each row to the nearest candidate that lies elsewhere."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        tree = shapely.STRtree(self._points[candidates])
        asked, found = tree.query_nearest(self._points[distinct], exclusive=True, all_matches=False)
        metres = np.full(len(distinct), np.inf)
        metres[asked] = self.metres(distinct[asked], candidates[found])
        return metres[inverse]

    def within(self, rows: Rows, candidates: Rows, reach: float) -> tuple[Rows, Rows]:
        """Every pair of a row and a candidate that are at most `reach` metres apart."""
        rows = rows[self.located[rows]]
        degrees = reach / _METRES_PER_DEGREE / np.cos(np.radians(self._north[rows]))
        tree = shapely.STRtree(self._points[candidates])
        asked, found = tree.query(self._points[rows], "dwithin", degrees)
        return rows[asked], candidates[found]

    def spread(self) -> float:
        """The degrees, east or north, over which the middle half of the features lie."""
        if not self.located.any():
            return 0
        points = np.column_stack([self._east, self._north])[self.located]
        return float(np.diff(np.percentile(points, [25, 75], axis=0), axis=0).max())
