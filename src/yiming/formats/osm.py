"""OpenStreetMap extracts: one row for each named node, way and relation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import osmium
import shapely

from yiming.formats.cells import frame_of
from yiming.formats.files import damaged
from yiming.formats.table import WGS84, Shapes, Table

Tags = dict[str, str]
Bounds = tuple[float, float, float, float]

CREDIT = "© OpenStreetMap contributors"
# The first of these keys that an object has says what it is.
_CATEGORY_KEYS = (  # noqa: SIM905
    "place highway railway waterway natural aeroway amenity leisure tourism historic shop office "
    "craft healthcare emergency military man_made power aerialway public_transport boundary "
    "landuse water route route_master bridge tunnel junction barrier building site type"
).split()
_NAME_KEYS = ("name", "name:en")
_CHINESE_KEYS = tuple(
    f"name:zh{variant}" for variant in ("", "-Hans", "-CN", "-SG", "-Hant", "-TW", "-HK")
)
_COUNTRY_KEYS = ("addr:country", "is_in:country_code", "ISO3166-1", "ISO3166-2")
_LINEAR_KEYS = {"highway", "railway", "waterway", "barrier", "aerialway", "route", "boundary"}
_AREAS_AMONG_LINES = {"waterway=riverbank", "waterway=dock", "railway=station", "railway=platform"}
_LINES_AMONG_AREAS = {"natural=coastline", "natural=cliff", "natural=ridge", "natural=tree_row"}
_AGREEMENT_ON_COUNTRY = 0.98


class Extract(NamedTuple):
    """The file that was read, from which a map takes the features that have no name."""

    path: Path


class Feature(NamedTuple):
    id: str
    tags: Tags
    geometry: shapely.Geometry | None


def category_tag(tags: Tags) -> str:
    """The tag that says what an object is, such as highway=residential."""
    if tags.get("natural") == "water" and "water" in tags:
        return f"water={tags['water']}"
    present = [key for key in _CATEGORY_KEYS if tags.get(key, "no") != "no"]
    telling = [key for key in present if tags[key] != "yes" and key != "type"]
    key = next(iter(telling or present), None)
    return f"{key}={tags[key]}" if key else ""


def is_named(tags: Any) -> bool:
    return "name" in tags or "name:en" in tags


def read_osm(path: Path) -> Table:
    features = read_features(path, is_named)
    tags = [feature.tags for feature in features]
    countries = [_country(each) for each in tags]
    votes = Counter(filter(None, countries))
    agreed = (c for c, count in votes.items() if count >= _AGREEMENT_ON_COUNTRY * votes.total())
    country = next(agreed, "")
    keys = [k for k in (*_NAME_KEYS, *_CHINESE_KEYS) if k == "name" or any(k in t for t in tags)]
    columns: dict[str, list[Any]] = {
        "id": [feature.id for feature in features],
        **{key: [each.get(key) for each in tags] for key in keys},
        "category": [category_tag(each) for each in tags],
        "country": [country or own for own in countries],
        "tags": [{key: each[key] for key in each if key not in keys} for each in tags],
    }
    wkb = shapely.to_wkb([feature.geometry for feature in features]).tolist()
    return Table(
        frame_of(columns),
        str(path),
        shapes=Shapes(wkb, WGS84),
        original=Extract(path),
        credit=CREDIT,
    )


def is_from_osm(table: Table) -> bool:
    """Whether these are rows that `read_osm` made, in whatever format they were saved since."""
    ids = table.texts("id") if {"id", "tags"} <= set(table.frame.columns) else []
    return any(re.fullmatch(r"[nwr]-?\d+", each) for each in ids)


def _country(tags: Tags) -> str:
    codes = (tags[key].partition("-")[0].upper() for key in _COUNTRY_KEYS if key in tags)
    return next((code.replace("UK", "GB") for code in codes if len(code) == 2), "")


def read_bounds(path: Path) -> Bounds | None:
    """The box that the extract was cut to, if its header says."""
    with osmium.io.Reader(path, osmium.osm.NOTHING) as reader:
        box = reader.header().box()
    if not box.valid():
        return None
    return box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat


def read_features(path: Path, wanted: Callable[[Any], bool]) -> list[Feature]:
    """The named nodes, and the ways and relations, whose tags are `wanted`."""
    try:
        return list(_features(path, wanted))
    except RuntimeError as error:
        raise damaged(path, "an OpenStreetMap file", error) from None


def _features(path: Path, wanted: Callable[[Any], bool]) -> Iterator[Feature]:
    scan: Any = osmium.FileProcessor(path, osmium.osm.RELATION)
    relations = [
        (f"r{relation.id}", dict(relation.tags), [(m.type, m.ref) for m in relation.members])
        for relation in scan
        if wanted(relation.tags)
    ]
    member_ways = {ref for *_, members in relations for kind, ref in members if kind == "w"}
    lines = {}
    scan = osmium.FileProcessor(path, osmium.osm.NODE | osmium.osm.WAY).with_locations()
    named_nodes = osmium.filter.KeyFilter(*_NAME_KEYS)
    named_nodes.enable_for(osmium.osm.NODE)
    scan.with_filter(named_nodes)
    for item in scan:
        if item.is_node():
            if wanted(item.tags):
                point = shapely.Point(item.lon, item.lat) if item.location.valid() else None
                yield Feature(f"n{item.id}", dict(item.tags), point)
            continue
        is_wanted = wanted(item.tags)
        if is_wanted or item.id in member_ways:
            # An extract may lack the nodes of a way that lie outside it.
            points = [(node.lon, node.lat) for node in item.nodes if node.location.valid()]
            if item.id in member_ways and len(set(points)) > 1:
                lines[item.id] = shapely.linestrings(points)
            if is_wanted:
                tags = dict(item.tags)
                yield Feature(f"w{item.id}", tags, _way_geometry(points, tags))
    for identifier, tags, members in relations:
        ways = [lines.get(ref) for kind, ref in members if kind == "w"]
        nodes = [_node(scan.node_location_storage, ref) for kind, ref in members if kind == "n"]
        yield Feature(identifier, tags, _relation_geometry(ways, nodes, tags))


def _node(locations: Any, ref: int) -> shapely.Point | None:
    try:
        location = locations.get(ref)
    except (KeyError, TypeError):
        return None
    return shapely.Point(location.lon, location.lat) if location.valid() else None


def _way_geometry(points: list[tuple[float, float]], tags: Tags) -> shapely.Geometry | None:
    if len(set(points)) < 2:
        return shapely.Point(points[0]) if points else None
    category = category_tag(tags)
    linear = category.partition("=")[0] in _LINEAR_KEYS and category not in _AREAS_AMONG_LINES
    is_area = tags.get("area", "no" if linear or category in _LINES_AMONG_AREAS else "yes") != "no"
    if is_area and len(points) > 3 and points[0] == points[-1]:
        return shapely.polygons(points)
    return shapely.linestrings(points)


def _relation_geometry(ways: list[Any], nodes: list[Any], tags: Tags) -> shapely.Geometry | None:
    """An area if its rings close within the extract; otherwise the members that are there."""
    if not any(ways):
        return shapely.multipoints(nodes) if any(nodes) else None
    lines = shapely.multilinestrings(ways)
    if tags.get("type") in ("multipolygon", "boundary"):
        area = shapely.build_area(lines)
        # With its outer ring cut off, what closes may be only a hole.
        if not area.is_empty and (all(ways) or area.envelope.covers(lines)):
            return area
    return shapely.line_merge(lines)
