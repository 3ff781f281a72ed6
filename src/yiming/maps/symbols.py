"""How each kind of feature is printed, on the map and in its legend alike."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yiming.geography.kinds import KINDS, FeatureKind
from yiming.maps.graphics import Lettering, Paths
from yiming.maps.labels import Shield
from yiming.maps.placement import SHIELD_HEIGHT, SHIELD_TEXT
from yiming.maps.space import Spot

_WHITE = "#ffffff"
_CORNERS = {
    "square": [(-3.4, -3.4), (3.4, -3.4), (3.4, 3.4), (-3.4, 3.4)],
    "triangle": [(0, -4.4), (4.4, 3.3), (-4.4, 3.3)],
    "diamond": [(0, -4.4), (4.4, 0), (0, 4.4), (-4.4, 0)],
}


def area_symbol(kind: FeatureKind, rings: Sequence[ArrayLike]) -> Paths:
    return Paths(rings, kind.casing or kind.stroke or kind.fill, 0.5, kind.fill, closed=True)


def line_symbols(kind: FeatureKind, lines: Sequence[ArrayLike], zoom: float) -> list[Paths]:
    """A road's casing, if it has one, and then the line itself."""
    width = kind.width_at(zoom)
    line = Paths(lines, kind.stroke, width, dash=kind.dash)
    return [Paths(lines, kind.casing, width + 1.3), line] if kind.casing else [line]


def point_symbols(kind: FeatureKind, points: NDArray[np.float64]) -> list[Paths]:
    if corners := _CORNERS.get(kind.marker):
        shapes = [point + np.array(corners) for point in points]
        return [Paths(shapes, _WHITE, 0.8, kind.dot, closed=True)]
    dots = np.hstack([points, points]).tolist()
    return [Paths(dots, _WHITE, 7), Paths(dots, kind.dot, 5.4)]


def shield_symbols(shield: Shield, spot: Spot, width: float) -> list[Paths | Lettering]:
    """A route number on a plate with round corners and a white edge."""
    colour, radius = KINDS[shield.kind].shield, 2.5
    signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    plate = [spot[:2] + signs * (width / 2 - radius, SHIELD_HEIGHT / 2 - radius)]
    return [
        Paths(plate, _WHITE, 2 * radius + 1.4, closed=True),
        Paths(plate, colour, 2 * radius, colour, closed=True),
        Lettering(
            shield.number, spot.x, spot.y + 0.37 * SHIELD_TEXT, SHIELD_TEXT, _WHITE, True, 0.5
        ),
    ]
