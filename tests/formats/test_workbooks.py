import datetime
import shutil
import subprocess

import openpyxl
import pytest
import xlsxwriter

from yiming.errors import InputError
from yiming.formats import Table, read_table, write_table
from yiming.names.tables import OUTPUT_COLUMNS, places_of, read_places


def workbook(path, rows, formats=()):
    """Write rows of cells. A pair is a formula and its stored result."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Places")
        styles = {x: book.add_format({"num_format": code}) for x, code in dict(formats).items()}
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_formula(y, x, cell[0], styles.get(x), cell[1])
                else:
                    sheet.write(y, x, cell, styles.get(x))
    return path


def test_a_column_of_formulas_that_show_nothing_is_not_overwritten(tmp_path, translated):
    check = ('=IF(B2>100,"check","")', "")
    path = workbook(tmp_path / "a.xlsx", [["name", "pop"], ["Ely", 10, check]])
    write_table(translated(read_places(path)), path)
    sheet = openpyxl.load_workbook(path).active
    assert [cell.value for cell in sheet[2]][:4] == ["Ely", 10, check[0], "名0"]


def test_a_formula_in_a_result_column_is_kept_or_refused_with_its_cell(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", [["name", "name_zh"], ["Ely", ('="伊利"', "伊利")], ["Bath"]]
    )
    write_table(read_table(path).with_columns({"name_zh": ["伊利", "巴斯"]}), path)
    assert [cell.value for cell in openpyxl.load_workbook(path).active["B"]][1:] == [
        '="伊利"',
        "巴斯",
    ]
    with pytest.raises(InputError, match="sheet Places, cell B2 is a formula"):
        write_table(read_table(path).with_columns({"name_zh": ["埃利", "巴斯"]}), path)


def test_a_formula_without_a_stored_result_is_refused_wherever_its_value_is_needed(tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "twice"], ["Ely", "=2*2"], ["=A2", "=B2"]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    table = read_places(path)
    assert len(table) == 2
    with pytest.raises(InputError, match="cell A3 is a formula with no stored result"):
        places_of(table)
    for suffix in ("csv", "jsonl", "parquet", "shp"):
        with pytest.raises(InputError, match="no stored result"):
            write_table(table, tmp_path / f"b.{suffix}")


TYPED = [
    ["Survey of 2024"],
    [],
    ["name", "zip", "zip9", "error", "share", "hours", "day", "twice"],
    [
        "Ely",
        501,
        5011234,
        ("=1/0", "#DIV/0!"),
        0.25,
        1.5,
        datetime.date(2024, 2, 29),
        ("=E4*2", 0.5),
    ],
]
FORMATS = {1: "00000", 2: r"00000\-0000", 4: "0%", 5: "[h]:mm", 6: "yyyy-mm-dd"}


def test_cells_keep_leading_zeros_errors_and_durations(tmp_path):
    write_table(read_places(workbook(tmp_path / "a.xlsx", TYPED, FORMATS)), tmp_path / "a.csv")
    row = (tmp_path / "a.csv").read_text("utf-8").splitlines()[1]
    assert row == "Ely,00501,00501-1234,#DIV/0!,0.25,36:00:00,2024-02-29,0.5"


@pytest.mark.parametrize("stray", ["CQ1048576", "XFD2", "XFD1048576"])
@pytest.mark.parametrize("own_sheet", [True, False])
def test_one_stray_cell_costs_one_row_and_one_column(tmp_path, translated, stray, own_sheet):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet, notes = book.add_worksheet(), book.add_worksheet()
        sheet.write_column(0, 0, ["name", "Ely"])
        notes.write(0, 0, "About")
        (sheet if own_sheet else notes).write(stray, "x")
    write_table(translated(read_places(path)), path)
    table = read_places(path)
    assert table.frame.columns[: 1 + len(OUTPUT_COLUMNS)] == ["name", *OUTPUT_COLUMNS]
    assert table.frame.width == 1 + len(OUTPUT_COLUMNS) + own_sheet
    assert len(table) == 1 + (own_sheet and stray != "XFD2")
    assert ("x" in table.frame.to_series(-1).to_list()) == own_sheet


def test_no_result_is_hidden_in_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Survey"], ["name", "kind"], ["Ely", "town"]):
        book.active.append(row)
    for area in ("A1:H1", "B3:C3"):
        book.active.merge_cells(area)
    book.save(path := tmp_path / "a.xlsx")
    write_table(read_places(path).with_columns({"zh": ["伊利"]}), path)
    assert openpyxl.load_workbook(path).active["D3"].value == "伊利"


@pytest.mark.parametrize("is_table", [False, True])
def test_results_are_sorted_with_their_rows(tmp_path, is_table):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        if is_table:
            sheet.add_table("A1:A3", {"columns": [{"header": "name"}]})
        else:
            sheet.autofilter("A1:A3")
        sheet.write_column("A1", ["name", "Ely", "Bath"])
    write_table(read_places(path).with_columns({"zh": ["伊利", "巴斯"], "n": [1, 2]}), path)
    sheet = openpyxl.load_workbook(path).active
    if is_table:
        table = sheet.tables["Table1"]
        assert (table.ref, table.column_names) == ("A1:C3", ["name", "zh", "n"])
    assert (table.autoFilter if is_table else sheet.auto_filter).ref == "A1:C3"


def test_scattered_cells_past_the_limit_are_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for n in range(7100):
            sheet.write(n, n, 1)
    with pytest.raises(InputError, match="7,100 rows by 7,100 columns"):
        read_table(path)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_workbooks_saved_again_by_libreoffice_are_read_the_same(tmp_path, translated):
    typed = workbook(tmp_path / "typed.xlsx", TYPED, FORMATS)
    write_table(translated(read_places(typed)), edited := tmp_path / "edited.xlsx")
    columns = {
        "name": ["Cañon City", "=1+1", "two\nlines"],
        "id": ["007", "1e5", str(2**62)],
        "n": [1, None, -3],
        "x": [0.125, 2.5e-10, 3.0],
        "yes": [True, False, None],
        "when": [datetime.datetime(2024, 2, 29, 10, 30), None, None],
    }
    write_table(translated(Table.from_columns(columns)), new := tmp_path / "new.xlsx")
    write_table(
        Table.from_columns({"name": ["=1+1", "-2+3", "+1\n+SUM(1)"]}), tmp_path / "text.csv"
    )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for suffix in ("xlsx", "ods"):
        command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", "saved"]
        files = [typed, edited, new, "text.csv"]
        subprocess.run(
            [*command, *files], cwd=tmp_path, check=True, capture_output=True, timeout=300
        )
        for path in (typed, edited, new):
            before, after = map(read_places, (path, tmp_path / "saved" / f"{path.stem}.{suffix}"))
            assert after.frame.columns == before.frame.columns
            for column in before.frame.columns:
                assert after.texts(column) == before.texts(column), (path.name, suffix, column)
    cells = openpyxl.load_workbook(tmp_path / "saved" / "text.xlsx").active["A"]
    assert [cell.data_type for cell in cells] == ["s"] * 4
