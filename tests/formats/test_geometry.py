"""Geometries that GEOS or a format cannot take as they are, and rows in several systems."""

import json
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from yiming.formats import Table, read_parts, read_table, write_parts, write_table
from yiming.formats.geometry import locate
from yiming.formats.table import Shapes
from yiming.formats.wkb import from_wkb, wkb_of_wkt

LONDON, WELLINGTON = (-0.128, 51.504), (174.7, -41.3)
TWO_SYSTEMS = "name,wkt\nA,SRID=27700;POINT(530000 180000)\nB,SRID=4326;POINT(174.7 -41.3)\n"


def table_of(wkb, crs="EPSG:4326", **columns):
    frame = Table.from_columns({"name": ["Ely"] * len(wkb), **columns}).frame
    return Table(frame, shapes=Shapes(wkb, crs))


def places(path):
    return [point.coords[0] for point in locate(read_table(path)).geometries]


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "shp"])
@pytest.mark.parametrize("part_rows", [1, 9])
def test_each_row_keeps_its_own_system(saved, tmp_path, monkeypatch, caplog, suffix, part_rows):
    monkeypatch.setattr("yiming.formats.reading.PART_ROWS", part_rows)
    write_parts(read_parts(saved("a.csv", TWO_SYSTEMS)), path := tmp_path / f"b.{suffix}")
    assert places(path) == [pytest.approx(LONDON, abs=1e-3), pytest.approx(WELLINGTON)]
    assert caplog.messages == [f"{path}: positions are converted from EPSG:27700 to WGS 84"]


def test_geojson_is_in_wgs84_unless_it_was_read_in_another_system(saved, tmp_path):
    write_table(table_of([shapely.Point(530000, 180000).wkb], "EPSG:27700"), tmp_path / "a.geojson")
    document = json.loads((tmp_path / "a.geojson").read_text())
    assert "crs" not in document
    assert document["features"][0]["geometry"]["coordinates"] == pytest.approx(LONDON, abs=1e-3)


def test_an_outline_is_preferred_to_the_point_beside_it(tmp_path):
    lake = shapely.box(-85, 30, -84, 31)
    table = table_of([lake.wkb, None], lat=[30.5, 2], lon=[-84.5, 1], wkt=["POINT (9 9)", None])
    write_table(table, tmp_path / "a.csv")
    assert list(locate(read_table(tmp_path / "a.csv")).geometries) == [lake, shapely.Point(1, 2)]
    metres = Table.from_columns({"wkt": ["POINT (530000 180000)"], "lat": [2], "lon": [1]})
    assert list(locate(metres).geometries) == [shapely.Point(1, 2)]


@pytest.mark.parametrize(
    ("wkt", "length"),
    [
        ("CIRCULARSTRING (1 1, 2 2, 3 1)", 3.14),
        ("COMPOUNDCURVE ((0 1, 1 1), CIRCULARSTRING (1 1, 2 2, 3 1))", 4.14),
        ("MULTISURFACE (CURVEPOLYGON (CIRCULARSTRING (1 1, 3 1, 1 1)))", 6.28),
        ("GEOMETRYCOLLECTION (POINT (1 1), CIRCULARSTRING (1 1, 2 2, 3 1))", 3.14),
    ],
)
def test_a_curve_is_kept_where_the_format_has_curves(tmp_path, caplog, wkt, length):
    write_table(Table.from_columns({"name": ["Ely"], "wkt": [wkt]}), tmp_path / "a.gpkg")
    table = read_table(tmp_path / "a.gpkg")
    assert (table.shapes.wkb, caplog.text) == (wkb_of_wkt([wkt]), "")
    write_table(table, tmp_path / "a.geojson")
    assert "curves are approximated" in caplog.text
    for each in (table, read_table(tmp_path / "a.geojson")):
        assert locate(each).geometries[0].length == pytest.approx(length, abs=0.01)


def test_a_geometry_nested_very_deeply_is_flagged(tmp_path, caplog):
    point, depth = shapely.Point(1, 2), 100_000
    wkt = "GEOMETRYCOLLECTION (" * depth + point.wkt + ")" * depth
    tables = [Table.from_columns({"wkt": [wkt, point.wkt]})]
    tables += [
        table_of([struct.pack("<BII", 1, k, 1) * depth + point.wkb, point.wkb]) for k in (4, 7)
    ]
    for table in tables:
        assert locate(table).problems == {0: "broken-geometry"}
        write_table(table, tmp_path / "a.geojson")
        assert list(locate(read_table(tmp_path / "a.geojson")).geometries) == [None, point]
    assert "cannot be read are left out" in caplog.text


@pytest.mark.parametrize(
    ("kind", "coordinates", "wkt"),
    [
        ("Point", [1, 2, 3, 4], "POINT ZM (1 2 3 4)"),
        ("LineString", [[1, 1, 5, 9], [2, 2, 6, 8]], "LINESTRING ZM (1 1 5 9, 2 2 6 8)"),
        ("Polygon", [[[1, 1], [2, 1], [2, 2], [1, 2]]], "POLYGON ((1 1, 2 1, 2 2, 1 2, 1 1))"),
    ],
)
def test_geojson_with_measures_or_an_open_ring(saved, kind, coordinates, wkt):
    feature = {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}}
    table = read_table(saved("a.geojson", json.dumps({"features": [feature]})))
    assert from_wkb(table.shapes.wkb)[0].wkt == wkt


@pytest.mark.parametrize("store_schema", [True, False])
@pytest.mark.parametrize(
    "facts", [{"crs": "EPSG:27700"}, {"crs": "OGC:CRS84", "edges": "spherical"}]
)
def test_parquets_own_geometry_types_are_read_and_kept(tmp_path, facts, store_schema):
    class Wkb(pa.ExtensionType):
        def __arrow_ext_serialize__(self):
            return json.dumps(facts).encode()

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, _):
            return cls(storage, "geoarrow.wkb")

    point = shapely.Point(LONDON if "edges" in facts else (530000, 180000))
    shapes = Wkb(pa.binary(), "geoarrow.wkb").wrap_array(pa.array([point.wkb]))
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"name": ["Ely"], "shape": shapes}), path, store_schema=store_schema)
    before = pq.ParquetFile(path).schema.column(1).logical_type.to_json()
    write_table(read_table(path).with_columns({"zh": ["伊利"]}), path)
    assert "Geo" in before
    assert pq.ParquetFile(path).schema.column(1).logical_type.to_json() == before
    assert places(path) == [pytest.approx(LONDON, abs=1e-3)]
