"""What a map shows, whichever way it is drawn: shapes and labels in Web Mercator metres."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.errors import InputError
from yiming.formats import Table, osm
from yiming.formats.geometry import Geometries, Positions, shifted
from yiming.formats.values import number_of
from yiming.maps.backdrop import Backdrop, Bounds, backdrop_of
from yiming.maps.style import KIND_NUMBERS, KINDS, METRES_PER_PIXEL, kind_of
from yiming.names.parsing import parse_name
from yiming.names.records import Place, Source, Translation

__all__ = ["Bounds", "Label", "Scene", "Shape", "scene_of"]

EARTH_RADIUS = 6378137.0
_POLE = 85.0
_SMALLEST_VIEW = 1500.0
_SUBURB_REACH = 6000.0
_FEW_ENOUGH_TO_SHOW_ALL = 1000
_AREA_PIXELS, _LINE_PIXELS = 40, 300
"""How large an area and how long a line are when their labels are due."""


class Shape(NamedTuple):
    """A polygon or line of the base map."""

    kind: int
    row: int
    """-1 for a feature of the backdrop, which is no row of the table."""
    geometry: shapely.Geometry


class Label(NamedTuple):
    """A name that may be written at its row's anchor, or along `line`."""

    zoom: float
    row: int
    line: shapely.LineString | None = None


class Scene(NamedTuple):
    places: Sequence[Place]
    translations: Sequence[Translation]
    kinds: list[int]
    anchors: NDArray[np.float64]
    """A point on each row's feature, NaN where it has no position."""
    dots: NDArray[np.bool_]
    """Which rows are points, and so are marked with a dot."""
    shapes: list[Shape]
    labels: list[Label]
    """The most important first."""
    view: Bounds
    frame: Bounds | None
    """The box that the data was cut to, if it says."""
    credit: str
    title: str = ""


def scene_of(
    table: Table,
    places: Sequence[Place],
    positions: Positions,
    translations: Sequence[Translation],
    bbox: Bounds | None = None,
) -> Scene:
    """Lay out the rows of a table, over the unnamed features of its file if it has any."""
    if shapely.is_missing(positions.geometries).all():
        cause = Counter(positions.problems.values()).most_common(1) or [("no rows", 0)]
        raise InputError(
            f"{table.source} has no usable position ({cause[0][0]}); give longitude and latitude, "
            "or a file that names its coordinate system"
        )
    seam = _seam(positions.geometries)
    geometries = _projected(positions.geometries, seam)
    backdrop = backdrop_of(table)
    kinds = _kinds(places, geometries, backdrop)
    frame = backdrop.frame and _projected_box(backdrop.frame, seam)
    inside = _cut(geometries, frame)
    located = np.where(shapely.is_missing(inside), geometries, inside)
    anchors = _anchors(located)
    shown = ~shapely.is_missing(inside) & [not KINDS[kind].hidden for kind in kinds]
    dots = shown & (shapely.get_dimensions(inside) == 0)
    unnamed = _cut(_projected(backdrop.geometries, seam), frame)
    rows = np.flatnonzero(shown & ~dots).tolist()
    shapes = _shapes(unnamed, backdrop.kinds, [-1] * len(unnamed))
    shapes += _shapes(inside[rows], [kinds[row] for row in rows], rows)
    named = shown & [bool(p.name or t.name_zh) for p, t in zip(places, translations, strict=True)]
    zooms = np.array([KINDS[kind].zoom for kind in kinds]) - _fame(table, places, translations)
    zooms -= _sprawl(anchors, kinds)
    labelled = inside.copy()
    labelled[~named] = None
    labels = _labels(labelled, zooms, places, kinds)
    view = _projected_box(bbox, seam) if bbox else frame or _bulk(located, anchors)
    if bbox and not shapely.intersects(located, shapely.box(*view)).any():
        raise InputError("nothing lies within --bbox; give west,south,east,north in degrees")
    credit = table.credit or (osm.CREDIT if osm.is_from_osm(table) else "")
    return Scene(places, translations, kinds, anchors, dots, shapes, labels, view, frame, credit)


def _kinds(places: Sequence[Place], geometries: Geometries, backdrop: Backdrop) -> list[int]:
    """Each row's kind, by its category or, in a table without any, by its name."""
    categories = [place.category for place in places]
    if not any(categories):
        categories = [parse_name(place.name[:256]).category for place in places]
    kinds = list(map(kind_of, categories))
    for row in np.flatnonzero(shapely.get_dimensions(geometries) == 1).tolist():
        if not KINDS[kinds[row]].stroke and not KINDS[kinds[row]].hidden:
            # In an extract, this is what is left of an area that was cut off.
            kinds[row] = KIND_NUMBERS["hidden" if backdrop.kinds else "other"]
    for row in backdrop.hidden_rows:
        kinds[row] = KIND_NUMBERS["hidden"]
    return kinds


def _seam(geometries: Geometries) -> float:
    """The longitude at which to cut the globe: 0 if the data lies across 180, else -180."""
    west, _, east, _ = shapely.bounds(geometries[~shapely.is_missing(geometries)]).T
    turned = np.where(east < 0, 360, 0)
    across = (east + turned).max() - (west + turned).min()
    if (east - west).max() < 180 and across < east.max() - west.min():
        return 0
    # A few far-flung outliers do not decide: a map of New Zealand keeps its eastern islands.
    return 0 if np.mean(abs(west + east) > 300) > 0.9 else -180


def _mercator(points: NDArray[np.float64]) -> NDArray[np.float64]:
    x, y = np.radians(points[:, 0]), np.radians(points[:, 1].clip(-_POLE, _POLE))
    return np.column_stack([EARTH_RADIUS * x, EARTH_RADIUS * np.arcsinh(np.tan(y))])


def _projected(geometries: Geometries, seam: float) -> Geometries:
    geometries = geometries.copy()
    beyond = shapely.bounds(geometries)[:, 2] < seam
    geometries[beyond] = shifted(geometries[beyond], 360)
    projected: Geometries = shapely.transform(geometries, _mercator)
    return projected


def _projected_box(box: Bounds, seam: float) -> Bounds:
    west, south, east, north = box
    if not (-90 <= south < north <= 90 and west != east and max(abs(west), abs(east)) <= 360):
        raise InputError("--bbox is west,south,east,north in degrees, such as -0.2,51.4,0.1,51.6")
    east += 360 * (east < west)
    turn = 360 if east < seam else -360 if west >= seam + 360 else 0
    x0, y0, x1, y1 = _mercator(np.array([[west + turn, south], [east + turn, north]])).ravel()
    return float(x0), float(y0), float(x1), float(y1)


def _cut(geometries: Geometries, frame: Bounds | None) -> Geometries:
    """What lies within the frame, or None."""
    if frame is None:
        return geometries
    cut: Geometries = shapely.clip_by_rect(geometries, *frame)
    cut[shapely.is_empty(cut)] = None
    return cut


def _anchors(geometries: Geometries) -> NDArray[np.float64]:
    """A point itself, the middle of a line, or the spot deepest inside an area."""
    points = geometries.copy()
    for row in np.flatnonzero(shapely.get_type_id(geometries) > 0):
        part = max(_simple_parts(geometries[row]), key=lambda each: (each.area, each.length))
        if part.area and part.is_valid:
            part = shapely.maximum_inscribed_circle(part, part.area**0.5 / 20).interpolate(0)
        elif part.geom_type == "LineString":
            part = part.interpolate(0.5, normalized=True)
        points[row] = part.centroid
    anchors: NDArray[np.float64] = shapely.bounds(points)[:, :2]
    return anchors


def _simple_parts(geometry: shapely.Geometry) -> list[shapely.Geometry]:
    if not hasattr(geometry, "geoms"):
        return [geometry]
    return [simple for part in geometry.geoms for simple in _simple_parts(part)]


def _shapes(geometries: Geometries, kinds: Sequence[int], rows: Sequence[int]) -> list[Shape]:
    """Single polygons, wound so that holes stay open when many are filled at once, and lines."""
    return [
        Shape(kind if KINDS[kind].fill or KINDS[kind].stroke else KIND_NUMBERS["other"], row, part)
        for geometry, kind, row in zip(
            shapely.orient_polygons(geometries), kinds, rows, strict=True
        )
        if geometry is not None
        for part in _simple_parts(geometry)
        if part.length
    ]


def _fame(
    table: Table, places: Sequence[Place], translations: Sequence[Translation]
) -> NDArray[np.float64]:
    """How many zooms early each label is due: for a conventional name, namesakes or people."""
    namesakes = Counter(translation.origin for translation in translations if translation.origin)
    fame: NDArray[np.float64] = (
        np.array([translation.source is Source.GAZETTEER for translation in translations]) * 1.5
    )
    fame += np.log10([1 + namesakes[place.name] for place in places]).clip(0, 1) / 2
    if column := table.column(["population", "pop_max", "pop"]):
        people = np.array([number_of(text.replace(",", "")) or 0 for text in table.texts(column)])
        fame += np.log10(people.clip(100)) - 2
    return fame


def _sprawl(anchors: NDArray[np.float64], kinds: list[int]) -> NDArray[np.float64]:
    """How many zooms early a town is due for its suburbs, which tell its size if nothing does."""
    towns = np.isin(kinds, [KIND_NUMBERS["town"], KIND_NUMBERS["city"]])
    suburbs = shapely.STRtree(shapely.points(anchors[np.equal(kinds, KIND_NUMBERS["locality"])]))
    near, _ = suburbs.query(shapely.points(anchors[towns]), "dwithin", _SUBURB_REACH)
    sprawl = np.zeros(len(kinds))
    sprawl[towns] = 2 * np.log10(1 + np.bincount(near, minlength=towns.sum()))
    return sprawl


def _labels(
    geometries: Geometries, zooms: NDArray[np.float64], places: Sequence[Place], kinds: list[int]
) -> list[Label]:
    """One label for each point and area, and one for each unbroken run of a street's ways."""
    dimensions = shapely.get_dimensions(geometries)
    areas = shapely.area(geometries) > 0
    fitting = _zoom_for(_AREA_PIXELS, np.sqrt(shapely.area(geometries[areas])))
    zooms[areas] = (zooms[areas] + fitting) / 2
    rows = np.flatnonzero((dimensions == 0) | (dimensions == 2))
    labels = list(map(Label, zooms[rows].tolist(), rows.tolist()))
    streets = defaultdict(list)
    for row in np.flatnonzero(dimensions == 1).tolist():
        streets[places[row].name, KINDS[kinds[row]].ink].append(row)
    for ways in streets.values():
        parts = [part for way in ways for part in _simple_parts(geometries[way]) if part.length]
        for line in shapely.get_parts(shapely.line_merge(shapely.MultiLineString(parts))):
            middle = line.interpolate(0.5, normalized=True)
            row = ways[np.argmin(shapely.distance(geometries[ways], middle))]
            zoom = (2 * zooms[row] + _zoom_for(_LINE_PIXELS, line.length)) / 3
            labels.append(Label(float(zoom), row, line))
    return sorted(labels, key=lambda label: label.zoom)


def _zoom_for(pixels: float, metres: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.log2(pixels * METRES_PER_PIXEL / metres))


def _bulk(geometries: Geometries, anchors: NDArray[np.float64]) -> Bounds:
    """The box round the data; of much data, round all but its far-flung outliers."""
    points = anchors[~np.isnan(anchors[:, 0])]
    low, high = shapely.total_bounds(geometries).reshape(2, 2)
    if len(points) > _FEW_ENOUGH_TO_SHOW_ALL:
        first, third = np.percentile(points, [25, 75], axis=0)
        reach = 1.5 * (third - first).max()
        near = points[((points >= first - reach) & (points <= third + reach)).all(axis=1)]
        low, high = np.percentile(near, [1, 99], axis=0)
    # A label beside a point at the edge needs room; a line or area at the edge was cut there.
    touches = (points <= low).any() or (points >= high).any()
    margin = np.maximum(0.07 * touches * (high - low).max(), (_SMALLEST_VIEW - (high - low)) / 2)
    x0, y0, x1, y1 = map(float, (*(low - margin), *(high + margin)))
    return x0, y0, x1, y1
