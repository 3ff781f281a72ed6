"""GeoJSON, read as JSON so that ids, nested properties and foreign members stay as they are.

A feature keeps the text of each of its members. Its geometry is thus never encoded again, which
is quick and changes no digit.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np
import shapely

from yiming.errors import InputError
from yiming.formats.cells import columns_of, frame_of
from yiming.formats.crs import wgs84_to_write
from yiming.formats.geometry_columns import shapes_of
from yiming.formats.jsonl import (
    Collection,
    Record,
    array_texts,
    decode_exactly,
    json_records,
    parse_json,
)
from yiming.formats.losses import report_loss
from yiming.formats.table import WGS84, ReadOptions, Shapes, Table
from yiming.formats.values import text_of, to_json, unused_name
from yiming.formats.wkb import to_wkb, wkb_of_wkt

_SPACE = r"[ \t\n\r]*"
_PLAIN_KEY = re.compile(rf'{_SPACE}"([^"\\\x00-\x1f]*)"{_SPACE}:{_SPACE}')
_AFTER_MEMBER = re.compile(rf"{_SPACE}([,}}])")
_LINE_BREAK = re.compile(r"[\r\n]\s*")
_decode = json.JSONDecoder().raw_decode


class ParsedFeature(NamedTuple):
    texts: dict[str, str]
    """The JSON text of each member."""
    properties: Any
    id: Any


def decode_feature(text: str, start: int) -> tuple[ParsedFeature | None, int]:
    """Like `JSONDecoder.raw_decode`, for a feature. A value that is no object gives None."""
    texts, values, end = {}, {}, start + 1
    while text.startswith("{", start) and (key := _PLAIN_KEY.match(text, end)):
        name = key[1]
        values[name], end = (_decode if name == "geometry" else decode_exactly)(text, key.end())
        texts[name] = text[key.end() : end]
        if not (after := _AFTER_MEMBER.match(text, end)):
            break
        end = after.end()
        if after[1] == "}":
            return ParsedFeature(texts, values.get("properties"), values.get("id")), end
    # The decoder words the error, or reads what is rare: an empty object, or an escape in a key.
    value, end = decode_exactly(text, start)
    return _feature_of(value), end


def _feature_of(value: Any) -> ParsedFeature | None:
    if not isinstance(value, dict):
        return None
    texts = {key: to_json(member) for key, member in value.items()}
    return ParsedFeature(texts, value.get("properties"), value.get("id"))


def table_of_geojson(document: Any, source: str = "the GeoJSON") -> Table:
    """A table of a parsed FeatureCollection or Feature. Feature ids become a column."""
    if isinstance(document, dict) and document.get("type") == "Feature":
        document = {"type": "FeatureCollection", "features": [document]}
    features = document.get("features") if isinstance(document, dict) else None
    if not isinstance(features, list):
        raise InputError(f"{source} has no list of features; give a GeoJSON FeatureCollection")
    members = {key: value for key, value in document.items() if key != "features"}
    return with_members(table_of_features(list(map(_feature_of, features)), source), members)


def read_feature_lines(lines: Iterable[str], source: str, reading: ReadOptions) -> Iterator[Table]:
    """Read a GeoJSON text sequence: one feature a line, perhaps after a record separator."""
    filled = ((n, text) for n, line in enumerate(lines, 1) if (text := line.strip()))
    for part in reading.grouped(filled, lambda numbered: (1, 4 * len(numbered[1]))):
        features = [_feature_of(parse_json(text, source, number)) for number, text in part]
        table = table_of_features(features, source, part[0][0] - 1 if part else 0)
        table.original = cast(Collection, table.original)._replace(is_sequence=True)
        yield table


def table_of_features(found: Sequence[ParsedFeature | None], source: str, before: int = 0) -> Table:
    for number, feature in enumerate(found, before + 1):
        if feature is None or not isinstance(feature.properties or {}, dict):
            raise InputError(f"{source}, feature {number}: not a GeoJSON Feature; mend or drop it")
    features = cast(Sequence[ParsedFeature], found)
    columns = columns_of([feature.properties or {} for feature in features])
    if any("id" in feature.texts for feature in features):
        name = "id" if unused_name("id", columns) == "id" else unused_name("feature_id", columns)
        columns = {name: [feature.id for feature in features]} | columns
    texts = [feature.texts for feature in features]
    return Table(
        frame_of(columns, len(features)),
        source,
        shapes=Shapes(_wkb([members.get("geometry", "null") for members in texts]), WGS84),
        original=Collection({}, texts),
    )


def with_members(table: Table, members: Record) -> Table:
    """A `table_of_features` with what the rest of its collection says."""
    table.shapes = table.shapes and table.shapes._replace(crs=_crs(members))
    table.original = cast(Collection, table.original)._replace(members=members)
    if isinstance(credit := members.get("attribution"), str):
        table.credit = credit
    return table


def _wkb(geometries: list[str]) -> list[bytes | None]:
    texts = np.array([None if text == "null" else text for text in geometries], dtype=object)
    wkb = to_wkb(shapely.from_geojson(texts, on_invalid="ignore"))
    rejected = [row for row, text in enumerate(texts) if text and not wkb[row]]
    for row, blob in zip(rejected, wkb_of_wkt([_as_wkt(texts[r]) for r in rejected]), strict=True):
        wkb[row] = blob
    return wkb


def _as_wkt(text: str) -> str:
    """GEOS reads as WKT what it rejects as GeoJSON: measures, open rings and partial heights."""
    try:
        return _geometry_text(json.loads(text))
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return "unreadable"


def _geometry_text(geometry: Record) -> str:
    kind = geometry["type"].upper()
    if kind == "GEOMETRYCOLLECTION":
        return f"{kind} ({', '.join(map(_geometry_text, geometry['geometries']))})"
    coordinates = [geometry["coordinates"]] if kind == "POINT" else geometry["coordinates"]
    positions = coordinates
    while isinstance(positions[0][0] if positions and positions[0] else None, list):
        positions = list(chain.from_iterable(positions))
    size = min(4, *map(len, positions))

    def written(items: list[Any]) -> str:
        if items and isinstance(items[0], list):
            return f"({', '.join(map(written, items))})"
        return " ".join(repr(float(number)) for number in items[:size])

    return f"{kind} {'ZM'[: max(size - 2, 0)]} {written(coordinates)}"


def _crs(members: Record) -> str | None:
    """The system that the `crs` member of GeoJSON's first edition names, or else WGS 84."""
    match members.get("crs"):
        case None:
            return WGS84
        case {"properties": {"name": str(name)}}:
            return WGS84 if name.endswith("CRS84") else name
        case {"type": "EPSG", "properties": {"code": code}}:
            return f"EPSG:{text_of(code)}"
    return None


def geojson_of(table: Table) -> Record:
    """A table as a FeatureCollection, ready for `to_json`."""
    collection: Record = decode_exactly("".join(geojson_texts([table])), 0)[0]
    return collection


def geojson_texts(tables: Iterable[Table]) -> Iterator[str]:
    """Tables as one FeatureCollection, with one feature a line."""
    rest = iter(tables)
    first = next(rest)
    members = {"attribution": first.credit} if first.credit else {}
    if isinstance(first.original, Collection):
        members = first.original.members
    yield to_json({"type": "FeatureCollection"} | members).removesuffix("}") + ', "features": '
    yield from array_texts(chain.from_iterable(map(_feature_texts, chain([first], rest))))
    yield "}\n"


def _is_in_wgs84(table: Table) -> bool:
    return table.shapes is not None and table.shapes.crs == WGS84


def feature_lines(tables: Iterable[Table]) -> Iterator[str]:
    """Tables as a GeoJSON text sequence, which has no place to name another system than WGS 84."""
    return (f"{text}\n" for table in tables for text in _feature_texts(table, _is_in_wgs84(table)))


def _feature_texts(table: Table, keeps_text: bool = True) -> Iterator[str]:
    if isinstance(table.original, Collection) and keeps_text:
        features = table.original.features
        originals = (decode_exactly(each.get("properties", "{}"), 0)[0] for each in features)
        rows = json_records(table, originals)
    else:
        features, rows = _new_features(table), json_records(table)
    for feature, row in zip(features, rows, strict=True):
        members = feature | {"properties": to_json(row)}
        text = ", ".join([f"{to_json(key)}: {value}" for key, value in members.items()])
        yield "{" + (_LINE_BREAK.sub("", text) if "\n" in text else text) + "}"


def _new_features(table: Table) -> list[dict[str, str]]:
    """RFC 7946 allows only WGS 84, straight segments, and positions of up to three numbers."""
    geometries = wgs84_to_write(shapes_of(table) or Shapes([None] * len(table), WGS84))
    if shapely.has_m(geometries).any():
        report_loss("measures (M values) are left out")
    texts = shapely.to_geojson(geometries)
    return [{"type": '"Feature"', "geometry": text or "null"} for text in texts]
