"""Glossaries from files: tables of entries, and logs of decisions."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from yiming.decisions.log import DecisionLog, in_force, is_database
from yiming.errors import InputError
from yiming.formats import Table, read_table
from yiming.formats.files import AnyPath
from yiming.names.columns import (
    CATEGORY_COLUMNS,
    CHINESE_COLUMNS,
    COUNTRY_COLUMNS,
    ID_COLUMNS,
    NAME_COLUMNS,
)
from yiming.names.decisions import FIRST_DECISION, Decision, GlossaryEntry, Scope
from yiming.names.glossary import ContradictionError, Glossary
from yiming.names.records import Bounds, id_key
from yiming.names.words import name_key

_USUAL_NAMES = {
    "name": (*NAME_COLUMNS, "en", "term"),
    "name_zh": ("name_zh", *CHINESE_COLUMNS),
    "scope": ("scope",),
    "id": ID_COLUMNS,
    "category": CATEGORY_COLUMNS,
    "country": COUNTRY_COLUMNS,
    "bounds": ("bounds",),
}


Glossaries = AnyPath | Glossary | Iterable[AnyPath | Glossary] | None
"""Any number of glossaries, each a table, a log of decisions or an object."""


def load_glossary(glossaries: Glossaries, encoding: str | None = None) -> Glossary:
    """Read tables with `name` and `name_zh`, and logs that `yiming review` keeps, as one glossary.

    Where they disagree, an editor's latest decision wins, and then the table that comes last.

    >>> [entry.name for entry in load_glossary(["examples/glossary.csv"]).entries]
    ['Snow Hill', 'Talquin']
    """
    if isinstance(glossaries, str | os.PathLike | Glossary):
        glossaries = [glossaries]
    return combine([_loaded(each, encoding) for each in glossaries or ()])


def _loaded(source: AnyPath | Glossary, encoding: str | None) -> Glossary:
    if isinstance(source, Glossary):
        return source
    path = Path(source)
    if is_database(path) or (path.name.endswith(".decisions.sqlite") and path.is_file()):
        return read_log(path)
    glossary = glossary_of_table(read_glossary_table(path, encoding))
    glossary.files = [path]
    return glossary


def read_log(path: Path) -> Glossary:
    with DecisionLog(path) as log:
        return glossary_of_log(log.history(), path)


def glossary_of_log(records: Sequence[Decision], path: Path) -> Glossary:
    decisions = in_force(records)
    glossary = Glossary(
        (entry for decision in decisions for entry in decision.names),
        (link for decision in decisions for link in decision.links),
        (label for decision in decisions for label in decision.labels),
    )
    glossary.files, glossary.logs = [path], [records]
    return glossary


def combine(glossaries: Sequence[Glossary]) -> Glossary:
    """One glossary, in which each table's entries take precedence over the tables before it."""
    if len(glossaries) == 1:
        return glossaries[0]
    entries: list[GlossaryEntry] = []
    offset = 1
    for glossary in glossaries:
        places = [e.precedence for e in glossary.all_entries if 0 <= e.precedence < FIRST_DECISION]
        entries += (
            entry._replace(precedence=entry.precedence + offset)
            if 0 <= entry.precedence < FIRST_DECISION
            else entry
            for entry in glossary.all_entries
        )
        offset += max(places, default=0) + 1
    combined = Glossary(
        entries,
        (link for glossary in glossaries for link in glossary.link_decisions),
        (label for glossary in glossaries for label in glossary.label_decisions),
    )
    combined.files = [file for glossary in glossaries for file in glossary.files]
    combined.logs = [records for glossary in glossaries for records in glossary.logs]
    return combined


def glossary_of_table(table: Table) -> Glossary:
    """A table's entries. One that contradicts itself is refused with both lines."""
    glossary = Glossary()
    sources: dict[GlossaryEntry, str] = {}
    for entry, where in entries_of(table):
        sources.setdefault(entry, where)
        try:
            glossary.add(entry)
        except ContradictionError as error:
            raise InputError(f"{sources[error.earlier]} and {where}: {error}") from None
    return glossary


def read_glossary_table(path: AnyPath, encoding: str | None = None) -> Table:
    expect = [name for usual in _USUAL_NAMES.values() for name in usual]
    return read_table(path, encoding=encoding, expect=expect)


def entries_of(table: Table) -> list[tuple[GlossaryEntry, str]]:
    """Each entry with its file and line. A row with no Chinese yet is not an entry."""
    found = list(_entries(table))
    if table.matching(["scope"]) or not _may_be_numbered([e for e, _ in found], len(table)):
        return found
    return [(entry._replace(scope=Scope.PLAIN, numbered=True), where) for entry, where in found]


def _may_be_numbered(entries: Sequence[GlossaryEntry], rows: int) -> bool:
    """Whether the ids could be row numbers, of which some may have been deleted."""
    ids = [id_key(entry.id) for entry in entries]
    if not all(each.isdecimal() and len(each) < 9 and int(each) <= 3 * rows for each in ids):
        return False
    subjects = {(name_key(entry.name), entry.category, entry.country) for entry in entries}
    return len(set(ids)) == len(subjects) == len(ids) and not any(e.bounds for e in entries)


def _entries(table: Table) -> Iterator[tuple[GlossaryEntry, str]]:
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
    # A table cannot name a feature that has neither an id nor a position.
    entries = [
        e._replace(scope=Scope.NAME) if e.is_for_feature and not (e.id or e.bounds) else e
        for e in entries
    ]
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
