"""The MapLibre style that draws a scene's tiles. It needs no server of glyphs or sprites."""

import html
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from yiming.geography.kinds import KINDS, LAND, SIMPLIFIED_CHINESE, FeatureKind
from yiming.maps.scene import Scene
from yiming.maps.tiles import opening_view

StyleLayer = dict[str, Any]

_SOURCE = "yiming"
_FONTS = [*SIMPLIFIED_CHINESE, "sans-serif"]
_ENGLISH = 0.82
_IS_DUE = ["<=", ["get", "min_zoom"], ["zoom"]]


def write_maplibre_style(scene: Scene, tiles: Path) -> None:
    """Write town.style.json beside town.pmtiles. It looks for the tiles beside the web page."""
    text = json.dumps(_style(scene, tiles.name), ensure_ascii=False, indent=1)
    tiles.with_suffix(".style.json").write_text(text + "\n", encoding="utf-8")


def _style(scene: Scene, tiles_name: str) -> dict[str, Any]:
    longitude, latitude, zoom = opening_view(scene)
    shapes = [KINDS[number] for number in sorted({shape.kind for shape in scene.shapes})]
    layers = [
        {"id": "land", "type": "background", "paint": {"background-color": LAND}},
        *(_area(kind) for kind in shapes if kind.fill),
        *_lines([kind for kind in shapes if kind.stroke]),
        *_points(has_dots=len(scene.shapes) < scene.dots.sum()),
        *([_shields()] if scene.shields else []),
        *_names(),
    ]
    source = {
        "type": "vector",
        "url": f"pmtiles://{quote(tiles_name)}",
        # MapLibre takes this for HTML.
        "attribution": html.escape(" · ".join(scene.notes)),
    }
    return {
        "version": 8,
        "name": scene.title,
        "center": [round(longitude, 6), round(latitude, 6)],
        "zoom": round(zoom, 1),
        "sources": {_SOURCE: source},
        "layers": layers,
    }


def _layer(name: str, shape: str, source_layer: str, *filters: Any, **parts: Any) -> StyleLayer:
    layer = {"id": name, "type": shape, "source": _SOURCE, "source-layer": source_layer}
    return layer | ({"filter": ["all", *filters]} if filters else {}) | parts


def _is(geometry: str) -> list[Any]:
    return ["in", ["geometry-type"], ["literal", [geometry, f"Multi{geometry}"]]]


def _is_kind(kind: FeatureKind) -> list[Any]:
    return ["==", ["get", "kind"], kind.name]


def _by_kind(field: str) -> list[Any]:
    """An expression for a field of each feature's kind."""
    usual = FeatureKind._field_defaults[field]
    own = [(kind.name, getattr(kind, field)) for kind in KINDS if getattr(kind, field) != usual]
    return ["match", ["get", "kind"], *(part for pair in own for part in pair), usual or False]


def _area(kind: FeatureKind) -> StyleLayer:
    paint = {"fill-color": kind.fill, "fill-outline-color": kind.casing or kind.stroke or kind.fill}
    return _layer(
        f"{kind.name} area", "fill", "shapes", _is_kind(kind), _is("Polygon"), paint=paint
    )


def _lines(kinds: list[FeatureKind]) -> Iterator[StyleLayer]:
    """Bare lines, then all casings, then the roads in them, so that roads join at crossings."""
    roads = [kind for kind in kinds if kind.casing]
    yield from (_line(kind, "line", kind.stroke) for kind in kinds if not kind.casing)
    yield from (_line(kind, "casing", kind.casing, wider=1.3) for kind in roads)
    yield from (_line(kind, "line", kind.stroke) for kind in roads)


def _line(kind: FeatureKind, part: str, colour: str | None, wider: float = 0) -> StyleLayer:
    stops = [(zoom, round(kind.width_at(zoom + 1) + wider, 2)) for zoom in (5, 8, 11, 14, 17)]
    width = ["interpolate", ["exponential", 1.4], ["zoom"], *(n for stop in stops for n in stop)]
    paint: dict[str, Any] = {"line-color": colour, "line-width": width}
    if kind.dash:
        paint["line-dasharray"] = [round(length / kind.width, 2) for length in kind.dash]
    layout = {"line-cap": "butt" if kind.dash else "round", "line-join": "round"}
    filters = _is_kind(kind), _is("LineString")
    return _layer(f"{kind.name} {part}", "line", "shapes", *filters, paint=paint, layout=layout)


def _points(*, has_dots: bool) -> Iterator[StyleLayer]:
    colour: dict[str, Any] = {"circle-color": _by_kind("dot")}
    if has_dots:
        faint = colour | {"circle-radius": 1.6, "circle-opacity": 0.7}
        yield _layer("small dots", "circle", "dots", paint=faint)
    is_bold = _by_kind("bold")
    far, near = ["case", is_bold, 2.4, 1.6], ["case", is_bold, 3.5, 2.4]
    paint = colour | {
        "circle-radius": ["step", ["zoom"], far, 9, near],
        "circle-stroke-color": "#ffffff",
        "circle-stroke-width": ["case", is_bold, 0.8, 0],
    }
    yield _layer("dots", "circle", "places", ["get", "dot"], _IS_DUE, paint=paint)


def _shields() -> StyleLayer:
    """A wide halo stands in for the plate, which would need a sprite."""
    layout = {
        "symbol-placement": "line",
        "symbol-spacing": 500,
        "text-field": ["get", "number"],
        "text-font": _FONTS,
        "text-size": 10,
        "text-rotation-alignment": "viewport",
    }
    colours = [part for kind in KINDS if kind.shield for part in (kind.name, kind.shield)]
    paint = {
        "text-color": "#ffffff",
        "text-halo-color": ["match", ["get", "kind"], *colours, colours[1]],
        "text-halo-width": 2.5,
    }
    return _layer("route numbers", "symbol", "routes", layout=layout, paint=paint)


def _names() -> Iterator[StyleLayer]:
    """MapLibre places the top layer's labels first, and within a layer the lowest rank."""
    chinese, english = ["get", "name_zh"], ["get", "name"]
    is_one_name = ["any", ["==", chinese, english], ["==", chinese, ""], ["==", english, ""]]
    both = ["format", chinese, {}, "\n", {}, english, {"font-scale": _ENGLISH}]
    one = ["format", ["case", ["==", chinese, ""], english, chinese], {}]
    layout = {
        "text-field": ["case", is_one_name, one, both],
        # MapLibre takes the weight from the first font's name.
        "text-font": [
            "case",
            _by_kind("bold"),
            ["literal", [f"{_FONTS[0]} Bold", *_FONTS]],
            ["literal", _FONTS],
        ],
        "text-size": _by_kind("size"),
        "text-line-height": 1.15,
        "text-max-width": 12,
        "text-padding": 5,
        "symbol-sort-key": ["get", "rank"],
    }
    paint = {"text-color": _by_kind("ink"), "text-halo-color": "#fcfbf7", "text-halo-width": 1.3}
    beside = [("left", 0.5, 0), ("right", -0.5, 0), ("top", 0, 0.5), ("bottom", 0, -0.5)]
    anchors = [part for side, *offset in beside for part in (side, offset)]
    at_point = layout | {
        "text-justify": "auto",
        "text-variable-anchor-offset": [
            "case",
            ["get", "dot"],
            ["literal", anchors],
            ["literal", ["center", [0, 0], *anchors]],
        ],
    }
    along = layout | {"symbol-placement": "line", "symbol-spacing": 400, "text-padding": 1}
    along["text-max-angle"] = 20  # On a sharper bend, the characters of the inner line collide.
    # Points that are just due give way to the streets, and the streets to long-standing points.
    is_major = ["<=", ["get", "min_zoom"], ["-", ["zoom"], 2]]
    for name, filters, own in (
        ("minor names", [_is("Point"), _IS_DUE, ["!", is_major]], at_point),
        ("names along lines", [_is("LineString"), _IS_DUE], along),
        ("major names", [_is("Point"), is_major], at_point),
    ):
        yield _layer(name, "symbol", "places", *filters, layout=own, paint=paint)
