"""Which geometries that share a key lie near each other, in time near linear in their number.

Geometries are shapely objects in WGS84 longitude and latitude, or None where unknown.
"""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.graph.outlines import Outlines

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Geometries = NDArray[Any] | Sequence[Any]

_EARTH_RADIUS = 6_371_009.0
_CROWD = 8
"""How many members of one key stay visible in a grid cell, and how many answer one question."""
_FINEST_CELL = 25.0
_SEEKERS_AT_ONCE = 8_000
_KEY_SPACING = 2000.0
"""Degrees between the copies of the world that keep keys apart in the one spatial index."""


class Keyed(NamedTuple):
    """Rows, each with the key under which it is looked for. A row may come under several keys."""

    rows: Integers
    keys: Integers


Allowed = Callable[[Integers, Integers], Mask]
"""Which pairs of positions among seekers and sought may count."""


class Shapes:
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
    def of_parts(cls, parts: Iterable[Geometries]) -> "Shapes":
        """The shapes of a large map, of which only the bounds stay in memory."""
        joined, outlines, columns = cls([]), Outlines(), []
        for part in map(cls, parts):
            outlines.extend(part.geometries(part._outline_of))
            columns.append(part._columns())
        for name in joined._columns():
            setattr(joined, name, np.concatenate([part.pop(name) for part in columns]))
        joined._outlines, joined._outline_of = outlines, np.arange(len(joined.located))
        return joined

    def take(self, rows: Integers) -> "Shapes":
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

    def metres(self, first: Integers, second: Integers) -> Floats:
        """The distance between the closest points of each pair of rows; NaN where unknown."""
        metres = self._at_least(first, second)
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
        self, seekers: Keyed, sought: Keyed, reach: float
    ) -> Iterator[tuple[Integers, Integers]]:
        """Positions in `seekers` and in `sought` that share a key and may lie within reach.

        They come in one or more turns, each with all the pairs of some seekers. Of a crowd, only
        the first few in `sought` are seen from afar and the rest from close by, which bounds the
        number of pairs for each seeker.
        """
        shown = np.flatnonzero(self.located[sought.rows])
        shown = shown[np.argsort(sought.keys[shown], kind="stable")]
        keys = sought.keys[shown]
        starts, ends = (np.searchsorted(keys, seekers.keys, side) for side in ("left", "right"))
        counts = (ends - starts) * self.located[seekers.rows]

        # Most keys have so few members that trying them all is quicker than indexing them.
        crowds = np.unique(seekers.keys[counts > _CROWD])
        members = shown[np.isin(keys, crowds)]
        crowd_of = np.searchsorted(crowds, sought.keys[members])
        radii = self._visibility(Keyed(sought.rows[members], crowd_of), reach)
        members, crowd_of, radii = members[radii >= 0], crowd_of[radii >= 0], radii[radii >= 0]
        boxes, boxed = self._boxes(sought.rows[members], crowd_of, radii)
        index = shapely.STRtree(boxes)

        for turn in np.array_split(np.arange(len(counts)), 1 + len(counts) // _SEEKERS_AT_ONCE):
            few, asking = turn[counts[turn] <= _CROWD], turn[counts[turn] > _CROWD]
            seeker = np.repeat(few, counts[few])
            found = shown[starts[seeker] + np.arange(len(seeker)) - np.searchsorted(seeker, seeker)]
            close = self._at_least(seekers.rows[seeker], sought.rows[found]) <= reach
            asked = np.searchsorted(crowds, seekers.keys[asking])
            probes, probed = self._boxes(seekers.rows[asking], asked, 0.0)
            probe, box = index.query(probes)
            yield (
                np.concatenate([seeker[close], asking[probed[probe]]]),
                np.concatenate([found[close], members[boxed[box]]]),
            )

    def near(
        self, seekers: Keyed, sought: Keyed, reach: float, allowed: Allowed | None = None
    ) -> tuple[Integers, Integers, Floats]:
        """Of the `allowed` pairs `within` reach, each seeker's nearest few, and their metres."""
        turns = self.near_in_turns(seekers, sought, reach, allowed)
        seeker, found, metres = map(np.concatenate, zip(*turns, strict=True))
        return seeker, found, metres

    def near_in_turns(
        self, seekers: Keyed, sought: Keyed, reach: float, allowed: Allowed | None = None
    ) -> Iterator[tuple[Integers, Integers, Floats]]:
        for seeker, found in self.within(seekers, sought, reach):
            if allowed:
                keep = allowed(seeker, found)
                seeker, found = seeker[keep], found[keep]
            least = self._at_least(seekers.rows[seeker], sought.rows[found])
            keep = least <= reach
            seeker, found, least = seeker[keep], found[keep], least[keep]
            crowded = np.flatnonzero(np.bincount(seeker)[seeker] > _CROWD)
            crowded = crowded[np.lexsort((found[crowded], least[crowded]))]
            further = crowded[occurrence(seeker[crowded]) >= _CROWD]
            seeker, found = np.delete(seeker, further), np.delete(found, further)
            metres = self.metres(seekers.rows[seeker], sought.rows[found])
            keep = metres <= reach
            yield seeker[keep], found[keep], metres[keep]

    def _visibility(self, targets: Keyed, reach: float) -> Floats:
        """The size of the largest cell in which each target is among its key's first few, or -1."""
        radii = np.full(len(targets.rows), -1.0)
        longitude, latitude = np.radians(self.centres[targets.rows]).T
        ring = np.cos(latitude)
        space = np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
        size = max(reach, _FINEST_CELL)
        while size >= _FINEST_CELL and (radii < 0).any():
            cells = targets.keys
            for axis in np.floor(space * (_EARTH_RADIUS / size)).astype(np.int64):
                cells = cells * 1_000_003 + axis
            radii[(occurrence(cells) < _CROWD) & (radii < 0)] = size
            size /= 4
        return radii

    def _boxes(
        self, rows: Integers, keys: Integers, margin: Floats | float
    ) -> tuple[NDArray[Any], Integers]:
        """Bounds widened by `margin` metres, twice where they cross the antimeridian, and whose."""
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

    def _at_least(self, first: Integers, second: Integers) -> Floats:
        """The distance between bounding boxes, which for two points is the distance itself."""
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


def clashes(keys: Integers, variants: Integers, shapes: Shapes, metres: float) -> Integers:
    """The rows that lie within `metres` of another with the same key and a different variant.

    With Chinese names as keys and English names as variants, these are the different neighbours
    that have one rendering.
    """
    order = np.argsort(keys, kind="stable")
    differs = (np.diff(keys[order]) == 0) & (np.diff(variants[order]) != 0)
    rows = np.flatnonzero(np.isin(keys, keys[order[1:][differs]]))
    rows = rows[np.lexsort(shapes.centres[rows].T)]
    # Taking variants in turn keeps a rare one visible in a crowd of a common one.
    rows = rows[np.argsort(occurrence(keys[rows] * 1_000_003 + variants[rows]), kind="stable")]
    keyed, own = Keyed(rows, keys[rows]), variants[rows]
    clashing = np.zeros(len(keys), dtype=bool)
    for one, other, _ in shapes.near_in_turns(keyed, keyed, metres, lambda a, b: own[a] != own[b]):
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
    """A geometry that straddles the antimeridian, in one piece; one that rings the globe, as is."""
    moved = shapely.transform(geometry, lambda xy: np.stack([xy[:, 0] % 360, xy[:, 1]], axis=1))
    west, _, east, _ = moved.bounds
    width = geometry.bounds[2] - geometry.bounds[0]
    return moved if 0 < east - west < min(width, 270) else geometry
