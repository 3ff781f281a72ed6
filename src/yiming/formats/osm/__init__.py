"""OpenStreetMap extracts, as PBF or as the XML that the API, Overpass and JOSM write."""

from yiming.formats.osm.features import OsmFeature, read_bounds, read_features
from yiming.formats.osm.objects import Bounds, Tags
from yiming.formats.osm.table import CREDIT, Extract, is_from_osm, read_osm
from yiming.formats.osm.tags import category_tag, is_named

__all__ = [
    "CREDIT",
    "Bounds",
    "Extract",
    "OsmFeature",
    "Tags",
    "category_tag",
    "is_from_osm",
    "is_named",
    "read_bounds",
    "read_features",
    "read_osm",
]
