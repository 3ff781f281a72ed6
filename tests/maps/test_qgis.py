import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pyogrio
import pytest
import shapely

from yiming import Translator, export_reviewed, translate_file
from yiming.formats import Table, read_parts, read_table, write_parts, write_table
from yiming.names.tables import Columns
from yiming.translator.files import write_translated

SYSTEM_PYTHON = "/usr/bin/python3"
SHAPES = [
    "LINESTRING (0 51, 1 52)",
    "POINT (1 51)",
    None,
    "MULTIPOLYGON (((0 50, 1 50, 1 51, 0 50)))",
    "MULTILINESTRING ((0 51, 1 53))",
    "GEOMETRYCOLLECTION (POINT (2 51), LINESTRING (0 51, 1 52))",
    "POINT (3 51)",
    "POLYGON ((0 50, 2 50, 1 51, 0 50))",
]


@pytest.fixture(scope="module")
def qgis():
    """Draw a file in the system's QGIS, and return its layers, labels and fonts."""
    if not Path("/usr/lib/python3/dist-packages/qgis").is_dir():
        pytest.skip("python3-qgis is not installed")

    def draw(path):
        script = Path(__file__).with_name("draw_in_qgis.py")
        settings = {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": "", "HOME": str(path.parent)}
        command = [SYSTEM_PYTHON, script, path, path.with_suffix(".png")]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)
        assert b"Warning" not in done.stderr
        return json.loads(done.stdout)

    return draw


def mixed_table(times=1):
    rows = len(SHAPES) * times
    return Table.from_columns({"name": [f"No {n}" for n in range(rows)], "wkt": SHAPES * times})


def test_qgis_draws_bilingual_labels_with_no_set_up(tmp_path, qgis, font, example):
    translate_file(example, path := tmp_path / "town.gpkg", Translator("rules"))
    drawn = qgis(path)
    assert drawn["layers"] == [["points", "Point"], ["lines", "Line"], ["areas", "Polygon"]]
    names = {f"{row['name_zh']}\n{row['name']}" for row in read_table(path).records()}
    assert set(drawn["labels"]) <= names
    assert len(set(drawn["labels"])) > len(names) / 3
    assert drawn["fonts"] == [font]
    assert not drawn["errors"]


def test_the_style_takes_any_columns_and_values_as_text(tmp_path, qgis):
    columns = {
        'the "name"': ["Ely", "Bath", "Old Wells"],
        "kind": ["town') OR ('", "back\\slash <&>", "town"],
        "status": ["official", "", "Replaced"],
        "name_zh": ["伊利", "巴斯", "老韦尔斯"],
        "population": ["20000", "many", None],
        "lat": [52.4, 51.4, 51.9],
        "lon": [0.3, -2.4, -1.0],
    }
    write_translated([Table.from_columns(columns)], tmp_path / "a.gpkg", Columns('the "name"'))
    drawn = qgis(tmp_path / "a.gpkg")
    assert drawn["layers"] == [["a", "Point"]]
    assert sorted(drawn["labels"]) == ["伊利\nEly", "巴斯\nBath"]


def test_each_kind_of_geometry_has_a_layer(tmp_path):
    write_table(mixed_table(), path := tmp_path / "a.gpkg")
    names = {
        layer: pyogrio.raw.read(path, layer=layer)[3][0].tolist()
        for layer, _ in pyogrio.list_layers(path)
    }
    assert names == {
        "points": ["No 1", "No 2", "No 6"],
        "lines": ["No 0", "No 4"],
        "areas": ["No 3", "No 7"],
        "collections": ["No 5"],
    }


@pytest.mark.parametrize("part_rows", [20, 100_000])
def test_the_layers_are_read_and_changed_as_the_table_that_they_were(
    tmp_path, monkeypatch, part_rows
):
    monkeypatch.setattr("yiming.formats.reading.PART_ROWS", part_rows)
    table = mixed_table(20)
    write_table(table, tmp_path / "a.csv")
    write_parts(read_parts(tmp_path / "a.csv"), tmp_path / "a.gpkg")
    parts = read_parts(tmp_path / "a.gpkg")
    assert (len(parts) > 3) == (part_rows == 20)
    write_parts((t.with_columns({"copy": t.texts("name")}) for t in parts), tmp_path / "b.gpkg")
    again = read_table(tmp_path / "b.gpkg")
    assert again.frame.columns == ["fid", "name", "wkt", "copy"]
    assert again.texts("name") == again.texts("copy") == table.texts("name")
    assert shapely.to_wkt(shapely.from_wkb(again.shapes.wkb)).tolist() == SHAPES * 20


def test_a_correction_in_one_layer_holds_and_so_does_the_style(tmp_path, example):
    translator = Translator("rules")
    translate_file(example, path := tmp_path / "a.gpkg", translator)
    with closing(sqlite3.connect(path)) as database, database:
        for function in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            database.create_function(function, 1, lambda _: None)
        database.execute("UPDATE areas SET name_zh = '捷克森公园' WHERE name = 'Jackson Park'")
    translate_file(path, tmp_path / "b.gpkg", translator)
    translate_file(path, tmp_path / "c.geojson", translator)
    export_reviewed(tmp_path / "c.geojson", tmp_path / "d.gpkg", translator=translator)
    for copy in (tmp_path / "b.gpkg", tmp_path / "d.gpkg"):
        table = read_table(copy)
        assert table.texts("name") == read_table(example).texts("name")
        names = dict(zip(table.texts("name"), table.texts("name_zh"), strict=True))
        assert names["Jackson Park Road"] == "捷克森公园路"
        assert pyogrio.read_info(copy, layer="layer_styles")["features"] == 3
