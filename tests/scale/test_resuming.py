"""A run that is killed goes on where it was."""

import subprocess
import sys

import psutil
import pytest

from yiming import Glossary, Translator, YimingError, translate_file
from yiming.formats import read_table
from yiming.names.decisions import GlossaryEntry
from yiming.translator import files


@pytest.mark.parametrize("command", ["translate", "check", "curate clean"])
def test_after_a_kill(tmp_path, yiming, started, wait_for_batches, save_map, save_rows, command):
    if command == "translate":
        job = [command, "-i", save_map(tmp_path / "map.csv", 800)]
    else:
        source = save_rows(tmp_path / "rows.jsonl", 3000, "hyp" if command == "check" else "ref")
        job = [*command.split(), "--no-embeddings", "-i", source]
    whole, resumed = tmp_path / "whole.csv", tmp_path / "resumed.csv"
    yiming(*job, "-o", whole)

    sizes = {"part": 100} if command == "curate clean" else {}
    first = started(*job, "-o", resumed, **sizes)
    wait_for_batches(first, resumed, 6)
    workers = first.children(recursive=True)
    first.kill()
    _, alive = psutil.wait_procs(workers, timeout=60)
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    assert not resumed.exists()

    second = started(*job, "-o", resumed, **sizes)
    assert "resuming after" in second.communicate()[1]
    assert resumed.read_bytes() == whole.read_bytes()
    assert not list(tmp_path.glob("*.yiming-resume"))


def test_work_done_with_another_glossary_is_not_used(tmp_path, shrink, monkeypatch):
    shrink()
    source, output = tmp_path / "names.txt", tmp_path / "out.csv"
    source.write_text("Lake Talquin\n" * 20)

    def fail(*_):
        raise YimingError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(YimingError):
        patch.setattr(files, "write_parts", fail)
        translate_file(source, output)
    assert list(tmp_path.glob("out.csv.yiming-resume/*.arrow"))
    glossary = Glossary([GlossaryEntry("Talquin", "托昆")])
    translate_file(source, output, Translator(glossary=glossary))
    assert set(read_table(output).texts("name_zh")) == {"托昆湖"}


def test_nothing_is_left_of_an_output_that_was_half_written(tmp_path, shrink):
    shrink()
    source, output = tmp_path / "names.txt", tmp_path / "out.csv"
    source.write_text("Lake Talquin\n" * 20)
    killed = "import os, sys; from yiming.formats import atomic_path\n"
    killed += "with atomic_path(sys.argv[1]) as file: file.touch(); os._exit(0)"
    subprocess.run([sys.executable, "-c", killed, output], check=True)
    assert len(list(tmp_path.iterdir())) == 2
    translate_file(source, output)
    assert set(tmp_path.iterdir()) == {source, output}
