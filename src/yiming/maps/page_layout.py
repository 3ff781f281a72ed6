"""Where on its page a sheet's map and legend go, and at what scale.

Lengths are in pixels of 1/96 inch from the page's top left corner.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yiming.errors import InputError
from yiming.geography.prominence import METRES_PER_PIXEL
from yiming.maps.paper import LONGEST_SIDE_MM, PIXELS_PER_MM, USUAL_PAGES, page_sizes
from yiming.maps.projection import stretch_at
from yiming.names.records import Bounds

LEGEND_COLUMN, LEGEND_ROW, LEGEND_HEADING = 150, 31, 34
_LONG_SIDE, _SHORT_SIDE = 1240, 760
"""The map's size where neither a page nor a scale is given."""
_SMALLEST_MAP = 200
_MARGIN, _GAP = 44, 34
_HEAD, _FOOT = 50, 46
_WIDEST_PANEL = 720
_MAP_TO_LEGEND = 1.2
"""A legend beside the map is shorter than the map's room by this factor, as the map may be."""
_PIXELS_PER_METRE = 1000 * PIXELS_PER_MM


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


class PageLayout(NamedTuple):
    width: float
    height: float
    map: Box
    panel: Box | None
    """The room for the legend, beside the map or under it."""
    scale: int
    """What one unit of the page is on the ground, at the middle of the map."""
    centre: tuple[float, float]
    """The middle of the map, in projected metres."""

    @property
    def pixels_per_metre(self) -> float:
        """For a metre of the projection."""
        return _PIXELS_PER_METRE / self.scale / stretch_at(self.centre[1])

    @property
    def zoom(self) -> float:
        """The zoom of a web map that has this scale."""
        return math.log2(self.pixels_per_metre * METRES_PER_PIXEL)

    @property
    def bounds(self) -> Bounds:
        """What the map shows, in projected metres."""
        across, up = (side / 2 / self.pixels_per_metre for side in self.map[2:])
        x, y = self.centre
        return x - across, y - up, x + across, y + up

    def pixels(self, metres: NDArray[np.float64]) -> NDArray[np.float64]:
        middle = (self.map.left + self.map.width / 2, self.map.top + self.map.height / 2)
        return (metres - self.centre) * (self.pixels_per_metre, -self.pixels_per_metre) + middle

    def holds(self, pixels: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which points lie on the map."""
        is_within = (pixels >= self.map[:2]) & (pixels <= (self.map.right, self.map.bottom))
        return np.asarray(is_within.all(axis=-1))


def lay_out_page(
    view: Bounds, *, is_fixed: bool, page: str | None, scale: int | None, legend_entries: int
) -> PageLayout:
    """Fit a view on a page. Unless it `is_fixed`, the map grows to fill the room that it has."""
    centre = (view[0] + view[2]) / 2, (view[1] + view[3]) / 2
    # The view's width and height, were it printed at 1:1.
    ground = np.subtract(view[2:], view[:2]) / stretch_at(centre[1]) * _PIXELS_PER_METRE
    if page is None:
        return _page_to_fit(ground, centre, scale, legend_entries)
    least_scale, size, room, is_beside = _best_arrangement(ground, page, legend_entries)
    if least_scale > (scale or math.inf) or math.isinf(least_scale):
        raise _too_small(ground, page, scale, least_scale, legend_entries)
    scale = scale or _rounded_up(least_scale)
    width, height = (ground / scale).tolist() if is_fixed else room[2:]
    body = _body(*size)
    panel = None
    box = Box((size[0] - width) / 2, body.top + (body.height - height) / 2, width, height)
    if legend_entries and is_beside:
        across = min(_WIDEST_PANEL, body.width - width - _GAP)
        box = box._replace(left=(size[0] - width - _GAP - across) / 2)
        panel = Box(box.right + _GAP, box.top, across, height)
        if height < room.height / _MAP_TO_LEGEND:
            box = box._replace(top=body.top)
            panel = panel._replace(top=body.top, height=body.height)
    elif legend_entries:
        box = box._replace(top=body.top)
        # The legend lines up with the map if that costs it no row.
        rows = [_legend_height(legend_entries, each.width) for each in (box, body)]
        left, _, across, _ = box if rows[0] == rows[1] else body
        panel = Box(left, box.bottom + _GAP, across, body.height - height - _GAP)
    return PageLayout(*size, box, panel, scale, centre)


def _body(width: float, height: float) -> Box:
    """The page without its margins, its title and its foot."""
    tall = height - 2 * _MARGIN - _HEAD - _FOOT
    return Box(_MARGIN, _MARGIN + _HEAD, width - 2 * _MARGIN, tall)


def _legend_height(entries: int, width: float) -> float:
    rows = math.ceil(entries / max(1, width // LEGEND_COLUMN))
    return _GAP + LEGEND_HEADING + rows * LEGEND_ROW if entries else 0


def _best_arrangement(
    ground: NDArray[np.float64], page: str, entries: int
) -> tuple[float, tuple[float, float], Box, bool]:
    """The largest map's scale, its page's size, its room, and whether the legend is beside it."""
    options = []
    for size in page_sizes(page):
        body = _body(*size)
        columns = math.ceil(
            entries / max(1, (body.height / _MAP_TO_LEGEND - LEGEND_HEADING) // LEGEND_ROW)
        )
        beside = body._replace(width=body.width - bool(entries) * (_GAP + columns * LEGEND_COLUMN))
        under = body._replace(height=body.height - _legend_height(entries, body.width))
        for room in (beside, under):
            fits = min(room[2:]) >= _SMALLEST_MAP
            least_scale = float((ground / room[2:]).max()) if fits else math.inf
            options.append((least_scale, size, room, room is beside))
    # Of two that differ by less than a fiftieth, the one with the legend beside the map is taken.
    return min(options, key=lambda option: option[0] / (1.02 if option[3] else 1))


def _page_to_fit(
    ground: NDArray[np.float64], centre: tuple[float, float], scale: int | None, entries: int
) -> PageLayout:
    scale = scale or _rounded_up(ground.max() / _LONG_SIDE)
    width, height = np.maximum(ground / scale, (_SHORT_SIDE, _SHORT_SIDE / 2)).tolist()
    box = Box(_MARGIN, _MARGIN + _HEAD, width, height)
    legend = _legend_height(entries, width)
    size = box.right + _MARGIN, box.bottom + legend + _FOOT + _MARGIN
    if max(size) > LONGEST_SIDE_MM * PIXELS_PER_MM:
        raise InputError(
            f"at 1:{scale:,} this map is {max(size) / _PIXELS_PER_METRE:,.1f} m long, over the "
            f"{LONGEST_SIDE_MM / 1000:g} m that a page can be; give a larger --scale or a --bbox"
        )
    panel = Box(_MARGIN, box.bottom + _GAP, width, legend - _GAP) if entries else None
    return PageLayout(*size, box, panel, scale, centre)


def _rounded_up(scale: float) -> int:
    """To two digits, as scales are printed."""
    step = 10 ** max(0, math.floor(math.log10(scale)) - 1)
    return int(math.ceil(scale / step) * step)


def _too_small(
    ground: NDArray[np.float64], page: str, scale: int | None, least_scale: float, entries: int
) -> InputError:
    limit = scale or 1e12
    larger = (p for p in USUAL_PAGES if _best_arrangement(ground, p, entries)[0] <= limit)
    cures = [f"--page {name}" for name in [next(larger, None)] if name]
    if math.isinf(least_scale):
        problem = f"a page of {page} leaves no room for the map inside its margins"
    else:
        problem = f"at 1:{scale:,} the map's frame does not fit on a page of {page}"
        cures += [f"--scale {_rounded_up(least_scale)}", "a smaller --bbox"]
    return InputError(f"{problem}; give {' or '.join(cures)}")
