"""A sheet for print, laid out but not drawn: its page, its grid and the labels that it has."""

import math
from collections import Counter
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import shapely

from yiming.errors import InputError
from yiming.geography.kinds import KINDS
from yiming.maps.fonts import Fonts
from yiming.maps.page_layout import PageLayout, lay_out_page
from yiming.maps.placement import PlacedLabel, PlacedShield, Placer
from yiming.maps.scene import Scene
from yiming.maps.sheet_options import SheetOptions

_GRID_SQUARE = 180
"""About how many pixels a square of the grid is across: 48 mm."""
_FEW_POINTS = 3


class LegendEntry(NamedTuple):
    kind: int
    dimension: int
    """0 for a point's symbol, 1 for a line and 2 for an area."""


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
    legend = _legend(scene) if options.legend else []
    page = lay_out_page(
        scene.view,
        is_fixed=scene.is_view_fixed,
        page=options.page,
        scale=options.scale,
        legend_entries=len(legend),
    )
    if min(page.map[2:]) < 1:
        raise InputError(f"at 1:{page.scale:,} the map is too small to see; give a smaller --scale")
    placer = Placer(scene, page, fonts)
    placer.place_all()
    sheet = Sheet(scene, options, page, [], [], placer.shields)
    labels = [each._replace(square=sheet.square_at(*each.spot[:2])) for each in placer.labels]
    return sheet._replace(labels=labels, legend=_drawn(legend, scene, page, labels))


def _legend(scene: Scene) -> list[LegendEntry]:
    """The symbols that the view may have: points, then lines, then areas."""
    view = shapely.box(*scene.view)
    geometries = np.array([shape.geometry for shape in scene.shapes], dtype=object)
    seen = np.flatnonzero(shapely.intersects(view, shapely.envelope(geometries)))
    dimensions = shapely.get_dimensions(geometries[seen]).tolist()
    counts = Counter(zip([scene.shapes[number].kind for number in seen], dimensions, strict=True))
    dots = np.flatnonzero(scene.dots & shapely.contains_xy(view, scene.anchors))
    counts.update((scene.kinds[row], 0) for row in dots)
    entries = [
        LegendEntry(kind, dimension)
        for (kind, dimension), count in counts.items()
        if KINDS[kind].legend
        # A square that is an area is still a street, and a wall of a building is no road.
        and (dimension == 0 or count >= counts[kind, 3 - dimension])
        and (dimension or count >= _FEW_POINTS or not counts[kind, 2])
    ]
    return sorted(entries, key=lambda entry: (entry.dimension, -entry.kind))


def _drawn(
    legend: list[LegendEntry], scene: Scene, page: PageLayout, labels: list[PlacedLabel]
) -> list[LegendEntry]:
    """The entries whose symbols are on the sheet, now that its scale and labels are known."""
    marked = {scene.kinds[label.row] for label in labels if scene.dots[label.row]}
    least_zoom = page.zoom if scene.frame else math.inf
    return [
        entry
        for entry in legend
        if (KINDS[entry.kind].drawn_from <= least_zoom if entry.dimension else entry.kind in marked)
    ]
