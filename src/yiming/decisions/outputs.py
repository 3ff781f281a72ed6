"""An editor's work in an output file that is about to be written over."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from yiming.decisions.corrections import Cell, cells_of
from yiming.decisions.log import DecisionLog, decisions_beside
from yiming.decisions.rows import MapRows
from yiming.errors import InputError
from yiming.formats import is_same_file
from yiming.formats.files import AnyPath, is_stream
from yiming.names.decisions import FIRST_DECISION
from yiming.names.glossary import Glossary
from yiming.names.tables import read_place_parts
from yiming.progress import log

if TYPE_CHECKING:
    from yiming.decisions.matching import Matches

_HEADER_BYTES = 1 << 16


def cells_of_output(target: AnyPath, source: AnyPath, rows: MapRows) -> list[Cell]:
    """The cells of an earlier `target`, which has the columns of the `rows` of `source`.

    A glossary table's entries are left out, because they are not lost with the file.
    """
    if is_stream(target) or not Path(target).is_file() or is_same_file(source, target):
        return []
    try:
        tables = read_place_parts(target, columns=rows.columns)
        cells = cells_of(MapRows(tables, rows.columns, rows.category, rows.country), target)
    except InputError as error:
        if not _looks_translated(Path(target)):
            return []
        raise InputError(
            f"{target} may hold corrections, but cannot be read ({error}); translate that file "
            "itself with -i, or delete it, or name another output"
        ) from None
    return list(map(_decisions_only, cells.values()))


def save_unmatched(matches: Matches, glossary: Glossary, target: AnyPath) -> None:
    """Save in the output's log the decisions that would be lost with the old output.

    Those are the ones that no log has, on features that the new input lacks.
    """
    logged = {time for records in glossary.logs for each in records for time in each.precedences}

    def is_at_risk(precedence: int) -> bool:
        return precedence >= FIRST_DECISION and precedence not in logged

    names = [entry for entry in matches.lost_entries if is_at_risk(entry.precedence)]
    links = [link for link in matches.lost_links if is_at_risk(link.precedence)]
    labels = [label for label in matches.lost_labels if is_at_risk(label.precedence)]
    if names or links or labels:
        with DecisionLog(decisions_beside(target)) as store:
            store.decide(names, links, labels)
        log.info("Decisions on features that the input lacks are now kept in %s.", store.path)


def _decisions_only(cell: Cell) -> Cell:
    names = tuple(entry for entry in cell.mark.names if entry.is_decision)
    links = tuple(link for link in cell.mark.links if link.precedence >= FIRST_DECISION)
    return cell._replace(mark=cell.mark._replace(names=names, links=links))


def _looks_translated(path: Path) -> bool:
    with path.open("rb") as file:
        # Zeros are dropped so that a header in UTF-16 is seen too.
        return b"zh_source" in file.read(_HEADER_BYTES).replace(b"\0", b"")
