"""A sheet for print, laid out but not drawn: its page, its grid and the labels that it has."""

import math
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from yiming.errors import InputError
from yiming.geography.kinds import KINDS
from yiming.maps.fonts import Fonts
from yiming.maps.legend import LegendEntry, legend_of, symbols_in_view
from yiming.maps.page_layout import PageLayout, lay_out_page
from yiming.maps.placement import PlacedLabel, PlacedShield, Placer
from yiming.maps.scene import Scene
from yiming.maps.sheet_options import SheetOptions

_GRID_SQUARE = 180
"""About how many pixels a square of the grid is across: 48 mm."""


class Sheet(NamedTuple):
    scene: Scene
    options: SheetOptions
    page: PageLayout
    legend: list[LegendEntry]
    labels: list[PlacedLabel]
    """Pinned labels, and then the most prominent first. A long street may have several."""
    shields: list[PlacedShield]

    @property
    def grid(self) -> tuple[int, int]:
        """The number of columns and of rows, whether or not the grid is drawn."""
        box = self.page.map
        return max(1, round(box.width / _GRID_SQUARE)), max(1, round(box.height / _GRID_SQUARE))

    def drawn_kinds(self) -> set[int]:
        """The kinds whose lines and areas show at this scale. Only an extract's are thinned out."""
        zoom, is_thinned = self.page.zoom, bool(self.scene.frame)
        kinds = enumerate(KINDS)
        return {
            n
            for n, k in kinds
            if (k.drawn_from if is_thinned else -math.inf) <= zoom <= k.drawn_until
        }

    def square_at(self, x: float, y: float) -> str:
        """The grid square of a point of the page, such as C4; empty if it is off the map."""
        box, (columns, rows) = self.page.map, self.grid
        if not (box.left <= x < box.right and box.top <= y < box.bottom):
            return ""
        column, row = (x - box.left) / box.width * columns, (y - box.top) / box.height * rows
        return f"{column_name(int(column))}{int(row) + 1}"

    def squares(self) -> list[str]:
        """Each row's square: that of its feature's first label, or else that of its anchor."""
        features = self.scene.ranking.feature.tolist()
        labelled = {features[label.row]: label.square for label in reversed(self.labels)}
        anchors = self.page.pixels(self.scene.anchors).tolist()
        return [labelled.get(f) or self.square_at(*anchors[row]) for row, f in enumerate(features)]

    def printed_rows(self) -> list[int]:
        """Every row of the features that have a label."""
        features = self.scene.ranking.feature
        labelled = features[[label.row for label in self.labels]]
        return list(np.flatnonzero(np.isin(features, labelled)).tolist())


def column_name(number: int) -> str:
    """A to Z, and then AA."""
    before, letter = divmod(number, len(ascii_uppercase))
    return (column_name(before - 1) if before else "") + ascii_uppercase[letter]


def lay_out_sheet(
    scene: Scene, options: SheetOptions | None = None, fonts: Fonts | None = None
) -> Sheet:
    """Place a scene on a page and choose its labels, without drawing anything.

    The same scene and options give the same sheet wherever the same Chinese font is installed.
    """
    options = options or SheetOptions()
    options.check()
    fonts = fonts or Fonts(required=False)
    symbols = symbols_in_view(scene) if options.legend else []
    page = lay_out_page(
        scene.view,
        is_fixed=scene.is_view_fixed or bool(scene.edge),
        page=options.page,
        scale=options.scale,
        legend_entries=len(legend_of(symbols)) + bool(symbols and scene.shields),
    )
    if min(page.map[2:]) < 1:
        raise InputError(f"at 1:{page.scale:,} the map is too small to see; give a smaller --scale")
    placer = Placer(scene, page, fonts)
    placer.place_all()
    sheet = Sheet(scene, options, page, [], [], placer.shields)
    labels = [each._replace(square=sheet.square_at(*each.spot[:2])) for each in placer.labels]
    sheet = sheet._replace(labels=labels)
    drawn = sheet.drawn_kinds()
    marked = {scene.kinds[label.row] for label in labels if scene.dots[label.row]}
    printed = [each for each in symbols if each.kind in (drawn if each.dimension else marked)]
    return sheet._replace(legend=legend_of(printed))
