"""Where a feature is, in the words that tell it from its namesakes: "12 km NE of Westport"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yiming.formats import Table
from yiming.formats.geometry import Positions
from yiming.geography.attributes import Attributes
from yiming.geography.globe import Centres, Floats, Rows, first_of_each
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
_CITY_CLASS, _CITY_METRES = 7, 3000.0
_STREET_METRES = 300.0
_WORLD_ZOOM = 6.0
"""A feature that is due by this zoom, such as an ocean or a capital, needs no locality."""
_INSIDE, _NEAR = Wording("{}", "{}"), Wording("near {}", "{}附近")


class Locality(NamedTuple):
    """The settlement or street that a feature is near, or else the area that its row names."""

    name: str
    name_zh: str
    row: int | None = None
    """The row of the settlement or street."""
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

    A settlement's own locality is a more prominent one. Namesakes that would have the same, such as
    a chain's shops, are told apart by the nearest street. All the rows of a feature have the same.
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
        for row, street in _streets_of_namesakes(places, ranking, found, centres):
            found[row] = Locality(places[street].name, translations[street].name_zh, street, _NEAR)
    return [found[leader] for leader in ranking.feature.tolist()]


def _streets_of_namesakes(
    places: Sequence[Place], ranking: Ranking, found: list[Locality | None], centres: Centres
) -> Iterator[tuple[int, int]]:
    """Each feature that has a namesake of its kind in its locality, with a street beside it."""
    is_street = _is_in_group(ranking, "road") & (ranking.prominence > 0)
    if not is_street.any():
        return
    alike = defaultdict(list)
    for row in ranking.features():
        alike[places[row].name, ranking.categories[row], found[row]].append(row)
    rows = np.array([row for same in alike.values() if len(same) > 1 for row in same], dtype=int)
    rows, streets = centres.within(rows, np.flatnonzero(is_street), _STREET_METRES)
    names = np.array([place.name for place in places], dtype=object)
    rows, streets = (each[names[rows] != names[streets]] for each in (rows, streets))
    nearest = first_of_each(rows, centres.metres(rows, streets))
    yield from zip(rows[nearest].tolist(), streets[nearest].tolist(), strict=True)


def _is_in_group(ranking: Ranking, group: str) -> NDArray[np.bool_]:
    is_in = {kind: group_of(category_of(kind)) == group for kind in set(ranking.categories)}
    return np.array([is_in[kind] for kind in ranking.categories])


def _settlements_near(ranking: Ranking, centres: Centres) -> tuple[Rows, Rows]:
    """The features that have a settlement within reach, and the best one for each."""
    prominence = ranking.prominence
    leads = ranking.feature == np.arange(len(prominence))
    is_settlement = _is_in_group(ranking, "settlement") & leads & (prominence > 0)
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
        # Within a city, its neighbourhoods say more than its own name does.
        metres = metres.clip(min=_CITY_METRES if each >= _CITY_CLASS else 0)
        costs = np.where(metres < _FARTHEST_METRES, metres / 1.45 ** min(each, _CITY_CLASS), np.inf)
        better = costs < least[asked]
        best[asked[better]], least[asked[better]] = towns[better], costs[better]
    return rows[best >= 0], best[best >= 0]


@cache
def _phrase(kilometres: int, compass_point: int) -> Wording:
    if not kilometres:
        return _INSIDE
    direction = compass_words(compass_point)
    return Wording(f"{kilometres} km {direction.en} of {{}}", f"{{}}{direction.zh}{kilometres}公里")
