"""A short list of names is read, translated and written without Polars or Shapely."""

import subprocess
import sys

import pytest

from yiming import Translator, translate_file

LISTS = {
    "a.txt": "Lake Talquin\n\n=Ely\nBath, Old\nLake Talquin\n",
    "a.csv": 'Towns\n\nid;name;name_zh\n007;"Mill\nCreek";\n\'=1+1;Ely;伊利\n',
}


@pytest.mark.parametrize("name", LISTS)
def test_a_short_list_comes_out_as_it_would_in_batches(saved, tmp_path, monkeypatch, name):
    source, translator = saved(name, LISTS[name]), Translator("rules")
    short = translate_file(source, tmp_path / "short.csv", translator)
    monkeypatch.setattr("yiming.translator.files._SHORT_LIST_ROWS", 0)
    monkeypatch.setattr("yiming.formats.delimited.reading._SMALL_CHARACTERS", 0)
    assert translate_file(source, tmp_path / "batches.csv", translator) == short
    assert (tmp_path / "short.csv").read_bytes() == (tmp_path / "batches.csv").read_bytes()


def test_a_short_list_loads_no_library_for_frames_or_geometry(saved, tmp_path):
    program = (
        "import sys, yiming\n"
        "for source in sys.argv[2:]: yiming.translate_file(source, sys.argv[1])\n"
        "print(*{'polars', 'pyarrow', 'shapely', 'pyproj', 'yiming.graph'} & set(sys.modules))"
    )
    sources = saved("a.txt", "Mill Creek\n"), saved("a.csv", "name,category\nEly,town\n")
    command = [sys.executable, "-c", program, tmp_path / "out.csv", *sources]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"
