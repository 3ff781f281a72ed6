"""The spots where a label may go on a sheet, and the pixels that labels have claimed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yiming.maps.page_layout import Box

STEEP = math.radians(62)
"""Past this slope a label reads from the top down, and its Chinese characters stand upright."""
_STRAIGHT = 0.975
"""The least ratio of a stretch's chord to its length."""
_STEP = 12
_INSET = 3


class Spot(NamedTuple):
    """The middle of a label."""

    x: float
    y: float
    angle: float = 0
    """Clockwise, in radians."""
    side: int = 0
    """1 if the label is to the right of its dot, -1 if to the left."""


class Space:
    """Which pixels of the map are taken."""

    def __init__(self, box: Box) -> None:
        self._box = box
        self._taken = np.zeros((int(box.right) + 1, int(box.bottom) + 1), dtype=bool)

    def is_free(self, spot: Spot, width: float, height: float, margin: float) -> bool:
        """Whether a label lies on the map, with nothing claimed within `margin` of it."""
        cos, sin = abs(math.cos(spot.angle)), abs(math.sin(spot.angle))
        dx, dy = (width * cos + height * sin) / 2, (width * sin + height * cos) / 2
        box = self._box
        if not box.left + dx + _INSET < spot.x < box.right - dx - _INSET:
            return False
        if not box.top + dy + _INSET < spot.y < box.bottom - dy - _INSET:
            return False
        return not any(cells.any() for cells in self._cells(spot, width, height, margin))

    def claim(self, spot: Spot, width: float, height: float) -> None:
        for cells in self._cells(spot, width, height, 0):
            cells[:] = True

    def _cells(
        self, spot: Spot, width: float, height: float, margin: float
    ) -> Iterator[NDArray[np.bool_]]:
        """The pixels of upright boxes that cover a label, which may be turned."""
        cos, sin = math.cos(spot.angle), math.sin(spot.angle)
        count = math.ceil(3 * width / height) if spot.angle else 1
        step = width / count
        dx = (step * abs(cos) + height * abs(sin)) / 2 + margin
        dy = (step * abs(sin) + height * abs(cos)) / 2 + margin
        for number in range(count):
            along = (number + 0.5) * step - width / 2
            x, y = spot.x + along * cos, spot.y + along * sin
            yield self._taken[
                max(0, int(x - dx)) : int(x + dx) + 1, max(0, int(y - dy)) : int(y + dy) + 1
            ]


def spots_around(
    x: float, y: float, is_dot: bool, width: float, height: float, rings: int = 1
) -> Iterator[Spot]:
    """Places round a dot, or on and just beside the anchor of an area. The best comes first."""
    dx, dy = (width / 2 + 7, height / 2 + 6) if is_dot else (width / 3, height / 2 - 1)
    if not is_dot:
        yield Spot(x, y)
    sides = [(1, 0), (-1, 0), (0, -1), (0, 1)]
    for ring in range(rings):
        for right, down in [
            *(sides if is_dot else sides[::-1]),
            (1, -1),
            (1, 1),
            (-1, -1),
            (-1, 1),
        ]:
            closer = 3 * bool(right and down and is_dot)
            across, up = dx + ring * height / 2 - closer, dy + ring * height / 2 - closer
            yield Spot(x + right * across, y + down * up, side=right if is_dot else 0)


def spots_along(points: NDArray[np.float64], length: float) -> Iterator[Spot]:
    """The straight stretches of a line that have this length, from its middle outward."""
    reached = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    slack = reached[-1] - length
    starts = np.arange(slack / 2 % _STEP, slack + 1e-9, _STEP)
    starts = starts[np.argsort(abs(starts - slack / 2), kind="stable")]
    start, middle, end = (
        np.column_stack([np.interp(starts + along, reached, axis) for axis in points.T])
        for along in (0, length / 2, length)
    )
    chords = end - start
    is_straight = np.hypot(*chords.T) >= _STRAIGHT * length
    angles = (np.arctan2(chords[:, 1], chords[:, 0]) + STEEP) % math.pi - STEEP
    centres = (start + end + 2 * middle) / 4
    for (x, y), angle in zip(
        centres[is_straight].tolist(), angles[is_straight].tolist(), strict=True
    ):
        yield Spot(x, y, angle)
