"""An editor's work in a translated file: typed corrections, and the decisions in its marks."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from yiming.decisions.marks import Mark, fits, read_mark
from yiming.decisions.rows import MapRows
from yiming.formats import Table
from yiming.formats.files import AnyPath, is_stream
from yiming.names.chinese import is_chinese
from yiming.names.columns import first_filled
from yiming.names.decisions import FIRST_DECISION, GlossaryEntry
from yiming.names.records import FeatureRef, Source, Translation
from yiming.names.tables import draft_mark, marks_in, name_zh_column, translations_of
from yiming.names.words import name_key

_TIMESTAMP_LAG = 10_000
"""How many microseconds a file's time may be behind the clock."""
_SOURCES = frozenset(Source)


class Cell(NamedTuple):
    """A `name_zh` of a translated file that was typed, emptied or decided, or that has no mark."""

    feature: FeatureRef
    translation: Translation
    mark: Mark
    """The decisions that it was written under."""
    typed: GlossaryEntry | None = None
    """The correction that an editor typed over it."""
    cleared: bool = False
    """Whether an editor emptied it, which asks for a new draft."""

    @property
    def is_changed(self) -> bool:
        return bool(self.typed or self.cleared)

    @property
    def is_unsure(self) -> bool:
        return self.mark.unsure and not self.is_changed


def cells_of(rows: MapRows, path: AnyPath | None = None) -> dict[int, Cell]:
    """By row, the cells that were typed, decided, emptied or left without a mark.

    A typed correction is dated by when the file at `path` was last saved.
    """
    noted: dict[int, tuple[Translation, str, bool]] = {}
    keys: set[str] = set()
    first_row = 0
    for table in rows.tables:
        if found := list(_noted_rows(table)):
            translations, places = translations_of(table) or [], rows.places_in(table)
            for row, mark, was_edited in found:
                noted[first_row + row] = translations[row], mark, was_edited
                keys.add(name_key(places[row].name))
        first_row += len(table)
    if not noted:
        return {}
    index, numbers = rows.index(keys)
    saved = _saved_at(path)
    return {
        row: _cell(index.exact_ref(own), *noted[row], saved)
        for own, row in enumerate(numbers)
        if row in noted
    }


def _noted_rows(table: Table) -> Iterator[tuple[int, str, bool]]:
    """Each row that is not a plain draft, with its mark and whether it was edited since."""
    column = name_zh_column(table)
    if column not in table.columns or not table.matching(["zh_source", "zh_mark"]):
        return
    sources = first_filled(table, table.matching(["zh_source"]))
    cells = zip(first_filled(table, [column]), marks_in(table), sources, strict=True)
    for row, (name_zh, mark, source) in enumerate(cells):
        if not mark:
            if name_zh:
                yield row, "", False
        # Clearing `zh_source` is how an editor accepts a name as it stands.
        elif mark != draft_mark(name_zh) or (name_zh and source.lower() not in _SOURCES):
            yield row, mark, not fits(mark, name_zh) or source.lower() not in _SOURCES


def _cell(
    feature: FeatureRef, translation: Translation, text: str, was_edited: bool, saved: int
) -> Cell:
    cell, name_zh = Cell(feature, translation, read_mark(text, feature)), translation.name_zh
    if _is_garbled(name_zh) and (was_edited or not text):
        return cell._replace(mark=Mark(), cleared=True)
    if not was_edited:
        return cell
    if not name_zh:
        return cell._replace(cleared=True)
    import hashlib

    where = feature.bounds or feature.id or feature.ordinal
    digest = hashlib.blake2b(repr((feature.name, where, name_zh, text)).encode(), digest_size=5)
    precedence = max([saved, *(entry.precedence + 1 for entry in cell.mark.names)])
    typed = GlossaryEntry.for_feature(feature, name_zh, precedence, digest.hexdigest())
    return cell._replace(typed=typed)


def _is_garbled(name_zh: str) -> bool:
    """Whether a program saved the file in an encoding that has no Chinese characters."""
    return "\ufffd" in name_zh or ("??" in name_zh and not is_chinese(name_zh))


def _saved_at(path: AnyPath | None) -> int:
    now = time.time_ns() // 1000
    if path is None or is_stream(path) or not Path(path).exists():
        return now
    # A shapefile's names are in another of its files.
    files = [Path(path), *([Path(path).with_suffix(".dbf")] * str(path).endswith(".shp"))]
    saved = max(file.stat().st_mtime_ns for file in files if file.exists()) // 1000
    return max(FIRST_DECISION, min(now, saved + _TIMESTAMP_LAG))
