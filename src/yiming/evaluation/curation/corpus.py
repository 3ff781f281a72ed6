"""The table that curation passes from step to step, and its conversion to and from a suite's items.

A row has `src`, its languages, and any references in `ref`, `ref_2` and so on.
"""

import json
import re
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.files import located
from yiming.evaluation.rows import EXPECTED, USUAL_NAMES, languages_of
from yiming.evaluation.suites.suite import SuiteItem
from yiming.formats import Table, read_parts, read_table
from yiming.formats.files import display_name
from yiming.formats.parts import Parts
from yiming.formats.values import text_of
from yiming.languages import language_of, language_pair

SCENARIO_NAMES = ("scenario", "domain")

_REFERENCE_NAMES = (*USUAL_NAMES["ref"], "target", "tgt", "target_text")
_NESTED_FIELDS = ("terms", "noisy", "taboo", "honorifics", "meta")
_MARKED = re.compile(r"\[F\](.*?)\[/F\]")


def read_corpus(path: Path, lang: str | None = None, encoding: str | None = None) -> Table:
    """A table of any format, whose header is found by the names that `text_columns` knows."""
    table = read_table(path, encoding=encoding, expect=_expected(lang))
    _check_filled(len(table), path)
    return table


def read_corpus_parts(path: Path, lang: str | None = None, encoding: str | None = None) -> Parts:
    """Like `read_corpus`, for a table that may not fit in memory."""
    tables = read_parts(path, encoding=encoding, expect=_expected(lang))
    _check_filled(tables.rows, path)
    return tables


def _expected(lang: str | None) -> list[str]:
    return [*EXPECTED, *_REFERENCE_NAMES, *(n for names in _language_names(lang) for n in names)]


def _check_filled(rows: int, path: Path) -> None:
    if not rows:
        raise InputError(f"{display_name(path)} has no rows; give a table with a column named src")


def text_columns(table: Table, lang: str | None = None) -> tuple[str, list[str]]:
    """The source's column and the references'. With `lang` they may be named for the languages."""
    source_names, target_names = _language_names(lang)
    source = table.column([*USUAL_NAMES["src"], *source_names], required=True)
    first = table.column([*_REFERENCE_NAMES, *target_names])
    if not first and not table.matching(["system"]):
        first = table.column(["translation"])
    more = [name for name in table.frame.columns if re.fullmatch(r"ref[_ ]?[a-z\d]", name, re.I)]
    return str(source), [first, *more] if first else more


def _language_names(lang: str | None) -> list[list[str]]:
    """What a column in each language may be called; `id` is far more often a row's own."""
    if not lang:
        return [[], []]
    return [[language_of(code).name, *({code} - {"id"})] for code in language_pair(lang)]


def text_lists(table: Table, column: str) -> list[list[str]]:
    """The texts in each cell of a column: a suite's own files keep a list under `ref`."""
    return [
        list(map(text_of, cell)) if isinstance(cell, list) else [text]
        for cell, text in zip(table.frame[column].to_list(), table.texts(column), strict=True)
    ]


def items_of(table: Table, lang: str | None = None) -> list[SuiteItem]:
    """An item for each row that has a source. Columns that an item lacks go under its `meta`."""
    source, references = text_columns(table, lang)
    fields = {
        column: field
        for field in ("id", "scenario", "formality", "category", "country", *_NESTED_FIELDS)
        if (column := table.column(SCENARIO_NAMES if field == "scenario" else [field]))
    }
    languages = table.matching([*USUAL_NAMES["src_lang"], *USUAL_NAMES["tgt_lang"]])
    known = {source, *references, *fields, *languages}
    translations = [text_lists(table, name) for name in references]
    rows = zip(table.texts(source), table.records(), languages_of(table, lang), strict=True)
    items = []
    for row, (src, record, (src_lang, tgt_lang)) in enumerate(rows):
        if not src.strip():
            continue
        cells = {name: cell for name, cell in record.items() if cell not in (None, "")}
        with located(table.where(row)):
            given = _references([text for column in translations for text in column[row]])
            given |= {
                fields[name]: _field(fields[name], cells[name]) for name in cells.keys() & fields
            }
            meta = given.pop("meta", {}) | {
                name.strip(): cells[name] for name in cells if name not in known
            }
            items.append(
                SuiteItem(src=src, src_lang=src_lang, tgt_lang=tgt_lang, meta=meta, **given)
            )
    return items


def _field(name: str, cell: Any) -> Any:
    """A spreadsheet holds lists and mappings as JSON."""
    if name not in _NESTED_FIELDS:
        return cell
    try:
        value = json.loads(text_of(cell))
    except ValueError:
        value = None
    if not isinstance(value, dict if name == "meta" else list | dict):
        raise ValueError(f"{name} is not a JSON list or object; correct it, or rename the column")
    return value


def _references(texts: list[str]) -> dict[str, Any]:
    """References without CoCoA-MT's [F]marks[/F], and the marked phrases as honorific units."""
    plain = [_MARKED.sub(r"\1", text) for text in texts]
    if any(re.search(r"\[/?F\]", text) for text in plain):
        raise ValueError("a phrase's [F] and [/F] do not pair up; mend the marks")
    marked = [[phrase.strip() for phrase in _MARKED.findall(text)] for text in texts]
    marked = [phrases for phrases in marked if phrases]
    alike = [phrases for phrases in marked if len(phrases) == len(marked[0])]
    units = [list(dict.fromkeys(forms)) for forms in zip(*alike, strict=True)]
    return {"ref": plain, "honorifics": units}


def record_of(item: SuiteItem) -> dict[str, Any]:
    """An item as a row of the table."""
    record = item.model_dump(exclude_defaults=True, exclude={"ref", "meta"})
    for number, text in enumerate(item.ref, 1):
        record["ref" if number == 1 else f"ref_{number}"] = text
    return record | {name: value for name, value in item.meta.items() if name not in record}
