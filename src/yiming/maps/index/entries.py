"""An index's entries: one for each feature, and a cross-reference for each of its other names."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from yiming.formats import Table, osm
from yiming.formats.geometry import Positions
from yiming.geography import Locality, Ranking, localities_of, rank_places
from yiming.geography.attributes import Attributes
from yiming.geography.kinds import NOTE
from yiming.geography.plain_words import category_words
from yiming.geography.prominence import out_of_use
from yiming.maps.paper import PIXELS_PER_MM
from yiming.maps.projection import degrees
from yiming.maps.scene import passing_filters
from yiming.maps.sheet import Sheet
from yiming.names.categories import category_of
from yiming.names.parsing import dual_halves
from yiming.names.pinyin import pinyin_of, pinyin_order
from yiming.names.places import LONGEST_NAME
from yiming.names.records import Place, Translation
from yiming.names.tables import Columns, places_of, translations_of
from yiming.names.words import fold, name_key

DUAL, FORMER, OTHER = "dual name", "former name", "other name"
_OTHER_NAME_KEYS = {"old_name": FORMER, "alt_name": OTHER, "official_name": OTHER}
_NOT_A_WORD = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+")


class IndexEntry(NamedTuple):
    """One row of the index. A cross-reference has the place of the feature that it refers to."""

    name: str
    name_zh: str
    pinyin: str
    grid: str
    category: str
    category_zh: str
    locality: str
    locality_zh: str
    lat: float | None
    lon: float | None
    note: str
    """What kind of name it is, if it is not the one in use."""
    see: str
    see_zh: str
    id: str


class NameIndex(NamedTuple):
    entries: list[IndexEntry]
    """In pinyin order."""
    credit: str
    sheet: str = ""
    """The scale and size of the sheet that the squares belong to."""
    title: str = ""
    note: str = NOTE

    def in_order(self, order: str) -> pl.DataFrame:
        schema = {name: float if name in ("lat", "lon") else str for name in IndexEntry._fields}
        entries = self.entries
        if order == "english":
            entries = sorted(entries, key=lambda entry: english_order(entry.name))
        columns = list(zip(*entries, strict=True)) or None
        return pl.DataFrame(columns, schema, orient="col")


class _KnownRows(NamedTuple):
    """What is known of each row of a table."""

    table: Table
    places: Sequence[Place]
    translations: Sequence[Translation]
    ranking: Ranking
    positions: Positions | None
    points: NDArray[np.float64]
    """Longitude and latitude, or NaN."""
    squares: Sequence[str]


def english_order(name: str) -> str:
    """Word by word, without accents or punctuation, and with numbers by their value."""
    words = _NOT_A_WORD.sub(" ", fold(name).replace("'", "").replace("’", "")).strip()
    return _NUMBER.sub(lambda number: number[0].zfill(12), words)


def index_of_sheet(
    sheet: Sheet, only: Collection[str], without: Collection[str], *, labelled: bool, framed: bool
) -> NameIndex:
    """Every feature of a scene; or those that are `labelled` on the sheet, or `framed` by it."""
    scene, page = sheet.scene, sheet.page
    points = degrees(scene.anchors)
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    # The projection stops short of the poles, but a point's own position is known.
    is_point = shapely.get_type_id(scene.positions.geometries) == 0
    points[is_point] = shapely.get_coordinates(scene.positions.geometries[is_point])
    squares = sheet.squares()
    rows = _KnownRows(
        scene.table,
        scene.places,
        scene.translations,
        scene.ranking,
        scene.positions,
        points.round(6),
        squares,
    )
    wanted = passing_filters(scene.ranking.categories, only, without)
    if labelled:
        wanted = np.isin(np.arange(len(squares)), sheet.printed_rows())
    elif framed:
        wanted &= np.not_equal(squares, "") & ~scene.outside
    size = f"{page.width / PIXELS_PER_MM:.0f} × {page.height / PIXELS_PER_MM:.0f} mm"
    return NameIndex(_entries(rows, wanted, labelled), scene.credit, f"1:{page.scale:,}, {size}")


def index_of_list(
    table: Table,
    columns: Columns,
    category: str,
    country: str,
    only: Collection[str],
    without: Collection[str],
) -> NameIndex:
    """The index of a translated table that has no positions."""
    places = places_of(table, columns, category=category, country=country)
    translations = translations_of(table) or []
    ranking = rank_places(table, places, None, translations)
    nowhere = np.full((len(places), 2), np.nan)
    rows = _KnownRows(table, places, translations, ranking, None, nowhere, [""] * len(places))
    wanted = passing_filters(ranking.categories, only, without)
    credit = table.credit or (osm.CREDIT if osm.is_from_osm(table) else "")
    return NameIndex(_entries(rows, wanted, False), credit)


def _entries(rows: _KnownRows, wanted: NDArray[np.bool_], are_labelled: bool) -> list[IndexEntry]:
    """Entries for the features whose leading rows are wanted, in pinyin order."""
    table, places, translations, ranking, positions, points, _ = rows
    if not places:
        return []
    attributes = Attributes(table)
    is_former = out_of_use(places, attributes)
    is_named = [bool(p.name or t.name_zh) for p, t in zip(places, translations, strict=True)]
    leads = (ranking.feature == np.arange(len(places))) & is_named
    # An editor may pin a label on what is otherwise left out, such as a stop or a route.
    is_listed = leads & wanted & (are_labelled | (ranking.prominence > 0))
    localities = localities_of(table, places, positions, translations, ranking)
    coordinates = np.where(np.isnan(points), None, points).tolist()  # type: ignore[call-overload]

    def entry(row: int) -> IndexEntry:
        return _entry(rows, row, localities[row], *coordinates[row])

    main = {row: entry(row) for row in np.flatnonzero(is_listed).tolist()}
    others = [(row, *name) for row in main for name in _halves(places[row], main[row].name_zh)]
    for key, note in _OTHER_NAME_KEYS.items():
        for row, text in enumerate(attributes.texts(key)):
            if text:
                leader = int(ranking.feature[row])
                others += [(leader, name.strip(), "", note) for name in text.split(";")]
    unreplaced = []
    for row, successor in _successors(rows, is_former & leads, ~is_former):
        if successor is not None:
            others.append((successor, places[row].name, translations[row].name_zh, FORMER))
        elif wanted[row] and row not in main:
            unreplaced.append((row, entry(row)._replace(note=FORMER)))
    found = [*main.items(), *unreplaced, *_references(main, others)]
    return _in_pinyin_order([(ranking.categories[row], each) for row, each in found])


def _entry(
    rows: _KnownRows, row: int, locality: Locality | None, lon: float | None, lat: float | None
) -> IndexEntry:
    place, category = rows.places[row], rows.ranking.categories[row]
    return IndexEntry(
        " ".join(place.name.split()),
        " ".join(rows.translations[row].name_zh.split()),
        "",
        rows.squares[row],
        *(category_words(category) if category else ("", "")),
        *(locality.words if locality else ("", "")),
        lat,
        lon,
        note="",
        see="",
        see_zh="",
        id=place.id,
    )


def _halves(place: Place, name_zh: str) -> list[tuple[str, str, str]]:
    """The second half of a dual name, with its Chinese. The first is found under the whole."""
    if len(place.name) > LONGEST_NAME or not (halves := dual_halves(*place[:3])):
        return []
    return [(halves[1], name_zh.partition("/")[2], DUAL)]


def _successors(
    rows: _KnownRows, is_former: NDArray[np.bool_], is_current: NDArray[np.bool_]
) -> Iterator[tuple[int, int | None]]:
    """Each former name's row, and the feature at its very position: of its category, if any is."""
    if not is_former.any():
        return
    spots = [None if np.isnan(x) else (x, y) for x, y in rows.points.round(4).tolist()]
    asked = {spots[row] for row in np.flatnonzero(is_former)} - {None}
    kinds, prominence = list(map(category_of, rows.ranking.categories)), rows.ranking.prominence
    there: dict[object, list[int]] = {}
    for row in np.flatnonzero(is_current & (prominence > 0)).tolist():
        if spots[row] in asked:
            there.setdefault(spots[row], []).append(row)
    for row in np.flatnonzero(is_former).tolist():
        ranked = [(kinds[r] == kinds[row], prominence[r], r) for r in there.get(spots[row], ())]
        yield row, int(rows.ranking.feature[max(ranked)[2]]) if ranked else None


def _references(
    main: dict[int, IndexEntry], others: list[tuple[int, str, str, str]]
) -> Iterator[tuple[int, IndexEntry]]:
    """A reference for each other name. One with no Chinese of its own has its feature's."""
    seen = set()
    for row, name, name_zh, note in others:
        if row in main and (key := name_key(name)) and (row, key) not in seen:
            seen.add((row, key))
            target = main[row]
            if key != name_key(target.name):
                own = target._replace(
                    name=" ".join(name.split()), name_zh=name_zh or target.name_zh
                )
                yield row, own._replace(note=note, see=target.name, see_zh=target.name_zh)


def _in_pinyin_order(entries: list[tuple[str, IndexEntry]]) -> list[IndexEntry]:
    """The entries, which come with their rows' categories, with their pinyin and in its order."""
    keyed = []
    for category, entry in entries:
        order = pinyin_order(entry.name_zh or entry.name, category)
        entry = entry._replace(pinyin=pinyin_of(entry.name_zh, category))
        # Namesakes go from north to south, so that the order of the file's rows does not matter.
        keyed.append((order, bool(entry.see), entry.name, -(entry.lat or 0), entry.lon or 0, entry))
    return [each[-1] for each in sorted(keyed, key=lambda each: each[:-1])]
