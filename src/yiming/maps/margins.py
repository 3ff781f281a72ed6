"""What a sheet has besides its map: title, grid, legend, principal places, scale and credit."""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from yiming.geography.kinds import KINDS
from yiming.maps.fonts import Fonts
from yiming.maps.graphics import Lettering, Paths, rectangle
from yiming.maps.legend import Symbol
from yiming.maps.page_layout import LEGEND_COLUMN, LEGEND_HEADING, LEGEND_ROW, Box
from yiming.maps.placement import SHIELD_TEXT
from yiming.maps.projection import stretch_at
from yiming.maps.sheet import Sheet, column_name
from yiming.maps.space import Spot
from yiming.maps.symbols import area_symbol, line_symbols, point_symbols, shield_symbols
from yiming.names.pinyin import pinyin_order

Marks = list[Paths | Lettering]

_INK, _QUIET, _RULE, _GRID = "#33302c", "#6b655c", "#8d867b", "#4f7fa8"
_LONGEST_BAR = 220
_PLACE_COLUMN, _PLACE_ROW = 200, 29
_FEWEST_PLACES = 12
_LEAST_SHRINK = 0.85
"""A line of a list that would have to be set smaller than this is cut short."""
_SCALE_VARIES = 1.1
"""If the scale at the map's edge differs by this factor, the sheet says where it holds."""


def grid(sheet: Sheet) -> Marks:
    """The grid's lines, with letters across and numbers down on all four sides."""
    box, (columns, rows) = sheet.page.map, sheet.grid
    xs = np.linspace(box.left, box.right, columns + 1).tolist()
    ys = np.linspace(box.top, box.bottom, rows + 1).tolist()
    lines = [[x, box.top - 8, x, box.bottom + 8] for x in xs[1:-1]]
    lines += [[box.left - 8, y, box.right + 8, y] for y in ys[1:-1]]
    marks: Marks = [Paths(lines, _GRID, 0.6, opacity=0.6)] if lines else []
    for number in range(columns):
        x, letter = (xs[number] + xs[number + 1]) / 2, column_name(number)
        marks += [
            Lettering(letter, x, y, 12, _GRID, True, 0.5) for y in (box.top - 5, box.bottom + 14)
        ]
    for number in range(rows):
        y, digits = (ys[number] + ys[number + 1]) / 2 + 4, str(number + 1)
        marks += [
            Lettering(digits, x, y, 12, _GRID, True, 0.5) for x in (box.left - 10, box.right + 10)
        ]
    return marks


def frame_and_notes(sheet: Sheet, fonts: Fonts) -> Marks:
    scene, page, box = sheet.scene, sheet.page, sheet.page.map
    boxes = [box, page.panel] if page.panel else [box]
    left, right = min(each.left for each in boxes), max(each.right for each in boxes)
    if right - left < 0.5 * page.width:  # Beside a narrow map, the notes take the page's width.
        left, right = min(left, 44), max(right, page.width - 44)
    foot = max(each.bottom for each in boxes) + 30
    size = min(38, max(24, page.width / 50))
    title = _fitted(
        Lettering(scene.title, left, box.top - 27, size, _INK, True), right - left, fonts
    )
    bar_length = min(_LONGEST_BAR, (right - left) / 4)
    notes = [
        _fitted(
            Lettering(note, right, foot + 6 + 15 * number, 10.5, _QUIET, align=1),
            (right - left) * 0.55,
            fonts,
        )
        for number, note in enumerate(scene.notes)
    ]
    marks = [
        rectangle(box, None, _RULE, 0.9),
        title,
        *_scale(sheet, left, foot, bar_length),
        *notes,
    ]
    return [mark for mark in marks if not isinstance(mark, Lettering) or mark.text]


def _scale(sheet: Sheet, left: float, top: float, longest: float) -> Iterator[Paths | Lettering]:
    """A scale bar, and the scale as a ratio."""
    page = sheet.page
    stretches = [stretch_at(y) for y in (page.bounds[1], page.centre[1], page.bounds[3])]
    pixels_per_metre = page.pixels_per_metre * stretches[1]
    decade = 10 ** math.floor(math.log10(longest / pixels_per_metre))
    metres = max(step * decade for step in (1, 2, 5) if step * decade * pixels_per_metre <= longest)
    length = metres * pixels_per_metre
    pieces = 5 if metres == 5 * decade else 4
    for number in range(pieces):
        piece = Box(left + number * length / pieces, top, length / pieces, 5)
        yield rectangle(piece, "#ffffff" if number % 2 else _INK, _INK)
    words = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    yield Lettering("0", left, top + 19, 10.5, _INK, align=0.5)
    yield Lettering(words, left + length, top + 19, 10.5, _INK, align=0.5)
    yield Lettering(f"1:{page.scale:,}", left + length + 38, top + 7, 12, _INK)
    if max(stretches) > _SCALE_VARIES * min(stretches):
        yield Lettering("图幅中央 at the centre", left + length + 38, top + 20, 9, _QUIET)


def panel(sheet: Sheet, fonts: Fonts) -> Marks:
    """The legend and, on a sheet with a grid and room to spare, its principal places."""
    box = sheet.page.panel
    if box is None or not sheet.legend:
        return []
    columns = max(1, int(box.width // LEGEND_COLUMN))
    rows = math.ceil((len(sheet.legend) + bool(sheet.shields)) / columns)
    marks = _heading("图例 Legend", box)

    def corner(number: int) -> tuple[float, float]:
        column, row = divmod(number, rows)
        return box.left + column * box.width / columns, box.top + LEGEND_HEADING + row * LEGEND_ROW

    for number, entry in enumerate(sheet.legend):
        x, y = corner(number)
        marks += _symbol(entry.symbol, x, y + 13, sheet.page.zoom)
        marks += _two_lines(entry.chinese, entry.english, x + 40, y, LEGEND_COLUMN - 44, fonts)
    if sheet.shields:
        x, y = corner(len(sheet.legend))
        shield = min(sheet.shields, key=lambda placed: placed.width).shield
        width = fonts.width(shield.number, SHIELD_TEXT, True) + 7
        marks += shield_symbols(shield, Spot(x + 16, y + 13), width)
        marks += _two_lines("道路编号", "Route number", x + 40, y, LEGEND_COLUMN - 44, fonts)
    used = LEGEND_HEADING + rows * LEGEND_ROW + 22
    rest = Box(box.left, box.top + used, box.width, box.height - used)
    return marks + (_principal_places(sheet, rest, fonts) if sheet.options.grid else [])


def _symbol(symbol: Symbol, x: float, y: float, zoom: float) -> list[Paths]:
    kind = KINDS[symbol.kind]
    if symbol.dimension == 0:
        return point_symbols(kind, np.array([[x + 16, y]]))
    if symbol.dimension == 1:
        return line_symbols(kind, [[x + 4, y, x + 28, y]], min(15, max(14, zoom)))
    swatch = area_symbol(kind, rectangle(Box(x + 2, y - 8, 28, 16), None).parts)
    return [swatch._replace(stroke=kind.stroke or "#c9c3b8")]


def _principal_places(sheet: Sheet, box: Box, fonts: Fonts) -> Marks:
    """The most prominent places that are no lines, in pinyin order, with their squares."""
    scene = sheet.scene
    columns = int(box.width // _PLACE_COLUMN)
    room = columns * int((box.height - LEGEND_HEADING) // _PLACE_ROW)
    labels = {
        tuple(lines): label
        for label in reversed(sheet.labels)
        if not label.spot.angle and len(lines := scene.lines_of(label.row)) == 2
        if not KINDS[scene.kinds[label.row]].casing and fonts.can_draw("".join(lines))
    }
    prominence = {names: scene.ranking.prominence[label.row] for names, label in labels.items()}
    # The lesser half of a sheet's names are no principal places, whatever room there is.
    listed = sorted(labels, key=prominence.__getitem__, reverse=True)[: (len(labels) + 1) // 2]
    if min(room, len(listed)) < _FEWEST_PLACES:
        return []
    listed = sorted(listed[:room], key=lambda names: pinyin_order(names[0]))
    rows, width = math.ceil(len(listed) / columns), (box.width + 18) / columns
    marks = _heading("主要地名 Principal places", box)
    for number, names in enumerate(listed):
        column, row = divmod(number, rows)
        x, y = box.left + column * width, box.top + LEGEND_HEADING + row * _PLACE_ROW
        marks.append(Lettering(labels[names].square, x, y + 11, 10.5, _GRID, True))
        marks += _two_lines(names[0], names[1], x + 27, y, width - 45, fonts)
    return marks


def _heading(text: str, box: Box) -> Marks:
    rule = [box.left, box.top + 22, box.right, box.top + 22]
    return [Lettering(text, box.left, box.top + 14, 15, _INK, True), Paths([rule], _RULE, 0.6)]


def _two_lines(chinese: str, english: str, x: float, y: float, room: float, fonts: Fonts) -> Marks:
    lines = Lettering(chinese, x, y + 11, 11, _INK), Lettering(english, x, y + 22.5, 9, _QUIET)
    return [_fitted(_shortened(line, room / _LEAST_SHRINK, fonts), room, fonts) for line in lines]


def _shortened(text: Lettering, room: float, fonts: Fonts) -> Lettering:
    if fonts.width(text.text, text.size) <= room:
        return text
    widths = accumulate(fonts.width(character, text.size) for character in text.text)
    kept = sum(width <= room - text.size for width in widths)
    return text._replace(text=text.text[:kept].rstrip() + "…")


def _fitted(text: Lettering, room: float, fonts: Fonts) -> Lettering:
    """A text without the letters that no font has, set smaller if it would not fit."""
    legible = "".join(filter(fonts.can_draw, " ".join(text.text.split())))
    width = fonts.width(legible, text.size, text.bold)
    return text._replace(text=legible, size=text.size * min(1, room / (width or 1)))
