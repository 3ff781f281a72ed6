"""Every name that `yiming` exports is listed, described and has an example that runs."""

import doctest
import inspect
import re
import shutil
from pathlib import Path

import pytest

import yiming

ROOT = Path(__file__).parents[2]


def test_dir_lists_the_exports_and_the_python_page_names_each():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert {"translate", "draw_map", "score_files", "check"} <= set(dir(yiming))
    assert set(dir(yiming)) - set(re.findall(r"`(\w+)", page)) == set()


@pytest.mark.parametrize("name", yiming.__all__)
def test_an_exports_example_runs(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exported = getattr(yiming, name)
    names = vars(inspect.getmodule(exported)) | {name: exported}
    example = doctest.DocTestParser().get_doctest(exported.__doc__, names, name, None, 0)
    assert example.examples
    assert (
        not doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example).failed
    )
