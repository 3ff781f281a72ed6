"""The layout of a sheet: its page, scale, grid, legend and labels."""

import random
import re

import numpy as np
import pytest
import shapely

from yiming.errors import InputError
from yiming.formats import Table, write_table
from yiming.geography.kinds import KINDS
from yiming.maps import SheetOptions, check_map_output, read_scene
from yiming.maps.drawing import drawing_of
from yiming.maps.fonts import ASCENT, Fonts
from yiming.maps.paper import PIXELS_PER_MM
from yiming.maps.sheet import lay_out_sheet
from yiming.review import open_review


def sheet_of(table, options=None, **arguments):
    return lay_out_sheet(read_scene(table, **arguments), options)


def names_on(sheet):
    return [sheet.scene.places[label.row].name for label in sheet.labels]


def crowd(seed, count=400):
    """Points, streets at any angle and parks, with names of any length, crowded together."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        x, y, dx, dy = (chance.uniform(0, 0.02) for _ in range(4))
        category, wkt = chance.choice([
            ("museum", f"POINT ({x} {y})"),
            ("road", f"LINESTRING ({x} {y}, {dx} {dy})"),
            ("park", shapely.box(x, y, x + dx / 9, y + dy / 9).wkt),
        ])  # fmt: skip
        name = " ".join(["Wigwam"] * chance.randint(1, 5) + [str(number)])
        names = {"name": name, "name_zh": "威" * chance.randint(2, 12), "zh_source": "model"}
        rows.append(names | {"category": category, "wkt": wkt})
    return Table.from_records(rows)


def ink_of(text, fonts):
    """The box that a line of text fills on the page, worked out from what is drawn."""
    width = fonts.width(text.text, text.size, text.bold)
    start = -ASCENT * text.size if text.upright else -text.align * width
    top = -text.size if text.upright else -ASCENT * text.size
    box = shapely.box(
        text.x + start, text.y + top, text.x + start + width, text.y + top + text.size
    )
    return shapely.affinity.rotate(box, text.angle, (text.x, text.y), use_radians=True)


def assert_nothing_overlaps_and_squares_hold_their_labels(sheet):
    fonts = Fonts()
    layers = [x for x in drawing_of(sheet, fonts).layers if x.has_halo or x.name == "Route shields"]
    inks = [ink_of(text, fonts) for layer in layers for text in layer.texts()]
    one, other = shapely.STRtree(inks).query(inks, "intersects")
    assert (one == other).all()
    box = sheet.page.map
    assert shapely.box(box.left, box.top, box.right, box.bottom).contains(inks).all()
    columns, rows = sheet.grid
    for label in sheet.labels:
        letter, digits = re.fullmatch(r"([A-Z])(\d+)", label.square).groups()
        assert ord(letter) - ord("A") == (label.spot.x - box.left) // (box.width / columns)
        assert int(digits) - 1 == (label.spot.y - box.top) // (box.height / rows)


@pytest.mark.parametrize(("seed", "page"), [(1, "A4"), (2, "A3-portrait"), (3, None)])
def test_no_two_labels_overlap_in_a_crowd(font, seed, page):
    sheet = sheet_of(crowd(seed), SheetOptions(page, grid=True))
    assert 40 < len(sheet.labels) < 400
    assert_nothing_overlaps_and_squares_hold_their_labels(sheet)


def test_a_city_centre_has_its_landmarks_and_no_overlap(font, shared_data, untranslated):
    sheet = sheet_of(untranslated(shared_data / "maps" / "london.osm.pbf"), SheetOptions("A2"))
    assert {"Royal Courts of Justice", "St Paul's Cathedral"} <= set(names_on(sheet))
    assert "River Fleet" not in names_on(sheet)
    assert_nothing_overlaps_and_squares_hold_their_labels(sheet)


def test_a_port_has_shields_and_no_label_for_what_cannot_be_visited(port):
    sheet = sheet_of(port)
    assert {placed.shield.number for placed in sheet.shields} == {"I-95", "US 1"}
    assert sorted(set(names_on(sheet))) == [
        "East Anchor Street", "Main Street", "Orby", "Orby Square", "Quayside", "Rope Walk",
        "St Olave's Cathedral", "Ulby",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("page", "millimetres"),
    [
        ("A2", (594, 420)),
        ("a3 portrait", (297, 420)),
        ("Letter-landscape", (279.4, 215.9)),
        ("50x30cm", (500, 300)),
    ],
)
def test_a_page_has_its_size_and_is_turned_to_suit_the_map(lakeside, page, millimetres):
    layout = sheet_of(lakeside, SheetOptions(page)).page
    assert np.divide(layout[:2], PIXELS_PER_MM) == pytest.approx(millimetres)
    assert layout.map.bottom < layout.height


@pytest.mark.parametrize("latitude", [0, 60, -45])
def test_a_kilometre_at_one_to_ten_thousand_is_ten_centimetres(latitude):
    north = latitude + 1000 / 111_320
    rows = {"name": ["A", "B"], "name_zh": ["甲", "乙"], "zh_source": ["model"] * 2}
    table = Table.from_columns(rows | {"lat": [latitude, north], "lon": [1, 1]})
    sheet = sheet_of(table, SheetOptions("A3", 10_000))
    (_, bottom), (_, top) = sheet.page.pixels(sheet.scene.anchors)
    assert (bottom - top) / PIXELS_PER_MM == pytest.approx(100, abs=0.1)


def test_a_page_too_small_names_cures_that_work(lakeside):
    with pytest.raises(InputError, match="does not fit on a page of A4") as refusal:
        sheet_of(lakeside, SheetOptions("A4", 8000))
    page, scale = re.fullmatch(r".*--page (\w+) or --scale (\d+) .*", str(refusal.value)).groups()
    assert sheet_of(lakeside, SheetOptions(page, 8000)).page.scale == 8000
    assert sheet_of(lakeside, SheetOptions("A4", int(scale))).labels


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (SheetOptions("A9"), "no page size 'A9'; give A0 to A6"),
        (SheetOptions("9000x100mm"), "at most 5080mm"),
        (SheetOptions("40x40mm"), "no room for the map inside its margins; give --page A4"),
        (SheetOptions(scale=0), "such as --scale 5000"),
        (SheetOptions(scale=10), "give a larger --scale"),
        (SheetOptions("A4", 10**9), "give a smaller --scale"),
        (SheetOptions(dpi=5), "give 24 to 2400"),
    ],
)
def test_what_cannot_be_printed_is_refused_in_one_line(port, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        sheet_of(port, options)
    assert "\n" not in str(refusal.value)


def test_a_web_map_refuses_the_options_of_a_sheet(tmp_path):
    with pytest.raises(InputError, match="has no page"):
        check_map_output(tmp_path / "a.html", SheetOptions("A2"))


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"only": ["settlement"]}, {"Orby", "Ulby"}),
        ({"only": ["Highway=secondary", "park"]}, {"East Anchor Street", "Orby Square"}),
        ({"without": ["road", "settlement", "worship"]}, {"Orby Square", "Quayside"}),
    ],
)
def test_filters_choose_the_names_and_leave_the_base(port, filters, names):
    sheet = sheet_of(port, **filters)
    assert set(names_on(sheet)) == names
    assert len(sheet.scene.shapes) == len(read_scene(port).shapes)


def test_an_unknown_category_is_refused(port):
    with pytest.raises(InputError, match="no category 'musuem'"):
        read_scene(port, only=["musuem"])


def test_the_legend_explains_what_is_drawn_and_no_symbol_twice(lakeside):
    legend = sheet_of(lakeside).legend
    assert {"Main road", "Peak", "Woodland"} <= {entry.english for entry in legend}
    fills = [KINDS[entry.symbol.kind].fill for entry in legend if entry.symbol.dimension == 2]
    assert len(set(fills)) == len(fills)
    assert "Peak" not in [each.english for each in sheet_of(lakeside, without=["landform"]).legend]
    assert sheet_of(lakeside, SheetOptions(legend=False)).page.panel is None


def test_labels_pinned_or_hidden_in_a_review_hold_on_the_sheet(font, tmp_path):
    write_table(crowd(4), path := tmp_path / "a.gpkg")
    options = SheetOptions("A4")
    before = names_on(sheet_of(path, options))
    with open_review(path) as review:
        numbers = {item.place.name: item.number for item in review.queue()}
        pinned = sorted(set(numbers) - set(before))[:8]
        for name in pinned:
            review.set_label(numbers[name], "pinned")
        review.set_label(numbers[before[0]], "hidden")
    sheet = sheet_of(path, options)
    assert set(pinned) <= set(names_on(sheet))
    assert before[0] not in names_on(sheet)
    assert_nothing_overlaps_and_squares_hold_their_labels(sheet)
