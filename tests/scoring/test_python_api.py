"""The evaluation functions that `yiming` exports, with every path given as a string."""

import shutil
from pathlib import Path

import pytest

import yiming


@pytest.fixture(autouse=True)
def _beside_examples(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "shop", tmp_path / "examples" / "shop")
    monkeypatch.chdir(tmp_path)


def test_a_catalogue_is_a_suite_and_a_system():
    yiming.import_files("examples/shop/de.po", "app/suite.toml")
    systems = ["people=examples/shop/de.po", "machine=examples/shop/machine.de.po"]
    results = yiming.run_bench(systems, "app", options=yiming.BenchOptions(embeddings=False))
    assert results.systems["people"].scores["chrf"].score == 100
    assert results.systems["machine"].critical == {"placeholder": 1}


def test_one_name_or_path_may_stand_for_a_list():
    key = yiming.assign_file("examples/shop/raw.csv", "sheets", translators="t1", lang="en-de")
    assert list(key.people) == ["t1"]
    yiming.write_sources("names.txt", only="names", pairs="en-zh")
    assert len(Path("names.txt").read_text().splitlines()) == 48
