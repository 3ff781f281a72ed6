import math
import re
import shutil
import subprocess

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from yiming import HouseStyle, InputError, Translator, YimingError, draw_map, write_index
from yiming.formats import Table, read_table, write_table
from yiming.maps import SheetOptions, read_scene
from yiming.maps.index import typesetting
from yiming.maps.sheet import lay_out_sheet

ROWS = [
    # name, name_zh, category, status, lat, lon, old_name
    ("Dublin", "都柏林", "city", "", -41.0, 174.0, "Black Pool"),
    ("Aoraki/Mount Cook", "奥拉基山/库克山", "mountain", "Official", -41.1, 174.1, ""),
    ("Mount Tarn", "塔恩山", "mountain", "Unofficial Replaced", -41.2, 174.2, ""),
    ("Tarn Trig", "塔恩三角点", "trig station", "", -41.2, 174.2, ""),
    ("Mount Bell", "贝尔山", "mountain", "", -41.2, 174.2, ""),
    ("Lost Creek", "洛斯特溪", "stream", "Discontinued", -41.3, 174.3, ""),
    ("Lop Lake", "罗布泊", "lake", "", -41.4, 174.4, ""),
    ("Ōtaki", "=奥塔基<&_x0041_", "town", "", -41.5, 174.5, ""),
    ("10 Mile Creek", "十英里溪", "stream", "", -41.6, 174.6, ""),
    ("9 Mile Creek", "九英里溪", "stream", "", -41.7, 174.7, ""),
]


@pytest.fixture
def places():
    names = ("name", "name_zh", "category", "status", "lat", "lon", "old_name")
    return Table.from_records(
        [dict(zip(names, row, strict=True), zh_source="model") for row in ROWS]
    )


def entries_of(table, tmp_path, **options):
    write_index(table, tmp_path / "index.csv", **options)
    return read_table(tmp_path / "index.csv").records()


def text_of(pdf, *options):
    if not shutil.which("pdftotext"):
        pytest.skip("poppler-utils is not installed")
    command = ["pdftotext", *options, pdf, "-"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_entries_are_in_pinyin_order_with_place_readings_and_references(places, tmp_path):
    entries = entries_of(places, tmp_path)
    assert [(e["name"], e["note"] or "", e["see"] or "") for e in entries] == [
        ("Aoraki/Mount Cook", "", ""),
        ("Ōtaki", "", ""),
        ("Mount Bell", "", ""),
        ("Dublin", "", ""),
        ("Black Pool", "former name", "Dublin"),
        ("9 Mile Creek", "", ""),
        ("Mount Cook", "dual name", "Aoraki/Mount Cook"),
        ("Lop Lake", "", ""),
        ("Lost Creek", "former name", ""),
        ("10 Mile Creek", "", ""),
        ("Tarn Trig", "", ""),
        ("Mount Tarn", "former name", "Mount Bell"),
    ]
    by_name = {entry["name"]: entry for entry in entries}
    assert by_name["Dublin"]["pinyin"] == "dū bó lín"
    assert by_name["Lop Lake"]["pinyin"] == "luó bù pō"
    cook = by_name["Mount Cook"]
    assert (cook["name_zh"], cook["lat"], cook["lon"]) == ("库克山", "-41.1", "174.1")
    assert (cook["category"], cook["locality"]) == ("mountain", "14 km SE of Dublin")
    assert entries == entries_of(places.take(range(len(ROWS))[::-1]), tmp_path)


def test_a_workbook_has_both_orders_and_no_formula(places, tmp_path):
    write_index(places, tmp_path / "index.xlsx")
    pinyin, english = openpyxl.load_workbook(tmp_path / "index.xlsx")
    assert [cell.value for cell in pinyin[1][:4]] == ["name", "name_zh", "pinyin", "grid"]
    assert [cell.value for cell in english["A"][1:5]] == [
        "9 Mile Creek", "10 Mile Creek", "Aoraki/Mount Cook", "Black Pool",
    ]  # fmt: skip
    assert pinyin["B3"].data_type == "s"
    second = read_table(tmp_path / "index.xlsx", layer=pinyin.title).records()[1]
    assert (second["name_zh"], float(second["lat"])) == ("=奥塔基<&_x0041_", -41.5)


def test_filters_and_a_style_leave_entries_out(places, tmp_path):
    assert [e["name"] for e in entries_of(places, tmp_path, only=["lake"])] == ["Lop Lake"]
    translator = Translator("rules", style=HouseStyle(omit_statuses=["replaced", "discontinued"]))
    names = {e["name"] for e in entries_of(places, tmp_path, translator=translator, redraft=False)}
    assert names.isdisjoint({"Mount Tarn", "Lost Creek"})
    assert "Mount Bell" in names


@pytest.mark.parametrize("page", ["A5", "A2"])
def test_each_square_holds_its_label_on_the_drawn_sheet(lakeside, tmp_path, font, page):
    """The squares are worked out again from the grid's letters and the text in the SVG."""
    draw_map(lakeside, tmp_path / "sheet.svg", page=page, grid=True)
    layers = etree.parse(tmp_path / "sheet.svg").iter("{*}g")
    named = {v: g for g in layers for k, v in g.attrib.items() if k.endswith("label")}

    def placed(layer):
        for text in named[layer].iter("{*}text"):
            yield text.text, float(text.get("x")), float(text.get("y"))

    columns = {text: x for text, x, _ in placed("Grid") if text.isalpha()}
    rows = {text: y for text, _, y in placed("Grid") if text.isdigit()}
    width, height = columns["B"] - columns["A"], rows["2"] - rows["1"]
    entries = entries_of(lakeside, tmp_path, page=page)
    sheet = lay_out_sheet(read_scene(lakeside), SheetOptions(page=page))
    drawn = list(placed("English names"))
    assert {e["name"] for e in entries} == {sheet.scene.places[x.row].name for x in sheet.labels}
    for entry in entries:
        middle = columns[entry["grid"][0]], rows[entry["grid"][1:]]
        assert any(
            abs(label.spot.x - middle[0]) <= width / 2
            and abs(label.spot.y - middle[1]) <= height / 2 + 5  # A figure stands on its baseline.
            and any(
                entry["name"].startswith(text) and math.dist(at, label.spot[:2]) < label.width
                for text, *at in drawn
            )
            for label in sheet.labels
            if sheet.scene.places[label.row].name == entry["name"]
        ), entry


def test_names_that_found_no_room_may_be_added(lakeside, tmp_path, font):
    labelled = entries_of(lakeside, tmp_path, page="A5")
    framed = entries_of(lakeside, tmp_path, page="A5", unlabelled=True)
    assert len(framed) > len(labelled)
    assert all(entry in framed for entry in labelled)
    assert all(entry["grid"] for entry in framed)


def test_a_pdf_has_both_parts_as_searchable_text(places, tmp_path, font):
    write_index(places, path := tmp_path / "index.pdf", title="新西兰地名录")
    chinese, english, _ = re.sub(" +", " ", text_of(path, "-layout")).split("\f")
    assert "新西兰地名录" in chinese
    assert re.search("都柏林 dū bó lín Dublin", chinese)
    assert re.search("库克山 kù kè shān Mount Cook 见 奥拉基山/库克山", chinese)
    assert re.search("Mount Tarn† 塔恩山 see Mount Bell", english)
    assert "41°06'00\"S 174°06'00\"E" in english


def test_print_files_english_names_as_an_atlas_does(tmp_path, font):
    names = ["Bath", "The Cape", "Saint Ann", "St. Bees", "Salem"]
    columns = {"name": names[::-1], "name_zh": ["某"] * 5, "zh_source": ["model"] * 5}
    write_index(Table.from_columns(columns), tmp_path / "a.pdf", order="english", paper="A6")
    assert re.findall("|".join(names), text_of(tmp_path / "a.pdf", "-raw")) == names


def test_a_list_without_positions_has_an_index_too(yiming, tmp_path):
    write_table(Table.from_columns({"name": ["Dublin", "Cambridge"]}), tmp_path / "a.csv")
    lines = yiming("index", "-i", tmp_path / "a.csv", "--order", "english").stdout.splitlines()
    assert [line.split(",")[:4] for line in lines[1:]] == [
        ["Cambridge", "剑桥", "jiàn qiáo", ""],
        ["Dublin", "都柏林", "dū bó lín", ""],
    ]
    done = yiming("index", "-i", tmp_path / "a.csv", "-o", tmp_path / "a.csv", status=2)
    assert "would replace" in done.stderr


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.pdf", {"paper": "A9"}, "no page size 'A9'; give A0"),
        ("a.pdf", {"paper": "50x50mm"}, "too small for an index; give --paper A6"),
        ("a.csv", {"paper": "A4"}, "leave --paper out"),
        ("a.csv", {"page": "A6", "scale": 100}, "does not fit on a page of A6; give"),
        ("a.docx", {}, "end its name in .csv"),
    ],
)
def test_a_fault_is_one_line_with_its_cure(places, tmp_path, font, name, options, message):
    with pytest.raises(InputError, match=message):
        write_index(places, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_only_a_pdf_needs_a_font(places, tmp_path, monkeypatch):
    monkeypatch.setattr("yiming.maps.fonts.SIMPLIFIED_CHINESE", ())
    with pytest.raises(YimingError, match="install Noto Sans CJK SC"):
        write_index(places, tmp_path / "a.pdf")
    assert write_index(places, tmp_path / "a.xlsx", page="A4")


@given(
    st.lists(
        st.lists(st.text("ab /（）山", min_size=1, max_size=60), min_size=1, max_size=4),
        max_size=150,
    )
)
def test_no_text_is_lost_or_leaves_its_column(entries):
    face, page = (
        typesetting.Typeface(7, False, ""),
        typesetting.page_format("A6", has_coordinates=False),
    )

    def measure(run):
        return 4.0 * len(run.text)

    blocks = []
    for texts in entries:
        runs, locator = (
            [typesetting.TextRun(t, face) for t in texts],
            typesetting.TextRun("C4", face),
        )
        lines, leader = typesetting.set_entry(runs, locator, page.column_width, measure)
        written = "".join(run.text for line in lines for _, run in line)
        assert written.replace(" ", "") == "".join(texts).replace(" ", "") + "C4"
        for line in lines:
            ends = [x + measure(run) for x, run in line]
            limits = [*(x for x, _ in line[1:]), page.column_width]
            assert all(end <= limit + 1e-6 for end, limit in zip(ends, limits, strict=True))
        blocks.append(typesetting.SetEntry(lines, leader, "", ""))
    columns = [c for each in typesetting.deal_into_pages(blocks, page, 60) for c in each]
    assert [block for column in columns for block in column] == blocks
    assert all(sum(block.height for block in column) <= page.column_height for column in columns)
