"""OpenStreetMap XML.

Osmium takes only the API's dialect. Overpass may write ways before their nodes, an object twice, or
positions inside a way; JOSM numbers new objects below zero and keeps those that were deleted.
"""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from yiming.errors import InputError
from yiming.formats.files import check_size, damaged
from yiming.formats.osm.objects import NAME_KEYS, Bounds, OsmObject, Position, Tags, Wanted

_TITLE = "OpenStreetMap XML"
_OBJECTS = ("node", "way", "relation")
_BOX = ("minlon", "minlat", "maxlon", "maxlat")

_Reference = str | Position
"""A node's id, or its position where the file gives that in place."""
_Member = tuple[str, str, list[_Reference]]
"""The type and id of a relation's member, and what the file gives of its nodes in place."""


def xml_bounds(path: Path) -> Bounds | None:
    """The box round all that the file's start names. JOSM names one for each download."""
    boxes = []
    for element in _elements(path):
        if element.tag in _OBJECTS:
            break
        if element.tag == "bounds" and (box := _box(element)):
            boxes.append(box)
    if not boxes:
        return None
    west, south, east, north = zip(*boxes, strict=True)
    return min(west), min(south), max(east), max(north)


def xml_objects(path: Path, wanted: Wanted) -> Iterator[OsmObject]:
    positions: dict[str, Position] = {}
    ways: dict[str, list[_Reference]] = {}
    relations: dict[str, list[_Member]] = {}
    found: dict[tuple[str, str], tuple[Tags, list[Position]]] = {}
    for element in _elements(path):
        kind, number = element.tag, element.get("id", "")
        if kind not in _OBJECTS or _is_deleted(element):
            continue
        if kind == "node":
            if position := _position(element):
                positions[number] = position
        elif kind == "way":
            ways[number] = _nodes(element) or ways.get(number, [])
        else:
            relations[number] = _members(element) or relations.get(number, [])
        if len(element):
            tags = {tag.get("k", ""): tag.get("v", "") for tag in element.iterchildren("tag")}
            if wanted(tags) and (kind != "node" or any(key in tags for key in NAME_KEYS)):
                found[kind, number] = tags, _centre(element)

    def located(references: list[_Reference]) -> list[Position]:
        each = (positions.get(node) if isinstance(node, str) else node for node in references)
        return list(filter(None, each))

    for (kind, number), (tags, centre) in found.items():
        members = relations[number] if kind == "relation" else []
        nodes = located([number] if kind == "node" else ways[number] if kind == "way" else [])
        nodes += [
            xy for role, ref, own in members if role == "node" for xy in located(own or [ref])
        ]
        lines = [located(own or ways.get(ref, [])) for role, ref, own in members if role == "way"]
        yield OsmObject(kind[0] + number, tags, nodes or centre, lines)


def _elements(path: Path) -> Iterator[Any]:
    """Each child of the <osm> element, which is emptied once the caller has seen it."""
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix.lower(), open)
    try:
        with opener(path, "rb") as file:
            tags = (*_OBJECTS, "bounds", "remark")
            events = etree.iterparse(file, tag=tags, resolve_entities=False)
            for count, (_, element) in enumerate(events):
                root = element.getparent()
                if root is not None and root.tag == "osm":
                    _check_remark(element, path)
                    yield element
                    del root[: root.index(element)]
                if not count % 10_000:
                    check_size(file.tell(), str(path))
    except (etree.XMLSyntaxError, EOFError, OSError, zlib.error) as error:
        raise damaged(path, _TITLE, error) from None
    if events.root.tag != "osm":
        raise damaged(path, _TITLE, f"it starts with <{events.root.tag}>, not <osm>")


def _check_remark(element: Any, path: Path) -> None:
    """Overpass ends an answer with a remark if it ran out of time or memory."""
    if element.tag == "remark" and "runtime error" in (remark := (element.text or "").strip()):
        raise InputError(f"{path} is incomplete ({remark[:100]}); run the Overpass query again")


def _is_deleted(element: Any) -> bool:
    return bool(element.get("action") == "delete" or element.get("visible") == "false")


def _nodes(element: Any) -> list[_Reference]:
    return [_position(node) or node.get("ref", "") for node in element.iterchildren("nd")]


def _members(relation: Any) -> list[_Member]:
    return [
        (each.get("type"), each.get("ref"), [own] if (own := _position(each)) else _nodes(each))
        for each in relation.iterchildren("member")
    ]


def _position(element: Any) -> Position | None:
    try:
        return float(element.get("lon")), float(element.get("lat"))
    except (TypeError, ValueError):
        return None


def _box(element: Any) -> Bounds | None:
    try:
        west, south, east, north = (float(element.get(key)) for key in _BOX)
    except (TypeError, ValueError):
        return None
    return west, south, east, north


def _centre(element: Any) -> list[Position]:
    """What Overpass gives in place of a geometry for `out center` and `out bb`."""
    for child in element.iterchildren("center", "bounds"):
        if position := _position(child):
            return [position]
        if box := _box(child):
            return [((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)]
    return []
