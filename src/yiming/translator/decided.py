"""A map translated under everything that was decided about it.

`MapDecisions` is for translating it anew, and `open_drafts` for going on from its drafts.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from yiming.decisions.corrections import Cell, cells_of
from yiming.decisions.identity import NOT_FOUND
from yiming.decisions.marks import Mark
from yiming.decisions.matching import Matches, names_decided
from yiming.decisions.rows import MapRows
from yiming.decisions.store import with_cells, with_logs
from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.files import AnyPath
from yiming.formats.geometry import Positions
from yiming.names.decisions import LabelState
from yiming.names.glossary import Glossary
from yiming.names.records import Link, Place, Source, Translation
from yiming.names.tables import (
    USUAL_COLUMNS,
    Columns,
    answers_of,
    replacing,
    translations_in,
    translations_of,
    with_answers,
)
from yiming.names.words import name_key
from yiming.parallel import Job
from yiming.progress import log
from yiming.translator.api import Translator
from yiming.translator.batches import translate_in_batches
from yiming.translator.compose import with_alternatives
from yiming.translator.drafts import Drafts, with_overridden
from yiming.translator.flags import Flag

if TYPE_CHECKING:
    import polars as pl

_MOST_NAMES_LISTED = 5


class MapDecisions:
    """The decisions on one map: its translator's, its own cells' and those of an earlier output.

    A name of a file without marks may be a draft or a correction. It is kept unless a decision
    bears on it, or `redraft` is set.
    """

    def __init__(
        self,
        rows: MapRows,
        translator: Translator,
        cells: Mapping[int, Cell],
        earlier: Sequence[Cell] = (),
        *,
        redraft: bool = False,
    ) -> None:
        self._rows = rows
        self.glossary = with_cells(translator.glossary, [*cells.values(), *earlier])
        unsure = [cell for cell in earlier if cell.is_unsure and not redraft]
        keys = names_decided(self.glossary) | {name_key(cell.feature.name) for cell in unsure}
        index, numbers = rows.index(keys)
        self.matches = Matches(self.glossary, index, numbers)
        self.translator = translator.with_glossary(self.matches.general)
        self._unsure = {row: cell for row, cell in cells.items() if cell.is_unsure and not redraft}
        for cell, own in zip(unsure, index.find([cell.feature for cell in unsure]), strict=True):
            if own != NOT_FOUND:
                self._unsure[numbers[own]] = cell
        self._kept: dict[int, Translation] = {}

    def translate(
        self, job: Job, links: Sequence[Link] | None = None
    ) -> Iterator[tuple[Table, pl.DataFrame]]:
        """Each part of the map with the output columns, and the `answers_of` its rows."""
        answers = translate_in_batches(self._parts(), self.translator, job, links)
        return self._finished(answers)

    def _parts(self) -> Iterator[tuple[list[Place], Positions | None]]:
        first_row = 0
        for places, positions in zip(self._rows.places(), self._rows.positions(), strict=True):
            kept = self._names_to_keep(places, positions, first_row)
            places = list(self.matches.with_decided(places, first_row))
            for row, translation in kept.items():
                places[row] = places[row]._replace(decided=translation.name_zh)
                self._kept[first_row + row] = translation
            yield places, positions
            first_row += len(places)

    def _names_to_keep(
        self, places: list[Place], positions: Positions | None, first_row: int
    ) -> dict[int, Translation]:
        """The unsure names of one part that no decision replaces and that are not today's draft."""
        rows = range(len(places)) if self._unsure else ()
        cells = {row: cell for row in rows if (cell := self._unsure.get(first_row + row))}
        if not cells:
            return {}
        drafts = self.translator.with_glossary(Glossary()).translate_places(places, positions)
        cells = {r: cell for r, cell in cells.items() if not _is_same(cell.translation, drafts[r])}
        first = [cells[row].translation if row in cells else old for row, old in enumerate(drafts)]
        decided = Drafts(places, positions, self.translator, self.glossary, first, cells)
        return {
            row: _flagged(decided.current[row], drafts[row])
            for row in cells
            if decided.is_unsure(row)
        }

    def _finished(self, parts: Iterable[pl.DataFrame]) -> Iterator[tuple[Table, pl.DataFrame]]:
        first_row, places = 0, self._rows.places()
        for table, answers in zip(self._rows.tables, parts, strict=True):
            marks = self.matches.marks(next(places), first_row) if self.glossary else {}
            if marks or self._unsure:
                translations = translations_in(answers)
                self._explain(translations, marks, first_row)
                answers = answers_of(translations)
            texts = {row: mark.text(answers["name_zh"][row]) for row, mark in marks.items()}
            yield with_answers(table, answers, texts), answers
            first_row += len(table)

    def _explain(self, results: list[Translation], marks: dict[int, Mark], first_row: int) -> None:
        """Show on each row what it kept or replaced of an editor's work."""
        for row, mark in marks.items():
            results[row] = with_overridden(results[row], mark)
        for row, result in enumerate(results) if self._unsure else ():
            if kept := self._kept.get(first_row + row):
                # The translator took the kept name for a decision, and has seen the whole map.
                flags = tuple(dict.fromkeys([*result.flags, Flag.MAYBE_CORRECTED]))
                link = result.link if result.origin == kept.origin else kept.link
                results[row] = kept._replace(link=link, flags=flags)
                marks[row] = marks.get(row, Mark())._replace(unsure=True)
            elif cell := self._unsure.get(first_row + row):
                results[row] = replacing(result, [cell.translation.name_zh])


def _is_same(old: Translation, draft: Translation) -> bool:
    """Whether an unmarked name is just today's draft.

    The origins must agree too, because an old name that lacks today's origin may be the result of
    an editor's rejecting that link.
    """
    return old.name_zh == draft.name_zh and draft.origin in ("", old.origin)


def _flagged(kept: Translation, draft: Translation) -> Translation:
    """A name that may be a correction, with today's draft as its first alternative."""
    if kept.source is Source.NONE:
        kept = kept._replace(source=Source.EXISTING)
    return with_alternatives(kept._replace(alternatives=()), draft.name_zh, *kept.alternatives)


def open_drafts(
    rows: MapRows, translator: Translator, path: AnyPath, earlier: Sequence[Cell] = ()
) -> Drafts:
    """The drafts of a table in one piece, under the translator's decisions and its own.

    `path` is the file that it was read from, whose time dates the corrections typed into it.
    `earlier` is the cells of an output that will be replaced.
    """
    (table,), (places,), (positions,) = rows.tables, rows.places(), rows.positions()
    cells = cells_of(rows, path)
    glossary = with_cells(translator.glossary, [*cells.values(), *earlier])
    return Drafts(places, positions, translator, glossary, translations_of(table), cells)


class DecidedTable(NamedTuple):
    table: Table
    labels: dict[int, LabelState]
    """The rows whose label an editor pinned or hid."""


def decided_table(
    table: Table,
    files: Sequence[AnyPath | None] = (),
    translator: Translator | None = None,
    columns: Columns = USUAL_COLUMNS,
    *,
    category: str = "",
    country: str = "",
    redraft: bool = False,
) -> DecidedTable:
    """The table translated under every decision, those kept beside `files` among them.

    The first of `files` is the one that the table was read from. A translated table keeps its
    drafts, unless `redraft` is set.
    """
    translator = translator or Translator()
    translator = translator.with_glossary(with_logs(translator.glossary, files))
    rows, path = MapRows(table, columns, category, country), files[0] if files else None
    cells = cells_of(rows, path)
    first = None if redraft else translations_of(table)
    if first is None:
        decisions = MapDecisions(rows, translator, cells)
        with Job("-") as job:
            ((table, _),) = decisions.translate(job)
        report_unmatched(decisions.matches.unmatched())
        return DecidedTable(table, decisions.matches.label_states())
    glossary = with_cells(translator.glossary, cells.values())
    if not (glossary or translator.style or any(cell.is_changed for cell in cells.values())):
        return DecidedTable(table, {})
    (places,), (positions,) = rows.places(), rows.positions()
    drafts = Drafts(places, positions, translator, glossary, first, cells)
    report_unmatched(drafts.matches.unmatched())
    return DecidedTable(drafts.table(table), drafts.matches.label_states())


def published_table(
    table: Table,
    translator: Translator | None,
    columns: Columns,
    *,
    category: str,
    country: str,
    redraft: bool | None,
) -> DecidedTable:
    """The rows of a map or an index: all but those that the house style omits, as decided.

    By default a table is drafted anew if a translator is given.
    """
    decided = decided_table(
        table,
        [table.source] if Path(table.source).is_file() else [],
        translator,
        columns,
        category=category,
        country=country,
        redraft=translator is not None if redraft is None else redraft,
    )
    if not (translator and (omitted := translator.style.omitted_rows(table))):
        return decided
    if len(omitted) == len(table):
        raise InputError(f"the house style omits every row of {table.source}; list fewer statuses")
    kept = [row for row in range(len(table)) if row not in omitted]
    labels = {new: decided.labels[old] for new, old in enumerate(kept) if old in decided.labels}
    return DecidedTable(decided.table.take(kept), labels)


def report_unmatched(names: Sequence[str]) -> None:
    if names:
        log.info("%s", unmatched_sentence(names))


def unmatched_sentence(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMES_LISTED]) + ", …" * (len(names) > _MOST_NAMES_LISTED)
    return f"Decisions and glossary entries that matched no row: {len(names):,} ({listed})."
