"""Placing the labels and route shields of a sheet: the most prominent first, none over another.

static/labels.js does the same for each view of the web map. Lengths are the page's pixels.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely

from yiming.geography.kinds import KINDS
from yiming.geography.prominence import LAST_ZOOM
from yiming.maps.fonts import Fonts
from yiming.maps.labels import Label, Shield
from yiming.maps.page_layout import PageLayout
from yiming.maps.scene import Scene
from yiming.maps.space import Space, Spot, spots_along, spots_around
from yiming.names.chinese import is_chinese
from yiming.names.words import fold
from yiming.progress import log

LEADING = 1.15
SHIELD_TEXT, SHIELD_HEIGHT = 9.5, 14
_TYPE_SCALE = 0.92
"""Paper is read closer than a screen, and printed finer."""
_PAPER_ZOOMS = 0.5
"""A sheet cannot be zoomed, so it has the labels that a screen would show this much closer."""
_SMALLEST_TYPE = 8.4
_ENGLISH = 0.8
_LONGEST_LINE = 26
"""In letters, of which a Chinese character counts as two."""
_BETWEEN_HALVES = re.compile(r"(?<=.../)(?=...)|(?<=...)(?=[(（]...)")
_REPEAT, _SHIELD_REPEAT = 480, 520
"""The least distance between two labels of one name, and two shields of one number."""
_MOST, _FEWEST = 300, 24
"""Labels on a million pixels, halved for each zoom that they are early; and the floor of that."""
_WAITING = 150
"""How many of the next labels' anchors a label tries to leave uncovered."""
_BEFORE_SHIELDS = 40
"""How many labels choose their places before the route shields do."""


class Line(NamedTuple):
    """One line of a label."""

    text: str
    size: float
    bold: bool
    is_chinese: bool


class PlacedLabel(NamedTuple):
    row: int
    spot: Spot
    lines: list[Line]
    width: float
    height: float
    square: str = ""
    """The grid square that holds the label's middle, such as C4."""


class PlacedShield(NamedTuple):
    shield: Shield
    spot: Spot
    width: float


class Placer:
    """The labels and shields of one sheet, as they are placed one by one."""

    def __init__(self, scene: Scene, page: PageLayout, fonts: Fonts) -> None:
        self.labels: list[PlacedLabel] = []
        self.shields: list[PlacedShield] = []
        self._scene, self._page, self._fonts = scene, page, fonts
        self._space = Space(page.map)
        self._anchors = page.pixels(scene.anchors)
        self._on_map = page.holds(self._anchors)
        self._written: defaultdict[str, list[Spot]] = defaultdict(list)
        self._undrawable: set[str] = set()
        upright = (c for c in scene.labels if c.line is None and self._on_map[c.row])
        waiting = list(islice(upright, _WAITING))
        self._waiting = np.array([c.row for c in waiting], dtype=np.int64)
        self._is_waiting = np.ones(len(waiting), dtype=bool)

    def place_all(self) -> None:
        scene, page = self._scene, self._page
        self._place_pinned()
        room = _MOST * page.map.width * page.map.height / 1e6
        shields = list(scene.shields)
        for label in scene.labels:
            # A label that is not due needs more room round it, so it shows only where little does.
            early = max(0, label.zoom - page.zoom - _PAPER_ZOOMS)
            if len(self.labels) >= max(_FEWEST, room / 2**early):
                break
            if len(self.labels) >= _BEFORE_SHIELDS:
                self._place_shields(shields)
            if scene.ranking.feature[label.row] not in scene.label_states:
                self._place(label, 3 + 2 * min(3, early) ** 2)
        self._place_shields(shields)
        if self._undrawable:
            count = len(self._undrawable)
            log.warning("No font has every letter of %d names, so they are left out.", count)

    def _place_pinned(self) -> None:
        """A pinned name with no room in its usual places is written level, as near as it can be."""
        scene = self._scene
        usual = defaultdict(list)
        pinned = [row for row, state in scene.label_states.items() if state == "pinned"]
        for label in scene.labels if pinned else ():
            usual[scene.ranking.feature[label.row]].append(label)
        for row in sorted(pinned, key=lambda row: (-scene.ranking.prominence[row], row)):
            placed = [self._place(label, 1) for label in usual[row]]
            level = Label(LAST_ZOOM - scene.ranking.prominence[row], row)
            if not any(placed) and self._on_map[row] and not self._place(level, 1, rings=5):
                log.warning("There is no room for the pinned label %s.", scene.places[row].name)

    def _place(self, label: Label, margin: float, rings: int = 1) -> bool:
        scene, row = self._scene, label.row
        x, y = self._anchors[row].tolist()
        is_dot = bool(scene.dots[row])
        self._is_waiting &= self._waiting != row
        if label.line is None and not (self._on_map[row] or label.inside):
            return False
        if is_dot and rings == 1 and not self._space.is_free(Spot(x, y), 4, 4, margin / 2):
            return False
        if not (lines := self._set_type(label)):
            return False
        width = max(self._fonts.width(*line[:3]) for line in lines)
        height = LEADING * sum(line.size for line in lines)
        if label.line is None:
            inside = self._page.pixels(np.reshape(label.inside, (-1, 2))).tolist()
            spots = [*spots_around(x, y, is_dot, width, height, rings), *(Spot(*p) for p in inside)]
        else:
            spots = list(self._along(label.line, 0.8 * width))
        namesakes = self._written[fold("\n".join(scene.lines_of(row)))]
        free = self._free(spots, width, height, margin, namesakes if rings == 1 else [], _REPEAT)
        costs = {
            spot: self._harm(spot, width, height, row) + 0.03 * number
            for number, spot in enumerate(islice(free, 12))
        }
        if not costs:
            return False
        spot = min(costs, key=costs.__getitem__)
        self._space.claim(spot, width, height)
        if is_dot:
            self._space.claim(Spot(x, y), 8, 8)
        namesakes.append(spot)
        self.labels.append(PlacedLabel(row, spot, lines, width, height))
        return True

    def _place_shields(self, shields: list[Shield]) -> None:
        """Place each shield as often as its road allows, and empty the list."""
        for shield in shields:
            width = self._fonts.width(shield.number, SHIELD_TEXT, True) + 7
            written: list[Spot] = []
            for line in shield.lines:
                spots = (spot._replace(angle=0) for spot in self._along(line, width))
                for spot in self._free(spots, width, SHIELD_HEIGHT, 5, written, _SHIELD_REPEAT):
                    self._space.claim(spot, width, SHIELD_HEIGHT)
                    written.append(spot)
                    self.shields.append(PlacedShield(shield, spot, width))
        shields.clear()

    def _along(self, line: shapely.LineString, length: float) -> Iterator[Spot]:
        if line.length * self._page.pixels_per_metre >= length:
            yield from spots_along(self._page.pixels(shapely.get_coordinates(line)), length)

    def _free(
        self,
        spots: Iterable[Spot],
        width: float,
        height: float,
        margin: float,
        others: list[Spot],
        apart: float,
    ) -> Iterator[Spot]:
        for spot in spots:
            is_apart = all(math.dist(spot[:2], other[:2]) > apart for other in others)
            if is_apart and self._space.is_free(spot, width, height, margin):
                yield spot

    def _set_type(self, label: Label) -> list[Line]:
        """A label's lines. One that is long overdue is set larger, and a long name is wrapped."""
        kind = KINDS[self._scene.kinds[label.row]]
        lead = self._page.zoom - label.zoom
        largest = _TYPE_SCALE * kind.size * min(1.35, max(0.92, 0.88 + 0.045 * lead))
        lines: list[Line] = []
        for name in self._scene.lines_of(label.row):
            if not self._fonts.can_draw(name):
                self._undrawable.add(name)
                continue
            size = max(_SMALLEST_TYPE, _ENGLISH * largest) if lines else largest
            in_chinese = is_chinese(name) or name != " ".join(
                self._scene.places[label.row].name.split()
            )
            texts = [name] if label.line is not None else _wrapped(name)
            lines += [Line(text, size, kind.bold and not lines, in_chinese) for text in texts]
        return lines

    def _harm(self, spot: Spot, width: float, height: float, row: int) -> float:
        """How much a spot is in the way of the labels still to come, by their prominence."""
        others = self._waiting[self._is_waiting]
        if not len(others):
            return 0
        dx, dy = (self._anchors[others] - spot[:2]).T
        cos, sin = math.cos(spot.angle), math.sin(spot.angle)
        along, across = abs(dx * cos + dy * sin) - width / 2, abs(dy * cos - dx * sin) - height / 2
        gaps = np.maximum(along / 2, across)
        prominence = self._scene.ranking.prominence
        weights = 1.5 ** (prominence[others] - prominence[row])
        return float(weights @ (0.25 * (gaps < 16) + 0.75 * (gaps < 3)))


def _wrapped(text: str) -> list[str]:
    """A long name as two lines: parted between the halves of a dual name, or else at a space."""
    if len(text) + sum(map(is_chinese, text)) <= _LONGEST_LINE:
        return [text]
    cuts = [found.start() for found in _BETWEEN_HALVES.finditer(text)]
    cuts = cuts or [index for index, letter in enumerate(text) if letter == " "]
    if not (cut := min(cuts, key=lambda index: abs(index - len(text) / 2), default=0)):
        return [text]
    return [text[:cut].strip(), text[cut:].strip()]
