import subprocess
import sys

import pytest

from yiming.errors import InputError
from yiming.formats import Table, atomic_path, check_table_output, write_table


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(saved, tmp_path):
    path = saved("a.shp", "old")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as file:
        file.write_text("new")
        file.with_suffix(".dbf").write_text("new")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.shp", "old")]


def test_a_replaced_file_keeps_its_permissions_and_links(saved, tmp_path):
    path = saved("a.tsv", "old")
    path.chmod(0o600)
    (tmp_path / "link.tsv").symlink_to(path)
    write_table(Table.from_columns({"name": ["Ely"]}), tmp_path / "link.tsv")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("name\nEly\n", 0o600)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent/a.csv", "folder does not exist"),
        (".", "is a folder"),
        ("a.osm.pbf", "end its name in"),
        ("a.xlsx.gz", "end its name in"),
        ("a" * 300 + ".csv", "too long"),
    ],
    ids=range(5),
)
def test_an_unwritable_output_is_refused_beforehand(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_table_output(tmp_path / name)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("Cañon City\nBath, Old\n", 'name\nCañon City\n"Bath, Old"\n'),
        ("id;name\n1;Ely\n", "id,name\n1,Ely\n"),
        ('{"name": "Ely", "n": 1}\n', '{"name": "Ely", "n": 1}\n'),
    ],
)
def test_standard_streams_load_only_the_library_that_they_need(given, expected):
    program = (
        "import sys; from yiming.names.tables import read_places; from yiming.formats import *\n"
        "assert 'polars' not in sys.modules\n"
        "write_table(read_places('-'), '-')\n"
        "assert not {'pyarrow', 'pyogrio', 'shapely', 'osmium'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=given.encode(), capture_output=True, check=True
    )
    assert done.stdout.decode() == expected
