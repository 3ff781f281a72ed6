import datetime
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import osmium
import pyarrow as pa
import pyogrio
import pytest
import shapely

from yiming.errors import InputError
from yiming.formats import Table, read_table, write_table
from yiming.formats.geometry import locate
from yiming.formats.table import Shapes
from yiming.names.records import Place
from yiming.names.tables import OUTPUT_COLUMNS, places_of, read_places

WELLINGTON_NZTM = "POINT (1748735 5427916)"


def write_layer(path, wkt, crs="EPSG:4326", options=(), **columns):
    geometry = shapely.from_wkt(wkt)
    stored = pa.table({**{name: [value] for name, value in columns.items()}, "g": [geometry.wkb]})
    pyogrio.write_arrow(
        stored, path, geometry_name="g", geometry_type=geometry.geom_type, crs=crs, **dict(options)
    )
    return path


def table_of(wkts, crs="EPSG:4326", **columns):
    frame = Table.from_columns({"name": list("ABCDE"[: len(wkts)]), **columns}).frame
    return Table(frame, shapes=Shapes(shapely.to_wkb(shapely.from_wkt(wkts)).tolist(), crs))


@pytest.fixture
def package(tmp_path):
    path = tmp_path / "a.gpkg"
    write_layer(path, WELLINGTON_NZTM, "EPSG:2193", {"layer": "towns"}, fid=40, name="Ely", n=1)
    write_layer(
        path,
        "LINESTRING (174 -41, 175 -41)",
        options={"layer": 'my "roads"'},
        NAME="Ely Road",
        n="x",
    )
    return path


def test_every_layer_is_read_and_located(package):
    table = read_places(package)
    assert [place.name for place in places_of(table)] == ["Ely", "Ely Road"]
    assert [place.id for place in places_of(table)] == ["towns/40", 'my "roads"/1']
    assert table.texts("layer") == ["towns", 'my "roads"']
    assert shapely.bounds(locate(table).geometries)[:, 0] == pytest.approx([174.776, 174], abs=1e-3)
    with pytest.raises(InputError, match="no layer 'x'; give --layer towns or"):
        read_places(package, layer="x")


@pytest.mark.parametrize("layer", [None, "towns"])
def test_a_geopackage_written_over_itself_keeps_every_layer_as_it_was(package, translated, layer):
    def contents():
        with closing(sqlite3.connect(package)) as database:
            return [
                database.execute(f"SELECT * FROM '{n}'").fetchone() for n in ("towns", 'my "roads"')
            ]

    before = contents()
    for _ in range(2):
        write_table(translated(read_places(package, layer=layer)), package)
    towns, roads = contents()
    assert towns[: len(before[0]) + 3] == (*before[0], "名0", "model", 0.5)
    assert len(towns) == len(before[0]) + len(OUTPUT_COLUMNS)
    assert roads[:5] == (before[1] if layer else (*before[1], "名1"))


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "zip", "parquet", "csv", "xlsx"])
def test_a_projected_system_and_heights_are_kept(tmp_path, suffix):
    table = table_of(["POINT Z (1748735 5427916 12.5)"], "EPSG:2193")
    write_table(table, tmp_path / f"a.{suffix}")
    write_table(read_table(tmp_path / f"a.{suffix}"), tmp_path / "b.gpkg")
    facts, _, geometry, _ = pyogrio.raw.read(tmp_path / "b.gpkg")
    assert facts["crs"] == "EPSG:2193"
    assert shapely.from_wkb(geometry[0]).wkt == "POINT Z (1748735 5427916 12.5)"


@pytest.mark.parametrize(
    ("encoding", "stated"), [("cp1252", True), ("cp1252", False), ("UTF-8", False)]
)
def test_a_shapefile_keeps_its_accents_beside_chinese(tmp_path, translated, encoding, stated):
    path = write_layer(
        tmp_path / "a.shp", "POINT (1 2)", options={"encoding": encoding}, name="Cañon City"
    )
    if not stated:
        path.with_suffix(".cpg").unlink()
    write_table(translated(read_places(path)), path)
    assert [field[0] for field in pyogrio.raw.read(path)[3][:2]] == ["Cañon City", "名0"]
    assert path.with_suffix(".cpg").read_text() == "UTF-8"


@pytest.mark.parametrize("cpg", ["ANSI 1252", "1252\r\n", ""])
def test_a_code_page_as_arcgis_states_it(tmp_path, cpg):
    options = {"encoding": "cp1252"}
    path = write_layer(tmp_path / "a.shp", "POINT (1 2)", options=options, name="Cañon’s End")
    path.with_suffix(".cpg").write_text(cpg)
    assert read_places(path).texts("name") == ["Cañon’s End"]


@pytest.mark.parametrize(
    "wkt", ["POINT M (1 2 3)", "LINESTRING M (0 0 5, 1 1 7)", "LINESTRING ZM (0 0 1 5, 1 1 2 7)"]
)
def test_a_shapefile_keeps_its_measures(tmp_path, translated, wkt):
    write_table(table_of([wkt]), tmp_path / "a.shp")
    write_table(translated(read_places(tmp_path / "a.shp")), tmp_path / "b.shp")
    assert shapely.from_wkb(read_table(tmp_path / "b.shp").shapes.wkb[0]).wkt == wkt


def test_a_gbk_shapefile_that_does_not_say_so_needs_its_encoding(tmp_path):
    path = write_layer(
        tmp_path / "a.shp", "POINT (1 2)", options={"encoding": "GBK"}, name="北京路"
    )
    path.with_suffix(".cpg").unlink()
    with pytest.raises(InputError, match="--encoding"):
        read_places(path)
    assert read_places(path, encoding="gbk").texts("name") == ["北京路"]


@pytest.mark.parametrize("part", [".shp", ".dbf", ".shx"])
def test_a_shapefile_with_a_cut_or_missing_part_is_refused(tmp_path, part):
    path = write_layer(tmp_path / "a.shp", "POINT (1 2)", name="Ely")
    path.with_suffix(part).write_bytes(path.with_suffix(part).read_bytes()[:-6])
    with pytest.raises(InputError, match="truncated"):
        read_places(path)
    path.with_suffix(part).unlink()
    with pytest.raises(InputError, match=f"a{part}"):
        read_places(path)


def test_long_names_and_values_fit_a_shapefile_without_loss(tmp_path):
    long = "门罗 " * 50 + "end"
    columns = {"description": [long], "description_2": ["b"], "name:zh": ["c"], "name_zh": ["d"]}
    write_table(table_of(["POINT (1 2)"], **columns), tmp_path / "A.SHP")
    row = read_table(tmp_path / "A.SHP").records()[0]
    assert row["descriptio"] + row["descript_2"] == long
    assert (row["descript_3"], row["name_zh_2"], row["name_zh"]) == ("b", "c", "d")


def test_mixed_geometry_needs_an_archive_of_shapefiles(tmp_path):
    table = table_of(["POINT (1 2)", "LINESTRING (1 2, 3 4)", None])
    with pytest.raises(InputError, match=r"write \.gpkg, or \.zip"):
        write_table(table, tmp_path / "a.shp")
    assert not list(tmp_path.iterdir())
    write_table(table, path := tmp_path / "a.zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("README.txt", "About")
    write_table(read_table(path), path)
    assert sorted(read_table(path).texts("name")) == ["A", "B", "C"]
    with zipfile.ZipFile(path) as archive:
        assert archive.read("README.txt") == b"About"


@pytest.mark.parametrize(
    ("lat", "lon", "wkt", "problem"),
    [
        ("-41.5", "174.25", "POINT (174.25 -41.5)", None),
        ("-44", "183.5", "POINT (-176.5 -44)", None),
        ("-41,5", "174,25", "POINT (174.25 -41.5)", None),
        ("41°30′S", "174° 15' 0\" E", "POINT (174.25 -41.5)", None),
        ("174.25", "-41.5", "POINT (174.25 -41.5)", "swapped-coordinates"),
        ("0.0", "0.0", None, "no-position"),
        ("", "174", None, "no-position"),
        ("n/a", "inf", None, "no-position"),
        ("about 41", "174", None, "broken-geometry"),
        ("999", "999", None, "broken-geometry"),
    ],
)
def test_coordinate_columns(lat, lon, wkt, problem):
    positions = locate(Table.from_columns({"Latitude": [lat, "1", "1"], "LON": [lon, "2", "2"]}))
    assert positions.geometries[0] == shapely.from_wkt(wkt)
    assert positions.problems == ({0: problem} if problem else {})


def test_columns_that_are_mostly_swapped_are_all_swapped():
    positions = locate(Table.from_columns({"lat": [-120, -100, -80], "lon": [40, 41, 42]}))
    assert positions.geometries[2] == shapely.Point(-80, 42)


def test_metres_without_a_system_are_not_taken_for_degrees():
    positions = locate(table_of([WELLINGTON_NZTM, WELLINGTON_NZTM, "POINT (5 5)"], None))
    assert positions.problems == dict.fromkeys(range(3), "no-crs")
    assert not any(positions.geometries)
    assert locate(table_of(["POINT (5 5)"], None)).problems == {}
    assert locate(Table.from_columns({"name": ["Ely"]})) is None


def test_broken_geometry_is_mended_or_flagged(saved):
    rings = ([[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]], [["a", "b"]])
    features = [{"geometry": {"type": "Polygon", "coordinates": [ring]}} for ring in rings]
    positions = locate(read_table(saved("a.geojson", json.dumps({"features": features}))))
    assert positions.problems == {0: "broken-geometry", 1: "broken-geometry"}
    assert (positions.geometries[0].area, positions.geometries[1]) == (2, None)


def test_an_osm_extract_gives_a_row_for_each_named_object(tmp_path):
    osm = osmium.osm.mutable
    with osmium.SimpleWriter(path := tmp_path / "a.osm.pbf") as writer:
        tags = {"name": "Caerdydd", "name:en": "Cardiff", "name:zh": "加的夫", "place": "city"}
        writer.add_node(osm.Node(id=1, location=(0, 1), tags=tags))
        writer.add_node(osm.Node(id=2, location=(1, 1), tags={"name": "Hut", "addr:country": "GB"}))
        writer.add_node(osm.Node(id=3, location=(1, 2)))
        for number, nodes, tags in (
            (4, [1, 2, 3, 1], {"name": "Ring Road", "highway": "residential", "oneway": "yes"}),
            (5, [1, 2, 3, 1], {"name": "Ely School", "building": "yes", "amenity": "school"}),
            (6, [1, 2, 99], {"name": "Cut Brook", "waterway": "stream"}),
            (7, [1, 2, 3], {}),
            (8, [3, 1], {}),
        ):
            writer.add_way(osm.Way(id=number, nodes=nodes, tags=tags))
        tags = {"name": "Ely Mere", "type": "multipolygon", "natural": "water", "water": "lake"}
        writer.add_relation(osm.Relation(id=9, members=[("w", 7, ""), ("w", 8, "")], tags=tags))
    table = read_places(path)
    assert places_of(table) == [
        Place("Cardiff", "place=city", "GB", "n1", "加的夫"),
        Place("Hut", "building=yes", "GB", "n2"),
        Place("Ring Road", "highway=residential", "GB", "w4"),
        Place("Ely School", "amenity=school", "GB", "w5"),
        Place("Cut Brook", "waterway=stream", "GB", "w6"),
        Place("Ely Mere", "water=lake", "GB", "r9"),
    ]
    assert shapely.get_dimensions(locate(table).geometries).tolist() == [0, 0, 1, 2, 1, 2]
    assert table.records()[2]["tags"] == {"highway": "residential", "oneway": "yes"}


def test_natural_earth_as_published(shared_data):
    places = places_of(read_places(shared_data / "maps" / "natural-earth-marine.zip"))
    assert places[0][:5] == ("Arctic Ocean", "ocean", "", "1159115017", "北冰洋")


def test_a_shapefile_keeps_its_shapes_fields_and_deleted_rows(tmp_path, translated):
    table = table_of(["POINT (1 2)", "POINT (3 4)", "POINT (5 6)"], area=[1.5, 7.0, 2.5e-10])
    write_table(table, path := tmp_path / "a.shp")
    dbf = path.with_suffix(".dbf")
    dbf.write_bytes(dbf.read_bytes().replace(b" B ", b"*B "))
    shapes = path.read_bytes()
    write_table(translated(read_places(path)), path)
    facts, _, _, (names, areas, chinese, *_) = pyogrio.raw.read(path)
    assert (path.read_bytes(), facts["dtypes"][1]) == (shapes, "float64")
    assert list(zip(names, areas, chinese, strict=True)) == [
        ("A", 1.5, "名0"),
        ("C", 2.5e-10, "名1"),
    ]


def test_a_new_shapefile_leaves_no_part_of_the_old_one(saved, tmp_path):
    for name in ("a.qix", "a.prj", "a.DBF"):
        saved(name, "old")
    write_table(table_of(["POINT (1 2)"], None), tmp_path / "a.shp")
    assert sorted(part.suffix for part in tmp_path.iterdir()) == [".cpg", ".dbf", ".shp", ".shx"]


@pytest.mark.parametrize("encoding", ["UTF-8", "GBK"])
def test_chinese_field_names_without_a_stated_encoding(tmp_path, encoding):
    options = {"encoding": encoding}
    path = write_layer(tmp_path / "a.shp", "POINT (1 2)", options=options, name="Ely", 备注="x")
    path.with_suffix(".cpg").unlink()
    if encoding == "GBK":
        with pytest.raises(InputError, match="--encoding"):
            read_places(path)
    write_table(read_places(path, encoding="gbk" if encoding == "GBK" else None), path)
    assert read_places(path).records() == [{"name": "Ely", "备注": "x"}]


def test_an_archive_keeps_the_namesakes_of_the_layer_that_is_written(tmp_path, translated):
    for year in ("2023", "2024"):
        (tmp_path / "data" / year).mkdir(parents=True)
        write_layer(tmp_path / "data" / year / "places.shp", "POINT (1 2)", name=f"Ely {year}")
    path = shutil.make_archive(tmp_path / "a", "zip", tmp_path / "data")
    write_table(translated(read_places(path, layer="2024/places.shp")), path)
    assert read_table(path).frame.select("layer", "name", "name_zh").sort("layer").rows() == [
        ("2023/places", "Ely 2023", None),
        ("2024/places", "Ely 2024", "名0"),
    ]


def test_a_time_neither_gains_nor_loses_a_zone(tmp_path):
    times = ["2020-01-01T10:00:00", "2020-01-01T02:00:00.000+08:00"]
    table = table_of(["POINT (1 2)"] * 2, seen=[datetime.datetime(2020, 1, 1, 10)] * 2)
    write_table(table, path := tmp_path / "a.gpkg")
    assert read_table(path).texts("seen") == times[:1] * 2
    with closing(sqlite3.connect(path)) as database, database:
        for function in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            database.create_function(function, 1, lambda _: None)
        database.executemany("UPDATE a SET seen = ? WHERE fid = ?", zip(times, (1, 2), strict=True))
    assert read_table(path).texts("seen") == times
