"""Finding the header in a sheet of cells that may start with title rows."""

from collections.abc import Sequence

from yiming.formats.cells import unused_name
from yiming.formats.values import column_key

SEARCHED_ROWS = 50


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def expected_cells(row: Sequence[str], expect: frozenset[str]) -> int:
    return len(expect.intersection(map(column_key, row)))


def find_header(rows: Sequence[Sequence[str]], expect: frozenset[str]) -> int:
    """The index of the first row that is not a title.

    A title is much narrower than the rows under it, or lies above a row of expected names.
    """
    widths = [_filled(row) for row in rows]
    filled = sorted(filter(None, widths))
    usual = filled[len(filled) // 2] if filled else 0
    wide = [index for index, width in enumerate(widths) if 2 * width > usual]
    named = [index for index, row in enumerate(rows) if expected_cells(row, expect)]
    if not named:
        return wide[0] if wide else 0
    # "Name: Fiordland survey" above the table is a title, though it holds an expected word.
    best = max(named, key=lambda index: expected_cells(rows[index], expect))
    return best if widths[best] > widths[named[0]] else named[0]


def column_names(header: Sequence[str]) -> list[str]:
    """The header's cells, with a name of its own for each that is empty or repeated."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        if cell in names or not cell.strip():
            cell = unused_name(cell.strip() or f"column_{number}", [*header, *names])
        names.append(cell)
    return names
