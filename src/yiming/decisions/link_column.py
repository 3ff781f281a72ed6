"""The column `zh_link`, which says which feature a derived name's origin is."""

import re
from collections.abc import Sequence

import numpy as np

from yiming.decisions.identity import NOT_FOUND, FeatureIndex
from yiming.names.records import Bounds, FeatureRef, Place, Translation
from yiming.names.words import name_key
from yiming.spatial.nearby import Geometries, GeometryIndex, Keyed, numbered

_LINK = re.compile(r"(.*?) ?(?:\((-?\d+\.\d+) (-?\d+\.\d+)\))?", re.DOTALL)
_FARTHEST_ORIGIN_METRES = 50_000.0


def link_texts(ids: Sequence[str], geometries: Geometries) -> list[str]:
    """For each origin, its id and the centre of its bounds, such as `w31 (-76.57321 39.28020)`."""
    shapes = GeometryIndex(geometries)
    centres = zip(ids, shapes.centres.tolist(), shapes.located, strict=True)
    return [f"{id_} ({x:.5f} {y:.5f})".lstrip() if known else id_ for id_, (x, y), known in centres]


def origin_rows(
    places: Sequence[Place],
    geometries: Geometries | None,
    translations: Sequence[Translation],
    index: FeatureIndex | None = None,
) -> dict[int, int]:
    """For each derived row, the row of its origin, if the map has that feature.

    A file from Yiming 0.1 gives only the origin's name. There it is the nearest of that name.
    `index` is that of the places, if it is at hand.
    """
    derived = [row for row, translation in enumerate(translations) if translation.origin]
    if not derived:
        return {}
    index = index or FeatureIndex.of(places, geometries)
    linked = [row for row in derived if translations[row].link]
    refs = [_origin_ref(translations[row]) for row in linked]
    found = {
        row: own for row, own in zip(linked, index.find(refs), strict=True) if own != NOT_FOUND
    }
    names = {row: name_key(translations[row].origin) for row in derived}
    for row in derived:
        namesakes = index.rows_named.get(names[row], ())
        if len(namesakes) == 1 and not translations[row].link and namesakes[0] != row:
            found[row] = namesakes[0]
    unlinked = {row: names[row] for row in derived if not (translations[row].link or row in found)}
    if unlinked and geometries is not None:
        found |= _nearest_namesakes(unlinked, index, GeometryIndex(geometries))
    return found


def _origin_ref(translation: Translation) -> FeatureRef:
    parts = _LINK.fullmatch(translation.link)
    id_, x, y = parts.groups() if parts else ("", None, None)
    bounds: Bounds | None = (float(x), float(y), float(x), float(y)) if x and y else None
    return FeatureRef(translation.origin, id=id_, bounds=bounds)


def _nearest_namesakes(
    names: dict[int, str], index: FeatureIndex, shapes: GeometryIndex
) -> dict[int, int]:
    keys = numbered([*index.keys, *names.values()])
    everyone, rows = np.arange(len(index.keys)), np.array(list(names))
    feature = np.array([index.feature_of.get(row, NOT_FOUND) for row in range(len(everyone))])
    query, target, metres = shapes.near(
        Keyed(rows, keys[len(everyone) :]),
        Keyed(everyone, keys[: len(everyone)]),
        _FARTHEST_ORIGIN_METRES,
        lambda one, other: feature[rows[one]] != feature[other],
    )
    farthest_first = np.argsort(-metres, kind="stable")
    return dict(
        zip(rows[query[farthest_first]].tolist(), target[farthest_first].tolist(), strict=True)
    )
