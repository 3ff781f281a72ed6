from collections import Counter

import numpy as np
import polars as pl
import pytest
import shapely

from yiming import Translator
from yiming.errors import InputError
from yiming.formats import Table, write_table
from yiming.formats.geometry import locate
from yiming.geography.kinds import KINDS, kind_number
from yiming.maps import MAX_ROWS, draw_map, read_scene
from yiming.maps.coasts import with_coasts
from yiming.maps.projection import mercator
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
    assert KINDS[kind_number(category)].name == kind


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


def kinds_in(drawn):
    return Counter(KINDS[shape.kind].name for shape in drawn.shapes)


def test_an_extract_has_its_sea_its_unnamed_features_and_nothing_buried_or_proposed(port):
    drawn = read_scene(port)
    assert kinds_in(drawn) == {
        "sea": 1, "motorway": 1, "lane": 1, "building": 1,
        "avenue": 2, "street": 3, "park": 1, "landmark": 1,
    }  # fmt: skip
    (sea,) = (shape.geometry for shape in drawn.shapes if KINDS[shape.kind].name == "sea")
    degrees = np.divide(sea.bounds, METRES_PER_DEGREE)
    assert degrees == pytest.approx([0, 0, 0.04, 0.004], abs=1e-4)
    lines = [label.line for label in drawn.labels if "Anchor" in drawn.places[label.row].name]
    assert [len(line.coords) for line in lines] == [3]


def test_a_geopackage_made_from_an_extract_keeps_its_backdrop(yiming, port, tmp_path):
    yiming("translate", "-i", port.source, "-o", tmp_path / "names.gpkg", "--engine", "rules")
    drawn, direct = read_scene(tmp_path / "names.gpkg"), read_scene(port)
    assert (kinds_in(drawn), drawn.frame) == (kinds_in(direct), direct.frame)


def test_a_table_parted_from_its_extract_says_so_and_takes_a_backdrop(port, tmp_path, caplog):
    write_table(port, path := tmp_path / "names.geojson")
    assert "building" not in kinds_in(read_scene(path))
    assert "--backdrop" in caplog.text
    assert kinds_in(read_scene(path, backdrop=port.source)) == kinds_in(read_scene(port))


def towns_at(*points):
    columns = {"name": [f"Ely {n}" for n in range(len(points))], "type": ["town"] * len(points)}
    return Table.from_columns(columns | {"wkt": [f"POINT ({x} {y})" for x, y in points]})


@pytest.mark.parametrize(
    ("towns", "in_the_sea"),
    [
        ([(9, 56), (10.4, 55.3), (12, 55.5)], (11.5, 56.6)),  # Denmark.
        ([(178, -17.8), (179.3, -16.6), (-179.93, -16.85)], (179.6, -17.7)),  # Fiji.
    ],
)
def test_the_towns_of_a_region_stand_on_land_with_sea_between(towns, in_the_sea):
    drawn = with_coasts(scene(towns_at(*towns)))
    land = [shape.geometry for shape in drawn.shapes if KINDS[shape.kind].name == "land"]
    points = shapely.points([*drawn.anchors, *mercator(np.array([in_the_sea]))])
    is_dry = [shapely.contains(land, point).any() for point in points]
    assert is_dry == [True, True, True, False]
    assert "Natural Earth" in drawn.credit


@pytest.mark.parametrize("towns", [[(9, 56), (9.1, 56.1)], [(-30, 0), (-27, 3)]])
def test_a_small_map_or_an_invented_country_has_no_coasts(towns):
    drawn = with_coasts(scene(towns_at(*towns)))
    assert (drawn.shapes, drawn.credit) == ([], "")


def test_the_command_translates_what_is_not_translated(yiming, example, tmp_path):
    (tmp_path / "g.csv").write_text("name,name_zh\nJackson Park,捷克森公园\n", "utf-8")
    yiming("map", "-i", example, "-o", tmp_path / "a.html", "--glossary", tmp_path / "g.csv")
    assert "捷克森公园路" in (tmp_path / "a.html").read_text("utf-8")


def test_the_command_takes_a_gazetteer_and_the_options_of_a_sheet(yiming, font, example, tmp_path):
    (tmp_path / "g.csv").write_text("name,name_zh\nSnow Hill,雪山镇\n", "utf-8")
    options = ["--gazetteer", "g.csv", "--page", "A3", "--scale", "1:25,000", "--grid"]
    options += ["--only", "settlement,water", "--without", "lake"]
    done = yiming("map", "-i", example, "-o", "a.svg", *options, cwd=tmp_path)
    assert "at 1:25,000 on 420 x 297 mm" in done.stderr
    svg = (tmp_path / "a.svg").read_text("utf-8")
    shown = [
        f">{text}<" in svg
        for text in ("雪山镇", "Wendell River", "A", "Lake Talquin", "Alder Hill")
    ]
    assert shown == [True, True, True, False, False]


def test_a_map_is_never_written_over_its_input(lakeside, tmp_path):
    write_table(lakeside, path := tmp_path / "a.csv")
    (tmp_path / "a.html").symlink_to(path)
    before = path.read_bytes()
    with pytest.raises(InputError):
        draw_map(path, tmp_path / "a.html")
    assert path.read_bytes() == before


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
        ("name,lat,lon\nEly,52,0\n", ["-o", "a.pdf", "--scale", "1:x"], "such as 5000"),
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
