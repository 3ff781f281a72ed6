"""`yiming index`."""

from typing import Annotated, Literal

import typer

from yiming.cli import maps, options
from yiming.progress import log

app = typer.Typer()


@app.command()
def index(
    source: Annotated[str, typer.Option("-i", "--input", help="A file of places, or -.")],
    target: Annotated[str, typer.Option("-o", "--output", help=".csv, .xlsx, .pdf or -.")] = "-",
    order: Annotated[
        Literal["pinyin", "english"] | None,
        typer.Option(help="By default .xlsx and .pdf have both, and .csv the first."),
    ] = None,
    paper: Annotated[str | None, typer.Option(help="The PDF's own pages; A4 by default.")] = None,
    title: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    credit: Annotated[str | None, typer.Option(help="Whom to name for the data.")] = None,
    note: maps.Note = None,
    page: maps.Page = None,
    scale: maps.Scale = None,
    grid: Annotated[
        bool, typer.Option("--grid", help="Index a sheet, as --page and --scale do too.")
    ] = False,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Add the sheet's names that found no room on it.")
    ] = False,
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
    """List a file's names in pinyin and English order, as a gazetteer or a sheet's index.

    For a sheet's index, give the options that `yiming map` was given.
    """
    from yiming.maps import SheetOptions
    from yiming.maps.index import check_index_output, write_index
    from yiming.names.tables import Columns, read_places
    from yiming.translator import Translator

    sheet, box = SheetOptions(page, maps.scale_of(scale)), maps.box_of(bbox)
    sheet.check()
    check_index_output(target, paper)
    columns = Columns(name_column, category_column, country_column, id_column)
    count = write_index(
        read_places(source, encoding=encoding, layer=layer, columns=columns),
        target,
        columns,
        translator=Translator(
            engine,
            glossary=glossary,
            gazetteer=gazetteer or (),
            use_gazetteer=not no_gazetteer,
            style=style,
            base_url=base_url,
            encoding=encoding,
        ),
        redraft=engine != "compact" or bool(gazetteer) or no_gazetteer,
        title=title,
        credit=credit,
        note=note,
        category=category,
        country=country,
        page=page,
        scale=sheet.scale,
        grid=grid,
        legend=legend,
        bbox=box,
        only=maps.listed(only),
        without=maps.listed(without),
        backdrop=backdrop,
        unlabelled=unlabelled,
        order=order,
        paper=paper,
    )
    log.info("Entries written: %s", f"{count:,}")
