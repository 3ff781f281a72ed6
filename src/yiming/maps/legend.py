"""Which symbols a sheet's legend explains, and in what words."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from yiming.geography.kinds import KINDS, LAND
from yiming.maps.scene import Scene

_FEW_POINTS = 3
_MOST_KINDS_NAMED = 2


class Symbol(NamedTuple):
    kind: int
    dimension: int
    """0 for a point's symbol, 1 for a line and 2 for an area."""


class LegendEntry(NamedTuple):
    symbol: Symbol
    chinese: str
    english: str


def symbols_in_view(scene: Scene) -> list[Symbol]:
    """The symbols that a sheet of the scene may have to explain, the commonest first."""
    view = shapely.box(*scene.view)
    geometries = np.array([shape.geometry for shape in scene.shapes], dtype=object)
    seen = np.flatnonzero(shapely.intersects(view, shapely.envelope(geometries)))
    dimensions = shapely.get_dimensions(geometries[seen]).tolist()
    counts = Counter(map(Symbol, [scene.shapes[number].kind for number in seen], dimensions))
    dots = np.flatnonzero(scene.dots & shapely.contains_xy(view, scene.anchors))
    counts.update(Symbol(scene.kinds[row], 0) for row in dots)

    def is_usual(number: int, dimension: int) -> bool:
        """A bridge that is a point or a square that is an area is no reason to repeat "street"."""
        points, lines, areas = (counts[Symbol(number, each)] for each in range(3))
        if dimension == 0:
            is_plain = KINDS[number].marker == "circle" and points < _FEW_POINTS
            return not (KINDS[number].casing or (is_plain and lines + areas))
        return lines >= areas if dimension == 1 else areas > lines and KINDS[number].fill != LAND

    ordered = sorted(counts, key=lambda symbol: (-counts[symbol], symbol))
    return [symbol for symbol in ordered if KINDS[symbol.kind].legend and is_usual(*symbol)]


def legend_of(symbols: list[Symbol]) -> list[LegendEntry]:
    """Points, then lines, then areas. Kinds that look alike share an entry: "Water, river"."""
    alike = defaultdict(list)
    for symbol in symbols:
        kind = KINDS[symbol.kind]
        looks = ((kind.dot, kind.marker), (kind.stroke, kind.width), (kind.fill,))
        alike[looks[symbol.dimension]].append(symbol)
    entries = []
    for group in alike.values():
        named = [KINDS[symbol.kind].legend for symbol in group[:_MOST_KINDS_NAMED]]
        chinese, english = zip(*named, strict=True)
        entries.append(LegendEntry(group[0], "、".join(chinese), ", ".join(english).capitalize()))
    return sorted(entries, key=lambda entry: (entry.symbol.dimension, -entry.symbol.kind))
