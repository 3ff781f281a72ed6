"""Breaking an index's entries into lines, and dealing those into columns and pages.

Lengths are in points.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from yiming.errors import InputError
from yiming.maps.paper import PIXELS_PER_INCH, page_sizes

LEADING, INDENT, GUTTER = 9.6, 8, 14
ENTRY_GAP, LETTER_HEIGHT = 1.2, 24
MARGIN, HEAD = 40, 22
_BETWEEN_RUNS, _BETWEEN_WORDS, _LEAST_LEADER = 3.5, 1.7, 6
_NARROW_COLUMN, _WIDE_COLUMN = 160, 240
_LEAST_HEIGHT = 250
_OPENING, _CLOSING = "（(", "）)·、，/"
_WORDS = re.compile(r"[^ /]+/?|/")
_CHARACTERS = re.compile(f"[{_OPENING}]*.[{_CLOSING}]*")


class Typeface(NamedTuple):
    size: float
    bold: bool
    ink: str


class TextRun(NamedTuple):
    """A text in one face."""

    text: str
    face: Typeface


SetLine = list[tuple[float, TextRun]]
"""Runs, each with its distance from the column's left edge."""


class SetEntry(NamedTuple):
    """An entry as it is set, which is never split between columns."""

    lines: list[SetLine]
    leader: tuple[float, float] | None
    """Where the dots on its last line start and end."""
    headword: str
    letter: str
    """The letter that is set over it, if it is the first under that letter."""

    @property
    def height(self) -> float:
        return len(self.lines) * LEADING + ENTRY_GAP + LETTER_HEIGHT * bool(self.letter)


class PageFormat(NamedTuple):
    width: float
    height: float
    columns: int

    @property
    def column_width(self) -> float:
        return (self.width - 2 * MARGIN + GUTTER) / self.columns - GUTTER

    @property
    def column_height(self) -> float:
        return self.height - 2 * MARGIN - HEAD


def page_format(paper: str | None, *, has_coordinates: bool) -> PageFormat:
    """As many columns as the paper has room for. Entries with coordinates need wider ones."""
    width, height = (side * 72 / PIXELS_PER_INCH for side in page_sizes(paper or "A4")[0])
    if width - 2 * MARGIN < _NARROW_COLUMN or height - 2 * MARGIN < _LEAST_HEIGHT:
        raise InputError(f"a page of {paper} is too small for an index; give --paper A6 or larger")
    column = _WIDE_COLUMN if has_coordinates else _NARROW_COLUMN
    return PageFormat(width, height, max(1, int((width - 2 * MARGIN + GUTTER) / (column + GUTTER))))


def set_entry(
    runs: Sequence[TextRun],
    locator: TextRun | None,
    width: float,
    measure: Callable[[TextRun], float],
) -> tuple[list[SetLine], tuple[float, float] | None]:
    """Lines with a hanging indent and the locator at the right of the last; and its leader."""
    lines: list[SetLine] = [[]]
    x = 0.0
    for run in runs:
        # A run is kept whole if a line can hold it.
        for piece, space in _pieces(run, width - INDENT, measure):
            gap, length = space * bool(lines[-1]), measure(piece)
            if lines[-1] and x + gap + length > width:
                lines.append([])
                x, gap = INDENT, 0
            lines[-1].append((x + gap, piece))
            x += gap + length
    if locator is None:
        return lines, None
    start = width - measure(locator)
    if x + _LEAST_LEADER > start:
        # Rather than stand alone, the locator takes the last run down with it.
        last = lines[-1][-1][1]
        is_moved = len(lines[-1]) > 1 and INDENT + measure(last) + _LEAST_LEADER <= start
        lines.append([(INDENT, lines[-1].pop()[1])] if is_moved else [])
        x = INDENT + measure(last) * is_moved
    lines[-1].append((start, locator))
    return lines, (x + 2, start - 2)


def _pieces(
    run: TextRun, room: float, measure: Callable[[TextRun], float]
) -> Iterator[tuple[TextRun, float]]:
    """A run, or else its words, or else their characters; and the space before each."""
    if measure(run) <= room:
        yield run, _BETWEEN_RUNS
        return
    for word in _WORDS.finditer(run.text):
        space = _BETWEEN_WORDS * (run.text[word.start() - 1] == " ")
        space = space if word.start() else _BETWEEN_RUNS
        fits = measure(TextRun(word[0], run.face)) <= room
        for number, text in enumerate([word[0]] if fits else _CHARACTERS.findall(word[0])):
            yield TextRun(text, run.face), 0 if number else space


def deal_into_pages(
    blocks: Sequence[SetEntry], page: PageFormat, title_height: float
) -> Iterator[list[list[SetEntry]]]:
    """The columns of each page. The first has room for a title, and the last has even columns."""
    start, room = 0, page.column_height - title_height
    while True:
        columns = _filled(blocks, start, page.columns, room)
        end = start + sum(map(len, columns))
        if end == len(blocks):
            even = sum(block.height for block in blocks[start:]) / page.columns
            while even < room:
                if (
                    sum(map(len, trial := _filled(blocks, start, page.columns, even)))
                    == end - start
                ):
                    columns = trial
                    break
                even += LEADING / 2
            yield columns
            return
        yield columns
        start, room = end, page.column_height


def _filled(
    blocks: Sequence[SetEntry], start: int, count: int, room: float
) -> list[list[SetEntry]]:
    columns: list[list[SetEntry]] = []
    for _ in range(count):
        end, used = start, 0.0
        while end < len(blocks) and ((used := used + blocks[end].height) <= room or end == start):
            end += 1
        columns.append(list(blocks[start:end]))
        start = end
    return columns
