"""The formats that are read and never written."""

import bz2
import shutil
import zipfile

import pyarrow as pa
import pyogrio
import pytest
import shapely

from yiming.errors import InputError
from yiming.formats import read_table, write_table
from yiming.formats.geometry import locate
from yiming.formats.osm import read_bounds
from yiming.names.records import Place
from yiming.names.tables import places_of, read_places

KML = """<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Folder><name>Walks</name><Placemark><name>Elm Park</name>
<ExtendedData><Data name="category"><value>park</value></Data></ExtendedData>
<Point><coordinates>1,2</coordinates></Point></Placemark></Folder>
<Folder><name>Walks</name><Placemark><name>Elm Road</name>
<LineString><coordinates>1,2 3,4</coordinates></LineString></Placemark></Folder></Document></kml>"""
GPX = """<?xml version="1.0"?><gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">
<wpt lat="2" lon="1"><name>Elm Park</name><type>park</type></wpt>
<rte><name>Elm Road</name><rtept lat="2" lon="1"/><rtept lat="4" lon="3"/></rte></gpx>"""
PARK_AND_ROAD = [("Elm Park", "park", "POINT (1 2)"), ("Elm Road", "", "LINESTRING (1 2, 3 4)")]


def features(path, **options):
    table = read_places(path, **options)
    rows = zip(places_of(table), locate(table).geometries, strict=True)
    return [(p.name, p.category, shapely.to_wkt(shape, rounding_precision=6)) for p, shape in rows]


@pytest.mark.parametrize(("name", "text"), [("a.kml", KML), ("a.gpx", GPX)], ids=["kml", "gpx"])
def test_placemarks_and_waypoints_loose_zipped_and_cut_short(saved, tmp_path, name, text):
    assert features(saved(name, text)) == PARK_AND_ROAD
    assert "tessellate" not in read_table(tmp_path / name).frame.columns
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr(name, text)
    assert features(tmp_path / "a.kmz") == PARK_AND_ROAD
    with pytest.raises(InputError, match="truncated"):
        read_table(saved(name, text[:-40]))


@pytest.mark.parametrize(("name", "driver"), [("a.gdb", "OpenFileGDB"), ("a.fgb", "FlatGeobuf")])
def test_a_geodatabase_and_flatgeobuf_loose_and_zipped(tmp_path, name, driver):
    (folder := tmp_path / "data").mkdir()
    stored = pa.table({"name": ["Elm Park"], "g": [shapely.Point(530000, 180000).wkb]})
    options = {"geometry_name": "g", "geometry_type": "Point", "crs": "EPSG:27700"}
    pyogrio.write_arrow(stored, folder / name, driver=driver, layer="parks", **options)
    archive = shutil.make_archive(tmp_path / "a", "zip", tmp_path, "data")
    for path in (folder / name, archive):
        table = read_places(path, layer="parks")
        assert table.texts("name") == ["Elm Park"]
        assert locate(table).geometries[0].coords[0] == pytest.approx((-0.128, 51.504), abs=1e-3)
    with pytest.raises(InputError, match="name another output"):
        write_table(table, archive)


@pytest.mark.parametrize("suffix", ["kml", "gpx", "fgb", "gpkg"])
def test_a_file_of_another_format_is_not_read_under_these_names(saved, suffix):
    other = saved("other.csv", "name\nEly\n")
    layer = f"<OGRVRTLayer name='other'><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>"
    with pytest.raises(InputError, match="is not"):
        read_table(saved(f"a.{suffix}", f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"))


def test_a_gtfs_feed_gives_its_stops_and_takes_them_back(tmp_path):
    stops = "stop_id,stop_name,stop_lat,stop_lon\n007,Elm Street,2,1\n"
    with zipfile.ZipFile(path := tmp_path / "feed.zip", "w") as archive:
        archive.writestr("stops.txt", stops)
        archive.writestr("routes.txt", "route_id,route_long_name\n1,Elm Line\n")
    assert features(path) == [("Elm Street", "", "POINT (1 2)")]
    write_table(read_places(path).with_columns({"zh": ["榆树街"]}), path)
    assert places_of(read_places(path, layer="routes")) == [Place("Elm Line", id="1")]
    with zipfile.ZipFile(path) as archive:
        assert archive.read("stops.txt").decode().splitlines()[1] == "007,Elm Street,2,1,榆树街"


TAGS = '<tag k="name" v="Elm Road"/><tag k="highway" v="residential"/>'
NODES = '<node id="1" lat="2" lon="1"/><node id="2" lat="4" lon="3"/>'
WAY = f'<way id="3"><nd ref="1"/><nd ref="2"/>{TAGS}</way>'
INLINE = '<nd lat="2" lon="1"/><nd lat="4" lon="3"/>'
LINE = "LINESTRING (1 2, 3 4)"


@pytest.mark.parametrize(
    ("body", "wkt"),
    [
        (NODES + WAY, LINE),
        (f'<note>Overpass</note><meta osm_base="x"/>{WAY}{NODES}', LINE),
        (f'{WAY}<way id="3"><nd ref="1"/><nd ref="2"/></way>{NODES}{WAY}', LINE),
        (f'<way id="3">{INLINE}{TAGS}</way>', LINE),
        (f'<way id="3"><center lat="3" lon="2"/><nd ref="1"/>{TAGS}</way>', "POINT (2 3)"),
        (f'<relation id="4"><member type="way" ref="3">{INLINE}</member>{TAGS}</relation>', LINE),
        ((NODES + WAY).replace('id="', 'id="-').replace('ref="', 'ref="-'), LINE),
        (NODES + WAY + WAY.replace('id="3"', 'id="4" action="delete"'), LINE),
        (NODES + WAY + WAY.replace('id="3"', 'id="4" visible="false"'), LINE),
    ],
    ids=["api", "ways first", "twice", "geom", "center", "relation", "new", "deleted", "history"],
)
def test_osm_xml_as_overpass_and_josm_write_it(saved, body, wkt):
    path = saved("a.osm", f'<?xml version="1.0"?><osm version="0.6">{body}</osm>')
    assert features(path) == [("Elm Road", "highway=residential", wkt)]


def test_osm_xml_may_be_compressed_and_must_be_complete(saved):
    box = '<bounds minlon="0" minlat="1" maxlon="5" maxlat="6"/>'
    path = saved("a.osm.bz2", bz2.compress(f"<osm>{box}{NODES}{WAY}</osm>".encode()))
    assert (features(path)[0][2], read_bounds(path)) == (LINE, (0, 1, 5, 6))
    with pytest.raises(InputError, match="truncated"):
        read_table(saved("a.osm", f"<osm>{NODES}"))
    with pytest.raises(InputError, match="incomplete"):
        read_table(saved("a.osm", f"<osm>{WAY}<remark>runtime error: timed out</remark></osm>"))
