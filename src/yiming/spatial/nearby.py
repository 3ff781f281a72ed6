"""Which geometries that share a key lie near each other, in time near linear in their number.

Geometries are shapely objects in WGS84 longitude and latitude, or None where unknown.
"""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.spatial.outlines import Outlines

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Geometries = NDArray[Any] | Sequence[Any]

_EARTH_RADIUS = 6_371_009.0
_MOST_NEIGHBOURS = 8
"""How many targets a query gets at most. A key with more targets than this is called dense."""
_FINEST_CELL = 25.0
_QUERIES_AT_ONCE = 8_000
_KEY_SPACING = 2000.0
"""Each key's geometries are shifted by this many degrees, so that one index serves all keys."""


class Keyed(NamedTuple):
    """Rows, each with the key under which it is looked for. A row may come under several keys."""

    rows: Integers
    keys: Integers


Allowed = Callable[[Integers, Integers], Mask]
"""Which pairs of positions among queries and targets may count."""


class GeometryIndex:
    """The geometries of a map, ready for distances across the antimeridian and near the poles."""

    def __init__(self, geometries: Geometries) -> None:
        outlines = np.array(geometries, dtype=object)
        bounds = shapely.bounds(outlines).reshape(-1, 4)
        for row in np.flatnonzero(bounds[:, 2] - bounds[:, 0] > 180):
            outlines[row] = _unwrapped(outlines[row])
            bounds[row] = outlines[row].bounds
        self._outlines: NDArray[Any] | Outlines = outlines
        self._outline_of = np.arange(len(bounds))
        self.located: Mask = np.isfinite(bounds).all(axis=1)
        self.centres: Floats = (bounds[:, :2] + bounds[:, 2:]) / 2
        self._half_sizes = (bounds[:, 2:] - bounds[:, :2]) / 2
        self.is_point: Mask = (self._half_sizes == 0).all(axis=1)
        self._poleward = np.abs(bounds[:, 1::2]).max(axis=1)

    @classmethod
    def of_parts(cls, parts: Iterable[Geometries]) -> "GeometryIndex":
        """The shapes of a large map, of which only the bounds stay in memory."""
        joined, outlines, columns = cls([]), Outlines(), []
        for part in map(cls, parts):
            outlines.extend(part.geometries(part._outline_of))
            columns.append(part._columns())
        for name in joined._columns():
            setattr(joined, name, np.concatenate([part.pop(name) for part in columns]))
        joined._outlines, joined._outline_of = outlines, np.arange(len(joined.located))
        return joined

    def take(self, rows: Integers) -> "GeometryIndex":
        taken = copy.copy(self)
        vars(taken).update({name: column[rows] for name, column in self._columns().items()})
        return taken

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {name: column for name, column in vars(self).items() if name != "_outlines"}

    def geometries(self, rows: Integers) -> NDArray[Any]:
        return self._outlines[self._outline_of[rows]]

    def spans(self) -> Floats:
        """The metres from corner to corner of each geometry's bounds; 0 where unknown."""
        spans, rows = np.zeros(len(self.located)), self.located & ~self.is_point
        (width, height), latitudes = 2 * self._half_sizes[rows].T, self.centres[rows, 1]
        spans[rows] = _haversine(width, height, latitudes, latitudes)
        return spans

    def centre_distance(self, first: Integers, second: Integers) -> Floats:
        """The metres between the centres of the bounds of each pair of rows; NaN where unknown."""
        one, other = self.centres[first], self.centres[second]
        return _haversine(one[:, 0] - other[:, 0], one[:, 1] - other[:, 1], one[:, 1], other[:, 1])

    def metres(self, first: Integers, second: Integers) -> Floats:
        """The distance between the closest points of each pair of rows; NaN where unknown."""
        metres = self.box_gap(first, second)
        extended = ~(self.is_point[first] & self.is_point[second]) & np.isfinite(metres)
        first, second = first[extended], second[extended]
        turns = np.round((self.centres[first, 0] - self.centres[second, 0]) / 360)
        # Mercator's projection keeps angles, so the closest points on it are those on the globe.
        lines = shapely.shortest_line(self._projected(first), self._projected(second, turns))
        ends = shapely.get_coordinates(lines).reshape(-1, 2, 2)
        latitudes = np.degrees(np.arctan(np.sinh(np.radians(ends[..., 1]))))
        across, up = ends[:, 0, 0] - ends[:, 1, 0], latitudes[:, 0] - latitudes[:, 1]
        metres[extended] = _haversine(across, up, latitudes[:, 0], latitudes[:, 1])
        return metres

    def within(
        self, queries: Keyed, targets: Keyed, reach: float
    ) -> Iterator[tuple[Integers, Integers]]:
        """Positions in `queries` and in `targets` that share a key and may lie within reach.

        The pairs come in chunks, each with all the pairs of some queries. Where many targets of
        one key lie together, only the first few are found from the full `reach`, and the others
        from closer by. That bounds the number of pairs for each query.
        """
        shown = np.flatnonzero(self.located[targets.rows])
        shown = shown[np.argsort(targets.keys[shown], kind="stable")]
        keys = targets.keys[shown]
        starts, ends = (np.searchsorted(keys, queries.keys, side) for side in ("left", "right"))
        counts = (ends - starts) * self.located[queries.rows]

        # Most keys have so few members that trying them all is quicker than indexing them.
        dense_keys = np.unique(queries.keys[counts > _MOST_NEIGHBOURS])
        members = shown[np.isin(keys, dense_keys)]
        dense_key_of = np.searchsorted(dense_keys, targets.keys[members])
        radii = self._search_radii(Keyed(targets.rows[members], dense_key_of), reach)
        members, dense_key_of, radii = (
            members[radii >= 0],
            dense_key_of[radii >= 0],
            radii[radii >= 0],
        )
        boxes, boxed = self._boxes(targets.rows[members], dense_key_of, radii)
        index = shapely.STRtree(boxes)

        for chunk in np.array_split(np.arange(len(counts)), 1 + len(counts) // _QUERIES_AT_ONCE):
            is_dense = counts[chunk] > _MOST_NEIGHBOURS
            few, asking = chunk[~is_dense], chunk[is_dense]
            query = np.repeat(few, counts[few])
            found = shown[starts[query] + np.arange(len(query)) - np.searchsorted(query, query)]
            close = self.box_gap(queries.rows[query], targets.rows[found]) <= reach
            asked = np.searchsorted(dense_keys, queries.keys[asking])
            probes, probed = self._boxes(queries.rows[asking], asked, 0.0)
            probe, box = index.query(probes)
            yield (
                np.concatenate([query[close], asking[probed[probe]]]),
                np.concatenate([found[close], members[boxed[box]]]),
            )

    def near(
        self, queries: Keyed, targets: Keyed, reach: float, allowed: Allowed | None = None
    ) -> tuple[Integers, Integers, Floats]:
        """Of the `allowed` pairs `within` reach, each query's nearest few, and their metres."""
        chunks = self.near_in_chunks(queries, targets, reach, allowed)
        query, found, metres = map(np.concatenate, zip(*chunks, strict=True))
        return query, found, metres

    def near_in_chunks(
        self, queries: Keyed, targets: Keyed, reach: float, allowed: Allowed | None = None
    ) -> Iterator[tuple[Integers, Integers, Floats]]:
        for query, found in self.within(queries, targets, reach):
            if allowed:
                keep = allowed(query, found)
                query, found = query[keep], found[keep]
            least = self.box_gap(queries.rows[query], targets.rows[found])
            keep = least <= reach
            query, found, least = query[keep], found[keep], least[keep]
            over_limit = np.flatnonzero(np.bincount(query)[query] > _MOST_NEIGHBOURS)
            over_limit = over_limit[np.lexsort((found[over_limit], least[over_limit]))]
            further = over_limit[occurrence(query[over_limit]) >= _MOST_NEIGHBOURS]
            query, found = np.delete(query, further), np.delete(found, further)
            metres = self.metres(queries.rows[query], targets.rows[found])
            keep = metres <= reach
            yield query[keep], found[keep], metres[keep]

    def _search_radii(self, targets: Keyed, reach: float) -> Floats:
        """How far away each target can be found from, or -1 if it cannot be found.

        This is the size of the largest grid cell in which it is among the first few of its key.
        """
        radii = np.full(len(targets.rows), -1.0)
        longitude, latitude = np.radians(self.centres[targets.rows]).T
        ring = np.cos(latitude)
        space = np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
        size = max(reach, _FINEST_CELL)
        while size >= _FINEST_CELL and (radii < 0).any():
            cells = targets.keys
            for axis in np.floor(space * (_EARTH_RADIUS / size)).astype(np.int64):
                cells = cells * 1_000_003 + axis
            radii[(occurrence(cells) < _MOST_NEIGHBOURS) & (radii < 0)] = size
            size /= 4
        return radii

    def _boxes(
        self, rows: Integers, keys: Integers, margin: Floats | float
    ) -> tuple[NDArray[Any], Integers]:
        """The rows' bounds widened by `margin` metres, and the index in `rows` of each box.

        A box that crosses the antimeridian comes twice, once on each side.
        """
        up = np.degrees(margin / _EARTH_RADIUS) + np.zeros(len(rows))
        narrowing = np.cos(np.radians(np.minimum(self._poleward[rows] + up, 90)))
        half = self._half_sizes[rows] + np.stack([np.minimum(up / narrowing, 180), up], axis=1)
        centres = self.centres[rows]
        centres[:, 0] = _wrapped(centres[:, 0])
        crossing = np.flatnonzero(np.abs(centres[:, 0]) + half[:, 0] >= 180)
        owners = np.concatenate([np.arange(len(rows)), crossing])
        centres, half = centres[owners], half[owners]
        centres[len(rows) :, 0] -= np.copysign(360, centres[len(rows) :, 0])
        centres += keys[owners, None] * _KEY_SPACING
        # A diagonal has the bounds of its box, which are all that the index reads, and is cheaper.
        return shapely.linestrings(np.stack([centres - half, centres + half], axis=1)), owners

    def box_gap(self, first: Integers, second: Integers) -> Floats:
        """The metres between the bounding boxes of each pair of rows; NaN where unknown."""
        apart = self.centres[first] - self.centres[second]
        apart[:, 0] = _wrapped(apart[:, 0])
        gap = np.maximum(np.abs(apart) - self._half_sizes[first] - self._half_sizes[second], 0)
        return _haversine(gap[:, 0], gap[:, 1], self._poleward[first], self._poleward[second])

    def _projected(self, rows: Integers, turns: Floats | None = None) -> NDArray[Any]:
        """Geometries in Mercator's projection, in degrees, moved east by whole `turns`."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        projected = shapely.transform(self.geometries(distinct), _mercator)
        # Preparing indexes the segments; without it two coastlines take quadratic time.
        shapely.prepare(projected[shapely.get_num_coordinates(projected) > 32])
        projected = projected[inverse]
        if turns is not None:
            for pair in np.flatnonzero(turns):
                shift = np.array([360 * turns[pair], 0])
                projected[pair] = shapely.transform(projected[pair], shift.__add__)
        return np.asarray(projected)


def clashes(keys: Integers, variants: Integers, shapes: GeometryIndex, metres: float) -> Integers:
    """The rows that lie within `metres` of another with the same key and a different variant.

    With Chinese names as keys and English names as variants, these are the different neighbours
    that have one rendering.
    """
    order = np.argsort(keys, kind="stable")
    differs = (np.diff(keys[order]) == 0) & (np.diff(variants[order]) != 0)
    rows = np.flatnonzero(np.isin(keys, keys[order[1:][differs]]))
    rows = rows[np.lexsort(shapes.centres[rows].T)]
    # The variants alternate, so that a rare one is among the first few targets of a dense key.
    rows = rows[np.argsort(occurrence(keys[rows] * 1_000_003 + variants[rows]), kind="stable")]
    keyed, own = Keyed(rows, keys[rows]), variants[rows]
    clashing = np.zeros(len(keys), dtype=bool)
    for one, other, _ in shapes.near_in_chunks(keyed, keyed, metres, lambda a, b: own[a] != own[b]):
        clashing[rows[one]] = clashing[rows[other]] = True
    return np.flatnonzero(clashing)


def numbered(values: Sequence[Hashable]) -> Integers:
    """A number for each value, equal for equal values, in order of first appearance."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def occurrence(values: Integers) -> Integers:
    """How many equal values stand before each value."""
    order = np.argsort(values, kind="stable")
    ordered, positions = values[order], np.arange(len(values))
    starts = np.where(ordered != np.roll(ordered, 1), positions, 0)
    counts = np.empty(len(values), np.int64)
    counts[order] = positions - np.maximum.accumulate(starts)
    return counts


def connected_components(count: int, one: Integers, other: Integers) -> Integers:
    """The smallest index in each item's component, where `one[i]` is joined to `other[i]`."""
    roots = np.arange(count)
    while (roots[one] != roots[other]).any():
        ends = np.sort([roots[one], roots[other]], axis=0)
        np.minimum.at(roots, ends[1], ends[0])
        while (roots != (further := roots[roots])).any():
            roots = further
    return roots


def _haversine(across: Floats, up: Floats, latitude: Floats, other_latitude: Floats) -> Floats:
    narrowing = np.cos(np.radians(latitude)) * np.cos(np.radians(other_latitude))
    chord = np.sin(np.radians(up) / 2) ** 2 + narrowing * np.sin(np.radians(across) / 2) ** 2
    return np.asarray(2 * _EARTH_RADIUS * np.arcsin(np.sqrt(np.clip(chord, 0, 1))))


def _wrapped(longitudes: Floats) -> Floats:
    return longitudes - 360 * np.round(longitudes / 360)


def _mercator(points: Floats) -> Floats:
    latitudes = np.radians(np.clip(points[:, 1], -89.9999, 89.9999))
    return np.stack([points[:, 0], np.degrees(np.arcsinh(np.tan(latitudes)))], axis=1)


def _unwrapped(geometry: Any) -> Any:
    """Join a geometry that the antimeridian cuts in two. One that rings the globe is unchanged."""
    moved = shapely.transform(geometry, lambda xy: np.stack([xy[:, 0] % 360, xy[:, 1]], axis=1))
    west, _, east, _ = moved.bounds
    width = geometry.bounds[2] - geometry.bounds[0]
    return moved if 0 < east - west < min(width, 270) else geometry
