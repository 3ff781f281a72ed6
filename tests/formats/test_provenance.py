import pytest

from yiming.formats import read_table, write_table
from yiming.formats.provenance import extract_of

OSM = '<osm version="0.6"><node id="1" lat="52" lon="0"><tag k="name" v="Ely"/></node></osm>'


@pytest.fixture
def extract(tmp_path):
    (tmp_path / "R&D 地图").mkdir()
    (path := tmp_path / "R&D 地图" / "fens.osm").write_text(OSM)
    return path


def test_a_geopackage_and_its_copies_know_their_extract(extract, tmp_path):
    (tmp_path / "out").mkdir()
    write_table(read_table(extract), tmp_path / "a.gpkg")
    write_table(read_table(tmp_path / "a.gpkg"), tmp_path / "out" / "b.gpkg")
    for name in ("a.gpkg", "out/b.gpkg"):
        assert extract_of(read_table(tmp_path / name)).samefile(extract)
        assert str(tmp_path).encode() not in (tmp_path / name).read_bytes()
    extract.unlink()
    assert extract_of(read_table(tmp_path / "a.gpkg")) is None


def test_any_other_format_finds_its_namesake(extract):
    write_table(read_table(extract), table := extract.with_name("fens.zh.csv"))
    assert extract_of(read_table(table)) == extract
