import datetime
import decimal
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from yiming.formats import Table, read_table, write_table
from yiming.formats.geometry import locate
from yiming.formats.table import Shapes
from yiming.names.tables import OUTPUT_COLUMNS, places_of, read_places, translations_of

FORMATS = "csv tsv txt csv.gz jsonl json geojson xlsx parquet gpkg shp zip".split()  # noqa: SIM905
texts = st.one_of(
    st.text('aZ0 ,;|\t\n"=<&\\门ñ😀', max_size=8).map(str.strip),
    st.sampled_from(
        ["NA", "007", "null", "1e5", "_x000D_", "<r>&</r>", "2024-01-02", "http://a.example"]
    ),
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
json_rows = st.lists(st.dictionaries(st.sampled_from("abc"), json_values), min_size=1, max_size=4)


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=15)
@given(rows=st.lists(st.tuples(texts, texts), min_size=1, max_size=5))
def test_text_comes_back_from_every_format(tmp_path_factory, suffix, rows):
    names, notes = map(list, zip(*rows, strict=True))
    columns = {"id": [f"{n:03}" for n in range(len(rows))], "name": names, "note": notes}
    path = tmp_path_factory.mktemp("text") / f"a.{suffix}"
    write_table(Table.from_columns(columns), path)
    table = read_places(path)
    assert {name: table.texts(name) for name in columns} == columns


@given(json_rows)
def test_json_lines_keep_every_value_and_absent_key(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("json") / "a.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_table(read_table(path).with_columns({"new": [["x"]] * len(rows)}), path)
    expected = [json.dumps(row | {"new": ["x"]}, ensure_ascii=False) for row in rows]
    assert path.read_text("utf-8").splitlines() == expected


@given(json_rows)
def test_a_table_gives_back_the_values_that_made_it(rows):
    rows = [{"n": n, "a": None, "b": None, "c": None} | row for n, row in enumerate(rows)]
    assert repr(Table.from_records(rows).records()) == repr(rows)


@pytest.mark.parametrize("first", FORMATS)
def test_places_go_from_any_format_to_any_other(tmp_path, translated, first):
    lines = shapely.from_wkt(["LINESTRING (-84.123456789 30.1, -84 30.2)", None])
    columns = {"name": ["Cañon Road", "=A1"], "country": ["NA", None], "id": [2**62 + 1, 7]}
    table = Table(
        Table.from_columns(columns | {"kinds": [["omission", "门"], []]}).frame,
        shapes=Shapes(shapely.to_wkb(lines).tolist(), "EPSG:4326"),
    )
    write_table(table, tmp_path / f"a.{first}")
    for second in FORMATS:
        write_table(translated(read_places(tmp_path / f"a.{first}")), tmp_path / f"b.{second}")
        result = read_places(tmp_path / f"b.{second}")
        assert places_of(result) == places_of(table), second
        assert result.texts("kinds") == ['["omission", "门"]', "[]"], second
        assert list(locate(result).geometries) == list(lines), second
        assert translations_of(result) == translations_of(translated(table)), second


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_without_rows_is_written(tmp_path, saved, translated, suffix):
    write_table(translated(read_places(saved("a.csv", "name,lat,lon\n"))), tmp_path / f"b.{suffix}")
    assert places_of(read_places(tmp_path / f"b.{suffix}")) == []


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "gpkg", "shp"])
def test_typed_formats_keep_types(tmp_path, suffix):
    rows = [
        {"n": 12, "x": 0.25, "yes": True, "day": datetime.date(2024, 2, 29), "code": "007"},
        {"n": None, "x": 3.0, "yes": False, "day": None, "code": None},
    ]
    write_table(Table.from_records(rows), tmp_path / f"a.{suffix}")
    assert repr(read_table(tmp_path / f"a.{suffix}").frame[list(rows[0])].to_dicts()) == repr(rows)


def test_geojson_keeps_ids_members_and_even_broken_geometry(saved, translated):
    features = [
        {"type": "Feature", "id": "way/1", "bbox": [0, 0, 1, 1],
         "properties": {"name": "A", "t": {"x": [1]}},
         "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 1]]]}},
        {"type": "Feature", "id": 2, "properties": None, "geometry": None},
    ]  # fmt: skip
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2193"}}
    document = {"type": "FeatureCollection", "name": "x", "crs": crs, "features": features}
    path = saved("a.geojson", json.dumps(document))
    table = read_places(path)
    assert [place.id for place in places_of(table)] == ["way/1", "2"]
    write_table(table.with_columns({"zh": ["甲", "乙"]}), path)
    features[0]["properties"]["zh"], features[1]["properties"] = "甲", {"zh": "乙"}
    assert json.loads(path.read_text("utf-8")) == document


def test_parquet_keeps_its_schema_and_metadata(tmp_path, translated):
    stored = pa.table(
        {
            "name": pa.array(["Bath"]).dictionary_encode(),
            "big": pa.array([2**64 - 1], pa.uint64()),
            "price": [decimal.Decimal("1.10")],
            "when": pa.array([1], pa.timestamp("ns", "Pacific/Auckland")),
            "tags": pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string())),
            "nested": [{"a": [1, None]}],
            "nothing": [None],
        },
        metadata={"made": "here"},
    )
    pq.write_table(stored, tmp_path / "a.parquet")
    table = translated(read_places(tmp_path / "a.parquet"))
    for suffix in FORMATS:
        write_table(table, tmp_path / f"b.{suffix}")
        result = read_places(tmp_path / f"b.{suffix}")
        assert result.texts("big") + result.texts("price") == [str(2**64 - 1), "1.10"], suffix
    result = pq.read_table(tmp_path / "b.parquet").select(stored.schema.names)
    assert result.equals(pq.read_table(tmp_path / "a.parquet"), check_metadata=True)


def test_a_name_stays_text_in_a_workbook(tmp_path, translated):
    write_table(Table.from_columns({"name": ["=1+1"]}), tmp_path / "a.xlsx")
    write_table(read_table(tmp_path / "a.xlsx").with_columns({"zh": ["=2"]}), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("=2", "s")]


def test_a_workbook_written_over_itself_keeps_formulas_styles_and_sheets(tmp_path, translated):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this survey"])
    sheet = workbook.create_sheet("Places")
    for row in (["", "Title"], [], ["", "Name", "Code"], ["", "Bath", 7], [], ["", "Ely", "=C4"]):
        sheet.append(row)
    sheet["C4"].number_format = "000"
    workbook.save(path := tmp_path / "a.xlsx")
    for _ in range(2):
        write_table(translated(read_places(path)), path)
    result = openpyxl.load_workbook(path)
    sheet = result["Places"]
    assert result.active["A1"].value == "About this survey"
    assert (sheet["B1"].value, sheet["C4"].number_format, sheet["C6"].value) == (
        "Title",
        "000",
        "=C4",
    )
    assert [sheet[f"D{row}"].value for row in range(3, 7)] == ["name_zh", "名0", None, "名1"]
    assert sheet.max_column == 3 + len(OUTPUT_COLUMNS)


def test_a_long_outline_goes_on_in_further_cells(tmp_path):
    circle = shapely.Point(10, 10).buffer(1, quad_segs=600)
    table = Table(Table.from_columns({"name": ["Sea"]}).frame, shapes=Shapes([circle.wkb], None))
    write_table(table, tmp_path / "a.xlsx")
    assert locate(read_table(tmp_path / "a.xlsx")).geometries[0].equals_exact(circle, 1e-12)
