"""What a map shows, whichever way it is drawn: shapes and labels in Web Mercator metres."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.errors import InputError
from yiming.formats import Table, osm
from yiming.formats.geometry import Geometries, Positions
from yiming.geography import Ranking, rank_places
from yiming.geography.attributes import Attributes
from yiming.geography.kinds import KIND_NUMBERS, KINDS, NOTE, kind_below_ground, kind_number
from yiming.maps.backdrop import backdrop_of
from yiming.maps.labels import Label, Shield, anchors_of, labels_of, shields_of
from yiming.maps.projection import (
    EQUATOR,
    clipped,
    mercator,
    projected,
    projected_box,
    seam_of,
    single_parts,
    whole_world,
)
from yiming.names.categories import CATEGORIES, GROUPS, category_of, group_of
from yiming.names.records import Bounds, Place, Translation

_SMALLEST_VIEW = 1500.0
_FEW_ENOUGH_TO_SHOW_ALL = 1000
_INHABITED = mercator(np.array([[-180.0, -76], [180, 82]]))
"""A map of the world leaves out the poles, which Mercator's projection would make half of it."""
_LANDMARK_PROMINENCE = 7
_MAY_BE_LANDMARKS = [KIND_NUMBERS[name] for name in ("institution", "building", "business")]
_WIDE_PROMINENCE = 12.5
_WIDE = frozenset({
    "ocean", "sea", "gulf", "bay", "strait", "channel", "lake", "island", "islands", "peninsula",
    "mountains", "plain", "plateau", "desert", "national park",
})  # fmt: skip
"""A prominent feature of these categories is too wide for a dot, even if its file has a point."""


class MapShape(NamedTuple):
    """A polygon or line of the base map."""

    kind: int
    row: int
    """-1 for a feature of the backdrop, which is no row of the table."""
    geometry: shapely.Geometry


class Scene(NamedTuple):
    table: Table
    places: Sequence[Place]
    positions: Positions
    translations: Sequence[Translation]
    ranking: Ranking
    kinds: list[int]
    anchors: NDArray[np.float64]
    """A point on each row's feature, NaN where it has no position."""
    outside: NDArray[np.bool_]
    """Which rows have a position, but beyond the frame."""
    dots: NDArray[np.bool_]
    """Which rows are points, and so are marked with a dot."""
    shapes: list[MapShape]
    labels: list[Label]
    """The most prominent first."""
    label_states: dict[int, str]
    """The features, by the row that stands for each, whose label an editor has pinned or hidden."""
    shields: list[Shield]
    view: Bounds
    is_view_fixed: bool
    """Whether the view is a box that the user or the file gave."""
    frame: Bounds | None
    """The box that the data was cut to, if it says."""
    credit: str
    title: str = ""
    note: str = NOTE

    @property
    def edge(self) -> Bounds | None:
        """The box beyond which nothing is known: an extract's frame, or a world map's sides."""
        west, _, east, _ = self.view
        is_whole_world = east - west > 0.95 * EQUATOR
        return self.frame or (whole_world((west + east) / 2) if is_whole_world else None)

    @property
    def has_coasts(self) -> bool:
        """Whether `coasts.with_coasts` has put the world's sea and land under the features."""
        return bool(self.shapes) and self.shapes[0].kind == KIND_NUMBERS["ocean"]

    @property
    def notes(self) -> list[str]:
        """The credit and the note, of which either may be empty."""
        return list(filter(None, (self.credit, self.note)))

    def lines_of(self, row: int) -> list[str]:
        """A row's Chinese and English names. One that would repeat the other is left out."""
        names = (self.translations[row].name_zh, self.places[row].name)
        return list(filter(None, dict.fromkeys(" ".join(name.split()) for name in names)))


def scene_of(
    table: Table,
    places: Sequence[Place],
    positions: Positions,
    translations: Sequence[Translation],
    bbox: Bounds | None = None,
    *,
    ranking: Ranking | None = None,
    labels: Mapping[int, str] | None = None,
    only: Collection[str] = (),
    without: Collection[str] = (),
    extract: Path | None = None,
) -> Scene:
    """Lay out the rows of a table, over the unnamed features of its extract if it has one.

    `labels` says which rows' labels are "pinned" or "hidden". `only` and `without` list the
    categories, or groups of them, that are named or not named.
    """
    if shapely.is_missing(positions.geometries).all():
        cause = Counter(positions.problems.values()).most_common(1) or [("no rows", 0)]
        raise InputError(
            f"{table.source} has no usable position ({cause[0][0]}); give longitude and latitude, "
            "or a file that names its coordinate system"
        )
    ranking = ranking or rank_places(table, places, positions, translations)
    attributes, backdrop = Attributes(table), backdrop_of(table, extract)
    seam = seam_of(positions.geometries)
    geometries = projected(positions.geometries, seam)
    frame = backdrop.frame and projected_box(backdrop.frame, seam)
    inside = clipped(geometries, frame)
    outside = shapely.is_missing(inside) & ~shapely.is_missing(geometries)
    located = np.where(outside, geometries, inside)
    anchors = anchors_of(located)
    view = projected_box(bbox, seam) if bbox else frame or _bulk(located, anchors)
    if bbox and not shapely.intersects(located, shapely.box(*view)).any():
        raise InputError("nothing lies within --bbox; give west,south,east,north in degrees")
    _move_into_view(anchors, inside, view)

    kinds = _kinds(ranking, inside, attributes, is_extract=osm.is_from_osm(table))
    shown = ~shapely.is_missing(inside) & [not KINDS[kind].hidden for kind in kinds]
    is_point = shapely.get_dimensions(inside) == 0
    unnamed = clipped(projected(backdrop.geometries, seam), frame)
    rows = np.flatnonzero(shown & ~is_point)
    shapes = shapes_of(unnamed, np.array(backdrop.kinds), np.full(len(unnamed), -1))
    shapes += shapes_of(inside[rows], np.array(kinds)[rows], rows)

    named = shown & (ranking.prominence > 0) & passing_filters(ranking.categories, only, without)
    named &= [bool(p.name or t.name_zh) for p, t in zip(places, translations, strict=True)]
    is_wide = ranking.prominence >= _WIDE_PROMINENCE
    is_wide[is_wide] = [
        category_of(ranking.categories[r]) in _WIDE for r in np.flatnonzero(is_wide)
    ]
    states = {int(ranking.feature[row]): str(state) for row, state in (labels or {}).items()}
    return Scene(
        table=table,
        places=places,
        positions=positions,
        translations=translations,
        ranking=ranking,
        kinds=kinds,
        anchors=anchors,
        outside=outside,
        dots=named & is_point & ~is_wide & [KINDS[kind].marker != "none" for kind in kinds],
        shapes=shapes,
        labels=labels_of(np.where(named, inside, np.array(None)), kinds, ranking),
        label_states={row: state for row, state in states.items() if state != "automatic"},
        shields=shields_of(
            np.concatenate([unnamed, inside]),
            backdrop.kinds + kinds,
            backdrop.refs + attributes.texts("ref"),
        ),
        view=view,
        is_view_fixed=bool(bbox or frame),
        frame=frame,
        credit=table.credit or (osm.CREDIT if osm.is_from_osm(table) else ""),
    )


def _kinds(
    ranking: Ranking, geometries: Geometries, attributes: Attributes, *, is_extract: bool
) -> list[int]:
    """Each row's kind of style."""
    kinds = np.array(list(map(kind_number, ranking.categories)))
    dimensions = shapely.get_dimensions(geometries)
    has_no_line_style = np.array([not kind.stroke and not kind.hidden for kind in KINDS])
    # In an extract, such a line is what is left of an area that was cut off.
    kinds[(dimensions == 1) & has_no_line_style[kinds]] = KIND_NUMBERS[
        "hidden" if is_extract else "other"
    ]
    below = np.flatnonzero((dimensions == 1) & attributes.underground())
    kinds[below] = [kind_below_ground(ranking.categories[row]) for row in below]
    # A river's relation repeats its ways, with the buried ones.
    kinds[(dimensions == 1) & np.equal(attributes.texts("type"), "waterway")] = KIND_NUMBERS[
        "hidden"
    ]
    is_landmark = np.isin(kinds, _MAY_BE_LANDMARKS) & (ranking.prominence >= _LANDMARK_PROMINENCE)
    kinds[is_landmark & ((dimensions == 0) | attributes.has("building"))] = KIND_NUMBERS["landmark"]
    return list(kinds.tolist())


def passing_filters(
    categories: list[str], only: Collection[str], without: Collection[str]
) -> NDArray[np.bool_]:
    """Which rows pass the filters."""
    forms = {
        category: {category.lower(), category_of(category), group_of(category_of(category))}
        for category in set(categories)
    }
    known = {*CATEGORIES, *GROUPS}.union(*forms.values()) - {""}
    kept, dropped = ({word.strip().lower() for word in words} for words in (only, without))
    if unknown := sorted((kept | dropped) - known):
        raise InputError(
            f"there is no category {unknown[0]!r}; give one that the file has, one such as museum "
            f"or stream, or a group: {', '.join(GROUPS)}"
        )
    passes = {c: bool(not kept or kept & own) and not dropped & own for c, own in forms.items()}
    return np.array([passes[category] for category in categories])


def _move_into_view(anchors: NDArray[np.float64], geometries: Geometries, view: Bounds) -> None:
    """Anchor each line or area that the view cuts in the part of it that shows."""
    bounds = shapely.bounds(geometries)
    is_cut = (bounds[:, :2] < view[:2]).any(axis=1) | (bounds[:, 2:] > view[2:]).any(axis=1)
    rows = np.flatnonzero(is_cut & (shapely.get_dimensions(geometries) > 0))
    moved = anchors_of(clipped(geometries[rows], view))
    anchors[rows] = np.where(np.isnan(moved), anchors[rows], moved)


def shapes_of(
    geometries: Geometries, kinds: NDArray[np.int64], rows: NDArray[np.int64]
) -> list[MapShape]:
    """Single polygons, wound so that holes stay open when many are filled at once, and lines."""
    parts, owners = single_parts(geometries)
    styled = [n if k.fill or k.stroke else KIND_NUMBERS["other"] for n, k in enumerate(KINDS)]
    styles = np.take(styled, kinds[owners].astype(int))
    # A running track that is mapped as a line has the kind of a pitch, which has only a fill.
    can_be_drawn = (shapely.area(parts) > 0) | np.take([bool(k.stroke) for k in KINDS], styles)
    kept = can_be_drawn & (shapely.length(parts) > 0)
    parts = shapely.orient_polygons(parts[kept])
    return list(map(MapShape, styles[kept].tolist(), rows[owners[kept]].tolist(), parts))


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
    low, high = low - margin, high + margin
    if low[1] < 0 < high[1]:
        low[1], high[1] = max(low[1], _INHABITED[0, 1]), min(high[1], _INHABITED[1, 1])
    x0, y0, x1, y1 = map(float, (*low, *high))
    return x0, y0, x1, y1
