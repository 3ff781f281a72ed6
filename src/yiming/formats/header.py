"""Finding the header in a sheet of cells that may start with title rows."""

import re
from collections.abc import Sequence

from yiming.formats.table import Headings
from yiming.formats.values import column_key, unused_name
from yiming.progress import log

SEARCHED_ROWS = 50
_QUOTED_CHARACTERS = 40
_PROSE = re.compile(r"[:：]|\d{4}|[\u4e00-\u9fff]|\S+ +[a-z]")
"""What a title has and a name seldom does: a colon, a year, Chinese or a word in lower case."""

_Cells = Sequence[str]


def _filled(row: _Cells) -> int:
    return sum(1 for cell in row if cell.strip())


def heading_score(row: _Cells, expect: Headings) -> int:
    """How much a row looks like the header.

    A heading that the user gave counts 3, a certain one 2 and a possible one 1.
    """
    return sum(
        3 if key in expect.given else 2 if key in expect.certain else key in expect.possible
        for key in set(map(column_key, row))
    )


def is_surely_header(row: _Cells, expect: Headings) -> bool:
    return heading_score(row, expect) >= 2


def find_header(rows: Sequence[_Cells], expect: Headings) -> int:
    """The index of the first row that is not a title.

    A title is much narrower than the rows under it, or lies above a row that is surely the header.
    One word alone, such as the town of English, makes no titles of rows that look like data.
    """
    widths = [_filled(row) for row in rows]
    filled = sorted(filter(None, widths))
    usual = filled[len(filled) // 2] if filled else 0
    first_wide = next((index for index, width in enumerate(widths) if 2 * width > usual), 0)
    scores = [heading_score(row, expect) for row in rows]

    def may_be_header(index: int) -> bool:
        width = min(widths[index], usual)
        full = [row for row, own in zip(rows[:index], widths, strict=False) if own >= width]
        if scores[index] == 2 and full:
            return not widths[index - 1] or all(_PROSE.search(" ".join(row)) for row in full)
        return scores[index] > 2 or not full

    candidates = [index for index, score in enumerate(scores) if score and may_be_header(index)]
    if not candidates:
        return first_wide
    # "Name: Fiordland survey" above the table is a title, though it holds an expected word.
    first, best = candidates[0], max(candidates, key=scores.__getitem__)
    return best if widths[best] > widths[first] else first


def report_titles(source: str, titles: Sequence[_Cells]) -> None:
    """Say which rows above the header are not read as part of the table."""
    texts = [text for row in titles if (text := " ".join(" ".join(row).split()))]
    if texts:
        quoted = ", ".join(repr(text[:_QUOTED_CHARACTERS]) for text in texts[:3])
        count = "1 title row" if len(texts) == 1 else f"{len(texts)} title rows"
        log.warning("%s: skipped %s above the header: %s", source, count, quoted)


def column_names(header: _Cells, numbers: Sequence[int] | None = None) -> list[str]:
    """The header's cells, with a name of its own for each that is empty or repeated.

    An empty one is named for its place among `numbers`, which count from 1 unless they are given.
    """
    names: dict[str, None] = {}
    taken = {cell.casefold() for cell in header}
    for number, cell in zip(numbers or range(1, len(header) + 1), header, strict=True):
        if cell in names or not cell.strip():
            cell = cell.strip() or f"column_{number}"
            if cell.casefold() in taken:
                cell = unused_name(cell, taken)
            taken.add(cell.casefold())
        names[cell] = None
    return list(names)
