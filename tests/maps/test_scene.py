import numpy as np
import osmium
import polars as pl
import pytest

from yiming import Translator
from yiming.errors import InputError
from yiming.formats import Table, write_table
from yiming.formats.geometry import locate
from yiming.geography.kinds import KINDS, kind_of
from yiming.maps import MAX_ROWS, draw_map
from yiming.maps.scene import scene_of
from yiming.names.records import Source, Translation
from yiming.names.tables import places_of, read_places
from yiming.review import PlaceFile, open_review

METRES_PER_DEGREE = 111_320


def scene(table, bbox=None):
    answers = [Translation("名", Source.MODEL, 1)] * len(table)
    return scene_of(table, places_of(table), locate(table), answers, bbox)


@pytest.mark.parametrize(
    ("category", "kind"),
    [
        ("highway=residential", "street"),
        ("highway=primary", "highway"),
        ("route=bus", "hidden"),
        ("landuse=cemetery", "park"),
        ("STM", "stream"),
        ("Town", "town"),
        ("", "other"),
    ],
)
def test_categories_in_any_form_have_a_style(category, kind):
    assert KINDS[kind_of(category)].name == kind


@pytest.mark.parametrize("bbox", [None, (178, -18, -178, -16), (178, -18, 182, -16)])
def test_data_across_the_date_line_stays_together(bbox):
    drawn = scene(
        Table.from_columns({"name": ["A", "B"], "lat": [-17, -17], "lon": [179, -179]}), bbox
    )
    west, _, east, _ = drawn.view
    assert west < drawn.anchors[0, 0] < drawn.anchors[1, 0] < east < west + 5 * METRES_PER_DEGREE


def test_a_name_without_a_category_is_drawn_as_its_generic_says():
    drawn = scene(Table.from_columns({"name": ["Mount Ely"], "lat": [1], "lon": [1]}))
    assert KINDS[drawn.kinds[0]].name == "peak"


def test_every_line_and_area_is_drawn_whatever_its_category():
    shapes = ["LINESTRING (1 1, 2 2)", "POLYGON ((1 1, 2 1, 2 2, 1 1))"]
    drawn = scene(Table.from_columns({"name": ["A", "B"], "type": ["park", "town"], "wkt": shapes}))
    assert [bool(KINDS[shape.kind].stroke) for shape in drawn.shapes] == [True, True]


def test_larger_places_are_labelled_first():
    columns = {
        "name": list("ABC"),
        "category": ["shop", "PPL", "PPL"],
        "population": [0, 90, 90000],
    }
    drawn = scene(Table.from_columns(columns | {"lat": [1, 2, 3], "lon": [1, 2, 3]}))
    assert [label.row for label in drawn.labels] == [2, 1, 0]


def test_an_extract_has_its_sea_its_unnamed_roads_and_one_label_for_a_street(tmp_path):
    osm, header = osmium.osm.mutable, osmium.io.Header()
    header.add_box(osmium.osm.Box(0, 0, 1, 1))
    with osmium.SimpleWriter(path := tmp_path / "a.osm.pbf", header=header) as writer:
        for number, place in enumerate(
            [(-1, 0.3), (2, 0.3), (0.1, 0.5), (0.2, 0.5), (0.3, 0.6)], 1
        ):
            writer.add_node(osm.Node(id=number, location=place))
        street = {"highway": "residential", "name": "Ely Road"}
        ways = [
            ([1, 2], {"natural": "coastline"}),
            ([3, 4], street),
            ([4, 5], street),
            ([3, 5], {"highway": "service"}),
        ]
        for number, (nodes, tags) in enumerate(ways, 1):
            writer.add_way(osm.Way(id=number, nodes=nodes, tags=tags))
    drawn = scene(read_places(path))
    shapes = {KINDS[shape.kind].name: shape.geometry for shape in drawn.shapes}
    assert set(shapes) == {"sea", "lane", "street"}
    assert np.divide(shapes["sea"].bounds, METRES_PER_DEGREE) == pytest.approx(
        [0, 0, 1, 0.3], abs=0.01
    )
    assert [len(label.line.coords) for label in drawn.labels] == [3]


def test_the_command_translates_what_is_not_translated(yiming, example, tmp_path):
    (tmp_path / "g.csv").write_text("name,name_zh\nJackson Park,捷克森公园\n", "utf-8")
    yiming("map", "-i", example, "-o", tmp_path / "a.html", "--glossary", tmp_path / "g.csv")
    assert "捷克森公园路" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("options", [[], ["--engine", "rules"]])
def test_the_command_draws_the_review_of_its_file(yiming, lakeside, tmp_path, options):
    write_table(lakeside, path := tmp_path / "a.gpkg")
    with open_review(PlaceFile(path), translator=Translator("rules")) as review:
        item = next(item for item in review.queue() if item.place.name == "Jackson Park")
        review.decide(item.number, "捷克森公园", seen=item.version)
    yiming("map", "-i", path, "-o", tmp_path / "a.html", *options)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "捷克森公园路" in page
    assert ("某某地名" in page) == (not options)


def test_rows_saved_from_an_extract_still_credit_openstreetmap(tmp_path):
    (tmp_path / "a.osm").write_text(
        '<osm version="0.6"><node id="1" lat="52" lon="0"><tag k="name" v="Ely"/></node></osm>'
    )
    write_table(read_places(tmp_path / "a.osm"), tmp_path / "a.gpkg")
    draw_map(read_places(tmp_path / "a.gpkg"), tmp_path / "a.html", translator=Translator("rules"))
    assert "© OpenStreetMap contributors" in (tmp_path / "a.html").read_text("utf-8")


def test_too_many_rows_are_refused_before_they_are_translated(tmp_path):
    table = Table(pl.select(name=pl.repeat("Ely", MAX_ROWS + 1)))
    with pytest.raises(InputError, match="1,000,001 rows"):
        draw_map(table, tmp_path / "a.html")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("name\nEly\n", ["-o", "a.html"], "no positions"),
        ("name,x,y\nEly,500000,200000\n", ["-o", "a.html"], "no-crs"),
        ("name,lat,lon\nEly,52,0\n", ["-o", "a.gif"], ".html, .png"),
        ("name,lat,lon\nEly,52,0\n", ["-o", "a.html", "--bbox", "1,2,3"], "four numbers"),
        (
            "name,lat,lon\nEly,52,0\n",
            ["-o", "a.html", "--bbox", "52,0,53,1"],
            "nothing lies within",
        ),
    ],
)
def test_the_command_refuses_what_it_cannot_draw(yiming, tmp_path, rows, options, message):
    assert message in yiming("map", "-i", "-", *options, stdin=rows, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())
