import json
import zipfile

import krippendorff
import numpy as np
import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.evaluation.curation.agreement import krippendorff_alpha
from yiming.evaluation.curation.steps import agree_file, assign_file
from yiming.evaluation.mos import Scale, read_ratings
from yiming.formats import read_table

SOURCES = ["A small bag", "=SUM(A1) bag", "The bag is red", "Blue hat", "asdf qwer"]


@pytest.fixture
def work(tmp_path):
    (tmp_path / "rows.tsv").write_text(
        "src\tdoc\n" + "".join(f"{src}\td{n // 2}\n" for n, src in enumerate(SOURCES))
    )
    (tmp_path / "terms.csv").write_text("en,de\nbag,Tasche|Beutel\n")
    (tmp_path / "acme.txt").write_text("".join(f"gut {n}\n" for n in range(5)))
    (tmp_path / "zenith.txt").write_text("gut 0\n" + "".join(f"schlecht {n}\n" for n in range(4)))
    return tmp_path


def fill(folder, answer):
    """Answer each row as a person would, in a spreadsheet program."""
    for path in (folder / "sheets").iterdir():
        book = openpyxl.load_workbook(path)
        header, *rows = book.active.iter_rows()
        for cells in rows:
            row = dict(zip((cell.value for cell in header), cells, strict=True))
            assert row["source"].data_type == "s"
            values = {name: cell.value for name, cell in row.items()}
            for name, value in answer(path.stem, values).items():
                row[name].value = value
        book.save(path)


def assign_outputs(work, **options):
    outputs = [work / "acme.txt", work / "zenith.txt"]
    options = {"raters": ["kind", "harsh"], "outputs": outputs, "lang": "en-de"} | options
    return assign_file(work / "rows.tsv", work / "rating", **options)


def test_translations_come_back_with_faults_and_terms(yiming, work):
    options = ["--translators", "t1,t2", "--glossary", "terms.csv", "--lang", "en-de"]
    yiming("curate", "assign", "-i", "rows.tsv", "-o", "job", *options, cwd=work)

    def answer(name, row):
        assert bool(row["terms"]) == ("bag" in row["source"])
        if row["source"] == "asdf qwer":
            return {"faulty_source": "not English"}
        return {"translation": "Die Taschen" if name == "t1" else "Der Beutel"}

    fill(work / "job", answer)
    printed = yiming("curate", "agree", "-i", "job", "-o", "done.csv", cwd=work).stdout
    assert "not English" in printed
    assert "Tasche ×2, Beutel ×1" in printed
    done = read_table(work / "done.csv")
    assert done.texts("src") == SOURCES[:4]
    assert done.texts("translator") == ["t1", "t1", "t2", "t2"]
    key = assign_file(work / "done.csv", work / "check", raters=["t1", "t2", "t3"])
    assert all(
        name not in key.jobs[code].systems for name in key.people for code in key.people[name]
    )


def test_raters_sheets_are_blind_and_their_ratings_train(work):
    key = assign_outputs(work)
    assert len(key.jobs) == 9  # One output is shared.
    assert key.people["kind"] != key.people["harsh"]
    assert sorted(key.people["kind"]) == sorted(key.people["harsh"])
    with zipfile.ZipFile(work / "rating" / "sheets" / "kind.xlsx") as sheet:
        assert not any(b"acme" in sheet.read(part) for part in sheet.namelist())

    def answer(name, row):
        score = (5 if row["translation"].startswith("gut") else 2) - (name == "harsh")
        return {"score": 1 if (name, row["translation"]) == ("harsh", "gut 3") else score}

    fill(work / "rating", answer)
    findings = agree_file(work / "rating", work / "ratings.csv")
    assert {rater.name: rater.bias for rater in findings.raters} == pytest.approx(
        {"harsh": -12 / 9, "kind": 12 / 9}
    )
    assert [dispute["hyp"] for dispute in findings.disputes] == ["gut 3"]
    ratings = read_ratings(work / "ratings.csv", Scale())
    assert [rating.mos for rating in ratings] == [4.5, 4.5, 4.5, 1.5, 4.5, 1.5, 3, 1.5, 4.5, 1.5]
    assert read_table(work / "ratings.csv").texts("system")[1].endswith("zenith.txt")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"score": 7}, r"kind.xlsx.* 2: the rating '7' is not on the scale 1:5"),
        ({"score": 3, "code": "S1"}, "not one of kind's"),
        ({}, "no ratings yet"),
    ],
)
def test_bad_sheets_name_their_cause(work, answer, message):
    assign_outputs(work)
    fill(work / "rating", lambda *_: answer)
    with pytest.raises(InputError, match=message):
        agree_file(work / "rating")


def test_a_sheet_may_come_back_changed_but_not_under_a_strange_name(work):
    key, sheets = assign_outputs(work), work / "rating" / "sheets"
    rows = "".join(f"{code.lower()};4,0\r\n" for code in key.people["kind"])
    (sheets / "Kind.CSV").write_text(f"\ufeffMy ratings\r\n\r\nCode;Score\r\n{rows};\r\n", "utf-8")
    (sheets / "~$kind.xlsx").touch()
    assert agree_file(work / "rating").ratings == 9
    (sheets / "harsh.xlsx").rename(sheets / "harsh (1).xlsx")
    with pytest.raises(InputError, match=r"harsh \(1\).xlsx is nobody's sheet"):
        agree_file(work / "rating")


def test_what_a_sheet_cannot_hold_is_refused(work, monkeypatch):
    monkeypatch.setattr("yiming.evaluation.curation.sheets.SHEET_ROWS", 8)
    with pytest.raises(InputError, match="9 rows, too many"):
        assign_outputs(work)
    (work / "acme.txt").write_text("gut\n" * 4 + "lang " * 9000)
    with pytest.raises(InputError, match=r"acme.txt, line 5: .*limit is 10,000"):
        assign_outputs(work)
    assert not (work / "rating").exists()


def test_work_is_not_replaced_and_a_later_key_is_refused(work):
    with pytest.raises(InputError, match="at least 2"):
        assign_outputs(work, raters=["one"])
    with pytest.raises(InputError, match="cannot name a file"):
        assign_outputs(work, raters=["../a", "b"])
    assign_outputs(work)
    with pytest.raises(InputError, match="people's work"):
        assign_outputs(work)
    key = work / "rating" / "key.json"
    key.write_text(json.dumps(json.loads(key.read_text()) | {"format": 2}))
    with pytest.raises(InputError, match="upgrade"):
        agree_file(work / "rating")


def test_three_layouts_of_ratings_agree(tmp_path):
    layouts = [
        "id,rater,score\n1,a,1\n1 , B,2\n2,a,4\n2,b,5\n2,c,5\n3,c,3\n",
        "Who,Ratings,\nid, rater_a, Rater B, rater_c\n1,1,2,\n2,4,5,5\n3,,,3\n",
        'id,raters\n1,"[1, 2]"\n2,"[4, 5, 5]"\n3,[3]\n',
    ]
    for text in layouts:
        (tmp_path / "ratings.csv").write_text(text)
        findings = agree_file(tmp_path / "ratings.csv")
        assert findings.alpha_interval == pytest.approx(29 / 33)
        assert len(findings.raters) == (0 if "raters" in text else 3)


def independent_alpha(units, level):
    width = max(map(len, units))
    matrix = np.array([[*unit, *[np.nan] * (width - len(unit))] for unit in units]).T
    return krippendorff.alpha(matrix, level_of_measurement=level)


@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=4), min_size=1, max_size=12))
def test_alpha_equals_an_independent_implementation(units):
    assume(len({value for unit in units if len(unit) > 1 for value in unit}) > 1)
    for level in ("interval", "ordinal"):
        ours = krippendorff_alpha(units, ordinal=level == "ordinal")
        assert ours == pytest.approx(independent_alpha(units, level))


def test_alpha_is_undefined_without_variation():
    assert krippendorff_alpha([[3, 3], [3, 3], [1]]) is None


def test_alpha_on_many_real_raters(shared_data):
    path = shared_data / "mt" / "wmt22-many-raters.jsonl.gz"
    units = read_table(path).frame["raters"].to_list()
    findings = agree_file(path, scale=Scale(0, 100))
    assert findings.alpha_interval == pytest.approx(independent_alpha(units, "interval"), abs=1e-12)
    assert findings.alpha_ordinal == pytest.approx(independent_alpha(units, "ordinal"), abs=1e-12)


def test_agreement_says_which_system_the_raters_preferred(yiming, tmp_path):
    rows = [
        f"Source {n},{system} {n},{system},{rater},{score + n % 2 - (rater == 'harsh')}\n"
        for n in range(12)
        for system, score in (("old", 2), ("new", 4))
        for rater in ("kind", "harsh")
    ]
    (tmp_path / "ratings.csv").write_text("src,hyp,system,rater,score\n" + "".join(rows))
    said = yiming("curate", "agree", "-i", tmp_path / "ratings.csv").stdout
    assert "new wins with a mean rating of 4.00, 2.00 ahead of old; the lead is significant" in said
