import csv
import gzip
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.formats import Table, read_lines, read_parts, read_table, write_table
from yiming.names.records import Place
from yiming.names.tables import Columns, places_of, read_places

CLEAN = "id,name,country\n007,Cañon City,US\n8,Windhoek,NA\n"
PLACES = [Place("Cañon City", "", "US", "007"), Place("Windhoek", "", "NA", "8")]
GEONAMES = (
    '5\t"Big" Hill\tBig Hill\ta,b\t30.5\t-84.25\tT\tHLL\tUS\t\tFL\t\t\t\t0\t\t9\tUTC\t2020-01-01\n'
)
GNIS = (
    "\ufefffeature_id|feature_name|feature_class|map_name|prim_lat_dec|prim_long_dec\r\n"
    '9|"Old" Mill (historical)|Locale|Quincy|0.0|0.0\r\n'
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Names, checked\nName,Survey of 2024\n\n" + CLEAN,
        CLEAN.replace("US\n", "US\n\n,,\n") + "\n\n",
        CLEAN.replace("id,name,country", " ID , NAME ,Country Code"),
        CLEAN.replace("US\n", "US,,\n").rstrip(),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved, text):
    assert places_of(read_places(saved("a.csv", text))) == PLACES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name\n北京路\n".encode("gbk"), "line 2: not UTF-8.*--encoding"),
        ("a.csv", "name\nBath\n".encode("utf-16-le"), "--encoding"),
        ("a.csv", "id,title\n1,Bath\n", "no column 'name'.*'title'.*--name-column"),
        ("a.csv", "id,name\n1,Bath\n2,Bath, Old\n", "line 3: 3 cells"),
        ("a.csv", 'id,name\n1,"Bath\n2,Ely\n', "line 2: unexpected end"),
        ("a.csv", "", "is empty"),
        ("a.jsonl", '{"name": "Bath"}\n{"name": "E', "line 2: not valid JSON"),
        ("a.jsonl", '{"name": "Bath"}\n7\n', "line 2: not an object"),
        ("a.jsonl", '{"name": "\\ud83d"}\n', "line 1: .*surrogate"),
        ("a.jsonl.gz", gzip.compress(b'{"name": "Bath"}\n' * 99)[:-9], "truncated"),
        ("a.geojson", '{"type": "Point"}', "no list of features"),
        ("a.dxf", "0\nSECTION\n", "cannot read .dxf"),
        ("a.txt", '<?xml version="1.0"?><gpx/>', "holds markup"),
        ("a.csv", "<!DOCTYPE html>\n<p>Not found", "holds markup"),
        ("a.txt", '["Bath", "Ely"]', "item 1: not an object"),
        ("a.txt", "site,county\nBath,Avon\n", "no column 'name'.*--name-column"),
        *((f"a.{kind}", "PK\3\4", "truncated") for kind in ("zip", "xlsx", "parquet", "gpkg")),
        ("a.osm.pbf", "\0\0\0\r", "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 24 else "",
)
def test_bad_input_gets_one_line_with_its_cause(saved, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        places_of(read_places(saved(name, content)))
    assert "\n" not in str(caught.value)


def test_a_named_encoding_and_column_are_used(saved):
    path = saved("a.csv", "地名表\n外文,备注\nBath,北京\n".encode("gbk"))
    columns = Columns(name="外文")
    assert places_of(read_places(path, encoding="gbk", columns=columns), columns) == [Place("Bath")]


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(1024**3 + 1)
    with pytest.raises(InputError, match="more than 1 GB"):
        read_table(tmp_path / "a.csv")


def test_a_list_keeps_its_commas_quotes_and_inner_blank_lines(saved):
    table = read_places(saved("a.txt", 'Bath, Old\n\n"Big" Hill\n\n'))
    assert table.texts("name") == ["Bath, Old", "", '"Big" Hill']


def test_lines_end_only_at_line_feeds(saved):
    assert read_lines(saved("a", "\ufeffa\u2028b\x0cc\r\n\nd")) == ["a\u2028b\x0cc", "", "d"]


def test_quotes_between_tabs_do_not_join_rows(saved):
    table = read_table(saved("a.tsv", 'src\thyp\n"Go\tx\nnow"\ty\n'))
    assert table.texts("src") == ['"Go', 'now"']


def test_messages_count_the_lines_of_the_file(saved):
    table = read_places(saved("a.csv", 'Title\n\nname,n\n"two\nlines",1\n\nBath,x\n'))
    with pytest.raises(InputError, match=r"a\.csv, line 7: n is 'x'"):
        table.numbers("n")


def test_a_comma_in_a_number_is_a_decimal_mark_unless_it_could_group_thousands():
    assert Table.from_columns({"n": ["0,125", "3,5", ""]}).numbers("n") == [0.125, 3.5, None]
    with pytest.raises(InputError, match="two ways"):
        Table.from_columns({"n": ["1,250"]}).numbers("n")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (GEONAMES, Place('"Big" Hill', "HLL", "US", "5")),
        (GNIS, Place('"Old" Mill (historical)', "Locale", "US", "9")),
    ],
)
def test_dumps_are_read_loose_and_zipped(saved, tmp_path, text, place):
    with zipfile.ZipFile(tmp_path / "US.zip", "w") as archive:
        archive.writestr("readme.txt", "About this file")
        archive.writestr("Text/US.txt", text)
    assert places_of(read_places(saved("US.txt", text))) == [place]
    assert places_of(read_places(tmp_path / "US.zip")) == [place]


def test_an_archive_of_several_tables_needs_a_choice(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("north.csv", "name\nEly\n")
        archive.writestr("south.csv", CLEAN)
    with pytest.raises(InputError, match=r"north\.csv, south\.csv; choose one with --layer"):
        read_places(tmp_path / "a.zip")
    assert places_of(read_places(tmp_path / "a.zip", layer="south")) == PLACES
    write_table(read_places(tmp_path / "a.zip", layer="south"), tmp_path / "a.zip")
    assert read_places(tmp_path / "a.zip", layer="north").texts("name") == ["Ely"]


def test_csv_has_a_bom_and_in_place_keeps_title_separator_and_odd_headings(saved, tmp_path):
    path = saved("a.csv", "Survey\nname;x;x;\nBath;1,5;=A1;3\n")
    table = read_places(path).with_columns({"zh": ["巴斯"]})
    write_table(table, tmp_path / "b.csv")
    write_table(table, path)
    assert (tmp_path / "b.csv").read_text("utf-8") == '\ufeffname,x,x,,zh\nBath,"1,5",=A1,3,巴斯\n'
    assert path.read_text("utf-8") == "\ufeffSurvey\nname;x;x;;zh\nBath;1,5;=A1;3;巴斯\n"


def test_text_that_is_new_to_csv_cannot_become_a_formula(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-41.5", "- a dash"]
    write_table(Table.from_columns({"name": cells}), tmp_path / "a.csv")
    assert read_lines(tmp_path / "a.csv") == ["name", "'=1+1", "'@SUM(A1)", "-41.5", "- a dash"]
    assert read_table(tmp_path / "a.csv").texts("name") == cells


@pytest.mark.parametrize(
    ("town", "place"), [("English", 0), ("English", 2), ("Lon", 0), ("Country", 2), ("Name", 2)]
)
def test_a_town_with_the_name_of_a_column_is_no_header(saved, town, place):
    towns = ["Bedford", "Corydon", "Paoli"]
    towns.insert(place, town)
    assert read_places(saved("a.txt", "\n".join(towns))).texts("name") == towns
    path = saved("a.csv", "Site,County\n" + "".join(f"{each},Orange\n" for each in towns))
    with pytest.raises(InputError, match="'Site', 'County'; choose one with --name-column"):
        places_of(read_places(path))
    assert read_places(path, columns=Columns(name="Site")).texts("Site") == towns


@pytest.mark.parametrize(
    "title", ["Towns of Indiana\n", "Survey 2024\n", "Indiana\n\n", "地名表\n"]
)
def test_a_title_above_a_single_column_is_skipped(saved, title):
    assert read_places(saved("a.csv", f"{title}name\nPaoli\n")).records() == [{"name": "Paoli"}]


def test_naming_the_column_settles_whether_a_row_is_a_title(saved):
    path = saved("a.csv", "Indiana\nname\nPaoli\n")
    with pytest.raises(InputError, match="--name-column"):
        places_of(read_places(path))
    assert read_places(path, columns=Columns(name="name")).records() == [{"name": "Paoli"}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tab", "!table\n!version 300\n", "MapInfo"),
        ("a.txt", "<kml><Placemark/></kml>", "markup"),
        ("a.json", '{"version": 0.6, "generator": "Overpass API", "elements": []}', "out:xml"),
        ("a.json", '{"fields": [], "features": [{"attributes": {"name": "Ely"}}]}', "Esri"),
        ("a.json", '{"type": "Topology", "objects": {}}', "TopoJSON"),
        ("a.yaml", "name: Ely", "cannot read .yaml"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        read_places(saved(name, text))


def test_skipped_titles_are_named(saved, caplog):
    table = read_places(saved("a.csv", "Towns of Indiana\n\nEnglish,County\nPaoli,Orange\n"))
    assert places_of(table) == [Place("Paoli")]
    assert "skipped 1 title row above the header: 'Towns of Indiana'" in caplog.text


@pytest.mark.parametrize(
    ("rows", "first_cells"),
    [
        ('A\t"The peak is\ta\nB\tvery high"\tb\nC\tc\n', ["A", "B", "C"]),
        ('"We are late.\tx\nGo now."\ty\nC\tc\tok\n', ['"We are late.', 'Go now."', "C"]),
        ('A\ta\t"x\nB"\tb\ty\n', ["A", 'B"']),
        ('A\t"two\nlines"\ta\nB\tb\n', ["A", "B"]),
    ],
)
def test_stray_quotes_join_no_rows_in_a_ragged_table(saved, rows, first_cells):
    assert read_table(saved("a.tsv", "a\tb\tc\n" + rows)).texts("a") == first_cells


@given(st.lists(st.lists(st.text('a ,"\n\r门', max_size=3), min_size=2, max_size=2), max_size=8))
def test_batches_split_by_polars_and_by_csv_make_one_table(tmp_path_factory, rows):
    with (path := tmp_path_factory.mktemp("csv") / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", "id"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("yiming.formats.reading.PART_ROWS", 40)  # Two lines make a batch.
        found = read_parts(path, expect=["name", "id"]).joined().frame.rows()
    assert found == [tuple(row) for row in rows if "".join(row).strip()]


@given(
    st.lists(st.lists(st.text("a ,\"'=-1\t\n", max_size=4), min_size=2, max_size=2), max_size=5),
    st.sampled_from(["csv", "tsv"]),
)
def test_lists_and_frames_are_written_alike(tmp_path_factory, rows, suffix):
    columns = {name: [row[index] for row in rows] for index, name in enumerate("ab")}
    folder, frame = tmp_path_factory.mktemp("csv"), Table.from_columns(columns)
    write_table(Table(columns), one := folder / f"lists.{suffix}")
    write_table(frame, other := folder / f"frame.{suffix}")
    assert one.read_bytes() == other.read_bytes()
    assert frame.frame.to_dict(as_series=False) == columns


def test_no_heading_or_cell_from_another_format_runs_as_a_formula(saved, tmp_path, caplog):
    row = {"=1+1": "a", "b": "+1+1", "c": "-2+3+A1", "d": "+1\n+SUM(1)", "e": "\t=1", "f": "'=1"}
    write_table(read_table(saved("a.jsonl", json.dumps(row))), path := tmp_path / "a.csv")
    header, cells = csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True))
    assert [cell[0] for cell in (header[0], *cells[1:])] == ["'"] * 6
    assert "column c, text that would run as a formula" in caplog.text
    written = path.read_bytes()
    write_table(read_table(path), path)
    assert (read_table(path).records(), path.read_bytes()) == ([row], written)


@pytest.mark.parametrize("suffix", ["jsonl", "geojson"])
def test_json_keeps_every_digit(saved, tmp_path, suffix):
    text = '{"name": "Ely", "p": 0.12345678901234567890123, "r": [1e400]}'
    point = '{"type": "Point", "coordinates": [1.000000000000000001, 2.0]}'
    feature = f'{{"features": [{{"geometry": {point}, "properties": {text}}}]}}'
    path = saved(f"a.{suffix}", feature if suffix == "geojson" else text)
    write_table(read_table(path).with_columns({"zh": ["伊利"]}), path)
    assert text[:-1] in path.read_text("utf-8")
    assert (point in path.read_text("utf-8")) == (suffix == "geojson")
    assert read_table(path).texts("p") == ["0.12345678901234567890123"]


def test_results_replace_earlier_results_and_never_the_users_column():
    own = Table.from_columns({"Risk": ["low"]})
    first = own.with_results({"risk": [0.1], "kinds": ["a"], "notes": ["b"]})
    second = first.with_results({"risk": [0.9], "kinds": ["c"], "notes": ["d"], "new": [1]})
    assert second.records() == [
        {"Risk": "low", "risk_2": 0.9, "kinds": "c", "notes": "d", "new": 1}
    ]
    assert own.with_results({"risk": [0.1]}).records() == [{"Risk": "low", "risk_2": 0.1}]
