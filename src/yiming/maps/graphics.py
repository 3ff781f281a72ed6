"""What is on a printed page, in layers, whatever the file's format.

Lengths are in pixels of 1/96 inch from the page's top left corner.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from yiming.maps.page_layout import Box

HALO, HALO_WIDTH = "#fcfbf7", 2.4


class Paths(NamedTuple):
    """Lines with round ends, or with `closed`, rings that are filled as one shape."""

    parts: Sequence[ArrayLike]
    """Each part's points. A line from a point to itself is a dot."""
    stroke: str | None = None
    width: float = 1
    fill: str | None = None
    closed: bool = False
    dash: Sequence[float] | None = None
    opacity: float = 1

    def written(self, move: str, line: str, close: str) -> str:
        """The parts in a format's notation, given its patterns for one point."""
        flat = [np.ravel(part).tolist() for part in self.parts]
        ending = close if self.closed else ""
        return "".join((move + line * (len(each) // 2 - 1)) % tuple(each) + ending for each in flat)


class Lettering(NamedTuple):
    """One line of text, at a point of its baseline."""

    text: str
    x: float
    y: float
    size: float
    ink: str
    bold: bool = False
    align: float = 0
    """The share of the text that lies before the point: 0, 0.5 or 1."""
    angle: float = 0
    """Clockwise, in radians."""
    upright: bool = False
    """Whether each character is turned back a quarter, as in Chinese that reads downward."""


class PageLayer(NamedTuple):
    name: str
    marks: Sequence["Paths | Lettering | PageLayer"]
    clip: Box | None = None
    has_halo: bool = False
    """Whether its text is set off from what lies under it."""

    def texts(self) -> Iterator[Lettering]:
        for mark in self.marks:
            if isinstance(mark, PageLayer):
                yield from mark.texts()
            elif isinstance(mark, Lettering):
                yield mark


class Drawing(NamedTuple):
    title: str
    width: float
    height: float
    layers: list[PageLayer]

    def characters(self, bold: bool) -> set[str]:
        """Those that are set in one weight."""
        texts = PageLayer("", self.layers).texts()
        return {character for text in texts if text.bold == bold for character in text.text}


def rectangle(box: Box, fill: str | None, stroke: str | None = None, width: float = 0.6) -> Paths:
    corners = [box[:2], (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]
    return Paths([corners], stroke, width, fill, closed=True)
