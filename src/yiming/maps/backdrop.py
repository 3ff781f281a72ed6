"""The roads, water and buildings of an OpenStreetMap extract that have no name."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from yiming.formats import Table
from yiming.formats.geometry import Geometries
from yiming.formats.osm import category_tag, is_from_osm, is_named, read_bounds, read_features
from yiming.formats.provenance import extract_of
from yiming.geography.attributes import UNDERGROUND_KEYS, is_underground
from yiming.geography.kinds import KIND_NUMBERS, KINDS, kind_below_ground, kind_number
from yiming.names.records import Bounds
from yiming.progress import log

_DRAWN_KEYS = (
    "highway", "railway", "waterway", "natural", "landuse", "leisure", "building", "amenity",
    "man_made",
)  # fmt: skip
_PAVEMENTS = ("sidewalk", "crossing")
_HAIR = 1e-7


class Backdrop(NamedTuple):
    geometries: Geometries
    kinds: list[int]
    refs: list[str]
    """Each road's route numbers."""
    frame: Bounds | None


def backdrop_of(table: Table, extract: Path | None = None) -> Backdrop:
    """What `extract`, or else the extract that the table was made from, has besides its names."""
    if not (extract := extract or extract_of(table)):
        if is_from_osm(table):
            log.warning(
                "The extract that %s was made from is not here, so the map lacks its unnamed "
                "roads, buildings and water. Put it beside the file, or give --backdrop.",
                table.source,
            )
        return Backdrop(np.array([], dtype=object), [], [], None)
    geometries, kinds, refs, coasts = [], [], [], []
    for _, tags, geometry in read_features(extract, _is_drawn):
        is_below = is_underground(*(tags.get(key, "") for key in UNDERGROUND_KEYS))
        kind = (kind_below_ground if is_below else kind_number)(category_tag(tags))
        if tags.get("natural") == "coastline":
            coasts.append(geometry)
        elif not KINDS[kind].hidden and KINDS[kind].name != "other":
            geometries.append(geometry)
            kinds.append(kind)
            refs.append(tags.get("ref", ""))
    frame = read_bounds(extract)
    seas = _seas([c for c in coasts if isinstance(c, shapely.LineString)], frame)
    kinds += [KIND_NUMBERS["sea"]] * len(seas)
    return Backdrop(
        np.array(geometries + seas, dtype=object), kinds, refs + [""] * len(seas), frame
    )


def _is_drawn(tags: Any) -> bool:
    if is_named(tags):
        return bool(tags.get("natural") == "coastline")
    return any(key in tags for key in _DRAWN_KEYS) and tags.get("footway") not in _PAVEMENTS


def _seas(coasts: list[shapely.LineString], frame: Bounds | None) -> list[shapely.Polygon]:
    """The parts of the frame that are sea: a coastline has the water on its right."""
    if not coasts or frame is None:
        return []
    box = shapely.box(*frame)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([box.exterior, *coasts])]))
    corners = [shapely.get_coordinates(coast) for coast in coasts]
    middles = np.concatenate([(each[1:] + each[:-1]) / 2 for each in corners])
    steps = np.concatenate([np.diff(each, axis=0) for each in corners])
    right = steps[:, ::-1] * [_HAIR, -_HAIR] / np.hypot(*steps.T).clip(_HAIR)[:, None]

    def count(face: shapely.Polygon, points: Any) -> int:
        return int(shapely.contains_xy(face, points).sum())

    return [face for face in faces if count(face, middles + right) > count(face, middles - right)]
