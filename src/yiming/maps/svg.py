"""A drawing as SVG, with live text in layers that Inkscape and Illustrator list by name."""

import base64
import math
import re
from pathlib import Path
from typing import Any

from lxml import etree

from yiming.geography.kinds import SIMPLIFIED_CHINESE
from yiming.maps.fonts import Fonts
from yiming.maps.graphics import HALO, HALO_WIDTH, Drawing, Lettering, PageLayer, Paths
from yiming.maps.paper import PIXELS_PER_MM

_SVG = "http://www.w3.org/2000/svg"
_INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"
_XLINK = "http://www.w3.org/1999/xlink"
_EMBEDDED = "Embedded subset"
_ANCHORS = {0: None, 0.5: "middle", 1: "end"}


def save_svg(drawing: Drawing, fonts: Fonts, file: Path) -> None:
    """The text names its font. For a browser that lacks it, the characters used are embedded."""
    families = dict.fromkeys([fonts.families[0], _EMBEDDED, *SIMPLIFIED_CHINESE[:2]])
    root = etree.Element(
        f"{{{_SVG}}}svg",
        {
            "width": f"{drawing.width / PIXELS_PER_MM:.1f}mm",
            "height": f"{drawing.height / PIXELS_PER_MM:.1f}mm",
            "viewBox": f"0 0 {drawing.width:.2f} {drawing.height:.2f}",
            "font-family": ", ".join([*(f"'{family}'" for family in families), "sans-serif"]),
            "stroke-linejoin": "round",
            "text-rendering": "geometricPrecision",
            "{http://www.w3.org/XML/1998/namespace}lang": "zh-Hans",
        },
        nsmap={None: _SVG, "inkscape": _INKSCAPE, "xlink": _XLINK},
    )
    _add(root, "title").text = "".join(filter(str.isprintable, drawing.title))
    definitions = _add(root, "defs")
    _add(definitions, "style").text = "".join(
        f"@font-face {{ font-family: '{_EMBEDDED}'; font-weight: {700 if bold else 400}; "
        "src: url(data:font/ttf;base64,"
        f"{base64.b64encode(fonts.subset(drawing.characters(bold), bold)).decode()}) }}\n"
        for bold in (False, True)
    )
    for layer in drawing.layers:
        _add_layer(root, layer, definitions)
    etree.indent(root, " ")
    file.write_bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True))


def _add(parent: Any, tag: str, **attributes: Any) -> Any:
    """A new child. An underscore in an attribute's name is a hyphen, and None leaves it out."""
    written = {
        name.replace("_", "-"): f"{value:.2f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
        if value is not None
    }
    return etree.SubElement(parent, f"{{{_SVG}}}{tag}", written)


def _group(parent: Any, name: str, prefix: str = "") -> Any:
    group = _add(parent, "g", id=prefix + re.sub(r"\W+", "-", name.lower()))
    group.set(f"{{{_INKSCAPE}}}groupmode", "layer")
    group.set(f"{{{_INKSCAPE}}}label", name)
    return group


def _add_layer(parent: Any, layer: PageLayer, definitions: Any) -> None:
    # The halo is a stroked clone under the names, so that it follows when they are edited.
    halo = layer.has_halo and _add(
        _group(parent, f"Halo of {layer.name}"), "use", stroke=HALO, stroke_width=HALO_WIDTH
    )
    group = _group(parent, layer.name, f"{parent.get('id')}-" if parent.get("id") else "")
    if halo is not False:
        halo.set(f"{{{_XLINK}}}href", f"#{group.get('id')}")
    if box := layer.clip:
        clip = _add(definitions, "clipPath", id=f"{group.get('id')}-clip")
        _add(clip, "rect", x=box.left, y=box.top, width=box.width, height=box.height)
        group.set("clip-path", f"url(#{clip.get('id')})")
    for mark in layer.marks:
        if isinstance(mark, PageLayer):
            _add_layer(group, mark, definitions)
        elif isinstance(mark, Lettering):
            _add_text(group, mark)
        else:
            _add_paths(group, mark)


def _add_paths(group: Any, paths: Paths) -> None:
    _add(
        group,
        "path",
        fill=paths.fill or "none",
        stroke=paths.stroke,
        stroke_width=paths.stroke and paths.width,
        stroke_linecap=None if paths.dash or paths.closed else "round",
        stroke_dasharray=paths.dash and " ".join(map(str, paths.dash)),
        stroke_opacity=None if paths.opacity == 1 else paths.opacity,
        d=paths.written("M%.1f %.1f", " %.1f %.1f", "Z"),
    )


def _add_text(group: Any, text: Lettering) -> None:
    turn = f"rotate({math.degrees(text.angle):.2f} {text.x:.2f} {text.y:.2f})"
    _add(
        group,
        "text",
        x=text.x,
        y=text.y,
        font_size=text.size,
        font_weight="bold" if text.bold else None,
        fill=text.ink,
        text_anchor=_ANCHORS[text.align],
        transform=turn if text.angle else None,
        rotate=-90 if text.upright else None,
    ).text = text.text
