"""A file of places into a stored graph of its derived names, with their Chinese."""

from collections import Counter
from pathlib import Path

from yiming.decisions.corrections import cells_of
from yiming.decisions.rows import MapRows
from yiming.decisions.store import with_logs
from yiming.errors import InputError
from yiming.formats import check_output
from yiming.formats.files import AnyPath
from yiming.graph.rdf import is_graph
from yiming.graph.store import Graph
from yiming.names.records import Link, Place, Relation
from yiming.names.tables import USUAL_COLUMNS, Columns, read_places
from yiming.parallel import Job
from yiming.progress import log
from yiming.translator.api import Translator
from yiming.translator.decided import MapDecisions, report_unmatched
from yiming.translator.files import listed
from yiming.translator.origins import derivation_from


def build_graph(
    source: AnyPath,
    target: AnyPath = "graph.ttl",
    translator: Translator | None = None,
    *,
    columns: Columns = USUAL_COLUMNS,
    category: str = "",
    country: str = "",
    encoding: str | None = None,
    layer: str | None = None,
) -> Graph:
    """Link and translate a map, under the decisions on it and on the graph, and save the graph.

    >>> len(build_graph("examples/lakeside.geojson", "town.ttl").nodes)
    60
    """
    translator, path = translator or Translator(), Path(target)
    if path.is_file() and path.stat().st_size and not is_graph(path):
        raise InputError(f"{path} is not a graph and would be lost; name another file with -o")
    check_output(path, [source])
    translator = translator.with_glossary(with_logs(translator.glossary, [source, target]))
    table = read_places(source, encoding=encoding, layer=layer, columns=columns)
    rows = MapRows(table, columns, category, country)
    (places,), (positions,) = rows.places(), rows.positions()
    if positions is None:
        raise InputError("the input has no positions; give it geometry, or lat and lon columns")
    decisions = MapDecisions(rows, translator, cells_of(rows, source))

    def translate(links: list[Link]) -> list[str]:
        with Job("-") as job:
            ((_, answers),) = decisions.translate(job, links)
        return answers["name_zh"].to_list()

    graph = Graph.build(
        places,
        positions.geometries,
        decisions.glossary.link_decisions,
        translate=translate,
        translate_part=_borrowed_chinese,
    )
    graph.save(path)
    relations = listed(Counter(link.relation.value for link in graph.links))
    log.info("%s", f"{len(graph.nodes):,} features and {len(graph.links):,} links ({relations}).")
    if positions.problems:
        log.info(
            "Rows with a problem of position: %s.", listed(Counter(positions.problems.values()))
        )
    report_unmatched(decisions.matches.unmatched())
    return graph


def _borrowed_chinese(origin: Place, part: str, relation: Relation) -> str:
    derivation = derivation_from(origin, origin.name_zh, part, relation)
    return derivation.part_zh if derivation else ""
