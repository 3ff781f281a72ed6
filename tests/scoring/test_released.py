"""What version 0.1.0 stored opens whole. The files in `released/bench` were written by it."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import yiming


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "released" / "bench", tmp_path / "0.1")


def test_a_suite_keeps_every_field(released):
    suite = yiming.read_suite(str(released / "shop"))
    assert list(suite.items) == ["listings", "robustness"]
    for name, items in suite.items.items():
        lines = (released / "shop" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        stored = list(map(json.loads, lines))
        assert [item.model_dump(exclude_defaults=True) for item in items] == stored


def test_results_keep_every_figure_and_make_every_report(released):
    stored = json.loads((released / "results" / "results.json").read_text(encoding="utf-8"))
    results = yiming.read_results(str(released / "results"))
    assert results.model_dump(mode="json", exclude_unset=True) == stored
    assert not results.passed
    for name in ("report.html", "summary.md", "junit.xml"):
        yiming.write_report(results, str(released / name))
        assert "upper" in (released / name).read_text(encoding="utf-8")
    assert "Yiming 0.1 made these results" in (released / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("finished", [True, False])
def test_cached_answers_resume_a_stopped_run_and_serve_on_request(released, monkeypatch, finished):
    monkeypatch.chdir("/")  # A command's answers are kept for the folder that it ran in.
    yiming.write_sources(released / "sources.txt", released / "shop")
    asked = len(set((released / "sources.txt").read_text(encoding="utf-8").splitlines()))
    if not finished:
        (released / "results" / "results.json").unlink()
    options = yiming.BenchOptions(embeddings=False, reuse=finished)
    systems = ["upper=cmd:tr a-z A-Z"]
    results = yiming.run_bench(systems, released / "shop", released / "results", options)
    assert results.reused == {"upper": asked}


def test_sheets_that_were_handed_out_are_collected(released):
    for path in (released / "rating" / "sheets").iterdir():
        book = openpyxl.load_workbook(path)
        header, *rows = book.worksheets[0].iter_rows()
        for row in rows:
            row[[cell.value for cell in header].index("score")].value = 4
        book.save(path)
    work = yiming.agree_file(str(released / "rating"))
    assert (work.translations, work.ratings) == (6, 12)
