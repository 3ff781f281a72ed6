"""The knowledge graph of derived names: built from a map, kept in one file, and used again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import shapely

from yiming.decisions.identity import MOVED_METRES, NOT_FOUND, FeatureIndex, bounds_of
from yiming.errors import InputError
from yiming.formats import Table, write_table
from yiming.formats.files import AnyPath
from yiming.formats.table import WGS84, Shapes
from yiming.graph.features import MapFeatures
from yiming.graph.lending import spelling_in
from yiming.graph.link_decisions import CONFIRMED, DecidedLinks
from yiming.graph.links import Linker, links_in
from yiming.graph.rdf import RDF_FORMATS, GraphContent, Node, read_rdf, write_rdf
from yiming.names.decisions import LinkDecision
from yiming.names.parsing import name_key, name_words
from yiming.names.records import Bounds, FeatureRef, Link, Place, Relation
from yiming.spatial.nearby import Geometries, GeometryIndex


class Graph:
    """Every feature of a map with its Chinese name, and the links between them.

    >>> import yiming
    >>> yiming.build_graph("examples/lakeside.geojson", "town.ttl").export("links.gpkg")
    >>> len(Graph.open("town.ttl").nodes)
    60
    """

    def __init__(self, content: GraphContent) -> None:
        self.content = content
        self.nodes, self.links = content.nodes, content.links
        self.link_of = {link.derived: link for link in content.links}

    @classmethod
    def build(
        cls,
        places: Sequence[Place],
        geometries: Geometries,
        decisions: Iterable[LinkDecision] = (),
        *,
        translate: Callable[[list[Link]], Sequence[str]] | None = None,
        translate_part: Callable[[Place, str, Relation], str] | None = None,
    ) -> Self:
        """Find the links on a map, whose geometries are in WGS84.

        `translate` gives each row's Chinese name from the links between rows, and `translate_part`
        a borrowed part's from its translated origin. Without them, places keep their own Chinese.
        """
        features = MapFeatures.of(places, geometries)
        row_links = links_in(Linker(features).links(decisions))
        chinese = translate(row_links) if translate else None
        first_rows = features.rows[features.feature].tolist()
        ids: dict[int, dict[str, None]] = defaultdict(dict)
        bounds = bounds_of(geometries)
        extents: dict[int, Bounds] = {}
        for first, row in zip(first_rows, features.rows.tolist(), strict=True):
            if places[row].name.strip():
                ids[first][places[row].id] = None
                if box := bounds[row]:
                    extents[first] = _union(extents.get(first, box), box)
        shapes = features.shapes.take(features.positions[list(ids)])
        points = shapes.geometries(np.arange(len(ids)))
        points[~shapes.is_point] = shapely.point_on_surface(points[~shapes.is_point])
        positions = shapely.bounds(points).reshape(-1, 4)[:, :2].tolist()
        nodes = []
        for (row, own), (x, y), located in zip(ids.items(), positions, shapes.located, strict=True):
            place = Place(*places[row][:6])
            place = place._replace(name_zh=chinese[row]) if chinese else place
            position = (x - 360 * (x > 180), y) if located else None
            box = extents.get(row)
            extent = box if box and box[:2] != box[2:] else None
            nodes.append(Node(place, tuple(filter(None, own)), position, extent))
        number = {row: number for number, row in enumerate(ids)}
        links = sorted(
            Link(number[link.origin], number[link.derived], *link[2:])
            for link in row_links
            if link.derived in number
        )
        parts_zh = {
            link.derived: translate_part(nodes[link.origin].place, link.part, link.relation)
            for link in links
            if translate_part
        }
        return cls(GraphContent(nodes, links, parts_zh))

    @classmethod
    def open(cls, path: AnyPath) -> Self:
        return cls(read_rdf(Path(path)))

    def save(self, path: AnyPath) -> None:
        write_rdf(self.content, Path(path))

    def export(self, path: AnyPath) -> None:
        """Write RDF (.ttl, .rdf, .nt; "-" is Turtle), or else the links as lines or a table."""
        if rdf_format := RDF_FORMATS.get(".ttl" if path == "-" else Path(path).suffix.lower()):
            write_rdf(self.content, Path(path), rdf_format)
        else:
            write_table(self._link_table(), path)

    def with_decisions(self, decisions: Iterable[LinkDecision]) -> Self:
        """The graph without the rejected links and with the confirmed ones."""
        if not (decisions := list(decisions)):
            return self
        decided = DecidedLinks(decisions, *self._index, self._shapes, MOVED_METRES)
        ends = np.array([link[:2] for link in self.links], np.int64).reshape(-1, 2)
        confirmed, others = decided.choose(*ends.T)
        links = sorted([*confirmed, *(self.links[index] for index in others)])
        kept = (k.derived for k in links if self.link_of.get(k.derived, ())[:4] == k[:4])
        parts_zh = {derived: self.content.parts_zh.get(derived, "") for derived in kept}
        return type(self)(GraphContent(self.nodes, links, parts_zh))

    def links_for(
        self,
        places: Sequence[Place],
        decisions: Iterable[LinkDecision] = (),
        geometries: Geometries | None = None,
    ) -> tuple[list[Place], list[Link]]:
        """The stored links of `places`, and the origins that are not among them.

        Those origins are numbered after `places` and have their stored Chinese in `name_zh`. A
        place that could be any of several features gets a link only if they all have the same.
        """
        graph = self.with_decisions(decisions)
        matches = self._matches(places, geometries)
        row_of: dict[int, int] = {}
        for row in sorted(range(len(places)), key=lambda r: (not places[r].name_zh, places[r])):
            if len(matches[row]) == 1:
                row_of.setdefault(matches[row][0], row)
        agreed = {nodes: graph._common_link(nodes) for nodes in set(matches)}
        extra: list[Place] = []
        links = []
        for row, place in enumerate(places):
            link = agreed[matches[row]]
            if link and (part := spelling_in(name_key(link.part), name_words(place.name))):
                if link.origin not in row_of:
                    row_of[link.origin] = len(places) + len(extra)
                    extra.append(self.nodes[link.origin].place)
                links.append(link._replace(origin=row_of[link.origin], derived=row, part=part))
        return extra, links

    def with_notes(
        self, places: Sequence[Place], geometries: Geometries | None = None
    ) -> list[Place]:
        """The places, where each without a note has that of the one stored feature that it is."""
        if not any(node.place.note for node in self.nodes):
            return list(places)
        matches = self._matches(places, geometries)
        notes = (self.nodes[nodes[0]].place.note if len(nodes) == 1 else "" for nodes in matches)
        return [p._replace(note=p.note or note) for p, note in zip(places, notes, strict=True)]

    def named(self, name: str, id: str = "") -> list[int]:
        """The nodes with a name, English or Chinese, and with `id` if one is given."""
        nodes = self._namesakes(FeatureRef(name)) or [
            number for number, node in enumerate(self.nodes) if node.place.name_zh == name != ""
        ]
        if nodes := [number for number in nodes if not id or id in self.nodes[number].ids]:
            return nodes
        which = f"{name!r} with id {id}" if id else repr(name)
        raise InputError(f"the graph has no {which}; check the spelling, or build it again")

    @cached_property
    def _index(self) -> tuple[FeatureIndex, list[int]]:
        """An index with a row for each id of each node, and the node of each row."""
        rows = [(n, id_) for n, node in enumerate(self.nodes) for id_ in node.ids or [""]]
        refs = [self.nodes[number].ref._replace(id=id_) for number, id_ in rows]
        return FeatureIndex(refs), [number for number, _ in rows]

    @cached_property
    def _shapes(self) -> GeometryIndex:
        positions = [node.position or (np.nan, np.nan) for node in self.nodes]
        return GeometryIndex(np.asarray(shapely.points(np.reshape(positions, (-1, 2)))))

    def _namesakes(self, ref: FeatureRef) -> tuple[int, ...]:
        index, node_of = self._index
        return tuple(dict.fromkeys(node_of[row] for row in index.namesakes(ref)))

    def _matches(
        self, places: Sequence[Place], geometries: Geometries | None
    ) -> list[tuple[int, ...]]:
        """The nodes that each place may be: the same feature, or any that nothing rules out."""
        (index, node_of), asked = self._index, FeatureIndex.of(places, geometries)
        # The reach is wide because a graph from Yiming 0.1 has only one point of a long street.
        found = index.find(asked.refs, MOVED_METRES, asked.keys)
        namesakes = cache(self._namesakes)
        matches: list[tuple[int, ...]] = []
        for ref, row in zip(asked.refs, found, strict=True):
            if row != NOT_FOUND and (ref.id or ref.bounds):
                matches.append((node_of[row],))
            else:
                nodes = namesakes(FeatureRef(*ref[:3]))
                matches.append(
                    tuple(n for n in nodes if not (ref.bounds and self.nodes[n].position))
                )
        return matches

    def _common_link(self, nodes: tuple[int, ...]) -> Link | None:
        def effect(link: Link | None) -> object:
            origin = link and self.nodes[link.origin].place
            return link and origin and (link.relation, name_key(origin.name), origin.name_zh)

        links = [self.link_of.get(node) for node in nodes]
        return links[0] if len(set(map(effect, links))) == 1 else None

    def _link_table(self) -> Table:
        """One row for each link, with a line from origin to derived. Names fit a shapefile."""
        columns: dict[str, list[object]] = {}
        origins = [self.nodes[link.origin].place for link in self.links]
        derived = [self.nodes[link.derived].place for link in self.links]
        for prefix, places in (("origin", origins), ("name", derived)):
            columns[prefix] = [place.name for place in places]
            columns[f"{prefix}_zh"] = [place.name_zh for place in places]
            columns[f"{prefix}_id"] = [place.id for place in places]
        columns["relation"] = [link.relation.value for link in self.links]
        columns["part"] = [link.part for link in self.links]
        columns["part_zh"] = [self.content.parts_zh.get(link.derived, "") for link in self.links]
        columns["likelihood"] = [round(link.probability, 3) for link in self.links]
        columns["metres"] = [link.metres and round(link.metres, 1) for link in self.links]
        columns["confirmed"] = [link.probability == CONFIRMED for link in self.links]
        ends = ((self.nodes[k.origin].position, self.nodes[k.derived].position) for k in self.links)
        lines = shapely.to_wkb([_line(a, b) if a and b else None for a, b in ends]).tolist()
        return Table(Table.from_columns(columns).frame, shapes=Shapes(lines, WGS84))


def _union(one: Bounds, other: Bounds) -> Bounds:
    return (
        min(one[0], other[0]),
        min(one[1], other[1]),
        max(one[2], other[2]),
        max(one[3], other[3]),
    )


def _line(start: tuple[float, float], end: tuple[float, float]) -> shapely.LineString:
    """A line that goes the short way round, even if that is across the antimeridian."""
    return shapely.LineString([start, (end[0] + 360 * round((start[0] - end[0]) / 360), end[1])])
