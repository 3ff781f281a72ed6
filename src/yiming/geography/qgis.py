"""A layer's default style for QGIS: the symbols of Yiming's maps, with labels in both languages.

The style reads the layer's own columns, so a name that is corrected in QGIS is drawn at once. It
ranks labels with an expression over category, size and fame, which is a rough form of
`prominence` that needs no column of its own.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from yiming.formats import Table
from yiming.geography.kinds import (
    KIND_NUMBERS,
    KINDS,
    LAND,
    SIMPLIFIED_CHINESE,
    FeatureKind,
    kind_number,
)
from yiming.geography.prominence import LAST_ZOOM, is_out_of_use, usual_zoom
from yiming.names.columns import (
    STATUS_COLUMNS,
    categories_in,
    category_paths,
    first_filled,
    name_paths,
)
from yiming.names.house_style import HouseStyle
from yiming.names.tables import Columns, name_zh_column

_POINTS, _LINES, _AREAS = range(3)
_SCALE_AT_ZOOM_0 = 591_657_550
_ZOOM = f"log(2, {_SCALE_AT_ZOOM_0} / coalesce(@map_scale, 20000))"
_POINTS_PER_PIXEL = 0.75
_ALWAYS_DUE = 100
"""About so many of a layer's first labels show at any scale, so that no map opens blank."""
_EARLY = 0.5
"""By how many zooms a label may come before it is due, if it finds room."""
_BURIED = r"""regexp_match("tags", '"(tunnel|type)": ?"(yes|culvert|flooded|waterway)"')"""
"""A line in a tunnel, or a river's relation, which repeats its ways with the buried ones."""
_FAMOUS = r"""regexp_match("tags", '"wiki(data|pedia)":')"""
_TITLES = {
    "hidden": "线路、边界、站台 Route, boundary or platform",
    "other": "其他 Other",
    "quarter": "街区 District",
}
# The numbers of QgsPalLayerSettings: placements beside a point, along a line and amid an area.
_PLACEMENTS = {_POINTS: 6, _LINES: 2, _AREAS: 1}


class _Contents(NamedTuple):
    """What a style must know of a layer's rows. The texts are expressions of QGIS."""

    label: str
    category: str
    categories: dict[str, str]
    """Each value of `category`, with the category that it stands for."""
    counts: Counter[str]
    """How many rows have each value."""
    out_of_use: str
    fame: str
    """The zooms by which a label is brought forward."""
    most_fame: float
    has_tags: bool


def qgis_style(
    tables: Iterable[Table], dimension: int, columns: Columns, category: str, style: HouseStyle
) -> str:
    """The QML for a layer of translated rows: points, lines or areas, by their `dimension`."""
    contents = _contents(tables, columns, category, style)
    values_by_kind = defaultdict(list)
    for value in sorted(contents.counts):
        values_by_kind[_kind(contents.categories[value], dimension)].append(value)
    if all(KINDS[number].hidden for number in values_by_kind):  # Such as a file of bus routes.
        values_by_kind.clear()

    root = Element(
        "qgis", version="3.22.0", styleCategories="Symbology|Labeling", labelsEnabled="1"
    )
    renderer = _add(root, "renderer-v2", type="RuleRenderer", symbollevels=1)
    symbol_rules, symbols = _add(renderer, "rules", key=_key("symbols")), _add(renderer, "symbols")
    label_rules = _add(_add(root, "labeling", type="rule-based"), "rules", key=_key("labels"))
    always_due = _zoom_of_first_labels(contents)
    other = KIND_NUMBERS["other"]
    for number in [*sorted(values_by_kind.keys() - {other}, reverse=True), other]:
        kind, values = KINDS[number], values_by_kind[number]
        condition = _is_in(contents.category, values)
        if number == other:  # This also takes the categories that are added in QGIS later.
            listed = (v for n, own in values_by_kind.items() if n != other for v in own)
            condition = f"NOT {_is_in(contents.category, listed)}"
        title = " ".join(kind.legend) or _TITLES.get(kind.name, kind.name)
        rule = _add(symbol_rules, "rule", key=_key(kind.name), filter=condition, label=title)
        labels = _add(label_rules, "rule", key=_key(title), filter=condition, description=title)
        if kind.hidden:  # Its rules are there to be ticked.
            rule.set("checkstate", "0")
            labels.set("active", "0")
            kind = KINDS[other]
        is_shown = "TRUE"
        if dimension == _LINES and contents.has_tags and not kind.casing:
            is_shown = f"NOT {_BURIED}"
        rule.set("symbol", str(number))
        symbols.append(_symbol(kind, number, dimension, is_shown))
        zoom = _due_zoom(contents, values, dimension)
        is_due = f"{zoom} <= max({always_due:g}, {_ZOOM} + {_EARLY})"
        show = f"{is_shown} AND NOT {contents.out_of_use} AND {is_due}"
        # QGIS skips a whole rule by its scales much sooner than it tests each feature.
        earliest = min(map(_zoom_of, map(contents.categories.__getitem__, values)), default=0)
        if dimension != _AREAS and (earliest := earliest - contents.most_fame) > always_due:
            labels.set("scalemaxdenom", f"{_SCALE_AT_ZOOM_0 / 2 ** (earliest - _EARLY):.0f}")
        labels.append(_label_settings(kind, dimension, contents.label, zoom, show))
    _add(root, "layerGeometryType").text = str(dimension)
    return tostring(root, encoding="unicode")


def _contents(
    tables: Iterable[Table], columns: Columns, default_category: str, style: HouseStyle
) -> _Contents:
    counts: Counter[str] = Counter()
    meanings: dict[str, set[str]] = defaultdict(set)
    statuses: set[str] = set()
    for table in tables:
        paths, status_columns = (
            category_paths(table, columns.category),
            table.matching(STATUS_COLUMNS),
        )
        values = first_filled(table, paths)
        counts.update(values)
        found = categories_in(table, columns.category, default_category)
        for value, category in set(zip(values, found, strict=True)):
            meanings[value].add(category)
        statuses.update(first_filled(table, status_columns))
    chinese = _first_filled(table, [name_zh_column(table)])
    english = _first_filled(table, name_paths(table, columns.name))
    has_tags = "tags" in table.frame.columns
    # Each sign of fame is an expression from 0 to 1, with the zooms that it is worth.
    fame = {f"({_FAMOUS} > 0)": 1.0} if has_tags else {}
    for column in table.matching(["zh_source"]):
        fame[_is_in(_field(column), ["gazetteer", "existing"])] = 1.5
    for column in table.matching(["population", "pop_max"])[:1]:
        fame[f"try(clamp(0, log10(1 + to_real({_field(column)}) / 1000) / 4, 1))"] = 4
    unlabelled = [status for status in statuses if is_out_of_use(status) or style.omits(status)]
    return _Contents(
        label=f"array_to_string(array_filter(array_distinct(array({chinese}, {english})), "
        "@element <> ''), '\\n')",
        category=_first_filled(table, paths),
        categories={value: min(own) if len(own) == 1 else "" for value, own in meanings.items()},
        counts=counts,
        out_of_use=_is_in(_first_filled(table, status_columns), unlabelled),
        fame=" + ".join(f"{zooms} * coalesce({sign}, 0)" for sign, zooms in fame.items()) or "0",
        most_fame=sum(fame.values()),
        has_tags=has_tags,
    )


def _kind(category: str, dimension: int) -> int:
    """A line or an area of a kind that has no such symbol is drawn plainly."""
    kind = KINDS[number := kind_number(category)]
    is_drawn = (True, kind.stroke, kind.fill or kind.stroke)[dimension]
    return number if is_drawn or kind.hidden else KIND_NUMBERS["other"]


def _zoom_of(category: str) -> float:
    return min(usual_zoom(category), LAST_ZOOM)


def _zoom_of_first_labels(contents: _Contents) -> float:
    zooms = sorted((_zoom_of(contents.categories[v]), n) for v, n in contents.counts.items())
    total = 0
    for zoom, count in zooms:
        if (total := total + count) >= _ALWAYS_DUE:
            return zoom
    return LAST_ZOOM


def _due_zoom(contents: _Contents, values: list[str], dimension: int) -> str:
    """An expression for the zoom at which a feature with one of these categories is due."""
    by_zoom = defaultdict(list)
    for value in values:
        by_zoom[_zoom_of(contents.categories[value])].append(value)
    *rare, usual = sorted(by_zoom, key=lambda zoom: len(by_zoom[zoom])) or [_zoom_of("")]
    cases = "".join(f"WHEN {_is_in(contents.category, by_zoom[z])} THEN {z:g} " for z in rare)
    zoom = f"CASE {cases}ELSE {usual:g} END" if rare else f"{usual:g}"
    # An area 200 m across gains a zoom, and another for each doubling.
    size = " - log(4, 1 + coalesce($area, 0) / 13000)" if dimension == _AREAS else ""
    return f"({zoom} - ({contents.fame}){size})"


def _symbol(kind: FeatureKind, number: int, dimension: int, is_shown: str) -> Element:
    symbol = Element("symbol", name=str(number), type=("marker", "line", "fill")[dimension])

    def add(shape: str, level: int, expressions: Mapping[str, str], **options: Any) -> None:
        layer = _add(symbol, "layer", **{"class": shape, "pass": level, "enabled": 1})
        _add_options(layer, options)
        _add_expressions(layer, "data_defined_properties", expressions)

    if dimension == _POINTS:
        size = 4.5 if kind.bold or kind.marker in ("square", "diamond") else 2.2
        shape = kind.marker.replace("none", "circle")
        # The dots of a whole country are small, so that they draw its outline.
        sizes = {} if kind.bold else {"size": f"{size} * clamp(0.45, ({_ZOOM} - 6) / 6, 1.2)"}
        options = {"name": shape, "size": size, "size_unit": "Point", "outline_style": "no"}
        add("SimpleMarker", number, sizes, color=_colour(kind.dot), **options)
    elif dimension == _AREAS:
        outline = _colour(kind.stroke if kind.stroke and not kind.casing else "#d6cec2")
        # A district lies over the areas of other layers, which must show through it.
        is_filled = kind.fill and kind.name not in ("region", "country")
        options = {"style": "solid" if is_filled else "no", "outline_width": 0.1}
        add("SimpleFill", number, {}, color=_colour(kind.fill), outline_color=outline, **options)
    else:
        # All casings lie under all roads, so that roads join at crossings.
        for colour, wider, level in ((kind.casing, 1.6, number), (kind.stroke, 0, number + 100)):
            if colour:
                widths = [
                    f"{(kind.width_at(z) + wider) * _POINTS_PER_PIXEL:.2f}" for z in range(21)
                ]
                width = f"array({', '.join(widths)})[round(clamp(0, {_ZOOM}, 20))]"
                add(
                    "SimpleLine",
                    level if kind.casing else 0,
                    {"outlineWidth": width, "enabled": is_shown},
                    line_color=_colour(colour),
                    line_width=widths[15],
                    line_width_unit="Point",
                    line_style="dash" if kind.dash else "solid",
                    capstyle="flat" if kind.dash else "round",
                    joinstyle="round",
                )
    return symbol


def _label_settings(kind: FeatureKind, dimension: int, label: str, zoom: str, show: str) -> Element:
    settings = Element("settings")
    style = _add(
        settings,
        "text-style",
        fieldName=label,
        isExpression=1,
        fontFamily=SIMPLIFIED_CHINESE[0],
        fontSize=round(0.9 * kind.size * _POINTS_PER_PIXEL, 1),
        fontSizeUnit="Point",
        fontWeight=75 if kind.bold else 50,
        textColor=_colour(kind.ink),
        multilineHeight=0.8,
    )
    families = _add(style, "families")
    for family in SIMPLIFIED_CHINESE:
        _add(families, "family", name=family)
    halo = {"bufferSize": 0.6, "bufferSizeUnits": "MM", "bufferJoinStyle": 128}
    _add(style, "text-buffer", bufferDraw=1, bufferColor=_colour(LAND), bufferOpacity=0.9, **halo)
    centred, following_placement = 1, 3
    align = following_placement if dimension == _POINTS else centred
    _add(settings, "text-format", multilineAlign=align, autoWrapLength=26, wrapChar="")
    _add(
        settings,
        "placement",
        placement=_PLACEMENTS[dimension],
        placementFlags=1,  # On the line.
        dist=0.8 if dimension == _POINTS else 0,
        distUnits="MM",
        centroidInside=1,
        priority=5,
        predefinedPositionOrder="R,L,TR,BR,TL,BL,T,B",
    )
    # Trying names on a heap of streets that are too short to carry them takes QGIS many seconds.
    limit = {
        "limitNumLabels": 1,
        "maxNumLabels": 1000,
        "minFeatureSize": 10 * (dimension == _LINES),
    }
    _add(settings, "rendering", drawLabels=1, mergeLines=1, obstacle=0, **limit)
    priority = f"clamp(0, ({LAST_ZOOM:g} - {zoom}) / 1.6, 10)"
    _add_expressions(settings, "dd_properties", {"Show": show, "Priority": priority})
    return settings


def _add(parent: Element, tag: str, /, **attributes: Any) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def _add_options(parent: Element, options: Mapping[str, Any], **attributes: str) -> None:
    """A nested dictionary, as QGIS stores one."""
    group = _add(parent, "Option", type="Map", **attributes)
    for name, value in options.items():
        if isinstance(value, dict):
            _add_options(group, value, name=name)
        else:
            _add(group, "Option", name=name, type="QString", value=value)


def _add_expressions(parent: Element, tag: str, expressions: Mapping[str, str]) -> None:
    """The properties of a symbol or a label that an expression gives for each feature."""
    properties = {
        name: {"active": "true", "type": 3, "expression": expression}
        for name, expression in expressions.items()
    }
    _add_options(_add(parent, tag), {"type": "collection", "properties": properties})


def _key(name: str) -> str:
    return f"{{{uuid.uuid5(uuid.NAMESPACE_OID, name)}}}"


def _colour(code: str | None) -> str:
    return ",".join(map(str, [*bytes.fromhex((code or LAND)[1:]), 255]))


def _field(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _text(value: str) -> str:
    """A value of the file as a literal, whatever it holds. XML has no control characters."""
    printable = "".join(character if character >= " " else " " for character in value)
    return "'" + printable.replace("\\", "\\\\").replace("'", "''") + "'"


def _is_in(expression: str, values: Iterable[str]) -> str:
    listed = ", ".join(map(_text, sorted(values)))
    return f"({expression} IN ({listed}))" if listed else "FALSE"


def _first_filled(table: Table, paths: Iterable[str]) -> str:
    """`first_filled` as an expression. A nested value is stored as JSON."""
    cells = []
    for path in paths:
        column, *keys = [path] if path in table.frame.columns else path.split(".")
        cell = _field(column)
        if keys:
            cell = f"try(from_json({cell}){''.join(f'[{_text(key)}]' for key in keys)})"
        cells.append(f"trim({cell})")
    cells[:-1] = [f"nullif({cell}, '')" for cell in cells[:-1]]
    return f"coalesce({', '.join([*cells, _text('')])})"
