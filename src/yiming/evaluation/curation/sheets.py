"""A folder of work handed out: a spreadsheet for each person, and a key that stays behind."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from yiming.errors import InputError
from yiming.evaluation.files import is_table, read_versioned
from yiming.evaluation.suites.suite import SuiteItem
from yiming.formats import Table, atomic_folder, read_table
from yiming.formats.kinds import SHEET_ROWS
from yiming.progress import log

FORMAT = 1
KEY = "key.json"
ANSWERS = {
    "translating": ("translation", "faulty_source", "comment"),
    "rating": ("score", "comment"),
}
"""The columns that people fill in."""

_WIDTHS = {"source": 60, "translation": 60, "terms": 30, "comment": 30, "faulty_source": 20}
_SCORES = (
    "5 nothing to change\n4 right, with small flaws\n3 understandable, with an error\n"
    "2 misleading or hard to read\n1 wrong, missing or untranslated"
)


class Assignment(BaseModel):
    """A source to translate, or a translation of it to rate."""

    item: SuiteItem
    hyp: str = ""
    systems: list[str] = []
    """Whoever produced `hyp`. Identical outputs are rated once."""


class SheetKey(BaseModel):
    """What the sheets hide: the job behind each code, and the codes that each person has."""

    work: Literal["translating", "rating"]
    jobs: dict[str, Assignment]
    people: dict[str, list[str]]


def write_sheets(key: SheetKey, folder: Path) -> None:
    """Make `folder`, with the key and `sheets/NAME.xlsx`. Work that is there is never replaced."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty and may hold people's work; name a new folder")
    if bad := [name for name in key.people if not re.fullmatch(r"\w[\w .-]{0,60}", name)]:
        raise InputError(f"{bad[0]!r} cannot name a file; use letters, digits and hyphens")
    if (longest := max(map(len, key.people.values()), default=0)) > SHEET_ROWS:
        raise InputError(f"a sheet would have {longest:,} rows, too many for Excel; add people")
    fields = {"format": FORMAT, **key.model_dump(mode="json", exclude_defaults=True)}
    with atomic_folder(folder) as draft:
        (draft / KEY).write_text(json.dumps(fields, ensure_ascii=False, indent=1), encoding="utf-8")
        (draft / "sheets").mkdir()
        for name, codes in key.people.items():
            workbook = _workbook([_row(code, key) for code in codes], ANSWERS[key.work])
            (draft / "sheets" / f"{name}.xlsx").write_bytes(workbook)


def _row(code: str, key: SheetKey) -> dict[str, str]:
    job = key.jobs[code]
    row = {"code": code, "languages": job.item.pair, "scenario": job.item.scenario}
    row["source"] = job.item.src
    if key.work == "rating":
        row["translation"] = job.hyp
    row["terms"] = "\n".join(
        f"{term} → {' | '.join(forms)}" for term, forms in job.item.terms.items()
    )
    return row


def _workbook(rows: Sequence[Mapping[str, str]], answers: Sequence[str]) -> bytes:
    import xlsxwriter

    columns, file = [*rows[0], *answers], io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("work")
        text = {"text_wrap": True, "valign": "top", "num_format": "@"}
        given = book.add_format(text)
        for index, name in enumerate(columns):
            style = text | {"bg_color": "#FFF9DB", "border": 4} if name in answers else text
            style = style | {"num_format": "General"} if name == "score" else style
            sheet.set_column(index, index, _WIDTHS.get(name, 12), book.add_format(style))
        sheet.write_row(0, 0, columns, book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows, 1):
            for index, cell in enumerate(row.values()):
                sheet.write_string(number, index, cell, given)
        if "score" in answers:
            rule = {"validate": "integer", "criteria": "between", "minimum": 1, "maximum": 5}
            index = columns.index("score")
            sheet.data_validation(1, index, len(rows), index, rule | {"input_message": _SCORES})
    return file.getvalue()


def read_key(folder: Path) -> SheetKey:
    cure = "name a folder that `yiming curate assign` made"
    return read_versioned(folder / KEY, json.loads, SheetKey, FORMAT, cure)


def read_answers(
    folder: Path, key: SheetKey, encoding: str | None = None
) -> Iterator[tuple[str, str, dict[str, str], str]]:
    """Person, code, answers and place of each row that has an answer, however the rows are sorted.

    A sheet may come back in any table format, under its person's name.
    """
    columns, returned = ANSWERS[key.work], _returned(folder / "sheets", key)
    expect = ("code", *columns)
    for name, codes in key.people.items():
        tables = [read_table(file, encoding=encoding, expect=expect) for file in returned[name]]
        filled = [table for table in tables if any(map(str.strip, _cells(table, columns[0])))]
        if len(filled) > 1:
            raise InputError(f"{name} has several filled sheets in {folder / 'sheets'}; keep one")
        waiting = set(codes)
        for table in filled or tables[:1]:
            cells = [_cells(table, column) for column in expect]
            for row, (code, *answers) in enumerate(zip(*cells, strict=True)):
                code, answers = code.strip().upper(), [answer.strip() for answer in answers]
                if not any(answers):
                    continue
                if code not in waiting:
                    raise InputError(
                        f"{table.where(row)}: the code {code!r} is repeated or is not one of "
                        f"{name}'s; restore it, or check that the sheet belongs to this folder"
                    )
                waiting.remove(code)
                yield name, code, dict(zip(columns, answers, strict=True)), table.where(row)
        if waiting:
            log.warning("%s has not answered %s of %s rows", name, len(waiting), len(codes))


def _returned(sheets: Path, key: SheetKey) -> dict[str, list[Path]]:
    """Each person's files. A sheet under another name is refused, or its answers would be lost."""
    names = {name.casefold(): name for name in key.people}
    files: dict[str, list[Path]] = {name: [] for name in key.people}
    for file in sorted(sheets.glob("[!.~]*")):  # Programs hide their own files behind . and ~.
        if name := names.get(file.stem.casefold()):
            files[name].append(file)
        elif is_table(file):
            raise InputError(
                f"{file} is nobody's sheet; name it for one of {', '.join(key.people)}, or move it"
            )
    return files


def _cells(table: Table, name: str) -> list[str]:
    column = table.column([name], required=name != "comment")
    return table.texts(column) if column else [""] * len(table)
