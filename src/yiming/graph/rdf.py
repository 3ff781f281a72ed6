"""A graph as RDF under the ontology: the stored file and its exports."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph as ox

from yiming.errors import InputError
from yiming.formats import atomic_path
from yiming.formats.files import check_input, damaged
from yiming.names.records import Bounds, FeatureRef, Link, Place, Relation
from yiming.versions import check_version

FORMAT_VERSION = 1
_ONTOLOGY = Path(__file__).with_name("ontology.ttl").read_text(encoding="utf-8")
PREFIXES = dict(re.findall(r"@prefix (\w+): <(.+)>", _ONTOLOGY))
RDF_FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    **dict.fromkeys((".rdf", ".owl", ".xml"), ox.RdfFormat.RDF_XML),
}

_YM, _TYPE = PREFIXES["ym"], PREFIXES["rdf"] + "type"
_GRAPH = "<urn:yiming:graph>"
_PROPERTIES = {
    Relation.FULL: "lendsFullName",
    Relation.SPECIFIC: "lendsSpecific",
    Relation.GENERIC: "lendsGeneric",
}
_PART_CLASSES = {relation: f"{relation.title()}Part" for relation in Relation}


class Node(NamedTuple):
    """One feature. Its place has the first of its rows' ids, and its translation as `name_zh`."""

    place: Place
    ids: tuple[str, ...]
    position: tuple[float, float] | None
    bounds: Bounds | None = None
    """Of all its rows, unless it is one point or the graph is from Yiming 0.1."""

    @property
    def ref(self) -> FeatureRef:
        point = self.position and (*self.position, *self.position)
        return FeatureRef(*self.place[:4], self.bounds or point)


class GraphContent(NamedTuple):
    """What a graph holds. Links refer to nodes by index.

    `parts_zh` has the Chinese of each borrowed part, under the index of the derived node.
    """

    nodes: Sequence[Node]
    links: Sequence[Link]
    parts_zh: Mapping[int, str]


def write_rdf(content: GraphContent, path: Path, rdf_format: Any = ox.RdfFormat.TURTLE) -> None:
    """Write the version, the ontology and the content, whole or not at all."""
    # Writing Turtle as text is five times as quick as making an object of each triple.
    statements, count = [], len(list(ox.parse(_ONTOLOGY, ox.RdfFormat.TURTLE)))
    for subject, facts in chain(_nodes(content), _parts(content)):
        statements.append(subject + " " + " ;\n    ".join(facts) + " .\n")
        count += len(facts)
    header = f"{_GRAPH} <{_YM}formatVersion> {FORMAT_VERSION} ; <{_YM}tripleCount> {count} .\n"
    text = "\n".join([header, _ONTOLOGY, *statements])
    if rdf_format == ox.RdfFormat.RDF_XML:
        text = re.sub(r"\\(?:(\\)|[bf]|u00[01].|uFFF[EF])", _replaced_for_xml, text)
    with atomic_path(path) as temporary:
        if rdf_format == ox.RdfFormat.TURTLE:
            temporary.write_bytes(text.encode())
        else:
            triples = ox.parse(text, ox.RdfFormat.TURTLE)
            ox.serialize(triples, temporary, rdf_format, prefixes=PREFIXES)


def _replaced_for_xml(escape: re.Match[str]) -> str:
    """XML cannot hold control characters, even escaped. An escaped backslash stays."""
    return escape[0] if escape[1] else "\ufffd"


def _nodes(content: GraphContent) -> Iterator[tuple[str, list[str]]]:
    lent = defaultdict(list)
    for link in content.links:
        lent[link.origin].append(f"ym:{_PROPERTIES[link.relation]} place:{link.derived}")
    derived = {link.derived for link in content.links}
    for number, (place, ids, position, bounds) in enumerate(content.nodes):
        facts = ["a ym:PlaceName"]
        facts += ["a ym:OriginalName"] * (number in lent)
        facts += ["a ym:DerivedName"] * (number in derived)
        facts += _names(place.name, place.name_zh)
        texts = {"category": place.category, "country": place.country, "localMeaning": place.note}
        facts += [f"ym:{name} {ox.Literal(text)}" for name, text in texts.items() if text]
        facts += [f"ym:featureId {ox.Literal(each)}" for each in ids]
        if position:
            facts.append('ym:position "POINT({:.6f} {:.6f})"^^geo:wktLiteral'.format(*position))
        if bounds:
            facts.append('ym:bounds "{} {} {} {}"'.format(*bounds))
        yield f"place:{number}", facts + lent.get(number, [])


def _parts(content: GraphContent) -> Iterator[tuple[str, list[str]]]:
    for link in content.links:
        facts = [
            f"a ym:{_PART_CLASSES[link.relation]}",
            *_names(link.part, content.parts_zh.get(link.derived, "")),
            f"ym:origin place:{link.origin}",
            f"ym:partOf place:{link.derived}",
            f"ym:probability {link.probability:.3f}",
        ]
        if link.metres is not None:
            facts.append(f"ym:metres {link.metres:.1f}")
        yield f"part:{link.derived}", facts


def _names(source: str, target: str) -> list[str]:
    names = [f"ym:sourceName {ox.Literal(source)}@en"]
    return [*names, f"ym:targetName {ox.Literal(target)}@zh-Hans"] if target else names


@contextmanager
def _stored(path: Path) -> Iterator[tuple[Iterator[Any], int]]:
    """The triples after a stored graph's header, and how many there should be."""
    check_input(path)
    try:
        triples: Iterator[Any] = ox.parse(path=path, format=ox.RdfFormat.TURTLE)
        header = {triple.predicate.value: triple.object.value for triple in islice(triples, 2)}
        version = int(header[_YM + "formatVersion"])
    except (SyntaxError, KeyError, ValueError, OSError):
        raise InputError(f"{path} is not a graph; make one with yiming graph build") from None
    check_version(path, version, FORMAT_VERSION)
    try:
        yield triples, int(header[_YM + "tripleCount"])
    except (SyntaxError, KeyError, ValueError) as error:
        raise damaged(path, "a whole graph", error) from None


def is_graph(path: Path) -> bool:
    """Whether a file starts as a stored graph does, of whatever version."""
    with path.open("rb") as file:
        return file.read(len(_GRAPH)) == _GRAPH.encode()


def _check_count(found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(f"{found:,} of {expected:,} triples")


def read_rdf(path: Path) -> GraphContent:
    values: dict[str, dict[str, str]] = defaultdict(dict)
    ids: dict[str, list[str]] = defaultdict(list)
    with _stored(path) as (triples, expected):
        count = 0
        for triple in triples:
            name, subject = triple.predicate.value, triple.subject.value
            if name == _YM + "featureId":
                ids[subject].append(triple.object.value)
            else:
                values[name][subject] = triple.object.value
            count += 1
        _check_count(count, expected)
        return _content({name.removeprefix(_YM): each for name, each in values.items()}, ids)


def _content(values: dict[str, dict[str, str]], ids: dict[str, list[str]]) -> GraphContent:
    """Nodes and links from each property's value by subject."""

    def column(name: str, subjects: Iterable[str]) -> list[str]:
        held = values.get(name, {})
        return [held.get(subject, "") for subject in subjects]

    values["featureId"] = {subject: own[0] for subject, own in ids.items()}
    parts = list(values.get("partOf", ()))
    subjects = [each for each in values.get("sourceName", ()) if each.startswith(PREFIXES["place"])]
    fields = ("sourceName", "category", "country", "featureId", "targetName", "localMeaning")
    places = map(Place, *(column(field, subjects) for field in fields))
    all_ids = (tuple(ids.get(subject, ())) for subject in subjects)
    positions = map(_position, column("position", subjects))
    nodes = list(map(Node, places, all_ids, positions, map(_bounds, column("bounds", subjects))))

    number = {subject: number for number, subject in enumerate(subjects)}
    relations = {_YM + name: relation for relation, name in _PART_CLASSES.items()}
    fields = ("origin", "partOf", _TYPE, "sourceName", "probability", "metres")
    links = [
        Link(number[one], number[other], relations[kind], part, float(p), float(m) if m else None)
        for one, other, kind, part, p, m in zip(*(column(f, parts) for f in fields), strict=True)
    ]
    chinese = zip(links, column("targetName", parts), strict=True)
    return GraphContent(nodes, links, {link.derived: text for link, text in chinese})


def _position(point: str) -> tuple[float, float] | None:
    longitude, _, latitude = point.removeprefix("POINT(").removesuffix(")").partition(" ")
    return (float(longitude), float(latitude)) if point else None


def _bounds(text: str) -> Bounds | None:
    if not text:
        return None
    west, south, east, north = map(float, text.split())
    return west, south, east, north


def load_store(path: Path) -> ox.Store:
    """A stored graph in memory, indexed for queries."""
    store = ox.Store()
    with _stored(path) as (_, expected):
        store.bulk_load(path=path, format=ox.RdfFormat.TURTLE)
        _check_count(len(store) - 2, expected)
    return store
