"""KML, GPX, FlatGeobuf and File Geodatabase, which GDAL reads and Yiming does not write."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from lxml import etree

from yiming.formats.files import check_input, damaged, starts_with
from yiming.formats.layers import FeatureLayer, read_layers, table_of_layers
from yiming.formats.table import ReadOptions, Table
from yiming.progress import log

_TITLES = {".kml": "KML", ".gpx": "GPX", ".fgb": "FlatGeobuf", ".gdb": "a File Geodatabase"}
_GPX_VERTICES = ("route_points", "track_points")
# The values that GDAL gives a placemark that says nothing of these.
_KML_DEFAULTS = {"tessellate": -1, "extrude": 0, "visibility": -1}


def read_vector(path: Path, source: str, reading: ReadOptions) -> Iterator[Table]:
    """Read the layer that `reading` names, or else all."""
    suffix = path.suffix.lower()
    title = _TITLES[suffix]
    if suffix in (".kml", ".gpx"):
        _check_xml(path, source, title)
        [layers] = read_layers(path, source, title, reading._replace(part_rows=None))
        if suffix == ".gpx" and not reading.layer:
            layers = [_named_vertices(layer, source) for layer in layers]
        filled = [layer for layer in layers if layer.frame.height] or layers[:1]
        yield table_of_layers([_without_defaults(layer) for layer in filled], source, None)
        return
    # GDAL goes by content, and would follow a file of another format to wherever it points.
    if not (any(path.glob("*.gdbtable")) if suffix == ".gdb" else starts_with(path, b"fgb")):
        raise damaged(source, title, "it lacks that format's signature")
    for layers in read_layers(path, source, title, reading, return_fids=suffix == ".gdb"):
        yield table_of_layers(layers, source, None)


def _check_xml(path: Path, source: str, title: str) -> None:
    """GDAL reads a truncated file up to the cut, and goes by content instead of by name."""
    check_input(path)
    root = None
    try:
        with path.open("rb") as file:
            for _, root in etree.iterparse(file, resolve_entities=False, huge_tree=True):
                root.clear()
    except etree.XMLSyntaxError as error:
        # Files often use a namespace prefix that they never declare, which does no harm.
        if any(entry.domain_name != "NAMESPACE" for entry in error.error_log.filter_from_fatals()):
            raise damaged(source, title, error) from None
    if root is None or root.tag.rpartition("}")[2] not in (title.lower(), "Document", "Folder"):
        raise damaged(source, title, f"it has no <{title.lower()}> element")


def _named_vertices(layer: FeatureLayer, source: str) -> FeatureLayer:
    """A point of a route or a track is part of its line, and a row only if it has a name."""
    if layer.name not in _GPX_VERTICES or layer.shapes is None:
        return layer
    rows = layer.frame["name"].is_not_null().arg_true().to_list()
    if unnamed := layer.frame.height - len(rows):
        log.warning(
            "%s: %s points without a name are read only as lines; "
            "--layer %s reads their times and heights",
            source,
            f"{unnamed:,}",
            layer.name,
        )
    frame = layer.frame.filter(pl.col("name").is_not_null())
    return layer._replace(frame=frame, shapes=layer.shapes.take(rows))


def _without_defaults(layer: FeatureLayer) -> FeatureLayer:
    """GDAL gives every layer all the columns that the format could have."""
    used = [
        series.name
        for series in layer.frame
        if series.name.lower() == "name"
        or not set(series.drop_nulls().to_list()) <= {"", _KML_DEFAULTS.get(series.name)}
    ]
    return layer._replace(frame=layer.frame.select(used))
