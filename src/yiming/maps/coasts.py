"""The land and sea under the names of a region whose file has no coast of its own."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.geometry import Geometries, shifted
from yiming.geography.kinds import KIND_NUMBERS
from yiming.geography.land import land_polygons
from yiming.maps.projection import EQUATOR, mercator, single_parts, whole_world
from yiming.maps.scene import Scene, shapes_of
from yiming.names.records import Bounds

_CREDIT = "Coasts from Natural Earth"
_MAY_BE_AT_SEA = [KIND_NUMBERS[name] for name in ("sea", "water", "undersea", "coast", "island")]
_NARROWEST_VIEW = 150_000.0
"""The coast may be a kilometre out, which would show on a map of fewer metres than this."""
_STEPS_ACROSS = 6000
_MOST_POINTS_TRIED = 1000


def with_coasts(scene: Scene) -> Scene:
    """The scene over the world's sea and land, unless it has a backdrop or seas of its own.

    A small view gets none. Nor does a map whose towns and hills would mostly lie in the sea, as
    those of atolls or of an invented country do.
    """
    if any(shape.row < 0 or shape.kind == KIND_NUMBERS["sea"] for shape in scene.shapes):
        return scene
    inland = scene.anchors[~np.isin(scene.kinds, _MAY_BE_AT_SEA)]
    world = [
        shape
        for name, each in _world_around(scene.view, inland).items()
        for shape in shapes_of(each, np.full(len(each), KIND_NUMBERS[name]), np.full(len(each), -1))
    ]
    credit = " · ".join(filter(None, (scene.credit, _CREDIT)))
    return scene._replace(shapes=world + scene.shapes, credit=credit) if world else scene


def _world_around(view: Bounds, inland: NDArray[np.float64]) -> dict[str, Geometries]:
    """The "ocean", the "land" and, round the view, the "coastline"; in projected metres."""
    west, south, east, north = view
    size = max(east - west, north - south)
    if size < _NARROWEST_VIEW:
        return {}
    world = shapely.box(*whole_world((west + east) / 2))
    near = shapely.box(*view).buffer(size / 2, join_style="mitre") & world
    fine = _cut(land_polygons("fine"), near.bounds, size / _STEPS_ACROSS)
    tried = inland[shapely.contains_xy(near, inland)]
    tried = shapely.points(tried[:: 1 + len(tried) // _MOST_POINTS_TRIED])
    if 2 * shapely.STRtree(tried).query(fine, "contains").shape[1] < len(tried):
        return {}
    coarse = shapely.make_valid(_cut(land_polygons("coarse"), world.bounds, 0), method="structure")
    # Where the land was cut, at the edge of the detail or at 180°, there is no coast.
    left, bottom, right, top = near.buffer(-1, join_style="mitre").bounds
    edges = [left, *(x for x in (-EQUATOR / 2, EQUATOR / 2) if left < x < right), right]
    rings = shapely.boundary(fine)
    coasts = [shapely.clip_by_rect(rings, a + 1, bottom, b - 1, top) for a, b in pairwise(edges)]
    return {
        "ocean": np.array([world]),
        "land": np.concatenate([fine, shapely.difference(coarse, near)]),
        "coastline": np.concatenate(coasts),
    }


def _cut(degrees: Geometries, box: Bounds, tolerance: float) -> Geometries:
    """What lies of some polygons within a projected box, which may lie across 180°."""
    polygons = shapely.transform(degrees, mercator)
    west, south, east, north = box
    pieces = []
    for turn in (-EQUATOR, 0, EQUATOR):
        inside = shapely.clip_by_rect(polygons, west - turn, south, east - turn, north)
        parts, _ = single_parts(inside)
        pieces.append(shifted(parts[shapely.area(parts) > 4 * tolerance**2], turn))
    simple = shapely.simplify(np.concatenate(pieces), tolerance, preserve_topology=False)
    return single_parts(simple)[0]
