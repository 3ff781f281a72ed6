"""Labelled names: each cut into parts, with how each part is read and where it goes in Chinese.

The parts stand in English order, parted by `|`: `Royal=皇家|College=学院|of=|Music=音乐 > 1 4 2`.
`=` is by meaning, `~` by sound and `!` established; a part without a mark stays as it is, and
`+酒馆` is a generic that the name gains. The numbers after `>` give the Chinese order.
"""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from yiming.errors import InputError
from yiming.names.datafiles import read_rows
from yiming.names.tagger.written import WrittenName, written_name

_PART = re.compile(r"([^=~!]+)(?:([=~!])([^=~!]*))?")


class Reading(StrEnum):
    MEANING = "="
    SOUND = "~"
    ESTABLISHED = "!"
    LATIN = ""


class LabelledPart(NamedTuple):
    start: int
    end: int
    """The part's words are those from `start` up to `end`."""
    reading: Reading
    chinese: str
    place: int
    """Its position in Chinese order."""


class LabelledName(NamedTuple):
    name: WrittenName
    parts: tuple[LabelledPart, ...]
    gained: str = ""
    recorded: bool = False
    """Whether it is a recorded name that was aligned automatically."""

    @property
    def ordered(self) -> list[LabelledPart]:
        return sorted(self.parts, key=lambda part: part.place)

    @property
    def chinese(self) -> str:
        return "".join(part.chinese for part in self.ordered) + self.gained


def read_labels(path: Path) -> list[LabelledName]:
    """The names of a table with the columns country, category and parts."""
    names = []
    for country, category, parts in read_rows(path.name, path.parent):
        try:
            names.append(labelled_name(parts, category, country))
        except ValueError as error:
            raise InputError(f"{path}: {parts!r} {error}") from None
    return names


def labelled_name(line: str, category: str, country: str) -> LabelledName:
    body, _, numbers = line.partition(" > ")
    cells = [cell.strip() for cell in body.split("|")]
    gained = cells.pop()[1:] if cells[-1].startswith("+") else ""
    matches = [match for cell in cells if (match := _PART.fullmatch(cell)) and cell[0] != "+"]
    if not cells or len(matches) < len(cells):
        raise ValueError("has a part that is not English, a mark and Chinese")
    order = [int(number) - 1 for number in numbers.split()] or range(len(cells))
    name = written_name(" ".join(match[1] for match in matches), category, country)
    parts, offset = [], 0
    for index, (english, mark, chinese) in enumerate(match.groups() for match in matches):
        inside = [i for i, w in enumerate(name.words) if 0 <= w.start - offset < len(english)]
        offset += len(english) + 1
        chinese = chinese if mark else english
        if chinese and index not in order:
            raise ValueError("has an order that leaves out a part")
        if inside:
            place = order.index(index) if index in order else -1
            parts.append(
                LabelledPart(inside[0], inside[-1] + 1, Reading(mark or ""), chinese, place)
            )
    if not parts or sum(part.end - part.start for part in parts) != len(name.words):
        raise ValueError("has words that belong to no part")
    return LabelledName(name, tuple(parts), gained)
