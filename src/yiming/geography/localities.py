"""Where a feature is, in the words that tell it from its namesakes: "12 km NE of Westport"."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from yiming.formats import Table
from yiming.formats.geometry import Positions
from yiming.geography.attributes import Attributes
from yiming.geography.globe import Centres, Floats, Rows
from yiming.geography.plain_words import Wording, compass_words
from yiming.geography.prominence import LAST_ZOOM, Ranking
from yiming.names.categories import category_of, group_of
from yiming.names.records import Place, Translation

_AREA_KEYS = (
    "locality", "addr:suburb", "addr:city", "town", "city", "district", "county_name", "county",
    "admin2", "adm1name", "state_name", "state", "province", "region", "admin1",
)  # fmt: skip
_WITHIN_METRES = 1500.0
_FARTHEST_METRES = 150_000.0
_WORLD_ZOOM = 6.0
"""A feature that is due by this zoom, such as an ocean or a capital, needs no locality."""
_INSIDE = Wording("{}", "{}")


class Locality(NamedTuple):
    """The settlement that a feature is in or near, or else the area that its row names."""

    name: str
    name_zh: str
    row: int | None = None
    """The settlement's row."""
    phrase: Wording = _INSIDE
    """The distance and direction, with {} for the name."""

    @property
    def words(self) -> Wording:
        return Wording(
            self.phrase.en.format(self.name), self.phrase.zh.format(self.name_zh or self.name)
        )


def localities_of(
    table: Table,
    places: Sequence[Place],
    positions: Positions | None,
    translations: Sequence[Translation],
    ranking: Ranking,
) -> list[Locality | None]:
    """Each row's locality: the nearest settlement, where a better known one counts as nearer.

    A settlement's own locality is a more prominent one. All the rows of a feature have the same.
    """
    found: list[Locality | None] = [
        Locality(area, "") if area else None for area in Attributes(table).texts(*_AREA_KEYS)
    ]
    if positions is not None and places:
        centres = Centres(positions.geometries)
        rows, towns = _settlements_near(ranking, centres)
        east, north = centres.offsets(towns, rows)
        kilometres = np.hypot(east, north) / 1000
        kilometres[kilometres < _WITHIN_METRES / 1000] = 0
        points = np.rint(np.degrees(np.arctan2(east, north)) / 45).astype(int) % 8
        phrases = map(_phrase, np.rint(kilometres).astype(int).tolist(), points.tolist())
        for row, town, phrase in zip(rows.tolist(), towns.tolist(), phrases, strict=True):
            found[row] = Locality(places[town].name, translations[town].name_zh, town, phrase)
    return [found[leader] for leader in ranking.feature.tolist()]


def _settlements_near(ranking: Ranking, centres: Centres) -> tuple[Rows, Rows]:
    """The features that have a settlement within reach, and the best one for each."""
    prominence = ranking.prominence
    leads = ranking.feature == np.arange(len(prominence))
    kinds = {kind: group_of(category_of(kind)) for kind in set(ranking.categories)}
    is_settlement = np.array([kinds[kind] == "settlement" for kind in ranking.categories])
    is_settlement &= leads & (prominence > 0)
    rows = np.flatnonzero(leads & (prominence < LAST_ZOOM - _WORLD_ZOOM))
    best = np.full(len(rows), -1)
    least: Floats = np.full(len(rows), np.inf)
    # Settlements are searched by class, two zooms wide, since each class has its own reach.
    classes = prominence // 2
    for each in np.unique(classes[is_settlement]):
        asked = np.flatnonzero(~is_settlement[rows] | (classes[rows] < each))
        towns, metres = centres.nearest(
            rows[asked], np.flatnonzero(is_settlement & (classes == each))
        )
        costs = np.where(metres < _FARTHEST_METRES, metres / 1.45 ** min(each, 7), np.inf)
        better = costs < least[asked]
        best[asked[better]], least[asked[better]] = towns[better], costs[better]
    return rows[best >= 0], best[best >= 0]


@cache
def _phrase(kilometres: int, compass_point: int) -> Wording:
    if not kilometres:
        return _INSIDE
    direction = compass_words(compass_point)
    return Wording(f"{kilometres} km {direction.en} of {{}}", f"{{}}{direction.zh}{kilometres}公里")
