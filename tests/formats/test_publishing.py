import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import polars as pl
import pytest

from yiming.errors import InputError
from yiming.formats import (
    atomic_folder,
    atomic_path,
    check_distinct,
    check_output,
    check_output_folder,
    sqlite_uri,
    write_text,
)
from yiming.formats.spill import Spill
from yiming.parallel import Job, Needs, Task


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_an_input_is_refused_as_the_output_under_any_of_its_names(saved, tmp_path):
    source = saved("a.csv", "old")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("a.csv", "soft.csv", "hard.csv", f"../{tmp_path.name}/a.csv"):
        with pytest.raises(InputError, match=r"would replace .*a\.csv, which this command reads"):
            write_text(tmp_path / name, "new", inputs=[None, "-", source])
    assert source.read_text() == "old"
    check_output(tmp_path / "b.csv", [source, tmp_path / "absent.csv"])


def test_the_parts_of_a_shapefile_are_inputs_and_outputs_too(saved, tmp_path):
    attributes = saved("a.dbf", "old")
    for output, source in ((attributes, tmp_path / "a.shp"), (tmp_path / "a.shp", attributes)):
        with pytest.raises(InputError, match="would replace"):
            check_output(output, [source])


def test_two_outputs_need_two_files(tmp_path):
    check_distinct("-", "-", None, tmp_path / "a")
    with pytest.raises(InputError, match="two outputs"):
        check_distinct(tmp_path / "a", f"{tmp_path}/./a")


def test_a_folder_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(InputError, match="No space"), atomic_folder(tmp_path / "a/b") as draft:
        (draft / "one").write_text("1")
        raise OSError(28, "No space left on device")
    assert not list(tmp_path.iterdir())
    for names in (["one", "deep/two"], ["deep/two", "three"]):
        with atomic_folder(tmp_path / "a/b") as draft:
            (draft / "deep").mkdir()
            for name in names:
                (draft / name).write_text(names[0])
    assert contents(tmp_path / "a/b") == {"one": "one", "deep/two": "deep/two", "three": "deep/two"}


def test_a_folder_replaces_no_input(saved, tmp_path):
    source = saved("rows.csv", "old")
    with pytest.raises(InputError, match="would replace"):
        check_output_folder(tmp_path, [source], names=["key.json", "rows.csv"])
    with pytest.raises(InputError, match="would replace"), atomic_folder(tmp_path, [source]) as new:
        for name in ("key.json", "rows.csv"):
            (new / name).write_text("new")
    assert contents(tmp_path) == {"rows.csv": "old"}


@pytest.mark.parametrize("failing", ["a.dbf", "a.cpg", "a.shp"])
def test_a_move_that_fails_undoes_those_before_it(saved, tmp_path, monkeypatch, failing):
    old = {name: saved(name, "old").read_text() for name in ("a.shp", "a.dbf", "a.qix")}

    def replace(draft, target):
        if draft.name == failing:
            raise PermissionError(13, "It is open in another program")
        os.replace(draft, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    with (
        pytest.raises(InputError, match="open in another program"),
        atomic_path(tmp_path / "a.shp", obsolete=[tmp_path / "a.qix"]) as draft,
    ):
        for suffix in (".shp", ".dbf", ".cpg"):
            draft.with_suffix(suffix).write_text("new")
    assert contents(tmp_path) == old


def test_a_killed_runs_draft_is_deleted_and_a_live_ones_is_not(tmp_path):
    program = (
        "import os, sys; from yiming.formats import atomic_path\n"
        "with atomic_path(sys.argv[1]) as draft: draft.write_text('killed'); os._exit(9)"
    )
    path = tmp_path / "a.txt"
    subprocess.run([sys.executable, "-c", program, path], check=False)
    assert "killed" in contents(tmp_path).values()
    with atomic_path(path) as draft:
        draft.write_text("slow")
        write_text(path, "quick")
    assert contents(tmp_path) == {"a.txt": "slow"}


def test_two_jobs_with_one_output_keep_their_own_batches(tmp_path):
    batches = Spill(pl.DataFrame({"n": [n]}) for n in range(3))
    task = Task("Doubling", lambda batch: batch * 2, needs=Needs.MACHINE)
    for ending, going_on in ((0, 1), (1, 0)):
        jobs = [Job(tmp_path / "a.csv").__enter__() for _ in range(2)]
        results = [job.map(task, batches) for job in jobs]
        jobs[ending].__exit__(None)
        assert [frame.item() for frame in results[going_on]] == [0, 2, 4]
        jobs[going_on].__exit__(None)
        assert not list(tmp_path.iterdir())


def test_a_database_opens_under_any_name_and_on_a_windows_share(tmp_path):
    path = tmp_path / "a #1?%20 门.sqlite"
    with closing(sqlite3.connect(sqlite_uri(path, "rwc"), uri=True)) as database:
        database.execute("CREATE TABLE t (n)")
    assert list(tmp_path.iterdir()) == [path]
    share, drive = PureWindowsPath(r"\\server\maps\a.gpkg"), PureWindowsPath(r"C:\a b.gpkg")
    assert sqlite_uri(share, "ro") == "file:////server/maps/a.gpkg?mode=ro"
    assert sqlite_uri(drive, "ro") == "file:///C:/a%20b.gpkg?mode=ro"
