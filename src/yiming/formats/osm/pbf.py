"""OpenStreetMap's binary encoding, read by Osmium."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import osmium

from yiming.formats.files import damaged
from yiming.formats.osm.objects import NAME_KEYS, Bounds, OsmObject, Position, Wanted


def pbf_bounds(path: Path) -> Bounds | None:
    with osmium.io.Reader(path, osmium.osm.NOTHING) as reader:
        box = reader.header().box()
    if not box.valid():
        return None
    return box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat


def pbf_objects(path: Path, wanted: Wanted) -> Iterator[OsmObject]:
    try:
        yield from _objects(path, wanted)
    except RuntimeError as error:
        raise damaged(path, "an OpenStreetMap file", error) from None


def _objects(path: Path, wanted: Wanted) -> Iterator[OsmObject]:
    scan: Any = osmium.FileProcessor(path, osmium.osm.RELATION)
    relations = [
        (f"r{relation.id}", dict(relation.tags), [(m.type, m.ref) for m in relation.members])
        for relation in scan
        if wanted(relation.tags)
    ]
    member_ways: dict[int, list[Position]] = {
        ref: [] for *_, members in relations for kind, ref in members if kind == "w"
    }
    scan = osmium.FileProcessor(path, osmium.osm.NODE | osmium.osm.WAY).with_locations()
    named_nodes = osmium.filter.KeyFilter(*NAME_KEYS)
    named_nodes.enable_for(osmium.osm.NODE)
    scan.with_filter(named_nodes)
    for item in scan:
        is_wanted = wanted(item.tags)
        if item.is_node():
            if is_wanted:
                yield OsmObject(f"n{item.id}", dict(item.tags), _position(item.location))
        elif is_wanted or item.id in member_ways:
            nodes = [(node.lon, node.lat) for node in item.nodes if node.location.valid()]
            if item.id in member_ways:
                member_ways[item.id] = nodes
            if is_wanted:
                yield OsmObject(f"w{item.id}", dict(item.tags), nodes)
    locations = scan.node_location_storage
    for identifier, tags, members in relations:
        nodes = [xy for kind, ref in members if kind == "n" for xy in _stored(locations, ref)]
        ways = [member_ways[ref] for kind, ref in members if kind == "w"]
        yield OsmObject(identifier, tags, nodes, ways)


def _position(location: Any) -> list[Position]:
    return [(location.lon, location.lat)] if location.valid() else []


def _stored(locations: Any, node: int) -> list[Position]:
    try:
        return _position(locations.get(node))
    except (KeyError, TypeError):
        return []
