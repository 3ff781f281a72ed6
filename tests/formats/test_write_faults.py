"""A full disk or a kill at any point of a write leaves the old file, in every format."""

import json
import os
import subprocess
import sys

import pytest
import shapely

from yiming.errors import YimingError
from yiming.formats import Table, read_table, write_table
from yiming.formats.table import Shapes

resource = pytest.importorskip("resource")

FORMATS = "csv tsv.gz jsonl json geojson geojsonl xlsx parquet gpkg shp zip".split()  # noqa: SIM905
ROWS = 120
# Each write is made by a fork of this program, which the system kills as the file passes the limit.
# The program itself computes nothing, since a fork of a process with threads could hang.
KILLED_WRITES = """
import json, os, resource, signal, sys
import yiming.formats.excel.writing, yiming.formats.geopackage, yiming.formats.parquet, xlsxwriter
import yiming.formats.shapefile.writing, yiming.formats.geojson
from yiming.formats import read_table, write_table

for source, target, limit in json.load(sys.stdin):
    if not os.fork():
        table = read_table(source).with_columns({"zh": ["新" * 30] * 120})
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        write_table(table, target)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGXFSZ, (target, limit)
"""


def roads(word):
    # The shapes are larger than the attributes, so that each part is the first to be cut short.
    lines = [shapely.Point(n, 50).buffer(0.1, quad_segs=3).exterior.coords for n in range(ROWS)]
    frame = Table.from_columns({"name": [f"{word} {7**n % 10**9}" for n in range(ROWS)]}).frame
    return Table(
        frame, shapes=Shapes([shapely.LineString(line).wkb for line in lines], "EPSG:4326")
    )


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def content(path):
    table = read_table(path)
    return table.records(), table.shapes


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_full_disk_gives_an_error_and_the_old_file(tmp_path, monkeypatch, suffix, in_place):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # The limit would cut that short too.
    (whole := tmp_path / "whole").mkdir()
    (folder := tmp_path / "full").mkdir()
    write_table(roads("Old"), path := folder / f"a.{suffix}")
    table = (read_table(path) if in_place else roads("New")).with_columns({"zh": ["新"] * ROWS})
    write_table(table, whole / path.name)
    old, sizes = files_in(folder), [len(data) for data in files_in(whole).values()]
    limits = {*range(0, max(sizes), max(sizes) // 6), *(size - 1 for size in sizes)}
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for limit in sorted(limits):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
        try:
            write_table(table, path)
        except YimingError as error:
            assert "cannot" in str(error)
        else:  # An archive's size varies by a byte or two with the time in it.
            assert limit > max(sizes) - 9
            break
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert files_in(folder) == old, limit
        assert len(list(folder.iterdir())) == len(old)
    else:
        write_table(table, path)
    assert content(path) == content(whole / path.name)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely with these libraries")
def test_a_kill_during_a_write_leaves_the_old_file(tmp_path):
    write_table(roads("New"), source := tmp_path / "new.geojson")
    (folder := tmp_path / "out").mkdir()
    writes = []
    for suffix in FORMATS:
        write_table(roads("Old"), path := folder / f"{suffix}.{suffix}")
        size = path.stat().st_size
        writes += [(str(source), str(path), size // 3), (str(path), str(path), size * 3 // 4)]
    old = files_in(folder)
    command = [sys.executable, "-B", "-W", "ignore", "-c", KILLED_WRITES]
    scratch = os.environ | {"TMPDIR": str(tmp_path)}
    subprocess.run(
        command, input=json.dumps(writes), text=True, check=True, env=scratch, timeout=300
    )
    assert files_in(folder) == old
    for suffix in FORMATS:
        write_table(roads("New"), folder / f"{suffix}.{suffix}")
    assert {file.name for file in folder.iterdir()} == set(old)


@pytest.mark.parametrize("in_place", [False, True])
def test_no_moment_between_the_moves_of_a_shapefile_shows_a_mixture(
    tmp_path, monkeypatch, in_place
):
    write_table(roads("Old"), path := tmp_path / "a.shp")
    new = read_table(path) if in_place else roads("New").take(range(ROWS - 1, -1, -1))
    seen, replace = [content(path)], os.replace

    def move(draft, target):
        replace(draft, target)
        if in_place or path.exists():
            seen.append(content(path))

    monkeypatch.setattr("pathlib.Path.replace", move)
    write_table(new.with_columns({"zh": ["新"] * ROWS}), path)
    assert seen[0] != seen[-1]
    assert all(each in (seen[0], seen[-1]) for each in seen)
