"""Signs that a feature is well known, each as the zoom levels by which its label comes earlier."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yiming.geography.attributes import Attributes
from yiming.geography.globe import Centres, Floats, Rows
from yiming.names.categories import NATURAL_GROUPS, SETTLEMENT, category_of
from yiming.names.gazetteer import Gazetteer
from yiming.names.records import Place
from yiming.names.words import name_key

_DUAL_NAME = re.compile(r"[/(]| or ")
_DISTRICT_REACH = 100_000.0
_TWIN_REACH = 100_000.0
"""A feature may be listed twice. Of equally likely namesakes farther apart, none is trusted."""
_CONTINENT_DEGREES = 20
_NOWHERE = "BV"
"""Bouvet Island: a real country code, under which the gazetteer has no name."""
_ATLAS_ZOOM, _ATLAS_PULL = 4.5, 0.65
"""An established name brings a natural feature this share of the way to the zoom of an atlas.

It is not all the way, so that a strait stays before a cove.
"""


class Described(NamedTuple):
    """The rows of a map, with what every sign of fame needs to know of them."""

    places: Sequence[Place]
    keys: Sequence[str]
    categories: NDArray[np.str_]
    """Canonical categories."""
    groups: NDArray[np.str_]
    feature: Rows
    """The first row of each row's feature."""
    centres: Centres


def recorded(attributes: Attributes) -> Floats:
    """For an article, for names in other languages, and for being a sight or a listed building."""
    has_article = attributes.has("wikipedia", "wikipedia_link")
    article = np.maximum(1.3 * has_article, attributes.has("wikidata", "wikidataid"))
    languages = 0.7 * np.log2(1 + attributes.language_counts()).clip(max=4)
    is_sight = np.equal(attributes.texts("tourism"), "attraction")
    is_listed = attributes.has("heritage", "historic")
    return np.asarray(article + languages + 0.6 * is_sight + 0.3 * is_listed)


def lent(rows: Described, origins: Mapping[int, int], usual_zooms: Floats) -> Floats:
    """For the features that are named after it. A park counts for more than a shop."""
    pairs = rows.feature[np.array(list(origins.items()), dtype=np.int64).reshape(-1, 2)]
    derived, origin = np.unique(pairs, axis=0).T
    weights = 2 ** ((13 - usual_zooms[derived]) / 2).clip(-1.5, 1)
    totals = np.bincount(origin, weights, len(usual_zooms))
    return np.asarray(0.4 * np.log2(1 + totals[rows.feature]).clip(max=5))


def lent_to_districts(rows: Described, zooms: Floats) -> Floats:
    """For a town or natural feature after which a district or a national park is named.

    These lie too far apart for a link between the names, so the words decide.
    """
    gains = np.zeros(len(zooms))
    is_district = (rows.groups == "administrative") | (rows.categories == "national park")
    districts = defaultdict(list)
    for row in np.flatnonzero(is_district & np.isfinite(zooms)).tolist():
        for specific in _specifics(rows, row):
            districts[specific].append(row)
    if not districts:
        return gains
    is_natural = np.isin(rows.groups, list(NATURAL_GROUPS))
    is_settlement = rows.groups == "settlement"
    lenders = defaultdict(list)
    last_words = {specific.rpartition(" ")[2] for specific in districts}
    for row in np.flatnonzero((is_natural | is_settlement) & np.isfinite(zooms)).tolist():
        if not last_words.isdisjoint(rows.keys[row].split()):
            for specific in districts.keys() & _specifics(rows, row):
                lenders[specific].append(row)
    for specific, found in lenders.items():
        nearest, metres = rows.centres.nearest(np.array(found), np.array(districts[specific]))
        # Mount Cook National Park has the mountain's whole name, and Gisborne District the town's.
        is_quoted = np.array(
            [
                is_natural[row]
                and rows.keys[row] != specific
                and rows.keys[row] in rows.keys[district]
                for row, district in zip(found, nearest.tolist(), strict=True)
            ]
        )
        costs = zooms[found] + metres / _DISTRICT_REACH - 4 * is_quoted
        best = np.argmin(np.where(metres < _DISTRICT_REACH, costs, np.inf))
        if metres[best] < _DISTRICT_REACH:
            row = found[best]
            gains[row] = max(gains[row], 4 if is_quoted[best] else 2 if is_natural[row] else 1)
    return gains


def _specifics(rows: Described, row: int) -> Iterator[str]:
    """Each half of a row's name without the generic words at its ends."""
    name = rows.places[row].name
    for key in map(name_key, _halves(name)) if _DUAL_NAME.search(name) else [rows.keys[row]]:
        words = key.split()
        while len(words) > 1 and _is_generic(words[-1]):
            words.pop()
        yield " ".join(words[1:] if len(words) > 1 and _is_generic(words[0]) else words)


@cache
def _is_generic(word: str) -> bool:
    return word in ("national", "of") or bool(category_of(word))


def _halves(name: str) -> list[str]:
    return [half.strip(" )") for half in _DUAL_NAME.split(name)]


def established(rows: Described, zooms: Floats) -> Floats:
    """For an established Chinese name. Of several namesakes, the likeliest is the known one.

    A chain's name is established too, but that makes none of its shops a landmark.
    """
    usual_country, known_keys = _country_of_map(rows), _shipped_gazetteer().keys()

    @cache
    def chinese(name: str, category: str, country: str) -> str:
        for half in _halves(name) if _DUAL_NAME.search(name) else [name]:
            if hit := _shipped_gazetteer().lookup(Place(half, category, country or usual_country)):
                return hit.name_zh
        return ""

    namesakes = defaultdict(list)
    for row in np.flatnonzero(np.isfinite(zooms) & (rows.groups != "business")).tolist():
        place = rows.places[row]
        may_be_known = rows.keys[row] in known_keys or _DUAL_NAME.search(place.name)
        if may_be_known and (name_zh := chinese(place.name, place.category, place.country)):
            namesakes[name_zh, rows.categories[row], place.country].append(row)
    gains = np.zeros(len(zooms))
    for found in namesakes.values():
        known = np.array(found)[zooms[found] <= zooms[found].min() + 0.01]
        apart = rows.centres.metres(np.full(len(known), known[0]), known)
        is_one_feature = len(set(rows.feature[known])) == 1
        if not (is_one_feature or (len(known) == 2 and apart.max() < _TWIN_REACH)):
            continue
        if rows.groups[known[0]] in NATURAL_GROUPS:
            gains[known] = np.maximum(0.5, _ATLAS_PULL * (zooms[known] - _ATLAS_ZOOM))
        else:
            # A town whose Chinese name is kept even abroad is known the world over.
            is_world_known = _shipped_gazetteer().specific(rows.keys[known[0]], _NOWHERE)
            gains[known] = 2.5 if is_world_known and rows.groups[known[0]] == "settlement" else 1.5
    return gains


def has_established_name(rows: Described, asked: list[int]) -> NDArray[np.bool_]:
    """Whether the gazetteer has each of some rows' names, for any place."""
    keys = _shipped_gazetteer().keys()
    halves = (map(name_key, _halves(rows.places[row].name)) for row in asked)
    return np.array([not keys.isdisjoint(each) for each in halves])


def _country_of_map(rows: Described) -> str:
    """The country to assume for a row without one: a local hill is not the Matterhorn.

    It is that of most other rows, or else the one of whose well-known towns the map has the
    greatest share. A map of the world has none.
    """
    if rows.centres.spread() > _CONTINENT_DEGREES:
        return ""
    if stated := Counter(place.country for place in rows.places if place.country):
        return max(sorted(stated), key=stated.__getitem__)
    towns = {
        rows.places[row].name for row in np.flatnonzero(rows.categories == SETTLEMENT).tolist()
    }
    known = [place for place, _ in _shipped_gazetteer().entries() if place.category == SETTLEMENT]
    totals = Counter(place.country for place in known)
    found = Counter(place.country for place in known if place.name in towns)
    return max(sorted(found), key=lambda code: found[code] ** 2 / totals[code], default=_NOWHERE)


@cache
def _shipped_gazetteer() -> Gazetteer:
    return Gazetteer.load()
