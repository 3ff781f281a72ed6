"""The examples in the docstrings of decisions, review and the graph do what they show."""

import doctest
import importlib
import shutil
from pathlib import Path

import pytest

MODULES = """
    decisions.glossary_files decisions.log graph.editing graph.sparql graph.store names.glossary
    review.comparing review.edition review.exporting review.session review.spreadsheets
    server.review_map translator.graphs
"""


@pytest.mark.parametrize("name", MODULES.split())
def test_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(importlib.import_module(f"yiming.{name}"))
    assert (failed, tried > 0) == (0, True)
