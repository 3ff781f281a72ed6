"""`yiming translate` and `yiming prompt`, as a user runs them."""

import csv
from pathlib import Path

import pytest

from yiming.decisions.log import DecisionLog, decisions_beside
from yiming.names.decisions import GlossaryEntry

EXAMPLE = Path(__file__).parents[2] / "examples" / "lakeside.geojson"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_names_give_one_line_each(yiming):
    done = yiming("translate", "Jackson Park Road", "", "Wagga Wagga", "--country", "AU")
    assert done.stdout.splitlines() == ["杰克逊公园路", "", "沃加沃加"]
    assert done.stderr == "name 2: empty-name\n"


def test_the_example_map(yiming, tmp_path):
    done = yiming("translate", "-i", EXAMPLE, "-o", tmp_path / "out.csv")
    rows = {row["name"]: row for row in rows_of(tmp_path / "out.csv")}
    road = rows["Snow Hill Road"]
    assert (road["name_zh"], road["zh_origin"]) == ("斯诺希尔路", "Snow Hill")
    assert "rows. Sources: " in done.stderr
    assert not done.stdout


def test_odd_names_keep_their_rows_and_a_file_can_be_translated_in_place_twice(yiming, tmp_path):
    path = tmp_path / "places.csv"
    names = ["", "北京", "Москва", "a" * 257, "Windhoek Road"]
    path.write_text("name,country\n" + "".join(f"{name},NA\n" for name in names), encoding="utf-8")
    yiming("translate", "-i", path, "-o", path)
    rows = rows_of(path)
    assert [(row["name"], row["country"]) for row in rows] == [(name, "NA") for name in names]
    assert [row["zh_flags"] for row in rows] == [
        "empty-name", "already-chinese", "non-latin", "too-long", "",
    ]  # fmt: skip
    assert [row["name_zh"] for row in rows[:4]] == ["", "北京", "Москва", ""]
    yiming("translate", "-i", path, "-o", path)
    assert rows_of(path) == rows


def test_an_unusable_position_costs_no_row_and_the_summary_names_it(yiming):
    table = "name,lat,lon\nLake Talquin,30.4,-84.5\nTalquin Road,,\nOkareka Road,176.3,-38.2\n"
    done = yiming("translate", "-i", "-", "-o", "-", stdin=table)
    assert all(row["name_zh"] for row in csv.DictReader(done.stdout.splitlines()))
    assert "no-position 1" in done.stderr
    assert "swapped-coordinates 1" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ([], "give either names"),
        (["Lake Anna", "--engine", "bart"], "use compact, rules"),
        (["Lake Anna", "--base-url", "http://127.0.0.1:1"], "--engine openai:"),
        (["Lake Anna", "--glossary", "absent.csv"], "check the path"),
        (["-i", EXAMPLE, "--name-column", "title"], "--name-column"),
        (["-i", EXAMPLE, "-o", "absent/out.csv"], "absent"),
    ],
)
def test_a_mistake_gives_one_line_with_the_cure(yiming, tmp_path, arguments, cure):
    [line] = yiming("translate", *arguments, status=2, cwd=tmp_path).stderr.splitlines()
    assert cure in line


@pytest.mark.parametrize(
    ("variant", "prompt"),
    [
        ("Base", "Mount Eve"),
        ("LS_rd", "Mount < m o u n t > Eve < e v e >"),
        ("CLS_rd", "[category: mountain] Mount < m o u n t > Eve < e v e >"),
        ("CLS_prefix", "[category: mountain] < m o u n t > < e v e > Mount Eve"),
        ("Base+di", "Mount Eve [derived: no]"),
    ],
)
def test_the_papers_prompts(yiming, variant, prompt):
    assert (
        yiming("prompt", "MT. EVE", "--category", "MT", "--variant", variant).stdout
        == prompt + "\n"
    )


@pytest.mark.parametrize(
    ("fields", "prompt"),
    [
        ("di+dp+dpt", "[derived: yes] [part] Eve [part in Chinese] 伊 夫"),
        ("c+dt", "[origin category: lake] [relation: specific]"),
        ("o+ot", "[origin] Lake Eve [origin in Chinese] 伊 夫 湖"),
    ],
)
def test_each_derived_field_can_be_switched(yiming, fields, prompt):
    origin = ["--origin", "Lake Eve", "--origin-zh", "伊夫湖"]
    done = yiming("prompt", "Eve Road", "--variant", f"Base+{fields}", *origin)
    assert done.stdout == f"Eve Road {prompt}\n"


def test_translating_again_keeps_what_a_review_decided(yiming, tmp_path):
    source, output = tmp_path / "names.txt", tmp_path / "names.csv"
    source.write_text("Lake Talquin\n")
    with DecisionLog(decisions_beside(output)) as decisions:
        decisions.decide([GlossaryEntry("Lake Talquin", "托昆湖")])
    assert "Applying the decisions" in yiming("translate", "-i", source, "-o", output).stderr
    assert "Lake Talquin,托昆湖,glossary" in output.read_text(encoding="utf-8")
