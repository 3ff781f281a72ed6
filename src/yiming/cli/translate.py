"""`yiming translate` and `yiming prompt`."""

from typing import Annotated

import typer

from yiming.cli import options
from yiming.errors import InputError

app = typer.Typer()


@app.command()
def translate(
    names: Annotated[list[str] | None, typer.Argument(help="Names, in place of a file.")] = None,
    source: Annotated[str | None, typer.Option("-i", "--input", help="A file, or -.")] = None,
    target: Annotated[str, typer.Option("-o", "--output", help="A file, or -.")] = "-",
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    meaning_column: options.MeaningColumn = None,
    engine: options.Engine = "compact",
    base_url: options.BaseUrl = None,
    whole_names: Annotated[
        bool | None,
        typer.Option(
            "--whole-names/--specifics",
            help="What the engine writes. By default only language models write whole names.",
            show_default=False,
        ),
    ] = None,
    escalate: Annotated[
        str | None,
        typer.Option(metavar="ENGINE", help="A second engine, for the doubtful names only."),
    ] = None,
    escalate_below: Annotated[
        float, typer.Option(help="The confidence below which a name is doubtful.")
    ] = 0.5,
    glossary: options.Glossary = None,
    gazetteer: options.Gazetteers = None,
    no_gazetteer: options.NoGazetteer = False,
    style: options.Style = None,
    graph: options.Graph = None,
    no_graph: options.NoGraph = False,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
    ray: options.Ray = None,
    redraft: Annotated[
        bool,
        typer.Option(
            "--redraft", help="Replace the names of a file from Yiming 0.1, corrected or not."
        ),
    ] = False,
) -> None:
    """Translate place names, or a file of them, into Chinese."""
    from yiming.names.records import Place
    from yiming.names.tables import Columns
    from yiming.translator import Translator, translate_file

    if bool(names) == bool(source) or (names and target != "-"):
        raise InputError("give either names, or a file with -i and its output with -o")
    if ray and names:
        raise InputError("--ray is for a file; give one with -i, or leave --ray out")
    translator = Translator(
        engine,
        glossary=glossary,
        gazetteer=gazetteer or (),
        use_gazetteer=not no_gazetteer,
        style=style,
        graph=graph,
        use_graph=not no_graph,
        base_url=base_url,
        whole_names=whole_names,
        escalate=escalate,
        escalate_below=escalate_below,
        encoding=encoding,
    )
    if source:
        columns = Columns(name_column, category_column, country_column, id_column, meaning_column)
        summary = translate_file(
            source,
            target,
            translator,
            columns=columns,
            category=category,
            country=country,
            encoding=encoding,
            layer=layer,
            ray=ray,
            redraft=redraft,
        )
        typer.echo(summary, err=True)
        return
    places = [Place(name, category, country) for name in names or ()]
    for number, result in enumerate(translator.translate_places(places), 1):
        typer.echo(" ".join(result.name_zh.splitlines()))
        if result.flags:
            typer.echo(f"name {number}: {', '.join(result.flags)}", err=True)


@app.command()
def prompt(
    name: str,
    category: options.Category = "",
    country: options.Country = "",
    variant: Annotated[
        str, typer.Option(help="Base, LS_rd, CLS_rd or CLS_prefix; +di, +dp and so on add fields.")
    ] = "CLS_rd",
    origin: Annotated[str, typer.Option(help="The name that this one derives from.")] = "",
    origin_zh: Annotated[str, typer.Option(help="Its Chinese name.")] = "",
    origin_category: Annotated[str, typer.Option(help="Its category.")] = "",
) -> None:
    """Print a name's prompt, as an engine gets it."""
    from yiming.names.records import Place
    from yiming.translator.prompting import prompt_for

    borrowed_from = Place(origin, origin_category, country, name_zh=origin_zh) if origin else None
    typer.echo(prompt_for(Place(name, category, country), variant, borrowed_from))
