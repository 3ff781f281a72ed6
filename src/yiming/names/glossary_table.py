"""Glossary entries as the rows of a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from yiming.errors import InputError
from yiming.formats import Table, read_table
from yiming.names.columns import (
    CATEGORY_COLUMNS,
    CHINESE_COLUMNS,
    COUNTRY_COLUMNS,
    ID_COLUMNS,
    NAME_COLUMNS,
)
from yiming.names.decisions import Bounds, GlossaryEntry, Scope

_USUAL_NAMES = {
    "name": (*NAME_COLUMNS, "en", "term"),
    "name_zh": ("name_zh", *CHINESE_COLUMNS),
    "scope": ("scope",),
    "id": ID_COLUMNS,
    "category": CATEGORY_COLUMNS,
    "country": COUNTRY_COLUMNS,
    "bounds": ("bounds",),
}


def read_glossary_table(path: Path, encoding: str | None = None) -> Table:
    expect = [name for usual in _USUAL_NAMES.values() for name in usual]
    return read_table(path, encoding=encoding, expect=expect)


def entries_of(table: Table) -> Iterator[tuple[GlossaryEntry, str]]:
    """Each entry with its file and line. A row with no Chinese yet is not an entry."""
    columns = {field: table.column(usual) for field, usual in _USUAL_NAMES.items()}
    if columns["name"] is None or columns["name_zh"] is None:
        raise InputError(
            f"{table.source}: a glossary needs the columns name and name_zh, and this has "
            f"{', '.join(table.frame.columns[:20]) or 'none'}; name them in its header"
        )
    blank = [""] * len(table)
    cells = [table.texts(column) if column else blank for column in columns.values()]
    for row, values in enumerate(zip(*cells, strict=True)):
        name, name_zh, scope, id_, category, country, bounds = map(str.strip, values)
        if not name_zh:
            continue
        where = table.where(row)
        if not name:
            raise InputError(f"{where}: {name_zh} has no English name; add it or drop the row")
        box = _bounds(bounds, where)
        kind = _scope(scope, bool(id_ or box), where)
        if kind is not Scope.FEATURE:
            id_, box = "", None
        yield GlossaryEntry(name, name_zh, kind, id_, category, country, box), where


def entries_table(entries: Sequence[GlossaryEntry]) -> Table:
    """The table that `entries_of` turns back into `entries`."""
    rows = [(*entry[:6], " ".join(map(str, entry.bounds or ()))) for entry in entries]
    return Table.from_columns(
        {column: [str(row[index]) for row in rows] for index, column in enumerate(_USUAL_NAMES)}
    )


def _scope(text: str, names_a_feature: bool, where: str) -> Scope:
    try:
        scope = Scope(text.lower())
    except ValueError:
        raise InputError(
            f"{where}: unknown scope {text!r}; use feature, name or word, or leave it empty"
        ) from None
    if scope is Scope.FEATURE and not names_a_feature:
        raise InputError(f"{where}: the scope is feature but the id is empty; fill it in")
    return Scope.FEATURE if scope is Scope.PLAIN and names_a_feature else scope


def _bounds(text: str, where: str) -> Bounds | None:
    if not text:
        return None
    try:
        west, south, east, north = map(float, text.split())
    except ValueError:
        raise InputError(
            f"{where}: cannot read the bounds {text!r}; give west, south, east and north "
            "in degrees with spaces between"
        ) from None
    return west, south, east, north
