"""`yiming graph`: the knowledge graph of derived names."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from yiming.cli import options
from yiming.errors import InputError

app = typer.Typer()
group = typer.Typer(help="Build, read and correct a graph of derived names.", no_args_is_help=True)
app.add_typer(group, name="graph")

_USUAL_GRAPH = Path("graph.ttl")
_REBUILD = "The next build translates the stored names accordingly."
Stored = Annotated[Path, typer.Option("--graph", help="A graph made by yiming graph build.")]
Id = Annotated[str, typer.Option(help="The feature's id, where several have the name.")]
DecisionsFile = Annotated[
    Path | None,
    typer.Option(
        "--decisions",
        "--glossary",
        help="A review database to keep it in; by default GRAPH.decisions.sqlite.",
    ),
]


@group.command()
def build(
    source: Annotated[str, typer.Option("-i", "--input", help="Places with positions, or -.")],
    target: Annotated[Path, typer.Option("-o", "--output", "--graph")] = _USUAL_GRAPH,
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    meaning_column: options.MeaningColumn = None,
    engine: options.Engine = "compact",
    base_url: options.BaseUrl = None,
    glossary: options.Glossary = None,
    gazetteer: options.Gazetteers = None,
    no_gazetteer: options.NoGazetteer = False,
    style: options.Style = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Find the derived names of a map, translate it, and store both."""
    from yiming.names.tables import Columns
    from yiming.translator import Translator
    from yiming.translator.graphs import build_graph

    translator = Translator(
        engine,
        glossary=glossary,
        gazetteer=gazetteer or (),
        use_gazetteer=not no_gazetteer,
        style=style,
        base_url=base_url,
        encoding=encoding,
    )
    build_graph(
        source,
        target,
        translator,
        columns=Columns(name_column, category_column, country_column, id_column, meaning_column),
        category=category,
        country=country,
        encoding=encoding,
        layer=layer,
    )


@group.command()
def show(name: str, graph: Stored = _USUAL_GRAPH, id: Id = "") -> None:
    """Print a name's origins and what derives from it, with the evidence."""
    from yiming.graph.editing import tree_lines
    from yiming.graph.store import Graph

    typer.echo("\n".join(tree_lines(Graph.open(graph), name, id)))


@group.command()
def query(
    sparql: Annotated[str | None, typer.Argument(help="A query; ym: is the ontology.")] = None,
    source: Annotated[str | None, typer.Option("-i", "--input", help="A query's file.")] = None,
    target: Annotated[str, typer.Option("-o", "--output", help="A file, or -.")] = "-",
    graph: Stored = _USUAL_GRAPH,
    encoding: options.Encoding = None,
) -> None:
    """Answer a SPARQL query: a table for SELECT, true or false for ASK, otherwise Turtle."""
    from yiming.formats import Table, check_output, read_text, write_table, write_text
    from yiming.graph.sparql import query_graph

    if bool(sparql) == bool(source):
        raise InputError("give either a query, or its file with -i")
    check_output(target, [graph, source])
    answer = query_graph(graph, sparql or read_text(source or "", encoding))
    if isinstance(answer, dict):
        write_table(Table.from_columns(answer), target)
    else:
        write_text(target, answer if isinstance(answer, str) else f"{answer}\n".lower())


@group.command()
def export(
    target: Annotated[
        str,
        typer.Option(
            "-o", "--output", help=".ttl, .rdf or .nt; or .geojson, .gpkg or a table of the links."
        ),
    ] = "-",
    graph: Stored = _USUAL_GRAPH,
) -> None:
    """Write the graph as RDF, or its links as lines for a GIS."""
    from yiming.formats import check_output
    from yiming.graph.store import Graph

    check_output(target, [graph])
    Graph.open(graph).export(target)


@group.command()
def confirm(
    origin: str,
    derived: str,
    relation: Annotated[
        Literal["full", "specific", "generic"] | None,
        typer.Option(help="What is borrowed; by default as found."),
    ] = None,
    origin_id: Id = "",
    derived_id: Id = "",
    graph: Stored = _USUAL_GRAPH,
    decisions: DecisionsFile = None,
) -> None:
    """Confirm or add a link: DERIVED is named after ORIGIN."""
    from yiming.graph.editing import confirm_link
    from yiming.names.records import Place, Relation

    ends = Place(origin, id=origin_id), Place(derived, id=derived_id)
    one, other, kind, _ = confirm_link(graph, *ends, relation and Relation(relation), decisions)
    typer.echo(f"{other.name} is named after {one.name} ({kind}). {_REBUILD}", err=True)


@group.command()
def reject(
    origin: str,
    derived: str,
    origin_id: Id = "",
    derived_id: Id = "",
    graph: Stored = _USUAL_GRAPH,
    decisions: DecisionsFile = None,
) -> None:
    """Reject a link: DERIVED is not named after ORIGIN."""
    from yiming.graph.editing import reject_link
    from yiming.names.records import Place

    ends = Place(origin, id=origin_id), Place(derived, id=derived_id)
    one, other, *_ = reject_link(graph, *ends, decisions)
    typer.echo(f"{other.name} is not named after {one.name}. {_REBUILD}", err=True)
