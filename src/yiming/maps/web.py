"""A scene as the data of static/map.js, and as one web page that needs no network."""

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import numpy as np
import opencc
import shapely

from yiming.geography import aliases_of, localities_of
from yiming.geography.kinds import BEYOND, KINDS, LAND
from yiming.geography.plain_words import category_words, flag_words, source_words
from yiming.geography.prominence import LAST_ZOOM
from yiming.maps.coasts import with_coasts
from yiming.maps.scene import Scene
from yiming.names.chinese import is_chinese, simplified
from yiming.names.datafiles import read_rows, split_cell
from yiming.names.pinyin import spellings_of

STATIC = Path(__file__).with_name("static")
SCRIPTS = ("leaflet/leaflet.js", "labels.js", "base.js", "map.js", "search.js")
STYLES = ("leaflet/leaflet.css", "map.css")
"""The files under STATIC that a page must load, in order, to call `YimingMap.create`."""

_UNITS_PER_METRE = 4

Value = TypeVar("Value", bound=Hashable)


def map_data(scene: Scene) -> dict[str, Any]:
    """What `YimingMap.create` takes, ready for JSON. Positions are whole numbers from a corner."""
    scene = with_coasts(scene)
    corner = np.array(scene.view[:2])

    def units(points: Any) -> list[int]:
        metres = np.nan_to_num(np.reshape(points, (-1, 2)) - corner)
        return list(np.rint(metres * _UNITS_PER_METRE).astype(int).ravel().tolist())

    def paths(geometries: list[shapely.Geometry | None]) -> list[list[list[int]]]:
        """Each area's rings, or each line alone."""
        shapes = np.array(geometries, object)
        rings, owners = shapely.get_rings(shapes, return_index=True)
        lines = np.flatnonzero(shapely.get_dimensions(shapes) == 1)
        parts = np.concatenate([rings, shapes[lines]])
        numbers = units(shapely.get_coordinates(parts))
        ends = (2 * shapely.get_num_coordinates(parts)).cumsum().tolist()
        found: list[list[list[int]]] = [[] for _ in geometries]
        for owner, start, end in zip([*owners, *lines], [0, *ends], ends, strict=False):
            found[owner].append(numbers[start:end])
        return found

    shapes = paths([shape.geometry for shape in scene.shapes])
    lines = paths([label.line for label in scene.labels])
    return {
        "land": LAND,
        "beyond": BEYOND,
        "kinds": [kind._replace(match=(), legend=())._asdict() for kind in KINDS],
        "credit": " · ".join(scene.notes),
        "corner": corner.tolist(),
        "unit": 1 / _UNITS_PER_METRE,
        "view": units(scene.view),
        "frame": scene.frame and units(scene.frame),
        "edge": scene.edge and units(scene.edge),
        "hasCoasts": scene.has_coasts,
        "names": [place.name for place in scene.places],
        "chinese": [translation.name_zh for translation in scene.translations],
        "rowKinds": scene.kinds,
        "features": scene.ranking.feature.tolist(),
        "zooms": (LAST_ZOOM - scene.ranking.prominence).round(1).tolist(),
        "lastZoom": LAST_ZOOM,
        "anchors": units(scene.anchors),
        "unlocated": np.flatnonzero(np.isnan(scene.anchors[:, 0])).tolist(),
        "outside": np.flatnonzero(scene.outside).tolist(),
        "dots": scene.dots.astype(int).tolist(),
        "shapes": [
            [kind, row, int(shapely.get_dimensions(geometry) == 2), own]
            for (kind, row, geometry), own in zip(scene.shapes, shapes, strict=True)
        ],
        "labels": [[label.row, *own] for label, own in zip(scene.labels, lines, strict=True)],
        "shields": [
            [number, kind, [units(shapely.get_coordinates(road)) for road in roads]]
            for number, kind, roads in scene.shields
        ],
        "inside": {label.row: units(label.inside) for label in scene.labels if label.inside},
        "labelStates": scene.label_states,
    }


def search_tables(chinese: Iterable[str]) -> dict[str, Any]:
    """What `YimingSearch.create` needs to know of the languages, for names with these texts."""
    characters = sorted(filter(is_chinese, set("".join(chinese))))
    simple = simplified(" ".join(characters)).split()
    # Traditional forms are only looked for here, so a wrong conversion does no harm.
    traditional = opencc.OpenCC("s2t").convert(" ".join(simple)).split()
    pairs = [*zip(traditional, simple, strict=True), *zip(characters, simple, strict=True)]
    abbreviations: dict[str, set[str]] = defaultdict(set)
    for shorts, *meanings in read_rows("abbreviations.tsv"):
        for meaning in filter(None, meanings[:2]):
            forms = {*split_cell(shorts.lower()), meaning.lower()}
            for form in forms:
                abbreviations[form] |= forms - {form}
    return {
        "abbreviations": {
            # These are patterns: St stands for the whole word Saint, and not for its start.
            word: sorted(rf"{form}\b" for form in forms)
            for word, forms in sorted(abbreviations.items())
        },
        "simplified": {one: other for one, other in dict(pairs).items() if one != other},
        "pinyin": {character: spellings_of(character) for character in simple},
    }


def _details(scene: Scene) -> dict[str, Any]:
    """What the page says of each row besides its names, by column."""
    translations = scene.translations
    localities = localities_of(
        scene.table, scene.places, scene.positions, translations, scene.ranking
    )
    return {
        "ids": [place.id for place in scene.places],
        "aliases": aliases_of(scene.table, scene.places),
        "categories": interned(map(category_words, scene.ranking.categories)),
        "localities": interned(each and (each.name, each.name_zh) for each in localities),
        "directions": interned(each and each.phrase for each in localities),
        "sources": interned(source_words(each.source) for each in translations),
        "flags": interned(tuple(map(flag_words, each.flags)) for each in translations),
        "percents": [round(100 * each.confidence) for each in translations],
        "alternatives": ["、".join(each.alternatives) for each in translations],
        "originNames": {row: each.origin for row, each in enumerate(translations) if each.origin},
        "originRows": scene.ranking.origins,
    }


def interned(column: Iterable[Value]) -> dict[str, Any]:
    """A column of few distinct values, as those values and each row's index among them."""
    numbers: dict[Value, int] = {}
    rows = [numbers.setdefault(value, len(numbers)) for value in column]
    return {"values": list(numbers), "rows": rows}


def page_of(scene: Scene) -> str:
    """One HTML file, whose policy lets it run its own script and fetch nothing."""

    def joined(*names: str) -> str:
        return "\n".join((STATIC / name).read_text("utf-8") for name in names)

    def allowed(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    script, style = joined(*SCRIPTS, "page.js"), joined(*STYLES, "page.css")

    def embedded(data: dict[str, Any]) -> str:
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")

    data = map_data(scene)
    return (
        jinja2.Environment(autoescape=True)
        .from_string(joined("page.html"))
        .render(
            title=scene.title,
            policy=f"default-src 'none'; img-src data:; script-src {allowed(script)}; "
            f"style-src {allowed(style)}",
            script=script,
            style=style,
            licence=joined("leaflet/LICENSE"),
            data=embedded(data),
            details=embedded(_details(scene) | {"search": search_tables(data["chinese"])}),
        )
    )
