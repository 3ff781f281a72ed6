"""`yiming review` and `yiming diff`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from yiming.cli import maps, options
from yiming.cli.glossary import DecisionsFile
from yiming.cli.serve import Host, Port, Token
from yiming.progress import log

app = typer.Typer()


@app.command()
def review(
    file: Annotated[Path, typer.Argument(help="The file of places, translated or not.")],
    decisions: DecisionsFile = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="Write the file with its decisions; open no page."),
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8321,
    token: Token = None,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
    page: maps.Page = None,
    scale: maps.Scale = None,
    legend: maps.Legend = True,
    bbox: maps.Box = None,
    only: maps.Only = None,
    without: maps.Without = None,
    backdrop: maps.Backdrop = None,
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    engine: options.Engine = "compact",
    base_url: options.BaseUrl = None,
    glossary: options.Glossary = None,
    gazetteer: options.Gazetteers = None,
    no_gazetteer: options.NoGazetteer = False,
    style: options.Style = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Check and correct a file's Chinese names on a local page, beside the map.

    --page to --backdrop are those of yiming map. The queue can be limited to what that prints.
    """
    from yiming.names.tables import Columns
    from yiming.review import PlaceFile, export_reviewed
    from yiming.translator import Translator

    columns = Columns(name_column, category_column, country_column, id_column)
    places = PlaceFile(file, columns, encoding, layer, category, country)
    translator = Translator(
        engine,
        glossary=glossary,
        gazetteer=gazetteer or (),
        use_gazetteer=not no_gazetteer,
        style=style,
        base_url=base_url,
        encoding=encoding,
    )
    if output:
        export_reviewed(places, output, decisions, translator)
        return

    from yiming.maps import SheetOptions
    from yiming.server.page import serve_review
    from yiming.server.review_map import MapOptions

    def announce(link: str) -> None:
        typer.echo(link)
        if browser and sys.stdout.isatty():
            typer.launch(link)

    sheet = SheetOptions(page, maps.scale_of(scale), legend=legend)
    shown = MapOptions(sheet, maps.box_of(bbox), maps.listed(only), maps.listed(without), backdrop)
    serve_review(
        places,
        decisions,
        translator,
        host=host,
        port=port,
        token=token,
        map_options=shown,
        announce=announce,
    )


@app.command()
def diff(
    old: Path,
    new: Path,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Write the changes as a table.")
    ] = None,
    name_column: options.NameColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Show what changed between two editions of a translated file."""
    from collections import Counter

    from yiming.formats import check_table_output, write_table
    from yiming.names.tables import Columns
    from yiming.review import PlaceFile, changes_table, diff_files

    if output:
        check_table_output(output, inputs=[old, new])
    columns = Columns(name_column, id=id_column)
    changes = diff_files(*(PlaceFile(path, columns, encoding, layer) for path in (old, new)))
    if output:
        write_table(changes_table(changes), output)
    elif changes:
        typer.echo("\n".join(map(str, changes)))
    counts = Counter(change.change for change in changes)
    log.info(", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "No changes")
