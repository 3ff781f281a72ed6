"""A table of places into a stored graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from yiming.errors import InputError
from yiming.formats import check_output
from yiming.formats.geometry import Positions
from yiming.graph.rdf import is_graph
from yiming.graph.store import Graph
from yiming.names.decisions import Decisions, LinkDecision, decisions_beside
from yiming.names.records import Link, Place, Relation, Translation
from yiming.progress import log


def build_graph(
    path: Path,
    places: Sequence[Place],
    positions: Positions | None,
    decisions: Iterable[LinkDecision] = (),
    *,
    translate: Callable[[Sequence[Place], Positions, list[Link]], list[Translation]],
    translate_part: Callable[[Place, str, Relation], str],
) -> Graph:
    """Build and save a graph, under `decisions` and then those that are kept beside `path`."""
    check_output(path)
    if path.is_file() and path.stat().st_size and not is_graph(path):
        raise InputError(f"{path} is not a graph and would be lost; name another file with -o")
    if positions is None:
        raise InputError("the input has no positions; give it geometry, or lat and lon columns")
    if decisions_beside(path).exists():
        with Decisions(decisions_beside(path)) as kept:
            decisions = [*decisions, *kept.links()]
    graph = Graph.build(
        places,
        positions.geometries,
        decisions,
        translate=lambda links: [each.name_zh for each in translate(places, positions, links)],
        translate_part=translate_part,
    )
    graph.save(path)
    relations = _listed(link.relation for link in graph.links)
    log.info("%s", f"{len(graph.nodes):,} features and {len(graph.links):,} links ({relations}).")
    if positions.problems:
        log.info("Rows with a problem of position: %s.", _listed(positions.problems.values()))
    return graph


def _listed(values: Iterable[str]) -> str:
    return (
        ", ".join(f"{value} {count:,}" for value, count in Counter(values).most_common()) or "none"
    )
