"""Everything that was decided about a map, gathered from wherever an editor decided it.

An entry for one feature comes before one for a name, and that before one for a word. Among
entries of one kind the order is:

1. An editor's decisions, the latest first, whether they were made on the review page, imported
   from a sheet, typed into a translated file or carried by its marks.
2. Glossary tables, the last that was given first.
3. Entries of a glossary that is not given, which a translated file's marks carry.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from yiming.decisions.corrections import Cell
from yiming.decisions.glossary_files import combine, read_log
from yiming.decisions.log import decisions_beside
from yiming.formats import is_same_file
from yiming.formats.files import AnyPath, is_stream
from yiming.names.decisions import Decision, GlossaryEntry
from yiming.names.glossary import Glossary
from yiming.progress import log


def with_logs(glossary: Glossary, files: Iterable[AnyPath | None]) -> Glossary:
    """The glossary and the decisions that are kept beside each of these files."""
    glossaries, read = [glossary], list(glossary.files)
    for path in (decisions_beside(file) for file in files if file and not is_stream(file)):
        if _is_present(path) and not any(is_same_file(path, other) for other in read):
            log.info("Applying the decisions in %s.", path)
            glossaries.append(read_log(path))
            read.append(path)
    return combine(glossaries)


def with_cells(glossary: Glossary, cells: Iterable[Cell]) -> Glossary:
    """The glossary and what these cells of translated files hold, unless a log has undone it."""
    if not (cells := list(cells)):
        return glossary
    undone = {time for decision in withdrawn(glossary) for time in decision.precedences}
    entries = [
        entry
        for cell in cells
        for entry in cell.mark.names
        if not (cell.cleared and entry.is_for_feature)
    ]
    # Saving a file again must not make its corrections later than what has overridden them.
    dates = {entry.cell: entry.precedence for entry in entries}
    dates.update(seen for records in glossary.logs for each in records for seen in each.cells_seen)
    entries += (_dated(cell.typed, dates) for cell in cells if cell.typed)
    links = (link for cell in cells for link in cell.mark.links)
    labels = (label for cell in cells for label in cell.mark.labels)
    carried = Glossary(
        dict.fromkeys(entry for entry in entries if entry.precedence not in undone),
        (link for link in links if link.precedence not in undone),
        (label for label in labels if label.precedence not in undone),
    )
    return combine([glossary, carried])


def withdrawn(glossary: Glossary) -> Sequence[Decision]:
    """The decisions that the glossary's logs have undone."""
    return [records[r.undoes - 1] for records in glossary.logs for r in records if r.undoes]


def _dated(typed: GlossaryEntry, dates: dict[str, int]) -> GlossaryEntry:
    return typed._replace(precedence=dates.get(typed.cell, typed.precedence))


def _is_present(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # The name is too long for the file system.
        return False
