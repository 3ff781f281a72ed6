"""One rank of prominence, for the review queue, the labels, search and the index.

The work is done in the zoom levels of a web map. A feature starts at the zoom at which its
category is due for a label, and each sign of size or fame brings that zoom forward.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.decisions.identity import FeatureIndex
from yiming.decisions.link_column import origin_rows
from yiming.formats import Table
from yiming.formats.geometry import Geometries, Positions
from yiming.geography import fame, land
from yiming.geography.attributes import Attributes
from yiming.geography.category_tables import DATA, best_match
from yiming.geography.globe import Centres, Floats, Rows, areas_of, first_of_each
from yiming.names.categories import category_of, group_of
from yiming.names.columns import STATUS_COLUMNS
from yiming.names.datafiles import read_rows, split_cell
from yiming.names.places import parse_places
from yiming.names.records import Place, Translation
from yiming.spatial.nearby import GeometryIndex

LAST_ZOOM = 21.0
"""A feature's label is due at this zoom less its prominence."""
METRES_PER_PIXEL = 156543.034
"""At zoom 0; each zoom halves it."""

_LEAST_PROMINENCE = 0.1
_AREA_PIXELS, _LINE_PIXELS = 40, 300
"""How wide an area and how long a line are on the screen when size alone makes them due."""
_POPULATION_KEYS = ("population", "pop_max", "pop_est", "pop")
_SUBURB_REACH = 10_000.0
_SATELLITE_REACH = 30_000.0
_STATION_REACH = 300.0
_ENOUGH_TO_OUTLINE_WATER = 1000
_WIDEST_GAP = 25_000.0
"""A name farther than this from land is in the open sea, whose width is not its own."""
_OPEN_WATERS = ("ocean", "sea", "gulf", "bay", "strait", "channel", "harbour", "fjord", "estuary")
_REGION_DEGREES = 0.5
"""A smaller map may hold a part of an island or lake, and not the point that names it."""
_ATLAS_WIDTH = 10_000.0
"""An island or lake of this many metres across is in a small atlas; ten times wider, on a globe."""
_SOME_AREAS = 0.02
_USUALLY_AREAS = ("park", "institution", "water")
_GONE = re.compile(
    r"\b(replaced|discontinued|superseded|obsolete|rescinded|withdrawn|retired|proposed|former"
    r"|historic(al)?|closed|disused|demolished|abandoned)\b",
    re.IGNORECASE,
)
_NOTE = re.compile(r"\(([^()]*)\)\s*$")
_NUMBERED_PART = re.compile(
    r"\b(bore|platform|gate|stop|stand|exit|entrance|track|berth|block|lot|unit|wing)"
    r" (\d+[a-z]?|[a-z])$"
)


class Ranking(NamedTuple):
    """How prominent each row of a table is, and which rows are one feature."""

    prominence: Floats
    """About 2 for a shop, 6 for a street and 15 for a city; each unit is one zoom level.

    It is 0 for what no reader looks for: a stop position, an entrance, a route, or a feature that
    is proposed, buried or replaced.
    """
    feature: Rows
    """The row that stands for each row's feature: one for all the ways of a street."""
    categories: list[str]
    """Each row's category as its file has it or, in a file without any, as its name implies."""
    origins: dict[int, int]
    """The row that each derived row is named after."""

    def features(self) -> list[int]:
        """One row for each feature, the most prominent first."""
        rows = np.flatnonzero(self.feature == np.arange(len(self.feature)))
        return list(rows[np.argsort(-self.prominence[rows], kind="stable")].tolist())


class _Rule(NamedTuple):
    zoom: float
    size_weight: float


_RULES = {
    match: _Rule(np.inf if zoom == "never" else float(zoom), float(weight))
    for zoom, weight, matches in read_rows("prominence.tsv", DATA)
    for match in split_cell(matches)
}
_UNKNOWN = _Rule(18, 0.6)


def rank_places(
    table: Table,
    places: Sequence[Place],
    positions: Positions | None,
    translations: Sequence[Translation] = (),
    *,
    index: FeatureIndex | None = None,
) -> Ranking:
    """Rank the rows of a table. With `translations`, the names that derive from a feature count.

    `index` is that of the places, if it is at hand.
    """
    if not places:
        return Ranking(np.zeros(0), np.zeros(0, dtype=np.int64), [], {})
    geometries = positions.geometries if positions else np.full(len(places), None)
    categories = [place.category for place in places]
    if not any(categories):
        categories = [name.category for name in parse_places(places)]
    index = index or FeatureIndex.of(places, geometries)
    rows = _described(places, categories, geometries, index)
    origins = origin_rows(places, geometries if positions else None, translations, index)
    attributes = Attributes(table)

    usual, weights = np.array(list(map(_rule, categories, rows.keys))).T
    dimensions = shapely.get_dimensions(geometries)
    underground = attributes.underground() & (dimensions == 1) & (rows.categories != "tunnel")
    never = (
        np.isinf(usual) | out_of_use(places, attributes) | (underground & (rows.groups != "road"))
    )
    # The ways of a river say which of it is buried, and the relation that joins them does not.
    never |= np.equal(attributes.texts("type"), "waterway") & (dimensions == 1)
    usual = np.where(never, LAST_ZOOM, np.minimum(usual, _zooms_of_buildings(attributes)))

    widths = _true_widths(geometries, rows.feature, never)
    in_atlas = _widths_in_atlas(geometries, rows, never)
    widths = np.fmax(widths, in_atlas)
    widths = np.fmax(widths, _open_water(geometries, rows, usual <= _RULES["strait"].zoom))
    zooms = usual + weights * np.nan_to_num(_zoom_to_fit(widths) - usual)
    if np.mean(dimensions == 2) > _SOME_AREAS:
        # Where outlines are drawn, a park or hospital that is only a point is a small one.
        zooms += 2 * weights * np.isnan(widths) * np.isin(rows.groups, _USUALLY_AREAS)
    zooms -= 1.5 * (in_atlas > _ATLAS_WIDTH) + 3 * (in_atlas > 10 * _ATLAS_WIDTH)
    zooms = _with_own_figures(zooms, rows.groups, attributes)
    zooms[never] = np.inf
    zooms -= _most_in_feature(fame.recorded(attributes), rows.feature)
    zooms -= fame.lent(rows, origins, usual)
    zooms -= fame.lent_to_districts(rows, zooms)
    zooms -= fame.established(rows, zooms)
    zooms -= _suburbs(rows, zooms, usual) * ~attributes.has(*_POPULATION_KEYS)
    zooms += _satellites(rows, zooms, usual) * ~attributes.has(*_POPULATION_KEYS)
    is_part = [bool(_NUMBERED_PART.search(key)) for key in rows.keys]
    zooms += 3 * (underground | is_part | _repeats_a_station(rows, zooms))

    prominence = np.where(never, 0, (LAST_ZOOM - zooms).clip(_LEAST_PROMINENCE)).round(2)
    return Ranking(*_by_feature(prominence, rows.feature), categories, origins)


def _described(
    places: Sequence[Place], categories: list[str], geometries: Geometries, index: FeatureIndex
) -> fame.Described:
    first_rows = list(range(len(places)))
    for rows in index.features:
        for row in rows[1:]:
            first_rows[row] = rows[0]
    canonical = list(map(category_of, categories))
    return fame.Described(
        places,
        index.keys,
        np.array(canonical),
        np.array(list(map(group_of, canonical))),
        np.array(first_rows),
        Centres(geometries),
    )


def _rule(category: str, key: str) -> _Rule:
    """A gazetteer's Channel may be a strait and its Stream a river, as the name's generic says."""
    rule, group = _listed_rule(category)
    if "=" in category or group not in ("water", "landform") or " " not in key:
        return rule
    ends = key.partition(" ")[0], key.rpartition(" ")[2]
    return min(rule, *(_GENERICS.get((group, word), rule) for word in ends))


def _zooms_of_buildings(attributes: Attributes) -> Floats:
    """A place of worship may be tagged as a cathedral only in what kind of building it is."""
    uses = attributes.texts("building")
    zooms = {use: _listed_rule(f"building={use}")[0].zoom if use else np.inf for use in set(uses)}
    return np.array([zooms[use] for use in uses])


@cache
def _listed_rule(category: str) -> tuple[_Rule, str]:
    return best_match(_RULES, category) or _UNKNOWN, group_of(category_of(category))


_GENERICS = {
    (group_of(category_of(word)), word): _listed_rule(word)[0]
    for word in ("strait", "river", "harbour", "harbor", "mount", "mountains")
}


def usual_zoom(category: str) -> float:
    """The zoom at which an ordinary feature of this category is due; infinite if it never is."""
    return _listed_rule(category)[0].zoom


def is_out_of_use(status: str) -> bool:
    """Whether a status such as "Replaced" or "historical" says that a name is not in use."""
    return bool(_GONE.search(status))


def out_of_use(places: Sequence[Place], attributes: Attributes) -> NDArray[np.bool_]:
    """Which names a status column, or a note such as "(historical)", says are not in use."""
    statuses = attributes.texts(*STATUS_COLUMNS)
    gone = set(filter(is_out_of_use, set(statuses)))
    notes = (place.name.endswith(")") and _NOTE.search(place.name) for place in places)
    noted = [bool(note and _GONE.fullmatch(note[1])) for note in notes]
    return np.logical_or([status in gone for status in statuses], noted)


def _true_widths(geometries: Geometries, feature: Rows, never: NDArray[np.bool_]) -> Floats:
    """The metres across each row's whole feature, or NaN for a point.

    A line counts as the area whose label would be due at the same zoom.
    """
    is_line = shapely.get_dimensions(geometries) == 1
    areas = np.bincount(feature, areas_of(geometries) * ~never, len(feature))
    lengths = np.bincount(
        feature, GeometryIndex(geometries).spans() * (is_line & ~never), len(feature)
    )
    widths = np.maximum(np.sqrt(areas), lengths * _AREA_PIXELS / _LINE_PIXELS)[feature]
    return np.where(widths > 0, widths, np.nan)


def _widths_in_atlas(
    geometries: Geometries, rows: fame.Described, never: NDArray[np.bool_]
) -> Floats:
    """The metres across the islands and lakes that a gazetteer has only as points."""
    widths = np.full(len(geometries), np.nan)
    is_point = (shapely.get_type_id(geometries) == 0) & ~never
    for kinds, outlines in ((["island"], land.islands), (["lake", "reservoir"], land.lakes)):
        points = np.flatnonzero(is_point & np.isin(rows.categories, kinds)).tolist()
        points = [row for row in points if _may_be_called(rows.keys[row], kinds)]
        if points and rows.centres.spread() > _REGION_DEGREES:
            is_known = fame.has_established_name(rows, points)
            widths[points] = np.sqrt(land.areas_named(outlines(), geometries[points], is_known))
    return widths


def _may_be_called(key: str, categories: list[str]) -> bool:
    """A gazetteer files Newton Rock under islands too, and Hinemoa Pool under lakes."""
    return " " not in key or any(category_of(word) in categories for word in key.split())


def _open_water(
    geometries: Geometries, rows: fame.Described, is_usually_wide: NDArray[np.bool_]
) -> Floats:
    """In a gazetteer of points, a wide bay or strait shows as a gap among the names on land."""
    groups, centres = rows.groups, rows.centres
    widths = np.full(len(groups), np.nan)
    is_point = shapely.get_type_id(geometries) == 0
    land = np.flatnonzero(is_point & ~np.isin(groups, ["water", "undersea"]))
    if len(land) >= _ENOUGH_TO_OUTLINE_WATER:
        waters = np.flatnonzero(is_point & np.isin(rows.categories, _OPEN_WATERS))
        shores, gaps = centres.nearest(waters, land)
        # Where names are sparse anyway, a gap says nothing.
        spacing = centres.spacing(shores, land)
        is_open = (gaps > 3 * spacing) & (gaps > 2000) & (gaps < _WIDEST_GAP)
        is_open |= is_usually_wide[waters] & (gaps < _WIDEST_GAP)
        # A strait is narrow by nature, and far longer than it is wide.
        factors = np.where(is_usually_wide[waters], 24, 4)
        widths[waters[is_open]] = (factors * gaps.clip(min=100))[is_open]
    return widths


def _zoom_to_fit(widths: Floats) -> Floats:
    return np.asarray(np.log2(_AREA_PIXELS * METRES_PER_PIXEL / widths))


def _with_own_figures(zooms: Floats, groups: NDArray[np.str_], attributes: Attributes) -> Floats:
    """Move each zoom toward what the file's populations, heights, ranks and zooms say."""
    people = attributes.numbers(*_POPULATION_KEYS)
    digits = np.log10(np.where(people > 0, people, np.nan))
    settled = (groups == "settlement") & (people > 0)
    zooms = np.where(settled, (zooms + 3 * (16 - 1.8 * digits)) / 4, zooms)
    zooms -= np.where(settled, 0, np.nan_to_num(digits - 5) / 2)
    heights = attributes.numbers("ele", "elevation", "elev_in_m", "elev_in_ft", "elev", "dem")
    zooms -= _standing(np.where(groups == "landform", heights, np.nan))
    zooms -= _standing(-attributes.numbers("scalerank", "labelrank", "label_rank", "rank"))
    zooms -= _standing(attributes.numbers("importance", "prominence"))
    own = attributes.numbers("min_label", "min_zoom")
    return np.where((own >= 0) & (own <= LAST_ZOOM), (zooms + own) / 2, zooms)


def _standing(figures: Floats) -> Floats:
    """Zooms gained for a high figure on any scale: none at the median, half for each halving."""
    known = ~np.isnan(figures)
    ordered = np.sort(figures[known])
    below = sum(np.searchsorted(ordered, figures[known], side) for side in ("left", "right")) / 2
    gains = np.zeros(len(figures))
    gains[known] = -np.log2(2 * (1 - below / max(1, len(ordered)))) / 2
    return gains


def _suburbs(rows: fame.Described, zooms: Floats, usual: Floats) -> Floats:
    """Zooms gained for suburbs, each of which belongs to the best known town within reach."""
    settled, centres = rows.groups == "settlement", rows.centres
    towns = np.flatnonzero(settled & (usual <= _RULES["town"].zoom))
    suburbs = np.flatnonzero(settled & (usual == _RULES["suburb"].zoom))
    suburbs, towns = centres.within(suburbs, towns, _SUBURB_REACH)
    costs = zooms[towns] + 4 * centres.metres(suburbs, towns) / _SUBURB_REACH
    owners = towns[first_of_each(suburbs, costs)]
    return np.asarray(1.5 * np.log10(1 + np.bincount(owners, minlength=len(usual))))


def _satellites(rows: fame.Described, zooms: Floats, usual: Floats) -> Floats:
    """Zooms lost by a town that a small-scale map shows as part of its greater neighbour."""
    towns = np.flatnonzero((rows.groups == "settlement") & (usual <= _RULES["town"].zoom))
    lesser, greater = rows.centres.within(towns, towns, _SATELLITE_REACH)
    lesser, greater = (each[zooms[greater] < zooms[lesser]] for each in (lesser, greater))
    told_apart = _zoom_to_fit(rows.centres.metres(lesser, greater).clip(min=1))
    lost = np.zeros(len(zooms))
    np.maximum.at(lost, lesser, (told_apart - zooms[lesser]).clip(2, 5))
    return lost


def _repeats_a_station(rows: fame.Described, zooms: Floats) -> NDArray[np.bool_]:
    """A station is often mapped once for each operator and building, under names that overlap."""
    stations = np.flatnonzero((rows.categories == "railway station") & np.isfinite(zooms))
    repeats = np.zeros(len(zooms), dtype=bool)
    for one, other in zip(*rows.centres.within(stations, stations, _STATION_REACH), strict=True):
        repeats[one] |= set(rows.keys[one].split()) > set(rows.keys[other].split())
    return repeats


def _most_in_feature(values: Floats, feature: Rows) -> Floats:
    """A street's article is often tagged on one of its ways alone."""
    most = np.zeros(len(values))
    np.maximum.at(most, feature, values)
    return most[feature]


def _by_feature(prominence: Floats, feature: Rows) -> tuple[Floats, Rows]:
    """Let each feature's most prominent row stand for it.

    A station's entrances and a river's culverts belong to its feature, but keep their 0.
    """
    firsts = first_of_each(feature, -prominence)
    leader = np.empty(len(feature), dtype=np.int64)
    leader[feature[firsts]] = firsts
    return np.where(prominence > 0, prominence[leader[feature]], 0), leader[feature]
