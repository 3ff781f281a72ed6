"""GeoJSON, read as JSON so that ids, nested properties and foreign members stay as they are."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, cast

import shapely

from yiming.errors import InputError
from yiming.formats.cells import columns_of, frame_of, unused_name
from yiming.formats.geometry import crs_name, from_wkb, shapes_of
from yiming.formats.jsonl import Collection, Record, array_texts, json_records
from yiming.formats.table import WGS84, Shapes, Table
from yiming.formats.values import to_json


def table_of_geojson(document: Any, source: str = "the GeoJSON") -> Table:
    """A table of a parsed FeatureCollection or Feature. Feature ids become a column."""
    if isinstance(document, dict) and document.get("type") == "Feature":
        document = {"type": "FeatureCollection", "features": [document]}
    features = document.get("features") if isinstance(document, dict) else None
    if not isinstance(features, list):
        raise InputError(f"{source} has no list of features; give a GeoJSON FeatureCollection")
    members = {key: value for key, value in document.items() if key != "features"}
    return with_members(table_of_features(features, source), members)


def table_of_features(features: list[Any], source: str, before: int = 0) -> Table:
    for number, feature in enumerate(features, before + 1):
        if not isinstance(feature, dict) or not isinstance(feature.get("properties") or {}, dict):
            raise InputError(f"{source}, feature {number}: not a GeoJSON Feature; mend or drop it")
    columns = columns_of([feature.get("properties") or {} for feature in features])
    if any("id" in feature for feature in features):
        name = "id" if unused_name("id", columns) == "id" else unused_name("feature_id", columns)
        columns = {name: [feature.get("id") for feature in features]} | columns
    return Table(
        frame_of(columns, len(features)),
        source,
        shapes=Shapes(_wkb([feature.get("geometry") for feature in features]), WGS84),
        original=Collection({}, features),
    )


def with_members(table: Table, members: Record) -> Table:
    """A `table_of_features` with what the rest of its collection says."""
    table.shapes = table.shapes and table.shapes._replace(crs=_crs(members))
    table.original = cast(Collection, table.original)._replace(members=members)
    if isinstance(credit := members.get("attribution"), str):
        table.credit = credit
    return table


def _wkb(geometries: list[Any]) -> list[bytes | None]:
    texts = [None if geometry is None else to_json(geometry) for geometry in geometries]
    parsed = shapely.to_wkb(shapely.from_geojson(texts, on_invalid="ignore"), flavor="iso")
    return [(wkb or b"") if text else None for text, wkb in zip(texts, parsed, strict=True)]


def _crs(members: Record) -> str | None:
    """The system that the `crs` member of GeoJSON's first edition names, or else WGS 84."""
    match members.get("crs"):
        case None:
            return WGS84
        case {"properties": {"name": str(name)}}:
            return WGS84 if name.endswith("CRS84") else name
    return None


def geojson_of(table: Table) -> Record:
    """A table as a FeatureCollection, ready for `json.dumps`."""
    if isinstance(table.original, Collection):
        members, features = table.original.members, list(table.original.features)
        originals = [feature.get("properties") or {} for feature in features]
    else:
        members, features = _new_collection(table)
        originals = None
    rows = zip(features, json_records(table, originals), strict=True)
    return members | {"features": [feature | {"properties": row} for feature, row in rows]}


def _new_collection(table: Table) -> tuple[Record, list[Record]]:
    shapes = shapes_of(table) or Shapes([None] * len(table), WGS84)
    members: Record = {"type": "FeatureCollection"}
    if shapes.crs and (name := crs_name(shapes.crs)) != WGS84:
        members["crs"] = {"type": "name", "properties": {"name": name}}
    if table.credit:
        members["attribution"] = table.credit
    geometries = shapely.to_geojson(from_wkb(shapes.wkb))
    features = [{"type": "Feature", "geometry": text and json.loads(text)} for text in geometries]
    return members, features


def geojson_texts(tables: Iterable[Table]) -> Iterator[str]:
    """Tables as one FeatureCollection, with one feature a line."""
    collections = map(geojson_of, tables)
    members = next(collections)
    features = chain(members.pop("features"), (f for c in collections for f in c["features"]))
    yield to_json({"type": "FeatureCollection"} | members).removesuffix("}") + ', "features": '
    yield from array_texts(features)
    yield "}\n"
