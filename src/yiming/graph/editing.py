"""A stored graph as an editor meets it: trees to read, and links to confirm or reject."""

from collections import defaultdict
from collections.abc import Iterator

from yiming.decisions.log import DecisionLog, decisions_beside
from yiming.errors import InputError
from yiming.formats.files import AnyPath
from yiming.graph.lending import borrowed_part
from yiming.graph.link_decisions import CONFIRMED
from yiming.graph.store import Graph
from yiming.graph.word_runs import RELATIONS
from yiming.names.decisions import LinkDecision
from yiming.names.records import Link, Place, Relation


def tree_lines(graph: Graph, name: str, id: str = "") -> Iterator[str]:
    """For each feature of this name: its origins above it, and what derives from it below."""
    children = defaultdict(list)
    for link in sorted(graph.links, key=lambda link: graph.nodes[link.derived].place):
        children[link.origin].append(link)

    def below(node: int, indent: str) -> Iterator[str]:
        for link in children[node]:
            last = link is children[node][-1]
            yield indent + ("└─ " if last else "├─ ") + _with_evidence(graph, link)
            yield from below(link.derived, indent + ("   " if last else "│  "))

    for number, node in enumerate(graph.named(name, id)):
        if number:
            yield ""
        chain: list[Link] = []
        root = node
        while root in graph.link_of:
            chain.insert(0, graph.link_of[root])
            root = chain[0].origin
        yield _label(graph.nodes[root].place)
        for depth, link in enumerate(chain):
            yield "   " * depth + "└─ " + _with_evidence(graph, link)
        yield from below(node, "   " * len(chain))


def _label(place: Place) -> str:
    facts = ", ".join(filter(None, (place.category, place.id and f"id {place.id}", place.note)))
    return " ".join(f"{place.name} {place.name_zh} {facts and f'({facts})'}".split())


def _with_evidence(graph: Graph, link: Link) -> str:
    part = f"{link.relation}: {link.part} {graph.content.parts_zh.get(link.derived, '')}".strip()
    distance = [] if link.metres is None else [f"{link.metres:,.0f} m"]
    belief = (
        "confirmed" if link.probability == CONFIRMED else f"p {min(link.probability, 0.99):.2f}"
    )
    return f"{_label(graph.nodes[link.derived].place)}  [{'; '.join([part, *distance, belief])}]"


def confirm_link(
    path: AnyPath,
    origin: Place | str,
    derived: Place | str,
    relation: Relation | str | None = None,
    decisions: AnyPath | None = None,
) -> LinkDecision:
    """Record that `derived` is named after `origin`, and add the link to the graph at `path`.

    Each is a name, or a `Place` with a name and an id. The relation is by default that of the link
    as it stands, or else of the longest shared part.

    >>> import yiming
    >>> graph = yiming.build_graph("examples/lakeside.geojson", "town.ttl")
    >>> confirm_link("town.ttl", "Wendell River", "Wendell Bridge").relation.value
    'specific'
    """
    graph = Graph.open(path)
    one, other, link = _pair(graph, origin, derived)
    origin, derived = graph.nodes[one].place, graph.nodes[other].place
    relations = [Relation(relation)] if relation else [link.relation] if link else RELATIONS
    parts = {each: borrowed_part(origin, derived, each) for each in relations}
    relation = max(parts, key=lambda each: len(parts[each].split()))
    if not parts[relation]:
        wanted = f"the {relation} part" if len(parts) == 1 else "the name, specific or generic"
        raise InputError(
            f"{derived.name!r} does not contain {wanted} of {origin.name!r}; name the origin first"
        )
    decision = LinkDecision(graph.nodes[one].ref, graph.nodes[other].ref, relation)
    return _record(graph, path, decision, decisions)


def reject_link(
    path: AnyPath, origin: Place | str, derived: Place | str, decisions: AnyPath | None = None
) -> LinkDecision:
    """Record that `derived` is not named after `origin`, and take the link out of the graph.

    >>> import yiming
    >>> graph = yiming.build_graph("examples/lakeside.geojson", "town.ttl")
    >>> reject_link("town.ttl", "Jackson Park", Place("Jackson Park Road", id="2")).derived.name
    'Jackson Park Road'
    """
    graph = Graph.open(path)
    one, other, _ = _pair(graph, origin, derived)
    decision = LinkDecision(graph.nodes[one].ref, graph.nodes[other].ref, None)
    return _record(graph, path, decision, decisions)


def _pair(graph: Graph, origin: Place | str, derived: Place | str) -> tuple[int, int, Link | None]:
    """The two nodes that are meant: the only linked ones of these names, or else the only ones."""
    origin, derived = (Place(each) if isinstance(each, str) else each for each in (origin, derived))
    origins, others = (graph.named(place.name, place.id) for place in (origin, derived))
    links = [link for n in others if (link := graph.link_of.get(n)) and link.origin in origins]
    if len(links) == 1:
        return links[0].origin, links[0].derived, links[0]
    for place, nodes, option in (
        (derived, others, "--derived-id"),
        (origin, origins, "--origin-id"),
    ):
        if len(nodes) > 1:
            raise InputError(
                f"{len(nodes)} features are called {place.name!r}; "
                f"choose one with {option} (yiming graph show lists the ids)"
            )
    if origins == others:
        raise InputError(f"{origin.name!r} cannot be named after itself; name two features")
    return origins[0], others[0], None


def _record(
    graph: Graph, path: AnyPath, decision: LinkDecision, store: AnyPath | None
) -> LinkDecision:
    with DecisionLog(store or decisions_beside(path)) as decisions:
        decisions.decide(links=[decision])
    graph.with_decisions([decision]).save(path)
    return decision
