"""A file read and written in parts is the file read and written whole."""

import json
import sqlite3
from contextlib import closing

import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from yiming import InputError
from yiming.formats import Table, parts, read_parts, read_table, write_parts, write_table
from yiming.formats.documents import read_document
from yiming.formats.geometry import locate, locate_parts
from yiming.formats.jsonl import json_records
from yiming.formats.table import ReadOptions, Shapes

CELLS = st.none() | st.integers(-9, 9) | st.sampled_from([0.5, "NA", 'a"b\n,', "公园", [], ["x"]])
RECORDS = st.lists(
    st.fixed_dictionaries({"name": st.just("Ely")}, optional=dict.fromkeys("abc", CELLS)),
    min_size=1,
    max_size=9,
)


def content(path):
    table = read_table(path)
    return table.frame.schema, table.records(), table.shapes and list(table.shapes.wkb)


def numbered(table):
    return table.with_columns({"n": list(range(table.first_row, table.first_row + len(table)))})


def assert_copied_alike(source, suffix):
    whole, cut = (source.with_name(name + suffix) for name in ("whole", "cut"))
    write_table(numbered(read_table(source)), whole)
    write_parts(map(numbered, read_parts(source)), cut)
    assert content(cut) == content(whole)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".json", ".parquet"])
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(RECORDS)
def test_keys_and_types_that_turn_up_late_hold_for_every_part(tmp_path, shrink, suffix, records):
    shrink(part=2)
    source = tmp_path / "rows.jsonl"
    source.write_text("\n".join(map(json.dumps, records)))
    assert len(read_parts(source)) == (len(records) + 1) // 2
    assert_copied_alike(source, suffix)


@pytest.mark.parametrize("read", [".csv", ".tsv.gz", ".jsonl", ".geojson", ".parquet", ".gpkg"])
@pytest.mark.parametrize("written", [".csv", ".geojson", ".parquet", ".gpkg", ".shp", ".xlsx"])
def test_any_format_to_any_other(tmp_path, shrink, read, written):
    shrink(part=3)
    points = [None] * 4 + [shapely.Point(n, 50).wkb for n in range(6)]
    frame = Table.from_columns({"name": [f'"Ely" {n}' for n in range(10)]}).frame
    source = tmp_path / f"map{read}"
    write_table(Table(frame, shapes=Shapes(points, "EPSG:4326")), source)
    assert len(read_parts(source)) == 4
    assert_copied_alike(source, written)


def test_each_layer_of_a_geopackage_gets_its_own_rows(tmp_path, shrink):
    import pyogrio

    shrink(part=2)
    source = tmp_path / "map.gpkg"
    for layer, column in (("lakes", "depth"), ("roads", "lanes")):
        frame = Table.from_columns({"name": ["Ely"] * 3, column: [1, 2, 3]}).frame
        pyogrio.write_arrow(frame.to_arrow(), source, layer=layer, append=source.exists())
    assert_copied_alike(source, ".gpkg")
    with closing(sqlite3.connect(tmp_path / "cut.gpkg")) as database:
        assert database.execute("SELECT lanes, n FROM roads").fetchall() == [(1, 3), (2, 4), (3, 5)]


@pytest.mark.parametrize("spot", ["120,30", "5000000,400000"])
def test_what_most_rows_show_holds_for_a_part_that_shows_otherwise(tmp_path, shrink, spot):
    shrink(part=2)
    source = tmp_path / "map.csv"
    source.write_text("name,lat,lon\n" + "Ely,40,30\n" * 2 + f"Ely,{spot}\n" * 4)
    first, *_ = locate_parts(read_parts(source))
    whole = locate(read_table(source))
    assert first.problems == {row: whole.problems[row] for row in (0, 1)}
    assert list(first.geometries) == list(whole.geometries[:2])


@given(RECORDS, st.sampled_from([None, 1]), st.integers(1, 40), st.data())
def test_json_read_in_blocks_is_what_json_reads_or_refuses(records, indent, size, data):
    whole = json.dumps(records, indent=indent)
    cut = data.draw(st.integers(1, len(whole)))
    for text in (whole, whole[:cut] + whole[cut + 1 :], whole[:cut]):
        blocks = (text[start : start + size] for start in range(0, len(text), size))
        tables = read_document(blocks, "x", ReadOptions(part_rows=2))
        try:
            expected = json.loads(text)
        except json.JSONDecodeError as error:
            with pytest.raises(InputError, match=f"line {error.lineno}:.* column {error.colno}\\)"):
                list(tables)
        else:
            assert [record for table in tables for record in json_records(table)] == expected


def test_a_coordinate_system_named_after_the_features(tmp_path, shrink):
    shrink(part=1)
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [0, 1]}}
    crs = {"properties": {"name": "EPSG:3857"}}
    (tmp_path / "a.geojson").write_text(json.dumps({"features": [feature] * 2, "crs": crs}))
    assert [part.shapes.crs for part in read_parts(tmp_path / "a.geojson")] == ["EPSG:3857"] * 2


def test_a_fault_far_into_a_file_is_named_by_its_line(tmp_path):
    source = tmp_path / "map.csv"
    source.write_bytes(b"name\n" + "公园\n".encode() * 400_000 + b"Caf\xe9\n")
    with pytest.raises(InputError, match="line 400002: not UTF-8"):
        read_parts(source)


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, yiming):
    source = tmp_path / "map.csv"
    source.write_text("name\n" + "Ely\n" * 1_048_576)
    done = yiming("translate", "-i", source, "-o", tmp_path / "map.xlsx", status=2)
    assert "which holds 1,048,575" in done.stderr
    monkeypatch.setattr(parts, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="more than 10 rows"):
        read_parts(source)
    with source.open("wb") as file:
        file.truncate(32 * 1024**3 + 1)
    with pytest.raises(InputError, match="more than 32 GB"):
        read_parts(source)
