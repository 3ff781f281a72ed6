"""A sheet's map as layers of marks: areas, lines, points, shields and names."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.geography.kinds import BEYOND, KIND_NUMBERS, KINDS, LAND
from yiming.maps import margins
from yiming.maps.fonts import ASCENT, Fonts
from yiming.maps.graphics import Drawing, Lettering, PageLayer, Paths, rectangle
from yiming.maps.page_layout import Box
from yiming.maps.placement import LEADING, PlacedLabel
from yiming.maps.projection import clipped, single_parts
from yiming.maps.sheet import Sheet
from yiming.maps.space import STEEP
from yiming.maps.symbols import area_symbol, line_symbols, point_symbols, shield_symbols
from yiming.names.chinese import ALL_HAN

_BLEED = 30
"""Pixels of the shapes that are kept beyond the map's edge, so that no cut end shows."""
_TOLERANCE = 0.1

_PathsByKind = dict[int, list[NDArray[np.float64]]]


def drawing_of(sheet: Sheet, fonts: Fonts) -> Drawing:
    """Everything on the page, from the bottom up."""
    page = sheet.page
    rings, lines = _shapes(sheet)
    names = [(line, text) for label in sheet.labels for line, text in _names(label, sheet, fonts)]
    shields = [mark for placed in sheet.shields for mark in shield_symbols(*placed)]
    areas = [PageLayer(KINDS[k].name, [area_symbol(KINDS[k], rings[k])]) for k in sorted(rings)]
    layers = [
        PageLayer("Paper", [rectangle(Box(0, 0, page.width, page.height), "#ffffff")]),
        PageLayer("Land", _land(sheet), page.map),
        PageLayer("Areas", areas, page.map),
        PageLayer("Lines", _lines(lines, page.zoom), page.map),
        PageLayer("Grid", margins.grid(sheet) if sheet.options.grid else []),
        PageLayer("Points", list(_points(sheet)), page.map),
        PageLayer("Route shields", shields),
        PageLayer("English names", [text for chinese, text in names if not chinese], has_halo=True),
        PageLayer("Chinese names", [text for chinese, text in names if chinese], has_halo=True),
        PageLayer("Legend", margins.panel(sheet, fonts)),
        PageLayer("Margins", margins.frame_and_notes(sheet, fonts)),
    ]
    return Drawing(sheet.scene.title, page.width, page.height, [x for x in layers if x.marks])


def _land(sheet: Sheet) -> list[Paths]:
    """What lies beyond an extract is grey, since it is not known to be empty."""
    if not sheet.scene.edge:
        return [rectangle(sheet.page.map, LAND)]
    (left, bottom), (right, top) = sheet.page.pixels(np.reshape(sheet.scene.edge, (2, 2))).tolist()
    land = Box(left, top, right - left, bottom - top)
    return [rectangle(sheet.page.map, BEYOND), rectangle(land, LAND)]


def _shapes(sheet: Sheet) -> tuple[_PathsByKind, _PathsByKind]:
    """The rings and the lines of each kind that show at the sheet's scale, in pixels."""
    page, kinds = sheet.page, sheet.drawn_kinds()
    due = [shape for shape in sheet.scene.shapes if shape.kind in kinds]
    bleed = _BLEED / page.pixels_per_metre
    west, south, east, north = page.bounds
    box = west - bleed, south - bleed, east + bleed, north + bleed
    parts, owners = single_parts(clipped(np.array([s.geometry for s in due], dtype=object), box))
    parts = shapely.orient_polygons(shapely.transform(parts, page.pixels))
    outlines, of_part = shapely.get_rings(parts, return_index=True)
    is_line = shapely.get_dimensions(parts) == 1
    rings: _PathsByKind = defaultdict(list)
    lines: _PathsByKind = defaultdict(list)
    for found, paths, shapes in (
        (rings, outlines, owners[of_part]),
        (lines, parts[is_line], owners[is_line]),
    ):
        paths = shapely.simplify(paths, _TOLERANCE, preserve_topology=False)
        points = np.split(shapely.get_coordinates(paths), shapely.get_num_points(paths).cumsum())
        for shape, each in zip(shapes.tolist(), points, strict=False):
            if len(each) > 1:
                found[due[shape].kind].append(each)
    return rings, lines


def _lines(lines: _PathsByKind, zoom: float) -> list[PageLayer]:
    """Bare lines, then all casings, then the roads in them, so that roads join at crossings."""
    bare: list[PageLayer] = []
    casings: list[PageLayer] = []
    roads: list[PageLayer] = []
    for number in sorted(lines):
        kind = KINDS[number]
        *casing, line = line_symbols(kind, lines[number], zoom)
        casings += [PageLayer(f"{kind.name} casing", casing)] if casing else []
        (roads if casing else bare).append(PageLayer(kind.name, [line]))
    return [*bare, *casings, *roads]


def _points(sheet: Sheet) -> Iterator[PageLayer]:
    """A symbol for each labelled point. Where there is no other base, small dots show the land."""
    scene, page = sheet.scene, sheet.page
    anchors, kinds = page.pixels(scene.anchors), np.array(scene.kinds)
    has_land = scene.has_coasts and KIND_NUMBERS["land"] in sheet.drawn_kinds()
    has_base = has_land or sum(shape.row >= 0 for shape in scene.shapes) >= scene.dots.sum()
    is_small = scene.dots & page.holds(anchors) & (not (has_base or scene.frame))
    diameter = 2 * min(1.8, max(0.7, (page.zoom - 4) / 3))
    dots = []
    for kind in np.unique(kinds[is_small]).tolist():
        points = anchors[is_small & (kinds == kind)]
        parts = np.hstack([points, points]).tolist()
        dots.append(Paths(parts, KINDS[kind].dot, diameter, opacity=0.6))
    if dots:
        yield PageLayer("all points", dots)
    marked = np.array([label.row for label in sheet.labels if scene.dots[label.row]], dtype=int)
    for kind in np.unique(kinds[marked]).tolist():
        symbols = point_symbols(KINDS[kind], anchors[marked[kinds[marked] == kind]])
        yield PageLayer(f"{KINDS[kind].name} points", symbols)


def _names(label: PlacedLabel, sheet: Sheet, fonts: Fonts) -> Iterator[tuple[bool, Lettering]]:
    """Each line of a label, and whether it is the Chinese name."""
    x, y, angle, side = label.spot
    cos, sin = math.cos(angle), math.sin(angle)
    ink = KINDS[sheet.scene.kinds[label.row]].ink
    top = -label.height / 2
    for text, size, bold, is_chinese in label.lines:
        along, align = -side * label.width / 2, (1 - side) / 2
        down = top + (ASCENT + (LEADING - 1) / 2) * size
        top += LEADING * size
        upright = angle > STEEP and bool(ALL_HAN.fullmatch(text.replace("·", "")))
        if upright:  # A character turns about the left end of its baseline.
            along, align = ASCENT * size - fonts.width(text, size, bold) / 2, 0
            down += (1 - ASCENT) * size
        point = x + along * cos - down * sin, y + along * sin + down * cos
        yield is_chinese, Lettering(text, *point, size, ink, bold, align, angle, upright)
