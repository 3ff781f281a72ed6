"""An index typeset as a PDF: columns, letter headings, running heads and bookmarks."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas

from yiming.geography.plain_words import category_words
from yiming.maps.fonts import Fonts
from yiming.maps.index.entries import FORMER, IndexEntry, NameIndex, english_order
from yiming.maps.index.typesetting import (
    ENTRY_GAP,
    GUTTER,
    HEAD,
    LEADING,
    LETTER_HEIGHT,
    MARGIN,
    PageFormat,
    SetEntry,
    TextRun,
    Typeface,
    deal_into_pages,
    page_format,
    set_entry,
)
from yiming.names.places import LONGEST_NAME
from yiming.progress import log

_INK, _QUIET, _ACCENT, _RULE = "#1c1a17", "#625d55", "#8a3a1c", "#b5afa4"
_HEADWORD, _NAME = Typeface(7.6, True, _INK), Typeface(7.6, False, _INK)
_DETAIL, _SQUARE = Typeface(6.4, False, _QUIET), Typeface(7.2, True, _ACCENT)
_TITLE, _PART, _LETTER = (
    Typeface(20, True, _INK),
    Typeface(11, False, _ACCENT),
    Typeface(12, True, _ACCENT),
)
_TITLE_HEIGHT = 62
_PART_TITLES = {
    "pinyin": "汉英地名索引 Chinese-English index",
    "english": "英汉地名索引 English-Chinese index",
}
_WRITTEN_OUT = {"st": "saint", "mt": "mount"}
_FORMER_KEY = "† 旧称或已停用 former name"
_SECONDS_BELOW_DEGREES = 2
"""An index of an area less than this across gives coordinates to the second."""

Placed = list[tuple[float, float, TextRun]]
"""Runs, each with the start of its baseline from the page's top left corner."""


def write_pdf(index: NameIndex, orders: Sequence[str], paper: str | None, file: Path) -> None:
    fonts = Fonts()
    latitudes = [entry.lat for entry in index.entries if entry.lat is not None]
    has_coordinates = bool(latitudes and not index.sheet)
    in_seconds = has_coordinates and max(latitudes) - min(latitudes) < _SECONDS_BELOW_DEGREES
    page = page_format(paper, has_coordinates=has_coordinates)

    @lru_cache(maxsize=65536)
    def measure(run: TextRun) -> float:
        return fonts.width(run.text, run.face.size, run.face.bold)

    parts = {
        order: list(_blocks(index, order, in_seconds, page.column_width, measure))
        for order in orders
    }
    printer = _Printer(index, page, fonts, [b for blocks in parts.values() for b in blocks], file)
    for order, blocks in parts.items():
        for number, columns in enumerate(deal_into_pages(blocks, page, _TITLE_HEIGHT)):
            printer.print_page(_PART_TITLES[order], columns, is_first=not number)
    printer.canvas.save()


def _blocks(
    index: NameIndex, order: str, in_seconds: bool, width: float, measure: Any
) -> Iterator[SetEntry]:
    letters: set[str] = set()
    by_pinyin = order == "pinyin"
    entries = index.entries
    for entry in entries if by_pinyin else sorted(entries, key=lambda each: _filed_as(each.name)):
        if by_pinyin and (not entry.name_zh or entry.name_zh == entry.see_zh):
            continue  # Only the English of this name differs from another entry's.
        if not by_pinyin and not entry.name:
            continue
        locator = None
        if index.sheet:
            locator = TextRun(entry.grid, _SQUARE)
        elif entry.lat is not None and entry.lon is not None and not entry.see:
            texts = _angle(entry.lat, "NS", in_seconds), _angle(entry.lon, "EW", in_seconds)
            locator = TextRun(" ".join(texts), _DETAIL)
        runs = [
            TextRun(text[:LONGEST_NAME].replace("’", "'"), face)
            for text, face in _texts(entry, by_pinyin, has_locality=not index.sheet)
            if text
        ]
        letter = (english_order(entry.pinyin) if by_pinyin else _filed_as(entry.name))[:1].upper()
        letter = letter if "A" <= letter <= "Z" else "0-9" if letter < "A" else "其他 Other"
        heading = "" if letter in letters else letter
        letters.add(letter)
        yield SetEntry(*set_entry(runs, locator, width, measure), runs[0].text, heading)


def _filed_as(name: str) -> str:
    """As in an atlas, a leading The does not count, and St and Mt are filed as if written out."""
    first, space, rest = english_order(name).removeprefix("the ").partition(" ")
    return _WRITTEN_OUT.get(first, first) + space + rest


def _texts(
    entry: IndexEntry, by_pinyin: bool, has_locality: bool
) -> Iterator[tuple[str, Typeface]]:
    headword, other = (entry.name_zh, entry.name) if by_pinyin else (entry.name, entry.name_zh)
    yield headword + "†" * (entry.note == FORMER), _NAME if entry.note else _HEADWORD
    if by_pinyin and has_locality and entry.pinyin != entry.name_zh:
        yield entry.pinyin, _DETAIL
    if other != headword and (by_pinyin or other != entry.see_zh):
        yield other, _NAME
    if entry.see:
        yield "见" if by_pinyin else "see", _DETAIL
        yield entry.see_zh if by_pinyin else entry.see, _HEADWORD
        return
    category, locality = (
        (entry.category_zh, entry.locality_zh) if by_pinyin else (entry.category, entry.locality)
    )
    # On a sheet, a street or a library that says what it is needs no more.
    is_plain = category.lower() in headword.lower() or entry.category in _roads()
    details = [category, locality] if has_locality else [category * (not is_plain)]
    yield ("，" if by_pinyin else ", ").join(filter(None, details)), _DETAIL


@cache
def _roads() -> set[str]:
    """The plain words for the categories of roads."""
    classes = ("primary", "secondary", "residential", "service", "pedestrian", "footway")
    return {category_words(f"highway={each}").en for each in classes}


def _angle(degrees: float, hemispheres: str, in_seconds: bool) -> str:
    if in_seconds:
        minutes, seconds = divmod(round(abs(degrees) * 3600), 60)
    else:
        minutes = round(abs(degrees) * 60)
    text = f"{minutes // 60}°{minutes % 60:02}'" + (f'{seconds:02}"' if in_seconds else "")
    return text + hemispheres[degrees < 0]


class _Printer:
    """Draws the pages of one document."""

    def __init__(
        self, index: NameIndex, page: PageFormat, fonts: Fonts, blocks: list[SetEntry], file: Path
    ) -> None:
        self._index, self._page, self._fonts = index, page, fonts
        self._key = "    ".join(_key(index))
        self._foot = "    ".join(filter(None, [index.credit, index.note]))
        furniture = [index.title, self._key, self._foot, *_PART_TITLES.values(), "0123456789—…"]
        characters = {bold: set("".join(furniture)) for bold in (False, True)}
        for block in blocks:
            characters[True].update(block.letter)
            characters[False].update(block.headword)
            for line in block.lines:
                for _, run in line:
                    characters[run.face.bold].update(run.text)
        if missing := sorted(c for c in set().union(*characters.values()) if not fonts.can_draw(c)):
            log.warning("No font has the letters %s, so they are blank.", " ".join(missing[:10]))
        self._font_names = {bold: fonts.register(own, bold) for bold, own in characters.items()}
        self.canvas = Canvas(
            str(file),
            page[:2],
            invariant=True,
            initialFontName=self._font_names[False],
            lang="zh-Hans",
        )
        self.canvas.setTitle(index.title)
        self.canvas.setCreator("Yiming")
        self.canvas.setAuthor("")
        self.canvas.setSubject("")

    def print_page(self, part: str, columns: list[list[SetEntry]], *, is_first: bool) -> None:
        page, canvas = self._page, self.canvas
        left, right, top = MARGIN, page.width - MARGIN, MARGIN + HEAD
        placed: Placed = []
        if is_first:
            self._bookmark(part, 0)
            placed += [
                self._line(self._index.title, _TITLE, left, MARGIN + 22, right - left),
                self._line(part, _PART, left, MARGIN + 44, right - left),
                self._line(self._key, _DETAIL, left, MARGIN + 64, right - left),
            ]
            top += _TITLE_HEIGHT
        else:
            blocks = [block for column in columns for block in column]
            third = (right - left) / 3
            guide_words = f"{blocks[0].headword} — {blocks[-1].headword}"
            placed += [
                self._line(guide_words, _NAME, left, MARGIN + 8, 2 * third - GUTTER),
                self._line(part, _DETAIL, right, MARGIN + 8, third, align=1),
            ]
        foot = page.height - MARGIN + 16
        placed += [
            self._line(self._foot, _DETAIL, left, foot, right - left - 30),
            self._line(str(canvas.getPageNumber()), _NAME, right, foot, 30, align=1),
        ]
        canvas.setStrokeColor(_RULE)
        canvas.setLineWidth(0.5)
        canvas.line(left, page.height - top + 8, right, page.height - top + 8)
        leaders = [
            leader
            for number, column in enumerate(columns)
            for leader in self._place(
                column, left + number * (page.column_width + GUTTER), top, placed
            )
        ]
        canvas.setStrokeColor(_QUIET)
        canvas.setLineCap(1)
        canvas.setDash([0, 2.2])
        canvas.setLineWidth(0.6)
        canvas.addLiteral("".join(leaders) + "S" * bool(leaders))
        self._draw(placed)
        canvas.showPage()

    def _place(
        self, column: list[SetEntry], left: float, y: float, placed: Placed
    ) -> Iterator[str]:
        """Add a column's runs to `placed`, and yield the path of each of its leaders."""
        for block in column:
            if block.letter:
                y += LETTER_HEIGHT
                placed.append((left, y - 4, TextRun(block.letter, _LETTER)))
                self._bookmark(block.letter, 1)
            for line in block.lines:
                y += LEADING
                placed += [(left + x, y - 2, run) for x, run in line]
            if block.leader:
                (start, end), level = block.leader, self._page.height - y + 2.3
                # Dots are counted from the right, so that those of all lines stand in columns.
                yield f"{left + end:.1f} {level:.1f} m {left + start:.1f} {level:.1f} l "
            y += ENTRY_GAP

    def _line(
        self, text: str, face: Typeface, x: float, y: float, room: float, align: float = 0
    ) -> tuple[float, float, TextRun]:
        """One line of the page's furniture, cut to the room that it has."""
        text = " ".join(text.splitlines())[: 2 * LONGEST_NAME]
        while (width := self._fonts.width(text, face.size, face.bold)) > room and len(text) > 1:
            text = text[:-2] + "…"
        return x - align * width, y, TextRun(text, face)

    def _draw(self, placed: Placed) -> None:
        pen, face = self.canvas.beginText(), None
        for x, y, run in placed:
            if run.face != face:
                if not face or run.face.ink != face.ink:
                    pen.setFillColor(_colour(run.face.ink))
                face = run.face
                pen.setFont(self._font_names[face.bold], face.size)
            pen.setTextOrigin(x, self._page.height - y)
            pen.textLine(run.text)
        self.canvas.drawText(pen)

    def _bookmark(self, title: str, level: int) -> None:
        key = f"{self.canvas.getPageNumber()} {title}"
        self.canvas.bookmarkPage(key)
        self.canvas.addOutlineEntry(title, key, level)


_colour = lru_cache(HexColor)


def _key(index: NameIndex) -> Iterator[str]:
    """What a reader needs to know of the entries."""
    yield f"{sum(not entry.see for entry in index.entries):,} 个地名 names"
    if index.sheet:
        yield f"图幅网格 grid squares of the sheet: {index.sheet}"
    if any(entry.note == FORMER for entry in index.entries):
        yield _FORMER_KEY
