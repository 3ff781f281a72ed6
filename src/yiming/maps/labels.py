"""The labels and route shields that a map may have, and where each may go."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.geometry import Geometries
from yiming.geography import Ranking
from yiming.geography.kinds import KINDS
from yiming.geography.prominence import LAST_ZOOM
from yiming.maps.projection import single_parts

_MOST_RUNS = 8
_SHARPEST_TURN = math.radians(40)
_AREAS_WITH_A_CHOICE = 200
_MOST_PLACES_INSIDE = 12
_ROUTE_NUMBER = re.compile(r"[^\W_][\w .-]{0,7}")


class Label(NamedTuple):
    """A name that may be written at its row's anchor, or along `line`."""

    zoom: float
    """The zoom at which it is due."""
    row: int
    line: shapely.LineString | None = None
    inside: Sequence[tuple[float, float]] = ()
    """Other points of a large area, in case its anchor is taken or out of view."""


class Shield(NamedTuple):
    """A road's number, which may be written anywhere on `lines`."""

    number: str
    kind: int
    lines: list[shapely.LineString]


def anchors_of(geometries: Geometries) -> NDArray[np.float64]:
    """A point itself, the middle of a line, or the spot deepest inside an area; NaN for None."""
    points = geometries.copy()
    extended = np.flatnonzero(shapely.get_type_id(geometries) > 0)
    parts, owners = single_parts(geometries[extended])
    order = np.lexsort((shapely.length(parts), shapely.area(parts), owners))
    largest = order[np.flatnonzero(np.diff(owners[order], append=-1))]
    parts, rows = parts[largest], extended[owners[largest]]
    lines = shapely.get_dimensions(parts) == 1
    areas = (shapely.area(parts) > 0) & shapely.is_valid(parts)
    parts[lines] = shapely.line_interpolate_point(parts[lines], 0.5, normalized=True)
    tolerances = np.sqrt(shapely.area(parts[areas])) / 20
    parts[areas] = shapely.get_point(shapely.maximum_inscribed_circle(parts[areas], tolerances), 0)
    points[rows] = shapely.centroid(parts)
    anchors: NDArray[np.float64] = shapely.bounds(points)[:, :2]
    return anchors


def labels_of(geometries: Geometries, kinds: Sequence[int], ranking: Ranking) -> list[Label]:
    """A label for each feature that has a geometry here, or one for each run of its ways.

    The most prominent comes first.
    """
    rows_of = defaultdict(list)
    present = np.flatnonzero(~shapely.is_missing(geometries))
    for row, leader in zip(present.tolist(), ranking.feature[present].tolist(), strict=True):
        rows_of[leader].append(row)
    dimensions = shapely.get_dimensions(geometries).tolist()
    zooms = (LAST_ZOOM - ranking.prominence).tolist()
    labels, areas = [], 0
    for leader in filter(rows_of.__contains__, ranking.features()):
        rows = rows_of[leader]
        row = leader if leader in rows else rows[0]
        if dimensions[row] == 1:
            # A street's name goes on its carriageway, and not on the cycle track beside it.
            is_dashed = bool(KINDS[kinds[row]].dash)
            ways = [
                w for w in rows if dimensions[w] == 1 and (is_dashed or not KINDS[kinds[w]].dash)
            ]
            labels += [
                Label(zooms[row], row, run) for run in runs_of(geometries[ways])[:_MOST_RUNS]
            ]
        elif dimensions[row] == 2 and (areas := areas + 1) <= _AREAS_WITH_A_CHOICE:
            labels.append(Label(zooms[row], row, None, _places_inside(geometries[row])))
        else:
            labels.append(Label(zooms[row], row))
    return labels


def shields_of(geometries: Geometries, kinds: Sequence[int], refs: Sequence[str]) -> list[Shield]:
    """One shield for each route number of the main roads, the most important road first."""
    ways = defaultdict(list)
    for way, ref in enumerate(refs):
        if ref and KINDS[kinds[way]].shield and shapely.get_dimensions(geometries[way]) == 1:
            for number in filter(_ROUTE_NUMBER.fullmatch, map(str.strip, ref.split(";"))):
                ways[re.sub(r"^I (?=\d)", "I-", number)].append(way)
    shields = [
        Shield(number, max(kinds[way] for way in found), runs_of(geometries[found]))
        for number, found in ways.items()
    ]
    return sorted(shields, key=lambda shield: (-shield.kind, shield.number))


def runs_of(ways: Geometries) -> list[shapely.LineString]:
    """Ways joined end to end, straight on through each junction; the longest first."""
    if len(ways) == 1 and isinstance(ways[0], shapely.LineString):
        return [ways[0]]
    parts, _ = single_parts(ways)
    lines = parts[shapely.get_dimensions(parts) == 1]
    pieces = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
    if len(pieces) < 2:
        return list(pieces)
    paths = [shapely.get_coordinates(piece).tolist() for piece in _longest_first(pieces)]
    starting_at = defaultdict(list)
    for number, path in enumerate(paths):
        for directed in (path, path[::-1]):
            starting_at[tuple(directed[0])].append((number, directed))
    used: set[int] = set()
    runs = []
    for number, run in enumerate(paths):
        if number in used:
            continue
        used.add(number)
        for _ in ("forward", "backward"):
            while options := [
                (turn, other, path)
                for other, path in starting_at[tuple(run[-1])]
                if other not in used and (turn := _turn(run, path)) < _SHARPEST_TURN
            ]:
                _, other, path = min(options)
                used.add(other)
                run = run + path[1:]
            run = run[::-1]
        runs.append(shapely.LineString(run))
    return _longest_first(runs)


def _longest_first(lines: Sequence[shapely.LineString]) -> list[shapely.LineString]:
    return [lines[number] for number in np.argsort(-shapely.length(lines), kind="stable")]


def _turn(before: list[list[float]], after: list[list[float]]) -> float:
    """The angle by which the start of one path turns from the end of another."""
    arriving = math.atan2(before[-1][1] - before[-2][1], before[-1][0] - before[-2][0])
    leaving = math.atan2(after[1][1] - after[0][1], after[1][0] - after[0][0])
    return abs((leaving - arriving + math.pi) % math.tau - math.pi)


def _places_inside(area: shapely.Geometry) -> list[tuple[float, float]]:
    """Points of a lattice over an area, the farthest from its edge first."""
    west, south, east, north = area.bounds
    steps = (np.arange(7) + 0.5) / 7
    x, y = np.meshgrid(west + steps * (east - west), south + steps * (north - south))
    points = np.column_stack([x.ravel(), y.ravel()])[shapely.contains_xy(area, x, y).ravel()]
    if not len(points) or area.boundary is None:
        return []
    edge = shapely.simplify(area.boundary, (east - west) / 100)
    order = np.argsort(-shapely.distance(edge, shapely.points(points)), kind="stable")
    return list(map(tuple, points[order[:_MOST_PLACES_INSIDE]].tolist()))
