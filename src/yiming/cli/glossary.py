"""`yiming glossary`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from yiming.cli import options
from yiming.errors import YimingError
from yiming.progress import log

app = typer.Typer()
group = typer.Typer(help="Exchange approved names and review queues.", no_args_is_help=True)
app.add_typer(group, name="glossary")

DecisionsFile = Annotated[
    Path | None,
    typer.Option("--decisions", help="Where decisions are kept; FILE.decisions.sqlite by default."),
]


@group.command("export")
def export_names(
    file: Annotated[Path, typer.Argument(help="The file of places, or its decisions.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A table, .tbx, .tmx or -.")],
    kind: Annotated[
        Literal["glossary", "tbx", "tmx", "pairs", "queue"] | None,
        typer.Option("--format", help="By default the extension decides; a table is a glossary."),
    ] = None,
    decisions: DecisionsFile = None,
    glossary: options.Glossary = None,
    engine: options.Engine = "compact",
    style: options.Style = None,
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Write the approved names, or the queue to edit in a spreadsheet."""
    from yiming.names.tables import Columns
    from yiming.review import PlaceFile, export_glossary, export_queue
    from yiming.translator import Translator

    columns = Columns(name_column, category_column, country_column, id_column)
    places = PlaceFile(file, columns, encoding, layer, category, country)
    translator = Translator(engine, glossary=glossary, style=style)
    if kind == "queue":
        count = export_queue(places, output, decisions, translator)
    else:
        count = export_glossary(places, output, kind, decisions, translator)
    log.info("Names written: %s", f"{count:,}")


@group.command("import")
def import_names(
    sheet: Annotated[Path, typer.Argument(help="An edited queue, or a glossary table.")],
    file: Annotated[Path, typer.Argument(help="The file of places that it is for.")],
    decisions: DecisionsFile = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let the sheet replace decisions made meanwhile.")
    ] = False,
    engine: options.Engine = "compact",
    style: options.Style = None,
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    sheet_encoding: Annotated[str | None, typer.Option(help="The same, for SHEET.")] = None,
    layer: options.Layer = None,
) -> None:
    """Add a sheet's names to the decisions, and list the rows that conflict."""
    from yiming.names.tables import Columns
    from yiming.review import PlaceFile, import_sheet
    from yiming.translator import Translator

    columns = Columns(name_column, category_column, country_column, id_column)
    places = PlaceFile(file, columns, encoding, layer, category, country)
    saved, conflicts = import_sheet(
        sheet,
        places,
        decisions,
        Translator(engine, style=style),
        encoding=sheet_encoding,
        overwrite=overwrite,
    )
    for conflict in conflicts:
        typer.echo(": ".join(conflict))
    log.info("Names saved: %s", f"{saved:,}")
    if conflicts:
        raise YimingError(f"rows not saved: {len(conflicts):,}; mend them and import again")
