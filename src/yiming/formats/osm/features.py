"""An extract's objects with their geometry."""

from pathlib import Path
from typing import NamedTuple

import shapely

from yiming.formats.osm.objects import Bounds, OsmObject, Tags, Wanted
from yiming.formats.osm.pbf import pbf_bounds, pbf_objects
from yiming.formats.osm.tags import is_area
from yiming.formats.osm.xml import xml_bounds, xml_objects


class OsmFeature(NamedTuple):
    id: str
    tags: Tags
    geometry: shapely.Geometry | None


def read_bounds(path: Path) -> Bounds | None:
    """The box that the extract was cut to, if its header says."""
    return pbf_bounds(path) if _is_pbf(path) else xml_bounds(path)


def read_features(path: Path, wanted: Wanted) -> list[OsmFeature]:
    """The named nodes, and the ways and relations, whose tags are `wanted`."""
    objects = pbf_objects(path, wanted) if _is_pbf(path) else xml_objects(path, wanted)
    return [OsmFeature(each.id, each.tags, _geometry(each)) for each in objects]


def _is_pbf(path: Path) -> bool:
    return path.suffix.lower() == ".pbf"


def _geometry(item: OsmObject) -> shapely.Geometry | None:
    if item.id.startswith("r"):
        return _relation_geometry(item)
    nodes = item.nodes
    if len(set(nodes)) < 2:
        return shapely.Point(nodes[0]) if nodes else None
    if len(nodes) > 3 and nodes[0] == nodes[-1] and is_area(item.tags):
        return shapely.polygons(nodes)
    return shapely.linestrings(nodes)


def _relation_geometry(relation: OsmObject) -> shapely.Geometry | None:
    """An area if its rings close within the extract; otherwise the members that are there."""
    ways = [shapely.linestrings(nodes) for nodes in relation.ways if len(set(nodes)) > 1]
    if not ways:
        return shapely.multipoints(relation.nodes) if relation.nodes else None
    lines = shapely.multilinestrings(ways)
    if relation.tags.get("type") in ("multipolygon", "boundary"):
        area = shapely.build_area(lines)
        # With its outer ring cut off, what closes may be only a hole.
        if not area.is_empty and (len(ways) == len(relation.ways) or area.envelope.covers(lines)):
            return area
    return shapely.line_merge(lines)
